"""A clause's words: how long each takes, and the bare words that rules look at."""

import re
import unicodedata
from collections.abc import Mapping, Set

import msgspec

from agent.language.intents import Token

COMMA, STOP = ",", "."  # bare words that stand for punctuation within a sentence, and for its edges
PAUSES = frozenset((COMMA, STOP))
MARGIN = 6  # bare words that a rule may look beyond either end of a clause
UNSPACED_STOPS = "。\uff01\uff1f\uff1b\uff0c、"  # Chinese and Japanese punctuation, which no space follows

# Ordinary speech has about 160 words a minute, and a word's length in letters predicts its duration well enough.
WORD_S, LETTER_S = 0.09, 0.052
IDEOGRAPH_S = 0.2
MAX_WORD_S = 8.0
MAX_WRITTEN = 200  # characters of one word that are read, since synthesis takes memory by the square of its length
MAX_SPOKEN = 600  # characters that are said for them, which is enough for 100 digits
COMMA_S, STOP_S = 0.18, 0.4
EMPHASIS = 0.97  # the prominence of a word in bold, italics or capitals
NUMBER_PROMINENCE = 0.8

INITIALS = re.compile(r"[A-HJ-Z]\.|(?:[A-Za-z]{1,2}\.){1,4}[A-Za-z]\.")  # "J.", "e.g.", "p.m."
URL = re.compile(r"\b(?:https?|ftp)://[^\s>]*[^\s>.,;:!?)\]*]")
LINK = "a link"  # what is said for an address

_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"  # scripts with no spaces, in which each character is a bare word
_MARKS = {
    **dict.fromkeys(",;:()—\N{EN DASH}\uff0c\uff1b、", COMMA),
    **dict.fromkeys(".!?…。\uff01\uff1f।؟", STOP),
}
_LETTER = rf"(?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0981-\u0dff])"
_BARE = re.compile(rf"\d+(?:[.,:/]\d+)*(?:st|nd|rd|th)?|{_LETTER}+(?:'{_LETTER}+)*|[{_UNSPACED}{''.join(_MARKS)}]")
_ADDRESS = re.compile(r"://|www\.|\w@\w|[a-z]\.[a-z]{2}|\w/\w+/|[=<>{}\\]")  # also paths and formulas
_IDEOGRAPHS = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_ENDING = re.compile(rf"(?![()])([{''.join(_MARKS)}])[\W_]{{0,8}}$")
_MARKDOWN = re.compile(r"^(\W*?)(?:[*_`]|~~|!?\[)+(?=[^*_])|(?<=[^*_])(?:[*_`\]]|~~)+(?=\W*$)")
_AROUND_SHORT_FORM = "(),;:"
_BULLET = re.compile(r"[-*+•]|\d\d?[.)]")


def bare_words(text: str) -> list[str]:
    """In lower case, with hyphens split and punctuation apart."""
    text = unicodedata.normalize("NFC", text.lower()).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return [_MARKS.get(part, part) for part in _BARE.findall(text)]


def without_markdown(written: str) -> str:
    """The word as a caption shows it."""
    written = written[:MAX_WRITTEN]
    return written if written.isalpha() else _MARKDOWN.sub(r"\1", URL.sub(LINK, written))


class Words(msgspec.Struct, gc=False):
    """`bare` has the words in lower case, with hyphens split and punctuation apart, and a margin at each end."""

    tokens: list[Token]
    bare: list[str]
    token_of: list[int]  # for each bare word
    present: set[str]  # the clause's own bare words
    is_item: bool  # of a Markdown list
    taken: set[int] = set()  # bare words that are part of a phrase in the table
    idioms: set[int] = set()  # those of them that get no gesture

    def find(self, wanted: Set[str]) -> list[int]:
        """The places of the clause's own bare words that are among `wanted`."""
        if wanted.isdisjoint(self.present):
            return []
        bare = self.bare
        return [i for i in range(MARGIN, len(bare) - MARGIN) if bare[i] in wanted]

    def capitalised(self, i: int) -> bool:
        """Whether it has a capital that the start of a sentence does not explain."""
        return self.bare[i - 1] != STOP and self.tokens[self.token_of[i]].text.istitle()


class Pronouncer:
    """`prominence` is by word, and for other words by length."""

    def __init__(self, prominence: Mapping[str, float], by_length: list[float], abbreviations: frozenset[str]) -> None:
        self._prominence = prominence
        self._by_length = by_length
        self._abbreviations = abbreviations

    def read(
        self, written: list[str], shown: list[str], spoken: list[str], ends: list[int], before: list[str]
    ) -> Words:
        """The four lists have an entry for each written word. `before` has the bare words that came last."""
        tokens: list[Token] = []
        bare, token_of = before.copy(), [0] * MARGIN
        for word, text, said, end in zip(written, shown, spoken, ends, strict=True):
            lower = word.lower()
            if (prominence := self._prominence.get(lower)) is not None and word == said and not word[1:].isupper():
                bare.append(lower)
                token_of.append(len(tokens))
                tokens.append(Token(word, WORD_S + LETTER_S * len(word), 0.0, prominence, False, word, end))
                continue
            parts, pause_s = self._parts(text)
            if any(map(str.isalnum, said)):
                seconds, prominence = self._seconds(said), self._prominence_of(word, parts)
                tokens.append(Token(text, seconds, pause_s, prominence, False, said[:MAX_SPOKEN].lstrip(" ,"), end))
            elif tokens and said:  # punctuation on its own, or after an emoji
                tokens[-1].pause_s = max(tokens[-1].pause_s, pause_s or COMMA_S)
                tokens[-1].spoken += said if tokens[-1].spoken[-1].isalnum() else ""
                parts = parts or [COMMA]
            else:
                continue
            bare += parts
            token_of += [len(tokens) - 1] * len(parts)
        token_of += [len(tokens) - 1] * MARGIN
        is_item = len(written) > 1 and bool(_BULLET.fullmatch(written[0]))
        return Words(tokens, bare + [STOP] * MARGIN, token_of, set(bare[MARGIN:]), is_item)

    def _parts(self, text: str) -> tuple[list[str], float]:
        """A word's bare words, and the pause after it."""
        word = text.lower()
        if word.isascii() and word.isalpha():
            return [word], 0.0
        short = word.strip(_AROUND_SHORT_FORM)[:-1]
        if INITIALS.fullmatch(text.strip(_AROUND_SHORT_FORM)) or (
            word == short + STOP and short in self._abbreviations
        ):
            return ([short], 0.0) if word.endswith(STOP) else ([short, COMMA], COMMA_S)
        ending = _ENDING.search(word[-9:])
        marks = [_MARKS[ending[1]]] if ending else []
        pause_s = 0.0 if not marks else COMMA_S if marks == [COMMA] else STOP_S
        return ["", *marks] if _ADDRESS.search(text) or text.startswith(LINK) else bare_words(word), pause_s

    def _seconds(self, said: str) -> float:
        seconds = WORD_S * (said.count(" ") + 1) + LETTER_S * sum(map(str.isalpha, said))
        if not said.isascii():
            seconds += (IDEOGRAPH_S - LETTER_S) * len(_IDEOGRAPHS.findall(said))
        return min(seconds, MAX_WORD_S)

    def _prominence_of(self, written: str, parts: list[str]) -> float:
        words = [part for part in parts if part and part not in PAUSES]
        if words and (written[0] in "*_" or (written.isupper() and len(words[0]) > 1 and words[0].isalpha())):
            return EMPHASIS
        return max([NUMBER_PROMINENCE if word[0].isdigit() else self._stress(word) for word in words], default=0.0)

    def _stress(self, word: str) -> float:
        return self._prominence.get(word) or self._by_length[min(len(word), len(self._by_length)) - 1]
