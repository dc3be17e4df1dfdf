"""All the stages, for one person."""

import math
from operator import mul

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError
from agent.messages.sensing import Emotion, Segment
from agent.motion.resample import FPS
from agent.motion.watch import Watch
from agent.sensing.evidence.lessons import EXAMPLE_S, Correction
from agent.sensing.evidence.visit import Evidence
from agent.sensing.front.activity import ACTIVITIES, MOVING
from agent.sensing.front.body import SIGNALS
from agent.sensing.front.gate import BROKEN, DUE, FORGOTTEN, LOST
from agent.sensing.front.stretches import Front
from agent.sensing.model import EmotionModel
from agent.sensing.salient.scorer import Closed

LEAST_TAUGHT_S = 1.0

_NO_FRAMES = np.empty((0, 2, SIGNALS), np.float32), np.empty(0, np.int64)


class Subject:
    """Any way of cutting the same frames into blocks gives the same messages."""

    def __init__(self, name: str, model: EmotionModel, emotion_rate: float) -> None:
        self.name = name
        self.problem: str | None = None  # what is wrong with the frames, for as long as the label is withheld for it
        self._model, self._emotion_rate = model, emotion_rate
        self._classes = list(model.manifest.classes)
        self._activations, self._valences = zip(*model.manifest.classes.values(), strict=True)
        self._earlier_refused, self._lost = 0, False
        self._start()
        self._lessons = model.lessons()
        self._correction: Correction | None = None
        self._correct()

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
        self._start()

    def feed(self, rows: Array) -> list[Segment | Emotion]:
        messages: list[Segment | Emotion] = []
        done = 0
        for row, problem in self._watch.push(rows):
            messages += self._sense(rows[done:row])
            done, self.problem = row, problem
            if problem is None:  # what was gathered from faulty frames says nothing
                self._forget()
        return messages + self._sense(rows[done:] if done else rows)

    def read(self, t: float | None = None) -> Emotion:
        """The emotion as of the latest frame."""
        self._evidence.push(*_NO_FRAMES, peek=True)
        return self._emotion(self._front.gate.t if t is None else t)

    def lose(self, t: float | None = None) -> list[Emotion]:
        """The one message that says that tracking is lost, unless that has been said."""
        if self._lost:
            return []
        self._lost = True
        return [self.read(t)]

    def manner(self) -> tuple[float, float]:
        """The size and tempo of the last seconds' hand movements, as factors on those usual in training."""
        extent, tempo = self._evidence.window.manner()
        if math.isnan(extent) or self.problem:
            return 1.0, 1.0
        return extent / self._model.manifest.usual_extent, tempo / self._model.manifest.usual_tempo

    def teach(self, label: str, seconds: float) -> dict[str, float]:
        """The last `seconds` were of this class. Gives the seconds that are now held of each class."""
        names = [name.casefold() for name in self._classes]
        if label.casefold() not in names:
            raise MessageError(f"the model has no class `{label}`: teach one of {', '.join(self._classes)}")
        if self.problem:
            raise MessageError(f"nothing can be learned from {self.name}'s frames: {self.problem}")
        now = self._front.gate.t
        examples = [example for example in self._evidence.recent.since(now - seconds, now) if example.age]
        if len(examples) * EXAMPLE_S < LEAST_TAUGHT_S:
            raise MessageError(
                f"{self.name}'s last {seconds:g} s hold under {LEAST_TAUGHT_S:g} s to learn from: "
                "teach for longer, while they are in view and stay in one place"
            )
        self._lessons.add(names.index(label.casefold()), examples, now - seconds)
        self._correct()
        return dict(zip(self._classes, self._lessons.seconds, strict=True))

    def save_lessons(self) -> bytes:
        return self._lessons.to_bytes(self._model.fingerprint)

    def load_lessons(self, data: bytes) -> None:
        """Replaces the lessons. Raises `UserError` for those that are damaged or were taught to another model."""
        self._lessons.load(data, self._model.fingerprint)
        for example in self._evidence.recent.examples:
            example.label = None
        self._correct()

    def _correct(self) -> None:
        self._correction = self._lessons.correction(self._evidence.scorer.log_odds) if self._lessons else None

    def _start(self) -> None:
        self._watch, self.problem = Watch(), None
        self._front = Front(self._emotion_rate, needs_arm=not self._model.reads_head_alone)
        self._evidence = Evidence(self._model)
        self._lost = False

    def _forget(self) -> None:
        next_frame_s = self._evidence.origin_s + self._evidence.seconds
        self._evidence = Evidence(self._model)
        self._evidence.origin_s = next_frame_s

    def _sense(self, rows: Array) -> list[Segment | Emotion]:
        messages: list[Segment | Emotion] = []
        for events, t, signals, activities in self._front.push(rows):
            if len(signals) or events & DUE:
                self._lost = False
                messages += map(self._segment, self._evidence.push(signals, activities, peek=bool(events & DUE)))
            if events & BROKEN:
                messages += map(self._segment, self._evidence.salient.finish())
                if events & FORGOTTEN:
                    self._forget()
                self._evidence.origin_s = t - self._evidence.seconds
            elif events & DUE:
                messages.append(self._emotion(t))
            elif events & LOST:
                messages += self.lose(t)
        return messages

    def _segment(self, closed: Closed) -> Segment:
        return Segment(
            subject=self.name,
            channel=closed.channel,
            pattern=closed.span.pattern,
            start=self._evidence.origin_s + closed.span.start / FPS,
            end=self._evidence.origin_s + closed.span.end / FPS,
            salient=closed.salient,
        )

    def _emotion(self, t: float) -> Emotion:
        evidence = self._evidence
        chances, untaught = evidence.probabilities(self._correction)
        if self.problem:
            chances = [1 / len(chances)] * len(chances)
            untaught = untaught and chances
        if self._lost or self.problem:
            evidence.label.withdraw()
        shown = None if self._lost or self.problem else evidence.label.update(chances, evidence.seconds)
        return Emotion(
            subject=self.name,
            t=t,
            tracking="lost" if self._lost else "ok",
            label=None if shown is None or evidence.activity == MOVING else self._classes[shown],
            probabilities=dict(zip(self._classes, chances, strict=True)),
            activation=sum(map(mul, chances, self._activations)),
            valence=sum(map(mul, chances, self._valences)),
            evidence_s=evidence.seconds,
            activity=ACTIVITIES[evidence.activity],
            view="body" if evidence.has_arms else "head",
            untaught=dict(zip(self._classes, untaught, strict=True)) if untaught else None,
        )
