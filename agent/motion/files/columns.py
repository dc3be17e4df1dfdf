"""What the columns of a table of points hold, from the headers that trackers and people's own scripts write."""

import csv
import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from agent.errors import UserError
from agent.motion.files import clock
from agent.motion.files.points import MAX_POINTS, UNIT_NAMES
from agent.motion.rigs.markers import key
from agent.tables import MAX_COLUMNS, clean, to_number

MAX_HEADER_LINES = 40
LAYOUT_SIZES = (33, 25, 32, 17, 20)  # of MediaPipe, Kinect v2, Azure Kinect, COCO and Kinect v1
XYZ = ("x", "y", "z")

Line = list[str]
PointColumns = dict[str, dict[str, int]]  # a point's name, then x, y, z, score or qx to qw, then the column

_SCORE = r"visibility|vis|v|score|confidence[\W_]?level|confidence|conf|c|likelihood|tracking[\W_]?state|state|status"
_PART_LAST = re.compile(rf"(?P<name>.*?)(?:[\W_][ptw](?=[xyz]))?[\W_]*(?P<part>[xyz]|{_SCORE})\W*", re.IGNORECASE)
_PART_FIRST = re.compile(rf"(?P<part>[xyz]|{_SCORE})[\W_]*(?P<name>.*)", re.IGNORECASE)
_IN_THE_WORLD = re.compile(r"world|[\W_]w[xyz]$", re.IGNORECASE)
_UNIT_SUFFIX = re.compile(r"[ _]?[(\[_](mm|cm|m)[)\]]?$", re.IGNORECASE)
_WORD = "(?:(?<![a-zA-Z])|(?<=[a-z])(?=[A-Z]))(?i:{})(?:(?![a-zA-Z])|(?<=[a-z])(?=[A-Z]))"  # also in camelCase
_FILLER = re.compile(
    _WORD.format("pose|landmarks?|lm|joint ?type|joints?|keypoints?|kp|points?|position|pos|world|3d|poselandmark")
)
_NO_POSITION = re.compile(
    _WORD.format(
        "unlabell?ed|rot|rotation|ori|orientation|quat|vel|velocity|acc|angles?|force|moment|power|colou?r|depth"
    )
)
_TIME = re.compile(r".*time(?!code).*|t|(t|elapsed)?(s|sec|secs|seconds|ms|msec|millis|us|usec|ns)|ticks|elapsed")
_FRAME = re.compile(r"frames?(number|num|no|nr|id|index|idx|count)?")
_PERSON = re.compile(
    r"(body|person|user|tracking|track|skeleton|subject|participant|player)(id|index|idx|no|nr|num|number)?"
    r"|pose(id|index|idx)"
)
_RATE = re.compile(r"fps|framerate")
_POINT = re.compile(r"(landmark|lm|joint|keypoint|marker|point|bodypart)(name|type|id|index|idx)?|name|id|index")


@dataclass(kw_only=True)
class Columns:
    """Indices are those of columns."""

    header_lines: int
    titles: Line  # one for each column
    points: PointColumns
    time: int | None = None
    frame: int | None = None
    person: int | None = None
    point: int | None = None  # in a table with a row for each point, where `points` has one entry
    fps: float | None = None
    unit: str | None = None

    @property
    def has_visibility(self) -> bool:
        """Only MediaPipe calls its scores that."""
        scores = (self.titles[parts["score"]] for parts in self.points.values() if "score" in parts)
        return any(re.search(r"(?<![a-z])v(is)?(?![a-z])|visib", title.casefold()) for title in scores)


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
    for read in (_trc, _qualisys, _stacked, _one_row, _headless):
        if columns := read(lines):
            if len(columns.points) > MAX_POINTS:
                raise UserError(f"over the limit of {MAX_POINTS} points: export the labelled markers alone")
            _choose_clock(columns, lines[columns.header_lines :])
            return columns
    raise UserError(
        "not a table of points: it needs a column for each coordinate, named like left_wrist_x, left_wrist_y and "
        "left_wrist_z, or a row for each point with the columns frame, name, x, y and z"
    )


def _trc(lines: list[Line]) -> Columns | None:
    """`Frame#` and `Time` come before the markers' names. Above them is a row of settings, under their names."""
    at = next((i for i, line in enumerate(lines) if line[:1] and line[0].casefold() == "frame#"), None)
    above = [line for line in lines[:at] if any(line)]
    if at is None or len(above) < 2 or "datarate" not in map(key, above[-2]):
        return None
    settings = dict(zip(map(key, filter(None, above[-2])), filter(None, above[-1]), strict=False))
    names = [name for name in lines[at][2:] if name]
    columns = _in_threes(names, ["frame", "time (s)"], at + 1)
    columns.fps, columns.unit = _number(settings.get("datarate", "")), UNIT_NAMES.get(key(settings.get("units", "")))
    return columns


def _qualisys(lines: list[Line]) -> Columns | None:
    """QTM's TSV has a setting on each line, the last of which is MARKER_NAMES. The row of titles is optional."""
    settings = {line[0]: line[1:] for line in lines if len(line) > 1}
    if "MARKER_NAMES" not in settings:
        return None
    names = [name for name in settings["MARKER_NAMES"] if name]
    at = next((i for i, line in enumerate(lines) if sum(map(_is_number, line)) > len(XYZ)), len(lines))
    timed = at < len(lines) and len(_trimmed(lines[at])) == 3 * len(names) + 2
    columns = _in_threes(names, ["frame", "time (s)"] if timed else [], at)
    columns.fps, columns.unit = _number(settings.get("FREQUENCY", [""])[0]), "millimetres"
    return columns


def _in_threes(names: list[str], leading: Line, header_lines: int) -> Columns:
    points: PointColumns = {}
    for i, name in enumerate(names):
        points.setdefault(name, {axis: len(leading) + 3 * i + k for k, axis in enumerate(XYZ)})
    titles = [*leading, *(f"{name} {axis}" for name in names for axis in XYZ)]
    return Columns(header_lines=header_lines, titles=titles, points=points)


def _stacked(lines: list[Line]) -> Columns | None:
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
        part = "score" if re.fullmatch(_SCORE, axes[i]) else axes[i]
        if kinds[i] in ("Position", "Rotation"):
            points[names[i]].setdefault(f"q{part}" if kinds[i] == "Rotation" else part, i)
    titles = [f"{names[i]} {axes[i]}" if i >= first else cell for i, cell in enumerate(lines[at])]
    columns = Columns(header_lines=at + 1, titles=titles, points=_whole(points))
    # Nexus gives the rate alone on a line, and the units under the axes.
    lone_numbers = [line[0] for line in above if _is_number(line[0]) and not any(line[1:])]
    columns.fps = _number(settings.get("exportframerate") or next(iter(lone_numbers), ""))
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
        (i for i in candidates if types[i] != "Bone" and not _NO_POSITION.search(names[i])),
        key=lambda i: types[i] != "Marker",
    )
    if is_local and bones and not markers:
        raise UserError("the bones are relative to each other: in Motive, export with Use World Coordinates on")
    if is_local:
        return markers
    with_bones = {re.split("[:_]", names[i])[0] for i in bones}
    return bones + [i for i in markers if re.split("[:_]", names[i])[0] not in with_bones]


def _one_row(lines: list[Line]) -> Columns | None:
    """Each title holds a point's name and an axis, in either order. With no name, each point has a row of its own."""
    for at, titles in enumerate(lines):
        units = [match[1].lower() for title in titles if (match := _UNIT_SUFFIX.search(title))]
        bare = [_UNIT_SUFFIX.sub("", title) for title in titles]
        points = max((_titled_points(bare, pattern) for pattern in (_PART_LAST, _PART_FIRST)), key=len)
        if points:
            columns = Columns(header_lines=at + 1, titles=titles, points=points)
            others = _other_titles(columns)
            columns.unit = UNIT_NAMES[units[0]] if len(units) >= len(XYZ) else None
            columns.person = _first(others, _PERSON)
            if list(points) == [""]:
                named = [i for i, title in enumerate(others) if _POINT.fullmatch(key(title))]
                named.sort(key=lambda i: ("name" not in key(others[i]), key(others[i]) in ("id", "index")))
                if not named:
                    raise UserError("the table has one x, y and z, but no column `name` to say which point a row is")
                columns.point = named[0]
            elif columns.person is None and (ids := _first(others, re.compile("id"))) is not None:
                cells = _cells(lines[at + 1 :], ids)
                columns.person = ids if len(set(cells)) < len(cells) / 2 else None  # or else it numbers the rows
            if (rate := _first(others, _RATE)) is not None:
                columns.fps = _number(next(iter(_cells(lines[at + 1 :], rate)), ""))
            return columns
    return None


def _titled_points(titles: Line, pattern: re.Pattern[str]) -> PointColumns:
    """Where a table has a point both in the world and in the picture, it is the one in the world."""
    points: PointColumns = defaultdict(dict)
    for column, title in sorted(enumerate(titles), key=lambda item: not _IN_THE_WORLD.search(item[1])):
        if match := pattern.fullmatch(_without_filler(title)):
            part = match["part"].lower()
            points[_without_filler(match["name"])].setdefault(part if part in XYZ else "score", column)
    return _whole(points)


def _without_filler(name: str) -> str:
    """`pose_landmark_11` is `11`, and `JointType.Head.Position` is `Head`."""
    return _FILLER.sub("", name).strip(" _.-:[]()")


def _whole(points: PointColumns) -> PointColumns:
    return {name: parts for name, parts in points.items() if parts.keys() >= {*XYZ} and not _NO_POSITION.search(name)}


def _headless(lines: list[Line]) -> Columns | None:
    """Numbers alone: perhaps a frame's number and time, then x, y, z and perhaps a score for each point."""
    numeric = [i for i, line in enumerate(lines) if sum(map(_is_number, line)) >= 18]
    if numeric and (first := [cell for cell in lines[numeric[0]] if cell]) == list(map(str, range(len(first)))):
        del numeric[0]  # pandas numbers its columns
    if not numeric or any(sum(map(bool, line)) >= 18 for line in lines[: numeric[0]] if not any(map(_is_number, line))):
        return None
    rows = [_trimmed(lines[i]) for i in numeric]
    labels = int(all(not _is_number(row[-1]) and _is_number(row[-2]) for row in rows))  # as for training a classifier
    width = max(map(len, rows)) - labels

    def fits(leading: int, size: int, stride: int) -> bool:
        scores = [_number(cell) or 0 for row in rows for cell in row[leading + 3 :: stride]] if stride == 4 else []
        return leading + size * stride == width and all(0 <= score <= 3 for score in scores)

    shapes = [(leading, size, stride) for stride in (4, 3) for leading in (0, 1, 2) for size in LAYOUT_SIZES]
    leading, size, stride = next((shape for shape in shapes if fits(*shape)), (width % 3, width // 3, 3))
    parts = (*XYZ, "score")[:stride]
    points = {str(i): {part: leading + stride * i + k for k, part in enumerate(parts)} for i in range(size)}
    titles = [*["frame", "time"][2 - leading :], *(f"{name} {part}" for name in points for part in parts)]
    return Columns(header_lines=numeric[0], titles=titles + ["label"] * labels, points=points)


def _choose_clock(columns: Columns, lines: list[Line]) -> None:
    """Of several columns that are named as times are, the first that runs forward in these lines is the clock."""

    def runs_forward(column: int) -> bool:
        return clock.runs_forward(np.array([clock.parse_time(cell) for cell in _cells(lines, column)]))

    others = _other_titles(columns)
    named = [i for i, title in enumerate(others) if _TIME.fullmatch(key(title))]
    columns.time = next(filter(runs_forward, named), named[0] if named else None)
    columns.frame = _first(others, _FRAME)


def _other_titles(columns: Columns) -> Line:
    """The titles, with those of the points' columns left empty."""
    used = {column for parts in columns.points.values() for column in parts.values()}
    return ["" if i in used else title for i, title in enumerate(columns.titles)]


def _cells(lines: list[Line], column: int) -> list[str]:
    return [line[column] for line in lines if column < len(line)]


def _first(titles: Line, pattern: re.Pattern[str]) -> int | None:
    return next((i for i, title in enumerate(titles) if pattern.fullmatch(key(title))), None)


def _trimmed(line: Line) -> Line:
    return line[: max((i + 1 for i, cell in enumerate(line) if cell), default=0)]


def _is_number(cell: str) -> bool:
    return not math.isnan(to_number(cell))


def _number(cell: str) -> float | None:
    return to_number(cell) if _is_number(cell) else None
