"""Listening to a source for a while, to say what arrives."""

import asyncio
import contextlib
import ipaddress
import logging
import time
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from agent import loop
from agent.errors import MessageError, UserError
from agent.messages.wire import pack
from agent.motion.skeleton import Motion
from agent.streams.names import Roster
from agent.streams.sources import Source

log = logging.getLogger(__name__)

MAX_SUBJECTS, MAX_FRAMES, MAX_REASONS = 64, 200_000, 8
_RECEIVING_SCHEMES = ("vmc", "xsens", "rokoko", "mocopi", "axis+udp")


@dataclass
class Heard:
    """One subject's frames, and when each came."""

    frames: list[Motion] = field(default_factory=list)
    arrivals: list[float] = field(default_factory=list)


class Survey:
    """A sink that keeps what it is given, up to a limit."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.packets = self.frames = 0
        self.subjects: dict[str, Heard] = {}
        self.rejected: Counter[str] = Counter()
        self._roster = Roster()
        self._start = time.perf_counter()
        self._capture: BinaryIO | None = None

    def packet(self, data: bytes) -> None:
        self.packets += 1
        self._save((time.perf_counter() - self._start, data))

    def frame(self, motion: Motion, body: Hashable = None) -> None:
        try:
            wanted = self.source.subject or motion.subject
            motion.subject = self._roster.holder((motion.subject, body), wanted, time.perf_counter()).name
        except MessageError as error:
            self.reject(str(error))
            return
        self.frames += 1
        if self.frames <= MAX_FRAMES and (motion.subject in self.subjects or len(self.subjects) < MAX_SUBJECTS):
            heard = self.subjects.setdefault(motion.subject, Heard())
            heard.frames.append(motion)
            heard.arrivals.append(time.perf_counter())

    def reject(self, reason: str) -> None:
        self.rejected[reason if reason in self.rejected or len(self.rejected) < MAX_REASONS else "other reasons"] += 1

    warn = reject

    def recover(self) -> None:
        """What went wrong earlier is still worth reporting."""

    def shed(self, count: int) -> None:
        self.rejected["arrived faster than it could be read"] += count

    def run(self, seconds: float, capture: Path | None = None) -> None:
        """Listens for `seconds`, or until Ctrl-C. `capture` gets a msgpack header, then [seconds, bytes] per packet."""
        try:
            self._capture = capture.open("xb", buffering=0) if capture else None
        except OSError as error:
            raise UserError(f"cannot write {capture} ({error.strerror}): choose a new file") from None
        try:
            with self._capture or contextlib.nullcontext(), contextlib.suppress(TimeoutError, KeyboardInterrupt):
                self._save({"format": "gesture-agent packets", "version": 1, "source": str(self.source)})
                loop.run(self._listen(seconds))
        finally:
            if capture and not self.packets:
                capture.unlink()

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

    def _save(self, entry: object) -> None:
        if self._capture:
            try:
                self._capture.write(pack(entry))
            except OSError as error:
                raise UserError(f"cannot write {self._capture.name} ({error.strerror}): free some space") from None


def _is_loopback(host: str | None) -> bool:
    try:
        return host in (None, "localhost") or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
