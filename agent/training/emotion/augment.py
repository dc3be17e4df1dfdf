"""The same motion as other bodies and trackers would give it."""

from collections.abc import Iterable

import numpy as np
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from agent.arrays import Array
from agent.motion.kinematics import rotate
from agent.motion.skeleton import (
    HEAD,
    HIPS,
    LEFT_ELBOW,
    LEFT_SHOULDER,
    LEFT_WRIST,
    NECK,
    RIGHT_ELBOW,
    RIGHT_SHOULDER,
    RIGHT_WRIST,
    ROTATION,
    TIME,
    positions,
)

Generator = np.random.Generator

JITTERS_M = (0.0, 0.0007, 0.002, 0.005, 0.012)  # the levels, at 30 fps
TEMPO = 0.1  # deviation of the log of the speed
# Shares of the views.
MIRRORED, STANDING, HEAD_POINT, MISSING, UNEVEN = 0.5, 0.2, 0.2, 0.07, 0.5


def track(rows: Array, rng: Generator, jitter_m: float | Array, fps: float = 30, smoothing: float = 0) -> Array:
    """Fewer frames, with Gaussian jitter on every coordinate. `smoothing` is its correlation from frame to frame."""
    slots = np.floor((rows[:, TIME] - rows[0, TIME]) * fps + 0.01)
    rows = rows.compress(np.diff(slots, prepend=-1) != 0, 0)
    jitter = rng.standard_normal((len(rows) + 20, 9, 3))
    positions(rows)[:] += jitter_m * lfilter([np.sqrt(1 - smoothing**2)], [1, -smoothing], jitter, axis=0)[20:]
    return rows


def without(rows: Array, joints: Iterable[int] = (), head_rotation: bool = False) -> Array:
    """A copy in which `joints`, and the head's rotation if asked, are untracked."""
    rows = rows.copy()
    positions(rows)[:, list(joints)] = np.nan
    if head_rotation:
        rows[:, ROTATION:] = np.nan
    return rows


def vary(rows: Array, rng: Generator, jitter_m: float) -> Array:
    """Someone else, on some other rig, in front of a tracker with about this much jitter."""
    rows = rows.copy()
    rows[:, TIME] *= np.exp(rng.normal(0, TEMPO))
    joints = positions(rows)
    if rng.random() < MIRRORED:
        joints[:] = joints[:, [HIPS, NECK, HEAD, *range(RIGHT_SHOULDER, 9), *range(LEFT_SHOULDER, RIGHT_SHOULDER)]]
        joints[..., 0] *= -1
        rows[:, ROTATION + 1 : ROTATION + 3] *= -1
    if rng.random() < STANDING:
        _hang_arms(joints, rng.uniform(0.5, 1))
    if rng.random() < HEAD_POINT and np.isfinite(rows[:, ROTATION:]).all():
        # A point in the head, not at the base of the skull.
        joints[:, HEAD] += rotate(rows[:, ROTATION:], (0, rng.uniform(0, 0.1), rng.uniform(0, 0.06)))
    missing = [joint for part in ([HIPS], [LEFT_ELBOW, LEFT_WRIST]) if rng.random() < MISSING for joint in part]
    rows = without(rows, missing, head_rotation=rng.random() < (0.7 if jitter_m else 0.3))
    fps = 30 if rng.random() < (0.8 if jitter_m else 0.2) else 60
    if fps == 30 and rng.random() < UNEVEN:  # times stamped on arrival
        rows[:, TIME] += rng.uniform(0, 0.006) * rng.uniform(-1, 1, len(rows))
    if rng.random() >= UNEVEN:
        return track(rows, rng, jitter_m * np.exp(rng.normal(0, 0.15)) * np.sqrt(fps / 30), fps)
    # Depth cameras smooth some joints and axes far more than others.
    uneven = 1.8 * np.exp(-abs(rng.normal(0, 0.8, (9, 1))) - abs(rng.normal(0, 0.8, 3)))
    return track(rows, rng, jitter_m * uneven, fps, rng.uniform(0, 0.7))


def _hang_arms(joints: Array, share: float) -> None:
    """Turn each arm bone's usual direction towards the floor, as when standing."""
    for shoulder, elbow, wrist in ((LEFT_SHOULDER, LEFT_ELBOW, LEFT_WRIST), (RIGHT_SHOULDER, RIGHT_ELBOW, RIGHT_WRIST)):
        bones = joints[:, elbow] - joints[:, shoulder], joints[:, wrist] - joints[:, elbow]
        for start, bone in zip((shoulder, elbow), bones, strict=True):
            usual = np.nansum(bone, 0) + 1e-9
            axis = np.array([usual[2], 0, -usual[0]]) / np.hypot(usual[0], usual[2])
            turn = Rotation.from_rotvec(axis * share * np.arccos(-usual[1] / np.linalg.norm(usual)))
            joints[:, start + 1] = joints[:, start] + bone @ turn.as_matrix().T
