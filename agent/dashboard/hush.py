"""Keeps the agent from greeting and remarking while any page gives a lesson."""

import asyncio
from collections.abc import Awaitable, Callable

from agent.messages.control import Configured


class Hush:
    def __init__(self, configure: Callable[..., Awaitable[Configured]]) -> None:
        self._configure = configure
        self._askers: set[object] = set()
        self._greeted = False  # whether the agent did before it was hushed
        self._changing = asyncio.Lock()

    async def begin(self, asker: object) -> None:
        async with self._changing:
            self._askers.add(asker)
            if (await self._configure()).greet:
                self._greeted = True
                await self._configure(greet=False)

    async def end(self, asker: object) -> None:
        async with self._changing:
            self._askers.discard(asker)
            if self._greeted and not self._askers:
                await self._configure(greet=True)
                self._greeted = False
