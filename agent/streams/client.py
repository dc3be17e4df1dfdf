"""A small client of a running agent."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from functools import reduce
from operator import or_
from typing import Any, Self, TypeVar

import msgspec
import zmq

from agent.config import PUBLISH, REQUESTS
from agent.errors import MessageError, UserError
from agent.messages.commands import Command
from agent.messages.control import Configured, Marked, Marker, Taught
from agent.messages.gestures import Cancel, Cancelled, Done, Gesture, Perform, Referent, Reset
from agent.messages.schema import OUTPUTS
from agent.messages.utterances import Performance
from agent.messages.wire import MAX_OUTPUT_BYTES, Decoder, Error, Id, Output
from agent.streams.zeromq import Socket, open_socket

log = logging.getLogger(__name__)

Reply = TypeVar("Reply", bound=Output)

POLL_S = 0.2  # on Windows, Ctrl-C is noticed only between two polls
LOOK_S = 0.002
SPOKEN_PER_S = 20  # characters: a slow computer's voice takes this long over a text before the reply comes

_DECODERS = {topic.encode(): Decoder(kind, MAX_OUTPUT_BYTES) for topic, kind in OUTPUTS.items()}
_decode_reply: Decoder[Output] = Decoder(reduce(or_, OUTPUTS.values()), MAX_OUTPUT_BYTES)


class Client:
    """Hears the `topics` named, such as "emotion", and asks for gestures. Use it from one thread at a time.

    The agent may start later, or restart. A refused request raises `MessageError`, an unanswered one `TimeoutError`.
    """

    def __init__(self, *topics: str, publish: str = PUBLISH, requests: str = REQUESTS, timeout_s: float = 5) -> None:
        if unknown := [topic for topic in topics if topic not in OUTPUTS]:
            raise UserError(f"there is no topic {unknown[0]!r}: choose from {', '.join(OUTPUTS)}")
        self._requests, self._timeout_s = requests, timeout_s
        self._requester: Socket | None = None
        self._subscriber = open_socket(zmq.SUB, *([publish] if topics else []))
        for topic in topics:
            self._subscriber.subscribe(topic)

    def request(self, referent: Referent | Mapping[str, Any], **fields: Any) -> Gesture:
        """`fields` are those of a `request` message: `text`, `speaker`, `preview`, ..."""
        return self._expect(Gesture, {"type": "request", "referent": referent, **fields})

    def say(self, text: str, **fields: Any) -> Performance:
        """`fields` are those of an `utterance` message: `id`, `more`, `speaker`, `words`, ..."""
        command = {"type": "utterance", "text": text, **fields}
        return self._expect(Performance, command, self._timeout_s + len(text) / SPOKEN_PER_S)

    def perform(self, id: Id) -> Gesture | Performance:
        """Publish and remember a previewed gesture or utterance, now."""
        return self._expect((Gesture, Performance), Perform(id=id))  # type: ignore[return-value]

    def teach(self, label: str, seconds: float, subject: str | None = None) -> Taught:
        """Say that this person's last `seconds` were of the class `label`."""
        return self._expect(Taught, {"type": "teach", "subject": subject, "label": label, "seconds": seconds})

    def marker(self, text: str) -> Marked:
        return self._expect(Marked, Marker(text=text))

    def configure(self, **settings: Any) -> Configured:
        """`settings` are any of `stances`, `gestures`, `align`, `speaker`, `narration` and `greet`."""
        return self._expect(Configured, {"type": "configure", **settings})

    def cancel(self, id: Id) -> Cancelled:
        return self._expect(Cancelled, Cancel(id=id))

    def reset(self, subject: str | None = None, conversation: str | None = None) -> Done:
        return self._expect(Done, Reset(subject=subject, conversation=conversation))

    def send(self, command: Command | dict[str, Any], timeout_s: float | None = None) -> Output:
        """Send any message to the request socket, and return the reply."""
        payload = msgspec.msgpack.encode(command, enc_hook=_plain)
        socket = self._requester = self._requester or open_socket(zmq.REQ, self._requests)
        try:
            socket.send(payload)
            if not _wait(socket, time.monotonic() + (timeout_s or self._timeout_s)):
                raise TimeoutError(f"no agent answered on {self._requests}: start `gesture-agent run`")
        except BaseException:
            self._hang_up()  # or an agent that starts later would perform the stale request
            raise
        reply = _decode_reply(socket.recv())
        if isinstance(reply, Error):
            raise MessageError(reply.message, reply.code)
        return reply

    def receive(self, timeout_s: float | None = None) -> Output | None:
        """The next published message, or None if there is none in time."""
        deadline = math.inf if timeout_s is None else time.monotonic() + timeout_s
        while _wait(self._subscriber, deadline):
            if message := _decode(self._subscriber.recv_multipart()):
                return message
        return None

    def newest(self, timeout_s: float | None = None) -> Output | None:
        """As `receive`, but every older message that is waiting is dropped."""
        message = self.receive(timeout_s)
        while message and (newer := self.receive(0)):
            message = newer
        return message

    def __iter__(self) -> Iterator[Output]:
        return iter(self.receive, None)

    async def __aiter__(self) -> AsyncIterator[Output]:
        """It looks at the socket every few milliseconds, since Windows' default event loop cannot watch one."""
        while True:
            if message := self.receive(0):
                yield message
            await asyncio.sleep(0 if message else LOOK_S)

    def close(self) -> None:
        self._subscriber.close()
        self._hang_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _expect(
        self,
        kind: type[Reply] | tuple[type[Reply], ...],
        command: Command | dict[str, Any],
        timeout_s: float | None = None,
    ) -> Reply:
        reply = self.send(command, timeout_s)
        if not isinstance(reply, kind):
            raise MessageError(f"{self._requests} replied with an unexpected `{reply.type}`")
        return reply

    def _hang_up(self) -> None:
        if self._requester:
            self._requester.close()
            self._requester = None


def _plain(value: Any) -> object:
    """NumPy's arrays and numbers."""
    if not hasattr(value, "tolist"):
        raise MessageError(f"a message cannot hold a {type(value).__name__}: use numbers, texts, lists and dicts")
    return value.tolist()


def _wait(socket: Socket, deadline: float) -> bool:
    """Whether a message came before the deadline."""
    while not socket.poll(math.ceil(1000 * min(max(deadline - time.monotonic(), 0), POLL_S))):
        if time.monotonic() >= deadline:
            return False
    return True


def _decode(parts: list[bytes]) -> Output | None:
    """A newer agent's new topics are passed over, and so is a damaged message."""
    try:
        return _DECODERS[parts[0]](parts[-1]) if parts[0] in _DECODERS else None
    except MessageError as error:
        log.warning("skipped a `%s` message: %s", parts[0].decode(), error)
        return None
