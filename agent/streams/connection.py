"""A client's two sockets. Nothing here blocks: each operation is a generator that yields what it waits for."""

import itertools
import logging
import math
import time
from collections.abc import Generator, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import Any, NamedTuple, TypeVar

import msgspec
import zmq

from agent.errors import MessageError, UserError
from agent.messages.commands import Command, plain
from agent.messages.schema import OUTPUTS
from agent.messages.wire import MAX_OUTPUT_BYTES, Decoder, Error, Output
from agent.streams.zeromq import NOW, Socket, open_socket, send

log = logging.getLogger(__name__)


class Wait(NamedTuple):
    """There is nothing to do until the socket has one of these events, or until the deadline."""

    socket: Socket
    events: int
    deadline: float  # on the clock of `time.monotonic`


Result = TypeVar("Result")
Steps = Generator[Wait, None, Result]

_READABLE, _EITHER = int(zmq.POLLIN), int(zmq.POLLIN | zmq.POLLOUT)
_DECODERS = {topic.encode(): Decoder(kind, MAX_OUTPUT_BYTES) for topic, kind in OUTPUTS.items()}
_decode_reply: Decoder[Output] = Decoder(reduce(or_, OUTPUTS.values()), MAX_OUTPUT_BYTES)


class Connection:
    """Several commands may wait for their replies at once, and they reach the agent in the order of asking."""

    def __init__(self, topics: Sequence[str], publish: str, requests: str) -> None:
        if unknown := [topic for topic in topics if topic not in OUTPUTS]:
            raise UserError(f"there is no topic {unknown[0]!r}: choose from {', '.join(OUTPUTS)}")
        self._requests = requests
        self._numbers = itertools.count()
        self._unsent: dict[bytes, bytes] = {}  # commands by their numbers, which the agent's replies repeat
        self._replies: dict[bytes, bytes | None] = {}  # for each command that is waited for
        self._subscriber = open_socket(zmq.SUB, *([publish] if topics else []))
        self._sockets = [self._subscriber]
        for topic in topics:
            self._subscriber.subscribe(topic)

    def ask(self, command: Command | dict[str, Any], timeout_s: float) -> Steps[Output]:
        """The agent's reply. A command that nobody waits for any more is never sent."""
        number, deadline = b"%d" % next(self._numbers), time.monotonic() + timeout_s
        self._refuse_if_closed()
        self._unsent[number], self._replies[number] = _encode(command), None
        try:
            while (payload := self._replies[number]) is None:
                if time.monotonic() >= deadline:
                    raise TimeoutError(f"no agent answered on {self._requests}: start `gesture-agent run`")
                self._send_commands()
                yield Wait(self._requester, _EITHER if self._unsent else _READABLE, deadline)
                self._refuse_if_closed()
                self._read_replies(number)
        finally:
            self._unsent.pop(number, None)
            del self._replies[number]
        reply = _decode_reply(payload)
        if isinstance(reply, Error):
            raise MessageError(reply.message, reply.code)
        return reply

    def receive(self, timeout_s: float | None) -> Steps[Output | None]:
        """The next published message, or None once the time is up or the connection is closed."""
        deadline = math.inf if timeout_s is None else time.monotonic() + timeout_s
        while not self._subscriber.closed:
            if parts := _take(self._subscriber):
                if message := _decode(parts):
                    return message
            elif time.monotonic() >= deadline:
                break
            yield Wait(self._subscriber, _READABLE, deadline)
        return None

    def newest(self, timeout_s: float | None) -> Steps[Output | None]:
        message = yield from self.receive(timeout_s)
        while message and (newer := (yield from self.receive(0))):
            message = newer
            yield Wait(self._subscriber, _READABLE, 0)  # a long backlog must not hold up an event loop
        return message

    def close(self) -> None:
        for socket in self._sockets:
            socket.close()

    @cached_property
    def _requester(self) -> Socket:
        """It takes a command only while an agent is connected, so one that starts later gets no stale commands."""
        self._sockets.append(open_socket(zmq.DEALER, self._requests, immediate=True))
        return self._sockets[-1]

    def _refuse_if_closed(self) -> None:
        if self._subscriber.closed:
            raise UserError("this client is closed")

    def _send_commands(self) -> None:
        for number, payload in list(self._unsent.items()):
            try:
                send(self._requester, [number, b""], payload)
            except zmq.Again:
                return
            del self._unsent[number]

    def _read_replies(self, until: bytes) -> None:
        while self._replies[until] is None and (parts := _take(self._requester)):
            if parts[0] in self._replies:
                self._replies[parts[0]] = parts[-1]


def _take(socket: Socket) -> list[bytes] | None:
    try:
        return socket.recv_multipart(NOW)
    except zmq.Again:
        return None


def _encode(command: Command | dict[str, Any]) -> bytes:
    try:
        return msgspec.msgpack.encode(command, enc_hook=plain)
    except (UnicodeEncodeError, OverflowError) as error:
        raise MessageError(f"the message cannot be sent: {error}") from None


def _decode(parts: list[bytes]) -> Output | None:
    """A newer agent's new topics are passed over, and so is a damaged message."""
    try:
        return _DECODERS[parts[0]](parts[-1]) if parts[0] in _DECODERS else None
    except MessageError as error:
        log.warning("skipped a `%s` message: %s", parts[0].decode(), error)
        return None
