"""The demo: a performer, the agent and a watcher, joined by real sockets."""

import asyncio
import logging
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import zmq

from agent.config import PUBLISH, REQUESTS, TOWN, Settings
from agent.live.agent import Agent
from agent.messages.gestures import Gesture
from agent.messages.sensing import Emotion, Segment, Strategy
from agent.messages.wire import Output
from agent.motion.frames import to_frames
from agent.motion.skeleton import Motion
from agent.performer import perform
from agent.streams.client import Client
from agent.streams.frame_source import in_order, play
from agent.streams.zeromq import bound_endpoint, free_endpoint, open_socket

log = logging.getLogger(__name__)


async def demonstrate(
    blocks: Sequence[Motion] | None, model: Path | None, port: int | None, seconds: float | None
) -> None:
    """Plays `blocks` on a loop, or the synthetic performer. With no `port` for the page, it prints events."""
    if blocks:
        frames = in_order(blocks, loop=True)
    else:
        log.info("The performer is synthetic: its motion is sampled from a model, and is no person's.")
        frames = (frame for motion in perform(folder=model) for frame in to_frames(motion))
    with open_socket(zmq.PUB, "tcp://127.0.0.1:*", bind=True) as socket:
        settings = Settings(
            source=[bound_endpoint(socket)],
            publish=[free_endpoint(PUBLISH)],
            requests=free_endpoint(REQUESTS),
            scene=TOWN,
            dashboard=port,
            model=model,
        )
        agent = Agent(settings, lambda url: threading.Thread(target=webbrowser.open, args=[url], daemon=True).start())
        async with asyncio.TaskGroup() as group:
            jobs = [agent.run(), play(frames, socket), *([_watch(agent.publish)] if port is None else [])]
            tasks = [group.create_task(job) for job in jobs]
            if seconds is not None:
                await asyncio.sleep(seconds)
                for task in tasks:
                    task.cancel()


async def _watch(endpoint: str) -> None:
    second = None
    with Client("emotion", "segment", "strategy", "gesture", publish=endpoint) as client:
        async for message in client:
            if isinstance(message, Emotion) and second == (second := int(message.t)):
                continue
            print(f"{message.type:<9}{_describe(message)}", flush=True)


def _describe(message: Output) -> str:
    match message:
        case Emotion():
            chances = ", ".join(f"{name} {chance:.0%}" for name, chance in message.probabilities.items())
            return f"{message.subject} at {message.t:.0f} s: {message.label or 'not sure yet'} ({chances})"
        case Segment():
            span = f"{message.start:.1f}-{message.end:.1f} s{', salient' * message.salient}"
            return f"{message.subject}: {message.channel} pattern {message.pattern}, {span}"
        case Strategy():
            return f"{message.stance} towards {message.subject}"
    assert isinstance(message, Gesture)
    form = f"{message.technique}, {message.handedness}, {message.handshape}" if message.gesture else "speech only"
    return f'"{message.text}": {form} ({message.stance})'
