"""Notices a nod and a shake of the head, and whether it faces the camera. Angles are in radians."""

import math
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.motion.kinematics import formula, turned
from agent.motion.vectors import Vector, unit
from agent.sensing.cues.swings import add_step, follow
from agent.sensing.judge.symptoms import head_rotation

SMOOTHING_S = 0.03  # the time constant against a tracker's noise
NOD_SWING, SHAKE_SWING = math.radians(4), math.radians(7)  # the least size of a swing
HEAD_SWING_S = 0.6  # its longest time
# The least ratio of the distance along the swings' axis to that across it. A talker's head turns less straight.
NOD_STRAIGHT, SHAKE_STRAIGHT = 2.5, 4.0
# The head faces the camera once it is within the first angle of it, and until it is beyond the second.
FACING, FACING_AWAY = math.radians(25), math.radians(32)

HEAD_ANGLES = np.dtype([("pitch", np.float64), ("yaw", np.float64)])


@formula
def gaze_of(row: Array) -> Vector:
    """Gives the direction of the face, or NaN."""
    return unit(turned(head_rotation(row), (0.0, 0.0, 1.0)))


@formula
def follow_head(t: float, step_s: float, gaze: Vector, head: Any, nods: Any, shakes: Any) -> None:
    pitch, yaw = math.atan2(gaze[1], math.hypot(gaze[0], gaze[2])), math.atan2(gaze[0], gaze[2])
    if math.isnan(pitch):
        return
    if math.isnan(head.pitch):
        head.pitch, head.yaw = pitch, yaw
    share = 1 - math.exp(-step_s / SMOOTHING_S)
    rise = share * (pitch - head.pitch)
    turn = share * ((yaw - head.yaw + math.pi) % math.tau - math.pi)
    head.pitch += rise
    head.yaw += turn
    follow(nods, t, step_s, head.pitch, NOD_SWING, HEAD_SWING_S)
    follow(shakes, t, step_s, head.yaw, SHAKE_SWING, HEAD_SWING_S)
    add_step(nods, rise, turn)
    add_step(shakes, turn, rise)


@formula
def is_swinging(swings: Any, straight: float) -> bool:
    """Whether the head went one way, back, and the first way again, along one axis."""
    return bool(swings.count >= 3 and swings.along > straight * swings.across)


@formula
def facing(gaze: Vector, before: float) -> float:
    """Gives 1 or 0 for a camera along +Z, or NaN where the head's rotation is unknown."""
    if math.isnan(gaze[2]):
        return math.nan
    return 1.0 if gaze[2] > math.cos(FACING_AWAY if before == 1 else FACING) else 0.0
