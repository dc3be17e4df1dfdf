"""Turns a held smile into evidence for a model's pleasant classes."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from agent.sensing.evidence.label import LIVELY_ACTIVATION
from agent.sensing.window.ticks import TICK_S


class Hold(NamedTuple):
    """A smile is clear once it has reached `level` for `held_s` of the last `within_s`."""

    level: float
    held_s: float
    within_s: float


# A grimace, or a wide vowel, looks like a moderate smile for a moment. So only a broad smile may come and go with the
# words, and a moderate one must be steady.
HOLDS = Hold(0.88, 1.2, 2.0), Hold(0.55, 2.4, 2.5)
FAINT_SMILE = 0.25  # is no evidence at all
LEAST_RISE = 0.3  # of a clear smile, above that of a face which smiles at rest
CLEAR_SHARE = 0.65  # of the probability, that a smile which is just clear takes from the body's reading
MOST_SHARE = 0.95
HYSTERESIS = 0.1  # a smile stays clear until its share is this far below CLEAR_SHARE
PLEASANT_VALENCE = 0.3

_MEMORY_TICKS = round(max(hold.within_s for hold in HOLDS) / TICK_S)


class Smile:
    """Holds the last seconds of one person's smile. `places` are the classes' activations and valences."""

    def __init__(self, places: Sequence[tuple[float, float]]) -> None:
        pleasant = [n for n, (_, valence) in enumerate(places) if valence >= PLEASANT_VALENCE]
        self.classes = [n for n in pleasant if places[n][0] > LIVELY_ACTIVATION] or pleasant
        self._was_clear = False
        # In a model with no pleasant class, a smile still speaks against the unpleasant ones.
        self._favoured = self.classes or [n for n, (_, valence) in enumerate(places) if valence >= 0]
        self._latest = deque([0.0] * _MEMORY_TICKS, maxlen=_MEMORY_TICKS)

    def add(self, smile: float) -> None:
        """Takes each tick's smile, which is NaN when there is no face."""
        self._latest.append(0.0 if math.isnan(smile) else smile)

    def share(self, resting: float) -> float:
        """Gives the share of the probability that the smile takes. `resting` is this person's smile at rest."""
        share, floor = 0.0, max(FAINT_SMILE, resting)
        if max(self._latest) > floor:
            for level, held_s, within_s in HOLDS:
                recent = list(self._latest)[-round(within_s / TICK_S) :]
                held = sorted(recent)[-round(held_s / TICK_S)]
                share = max(share, CLEAR_SHARE * (held - floor) / max(level - floor, LEAST_RISE))
        return min(share, MOST_SHARE)

    def clear_classes(self, share: float) -> list[int]:
        """Gives the classes that a smile with this share shows, and remembers whether it was clear."""
        self._was_clear = share >= CLEAR_SHARE - HYSTERESIS * self._was_clear
        return self.classes if self._was_clear else []

    def mixed(self, probabilities: list[float], share: float) -> list[float]:
        """Moves that share of the probability to the classes that a smile favours. The body decides between those."""
        if not (share and self._favoured):
            return probabilities
        odds = [chance + 1e-12 if n in self._favoured else 0.0 for n, chance in enumerate(probabilities)]
        total = sum(odds)
        return [(1 - share) * chance + share * own / total for chance, own in zip(probabilities, odds, strict=True)]
