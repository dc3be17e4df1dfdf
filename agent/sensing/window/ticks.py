"""A filter bank over the body's signals, sampled ten times a second. Each sample is a tick.

The filters run on velocities, so a break in the motion, which has none, does not ring through them.
"""

import math
from typing import Any

import numpy as np

from agent.jit import kernel
from agent.motion.kinematics import formula
from agent.motion.resample import FPS
from agent.sensing.arrays import Floats, Indices, Records
from agent.sensing.front import body

TICK_FRAMES = 6
TICK_S = TICK_FRAMES / FPS

# Traces: the body's signals, then each wrist's place, their difference and mean, and the upper arms' mean direction.
LEFT_HAND, RIGHT_HAND, APART, HANDS, ELBOWS = range(body.SIGNALS, body.SIGNALS + 15, 3)
TRACES = 40  # padded to whole vectors

BANDS_HZ = (0.4, 0.9, 2.05, 4.2, 8.5)
BANDS = len(BANDS_HZ)
# Energy is summed over each group of traces.
GROUPS = (
    (body.HEADING,),
    (0, 1, 2, 6, 7, 8),  # upper arms
    (3, 4, 5, 9, 10, 11),  # forearms
    *((LEFT_HAND + axis, RIGHT_HAND + axis) for axis in range(3)),
    (APART, APART + 1, APART + 2),
    *((trace,) for trace in (body.FACE, body.FACE + 2, body.GAZE)),
    *((trace,) for trace in range(body.HEAD_PLACE, body.HEADING)),
)
GROUP_COUNT, ENERGIES = len(GROUPS), len(GROUPS) * BANDS
GROUP_OF = np.array([next((g for g, group in enumerate(GROUPS) if t in group), -1) for t in range(TRACES)])

# A tick's columns. Energies are band by band. What is not tracked is NaN.
VALUE, VELOCITY, DRIFT, ENERGY = range(0, 4 * TRACES, TRACES)
LOG_ENERGY = ENERGY + ENERGIES
ACTIVITY = LOG_ENERGY + ENERGIES
TICK = ACTIVITY + 1
ENERGY_FLOOR = 1e-7  # a third of a milliradian, squared

SMOOTHING_S = (0.07, 0.12, 1.5)  # time constants: of values and velocities, of energies, and of the drift
HOLD_FRAMES = 30  # a trace that is missing for no longer keeps its last value

_TINY = np.float32(1e-12)  # keeps idle filters out of the slow subnormal range
_FAST, _ENERGY, _DRIFT = (np.float32(-math.expm1(-1 / (FPS * seconds))) for seconds in SMOOTHING_S)
_TRACE_ROWS = ("input", "value", "velocity", "drift", "missing", "last_step", "two_steps", "input_velocity")
_BAND_ROWS = ("first_1", "first_2", "second_1", "second_2", "energy")  # two resonators' outputs, 1 and 2 frames ago
_STATE = np.dtype(
    [
        *((name, np.float32, TRACES) for name in _TRACE_ROWS),
        *((name, np.float32, (BANDS, TRACES)) for name in _BAND_ROWS),
        ("activity", np.int64),
    ]
)


def resonator(hz: float) -> tuple[float, float, float]:
    """Gives the gain and the two feedback coefficients of a band-pass biquad with unit gain at `hz`."""
    angle = math.tau * hz / FPS
    width = math.sin(angle) / (2 if hz > 2 else 1.4)
    return width / (1 + width), 2 * math.cos(angle) / (1 + width), (width - 1) / (1 + width)


_RESONATORS = np.array([resonator(hz) for hz in BANDS_HZ], np.float32)


class FilterBank:
    def __init__(self) -> None:
        self.frames = 0
        self._state = np.zeros(1, _STATE)
        self._state["missing"] = HOLD_FRAMES + 1

    def push(self, signals: Floats, activities: Indices, peek: bool = False) -> tuple[Floats, int]:
        """Turns (T, 2, SIGNALS) signals into (N, TICK) ticks, and says how many fell due. `peek` may add one more."""
        first, self.frames = self.frames, self.frames + len(signals)
        due = max(self.frames - 1, 0) // TICK_FRAMES - max(first - 1, 0) // TICK_FRAMES
        early = peek and self.frames > 0 and (self.frames - 1) % TICK_FRAMES > 0
        ticks = np.empty((due + early, TICK), np.float32)
        _filter(signals, activities, self._state, first, ticks)
        return ticks, due


@kernel
def _filter(signals: Floats, activities: Indices, states: Records, first: int, ticks: Floats) -> None:
    state, made = states[0], 0
    for n in range(len(signals)):
        _to_traces(signals[n, 0], state.input)
        _to_traces(signals[n, 1], state.input_velocity)
        _smooth(state)
        _resonate(state)
        state.activity = activities[n]
        if (first + n) % TICK_FRAMES == 0 and first + n > 0:
            _sample(state, ticks[made])
            made += 1
    if made < len(ticks):
        _sample(state, ticks[made])


@formula
def _to_traces(signals: Floats, traces: Floats) -> None:
    for j in range(body.SIGNALS):
        traces[j] = signals[j]
    for axis in range(3):
        left, right = body.wrist(signals, 0, axis), body.wrist(signals, 1, axis)
        traces[LEFT_HAND + axis], traces[RIGHT_HAND + axis] = left, right
        traces[APART + axis], traces[HANDS + axis] = left - right, (left + right) / 2
        traces[ELBOWS + axis] = (signals[body.BONES + axis] + signals[body.BONES + 6 + axis]) / 2


@formula
def _smooth(state: Any) -> None:
    for j in range(TRACES):
        value, velocity = state.input[j], state.input_velocity[j]
        if math.isnan(value):
            value, velocity = state.value[j], np.float32(0)
            state.missing[j] += 1
        else:
            if state.missing[j] > HOLD_FRAMES:
                state.value[j] = value
            state.missing[j] = 0
        step = velocity * np.float32(1 / FPS) + _TINY
        state.value[j] += _FAST * (value - state.value[j]) + _TINY
        state.velocity[j] += _FAST * (velocity - state.velocity[j]) + _TINY
        state.drift[j] += step - _DRIFT * state.drift[j]
        state.two_steps[j], state.last_step[j] = step + state.last_step[j], step


@formula
def _resonate(state: Any) -> None:
    """Runs two biquads in a row. The input of each is its signal now, less the same two frames ago."""
    for band in range(BANDS):
        gain, a, b = _RESONATORS[band, 0], _RESONATORS[band, 1], _RESONATORS[band, 2]
        for j in range(TRACES):
            first_1, first_2 = state.first_1[band, j], state.first_2[band, j]
            second_1, second_2 = state.second_1[band, j], state.second_2[band, j]
            first = gain * state.two_steps[j] + a * first_1 + b * first_2
            second = gain * (first - first_2) + a * second_1 + b * second_2 + _TINY
            state.first_1[band, j], state.first_2[band, j] = first, first_1
            state.second_1[band, j], state.second_2[band, j] = second, second_1
            passed = second if band > 1 else first  # slow motion would leak through one biquad into the fast bands
            state.energy[band, j] += _ENERGY * (passed * passed - state.energy[band, j])


@formula
def _sample(state: Any, tick: Floats) -> None:
    for e in range(ENERGIES):
        tick[ENERGY + e] = ENERGY_FLOOR
    for j in range(TRACES):
        known = np.float32(1 if state.missing[j] <= HOLD_FRAMES else np.nan)
        tick[VALUE + j], tick[VELOCITY + j] = known * state.value[j], known * state.velocity[j]
        tick[DRIFT + j] = known * state.drift[j]
        if GROUP_OF[j] >= 0:
            for band in range(BANDS):
                tick[ENERGY + band * GROUP_COUNT + GROUP_OF[j]] += known * state.energy[band, j]
    for e in range(ENERGIES):
        tick[LOG_ENERGY + e] = math.log(tick[ENERGY + e])
    tick[ACTIVITY] = state.activity
