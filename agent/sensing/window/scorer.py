"""Windows to votes, and pooled votes to probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from agent.arrays import Array
from agent.sensing.arrays import Floats
from agent.sensing.window.discriminant import Discriminant
from agent.sensing.window.features import SIDES_AT, Windows

SOFTNESS = 0.3  # bounds a vote, so that no one window decides
MOST_GATE_ODDS = 8.0  # as a log: a long wait does not keep the gates shut on what follows it
# One hand with this much more energy than the other is drinking, scratching, pointing or waving, and opens no gate.
ONE_HANDED, ONE_HANDED_ODDS = math.log(20), -2.0


class Votes(NamedTuple):
    standard: Floats  # (N, F) the windows' features, in deviations from their means
    votes: Array  # (N, W) numbers whose mean over time means as much as each does


class WindowScorer(Protocol):
    """One person's. It may remember earlier windows."""

    @property
    def width(self) -> int:
        """W."""

    def score(self, windows: Windows) -> Votes: ...

    def with_salient(self, votes: Sequence[float], salient: Sequence[float]) -> list[float]:
        """Votes joined with the salient profile's scores."""

    def log_odds(self, votes: Sequence[float], confidence: float) -> list[float]:
        """Of each class, up to a constant. At a confidence of 0 all classes are equally likely."""


@dataclass
class WindowModel:
    """The discriminant scores the E emotions against each other. It needs no memory, so it is its own scorer.

    Where the model has a class `neutral`, E more outputs are gates: the log odds of each emotion against the neutral
    motion that resembles it. What does not pass its gate is neutral. So everyday motion, however much of it there is in
    training, does not blur what tells one emotion from another.
    """

    discriminant: Discriminant
    gains: Floats  # (V, L) on the emotions' scores, for each view and level of noise
    neutral: int | None  # its place among the classes

    def start(self) -> Self:
        return self

    @property
    def width(self) -> int:
        return self.discriminant.classes * (1 if self.neutral is None else 2)

    def score(self, windows: Windows) -> Votes:
        scored = self.discriminant.score(windows, self.gains, SOFTNESS)
        gates = scored.outputs[:, self.discriminant.classes :]
        if gates.size:
            most = np.where(windows.features[:, SIDES_AT, None] > ONE_HANDED, ONE_HANDED_ODDS, MOST_GATE_ODDS)
            np.minimum(np.maximum(gates, -MOST_GATE_ODDS), most, out=gates)
        return Votes(scored.standard, scored.outputs)

    def with_salient(self, votes: Sequence[float], salient: Sequence[float]) -> list[float]:
        return [*(vote + score for vote, score in zip(votes, salient, strict=False)), *votes[len(salient) :]]

    def log_odds(self, votes: Sequence[float], confidence: float) -> list[float]:
        count = self.discriminant.classes
        emotions = [confidence * vote for vote in votes[:count]]
        if self.neutral is None:
            return emotions
        passes = [confidence * gate + math.log(count) for gate in votes[count:]]
        stopped = [score - _softplus(odds) for score, odds in zip(emotions, passes, strict=True)]
        scores = [score + odds for score, odds in zip(stopped, passes, strict=True)]
        scores.insert(self.neutral, float(np.logaddexp.reduce(stopped)))
        return scores


def _softplus(x: float) -> float:
    return max(x, 0) + math.log1p(math.exp(-abs(x)))
