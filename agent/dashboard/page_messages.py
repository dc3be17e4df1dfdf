"""Defines what a page may send on its socket, beside the agent's own commands."""

from typing import Annotated, Literal

import msgspec

from agent.body.proportions import Body
from agent.messages.control import Configure, Teach
from agent.messages.frame import MAX_POINTS
from agent.messages.gestures import Request, Reset
from agent.messages.utterances import Utterance
from agent.messages.wire import Decoder, Name, Strict

MAX_COMPARED = 6
POSE_POINTS = 33

Landmark = tuple[float, float, float, float]  # x, y and z in metres, and visibility
Pausable = Literal["greet", "narration"]


class Watch(Strict, tag="watch"):
    """Only one person's messages go to the browser, however many are tracked."""

    subject: Name | None


class Compare(Strict, tag="compare"):
    request: Request
    speakers: Annotated[list[Name], msgspec.Meta(min_length=1, max_length=MAX_COMPARED)]


class Capture(Strict, tag="capture"):
    """Poses follow: those of the video file with this name, or else the camera's."""

    video: Annotated[str, msgspec.Meta(min_length=1, max_length=1024)] | None = None
    replaces: Name | None = None  # the subject of a motion file, which stops


class Pose(Strict, tag="pose"):
    """Holds MediaPipe's world landmarks, or none when nobody is in view, and at times its face mesh in pixels."""

    t: float
    points: Annotated[list[Landmark], msgspec.Meta(max_length=POSE_POINTS)]
    face_points: Annotated[list[tuple[float, float, float]], msgspec.Meta(max_length=MAX_POINTS)] | None = None


class EndCapture(Strict, tag="end_capture"):
    state: Literal["ended", "interrupted", "dismissed"]
    warning: Annotated[str, msgspec.Meta(max_length=1024)] | None = None


class Dismiss(Strict, tag="dismiss"):
    """Stops a take, which is then no longer offered for viewing."""

    subject: Name


class Wear(Strict, tag="wear"):
    """This page's poses are for an avatar with these proportions from now on."""

    body: Body | None


class Pause(Strict, tag="pause"):
    """A setting of the agent is off for as long as this page wants that and stays open."""

    setting: Pausable
    wanted: bool


class Stop(Strict, tag="stop"):
    """Cancels whatever the agent is saying or showing."""


class NextVisitor(Strict, tag="next_visitor"):
    """Everyone and everything starts afresh."""


AgentCommand = Compare | Pause | Stop | NextVisitor | Request | Utterance | Teach | Reset | Configure
PageMessage = Watch | Capture | Pose | EndCapture | Dismiss | Wear | AgentCommand

decode: Decoder[PageMessage] = Decoder(PageMessage)  # type: ignore[arg-type]
