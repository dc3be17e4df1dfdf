"""Skeletons from Qualisys Track Manager's real-time protocol, over TCP."""

import struct
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from agent.errors import MessageError
from agent.motion.rigs.mapping import Choices
from agent.motion.rigs.space import AXES
from agent.streams.sources import Sink, Source
from agent.streams.trackers.bodies import MAX_IN_PACKET, Bodies, TrackerRig
from agent.streams.trackers.listed_skeleton import Bone, ListedSkeleton
from agent.streams.trackers.senders import Clock
from agent.streams.trackers.settings import mapping
from agent.streams.trackers.sockets import RETRY_S, Address, listen_tcp, refusing

PORT = 22223
SILENT = "In QTM, start a preview or a playback with real-time output, with skeleton solving on for real time."

ERROR, COMMAND, XML, DATA, EVENT = 0, 1, 2, 3, 6
MAX_PACKET_BYTES = 4 << 20
SEGMENT = np.dtype([("id", "<u4"), ("position", "<f4", 3), ("rotation", "<f4", 4)])
_SKELETONS = 18  # the component's type
_PAIR = struct.Struct("<II")


def decode(body: bytes) -> tuple[float, list[NDArray[Any]]]:
    """A data packet's time, and each skeleton's SEGMENT records."""
    skeletons = []
    with refusing("QTM data packet"):
        microseconds, _, components = struct.unpack_from("<qII", body)
        start = 16
        for _ in range(components):
            size, kind = _PAIR.unpack_from(body, start)
            if size < _PAIR.size:
                raise ValueError
            if kind == _SKELETONS:
                at = start + 12
                for _ in range(struct.unpack_from("<I", body, start + 8)[0]):
                    skeletons.append(np.frombuffer(body, SEGMENT, struct.unpack_from("<I", body, at)[0], at + 4))
                    at += 4 + skeletons[-1].nbytes
                    if len(skeletons) > MAX_IN_PACKET:
                        raise MessageError(f"QTM sends more than the limit of {MAX_IN_PACKET} skeletons")
            start += size
    return microseconds / 1e6, skeletons


def decode_parameters(body: bytes) -> tuple[str | None, list[tuple[str, list[Bone]]]]:
    """The up axis, and each skeleton's name and segments, in the order of the data packets."""
    try:
        root = ElementTree.fromstring(body.rstrip(b"\0"))
        skeletons = []
        for skeleton in root.findall("Skeletons/Skeleton")[:MAX_IN_PACKET]:
            segments = list(skeleton.iter("Segment"))
            nested = {child: segment.attrib["ID"] for segment in segments for child in segment}
            bones = [Bone(s.get("Name", ""), int(s.attrib["ID"]), int(nested.get(s, -1))) for s in segments]
            skeletons.append((skeleton.get("Name", ""), bones))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise MessageError(f"QTM's skeleton parameters cannot be read ({error})") from None
    up = (root.findtext(".//AxisUpwards") or "").strip()
    return up if up in AXES else None, skeletons


class Receiver:
    """One connection. QTM answers commands in order, so each answer prompts the next command."""

    def __init__(self, sink: Sink, bodies: Bodies, send: Callable[[bytes], None], choices: Choices = ()) -> None:
        self._sink, self._bodies, self._send, self._choices = sink, bodies, send, choices
        self._described: list[tuple[str, ListedSkeleton]] = []
        self._unread, self._clock = bytearray(), Clock()
        self._asked: float | None = None
        self._lost = False
        self._command("version 1.25")

    def feed(self, data: bytes, sender: Address, now: float) -> None:
        if self._lost:
            raise ConnectionError  # the packets' boundaries are gone, and only a new connection finds them
        self._unread += data
        while len(self._unread) >= _PAIR.size:
            size, kind = _PAIR.unpack_from(self._unread)
            if not _PAIR.size <= size <= MAX_PACKET_BYTES:
                self._lost = True
                raise MessageError(f"not QTM's little-endian protocol: connect to its port {PORT}")
            if len(self._unread) < size:
                return
            body = bytes(self._unread[_PAIR.size : size])
            del self._unread[:size]
            try:
                self._handle(kind, body, now)
            except MessageError as error:
                self._sink.reject(str(error))

    def _handle(self, kind: int, body: bytes, now: float) -> None:
        if kind == DATA:
            stamp, skeletons = decode(body)
            if len(skeletons) != len(self._described):  # they have no ids, so who is who is no longer known
                if self._asked is None or now - self._asked > RETRY_S:
                    self._ask(now)
                return
            t = self._clock.time(stamp, now)
            for key, ((name, bones), segments) in enumerate(zip(self._described, skeletons, strict=True)):
                if len(segments):
                    pose = bones.pose(segments["id"], segments["position"], segments["rotation"])
                    namesakes = [other for other, _ in self._described[:key]].count(name)
                    self._bodies.show((name, namesakes), name or "qualisys", bones.rig, t, pose)
        elif kind == XML:
            up, described = decode_parameters(body)
            rig = TrackerRig((), (), False, self._choices, up)
            self._described = [(name, ListedSkeleton(rig, bones)) for name, bones in described]
            self._command("streamframes allframes skeleton:global")
        elif kind == ERROR:
            raise MessageError(f"QTM says: {body[:200].decode(errors='replace').strip(chr(0))}")
        elif self._asked is None:
            if kind == COMMAND and not body.startswith(b"QTM RT Interface"):  # the answer to `version`
                self._ask(now)
        elif kind == EVENT:  # a new measurement or file may have other skeletons
            self._ask(now)

    def _ask(self, now: float) -> None:
        self._asked = now
        self._command("getparameters skeleton 3d")

    def _command(self, text: str) -> None:
        self._send(_PAIR.pack(_PAIR.size + len(text) + 1, COMMAND) + text.encode() + b"\0")


def receiver(source: Source, sink: Sink) -> Receiver:
    """For captured packets, which need no asking."""
    return Receiver(sink, Bodies(sink), lambda _: None, mapping(source))


async def listen(source: Source, sink: Sink) -> None:
    source.allow("mapping")
    bodies, choices = Bodies(sink), mapping(source)
    await listen_tcp(source, sink, PORT, lambda send: Receiver(sink, bodies, send, choices))
