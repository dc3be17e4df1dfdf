"""Times in the forms that synthesisers give, cut in any way."""

import random
from itertools import pairwise

import pytest

from agent.errors import MessageError

TEXT = "Go past the round window and turn left. After the school, there is a tall tower on your right."


def true_times(text=TEXT):
    """Each letter takes 70 ms, and a sentence is followed by a pause."""
    now, characters = 0.6, []
    for character in text:
        characters.append({"word": character, "start": round(now, 3), "end": round(now + 0.07, 3)})
        now += 0.07 + 0.3 * (character == ".")
    words, place = [], 0
    for word in text.split(" "):
        words.append(
            {"word": word, "start": characters[place]["start"], "end": characters[place + len(word) - 1]["end"]}
        )
        place += len(word) + 1
    return characters, words


CHARACTERS, WORDS = true_times()
SENTENCES = [
    {"word": " ".join(word["word"] for word in words), "start": words[0]["start"], "end": words[-1]["end"]}
    for words in (WORDS[:8], WORDS[8:])
]


def without(field, entries):
    return [{name: value for name, value in entry.items() if name != field} for entry in entries]


def bare(entries):
    return [entry | {"word": entry["word"].strip(".,")} for entry in entries]


def strokes(*performances):
    return [
        (gesture.name, gesture.text, gesture.timing.stroke_start, gesture.timing.stroke_end)
        for performance in performances
        for gesture in performance.gestures
    ]


FORMS = {
    "characters": CHARACTERS,
    "characters with no ends": without("end", CHARACTERS),
    "characters with no spaces": [entry for entry in CHARACTERS if entry["word"] != " "],
    "words": WORDS,
    "bare words with no ends": bare(without("end", WORDS)),
    "words and their punctuation": [
        part
        for word, plain in zip(WORDS, bare(WORDS), strict=True)
        for part in [plain, {"word": word["word"][-1], "start": word["end"], "end": word["end"]}][: 1 + (word != plain)]
    ],
    "some words with no time": [{"word": w["word"]} if w["word"] in ("round", "left.") else w for w in WORDS],
    "a little out of order": [w | {"start": WORDS[1]["start"] - 0.02} if n == 2 else w for n, w in enumerate(WORDS)],
    "sentences": SENTENCES,
    "sentences with no ends": without("end", SENTENCES),
    "sentences and then their words": without("end", [SENTENCES[0], *WORDS[:8], SENTENCES[1], *WORDS[8:]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_strokes_land_on_their_words_whatever_form_the_times_have(shipped, form):
    performance = shipped.say(TEXT, words=FORMS[form])
    left, right = (gesture for gesture in performance.gestures if gesture.name == "point")
    assert (left.handedness, right.handedness) == ("lh", "rh")
    for gesture, word in ((left, WORDS[7]), (right, WORDS[-1])):
        assert gesture.timing.stroke_start == pytest.approx(
            word["start"] - 0.1, abs=0.6 if "sentence" in form else 0.25
        )
    assert all(a.start <= b.start and a.start <= a.end for a, b in pairwise(performance.words))


def test_characters_and_sentences_come_back_as_words(shipped):
    assert shipped.say(TEXT, words=CHARACTERS).words == shipped.say(TEXT, words=WORDS).words
    assert [word.word for word in shipped.say(TEXT, words=SENTENCES).words] == TEXT.split()


@pytest.mark.parametrize("form", [form for form in FORMS if not form.startswith("sentences ")])
def test_the_gestures_are_the_same_however_the_text_and_its_times_are_cut(shipped, form):
    entries, pick = FORMS[form], random.Random(form)
    whole = strokes(shipped.say(TEXT, words=entries))
    for count in (2, 5, 30):
        text_cuts = [0, *sorted(pick.choices(range(len(TEXT)), k=count - 1)), len(TEXT)]
        time_cuts = [0, *sorted(pick.choices(range(len(entries)), k=count - 1)), len(entries)]
        pieces = zip(pairwise(text_cuts), pairwise(time_cuts), strict=True)
        parts = [shipped.say(TEXT[a:b], words=entries[c:d], id="u", more=b < len(TEXT)) for (a, b), (c, d) in pieces]
        assert (strokes(*parts), "".join(part.text for part in parts).split()) == (whole, TEXT.split())


@pytest.mark.parametrize("spacing", ["{} ", " {}", "{}"])
def test_a_word_at_a_time_gets_each_clause_as_it_ends_with_times_from_the_start_of_the_sound(shipped, spacing):
    expected, got = strokes(shipped.say(TEXT, words=WORDS)), []
    for n, word in enumerate(WORDS):
        late_s = n / 100
        part = shipped.say(spacing.format(word["word"]), words=[word], id="u", more=True, now=50 + late_s)
        assert bool(part.words) == word["word"].endswith(".")
        got += [(name, text, start + late_s) for name, text, start, _ in strokes(part)]
    shipped.say("", id="u", now=51)
    assert got == [(name, text, pytest.approx(start, abs=0.002)) for name, text, start, _ in expected]


def scaled(entries, factor):
    return [{name: value if name == "word" else value * factor for name, value in e.items()} for e in entries]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (scaled(WORDS[:4], 1000), "seconds .*not milliseconds"),
        (scaled(WORDS[:1], 1000), "seconds .*not milliseconds"),
        (scaled(without("end", WORDS[:2]), 1000), "seconds .*not milliseconds"),
        (scaled(without("end", WORDS[:1]), 1000), "seconds .*not milliseconds"),
        (scaled(CHARACTERS[:9], 1000), "seconds .*not milliseconds"),
        (scaled(WORDS, 1e7), "seconds .*ticks"),
        ([{"word": word["word"], "time": word["start"]} for word in WORDS], "no entry .* has a `start`"),
    ],
)
def test_times_in_another_unit_are_refused_by_name(shipped, entries, cause):
    with pytest.raises(MessageError, match=cause):
        shipped.say(TEXT, words=entries)


def test_a_piece_whose_times_start_again_is_told_where_to_count_from(shipped):
    shipped.say("Go past the ", words=WORDS[:3], id="again", more=True)
    with pytest.raises(MessageError, match="in every piece, count from the start"):
        shipped.say("round window.", words=[{"word": "round", "start": 0}], id="again")
    assert shipped.say("round window.", words=WORDS[3:5], id="again").text == "Go past the round window."


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        ([("Take the bus, the", "Take the"), ("n walk.", "bus then walk")], "Take the bus, then walk."),
        ([("I", "I"), ("pay", "pay"), ("$25", "$25"), ("(cash).", "cash")], "I pay $25 (cash)."),
        ([("well", "well"), ("-known", "known")], "well-known"),
    ],
)
def test_a_space_is_put_only_between_two_timed_words(shipped, pieces, text):
    times = iter(range(9))
    parts = [
        shipped.say(piece, words=[{"word": word, "start": next(times)} for word in said.split()], id="s", more=True)
        for piece, said in pieces
    ]
    assert "".join(part.text for part in [*parts, shipped.say("", id="s")]).strip() == text
