"""ZeroMQ sockets, read straight from the event loop."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import cast

import zmq

from agent.config import FRAMES
from agent.errors import UserError
from agent.streams.curve import secure

MAX_UNREAD = 10_000  # messages held for each peer, beyond which a peer that does not read loses the newer ones
MAX_WIRE_BYTES = 64 << 20  # a bound socket hangs up on more; anything over the message limit is refused anyway
MAX_BEHIND_S = 0.5

Socket = zmq.Socket[bytes]

# Plain integers: pyzmq's enums cost a microsecond each time that they are combined or compared.
NOW, MORE = int(zmq.DONTWAIT), int(zmq.DONTWAIT | zmq.SNDMORE)
_EVENTS, _READABLE = int(zmq.EVENTS), int(zmq.POLLIN)
_TURN = 256  # messages read before other work gets its turn


def open_socket(kind: int, *endpoints: str, bind: bool = False) -> Socket:
    """A socket that binds or connects. An endpoint with a leading `@` always binds."""
    socket: Socket = zmq.Context.instance().socket(kind)
    socket.linger, socket.sndhwm = 0, MAX_UNREAD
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
    """Where a local client reaches the endpoint that was bound last."""
    return socket.getsockopt_string(zmq.LAST_ENDPOINT).replace("0.0.0.0", "127.0.0.1")


def send(socket: Socket, head: list[bytes], payload: bytes) -> None:
    """One message: a topic or an envelope, then the payload. It never blocks."""
    for part in head:
        socket.send(part, MORE)
    socket.send(payload, NOW)


async def read_forever(
    socket: Socket, handle: Callable[[list[bytes], bytes], None], shed: Callable[[int], None] | None = None
) -> None:
    """Call `handle` with each message's leading parts and its last one, until cancelled; then close the socket.

    With `shed`, a socket that has not been empty for MAX_BEHIND_S skips to its newest messages, and counts the rest.
    """
    loop = asyncio.get_running_loop()
    failed: asyncio.Future[None] = loop.create_future()
    behind_since: float | None = None
    again: asyncio.Handle | None = None
    receive, option = socket.recv, socket.get

    def waiting(most: int) -> Iterator[tuple[list[bytes], bytes]]:
        for _ in range(most):
            if not cast(int, option(_EVENTS)) & _READABLE:
                return
            head, part = [], receive(NOW, False)
            while part.more:
                head.append(part.bytes)
                part = receive(NOW, False)
            yield head, part.bytes

    def read() -> None:
        nonlocal behind_since, again
        if again:
            again.cancel()
        try:
            if shed and behind_since and time.monotonic() - behind_since > MAX_BEHIND_S:
                newest = deque(enumerate(waiting(MAX_UNREAD)), _TURN)
                shed(newest[0][0] if newest else 0)
                for _, message in newest:
                    handle(*message)
            else:
                for message in waiting(_TURN):
                    handle(*message)
            # The descriptor signals only a change, so reading must go on until the socket is empty.
            if cast(int, option(_EVENTS)) & _READABLE:
                behind_since, again = behind_since or time.monotonic(), loop.call_soon(read)
            else:
                behind_since = again = None
        except Exception as error:
            if not failed.done():
                failed.set_exception(error)

    with socket:
        loop.add_reader(descriptor := socket.fileno(), read)
        try:
            read()
            await failed
        finally:
            loop.remove_reader(descriptor)
            if again:
                again.cancel()


def free_endpoint(preferred: str = "tcp://127.0.0.1:*") -> str:
    """`preferred` if nothing is bound to it, else a loopback endpoint that is free."""
    with zmq.Context() as context, context.socket(zmq.PUB) as probe:
        try:
            probe.bind(preferred)
        except zmq.ZMQError:
            probe.bind("tcp://127.0.0.1:*")
        return bound_endpoint(probe)
