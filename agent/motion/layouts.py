"""The points of camera trackers, in their own order, axes and units, as the canonical skeleton."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agent.errors import MessageError
from agent.motion.kinematics import Vector, aimed, cross, dot, middle, minus, unit
from agent.motion.rigs.calibration import AXES, nearest_axis

SHOULDER_WIDTH_M = 0.36
_NOWHERE = (math.nan,) * 3
_UNKNOWN = (math.nan,) * 4


@dataclass(frozen=True)
class Layout:
    count: int
    middles: tuple[tuple[int, int], ...]  # hips, neck and head: each lies between two points, which may be one
    arms: tuple[int, ...]  # left shoulder, elbow and wrist, then the right ones
    face: tuple[int, ...] = ()  # nose, left and right eye, left and right ear
    scales: Vector | None = None  # from its x, y and z to ours; None where senders differ
    least_score: float = 0.5
    eye_share: float = 0.5  # how far from the nose to the eyes the point lies that is level with an upright head's ears


LAYOUTS = {
    "mediapipe": Layout(
        33, ((23, 24), (11, 12), (7, 8)), (11, 13, 15, 12, 14, 16), (0, 2, 5, 7, 8), (1, -1, -1), eye_share=0.85
    ),
    "kinect2": Layout(25, ((0, 0), (2, 2), (3, 3)), (4, 5, 6, 8, 9, 10), (), (1, 1, 1)),
    "azure-kinect": Layout(
        32, ((0, 0), (3, 3), (26, 26)), (5, 6, 7, 12, 13, 14), (27, 28, 30, 29, 31), (1e-3, -1e-3, -1e-3)
    ),
    "coco17": Layout(17, ((11, 12), (5, 6), (3, 4)), (5, 7, 9, 6, 8, 10), (0, 1, 2, 3, 4), None, 0.3),
}


def from_points(name: str, points: Sequence[Any]) -> tuple[list[float], Sequence[float]]:
    """The 27 coordinates of the joints, and the head's rotation. No points at all means that nobody was found."""
    if not (layout := LAYOUTS.get(name)):
        raise MessageError(f"unknown layout {name!r}: choose from {', '.join(LAYOUTS)}")
    if not points:
        points = [None] * layout.count
    if len(points) != layout.count:
        raise MessageError(f"the layout {name} has {layout.count} points, not {len(points)}: send them all, in order")
    # Kinects send states, of which 1 is a guess and 2 is seen. A sender that sends no 2 is sending scores up to 1.
    least = 2 if any(point[3] == 2 for point in points if point and len(point) > 3) else layout.least_score
    x, y, z = layout.scales or (1, 1, 1)

    def seen(index: int) -> Vector:
        point = points[index]
        if not point or None in point[:3] or (len(point) > 3 and point[3] is not None and not point[3] >= least):
            return _NOWHERE
        return x * point[0], y * point[1], z * point[2]

    joints = [seen(a) if a == b else middle(seen(a), seen(b)) for a, b in layout.middles]
    joints += map(seen, layout.arms)
    face = [seen(index) for index in layout.face]
    if not layout.scales:
        joints, face = _levelled(joints, face)
    return [value for joint in joints for value in joint], _head_rotation(face, layout.eye_share) if face else _UNKNOWN


def _head_rotation(face: list[Vector], eye_share: float) -> Sequence[float]:
    nose, left_eye, right_eye, left, right = face
    front, eyes = nose, middle(left_eye, right_eye)
    if math.isfinite(eyes[0]):
        x, y, z = minus(eyes, nose)
        front = (nose[0] + eye_share * x, nose[1] + eye_share * y, nose[2] + eye_share * z)
    ahead = minus(front, middle(left, right))
    across = minus(left, right)
    up = cross(ahead, across)
    return aimed(across, up) if 1e-12 < dot(up, up) < 1e12 else _UNKNOWN


def _levelled(joints: list[Vector], face: list[Vector]) -> tuple[list[Vector], list[Vector]]:
    """Takes the unit, up axis and handedness from the body itself, for a layout that fixes none of them."""
    hips, chest, _, left, _, _, right, _, _ = joints
    across, ears = minus(left, right), middle(face[3], face[4])
    width = math.hypot(*across)
    if not 1e-6 < width < 1e6:
        return [_NOWHERE] * len(joints), []
    if width > 10 and all(0 <= joint[2] <= 2 for joint in joints if not math.isnan(joint[2])):
        raise MessageError("these coco17 points are 2-D pixels with a score: send [x, y, z, score] from a 3-D model")
    spans = (minus(chest, hips), minus(ears, chest), minus(face[0], chest))
    trunk = unit(next((span for span in spans if math.isfinite(span[0])), (0, -1, 0)))
    # Most senders have y along the vertical, so a person may lean far from it before another axis is believed.
    x, y, z = AXES[nearest_axis((0, trunk[1], 0) if abs(trunk[1]) > 0.6 else trunk)]
    scale = 10.0 ** round(math.log10(SHOULDER_WIDTH_M / width))
    looks = dot(unit(cross(minus(face[3], face[4]), trunk)), unit(minus(face[0], ears)))
    side = -scale if looks < -0.3 else scale  # the nose is on the back of the head: left-handed axes
    moved = [(side * dot(x, point), scale * dot(y, point), scale * dot(z, point)) for point in joints + face]
    return moved[: len(joints)], moved[len(joints) :]
