"""Linear scores of a window's features, with a set of weights for each condition.

Jitter changes what every feature means, so there is a set for each of L levels of noise, and the window's own level
interpolates between two of them. A view of head and shoulders alone has its own sets, and so may the opening seconds,
in which the filters start up.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.jit import kernel
from agent.motion.kinematics import formula
from agent.sensing.arrays import Floats, Indices
from agent.sensing.window.features import OPENING_TICKS, Windows, columns, lacks_arms, noise

CLIP = 4.0  # deviations: no one feature, however odd the rig, decides alone


class Scored(NamedTuple):
    standard: Floats  # (N, F) the features, in deviations from their means; 0 where untracked
    outputs: Array  # (N, C + K - G) the classes' scores, which add up to 0, then the outputs that are not kinds
    levels: Array  # (N,) from 0 to L - 1


@dataclass
class Discriminant:
    """Has weights for V views, of which the first is the whole body.

    The first G of its K outputs score kinds, which are finer emotions within a class, such as joy within `positive`.
    """

    names: list[str]  # of the features, F columns in all
    levels: Floats  # (V, L) rising values of `noise`
    scalers: Floats  # (V, P, L, 2, F): each mean and 1 / deviation. With two phases P, the first is the opening
    weights: Floats  # (V, P, L, F + 1, K), the biases last
    kinds: Indices  # (G,) each kind's class

    @cached_property
    def columns(self) -> Indices:
        return columns(self.names)

    @cached_property
    def classes(self) -> int:
        return int(self.kinds.max()) + 1

    def score(self, windows: Windows, gains: Floats, softness: float) -> Scored:
        """A class's score is its log probability, times one of the (V, L) `gains`.

        With a `softness` above 0 it is bounded instead: it is the class's share of the probabilities to that power.
        """
        count, outputs = len(windows.ages), self.weights.shape[-1]
        scored = Scored(
            np.empty((count, len(self.columns)), np.float32),
            np.empty((count, self.classes + outputs - len(self.kinds))),
            np.empty(count),
        )
        parameters = self.columns, self.levels, self.scalers, self.weights, self.kinds, gains, softness
        _score(windows.features, windows.ages, *parameters, *scored)
        return scored


@kernel
def _score(
    features: Floats,
    ages: Indices,
    used: Indices,
    knots: Floats,
    scalers: Floats,
    weights: Floats,
    kinds: Indices,
    gains: Floats,
    softness: float,
    standard: Floats,
    scores: Array,
    levels: Array,
) -> None:
    size, outputs = len(used), np.empty(weights.shape[4], np.float32)
    for n in range(len(features)):
        view = len(knots) - 1 if lacks_arms(features[n]) else 0
        phase, level = weights.shape[1] - 1 if ages[n] > OPENING_TICKS else 0, noise(features[n])
        low = 0
        while low + 2 < knots.shape[1] and level > knots[view, low + 1]:
            low += 1
        high = min(low + 1, knots.shape[1] - 1)
        above = level - knots[view, low]
        mix = np.float32(min(1.0, above / (knots[view, high] - knots[view, low])) if above > 0 else 0.0)
        rest, levels[n] = np.float32(1) - mix, low + mix

        lower, upper = scalers[view, phase, low], scalers[view, phase, high]
        for i in range(size):
            mean, scale = rest * lower[0, i] + mix * upper[0, i], rest * lower[1, i] + mix * upper[1, i]
            z = (features[n, used[i]] - mean) * scale
            standard[n, i] = 0.0 if math.isnan(z) else min(max(z, -CLIP), CLIP)
        lower, upper = weights[view, phase, low], weights[view, phase, high]
        for k in range(len(outputs)):
            outputs[k] = rest * lower[size, k] + mix * upper[size, k]
        for i in range(size):
            for_lower, for_upper = rest * standard[n, i], mix * standard[n, i]
            for k in range(len(outputs)):
                outputs[k] += for_lower * lower[i, k] + for_upper * upper[i, k]
        _join_kinds(outputs, kinds, rest * gains[view, low] + mix * gains[view, high], softness, scores[n])


@formula
def _join_kinds(outputs: Floats, kinds: Indices, gain: float, softness: float, scores: Array) -> None:
    others = len(outputs) - len(kinds)
    classes, everything = len(scores) - others, 0.0
    for c in range(classes):
        scores[c] = 1e-300
        for k in range(len(kinds)):
            scores[c] += math.exp(min(outputs[k], 600.0)) if kinds[k] == c else 0.0
        scores[c] = scores[c] ** softness if softness else math.log(scores[c])
        everything += scores[c]
    for c in range(classes):
        scores[c] = gain * (scores[c] - everything / classes) / (everything if softness else 1.0)
    for k in range(others):
        scores[classes + k] = outputs[len(kinds) + k]
