"""The headers that capture software writes: TRC, QTM's TSV, and the stacked rows of Motive and Nexus."""

import re
from collections import defaultdict
from itertools import pairwise

from agent.errors import UserError
from agent.motion.files.points import UNIT_NAMES
from agent.motion.files.tables.columns import (
    NO_POSITION,
    SCORE,
    XYZ,
    Columns,
    Line,
    PointColumns,
    is_number,
    trimmed,
    whole_points,
)
from agent.tables import letters, to_number

_FRAME_AND_TIME = ["frame", "time (s)"]
_MOTIVE_MEASURES = {"position": "", "rotation": "q"}  # and what comes before their axes in `PointColumns`


def trc(lines: list[Line]) -> Columns | None:
    """Reads a TRC header: a row of settings under their names, then `Frame#`, `Time` and the markers' names."""
    at = next((i for i, line in enumerate(lines) if line[:1] and line[0].casefold() == "frame#"), None)
    above = [line for line in lines[:at] if any(line)]
    if at is None or len(above) < 2 or "datarate" not in map(letters, above[-2]):
        return None
    settings = dict(zip(map(letters, filter(None, above[-2])), filter(None, above[-1]), strict=False))
    cells = trimmed(lines[at][2:])
    is_aligned = not any(cells[1::3] + cells[2::3])  # each name stands over its X, so a gap is a marker with no name
    names = cells[::3] if is_aligned else list(filter(None, cells))
    if names and [letters(name)[-1:] for name in names] == [*XYZ] * (len(names) // len(XYZ)):
        names = [name[:-1].rstrip(" _.") for name in names[:: len(XYZ)]]  # some scripts title every coordinate
    columns = _in_threes(names, _FRAME_AND_TIME, at + 1)
    columns.fps = to_number(settings.get("datarate", ""))
    columns.unit = UNIT_NAMES.get(letters(settings.get("units", "")))
    columns.has_unnamed_markers = is_aligned  # Cortex adds them to the end of a line
    return columns


def qualisys(lines: list[Line]) -> Columns | None:
    """Reads the header of QTM's TSV: a setting on each line, up to MARKER_NAMES, and perhaps a row of titles."""
    settings = {line[0]: line[1:] for line in lines if len(line) > 1}
    if "MARKER_NAMES" not in settings:
        return None
    names = trimmed(settings["MARKER_NAMES"])
    at = next((i for i, line in enumerate(lines) if sum(map(is_number, line)) > len(XYZ)), len(lines))
    timed = at < len(lines) and len(trimmed(lines[at])) == 3 * len(names) + 2
    columns = _in_threes(names, _FRAME_AND_TIME if timed else [], at)
    columns.fps = to_number(settings.get("FREQUENCY", [""])[0])
    columns.unit = "millimetres"
    return columns


def _in_threes(names: list[str], leading: Line, header_lines: int) -> Columns:
    points: PointColumns = {}
    for i, name in enumerate(names):
        points.setdefault(name or f"*{i}", {axis: len(leading) + 3 * i + k for k, axis in enumerate(XYZ)})
    titles = [*leading, *(f"{name} {axis}" for name in names for axis in XYZ)]
    return Columns(header_lines=header_lines, titles=titles, points=points)


def stacked(lines: list[Line]) -> Columns | None:
    """Reads a row of X, Y, Z, X, Y, Z under rows of names, as Motive, Vicon Nexus and pandas write it."""
    folded = [[cell.casefold() for cell in line] for line in lines]
    at = next((i for i, line in enumerate(folded) if line.count("z") > 1 and "x" in line), None)
    if at is None:
        return None
    axes = folded[at]
    first = axes.index("x")
    above = _rows_of_names(lines[:at], first, len(axes))
    if not above:
        return None
    columns = Columns(header_lines=at + 1, titles=lines[at], points=defaultdict(dict))
    if letters(above[-1][first]) in _MOTIVE_MEASURES:
        _read_motive(columns, above, axes, first)
    else:
        _read_nexus(columns, above, axes, first, lines[at + 1 : at + 2])
    columns.points = whole_points(columns.points)
    return columns


def _rows_of_names(lines: list[Line], first: int, width: int) -> list[Line]:
    """Returns the lines, padded to the width, up to the last that has several cells from the column `first` on."""
    padded = [line + [""] * (width - len(line)) for line in lines if any(line)]
    while padded and sum(map(bool, padded[-1][first:])) < 2:  # a title or a note
        padded.pop()
    return padded


def _read_nexus(columns: Columns, above: list[Line], axes: Line, first: int, below: list[Line]) -> None:
    """Fills in the names from right above the axes, the unit from below them, and the rate from its own line."""
    names = list(above[-1])
    for i in range(first, len(axes)):
        if not names[i] and axes[i - 1 : i + 1] in (["x", "y"], ["y", "z"]):  # a name may stand only over its X
            names[i] = names[i - 1]
        part = "score" if re.fullmatch(SCORE, axes[i]) else axes[i]
        columns.points[names[i] or f"*{i}"].setdefault(part, i)
    columns.fps = next((to_number(line[0]) for line in above if is_number(line[0]) and not any(line[1:])), None)
    units = (UNIT_NAMES.get(letters(cell)) for line in below for cell in line)
    columns.unit = next(filter(None, units), None)


def _read_motive(columns: Columns, above: list[Line], axes: Line, first: int) -> None:
    """Fills in the settings, and the points from the rows with each column's type, name and measure."""
    settings = {letters(name): value for line in above for name, value in zip(line[::2], line[1::2], strict=False)}
    types, names = _motive_types_and_names(above, first)
    bones = [i for i in range(first, len(axes)) if types[i] == "bone"]
    markers = [i for i in range(first, len(axes)) if types[i] != "bone" and not NO_POSITION.search(names[i])]
    markers.sort(key=lambda i: types[i] != "marker")  # the measured ones, before those that Motive solved
    if letters(settings.get("coordinatespace", "")) == "local":
        if bones and not markers:
            raise UserError("the bones are relative to each other: in Motive, export with Use World Coordinates on")
        bones = []
    people = [re.split("[:_]", name)[0] for name in names]
    with_bones = {people[i] for i in bones}
    for i in bones + [i for i in markers if people[i] not in with_bones]:
        if (prefix := _MOTIVE_MEASURES.get(letters(above[-1][i]))) is not None:
            columns.points[names[i] or f"*{i}"].setdefault(prefix + axes[i], i)
    columns.fps = to_number(settings.get("exportframerate", ""))
    columns.unit = UNIT_NAMES.get(letters(settings.get("lengthunits", "")))


def _motive_types_and_names(above: list[Line], first: int) -> tuple[Line, Line]:
    """Returns the row of types, and the row of names below it. With no types, the names stand above the measures."""
    for types, names in pairwise(above):
        if letters(types[first]).startswith(("bone", "marker", "rigidbody")):
            return list(map(letters, types)), names
    return [""] * len(above[-1]), above[-2:][0]
