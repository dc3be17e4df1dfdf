"""The lips' shapes: from a voice's visemes, or else guessed from the spelling of the words."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from agent.animation.face import VISEMES
from agent.arrays import Array
from agent.body.geometry import smoothstep
from agent.messages.utterances import Performance, Word

BLEND_S = 0.07  # neighbouring shapes cross-fade over this long
SYLLABLE_S = 0.2
MAX_LETTERS, MAX_SYLLABLES = 48, 50  # of one word

# The first spelling that fits gives the shape, how far the lips make it, and its share of the word's time.
_SPELLINGS = {
    r"(?<=[a-z]{2}[^aeiou])e$|(?<=[iu])gh|^k(?=n)|^w(?=r)|(?<=m)b$": ("sil", 0.0, 0.0),
    r"oo|ew|ue|qu|wh?": ("U", 0.9, 1.6),
    r"ee|ea|ie|ey|(?<=.)y$": ("I", 0.9, 2.0),
    r"o[auw]?|a[uw]": ("O", 0.9, 2.0),
    r"a[iy]?|u": ("aa", 0.85, 2.0),
    r"e": ("E", 0.8, 1.6),
    r"[iy]": ("I", 0.8, 1.6),
    r"ph|[fv]+": ("FF", 1.0, 1.2),
    r"[bmp]+": ("PP", 1.0, 1.3),
    r"th": ("TH", 0.9, 1.1),
    r"t?ch|sh|j|d?g(?=e$)|[st]i(?=on)": ("CH", 0.9, 1.2),
    r"[sxz]+|c(?=[eiy])": ("SS", 0.8, 1.0),
    r"[dt]+": ("DD", 0.8, 0.8),
    r"ng|[cgkq]+|h": ("kk", 0.7, 0.8),
    r"[ln]+": ("nn", 0.8, 0.8),
    r"r+": ("RR", 0.8, 0.9),
}
# The visemes of the shapes that have other names in a performance.
_RENAMED = {"ih": "I", "ou": "U", "ee": "E", "oh": "O", "closed": "PP"}
_BABBLE = ("aa", "E", "O", "I", "U")
_SPELLING = re.compile("|".join(f"({pattern})" for pattern in _SPELLINGS))
_SOUNDS = list(_SPELLINGS.values())

Sound = tuple[str, float, float, float]  # its shape, amount, start and end


def lip_weights(performance: Performance, times: Array) -> Array:
    """Returns the (T, VISEMES) at seconds from the performance's receipt. The weights add up to 1 at most."""
    first, last = float(times.min()) - BLEND_S, float(times.max()) + BLEND_S
    sounds: list[Sound]
    if performance.mouth:
        mouth = (v for v in performance.mouth if v.start < last and v.end > first)
        sounds = [(_RENAMED.get(v.shape, v.shape), 1.0, v.start, v.end) for v in mouth]
    else:
        sounds = [sound for w in performance.words if w.start < last and w.end > first for sound in _sounds(w)]
    weights = np.zeros((len(times), len(VISEMES)))
    for shape, amount, start, end in sounds:
        if start < last and end > first:
            begun, ended = (smoothstep((times - edge) / BLEND_S + 0.5) for edge in (start, end))
            weights[:, VISEMES.index(shape)] += amount * (begun - ended).clip(min=0)
    shares: Array = weights / weights.sum(1, keepdims=True).clip(min=1)
    return shares


def _sounds(word: Word) -> Iterator[Sound]:
    written = word.word[:MAX_LETTERS]
    letters = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", written).lower())
    if re.search("[aeiouy]", letters) and not re.search(r"\d", written):
        parts = [_SOUNDS[(found.lastindex or 0) - 1] for found in _SPELLING.finditer(letters)]
    elif any(character.isalnum() for character in written):  # a number, initials or another script
        syllables = min(max(round((word.end - word.start) / SYLLABLE_S), 1), MAX_SYLLABLES)
        parts = [part for i in range(syllables) for part in (("DD", 0.6, 1.0), (_BABBLE[i % 5], 0.8, 2.0))]
    else:
        return
    seconds_each, start = (word.end - word.start) / sum(share for *_, share in parts), word.start
    for shape, amount, share in parts:
        yield shape, amount, start, start + share * seconds_each
        start += share * seconds_each
