"""Commands reach the session one at a time, in the order in which they came."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

from agent.errors import MessageError
from agent.live.journal import Journal
from agent.messages.commands import Command
from agent.messages.utterances import Utterance
from agent.session import Outcome

LONG_TEXT = 500  # characters, which take about a slice to plan
SLICE_S = 0.002  # of planning, before frames get their turn
MAX_WAITING = 10_000

Finish = Callable[[Outcome], None]


class Turns:
    """A command is obeyed at once, unless it is a long utterance or comes behind one."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._waiting: deque[tuple[Command, Finish]] = deque()  # the first is being obeyed
        self._has_work = asyncio.Event()

    def obey(self, command: Command, finish: Finish) -> None:
        is_long = isinstance(command, Utterance) and len(command.text) > LONG_TEXT
        if not is_long and not self._waiting:
            finish(self._journal.handle(command))
        elif len(self._waiting) < MAX_WAITING:
            self._waiting.append((command, finish))
            self._has_work.set()
        else:
            error = MessageError(f"over the limit of {MAX_WAITING} commands waiting behind long utterances", "limit")
            finish(self._journal.session.refuse(command.id, error))

    async def run(self) -> None:
        while await self._has_work.wait():
            while self._waiting:
                command, finish = self._waiting[0]
                if isinstance(command, Utterance):
                    outcome = await self._say(command)
                    await _let_frames_in()
                else:  # no frame comes between it and its outputs, or a `strategy` could overtake an earlier one
                    await _let_frames_in()
                    outcome = self._journal.handle(command)
                finish(outcome)
                self._waiting.popleft()
            self._has_work.clear()

    async def _say(self, utterance: Utterance) -> Outcome:
        steps = self._journal.saying(utterance)
        try:
            while True:
                await _let_frames_in()
                end = time.perf_counter() + SLICE_S
                while time.perf_counter() < end:
                    next(steps)
        except StopIteration as done:
            outcome: Outcome = done.value
            return outcome


async def _let_frames_in() -> None:
    """A task that yields only once runs again before the sockets that have become readable."""
    await asyncio.sleep(0)
    await asyncio.sleep(0)
