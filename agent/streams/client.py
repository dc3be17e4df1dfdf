"""The blocking and the asyncio client of a running agent. They have the same calls, and differ in how they wait."""

import asyncio
import functools
import math
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from contextlib import closing
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

from agent.config import PUBLISH, REQUESTS
from agent.errors import MessageError
from agent.messages import halves
from agent.messages.commands import Command
from agent.messages.control import Attending, Attention, Configured, Marked, Taught
from agent.messages.gestures import Cancelled, Done, Gesture, Referent
from agent.messages.utterances import Performance
from agent.messages.wire import Id, Output
from agent.streams.connection import Connection, Steps

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Reply = TypeVar("Reply", bound=Output)

POLL_S = 0.2  # on Windows, Ctrl-C is noticed only between two polls
EAGER_S = 0.001  # most replies come sooner than the shortest sleep of an event loop
LOOK_S = 0.002
SPOKEN_PER_S = 20  # characters: a slow computer's voice takes this long over a text before the reply comes


def _block_on(steps: Steps[Result]) -> Result:
    with closing(steps):
        try:
            while True:
                socket, events, deadline = next(steps)
                wait_s = min(max(deadline - time.monotonic(), 0), POLL_S)
                socket.poll(math.ceil(1000 * wait_s), events)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]


async def _await(steps: Steps[Result]) -> Result:
    """Looks at the socket every few milliseconds, since Windows' default event loop cannot watch one."""
    eager_until = time.monotonic() + EAGER_S
    with closing(steps):
        await asyncio.sleep(0)  # other tasks get their turn even while messages flood in
        try:
            while True:
                deadline = next(steps).deadline
                await asyncio.sleep(LOOK_S if eager_until < time.monotonic() < deadline else 0)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]


class _Call(Generic[Arguments, Result]):
    """Makes a method that gives `Steps` an ordinary method of `Client`, and a coroutine of `AsyncClient`."""

    def __init__(self, method: Callable[Concatenate[Any, Arguments], Steps[Result]]) -> None:
        @functools.wraps(method)
        def blocking(*args: Any, **kwargs: Any) -> Result:
            return _block_on(method(*args, **kwargs))

        @functools.wraps(method)
        async def awaitable(*args: Any, **kwargs: Any) -> Result:
            return await _await(method(*args, **kwargs))

        self._blocking, self._awaitable = blocking, awaitable

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[Arguments, Result]: ...
    @overload
    def __get__(self, client: "AsyncClient", owner: type) -> Callable[Arguments, Coroutine[Any, Any, Result]]: ...
    def __get__(self, client: object, owner: type) -> Any:
        function = self._awaitable if issubclass(owner, AsyncClient) else self._blocking
        return function.__get__(client, owner)


class _Calls:
    """The calls of both clients."""

    def __init__(self, *topics: str, publish: str = PUBLISH, requests: str = REQUESTS, timeout_s: float = 5) -> None:
        self._connection = Connection(topics, publish, requests)
        self._timeout_s = timeout_s

    @_Call
    def request(self, /, referent: Referent | Mapping[str, Any], **fields: Any) -> Steps[Gesture]:
        """`fields` are those of a `request` message: `text`, `speaker`, `preview`, ..."""
        return self._ask(Gesture, {"type": "request", "referent": referent, **fields})

    @_Call
    def say(self, /, text: str, **fields: Any) -> Steps[Performance]:
        """`fields` are those of an `utterance` message: `id`, `more`, `queue`, `words`, ..."""
        if not isinstance(text, str):
            raise MessageError(f"`say` takes a text, not a {type(text).__name__}: give a ready message to `send`")
        command = {"type": "utterance", "text": halves.carry(text), **fields}
        return self._ask(Performance, command, len(text) / SPOKEN_PER_S)

    @_Call
    def perform(self, id: Id, offset_s: float | None = None) -> Steps[Gesture | Performance]:
        """Publishes a previewed gesture or utterance, whose sound began `offset_s` ago."""
        return self._ask((Gesture, Performance), {"type": "perform", "id": id, "offset_s": offset_s})

    @_Call
    def attend(self, state: Attention, subject: str | None = None) -> Steps[Attending]:
        """Sets what the agent does while it is not speaking: `listening`, `thinking` or `idle`."""
        return self._ask(Attending, {"type": "attend", "state": state, "subject": subject})

    @_Call
    def cancel(self, id: Id) -> Steps[Cancelled]:
        return self._ask(Cancelled, {"type": "cancel", "id": id})

    @_Call
    def reset(self, subject: str | None = None, conversation: str | None = None) -> Steps[Done]:
        return self._ask(Done, {"type": "reset", "subject": subject, "conversation": conversation})

    @_Call
    def teach(self, label: str, seconds: float, subject: str | None = None) -> Steps[Taught]:
        """Says that this person's last `seconds` were of the class `label`."""
        return self._ask(Taught, {"type": "teach", "subject": subject, "label": label, "seconds": seconds})

    @_Call
    def marker(self, text: str) -> Steps[Marked]:
        return self._ask(Marked, {"type": "marker", "text": text})

    @_Call
    def configure(self, /, **settings: Any) -> Steps[Configured]:
        """`settings` are any of `stances`, `gestures`, `align`, `speaker`, `narration` and `greet`."""
        return self._ask(Configured, {"type": "configure", **settings})

    @_Call
    def send(self, command: Command | dict[str, Any], timeout_s: float | None = None) -> Steps[Output]:
        """Sends any message to the request socket, and returns the reply."""
        return self._connection.ask(command, timeout_s or self._timeout_s)

    @_Call
    def receive(self, timeout_s: float | None = None) -> Steps[Output | None]:
        """Returns the next published message, or None if there is none in time."""
        return self._connection.receive(timeout_s)

    @_Call
    def newest(self, timeout_s: float | None = None) -> Steps[Output | None]:
        """Works as `receive`, but drops every older message that is waiting."""
        return self._connection.newest(timeout_s)

    async def __aiter__(self) -> AsyncIterator[Output]:
        while message := await _await(self._connection.receive(None)):
            yield message

    def _ask(
        self, kind: type[Reply] | tuple[type[Reply], ...], command: dict[str, Any], longer_s: float = 0
    ) -> Steps[Reply]:
        reply = yield from self._connection.ask(command, self._timeout_s + longer_s)
        if not isinstance(reply, kind):
            raise MessageError(f"the agent replied to `{command['type']}` with an unexpected `{reply.type}`")
        return reply


class Client(_Calls):
    """Hears the `topics` named, such as "emotion", and asks for gestures. Use it from one thread at a time.

    The agent may start later, or restart. A refused request raises `MessageError`, an unanswered one `TimeoutError`.
    """

    def __iter__(self) -> Iterator[Output]:
        return iter(self.receive, None)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Calls):
    """A `Client` whose calls are awaited. Several tasks of one event loop may use it at once."""

    async def close(self) -> None:
        self._connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
