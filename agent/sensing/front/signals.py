"""Each body signal and its change per second, at 60 fps (Yang & Narayanan, eq. 10)."""

import math
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.jit import kernel
from agent.motion.kinematics import formula
from agent.motion.resample import FPS
from agent.motion.skeleton import ROTATION
from agent.sensing.arrays import Floats, Records
from agent.sensing.front.body import BONES, FACE, HEAD_PLACE, HEADING, SIDE_LEAN, SIGNALS, measure

_STUCK_FRAMES = 12
_STATE = np.dtype(
    [
        ("now", np.float64, SIGNALS),
        ("previous", np.float64, SIGNALS),
        ("rotation", np.float64, 4),  # the head's, in the previous frame
        ("repeats", np.int64),  # of that rotation
    ]
)


class Signals:
    def __init__(self) -> None:
        self._state = np.zeros(1, _STATE)
        self._state["previous"] = self._state["rotation"] = math.nan

    def restart(self) -> None:
        """Takes no velocity between the last frame and the next."""
        self._state["previous"] = math.nan

    def push(self, frames: Array) -> Floats:
        """Turns (T, ROW) frames into (T, 2, SIGNALS) values and velocities, which are NaN where untracked."""
        signals = np.empty((len(frames), 2, SIGNALS), np.float32)
        _differentiate(frames, self._state, signals)
        return signals


@kernel
def _differentiate(frames: Array, states: Records, signals: Floats) -> None:
    state = states[0]
    now, previous = state.now, state.previous
    for n in range(len(frames)):
        value, velocity = signals[n, 0], signals[n, 1]
        measure(frames[n], now)
        if _is_stuck(frames[n], state):
            for j in range(FACE, HEAD_PLACE):
                now[j] = math.nan
        joined = True
        for j in range(SIDE_LEAN, SIGNALS):  # the torso's frame shifts when the hips or a shoulder come or go
            joined &= math.isnan(now[j]) == math.isnan(previous[j])
        for j in range(SIGNALS):
            step = now[j] - previous[j]
            if j == HEADING:
                step = (step + math.pi) % math.tau - math.pi
            if math.isnan(step) or not joined:
                step = math.nan if math.isnan(now[j]) else 0.0
            value[j], velocity[j], previous[j] = now[j], step * FPS, now[j]
        for j in range(12):  # an untracked bone borrows from the other arm
            own, other = BONES + j, BONES + (j + 6) % 12
            if math.isnan(value[own]):
                value[own], velocity[own] = value[other], velocity[other]


@formula
def _is_stuck(frame: Array, state: Any) -> bool:
    """A head rotation that never changes is a sender's placeholder."""
    same = True
    for j in range(4):
        same &= frame[ROTATION + j] == state.rotation[j]
        state.rotation[j] = frame[ROTATION + j]
    state.repeats = state.repeats + 1 if same else 0
    return bool(state.repeats >= _STUCK_FRAMES)
