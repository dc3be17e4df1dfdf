"""A table of points as each person's motion."""

import re
from dataclasses import replace

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.files import as_utf8
from agent.motion.files.bvh_header import MAX_HEADER_BYTES
from agent.motion.files.numbers import MAX_VALUE
from agent.motion.files.opening import FileMotion
from agent.motion.files.points import Points, to_motions, without_t_pose
from agent.motion.files.tables import clock, known_layouts
from agent.motion.files.tables.columns import XYZ, Columns
from agent.motion.files.tables.headers import MAX_HEADER_LINES, find_columns
from agent.motion.files.tables.people import by_person
from agent.motion.files.tables.records import read_records
from agent.motion.layouts import LAYOUTS
from agent.motion.rigs.mapping import HOW_TO_MAP, Choices
from agent.motion.rigs.markers import ARMS
from agent.motion.skeleton import LEFT_SHOULDER, TIME, positions

LEAST_SCORE = 0.5
KINECT_TRACKED = 2  # its state 1 is a guess
JUMP_M, JUMP_S = 0.3, 0.04  # nobody moves so far so soon

_NEXUS_SECTION = re.compile(rb'[\r\n]"?(Devices|Events|Joints|Model Outputs|Segments)"?[,;\t\r\n]')
# The up axis, and the metres in a unit, that each layout has live.
_LIVE = {"mediapipe": ("-Y", 1), "kinect2": ("+Y", 1), "azure-kinect": ("-Y", 1e-3)}


def parse_table(
    data: bytes, subject: str, *, fps: float | None = None, choices: Choices = (), up: str | None = None
) -> list[FileMotion]:
    data, start = _trajectories(as_utf8(data))
    head = _head(data, start)
    separator = _separator(head)
    columns = find_columns([line.decode(errors="replace").rstrip("\r\n") for line in head], separator)
    if not columns.points:
        raise UserError("the table has no positions of labelled points: export the markers or the bones")
    records = read_records(data, start + sum(map(len, head[: columns.header_lines])), separator, columns)
    people = by_person(records, columns)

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
    if found.up != up or found.mirrored or not 0.6 < np.abs(found.matrix).max() / scale < 1.6:
        return motion
    rows = known_layouts.as_live(layout, points.names, points.t, points.places)
    calibration = replace(found, unit="metres" if scale == 1 else "millimetres")
    return without_t_pose(FileMotion(motion.subject, rows, calibration=calibration, opening=rows[:0]))
