"""Turns windows into votes, and pooled votes into the classes' log odds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from agent.arrays import Array
from agent.sensing.arrays import Floats
from agent.sensing.window.discriminant import Discriminant
from agent.sensing.window.features import SIDES_AT, Windows, lacks_arms

SOFTNESS = 0.3  # bounds a vote, so that no one window decides
MOST_GATE_ODDS = 8.0  # caps a gate's log odds, so that minutes of waiting cannot outweigh new movement
# One hand with this much more energy than the other is drinking, scratching, pointing or waving, and opens no gate.
ONE_HANDED, ONE_HANDED_ODDS = math.log(20), -2.0


class Votes(NamedTuple):
    standard: Floats  # (N, F) the windows' features, in deviations from their means
    votes: Array  # (N, W) numbers whose mean over time means as much as each does
    condition: tuple[int, int]  # the view of the last window, and the level of noise that is nearest to its own


class WindowScorer(Protocol):
    """Scores windows. Each format of model has its own."""

    discriminant: Discriminant

    def start(self) -> Self:
        """Gives the scorer for one person, which may remember their earlier windows."""

    @property
    def width(self) -> int:
        """The number W of votes that a window casts."""

    def score(self, windows: Windows) -> Votes: ...

    def with_salient(self, votes: Sequence[float], salient: Sequence[float]) -> list[float]:
        """Joins votes with the salient profile's scores."""

    def log_odds(self, votes: Sequence[float], confidence: float) -> list[float]:
        """Gives those of each class, up to a constant. At a confidence of 0 all classes are equally likely."""


@dataclass
class WindowModel:
    """Scores the E emotions against each other with the discriminant. It needs no memory, so it is its own scorer.

    Where the model has a class `neutral`, an emotion has two more tests to pass. Calm talk competes with the emotions
    as one more class of the discriminant, if training had any. And E more outputs are gates: the log odds of each
    emotion against the neutral motion that resembles it. So everyday motion, however much of it there is in training,
    does not blur what tells one emotion from another. Calm talk and whatever fails its gate are neutral.
    """

    discriminant: Discriminant
    gains: Floats  # (V, L) on the discriminant's scores, for each view and level of noise
    neutral: int | None  # its place among the classes
    gates: int  # E, or 0 without `neutral`

    def start(self) -> Self:
        return self

    @property
    def width(self) -> int:
        return self.discriminant.classes + self.gates

    def score(self, windows: Windows) -> Votes:
        scored = self.discriminant.score(windows, self.gains, SOFTNESS)
        if self.gates:
            limit_gates(scored.outputs[:, -self.gates :], windows.features)
        view = len(self.gains) - 1 if lacks_arms(windows.features[-1]) else 0
        return Votes(scored.standard, scored.outputs, (view, round(scored.levels.item(-1))))

    def with_salient(self, votes: Sequence[float], salient: Sequence[float]) -> list[float]:
        return [*(vote + score for vote, score in zip(votes, salient, strict=False)), *votes[len(salient) :]]

    def log_odds(self, votes: Sequence[float], confidence: float) -> list[float]:
        return class_log_odds(votes, confidence, self.gates, self.neutral)


def limit_gates(odds: Array, features: Floats) -> None:
    """Limits N windows' (N, E) log odds of the gates, in place."""
    most = np.where(features[:, SIDES_AT, None] > ONE_HANDED, ONE_HANDED_ODDS, MOST_GATE_ODDS)
    np.minimum(np.maximum(odds, -MOST_GATE_ODDS), most, out=odds)


def class_log_odds(votes: Sequence[float], confidence: float, gates: int, neutral: int | None) -> list[float]:
    """`votes` are those of the emotions, then that of calm talk if it competes, then those of the gates."""
    scaled = [confidence * vote for vote in votes]
    if neutral is None:
        return scaled
    emotions, calm = scaled[:gates], scaled[gates:-gates]
    passes = [gate + math.log(gates) for gate in scaled[-gates:]]
    stopped = [score - _softplus(odds) for score, odds in zip(emotions, passes, strict=True)]
    scores = [score + odds for score, odds in zip(stopped, passes, strict=True)]
    # With no evidence, calm talk would put `neutral` ahead of the other classes by this much.
    head_start = math.log1p(len(calm) * (gates + 1) / gates)
    scores.insert(neutral, float(np.logaddexp.reduce(stopped + calm)) - (1 - confidence) * head_start)
    return scores


def _softplus(x: float) -> float:
    return max(x, 0) + math.log1p(math.exp(-abs(x)))
