"""`repertoire.toml`: the named gestures and the beats, each a few key poses."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from agent import models
from agent.body.arm import STANDARD_ARM
from agent.body.proportions import STANDARD
from agent.errors import MessageError, UserError
from agent.language.intents import POINT, THING
from agent.messages.gestures import Gesture, Kind, Vector
from agent.messages.spelling import convert
from agent.messages.wire import Name, Strict
from agent.motion.vectors import dot, perpendicular, rounded, unit
from agent.planner.datafiles import MAX_ROWS, read_toml
from agent.planner.movement import HANDEDNESS, OPPOSITE, SIDES, HandPose, Hands, describe

FILE = "repertoire.toml"
MAX_REACH_M = 0.6  # a little over an arm's length, which the engine makes up
RESERVED = (THING, POINT, "beat", "nod", "tilt", "gaze", "still", "draw")

# Poses are written for either hand. These are the left hand's, for which outward is +X.
_WORDS: dict[str, Vector] = {"outward": (1, 0, 0), "up": (0, 1, 0), "away": (0, 0, 1)}
_WORDS |= {"inward": (-1, 0, 0), "down": (0, -1, 0), "towards": (0, 0, -1)}
_TECHNIQUES = {"deictic": "indexing", "emblem": "posturing", "beat": "posturing"}

Centimetres = Annotated[float, msgspec.Meta(ge=-80, le=80)]
Direction = str | tuple[Centimetres, Centimetres, Centimetres]


class _Key(Strict):
    """What a key pose leaves out stays as it was in the one before."""

    at: tuple[Centimetres, Centimetres, Centimetres] | None = None
    palm: Direction | None = None
    fingers: Direction | None = None
    handshape: Name | None = None


Keys = Annotated[list[_Key], msgspec.Meta(min_length=1, max_length=64)]


class _Entry(Strict, kw_only=True):
    kind: Kind
    hands: Literal["one", "both", "either", "left", "right"] = "one"
    handshape: Name
    seconds: Annotated[float, msgspec.Meta(ge=0.1, le=5)] = 0.5  # all beats take the same time, whatever this says
    path: Keys
    other: Keys | None = None  # the second hand's path, where it does not mirror the first
    curved: bool = False
    fixed: bool = False  # it keeps its size and place, as one that touches the body must
    shrug: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0


class _File(Strict):
    version: Literal[1]
    gestures: Annotated[dict[Name, object], msgspec.Meta(max_length=MAX_ROWS)]


@dataclass(frozen=True, slots=True)
class Variant:
    """A named gesture as one hand leads it."""

    gesture: Gesture  # its form fields
    hands: Hands
    seconds: float
    fixed: bool


Named = dict[str, Variant]  # by the speaker's leading hand; a beat and an "either" gesture also have "both"


def load_repertoire(model: Path | None) -> dict[str, Named]:
    """The shipped gestures, and over them those of the model folder."""
    repertoire = {}
    for path in dict.fromkeys([models.find(None, FILE), models.find(model, FILE)]):
        for name, fields in read_toml(path, _File).gestures.items():
            try:
                repertoire[name.casefold()] = _build(name.casefold(), convert(fields, _Entry))
            except MessageError as error:
                raise UserError(f"{path}, [gestures.{name}]: {error}") from None
    if not any(named["right"].gesture.kind == "beat" for named in repertoire.values()):
        raise UserError(f"{path} replaces every gesture of kind `beat`: keep at least one")
    return repertoire


def _build(name: str, entry: _Entry) -> Named:
    if name in RESERVED or not name.replace("_", "").isalnum():
        raise MessageError(f"give it a name of letters, digits and _, other than {', '.join(RESERVED)}")
    leading = _poses("path", entry.path, entry.handshape)
    second = _poses("other", entry.other, entry.handshape) if entry.other else leading
    variants = {}
    may_use_both = entry.kind == "beat" or entry.hands == "either"
    for preferred in ("right", "left", "both") if may_use_both else ("right", "left"):
        lead = entry.hands if entry.hands in OPPOSITE else "left" if preferred == "left" else "right"
        both = "both" in (entry.hands, preferred) or entry.other
        hands: Hands = {}
        for side in SIDES["2h"] if both else (lead,):
            poses = leading if side == lead else second
            hands[side] = poses if side == "left" else [pose.mirrored() for pose in poses]
        traces = entry.handshape == "ASL-G" and entry.kind == "iconic"
        gesture = Gesture(
            gesture=True,
            kind=entry.kind,
            name="beat" if entry.kind == "beat" else name,
            technique="drawing" if traces else _TECHNIQUES.get(entry.kind, "shaping"),
            handedness=HANDEDNESS[tuple(hands)],
            handshape=entry.handshape,
            shrug=entry.shrug,
        )
        describe(gesture, hands)
        if entry.curved and gesture.movement_type:
            gesture.movement_type = "curved"
        variants[preferred] = Variant(gesture, hands, entry.seconds, entry.fixed)
    return variants


def _poses(field: str, keys: list[_Key], usual: str) -> list[HandPose]:
    """As the left hand makes them."""
    poses, last = [], _Key(handshape=usual)
    for i, key in enumerate(keys):
        last = _Key(
            key.at or last.at, key.palm or last.palm, key.fingers or last.fingers, key.handshape or last.handshape
        )
        if not (last.at and last.palm and last.fingers):
            raise MessageError(f"`{field}[0]` needs `at`, `palm` and `fingers`")
        palm, fingers = _direction(f"{field}[{i}].palm", last.palm), _direction(f"{field}[{i}].fingers", last.fingers)
        if abs(dot(palm, fingers)) > 0.9:
            raise MessageError(f"`{field}[{i}]` turns the palm the way that the fingers point, or against it")
        position = rounded((last.at[0] / 100, last.at[1] / 100, last.at[2] / 100))
        if STANDARD.clearance(np.array(position)) < 0 or math.dist(position, STANDARD_ARM.shoulder) > MAX_REACH_M:
            raise MessageError(f"`{field}[{i}].at` is inside the body or out of reach; its numbers are centimetres")
        facing = rounded(perpendicular(palm, fingers), 10_000), rounded(fingers, 10_000)
        poses.append(HandPose(position, *facing, None if last.handshape == usual else last.handshape))
    return poses


def _direction(place: str, given: Direction) -> Vector:
    steps = [_WORDS.get(word.strip()) for word in given.lower().split("/")] if isinstance(given, str) else [given]
    x, y, z = (sum(step[axis] for step in steps if step) for axis in range(3))
    if None in steps or not (x or y or z):
        raise MessageError(
            f"`{place}` is {given!r}: write three numbers, or words from {', '.join(_WORDS)} joined by /"
        )
    return unit((x, y, z))
