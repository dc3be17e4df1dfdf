"""`gesture-agent play`."""

import logging
from typing import Annotated

import typer

from agent.cli.reading import Fps, Mapping, MotionFile, Up
from agent.config import FRAMES

log = logging.getLogger(__name__)

SUBSCRIBER_TIMEOUT_MS = 2000


def command(
    file: MotionFile,
    to: Annotated[str, typer.Option(metavar="ENDPOINT", help="Where to publish.")] = FRAMES,
    loop: Annotated[bool, typer.Option("--loop", help="Start again at the end.")] = False,
    connect: Annotated[bool, typer.Option("--connect", help="Connect to a source that binds (@), instead.")] = False,
    fps: Fps = None,
    mapping: Mapping = None,
    up: Up = None,
) -> None:
    """Publish a motion file as live frames, in real time."""
    from agent.loop import exit_on_signal, run_until_stopped

    exit_on_signal()
    import zmq

    from agent.streams.files import read_blocks
    from agent.streams.frame_source import in_order, play
    from agent.streams.zeromq import open_socket

    blocks = list(read_blocks(file, fps=fps, mapping=mapping, up=up))
    for block in blocks:
        for warning in block.warnings:
            log.warning("%s: %s", file, warning)
    with open_socket(zmq.XPUB, to, bind=not connect) as socket:
        socket.linger = 1000
        if not socket.poll(SUBSCRIBER_TIMEOUT_MS):  # frames sent before a subscription arrives would be lost
            log.warning("no one is listening on %s yet: playing anyway", to)
        run_until_stopped(play(in_order(blocks, loop), socket))
