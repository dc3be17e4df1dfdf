"""Reads the files that a page has sent, and refuses motion that could show nothing."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath

import numpy as np

from agent.body.avatar import Avatar, parse_avatar
from agent.errors import UserError
from agent.motion.rigs.mapping import read_mapping
from agent.motion.skeleton import POSITIONS, Motion
from agent.streams.files import SUFFIXES, read_blocks

MAX_PEOPLE_IN_FILE = 16


def read_motion(name: PurePath, content: bytes, parent: Path) -> list[Motion]:
    if (suffix := name.suffix.lower()) not in SUFFIXES:
        raise UserError(f"a motion file ends in one of {', '.join(SUFFIXES)}")
    with _on_disk(content, suffix, parent, "the file") as path:
        blocks = list(read_blocks(path))
    _check_playable(blocks)
    return blocks


def read_avatar(content: bytes, mapping: str | None, parent: Path) -> Avatar:
    if mapping is None:
        return parse_avatar(content)
    with _on_disk(mapping.encode(), ".csv", parent, "its mapping") as path:
        return parse_avatar(content, read_mapping(path))


@contextmanager
def _on_disk(content: bytes, suffix: str, parent: Path, called: str) -> Iterator[Path]:
    """Gives a path for a reader. The path means nothing to the user, so it is taken out of the reader's errors."""
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        path = Path(folder, "take" + suffix)
        path.write_bytes(content)
        try:
            yield path
        except UserError as error:
            raise UserError(str(error).replace(f"{path}: ", "").replace(str(path), called)) from None


def _check_playable(blocks: Sequence[Motion]) -> None:
    if len({block.subject for block in blocks}) > MAX_PEOPLE_IN_FILE:
        raise UserError(f"it holds more than {MAX_PEOPLE_IN_FILE} people: use `gesture-agent play` instead")
    poses = np.nan_to_num(np.concatenate([block.rows[:, POSITIONS:] for block in blocks]))
    if len(poses) < 2:
        raise UserError("it holds no more than a single frame, and emotion is read from movement")
    if (poses == poses[0]).all():
        raise UserError(f"nothing moves in it: all its {len(poses)} frames hold the same pose")
