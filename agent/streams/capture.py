"""Writes and reads files of a source's raw packets: a msgpack header, then [seconds, bytes] for each packet."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import msgpack

from agent.errors import UserError
from agent.messages.wire import pack
from agent.streams.sources import Source

FORMAT, VERSION = "gesture-agent packets", 1
_OPENING = pack({"format": FORMAT})[1:]  # without the size of the map


class CaptureWriter:
    """Writes a new, private file, and removes it again if no packet comes."""

    def __init__(self, path: Path, source: Source) -> None:
        self._path, self._packets = path, 0
        try:
            path.touch(mode=0o600, exist_ok=False)
            self._file = path.open("wb", buffering=0)
        except OSError as error:
            raise UserError(f"cannot write {path} ({error.strerror}): choose a new file") from None
        self._header = pack({"format": FORMAT, "version": VERSION, "source": str(source)})

    def write(self, seconds: float, data: bytes) -> None:
        try:
            self._file.write((b"" if self._packets else self._header) + pack((seconds, data)))
        except OSError as error:
            raise UserError(f"cannot write {self._path} ({error.strerror}): free some space") from None
        self._packets += 1

    def close(self) -> None:
        self._file.close()
        if not self._packets:
            self._path.unlink()


def is_capture(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return file.read(1 + len(_OPENING))[1:] == _OPENING
    return False


def read_capture(path: Path) -> tuple[Source, Iterator[tuple[float, bytes]]]:
    """Gives the source that was heard, and its packets with their times. A last one that is cut short is left out."""
    entries = _entries(path)
    match next(entries, None):
        case {"version": 1, "source": str(url)}:
            return Source.parse(url), (_packet(path, entry) for entry in entries)
    raise UserError(f"{path} is damaged, or is not a capture of version {VERSION}: upgrade gesture-agent")


def _entries(path: Path) -> Iterator[object]:
    with path.open("rb") as file:
        try:
            yield from msgpack.Unpacker(file)
        except (ValueError, msgpack.UnpackException):
            raise UserError(f"{path} is damaged: capture the packets again") from None


def _packet(path: Path, entry: object) -> tuple[float, bytes]:
    match entry:
        case [float(seconds), bytes(data)] if 0 <= seconds < 1e9:
            return seconds, data
    raise UserError(f"{path} is damaged: capture the packets again")
