from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.errors import MessageError

PARTS = [
    *("turn left", "the round window", "two metres wide", "it is", "tall,", "Dr.", "e.g.", "1.", "$25.50", "and", "a"),
    *("[wave]", "[point left]", "[still]", "[draw arch]", "[nod]", "[see Fig. 2]", "[", "]", "(x)", "```", "**", "😀"),
    *("<think>", "</think>", "<b>", "</p>", '<break time="1s"/>', '<sub alias="x">y</sub>', "<", "&amp;", "`a b`", "~"),
    *("*waves*", "*", "_", "(laughs)", "[happy]", "](a.org)", "(", ")", "<|channel|>", "analysis", "<!--", "-->", "。"),
    *("~~", "<https://a.org", "<details", " open", ">", "No", "- ", "not", ":", "[x]", "\x1b[1m"),
    *(
        "9:00",
        "-",
        "5",
        "km",
        "pm",
        "/",
        "$",
        "%",
        "^",
        "March",
        "million",
        "\\frac{",
        "}",
        "x",
        "'",
        "USD",
        "+44",
        "½",
    ),
    *(" ", " ", " ", " ", ".", ", ", "! ", "?", "\n", "—", '"', "one two three four five six seven eight nine "),
]
texts = st.lists(st.sampled_from(PARTS), max_size=40).map("".join)


def clauses(language, *pieces):
    reader = language.reader()
    return [clause for piece in pieces for clause in reader.feed(piece, True)] + reader.feed("", False)


@settings(max_examples=400)
@given(texts, st.lists(st.integers(0, 200), max_size=6))
def test_the_clauses_are_the_same_however_the_text_is_cut(language, text, cuts):
    whole = language.reader().feed(text, False)
    edges = [0, *sorted(cuts), len(text) + 200]
    assert clauses(language, *[text[a:b] for a, b in pairwise(edges)]) == whole
    assert clauses(language, *text) == whole


@settings(max_examples=400)
@given(texts | st.text())
def test_text_with_no_markup_is_kept_whole_and_every_token_is_said(language, text):
    found = language.reader().feed(text, False)
    if not set(text) & set("<[(*_&`~\x1b"):
        assert "".join(clause.text for clause in found) == text
    for clause in found:
        assert all(token.spoken and 0 <= token.end <= len(clause.text) for token in clause.tokens)
        assert all(token.seconds > 0 for token in clause.tokens)
        assert all(0 <= intent.word < max(len(clause.tokens), 1) for intent in clause.intents)


def test_a_clause_comes_as_soon_as_white_space_follows_its_end(language):
    reader = language.reader()
    assert reader.feed("Go past the win", True) == []
    assert [clause.text for clause in reader.feed("dow, ", True)] == ["Go past the window, "]
    assert reader.feed("then turn left.", True) == []
    [clause] = reader.feed(" Th", True)
    assert (clause.text, clause.opens_sentence, clause.closes_sentence) == ("then turn left. ", False, True)


@pytest.mark.parametrize(
    "text",
    [
        "Ask Dr. Lee about it.",
        "It opens at 9 a.m. on Monday.",
        "It costs $3.50 at example.com today.",
        "1. Take the lift.",
        "I can see a tall, round tower.",
        "Tea, coffee, or juice?",
        "It was written by J. Smith.",
    ],
)
def test_not_every_full_stop_or_comma_ends_a_clause(language, text):
    assert [clause.text for clause in language.reader().feed(text, False)] == [text]


def test_text_with_no_punctuation_is_cut_before_a_conjunction_or_else_by_its_length(language):
    found = language.reader().feed("word " * 20 + "and " + "word " * 50, True)
    assert [len(clause.tokens) for clause in found] == [20, 32]


def test_a_direction_is_understood_across_such_a_cut(read):
    assert [word for word, intent in read("word " * 31 + "turn left") if intent.direction] == ["left"]


def test_a_stream_with_no_end_to_its_word_is_refused(language):
    reader = language.reader()
    reader.feed("a" * 4096, True)
    with pytest.raises(MessageError, match="over the limit"):
        reader.feed("a", True)


def test_every_tag_is_acted_up_to_a_limit(language, read):
    assert len(read("[wave]" * 70 + "Go.")) == 70
    with pytest.raises(MessageError, match="256 tags"):
        read("[wave]" * 257)


def test_chinese_punctuation_ends_a_clause(language):
    assert [clause.text for clause in language.reader().feed("你好。再见。", True)] == ["你好。", "再见。"]
