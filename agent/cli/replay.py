"""`gesture-agent replay`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.options import Force, Model
from agent.files import check_replaceable

log = logging.getLogger(__name__)


def command(
    file: Annotated[Path, typer.Argument(metavar="RECORDING", help="A file from `run --record`.")],
    model: Model = None,
    replies: Annotated[bool, typer.Option("--replies", help="Also print replies that were not published.")] = False,
    tables: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write CSV tables there, and print nothing.")
    ] = None,
    force: Force = False,
) -> None:
    """Run a recording again, and print what was published as JSON lines."""
    import msgspec

    from agent import models, study
    from agent.messages.spelling import convert
    from agent.planner.scene import Scene
    from agent.session import Session
    from agent.streams.recording import Recording

    if tables:
        for name in study.NAMES:
            check_replaceable(tables / f"{name}.csv", force)
    recording = Recording(file)
    header = recording.header
    model = model or (Path(header.model) if header.model else None)
    session = Session(model, header.behaviour, header.seed, convert(header.scene, Scene) if header.scene else None)
    if models.fingerprint(model) != header.fingerprint:
        log.warning("%s was recorded with other models, so its outputs may differ: name them with --model", file)
    if tables and header.format_version == 1:
        log.warning("%s has format 1, which has no wall clock: `time` is empty, and `elapsed_s` steps by 0.25", file)

    steps = session.replay(recording.moments())
    if tables:
        study.write_tables(tables, session, steps)
        return
    encode_lines = msgspec.json.Encoder().encode_lines
    for _, outcome in steps:
        unseen = [outcome.reply] if replies and outcome.reply else []
        sys.stdout.buffer.write(encode_lines(outcome.published or unseen))
