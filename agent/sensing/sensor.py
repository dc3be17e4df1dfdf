"""Sensing for everyone in view."""

from pathlib import Path

import numpy as np

from agent.config import EMOTION_RATE, check_emotion_rate
from agent.errors import MessageError
from agent.messages.sensing import Emotion
from agent.messages.wire import Numbering
from agent.motion.skeleton import ROW, Motion
from agent.sensing.model import EmotionModel
from agent.sensing.subject import Sensed, Subject

MAX_SUBJECTS = 500


class Sensor:
    """Frames in, `segment` and `emotion` messages out. It has no clock: all time is the frames' own."""

    def __init__(self, model: Path | str | EmotionModel | None = None, emotion_rate: float = EMOTION_RATE) -> None:
        check_emotion_rate(emotion_rate)
        self.model = model if isinstance(model, EmotionModel) else EmotionModel.load(Path(model) if model else None)
        self.subjects: dict[str, Subject] = {}
        self.refused = 0  # frames whose time was repeated, out of order or absurd
        self._visits: dict[str, int] = {}
        self._emotion_rate = emotion_rate
        self._numbering = Numbering()

    def feed(self, motion: Motion) -> list[Sensed]:
        rows = np.ascontiguousarray(motion.rows, np.float64)
        if rows.shape[1:] != (ROW,):
            raise MessageError(f"motion rows have shape {rows.shape}, where (frames, {ROW}) is needed")
        subject = self.subjects.get(motion.subject)
        if subject is None:
            if len(self.subjects) >= MAX_SUBJECTS:
                raise MessageError(f"over the limit of {MAX_SUBJECTS} subjects: shard them with --subjects", "limit")
            subject = Subject(motion.subject, self.model, self._emotion_rate)
        if self._visits.get(motion.subject, motion.visit) != motion.visit:
            subject.restart()
        refused = subject.refused
        messages = subject.feed(rows, motion.face, motion.camera)
        if subject.started:
            self.subjects[motion.subject], self._visits[motion.subject] = subject, motion.visit
        self.refused += subject.refused - refused
        self._numbering.stamp(messages)
        return messages

    def problem(self, subject: str) -> str | None:
        """What is wrong with the subject's frames, for as long as their label is withheld for it."""
        return self.subjects[subject].problem if subject in self.subjects else None

    def teach(self, subject: str, label: str, seconds: float) -> dict[str, float]:
        """The subject's last `seconds` were of this class. Gives the seconds that are now held of each class."""
        if subject not in self.subjects:
            raise MessageError(f"nobody is tracked as {subject}: feed their frames first")
        return self.subjects[subject].teach(label, seconds)

    def lose(self, subject: str) -> list[Emotion]:
        """The subject's frames have stopped."""
        messages = self.subjects[subject].lose()
        self._numbering.stamp(messages)
        return messages

    def finish(self, subject: str) -> Emotion:
        """One last reading, after which the subject is forgotten."""
        del self._visits[subject]
        emotion = self.subjects.pop(subject).read()
        self._numbering.stamp([emotion])
        return emotion
