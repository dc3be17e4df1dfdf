"""CSV tables as people, spreadsheets and R save them, and as they can safely open them."""

import csv
import difflib
import io
import logging
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.errors import UserError
from agent.files import printable, read_text, write_whole

log = logging.getLogger(__name__)

SEPARATORS = ",;\t| "
MAX_TITLE_ROWS = 20
MAX_COLUMNS = 10_000
NEAR_MISS = 0.8  # of difflib's ratio: one slip in a name of five letters

Aliases = Mapping[str, Collection[str]]  # a column's own name, and the others that people give it

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?P<mark>[,. '])\d{3}((?P=mark)\d{3})*(?P<fraction>(?!(?P=mark))[.,]\d+)?")
_INVISIBLE = re.compile(r"[\0\u200b\u200e\u200f\u2060\ufeff]|\x1b\[[\d;]*m")  # the last is a terminal's colour
# A spreadsheet that expects another separator also starts a cell after a semicolon, a tab or a line end.
_FORMULA_START = re.compile(r"^(?=\s*[=+\-@])|(?<=[;\t\n])(?=[=+\-@])")


@dataclass(frozen=True, slots=True)
class Row:
    """One record. `cells` has every column, cleaned; an empty cell is ""."""

    place: str  # "labels.csv, line 7", for messages
    cells: dict[str, str]

    def number(self, column: str) -> float:
        """A cell as a number, with a decimal point or comma."""
        if math.isnan(number := to_number(self.cells[column])):
            raise UserError(f"{self.place}: `{column}` is {self.cells[column]!r}: write a number such as 0.5")
        return number


def to_number(text: str) -> float:
    """NaN for what is no number. Marks between thousands are read only where they cannot be a decimal sign."""
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped["mark"]
        if mark in " '" or grouped["fraction"] or text.count(mark) > 1:
            text = text.replace(mark, "")
    text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def parse_clock(text: str) -> float:
    """The seconds of `01:30:00.5`. NaN for anything else, such as `01:30`, which could be hours or minutes."""
    clock = re.fullmatch(r"(\d{1,3}):(\d\d):(\d\d(?:[.,]\d+)?)", text)
    return 3600 * int(clock[1]) + 60 * int(clock[2]) + to_number(clock[3]) if clock else math.nan


def clean(text: str) -> str:
    """A value that a person typed: trimmed, in one Unicode form, and safe to print."""
    if text.isascii() and text.isprintable():
        return text.strip()
    return printable(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip())


def column_name(text: str) -> str:
    """`Information State` and `information-state` both name `information_state`."""
    return re.sub(r"[\s_-]+", "_", clean(text).casefold())


def match_columns(names: Sequence[str], known: Collection[str], aliases: Aliases | None = None) -> list[str]:
    """The `column_name` of each, but a known column's where it differs only in punctuation or is an alias of it."""
    columns = [column_name(name) for name in names]
    for wanted in known:
        if wanted not in columns:
            spellings = {_letters(name) for name in (wanted, *(aliases or {}).get(wanted, ()))}
            columns = [wanted if name not in known and _letters(name) in spellings else name for name in columns]
    return columns


def near_misses(columns: Collection[str], known: Collection[str], aliases: Aliases | None = None) -> dict[str, str]:
    """Each unknown column that looks like a known one which is absent: by a slip, or by its first word."""
    spellings = {
        name: wanted for wanted in known if wanted not in columns for name in (wanted, *(aliases or {}).get(wanted, ()))
    }
    misses = {}
    for column in columns:
        first_word = re.split(r"[\W_]", column)[0]
        close = difflib.get_close_matches(column, spellings, 1, NEAR_MISS) or [first_word]
        if column not in known and close[0] in spellings:
            misses[column] = spellings[close[0]]
    return misses


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name)


def read_table(
    path: Path, known: Collection[str], aliases: Aliases | None = None, *, vital: Collection[str] = ()
) -> tuple[list[str], list[Row]]:
    """The column names and records.

    A column that nearly has a `known` name is named in a warning. Where that name is `vital`, so that going on
    without the column would give a wrong result, the table is refused.
    """
    lines = io.StringIO(read_text(path)).readlines()
    start, separator = _find_header(path, lines, known, aliases)
    (_, written), *records = _records(path, lines, start, separator)
    if len(written) > MAX_COLUMNS:
        raise UserError(f"{path} is over the limit of {MAX_COLUMNS:,} columns")
    header = match_columns(written, known, aliases)
    columns = [name for name in header if name]
    for name, count in Counter(columns).items():
        if count > 1:
            both = " and ".join([f"`{own}`" for own, read in zip(written, header, strict=True) if read == name][:2])
            raise UserError(f"{path} has two columns for `{name}`, {both}: rename or remove one")
    for own, name in zip(written, header, strict=True):
        if name != column_name(own):
            log.info("%s: reading the column `%s` as `%s`", path, own, name)
    for name, wanted in near_misses(columns, known, aliases).items():
        miss = f"{path}: the column `{written[header.index(name)]}` looks like `{wanted}`"
        if wanted in vital:
            raise UserError(f"{miss}: make it that, or give it a name that is unlike it")
        log.warning("%s: rename it to have it read as that", miss)

    # R's write.table starts each record with its row name, for which the header has no cell.
    if lines[start].startswith('"') and all(len(cells) == len(header) + 1 and cells[-1] for _, cells in records):
        quoted = all(lines[line - 1].startswith('"') for line, _ in records)
        if quoted and all(cells[0].isdecimal() for _, cells in records):
            header = ["", *header]
    rows = []
    for line, cells in records:
        if any(cells[len(header) :]):
            raise UserError(f"{path}, line {line}: more cells than columns: quote any cell that holds {separator!r}")
        if cells != written:  # tables that were pasted together repeat their header
            cells += [""] * (len(header) - len(cells))
            rows.append(Row(f"{path}, line {line}", {n: cell for n, cell in zip(header, cells, strict=False) if n}))
    return columns, rows


def read_strict_table(path: Path, required: Collection[str], optional: Collection[str] = ()) -> list[Row]:
    """For a model's tables, where an unknown column may be a mistyped condition. Only notes may be added."""
    known = dict.fromkeys([*required, *optional])
    columns, rows = read_table(path, known)
    for column in required:
        if column not in columns:
            raise UserError(f"{path} has no `{column}` column: add it")
    for column in columns:
        if column not in known and not column.startswith(("note", "comment", "remark")):
            raise UserError(f"{path} has an unknown column `{column}`: choose from {', '.join(known | {'note': None})}")
    return rows


def _find_header(path: Path, lines: list[str], known: Collection[str], aliases: Aliases | None) -> tuple[int, str]:
    """The index of the early line, and the separator, that give the most known names."""
    best, most = None, 0
    for start, line in enumerate(lines[:MAX_TITLE_ROWS]):
        for separator in SEPARATORS:
            # R separates by spaces and then quotes every name. A title has spaces too, but no quotes.
            if separator == " " and not line.startswith('"'):
                continue
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
            names = [cell.strip(' "') for cell in cells[:MAX_COLUMNS]]
            if (found := len(set(known).intersection(match_columns(names, known, aliases)))) > most:
                best, most = (start, separator), found
    if best is None:
        first = clean(next((line for line in lines if line.strip()), ""))[:80]
        raise UserError(f"{path} has no header row (it starts {first!r}): name its columns, from {', '.join(known)}")
    return best


def _records(path: Path, lines: list[str], start: int, separator: str) -> list[tuple[int, list[str]]]:
    """Each record that is not empty, with the number of its first line."""
    # Inside quotes, spreadsheets double a quotation mark, and R puts a backslash before it.
    for text in (lines[start:], (line.replace('\\"', '""') for line in lines[start:])):
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
        records, line = [], start + 1
        try:
            for cells in reader:
                if any(cleaned := [clean(cell) for cell in cells]):
                    records.append((line, cleaned))
                line = start + reader.line_num + 1
        except csv.Error as error:
            problem = f"{path}, line {line}: not a row of a CSV table ({error}): check its quotation marks"
        else:
            return records
    raise UserError(problem)


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A CSV file that pandas and R read as it is. Text that a spreadsheet would run gets an apostrophe before it."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows(map(_cell, row) for row in rows)
    write_whole(path, text.getvalue().encode())


def _cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"  # the spelling that both pandas and R know
    text = printable(str(value).replace("\r\n", "\n"))
    return text if isinstance(value, float) or _NUMBER.fullmatch(text) else _FORMULA_START.sub("'", text)
