# ruff: noqa: RUF001
import pytest


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("It is −3 outside, or -12°C.", "It is minus three outside, or minus twelve degrees Celsius."),
        ("We open at 8:00 and shut at 17:05.", "We open at eight o'clock and shut at seventeen oh five."),
        ("Come 7am-3:30 p.m., Mon-Fri.", "Come seven A-M to three thirty P-M, Monday to Friday."),
        ("We shut at 6 p.m.", "We shut at six P-M."),
        ("On 2031-07-04 or 2 May 1907.", "On July fourth, twenty thirty-one or the second of May nineteen oh seven."),
        ("By Oct. 21 in the 1980s.", "By October twenty-first in the nineteen eighties."),
        ("It takes 10–15 min.", "It takes ten to fifteen minutes."),
        ("Ring 555-010-0177.", "Ring five five five, zero one zero, zero one seven seven."),
        ("Call 112 now.", "Call one one two now."),
        ("It is $3.20, £1 or €0.01.", "It is three dollars and twenty cents, one pound or one cent."),
        ("It cost $7M, or ¥900.", "It cost seven million dollars, or nine hundred yen."),
        ("It is a $2.5 billion plan.", "It is a two point five billion dollar plan."),
        ("Pay $9/month or -5%.", "Pay nine dollars per month or minus five percent."),
        ("Walk 1 km at 5 km/h.", "Walk one kilometre at five kilometres per hour."),
        ("Add 3/4 of the 2½ kg.", "Add three quarters of the two and a half kilograms."),
        ("So 4 × 2 = 8 and 9 - 1 = 8.", "So four times two equals eight and nine minus one equals eight."),
        ("If x^2 ≠ 10^-3.", "If x squared is not equal to ten to the power of minus three."),
        (r"It is $\frac{2}{3}$ of $-\pi$.", "It is two thirds of minus pi."),
        ("We know that A ∪ B is in H₂O.", "We know that A union B is in H two O."),
        ("Ask Dr. Lee on Oak Dr. about it.", "Ask doctor Lee on Oak drive about it."),
        ("St. Mary is on High St.", "saint Mary is on High street."),
        ("It is Louis XIV in Act III, not an IV.", "It is Louis the fourteenth in Act three, not an IV."),
        ("I like F# & C++.", "I like F sharp and C plus plus."),
        ("Write to jo@example.org.", "Write to jo at example dot org."),
        ("**Yes**, 😀 [[a]] https://example.org/a.", "Yes, a a link."),
        ("Come 3-4 June, or Jul 8-9.", "Come the third to fourth of June, or July eighth to ninth."),
        ("Take the No. 7 to flight LH4012.", "Take the number seven to flight LH four zero one two."),
        ("So 8 - (-1) = f(x).", "So eight minus (minus one) equals f of x."),
        ("90/60 mmHg, type AB-.", "ninety over sixty millimetres of mercury, type AB minus."),
        ("It is €2,50 :) per day.", "It is two euros and fifty cents per day."),
        ("| Pool | ✓ | ✗ |", "Pool, yes, no,"),
        ("Per head: $4.", "Per head: four dollars."),
        ("Ask Zoe\u0308-Ann.", "Ask Zo\u00eb-Ann."),
        ("From \u20112 °C, for 5\u20116 hrs.", "From minus two degrees Celsius, for five to six hours."),
        ("It is 12\u202f742\u202fkm.", "It is twelve thousand seven hundred forty-two kilometres."),
        (
            "Pay 40 000 to +61 400 000 111.",
            "Pay forty thousand to plus six one, four zero zero, zero zero zero, one one one.",
        ),
        ("Over-6s wait 40s in their 20s or 30s.", "Over-sixes wait forty seconds in their twenties or thirties."),
        ("A 42\" set is 3' wide and 2 in deep.", "A forty-two inch set is three feet wide and two inches deep."),
        (
            "Order 5521, or order 3250 bolts.",
            "Order five five two one, or order three thousand two hundred fifty bolts.",
        ),
        ("It is K2-1088, ending in 9031.", "It is K two one zero eight eight, ending in nine zero three one."),
        ("Add 1 lb. rice on Oak St., Bath.", "Add one pound rice on Oak street, Bath."),
        (f"It is 0.{'7' * 90}.", f"It is zero point {' '.join(['seven'] * 90)}."),
        ("It takes 2h 10m on 5 Jul.", "It takes two hours ten minutes on the fifth of July."),
        ("Send W-9s and get ≈3 back.", "Send W-nines and get about three back."),
        ("Es kostet 25 € und ist gut.", "Es kostet 25 € und ist gut."),
    ],
)
def test_signs_and_numbers_are_said_as_a_person_says_them(language, written, said):
    assert " ".join(clause.spoken for clause in language.reader().feed(written, False)) == said


def test_each_written_word_keeps_its_own_spoken_words_and_its_place(language):
    [clause] = language.reader().feed("It is **$1.5 million** 🎉 by 9:30 am.", False)
    assert [(token.text, token.spoken) for token in clause.tokens][2:] == [
        ("$1.5", "one point five"),
        ("million", "million dollars"),
        ("by", "by"),
        ("9:30", "nine thirty"),
        ("am.", "A-M."),
    ]
    assert clause.text[: clause.tokens[3].end] == "It is **$1.5 million**"
