"""What one person has taught: their own motion and face in each class, and the correction that follows from it."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import msgspec
import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.messages.control import MAX_TEACH_S
from agent.sensing.arrays import Floats, Indices
from agent.sensing.evidence.face_lessons import MOMENTS_SHAPE, TaughtFaces
from agent.sensing.evidence.pool import fullness
from agent.sensing.window.features import WINDOW_TICKS
from agent.sensing.window.ticks import TICK_S

FORMAT_VERSION = 2
EXAMPLE_TICKS = 5  # between examples
EXAMPLE_S = EXAMPLE_TICKS * TICK_S
FACE_EXAMPLES = 8  # the latest, which are compared with the taught faces: a face changes faster than a mood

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
    face: Array | None  # the moments of its ticks' faces
    label: int | None = None  # once taught
    weight: float = 0.0  # with which it was taught


class Recent:
    """The last two minutes' examples, any of which may yet be taught."""

    def __init__(self) -> None:
        self.examples: deque[Example] = deque(maxlen=round(MAX_TEACH_S / EXAMPLE_S))

    def since(self, start: float, now: float) -> list[Example]:
        """Gives the newest first, and stops at a clock that was restarted."""
        return list(takewhile(lambda example: start <= example.t <= now + TICK_S, reversed(self.examples)))


class _Stored(msgspec.Struct):
    format_version: int
    model: str = ""
    seconds: list[float] = []
    sums: list[list[float]] = []
    faces: list[float] = []  # from format 2 on


class Lessons:
    """Holds each class's weighted sums of features, votes and weights, and the moments of its faces.

    They hold no frames and no mesh. They are in the units of the model with the fingerprint `model`. An `earlier`
    model had the same units, but no vote for calm talk.
    """

    def __init__(self, classes: int, features: int, votes: int, model: str, earlier: str | None) -> None:
        self._model, self._earlier = model, earlier
        self.seconds = [0.0] * classes
        self._features = features
        self._sums = np.zeros((classes, features + votes + 1))
        self._faces = np.zeros((classes, *MOMENTS_SHAPE))

    def __bool__(self) -> bool:
        return any(self.seconds)

    def add(self, label: int, examples: Sequence[Example], start: float) -> None:
        """An example that was taught before moves to this class. It counts less if it reaches before `start`."""
        for example in examples:
            terms = np.concatenate([example.features, example.votes, [1]])
            face = 0 if example.face is None else example.face
            if example.label is not None:
                self._faces[example.label] -= face
                self._sums[example.label] -= example.weight * terms
                self.seconds[example.label] = max(0.0, self.seconds[example.label] - EXAMPLE_S)
            inside = min(1.0, (example.t - start + EXAMPLE_S) / (TICK_S * min(example.age, WINDOW_TICKS)))
            example.label, example.weight = label, EXAMPLE_S * (inside * fullness(example.age)) ** 2
            self._sums[label] += example.weight * terms
            self._faces[label] += face
            self.seconds[label] += EXAMPLE_S

    def correction(self, log_odds: Callable[[Sequence[float], float], list[float]]) -> "Correction":
        taught = np.flatnonzero((np.array(self.seconds) > 0) & (self._sums[:, -1] > 0))
        weights = self._sums[taught, -1]
        means = self._sums[taught, :-1] / weights[:, None]
        scores = np.array([log_odds(votes, 1.0) for votes in means[:, self._features :].tolist()])
        trust = weights / (weights + HALF_S)
        scale, bias = _refit(scores, taught, trust)
        return Correction(taught, means[:, : self._features], trust, scale, bias, TaughtFaces(self._faces))

    def to_bytes(self) -> bytes:
        faces = self._faces.ravel().tolist() if self._faces.any() else []
        return msgspec.msgpack.encode(_Stored(FORMAT_VERSION, self._model, self.seconds, self._sums.tolist(), faces))

    def load(self, data: bytes) -> None:
        try:
            stored = msgspec.msgpack.decode(data, type=_Stored)
            if stored.format_version > FORMAT_VERSION:
                raise UserError(f"the lessons have format {stored.format_version}: upgrade gesture-agent to read them")
            if stored.model not in (self._model, self._earlier):
                raise UserError("the lessons were taught to another model: teach this person again")
            if stored.model != self._model:  # the vote for calm talk follows those for the emotions
                calm = self._features + len(self.seconds) - 1
                stored.sums = [[*row[:calm], 0.0, *row[calm:]] for row in stored.sums]
            sums, seconds = np.reshape(stored.sums, self._sums.shape), np.reshape(stored.seconds, len(self.seconds))
            faces = np.reshape(stored.faces, self._faces.shape) if stored.faces else np.zeros_like(self._faces)
            is_ordinary = (abs(sums) < 1e12).all() and (abs(faces) < 1e30).all()
            if not (is_ordinary and (seconds >= 0).all() and (sums[seconds > 0, -1] > 0).all()):
                raise ValueError("a number is out of range")
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise UserError(f"the lessons are damaged ({error}): teach this person again") from None
        self._sums, self._faces, self.seconds = sums, faces, stored.seconds


class Shifts(NamedTuple):
    """What the lessons add to the classes' log odds."""

    body: list[float]
    face: dict[int, float]  # of the classes that were taught with a face, while one is seen


@dataclass
class Correction:
    """The C classes' log odds are scaled, and then shifted: by a bias, and by nearness to each of T taught classes."""

    taught: Indices  # (T,)
    means: Array  # (T, F)
    trust: Array  # (T,) from 0 to 1
    scale: float
    bias: Array  # (C,)
    faces: TaughtFaces

    def shifts(self, latest: Sequence[Example]) -> Shifts:
        """Takes the latest examples, newest first."""
        faces = [example.face for example in latest[:FACE_EXAMPLES] if example.face is not None]
        by_face = self.faces.shifts(np.sum(faces, 0)) if faces else {}
        return Shifts(self._body_shifts([example for example in latest if example.age]), by_face)

    def _body_shifts(self, examples: Sequence[Example]) -> list[float]:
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
    """Finds the likeliest scale and bias for the (T, C) log odds that the model gave to each class's examples.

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
