"""Turns one visit's signals and faces into a reading, from both scorers, the smile and the person's lessons."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.motion.face import SMILE
from agent.motion.resample import FPS
from agent.sensing.arrays import Floats, Indices
from agent.sensing.evidence.face_lessons import COLUMNS, face_moments
from agent.sensing.evidence.label import Label, Support
from agent.sensing.evidence.lessons import EXAMPLE_S, EXAMPLE_TICKS, Correction, Example, Recent, Shifts
from agent.sensing.evidence.pool import RETRACTED_TICKS, Pool, confidence
from agent.sensing.evidence.smile import Smile
from agent.sensing.front.activity import STILL
from agent.sensing.front.body import BONES
from agent.sensing.model import EmotionModel
from agent.sensing.salient.scorer import Closed, SalientScorer
from agent.sensing.window.features import Window
from agent.sensing.window.ticks import ACTIVITY, TICK_FRAMES, VALUE, FilterBank

SHIFT_HALF_S = 1.0  # the shifts of a person's own lessons count for half after this long


class Estimate(NamedTuple):
    probabilities: list[float]
    untaught: list[float] | None  # what they would be without the person's lessons, if there are any
    support: Support


class Evidence:
    """`origin_s` is the source time that the first frame would have had, had there been no gap since."""

    def __init__(self, model: EmotionModel) -> None:
        self.origin_s = 0.0
        self.activity, self.has_arms = STILL, True
        self.window = Window(model.skips_moving)
        self.scorer = model.window.start()
        self.salient = SalientScorer(model.salient, model.window.discriminant.classes, model.skips_moving)
        self.label = Label(model.label_rule)
        self.recent = Recent()
        self._bank = FilterBank()
        self._pool = Pool(self.scorer.width, model.manifest.memory_s)
        self._smile = Smile(list(model.manifest.classes.values()))
        self._faces: list[Array] = []  # of the ticks since the last example
        self._memory_examples = round(model.manifest.memory_s / EXAMPLE_S)
        self._half_s = model.manifest.half_s
        self._ticks = 0
        self._condition = 0, 0  # the latest window's view and level of noise
        self._corrected: tuple[Correction, int, Shifts] | None = None  # by what, at which example, and how

    @property
    def seconds(self) -> float:
        return self._bank.frames / FPS

    def push(self, signals: Floats, activities: Indices, faces: Array | None, peek: bool) -> list[Closed]:
        """Gives the segments that closed. With `peek`, the frames since the last tick count at once."""
        closed: list[Closed] = []
        # Examples hold the profile's scores of their moment, so a long block is taken an example at a time.
        period = EXAMPLE_TICKS * TICK_FRAMES
        while len(signals) > (room := (-self._bank.frames) % period + 1):
            closed += self._push(signals[:room], activities[:room], faces, peek=False)
            signals, activities = signals[room:], activities[room:]
            faces = None if faces is None else faces[room:]
        return closed + self._push(signals, activities, faces, peek)

    def read(self, correction: Correction | None) -> Estimate:
        votes, pooled_s = self._pool.mean()
        trust = confidence(pooled_s, self._half_s)
        scores = self.scorer.log_odds(self.scorer.with_salient(votes, self.salient.scores), trust)
        smile_share = self._smile.share(resting=0.0)
        untaught = self._smile.mixed(_softmax(scores), smile_share)
        if correction is None:
            smiled = self._smile.clear_classes(smile_share)
            return Estimate(untaught, None, Support(self.seconds, *self._condition, smiled))

        shifts = self._shifts(correction)
        shift_trust = confidence(pooled_s, SHIFT_HALF_S)
        corrected = [
            correction.scale * score + shift_trust * shift + shifts.face.get(label, 0.0)
            for label, (score, shift) in enumerate(zip(scores, shifts.body, strict=True))
        ]
        in_face = [label for label, shift in shifts.face.items() if shift > 0]
        smile_share = self._smile.share(correction.faces.resting_smile(self._smile.classes))
        smiled = self._smile.clear_classes(smile_share)
        support = Support(self.seconds, *self._condition, smiled, correction.taught.tolist(), in_face)
        return Estimate(self._smile.mixed(_softmax(corrected), smile_share), untaught, support)

    def _shifts(self, correction: Correction) -> Shifts:
        example = self._ticks // EXAMPLE_TICKS
        if not (self._corrected and self._corrected[0] is correction and self._corrected[1] == example):
            latest = list(islice(reversed(self.recent.examples), self._memory_examples))
            self._corrected = correction, example, correction.shifts(latest)
        return self._corrected[2]

    def _push(self, signals: Floats, activities: Indices, faces: Array | None, peek: bool) -> list[Closed]:
        closed = self.salient.push(signals, activities) if len(signals) else []
        first_frame = self._bank.frames
        ticks, due = self._bank.push(signals, activities, peek)
        if not len(ticks):
            return closed
        windows = self.window.push(ticks, due)
        standard, votes, self._condition = self.scorer.score(windows)
        for n, age in enumerate(windows.ages.tolist()):
            self.activity = int(ticks.item(n, ACTIVITY))
            self._pool.add(votes[n], age, preview=n >= due)
            if n < due:
                self._ticks += 1
                self.label.count(self.activity)
                self._note_face(None if faces is None else faces[self._ticks * TICK_FRAMES - first_frame])
                if self._ticks % EXAMPLE_TICKS == 0:
                    self._remember(age, standard[n], votes[n].tolist())
        self.has_arms = not math.isnan(ticks.item(-1, VALUE + BONES))
        return closed

    def _note_face(self, face: Array | None) -> None:
        self._smile.add(math.nan if face is None else face.item(SMILE))
        if face is not None:
            self._faces.append(face[:COLUMNS].copy())

    def _remember(self, age: int, features: Floats, votes: list[float]) -> None:
        if not age:
            for example in islice(reversed(self.recent.examples), RETRACTED_TICKS // EXAMPLE_TICKS):
                example.age = 0
        t = self.origin_s + self._ticks * TICK_FRAMES / FPS
        votes = self.scorer.with_salient(votes, self.salient.scores)
        face = face_moments(np.array(self._faces)) if self._faces else None
        self.recent.examples.append(Example(t, age, features.copy(), votes, face))
        self._faces.clear()


def _softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores)
    odds = [math.exp(score - top) for score in scores]
    total = sum(odds)
    return [value / total for value in odds]
