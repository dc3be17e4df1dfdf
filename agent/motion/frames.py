"""`frame` messages to skeleton rows, and back."""

import math
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import astuple

from agent.errors import MessageError
from agent.messages.frame import Frame, Joints
from agent.messages.wire import Decoder
from agent.motion.layouts import from_points
from agent.motion.skeleton import DEFAULT_SUBJECT, POSITIONS, ROTATION, ROW, TIME, Motion

_decode = Decoder(Frame)
_fill: Any = struct.Struct(f"{ROW}d").pack_into  # several times faster than numpy.array
_NO_POINT = (math.nan,) * 3
_NO_ROTATION = (math.nan,) * 4


def decode_frame(payload: bytes) -> Motion:
    """One msgpack or JSON `frame`."""
    return from_frame(_decode(payload))


def from_frame(frame: Frame) -> Motion:
    values: list[Any] = [frame.t]
    rotation: Any = frame.head_rotation
    if frame.joints is not None and frame.points is None:
        for point in astuple(frame.joints):
            values += point if type(point) is tuple else _untracked(point)
    elif frame.layout and frame.points is not None and frame.joints is None:
        coordinates, from_face = from_points(frame.layout, frame.points)
        values += coordinates
        rotation = rotation or from_face
    else:
        raise MessageError("a frame needs either `joints`, or `layout` and `points`")
    values += rotation if rotation and any(rotation) else _NO_ROTATION  # a Kinect gives zeros for "none"
    rows = np.empty((1, ROW))
    try:
        _fill(rows, 0, *values)
    except struct.error:  # a null coordinate
        rows[0] = np.array(values, np.float64)
    return Motion(frame.subject or DEFAULT_SUBJECT, rows)


def _untracked(point: float | None) -> tuple[float, ...]:
    if point is None or math.isnan(point):
        return _NO_POINT
    raise MessageError(f"a joint is the number {point}: send [x, y, z], or null if it was not tracked")


def to_frames(motion: Motion) -> Iterator[Frame]:
    for row in map(np.ndarray.tolist, motion.rows):
        joints = Joints(*(_tracked(row[i : i + 3]) for i in range(POSITIONS, ROTATION, 3)))
        yield Frame(subject=motion.subject, t=row[TIME], joints=joints, head_rotation=_tracked(row[ROTATION:]))


def _tracked(values: list[float]) -> Any:
    return tuple(values) if math.isfinite(sum(values)) else None
