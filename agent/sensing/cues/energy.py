"""Measures how much someone moved in the last second, from how far their wrists, chest, head and gaze went."""

import math
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.motion.kinematics import formula
from agent.motion.skeleton import HEAD, LEFT_SHOULDER, LEFT_WRIST, RIGHT_SHOULDER, RIGHT_WRIST
from agent.motion.vectors import Vector, dot, middle, minus
from agent.sensing.judge.symptoms import joint

# How far the wrists, the chest and the head (in metres) and the gaze (in radians) go in a second of the liveliest talk.
LIVELIEST = np.array([1.2, 1.2, 0.35, 0.45, 1.7])
# A part has moved only once it is this far from where it last was, so that a tracker's noise counts for nothing.
SLACK = np.array([0.015, 0.015, 0.01, 0.01, 0.03])
CHEST = 2  # its place among those parts
SMOOTHING_S = 0.06
JUMP_M = 2.0  # a part that is further than this from where it was starts afresh
SLOTS = 10  # into which the second is divided

_PARTS = len(LIVELIEST)
TRAVEL = np.dtype(
    [
        ("smoothed", np.float64, (_PARTS, 3)),
        ("anchors", np.float64, (_PARTS, 3)),  # each is dragged behind its part, at the distance SLACK
        ("distances", np.float64, (SLOTS + 1, _PARTS)),  # a ring, whose newest slot is still being filled
        ("seconds", np.float64),  # of frames so far
    ]
)


@formula
def follow_parts(row: Array, gaze: Vector, step_s: float, state: Any) -> None:
    """Takes a frame. After a break in the motion `step_s` is 0, and the jump counts for nothing."""
    filled = int(state.seconds * SLOTS)
    state.seconds += step_s
    slot = int(state.seconds * SLOTS)
    for begun in range(filled + 1, slot + 1):
        for part in range(_PARTS):
            state.distances[begun % (SLOTS + 1), part] = 0.0
    chest = middle(joint(row, LEFT_SHOULDER), joint(row, RIGHT_SHOULDER))
    places = (joint(row, LEFT_WRIST), joint(row, RIGHT_WRIST), chest, joint(row, HEAD), gaze)
    for part in range(_PARTS):
        moved = _drag(places[part], step_s, state.smoothed[part], state.anchors[part], SLACK[part])
        state.distances[slot % (SLOTS + 1), part] += moved


@formula
def _drag(place: Vector, step_s: float, smoothed: Array, anchor: Array, slack: float) -> float:
    """Gives how far the anchor had to move."""
    step = minus(place, (smoothed[0], smoothed[1], smoothed[2]))
    if not (step_s > 0 and dot(step, step) < JUMP_M**2):
        for axis in range(3):
            smoothed[axis] = anchor[axis] = place[axis]
        return 0.0
    share = 1 - math.exp(-step_s / SMOOTHING_S)
    for axis in range(3):
        smoothed[axis] += share * step[axis]
    gap = (smoothed[0] - anchor[0], smoothed[1] - anchor[1], smoothed[2] - anchor[2])
    length = math.sqrt(dot(gap, gap))
    if not length > slack:
        return 0.0
    for axis in range(3):
        anchor[axis] += gap[axis] * (1 - slack / length)
    return length - slack


@formula
def distance_of(state: Any, part: int) -> float:
    """Gives how far the part went in the last second."""
    slots = state.seconds * SLOTS
    expired = slots % 1 * state.distances[(int(slots) + 1) % (SLOTS + 1), part]
    total: float = -expired
    for slot in range(SLOTS + 1):
        total += state.distances[slot, part]
    return max(total, 0.0)


@formula
def energy(state: Any) -> float:
    """Gives the largest share of LIVELIEST that any one part reached, so that every view has the whole range."""
    most = 0.0
    for part in range(_PARTS):
        most = max(most, distance_of(state, part) / LIVELIEST[part])
    return min(most, 1.0)
