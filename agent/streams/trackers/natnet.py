"""A client of OptiTrack's Motive, in unicast or multicast as Motive is set."""

import asyncio
import contextlib
import math
import socket
import time
from collections.abc import Callable
from dataclasses import dataclass

from agent.errors import MessageError
from agent.motion.rigs.mapping import Choices
from agent.streams.sources import Sink, Source
from agent.streams.trackers import natnet_packets as packets
from agent.streams.trackers.bodies import FACING_Z, Bodies, TrackerRig
from agent.streams.trackers.listed_skeleton import Bone, ListedSkeleton
from agent.streams.trackers.senders import Clock
from agent.streams.trackers.settings import mapping, up_axis
from agent.streams.trackers.sockets import RETRY_S, Address, bind_udp, deliver, read_datagrams, resolve, together

PORT = 1510
SILENT = (
    "In Motive's Streaming settings, enable NatNet and Skeletons, and set Local Interface to the address in the URL. "
    "If Motive answers but no frames come, choose Unicast, or name this computer's address with ?interface=."
)
_SILENCE_S = 1.0


@dataclass
class _Person:
    name: str
    bones: ListedSkeleton
    flagged: bool = False  # some Motive versions never set the bones' tracked flag


class Receiver:
    """Frames carry no version and no names, so it asks for those until it has them, and again when they may change."""

    def __init__(self, sink: Sink, send: Callable[[bytes], None], up: str | None = None, choices: Choices = ()) -> None:
        self.server: packets.Server | None = None
        self._sink, self._send = sink, send
        self._rig = TrackerRig((), (), None, choices, up, usual_heads={"+Y": FACING_Z})
        self._bodies, self._clock = Bodies(sink), Clock()
        self._described: dict[int, _Person] = {}
        self._heard = self._asked = -math.inf
        self._stale = self._frames_only = self._had_skeletons = False

    def tick(self, now: float) -> None:
        """Call it about twice a second."""
        if not self.server or now - self._heard > _SILENCE_S:
            self._send(packets.encode(packets.CONNECT))
        elif not self.server.group:
            self._send(packets.encode(packets.KEEP_ALIVE))
        if self._stale:
            self._ask(now)
        if self._frames_only and not self._had_skeletons:
            self._sink.reject("Motive's frames hold no skeleton: enable Skeletons in its Streaming settings")
        self._frames_only = False

    def feed(self, data: bytes, sender: Address, now: float) -> None:
        message, payload = packets.split(data)
        if message == packets.SERVER_INFO:
            self.server, self._asked = packets.decode_server(payload), -math.inf
            self._ask(now)
        elif self.server and message == packets.DESCRIPTIONS:
            self._describe(packets.decode_descriptions(payload, self.server.version))
        elif self.server and message == packets.FRAME:
            self._show(packets.decode_frame(payload, self.server.version), now)
            self._heard = now  # frames that cannot be read count as silence: the version may have changed

    def _ask(self, now: float) -> None:
        self._stale = True
        if now - self._asked > RETRY_S / 2:
            self._asked = now
            self._send(packets.encode(packets.REQUEST_DESCRIPTIONS))

    def _describe(self, skeletons: dict[int, tuple[str, list[Bone]]]) -> None:
        before, self._described, self._stale = self._described, {}, False
        for key, (name, bones) in skeletons.items():
            try:
                flagged = key in before and before[key].flagged
                self._described[key] = _Person(name or f"natnet-{key}", ListedSkeleton(self._rig, bones), flagged)
            except MessageError as error:
                self._sink.reject(f"{name}: {error}")

    def _show(self, frame: packets.SceneFrame, now: float) -> None:
        t = self._clock.time(frame.t, now)
        self._frames_only, self._had_skeletons = True, self._had_skeletons or bool(frame.skeletons)
        if frame.assets_changed:
            self._ask(now)
        for key, bones in frame.skeletons.items():
            if not (person := self._described.get(key)):
                self._ask(now)
            elif len(bones):
                tracked = bones["flags"] & 1
                person.flagged = person.flagged or bool(tracked.any())
                seen = bones if not person.flagged or tracked.all() else bones[tracked > 0]
                pose = person.bones.pose(seen["id"] & 0xFFFF, seen["position"], seen["rotation"])
                self._bodies.show(key, person.name, person.bones.rig, t, pose)


def receiver(source: Source, sink: Sink) -> Receiver:
    """For captured packets, which need no asking."""
    return Receiver(sink, lambda _: None, up_axis(source), mapping(source))


async def listen(source: Source, sink: Sink) -> None:
    source.allow("interface", "up", "mapping")
    up, choices = up_axis(source), mapping(source)
    motive = (await resolve(source.url.hostname, socket.AF_INET), source.url.port or PORT)
    named = source.options.get("interface")
    interface = await resolve(named, socket.AF_INET) if named else await _facing(motive)

    with bind_udp(interface, 0) as commands:

        def send(data: bytes) -> None:
            with contextlib.suppress(OSError):  # the network may come back; the next tick tries again
                commands.sendto(data, motive)

        own = Receiver(sink, send, up, choices)
        answered = asyncio.Event()

        def handle(data: bytes, sender: Address) -> None:
            if sender[0] in (motive[0], interface):  # another Motive may use the same group
                server = own.server
                deliver(own, sink, data, sender)
                if own.server != server:
                    answered.set()

        async def keep_asking() -> None:
            while True:
                own.tick(time.perf_counter())
                await asyncio.sleep(RETRY_S)

        async def follow_group() -> None:
            while True:
                answered.clear()
                if own.server and own.server.group:
                    with bind_udp(*own.server.group, interface) as frames:
                        await together(read_datagrams(frames, handle), answered.wait())
                await answered.wait()

        await together(read_datagrams(commands, handle), keep_asking(), follow_group())


async def _facing(server: Address) -> str:
    """This computer's address on the way to the server, once there is a way. Nothing is sent."""
    while True:
        with socket.socket(type=socket.SOCK_DGRAM) as probe, contextlib.suppress(OSError):
            probe.connect(server)
            return str(probe.getsockname()[0])
        await asyncio.sleep(RETRY_S)
