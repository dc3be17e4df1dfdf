"""Recordings: a header, then a session's inputs in the order consumed, as a stream of msgpack values."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgpack
import msgspec
import numpy as np

from agent.config import Behaviour
from agent.errors import MessageError, UserError
from agent.messages.commands import Command, decode_command
from agent.messages.wire import MAX_MESSAGE_BYTES, Tick, pack
from agent.motion.skeleton import ROW, Motion

log = logging.getLogger(__name__)

FORMAT_VERSION = 1

Entry = Motion | Command | Tick

_MAGIC = pack("gesture-agent recording")
_ROWS = np.dtype("<f8")


class _Version(msgspec.Struct):
    format_version: int


class Header(_Version):
    behaviour: Behaviour
    seed: int
    model: str | None  # the folder
    fingerprint: str  # of the models' files


class Recorder:
    """Appends whole entries, unbuffered. After a failed write it stops, and `problem` says why."""

    def __init__(self, path: Path, header: Header) -> None:
        self.problem: str | None = None
        try:
            self._file = path.open("xb", buffering=0)
        except FileExistsError:
            raise UserError(f"{path} exists: record to a new file, or remove that one") from None
        except OSError as error:
            raise UserError(f"cannot record to {path}: {error.strerror}") from None
        self._append(_MAGIC + pack(header))

    def write(self, entry: Entry) -> None:
        if isinstance(entry, Motion):
            self._append(pack(("frames", entry.subject, entry.rows.astype(_ROWS, copy=False).tobytes())))
        else:
            self._append(pack(("tick", entry.now) if isinstance(entry, Tick) else ("command", pack(entry))))

    def close(self) -> None:
        self._file.close()

    def _append(self, data: bytes) -> None:
        try:
            while data and not self.problem:
                data = data[self._file.write(data) :]
        except OSError as error:
            self.problem = f"recording to {self._file.name} stopped: {error.strerror}"
            log.error("%s; what was recorded so far is kept", self.problem)


def is_recording(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


class Recording:
    """Reads up to the last whole entry."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if not is_recording(path):
            raise UserError(f"{path} is not a recording: make one with `gesture-agent run --record`")
        try:
            fields = next(self._values(), None)
            if (version := msgspec.convert(fields, _Version).format_version) > FORMAT_VERSION:
                raise UserError(f"{path} has format {version}, newer than this version reads: upgrade gesture-agent")
            self.header = msgspec.convert(fields, Header)
        except (ValueError, msgspec.ValidationError, msgpack.UnpackException) as error:
            raise UserError(f"{path} has a damaged header ({error}): copy it again") from None

    def __iter__(self) -> Iterator[Entry]:
        values, count = self._values(), 0
        next(values)
        try:
            for value in values:
                yield _entry(value)
                count += 1
        except (ValueError, MessageError, msgpack.UnpackException) as error:
            log.warning("%s is damaged after %d entries (%s): the rest is left out", self._path, count, error)

    def _values(self) -> Iterator[Any]:
        with self._path.open("rb") as file:
            file.seek(len(_MAGIC))
            yield from msgpack.Unpacker(file, max_buffer_size=4 * MAX_MESSAGE_BYTES, max_array_len=1024, max_map_len=64)


def _entry(value: Any) -> Entry:
    match value:
        case ["frames", str(subject), bytes(data)]:
            return Motion(subject, np.frombuffer(data, _ROWS).reshape(-1, ROW).astype(np.float64))
        case ["command", bytes(payload)]:
            return decode_command(payload)
        case ["tick", float(now)]:
            return Tick(now)
    raise ValueError("an entry of no known kind")
