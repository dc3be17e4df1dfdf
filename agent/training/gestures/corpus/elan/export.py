"""ELAN's tab-delimited export, in both of its layouts.

By default it has no header, and a line for each annotation: tier, participant, begin, end, duration, label and, from
several files, the file. The participant and the duration are optional, and each time may come in several formats.
With "Separate column for each tier" it has a header, in the language of ELAN's menus, and a line for each interval.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import dropwhile, islice, zip_longest
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from agent.errors import UserError
from agent.files import decode, naming, read_text
from agent.tables import clean
from agent.training.gestures.corpus.elan.annotations import MAX_TIERS, Annotation, Document, Tier

SUFFIXES = (".txt", ".tsv", ".csv", ".tab")
OPENING_BYTES = 1 << 14  # the layout is told from this much of the file
ROUNDING_MS = 2

_CLOCK, _SECONDS, _MILLISECONDS = "hh:mm:ss.ms", "ss.msec", "msec"
_FORMATS = {
    _CLOCK: re.compile(r"\d{1,3}:\d\d:\d\d([.,]\d{1,9})?"),
    _SECONDS: re.compile(r"\d{1,9}[.,]\d{1,9}"),
    _MILLISECONDS: re.compile(r"\d{1,12}"),
}
_TIME_HEADING = re.compile(r".* - (hh:mm:ss\.ms|ss\.msec|msec|pal|pal-50fps|ntsc|hh:mm:ss:ff.*)", re.IGNORECASE)
_FILE_HEADINGS = ("file", "file path")

Record = list[str]


class _Layout(NamedTuple):
    """Which column holds what."""

    time_format: str
    begin: int
    end: int
    labels: dict[int, str]  # each column of labels, with its tier; "" where the line's first cell names the tier
    participant: int | None = None
    file: int | None = None
    header: Record | None = None
    first_begin: str = ""  # the first cell in the begin's column; a title may stand above its line


def is_export(path: Path) -> bool:
    return _layout(path) is not None


def tier_columns(path: Path) -> list[str]:
    """The tiers, if the file is an export with a column for each."""
    layout = _layout(path)
    return list(layout.labels.values()) if layout and layout.header else []


def read_export(path: Path) -> list[Document]:
    """One document for each .eaf file that was exported."""
    if (layout := _layout(path)) is None:
        raise UserError(f"{path} is not an export of ELAN: give the .eaf file")
    if not layout.time_format:
        raise UserError(f"{path} has no begin and end in {', '.join(_FORMATS)}: export it again with one of those")
    if len(layout.labels) > MAX_TIERS:
        raise UserError(f"{path} is over the limit of {MAX_TIERS} tiers")
    files: dict[str, dict[str, Tier]] = defaultdict(lambda: _empty_tiers(layout))
    cleaned = cache(clean)
    width = max(layout.end, layout.file or 0, *layout.labels) + 1
    records = _records(read_text(path), path)
    for line, cells in dropwhile(lambda record: layout.first_begin not in record[1], records):
        if cells == layout.header:
            continue
        cells += [""] * (width - len(cells))
        start, end = (_time(cells[i], layout.time_format) for i in (layout.begin, layout.end))
        if start is None or end is None or end < start:
            raise UserError(
                f"{path}, line {line}: {cells[layout.begin][:40]!r} to {cells[layout.end][:40]!r} is not a begin and "
                f"an end in {layout.time_format}: export it again from ELAN, or give the .eaf file"
            )
        tiers = files[cells[layout.file] if layout.file else ""]
        for column, name in layout.labels.items():
            if cells[column] or not name:
                participant = cleaned(cells[layout.participant]) if layout.participant else ""
                tier_name = name or cleaned(cells[0])
                tier = tiers.setdefault(tier_name, Tier(tier_name, participant, []))
                tier.annotations.append(Annotation(start, end, cleaned(cells[column])))
    return [_document(path, file, tiers, layout) for file, tiers in files.items()]


def _empty_tiers(layout: _Layout) -> dict[str, Tier]:
    return {name: Tier(name, "", []) for name in layout.labels.values() if name}


def _document(path: Path, file: str, tiers: dict[str, Tier], layout: _Layout) -> Document:
    for tier in tiers.values():
        tier.annotations.sort()
    name = PureWindowsPath(file or path.name)  # it splits at either kind of slash
    place = f"{path}, {clean(name.name)}" if file else str(path)
    return Document(place, clean(name.stem), tiers, lists_empty_tiers=layout.header is not None)


def _records(text: str, path: Path) -> Iterator[tuple[int, Record]]:
    """Each with its line. The notes on media files are passed over. Only the export as .csv quotes its cells."""
    opening = text[:OPENING_BYTES]
    separator = "\t" if "\t" in opening else max(",;", key=opening.count)
    quote = None if separator == "\t" else '"'
    reader = csv.reader(io.StringIO(text), delimiter=separator, quotechar=quote, skipinitialspace=True)
    try:
        for written in reader:
            cells = [_unquoted(cell.strip()) for cell in written]
            if any(cells) and not cells[0].startswith("#file:"):
                yield reader.line_num, cells
    except csv.Error as error:
        raise UserError(f"{path}, line {reader.line_num}: not a row of a table ({error})") from None


def _unquoted(cell: str) -> str:
    """A spreadsheet that saves the export again may put quotation marks around a cell."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _time(text: str, time_format: str) -> float | None:
    """In ms. A spreadsheet saves 2.000 seconds as 2."""
    whole_seconds = time_format == _SECONDS and _FORMATS[_MILLISECONDS].fullmatch(text)
    if not (_FORMATS[time_format].fullmatch(text) or whole_seconds):
        return None
    if time_format == _MILLISECONDS:
        return float(text)
    seconds = 0.0
    for part in text.replace(",", ".").split(":"):
        seconds = 60 * seconds + float(part)
    return round(1000 * seconds, 3)


def _layout(path: Path) -> _Layout | None:
    if path.suffix.lower() not in SUFFIXES or not path.is_file():
        return None
    with naming(path, "read"), path.open("rb") as file:
        cut_short = len(data := file.read(OPENING_BYTES)) == OPENING_BYTES
    text = decode(data)
    whole_lines = text.rpartition("\n")[0] if cut_short else text
    records = [cells for _, cells in islice(_records(whole_lines, path), 100)]
    for cells in records:
        if sum(bool(_TIME_HEADING.fullmatch(cell)) for cell in cells) > 1:
            return _layout_of_header(cells)
    return _layout_of_lines(records)


def _layout_of_header(header: Record) -> _Layout:
    """The first column in a format is the begin, and the second is the end."""
    times, labels, file = defaultdict(list), {}, None
    for i, heading in enumerate(header):
        if found := _TIME_HEADING.fullmatch(heading):
            times[found[1].lower()].append(i)
        elif heading.casefold() in _FILE_HEADINGS:
            file = i
        elif heading:
            labels[i] = clean(heading)
    time_format = next((name for name in _FORMATS if len(times[name]) > 1), "")
    begin, end = times[time_format][:2] or (0, 0)
    return _Layout(time_format, begin, end, labels, file=file, header=header, first_begin=header[begin])


def _layout_of_lines(records: list[Record]) -> _Layout | None:
    """None unless every line has a tier's name, then a begin and an end that is no earlier."""
    records = [cells for cells in records if sum(map(bool, cells)) >= 3]  # which a title has not
    columns = list(zip_longest(*records, fillvalue=""))
    if len(columns) < 4 or _format_of(columns[0]) or not all(columns[0]):
        return None
    while not any(columns[-1]):
        columns.pop()
    # A participant may be a number too, but it is mostly the same number all along a tier.
    one_for_each_tier = len(set(zip(columns[0], columns[1], strict=True))) == len(set(columns[0])) < len(records)
    for begin in (2, 1) if one_for_each_tier else (1, 2):
        if layout := _layout_from(columns, begin):
            return layout._replace(first_begin=records[0][begin])
    return None


def _layout_from(columns: list[tuple[str, ...]], begin: int) -> _Layout | None:
    """The layout, if the times start in this column and the label and the files are all that follows them."""
    time_format = _format_of(columns[begin])
    alike = [i for i in range(begin + 1, len(columns)) if _format_of(columns[i]) == time_format]
    if not (time_format and alike):
        return None
    end = alike[0]
    formats = end - begin  # in which each time is given

    def times(column: int) -> list[float]:
        return [_time(text, time_format) or 0.0 for text in columns[column]]

    lengths = [stop - start for start, stop in zip(times(begin), times(end), strict=True)]
    label = end + formats
    if label in alike and all(abs(a - b) <= ROUNDING_MS for a, b in zip(lengths, times(label), strict=True)):
        label += formats  # those were durations
    after = range(label + 1, len(columns))
    if min(lengths) < 0 or not all(text.lower().endswith(".eaf") for i in after for text in columns[i]):
        return None
    participant, file = 1 if begin == 2 else None, max(after, default=None)
    return _Layout(time_format, begin, end, {label: ""}, participant, file)


def _format_of(column: tuple[str, ...]) -> str:
    """The format that all of these cells have as times, or "". Numbers are seconds if any has a fraction."""
    fitting = (name for name in (_CLOCK, _MILLISECONDS, _SECONDS) if all(_time(t, name) is not None for t in column))
    return next(fitting, "")
