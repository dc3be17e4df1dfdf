"""The same motion as worse trackers would give it."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from agent.arrays import Array
from agent.motion.kinematics import multiply, rotate
from agent.motion.skeleton import (
    HIPS,
    JOINTS,
    LEFT_ELBOW,
    LEFT_WRIST,
    RIGHT_ELBOW,
    RIGHT_WRIST,
    ROTATION,
    TIME,
    positions,
)

BELOW_SHOULDERS = (HIPS, LEFT_ELBOW, LEFT_WRIST, RIGHT_ELBOW, RIGHT_WRIST)

# A webcam's error, as MediaPipe's landmarks of public speakers show it. Bones should keep their lengths, so the changes
# in those give the error's size at each joint and its time constant. What lies above 6 Hz gives its white part.
CAMERA_ERROR_M = 1e-3 * np.array([3, 4, 5, 6, 9, 14, 6, 9, 14])[:, None] * (0.7, 0.7, 2.0)  # mostly in depth
CAMERA_TURN_ERROR = 0.02  # of the head, in radians
CAMERA_TIME_S = 0.24
CAMERA_WHITE_SHARE = 0.08
CAMERA_BURSTS = 0.8  # deviation of the log of the white part's size: it comes in bursts
CAMERA_NOD_SHARE = 0.5  # of the head's nods and tilts, that the landmarks of the face show

_SETTLING_FRAMES = 40


def slowed(rows: Array, fps: float) -> Array:
    """Gives a copy with no more than `fps` frames a second."""
    slots = np.floor((rows[:, TIME] - rows[0, TIME]) * fps + 0.01)
    return rows.compress(np.diff(slots, prepend=-1) != 0, 0)


def jittered(rows: Array, rng: Generator, jitter_m: float | Array, fps: float = 30, smoothing: float = 0) -> Array:
    """Drops frames, and adds Gaussian jitter. `smoothing` is the jitter's correlation from frame to frame."""
    rows = slowed(rows, fps)
    white = rng.standard_normal((len(rows) + _SETTLING_FRAMES, len(JOINTS), 3))
    jitter = lfilter([np.sqrt(1 - smoothing**2)], [1, -smoothing], white, axis=0)
    positions(rows)[:] += jitter_m * jitter[_SETTLING_FRAMES:]
    return rows


def filmed(
    rows: Array,
    rng: Generator,
    size: float = 1,
    fps: float = 24,
    nod_share: float = CAMERA_NOD_SHARE,
    bursts: float = CAMERA_BURSTS,
) -> Array:
    """Gives the motion as MediaPipe would, with `size` times the usual error."""
    rows = slowed(rows, fps)
    positions(rows)[:] -= np.nan_to_num(positions(rows)[:, [HIPS]])  # its hips stay at the origin
    pole = np.exp(-1 / (fps * CAMERA_TIME_S))
    unit_gain = np.sqrt((1 - pole**2) ** 3 / (1 + pole**2))
    shocks = rng.standard_normal((len(rows) + _SETTLING_FRAMES, len(JOINTS) + 2, 3))
    slow = lfilter([unit_gain], [1, -2 * pole, pole**2], shocks, axis=0)[_SETTLING_FRAMES:]
    white = CAMERA_WHITE_SHARE * np.exp(bursts * slow[:, -1:, :1]) * rng.standard_normal(slow.shape)
    error = size * (slow + white)
    positions(rows)[:] += CAMERA_ERROR_M * error[:, : len(JOINTS)]
    crown = np.nan_to_num(rotate(rows[:, ROTATION:], (0, 1, 0)))
    turn = CAMERA_TURN_ERROR * error[:, len(JOINTS)] + (nod_share - 1) * np.cross(crown.mean(0), crown)
    rows[:, ROTATION:] = multiply(Rotation.from_rotvec(turn).as_quat(), rows[:, ROTATION:])
    return rows


def without(rows: Array, joints: Iterable[int] = (), head_rotation: bool = False) -> Array:
    """Gives a copy in which `joints`, and the head's rotation if asked, are untracked."""
    rows = rows.copy()
    positions(rows)[:, list(joints)] = np.nan
    if head_rotation:
        rows[:, ROTATION:] = np.nan
    return rows
