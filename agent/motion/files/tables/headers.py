"""Finding a table's columns from its first lines, and the headers that people's own scripts write."""

import csv
import re
from collections import Counter, defaultdict

from agent.errors import UserError
from agent.motion.files.points import UNIT_NAMES
from agent.motion.files.tables import vendor_headers
from agent.motion.files.tables.columns import (
    AS_A_WORD,
    SCORE,
    XYZ,
    Columns,
    Line,
    PointColumns,
    is_number,
    trimmed,
    whole_points,
)
from agent.motion.files.tables.known_layouts import BY_SIZE
from agent.tables import MAX_COLUMNS, clean, letters, to_number

MAX_HEADER_LINES = 40
LEAST_COORDINATES = 18  # those of two arms
NO_DEPTH = "the points have x and y but no z, so their depth is missing: export 3-D positions"

_PART_LAST = re.compile(rf"(?P<name>.*?)(?:[\W_][ptw](?=[xyz]))?[\W_]*(?P<part>[xyz]|{SCORE})\W*", re.IGNORECASE)
_PART_FIRST = re.compile(rf"(?P<part>[xyz]|{SCORE})[\W_]*(?P<name>.*)", re.IGNORECASE)
_IN_THE_WORLD = re.compile(r"world|3d|[\W_]w[xyz]$", re.IGNORECASE)
_UNIT_SUFFIX = re.compile(r"[ _]?[(\[_]([mc]?m|(?:milli|centi)?met(?:er|re)s|inches)[)\]]?$", re.IGNORECASE)
_FILLER = re.compile(
    AS_A_WORD.format("pose|landmarks?|lm|joint ?type|joints?|keypoints?|kp|points?|position|pos|world|3d|poselandmark")
)


def find_columns(texts: list[str], separator: str) -> Columns:
    """Reads the header in the first lines of a file."""
    if separator == " ":
        texts = [" ".join(text.removeprefix("#").split()) for text in texts]
    try:
        lines = [next(csv.reader([text], delimiter=separator, skipinitialspace=True), []) for text in texts]
    except csv.Error as error:
        raise UserError(f"not a table of points ({error})") from None
    if max(map(len, lines), default=0) > MAX_COLUMNS:
        raise UserError(f"over the limit of {MAX_COLUMNS:,} columns: export the labelled markers alone")
    lines = [[clean(cell)[:200] for cell in line] for line in lines]
    for read in (vendor_headers.trc, vendor_headers.qualisys, vendor_headers.stacked, _one_row, _no_header):
        if columns := read(lines):
            return columns
    raise UserError(
        "not a table of points: it needs a column for each coordinate, named like left_wrist_x, left_wrist_y and "
        "left_wrist_z, or a row for each point with the columns frame, name, x, y and z. "
        "If it is a LABELS.csv, give it to `train emotion`; if it is a corpus of gestures, to `train gestures`"
    )


def _one_row(lines: list[Line]) -> Columns | None:
    """Reads a row of titles that each hold a point's name and an axis. With no names, each point has its own row."""
    is_flat = False
    for at, titles in enumerate(lines):
        bare = [_UNIT_SUFFIX.sub("", title) for title in titles]
        readings = [_titled_points(bare, pattern) for pattern in (_PART_LAST, _PART_FIRST)]
        is_flat |= any(parts.keys() >= {"x", "y"} for reading in readings for parts in reading.values())
        if not (points := max(map(whole_points, readings), key=len)):
            continue
        if len(points) > 1:
            points.pop("", None)
        coordinates = [titles[parts[axis]] for parts in points.values() for axis in XYZ]
        meanings = Counter(map(_meaning, titles))
        if twice := next((title for title in coordinates if meanings[_meaning(title)] > 1), None):
            raise UserError(f"two columns are named `{twice}`: start each person's with their name, as in Anna:{twice}")
        units = {UNIT_NAMES[found[1].lower()] for title in coordinates if (found := _UNIT_SUFFIX.search(title))}
        columns = Columns(header_lines=at + 1, titles=titles, points=points, unit=next(iter(units), None))
        if len(units) > 1:
            raise UserError(f"the coordinates are in {' and '.join(sorted(units))}: convert them to one unit")
        if "" in points and columns.point is None:
            raise UserError("the table has one x, y and z, but no column `name` to say which point a row is")
        return columns
    if is_flat:
        raise UserError(NO_DEPTH)
    return None


def _titled_points(titles: Line, pattern: re.Pattern[str]) -> PointColumns:
    """Returns the points that the titles name. One in the world is preferred to the same one in the picture."""
    points: PointColumns = defaultdict(dict)
    for column, title in sorted(enumerate(titles), key=lambda item: not _IN_THE_WORLD.search(item[1])):
        if match := pattern.fullmatch(_without_filler(title)):
            part = match["part"].lower()
            points[_without_filler(match["name"])].setdefault(part if part in XYZ else "score", column)
    unnumbered = {re.sub(r"^\d+[\W_]+(?=\D)", "", name): parts for name, parts in points.items()}  # `13_left_elbow`
    return unnumbered if len(unnumbered) == len(points) else points  # or else the numbers are people


def _meaning(title: str) -> tuple[str, bool]:
    """Is equal for two titles of one coordinate, such as `LeftWrist_x` and `left_wrist_pos_x`."""
    return letters(_without_filler(title)), bool(_IN_THE_WORLD.search(title))


def _without_filler(name: str) -> str:
    """Shortens `pose_landmark_11` to `11`, and `JointType.Head.Position` to `Head`."""
    return _FILLER.sub("", name).strip(" _.-:[]()")


def _no_header(lines: list[Line]) -> Columns | None:
    """Reads numbers alone: perhaps a frame's number and time, then x, y, z and perhaps a score for each point."""
    full = [i for i, line in enumerate(lines) if sum(map(bool, line)) >= LEAST_COORDINATES]
    if full and (first := [cell for cell in lines[full[0]] if cell]) == list(map(str, range(len(first)))):
        del full[0]  # pandas numbers its columns
    if not full or sum(map(is_number, lines[full[0]])) < LEAST_COORDINATES:
        return None
    rows = [trimmed(lines[i]) for i in full]
    labels = int(all(not is_number(row[-1]) and is_number(row[-2]) for row in rows))  # as for training a classifier
    width = max(map(len, rows)) - labels

    def has_scores(leading: int) -> bool:
        return not any(score < 0 or score > 3 for row in rows for score in map(to_number, row[leading + 3 :: 4]))

    size, leading = divmod(width, 4)
    parts = (*XYZ, "score") if size in BY_SIZE and leading <= 2 and has_scores(leading) else XYZ
    size, leading = divmod(width, len(parts))
    points = {str(i): {part: leading + len(parts) * i + k for k, part in enumerate(parts)} for i in range(size)}
    titles = [*["frame", "time"][2 - leading :], *(f"{name} {part}" for name in points for part in parts)]
    return Columns(header_lines=full[0], titles=titles + ["label"] * labels, points=points)
