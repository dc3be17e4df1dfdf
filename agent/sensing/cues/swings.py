"""Counts the swings of something that goes to and fro, such as a waving hand or a nodding head."""

import math
from typing import Any

import numpy as np

from agent.motion.kinematics import formula

SHORTEST_SWING_S = 0.07  # anything quicker is the tracker's noise
SETTLING_S = 0.4  # the time constant with which a resting value's start follows it

SWINGS = np.dtype(
    [
        ("direction", np.float64),  # of the current swing: 1, -1, or 0 at rest
        ("furthest", np.float64),  # the value at which the current swing would turn back, or at which it rests
        ("turned", np.float64),  # the value at which the current swing began
        ("width", np.float64),  # of the previous swing, or of the current one once that is wider
        ("counted_t", np.float64),  # when the current swing was counted
        ("start_t", np.float64),  # when the first swing began
        ("count", np.float64),
        ("along", np.float64),  # the distance gone since the first swing was counted
        ("across", np.float64),  # the distance gone in other directions in that time
    ]
)


@formula
def rest(swings: Any, t: float, value: float) -> None:
    """Drops the swings so far."""
    swings.direction = swings.count = swings.width = swings.along = swings.across = 0.0
    swings.furthest = value
    swings.start_t = t


@formula
def follow(swings: Any, t: float, step_s: float, value: float, least: float, longest_s: float) -> None:
    """A swing counts once it has gone back by `least`, if it follows the previous one within `longest_s`."""
    if math.isnan(swings.furthest) or (swings.count and t - swings.counted_t > longest_s):
        rest(swings, t, value)
    change = value - swings.furthest
    if change * swings.direction > 0:
        swings.furthest = value
        swings.width = max(swings.width, abs(value - swings.turned))
    elif abs(change) >= least:
        if swings.count and t - swings.counted_t < SHORTEST_SWING_S:
            rest(swings, t, value)
            return
        swings.direction = math.copysign(1.0, change)
        swings.width = abs(swings.furthest - swings.turned) if swings.count else 0.0
        swings.turned, swings.furthest = swings.furthest, value
        swings.counted_t = t
        swings.count += 1
    elif not swings.count:
        swings.furthest += change * min(step_s / SETTLING_S, 1.0)
        swings.start_t = t if abs(change) < least / 4 else max(swings.start_t, t - longest_s)


@formula
def add_step(swings: Any, along: float, across: float) -> None:
    """Takes one frame's step along the swings' axis, and across it."""
    if swings.count and math.isfinite(along + across):
        swings.along += abs(along)
        swings.across += abs(across)
