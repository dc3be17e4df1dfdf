"""Motion from any file that holds some. Every command and the page read files through here."""

import codecs
import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from agent.errors import MessageError, UserError
from agent.files import as_utf8, naming, within
from agent.messages.wire import MAX_MESSAGE_BYTES
from agent.motion.files.bvh import parse_bvh
from agent.motion.files.c3d import parse_c3d
from agent.motion.files.limits import read_bytes
from agent.motion.files.points import to_motions
from agent.motion.files.tables.reading import parse_table
from agent.motion.frames import decode_frame
from agent.motion.rigs.mapping import read_mapping
from agent.motion.skeleton import TIME, Motion, joined
from agent.streams.recording import Recording, is_recording
from agent.tables import clean

_TABLES = (".trc", ".csv", ".tsv", ".txt")
_MESSAGES = (".jsonl", ".json", ".ndjson")
SUFFIXES = (".bvh", ".c3d", *_TABLES, *_MESSAGES, ".rec")
BLOCK_FRAMES = 1024
NO_OPTIONS = "--fps, --mapping and --up do not apply to `frame` messages, which have their own times, names and axes"


def read_blocks(
    path: Path | str, *, fps: float | None = None, mapping: Path | None = None, up: str | None = None
) -> Iterator[Motion]:
    """Yields the file's frames in the order in which they happened, in blocks of one subject each."""
    path = Path(path)
    if _holds_messages(path):
        yield from _in_blocks(_read_messages(path, bool(fps or mapping or up)))
    else:
        people = _read_take(path, fps, mapping, up)
        yield from people if len(people) == 1 else _interleaved(people)


def read_motion(
    path: Path | str, *, fps: float | None = None, mapping: Path | None = None, up: str | None = None
) -> list[Motion]:
    """Returns one `Motion` for each subject, with all of their frames."""
    path = Path(path)
    if not _holds_messages(path):
        return _read_take(path, fps, mapping, up)
    blocks: dict[str, list[Motion]] = defaultdict(list)
    for block in read_blocks(path, fps=fps, mapping=mapping, up=up):
        blocks[block.subject].append(block)
    return [joined(parts) for parts in blocks.values()]


def _holds_messages(path: Path) -> bool:
    with naming(path, "read"):
        return is_recording(path) or path.suffix.lower() in _MESSAGES


def _read_take(path: Path, fps: float | None, mapping: Path | None, up: str | None) -> list[Motion]:
    choices = read_mapping(mapping) if mapping else ()
    data, suffix, subject = read_bytes(path), path.suffix.lower(), clean(path.stem)[:128]
    with within(path):
        if suffix == ".c3d":
            return [*to_motions(parse_c3d(data, fps), subject, choices, up)]
        if suffix in _TABLES and b"HIERARCHY" not in data[:100]:  # BVH is also passed around as .txt
            return [*parse_table(data, subject, fps=fps, choices=choices, up=up)]
        if suffix != ".bvh" and b"ROOT" not in as_utf8(data[:10_000]).upper():
            raise UserError(f"this kind of file holds no motion that can be read: export one of {', '.join(SUFFIXES)}")
        return [parse_bvh(data, subject, fps=fps, choices=choices, up=up)]


def _interleaved(people: list[Motion]) -> Iterator[Motion]:
    owners = [(person, index) for person in people for index in range(len(person.rows))]
    for at in np.argsort(np.concatenate([person.rows[:, TIME] for person in people]), kind="stable"):
        person, index = owners[at]
        frame = person.cut(index, index + 1)
        if index == 0:
            frame.warnings = person.warnings
        yield frame


def _read_messages(path: Path, has_options: bool) -> Iterator[Motion]:
    with naming(path, "read"):
        if is_recording(path):
            frames: Iterator[Motion] = (entry for entry in Recording(path) if isinstance(entry, Motion))
        else:
            frames = _read_lines(path)
        if (first := next(frames, None)) is None:
            raise UserError(f"{path} holds no frames: record while a tracker is sending")
        if has_options:
            first.warnings += (NO_OPTIONS,)
        yield from chain([first], frames)


def _in_blocks(frames: Iterator[Motion]) -> Iterator[Motion]:
    block: list[Motion] = []
    for frame in frames:
        if block and ((frame.subject, frame.visit) != (block[0].subject, block[0].visit) or len(block) == BLOCK_FRAMES):
            yield joined(block)
            block = []
        block.append(frame)
    if block:
        yield joined(block)


def _open_lines(path: Path) -> IO[bytes]:
    """Opens the file as UTF-8. Windows PowerShell saves `frames take.bvh > take.jsonl` as UTF-16."""
    with path.open("rb") as file:
        is_utf16 = file.read(2) == codecs.BOM_UTF16_LE
    return io.BytesIO(as_utf8(read_bytes(path))) if is_utf16 else path.open("rb")


def _read_lines(path: Path) -> Iterator[Motion]:
    """Yields the frames. A line that is no frame is skipped, as it would be live, and counted."""
    last = None
    skipped = 0
    first_problem = "it is empty"
    has_keypoints = False
    with _open_lines(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_MESSAGE_BYTES + 1), b""), 1):
            try:
                if not line.isspace():
                    last = decode_frame(line.removeprefix(codecs.BOM_UTF8))
                    yield last
            except MessageError as error:
                has_keypoints |= b"keypoints" in line
                first_problem = first_problem if skipped else f"line {number}: {error}"
                skipped += 1
    if last is None and has_keypoints:
        raise UserError(f"{path} holds keypoints such as OpenPose's, whose depth is missing: export 3-D positions")
    if last is None:
        raise UserError(f"{path} holds no frames ({first_problem}): write one JSON `frame` message on each line")
    if skipped:
        yield Motion(last.subject, last.rows[:0], (f"skipped {skipped} lines that are not frames ({first_problem})",))
