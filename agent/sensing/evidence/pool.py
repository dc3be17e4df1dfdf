"""Averages the latest votes."""

from typing import TypeVar

import numpy as np

from agent.arrays import Array
from agent.sensing.window.features import WINDOW_TICKS
from agent.sensing.window.ticks import TICK_S

Seconds = TypeVar("Seconds", float, Array)

RETRACTED_TICKS = 12  # whole-body movement is noticed about this long after it begins


def confidence(seconds: Seconds, half_s: float) -> Seconds:
    """Gives the factor on pooled votes. They count for half with `half_s` of evidence behind them."""
    return seconds / (seconds + half_s)


def fullness(age: int) -> float:
    """Gives how full a window of this age is, from 0 to 1."""
    return min(1.0, age / WINDOW_TICKS)


class Pool:
    """Holds the votes of the last `memory_s`. Unlike a fading mean, it keeps no trace of an earlier mood.

    A window that is not yet full counts for less. Each vote describes a window that is already half a window old, so
    the latest also stands in for the windows that are still to come.
    """

    def __init__(self, width: int, memory_s: float) -> None:
        memory = round(memory_s / TICK_S)
        self._votes, self._weights = np.zeros((memory, width + 1)), np.zeros(memory)
        self._votes[:, -1] = 1  # so that one product also sums the weights
        self._ticks = 0
        self._latest, self._latest_weight = [0.0] * width, 0.0

    def add(self, vote: Array, age: int, preview: bool) -> None:
        """Takes one tick's vote. An `age` of 0 is whole-body movement, which takes back the votes just before it."""
        self._latest, self._latest_weight = vote.tolist(), fullness(age) * WINDOW_TICKS / 2
        if preview:
            return
        slot = self._ticks % len(self._weights)
        self._votes[slot, :-1], self._weights[slot] = vote, fullness(age) ** 2
        if not age:
            self._weights[np.arange(slot - RETRACTED_TICKS, slot)] = 0
        self._ticks += 1

    def mean(self) -> tuple[list[float], float]:
        """Gives the mean vote, and the seconds behind it."""
        *sums, weight = (self._weights @ self._votes).tolist()
        weight += self._latest_weight
        totals = (total + self._latest_weight * vote for total, vote in zip(sums, self._latest, strict=True))
        return [total / weight if weight else 0.0 for total in totals], weight * TICK_S
