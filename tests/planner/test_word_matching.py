"""Matching a text's tokens to the words that a synthesiser timed."""

import pytest

from agent.language.intents import Token
from agent.messages.utterances import TimedText
from agent.planner.word_times import GivenTimes


def match(tokens, words):
    times = GivenTimes()
    times.add(times.check(words), more=False)
    return times.take(tokens, (), 0, more=False)[1]


@pytest.mark.parametrize(
    ("text", "said", "expected"),
    [
        ("Turn LEFT, now!", "turn left now", [0, 1, 2]),
        ("Go on the left", "Go on_the left", [0, 1, 1, 2]),
        ("Go on the left", "Go on left", [0, 1, 2, 2]),
        ("Pay $25.50 on the left", "pay twenty five dollars fifty on the left", [0, 1, 5, 6, 7]),
        ("A well-known door", "a well known door", [0, 1, 3]),
        ("Ask Dr. Lee, then left", "ask doctor lee , then left .", [0, 1, 2, 4, 5]),
        ("Nice 🙂 day", "nice day", [0, 1, 1]),
        ("It is 1984", "it is nineteen eighty four", [0, 1, 2]),
        ("one two three", "uno dos tres", [0, 1, 2]),
        ("Go past it", "go", [0]),
    ],
)
def test_each_token_finds_its_word(text, said, expected):
    words = [TimedText(word, i, i + 0.9) for i, word in enumerate(said.split())]
    spans = match([Token(token, 0.3) for token in text.split()], words)
    assert [span.word for span in spans] == expected
    assert all(words[span.word].start <= span.start <= span.end for span in spans)


def test_fused_words_share_their_time_and_an_expanded_one_has_it_all():
    first, second = match([Token("on", 0.1), Token("those", 0.3)], [TimedText("onthose", 1, 2)])
    assert (first.start, first.end, second.start, second.end) == pytest.approx((1, 1.25, 1.25, 2))
    (number,) = match(
        [Token("21", 0.5, spoken="twenty-one")], [TimedText("twenty", 1, 1.4), TimedText("one", 1.4, 1.7)]
    )
    assert (number.start, number.end) == (1, 1.7)
