"""Keeps each person's last half minute, so that a page can turn to anyone and show their history at once."""

from collections import deque
from dataclasses import dataclass, field

from agent.messages.sensing import Emotion, Segment, Skeleton, Strategy

HISTORY_S = 30
MAX_KEPT = 2000  # messages of one kind about one person, however their clock runs

Personal = Emotion | Segment | Strategy | Skeleton


@dataclass
class History:
    emotions: deque[Emotion] = field(default_factory=lambda: deque(maxlen=MAX_KEPT))
    segments: deque[Segment] = field(default_factory=lambda: deque(maxlen=MAX_KEPT))
    strategy: Strategy | None = None
    skeleton: Skeleton | None = None

    def add(self, message: Personal) -> None:
        if isinstance(message, Emotion):
            self._add_emotion(message)
        elif isinstance(message, Segment):
            self.segments.append(message)
        elif isinstance(message, Strategy):
            self.strategy = message
        else:
            self.skeleton = message

    def messages(self) -> list[Personal]:
        latest: list[Personal | None] = [self.strategy, self.skeleton]
        return [*self.emotions, *self.segments, *(message for message in latest if message)]

    def _add_emotion(self, emotion: Emotion) -> None:
        if self.emotions and emotion.t < self.emotions[-1].t:  # the source's clock restarted
            self.emotions.clear()
            self.segments.clear()
        self.emotions.append(emotion)
        while self.emotions[0].t < emotion.t - HISTORY_S:
            self.emotions.popleft()
        while self.segments and self.segments[0].end < emotion.t - HISTORY_S:
            self.segments.popleft()


def subject_of(message: Personal) -> str:
    return str(message.frame.subject) if isinstance(message, Skeleton) else message.subject
