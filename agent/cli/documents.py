"""The JSON messages that `plan` and `diagnose` read, and their answers."""

import codecs
import contextlib
import json
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.errors import MessageError, UserError
from agent.files import MAX_TEXT_BYTES, as_utf8, decode

if TYPE_CHECKING:
    from agent.messages.wire import Error

Documents = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="JSON lines, or one JSON document. Default: standard input.")
]
_SPACE = re.compile(r"\s*")


def read_documents(path: Path | None) -> Iterator[tuple[str, bytes]]:
    """Yields each message with its place. If the first line is a whole object, lines are passed on as they arrive."""
    piped = path is None or str(path) == "-"
    name = "standard input" if piped else path
    with contextlib.nullcontext(sys.stdin.buffer) if piped or not path else path.open("rb") as file:
        lines = iter(lambda: file.readline(MAX_TEXT_BYTES), b"")
        by_line = False
        for number, line in enumerate(chain([next(lines, b"").removeprefix(codecs.BOM_UTF8)], lines), 1):
            if not (text := line.strip()):
                continue
            by_line = (by_line and text not in (b"{", b"[")) or _is_object(text)
            if not by_line:
                yield from _split(f"{name}", b"\n" * (number - 1) + line + file.read(MAX_TEXT_BYTES))
                return
            yield f"{name}, line {number}", as_utf8(text)


def _is_object(text: bytes) -> bool:
    try:
        return text[:1] == b"{" and isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return text[-1:] == b"}" and text.count(b"{") == text.count(b"}")  # one with a mistake in it


def _split(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """Yields the messages of a text whose objects span lines, or stand in lists."""
    if len(data) >= MAX_TEXT_BYTES:
        raise UserError(f"{name} is over the limit of {MAX_TEXT_BYTES >> 20} MB for one document: use JSON lines")
    text = decode(data)
    end = count = 0
    try:
        while (space := _SPACE.match(text, end)) and space.end() < len(text):
            document, end = json.JSONDecoder().raw_decode(text, space.end())
            for message in document if isinstance(document, list) else [document]:
                count += 1
                yield f"{name}, message {count}", json.dumps(message).encode()
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name} is not JSON: {error}") from None


class Refusals:
    """Answers each bad message with an `error`, so that the rest are not lost, and fails at the end."""

    def __init__(self) -> None:
        self._first = ""
        self._count = 0

    def answer(self, place: str, payload: bytes, error: MessageError) -> "Error":
        from agent.messages.commands import command_id
        from agent.messages.wire import Error

        cause = f"{place}: {error}"
        self._first = self._first or cause
        self._count += 1
        return Error(seq=self._count, id=command_id(payload), code=error.code, message=cause)

    def conclude(self) -> None:
        if self._count:
            raise UserError(f"{self._first} ({self._count - 1} more refused)" if self._count > 1 else self._first)


def print_pieces(pieces: Iterable[bytes], path: Path | None) -> None:
    """Prints the answers. With input from a pipe each is flushed, since the writer may wait for it."""
    waiting = path in (None, Path("-")) and not stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)
    with open(sys.stdout.fileno(), "wb", buffering=1 << 16, closefd=False) as out:
        for piece in pieces:
            out.write(piece)
            if waiting:
                out.flush()
