import pytest


def tokens(language, text):
    return [token for clause in language.reader().feed(text, False) for token in clause.tokens]


def test_speech_is_estimated_at_an_ordinary_pace(language):
    found = tokens(language, "The museum opens early on Sunday, and most of our visitors come before lunch.")
    assert 140 < 60 * len(found) / sum(token.seconds + token.pause_s for token in found) < 190


def test_numbers_and_prices_take_longer_than_they_look(language):
    word, number, price = tokens(language, "walk 1889 $25.50")
    assert price.seconds > number.seconds > 3 * word.seconds


def test_punctuation_pauses_and_an_abbreviation_does_not(language):
    title, comma, plain, stop = (token.pause_s for token in tokens(language, "Dr. Lee, come in."))
    assert title == plain == 0 < comma < stop


def test_content_words_and_emphasis_are_prominent(language):
    the, rare, bold, loud = (token.prominence for token in tokens(language, "the xylophonist **the** THE"))
    assert the < 0.2 < 0.7 < min(rare, bold, loud)


@pytest.mark.parametrize("text", ["", " \n ", "👋 😀", "https://example.org/turn/left", "---", "```\nturn left\n```"])
def test_what_is_not_speech_gets_nothing(language, read, text):
    assert read(text) == []
    assert all(token.prominence == 0 for token in tokens(language, text))


@pytest.mark.parametrize(
    "text", ["No tengo pan, pero hay dos tapas.", "Die Hand ist nicht so tall.", "向左转 不要 stop 吧"]
)
def test_another_language_gets_only_beats(read, text):
    assert read(text) == read(text, head=True) == []
