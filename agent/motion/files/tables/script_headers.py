"""The headers that people's own scripts write: one row of titles, or none."""

import re
from collections import defaultdict

from agent.errors import UserError
from agent.motion.files.points import UNIT_NAMES
from agent.motion.files.tables.columns import (
    AS_A_WORD,
    SCORE,
    XYZ,
    Columns,
    Line,
    PointColumns,
    cells_of,
    is_number,
    number_in,
    trimmed,
    whole_points,
)
from agent.motion.rigs.markers import key

LAYOUT_SIZES = (33, 25, 32, 17, 20)  # of MediaPipe, Kinect v2, Azure Kinect, COCO and Kinect v1

_PART_LAST = re.compile(rf"(?P<name>.*?)(?:[\W_][ptw](?=[xyz]))?[\W_]*(?P<part>[xyz]|{SCORE})\W*", re.IGNORECASE)
_PART_FIRST = re.compile(rf"(?P<part>[xyz]|{SCORE})[\W_]*(?P<name>.*)", re.IGNORECASE)
_IN_THE_WORLD = re.compile(r"world|[\W_]w[xyz]$", re.IGNORECASE)
_UNIT_SUFFIX = re.compile(r"[ _]?[(\[_](mm|cm|m)[)\]]?$", re.IGNORECASE)
_FILLER = re.compile(
    AS_A_WORD.format("pose|landmarks?|lm|joint ?type|joints?|keypoints?|kp|points?|position|pos|world|3d|poselandmark")
)
_PERSON = re.compile(
    r"(body|person|user|tracking|track|skeleton|subject|participant|player)(id|index|idx|no|nr|num|number)?"
    r"|pose(id|index|idx)"
)
_ID = re.compile("id")
_RATE = re.compile(r"fps|framerate")
_POINT = re.compile(r"(landmark|lm|joint|keypoint|marker|point|bodypart)(name|type|id|index|idx)?|name|id|index")


def one_row(lines: list[Line]) -> Columns | None:
    """Each title holds a point's name and an axis, in either order. With no name, each point has a row of its own."""
    for at, titles in enumerate(lines):
        units = [match[1].lower() for title in titles if (match := _UNIT_SUFFIX.search(title))]
        bare = [_UNIT_SUFFIX.sub("", title) for title in titles]
        points = max((_titled_points(bare, pattern) for pattern in (_PART_LAST, _PART_FIRST)), key=len)
        if points:
            unit = UNIT_NAMES[units[0]] if len(units) >= len(XYZ) else None
            columns = Columns(header_lines=at + 1, titles=titles, points=points, unit=unit)
            _find_labels(columns, lines[at + 1 :])
            return columns
    return None


def _find_labels(columns: Columns, lines: list[Line]) -> None:
    """Sets the columns that say which person and point a line is, and the frame rate if a column has it."""
    people = columns.titled(_PERSON)
    if list(columns.points) == [""]:
        if not (named := columns.titled(_POINT)):
            raise UserError("the table has one x, y and z, but no column `name` to say which point a row is")
        keys = {column: key(columns.titles[column]) for column in named}
        columns.point = min(named, key=lambda column: ("name" not in keys[column], keys[column] in ("id", "index")))
    else:  # an `id` whose values never recur numbers the rows
        people += [i for i in columns.titled(_ID) if len(set(cells_of(lines, i))) < len(lines) / 2]
    columns.person = people[0] if people else None
    rates = [cell for column in columns.titled(_RATE) for cell in cells_of(lines, column)]
    columns.fps = number_in(rates[0]) if rates else None


def _titled_points(titles: Line, pattern: re.Pattern[str]) -> PointColumns:
    """Where a table has a point both in the world and in the picture, it is the one in the world."""
    points: PointColumns = defaultdict(dict)
    for column, title in sorted(enumerate(titles), key=lambda item: not _IN_THE_WORLD.search(item[1])):
        if match := pattern.fullmatch(_without_filler(title)):
            part = match["part"].lower()
            points[_without_filler(match["name"])].setdefault(part if part in XYZ else "score", column)
    unnumbered = {re.sub(r"^\d+[\W_]+(?=\D)", "", name): parts for name, parts in points.items()}  # `13_left_elbow`
    return whole_points(unnumbered if len(unnumbered) == len(points) else points)  # or else the numbers are people


def _without_filler(name: str) -> str:
    """`pose_landmark_11` is `11`, and `JointType.Head.Position` is `Head`."""
    return _FILLER.sub("", name).strip(" _.-:[]()")


def headless(lines: list[Line]) -> Columns | None:
    """Numbers alone: perhaps a frame's number and time, then x, y, z and perhaps a score for each point."""
    numeric = [i for i, line in enumerate(lines) if sum(map(is_number, line)) >= 18]
    if numeric and (first := [cell for cell in lines[numeric[0]] if cell]) == list(map(str, range(len(first)))):
        del numeric[0]  # pandas numbers its columns
    if not numeric or any(sum(map(bool, line)) >= 18 for line in lines[: numeric[0]] if not any(map(is_number, line))):
        return None
    rows = [trimmed(lines[i]) for i in numeric]
    labels = int(all(not is_number(row[-1]) and is_number(row[-2]) for row in rows))  # as for training a classifier
    width = max(map(len, rows)) - labels

    def fits(leading: int, size: int, stride: int) -> bool:
        scores = [number_in(cell) or 0 for row in rows for cell in row[leading + 3 :: stride]] if stride == 4 else []
        return leading + size * stride == width and all(0 <= score <= 3 for score in scores)

    shapes = [(leading, size, stride) for stride in (4, 3) for leading in (0, 1, 2) for size in LAYOUT_SIZES]
    leading, size, stride = next((shape for shape in shapes if fits(*shape)), (width % 3, width // 3, 3))
    parts = (*XYZ, "score")[:stride]
    points = {str(i): {part: leading + stride * i + k for k, part in enumerate(parts)} for i in range(size)}
    titles = [*["frame", "time"][2 - leading :], *(f"{name} {part}" for name in points for part in parts)]
    return Columns(header_lines=numeric[0], titles=titles + ["label"] * labels, points=points)
