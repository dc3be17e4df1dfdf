"""Keeps the hands out of the body and out of each other, by moving the wrists as little as it takes."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agent.animation.poses import positions, to_poses
from agent.animation.rig import ARMS, SIDES
from agent.arrays import Array
from agent.body import arm

ROUNDS = 4
EASE_FRAMES = 6  # a push builds up over twice this many frames

# An arm is a set of balls. Each lies a fraction of the way between two of its joints: (from, to, fraction, radius).
_ELBOW, _WRIST, _KNUCKLES = 1, 2, range(3, 23, 4)
_BALLS = [
    *((_ELBOW, _WRIST, fraction, 0.033) for fraction in (0.5, 0.7)),
    (_ELBOW, _WRIST, 0.95, 0.024),
    *((_WRIST, knuckle, 0.6, 0.018) for knuckle in _KNUCKLES),
    *((knuckle + j, knuckle + j + 1, 0, 0.012) for knuckle in _KNUCKLES for j in range(3)),
    *((knuckle, knuckle + 1, 0.5, 0.012) for knuckle in _KNUCKLES),
    *((knuckle + 2, knuckle + 3, 0.7, 0.009) for knuckle in _KNUCKLES),
]
_BLEND = np.array([(1 - part) * np.eye(23)[start] + part * np.eye(23)[end] for start, end, part, _ in _BALLS])
_RADII = np.array([radius for *_, radius in _BALLS])
_EASE = np.hanning(2 * EASE_FRAMES + 3)[1:-1] / (EASE_FRAMES + 1)


def keep_clear(states: Array, stroke: slice = slice(0)) -> Array:
    """Mend (T, sides, STATE) in place. The frames of the `stroke` all move alike, so that it keeps its shape."""
    wrists = states[..., arm.WRIST]
    for _ in range(ROUNDS):
        joints = positions(to_poses(states))
        balls = _BLEND @ np.stack([arm.as_left(side, joints[:, ARMS[side]]) for side in SIDES], 1)
        sunk = (_RADII - arm.clearance(balls)).max(-1)
        crossed = _overlap(balls[:, 0], balls[:, 1])
        if max(sunk.max(), crossed.max()) < 0.001:
            break
        for push in (sunk, crossed):
            push[stroke] = push[stroke].max(0, initial=0)
        outward = arm.unit(wrists * (1, 0, 1) + (0, 0, 0.05))
        wrists += _eased(sunk)[..., None] * outward
        wrists[..., 0] += _eased(crossed)[:, None] / 2
    return states


def _overlap(left: Array, right: Array) -> Array:
    """How much further apart, along X, the hands must be in each frame. `right` is mirrored."""
    needed = np.zeros(len(left))
    near = (left[..., 0] - _RADII).min(-1) + (right[..., 0] - _RADII).min(-1) < 0
    left, right = left[near, :, None], right[near, None]
    room = (_RADII[:, None] + _RADII) ** 2 - (left[..., 1] - right[..., 1]) ** 2 - (left[..., 2] - right[..., 2]) ** 2
    needed[near] = np.where(room > 0, np.sqrt(room.clip(min=0)) - left[..., 0] - right[..., 0], 0).max((1, 2))
    return needed


def _eased(push: Array) -> Array:
    """A smooth push that is nowhere less than `push`, along the first axis."""
    padded = push.clip(min=0)[np.arange(-2 * EASE_FRAMES, len(push) + 2 * EASE_FRAMES).clip(0, len(push) - 1)]
    widened = sliding_window_view(padded, len(_EASE), 0).max(-1)
    eased: Array = sliding_window_view(widened, len(_EASE), 0) @ _EASE
    return eased
