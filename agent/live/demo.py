"""The demo: a synthetic performer or a file, the agent, and the page or a printer of events, on real sockets."""

import asyncio
import itertools
import logging
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import zmq

from agent.config import PUBLISH, REQUESTS, Settings
from agent.live.start import started
from agent.live.watcher import watch
from agent.streams.zeromq import Socket, bound_endpoint, free_endpoint, open_socket

if TYPE_CHECKING:
    from agent.motion.skeleton import Motion
    from agent.people import People

log = logging.getLogger(__name__)

POLL_S = 0.1
RETURN_S = 10.0  # how long after the last visitor the performer comes back


async def demonstrate(settings: Settings, blocks: Sequence["Motion"] | None, seconds: float | None) -> None:
    """Plays `blocks` on a loop, or the synthetic performer. Without the page, it prints events."""
    with open_socket(zmq.PUB, "tcp://127.0.0.1:*", bind=True) as socket:
        settings = msgspec.structs.replace(
            settings,
            source=[bound_endpoint(socket)],
            publish=[free_endpoint(PUBLISH)],
            requests=free_endpoint(REQUESTS),
        )
        async with started(settings, _open_browser) as agent, asyncio.TaskGroup() as group:
            from agent.streams.frame_source import in_order, play  # after the page is up, since it loads numba

            tasks = [group.create_task(agent.run())]
            if settings.dashboard is None:
                tasks.append(group.create_task(watch(settings.publish[0])))
            await agent.ready.wait()
            if blocks:
                tasks.append(group.create_task(play(in_order(blocks, loop=True), socket)))
            else:
                tasks.append(group.create_task(_play_performer(settings.model, agent.session.people, socket)))
            if seconds is not None:
                await asyncio.sleep(seconds)
                for task in tasks:
                    task.cancel()


def _open_browser(url: str) -> None:
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


async def _play_performer(model: Path | None, people: "People", socket: Socket) -> None:
    """The synthetic performer plays while nobody else is tracked, so that the agent answers a real visitor."""
    from agent.live.unprompted import has_visitor
    from agent.motion.frames import to_frames
    from agent.performer import perform
    from agent.streams.frame_source import play

    log.info("The performer is synthetic: its motion is sampled from a model, and is no person's.")
    frames = (frame for motion in perform(folder=model) for frame in to_frames(motion))
    while True:
        await play(itertools.takewhile(lambda _: not has_visitor(people), frames), socket)
        alone_s = 0.0
        while alone_s < RETURN_S:
            await asyncio.sleep(POLL_S)
            alone_s = 0.0 if has_visitor(people) else alone_s + POLL_S
