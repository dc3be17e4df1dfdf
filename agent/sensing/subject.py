"""Runs one person's frames through all the stages of sensing."""

import math
from collections.abc import Iterator

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError
from agent.messages.sensing import Cue, Emotion, Segment
from agent.motion.mesh_rotation import MeshRotation
from agent.motion.skeleton import Motion
from agent.motion.timeouts import LEFT_S
from agent.motion.watch import Watch
from agent.sensing.front.body import SIGNALS
from agent.sensing.front.gate import ARRIVED, BROKEN, DUE, FORGOTTEN, LEFT, LOST
from agent.sensing.front.stretches import Front
from agent.sensing.model import EmotionModel
from agent.sensing.recogniser import Recogniser

Sensed = Segment | Emotion | Cue

_NO_FRAMES = np.empty((0, 2, SIGNALS), np.float32), np.empty(0, np.int64), None


class Subject:
    """Any way of cutting the same frames into blocks gives the same messages."""

    def __init__(self, name: str, model: EmotionModel, emotion_rate: float) -> None:
        self.name = name
        self.problem: str | None = None  # what is wrong with the frames, for as long as the label is withheld for it
        self.recogniser = Recogniser(name, model)
        self.seen_t = 0.0
        self._model, self._emotion_rate = model, emotion_rate
        self._earlier_refused, self._lost = 0, False
        self._start()

    @property
    def refused(self) -> int:
        """How many frames have been refused for their time."""
        return self._earlier_refused + self._front.gate.refused

    @property
    def started(self) -> bool:
        """Whether a frame has been accepted since the last restart."""
        return not math.isnan(self._front.gate.t)

    def restart(self) -> None:
        """Someone else may be here now. The evidence and the clock start afresh, and the lessons stay."""
        self._earlier_refused = self.refused
        self.recogniser.forget()
        self._start()

    def feed(self, rows: Array, face: Array | None = None, camera: bool = False) -> list[Sensed]:
        return list(self.sense(Motion(self.name, rows, face=face, camera=camera)))

    def sense(self, motion: Motion) -> Iterator[Sensed]:
        rows, faces = self._mesh.push(motion.rows, motion.face, motion.camera)
        done = 0
        for row, problem in self._watch.push(motion.rows):
            yield from self._sense(rows[done:row], None if faces is None else faces[done:row])
            done, self.problem = row, problem
            if problem is None:  # what was gathered from faulty frames says nothing
                self.recogniser.forget()
        yield from self._sense(rows[done:], None if faces is None else faces[done:])
        if self.started:
            self.seen_t = self._front.gate.seen_t

    def read(self, t: float | None = None) -> Emotion:
        """The emotion as of the latest frame."""
        self.recogniser.push(*_NO_FRAMES, reading_due=True)
        return self._emotion(self._front.gate.t if t is None else t)

    def lose(self, t: float | None = None) -> list[Emotion]:
        """The one message that says that tracking is lost, unless that has been said."""
        if self._lost:
            return []
        self._lost = True
        return [self.read(t)]

    def manner(self) -> tuple[float, float]:
        """The size and tempo of the last seconds' hand movements, as factors on those usual in training."""
        return (1.0, 1.0) if self.problem else self.recogniser.manner()

    def teach(self, label: str, seconds: float) -> dict[str, float]:
        """The last `seconds` were of this class. Gives the seconds that are now held of each class."""
        if self.problem:
            raise MessageError(f"nothing can be learned from {self.name}'s frames: {self.problem}")
        return self.recogniser.teach(label, seconds, self._front.gate.t)

    def forget_lessons(self) -> None:
        """Drops the evidence too."""
        self.recogniser = Recogniser(self.name, self._model)

    def save_lessons(self) -> bytes:
        return self.recogniser.save_lessons()

    def load_lessons(self, data: bytes) -> None:
        """Replaces the lessons. Raises `UserError` for those that are damaged or were taught to another model."""
        self.recogniser.load_lessons(data)

    def _start(self) -> None:
        self._watch, self.problem = Watch(), None
        self._mesh = MeshRotation()
        self._front = Front(self._emotion_rate, needs_arm=not self._model.reads_head_alone)
        self._lost = False

    def _sense(self, rows: Array, faces: Array | None) -> Iterator[Sensed]:
        for events, t, signals, activities, shown, start in self._front.push(rows, faces):
            if len(signals) or events & DUE:
                self._lost = False
                yield from self.recogniser.push(signals, activities, shown, bool(events & DUE))
            if events & BROKEN:
                yield from self.recogniser.resume(t)
            if events & FORGOTTEN:
                self.recogniser.forget()
            if events & LEFT:
                yield Cue(subject=self.name, name="left", t=start + LEFT_S, start=start)
            if events & ARRIVED:
                yield Cue(subject=self.name, name="arrived", t=t, start=start)
            if events & DUE:
                yield self._emotion(t)
            elif events & LOST:
                yield from self.lose(t)

    def _emotion(self, t: float) -> Emotion:
        return self.recogniser.read(t, self._lost, faulty=self.problem is not None)
