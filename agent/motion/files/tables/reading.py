"""A table of points as each person's motion."""

import re

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.files import FOREIGN_WORD, as_utf8
from agent.motion.files.bvh_header import MAX_HEADER_BYTES
from agent.motion.files.numbers import MAX_VALUE
from agent.motion.files.opening import FileMotion
from agent.motion.files.points import Points, check_points, to_motions
from agent.motion.files.tables import clock, known_layouts
from agent.motion.files.tables.columns import XYZ, Columns
from agent.motion.files.tables.grouping import by_person
from agent.motion.files.tables.headers import MAX_HEADER_LINES, NO_DEPTH, find_columns
from agent.motion.files.tables.records import read_records
from agent.motion.layouts import LAYOUTS, Layout
from agent.motion.rigs.mapping import HOW_TO_MAP, Choices
from agent.motion.rigs.markers import ARMS
from agent.motion.skeleton import LEFT_SHOULDER, RIGHT_SHOULDER, TIME, positions

LEAST_SCORE = 0.5
KINECT_TRACKED = 2  # its state 1 is a guess
KINECT_FPS = 30
RETURN_M, RETURN_S = 0.01, 0.15  # nobody's shoulders go to and fro so far, so often
RETURN_RATIO = 3  # of a step, to the distance from an earlier row that counts as the same pose
RETURNING_SHARE = 0.1  # of the rows
MAX_BODIES = 6  # that take turns, as in a Kinect's table

_NEXUS_SECTION = re.compile(rb'[\r\n]"?(Devices|Events|Joints|Model Outputs|Segments)"?[,;\t\r\n]')


def parse_table(
    data: bytes, subject: str, *, fps: float | None = None, choices: Choices = (), up: str | None = None
) -> list[FileMotion]:
    saved = data
    data, start = _trajectories(as_utf8(saved))
    head = data[start : start + MAX_HEADER_BYTES].splitlines(keepends=True)[:MAX_HEADER_LINES]
    separator = _separator(head)
    columns = find_columns([line.decode(errors="replace").rstrip("\r\n") for line in head], separator)
    if not columns.points:
        raise UserError("the table has no positions of labelled points: export the markers or the bones")
    check_points(len(columns.points))
    records = read_records(data, start + sum(map(len, head[: columns.header_lines])), separator, columns)
    names, people = by_person(records, columns)
    if garbled := next((name for name in people if FOREIGN_WORD.search(name) and name.encode() not in saved), None):
        records.warnings.append(f"cannot tell the encoding of the name {garbled!r}: save the file as UTF-8")

    numbered = tracker = None
    if not any(joint in ARMS for joint, _ in choices):
        numbered, names = known_layouts.by_numbers(names, columns.has_visibility)
        tracker = numbered or known_layouts.by_names(names, columns.has_visibility)
    layout = LAYOUTS.get(tracker or "")
    if tracker == "kinect2" and not fps and clock.is_absent(columns, records.values):
        records.warnings.append(f"the table has no column `time`: took a Kinect's {KINECT_FPS} fps, or give --fps")
        fps = KINECT_FPS
    clocks = [clock.seconds(columns, person.lines, fps) for person in people.values()]

    motions = []
    for (name, person), t in zip(people.items(), clock.from_start(clocks), strict=True):
        places = _seen(person.points, layout)
        heads = _head_rotations(columns, person.lines)
        points = Points(names=names, t=t, places=places, unit=columns.unit, layout=layout, rotations=heads)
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
        motions += own
    if not motions:
        raise UserError(records.warnings[-1])
    motions[0].warnings += tuple(dict.fromkeys(records.warnings))
    return motions


def _trajectories(data: bytes) -> tuple[bytes, int]:
    """Returns the file up to the end of the markers' table, and where that starts. Nexus writes several tables."""
    if b"Sub Frame" not in data[:MAX_HEADER_BYTES]:
        return data, 0
    if (start := data.find(b"Trajectories")) < 0:
        if _NEXUS_SECTION.search(b"\n" + data[:200]):
            raise UserError("it has no section Trajectories: tick that in Nexus's Export ASCII")
        return data, 0
    after = _NEXUS_SECTION.search(data, start)
    return data[: after.start() + 1 if after else None], start


def _separator(head: list[bytes]) -> str:
    """Returns the sign between the cells. A comma is the last choice, since it is also a decimal sign.

    A sign that is much rarer than commas only occurs in a note.
    """
    lines = sorted(head, key=len)[-2:]
    for sign in "\t;|,":
        if any(line.count(sign.encode()) >= max(len(XYZ), line.count(b",") / 3) for line in lines):
            return sign
    return " "


def _check_one_person(rows: Array) -> None:
    """Refuses the rows of several bodies that take turns, in which the shoulders keep returning to where they were."""
    shoulders = positions(rows)[:, [LEFT_SHOULDER, RIGHT_SHOULDER]]
    later = np.arange(MAX_BODIES, len(rows))
    offsets = shoulders[later] - shoulders[later - np.arange(1, MAX_BODIES + 1)[:, None]]
    steps_m, *others_m = np.linalg.norm(offsets, axis=3).mean(axis=2)  # from 1, 2, ... rows before
    is_quick = rows[later, TIME] - rows[later - 1, TIME] < RETURN_S
    returns = is_quick & (steps_m > np.maximum(RETURN_M, RETURN_RATIO * np.fmin.reduce(others_m)))
    if returns.sum() > max(10, RETURNING_SHARE * len(later)):
        raise UserError("the body jumps from row to row, as if several people took turns: add a column `person`")


def _head_rotations(columns: Columns, lines: Array) -> dict[int, Array]:
    return {
        i: lines[:, [parts[f"q{axis}"] for axis in "xyzw"]]
        for i, (name, parts) in enumerate(columns.points.items())
        if "head" in name.casefold() and parts.keys() >= {"qx", "qy", "qz", "qw"}
    }


def _seen(points: Array, layout: Layout | None) -> Array:
    """Returns the positions, with NaN where a point's score is low."""
    points[np.abs(points) > MAX_VALUE] = np.nan
    places = points[:, :, : len(XYZ)]
    if np.isnan(places[:, :, -1]).all() and not np.isnan(places).all():
        raise UserError(NO_DEPTH)
    if points.shape[2] > len(XYZ):
        scores = points[:, :, -1]
        least: float = LEAST_SCORE
        if (scores == KINECT_TRACKED).any():
            least = KINECT_TRACKED
        elif layout and layout.states and not (2 * scores % 1 > 0).any():
            least = 1  # the recorder wrote the states as 0, 0.5 and 1
        places[scores < least] = np.nan  # a point with no score was seen
    return places
