"""Xsens MVN's network streamer (MXTP)."""

import math
import re
import struct
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError
from agent.streams.sources import Sink, Source
from agent.streams.trackers.bodies import FACING_Z, GONE_S, MAX_BODIES, Bodies, TrackerRig, joints_named
from agent.streams.trackers.senders import Clock, SenderNumbers
from agent.streams.trackers.settings import up_axis
from agent.streams.trackers.sockets import Address, listen_udp, refusing

PORT = 9763
SILENT = "In MVN's Network Streamer, add this computer and port (UDP), and tick Position + Orientation (Quaternion)."

QUATERNIONS, UNITY, EULER, META = b"02", b"05", b"01", b"12"
SEGMENTS = 23
_NAMES = (
    *("Pelvis", "L5", "L3", "T12", "T8", "Neck", "Head"),
    *(side + part for side in ("Right", "Left") for part in ("Shoulder", "UpperArm", "Forearm", "Hand")),
    *(side + part for side in ("Right", "Left") for part in ("UpperLeg", "LowerLeg", "Foot", "Toe")),
)
_PARENTS = (-1, 0, 1, 2, 3, 4, 5, 4, 7, 8, 9, 4, 11, 12, 13, 0, 15, 16, 17, 0, 19, 20, 21)
_JOINTS = joints_named("Pelvis", "Neck", "Head", *_NAMES[12:15], *_NAMES[8:11])
_GLOBAL = TrackerRig(_NAMES, _PARENTS, False, _JOINTS, usual_heads={"+Z": ((0, 1, 0), (0, 0, 1)), "+Y": FACING_Z})
# The kinds of pose, best first.
_RIGS = {
    QUATERNIONS: _GLOBAL,
    UNITY: TrackerRig(_NAMES, _PARENTS, True, _JOINTS, "+Y", mirrored=True),
    EULER: replace(_GLOBAL, up="+Y", usual_heads={}),
}
_RANKS = list(_RIGS)
_UNITY_ORDER = [0, 9, 10, 11, 12, 21, 22, 17, 18, 19, 20, 13, 14, 15, 16, *range(1, 9)]
_HEADER = struct.Struct(">4s2sIBBIB7x")


class Packet(NamedTuple):
    kind: bytes
    sample: int
    part: int
    last: bool
    t: float
    character: int
    body: bytes  # of a pose: whole items only


def decode(data: bytes) -> Packet:
    if not data.startswith(b"MXTP"):
        raise MessageError("not an Xsens MVN packet: is another protocol sent to this port?")
    with refusing("Xsens MVN packet"):
        _, kind, sample, part, items, milliseconds, character = _HEADER.unpack_from(data)
        body = data[_HEADER.size :]
        if kind in _RIGS:
            size = items * _item_size(kind)
            if len(body) < size:
                raise ValueError
            body = body[:size]
    return Packet(kind, sample, part & 0x7F, part >= 0x80, milliseconds / 1000, character, body)


def decode_pose(kind: bytes, items: bytes) -> tuple[Array, Array] | None:
    """The body's positions and rotations; None for a tracked object, which has fewer segments."""
    size = _item_size(kind)
    if len(items) < SEGMENTS * size:
        return None
    table = np.frombuffer(items, ">f4", SEGMENTS * size // 4).reshape(SEGMENTS, -1)
    if kind == UNITY:
        table = table[_UNITY_ORDER]
    # The order of the Euler angles is not documented, so that kind gives positions alone.
    turns = np.full((SEGMENTS, 4), math.nan) if kind == EULER else table.take((5, 6, 7, 4), axis=1)
    return table[:, 1:4].astype(np.float64), turns.astype(np.float64)


def _item_size(kind: bytes) -> int:
    return 28 if kind == EULER else 32


@dataclass
class _Character:
    name: str = ""
    clock: Clock = field(default_factory=Clock)
    kind: bytes = EULER  # the best kind of pose that it sends
    heard: float = -math.inf  # of that kind
    sample: int = -1
    parts: dict[int, Packet] = field(default_factory=dict)


class Receiver:
    def __init__(self, sink: Sink, name: str, up: str | None = None) -> None:
        self._name, self._bodies, self._numbers = name, Bodies(sink), SenderNumbers()
        self._rigs = _RIGS | {QUATERNIONS: replace(_GLOBAL, up=up)}
        self._character = lru_cache(MAX_BODIES)(lambda key: _Character())

    def feed(self, data: bytes, sender: Address, now: float) -> None:
        packet = decode(data)
        if packet.kind != META and packet.kind not in _RIGS:
            return
        key = (self._numbers.of(sender, now), packet.character)
        own = self._character(key)
        if packet.kind == META:
            if name := re.search(rb"(?:^|\n)name:([^\r\n\0]{0,400})", packet.body[4:]):
                own.name = name[1].decode(errors="replace").strip()
        elif _RANKS.index(packet.kind) <= _RANKS.index(own.kind) or now - own.heard > GONE_S:
            if (packet.kind, packet.sample) != (own.kind, own.sample):
                own.parts.clear()
            own.kind, own.sample, own.heard = packet.kind, packet.sample, now
            if pose := decode_pose(packet.kind, _joined(own.parts, packet)):
                t = own.clock.time(packet.t, now)
                self._bodies.show(key, own.name or self._name, self._rigs[packet.kind], t, pose)


def _joined(parts: dict[int, Packet], packet: Packet) -> bytes:
    """A sample's items once all of its datagrams have come, in any order; until then, none."""
    parts[packet.part] = packet._replace(body=packet.body[: SEGMENTS * 32])
    if len(parts) <= max(parts) or not parts[max(parts)].last:
        return b""
    return b"".join([parts.pop(part).body for part in sorted(parts)])


def receiver(source: Source, sink: Sink) -> Receiver:
    source.allow("interface", "up")
    return Receiver(sink, f"xsens-{source.url.port or PORT}", up_axis(source))


async def listen(source: Source, sink: Sink) -> None:
    await listen_udp(source, sink, PORT, receiver(source, sink))
