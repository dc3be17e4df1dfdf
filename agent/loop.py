"""The one place that makes an event loop."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Coroutine, Iterator
from typing import Any, TypeVar

Result = TypeVar("Result")

WAKE_S = 0.25


def run(main: Coroutine[Any, Any, Result]) -> Result:
    """As `asyncio.run`, but on the selector loop, because Windows' default loop cannot watch our sockets.

    On Windows this loop cannot start subprocesses: use `subprocess.Popen`.
    """
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        _keep_waking(runner.get_loop())
        return runner.run(main)


def _keep_waking(loop: asyncio.AbstractEventLoop) -> None:
    """Ctrl-C does not interrupt `select` on Windows, so an idle loop would never notice it."""
    loop.call_later(WAKE_S, _keep_waking, loop)


def exit_on_signal() -> None:
    """Makes Ctrl-C and SIGTERM end the process at once, for a start-up that has nothing to clean up."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))


@contextlib.contextmanager
def exiting_on_signal() -> Iterator[None]:
    """Calls `exit_on_signal` around work that cannot be cancelled. The page and the voice end with this process."""
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    exit_on_signal()
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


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

    run(guarded())
