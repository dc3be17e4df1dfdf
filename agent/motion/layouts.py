"""The points of camera trackers, in their own order, axes and units, as the canonical skeleton."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agent.errors import MessageError
from agent.motion.kinematics import aimed
from agent.motion.rigs.space import AXES, nearest_axis
from agent.motion.vectors import Vector, cross, dot, middle, minus, unit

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
    states: bool = False  # its confidences are a Kinect's states: 0 is not tracked, 1 a guess, and 2 or 3 seen
    eye_share: float = 0.5  # how far from the nose to the eyes the point lies that is level with an upright head's ears
    camera: bool = False  # in our axes, its camera stands along +Z


LAYOUTS = {
    "mediapipe": Layout(
        33,
        ((23, 24), (11, 12), (7, 8)),
        (11, 13, 15, 12, 14, 16),
        (0, 2, 5, 7, 8),
        (1, -1, -1),
        eye_share=0.85,
        camera=True,
    ),
    "kinect2": Layout(25, ((0, 0), (2, 2), (3, 3)), (4, 5, 6, 8, 9, 10), (), (1, 1, 1), states=True),
    "azure-kinect": Layout(
        32,
        ((0, 0), (3, 3), (26, 26)),
        (5, 6, 7, 12, 13, 14),
        (27, 28, 30, 29, 31),
        (1e-3, -1e-3, -1e-3),
        states=True,
        camera=True,
    ),
    "coco17": Layout(17, ((11, 12), (5, 6), (3, 4)), (5, 7, 9, 6, 8, 10), (0, 1, 2, 3, 4), None, 0.3),
}


def from_points(name: str, points: Sequence[Any]) -> tuple[list[float], Sequence[float]]:
    """Returns the joints' 27 coordinates, and the head's rotation. An empty list means that nobody was found."""
    if not (layout := LAYOUTS.get(name)):
        raise MessageError(f"unknown layout {name!r}: choose from {', '.join(LAYOUTS)}")
    if not points:
        points = [None] * layout.count
    if len(points) != layout.count:
        raise MessageError(f"the layout {name} has {layout.count} points, not {len(points)}: send them all, in order")
    if name == "mediapipe" and _is_in_image(points):
        raise MessageError("these are MediaPipe's image landmarks, which are not in metres: send pose_world_landmarks")
    least = _least_confidence(layout, points)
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


def _least_confidence(layout: Layout, points: Sequence[Any]) -> float:
    """Returns the least confidence of a point that was seen: 2 for states and COCO's flags, or else a score."""
    confidences = {point[3] for point in points if point and len(point) > 3}
    has_fractions = any(0 < value < 1 for value in confidences if value)
    return 2 if 2 in confidences or (layout.states and not has_fractions) else layout.least_score


def _is_in_image(points: Sequence[Any]) -> bool:
    """Says whether x and y count from a picture's top left. World landmarks count from the hips."""
    left_shoulder, right_shoulder, left_hip, right_hip = (
        points[index] if points[index] and None not in points[index][:3] else _NOWHERE for index in (11, 12, 23, 24)
    )
    if not (left_shoulder[1] > 0 and right_shoulder[1] > 0):
        return False
    x, y, z = middle(left_hip, right_hip)
    return math.isnan(x) or (math.hypot(x, y) > 0.1 and abs(z) < 0.05 * math.hypot(x, y))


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
