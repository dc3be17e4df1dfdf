"""What the agent says about the people that it sees."""

from typing import Literal

from agent.messages.frame import Frame
from agent.messages.wire import Output

ChannelName = Literal["hands", "head"]
Activity = Literal["still", "gesturing", "moving"]
View = Literal["body", "head"]
CHANNELS: tuple[ChannelName, ...] = ("hands", "head")


class Emotion(Output, tag="emotion", kw_only=True):
    """The expressed emotion of one subject. `label` is null until the evidence is good enough to act on."""

    subject: str
    t: float
    tracking: Literal["ok", "lost"]
    label: str | None
    probabilities: dict[str, float]
    activation: float
    valence: float
    evidence_s: float
    activity: Activity = "still"
    view: View = "body"
    untaught: dict[str, float] | None = None  # once the person has taught: the probabilities without their lessons


class Segment(Output, tag="segment", kw_only=True):
    """A stretch of motion that matched one gesture pattern."""

    subject: str
    channel: ChannelName
    pattern: int
    start: float
    end: float
    salient: bool


class Strategy(Output, tag="strategy", kw_only=True):
    """The stance that the agent takes towards a subject. Sent when it changes."""

    subject: str
    stance: str
    sensed: str = "neutral"  # the stance that the emotion calls for, even while stances are off
    reason: str = ""  # one plain sentence


class Skeleton(Output, tag="skeleton", kw_only=True):
    """A subject's latest pose, for displays. Sent only while a client subscribes to this topic by name."""

    frame: Frame
