"""Switches the agent's greeting or narration off for as long as any page asks for that."""

import asyncio
from collections import defaultdict
from pathlib import Path
from typing import get_args

from agent.dashboard.page_messages import Pausable
from agent.streams.client import AsyncClient


class Pauses:
    """A file in `folder` marks each setting that is paused, so that a server that follows a killed one restores it."""

    def __init__(self, client: AsyncClient, folder: Path) -> None:
        self._client, self._folder = client, folder
        self._pages: defaultdict[Pausable, set[object]] = defaultdict(set)
        self._changing = asyncio.Lock()

    async def begin(self, setting: Pausable, page: object) -> None:
        async with self._changing:
            self._pages[setting].add(page)
            if getattr(await self._client.configure(), setting):
                (self._folder / setting).touch()
                await self._client.configure(**{setting: False})

    async def end(self, page: object, *settings: Pausable) -> None:
        """Restores each setting that no other page keeps paused. With no `settings`, it ends all of this page's."""
        async with self._changing:
            for setting in settings or get_args(Pausable):
                self._pages[setting].discard(page)
                if (self._folder / setting).exists() and not self._pages[setting]:
                    await self._client.configure(**{setting: True})
                    self.forget(setting)

    def forget(self, setting: Pausable) -> None:
        """Leaves the setting as it is when the pause ends, because a user has set it."""
        (self._folder / setting).unlink(missing_ok=True)
