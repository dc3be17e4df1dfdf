"""What a dialogue manager asks for, and the gestures that it gets."""

from typing import Annotated, Literal

import msgspec

from agent.errors import MessageError
from agent.messages.wire import Id, Input, Integer, Name, Output, Strict

MAX_TEXT = 4096
MAX_TREE_DEPTH = 16
MAX_TREE_NODES = 1000

Coordinate = Annotated[float, msgspec.Meta(ge=-1e7, le=1e7)]
Length = Annotated[float, msgspec.Meta(ge=0, le=1e7)]
Degrees = Annotated[float, msgspec.Meta(ge=-720, le=720)]
Place = tuple[Coordinate, Coordinate, Coordinate]
Extents = tuple[Length, Length, Length]
Vector = tuple[float, float, float]
EvidenceValue = Annotated[str, msgspec.Meta(max_length=128)] | bool | Integer | Coordinate | None

Profile = Literal["angular", "round", "pointed", "arched", "U", "L"]
Symmetry = Literal["mirror", "round", "none"]
MainAxis = Literal["x", "y", "z", "none"]
Goal = Literal["introduction", "description", "construct", "position"]
Thematization = Literal["theme", "rheme"]
InformationState = Literal["private", "shared"]
Kind = Literal["iconic", "deictic", "beat", "metaphoric", "emblem"]


def later(time: float, seconds: float) -> float:
    """A time in a reply, moved by `seconds`. It is to the millisecond, and never before the reply's receipt."""
    return max(round((time + seconds) * 1000), 0) / 1000


class Tree(Strict, kw_only=True):
    """An imagistic description tree: an object and its parts, in metres. Its front is its -Z side."""

    name: Name | None = None
    extents: Extents | None = None  # width, height, depth; without them, the box around the parts
    profile: Profile | None = None
    symmetry: Symmetry | None = None
    position: Place | None = None  # of its centre, from the centre of its whole
    heading: Degrees = 0.0  # turned to the left, about Y
    parts: list["Tree"] = msgspec.field(default_factory=list)

    def check_size(self) -> None:
        level, nodes = self.parts, 1
        for _ in range(MAX_TREE_DEPTH):
            if not level:
                return
            if (nodes := nodes + len(level)) > MAX_TREE_NODES:
                raise MessageError(f"`idt` is over the limit of {MAX_TREE_NODES} parts: leave some out", "too_large")
            level = [part for node in level for part in node.parts]
        raise MessageError(f"`idt` is over the limit of {MAX_TREE_DEPTH} levels: flatten its parts", "too_large")


class Viewpoint(Strict, kw_only=True):
    """Where the speaker stands in the tree's world. At heading 0 the speaker looks along +Z, and at 90 along +X."""

    position: Place = (0.0, 0.0, 0.0)
    heading: Degrees = 0.0


class Referent(Strict, kw_only=True):
    """What is talked about: its features as the speaker sees it, or a tree. A stated feature wins over the tree's."""

    name: Name | None = None
    shape: Name | None = None
    subparts: bool | None = None
    symmetry: Symmetry | None = None
    main_axis: MainAxis | None = None
    position: Place | None = None
    extents: Extents | None = None
    idt: Tree | None = None
    viewpoint: Viewpoint | None = None

    def __post_init__(self) -> None:
        if self.idt:
            self.idt.check_size()


class Discourse(Strict, kw_only=True):
    """The noun phrase's part in the discourse. What is left out is unknown."""

    goal: Goal | None = None
    thematization: Thematization | None = None
    information_state: InformationState | None = None


class Request(Input, tag="request", kw_only=True):
    """Asks for the gesture that goes with one noun phrase."""

    id: Id | None = None
    speaker: Name | None = None
    subject: Name | None = None
    conversation: Name | None = None
    text: Annotated[str, msgspec.Meta(max_length=MAX_TEXT)] | None = None
    referent: Referent
    discourse: Discourse | None = None
    evidence: Annotated[dict[Name, EvidenceValue], msgspec.Meta(max_length=128)] | None = None
    mode: Literal["map", "sample"] | None = "map"
    seed: Integer | None = None
    stance: Name | None = None
    stroke_at: Annotated[float, msgspec.Meta(ge=0, le=120)] | None = None
    preview: bool | None = False


class Perform(Input, tag="perform", kw_only=True):
    """Publishes and remembers a previewed gesture or utterance, as if it had begun `offset_s` ago."""

    id: Id
    offset_s: Annotated[float, msgspec.Meta(ge=0, le=60)] | None = 0.0


class Cancel(Input, tag="cancel", kw_only=True):
    """Stops an utterance or a gesture, whether it is under way, queued or only previewed."""

    id: Id


class Reset(Input, tag="reset", kw_only=True):
    """Forgets a subject, a conversation or both: the next visitor."""

    id: Id | None = None
    subject: Name | None = None
    conversation: Name | None = None
    keep_taught: bool | None = False  # forget the subject's evidence, but not what `teach` taught of them
    keep_visit: bool | None = False  # the subject has not left, so there is no `left` and no new `arrived`


class Features(msgspec.Struct, gc=False):
    """The referent as the speaker sees it, stated or derived. Null is unknown."""

    name: str | None = None
    shape: str | None = None
    subparts: bool | None = None
    symmetry: str | None = None
    main_axis: str | None = None
    position: Vector | None = None
    extents: Vector | None = None
    plane: str | None = None  # of its outline: "frontal", "horizontal" or "sagittal"
    opening: str | None = None  # the way that a U or an L opens, such as "towards" or "up/right"


class Waypoint(msgspec.Struct, omit_defaults=True, gc=False):
    """The wrist, from the point between the shoulders, for an arm 0.55 m long. Directions are unit vectors."""

    t: float
    position: Vector
    palm: Vector
    fingers: Vector
    handshape: str | None = None  # where it differs from the gesture's


class Timing(msgspec.Struct, omit_defaults=True, gc=False):
    """Seconds from the gesture's receipt. The hands hold from `stroke_end` to `relax`, and are at rest by `end`."""

    stroke_start: float
    stroke_end: float
    relax: float
    end: float
    start: float | None = None  # in a performance: when the hands set off for the stroke


class Expressivity(msgspec.Struct, frozen=True, gc=False):
    """Factors around 1, already applied to the strokes and timing."""

    extent: float = 1.0
    speed: float = 1.0
    fluidity: float = 1.0
    power: float = 1.0


class Clash(msgspec.Struct, frozen=True, gc=False):
    """A form that was rejected, because it would depict something else."""

    technique: str
    handedness: str
    handshape: str
    reason: str


class Why(msgspec.Struct, gc=False):
    """Each choice's posterior given the choices before it, the rule that fired in each table, and rejected forms."""

    posteriors: dict[str, dict[str, float]] = {}
    rules: dict[str, str] = {}
    replanned: list[Clash] = []
    evidence: dict[str, str] = {}  # what the network was given
    reason: str | None = None  # what in an utterance's text called for it


class Gesture(Output, tag="gesture", kw_only=True):
    """Starts when it is received. With `gesture` false the form and timing are null, and there are no strokes."""

    id: Id | None = None
    speaker: str = "average"
    subject: str | None = None
    conversation: str | None = None
    text: str | None = None
    gesture: bool
    kind: Kind = "iconic"
    name: str | None = None
    utterance: Id | None = None
    word: int | None = None  # the index, in its performance, of the word that its stroke lands on
    technique: str | None = None
    handedness: str | None = None
    handshape: str | None = None
    palm_orientation: str | None = None
    finger_orientation: str | None = None
    movement_direction: list[str] | None = None
    movement_type: str | None = None
    strokes: dict[str, list[Waypoint]] = msgspec.field(default_factory=dict)  # "right", "left": the hands in use
    shrug: float = 0.0  # how far the shoulders rise, from 0 to 1
    timing: Timing | None = None
    expressivity: Expressivity = Expressivity()
    stance: str = "neutral"
    emotion: dict[str, float] | None = None
    referent: Features | None = None
    why: Why = msgspec.field(default_factory=Why)

    def shifted(self, seconds: float) -> "Gesture":
        """With all its times so much later."""
        if not (self.timing and seconds):
            return self
        replace = msgspec.structs.replace
        times = [None if time is None else later(time, seconds) for time in msgspec.structs.astuple(self.timing)]
        strokes = {side: [replace(at, t=later(at.t, seconds)) for at in path] for side, path in self.strokes.items()}
        return replace(self, timing=Timing(*times), strokes=strokes)  # type: ignore[arg-type]


class Cancelled(Output, tag="cancel", kw_only=True):
    """Stop the gesture with this `id`, and return to rest."""

    id: Id


class Done(Output, tag="reset", kw_only=True):
    """The reply to a reset."""

    id: Id | None = None
    subject: str | None = None
    conversation: str | None = None
