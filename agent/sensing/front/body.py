"""Turns one skeleton row into signals that do not depend on place, heading or body size."""

import math
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.jit import kernel
from agent.motion.kinematics import formula, turned
from agent.motion.skeleton import (
    HEAD,
    HIPS,
    LEFT_ELBOW,
    LEFT_SHOULDER,
    LEFT_WRIST,
    NECK,
    POSITIONS,
    RIGHT_SHOULDER,
    ROTATION,
)
from agent.motion.vectors import Vector, cross, dot, minus

# Columns. Vectors are in the torso's frame (left, up, forward); the right arm is mirrored, so its x points outward too.
BONES = 0  # unit vectors of the left upper arm and forearm, then the right ones
FACE = 12  # sines of the head's turn, nod and tilt on the torso
GAZE = 15  # sine of the face's angle above the horizon
HEAD_PLACE = 16  # from between the shoulders, in shoulder widths: a rig's neck may be anywhere, so it is not used
SIDE_LEAN, BACK_LEAN = 19, 20  # sines of the torso's angles from upright
STRETCH = 21  # log of torso length over shoulder width: it falls as the back rounds
SHOULDER_TILT = 22
HEADING = 23  # radians: only its changes mean anything
SIGNALS = 24

UPPER_ARM_SHARE = 0.55  # of an arm's length

_FAR_M = 1e6
_UNTRACKED = (math.nan,) * 3


@formula
def wrist(signals: Any, side: int, axis: int) -> Any:
    """Gives one coordinate of a wrist from its shoulder, in arm lengths, or from velocities its velocity."""
    upper_arm = BONES + 6 * side + axis
    return UPPER_ARM_SHARE * signals[upper_arm] + (1 - UPPER_ARM_SHARE) * signals[upper_arm + 3]


@formula
def _joint(row: Array, joint: int) -> Vector:
    i = POSITIONS + 3 * joint
    if abs(row[i]) + abs(row[i + 1]) + abs(row[i + 2]) < _FAR_M:
        return row[i], row[i + 1], row[i + 2]
    return _UNTRACKED


@formula
def _mix(a: Vector, weight: float, b: Vector) -> Vector:
    return a[0] + weight * b[0], a[1] + weight * b[1], a[2] + weight * b[2]


@formula
def _direction(a: Vector) -> Vector:
    """Gives the unit vector, or NaN for a vector that is too short to have a direction."""
    squared = dot(a, a)
    return _mix((0.0, 0.0, 0.0), 1 / math.sqrt(squared) if squared > 1e-14 else math.nan, a)


@formula
def _put(out: Array, column: int, a: Vector, axes: tuple[Vector, Vector, Vector]) -> None:
    out[column], out[column + 1], out[column + 2] = dot(a, axes[0]), dot(a, axes[1]), dot(a, axes[2])


@kernel
def measure(row: Array, out: Array) -> bool:
    """Fills (SIGNALS,) `out`, with NaN for what is not tracked. Gives False when not even the torso is known."""
    hips, neck = _joint(row, HIPS), _joint(row, NECK)
    shoulders = _joint(row, LEFT_SHOULDER), _joint(row, RIGHT_SHOULDER)
    across = minus(shoulders[0], shoulders[1])
    middle = _mix(shoulders[1], 0.5, across)
    paired = not math.isnan(across[0])
    if not paired:  # mirror the one shoulder in the spine
        sign, shoulder = (-1.0, shoulders[1]) if math.isnan(shoulders[0][0]) else (1.0, shoulders[0])
        spine = (0.0, 1.0, 0.0) if math.isnan(hips[0]) else _direction(minus(neck, hips))
        middle = _mix(neck, dot(minus(shoulder, neck), spine), spine)
        across = _mix((0.0, 0.0, 0.0), 2 * sign, minus(shoulder, middle))
    torso = minus(middle, hips)
    up = _direction(torso)
    has_hips = not math.isnan(up[0])
    if not has_hips:
        up = (0.0, 1.0, 0.0)
    left = _direction(_mix(across, -dot(across, up), up))
    forward = cross(left, up)
    width = math.sqrt(dot(across, across))

    axes = left, up, forward
    for side in range(2):
        shoulder, column = shoulders[side], BONES + 6 * side
        elbow, wrist = _joint(row, LEFT_ELBOW + 3 * side), _joint(row, LEFT_WRIST + 3 * side)
        if math.isnan(elbow[0]):
            elbow = _mix(shoulder, 0.5, minus(wrist, shoulder))
        _put(out, column, _direction(minus(elbow, shoulder)), axes)
        _put(out, column + 3, _direction(minus(wrist, elbow)), axes)
        out[column] *= 1 - 2 * side
        out[column + 3] *= 1 - 2 * side

    x, y, z, w = row[ROTATION], row[ROTATION + 1], row[ROTATION + 2], row[ROTATION + 3]
    scale = 1 / math.sqrt(x * x + y * y + z * z + w * w)
    turn = x * scale, y * scale, z * scale, w * scale if 1e-9 < scale < 1e9 else math.nan
    face, ear = turned(turn, (0.0, 0.0, 1.0)), turned(turn, (1.0, 0.0, 0.0))
    out[FACE], out[FACE + 1], out[FACE + 2], out[GAZE] = dot(face, left), dot(face, up), dot(ear, up), face[1]

    head = _mix((0.0, 0.0, 0.0), 1 / width, minus(_joint(row, HEAD), middle))
    _put(out, HEAD_PLACE, head if dot(head, head) < 9 else _UNTRACKED, axes)
    out[SIDE_LEAN] = left[1] if has_hips else math.nan
    out[BACK_LEAN] = forward[1] if has_hips else math.nan
    out[STRETCH] = math.log(dot(torso, up) / width) if has_hips else math.nan
    out[SHOULDER_TILT] = dot(across, up) / width if paired else math.nan
    out[HEADING] = np.arctan2(left[0], left[2])
    return not math.isnan(left[0])
