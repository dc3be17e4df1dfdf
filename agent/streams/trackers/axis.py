"""Noitom Axis Neuron and Axis Studio: frames of BVH channels, binary or text, over TCP or UDP."""

import itertools
import re
import struct
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError, UserError
from agent.motion.kinematics import from_euler
from agent.streams.sources import Sink, Source
from agent.streams.trackers.bodies import MAX_BODIES, Bodies, TrackerRig, joints_named
from agent.streams.trackers.senders import CounterClock, SenderNumbers
from agent.streams.trackers.sockets import Address, listen_tcp, listen_udp

PORT = 7001
SILENT = "In Axis, enable BVH broadcasting: TCP for axis://HOST:PORT, or UDP to this computer for axis+udp://."

BONES = 59
COUNTS = (180, 186, 354, 360)  # without and with displacements; each without and with a reference pose in front
MAX_TEXT_FRAME = 1 << 14
_START, _END = b"\xff\xdd", b"\xff\xee"
_HEADER_BYTES = 64
_USED = [0, *range(7, 17), *range(36, 40)]
_ARMS = tuple(side + part for side in ("Right", "Left") for part in ("Shoulder", "Arm", "ForeArm", "Hand"))
# Centimetres, for a stream without displacements.
_SPINE = [(0, 0, 0), (0, 14.3, 0), (0, 9.7, 0), (0, 10.1, 0), (0, 9.7, 0), (0, 10.4, 0), (0, 9.5, 0)]
_LEFT = np.array([(3.2, 6.9, 0), (12.8, 0, 0), (26.5, 0, 0), (26, 0, 0)])
_OFFSETS = np.vstack([_SPINE, _LEFT * (-1, 1, 1), _LEFT])


def _rig(upper_spine: tuple[str, str], chest: int) -> TrackerRig:
    names = ("Reference", "Hips", "Spine", "Spine1", "Spine2", *upper_spine, "Head", *_ARMS)
    parents = (*range(-1, 7), chest, 8, 9, 10, chest, 12, 13, 14)
    return TrackerRig(names, parents, True, joints_named("Hips", "Neck", "Head", *_ARMS[5:], *_ARMS[1:4]), "+Y")


NEURON, STUDIO = _rig(("Spine3", "Neck"), 5), _rig(("Neck", "Neck1"), 4)


class ChannelFrame(NamedTuple):
    avatar: int | str
    name: str
    number: int | None
    values: Array


def decode(data: bytes) -> tuple[list[ChannelFrame], bytes, int]:
    """The whole frames in a stream, the start of the next one, and how many bytes belonged to none."""
    frames, at, skipped = [], 0, 0
    while at < len(data):
        binary = data.find(_START, at)
        text = data.find(b"||", at, len(data) if binary < 0 else binary) if binary != at else -1
        if text >= 0:
            frame, end = _text_frame(data[max(at, text - MAX_TEXT_FRAME) : text]), text + 2
        elif binary > at:
            frame, end = None, binary
        elif binary < 0 or len(data) < at + _HEADER_BYTES:
            break
        else:
            count = int.from_bytes(data[at + 6 : at + 8], "little")
            if count not in COUNTS or not data.endswith(_END, at, at + _HEADER_BYTES):
                following = data.find(_START, at + 2)
                frame, end = None, len(data) if following < 0 else following
            elif (end := at + _HEADER_BYTES + 4 * count) > len(data):
                break
            else:
                frame = _binary_frame(data[at:end], count)
        if frame:
            frames.append(frame)
        else:
            skipped += end - at
        at = end
    rest = data[max(at, len(data) - MAX_TEXT_FRAME) :]
    return frames, rest, skipped + len(data) - at - len(rest)


def _binary_frame(data: bytes, count: int) -> ChannelFrame:
    # The old header has a 32-bit count where the new one has its two flags. Where those are clear, the version tells.
    old = data[8:10] == b"\0\0" and (count > COUNTS[0] or data[4:6] == b"\0\1")
    avatar, name, index = struct.unpack_from("<I32sI", data, 18 if old else 10)
    values = np.frombuffer(data, "<f4", count, _HEADER_BYTES).astype(np.float64)
    return ChannelFrame(
        avatar, name.partition(b"\0")[0].decode(errors="replace"), None if old else index or None, values
    )


def _text_frame(data: bytes) -> ChannelFrame | None:
    words = data.split()
    if not (count := next((count for count in COUNTS if 0 <= len(words) - count < 6), 0)):
        return None
    try:
        values = np.array([float(word) for word in words[-count:]])
    except ValueError:
        return None
    label = b" ".join(words[:-count]).decode(errors="replace")
    return ChannelFrame(label, re.sub(r"^\d+( |$)", "", label), None, values)


def decode_pose(values: Array, order: str) -> tuple[Array, Array]:
    """The offsets and rotations of the reference and the upper body. `order` is that of the angles, such as YXZ."""
    channels = np.zeros((1 + len(_USED), 6))
    if len(values) in COUNTS[1::2]:
        channels[0], values = values[:6], values[6:]
    if len(values) == 6 * BONES:
        channels[1:] = values.reshape(BONES, 6)[_USED]
    else:
        channels[1, :3], channels[1:, 3:] = values[:3], values[3:].reshape(BONES, 3)[_USED]
    if not channels[2:, :3].any():
        channels[2:, :3] = _OFFSETS[1:]
    axes = np.array([["XYZ".index(axis) for axis in order]] * len(channels))
    return channels[:, :3].copy(), from_euler(channels[None, :, 3:].copy(), axes)[0]


class Receiver:
    def __init__(
        self, sink: Sink, name: str, order: str = "YXZ", fps: float | None = None, app: str | None = None
    ) -> None:
        self._name, self._order, self._app = name, order, app
        self._bodies, self._numbers = Bodies(sink), SenderNumbers()
        self._clock = lru_cache(MAX_BODIES)(lambda key: CounterClock(fps))
        self._unread: dict[int, bytes] = {}
        decode_pose(np.zeros(COUNTS[0]), order)  # loads its kernel before the first packet

    def restarted(self) -> "Receiver":
        self._unread.clear()
        return self

    def feed(self, data: bytes, sender: Address, now: float) -> None:
        number = self._numbers.of(sender, now)
        frames, self._unread[number], skipped = decode(self._unread.get(number, b"") + data)
        for frame in frames:
            key = (number, frame.avatar)
            offsets, turns = decode_pose(frame.values, self._order)
            # In Neuron the bone before the head's parent rises past the collars; in Studio it is half a neck.
            studio = self._app == "studio" if self._app else offsets[6, 1] < offsets[8, 1]
            t = self._clock(key).read(frame.number, now)
            self._bodies.show(key, frame.name or self._name, STUDIO if studio else NEURON, t, (offsets, turns))
        if skipped:
            raise MessageError(
                f"{skipped} bytes are no frame of {BONES} bones: broadcast BVH data, not calculation data"
            )


def receiver(source: Source, sink: Sink) -> Receiver:
    source.allow("interface", "order", "fps", "app")
    order = source.choice("order", ["".join(axes) for axes in itertools.permutations("XYZ")]) or "YXZ"
    fps = source.options.get("fps")
    if fps and not re.fullmatch(r"[1-9]\d{0,3}(\.\d+)?", fps):
        raise UserError(f"?fps={fps} is no frame rate: write a number such as 125")
    name, app = f"axis-{source.url.port or PORT}", source.choice("app", ("neuron", "studio"))
    return Receiver(sink, name, order, float(fps) if fps else None, app)


async def listen(source: Source, sink: Sink) -> None:
    own = receiver(source, sink)
    if source.url.scheme == "axis":
        await listen_tcp(source, sink, PORT, lambda _: own.restarted())
    else:
        await listen_udp(source, sink, PORT, own)
