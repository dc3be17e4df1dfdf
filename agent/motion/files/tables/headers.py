"""Finding a table's columns from its first lines."""

import csv
import re

import numpy as np

from agent.errors import UserError
from agent.motion.files.points import MAX_POINTS
from agent.motion.files.tables import clock, script_headers, vendor_headers
from agent.motion.files.tables.columns import Columns, Line, cells_of
from agent.tables import MAX_COLUMNS, clean

MAX_HEADER_LINES = 40

_TIME = re.compile(r".*time(?!code).*|t|(t|elapsed)?(s|sec|secs|seconds|ms|msec|millis|us|usec|ns)|ticks|elapsed")
_FRAME = re.compile(r"frames?(number|num|no|nr|id|index|idx|count)?")
_READERS = (
    vendor_headers.trc,
    vendor_headers.qualisys,
    vendor_headers.stacked,
    script_headers.one_row,
    script_headers.headless,
)


def find_columns(texts: list[str], separator: str) -> Columns:
    """From the first lines of the file."""
    if separator == " ":
        texts = [" ".join(text.removeprefix("#").split()) for text in texts]
    try:
        lines = [next(csv.reader([text], delimiter=separator, skipinitialspace=True), []) for text in texts]
    except csv.Error as error:
        raise UserError(f"not a table of points ({error})") from None
    if max(map(len, lines), default=0) > MAX_COLUMNS:
        raise UserError(f"over the limit of {MAX_COLUMNS:,} columns: export the labelled markers alone")
    lines = [[clean(cell)[:200] for cell in line] for line in lines]
    for read in _READERS:
        if columns := read(lines):
            if len(columns.points) > MAX_POINTS:
                raise UserError(f"over the limit of {MAX_POINTS} points: export the labelled markers alone")
            _choose_clock(columns, lines[columns.header_lines :])
            return columns
    raise UserError(
        "not a table of points: it needs a column for each coordinate, named like left_wrist_x, left_wrist_y and "
        "left_wrist_z, or a row for each point with the columns frame, name, x, y and z. "
        "If it is a LABELS.csv, give it to `train emotion`; if it is a corpus of gestures, to `train gestures`"
    )


def _choose_clock(columns: Columns, lines: list[Line]) -> None:
    """Of several columns that are named as times are, the first that runs forward in these lines is the clock."""

    def runs_forward(column: int) -> bool:
        return clock.runs_forward(np.array([clock.parse_time(cell) for cell in cells_of(lines, column)]))

    named = columns.titled(_TIME)
    columns.time = next(filter(runs_forward, named), named[0] if named else None)
    columns.frame = next(iter(columns.titled(_FRAME)), None)
