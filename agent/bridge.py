"""Subscribers that drive an animation engine, each in a process of its own."""

import asyncio
import contextlib
import logging
import socket
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np

from agent.animation.animator import Animator
from agent.animation.bml import stop_block, to_bml, xml_id
from agent.animation.handshapes import Handshapes
from agent.animation.poses import add_sway
from agent.animation.rig import FPS
from agent.animation.vmc import to_packets
from agent.errors import MessageError, UserError
from agent.messages.gestures import Cancelled, Gesture
from agent.messages.wire import Id
from agent.streams.client import Client

log = logging.getLogger(__name__)

DEFAULT_PORTS = {"vmc": 39539, "bml": 7500}
OPTIONS = {"vmc": (), "bml": ("feedback", "handshapes")}
RETRY_S = 0.5
MAX_UNSENT_BYTES = 1 << 20

Address = tuple[str, int]


def bridge(url: str, publish: str, model: Path | None = None) -> None:
    """Drive the engine at `url` with what the agent publishes, until interrupted."""
    scheme, _, rest = url.strip().partition("://")
    if (scheme := scheme.lower()) not in DEFAULT_PORTS:
        raise UserError(f"unknown engine {url!r}: write vmc://127.0.0.1:39539 or bml://127.0.0.1:7500")
    place, _, query = rest.partition("?")
    engine, options = _address(place, DEFAULT_PORTS[scheme]), dict(parse_qsl(query, keep_blank_values=True))
    if unknown := options.keys() - OPTIONS[scheme]:
        raise UserError(f"{scheme}:// has no setting {min(unknown)!r}: it takes {', '.join(OPTIONS[scheme]) or 'none'}")
    if options.get("handshapes", "asap") not in ("asap", "murml"):
        raise UserError("?handshapes= names a column of fingers.csv: write asap or murml")
    handshapes = Handshapes(model)
    with Client("gesture", "cancel", publish=publish) as client:
        if scheme == "vmc":
            _stream_poses(client, Animator(handshapes), engine)
        else:
            feedback = _address(options.get("feedback", "127.0.0.1"), min(engine[1] + 1, 65535))
            link = _BmlLink(handshapes, options.get("handshapes", "asap"))
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                runner.run(link.serve(client, engine, feedback))


def _address(text: str, default_port: int) -> Address:
    """A numeric address, IPv4 where the name has one, since engines seldom listen on IPv6."""
    try:
        url = urlsplit(f"//{text}")
        found = socket.getaddrinfo(url.hostname or "", url.port or default_port)
    except (ValueError, OSError) as error:
        raise UserError(f"cannot use the address {text!r} ({error}): write it like 127.0.0.1:{default_port}") from None
    host, port, *_ = min(found, key=lambda entry: entry[0] != socket.AF_INET)[4]
    return str(host), int(port)


def _stream_poses(client: Client, animator: Animator, engine: Address) -> None:
    """Send a pose every frame, at rest too, so that a receiver may come and go."""
    with socket.socket(socket.AF_INET6 if ":" in engine[0] else socket.AF_INET, socket.SOCK_DGRAM) as sender:
        log.info("sending poses to %s:%d", *engine)
        origin, due, failing = time.perf_counter(), 0.0, False
        while True:
            message = client.receive(due - (time.perf_counter() - origin))
            now = time.perf_counter() - origin
            try:
                animator.follow(message, now)
            except MessageError as error:
                log.warning("skipped a gesture: %s", error)
            if now < due:
                continue
            due = max(due + 1 / FPS, now)
            times = np.array([now])
            try:
                for packet in to_packets(add_sway(animator.poses(times), times)[0], now):
                    sender.sendto(packet, engine)
                failing = False
            except OSError as error:
                if not failing:
                    log.warning("cannot send to %s:%d (%s); still trying", *engine, error.strerror)
                failing = True


class _BmlLink:
    """A connection to a BML realizer. A gesture that finds it down is dropped, since it would come too late."""

    def __init__(self, handshapes: Handshapes, column: str) -> None:
        self._handshapes, self._column = handshapes, column
        self._engine: asyncio.WriteTransport | None = None
        self._last_phrase: Id | None = None
        self._last_gesture: Id | None = None  # which may still be playing under later phrases that have none

    async def serve(self, client: Client, engine: Address, feedback: Address) -> None:
        async with contextlib.AsyncExitStack() as stack:
            try:  # AsapRealizer connects back, and hangs up on a client that does not listen
                server = await asyncio.get_running_loop().create_server(_Feedback, *feedback)
                stack.callback(server.close)
            except OSError as error:
                log.warning("no feedback (%s), which AsapRealizer needs: set ?feedback=ADDRESS:PORT", error.strerror)
            stack.callback(asyncio.create_task(self._stay_connected(engine)).cancel)
            async for message in client:
                name = f"bml{time.time_ns():x}{message.seq}"  # a realizer remembers the ids of earlier runs
                try:
                    if isinstance(message, Gesture):
                        handshape = getattr(self._handshapes[message.handshape], self._column)
                        self._send(to_bml(message, handshape, xml_id(name, message)))
                        self._last_phrase = message.id
                        if message.gesture:
                            self._last_gesture = message.id
                    elif isinstance(message, Cancelled) and message.id in (self._last_phrase, self._last_gesture):
                        self._send(stop_block(name))
                except MessageError as error:
                    log.warning("skipped a gesture: %s", error)

    def _send(self, block: str) -> None:
        if self._engine is None or self._engine.is_closing():
            raise MessageError("the realizer is not connected")
        if self._engine.get_write_buffer_size() > MAX_UNSENT_BYTES:
            self._engine.abort()
            raise MessageError("the realizer has stopped reading")
        self._engine.write(block.encode())

    async def _stay_connected(self, engine: Address) -> None:
        told = False
        while True:
            try:
                connecting = asyncio.get_running_loop().create_connection(_Feedback, *engine)
                self._engine, link = await asyncio.wait_for(connecting, 5)
            except OSError:
                if not told:
                    log.info("waiting for a BML realizer at %s:%d", *engine)
                told = True
            else:
                log.info("sending BML to %s:%d", *engine)
                await link.closed.wait()
                log.warning("the realizer hung up; one on another machine needs ?feedback=THIS_MACHINES_ADDRESS")
                told = False
            await asyncio.sleep(RETRY_S)


class _Feedback(asyncio.Protocol):
    """Reads whatever the realizer says, and logs its warnings."""

    def __init__(self) -> None:
        self.closed = asyncio.Event()

    def data_received(self, data: bytes) -> None:
        if (start := data.find(b"<warningFeedback")) >= 0:
            log.warning("the realizer warns: %.400r", data[start:].decode(errors="replace"))

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()
