"""A table's lines as each person's frames, whether a line holds a frame or a single point."""

from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.motion.files.limits import check_frames
from agent.motion.files.points import MAX_PEOPLE, MAX_POINTS, is_seen
from agent.motion.files.tables.columns import XYZ, Columns
from agent.motion.files.tables.records import Records
from agent.motion.kinematics import Indices
from agent.tables import clean


class Person(NamedTuple):
    """One person's T frames of N points."""

    names: list[str]
    lines: Array  # (T, C): the first line of each frame
    points: Array  # (T, N, 3), or (T, N, 4) with scores


def by_person(records: Records, columns: Columns) -> dict[str, Person]:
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
        if len(person_names) > 1 and not is_seen(places[:, :, : len(XYZ)]).any():
            continue  # a Kinect has six places for bodies, which some scripts write even when they are empty
        people[person or "unnamed"] = Person(point_names or list(columns.points), lines, places)
    if not people:
        raise UserError("no line shows a body: record while someone is tracked")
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
