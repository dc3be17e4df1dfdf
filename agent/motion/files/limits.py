"""The limits that all the readers of motion files share."""

from pathlib import Path

from agent.errors import UserError
from agent.files import naming

MAX_FILE_BYTES = 1 << 30
MAX_FRAMES = 2_000_000
POSSIBLE_FPS = (1, 10_000)


def read_bytes(path: Path) -> bytes:
    with naming(path, "read"):
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path} is over the limit of {MAX_FILE_BYTES >> 30} GB for a motion file: split the take")
        return path.read_bytes()


def check_frames(count: int) -> None:
    if count > MAX_FRAMES:
        raise UserError(f"over the limit of {MAX_FRAMES:,} frames: split the take")
