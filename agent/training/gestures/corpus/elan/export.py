"""ELAN's tab-delimited export, in both of its layouts.

By default it has no header, and a line for each annotation: tier, participant, begin, end, duration, label and, from
several files, the file. The participant and the duration are optional, and each time may come in several formats.
With "Separate column for each tier" it has a header, in the language of ELAN's menus, and a line for each interval.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice, pairwise, zip_longest
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.files import decode, naming, read_text
from agent.tables import clean, map_distinct
from agent.training.gestures.corpus.elan.annotations import MAX_TIERS, Annotation, Document, Tier

SUFFIXES = (".txt", ".tsv", ".csv", ".tab")
OPENING_BYTES = 1 << 14  # the layout is told from this much of the file
ROUNDING_MS = 2

_CLOCK, _SECONDS, _MILLISECONDS = "hh:mm:ss.ms", "ss.msec", "msec"
_FORMATS = {
    _CLOCK: r"\d{1,3}:\d\d:\d\d(?:[.,]\d{1,9})?",
    _SECONDS: r"\d{1,12}(?:[.,]\d{1,9})?",  # a spreadsheet saves 2.000 as 2
    _MILLISECONDS: r"\d{1,12}",
}
_TIME_HEADING = re.compile(r".* - (hh:mm:ss\.ms|ss\.msec|msec|pal|pal-50fps|ntsc|hh:mm:ss:ff.*)", re.IGNORECASE)
_TO_NUMBERS = str.maketrans(',:"\0', ".   ")
_FILE_HEADINGS = ("file", "file path")

Record = list[str]


class _Layout(NamedTuple):
    """Says which column holds what."""

    time_format: str
    begin: int
    end: int
    labels: dict[int, str]  # each column of labels, with its tier; "" where the line's first cell names the tier
    participant: int | None = None
    file: int | None = None
    has_header: bool = False
    first_begin: str = ""  # the first cell in the begin's column; a title may stand above its line


def is_export(path: Path) -> bool:
    return _layout(path) is not None


def tier_columns(path: Path) -> list[str]:
    """Returns the tiers, if the file is an export with a column for each."""
    layout = _layout(path)
    return list(layout.labels.values()) if layout and layout.has_header else []


def read_export(path: Path) -> list[Document]:
    """Returns one document for each .eaf file that was exported."""
    if (layout := _layout(path)) is None:
        raise UserError(f"{path} is not an export of ELAN: give the .eaf file")
    if not layout.time_format:
        raise UserError(f"{path} has no begin and end in {', '.join(_FORMATS)}: export it again with one of those")
    if len(layout.labels) > MAX_TIERS:
        raise UserError(f"{path} is over the limit of {MAX_TIERS} tiers")
    lines, columns = _columns(path, layout)
    starts, ends = _spans(path, lines, columns, layout)

    def cleaned(column: int | None) -> list[str]:
        return [""] * len(lines) if column is None else map_distinct(lambda cell: clean(_bare(cell)), columns[column])

    sources, participants = cleaned(layout.file), cleaned(layout.participant)
    files = {file: _empty_tiers(layout) for file in dict.fromkeys(sources)}
    for column, tier_name in layout.labels.items():
        names = [tier_name] * len(lines) if tier_name else cleaned(0)
        notes = map(Annotation._make, zip(starts, ends, cleaned(column), strict=True))
        for file, name, participant, note in zip(sources, names, participants, notes, strict=True):
            if note.label or not tier_name:
                if name not in files[file]:
                    files[file][name] = Tier(name, participant, [])
                files[file][name].annotations.append(note)
    return [_document(path, file, tiers, layout) for file, tiers in files.items()]


def _columns(path: Path, layout: _Layout) -> tuple[list[int], list[tuple[str, ...]]]:
    """Returns the numbers of the lines that hold annotations, and their cells by column."""
    records = dropwhile(lambda record: layout.first_begin not in map(_bare, record[1]), _records(read_text(path), path))
    lines, kept, header = [], [], None
    for line, cells in records:
        if layout.has_header and cells == (header := header or cells):  # it is repeated where exports were joined
            continue
        lines.append(line)
        kept.append(cells)
    width = max(layout.end, layout.file or 0, *layout.labels) + 1
    columns = islice(zip_longest([""] * width, *kept, fillvalue=""), width)
    return lines, [cells[1:] for cells in columns]


def _spans(path: Path, lines: list[int], columns: list[tuple[str, ...]], layout: _Layout) -> list[list[float]]:
    """Returns the begins and the ends, in ms."""

    def read(begins: Sequence[str], ends: Sequence[str]) -> list[list[float]] | None:
        first, last = (_times(cells, layout.time_format) for cells in (begins, ends))
        return None if first is None or last is None or (last < first).any() else [first.tolist(), last.tolist()]

    begins, ends = columns[layout.begin], columns[layout.end]
    if spans := read(begins, ends):
        return spans
    line, begin, end = next((n, a, b) for n, a, b in zip(lines, begins, ends, strict=True) if not read([a], [b]))
    raise UserError(
        f"{path}, line {line}: {begin[:40]!r} to {end[:40]!r} is not a begin and an end in {layout.time_format}: "
        "export it again from ELAN, or give the .eaf file"
    )


def _empty_tiers(layout: _Layout) -> dict[str, Tier]:
    return {name: Tier(name, "", []) for name in layout.labels.values() if name}


def _document(path: Path, file: str, tiers: dict[str, Tier], layout: _Layout) -> Document:
    for tier in tiers.values():
        starts_again = any(later.start_ms < one.start_ms for one, later in pairwise(tier.annotations))
        tier.annotations.sort()
        spans = sorted({(note.start_ms, note.end_ms) for note in tier.annotations}) if starts_again else []
        if not file and any(end > start + ROUNDING_MS for (_, end), (start, _) in pairwise(spans)):
            raise UserError(
                f"{path}: annotations of the tier {tier.name!r} overlap, as if several files were exported: "
                "export them again with a column for the file's name"
            )
    name = PureWindowsPath(file or path.name)  # it splits at either slash
    place = f"{path}, {clean(name.name)}" if file else str(path)
    return Document(place, clean(name.stem), tiers, lists_empty_tiers=layout.has_header)


def _records(text: str, path: Path) -> Iterator[tuple[int, Record]]:
    """Yields each record with its line, less the notes on media files. Only the export as .csv quotes its cells."""
    opening = text[:OPENING_BYTES]
    separator = "\t" if "\t" in opening else max(",;", key=opening.count)
    quote = None if separator == "\t" else '"'
    reader = csv.reader(io.StringIO(text), delimiter=separator, quotechar=quote, skipinitialspace=True)
    try:
        for cells in reader:
            if "".join(cells).strip(' "') and "#file:" not in cells[0][:8]:
                yield reader.line_num, cells
    except csv.Error as error:
        raise UserError(f"{path}, line {reader.line_num}: not a row of a table ({error})") from None


def _bare(cell: str) -> str:
    """Removes the quotation marks that a spreadsheet may put around a cell when it saves the export again."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _times(cells: Sequence[str], time_format: str) -> Array | None:
    """Returns the cells in ms, or None unless all of them are times in that format."""
    text = "\0".join([*cells, ""])
    if text.count("\0") != len(cells) or not re.fullmatch(f'(?:"?{_FORMATS[time_format]}"? *\0)*+', text):
        return None
    numbers = np.array(text.translate(_TO_NUMBERS).split(), float)
    if time_format == _MILLISECONDS:
        return numbers
    seconds = numbers.reshape(-1, 3) @ (3600, 60, 1) if time_format == _CLOCK else numbers
    milliseconds: Array = np.round(1000 * seconds, 3)
    return milliseconds


def _layout(path: Path) -> _Layout | None:
    if path.suffix.lower() not in SUFFIXES or not path.is_file():
        return None
    with naming(path, "read"), path.open("rb") as file:
        cut_short = len(data := file.read(OPENING_BYTES)) == OPENING_BYTES
    text = decode(data)
    whole_lines = text.rpartition("\n")[0] if cut_short else text
    records = [list(map(_bare, cells)) for _, cells in islice(_records(whole_lines, path), 100)]
    for cells in records:
        if sum(bool(_TIME_HEADING.fullmatch(cell)) for cell in cells) > 1:
            return _layout_of_header(cells)
    return _layout_of_lines(records)


def _layout_of_header(header: Record) -> _Layout:
    """Reads the header. The first column in a time format is the begin, and the second is the end."""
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
    return _Layout(time_format, begin, end, labels, file=file, has_header=True, first_begin=header[begin])


def _layout_of_lines(records: list[Record]) -> _Layout | None:
    """Returns None unless every line has a tier's name, then a begin and an end that is no earlier."""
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
    """Returns the layout, if the times start in this column and the label and the files are all that follows them."""
    time_format = _format_of(columns[begin])
    alike = [i for i in range(begin + 1, len(columns)) if _format_of(columns[i]) == time_format]
    if not (time_format and alike):
        return None
    end = alike[0]
    formats = end - begin  # in which each time is given

    times = {i: found for i in (begin, *alike) if (found := _times(columns[i], time_format)) is not None}
    lengths = times[end] - times[begin]
    label = end + formats
    if label in alike and np.abs(lengths - times[label]).max() <= ROUNDING_MS:
        label += formats  # those were durations
    after = range(label + 1, len(columns))
    if lengths.min() < 0 or not all(text.lower().endswith(".eaf") for i in after for text in columns[i]):
        return None
    participant, file = 1 if begin == 2 else None, max(after, default=None)
    return _Layout(time_format, begin, end, {label: ""}, participant, file)


def _format_of(column: tuple[str, ...]) -> str:
    """Returns the format that all of these cells have as times, or "". Numbers are seconds if any has a fraction."""
    fitting = (name for name in (_CLOCK, _MILLISECONDS, _SECONDS) if _times(column, name) is not None)
    return next(fitting, "")
