"""Motion from any file that holds some: BVH, JSON lines of `frame` messages, or a recording."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError, UserError
from agent.messages.wire import MAX_MESSAGE_BYTES
from agent.motion.files.bvh import read_bvh
from agent.motion.frames import decode_frame
from agent.motion.skeleton import Motion
from agent.streams.recording import Recording, is_recording

SUFFIXES = (".bvh", ".c3d", ".trc", ".csv", ".tsv", ".txt", ".jsonl", ".json", ".ndjson", ".rec")


def read_blocks(
    path: Path, *, fps: float | None = None, mapping: Path | None = None, up: str | None = None
) -> Iterator[Motion]:
    """The file's frames in its own order, in blocks of one subject each."""
    try:
        if is_recording(path):
            frames = (entry for entry in Recording(path) if isinstance(entry, Motion))
            if (first := next(frames, None)) is None:
                raise UserError(f"{path} holds no frames: record while a tracker is sending")
            yield from _joined(chain([first], frames))
        elif path.suffix.lower() in (".jsonl", ".json", ".ndjson"):
            yield from _joined(_read_lines(path))
        else:
            yield read_bvh(path, fps=fps, mapping=mapping, up=up)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None


def read_motion(
    path: Path, *, fps: float | None = None, mapping: Path | None = None, up: str | None = None
) -> list[Motion]:
    """All of each subject's frames."""
    blocks: dict[str, list[Motion]] = defaultdict(list)
    for block in read_blocks(path, fps=fps, mapping=mapping, up=up):
        blocks[block.subject].append(block)
    return [parts[0] if len(parts) == 1 else _join(parts) for parts in blocks.values()]


def _join(parts: list[Motion]) -> Motion:
    rows: Array = np.concatenate([part.rows for part in parts])
    return Motion(parts[0].subject, rows, tuple(warning for part in parts for warning in part.warnings))


def _joined(frames: Iterator[Motion]) -> Iterator[Motion]:
    block: list[Motion] = []
    for frame in frames:
        if block and (frame.subject != block[0].subject or len(block) == 1024):
            yield _join(block)
            block = []
        block.append(frame)
    if block:
        yield _join(block)


def _read_lines(path: Path) -> Iterator[Motion]:
    """A line that is not a frame is skipped, as it would be live, and counted."""
    last, skipped, first_problem = None, 0, "it is empty"
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_MESSAGE_BYTES + 1), b""), 1):
            try:
                if not line.isspace():
                    last = decode_frame(line.removeprefix(b"\xef\xbb\xbf"))
                    yield last
            except MessageError as error:
                first_problem = first_problem if skipped else f"line {number}: {error}"
                skipped += 1
    if last is None:
        raise UserError(f"{path} holds no frames ({first_problem}): write one JSON `frame` message on each line")
    if skipped:
        yield Motion(last.subject, last.rows[:0], (f"skipped {skipped} lines that are not frames ({first_problem})",))
