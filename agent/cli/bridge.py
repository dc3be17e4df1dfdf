"""`gesture-agent bridge`."""

import contextlib
import signal
from typing import Annotated

import typer

from agent.cli.avatars import AvatarFile, BoneMapping, load_avatar
from agent.cli.options import Model, Seed
from agent.config import PUBLISH


def command(
    url: Annotated[str, typer.Argument(metavar="URL", help="vmc://HOST:PORT for poses, or bml://HOST:PORT for BML.")],
    publish: Annotated[str, typer.Option("--publish", metavar="ENDPOINT", help="Where the agent publishes.")] = PUBLISH,
    model: Model = None,
    avatar: AvatarFile = None,
    mapping: BoneMapping = None,
    seed: Seed = 0,
) -> None:
    """Drive an animation engine with the gestures of a running agent."""
    from agent.bridge.engines import bridge

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        bridge(url, publish, model, load_avatar(avatar, mapping), seed)
