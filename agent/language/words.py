"""A clause's written words: how each is said, and the bare words that rules look at."""

import re
from collections.abc import Mapping

import msgspec

from agent.language.intents import Token

COMMA, STOP = ",", "."  # bare words that stand for punctuation within a sentence, and for its edges
PAUSES = frozenset((COMMA, STOP))
MARGIN = 6  # bare words that a rule may look beyond either end of a clause

# Ordinary speech has about 160 words a minute, and a word's length in letters predicts its duration well enough.
WORD_S, LETTER_S = 0.09, 0.052
DIGIT_S = 0.4  # "347" is "three hundred and forty-seven"
SYMBOL_S = 0.42  # "dollars", "per cent"
IDEOGRAPH_S = 0.2
SILENT_S = 0.02  # an emoji or a Markdown mark
MAX_WORD_S = 8.0
COMMA_S, STOP_S = 0.18, 0.4
EMPHASIS = 0.97  # the prominence of a word in bold, italics or capitals
NUMBER_PROMINENCE = 0.8

INITIALS = re.compile(r"[A-HJ-Z]\.|(?:[A-Za-z]{1,2}\.){1,4}[A-Za-z]\.")  # "J.", "e.g.", "p.m."
_BARE = re.compile(r"\d+(?:[.,:]\d+)*(?:st|nd|rd|th)?|[^\W\d_]+(?:'[^\W\d_]+)*|[,;:()—\N{EN DASH}.!?…]")
_ADDRESS = re.compile(r"://|www\.|\w@\w|[a-z]\.[a-z]{2}|\w/\w+/|[a-z]_[a-z]|[`=<>{}\\]")  # also paths and code
_SPOKEN_SYMBOLS = re.compile(r"[$€£¥%°&+]")
_IDEOGRAPHS = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_ENDING = re.compile(r"([.!?…。]|[,;:—\N{EN DASH}])[\W_]{0,8}$")
_MARKS = {**dict.fromkeys(",;:()—\N{EN DASH}", COMMA), **dict.fromkeys(".!?…", STOP)}


class Words(msgspec.Struct, gc=False):
    """`bare` has the words in lower case, with hyphens split and punctuation apart, and a margin at each end."""

    tokens: list[Token]
    bare: list[str]
    token_of: list[int]  # for each bare word
    present: set[str]  # the clause's own bare words
    taken: set[int] = set()  # bare words that are part of a phrase in the table
    idioms: set[int] = set()  # those of them that get no gesture

    def find(self, wanted: frozenset[str]) -> list[int]:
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

    def read(self, text: str, before: list[str]) -> Words:
        """`before` has the bare words that came last."""
        tokens: list[Token] = []
        bare, token_of = before.copy(), [0] * MARGIN
        for index, written in enumerate(text.split()):
            word = written.lower()
            if (prominence := self._prominence.get(word)) is not None and (written == word or written.istitle()):
                tokens.append(Token(written, WORD_S + LETTER_S * len(word), 0.0, prominence))
                bare.append(word)
                token_of.append(index)
            else:
                token, parts = self._read_one(written, word)
                tokens.append(token)
                bare += parts
                token_of += [index] * len(parts)
        return Words(tokens, bare + [STOP] * MARGIN, token_of + [len(tokens) - 1] * MARGIN, set(bare[MARGIN:]))

    def _read_one(self, written: str, word: str) -> tuple[Token, list[str]]:
        letters = word[:-1] if word[-1] in ".," else word
        if letters.isalpha() and letters.isascii() and (written == word or (written.istitle() and len(letters) > 1)):
            token = Token(written, min(WORD_S + LETTER_S * len(letters), MAX_WORD_S), 0.0, self._stress(letters))
            if letters == word:
                return token, [word]
            if letters in self._abbreviations and word[-1] == STOP:
                token.seconds *= 2  # it is said in full
                return token, [letters]
            token.pause_s = STOP_S if word[-1] == STOP else COMMA_S
            return token, [letters, word[-1]]
        return self._read_marked(written, word.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))

    def _read_marked(self, written: str, word: str) -> tuple[Token, list[str]]:
        """A word with digits, symbols, capitals or other punctuation."""
        if INITIALS.fullmatch(written):
            return Token(written, WORD_S * len(word), 0.0, self._stress(word)), [word[:-1]]
        ending = _ENDING.search(word[-9:])
        pause_s = 0.0 if not ending else COMMA_S if _MARKS.get(ending[1]) == COMMA else STOP_S
        if _ADDRESS.search(written):
            mark = [_MARKS.get(ending[1], STOP)] if ending else []
            return Token(written, min(2 * LETTER_S * len(word), MAX_WORD_S), pause_s), ["", *mark]
        parts = [_MARKS.get(part, part) for part in _BARE.findall(word)] or [COMMA] * (word in ("-", "--"))
        seconds, prominence = SYMBOL_S * len(_SPOKEN_SYMBOLS.findall(word)), 0.0
        for part in parts:
            if part[0].isdigit():
                seconds += DIGIT_S * (
                    len(part.replace(",", "").replace(":", "").rstrip("0")) + part.endswith("00") or 1
                )
                prominence = max(prominence, NUMBER_PROMINENCE)
            elif part not in PAUSES:
                seconds += WORD_S + LETTER_S * len(part)
                prominence = max(prominence, self._stress(part))
        if not word.isascii():
            seconds += (IDEOGRAPH_S - LETTER_S) * len(_IDEOGRAPHS.findall(word))
        if prominence and (written[0] in "*_" or (written.isupper() and len(parts[0]) > 1)):
            prominence = EMPHASIS
        return Token(written, min(seconds, MAX_WORD_S) or SILENT_S, pause_s, prominence), parts

    def _stress(self, word: str) -> float:
        return self._prominence.get(word) or self._by_length[min(len(word), len(self._by_length)) - 1]
