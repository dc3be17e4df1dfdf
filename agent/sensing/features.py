"""Causal frame features at 60 fps: each body signal and its change per second (Yang & Narayanan, eq. 10)."""

import math

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.jit import kernel
from agent.motion.resample import FPS
from agent.motion.skeleton import ROTATION
from agent.sensing.body import BONES, FACE, HEAD_PLACE, HEADING, SIDE_LEAN, SIGNALS, measure

Floats = NDArray[np.float32]

HANDS, HEAD = 24, 6  # each channel's dimensions: positions, then velocities

_STUCK_FRAMES = 12
_SMOOTHING = 0.3  # of the channels' velocities, per frame: a tracker's jitter would otherwise swamp them


class Features:
    def __init__(self) -> None:
        self._state = np.full((5, SIGNALS), np.nan)  # scratch, last signals, two channels' velocities, last turn

    def restart(self) -> None:
        """Take no velocity between the last frame and the next."""
        self._state[:4] = np.nan

    def push(self, frames: Array) -> tuple[Floats, Floats, Floats]:
        """(T, ROW) frames -> the body's (T, 2, SIGNALS) values and velocities, (T, HANDS) and (T, HEAD).

        The body's are NaN where untracked. The channels' never are.
        """
        count = len(frames)
        out = (
            np.empty((count, 2, SIGNALS), np.float32),
            np.empty((count, HANDS), np.float32),
            np.empty((count, HEAD), np.float32),
        )
        _fill(frames, self._state, *out)
        return out


@kernel
def _fill(frames: Array, state: Array, body: Floats, hands: Floats, head: Floats) -> None:
    signals, previous = state[0], state[1]
    for n in range(len(frames)):
        value, velocity = body[n, 0], body[n, 1]
        measure(frames[n], signals)
        if _is_stuck(frames[n, ROTATION:], state[4]):
            signals[FACE:HEAD_PLACE] = math.nan
        joined = True
        for j in range(SIDE_LEAN, SIGNALS):  # the torso's frame shifts when the hips or a shoulder come or go
            joined &= math.isnan(signals[j]) == math.isnan(previous[j])
        for j in range(SIGNALS):
            step = signals[j] - previous[j]
            if j == HEADING:
                step = (step + math.pi) % math.tau - math.pi
            value[j] = previous[j] = signals[j]
            velocity[j] = step * FPS if joined and not math.isnan(step) else 0 * signals[j]

        for j in range(HANDS // 2):  # an untracked bone borrows from the other arm, or else hangs
            own, other = BONES + j, BONES + (j + 6) % 12
            if math.isnan(value[own]):
                value[own], velocity[own] = value[other], velocity[other]
            hands[n, j] = -1.0 * (j % 3 == 1) if math.isnan(value[own]) else value[own]
            hands[n, HANDS // 2 + j] = state[2, j] = _smooth(state[2, j], velocity[own])
        for j in range(HEAD // 2):  # with no head rotation, the head's place stands in for its nod and tilt
            column, gain = FACE + j, 1.0
            if math.isnan(value[FACE]):
                column, gain = HEAD_PLACE + 2 * (j == 1), -2.0 * (j > 0)
            head[n, j] = 0.0 if math.isnan(value[column]) else gain * value[column]
            head[n, HEAD // 2 + j] = state[3, j] = _smooth(state[3, j], gain * velocity[column])


@kernel
def _is_stuck(rotation: Array, last: Array) -> bool:
    """A head rotation that never changes is a sender's placeholder. `last` holds it, then how often it came."""
    same = True
    for j in range(4):
        same &= rotation[j] == last[j]
        last[j] = rotation[j]
    last[4] = last[4] + 1 if same else 0
    return bool(last[4] >= _STUCK_FRAMES)


@kernel
def _smooth(earlier: float, velocity: float) -> float:
    return 0.0 if math.isnan(earlier + velocity) else earlier + _SMOOTHING * (velocity - earlier)
