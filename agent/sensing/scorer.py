"""The frame-level models: a discriminant on the window's statistics, and a small network pooled over its ticks.

Jitter changes what every statistic means, so there is a set of parameters for each of L levels of jitter, and the
window's own level interpolates between two of them. A subject's opening seconds, in which the filters start up, have
their own sets too.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.jit import vector_kernel
from agent.sensing.dynamics import TICK
from agent.sensing.features import Floats
from agent.sensing.window import INPUTS, STATISTICS, WINDOW_TICKS, describe, noise, stillness, summarise

# Rows of a tick's scores: the two models', their weighted sum, and that as a vote that no one window can make large.
DISCRIMINANT, NETWORK, JOINED, VOTE = range(4)
PROFILE = 2  # gains are in the order DISCRIMINANT, NETWORK, PROFILE, VOTE
CLIP = 4.0  # deviations: no one input, however odd the rig, decides alone

OPENING_TICKS = 60

_SLACK = 14  # ticks between moves of the window back to the start of its buffer


@dataclass
class FrameModel:
    """G kinds of example, each within one of C classes; H hidden units. A weight vector ends with its bias."""

    levels: Floats  # (L,) rising values of `noise`
    scalers: Floats  # (2, L, 2, STATISTICS + INPUTS): mean, and 1 / deviation
    discriminant: Floats  # (2, L, G, STATISTICS + 1)
    kinds: NDArray[np.int64]  # (G,) each kind's class
    hidden: Floats  # (INPUTS + 1, H)
    output: Floats  # (C, 2 H + 1): on the units' means, then their maxima
    person: Floats  # (C, STATISTICS + 1): zero until adapted to someone
    resting: Floats  # (C,) the scores of a body that is quite still
    gains: Floats  # (L, 4): of the discriminant, the network, the salient profile and the vote


class Scorer:
    def __init__(self, model: FrameModel) -> None:
        self.statistics = np.zeros(STATISTICS + INPUTS, np.float32)  # the latest window's and tick's, standardised
        self.gains = np.zeros(VOTE + 1, np.float32)  # at the latest window's level
        self.ticks = np.zeros((WINDOW_TICKS + _SLACK, TICK), np.float32)
        self._units = np.zeros((WINDOW_TICKS, model.hidden.shape[1]), np.float32)
        self._counts = np.zeros(2, np.int64)  # ticks so far, and the next row of `ticks`
        self._classes = len(model.person)
        state = self.statistics, self.gains, self.ticks, self._units, self._counts
        self._arrays: tuple[Any, ...] = *state, *vars(model).values()

    @property
    def window(self) -> Floats:
        end = self._counts[1]
        return self.ticks[max(0, end - WINDOW_TICKS) : end]

    def push(self, ticks: Floats, due: int) -> Array:
        """(N, TICK) ticks -> (N, 4, C) scores.

        A tick after the first `due` is scored and then forgotten.
        """
        scores = np.empty((len(ticks), VOTE + 1, self._classes))
        _score(ticks, due, scores, *self._arrays)
        return scores


@vector_kernel
def _dot(low: Floats, high: Floats, mix: np.float32, x: Floats) -> float:
    bias = len(low) - 1
    total = low[bias] + mix * (high[bias] - low[bias])
    for i in range(bias):
        total += x[i] * (low[i] + mix * (high[i] - low[i]))
    return float(total)


@vector_kernel
def _score(
    ticks: Floats,
    due: int,
    scores: Array,
    x: Floats,
    gain: Floats,
    buffer: Floats,
    units: Floats,
    counts: NDArray[np.int64],
    levels: Floats,
    scalers: Floats,
    discriminant: Floats,
    kinds: NDArray[np.int64],
    hidden: Floats,
    output: Floats,
    person: Floats,
    resting: Floats,
    gains: Floats,
) -> None:
    width = hidden.shape[1]
    pooled = np.empty(2 * width, np.float32)
    for n in range(len(ticks)):
        if counts[1] == len(buffer):
            for t in range(WINDOW_TICKS):
                for j in range(TICK):
                    buffer[t, j] = buffer[t + _SLACK, j]
            counts[1] = WINDOW_TICKS
        end, count = counts[1] + 1, min(counts[0] + 1, WINDOW_TICKS)
        for j in range(TICK):
            buffer[end - 1, j] = ticks[n, j]
        summarise(buffer[end - count : end], x[:STATISTICS])
        describe(ticks[n : n + 1], x[STATISTICS:].reshape(1, INPUTS))

        phase = int(counts[0] >= OPENING_TICKS)
        scaler, weights = scalers[phase], discriminant[phase]
        level, still, low = noise(x), stillness(x), 0
        while low + 2 < len(levels) and level > levels[low + 1]:
            low += 1
        high = min(low + 1, len(levels) - 1)
        mix = np.float32(min(1.0, (level - levels[low]) / (levels[high] - levels[low])) if level > levels[low] else 0)
        for i in range(len(x)):
            mean = scaler[low, 0, i] + mix * (scaler[high, 0, i] - scaler[low, 0, i])
            z = (x[i] - mean) * (scaler[low, 1, i] + mix * (scaler[high, 1, i] - scaler[low, 1, i]))
            x[i] = 0 if math.isnan(z) else min(max(z, np.float32(-CLIP)), np.float32(CLIP))

        unit = units[counts[0] % WINDOW_TICKS]
        for h in range(width):
            unit[h] = hidden[INPUTS, h]
        for i in range(INPUTS):
            value = x[STATISTICS + i]
            for h in range(width):
                unit[h] += value * hidden[i, h]
        for h in range(width):
            unit[h] = unit[h] if unit[h] > 0 else 0
        means, maxima = pooled[:width], pooled[width:]
        pooled[:] = 0
        for t in range(count):
            for h in range(width):
                means[h] += units[t, h] * np.float32(1 / count)
                maxima[h] = units[t, h] if units[t, h] > maxima[h] else maxima[h]

        out = scores[n]
        out[DISCRIMINANT] = 1e-300
        for g in range(len(kinds)):
            out[DISCRIMINANT, kinds[g]] += math.exp(min(_dot(weights[low, g], weights[high, g], mix, x), 600))
        for i in range(len(gain)):
            gain[i] = gains[low, i] + mix * (gains[high, i] - gains[low, i])
        for c in range(len(person)):
            out[DISCRIMINANT, c] = math.log(out[DISCRIMINANT, c])
            out[NETWORK, c] = _dot(output[c], output[c], mix, pooled)
            moving = gain[DISCRIMINANT] * out[DISCRIMINANT, c] + gain[NETWORK] * out[NETWORK, c]
            out[JOINED, c] = (1 - still) * moving + still * resting[c] + _dot(person[c], person[c], mix, x)
        for c in range(len(person)):
            odds = 0.0
            for other in range(len(person)):
                odds += math.exp(out[JOINED, other] - out[JOINED, c])
            out[VOTE, c] = gain[VOTE] / odds
        if n < due:
            counts[0], counts[1] = counts[0] + 1, end
