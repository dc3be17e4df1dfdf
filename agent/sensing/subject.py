"""All the stages, for one person."""

import hashlib
import math
from collections import deque
from operator import mul

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError
from agent.messages.sensing import CHANNELS, Emotion, Segment
from agent.motion.resample import FPS
from agent.sensing.body import SIGNALS
from agent.sensing.dynamics import Dynamics
from agent.sensing.evidence import Evidence, Label, probabilities
from agent.sensing.features import Floats
from agent.sensing.front import Front
from agent.sensing.gate import BROKEN, DUE, FORGOTTEN, LOST
from agent.sensing.lessons import EXAMPLE_S, Lessons
from agent.sensing.model import EmotionModel
from agent.sensing.scorer import PROFILE, Scorer
from agent.sensing.segmenter import Segmenter, joint_profile
from agent.sensing.viterbi import Span
from agent.sensing.window import STATISTICS, manner

Closed = list[tuple[Span, bool]]

_NO_FRAMES = np.empty((0, 2, SIGNALS), np.float32)


class Subject:
    """Any way of cutting the same frames into blocks gives the same messages."""

    def __init__(self, name: str, model: EmotionModel, emotion_rate: float) -> None:
        self.name = name
        self.front = Front(emotion_rate)
        self._model = model
        self._classes = list(model.manifest.classes)
        self._activations, self._valences = zip(*model.manifest.classes.values(), strict=True)
        self._emotion_rate = emotion_rate
        self._lost = False
        self._lessons = Lessons(len(self._classes), STATISTICS)
        self.problem: str | None = None  # what is wrong with the tracker, while the label is withheld for it
        self._forget()

    @property
    def refused(self) -> int:
        """How many frames have been refused for their time."""
        return self.front.refused

    @property
    def started(self) -> bool:
        """Whether a frame has been accepted since the last restart."""
        return not math.isnan(self.front.gate.t)

    def restart(self) -> None:
        """Someone else may be here now. The evidence and the clock start afresh, and the lessons stay."""
        refused, self.front = self.refused, Front(self._emotion_rate)
        self.front.refused = refused
        self._forget()

    def teach(self, label: str, seconds: float) -> dict[str, float]:
        """The last `seconds` were of this class. Gives the seconds that are now held of each class."""
        if label not in self._classes:
            raise MessageError(f"the model has no class `{label}`: teach one of {', '.join(self._classes)}")
        if not self._recent:
            raise MessageError(f"no motion of {self.name} has been seen yet: teach after they have moved")
        self._lessons.add(self._classes.index(label), np.array(self._recent)[-math.ceil(seconds / EXAMPLE_S) :])
        return dict(zip(self._classes, self._lessons.seconds, strict=True))

    def save_lessons(self) -> bytes:
        return self._lessons.to_bytes(self._model_name())

    def load_lessons(self, data: bytes) -> None:
        """Replaces the lessons. Raises `UserError` for those that are damaged or were taught to another model."""
        self._lessons.load(data, self._model_name())

    def _model_name(self) -> str:
        return hashlib.sha256(self._model.frame.discriminant.tobytes()).hexdigest()

    def feed(self, rows: Array) -> list[Segment | Emotion]:
        messages: list[Segment | Emotion] = []
        for events, t, body, hands, head in self.front.push(rows):
            if len(body) or events & DUE:
                self._lost = False
                messages += self._segments(self._hands.push(hands), self._head.push(head))
                self._score(body, peek=bool(events & DUE))
            if events & BROKEN:
                messages += self._segments(self._hands.finish(), self._head.finish())
                if events & FORGOTTEN:
                    self._forget()
                self._origin_s = t - self._dynamics.frames / FPS
            elif events & DUE:
                messages.append(self._emotion(t))
            elif events & LOST:
                messages += self.lose(t)
        return messages

    def read(self, t: float | None = None) -> Emotion:
        """The emotion as of the latest frame."""
        self._score(_NO_FRAMES, peek=True)
        return self._emotion(self.front.gate.t if t is None else t)

    def lose(self, t: float | None = None) -> list[Emotion]:
        """The one message that says that tracking is lost, unless that has been said."""
        if self._lost:
            return []
        self._lost = True
        return [self.read(t)]

    def manner(self) -> tuple[float, float]:
        """The size and tempo of the last seconds' hand movements, as factors on those usual in training."""
        if len(window := self._scorer.window) < 10:
            return 1.0, 1.0
        extent, tempo = manner(window)
        usual = self._model.manifest
        return (extent / usual.usual_extent, tempo / usual.usual_tempo) if extent > 0 else (1.0, 1.0)

    def _forget(self) -> None:
        self._hands, self._head = Segmenter(self._model.hands), Segmenter(self._model.head)
        self._dynamics, self._scorer = Dynamics(), Scorer(self._model.frame)
        self._evidence, self._label = Evidence(len(self._classes)), Label()
        self._profile_scores: list[float] | None = [0.0] * len(self._classes)  # None once the profile has changed
        self._pooled = [0.0] * (len(self._classes) + 1)
        self._origin_s = 0.0
        self._recent: deque[Array] = deque(maxlen=600)

    def _score(self, body: Floats, peek: bool) -> None:
        ticks, due = self._dynamics.push(body, peek)
        if len(ticks):
            self._pooled = self._evidence.push(self._scorer.push(ticks, due), due)[-1].tolist()

    def _segments(self, hands: Closed, head: Closed) -> list[Segment]:
        if not (hands or head):
            return []
        self._profile_scores = None
        closed = [
            (span, salient, channel) for channel in CHANNELS for span, salient in (head if channel == "head" else hands)
        ]
        return [
            Segment(
                subject=self.name,
                channel=channel,
                pattern=span.pattern,
                start=self._origin_s + span.start / FPS,
                end=self._origin_s + span.end / FPS,
                salient=salient,
            )
            for span, salient, channel in sorted(closed, key=lambda entry: entry[0].decided)
        ]

    def _emotion(self, t: float) -> Emotion:
        if self._profile_scores is None:
            self._profile_scores = self._model.svm.scores(joint_profile(self._hands, self._head)).tolist()
        chances = probabilities(self._pooled, self._profile_scores, self._scorer.gains.item(PROFILE))
        evidence_s = self._dynamics.frames / FPS
        example, untaught = self._scorer.statistics[:STATISTICS].astype(float), None
        if len(self._recent) < evidence_s / EXAMPLE_S:
            self._recent.append(example)
        if self._lessons:
            untaught = dict(zip(self._classes, chances, strict=True))
            odds = chances * np.exp(self._lessons.correction(example))
            chances = (odds / odds.sum()).tolist()
        if self._lost:
            self._label = Label()
        shown = None if self._lost else self._label.update(chances, evidence_s)
        return Emotion(
            subject=self.name,
            t=t,
            tracking="lost" if self._lost else "ok",
            label=None if shown is None else self._classes[shown],
            probabilities=dict(zip(self._classes, chances, strict=True)),
            activation=sum(map(mul, chances, self._activations)),
            valence=sum(map(mul, chances, self._valences)),
            evidence_s=evidence_s,
            activity="gesturing",
            untaught=untaught,
        )
