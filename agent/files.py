"""Reading and writing users' files, with errors that name the file."""

import glob
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from agent.errors import UserError

log = logging.getLogger(__name__)

MAX_TEXT_BYTES = 64 << 20
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# What Excel and MikuMikuDance write otherwise. Windows-1252 holds all the letters of Latin-1.
WESTERN, JAPANESE = "cp1252", "cp932"

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Kana or kanji. A single one inside a Latin word is an accent or a curly quote that was misread as Shift-JIS.
_JAPANESE_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{2,}|(?<![A-Za-z])[\u3040-\u30ff\u4e00-\u9fff](?![a-z])")
_LAST_COMMON_LEAD = 0x9F  # Shift-JIS starts only rare kanji with the later bytes, which are Windows-1252's accents
# Cyrillic, Greek or Chinese, misread as Western, has four accents in a row, a word that consists of accents, a
# sign such as `±` before an accent, or a byte that has no letter.
FOREIGN_WORD = re.compile(r"(?=.{0,3}[\xc0-\xff])[\xa1-\xff]{4}|\b[\xc0-\xff]{2,3}\b|[¢-ª¯-±¶][À-Ö\xd8-ÿ]|\ufffd")
_OFFICE_FILES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .docx start, and how .xls and .doc do
_NOT_ASCII = re.compile(r"\w{0,20}[^\0-\x7f]\w{0,20}")


def decode(data: bytes, encoding: str | None = None) -> str:
    """Turns the bytes of a user's file into text, in which every line ends in a line feed."""
    return data.decode(encoding or _encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    """Returns the encoding. UTF-8 is known without chardet, whose loading would add 65 ms to every command."""
    with suppress(UnicodeDecodeError):
        if "\0" not in data.decode():
            return "utf-8-sig"
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=UNICODE, no_match_encoding=None)
    return found["encoding"] or (JAPANESE if _is_japanese(data) else WESTERN)


def _is_japanese(data: bytes) -> bool:
    """Says whether the bytes are Shift-JIS. chardet goes by the statistics of prose, which a table of names lacks."""
    try:
        words = _JAPANESE_WORD.finditer(data.decode(JAPANESE))
    except UnicodeDecodeError:
        return False
    return any(letter.encode(JAPANESE)[0] <= _LAST_COMMON_LEAD for word in words for letter in word[0])


def as_utf8(data: bytes) -> bytes:
    """Recodes a file for readers that scan it as bytes. ASCII is UTF-8 already, so it is not copied."""
    return data if data.isascii() else decode(data).encode()


def printable(text: str) -> str:
    """Makes users' text safe to print: a character that would command the terminal is spelled out, as in `\\x1b`."""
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
    """Reads a file that a person wrote, and refuses it if its words are in a code page that we do not read."""
    with naming(path, "read"), path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_TEXT_BYTES >> 20} MB for a text file")
    if data.startswith(_OFFICE_FILES):
        raise UserError(f"{path} is a workbook, a document or an archive: save it as CSV or plain text")
    encoding = _encoding(data)
    text = decode(data, encoding)
    if encoding == WESTERN and (word := FOREIGN_WORD.search(text)):
        line = text.count("\n", 0, word.start()) + 1
        raise UserError(f"{path}, line {line}: cannot tell the encoding of {word[0]!r}: save the file as UTF-8")
    if encoding in (WESTERN, JAPANESE) and (word := _NOT_ASCII.search(text)):  # no byte names a code page
        log.info("%s is read as %s, which gives %r. If that is wrong, save it as UTF-8.", path, encoding, word[0])
    return text


def check_replaceable(path: Path, force: bool) -> None:
    """Refuses to overwrite `path` without --force. Call it before the long work that ends by writing there."""
    if path.exists() and not force:
        raise UserError(f"{path} exists: choose another name, or add --force to replace it")


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Writes a file so that it is never seen half written."""
    with replacing(path, mode) as file:
        file.write(data)


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Gives a draft that takes the place of `path` if the block ends without an error. Do not close it.

    On Linux the draft has no name until it is whole, so a killed process leaves nothing behind. Elsewhere it is a
    hidden file, which the next writer of `path` removes.
    """
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    with naming(path, "write"):
        path.parent.mkdir(parents=True, exist_ok=True)
        for leftover in path.parent.glob(f".{glob.escape(path.name)}.*.tmp"):
            leftover.unlink(missing_ok=True)
        try:
            unnamed = _open_unnamed(path.parent, mode)
            with unnamed or open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
                if unnamed:  # any `src_dir_fd` makes Python call linkat, which can follow the link in /proc
                    os.link(f"/proc/self/fd/{file.fileno()}", draft, src_dir_fd=file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _open_unnamed(folder: Path, mode: int) -> BinaryIO | None:
    """Returns None on other systems than Linux, and on file systems that have no such files."""
    with suppress(AttributeError, OSError):
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode), "wb")
    return None
