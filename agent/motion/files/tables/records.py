"""The lines of a table that hold points, as numbers, with a warning for what is left out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.errors import UserError
from agent.motion.files.bvh_header import line_number
from agent.motion.files.tables import clock
from agent.motion.files.tables.cells import WORD, Cells, read_cells
from agent.motion.files.tables.columns import XYZ, Columns
from agent.motion.kinematics import Indices
from agent.tables import to_number

MAX_ODD_SHARE = 0.05  # of the coordinates, that may be no numbers

_MISSING = {"nan", "-nan", "na", "n/a", "none", "null", "-", "#n/a", "-1.#ind00", "inf", "-inf"}
_STATES = {"nottracked": 0, "inferred": 1, "tracked": 2, "low": 1, "medium": 2, "high": 2}  # the Kinects'
_MAX_CELLS_PER_BYTE = 2  # a table is at its sparsest with one separator for each cell


@dataclass
class Records:
    """The R lines that hold points."""

    values: Array  # (R, C)
    texts: dict[int | None, list[str]]  # the cells of the columns that name people and points
    warnings: list[str]


def read_records(data: bytes, at: int, separator: str, columns: Columns) -> Records:
    width = len(columns.titles)
    coordinates = np.array([parts[axis] for parts in columns.points.values() for axis in XYZ])
    blocks: list[Array] = []
    naming = columns.people if columns.point is None else [*columns.people, columns.point]
    records = Records(np.empty((0, width)), {column: [] for column in naming}, [])
    timeless: list[int] = []  # where the lines are that have points but no time
    shifted: list[int] = []  # where the lines are whose gaps cannot be placed
    unreadable: list[int] = []  # where the coordinates are that are no numbers
    lines = 0
    for cells in read_cells(data, at, separator, width):
        lines += len(cells.counts)
        if lines * width > _MAX_CELLS_PER_BYTE * len(data) + 1_000_000:
            raise UserError(f"most lines have far fewer cells than the {width} columns: export the file again")
        odd = _resolve_words(cells, data, columns, coordinates)
        has_points = np.isfinite(cells.values).take(coordinates, axis=1).any(axis=1)
        keep = np.asarray(has_points | ~odd.any(axis=1))  # the others are units, notes, or the header once more
        for timing in (columns.frames, columns.clocks):
            timed = np.isfinite(cells.values[:, timing]).any(axis=1)
            if 2 * np.count_nonzero(timed) > len(keep):  # a column that is mostly empty only has the name of a clock
                keep &= timed
        timeless += cells.starts[has_points & ~keep, 0].tolist()
        if keep.any() and keep[-1] and _is_cut_short(cells, data, separator):
            keep[-1] = False
            records.warnings.append("the file is truncated in its last line: left that out")
        if separator == " ":  # an empty cell leaves no trace, so the cells after it would move to other points
            short = keep & has_points & (cells.counts <= coordinates.max())
            shifted += cells.starts[short, 0].tolist()
            keep &= ~short
        odd[~keep] = False
        _check_cells(cells, data, keep, odd, columns, separator)
        unreadable += cells.starts[:, :width][odd].tolist()
        if len(kept := np.flatnonzero(keep)):
            blocks.append(cells.values[kept])
            for column in naming:
                records.texts[column] += cells.texts(data, kept, column)
    if shifted and not blocks:
        raise UserError(f"line {line_number(data, shifted[0])} has too few cells: write NaN for a gap, or use tabs")
    if not blocks:
        raise UserError("no frame of numbers follows the table's header: export it with its motion")
    for what, places in (
        ("left out lines with no time", timeless),
        ("left out lines with too few cells", shifted),
        ("left out coordinates that are no numbers", unreadable),
    ):
        if places:
            records.warnings.append(f"{what} ({len(places)}, from line {line_number(data, places[0])})")
    records.values = np.concatenate(blocks)
    return records


def _resolve_words(cells: Cells, data: bytes, columns: Columns, coordinates: Indices) -> NDArray[np.bool_]:
    """Replaces each word by the number that it means, or by NaN. Returns (R, C): the coordinates that mean none."""
    values, is_word = cells.values, cells.values == WORD
    odd = np.zeros(values.shape, bool)
    for column in np.flatnonzero(is_word.any(axis=0)).tolist():
        rows = np.flatnonzero(is_word[:, column])
        words = cells.texts(data, rows, column)
        if column in columns.clocks:
            times = {word: clock.parse_time(word) for word in set(words)}
            values[rows, column] = [times[word] for word in words]
            continue
        meanings = {word: _STATES.get(word.lower(), to_number(word)) for word in set(words)}
        values[rows, column] = [meanings[word] for word in words]
        if column in coordinates:
            odd[rows, column] = np.isnan(values[rows, column]) & [word.lower() not in _MISSING for word in words]
    return odd


def _check_cells(
    cells: Cells, data: bytes, keep: NDArray[np.bool_], odd: NDArray[np.bool_], columns: Columns, separator: str
) -> None:
    """Refuses a block whose faults are no slips, but the way in which the whole file was saved."""
    width = cells.values.shape[1]
    if not columns.has_unnamed_markers and (long := keep & (cells.counts > width)).any():
        line = line_number(data, cells.starts[long][0, 0])
        advice = "name every column" + (", and save numbers with a decimal point" if separator == "," else "")
        raise UserError(f"line {line} has more cells than the {width} columns: {advice}")
    if odd.sum() > max(10, MAX_ODD_SHARE * len(XYZ) * len(columns.points) * keep.sum()):
        rows, at = np.nonzero(odd)
        line, (word,) = line_number(data, cells.starts[rows[0], 0]), cells.texts(data, rows[:1], int(at[0]))
        raise UserError(f"line {line}: {word[:40]!r} is no number, like many others: write numbers such as -0.5")


def _is_cut_short(cells: Cells, data: bytes, separator: str) -> bool:
    """Says whether the block's last line ends the file with no line end, and with fewer cells than the line before."""
    start = int(cells.starts[-1, 0])
    if cells.starts[-1, -1] <= len(data) or data.endswith((b"\n", b"\r")):
        return False
    before = data[data.rfind(b"\n", 0, max(start - 2, 0)) + 1 : start]
    cut = data.count(separator.encode(), start) < before.count(separator.encode())
    return cut and bool(cells.counts[-1] < cells.values.shape[1])
