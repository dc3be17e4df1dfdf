"""`frame` messages to skeleton rows, and back."""

import math
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.structs import astuple

from agent.arrays import Array
from agent.errors import MessageError
from agent.messages.frame import MAX_POINTS, Coordinates, Frame, Joints, Point
from agent.messages.wire import Decoder
from agent.motion.face import FACE, measure_face
from agent.motion.joint_names import stand_ins
from agent.motion.layouts import LAYOUTS, from_points
from agent.motion.skeleton import DEFAULT_SUBJECT, JOINTS, POSITIONS, ROTATION, TIME, Motion


class _AnyJoints(msgspec.Struct, gc=False):
    joints: Annotated[dict[str, Any], msgspec.Meta(max_length=MAX_POINTS)]


_decode, _decode_any_joints = Decoder(Frame), Decoder(_AnyJoints)
_NO_POINT = (math.nan,) * 3
_NO_ROTATION = (math.nan,) * 4


def decode_frame(payload: bytes) -> Motion:
    """Decodes one `frame` from msgpack or JSON."""
    frame = _decode(payload)
    if frame.joints is not None and None in astuple(frame.joints):
        _add_other_names(frame.joints, _decode_any_joints(payload).joints)
    return from_frame(frame)


def _add_other_names(joints: Joints, sent: dict[str, Any]) -> None:
    for joint, name in stand_ins(tuple(sent)).items():
        try:
            setattr(joints, joint, msgspec.convert(sent[name], Point))
        except msgspec.ValidationError as error:
            raise MessageError(f"{error} - at the joint {name[:50]!r}") from None


def from_frame(frame: Frame) -> Motion:
    values: list[Any] = [frame.t]
    rotation: Any = frame.head_rotation
    if isinstance(rotation, Coordinates):
        rotation = (rotation.x, rotation.y, rotation.z, rotation.w)
    if frame.joints is not None and not frame.points:
        for point in astuple(frame.joints):
            values += point if isinstance(point, tuple) else _position(point)
    elif frame.layout and frame.points is not None and frame.joints is None:
        points = [_listed(point) if isinstance(point, Coordinates) else point for point in frame.points]
        coordinates, from_face = from_points(frame.layout, points)
        values += coordinates
        rotation = rotation or from_face
    elif frame.joints is None and frame.points is None and (frame.face_points or frame.face):
        values += _NO_POINT * len(JOINTS)
    else:
        raise MessageError("a frame needs either `joints`, or `layout` and `points`")
    values += rotation if rotation and any(rotation) else _NO_ROTATION  # a Kinect gives zeros for "none"
    rows = np.array([values], np.float64)  # null becomes NaN
    return Motion(
        _subject(frame.subject), rows, face=_face(frame), camera=_is_from_camera(frame), recorded=bool(frame.recorded)
    )


def _face(frame: Frame) -> Array | None:
    if frame.face_points or frame.face:
        return measure_face(frame.face_points, frame.face)[None]
    if not frame.face_measures:
        return None
    if len(frame.face_measures) != FACE:
        raise MessageError(f"`face_measures` must have {FACE} numbers: send `face_points` or `face` instead")
    return np.array([frame.face_measures], np.float64)


def _is_from_camera(frame: Frame) -> bool:
    if frame.camera is not None:
        return frame.camera
    if frame.points is not None and frame.layout in LAYOUTS:
        return LAYOUTS[frame.layout].camera
    return bool(frame.face_points)


def _subject(given: str | float | None) -> str:
    """Returns the name as text. MATLAB and Max send every number as a float, so 7.0 is the subject 7."""
    if isinstance(given, float) and given.is_integer():
        given = int(given)
    return DEFAULT_SUBJECT if given in (None, "") else str(given)[:128]


def _listed(point: Coordinates) -> list[float | None]:
    scores = (score for score in (point.visibility, point.score, point.confidence) if score is not None)
    return [point.x, point.y, point.z, next(scores, None)]


def _position(point: Coordinates | float | None) -> tuple[float | None, ...]:
    if isinstance(point, Coordinates):
        return point.x, point.y, point.z
    if point is None or math.isnan(point):
        return _NO_POINT
    raise MessageError(f"a joint is the number {point}: send [x, y, z], or null if it was not tracked")


def to_frames(motion: Motion) -> Iterator[Frame]:
    for index, row in enumerate(map(np.ndarray.tolist, motion.rows)):
        joints = Joints(*(_tracked(row[i : i + 3]) for i in range(POSITIONS, ROTATION, 3)))
        yield Frame(
            subject=motion.subject,
            t=row[TIME],
            joints=joints,
            head_rotation=_tracked(row[ROTATION:]),
            camera=motion.camera or None,
            face_measures=None if motion.face is None else _listed_face(motion.face[index]),
        )


def _listed_face(face: Array) -> list[float | None] | None:
    measures = [value if math.isfinite(value) else None for value in face.tolist()]
    return measures if measures.count(None) < FACE else None


def _tracked(values: list[float]) -> Any:
    return tuple(values) if math.isfinite(sum(values)) else None
