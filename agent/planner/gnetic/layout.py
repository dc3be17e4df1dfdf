"""From a form to a path in the gesture space, with the referent's proportions.

A hand keeps its orientation through a stroke, so the fingertip traces the same figure as the wrist. Words and steps
describe the right hand when both move.
"""

import math
from typing import NamedTuple

from agent.body.proportions import STANDARD
from agent.messages.gestures import Vector
from agent.motion.vectors import mirrored, perpendicular, rounded, unit
from agent.planner.gnetic.figures import Moves
from agent.planner.gnetic.form import Form
from agent.planner.gnetic.referent import SPECK_M
from agent.planner.gnetic.vocabulary import Step, step
from agent.planner.movement import MAX_EXTENT, HandPose, Hands

MIN_MOVE_M = 0.03
MIN_SIZE_M, MAX_SIZE_M = 0.14, 0.43
METRE_SIZE_M, GROWTH_M = 0.25, 0.06  # the stroke for a thing of one metre, and what it gains for one e times as long
PLACING_M = 0.08
APART_M = 0.014  # each of two hands that meet, from the middle
CUPPED_M, FLAT_M = 0.07, 0.022  # how far the fingers stand out from the palm's plane
LIFT_M, EXTEND_M = 0.1, 0.04  # a larger gesture is also higher and further out, by this much for each unit of extent

# The middle of the right wrist's path and the room around it, across the body, by where the referent is.
_ACROSS = {"own": (-0.21, 0.32), "none": (-0.11, 0.44), "far": (0.035, 0.21)}
_BOTH_MIDDLE_M = {"left": 0.1, "right": -0.1, "none": 0.0}
_BOTH_REACH_M = 0.39


class _Zone(NamedTuple):
    """Where the wrist is at ease: the path's height and distance, and the room for each."""

    y: float
    room_y: float
    z: float
    room_z: float


def lay_out(form: Form, technique: str, handedness: str, side: str, extents: Vector, extent: float) -> Hands:
    """Returns the path for a referent of these `extents` on this `side`, at the size `extent`."""
    both = handedness == "2h"
    palm_step, finger_step = step(form.palm), step(form.fingers)
    moves, path = form.figure.moves, form.figure.points
    ring = form.cupped and finger_step == (0, 1, 0)  # held upright, for the onlooker to see through
    fingers = unit(finger_step) if ring else _lean(finger_step, both and palm_step == (0, -1, 0), moves[2])
    palm = perpendicular(palm_step, fingers)
    zone = _zone(technique, finger_step, moves, ring)
    y = zone.y if moves[1] else zone.y + LIFT_M * (extent - 1)
    z = zone.z if moves[2] else zone.z + EXTEND_M * (extent - 1)
    facing = rounded(palm, 10_000), rounded(fingers, 10_000)

    def size(room_x: float) -> Vector:
        room = room_x / MAX_EXTENT, zone.room_y / MAX_EXTENT, zone.room_z / MAX_EXTENT
        return _size(extents, extent, technique, both, moves, room)

    if not both:
        hand = "left" if handedness == "lh" else "right"
        own = side == hand or (ring and side == "none")  # a ring is held beside the face
        middle, room_x = _ACROSS["own" if own else "none" if side == "none" else "far"]
        x = middle if hand == "right" else -middle
        width, height, depth = size(room_x)
        width = max(width, MIN_MOVE_M)
        return {hand: [HandPose(rounded((x + u * width, y + v * height, z + w * depth)), *facing) for u, v, w in path]}

    side_by_side = form.curled and not fingers[0]  # the curled fingers of the two hands face each other
    middle = _BOTH_MIDDLE_M[side]
    inset = _inset(palm, fingers, form.cupped or side_by_side)
    width, height, depth = size(2 * (_BOTH_REACH_M - abs(middle) - inset))
    # An outline is traced by the fingertips, but a body is held between the palms.
    gap = APART_M + (CUPPED_M * max(palm[0], 0) if form.cupped and not moves[0] else 0)
    half_width = max(width / 2 - gap, MIN_MOVE_M * moves[0])
    joined = technique == "posturing" and fingers[0] > 0  # the two hands make one shape, tip to tip
    mirror = mirrored(facing[0]), mirrored(facing[1])
    right, left = [], []
    for u, v, w in path:
        outward = inset + APART_M + half_width * (0.5 - u if moves[0] else 0 if joined else 1)
        position = rounded((middle - outward, y + v * height, z + w * depth))
        right.append(HandPose(position, *facing))
        left.append(HandPose((round((middle + outward) * 1000) / 1000, position[1], position[2]), *mirror))
    return {"right": right, "left": left}


def _size(extents: Vector, extent: float, technique: str, both: bool, moves: Moves, room: Vector) -> Vector:
    """Returns the stroke's size, which has the referent's proportions on the axes that the stroke shows."""
    width, height, depth = extents
    longest = max(extents)
    size = min(max(METRE_SIZE_M + GROWTH_M * math.log(longest), MIN_SIZE_M), MAX_SIZE_M)
    if technique in ("indexing", "placing") or not any(moves):
        move = PLACING_M * extent
        return (min(0.7 * size * width / longest, room[0]) * extent if both else move), move, move
    shown_width = width if moves[0] or both else 0.0
    height, depth = height * moves[1], depth * moves[2]
    span = max(max(shown_width, height, depth) / size, shown_width / room[0], height / room[1], depth / room[2])
    scale = extent / max(span, SPECK_M)
    return width * scale, max(height * scale, MIN_MOVE_M), max(depth * scale, MIN_MOVE_M)


def _lean(fingers: Step, converging: bool, deep: bool) -> Vector:
    """Leans raised fingers forward, to keep the hand below the face, and leans `converging` ones inward."""
    x, y, z = fingers
    if converging and fingers == (0, 0, 1):
        return unit((0.5 if deep else 0.2, y, z))  # nearer the body, the forearms point further inward
    return unit((x, y, 0.4 if y > 0 and not z else z))


def _inset(palm: Vector, fingers: Vector, bent: bool) -> float:
    """Returns how far the right hand's fingertips reach from its wrist towards the left hand."""
    thumb_side = fingers[1] * palm[2] - fingers[2] * palm[1]
    bend = CUPPED_M if bent else FLAT_M
    return STANDARD.hand_m * max(fingers[0], 0) + STANDARD.index_aside_m * max(thumb_side, 0) + bend * max(palm[0], 0)


def _zone(technique: str, fingers: Step, moves: Moves, ring: bool) -> _Zone:
    _, upright, deep = moves
    sideways, raised, forward = fingers[0] != 0, fingers[1] > 0, fingers[2] != 0
    if technique == "indexing":
        return _Zone(-0.16, 0.1, 0.37, 0.1)
    if raised and (sideways or not forward):
        return _Zone(0.02 if upright or ring else -0.14 if sideways else -0.05, 0.2, 0.25, 0.1)
    if raised:
        return _Zone(-0.01, 0.28, 0.31, 0.2) if upright else _Zone(-0.1, 0.1, 0.3, 0.2)
    if upright and technique != "placing":
        return _Zone(-0.08, 0.42, 0.29 if sideways else 0.35, 0.1)
    return _Zone(-0.18, 0.1, 0.28 if sideways else 0.31, 0.22 if deep else 0.1)
