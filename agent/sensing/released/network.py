"""A discriminant on the window's features, and a small network pooled over its ticks. Together they cast one vote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from agent.arrays import Array
from agent.sensing.arrays import Floats
from agent.sensing.front import body
from agent.sensing.window.discriminant import CLIP, Discriminant
from agent.sensing.window.features import ENERGY_AT, OPENING_TICKS, WINDOW_TICKS, Windows
from agent.sensing.window.scorer import Votes
from agent.sensing.window.statistics import ASIDE, LEVELS, TORSO_AND_HEAD, squash
from agent.sensing.window.ticks import (
    ACTIVITY,
    DRIFT,
    ENERGIES,
    GROUP_COUNT,
    GROUP_OF,
    LEFT_HAND,
    LOG_ENERGY,
    VALUE,
    VELOCITY,
)

STILL = 0.07  # the wrists' and trunk's movement below 3 Hz, in arm lengths and radians, at which a body is half still

_MOVING = np.array([*range(12), *TORSO_AND_HEAD, body.FACE + 1])
_CHANGES, _CHANGE_UNITS = np.c_[DRIFT + _MOVING, VELOCITY + _MOVING], np.array([0.02, 0.04])
_STIRRING = GROUP_OF[[*range(LEFT_HAND, LEFT_HAND + 3), *range(body.HEAD_PLACE, body.HEADING)]]

INPUTS = ENERGIES + len(LEVELS) + len(ASIDE) + _CHANGES.size


@dataclass
class NetworkModel:
    """C classes, L levels of noise and H hidden units. The discriminant's last C outputs adapt it to one person."""

    discriminant: Discriminant
    scalers: Floats  # (2, L, 2, INPUTS): when opening and later, each mean and 1 / deviation
    hidden: Floats  # (INPUTS + 1, H)
    output: Floats  # (C, 2 H + 1): on the units' means, then their maxima
    resting: Floats  # (C,) the scores of a body that is quite still
    gains: Floats  # (L, 4): of the discriminant, the network, the salient profile and the vote

    def __post_init__(self) -> None:
        self.width = len(self.resting)
        self._units = np.zeros((WINDOW_TICKS, self.hidden.shape[1]))
        self._salient_gain = 0.0

    def start(self) -> Self:
        return replace(self)

    def score(self, windows: Windows) -> Votes:
        scored = self.discriminant.score(windows, np.ones_like(self.discriminant.levels), softness=0.0)
        votes = np.empty((len(windows.ages), self.width))
        for n, age in enumerate(windows.ages.tolist()):
            level, (classes, person) = scored.levels.item(n), scored.outputs[n].reshape(2, -1)
            discriminant_gain, network_gain, self._salient_gain, vote_gain = _between(self.gains, level).tolist()
            moving = discriminant_gain * classes + network_gain * self._network(windows.ticks[n], age, level)
            still = _stillness(windows.features[n])
            scores = (1 - still) * moving + still * self.resting + person
            odds = np.exp(scores - scores.max())
            votes[n] = vote_gain * odds / odds.sum()
        return Votes(scored.standard, votes, (0, 0))

    def with_salient(self, votes: Sequence[float], salient: Sequence[float]) -> list[float]:
        return [vote + self._salient_gain * score for vote, score in zip(votes, salient, strict=True)]

    def log_odds(self, votes: Sequence[float], confidence: float) -> list[float]:
        return [confidence * vote for vote in votes]

    def _network(self, tick: Floats, age: int, level: float) -> Array:
        changes = squash(tick[_CHANGES] / _CHANGE_UNITS)
        parts = tick[LOG_ENERGY:ACTIVITY], tick[VALUE + LEVELS], abs(tick[VALUE + ASIDE]), np.ravel(changes)
        mean, scale = _between(self.scalers[int(age > OPENING_TICKS)], level)
        inputs = ((np.concatenate(parts, dtype=np.float32) - mean) * scale).clip(-CLIP, CLIP)
        inputs[np.isnan(inputs)] = 0
        self._units[(age - 1) % WINDOW_TICKS] = np.maximum(inputs @ self.hidden[:-1] + self.hidden[-1], 0)
        units = self._units[:age]
        scores: Array = self.output @ np.concatenate([units.sum(0) / len(units), units.max(0), [1]])
        return scores


def _between(by_level: Floats, level: float) -> Floats:
    low = int(level)
    mixed: Floats = by_level[low] + (level - low) * (by_level[min(low + 1, len(by_level) - 1)] - by_level[low])
    return mixed


def _stillness(features: Floats) -> float:
    """Gives 0 to 1. In a body at rest, the rhythm and bursts that the models go by are only the tracker's."""
    slow = np.exp(features[ENERGY_AT : ENERGY_AT + 3 * GROUP_COUNT].reshape(3, -1), dtype=np.float64).sum(0)
    stirring = slow[_STIRRING]
    energy = stirring[~np.isnan(stirring)].sum()
    if np.isnan(stirring[0]):  # with no wrists, the upper arms tell
        energy += slow[GROUP_OF[body.BONES]]
    return 0.0 if np.isnan(energy) else float(1 / (1 + (energy / STILL**2) ** 4))
