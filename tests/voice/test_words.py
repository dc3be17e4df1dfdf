"""From the times of phonemes to those of words and lips."""

from agent.voice.alignment import ONSET_S, Phoneme, as_heard, lips, sounds, time_words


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
