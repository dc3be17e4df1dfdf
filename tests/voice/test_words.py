"""From written words to spoken ones, and back to their times."""

import pytest

from agent.voice.alignment import ONSET_S, Phoneme, as_heard, lips, sounds, time_words
from agent.voice.spelling import phrases, spell_out


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Ask Dr. Lee, e.g., today.", "Ask|doctor|Lee,|for example,|today."),
        ("$25.50, £1 or €0.01?", "25 dollars and 50 cents,|1 pound|or|1 cent?"),
        ("$1,200.00 or $1.5 million.", "1,200 dollars|or|1.5|million dollars."),
        ("St. Mary is on High St.", "saint|Mary|is|on|High|street"),
        ("**Yes**, 😀 [[a]] https://example.org/a.", "Yes,||a|a link."),
    ],
)
def test_each_written_word_has_what_is_said_for_it(written, said):
    assert spell_out(written.split()) == said.split("|")


def test_a_long_sentence_is_said_in_phrases_and_digits_count_for_more():
    for word, fewest in (("letter", 1), ("123456", 4)):
        parts = list(phrases([word] * 40))
        assert ([word for part in parts for word in part.words], len(parts) // fewest) == ([word] * 40, 1)


def test_sounds_begin_early_but_the_last_before_a_pause_is_not_cut_short():
    _, first, last, _ = as_heard([Phoneme(symbol, n, n + 1) for n, symbol in enumerate("^so.")])
    assert (first, last) == (("s", 1 - ONSET_S, 2 - ONSET_S), ("o", 2 - ONSET_S, 3))


def test_fused_reduced_and_silent_words_each_get_their_own_time():
    """A second for each symbol. `on the` has no space, and `a` is not said as the letter."""
    said = sounds([Phoneme(symbol, n, n + 1) for n, symbol in enumerate("^ɒnðə, ɐ mˈap.$")])  # noqa: RUF001
    alone = ["ˈɒn", "ðˈə", "", "ˈeɪ", "mˈap"]  # noqa: RUF001
    words = time_words(["on", "the,", "😀", "a", "map."], alone, said, 0)
    assert [(word.start, word.end) for word in words] == [(1, 3), (3, 5), (5, 5), (7, 9), (9, 13)]
    assert [(shape.shape, shape.start) for shape in lips(said)[-3:]] == [("closed", 9), ("aa", 10), ("closed", 12)]
