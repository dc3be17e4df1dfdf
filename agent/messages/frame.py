"""The message that carries motion in."""

from typing import Annotated

import msgspec

MAX_POINTS = 512


class Coordinates(msgspec.Struct, omit_defaults=True, gc=False):
    """A point or a quaternion as an object, as MediaPipe, TensorFlow.js and Unity write them."""

    x: float | None
    y: float | None
    z: float | None
    w: float | None = None
    visibility: float | None = None
    score: float | None = None
    confidence: float | None = None


Point = tuple[float | None, float | None, float | None] | Coordinates | float | None  # a bare number must be NaN
TrackerPoint = Annotated[list[float | None], msgspec.Meta(min_length=3, max_length=5)] | Coordinates | None
MeshPoint = tuple[float, float, float] | Coordinates
Label = Annotated[str, msgspec.Meta(max_length=128)]  # empty means not given, since Unity cannot leave a field out


class Joints(msgspec.Struct, omit_defaults=True, gc=False):
    """World positions in metres: right-handed, Y up. A joint that was not tracked is left out, null or NaN."""

    hips: Point = None
    neck: Point = None
    head: Point = None
    left_shoulder: Point = None
    left_elbow: Point = None
    left_wrist: Point = None
    right_shoulder: Point = None
    right_elbow: Point = None
    right_wrist: Point = None


class Frame(msgspec.Struct, tag="frame", tag_field="type", kw_only=True, omit_defaults=True, gc=False):
    """One person's pose at one moment: `joints`, or a tracker's own `points` with their `layout`.

    The layouts are mediapipe, kinect2, azure-kinect and coco17. A face is optional, as MediaPipe's mesh in pixels
    (`face_points`) or as ARKit's weights (`face`). `face_measures` is how the agent's own commands pass a face on.
    """

    subject: Label | int | float | None = None
    t: float
    joints: Joints | None = None
    head_rotation: tuple[float | None, float | None, float | None, float | None] | Coordinates | None = None
    layout: Label | None = None
    points: Annotated[list[TrackerPoint], msgspec.Meta(max_length=MAX_POINTS)] | None = None
    camera: bool | None = None  # whether a camera stands along +Z; a mesh and some layouts say so by themselves
    recorded: bool | None = None  # whether it is from a video, in which only `t` tells how much time passes
    face_points: Annotated[list[MeshPoint], msgspec.Meta(max_length=MAX_POINTS)] | None = None
    face: Annotated[dict[str, float], msgspec.Meta(max_length=MAX_POINTS)] | None = None
    face_measures: Annotated[list[float | None], msgspec.Meta(max_length=MAX_POINTS)] | None = None
