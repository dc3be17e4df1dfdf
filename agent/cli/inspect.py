"""`gesture-agent inspect`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.reading import Fps, Mapping, Up
from agent.cli.train_gestures import Tiers
from agent.errors import UserError

if TYPE_CHECKING:
    from agent.arrays import Array
    from agent.motion.skeleton import Motion
    from agent.streams.survey import Survey


def command(
    target: Annotated[
        str,
        typer.Argument(
            metavar="FILE_OR_SOURCE",
            help="A motion file, a recording, a capture, an ELAN file or folder, or a source's URL.",
        ),
    ],
    seconds: Annotated[float, typer.Option(min=0.1, max=3600, help="How long to listen to a source.")] = 5,
    capture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a source's raw packets to a new file.")
    ] = None,
    fps: Fps = None,
    mapping: Mapping = None,
    up: Up = None,
    tiers: Tiers = None,
) -> None:
    """Say what a file or a live source holds, how it is read, and what is wrong with it."""
    if "://" in target:
        if fps or mapping or up or tiers:
            raise UserError("--fps, --mapping, --up and --tiers are for files: a source takes settings as in URL?up=z")
        lines = _source(target, seconds, capture)
    elif capture:
        raise UserError("--capture saves a live source's packets: give a URL such as vmc://127.0.0.1:39539")
    else:
        lines = _file(Path(target), fps, mapping, up, tiers)
    for line in lines:
        # Names come from strangers.
        print("".join(letter if letter.isprintable() or letter == "\t" else "?" for letter in line))


def _file(path: Path, fps: float | None, mapping: Path | None, up: str | None, tiers: Path | None) -> Iterator[str]:
    from agent.streams.capture import is_capture
    from agent.training.gestures.corpus.survey import describe_rows, describe_tiers, is_elan

    if is_capture(path):
        return _capture(path)
    if not (tiers or is_elan(path)):
        return _motion_file(path, fps, mapping, up)
    if fps or mapping or up:
        raise UserError("--fps, --mapping and --up are for motion files, and this is read as a corpus of gestures")
    return describe_rows(path, tiers) if tiers else describe_tiers(path)


def _motion_file(path: Path, fps: float | None, mapping: Path | None, up: str | None) -> Iterator[str]:
    from agent.motion.skeleton import Motion
    from agent.streams import recording
    from agent.streams.files import read_motion

    if path.is_file() and recording.is_recording(path):
        yield from recording.describe(path)
        if not any(isinstance(entry, Motion) for entry in recording.Recording(path)):
            return
    for motion in read_motion(path, fps=fps, mapping=mapping, up=up):
        yield from _subject(motion.subject, motion, motion, None)


def _source(url: str, seconds: float, capture: Path | None) -> Iterator[str]:
    from agent.streams.sources import Source
    from agent.streams.survey import Survey

    survey = Survey(Source.parse(url))
    survey.run(seconds, capture)
    if capture and survey.packets:
        yield f"saved the packets to {capture}"
    yield from _survey(survey)


def _capture(path: Path) -> Iterator[str]:
    from agent.streams.capture import read_capture
    from agent.streams.survey import Survey

    source, packets = read_capture(path)
    survey = Survey(source)
    survey.replay(packets)
    yield f"packets captured from {source}"
    yield from _survey(survey)


def _survey(survey: "Survey") -> Iterator[str]:
    import numpy as np

    from agent.motion.skeleton import joined

    yield f"{survey.packets} packets, {survey.frames} frames" if survey.packets else "nothing arrived"
    for reason, count in survey.rejected.most_common():
        yield f"rejected {count}: {reason}"
    if not survey.frames:
        yield from (f"  - {reason}" for reason in survey.silence())
    for subject, heard in survey.subjects.items():
        yield from _subject(subject, heard.frames[-1], joined(heard.frames), np.array(heard.arrivals))


def _subject(subject: str, latest: "Motion", whole: "Motion", arrivals: "Array | None") -> Iterator[str]:
    import numpy as np

    from agent.motion.mesh_rotation import MeshRotation
    from agent.motion.rigs.calibration import RigMotion
    from agent.sensing.judge.diagnosis import describe, problems

    yield f"subject {subject}"
    for line in describe(whole.rows, arrivals, latest.calibration if isinstance(latest, RigMotion) else None):
        yield f"  {line}"
    if whole.face is not None:
        yield f"    {'face':<14} given in {np.isfinite(whole.face).any(axis=1).mean():.0%}"
    faces = MeshRotation().push(whole.rows, whole.face, whole.camera)[1]
    found = [*latest.warnings, *problems(whole.rows, arrivals, faces)]
    yield from (f"  ! {problem}" for problem in found) if found else ["  nothing looks wrong"]
