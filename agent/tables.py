"""CSV tables as people, spreadsheets and R save them, and as they can safely open them."""

import csv
import difflib
import functools
import io
import logging
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, zip_longest
from pathlib import Path
from typing import Self

from agent.errors import UserError
from agent.files import decode, printable, read_text

log = logging.getLogger(__name__)

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 20
MAX_COLUMNS = 10_000
MAX_CELLS = 50_000_000
NEAR_MISS = 0.8  # of difflib's ratio: one slip in a name of five letters

Aliases = Mapping[str, Collection[str]]  # a column's own name, and the others that people give it

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE](-\d{1,3}|\+?0?\d{1,2}))?")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?P<mark>[,. '])\d{3}((?P=mark)\d{3})*(?P<fraction>(?!(?P=mark))[.,]\d+)?")
_INVISIBLE = re.compile(r"[\0\u200b\u200e\u200f\u2060\ufeff]|\x1b\[[\d;]*m")  # the last is a terminal's colour
_UNDECODED_BYTES = re.compile(r"[\udc80-\udcff]+")  # as Python gives the accents in a Latin-1 name of a file
# A spreadsheet that expects another separator also starts a cell after a semicolon, a tab or a line end.
_FORMULA_START = re.compile(r"^(?=\s*[=+\-@])|(?<=[;\t\n])(?=[=+\-@])")


@dataclass(frozen=True, slots=True)
class Row:
    """A row is one record. `cells` has every column, cleaned; an empty cell is ""."""

    place: str  # "labels.csv, line 7", for messages
    cells: dict[str, str]

    def number(self, column: str) -> float:
        """Returns a cell as a number, with a decimal point or comma."""
        if math.isnan(number := to_number(self.cells[column])):
            raise UserError(f"{self.place}: `{column}` is {self.cells[column]!r}: write a number such as 0.5")
        return number


@dataclass
class CsvTable:
    """Holds the records by column, which is quicker for a long table. The cells are cleaned, as a Row's are."""

    places: list[str]
    columns: dict[str, list[str]]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        names = rows[0].cells if rows else ()
        return cls([row.place for row in rows], {name: [row.cells[name] for row in rows] for name in names})

    def __len__(self) -> int:
        return len(self.places)

    def rows(self) -> list[Row]:
        records = zip(self.places, *self.columns.values(), strict=True)
        return [Row(place, dict(zip(self.columns, cells, strict=True))) for place, *cells in records]

    def where(self, kept: Sequence[bool]) -> Self:
        if all(kept):
            return self
        columns = {name: list(compress(cells, kept)) for name, cells in self.columns.items()}
        return type(self)(list(compress(self.places, kept)), columns)


def map_distinct(change: Callable[[str], str], cells: Sequence[str]) -> list[str]:
    """Changes every cell. A column has few different values, so each is changed once."""
    changed = {cell: change(cell) for cell in set(cells)}
    return list(cells if all(old == new for old, new in changed.items()) else map(changed.__getitem__, cells))


def to_number(text: str) -> float:
    """Reads a number, or returns NaN. Marks between thousands are read only where they cannot be a decimal sign."""
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped["mark"]
        if mark in " '" or grouped["fraction"] or text.count(mark) > 1:
            text = text.replace(mark, "")
    text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def parse_clock(text: str) -> float:
    """Returns the seconds of `01:30:00.5`, and NaN for anything else. `01:30` could be hours or minutes."""
    clock = re.fullmatch(r"(\d{1,3}):(\d\d):(\d\d(?:[.,]\d+)?)", text)
    return 3600 * int(clock[1]) + 60 * int(clock[2]) + to_number(clock[3]) if clock else math.nan


def clean(text: str) -> str:
    """Returns a value that a person typed, or a file's name: trimmed, in one Unicode form, and safe to print."""
    if text.isascii() and text.isprintable():
        return text.strip()
    text = _UNDECODED_BYTES.sub(lambda found: decode(found[0].encode(errors="surrogateescape")), text)
    return printable(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ").strip())


def folded(text: str) -> str:
    """Returns one text for values that differ only in letter case, the letters' width, spacing or a last full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().removesuffix(".").split())


@functools.lru_cache(maxsize=1024)
def letters(name: str) -> str:
    """Returns a name's letters and digits, so that `L.Elbow`, `l_elbow` and `LElbow` are one name."""
    return re.sub(r"[\W_]", "", folded(name))


def whole(text: str) -> str:
    """Turns `2.0` into `2`. pandas and R write whole numbers so in a column that has gaps."""
    return found[1] if (found := re.fullmatch(r"(-?\d+)[.,]0{1,2}", text)) else text


def column_name(text: str) -> str:
    """Folds a title, so that `Information State` and `information-state` both name `information_state`."""
    return re.sub(r"[\s_-]+", "_", clean(text).casefold())


def match_columns(names: Sequence[str], known: Collection[str], aliases: Aliases | None = None) -> list[str]:
    """Returns each `column_name`, or the known column that it is an alias of or differs from only in punctuation."""
    spellings = {letters(name): wanted for name, wanted in reversed(_spellings(known, aliases).items())}
    columns = [column_name(name) for name in names]
    present = set(columns)
    meant = [name if name in known else spellings.get(letters(name), name) for name in columns]
    return [name if wanted in present else wanted for name, wanted in zip(columns, meant, strict=True)]


def _spellings(known: Iterable[str], aliases: Aliases | None) -> dict[str, str]:
    """Maps the names and aliases of the known columns to their names."""
    return {name: wanted for wanted in known for name in (wanted, *(aliases or {}).get(wanted, ()))}


def near_misses(columns: Collection[str], known: Collection[str], aliases: Aliases | None = None) -> dict[str, str]:
    """Maps each unknown column to an absent known one that it looks like, by a slip or by one of its words."""
    spellings = _spellings((name for name in known if name not in columns), aliases)
    misses = {}
    for column in columns:
        first, *others = re.split(r"[\W_]+", column)
        others = [word for word in others if len(word) > 2]
        starts = [name for name in spellings if len(name) >= 5 and first.startswith(name)]  # as in `startframe`
        close = [*difflib.get_close_matches(column, spellings, 1, NEAR_MISS), *reversed(others), first, *starts]
        if column not in known and (name := next((name for name in close if name in spellings), None)):
            misses[column] = spellings[name]
    return misses


def read_table(
    path: Path, known: Collection[str], aliases: Aliases | None = None, *, vital: Collection[str] = ()
) -> tuple[list[str], list[Row]]:
    """Returns the column names and records of `read_columns`."""
    table = read_columns(path, known, aliases, vital=vital)
    return list(table.columns), table.rows()


def read_columns(
    path: Path, known: Collection[str], aliases: Aliases | None = None, *, vital: Collection[str] = ()
) -> CsvTable:
    """Reads a table. A column that nearly has a `known` name is named in a warning.

    Where that name is `vital`, so that going on without the column would give a wrong result, the table is refused.
    """
    lines = io.StringIO(read_text(path)).readlines()
    start, separator = _find_header(path, lines, known, aliases)
    (_, *numbers), (first, *records) = _records(path, lines, start, separator)
    written = [clean(cell) for cell in first]
    header = _name_columns(path, written, known, aliases, vital)
    if lines[start].startswith('"') and _has_row_names(records, len(header), (lines[n - 1] for n in numbers)):
        header = ["", *header]
    if max(map(len, records), default=0) > len(header):
        for line, cells in zip(numbers, records, strict=True):
            if any(map(clean, cells[len(header) :])):
                raise UserError(f"{path}, line {line}: more cells than columns: quote cells that hold {separator!r}")
    if len(records) * len(header) > MAX_CELLS:
        raise UserError(f"{path} is over the limit of {MAX_CELLS:,} cells")

    by_column = zip(header, zip_longest(header, *records, fillvalue=""), strict=False)
    columns = [map_distinct(clean, cells[1:]) for _, cells in by_column]
    place = f"{path}, line "
    table = CsvTable([f"{place}{line}" for line in numbers], {n: c for n, c in zip(header, columns, strict=True) if n})
    repeated_header = tuple(written)  # as in tables that were pasted together
    return table.where([any(cells) and cells != repeated_header for cells in zip(*columns, strict=True)])


def _name_columns(
    path: Path, written: list[str], known: Collection[str], aliases: Aliases | None, vital: Collection[str]
) -> list[str]:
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
    misses = near_misses(columns, known, aliases)
    claims = Counter(misses.values())
    for name, wanted in misses.items():
        miss = f"{path}: the column `{written[header.index(name)]}` looks like `{wanted}`"
        if wanted in vital:
            raise UserError(f"{miss}: make it that, or give it a name that is unlike it")
        if claims[wanted] == 1:  # several columns cannot all take the name, so they are about it and not slips
            log.warning("%s: rename it to have it read as that", miss)
    return header


def _has_row_names(records: list[list[str]], width: int, lines: Iterable[str]) -> bool:
    """Says whether each record starts with its number in quotes, as R's write.table writes it with no title."""
    numbered = all(len(cells) == width + 1 and cells[-1] and cells[0].isdecimal() for cells in records)
    return numbered and all(line.startswith('"') for line in lines)


def read_strict_table(path: Path, required: Collection[str], optional: Collection[str] = ()) -> list[Row]:
    """Reads a model's table, where an unknown column may be a mistyped condition. Only notes may be added."""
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
    """Returns the index of the early line, and the separator, that give the most known names."""
    spellings = _spellings(known, aliases)
    counts = {}
    for start, line in enumerate(lines[:MAX_TITLE_ROWS]):
        # R separates by spaces and then quotes every name. A title has spaces too, but no quotes.
        for separator in SEPARATORS + " " * line.startswith('"'):
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
            names = [cell.strip(' "') for cell in cells[:MAX_COLUMNS]]
            first_words = Counter(re.split(r"[\W_]", folded(name))[0] for name in names)
            spread = {spellings.get(word) for word, count in first_words.items() if count > 1}  # as `hand_l`, `hand_r`
            counts[start, separator] = len(set(known) & {*match_columns(names, known, aliases), *spread})
            if counts[start, separator] == len(known):  # no other line can have more
                return start, separator
    if not any(counts.values()):
        first = clean(next((line for line in lines if line.strip()), ""))[:80]
        raise UserError(f"{path} has no header row (it starts {first!r}): name its columns, from {', '.join(known)}")
    return max(counts, key=counts.__getitem__)


def _records(path: Path, lines: list[str], start: int, separator: str) -> tuple[list[int], list[list[str]]]:
    """Returns the records that have any cells, and the number of the first line of each."""
    # Inside quotes, spreadsheets double a quotation mark, and R puts a backslash before it.
    for text in (lines[start:], (line.replace('\\"', '""') for line in lines[start:])):
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
        numbers, records, line = [], [], start + 1
        try:
            for cells in reader:
                if any(cells):
                    numbers.append(line)
                    records.append(cells)
                line = start + reader.line_num + 1
        except csv.Error as error:
            problem = f"{path}, line {line}: not a row of a CSV table ({error}): check its quotation marks"
        else:
            return numbers, records
    raise UserError(problem)


def csv_cell(value: object) -> str:
    """Writes a value as pandas and R read it. Text that a spreadsheet would run gets an apostrophe before it."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"  # the spelling that both pandas and R know
    text = printable(str(value).replace("\r\n", "\n"))
    return text if isinstance(value, float) or _NUMBER.fullmatch(text) else _FORMULA_START.sub("'", text)
