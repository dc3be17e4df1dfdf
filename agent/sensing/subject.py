"""All the stages, for one person."""

from operator import mul

import numpy as np

from agent.arrays import Array
from agent.messages.sensing import CHANNELS, Emotion, Segment
from agent.motion.resample import FPS
from agent.sensing.body import SIGNALS
from agent.sensing.dynamics import Dynamics
from agent.sensing.evidence import Evidence, Label, probabilities
from agent.sensing.features import Floats
from agent.sensing.front import Front
from agent.sensing.gate import BROKEN, DUE, FORGOTTEN, LOST
from agent.sensing.model import EmotionModel
from agent.sensing.scorer import PROFILE, Scorer
from agent.sensing.segmenter import Segmenter, joint_profile
from agent.sensing.viterbi import Span
from agent.sensing.window import manner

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
        self._lost = False
        self._forget()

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
        )
