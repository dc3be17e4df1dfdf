"""Senses for a program that embeds the agent. It is a view of `People` with no clock and no stances."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from agent.config import EMOTION_RATE, check_emotion_rate
from agent.errors import MessageError
from agent.messages.frame import Frame
from agent.messages.sensing import Emotion
from agent.messages.wire import Numbering, Output
from agent.motion.given import as_motion
from agent.motion.skeleton import Motion
from agent.people import People, Person
from agent.planner.stance import NEUTRAL
from agent.sensing.model import EmotionModel
from agent.sensing.subject import Sensed


class Sensor:
    """Takes frames, and gives `cue`, `segment` and `emotion` messages. All time is the frames' own."""

    def __init__(self, model: Path | str | EmotionModel | None = None, emotion_rate: float = EMOTION_RATE) -> None:
        check_emotion_rate(emotion_rate)
        self.model = model if isinstance(model, EmotionModel) else EmotionModel.load(Path(model) if model else None)
        self.people = People(self.model, emotion_rate, lambda _: NEUTRAL, answered=False)
        self._numbering = Numbering()

    def feed(self, motion: Motion | Frame | Mapping[str, Any] | bytes | str) -> list[Sensed]:
        """Takes a `Motion`, or one `frame` message as a dict, as JSON or as msgpack."""
        messages, _ = self.people.feed(as_motion(motion))
        return self._numbered(messages)

    def problem(self, subject: str) -> str | None:
        """Says what is wrong with the subject's frames, for as long as their label is withheld for it."""
        person = self.people.find(subject)
        return person.subject.problem if person else None

    def teach(self, subject: str, label: str, seconds: float) -> dict[str, float]:
        """The subject's last `seconds` were of this class. Gives the seconds that are now held of each class."""
        return self._person(subject).subject.teach(label, seconds)

    def finish(self, subject: str) -> Emotion:
        """Gives one last reading, and forgets the subject."""
        emotion = self.people.finish(self._person(subject).name)
        self._numbered([emotion])
        return emotion

    def _person(self, subject: str) -> Person:
        if person := self.people.find(subject):
            return person
        raise MessageError(f"nobody is tracked as {subject}: feed their frames first")

    def _numbered(self, messages: Sequence[Output]) -> list[Sensed]:
        self._numbering.stamp(messages)
        return cast(list[Sensed], messages)  # a stance that never changes gives no `strategy`
