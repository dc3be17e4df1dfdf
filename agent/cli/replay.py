"""`gesture-agent replay`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.options import Model
from agent.errors import UserError
from agent.files import check_replaceable

if TYPE_CHECKING:
    from agent.streams.recording import Header

log = logging.getLogger(__name__)


def command(
    file: Annotated[Path, typer.Argument(metavar="RECORDING", help="A file from `run --record`.")],
    model: Model = None,
    replies: Annotated[bool, typer.Option("--replies", help="Also print replies that were not published.")] = False,
    tables: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write CSV tables there, and print nothing.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace tables that exist, and write them though the models have changed.")
    ] = False,
) -> None:
    """Run a recording again, and print what was published as JSON lines."""
    import msgspec

    from agent import study
    from agent.messages.utterances import Speech
    from agent.session import Session
    from agent.streams.recording import Recording

    if tables:
        for name in study.NAMES:
            check_replaceable(tables / f"{name}.csv", force)
    recording = Recording(file)
    session = Session.of_recording(recording, model)
    check_models(file, recording.header, model, strict=bool(tables) and not force)
    if tables and recording.header.format_version == 1:
        log.warning("%s has format 1, which has no wall clock: `time` is empty, and `elapsed_s` steps by 0.25", file)

    steps = session.replay(recording.moments())
    if tables:
        study.write_tables(tables, session, steps)
        return
    encode_lines = msgspec.json.Encoder().encode_lines
    for _, outcome in steps:
        messages = [message for message in outcome.published if not isinstance(message, Speech)]
        if replies:
            answers = [outcome.reply, *(reply for _, reply in outcome.late_replies)]
            messages += [reply for reply in answers if reply and not any(reply is message for message in messages)]
        sys.stdout.buffer.write(encode_lines(messages))


def check_models(file: Path, header: "Header", given: Path | None, strict: bool) -> None:
    """With `strict`, models that have changed under the same name are refused."""
    from agent import models
    from agent.streams.recording import FORMAT_VERSION

    recorded = Path(header.model) if header.model else None
    if models.fingerprint(given or recorded) == header.fingerprint:
        return
    if header.format_version < FORMAT_VERSION:
        log.warning("%s is from an earlier version, whose labels and gestures differ: that version repeats them", file)
    elif given and given.resolve() != recorded:
        log.warning("%s was recorded with other models than %s, so its outputs may differ", file, given)
    else:
        cause = f"the models in {recorded or 'this install'} have changed since {file} was recorded"
        if strict:
            raise UserError(f"{cause}, so this would not show that run: give the old ones as --model, or --force")
        log.warning("%s, so its outputs may differ: give the old ones as --model", cause)
