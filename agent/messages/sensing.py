"""What the agent says about the people that it sees."""

from typing import Literal

from agent.messages.frame import Frame
from agent.messages.wire import Output

ChannelName = Literal["hands", "head"]
Activity = Literal["still", "gesturing", "moving"]
View = Literal["body", "head"]
CueName = Literal["arrived", "left", "wave", "hand_raised", "nod", "shake", "smile"]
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
    energy: float = 0.0  # how much they moved in the last second, from 0 for stillness to 1 for the liveliest talk
    smile: float | None = None  # from 0 to 1, or null with no face
    facing: bool | None = None  # whether the head is turned to the camera, or null where the source has none


class Cue(Output, tag="cue", kw_only=True):
    """Something that a subject was just seen to do. It began at `start` and was clear at `t`, on the frames' clock."""

    subject: str
    name: CueName
    t: float
    start: float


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
