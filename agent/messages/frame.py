"""The message that carries motion in."""

from typing import Annotated

import msgspec

from agent.messages.wire import Name

MAX_POINTS = 512

Point = tuple[float | None, float | None, float | None] | float | None  # a bare number must be NaN
TrackerPoint = Annotated[list[float | None], msgspec.Meta(min_length=3, max_length=5)] | None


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

    The layouts are mediapipe, kinect2, azure-kinect and coco17.
    """

    subject: Name | None = None
    t: float
    joints: Joints | None = None
    head_rotation: tuple[float | None, float | None, float | None, float | None] | None = None
    layout: Name | None = None
    points: Annotated[list[TrackerPoint], msgspec.Meta(max_length=MAX_POINTS)] | None = None
