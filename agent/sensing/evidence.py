"""Scores pooled over time into calibrated probabilities, and the label that they justify."""

import math
from typing import TypeVar

import numpy as np

from agent.arrays import Array
from agent.jit import kernel
from agent.motion.resample import FPS
from agent.sensing.dynamics import TICK_FRAMES
from agent.sensing.scorer import VOTE
from agent.sensing.window import WINDOW_TICKS

Seconds = TypeVar("Seconds", float, Array)

MEMORY_S = 25
HALF_S = 6.0  # scores count for half with this much evidence behind them
SHOW, KEEP = 0.66, 0.56  # a label appears at the first probability and stays down to the second
SETTLE_S = 1.5  # how long a class must stay above SHOW first

_TICK_S = TICK_FRAMES / FPS
_MEMORY = round(MEMORY_S / _TICK_S)


class Evidence:
    """The mean of the last MEMORY_S seconds of votes. An earlier mood leaves no trace, as it would in a fading mean.

    Each vote describes a window that is already half a window old, so the latest also stands in for the windows
    that are still to come. A window that is not yet full counts for less.
    """

    def __init__(self, classes: int) -> None:
        self._ticks = 0
        self._terms = np.zeros((_MEMORY + 1, classes + 1))  # weighted votes and their weight, then the sums

    def push(self, scores: Array, due: int) -> Array:
        """The scorer's (N, 4, C) scores -> (N, C + 1): the mean vote, and the seconds behind it."""
        pooled = np.empty((len(scores), scores.shape[2] + 1))
        _pool(scores, due, self._ticks, self._terms, pooled)
        self._ticks += due
        return pooled


@kernel
def _pool(scores: Array, due: int, first: int, terms: Array, pooled: Array) -> None:
    width = scores.shape[2]
    for n in range(len(scores)):
        slot, full = (first + n) % _MEMORY, min(1.0, (first + n + 1) / WINDOW_TICKS)
        for c in range(width + 1):
            score = scores[n, VOTE, c] if c < width else 1.0
            total = terms[_MEMORY, c] - terms[slot, c] + full * full * score
            pooled[n, c] = total + full * WINDOW_TICKS / 2 * score
            if n < due:
                terms[_MEMORY, c], terms[slot, c] = total, full * full * score
        for c in range(width):
            pooled[n, c] /= pooled[n, width]
        pooled[n, width] *= _TICK_S


def confidence(seconds: Seconds) -> Seconds:
    """The factor on pooled scores."""
    return seconds / (seconds + HALF_S)


def probabilities(pooled: list[float], profile: list[float], profile_gain: float) -> list[float]:
    """From one row of `Evidence.push` and the profile's scores."""
    factor = confidence(pooled[-1])
    scores = [vote + profile_gain * score for vote, score in zip(pooled, profile, strict=False)]
    top = max(scores)
    odds = [math.exp(factor * (score - top)) for score in scores]
    total = sum(odds)
    return [value / total for value in odds]


class Label:
    """Hysteresis and a settling time, both in seconds of evidence, keep the label from flickering."""

    def __init__(self) -> None:
        self._shown: int | None = None
        self._candidate, self._since_s = -1, 0.0

    def update(self, probabilities: list[float], evidence_s: float) -> int | None:
        top = max(probabilities)
        best = probabilities.index(top)
        # With two classes, chance itself is near the thresholds.
        margin = max(0.0, 1 / len(probabilities) - 1 / 3) * 0.6
        if best != self._shown or top < KEEP + margin:
            self._shown = None
        if top < SHOW + margin or best != self._candidate:
            self._candidate, self._since_s = best, evidence_s
        elif evidence_s - self._since_s >= SETTLE_S:
            self._shown = best
        return self._shown
