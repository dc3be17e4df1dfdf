"""`gesture-agent sense`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.options import EmotionRate, Model
from agent.cli.reading import MOTION_FILE, Fps, Mapping, Up
from agent.config import EMOTION_RATE
from agent.errors import UserError

log = logging.getLogger(__name__)


def command(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help=MOTION_FILE)],
    model: Model = None,
    emotion_rate: EmotionRate = None,
    fps: Fps = None,
    mapping: Mapping = None,
    up: Up = None,
) -> None:
    """Print the `segment` and `emotion` messages that `run` would publish, then one last `emotion` per subject."""
    import msgspec

    from agent.sensing.front.gate import BAD_TIMES
    from agent.sensing.sensor import Sensor
    from agent.streams.files import read_blocks

    sensor = Sensor(model, EMOTION_RATE if emotion_rate is None else emotion_rate)
    lines = msgspec.json.Encoder().encode_lines
    for file in files:  # each stands alone, even where two share a subject's name
        frames, refused = 0, sensor.refused
        said: set[tuple[str, str]] = set()
        for block in read_blocks(file, fps=fps, mapping=mapping, up=up):
            frames += len(block.rows)
            for warning in block.warnings:
                log.warning("%s: %s", file, warning)
            sys.stdout.buffer.write(lines(sensor.feed(block)))
            problem = sensor.problem(block.subject)
            if problem and (block.subject, problem) not in said:
                said.add((block.subject, problem))
                log.warning("%s: %s gets no label: %s", file, block.subject, problem)
        if refused := sensor.refused - refused:
            log.warning("%s: skipped %d frames whose `t` is %s", file, refused, BAD_TIMES)
        if frames - refused < 2:
            raise UserError(
                f"{file} is too short to sense: {frames - refused} frame of motion, where two are the least"
            )
        sys.stdout.buffer.write(lines([sensor.finish(subject) for subject in list(sensor.subjects)]))
