"""From the times of a sentence's phonemes to the times of its words and the shapes of the lips.

The phonemizer fuses words such as "on the", so its spaces do not part the words. Instead each word is phonemized alone,
and those phonemes are matched with the sentence's.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from agent.messages.utterances import MouthShape, Viseme, Word

VOWELS: dict[MouthShape, str] = {
    "aa": "a\N{LATIN SMALL LETTER ALPHA}æɐʌ",
    "ee": "eɛɜəɚ",
    "ih": "i\N{LATIN LETTER SMALL CAPITAL I}ᵻ",
    "oh": "oɔɒ",
    "ou": "uʊ",
}
CONSONANTS: dict[MouthShape, str] = {
    "closed": "mbp",
    "FF": "fv",
    "TH": "θð",
    "DD": "tdɾ",
    "kk": "k\N{LATIN SMALL LETTER SCRIPT G}ŋ",
    "CH": "ʃʒ",
    "SS": "sz",
    "nn": "nl",
    "RR": "ɹr",
    "ou": "w",
}
PAUSES = frozenset("^$,;:.!?")  # Piper's marks for the start and the end, and punctuation
STRESSES = frozenset("\N{MODIFIER LETTER VERTICAL LINE}\N{MODIFIER LETTER LOW VERTICAL LINE}")
LENGTH = "\N{MODIFIER LETTER TRIANGULAR COLON}"
ONSET_S = 0.04  # measured against a speech recogniser's forced alignment, and against the rise in loudness

_VOWELS = frozenset("".join(VOWELS.values()))
_SHAPES = {symbol: shape for shape, symbols in (*VOWELS.items(), *CONSONANTS.items()) for symbol in symbols}


class Phoneme(NamedTuple):
    symbol: str
    start: float
    end: float


def as_heard(timed: Sequence[Phoneme]) -> list[Phoneme]:
    """Piper counts the glide into a sound as part of the one before, so each is heard ONSET_S before its time."""
    heard = []
    for (symbol, start, end), following in zip_longest(timed, timed[1:]):
        runs_on = following is not None and following.symbol not in PAUSES
        heard.append(Phoneme(symbol, max(start - ONSET_S, 0), max(end - ONSET_S, 0) if runs_on else end))
    return heard


def sounds(timed: Sequence[Phoneme]) -> list[Phoneme]:
    """Leaves out pauses and marks. The time that the voice gives to a mark goes to the sound beside it."""
    kept: list[Phoneme] = []
    stressed_from, after_pause = None, True
    for symbol, start, end in timed:
        if symbol in PAUSES:
            after_pause = True
        elif symbol in STRESSES:
            stressed_from = start
        elif _is_sound(symbol):
            kept.append(Phoneme(symbol, start if stressed_from is None else stressed_from, end))
            stressed_from, after_pause = None, False
        elif not after_pause:
            kept[-1] = kept[-1]._replace(end=end)
    return kept


def time_words(
    words: Sequence[str], alone: Sequence[Sequence[str]], said: Sequence[Phoneme], start: float
) -> list[Word]:
    """`alone` has each word's own phonemes. A word with no sound takes no time, at the end of the one before it."""
    expected = [(index, symbol) for index, symbols in enumerate(alone) for symbol in symbols if _is_sound(symbol)]
    spans: dict[int, tuple[float, float]] = {}
    if expected:
        places = _match([symbol for _, symbol in expected], [phoneme.symbol for phoneme in said])
        for place, phoneme in zip(places, said, strict=True):
            index = expected[place][0]
            spans[index] = spans[index][0] if index in spans else phoneme.start, phoneme.end
    timed, end = [], start
    for index, word in enumerate(words):
        start, end = spans.get(index, (end, end))
        timed.append(Word(word, start, end))
    return timed


def lips(said: Sequence[Phoneme]) -> list[Viseme]:
    return [Viseme(_SHAPES[symbol], start, end) for symbol, start, end in said if symbol in _SHAPES]


def _is_sound(symbol: str) -> bool:
    return symbol.isalpha() and symbol not in STRESSES and symbol != LENGTH


def _match(expected: Sequence[str], said: Sequence[str]) -> list[int]:
    """Gives each phoneme that was said its place among those expected, on the path of the least edit distance."""
    table = [[float(i + j) for j in range(len(said) + 1)] for i in range(len(expected) + 1)]
    for i, one in enumerate(expected):
        for j, other in enumerate(said):
            table[i + 1][j + 1] = min(table[i][j] + _difference(one, other), table[i][j + 1] + 1, table[i + 1][j] + 1)
    places, i, j = [], len(expected), len(said)
    while j:
        if i and table[i][j] == table[i - 1][j - 1] + _difference(expected[i - 1], said[j - 1]):
            i, j = i - 1, j - 1
            places.append(i)
        elif i and table[i][j] == table[i - 1][j] + 1:
            i -= 1
        else:  # an extra sound, such as a linking r, belongs to the word before it
            j -= 1
            places.append(max(i - 1, 0))
    return places[::-1]


def _difference(one: str, other: str) -> float:
    """In running speech a vowel is often reduced to another, but seldom becomes a consonant."""
    if one == other:
        return 0
    return 0.5 if (one in _VOWELS) == (other in _VOWELS) else 1.5
