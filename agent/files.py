"""Reading and writing users' files, with errors that name the file."""

import os
from pathlib import Path

from agent.errors import UserError

MAX_TEXT_BYTES = 64 << 20


def read_text(path: Path) -> str:
    """A UTF-8 file that a person wrote."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_TEXT_BYTES + 1)
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if len(text) > MAX_TEXT_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_TEXT_BYTES >> 20} MB for a text file")
    return text


def check_replaceable(path: Path, force: bool) -> None:
    """Call it before the long work that would end by writing `path`."""
    if path.exists() and not force:
        raise UserError(f"{path} exists: choose another name, or add --force to replace it")


def write_whole(path: Path, data: bytes) -> None:
    """Write under a temporary name and rename, so that `path` is never half written."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
