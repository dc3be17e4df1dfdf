"""ZeroMQ sockets, read straight from the event loop."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import cast

import zmq

from agent.config import FRAMES
from agent.errors import UserError
from agent.streams.curve import secure

MAX_UNREAD = 10_000  # messages held for each peer, beyond which a peer that does not read loses the newer ones
MAX_WIRE_BYTES = 64 << 20  # a bound socket hangs up on more; anything over the message limit is refused anyway
MAX_BEHIND_S = 0.5

Socket = zmq.Socket[bytes]
Parts = tuple[list[bytes], bytes]  # of a message: its topic or envelope, and its payload
Handle = Callable[[list[bytes], bytes], None]

# Plain integers: pyzmq's enums cost a microsecond each time that they are combined or compared.
NOW, MORE = int(zmq.DONTWAIT), int(zmq.DONTWAIT | zmq.SNDMORE)
_EVENTS, _READABLE = int(zmq.EVENTS), int(zmq.POLLIN)
_BATCH = 256  # messages that are read before the loop may do other work


def open_socket(kind: int, *endpoints: str, bind: bool = False, immediate: bool = False) -> Socket:
    """Opens a socket that binds or connects. An endpoint with a leading `@` always binds.

    An `immediate` socket queues messages only while it has a peer.
    """
    socket: Socket = zmq.Context.instance().socket(kind)
    socket.linger, socket.sndhwm = 0, MAX_UNREAD
    socket.immediate = immediate
    for endpoint in endpoints:
        binds = bind or endpoint.startswith("@")
        secure(socket, server=binds)
        try:
            if binds:
                socket.maxmsgsize = MAX_WIRE_BYTES  # not when connecting: ZeroMQ would never reconnect
                socket.bind(endpoint.removeprefix("@").replace("://localhost:", "://127.0.0.1:"))
            else:
                socket.connect(endpoint)
        except zmq.ZMQError as error:
            socket.close()
            in_use = error.errno == zmq.EADDRINUSE
            fix = "stop what uses it or choose another port" if in_use else f"write it like {FRAMES}"
            raise UserError(f"cannot open {endpoint} ({zmq.strerror(error.errno or 0)}): {fix}") from None
    return socket


def bound_endpoint(socket: Socket) -> str:
    """Gives where a local client reaches the endpoint that was bound last."""
    return socket.getsockopt_string(zmq.LAST_ENDPOINT).replace("0.0.0.0", "127.0.0.1")


def send(socket: Socket, head: list[bytes], payload: bytes) -> None:
    """Sends one message: a topic or an envelope, then the payload. It never blocks."""
    for part in head:
        socket.send(part, MORE)
    socket.send(payload, NOW)


class Inbox:
    """Calls `handle` with the leading parts and the last one of each message that a socket receives.

    With `shed`, a socket that has not been empty for MAX_BEHIND_S skips to its newest messages, and counts the rest.
    """

    def __init__(self, socket: Socket, handle: Handle, shed: Callable[[int], None] | None = None) -> None:
        self._socket, self._handle, self._shed = socket, handle, shed
        self._loop = asyncio.get_running_loop()
        self._failed: asyncio.Future[None] = self._loop.create_future()
        self._behind_since: float | None = None
        self._next_read: asyncio.Handle | None = None
        self._reading = False

    async def run(self) -> None:
        """Reads until it is cancelled, and then closes the socket."""
        with self._socket:
            self._loop.add_reader(descriptor := self._socket.fileno(), self._read)
            try:
                self._read()
                await self._failed
            finally:
                self._loop.remove_reader(descriptor)
                if self._next_read:
                    self._next_read.cancel()

    def reply(self, envelope: list[bytes], payload: bytes) -> None:
        """Sending swallows the descriptor's signal of any message that has just come, so a read must follow it."""
        if self._socket.closed:
            return
        send(self._socket, envelope, payload)
        if not self._reading and not self._next_read:
            self._next_read = self._loop.call_soon(self._read)

    def _read(self) -> None:
        if self._next_read:
            self._next_read.cancel()
        self._next_read, self._reading = None, True
        try:
            for message in self._next_batch():
                self._handle(*message)
            # The descriptor signals only a change, so reading must go on until the socket is empty.
            if self._is_readable():
                self._behind_since = self._behind_since or time.monotonic()
                self._next_read = self._loop.call_soon(self._read)
            else:
                self._behind_since = None
        except Exception as error:
            if not self._failed.done():
                self._failed.set_exception(error)
        self._reading = False

    def _next_batch(self) -> Iterable[Parts]:
        """Gives the messages to handle before the loop may do other work."""
        if not (self._shed and self._behind_since and time.monotonic() - self._behind_since > MAX_BEHIND_S):
            return self._waiting(_BATCH)
        newest = deque(enumerate(self._waiting(MAX_UNREAD)), _BATCH)
        self._shed(newest[0][0] if newest else 0)
        return [message for _, message in newest]

    def _waiting(self, most: int) -> Iterator[Parts]:
        for _ in range(most):
            if not self._is_readable():
                return
            head, part = [], self._socket.recv(NOW, False)
            while part.more:
                head.append(part.bytes)
                part = self._socket.recv(NOW, False)
            yield head, part.bytes

    def _is_readable(self) -> bool:
        return bool(cast(int, self._socket.get(_EVENTS)) & _READABLE)


async def read_forever(socket: Socket, handle: Handle, shed: Callable[[int], None] | None = None) -> None:
    """Runs an inbox for a socket that sends nothing."""
    await Inbox(socket, handle, shed).run()


def free_endpoint(preferred: str = "tcp://127.0.0.1:*") -> str:
    """Gives `preferred` if nothing is bound to it, else a loopback endpoint that is free."""
    with zmq.Context() as context, context.socket(zmq.PUB) as probe:
        try:
            probe.bind(preferred)
        except zmq.ZMQError:
            probe.bind("tcp://127.0.0.1:*")
        return bound_endpoint(probe)
