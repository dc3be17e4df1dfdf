"""What one person has taught: their own motion in each class, and the correction that follows from it."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

import msgspec
import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.messages.control import MAX_TEACH_S
from agent.sensing.arrays import Floats, Indices
from agent.sensing.evidence.pool import fullness
from agent.sensing.window.features import WINDOW_TICKS
from agent.sensing.window.ticks import TICK_S

FORMAT_VERSION = 1
EXAMPLE_TICKS = 5  # between examples
EXAMPLE_S = EXAMPLE_TICKS * TICK_S

CONTRAST = 12.0  # on how much nearer the recent motion is to one class's examples than to the others'
BIAS_DEVIATION = 1.5  # the prior on how far this person shifts a class's log odds
SCALE_DEVIATION = 0.4  # and that on how much less than usual the model's own log odds are worth for them
HALF_S = 10.0  # a class's examples count for half at this many seconds


@dataclass(slots=True)
class Example:
    t: float
    age: int  # of its window, in ticks
    features: Floats
    votes: list[float]
    label: int | None = None  # once taught
    weight: float = 0.0  # with which it was taught


class Recent:
    """The last two minutes' examples, any of which may yet be taught."""

    def __init__(self) -> None:
        self.examples: deque[Example] = deque(maxlen=round(MAX_TEACH_S / EXAMPLE_S))

    def since(self, start: float, now: float) -> list[Example]:
        """Newest first. It stops at a clock that was restarted."""
        return list(takewhile(lambda example: start <= example.t <= now + TICK_S, reversed(self.examples)))


class _Stored(msgspec.Struct):
    format_version: int
    model: str = ""
    seconds: list[float] = []
    sums: list[list[float]] = []


class Lessons:
    """For each class, the weighted sums of its examples' features, votes and weights. They hold no frames."""

    def __init__(self, classes: int, features: int, votes: int) -> None:
        self.seconds = [0.0] * classes
        self._features = features
        self._sums = np.zeros((classes, features + votes + 1))

    def __bool__(self) -> bool:
        return any(self.seconds)

    def add(self, label: int, examples: Sequence[Example], start: float) -> None:
        """An example that was taught before moves to this class. It counts less if it reaches before `start`."""
        for example in examples:
            terms = np.concatenate([example.features, example.votes, [1]])
            if example.label is not None:
                self._sums[example.label] -= example.weight * terms
                self.seconds[example.label] = max(0.0, self.seconds[example.label] - EXAMPLE_S)
            inside = min(1.0, (example.t - start + EXAMPLE_S) / (TICK_S * min(example.age, WINDOW_TICKS)))
            example.label, example.weight = label, EXAMPLE_S * (inside * fullness(example.age)) ** 2
            self._sums[label] += example.weight * terms
            self.seconds[label] += EXAMPLE_S

    def correction(self, log_odds: Callable[[Sequence[float], float], list[float]]) -> "Correction":
        taught = np.flatnonzero((np.array(self.seconds) > 0) & (self._sums[:, -1] > 0))
        weights = self._sums[taught, -1]
        means = self._sums[taught, :-1] / weights[:, None]
        scores = np.array([log_odds(votes, 1.0) for votes in means[:, self._features :].tolist()])
        trust = weights / (weights + HALF_S)
        return Correction(taught, means[:, : self._features], trust, *_refit(scores, taught, trust))

    def to_bytes(self, model: str) -> bytes:
        return msgspec.msgpack.encode(_Stored(FORMAT_VERSION, model, self.seconds, self._sums.tolist()))

    def load(self, data: bytes, model: str) -> None:
        try:
            stored = msgspec.msgpack.decode(data, type=_Stored)
            if stored.format_version > FORMAT_VERSION:
                raise UserError(f"the lessons have format {stored.format_version}: upgrade gesture-agent to read them")
            if stored.model != model:
                raise UserError("the lessons were taught to another model: teach this person again")
            sums, seconds = np.reshape(stored.sums, self._sums.shape), np.reshape(stored.seconds, len(self.seconds))
            if not ((abs(sums) < 1e12).all() and (seconds >= 0).all() and (sums[seconds > 0, -1] > 0).all()):
                raise ValueError("a number is out of range")
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise UserError(f"the lessons are damaged ({error}): teach this person again") from None
        self._sums, self.seconds = sums, stored.seconds


@dataclass
class Correction:
    """The C classes' log odds are scaled, and then shifted: by a bias, and by nearness to each of T taught classes."""

    taught: Indices  # (T,)
    means: Array  # (T, F)
    trust: Array  # (T,) from 0 to 1
    scale: float
    bias: Array  # (C,)

    def shifts(self, examples: Sequence[Example]) -> list[float]:
        scores = self.bias.copy()
        if examples:
            weights = np.array([fullness(example.age) ** 2 for example in examples])
            recent = weights @ np.array([example.features for example in examples]) / weights.sum()
            tracked = recent != 0
            distances = np.square(self.means - recent)[:, tracked].sum(1) / max(1, tracked.sum())
            usual = np.average(distances, weights=self.trust)
            scores[self.taught] += CONTRAST / 2 * self.trust * (usual - distances)
        return scores.tolist()  # type: ignore[no-any-return]


def _refit(scores: Array, taught: Indices, trust: Array) -> tuple[float, Array]:
    """The likeliest scale and bias for the (T, C) log odds that the model gave to each taught class's examples.

    It is a logistic regression, by Newton's method with the curvature fixed at its greatest.
    """
    count, classes = scores.shape
    scores = scores - scores.mean(1, keepdims=True)
    x = np.concatenate([scores[..., None], np.broadcast_to(np.eye(classes), (count, classes, classes))], 2)
    truth, weights = np.eye(classes)[taught], 2 * trust
    precision = np.array([SCALE_DEVIATION, *[BIAS_DEVIATION] * classes]) ** -2
    step = np.linalg.inv(np.einsum("t,tci,tcj->ij", weights / 2, x, x) + np.diag(precision))
    change = np.zeros(classes + 1)
    for _ in range(25):
        logs = scores + x @ change
        odds = np.exp(logs - logs.max(1, keepdims=True))
        errors = truth - odds / odds.sum(1, keepdims=True)
        change += step @ (np.einsum("t,tc,tci->i", weights, errors, x) - precision * change)
    return max(0.0, 1 + change.item(0)), change[1:]
