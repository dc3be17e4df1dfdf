"""Commands that steer a running agent, and their replies."""

from typing import Annotated, Literal

import msgspec

from agent.messages.wire import Id, Input, Name, Output

MAX_TEACH_S = 120
MAX_MARKER = 4096

Attention = Literal["listening", "thinking", "idle"]


class Attend(Input, tag="attend", kw_only=True):
    """Says what the agent does while it is not speaking, and to whom it attends."""

    id: Id | None = None
    state: Attention
    subject: Name | None = None


class Attending(Output, tag="attend", kw_only=True):
    """An `attend`, as it is published. The state holds until the next one, and speaking overrides it while it lasts."""

    id: Id | None = None
    state: Attention
    subject: str | None = None


class Teach(Input, tag="teach", kw_only=True):
    """This person's last `seconds` were of the class `label`."""

    id: Id | None = None
    subject: Name | None = None
    label: Name
    seconds: Annotated[float, msgspec.Meta(gt=0, le=MAX_TEACH_S)]


class Taught(Output, tag="taught", kw_only=True):
    """The seconds of examples that are held of this person, for each class."""

    id: Id | None = None
    subject: str
    seconds: dict[str, float]


class Marker(Input, tag="marker", kw_only=True):
    """Marks a moment, such as the start of a trial."""

    id: Id | None = None
    text: Annotated[str, msgspec.Meta(max_length=MAX_MARKER)]


class Marked(Output, tag="marker", kw_only=True):
    """A marker, as it is published."""

    id: Id | None = None
    text: str


class Configure(Input, tag="configure", kw_only=True):
    """Changes the settings that it names, and keeps the others."""

    id: Id | None = None
    stances: bool | None = None
    gestures: bool | None = None
    align: bool | None = None
    speaker: Name | None = None
    narration: bool | None = None
    greet: bool | None = None


class Configured(Output, tag="configure", kw_only=True):
    """The settings that hold from now on."""

    id: Id | None = None
    stances: bool
    gestures: bool
    align: bool
    speaker: str
    narration: bool
    greet: bool = False
