"""`gesture-agent demo`."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli.options import Fps, Mapping, Model


def command(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Motion to play. Default: synthetic.")] = None,
    headless: Annotated[bool, typer.Option("--headless", help="Print events instead of opening the page.")] = False,
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long.")] = None,
    dashboard: Annotated[int, typer.Option(metavar="PORT", min=0, max=65535, help="0 picks a free one.")] = 0,
    model: Model = None,
    fps: Fps = None,
    mapping: Mapping = None,
) -> None:
    """The whole system with no set-up: a performer, the agent narrating a town, and the page."""
    from agent.loop import exit_on_signal, run_until_stopped

    exit_on_signal()

    async def main() -> None:
        from agent.live.demo import demonstrate
        from agent.streams.files import read_blocks

        blocks = list(read_blocks(file, fps=fps, mapping=mapping)) if file else None
        await demonstrate(blocks, model, None if headless else dashboard, seconds)

    run_until_stopped(main())
