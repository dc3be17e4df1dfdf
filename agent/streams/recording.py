"""Recordings: a header, then a session's inputs in the order consumed, as a stream of msgpack values."""

import logging
import os
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
import msgspec
import numpy as np

from agent.arrays import Array
from agent.config import Behaviour
from agent.errors import MessageError, UserError
from agent.files import naming, printable
from agent.messages.commands import Command
from agent.messages.control import Marker
from agent.messages.utterances import TimedText, Utterance, shifted_spans
from agent.messages.voicing import Sound
from agent.messages.wire import MAX_OUTPUT_BYTES, Decoder, Id, Input, StoredLessons, Tick, pack
from agent.motion.face import FACE
from agent.motion.skeleton import ROW, Motion

log = logging.getLogger(__name__)

FORMAT_VERSION = 3

Entry = Motion | Command | Tick | StoredLessons | Sound

_MAGIC = pack("gesture-agent recording")
_ROWS = np.dtype("<f8")
_LATEST_UNIX_S = 1e11
_MAX_ENTRY_BYTES = 4 * MAX_OUTPUT_BYTES  # the sound of the longest phrase fits
_decode_sound = Decoder(Sound, _MAX_ENTRY_BYTES)
_decode_command: Decoder[Command] = Decoder(Command, MAX_OUTPUT_BYTES)  # type: ignore[arg-type]


class _Version(msgspec.Struct):
    format_version: int


class Header(_Version):
    behaviour: Behaviour
    seed: int
    model: str | None  # the folder
    fingerprint: str  # of the models' files
    scene: dict[str, Any] | None = None
    voiced: bool = False  # whether utterances wait for `sound` entries


class Moment(NamedTuple):
    """An entry, with the seconds since the run began and the wall clock's time. Format 1 has no wall clock."""

    entry: Entry
    elapsed_s: float
    unix_s: float | None

    @property
    def time(self) -> str | None:
        """The wall clock's time in ISO 8601."""
        if self.unix_s is None:
            return None
        return datetime.fromtimestamp(self.unix_s, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Recorder:
    """Appends whole entries, unbuffered. After a failed write it stops, and `problem` says why."""

    def __init__(self, path: Path, header: Header) -> None:
        self.problem: str | None = None
        try:
            self._file = open(path, "xb", buffering=0, opener=partial(os.open, mode=0o600))  # noqa: SIM115
        except FileExistsError:
            raise UserError(f"{path} exists: record to a new file, or remove that one") from None
        except OSError as error:
            raise UserError(f"cannot record to {path}: {error.strerror}") from None
        self._append(_MAGIC + pack(header))

    def write(self, entry: Entry, elapsed_s: float) -> None:
        value: tuple[object, ...]
        if isinstance(entry, Motion):
            face = None if entry.face is None else _to_bytes(entry.face)
            value = "frames", entry.subject, _to_bytes(entry.rows), entry.visit, face, entry.camera, entry.recorded
        elif isinstance(entry, Tick):  # each has the wall clock, which goes on while a laptop sleeps
            value = "tick", entry.now, time.time()
        elif isinstance(entry, StoredLessons):
            value = "lessons", entry.subject, entry.data
        elif isinstance(entry, Sound):
            value = "sound", pack(entry)
        else:
            value = "command", pack(entry)
        self._append(pack((*value, elapsed_s)))

    def close(self) -> None:
        self._file.close()

    def _append(self, data: bytes) -> None:
        try:
            while data and not self.problem:
                data = data[self._file.write(data) :]
        except OSError as error:
            self.problem = f"recording to {self._file.name} stopped: {error.strerror}"
            log.error("%s; what was recorded so far is kept", self.problem)


def _to_bytes(numbers: Array) -> bytes:
    return numbers.astype(_ROWS, copy=False).tobytes()


def _from_bytes(data: bytes, shape: tuple[int, int]) -> Array:
    return np.frombuffer(data, _ROWS).reshape(shape).astype(np.float64)


def is_recording(path: Path) -> bool:
    with naming(path, "read"), path.open("rb") as file:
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
        return (moment.entry for moment in self.moments())

    def moments(self) -> Iterator[Moment]:
        values, count = self._values(), 0
        next(values)
        began_unix_s = None
        stream_starts: dict[Id | None, float] = {}
        try:
            for value in _from_format_1(values) if self.header.format_version == 1 else values:
                entry, elapsed_s, unix_s = _read_entry(value)
                if self.header.format_version < 3 and isinstance(entry, Utterance):
                    _count_from_stream_start(entry, elapsed_s, stream_starts)
                if unix_s is not None:
                    began_unix_s = unix_s - elapsed_s
                yield Moment(entry, elapsed_s, None if began_unix_s is None else began_unix_s + elapsed_s)
                count += 1
        except (ValueError, TypeError, MessageError, msgpack.UnpackException) as error:
            log.warning("%s is damaged after %d entries (%s): the rest is left out", self._path, count, error)

    def _values(self) -> Iterator[Any]:
        with self._path.open("rb") as file:
            file.seek(len(_MAGIC))
            yield from msgpack.Unpacker(file, max_buffer_size=_MAX_ENTRY_BYTES, max_array_len=4096, max_map_len=4096)


def _from_format_1(values: Iterator[Any]) -> Iterator[Any]:
    """Fills in what format 1 lacks. Each entry takes the time of the tick before it."""
    now = 0.0
    for value in values:
        match value:
            case ["tick", float(now)]:
                yield [*value, None, now]
            case ["frames", _, _]:
                yield [*value, 0, now]
            case _:
                yield [*value, now] if isinstance(value, list) else value


def _count_from_stream_start(piece: Utterance, elapsed_s: float, starts: dict[Id | None, float]) -> None:
    """Before format 3, a piece's word times counted from its own receipt, and a preview's from its `perform`."""
    if piece.words and not piece.preview and piece.id is not None:
        seconds = elapsed_s - starts.setdefault(piece.id, elapsed_s)
        piece.words = [TimedText(at.word, (at.start or 0) + seconds, (at.end or 0) + seconds) for at in piece.words]
        piece.mouth = shifted_spans(piece.mouth or [], seconds) if seconds else piece.mouth
    piece.words = piece.words or None
    if not piece.more:
        starts.pop(piece.id, None)


def _read_entry(value: Any) -> Moment:
    """Reads one stored value. Only a tick comes with the wall clock's time."""
    unix_s: float | None = None
    entry: Entry
    match value:
        case ["frames", str(subject), bytes(data), int(visit), *more, float(elapsed_s)]:
            entry = Motion(subject, _from_bytes(data, (-1, ROW)), visit=visit)
            face, entry.camera, entry.recorded = more or (None, False, False)  # since format 3
            entry.face = None if face is None else _from_bytes(face, (len(entry.rows), FACE))
        case ["sound", bytes(payload), float(elapsed_s)]:
            entry = _decode_sound(payload)
        case ["command", bytes(payload), float(elapsed_s)]:
            entry = _decode_command(payload)
        case ["tick", float(now), float() | None as unix_s, float(elapsed_s)]:
            entry = Tick(now)
        case ["lessons", str(subject), bytes(data), float(elapsed_s)]:
            entry = StoredLessons(subject, data)
        case _:
            raise ValueError("an entry of no known kind")
    if not (0 <= elapsed_s < _LATEST_UNIX_S and 0 <= (unix_s or 0) < _LATEST_UNIX_S):
        raise ValueError("an impossible time")
    return Moment(entry, elapsed_s, unix_s)


def describe(path: Path) -> list[str]:
    """Says what a recording holds, for `inspect`."""
    recording = Recording(path)
    frames: Counter[str] = Counter()
    commands: Counter[str] = Counter()
    markers, began, length_s = [], None, 0.0
    for moment in recording.moments():
        began, length_s = began or moment.time, moment.elapsed_s
        if isinstance(entry := moment.entry, Motion):
            frames[entry.subject] += len(entry.rows)
        elif isinstance(entry, Input):
            commands[str(entry.__struct_config__.tag)] += 1
        if isinstance(entry, Marker):
            markers.append(f"marker at {moment.elapsed_s:.1f} s: {entry.text}")
    header = recording.header
    settings = msgspec.structs.asdict(header.behaviour) | {"model": header.model or "shipped"}
    lines = [
        f"a recording of {length_s:.1f} s, in format {header.format_version}, begun {began or 'at an unknown time'}",
        "settings at the start: " + ", ".join(f"{name} {value}" for name, value in settings.items()),
        "frames: " + (", ".join(f"{count} of {name}" for name, count in frames.items()) or "none"),
        "commands: " + (", ".join(f"{count} {kind}" for kind, count in commands.items()) or "none"),
        *markers,
    ]
    return [printable(line) for line in lines]
