"""Text tables of points: TRC, and CSV as trackers and people's own scripts save it."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.errors import UserError
from agent.files import as_utf8
from agent.motion.files import clock, known_layouts
from agent.motion.files.bvh_header import MAX_HEADER_BYTES, line_number
from agent.motion.files.cells import WORD, Cells, read_cells
from agent.motion.files.columns import MAX_HEADER_LINES, XYZ, Columns, find_columns
from agent.motion.files.limits import check_frames
from agent.motion.files.numbers import MAX_VALUE
from agent.motion.files.opening import FileMotion
from agent.motion.files.points import MAX_PEOPLE, MAX_POINTS, Points, to_motions, without_t_pose
from agent.motion.kinematics import Indices
from agent.motion.layouts import LAYOUTS
from agent.motion.rigs.mapping import HOW_TO_MAP, Choices
from agent.motion.rigs.markers import ARMS
from agent.motion.skeleton import LEFT_SHOULDER, TIME, positions
from agent.tables import clean, to_number

LEAST_SCORE = 0.5
KINECT_TRACKED = 2  # its state 1 is a guess
JUMP_M, JUMP_S = 0.3, 0.04  # nobody moves so far so soon

_MISSING = {"nan", "-nan", "na", "n/a", "none", "null", "-", "#n/a", "-1.#ind00", "inf", "-inf"}
_STATES = {"nottracked": 0, "inferred": 1, "tracked": 2, "low": 1, "medium": 2, "high": 2}  # the Kinects'
_NEXUS_SECTION = re.compile(rb'[\r\n]"?(Devices|Events|Joints|Model Outputs|Segments)"?[,;\t\r\n]')
_MAX_CELLS_PER_BYTE = 2  # a table is at its sparsest with one separator for each cell
# The up axis, and the metres in a unit, that each layout has live.
_LIVE = {"mediapipe": ("-Y", 1), "kinect2": ("+Y", 1), "azure-kinect": ("-Y", 1e-3)}


@dataclass
class _Records:
    """The R lines that hold points."""

    values: Array  # (R, C)
    people: list[str]  # each line's cell in the column of people; empty if there is none
    point_names: list[str]  # likewise, in a table with a row for each point
    warnings: list[str]


class _Person(NamedTuple):
    """One person's T frames of N points."""

    names: list[str]
    lines: Array  # (T, C): the first line of each frame
    points: Array  # (T, N, 3), or (T, N, 4) with scores


def parse_table(
    data: bytes, subject: str, *, fps: float | None = None, choices: Choices = (), up: str | None = None
) -> list[FileMotion]:
    data, start = _trajectories(as_utf8(data))
    head = _head(data, start)
    separator = _separator(head)
    columns = find_columns([line.decode(errors="replace").rstrip("\r\n") for line in head], separator)
    if not columns.points:
        raise UserError("the table has no positions of labelled points: export the markers or the bones")
    records = _read_records(data, start + sum(map(len, head[: columns.header_lines])), separator, columns)
    people = _by_person(records, columns)

    names = next(iter(people.values())).names
    numbered, layout = None, None
    if not any(joint in ARMS for joint, _ in choices):
        numbered, names = known_layouts.by_numbers(names, columns.has_visibility)
        layout = numbered or known_layouts.by_names(names, columns.has_visibility)
    usual_fps = known_layouts.KINECT_FPS if layout == "kinect2" else None
    clocks = [_seconds(columns, person.lines, fps, usual_fps, records.warnings) for person in people.values()]

    motions = []
    for (name, person), t in zip(people.items(), clock.from_start(clocks), strict=True):
        heads = _head_rotations(columns, person.lines)
        points = Points(names=names, t=t, places=_seen(person.points, layout), unit=columns.unit, rotations=heads)
        try:
            own = to_motions(points, name if len(people) > 1 else subject, choices, up)
        except UserError as error:
            if len(people) == 1:
                raise
            records.warnings.append(f"left out {name}: {error}")
            continue
        if numbered and known_layouts.is_lopsided(own[0].rows):
            raise UserError(f"the points are numbered, but not as {numbered}'s: say which is which {HOW_TO_MAP}")
        _check_one_person(own[0].rows)
        motions += [_as_live(own[0], layout, points)] if layout and not choices else own
    if not motions:
        raise UserError(records.warnings[-1])
    motions[0].warnings += tuple(dict.fromkeys(records.warnings))
    return motions


def _trajectories(data: bytes) -> tuple[bytes, int]:
    """Vicon Nexus writes several tables into one file. Gives the file up to the end of the markers', and its start."""
    if b"Sub Frame" not in data[:MAX_HEADER_BYTES]:
        return data, 0
    if (start := data.find(b"Trajectories")) < 0:
        if _NEXUS_SECTION.search(b"\n" + data[:200]):
            raise UserError("it has no section Trajectories: tick that in Nexus's Export ASCII")
        return data, 0
    after = _NEXUS_SECTION.search(data, start)
    return data[: after.start() + 1 if after else None], start


def _head(data: bytes, start: int) -> list[bytes]:
    return data[start : start + MAX_HEADER_BYTES].splitlines(keepends=True)[:MAX_HEADER_LINES]


def _separator(head: list[bytes]) -> str:
    """A comma is the last choice, since it is also a decimal sign."""
    lines = sorted(head, key=len)[-2:]
    return next((sign for sign in "\t;|," if any(line.count(sign.encode()) >= len(XYZ) for line in lines)), " ")


def _read_records(data: bytes, at: int, separator: str, columns: Columns) -> _Records:
    width = len(columns.titles)
    coordinates = np.array([parts[axis] for parts in columns.points.values() for axis in XYZ])
    blocks: list[Array] = []
    records = _Records(np.empty((0, width)), [], [], [])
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
        for column in (columns.frame, columns.time):
            if column is not None and (timed := np.isfinite(cells.values[:, column])).any():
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
        _check_cells(cells, data, keep, odd, len(coordinates))
        unreadable += cells.starts[:, :width][odd].tolist()
        if len(kept := np.flatnonzero(keep)):
            blocks.append(cells.values[kept])
            records.people += [] if columns.person is None else cells.texts(data, kept, columns.person)
            records.point_names += [] if columns.point is None else cells.texts(data, kept, columns.point)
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
        if column == columns.time:
            times = {word: clock.parse_time(word) for word in set(words)}
            values[rows, column] = [times[word] for word in words]
            continue
        meanings = {word: _STATES.get(word.lower(), to_number(word)) for word in set(words)}
        values[rows, column] = [meanings[word] for word in words]
        if column in coordinates:
            odd[rows, column] = np.isnan(values[rows, column]) & [word.lower() not in _MISSING for word in words]
    return odd


def _check_cells(cells: Cells, data: bytes, keep: NDArray[np.bool_], odd: NDArray[np.bool_], coordinates: int) -> None:
    """Refuses a block whose faults are no slips, but the way in which the whole file was saved."""
    width = cells.values.shape[1]
    if (long := keep & (cells.counts > width)).any():
        line = line_number(data, cells.starts[long][0, 0])
        raise UserError(f"line {line} has more cells than the {width} columns: save numbers with a decimal point")
    if odd.sum() > max(10, 0.05 * coordinates * keep.sum()):
        rows, at = np.nonzero(odd)
        line, (word,) = line_number(data, cells.starts[rows[0], 0]), cells.texts(data, rows[:1], int(at[0]))
        raise UserError(f"line {line}: {word[:40]!r} is no number, like many others: write numbers such as -0.5")


def _is_cut_short(cells: Cells, data: bytes, separator: str) -> bool:
    """Whether the block's last line ends the file with no line end, and with fewer cells than the line before."""
    start = int(cells.starts[-1, 0])
    if cells.starts[-1, -1] <= len(data) or data.endswith((b"\n", b"\r")):
        return False
    before = data[data.rfind(b"\n", 0, max(start - 2, 0)) + 1 : start]
    cut = data.count(separator.encode(), start) < before.count(separator.encode())
    return cut and bool(cells.counts[-1] < cells.values.shape[1])


def _by_person(records: _Records, columns: Columns) -> dict[str, _Person]:
    person_names, persons = _numbered(records.people or [""])
    if len(person_names) > MAX_PEOPLE:
        raise UserError(f"over the limit of {MAX_PEOPLE} people in the column `{columns.titles[columns.person or 0]}`")
    point_names, points = _numbered(records.point_names)
    if len(point_names) > MAX_POINTS:
        raise UserError(f"over the limit of {MAX_POINTS} points: export the labelled markers alone")
    scored = any("score" in parts for parts in columns.points.values())
    at = np.array(
        [[parts.get(part, -1) for part in (*XYZ, "score")[: 3 + scored]] for parts in columns.points.values()]
    )
    people = {}
    for index, person in enumerate(person_names):
        own = persons == index if len(person_names) > 1 else slice(None)
        lines = records.values[own]
        places = lines.take(at, axis=1)
        places[:, at < 0] = np.nan
        if columns.point is not None:
            lines, places = _gathered(lines, places[:, 0], points[own], len(point_names), columns)
        check_frames(len(lines))
        people[person or "unnamed"] = _Person(point_names or list(columns.points), lines, places)
    return people


def _numbered(texts: list[str]) -> tuple[list[str], Indices]:
    """The different names in a column, and each line's index into them."""
    numbers: dict[str, int] = {}
    indices = np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.int64)
    return [clean(text)[:100].removeprefix("PoseLandmark.").removesuffix(".0") for text in numbers], indices


def _gathered(lines: Array, places: Array, points: Indices, count: int, columns: Columns) -> tuple[Array, Array]:
    """Frames from a row for each point. Rows with one frame number, or else with one time, are one frame.

    Where the points only take turns, each round is a frame, even if every row has a time of its own.
    """
    column = columns.time if columns.frame is None else columns.frame
    rounds, turns = np.divmod(np.arange(len(lines)), count)
    if columns.frame is None and len(lines) > count and np.array_equal(points, turns):
        groups = rounds
    elif column is None:
        raise UserError("the table has a row for each point, but no column `frame` or `time` to group them by")
    else:
        groups = lines[:, column]
    _, firsts, frames = np.unique(groups, return_index=True, return_inverse=True)
    if len(firsts) * count > 10 * len(lines) + 1000:
        title = columns.titles[column or 0]
        raise UserError(f"few rows share a value of `{title}`: add a column `frame` to group them by")
    if len(np.unique(frames * count + points)) < len(lines):
        raise UserError("a point has two rows in one frame: keep one take, and tell people apart in a column `person`")
    gathered = np.full((len(firsts), count, places.shape[1]), np.nan)
    gathered[frames, points] = places
    return lines[firsts], gathered


def _seconds(columns: Columns, lines: Array, fps: float | None, usual_fps: float | None, warnings: list[str]) -> Array:
    """One person's. `fps` is the user's, which overrules all else, and `usual_fps` is that of the kind of tracker."""
    times, numbers = (
        lines[:, column] if column is not None and (np.abs(lines[:, column]) < 1e20).all() else None
        for column in (columns.time, columns.frame)
    )
    title = "" if columns.time is None else columns.titles[columns.time]
    numbers = np.arange(float(len(lines))) if numbers is None else numbers
    own_fps = columns.fps if columns.fps and 1 <= columns.fps <= 10_000 else None
    lack = f"the table has no usable times in `{title}`" if title else "the table has no column of times"
    if times is not None and not fps:
        if (t := clock.from_times(times, title, numbers, own_fps)) is not None:
            return t
        numbers = times if clock.counts_frames(times) else numbers
    if rate := fps or own_fps:
        return clock.from_numbers(numbers, rate)
    if not usual_fps:
        raise UserError(f"{lack}: give its frame rate with --fps")
    if title and numbers is not times:
        warnings.append(f"{lack}: took a Kinect's {usual_fps:g} frames a second, which --fps overrules")
    return clock.from_numbers(numbers, usual_fps)


def _check_one_person(rows: Array) -> None:
    """Trackers write a row for each body in view, and not every script says whose it is."""
    jumps_m = np.linalg.norm(np.diff(positions(rows)[:, LEFT_SHOULDER], axis=0), axis=1)
    if np.count_nonzero((jumps_m > JUMP_M) & (np.diff(rows[:, TIME]) < JUMP_S)) > max(10, 0.1 * len(rows)):
        raise UserError("the body jumps from row to row, as if several people took turns: add a column `person`")


def _head_rotations(columns: Columns, lines: Array) -> dict[int, Array]:
    return {
        i: lines[:, [parts[f"q{axis}"] for axis in "xyzw"]]
        for i, (name, parts) in enumerate(columns.points.items())
        if "head" in name.casefold() and parts.keys() >= {"qx", "qy", "qz", "qw"}
    }


def _seen(points: Array, layout: str | None) -> Array:
    """The positions, with NaN where a point's score is low."""
    points[np.abs(points) > MAX_VALUE] = np.nan
    places = points[:, :, : len(XYZ)]
    if points.shape[2] > len(XYZ):
        scores = points[:, :, -1]
        least: float = LEAST_SCORE
        if (scores == KINECT_TRACKED).any():
            least = KINECT_TRACKED
        elif layout and LAYOUTS[layout].states and not (2 * scores % 1 > 0).any():
            least = 1  # the recorder wrote the states as 0, 0.5 and 1
        places[scores < least] = np.nan  # a point with no score was seen
    return places


def _as_live(motion: FileMotion, layout: str, points: Points) -> FileMotion:
    """The tracker's own reading, if the table still has the tracker's axes and unit."""
    found = motion.calibration
    up, scale = _LIVE.get(layout, ("", 0))
    if layout == "mediapipe" and found.up == up:
        known_layouts.check_in_world(points.names, points.places)
    if found.up != up or found.mirrored or not 0.6 < np.abs(found.matrix).max() / scale < 1.6:
        return motion
    rows = known_layouts.as_live(layout, points.names, points.t, points.places)
    calibration = replace(found, unit="metres" if scale == 1 else "millimetres")
    return without_t_pose(FileMotion(motion.subject, rows, calibration=calibration, opening=rows[:0]))
