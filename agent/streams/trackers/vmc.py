"""The VMC protocol: humanoid bones as OSC messages, with no frame number and no end marker."""

import asyncio
import functools
import math
import re
import struct
import time
from collections import defaultdict
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError
from agent.motion.kinematics import IDENTITY
from agent.streams.sources import Sink, Source
from agent.streams.trackers.people import GONE_S, People, TrackerRig, joints_named
from agent.streams.trackers.senders import COARSE_FLOAT32_S, SAME_MOMENT_S, Clock, Seats
from agent.streams.trackers.sockets import Address, listen_udp, refusing, together

PORT = 39539
SILENT = "Turn on the tracker's VMC sender, and give it this computer's address and this port."
PAUSE_S = 0.02  # a silence this long ends a frame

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
ROOT, TIME, TRACKED, OTHER = 0, -1, -2, -3  # keys of messages; a bone's key is its index
_SPINE = _NAMES.index("Spine")
_OFFSETS = np.array([offset for _, _, offset in _BONES], np.float64)
_KEYS = {name.lower().encode(): key for key, name in enumerate(_NAMES)}
_POSE = struct.Struct(">7f")
_SIZE = struct.Struct(">I").unpack_from
# What a bone is until it is sent. These bones' rotations cannot be guessed, so what hangs from them is not tracked.
_UNSENT = [_POSE.pack(0, 0, 0, *((math.nan,) * 4 if name in ("Head", *_ARMS) else IDENTITY)) for name in _NAMES]
_WANTED = (b"/VMC/Ext/Bone/Pos\0", b"/VMC/Ext/Root/Pos\0", b"/VMC/Ext/T\0", b"/VMC/Ext/OK\0")
_PLAIN_BONE = re.compile(rb"/VMC/Ext/Bone/Pos\0{3},sf{7}\0{3}([^\0]+)\0{1,4}")


def decode(data: bytes) -> list[tuple[int, Any]]:
    """The messages that matter, in order: a bone with its seven floats as sent, TIME, or TRACKED."""
    if not data.startswith((b"/", b"#bundle\0")):
        raise MessageError("not an OSC packet: is another protocol sent to this port?")
    messages: list[tuple[int, Any]] = []
    at, size = 0, len(data)
    with refusing("OSC packet"):
        while True:
            end = at + size
            if data.startswith(_WANTED, at):
                key = _plain_bone(data[at : end - 28]) if 28 < size < 200 else None
                if key is None:
                    messages += _read_message(data[at:end])
                elif key != OTHER:
                    messages.append((key, data[end - 28 : end]))
            elif data.startswith(b"#bundle\0", at):
                end = at + 16  # its elements follow as its siblings do; its time tag is never waited for
            if end == len(data):
                return messages
            at, (size,) = end + 4, _SIZE(data, end)
            if at + size > len(data):
                raise ValueError


@functools.lru_cache(maxsize=512)
def _plain_bone(head: bytes) -> int | None:
    """The key of a message that is a bone and its seven floats, from all that precedes the floats."""
    match = _PLAIN_BONE.fullmatch(head)
    return (_KEYS.get(match[1].lower()) or OTHER) if match else None


def _read_message(message: bytes) -> list[tuple[int, Any]]:
    """Surplus arguments are ignored, and so is a message with too few or the wrong ones."""
    address, at = _read_text(message, 0)
    tags, at = _read_text(message, at)
    if address.endswith(b"/T") and tags[:2] in (b",f", b",d"):
        (stamp,) = struct.unpack_from(b">" + tags[1:2], message, at)
        return [(TIME, stamp)] if abs(stamp) < COARSE_FLOAT32_S or tags[:2] == b",d" else []
    if address.endswith(b"/OK") and tags.startswith(b",i"):
        states = struct.unpack_from(">4i" if tags.startswith(b",iiii") else ">i", message, at)
        return [(TRACKED, bool(states[0] and states[-1]))]  # the avatar is loaded; tracking is good
    if address.endswith(b"/Pos") and re.match(rb",s[fid]{7}", tags):
        name, at = _read_text(message, at)
        key = ROOT if b"Root" in address else _KEYS.get(name.lower()) or OTHER
        numbers = np.array(struct.unpack_from(b">" + tags[2:9], message, at)).clip(-1e30, 1e30)
        return [(key, _POSE.pack(*numbers))] if key != OTHER else []
    return []


def _read_text(message: bytes, at: int) -> tuple[bytes, int]:
    end = message.index(0, at)
    return message[at:end], (end | 3) + 1


class _Avatar:
    """The latest value of each of one sender's bones, and which messages the frame in progress has had."""

    def __init__(self) -> None:
        self.bones: dict[int, bytes] = {}
        self.clock, self.tracked, self.heard, self.datagram = Clock(), True, 0.0, b""
        self.seen: set[int] = set()
        self.last: set[int] = set()
        self.whole: set[int] = set()  # what the last two frames had between them

    def pose(self) -> tuple[Array, Array]:
        sent = b"".join(map(self.bones.get, range(len(_BONES)), _UNSENT))
        poses = np.frombuffer(sent, ">f4").reshape(-1, 7)
        offsets = poses[:, :3].astype(np.float64)
        if not offsets[_SPINE:].any():  # a script that sends rotations alone
            offsets[_SPINE:] = _OFFSETS[_SPINE:]
        elif len(self.bones) < len(_BONES):
            # A bone that the avatar lacks has no length, but every body has a spine, a head and arms.
            for key in range(_SPINE, len(_BONES)):
                if key not in self.bones and (_NAMES[key] in ("Head", *_ARMS) or _SPINE not in self.bones):
                    offsets[key] = _OFFSETS[key]
        return offsets, poses[:, 3:].astype(np.float64)


class Receiver:
    """A frame ends with its time, when it has all that the last ones had, when a bone repeats, or after a pause."""

    def __init__(self, sink: Sink, name: str) -> None:
        self._name, self._people, self._seats = name, People(sink), Seats()
        self._avatars: defaultdict[int, _Avatar] = defaultdict(_Avatar)

    def feed(self, data: bytes, sender: Address, now: float) -> None:
        if not (messages := decode(data)):
            return
        seat = self._seats.of(sender, now)
        avatar = self._avatars[seat]
        if avatar.bones and now - avatar.heard > GONE_S:
            avatar = self._avatars[seat] = _Avatar()
        if data == avatar.datagram and now - avatar.heard < SAME_MOMENT_S:  # sent twice, which is no new frame
            return
        avatar.datagram, time_first = data, _time_opens(messages)
        for key, value in messages:
            if key == TRACKED:
                avatar.tracked = value
            elif key == TIME:
                if time_first or TIME in avatar.seen:
                    self._close(seat)
                avatar.clock.set(value, now)
                avatar.seen.add(TIME)
                avatar.heard = now
                self._close(seat)
            else:
                if key in avatar.seen:
                    self._close(seat)
                avatar.bones[key], avatar.heard = value, now
                avatar.seen.add(key)
        if avatar.whole and avatar.seen >= avatar.whole:
            self._close(seat)

    def flush(self, now: float) -> None:
        for seat, avatar in self._avatars.items():
            if avatar.seen and now - avatar.heard > PAUSE_S:
                self._close(seat)

    def _close(self, seat: int) -> None:
        avatar = self._avatars[seat]
        if max(avatar.seen, default=ROOT) <= ROOT:  # no bone yet: the time or root belongs to the frame to come
            return
        avatar.whole, avatar.last, avatar.seen = avatar.seen | avatar.last, avatar.seen, set()
        if avatar.tracked:
            self._people.show(seat, self._name, RIG, avatar.clock.read(avatar.heard), avatar.pose())


def _time_opens(messages: list[tuple[int, Any]]) -> bool:
    """SlimeVR sends the time before a frame's bones, VirtualMotionCapture after them."""
    keys = [key for key, _ in messages if key == TIME or key > ROOT]
    return bool(keys) and keys[0] == TIME != keys[-1]


async def listen(source: Source, sink: Sink) -> None:
    source.allow("interface")
    receiver = Receiver(sink, f"vmc-{source.url.port or PORT}")

    async def watch() -> None:
        while True:
            await asyncio.sleep(PAUSE_S / 2)
            receiver.flush(time.perf_counter())

    await together(listen_udp(source, sink, PORT, receiver), watch())
