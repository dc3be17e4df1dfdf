"""Listening to a source for a while, to say what arrives."""

import asyncio
import contextlib
import ipaddress
import logging
import time
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agent import loop
from agent.errors import MessageError
from agent.motion.skeleton import Motion
from agent.streams import frame_source
from agent.streams.capture import CaptureWriter
from agent.streams.names import NameRegistry
from agent.streams.sources import Source
from agent.streams.trackers import sockets

log = logging.getLogger(__name__)

MAX_SUBJECTS, MAX_FRAMES, MAX_REASONS = 64, 200_000, 8
_RECEIVING_SCHEMES = ("vmc", "xsens", "rokoko", "mocopi", "axis+udp")


@dataclass
class Heard:
    """Holds one subject's frames, and when each came."""

    frames: list[Motion] = field(default_factory=list)
    arrivals: list[float] = field(default_factory=list)


class Survey:
    """A sink that keeps what it is given, up to a limit."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.packets = self.frames = 0
        self.subjects: dict[str, Heard] = {}
        self.rejected: Counter[str] = Counter()
        self._names = NameRegistry()
        self._start = time.perf_counter()
        self._capture: CaptureWriter | None = None
        self._captured_s: float | None = None  # the time of the packet that is being replayed

    def packet(self, data: bytes) -> None:
        self.packets += 1
        if self._capture:
            self._capture.write(self._now(), data)

    def frame(self, motion: Motion, body: Hashable = None) -> None:
        try:
            wanted = self.source.subject or motion.subject
            motion.subject = self._names.holder((motion.subject, body), wanted, self._now()).name
        except MessageError as error:
            self.reject(str(error))
            return
        self.frames += 1
        if self.frames <= MAX_FRAMES and (motion.subject in self.subjects or len(self.subjects) < MAX_SUBJECTS):
            heard = self.subjects.setdefault(motion.subject, Heard())
            heard.frames.append(motion)
            heard.arrivals.append(self._now())

    def reject(self, reason: str) -> None:
        self.rejected[reason if reason in self.rejected or len(self.rejected) < MAX_REASONS else "other reasons"] += 1

    warn = reject

    def recover(self) -> None:
        """What went wrong earlier is still worth reporting."""

    def shed(self, count: int) -> None:
        self.rejected["arrived faster than it could be read"] += count

    def run(self, seconds: float, capture: Path | None = None) -> None:
        """Listens for `seconds`, or until Ctrl-C. The packets go to `capture` too."""
        with contextlib.ExitStack() as stack, contextlib.suppress(TimeoutError, KeyboardInterrupt):
            if capture:
                self._capture = stack.enter_context(contextlib.closing(CaptureWriter(capture, self.source)))
            loop.run(self._listen(seconds))

    def replay(self, packets: Iterable[tuple[float, bytes]]) -> None:
        """Takes captured packets as if they arrived at their times, all from one sender."""
        make_receiver = getattr(self.source.module, "receiver", None)
        receiver = make_receiver(self.source, self) if make_receiver else None
        for seconds, data in packets:
            self._captured_s = seconds
            if receiver:
                with contextlib.suppress(ConnectionError):  # a live listener would connect again
                    sockets.deliver(receiver, self, data, (sockets.LOOPBACK, 0), seconds)
            else:
                frame_source.deliver(data, self)

    def _now(self) -> float:
        return time.perf_counter() - self._start if self._captured_s is None else self._captured_s

    async def _listen(self, seconds: float) -> None:
        listener = asyncio.create_task(self.source.listen(self))
        await asyncio.wait([listener], timeout=0.01)  # its start may compile kernels, which is not listening time
        if not listener.done():
            log.info("listening to %s for %g s", self.source, seconds)
        await asyncio.wait_for(listener, seconds)

    def silence(self) -> Iterator[str]:
        """The likely reasons why no frame came."""
        url = self.source.url
        if self.packets:
            yield "Packets arrive, but none makes a whole upper body. Is someone tracked, and is this their protocol?"
        yield self.source.advice
        if not self.packets and url.scheme in _RECEIVING_SCHEMES and _is_loopback(url.hostname):
            anywhere = url._replace(netloc=f"0.0.0.0:{url.port}" if url.port else "0.0.0.0").geturl()
            yield f"This address hears only this computer. For a tracker on another one, use {anywhere}."
        if not self.packets:
            yield "Check the address and port, that both computers are on one network, and the firewall."


def _is_loopback(host: str | None) -> bool:
    try:
        return host in (None, "localhost") or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
