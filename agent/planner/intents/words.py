"""When each token of a text is said: estimated, or matched to the words that a synthesiser timed."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import msgspec

from agent.errors import MessageError
from agent.language.intents import Token
from agent.messages.utterances import Word

LOOKAHEAD = 24  # tokens or words that may differ in a row before the two agree again; a long number is a dozen words

_NOT_SPOKEN = re.compile(r"[\W_]+")


class TokenTime(msgspec.Struct, gc=False):
    """A token's time in seconds, and the index of its word in the performance."""

    start: float
    end: float
    word: int | None


def estimate(tokens: Sequence[Token], start: float, first_word: int = 0) -> list[TokenTime]:
    spans = []
    for word, token in enumerate(tokens, first_word):
        spans.append(TokenTime(start, start + token.seconds, word))
        start += token.seconds + token.pause_s
    return spans


def check(words: Sequence[Word]) -> None:
    for i, word in enumerate(words):
        if word.end < word.start:
            raise MessageError(f"`words[{i}]` ends before it starts: give `start` and `end`, not a duration")
        if i and word.start < words[i - 1].start:
            raise MessageError(f"`words[{i}]` starts before the word before it: list the words as they are said")


def match(tokens: Sequence[Token], words: Sequence[Word]) -> Iterator[TokenTime]:
    """The spans of the tokens, as far as the words reach: a text may go on after its last timed word.

    The two are walked together. Where they differ, as "$5" and "five dollars" do, the tokens up to the next
    agreement share the time of the words up to it.
    """
    written, said = [_letters(token.text) for token in tokens], [_letters(word.word) for word in words]
    i = j = 0
    while i < len(tokens) and j < len(words):
        if written[i] == said[j]:
            yield TokenTime(words[j].start, words[j].end, j)
            i, j = i + 1, j + 1
            continue
        skip_tokens, skip_words = _next_agreement(written[i : i + LOOKAHEAD], said[j : j + LOOKAHEAD])
        if skip_words:
            yield from _share(tokens[i : i + skip_tokens], words[j : j + skip_words], j)
        else:  # tokens that were not said, such as emoji
            yield from [TokenTime(words[j].start, words[j].start, j)] * skip_tokens
        i, j = i + skip_tokens, j + skip_words


def _letters(text: str) -> str:
    return _NOT_SPOKEN.sub("", text).casefold()


def _next_agreement(written: list[str], said: list[str]) -> tuple[int, int]:
    """How many tokens and words to take together."""
    if not written[0] or not said[0]:
        return (1, 0) if said[0] else (0, 1)
    tokens_of = {"".join(written[:count]): count for count in (4, 3, 2, 1) if count <= len(written)}
    for count, joined in enumerate(accumulate(said[:4]), 1):  # "onthe" for "on the", or "well known" for "well-known"
        if joined in tokens_of:
            return tokens_of[joined], count
    first_said = {word: j for j, word in reversed(list(enumerate(said))) if word}
    agreements = [(i + first_said[word], i, first_said[word]) for i, word in enumerate(written) if word in first_said]
    if agreements:
        return min(agreements)[1:]
    if len(written) == 1:
        return 1, len(said)
    return 1, max(round(len(said) / len(written)), 1)


def _share(tokens: Sequence[Token], words: Sequence[Word], first_word: int) -> list[TokenTime]:
    """Each token takes its usual part of the words' time."""
    start, end, total = words[0].start, words[-1].end, sum(token.seconds for token in tokens) or 1.0
    edges = [start + (end - start) * done / total for done in accumulate((t.seconds for t in tokens), initial=0.0)]
    return [
        TokenTime(
            begin, finish, first_word + max(i for i, word in enumerate(words) if word.start <= max(begin, start) + 1e-6)
        )
        for begin, finish in pairwise(edges)
    ]
