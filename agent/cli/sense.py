"""`gesture-agent sense`."""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.options import EmotionRate, Model
from agent.cli.reading import MOTION_FILE, Fps, Mapping, Up
from agent.config import EMOTION_RATE, Behaviour
from agent.errors import UserError

if TYPE_CHECKING:
    from agent.messages.wire import Output
    from agent.motion.skeleton import Motion
    from agent.people import People

    Step = tuple[People, Motion | None, list[Output]]  # everyone known, a block of frames, and the messages it caused

log = logging.getLogger(__name__)


def command(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help=MOTION_FILE)],
    model: Model = None,
    emotion_rate: EmotionRate = None,
    fps: Fps = None,
    mapping: Mapping = None,
    up: Up = None,
) -> None:
    """Print the `cue`, `segment` and `emotion` messages that `run` would publish, then one last `emotion` each."""
    import msgspec

    from agent.messages.wire import Numbering
    from agent.sensor import Sensor
    from agent.streams.files import NO_OPTIONS, read_blocks
    from agent.streams.recording import is_recording

    sensor = Sensor(model, EMOTION_RATE if emotion_rate is None else emotion_rate)
    numbering, lines = Numbering(), msgspec.json.Encoder().encode_lines
    for file in files:  # each stands alone, even where two share a subject's name
        if is_recording(file):
            if fps or mapping or up:
                log.warning("%s: %s", file, NO_OPTIONS)
            steps = _replayed(file, model, emotion_rate)
        else:
            blocks = read_blocks(file, fps=fps, mapping=mapping, up=up)
            steps = ((sensor.people, block, sensor.people.feed(block)[0]) for block in blocks)
        sensor.people.refused = 0
        for messages in _with_warnings(file, steps):
            numbering.stamp(messages)
            sys.stdout.buffer.write(lines(messages))


def _replayed(file: Path, model: Path | None, emotion_rate: float | None) -> Iterator["Step"]:
    """A recording's pauses, resets and lessons count too, as they did in the run."""
    from agent.messages.control import Teach
    from agent.messages.gestures import Reset
    from agent.messages.sensing import Cue, Emotion, Segment
    from agent.messages.wire import StoredLessons, Tick
    from agent.motion.skeleton import Motion
    from agent.session import Session
    from agent.streams.recording import Recording

    recording = Recording(file)
    session = Session(model, Behaviour(emotion_rate=emotion_rate or recording.header.behaviour.emotion_rate))
    kinds = (Motion, Tick, Reset, Teach, StoredLessons)
    for moment, outcome in session.replay(each for each in recording.moments() if isinstance(each.entry, kinds)):
        sensed: list[Output] = [each for each in outcome.published if isinstance(each, Cue | Segment | Emotion)]
        yield session.people, moment.entry if isinstance(moment.entry, Motion) else None, sensed


def _with_warnings(file: Path, steps: Iterator["Step"]) -> Iterator[list["Output"]]:
    """Gives each step's messages and then the last readings, and logs what was wrong with the frames."""
    from agent.people import BAD_TIMES

    people, frames = None, 0
    said: set[str] = set()
    for people, block, messages in steps:
        yield messages
        if block is None:
            continue
        frames += len(block.rows)
        warnings = list(block.warnings)
        if person := people.get(block.subject):
            warnings += [f"{person.name} gets no label: {problem}" for problem in person.subject.problems]
        for warning in warnings:
            if warning not in said:
                said.add(warning)
                log.warning("%s: %s", file, warning)
    if people is None or not frames:
        raise UserError(f"{file} holds no frames: record while a tracker is sending")
    if people.refused:
        log.warning("%s: skipped %d frames whose `t` is %s", file, people.refused, BAD_TIMES)
    if (usable := frames - people.refused) < 2:
        raise UserError(f"{file} is too short to sense: {usable} frame of motion, where two are the least")
    yield [people.finish(name) for name in list(people)]
