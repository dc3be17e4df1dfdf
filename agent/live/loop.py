"""Running coroutines until they end or a signal asks them to."""

import asyncio
import os
import signal
from collections.abc import Coroutine
from typing import Any


def exit_on_signal() -> None:
    """For start-up, which may compile for seconds and has nothing to clean up."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))


def run_until_stopped(main: Coroutine[Any, Any, None]) -> None:
    """Ctrl-C and SIGTERM cancel `main`, so that it cleans up, and then count as success."""

    async def guarded() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.create_task(main)
        await asyncio.sleep(0)  # its start-up, up to its first await
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        await asyncio.wait([task])
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        if not task.cancelled() and (error := task.exception()):
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            raise error

    # pyzmq and aiomqtt need the selector loop, which is not the default on Windows.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(guarded())
