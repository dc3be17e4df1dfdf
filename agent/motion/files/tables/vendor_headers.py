"""The headers that capture software writes: TRC, QTM's TSV, and the stacked rows of Motive and Nexus."""

import re
from collections import defaultdict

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
    number_in,
    trimmed,
    whole_points,
)
from agent.motion.rigs.markers import key


def trc(lines: list[Line]) -> Columns | None:
    """`Frame#` and `Time` come before the markers' names. Above them is a row of settings, under their names."""
    at = next((i for i, line in enumerate(lines) if line[:1] and line[0].casefold() == "frame#"), None)
    above = [line for line in lines[:at] if any(line)]
    if at is None or len(above) < 2 or "datarate" not in map(key, above[-2]):
        return None
    settings = dict(zip(map(key, filter(None, above[-2])), filter(None, above[-1]), strict=False))
    names = [name for name in lines[at][2:] if name]
    if len(names) >= len(XYZ) and [key(name)[-1:] for name in names] == [*XYZ] * (len(names) // len(XYZ)):
        names = [name[:-1].rstrip(" _.") for name in names[:: len(XYZ)]]  # some scripts title every coordinate
    columns = _in_threes(names, ["frame", "time (s)"], at + 1)
    columns.fps, columns.unit = number_in(settings.get("datarate", "")), UNIT_NAMES.get(key(settings.get("units", "")))
    return columns


def qualisys(lines: list[Line]) -> Columns | None:
    """QTM's TSV has a setting on each line, the last of which is MARKER_NAMES. The row of titles is optional."""
    settings = {line[0]: line[1:] for line in lines if len(line) > 1}
    if "MARKER_NAMES" not in settings:
        return None
    names = [name for name in settings["MARKER_NAMES"] if name]
    at = next((i for i, line in enumerate(lines) if sum(map(is_number, line)) > len(XYZ)), len(lines))
    timed = at < len(lines) and len(trimmed(lines[at])) == 3 * len(names) + 2
    columns = _in_threes(names, ["frame", "time (s)"] if timed else [], at)
    columns.fps, columns.unit = number_in(settings.get("FREQUENCY", [""])[0]), "millimetres"
    return columns


def _in_threes(names: list[str], leading: Line, header_lines: int) -> Columns:
    points: PointColumns = {}
    for i, name in enumerate(names):
        points.setdefault(name, {axis: len(leading) + 3 * i + k for k, axis in enumerate(XYZ)})
    titles = [*leading, *(f"{name} {axis}" for name in names for axis in XYZ)]
    return Columns(header_lines=header_lines, titles=titles, points=points)


def stacked(lines: list[Line]) -> Columns | None:
    """Motive, Vicon Nexus and pandas write a row of X, Y, Z, X, Y, Z under a row of names."""
    at = next((i for i, line in enumerate(lines) if sum(cell.casefold() == "z" for cell in line) > 1), None)
    if not at:
        return None
    axes = [cell.casefold() for cell in lines[at]]
    first = axes.index("x") if "x" in axes else 0
    above = [[*line, *[""] * (len(axes) - len(line))] for line in lines[:at] if any(line)]
    labelled = {key(cell): line for line in above for cell in line[:first]}
    kinds = next((line for line in above if "Position" in line), ["Position"] * len(axes))
    types = labelled.get("type") or next((line for line in above if {"Bone", "Marker"} & {*line}), [""] * len(axes))
    rows_of_names = [line for line in above if line is not kinds and line is not types and any(line[first:])]
    if not rows_of_names:
        return None
    names = list(labelled.get("name") or max(reversed(rows_of_names), key=lambda line: _likeness_to_names(line, axes)))
    for i in range(first + 1, len(axes)):
        if not names[i] and axes[i - 1 : i + 1] in (["x", "y"], ["y", "z"]):  # a name may stand only over its X
            names[i] = names[i - 1]
    settings = {key(name): value for line in above for name, value in zip(line[::2], line[1::2], strict=False)}
    points: PointColumns = defaultdict(dict)
    for i in _motive_columns(names, types, settings.get("coordinatespace") == "Local", range(first, len(axes))):
        part = "score" if re.fullmatch(SCORE, axes[i]) else axes[i]
        if kinds[i] in ("Position", "Rotation"):
            points[names[i]].setdefault(f"q{part}" if kinds[i] == "Rotation" else part, i)
    titles = [f"{names[i]} {axes[i]}" if i >= first else cell for i, cell in enumerate(lines[at])]
    columns = Columns(header_lines=at + 1, titles=titles, points=whole_points(points))
    # Nexus gives the rate alone on a line, and the units under the axes.
    lone_numbers = [line[0] for line in above if is_number(line[0]) and not any(line[1:])]
    columns.fps = number_in(settings.get("exportframerate") or next(iter(lone_numbers), ""))
    units = [settings.get("lengthunits", ""), *(cell for line in lines[at + 1 : at + 2] for cell in line)]
    columns.unit = next((UNIT_NAMES[key(unit)] for unit in units if key(unit) in UNIT_NAMES), None)
    return columns


def _likeness_to_names(line: Line, axes: Line) -> int:
    """Rows of kinds repeat a few words, and Motive's row of IDs has numbers."""
    over_x = {cell for cell, axis in zip(line, axes, strict=False) if axis == "x"}
    return sum(not re.fullmatch("[0-9A-F]*", cell) for cell in over_x)


def _motive_columns(names: Line, types: Line, is_local: bool, candidates: range) -> list[int]:
    """A person's bones if there are any, or else their measured markers before those that Motive solved."""
    bones = [i for i in candidates if types[i] == "Bone"]
    markers = sorted(
        (i for i in candidates if types[i] != "Bone" and not NO_POSITION.search(names[i])),
        key=lambda i: types[i] != "Marker",
    )
    if is_local and bones and not markers:
        raise UserError("the bones are relative to each other: in Motive, export with Use World Coordinates on")
    if is_local:
        return markers
    with_bones = {re.split("[:_]", names[i])[0] for i in bones}
    return bones + [i for i in markers if re.split("[:_]", names[i])[0] not in with_bones]
