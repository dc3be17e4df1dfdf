"""The packets of OptiTrack's NatNet, from version 3.0, as far as skeletons go."""

import math
import socket
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.errors import MessageError
from agent.streams.trackers.listed_skeleton import Bone
from agent.streams.trackers.sockets import refusing

CONNECT, SERVER_INFO, REQUEST_DESCRIPTIONS, DESCRIPTIONS, FRAME, KEEP_ALIVE = 0, 1, 4, 5, 7, 10
Version = tuple[int, int]
OLDEST, SIZED, NEWEST = (3, 0), (4, 1), (4, 2)  # from SIZED on, sections and descriptions state their size
POSE = np.dtype([("id", "<u4"), ("position", "<f4", 3), ("rotation", "<f4", 4), ("error", "<f4"), ("flags", "<u2")])


class Server(NamedTuple):
    version: Version
    group: tuple[str, int] | None  # where frames are multicast; None in unicast


class SceneFrame(NamedTuple):
    t: float  # NaN where it cannot be read safely
    assets_changed: bool
    skeletons: dict[int, NDArray[Any]]  # POSE records, by skeleton id


def encode(message: int) -> bytes:
    payload = struct.pack("<256s8B", b"gesture-agent", *NEWEST, 0, 0, *NEWEST, 0, 0) if message == CONNECT else b""
    return struct.pack("<HH", message, len(payload)) + payload


def split(data: bytes) -> tuple[int, bytes]:
    """A packet's message id and payload."""
    with refusing("NatNet packet"):
        message, size = struct.unpack_from("<HH", data)
        if len(data) < 4 + size:
            raise ValueError
    return message, data[4 : 4 + size]


def decode_server(payload: bytes) -> Server:
    with refusing("NatNet server description"):
        version = payload[260], payload[261]
        if version < OLDEST:
            raise MessageError(f"the server speaks NatNet {version[0]}.{version[1]}: use Motive 2.0 or later")
        port, multicast, group = struct.unpack_from("<H?4s", payload, 272)
        if multicast and not 224 <= group[0] < 240:
            raise ValueError
    return Server(version, (socket.inet_ntoa(group), port) if multicast else None)


class _Cursor:
    """Reading past the end raises, and every item takes bytes, so no count can make a loop outlast its packet."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def skip(self, size: int) -> int:
        start, self.at = self.at, self.at + size
        if self.at > len(self.data):
            raise ValueError
        return start

    def word(self) -> int:
        start = self.skip(4)
        return int.from_bytes(self.data[start : self.at], "little")

    def text(self) -> str:
        start, end = self.at, self.data.index(0, self.at)
        self.at = end + 1
        return self.data[start:end].decode(errors="replace")

    def texts(self, count: int) -> None:
        for _ in range(count):
            self.text()


def decode_frame(payload: bytes, version: Version) -> SceneFrame:
    with refusing(f"NatNet {version[0]}.{version[1]} frame"):
        cursor = _Cursor(payload)
        cursor.skip(4)
        for item_size in (0, 12, POSE.itemsize):  # marker sets, unlabelled markers, rigid bodies
            count = cursor.word()
            if version > NEWEST or (version >= SIZED and not item_size):
                cursor.skip(cursor.word())
            elif item_size:
                size_field = 4 if version >= SIZED else 0
                cursor.skip(size_field + count * item_size)
            else:
                for _ in range(count):
                    cursor.text()
                    cursor.skip(12 * cursor.word())
        count, skeletons = cursor.word(), {}
        size, start = cursor.word() if version >= SIZED else 0, cursor.at
        for _ in range(count):
            skeleton, bones = cursor.word(), cursor.word()
            skeletons[skeleton] = np.frombuffer(payload, POSE, bones, cursor.skip(bones * POSE.itemsize))
        if version > NEWEST and cursor.at - start != size:
            raise MessageError(f"NatNet {version[0]}.{version[1]} lays skeletons out in a new way: use an older Motive")
        # Newer versions add sections after the skeletons, so the trailer is read from the end.
        trailer = "<d32xHi" if version >= SIZED else "<d24xHi"
        cursor.skip(struct.calcsize(trailer))
        t, flags, end = struct.unpack(trailer, payload[-struct.calcsize(trailer) :])
    plausible = not end and (t == 0 or 1e-6 < t < 1e10)
    return SceneFrame(t if plausible else math.nan, plausible and bool(flags & 2), skeletons)


def decode_descriptions(payload: bytes, version: Version) -> dict[int, tuple[str, list[Bone]]]:
    """Each skeleton's name and bones, by id."""
    skeletons = {}
    with refusing(f"NatNet {version[0]}.{version[1]} description"):
        cursor = _Cursor(payload)
        for _ in range(cursor.word()):
            kind = cursor.word()
            size, start = cursor.word() if version >= SIZED else 0, cursor.at
            if kind == 2:
                name, skeleton = cursor.text(), cursor.word()
                skeletons[skeleton] = name, [_bone(cursor, version) for _ in range(cursor.word())]
                if version > NEWEST and cursor.at - start != size:
                    raise MessageError("this NatNet version describes skeletons in a new way: use an older Motive")
            elif version > NEWEST or not _skip_description(cursor, kind, version):
                if version < SIZED:
                    break  # nothing says how long it is
                cursor.skip(size)
    return skeletons


def _bone(cursor: _Cursor, version: Version) -> Bone:
    name, own, parent = cursor.text(), cursor.word(), cursor.word()
    offset = struct.unpack_from("<3f", cursor.data, cursor.skip(12))
    if version >= (4, 2):
        cursor.skip(16)  # its rotation
    markers = cursor.word()
    cursor.skip(16 * markers)
    if version >= (4, 0):
        cursor.texts(markers)
    return Bone(name, own & 0xFFFF, parent & 0xFFFF, offset)


def _skip_description(cursor: _Cursor, kind: int, version: Version) -> bool:
    match kind:
        case 0:  # marker set
            cursor.text()
            cursor.texts(cursor.word())
        case 1:  # rigid body
            _bone(cursor, version)
        case 3:  # force plate: id, serial number, geometry and calibration, types, channels
            cursor.skip(4)
            cursor.text()
            cursor.skip(4 * 161 + 8)
            cursor.texts(cursor.word())
        case 4:  # device: id, name and serial number, types, channels
            cursor.skip(4)
            cursor.texts(2)
            cursor.skip(8)
            cursor.texts(cursor.word())
        case 5:  # camera
            cursor.text()
            cursor.skip(28)
        case _:
            return False
    return True
