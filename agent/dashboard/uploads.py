"""Reads a motion file that a page has sent, and refuses one that could show nothing."""

import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePath

import numpy as np

from agent.errors import UserError
from agent.motion.skeleton import POSITIONS, Motion
from agent.streams.files import SUFFIXES, read_blocks

MAX_PEOPLE_IN_FILE = 16


def read_upload(name: PurePath, content: bytes) -> list[Motion]:
    if (suffix := name.suffix.lower()) not in SUFFIXES:
        raise UserError(f"a motion file ends in one of {', '.join(SUFFIXES)}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "take" + suffix)
        path.write_bytes(content)
        try:
            blocks = list(read_blocks(path))
        except UserError as error:
            raise UserError(str(error).replace(f"{path}: ", "").replace(str(path), "the file")) from None
    _check_playable(blocks)
    return blocks


def _check_playable(blocks: Sequence[Motion]) -> None:
    if len({block.subject for block in blocks}) > MAX_PEOPLE_IN_FILE:
        raise UserError(f"it holds more than {MAX_PEOPLE_IN_FILE} people: use `gesture-agent play` instead")
    poses = np.nan_to_num(np.concatenate([block.rows[:, POSITIONS:] for block in blocks]))
    if len(poses) < 2:
        raise UserError("it holds no more than a single frame, and emotion is read from movement")
    if (poses == poses[0]).all():
        raise UserError(f"nothing moves in it: all its {len(poses)} frames hold the same pose")
