"""The VMC protocol: humanoid bones and a face's weights as OSC messages, with no frame number and no end marker."""

import asyncio
import math
import re
import struct
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from pythonosc.osc_message import OscMessage, ParseError

from agent.arrays import Array
from agent.errors import MessageError
from agent.motion.face import WEIGHT_MEASURES, weight_column
from agent.motion.kinematics import IDENTITY
from agent.streams.sources import Sink, Source
from agent.streams.trackers.bodies import GONE_S, Bodies, TrackerRig, joints_named
from agent.streams.trackers.senders import COARSE_FLOAT32_S, SAME_MOMENT_S, Clock, SenderNumbers
from agent.streams.trackers.sockets import Address, listen_udp, refusing, together

PORT = 39539
SILENT = "Turn on the tracker's VMC sender, and give it this computer's address and this port."
PAUSE_S = 0.02  # a silence this long ends a frame
FACE_HOLD_S = 0.5  # a face that is not sent again for this long is no longer tracked

# Name, parent, and the offset that stands in where a sender gives none. Unity's left is -X.
_BONES = [
    ("Root", -1, (0, 0, 0)),
    ("Hips", 0, (0, 0.95, 0)),
    ("Spine", 1, (0, 0.1, 0)),
    ("Chest", 2, (0, 0.13, 0)),
    ("UpperChest", 3, (0, 0.13, 0)),
    ("Neck", 4, (0, 0.17, 0)),
    ("Head", 5, (0, 0.1, 0)),
    ("LeftShoulder", 4, (-0.04, 0.12, 0)),
    ("LeftUpperArm", 7, (-0.14, 0, 0)),
    ("LeftLowerArm", 8, (-0.3, 0, 0)),
    ("LeftHand", 9, (-0.25, 0, 0)),
    ("RightShoulder", 4, (0.04, 0.12, 0)),
    ("RightUpperArm", 11, (0.14, 0, 0)),
    ("RightLowerArm", 12, (0.3, 0, 0)),
    ("RightHand", 13, (0.25, 0, 0)),
]
_NAMES = tuple(name for name, _, _ in _BONES)
_ARMS = [side + bone for side in ("Left", "Right") for bone in ("UpperArm", "LowerArm", "Hand")]
RIG = TrackerRig(
    _NAMES, tuple(bone[1] for bone in _BONES), True, joints_named("Hips", "Neck", "Head", *_ARMS), "+Y", mirrored=True
)
ROOT, TIME, LOADED, WEIGHT, APPLY = 0, -1, -2, -3, -4  # keys of messages; a bone's key is its index
_SPINE = _NAMES.index("Spine")
_OFFSETS = np.array([offset for _, _, offset in _BONES], np.float64)
_KEYS = {name.lower(): key for key, name in enumerate(_NAMES) if key != ROOT}
# What a bone is until it is sent. These bones' rotations cannot be guessed, so what hangs from them is not tracked.
_UNSENT = [(0, 0, 0, *((math.nan,) * 4 if name in ("Head", *_ARMS) else IDENTITY)) for name in _NAMES]
# Most of a packet is fingers, legs and other weights, which are not worth parsing.
_WANTED = re.compile(
    rb"/VMC/Ext/(T|OK|Root/Pos|Blend/Apply|Bone/Pos\0+,\w+\0+(?i:%b)|Blend/Val\0+,\w+\0+(?i:%b)\w*)\0"
    % ("|".join(_KEYS).encode(), "|".join(WEIGHT_MEASURES).encode())
)
_BUNDLE = b"#bundle\0"
_MAX_MESSAGE_BYTES = 512  # several times the longest that we want


def decode(data: bytes) -> list[tuple[int, Any]]:
    """The messages that matter, in order: a bone with its seven numbers, TIME, LOADED, WEIGHT or APPLY."""
    if not data.startswith((b"/", _BUNDLE)):
        raise MessageError("not an OSC packet: is another protocol sent to this port?")
    with refusing("OSC packet", ParseError):
        wanted = (part for part in _unbundled(data) if _WANTED.match(part) and len(part) <= _MAX_MESSAGE_BYTES)
        return [read for part in wanted if (read := _read(OscMessage(part)))]


def _unbundled(data: bytes) -> Iterator[bytes]:
    """Each message of a packet. python-osc's own walk never ends on an element whose size is -4."""
    start, size = 0, len(data)
    while True:
        if data.startswith(_BUNDLE, start):
            end = start + 16  # its elements follow as its siblings do; its time tag is never waited for
        else:
            end = start + size
            yield data[start:end]
        if end == len(data):
            return
        (size,), start = struct.unpack_from(">I", data, end), end + 4
        if start + size > len(data):
            raise ValueError


def _read(message: OscMessage) -> tuple[int, Any] | None:
    """Surplus arguments are ignored, and so is a message with too few or the wrong ones."""
    match message.address, message.params:
        case "/VMC/Ext/Bone/Pos", [str(name), *numbers] if name.lower() in _KEYS and _is_pose(numbers[:7]):
            return _KEYS[name.lower()], numbers[:7]
        case "/VMC/Ext/Root/Pos", [str(), *numbers] if _is_pose(numbers[:7]):
            return ROOT, numbers[:7]
        case "/VMC/Ext/T", [float(stamp), *_] if not _is_coarse(stamp):
            return TIME, stamp
        case "/VMC/Ext/OK", [int(loaded), *_]:
            # Its fourth argument, the tracking status, is 0 when any device is lost, even a foot's.
            return LOADED, bool(loaded)
        case "/VMC/Ext/Blend/Val", [str(name), float(weight) | int(weight), *_] if weight_column(name) is not None:
            return WEIGHT, (name, weight)
        case "/VMC/Ext/Blend/Apply", _:
            return APPLY, None
    return None


def _is_pose(numbers: list[Any]) -> bool:
    return len(numbers) == 7 and set(map(type, numbers)) <= {float, int}


def _is_coarse(stamp: float) -> bool:
    """Whether it is a 32-bit time, grown too large to tell frames apart."""
    return not abs(stamp) < 1e30 or (abs(stamp) >= COARSE_FLOAT32_S and float(np.float32(stamp)) == stamp)


class _Avatar:
    """The latest value of each of one sender's bones, and which messages the frame in progress has had."""

    def __init__(self) -> None:
        self.bones: dict[int, Any] = {}
        self.weights: dict[str, float] = {}
        self.weights_heard = 0.0
        self.clock = Clock()
        self.loaded = True
        self.heard, self.datagram = 0.0, b""  # when the latest datagram came, and what it was
        self.seen: set[int] = set()
        self.last: set[int] = set()
        self.whole: set[int] = set()  # what the last two frames had between them

    def face(self, now: float) -> dict[str, float] | None:
        return self.weights if now - self.weights_heard <= FACE_HOLD_S else None

    def pose(self) -> tuple[Array, Array]:
        poses = np.array([self.bones.get(key, unsent) for key, unsent in enumerate(_UNSENT)], np.float64)
        offsets = poses[:, :3].copy()
        if not offsets[_SPINE:].any():  # a script that sends rotations alone
            offsets[_SPINE:] = _OFFSETS[_SPINE:]
        elif len(self.bones) < len(_BONES):
            # A bone that the avatar lacks has no length, but every body has a spine, a head and arms.
            for key in range(_SPINE, len(_BONES)):
                if key not in self.bones and (_NAMES[key] in ("Head", *_ARMS) or _SPINE not in self.bones):
                    offsets[key] = _OFFSETS[key]
        return offsets, poses[:, 3:].copy()


class Receiver:
    """A frame ends with its time, when it has all that the last ones had, when a bone repeats, or after a pause."""

    def __init__(self, sink: Sink, name: str) -> None:
        self._name, self._bodies, self._numbers = name, Bodies(sink), SenderNumbers()
        self._avatars: defaultdict[int, _Avatar] = defaultdict(_Avatar)

    def feed(self, data: bytes, sender: Address, now: float) -> None:
        if not (messages := decode(data)):
            return
        number = self._numbers.of(sender, now)
        avatar = self._avatars[number]
        if avatar.bones and now - avatar.heard > GONE_S:
            avatar = self._avatars[number] = _Avatar()
        if data == avatar.datagram and now - avatar.heard < SAME_MOMENT_S:  # sent twice, which is no new frame
            return
        avatar.datagram, time_first = data, _time_opens(messages)
        for key, value in messages:
            if key == LOADED:
                avatar.loaded = value
            elif key == WEIGHT:
                name, weight = value
                avatar.weights[name.lower()], avatar.weights_heard = weight, now
            elif key == APPLY:
                if not avatar.bones.keys() - {ROOT} and (face := avatar.face(now)):  # a tracker of faces alone
                    self._bodies.show(number, self._name, RIG, avatar.clock.read(now), None, face)
            elif key == TIME:
                if time_first or TIME in avatar.seen:
                    self._close(number)
                avatar.clock.set(value, now)
                avatar.seen.add(TIME)
                avatar.heard = now
                self._close(number)
            else:
                if key in avatar.seen:
                    self._close(number)
                avatar.bones[key], avatar.heard = value, now
                avatar.seen.add(key)
        if avatar.whole and avatar.seen >= avatar.whole:
            self._close(number)

    def flush(self, now: float) -> None:
        for number, avatar in self._avatars.items():
            if avatar.seen and now - avatar.heard > PAUSE_S:
                self._close(number)

    def _close(self, number: int) -> None:
        avatar = self._avatars[number]
        if max(avatar.seen, default=ROOT) <= ROOT:  # no bone yet: the time or root belongs to the frame to come
            return
        avatar.whole = avatar.seen | avatar.last
        avatar.last, avatar.seen = avatar.seen, set()
        if avatar.loaded:
            t = avatar.clock.read(avatar.heard)
            self._bodies.show(number, self._name, RIG, t, avatar.pose(), avatar.face(avatar.heard))


def _time_opens(messages: list[tuple[int, Any]]) -> bool:
    """SlimeVR sends the time before a frame's bones, VirtualMotionCapture after them."""
    keys = [key for key, _ in messages if key == TIME or key > ROOT]
    return bool(keys) and keys[0] == TIME and keys[-1] != TIME


def receiver(source: Source, sink: Sink) -> Receiver:
    source.allow("interface")
    return Receiver(sink, f"vmc-{source.url.port or PORT}")


async def listen(source: Source, sink: Sink) -> None:
    own = receiver(source, sink)

    async def end_paused_frames() -> None:
        while True:
            await asyncio.sleep(PAUSE_S / 2)
            own.flush(time.perf_counter())

    await together(listen_udp(source, sink, PORT, own), end_paused_frames())
