"""Turns a held smile into evidence for a model's pleasant classes."""

import math
from collections import deque
from collections.abc import Sequence

from agent.sensing.evidence.label import LIVELY_ACTIVATION
from agent.sensing.window.ticks import TICK_S

# A smile is held if it fills HELD_TICKS of the last MEMORY_TICKS, so that a spoken word does not end it.
HELD_TICKS, MEMORY_TICKS = round(0.9 / TICK_S), round(1.5 / TICK_S)
FAINT_SMILE, SMILE_RANGE = 0.25, 0.375  # its strength rises from 0 to 1 over this range of `smile`
CLEAR_STRENGTH = 2 / 3  # from here on a smile can give a label. It is that of a `smile` of 0.5
MOST_SHARE = 0.95  # of the probability, that a smile takes from the body's reading
PLEASANT_VALENCE = 0.3


class Smile:
    """Holds the last seconds of one person's smile. `places` are the classes' activations and valences."""

    def __init__(self, places: Sequence[tuple[float, float]]) -> None:
        pleasant = [n for n, (_, valence) in enumerate(places) if valence >= PLEASANT_VALENCE]
        self.classes = [n for n in pleasant if places[n][0] > LIVELY_ACTIVATION] or pleasant
        # In a model with no pleasant class, a smile still speaks against the unpleasant ones.
        self._favoured = self.classes or [n for n, (_, valence) in enumerate(places) if valence >= 0]
        self._latest = deque([0.0] * MEMORY_TICKS, maxlen=MEMORY_TICKS)

    def add(self, smile: float) -> None:
        """Takes each tick's smile, which is NaN when there is no face."""
        self._latest.append(0.0 if math.isnan(smile) else smile)

    def strength(self, resting: float) -> float:
        """Gives 0 to 1. `resting` is how much this person's face smiles when they show nothing pleasant."""
        held = sorted(self._latest)[-HELD_TICKS]
        return min(1.0, max(0.0, (held - max(FAINT_SMILE, resting)) / SMILE_RANGE))

    def mixed(self, probabilities: list[float], strength: float) -> list[float]:
        """Moves probability to the classes that a smile favours. The body decides between those."""
        if not (strength and self._favoured):
            return probabilities
        share = MOST_SHARE * strength
        odds = [chance + 1e-12 if n in self._favoured else 0.0 for n, chance in enumerate(probabilities)]
        total = sum(odds)
        return [(1 - share) * chance + share * own / total for chance, own in zip(probabilities, odds, strict=True)]
