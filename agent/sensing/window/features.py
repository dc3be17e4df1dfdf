"""The named features of the last five seconds. A model lists those that it uses, with their settings."""

import math
from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from agent.jit import kernel
from agent.motion.kinematics import formula
from agent.sensing.arrays import Floats, Indices, Records
from agent.sensing.front import body
from agent.sensing.front.activity import MOVING
from agent.sensing.window import statistics
from agent.sensing.window.ticks import (
    ACTIVITY,
    APART,
    BANDS_HZ,
    ENERGIES,
    ENERGY_FLOOR,
    GROUP_COUNT,
    GROUP_OF,
    GROUPS,
    LEFT_HAND,
    SMOOTHING_S,
    TICK,
    TICK_S,
    VALUE,
    VELOCITY,
)

WINDOW_TICKS = 50
OPENING_TICKS = 60  # until then the window is not full, or the slowest filter has not settled
LEAST_MANNER_TICKS = 10


class Feature(NamedTuple):
    size: int
    settings: dict[str, Any]


def _feature(size: int, **settings: Any) -> Feature:
    return Feature(size, {"window_s": round(WINDOW_TICKS * TICK_S, 3), "smoothing_s": list(SMOOTHING_S), **settings})


_GROUPS = " ".join("+".join(map(str, group)) for group in GROUPS)
_BANDED = {"bands_hz": list(BANDS_HZ), "traces": _GROUPS}
FEATURES = {
    "energy": _feature(ENERGIES, **_BANDED),
    "bursts": _feature(ENERGIES, **_BANDED),
    "peak": _feature(ENERGIES, **_BANDED),
    "posture": _feature(26, traces=" ".join(map(str, [*statistics.LEVELS, *statistics.ASIDE]))),
    "speed": _feature(3 * GROUP_COUNT, traces=_GROUPS),
    "coupling": _feature(90, traces=" ".join(map(str, statistics.COUPLED))),
    "lead": _feature(66, traces=" ".join(map(str, statistics.LEADING))),
    "sides": _feature(4, resting_speed=statistics.RESTING_SPEED),
}
_STARTS = [0, *accumulate(feature.size for feature in FEATURES.values())]
ENERGY_AT, BURSTS_AT, PEAK_AT, POSTURE_AT, SPEED_AT, COUPLING_AT, LEAD_AT, SIDES_AT, SIZE = _STARTS

_FASTEST_TRUNK = ENERGIES - GROUP_COUNT + GROUP_OF[[body.HEADING, body.SHOULDER_TILT, body.STRETCH, body.HEAD_PLACE]]
_UPPER_ARMS = int(GROUP_OF[body.BONES])
_STATE = np.dtype(
    [
        ("ticks", np.float32, (2 * WINDOW_TICKS, TICK)),  # each is stored twice, so that any window is one slice
        ("count", np.int64),
        ("age", np.int64),
    ]
)


def columns(names: Iterable[str]) -> Indices:
    """Gives where these features lie among the SIZE columns."""
    starts = dict(zip(FEATURES, _STARTS, strict=False))
    return np.concatenate([starts[name] + np.arange(FEATURES[name].size) for name in names])


class Windows(NamedTuple):
    """The windows that end at each of N ticks."""

    ticks: Floats  # (N, TICK)
    features: Floats  # (N, SIZE)
    ages: Indices  # (N,) ticks since the start, or since whole-body movement; 0 during it


class Window:
    """With `skips_moving`, the window starts afresh after whole-body movement, and so never holds any."""

    def __init__(self, skips_moving: bool = True) -> None:
        self._state, self._skips_moving = np.zeros(1, _STATE), skips_moving

    def push(self, ticks: Floats, due: int) -> Windows:
        """Any tick after the first `due` is a preview, and leaves no trace."""
        windows = Windows(ticks, np.empty((len(ticks), SIZE), np.float32), np.empty(len(ticks), np.int64))
        _slide(ticks, due, self._state, self._skips_moving, windows.features, windows.ages)
        return windows

    def last(self, ticks: Floats) -> tuple[Floats, int]:
        """Takes one tick or more, and gives the features and the age of the last window alone."""
        features, ages = np.empty((1, SIZE), np.float32), np.empty(len(ticks), np.int64)
        _slide(ticks, len(ticks), self._state, self._skips_moving, features, ages)
        return features[0], ages.item(-1)

    def manner(self) -> tuple[float, float]:
        """Gives how far the wrists move, in arm lengths, and their speed over that distance, or NaN if unknown."""
        [state] = self._state
        end = (state["count"] - 1) % WINDOW_TICKS + WINDOW_TICKS + 1
        length = min(state["age"], WINDOW_TICKS - 1)
        if length < LEAST_MANNER_TICKS:
            return math.nan, math.nan
        ticks = state["ticks"][end - length : end]
        extent = math.sqrt(ticks[:, VALUE + LEFT_HAND : VALUE + APART].var(0).sum() + 1e-4)
        speed = math.sqrt(np.square(ticks[:, VELOCITY + LEFT_HAND : VELOCITY + APART]).mean(0).sum() + 4e-4)
        return extent, speed / extent


@kernel
def _slide(ticks: Floats, due: int, states: Records, skips_moving: bool, features: Floats, ages: Indices) -> None:
    """Describes the windows that end at the last ticks, as many as `features` has rows."""
    state, undescribed = states[0], len(ticks) - len(features)
    for n in range(len(ticks)):
        slot = state.count % WINDOW_TICKS
        for j in range(TICK):
            state.ticks[slot, j] = state.ticks[slot + WINDOW_TICKS, j] = ticks[n, j]
        ages[n] = 0 if skips_moving and ticks[n, ACTIVITY] == MOVING else state.age + 1
        if n >= undescribed:
            end = slot + WINDOW_TICKS + 1
            window, out = state.ticks[end - min(max(ages[n], 1), WINDOW_TICKS) : end], features[n - undescribed]
            statistics.energies(window, out[ENERGY_AT:BURSTS_AT], out[BURSTS_AT:PEAK_AT], out[PEAK_AT:POSTURE_AT])
            statistics.posture(window, out[POSTURE_AT:SPEED_AT])
            statistics.speeds(window, out[SPEED_AT:COUPLING_AT])
            statistics.coupling(window, out[COUPLING_AT:LEAD_AT])
            statistics.lead(window, out[LEAD_AT:SIDES_AT])
            statistics.sides(window, out[SIDES_AT:])
        if n < due:
            state.count, state.age = state.count + 1, ages[n]


@formula
def noise(features: Floats) -> float:
    """Measures a tracker's jitter, as the largest typical log energy of the trunk at 8 Hz, which no trunk reaches."""
    level = math.log(ENERGY_FLOOR)
    for e in _FASTEST_TRUNK:
        typical = features[ENERGY_AT + e] - features[BURSTS_AT + e]
        level = typical if typical > level else level
    return level


@formula
def lacks_arms(features: Floats) -> bool:
    """Whether the arms were out of view for any part of the window."""
    return math.isnan(features[ENERGY_AT + _UPPER_ARMS])
