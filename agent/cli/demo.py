"""`gesture-agent demo`."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli.options import Model, Voice, VoiceModel
from agent.cli.reading import Fps, Mapping, Up
from agent.config import TOWN, Settings


def command(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Motion to play. Default: synthetic.")] = None,
    headless: Annotated[bool, typer.Option("--headless", help="Print events instead of opening the page.")] = False,
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long.")] = None,
    dashboard: Annotated[int, typer.Option(metavar="PORT", min=0, max=65535, help="0 picks a free one.")] = 0,
    voice: Voice = None,
    voice_model: VoiceModel = None,
    model: Model = None,
    fps: Fps = None,
    mapping: Mapping = None,
    up: Up = None,
) -> None:
    """The whole system with no set-up: the page, your webcam or a performer, and an agent that talks."""
    from agent.loop import exit_on_signal, run_until_stopped

    exit_on_signal()
    settings = Settings(
        scene=TOWN,
        greet=True,
        dashboard=None if headless else dashboard,
        model=model,
        voice=bool(voice),
        voice_model=voice_model,
    )

    async def main() -> None:
        from agent.live.demo import demonstrate

        blocks = None
        if file:
            from agent.streams.files import read_blocks

            blocks = list(read_blocks(file, fps=fps, mapping=mapping, up=up))
        await demonstrate(settings, blocks, seconds)

    run_until_stopped(main())
