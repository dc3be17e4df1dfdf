"""Sony mocopi: nested boxes, with each bone's pose relative to its parent."""

import math
import struct
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError
from agent.streams.sources import Sink, Source
from agent.streams.trackers.bodies import Bodies, TrackerRig, joints_named
from agent.streams.trackers.senders import COARSE_FLOAT32_S, Clock, SenderNumbers
from agent.streams.trackers.sockets import Address, listen_udp, refusing

PORT = 12351
SILENT = "In the mocopi app, set the PC connection to this computer and port, with the format mocopi (UDP), and send."

_ARM = ("shoulder", "up_arm", "low_arm", "hand")
_NAMES = (
    "root",
    *(f"torso_{n}" for n in range(1, 8)),
    "neck_1",
    "neck_2",
    "head",
    *(f"{s}_{b}" for s in "lr" for b in _ARM),
)
_PARENTS = (*range(-1, 10), 7, 11, 12, 13, 7, 15, 16, 17)
RIG = TrackerRig(_NAMES, _PARENTS, True, joints_named("root", "neck_1", "head", *_NAMES[12:15], *_NAMES[16:]), "+Y")
_BOX = struct.Struct("<I4s").unpack_from
_UNSENT = struct.pack("<7f", *[math.nan] * 7)


def decode(data: bytes) -> tuple[float, Array, Array] | None:
    """A frame's time, and the upper body's offsets and rotations; None for the other packets."""
    if data[4:8] != b"head":
        raise MessageError("not a mocopi packet: choose the format mocopi (UDP) in the app")
    with refusing("mocopi packet"):
        if not (content := dict(_boxes(data)).get(b"fram")):
            return None
        frame, bones = dict(_boxes(content)), [_UNSENT] * len(_NAMES)
        for tag, content in _boxes(frame.get(b"btrs", b"")):
            if tag == b"btdt":
                bone = dict(_boxes(content))
                if (index := int.from_bytes(bone.get(b"bnid", b"\xff"), "little")) < len(bones):
                    bones[index] = bone.get(b"tran", _UNSENT)
        poses = np.frombuffer(b"".join(bones), "<f4").reshape(len(bones), 7)
        t = struct.unpack("<f", frame[b"time"])[0] if b"time" in frame else math.nan
    return (
        t if abs(t) < COARSE_FLOAT32_S else math.nan,
        poses[:, 4:].astype(np.float64),
        poses[:, :4].astype(np.float64),
    )


def _boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    end = 0
    while end < len(data):
        size, tag = _BOX(data, end)
        end += 8 + size
        if end > len(data):
            raise ValueError
        yield tag, data[end - size : end]


class Receiver:
    def __init__(self, sink: Sink, name: str) -> None:
        self._name, self._bodies, self._numbers = name, Bodies(sink), SenderNumbers()
        self._clocks: defaultdict[int, Clock] = defaultdict(Clock)

    def feed(self, data: bytes, sender: Address, now: float) -> None:
        if frame := decode(data):
            number = self._numbers.of(sender, now)
            self._bodies.show(number, self._name, RIG, self._clocks[number].time(frame[0], now), frame[1:])


def receiver(source: Source, sink: Sink) -> Receiver:
    source.allow("interface")
    return Receiver(sink, f"mocopi-{source.url.port or PORT}")


async def listen(source: Source, sink: Sink) -> None:
    await listen_udp(source, sink, PORT, receiver(source, sink))
