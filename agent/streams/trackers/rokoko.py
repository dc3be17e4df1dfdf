"""Rokoko Studio's custom stream: one JSON document of global poses per datagram, plain or in an LZ4 frame."""

import math
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import cramjam
import msgspec
import numpy as np
from msgspec.structs import astuple

from agent.arrays import Array
from agent.errors import MessageError
from agent.motion.face import weight_column
from agent.streams.sources import Sink, Source
from agent.streams.trackers.bodies import MAX_IN_PACKET, Bodies, TrackerRig, joints_named
from agent.streams.trackers.senders import Clock, SenderNumbers
from agent.streams.trackers.sockets import Address, listen_udp

PORT = 14043
SILENT = "In Rokoko Studio, activate a Custom live stream to this computer and port, as JSON v3 (it needs a paid plan)."
MAX_JSON_BYTES = 2 << 20

_NAMES = ("hip", "neck", "head", *(side + b for side in ("left", "right") for b in ("UpperArm", "LowerArm", "Hand")))
# At rest the head's axes are half a turn about Z from the world's, in which the actor's left is -X.
RIG = TrackerRig(_NAMES, (-1,) * 9, False, joints_named(*_NAMES), "+Y", True, {"+Y": ((1, 0, 0), (0, -1, 0))})


class _Numbers(msgspec.Struct, gc=False):
    x: float = math.nan
    y: float = math.nan
    z: float = math.nan
    w: float = math.nan


class _Joint(msgspec.Struct, gc=False):
    position: _Numbers = msgspec.field(default_factory=_Numbers)
    rotation: _Numbers = msgspec.field(default_factory=_Numbers)


_FIELDS: list[Any] = [(name, _Joint | None, None) for name in _NAMES]
_Body = msgspec.defstruct("_Body", _FIELDS)
_Meta = msgspec.defstruct("_Meta", [("hasBody", bool, True), ("hasFace", bool, True)])
_Face = dict[str, Any]  # ARKit's weights from 0 to 100, beside a `faceId`
# Version 2 has the joints in the actor itself, and the scene's fields at the top.
_Actor = msgspec.defstruct(
    "_Actor",
    [("name", str, ""), ("meta", _Meta | None, None), ("body", _Body | None, None), ("face", _Face | None, None)],
    bases=(_Body,),
)
_Scene = msgspec.defstruct("_Scene", [("timestamp", float, math.nan), ("actors", list[_Actor] | None, None)])  # type: ignore[valid-type]
_decode = msgspec.json.Decoder(msgspec.defstruct("_Packet", [("scene", _Scene | None, None)], bases=(_Scene,))).decode
_UNSENT = _Joint()
_unpacked = bytearray(MAX_JSON_BYTES)  # a packet that does not fit is refused


class Actor(NamedTuple):
    name: str
    pose: tuple[Array, Array] | None  # positions and rotations
    face: dict[str, float]  # weights from 0 to 1


def decode(data: bytes) -> tuple[float, list[Actor]]:
    """The scene's time, and each actor who has a body or a face."""
    try:
        if data.startswith(b"\x04\x22\x4d\x18"):
            data = bytes(_unpacked[: cramjam.lz4.decompress_into(data, _unpacked)])
        packet: Any = _decode(data)
    except (msgspec.MsgspecError, cramjam.DecompressionError, RecursionError, UnicodeDecodeError) as error:
        raise MessageError(f"not a Rokoko packet ({error}): stream as JSON v3") from None
    scene = packet.scene or packet
    if scene.actors is None:
        raise MessageError("not a Rokoko packet (it has no `actors`): stream as JSON v3")
    if len(scene.actors) > MAX_IN_PACKET:
        raise MessageError(f"the packet has {len(scene.actors)} actors; the limit is {MAX_IN_PACKET}")
    actors = [Actor(actor.name, _pose(actor), _face(actor)) for actor in scene.actors]
    return scene.timestamp, [actor for actor in actors if actor.pose or actor.face]


def _pose(actor: Any) -> tuple[Array, Array] | None:
    joints = astuple(actor.body or actor)[: len(_NAMES)]
    if not any(joints) or (actor.meta and not actor.meta.hasBody):
        return None
    places = [astuple((joint or _UNSENT).position)[:3] for joint in joints]
    turns = [astuple((joint or _UNSENT).rotation) for joint in joints]
    return np.array(places), np.array(turns)


def _face(actor: Any) -> dict[str, float]:
    if not actor.face or (actor.meta and not actor.meta.hasFace):
        return {}
    wanted = ((name, value) for name, value in actor.face.items() if weight_column(name) is not None)
    return {name: value / 100 for name, value in wanted if isinstance(value, int | float)}


class Receiver:
    def __init__(self, sink: Sink, name: str) -> None:
        self._name, self._bodies, self._numbers = name, Bodies(sink), SenderNumbers()
        self._clocks: defaultdict[int, Clock] = defaultdict(Clock)

    def feed(self, data: bytes, sender: Address, now: float) -> None:
        stamp, actors = decode(data)
        number = self._numbers.of(sender, now)
        t, namesakes = self._clocks[number].time(stamp, now), Counter[str]()
        for name, pose, face in actors:
            namesakes[name] += 1
            self._bodies.show((number, name, namesakes[name]), name or self._name, RIG, t, pose, face)


def receiver(source: Source, sink: Sink) -> Receiver:
    source.allow("interface")
    return Receiver(sink, f"rokoko-{source.url.port or PORT}")


async def listen(source: Source, sink: Sink) -> None:
    await listen_udp(source, sink, PORT, receiver(source, sink))
