"""Decides whether someone is still, gesturing, or moving their whole body.

These are physical tests, in arm lengths and radians. A test that is learned tells one corpus from another instead.
"""

import math
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.jit import kernel
from agent.messages.sensing import Activity
from agent.motion.kinematics import formula
from agent.motion.resample import FPS
from agent.motion.skeleton import ARM_M, HIPS, LEFT_SHOULDER, POSITIONS, RIGHT_SHOULDER
from agent.sensing.arrays import Floats, Indices, Records
from agent.sensing.front.body import BACK_LEAN, FACE, GAZE, HEAD_PLACE, HEADING, SIDE_LEAN, wrist

ACTIVITIES: tuple[Activity, ...] = ("still", "gesturing", "moving")
STILL, GESTURING, MOVING = range(len(ACTIVITIES))

# Whole-body movement, within SPAN_S. A lively talker's shifts of weight and single steps stay below these.
SPAN_S = 2.0
TRAVEL = 1.5  # of the hips along the floor
STRIDE = 0.9  # the same within one second, so that a brisk walk is noticed early
RISE = 0.45  # of the hips, in sitting down or standing up
TURN = 1.3
BEND = 0.7  # of the sine of the forward lean
DEEP_BEND = 0.75  # that sine itself, for as long as the bend is held
HOLD_S = 0.5  # movement counts for this long after the last test that it met
# A gesture, within GESTURE_S. A webcam's error stays below these.
GESTURE_S = 0.5
REACH = 0.1  # of a wrist
NOD = 0.12  # of the head's turn, or of its place in shoulder widths, or of the trunk's lean

# Paths: each is a sum of steps, so that the jump at a break in the motion is no part of it.
_HIPS, _HEADING, _LEAN, _WRISTS, _NODS = 0, 3, 4, 5, 11
_NOD_SIGNALS = (FACE, FACE + 2, GAZE, HEAD_PLACE, HEAD_PLACE + 2, SIDE_LEAN, BACK_LEAN)
_PATHS = _NODS + len(_NOD_SIGNALS)
_SMOOTHING = 0.15  # of the paths, per frame, against jitter
_SPAN, _GESTURE, _HOLD = (round(seconds * FPS) for seconds in (SPAN_S, GESTURE_S, HOLD_S))
_STATE = np.dtype(
    [
        ("place", np.float64, 3),  # of the trunk in the previous frame, in metres
        ("arm_m", np.float64),
        ("paths", np.float64, _PATHS),
        ("smoothed", np.float64, (_SPAN + 1, _PATHS)),  # a ring
        ("had_hips", np.int64),
        ("frames", np.int64),
        ("moving_until", np.int64),
        ("gesturing_until", np.int64),
    ]
)


class ActivityTests:
    def __init__(self) -> None:
        self._state = np.zeros(1, _STATE)
        self.restart()

    def restart(self) -> None:
        """Takes no step between the last frame and the next."""
        self._state["place"] = math.nan

    def push(self, frames: Array, signals: Floats) -> Indices:
        """Takes (T, ROW) frames and their (T, 2, SIGNALS) signals, and gives (T,) places in ACTIVITIES."""
        activities = np.empty(len(frames), np.int64)
        _classify(frames, signals, self._state, activities)
        return activities


@kernel
def _classify(frames: Array, signals: Floats, states: Records, activities: Indices) -> None:
    state = states[0]
    for n in range(len(frames)):
        _follow_trunk(frames[n], state)
        _follow_signals(signals[n, 1], state.paths)
        state.frames += 1
        now, before = _ago(state, 0), _ago(state, 1)
        for j in range(_PATHS):
            now[j] = before[j] + _SMOOTHING * (state.paths[j] - before[j])
        if _whole_body_moved(state) or -signals[n, 0, BACK_LEAN] > DEEP_BEND:
            state.moving_until = state.frames + _HOLD
        if _gestured(now, _ago(state, _GESTURE)):
            state.gesturing_until = state.frames + _HOLD
        if state.frames < state.moving_until:
            activities[n] = MOVING
        else:
            activities[n] = GESTURING if state.frames < state.gesturing_until else STILL


@formula
def _ago(state: Any, frames: int) -> Any:
    return state.smoothed[(state.frames - frames) % (_SPAN + 1)]


@formula
def _distance(a: Array, i: int, b: Array, j: int) -> float:
    return math.sqrt((a[i] - b[j]) ** 2 + (a[i + 1] - b[j + 1]) ** 2 + (a[i + 2] - b[j + 2]) ** 2)


@formula
def _follow_trunk(frame: Array, state: Any) -> None:
    """Where the hips are out of view, the shoulders stand in for them."""
    hips, left, right = POSITIONS + 3 * HIPS, POSITIONS + 3 * LEFT_SHOULDER, POSITIONS + 3 * RIGHT_SHOULDER
    for shoulder in (left, right):
        arm_m = _distance(frame, shoulder, frame, shoulder + 3) + _distance(frame, shoulder + 3, frame, shoulder + 6)
        if 0.1 < arm_m < 2:
            state.arm_m += (arm_m - state.arm_m) / (FPS if state.arm_m else 1)
    has_hips = math.isfinite(frame[hips])
    for axis in range(3):
        place = frame[hips + axis] if has_hips else (frame[left + axis] + frame[right + axis]) / 2
        step = (place - state.place[axis]) / (state.arm_m if state.arm_m else ARM_M)
        if has_hips == state.had_hips and abs(step) < 0.25:  # no trunk is faster: the tracker jumped
            state.paths[_HIPS + axis] += step
        state.place[axis] = place
    state.had_hips = has_hips


@formula
def _follow_signals(velocity: Floats, paths: Array) -> None:
    _advance(paths, _HEADING, velocity[HEADING])
    _advance(paths, _LEAN, velocity[BACK_LEAN])
    for j in range(6):
        _advance(paths, _WRISTS + j, wrist(velocity, j // 3, j % 3))
    for j in range(len(_NOD_SIGNALS)):
        _advance(paths, _NODS + j, velocity[_NOD_SIGNALS[j]])


@formula
def _advance(paths: Array, path: int, velocity: float) -> None:
    if not math.isnan(velocity):
        paths[path] += velocity / FPS


@formula
def _whole_body_moved(state: Any) -> bool:
    now, moved = _ago(state, 0), False
    for frames, furthest in ((FPS, STRIDE), (_SPAN, TRAVEL)):
        then = _ago(state, frames)
        moved |= (now[_HIPS] - then[_HIPS]) ** 2 + (now[_HIPS + 2] - then[_HIPS + 2]) ** 2 > furthest**2
        moved |= abs(now[_HIPS + 1] - then[_HIPS + 1]) > RISE
        moved |= abs(now[_HEADING] - then[_HEADING]) > TURN
        moved |= abs(now[_LEAN] - then[_LEAN]) > BEND
    return bool(moved)


@formula
def _gestured(now: Array, then: Array) -> bool:
    moved = max(_distance(now, _WRISTS, then, _WRISTS), _distance(now, _WRISTS + 3, then, _WRISTS + 3)) > REACH
    for j in range(_NODS, _PATHS):
        moved |= abs(now[j] - then[j]) > NOD
    return moved
