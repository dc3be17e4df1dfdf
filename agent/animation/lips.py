"""The lips' shapes: from a voice's visemes, or else guessed from the spelling of the words."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from agent.arrays import Array
from agent.body.geometry import smoothstep
from agent.messages.utterances import Performance, Word

SHAPES = ("aa", "ee", "ih", "oh", "ou")
BLEND_S = 0.08  # neighbouring shapes cross-fade over this long
SYLLABLE_S = 0.2
MAX_LETTERS, MAX_SYLLABLES = 48, 50  # of one word

# The first spelling that fits gives the shape, how far the lips make it, and its share of the word's time.
_SPELLINGS = {
    r"(?<=[a-z]{2}[^aeiou])e$": ("closed", 0.0, 0.0),
    r"oo|ew|ue|qu|wh?": ("ou", 0.9, 1.6),
    r"ee|ea|ie|ey|(?<=.)y$": ("ee", 0.8, 2.0),
    r"o[auw]?|a[uw]": ("oh", 0.9, 2.0),
    r"a[iy]?|u": ("aa", 0.85, 2.0),
    r"e": ("ee", 0.7, 1.6),
    r"[iy]": ("ih", 0.8, 1.6),
    r"[bfmpv]+h?": ("closed", 0.0, 1.3),
    r"[cs]h|[jr]": ("ou", 0.4, 1.0),
    r"[cdghklnqstxz]+": ("ih", 0.3, 1.0),
}
_SPELLING = re.compile("|".join(f"({pattern})" for pattern in _SPELLINGS))
_SOUNDS = list(_SPELLINGS.values())

Sound = tuple[str, float, float, float]  # its shape, amount, start and end


def lip_weights(performance: Performance, times: Array) -> Array:
    """(T, SHAPES), at seconds from the performance's receipt. The weights add up to 1 at most."""
    first, last = float(times.min()) - BLEND_S, float(times.max()) + BLEND_S
    sounds: list[Sound]
    if performance.mouth:
        sounds = [(v.shape, 1.0, v.start, v.end) for v in performance.mouth if v.start < last and v.end > first]
    else:
        sounds = [sound for w in performance.words if w.start < last and w.end > first for sound in _sounds(w)]
    weights = np.zeros((len(times), len(SHAPES)))
    for shape, amount, start, end in sounds:
        if shape in SHAPES and start < last and end > first:
            begun, ended = (smoothstep((times - edge) / BLEND_S + 0.5) for edge in (start, end))
            weights[:, SHAPES.index(shape)] += amount * (begun - ended).clip(min=0)
    shares: Array = weights / weights.sum(1, keepdims=True).clip(min=1)
    return shares


def _sounds(word: Word) -> Iterator[Sound]:
    written = word.word[:MAX_LETTERS]
    letters = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", written).lower())
    if re.search("[aeiouy]", letters) and not re.search(r"\d", written):
        parts = [_SOUNDS[(found.lastindex or 0) - 1] for found in _SPELLING.finditer(letters)]
    elif any(character.isalnum() for character in written):  # a number, initials or another script
        syllables = min(max(round((word.end - word.start) / SYLLABLE_S), 1), MAX_SYLLABLES)
        parts = [part for i in range(syllables) for part in (("ih", 0.2, 1.0), (SHAPES[3 * i % 5], 0.8, 2.0))]
    else:
        return
    seconds_each, start = (word.end - word.start) / sum(share for *_, share in parts), word.start
    for shape, amount, share in parts:
        yield shape, amount, start, start + share * seconds_each
        start += share * seconds_each
