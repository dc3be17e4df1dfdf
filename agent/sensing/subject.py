"""Runs one person's frames through all the stages of sensing."""

import math
from collections.abc import Iterator

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError
from agent.messages.sensing import Cue, Emotion, Segment
from agent.motion.mesh_rotation import MeshRotation
from agent.motion.skeleton import TIME, Motion
from agent.motion.timeouts import LEFT_S
from agent.sensing.cues.detector import CueDetector
from agent.sensing.front.body import SIGNALS
from agent.sensing.front.stretches import Front
from agent.sensing.judge.faults import FAULTS, NO_FAULT
from agent.sensing.judge.judge import (
    ARRIVED,
    BROKEN,
    CUE,
    DUE,
    FALSE_START,
    FAULT_CHANGED,
    FORGOTTEN,
    LEFT,
    LOST,
    Verdicts,
)
from agent.sensing.model import EmotionModel
from agent.sensing.recogniser import Recogniser

Sensed = Segment | Emotion | Cue

_NO_FRAMES = np.empty((0, 2, SIGNALS), np.float32), np.empty(0, np.int64), None


class Subject:
    """Senses the frames of one name. Any way of cutting the same frames into blocks gives the same messages."""

    def __init__(self, name: str, model: EmotionModel, emotion_rate: float) -> None:
        self.name = name
        self.problem: str | None = None  # what is wrong with the frames, for as long as the label is withheld for it
        self._recogniser = Recogniser(name, model)
        self._model, self._emotion_rate = model, emotion_rate
        self.problems: list[str] = []  # every one that there has been
        self._earlier_refused = 0
        self._earlier_t = self._earlier_seen_t = 0.0
        self.has_lessons = False
        self._lost = False
        self._start()

    @property
    def refused(self) -> int:
        """How many frames have been refused for their time."""
        return self._earlier_refused + self._front.judge.refused

    @property
    def started(self) -> bool:
        """Whether a frame has been accepted since the last restart."""
        return not math.isnan(self._front.judge.t)

    @property
    def t(self) -> float:
        """The time of the latest frame that was accepted."""
        return self._front.judge.t if self.started else self._earlier_t

    @property
    def seen_t(self) -> float:
        """When the person was last seen, on the frames' clock."""
        return self._front.judge.seen_t if self.started else self._earlier_seen_t

    def restart(self) -> None:
        """Someone else may be here now. The evidence and the clock start afresh, and the lessons stay."""
        self._earlier_refused = self.refused
        self._earlier_t, self._earlier_seen_t = self.t, self.seen_t
        self._recogniser.forget()
        self._start()

    def feed(self, rows: Array, face: Array | None = None, camera: bool = False) -> list[Sensed]:
        return list(self.sense(Motion(self.name, rows, face=face, camera=camera)))

    def sense(self, motion: Motion) -> Iterator[Sensed]:
        """Senses each frame only once the messages before it have been taken."""
        rows, faces = self._mesh.push(motion.rows, motion.face, motion.camera)
        verdicts = self._front.judge.push(rows, faces)
        self._cues.push(rows, faces, motion.camera, verdicts)
        for events, row, signals, activities, held_faces in self._front.stretches(rows, faces, verdicts):
            if len(signals) or events & DUE:
                self._lost = False
                yield from self._recogniser.push(signals, activities, held_faces, bool(events & DUE))
            if events:
                yield from self._respond(events, row, rows.item(row, TIME), verdicts)

    def read(self, t: float | None = None) -> Emotion:
        """Gives the emotion as of the latest frame."""
        self._recogniser.push(*_NO_FRAMES, reading_due=True)
        return self._emotion(self.t if t is None else t)

    def lose(self, t: float | None = None) -> list[Emotion]:
        """Gives the one message that says that tracking is lost, unless that has been said."""
        if self._lost:
            return []
        self._lost = True
        return [self.read(t)]

    def manner(self) -> tuple[float, float]:
        """Gives the size and tempo of the last seconds' hand movements, as factors on those usual in training."""
        return (1.0, 1.0) if self.problem else self._recogniser.manner()

    def teach(self, label: str, seconds: float) -> dict[str, float]:
        """Learns that the last `seconds` were of this class. Gives the seconds that are now held of each class."""
        if self.problem:
            raise MessageError(f"nothing can be learned from {self.name}'s frames: {self.problem}")
        held_s = self._recogniser.teach(label, seconds, self._front.judge.t)
        self.has_lessons = True
        return held_s

    def forget_lessons(self) -> None:
        if self.has_lessons:
            self._recogniser.load_lessons(self._model.lessons().to_bytes())
            self.has_lessons = False

    def save_lessons(self) -> bytes:
        return self._recogniser.save_lessons()

    def load_lessons(self, data: bytes) -> None:
        self._recogniser.load_lessons(data)
        self.has_lessons = True

    def _start(self) -> None:
        self.problem = None
        self._mesh = MeshRotation()
        self._front = Front(self._emotion_rate, needs_arm=not self._model.reads_head_alone)
        self._cues = CueDetector()

    def _respond(self, events: int, row: int, t: float, verdicts: Verdicts) -> Iterator[Sensed]:
        if events & FALSE_START:
            self._recogniser.forget()
        if events & BROKEN:
            yield from self._recogniser.resume(t)
        if events & FAULT_CHANGED:
            fault = verdicts.faults.item(row)
            self.problem = None if fault == NO_FAULT else FAULTS[fault].problem
            if self.problem and self.problem not in self.problems:
                self.problems.append(self.problem)
        was_faulty = events & FAULT_CHANGED and not self.problem  # what was gathered from faulty frames says nothing
        if events & FORGOTTEN or was_faulty:
            self._recogniser.forget()
        if events & LEFT:
            seen_t = verdicts.starts.item(row)
            yield Cue(subject=self.name, name="left", t=seen_t + LEFT_S, start=seen_t)
        if events & ARRIVED:
            yield Cue(subject=self.name, name="arrived", t=t, start=verdicts.starts.item(row))
        if events & CUE:
            yield from (Cue(subject=self.name, name=name, t=t, start=start) for name, start in self._cues.cues(row))
        if events & DUE:
            yield self._emotion(t, row)
        elif events & LOST:
            yield from self.lose(t)

    def _emotion(self, t: float, row: int = -1) -> Emotion:
        emotion = self._recogniser.read(t, self._lost, faulty=self.problem is not None)
        if not self._lost:
            self._cues.add_measures(emotion, row)
        return emotion
