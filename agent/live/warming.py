"""Loads or compiles sensing's kernels beside the event loop, so that commands are answered meanwhile."""

import asyncio
import logging
from collections.abc import Callable

from numba.core import event

from agent.loop import exiting_on_signal

log = logging.getLogger(__name__)


class WarmUp(event.Listener):  # type: ignore[misc]
    """Runs `load_kernels` in a thread, and learns from numba's events whether any has to be compiled."""

    def __init__(self, load_kernels: Callable[[], None]) -> None:
        self.is_compiling = False
        self._load_kernels = load_kernels

    async def run(self) -> None:
        with exiting_on_signal(), event.install_listener("numba:compile", self):
            await asyncio.to_thread(self._load_kernels)
        self.is_compiling = False

    def on_start(self, _: object) -> None:
        if not self.is_compiling:
            log.info("compiling the numerical kernels, once")
        self.is_compiling = True

    def on_end(self, _: object) -> None:
        """Does nothing, since another kernel may follow."""
