"""The same motion by someone else, on another rig, before another tracker.

Sitting, the rig, the frame rate and the noise all differ between corpora. They are drawn alike for every corpus here,
so that they say little about the class.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from agent.arrays import Array
from agent.motion.kinematics import multiply, rotate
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
    TIME,
    positions,
)
from agent.motion.vectors import cross
from agent.training.emotion.examples.trackers import filmed, jittered, without

# The levels of noise, as jitter at 30 fps. A webcam looks about as noisy above 6 Hz as the second does.
JITTERS_M = (0.0, 0.0013, 0.005, 0.012)
CAMERA_LEVEL = 1
TEMPO = 0.1  # deviation of the log of the speed
HIPS_SHIFT, HEAD_PITCH = 0.2, 0.14  # deviations between rigs: forwards in shoulder widths, and in radians
SEATED_M = 0.005  # hips that stray less than this are on a chair
STANDING_ARMS, STANDING_TRUNK = (1.0, 2.0), (1.5, 4.0)  # how much larger movements are when standing
STILLED = (0.01, 0.15)  # of the movement
SWAY = (0.005, 0.06)  # of a standing trunk, in radians
LARGEST_TURN = 0.15  # of the trunk, in radians, that is scaled in full
# The usual directions of an upper arm and a forearm, as (outward, up, forward).
HANGING, IN_LAP = ((0.15, -1, 0), (0, -0.9, 0.3)), ((0.16, -0.93, -0.1), (-0.5, -0.1, 0.7))
# Shares of the draws.
RESTAGED, HEAD_POINT, MISSING, NO_ROTATION, FILMED, UNEVEN = 0.8, 0.3, 0.07, 0.25, 0.7, 0.3
DEPTH_CAMERA = 0.6  # of the noisiest trackers, those that give no head rotation

_UP = np.array([0.0, 1.0, 0.0])


def mirrored(rows: Array) -> Array:
    rows = rows.copy()
    joints = positions(rows)
    joints[:] = joints[:, [HIPS, NECK, HEAD, *range(RIGHT_SHOULDER, 9), *range(LEFT_SHOULDER, RIGHT_SHOULDER)]]
    joints[..., 0] *= -1
    rows[:, ROTATION + 1 : ROTATION + 3] *= -1
    return rows


def stilled(rows: Array, rng: Generator) -> Array:
    """Gives the middle pose, with a trace of the movement."""
    rows = rows.copy()
    rows[:, ROTATION:] *= np.where(rows[:, ROTATION:] @ rows[0, ROTATION:] < 0, -1, 1)[:, None]
    usual = rows[len(rows) // 2, POSITIONS:]
    rows[:, POSITIONS:] = usual + _between(rng, *STILLED) * (rows[:, POSITIONS:] - usual)
    return rows


def by_someone_else(rows: Array, rng: Generator) -> Array:
    """Gives the motion another body and rig. One seed is one body and rig, whatever the length of `rows`."""
    rows = rows.copy()
    rows[:, TIME] = (rows[:, TIME] - rows[0, TIME]) * np.exp(rng.normal(0, TEMPO))
    joints = positions(rows)
    if rng.random() < RESTAGED:
        (_stand_up if _is_seated(joints) else _sit_down)(rows, rng)
    forward = np.nan_to_num(np.cross(joints[:, LEFT_SHOULDER] - joints[:, RIGHT_SHOULDER], _UP))
    joints[:, HIPS] += rng.normal(0, HIPS_SHIFT) * forward
    pitch = rng.normal(0, HEAD_PITCH)
    rows[:, ROTATION:] = multiply(rows[:, ROTATION:], (np.sin(pitch / 2), 0, 0, np.cos(pitch / 2)))
    if rng.random() < HEAD_POINT:  # a point in the head, not at the base of the skull
        joints[:, HEAD] += np.nan_to_num(rotate(rows[:, ROTATION:], (0, rng.uniform(0, 0.1), rng.uniform(0, 0.06))))
    missing = [joint for part in ([HIPS], [LEFT_ELBOW, LEFT_WRIST]) if rng.random() < MISSING for joint in part]
    return without(rows, missing, head_rotation=rng.random() < NO_ROTATION)


def _is_seated(joints: Array) -> bool:
    hips = np.nan_to_num(joints[:, HIPS] - joints[0, HIPS])
    return bool(np.hypot(hips[:, 0].std(), hips[:, 2].std()) < SEATED_M)


def _stand_up(rows: Array, rng: Generator) -> None:
    """People who stand sway, turn and lean far more than those in a chair, and their gestures are larger."""
    pose = np.add(HANGING if rng.random() < 0.6 else IN_LAP, rng.normal(0, 0.15, (2, 3)))
    repose(positions(rows), pose, rng.uniform(0.3, 1), _between(rng, *STANDING_ARMS))
    phases, hz = rng.uniform(0, 2 * np.pi, (8, 3)), np.exp(rng.uniform(np.log(0.1), np.log(1.5), (8, 3)))
    waves = np.sin(2 * np.pi * hz * rows[:, TIME, None, None] + phases) / (1 + (hz / 0.3) ** 2)
    _move_trunk(rows, _between(rng, *STANDING_TRUNK), _between(rng, *SWAY) * waves.sum(1) * (0.5, 1, 0.5))


def _sit_down(rows: Array, rng: Generator) -> None:
    pose = np.add(IN_LAP, rng.normal(0, 0.15, (2, 3)))
    repose(positions(rows), pose, rng.uniform(0.3, 1), 1 / _between(rng, *STANDING_ARMS))
    _move_trunk(rows, 1 / _between(rng, *STANDING_TRUNK), np.zeros(3))


def _between(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _move_trunk(rows: Array, size: float, sway: Array) -> None:
    """Scales the trunk's turning and leaning about the hips, and adds `sway`, a rotation vector for each frame."""
    joints = positions(rows)
    left, up = joints[:, LEFT_SHOULDER] - joints[:, RIGHT_SHOULDER], joints[:, NECK] - joints[:, HIPS]
    if not np.isfinite(left + up).all():
        return
    heading = np.unwrap(np.arctan2(-left[:, 2], left[:, 0]))
    up /= np.linalg.norm(up, axis=1, keepdims=True) + 1e-9
    own = np.cross(up.mean(0), up) + np.outer(heading - heading.mean(), _UP)
    extra = Rotation.from_rotvec((size - 1) * LARGEST_TURN * np.tanh(own / LARGEST_TURN) + sway)
    joints[:] = joints[:, [HIPS]] + (joints - joints[:, [HIPS]]) @ extra.as_matrix().swapaxes(1, 2)
    rows[:, ROTATION:] = multiply(extra.as_quat(), rows[:, ROTATION:])


def repose(joints: Array, pose: ArrayLike, share: float, size: float = 1) -> None:
    """Turns each arm bone's usual direction this share of the way to that in `pose`, and scales its movements."""
    left = np.nan_to_num(joints[:, LEFT_SHOULDER] - joints[:, RIGHT_SHOULDER]) * (1, 0, 1) + (1e-9, 0, 0)
    left /= np.linalg.norm(left, axis=1, keepdims=True)
    for shoulder, side in ((LEFT_SHOULDER, 1), (RIGHT_SHOULDER, -1)):
        axes = np.zeros((len(left), 3, 3))  # outward, up and forward
        axes[:, 0], axes[:, 1, 1], axes[:, 2, 0], axes[:, 2, 2] = side * left, 1, -left[:, 2], left[:, 0]
        bones = np.diff(joints[:, shoulder : shoulder + 3], axis=1) @ axes.swapaxes(1, 2)
        for n, target in enumerate(np.asarray(pose)):
            usual = np.nan_to_num(bones[:, n]).mean(0) + 1e-9
            axis = np.array(cross(usual, target))
            angle = np.arctan2(np.linalg.norm(axis), usual @ target)
            turn = Rotation.from_rotvec(share * angle * axis / np.linalg.norm(axis)).as_matrix()
            bone = (usual + size * (bones[:, n] - usual)) @ turn.T
            bone *= (np.linalg.norm(bones[:, n], axis=1) / (np.linalg.norm(bone, axis=1) + 1e-9))[:, None]
            joints[:, shoulder + n + 1] = joints[:, shoulder + n] + (bone[:, None] @ axes)[:, 0]


def tracked(rows: Array, rng: Generator, level: int) -> Array:
    """Gives the motion as some tracker with about this level of noise would."""
    jitter_m = JITTERS_M[level]
    if level == CAMERA_LEVEL and rng.random() < FILMED:
        size, fps = _between(rng, 0.3, 1.8), rng.choice([15, 24, 30, 30])
        return filmed(rows, rng, size, fps, nod_share=rng.uniform(0.35, 1), bursts=rng.uniform(0.2, 1.3))
    rows = without(rows, head_rotation=level > CAMERA_LEVEL and rng.random() < DEPTH_CAMERA)
    fps = rng.choice([24, 30, 60], p=(0.2, 0.6, 0.2) if jitter_m else (0.1, 0.1, 0.8))
    if not jitter_m or rng.random() >= UNEVEN:
        return jittered(rows, rng, jitter_m * np.exp(rng.normal(0, 0.15)) * np.sqrt(fps / 30), fps)
    # Depth cameras smooth some joints and axes far more than others, and their frames are often stamped on arrival.
    uneven = 1.8 * np.exp(-abs(rng.normal(0, 0.8, (9, 1))) - abs(rng.normal(0, 0.8, 3)))
    late_s = rng.uniform(0, 0.006) if fps <= 30 else 0
    rows = jittered(rows, rng, jitter_m * uneven, fps, rng.uniform(0, 0.7))
    rows[:, TIME] += late_s * rng.uniform(-1, 1, len(rows))
    return rows
