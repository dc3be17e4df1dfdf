"""Starting up: the sockets and the page come first, since the agent's own imports are slow."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING

import msgspec
import zmq

from agent.config import Settings
from agent.live.page import keep_page
from agent.loop import exiting_on_signal
from agent.streams.zeromq import Socket, bound_endpoint, free_endpoint, open_socket

if TYPE_CHECKING:
    from agent.live.agent import Agent

LINGER_MS = 100  # for the last messages to leave


@contextlib.asynccontextmanager
async def started(settings: Settings, opened: Callable[[str], object] = str) -> AsyncIterator["Agent"]:
    """Gives an agent that is ready to `run`. `opened` gets the page's URL as soon as the page is served."""
    with (
        open_socket(zmq.XPUB, *settings.publish, bind=True) as publisher,
        open_socket(zmq.ROUTER, settings.requests, bind=True) as router,
    ):
        publisher.linger = LINGER_MS
        async with asyncio.TaskGroup() as tasks:
            page = None
            if settings.dashboard is not None:
                frames = free_endpoint()
                url: asyncio.Future[str] = asyncio.get_running_loop().create_future()
                arguments = _page_arguments(settings, publisher, router, frames)
                page = tasks.create_task(keep_page(settings.dashboard, arguments, url.set_result))
                opened(await url)
                settings = msgspec.structs.replace(settings, source=[*settings.source, f"@{frames}"])
            with exiting_on_signal():
                from agent.live.agent import Agent

                agent = Agent(settings, publisher, router)
            yield agent
            if page:
                page.cancel()


def _page_arguments(settings: Settings, publisher: Socket, router: Socket, frames: str) -> list[str]:
    options = {
        "--publish": bound_endpoint(publisher),
        "--requests": bound_endpoint(router),
        "--frames": frames,
        "--model": settings.model,
        "--scene": settings.scene_file,
    }
    return [word for name, value in options.items() if value for word in (name, str(value))]
