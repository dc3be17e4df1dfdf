"""Reads one person's emotion from their signals and face. This is all that the rest of sensing knows of the model."""

import math
from operator import mul

from agent.arrays import Array
from agent.errors import MessageError
from agent.messages.sensing import Emotion, Segment
from agent.motion.resample import FPS
from agent.sensing.arrays import Floats, Indices
from agent.sensing.evidence.accumulator import Evidence
from agent.sensing.evidence.lessons import EXAMPLE_S, Correction
from agent.sensing.front.activity import ACTIVITIES, MOVING
from agent.sensing.model import EmotionModel
from agent.sensing.salient.scorer import Closed

LEAST_TAUGHT_S = 1.0


class Recogniser:
    """Holds the evidence about one person, and their lessons. The way that frames are cut into blocks has no effect."""

    def __init__(self, subject: str, model: EmotionModel) -> None:
        self.subject = subject
        self._model = model
        self._classes = list(model.manifest.classes)
        self._activations, self._valences = zip(*model.manifest.classes.values(), strict=True)
        self._evidence = Evidence(model)
        self._lessons = model.lessons()
        self._correction: Correction | None = None
        self._correct()

    def push(self, signals: Floats, activities: Indices, faces: Array | None, reading_due: bool) -> list[Segment]:
        """Takes T frames at 60 fps, and gives the segments that they closed.

        `faces` is (T, FACE), with a row of NaN for each frame that brought no face. With `reading_due`, the frames
        since the last tick count at once.
        """
        return [self._segment(closed) for closed in self._evidence.push(signals, activities, faces, reading_due)]

    def resume(self, t: float) -> list[Segment]:
        """Goes on after a break, with a frame at the source time `t`. Gives the segments that were open."""
        segments = [self._segment(closed) for closed in self._evidence.salient.finish()]
        self._evidence.origin_s = t - self._evidence.seconds
        return segments

    def forget(self) -> None:
        """Drops the evidence, and keeps the lessons and the time of the next frame."""
        next_frame_s = self._evidence.origin_s + self._evidence.seconds
        self._evidence = Evidence(self._model)
        self._evidence.origin_s = next_frame_s

    def read(self, t: float, lost: bool = False, faulty: bool = False) -> Emotion:
        """Someone who is `lost` has no label. `faulty` frames also make all classes equally likely."""
        evidence = self._evidence
        chances, untaught, support = evidence.read(self._correction)
        if faulty:
            chances = [1 / len(chances)] * len(chances)
            untaught = None if untaught is None else chances
        shown = None
        if lost or faulty:
            evidence.label.withdraw()
        else:
            shown = evidence.label.update(chances, support)
        is_moving = evidence.activity == MOVING and self._model.skips_moving
        return Emotion(
            subject=self.subject,
            t=t,
            tracking="lost" if lost else "ok",
            label=None if shown is None or is_moving else self._classes[shown],
            probabilities=dict(zip(self._classes, chances, strict=True)),
            activation=sum(map(mul, chances, self._activations)),
            valence=sum(map(mul, chances, self._valences)),
            evidence_s=evidence.seconds,
            activity=ACTIVITIES[evidence.activity],
            view="body" if evidence.has_arms else "head",
            untaught=dict(zip(self._classes, untaught, strict=True)) if untaught else None,
        )

    def manner(self) -> tuple[float, float]:
        """Gives the size and tempo of the last seconds' hand movements, as factors on those usual in training."""
        extent, tempo = self._evidence.window.manner()
        if math.isnan(extent):
            return 1.0, 1.0
        return extent / self._model.manifest.usual_extent, tempo / self._model.manifest.usual_tempo

    def teach(self, label: str, seconds: float, now: float) -> dict[str, float]:
        """Learns that the `seconds` up to the source time `now` were of a class. Gives the seconds held of each."""
        names = [name.casefold() for name in self._classes]
        if label.casefold() not in names:
            raise MessageError(f"the model has no class `{label}`: teach one of {', '.join(self._classes)}")
        examples = [example for example in self._evidence.recent.since(now - seconds, now) if example.age]
        if len(examples) * EXAMPLE_S < LEAST_TAUGHT_S:
            raise MessageError(
                f"{self.subject}'s last {seconds:g} s hold under {LEAST_TAUGHT_S:g} s to learn from: "
                "teach for longer, while they are in view and stay in one place"
            )
        self._lessons.add(names.index(label.casefold()), examples, now - seconds)
        self._correct()
        return dict(zip(self._classes, self._lessons.seconds, strict=True))

    def save_lessons(self) -> bytes:
        return self._lessons.to_bytes()

    def load_lessons(self, data: bytes) -> None:
        """Replaces the lessons. Raises `UserError` for those that are damaged or were taught to another model."""
        self._lessons.load(data)
        for example in self._evidence.recent.examples:
            example.label = None
        self._correct()

    def _correct(self) -> None:
        self._correction = self._lessons.correction(self._evidence.scorer.log_odds) if self._lessons else None

    def _segment(self, closed: Closed) -> Segment:
        return Segment(
            subject=self.subject,
            channel=closed.channel,
            pattern=closed.span.pattern,
            start=self._evidence.origin_s + closed.span.start / FPS,
            end=self._evidence.origin_s + closed.span.end / FPS,
            salient=closed.salient,
        )
