"""The cells below the header of a table of points, as numbers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.jit import kernel
from agent.motion.files.numbers import LINE_FEED, RETURN, SPACE, Bytes, letter_at, read_number
from agent.motion.kinematics import Indices

WORD = np.inf  # stands for a cell that holds text which is no number

_QUOTE = ord('"')
_BLOCK_CELLS = 50_000
_MAX_NOTE_BYTES = 5000  # after a line break in a quoted cell


class Cells(NamedTuple):
    """Holds C columns of the R lines that are not empty."""

    values: Array  # (R, C): NaN where a cell is empty, WORD where it is no number
    starts: Indices  # (R, C + 1): where each cell starts in the file, and where one more would
    counts: Indices  # (R,): the cells up to the last that is not empty, which may be more than C

    def texts(self, data: bytes, rows: Indices, column: int) -> list[str]:
        bounds = zip(self.starts[rows, column].tolist(), self.starts[rows, column + 1].tolist(), strict=True)
        return [data[start : after - 1].strip(b' \t"').decode(errors="replace") for start, after in bounds]


def read_cells(data: bytes, at: int, separator: str, width: int) -> Iterator[Cells]:
    """Yields the cells in blocks, so that the places of all of them are never held at once."""
    text, size = np.frombuffer(data, np.uint8), max(_BLOCK_CELLS // width, 1)
    while at < len(text):
        cells = Cells(np.full((size, width), np.nan), np.empty((size, width + 1), np.int64), np.empty(size, np.int64))
        lines, at = _scan(text, at, ord(separator), cells.values, cells.starts, cells.counts)
        yield Cells(cells.values[:lines], cells.starts[:lines], cells.counts[:lines])


@kernel
def _scan(text: Bytes, at: int, separator: int, values: Array, starts: Indices, counts: Indices) -> tuple[int, int]:
    """Fills the arrays of a Cells from `at` on, and returns how many lines it read and where the next starts."""
    end, width = len(text), values.shape[1]
    line = column = count = 0
    start, value, quoted = at, np.nan, False  # of the cell that is being read
    while line < len(counts) and at <= end:
        letter = letter_at(text, at)
        ends_line = letter in (LINE_FEED, RETURN) and not (quoted and _closes_soon(text, at, separator))
        blank = letter <= SPACE  # between cells, a run of blanks is one separator
        separates = blank and not np.isnan(value) if separator == SPACE else letter == separator
        if ends_line or (separates and not quoted):
            at += 1
            if column <= width:
                starts[line, column] = start
            if column < width:
                values[line, column] = value
            column += 1
            count = count if np.isnan(value) else column
            start, value, quoted = at, np.nan, False
            if ends_line and count:
                for absent in range(column, width + 1):
                    starts[line, absent] = at
                counts[line] = count
                line += 1
            if ends_line:
                column, count = 0, 0
        elif letter == _QUOTE and (quoted or np.isnan(value) or text[at - 1] == _QUOTE):  # not the inches of `5" up`
            quoted = not quoted
            at += 1
        elif blank or value == WORD:
            at += 1
        else:
            number, stop, _ = read_number(text, at, _QUOTE if quoted else separator)
            value = number if np.isnan(value) and np.isfinite(number) else WORD
            at = max(stop, at + 1)
    return line, at


@kernel
def _closes_soon(text: Bytes, at: int, separator: int) -> bool:
    """Says whether a quoted cell goes on past a line break. If it does not, its quotation mark was a stray one."""
    for mark in range(at, min(at + _MAX_NOTE_BYTES, len(text))):
        if text[mark] == _QUOTE:
            return letter_at(text, mark + 1) in (separator, _QUOTE, LINE_FEED, RETURN)
    return False
