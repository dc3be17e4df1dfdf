"""A table's lines as each person's frames, whether a line holds a frame or a single point."""

from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.motion.files.limits import check_frames
from agent.motion.files.points import MAX_PEOPLE, check_points, is_seen
from agent.motion.files.tables.columns import XYZ, Columns
from agent.motion.files.tables.records import Records
from agent.motion.kinematics import Indices
from agent.tables import clean, folded, letters, to_number, whole

_EXACT_IN_A_FLOAT = 2**53  # a Kinect's ids are larger
_NO_NAME = ("unnamed", "nan", "na", "n/a", "none", "null")


class PersonFrames(NamedTuple):
    """One person's T frames of N points."""

    lines: Array  # (T, C): the first line of each frame
    points: Array  # (T, N, 3), or (T, N, 4) with scores


def by_person(records: Records, columns: Columns) -> tuple[list[str], dict[str, PersonFrames]]:
    """Returns the points' names, and each person's frames."""
    person_names, persons = _people(records, columns)
    point_names, points = _numbered(records.texts.get(columns.point, []))
    check_points(len(point_names))
    scored = any("score" in parts for parts in columns.points.values())
    wanted = (*XYZ, "score") if scored else XYZ
    at = np.array([[parts.get(part, -1) for part in wanted] for parts in columns.points.values()])
    people = {}
    for index, person in enumerate(person_names):
        own = persons == index if len(person_names) > 1 else slice(None)
        lines = records.values[own]
        places = lines.take(at, axis=1)
        places[:, at < 0] = np.nan
        if columns.point is not None:
            lines, places = _gathered(lines, places[:, 0], points[own], len(point_names), columns)
        check_frames(len(lines))
        if len(person_names) > 1 and not is_seen(places[:, :, : len(XYZ)]).any():
            continue  # a Kinect has six places for bodies, which some scripts write even when they are empty
        if len(person_names) > 1 and len(lines) == 1:
            records.warnings.append(f"left out {person}, who is in only one frame")
            continue
        if len(person_names) > 1 and person.casefold() in _NO_NAME:
            records.warnings.append(f"read {len(lines)} frames that name nobody as `{person}`: fill in who they show")
        people[person] = PersonFrames(lines, places)
    if not people and records.warnings:
        raise UserError(f"{records.warnings[-1]}: rename any column that looks like `person` but is something else")
    if not people:
        raise UserError("no line shows a body: record while someone is tracked")
    return point_names or list(columns.points), people


def _people(records: Records, columns: Columns) -> tuple[list[str], Indices]:
    """Returns the people's names, and each line's index into them. Lines that differ in any such column are apart."""
    labels = []
    for column in columns.people:
        names, indices = _numbered(records.texts[column])
        title = columns.titles[column]
        if letters(title) == "id" and (columns.point is not None or len(names) > len(indices) / 2):
            continue  # it numbers the points or the rows
        if len(names) > MAX_PEOPLE:
            raise UserError(f"over the limit of {MAX_PEOPLE} people in the column `{title}`")
        if len(names) > 1:
            labels.append([names[index] or "unnamed" for index in indices.tolist()])
    names, indices = _numbered([" ".join(own) for own in zip(*labels, strict=True)] or [""])
    if len(names) > MAX_PEOPLE:
        raise UserError(f"over the limit of {MAX_PEOPLE} people: keep one column that says who a row is")
    return names, indices


def _numbered(texts: list[str]) -> tuple[list[str], Indices]:
    """Returns the different names in a column, and each line's index into them. `1`, `01` and `1.000` are one name."""
    indices: dict[str | float, int] = {}
    names: list[str] = []
    index_of = {}
    for text in dict.fromkeys(texts):
        name = whole(clean(text)[:100].removeprefix("PoseLandmark."))
        number = to_number(name)
        index_of[text] = indices.setdefault(number if abs(number) < _EXACT_IN_A_FLOAT else folded(name), len(indices))
        if len(names) < len(indices):
            names.append(name)
    return names, np.fromiter(map(index_of.__getitem__, texts), np.int64, len(texts))


def _gathered(lines: Array, places: Array, points: Indices, count: int, columns: Columns) -> tuple[Array, Array]:
    """Makes frames from a row for each point. Rows with one frame number, or else with one time, are one frame.

    Where the points only take turns, each round is a frame, even if every row has a time of its own.
    """
    column = next(iter(columns.frames + columns.clocks), None)
    rounds, turns = np.divmod(np.arange(len(lines)), count)
    if not columns.frames and len(lines) > count and np.array_equal(points, turns):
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
