"""Starting up: the sockets and the page come first, since the agent's first start has kernels to compile."""

import asyncio
import contextlib
import signal
from collections.abc import AsyncIterator, Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import zmq

from agent.config import Settings
from agent.live.page import keep_page
from agent.loop import exit_on_signal
from agent.streams.zeromq import Socket, bound_endpoint, free_endpoint, open_socket

if TYPE_CHECKING:
    from agent.live.agent import Agent

LINGER_MS = 100  # for the last messages to leave


class Sockets(NamedTuple):
    publisher: Socket
    router: Socket


@contextlib.asynccontextmanager
async def started(settings: Settings, opened: Callable[[str], object] = str) -> AsyncIterator["Agent"]:
    """An agent that is ready to `run`. `opened` gets the page's URL as soon as the page is served."""
    with (
        open_socket(zmq.XPUB, *settings.publish, bind=True) as publisher,
        open_socket(zmq.ROUTER, settings.requests, bind=True) as router,
    ):
        publisher.linger = LINGER_MS
        sockets = Sockets(publisher, router)
        async with asyncio.TaskGroup() as tasks:
            page = None
            if settings.dashboard is not None:
                frames = free_endpoint()
                url: asyncio.Future[str] = asyncio.get_running_loop().create_future()
                arguments = _page_arguments(settings, sockets, frames)
                page = tasks.create_task(keep_page(settings.dashboard, arguments, url.set_result))
                opened(await url)
                settings = msgspec.structs.replace(settings, source=[*settings.source, f"@{frames}"])
            with _exiting_on_signal():
                from agent.live.agent import Agent

                agent = Agent(settings, sockets)
            yield agent
            if page:
                page.cancel()


def _page_arguments(settings: Settings, sockets: Sockets, frames: str) -> list[str]:
    options = {
        "--publish": bound_endpoint(sockets.publisher),
        "--requests": bound_endpoint(sockets.router),
        "--frames": frames,
        "--model": settings.model,
        "--scene": settings.scene_file,
    }
    return [word for name, value in options.items() if value for word in (name, str(value))]


@contextlib.contextmanager
def _exiting_on_signal() -> Iterator[None]:
    """The event loop cannot act on a signal while it is blocked. The page ends by itself when this process does."""
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    exit_on_signal()
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
