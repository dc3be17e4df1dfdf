"""From a form to timed wrist waypoints.

A hand keeps its orientation through a stroke, so the fingertip traces the same figure as the wrist. The waypoints are
linear in the timing and the size: a form is laid out once, as a matrix, and each gesture is then one product.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, repeat

import numpy as np

from agent.arrays import Array
from agent.body.arm import HAND_M, INDEX_ASIDE_M
from agent.messages.gestures import Expressivity, Timing, Vector, Waypoint
from agent.planner.gnetic.referent import SPECK_M
from agent.planner.gnetic.vocabulary import Step, dot, unit

MIN_EXTENT, MAX_EXTENT = 0.5, 1.3  # the gesture space has room for the largest
MIN_MOVE_M = 0.03
PLACING_M = 0.08
APART_M = 0.014  # each of two hands that meet, from the middle
CUPPED_M, FLAT_M = 0.07, 0.022  # how far the fingers stand out from the palm's plane
MAX_AIM = math.radians(25)  # how far a pointing hand may turn from its words, to aim at the referent

PREPARATION_S, HOLD_S, SEGMENT_S, AFTER_STROKE_S, RETRACTION_S = 0.35, 0.45, 0.2, 0.2, 0.4

# The middle of the wrist's path and the room around it, across the body, for the right hand or for both.
_ACROSS = {"own": (-0.21, 0.32), "none": (-0.11, 0.44), "far": (0.035, 0.21)}
_BOTH_SHIFT_M, _BOTH_REACH_M = 0.1, 0.39


class Stroke:
    """One form's waypoints, for any size and timing. Words and steps describe the right hand when both move."""

    def __init__(
        self,
        technique: str,
        handedness: str,
        side: str,
        cupped: bool,
        palm: Step,
        fingers: Step,
        steps: Sequence[Step],
        curved: bool,
    ) -> None:
        self._hand = "left" if handedness == "lh" else "right"
        self._both = handedness == "2h"
        ring = cupped and fingers == (0, 1, 0)  # held upright, for the onlooker to see through
        converging = self._both and palm == (0, -1, 0)
        self._fingers = unit(fingers) if ring else _lean(fingers, converging, any(z for _, _, z in steps))
        self._palm = _square(palm, self._fingers)
        self._aims = technique == "indexing" and not self._both
        self._depicts = technique not in ("indexing", "placing")
        self._duration_s = HOLD_S if len(steps) < 2 else HOLD_S + SEGMENT_S * (len(steps) - 1)
        path = _path(tuple(steps), curved)
        moves = [any(step[axis] for step in steps) for axis in range(3)]
        self._moves = moves[0], moves[1], moves[2]
        y, room_y, z, room_z = _zone(technique, fingers, moves, ring)

        # Axes: hand, waypoint, (t, x, y, z), (1, start, duration, width, height, depth, extent - 1).
        matrix = np.zeros((1 + self._both, len(path), 4, 7))
        matrix[..., 0, 1], matrix[..., 0, 2] = 1, np.arange(len(path)) / max(len(path) - 1, 1)
        matrix[..., 2, 0], matrix[..., 2, 4], matrix[..., 2, 6] = y, path[:, 1], 0 if moves[1] else 0.1
        matrix[..., 3, 0], matrix[..., 3, 5], matrix[..., 3, 6] = z, path[:, 2], 0 if moves[2] else 0.04
        if self._both:
            middle = {"left": _BOTH_SHIFT_M, "right": -_BOTH_SHIFT_M, "none": 0.0}[side]
            inset = _inset(self._palm, self._fingers, cupped)
            joined = technique == "posturing" and fingers[0] > 0  # the two hands make one shape, tip to tip
            outward = 0.5 - path[:, 0] if moves[0] else 0 if joined else 1
            # An outline is traced by the fingertips, but a body is held between the palms.
            self._gap_m = APART_M + (CUPPED_M * max(self._palm[0], 0) if cupped and not moves[0] else 0)
            for hand, sign in enumerate((-1, 1)):
                matrix[hand, :, 1, 0], matrix[hand, :, 1, 3] = middle + sign * (inset + APART_M), sign * outward
            room_x = 2 * (_BOTH_REACH_M - abs(middle) - inset)
        else:
            own = side == self._hand or (ring and side == "none")  # a ring is held beside the face
            middle, room_x = _ACROSS["own" if own else "none" if side == "none" else "far"]
            matrix[..., 1, 0], matrix[..., 1, 3] = middle if self._hand == "right" else -middle, path[:, 0]
        self._room = room_x / MAX_EXTENT, room_y / MAX_EXTENT, room_z / MAX_EXTENT
        self._count, self._matrix = len(path), 1000 * matrix.transpose(2, 0, 1, 3).reshape(-1, 7)
        self._right = _rounded(self._palm), _rounded(self._fingers)
        self._left = [(0.0 - x, y, z) for x, y, z in self._right]

    def perform(
        self, extents: Vector, position: Vector | None, manner: Expressivity, stroke_at: float | None
    ) -> tuple[dict[str, list[Waypoint]], Timing]:
        """Waypoints to the millimetre and millisecond, for a referent of these extents at this position."""
        pace = 1000 / manner.speed
        start = round(PREPARATION_S * pace if stroke_at is None else stroke_at * 1000)
        duration = round(self._duration_s * pace / manner.power**0.25)
        relax = start + duration + round(AFTER_STROKE_S * pace * manner.fluidity)
        end = relax + round(RETRACTION_S * pace * manner.fluidity)
        timing = Timing(start / 1000, (start + duration) / 1000, relax / 1000, end / 1000)

        width, height, depth = self._size(extents, manner.extent)
        parameters = np.array((1.0, start / 1000, duration / 1000, width, height, depth, manner.extent - 1))
        numbers = (np.rint(self._matrix.dot(parameters)) / 1000).tolist()
        n = len(numbers) // 4
        times = numbers[: self._count]
        places = zip(numbers[n : 2 * n], numbers[2 * n : 3 * n], numbers[3 * n :], strict=True)
        palm, fingers = self._aim(position) if self._aims and position else self._right
        strokes = {self._hand: list(map(Waypoint, times, places, repeat(palm), repeat(fingers)))}
        if self._both:  # `places` has the left hand's to come
            strokes["left"] = list(map(Waypoint, times, places, *map(repeat, self._left)))
        return strokes, timing

    def _size(self, extents: Vector, extent: float) -> Vector:
        """The referent's proportions on the axes that the stroke shows. Bigger things get somewhat bigger gestures."""
        (width, height, depth), (across, upright, deep), room = extents, self._moves, self._room
        longest = max(extents)
        size = min(max(0.25 + 0.06 * math.log(longest), 0.14), 0.43)
        if self._depicts and (across or upright or deep):
            shown_width = width if across or self._both else 0.0
            height, depth = height * upright, depth * deep
            span = max(max(shown_width, height, depth) / size, shown_width / room[0], height / room[1], depth / room[2])
            scale = extent / max(span, SPECK_M)
            width, height, depth = width * scale, max(height * scale, MIN_MOVE_M), max(depth * scale, MIN_MOVE_M)
        else:
            height = depth = PLACING_M * extent
            width = min(0.7 * size * width / longest, room[0]) * extent if self._both else height
        if self._both:
            return max(width / 2 - self._gap_m, MIN_MOVE_M * across), height, depth
        return max(width, MIN_MOVE_M), height, depth

    def _aim(self, position: Vector) -> tuple[Vector, Vector]:
        (x, y, z), target = self._fingers, unit(position)
        angle = min(math.acos(max(min(dot(self._fingers, target), 1), -1)), MAX_AIM)
        (u, v, w), cos, sin = _square(target, self._fingers), math.cos(angle), math.sin(angle)
        fingers = unit((x * cos + u * sin, y * cos + v * sin, z * cos + w * sin))
        return _rounded(_square(self._palm, fingers)), _rounded(fingers)


def _lean(fingers: Step, converging: bool, deep: bool) -> Vector:
    """Fingers that go up lean forward, so that the hand can stay below the face; those that go away may lean in."""
    x, y, z = fingers
    if converging and fingers == (0, 0, 1):
        return unit((0.5 if deep else 0.2, y, z))  # nearer the body, the forearms point further inward
    return unit((x, y, 0.4 if y > 0 and not z else z))


def _inset(palm: Vector, fingers: Vector, cupped: bool) -> float:
    """How far the right hand's fingertips reach from its wrist towards the left hand."""
    thumb_side = fingers[1] * palm[2] - fingers[2] * palm[1]
    bend = CUPPED_M if cupped else FLAT_M
    return HAND_M * max(fingers[0], 0) + INDEX_ASIDE_M * max(thumb_side, 0) + bend * max(palm[0], 0)


def _zone(technique: str, fingers: Step, moves: list[bool], ring: bool) -> tuple[float, float, float, float]:
    """The path's height and the room for it, then its distance and the room for that, where the wrist is at ease."""
    _, upright, deep = moves
    if technique == "indexing":
        return -0.16, 0.1, 0.37, 0.1
    if fingers[1] > 0 and (fingers[0] or not fingers[2]):
        return (0.02 if upright or ring else -0.14 if fingers[0] else -0.05), 0.2, 0.25, 0.1
    if fingers[1] > 0:
        return (-0.01, 0.28, 0.31, 0.2) if upright else (-0.1, 0.1, 0.3, 0.2)
    if upright and technique != "placing":
        return -0.08, 0.42, 0.29 if fingers[0] else 0.35, 0.1
    return -0.18, 0.1, 0.28 if fingers[0] else 0.31, 0.22 if deep else 0.1


@lru_cache(256)
def _path(steps: tuple[Step, ...], curved: bool) -> Array:
    """(N, 3) points that fill -0.5..0.5 on each axis that moves. A curve turns corners on quarter ellipses."""
    corners = np.cumsum([(0, 0, 0), *steps], axis=0, dtype=float)
    if not steps:
        return corners
    u = np.linspace(0, 1, 1 + (8 if len(steps) - curved < 3 else 5 if len(steps) == 3 else 4))[1:, None]
    if curved:
        joints = (corners[:-1] + corners[1:]) / 2
        if corners[-1].any():
            joints[0], joints[-1], bends = corners[0], corners[-1], corners[1:-1]
        else:
            joints, bends = np.vstack([joints, joints[0]]), corners[1:]
        sin, versine = np.sin(u * np.pi / 2), 1 - np.cos(u * np.pi / 2)
        pieces = [a + (b - a) * sin + (c - b) * versine for a, b, c in zip(joints, bends, joints[1:], strict=False)]
    else:
        joints = corners
        pieces = [a + (b - a) * u for a, b in pairwise(joints)]
    path = np.vstack([joints[0], *pieces])
    low, high = corners.min(0), corners.max(0)
    centred: Array = (path - (low + high) / 2) / np.maximum(high - low, 1)
    return centred


def _square(vector: Vector, to: Vector) -> Vector:
    """The unit vector nearest to `vector` that is square to the unit vector `to`."""
    along = dot(vector, to)
    return unit((vector[0] - along * to[0], vector[1] - along * to[1], vector[2] - along * to[2]))


def _rounded(vector: Vector) -> Vector:
    return round(vector[0] * 1e4) / 1e4, round(vector[1] * 1e4) / 1e4, round(vector[2] * 1e4) / 1e4
