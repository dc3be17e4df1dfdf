"""Reading and writing users' files, with errors that name the file."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import chardet

from agent.errors import UserError

MAX_TEXT_BYTES = 64 << 20
# What Excel, Notepad and MikuMikuDance write. Windows-1252 holds all the letters of Latin-1.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp932")

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decode(data: bytes) -> str:
    """The one place where the bytes of a user's file become text. Every line of the result ends in a line feed."""
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]
    return data.decode(encoding or "utf-8", "replace").replace("\r\n", "\n").replace("\r", "\n")


def as_utf8(data: bytes) -> bytes:
    """For readers that scan a long file as bytes. ASCII is UTF-8 already, so it is not copied."""
    return data if data.isascii() else decode(data).encode()


def printable(text: str) -> str:
    """Users' text, safe to print: a character that would command the terminal is spelled out, as in `\\x1b`."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


@contextmanager
def naming(path: Path | str, verb: str) -> Iterator[None]:
    """Turns an OSError into "cannot VERB PATH: cause". The error of a full disk names no file by itself."""
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot {verb} {path}: {error.strerror or error}") from None


@contextmanager
def within(place: Path | str) -> Iterator[None]:
    """Puts a file's name, or a place in it, before the text of a UserError."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def read_text(path: Path) -> str:
    """A file that a person wrote."""
    with naming(path, "read"), path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_TEXT_BYTES >> 20} MB for a text file")
    return decode(data)


def check_replaceable(path: Path, force: bool) -> None:
    """Call it before the long work that would end by writing `path`."""
    if path.exists() and not force:
        raise UserError(f"{path} exists: choose another name, or add --force to replace it")


def write_whole(path: Path, data: bytes) -> None:
    """Write under a temporary name and rename, so that `path` is never half written."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    with naming(path, "write"):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
