"""What the frame-level models see: statistics of the last few seconds of ticks, and each tick on its own.

Only posture that means the same on every rig enters as a level. Where a rig puts its hips and head differs, so
those signals count through their changes alone.
"""

import math

import numpy as np

from agent.jit import vector_kernel
from agent.sensing import body
from agent.sensing.dynamics import (
    APART,
    DRIFT,
    ELBOWS,
    ENERGIES,
    ENERGY,
    ENERGY_FLOOR,
    GROUP_COUNT,
    GROUP_OF,
    LEFT_WRIST,
    LOG_ENERGY,
    TRACES,
    VALUE,
    VELOCITY,
    WRISTS,
)
from agent.sensing.features import Floats

WINDOW_TICKS = 50
STILL = 0.07  # the wrists' and trunk's movement below 3 Hz, in arm lengths and radians, at which a body is half still

_LEVELS = np.array([*range(12), body.BACK_LEAN, body.FACE + 1, body.GAZE])
_ASIDE = np.array([body.FACE, body.FACE + 2, body.SIDE_LEAN])  # which side does not matter
_TORSO_AND_HEAD = [body.BACK_LEAN, body.STRETCH, body.HEAD_PLACE + 1, body.HEAD_PLACE + 2, body.GAZE]
_JOINT = np.array([WRISTS, WRISTS + 1, WRISTS + 2, ELBOWS, *_TORSO_AND_HEAD])  # moving together, or one way faster
_MOVING = np.array([*range(12), *_TORSO_AND_HEAD, body.FACE + 1])
_TRUNK = ENERGIES - GROUP_COUNT + GROUP_OF[[body.HEADING, body.SHOULDER_TILT, body.STRETCH, body.HEAD_PLACE]]
_STIRRING = GROUP_OF[[*range(LEFT_WRIST, LEFT_WRIST + 3), *range(body.HEAD_PLACE, body.HEADING)]]
_N = len(_JOINT)

POSTURES = len(_LEVELS) + len(_ASIDE)
INPUTS = ENERGIES + POSTURES + 2 * len(_MOVING)  # a tick's: log energies, postures, changes
# Where each family of a window's statistics starts, and how many there are in all.
_POSTURE = 3 * ENERGIES
_SPEEDS = _POSTURE + POSTURES + 8
_TOGETHER = _SPEEDS + 3 * GROUP_COUNT
STATISTICS = _TOGETHER + _N * (_N + 1)


def manner(ticks: Floats) -> tuple[float, float]:
    """How far the wrists move, in arm lengths, and their speed over that distance. NaN if untracked."""
    extent = math.sqrt(ticks[:, VALUE + LEFT_WRIST : VALUE + APART].var(0).sum() + 1e-4)
    speed = math.sqrt(np.square(ticks[:, VELOCITY + LEFT_WRIST : VELOCITY + APART]).mean(0).sum() + 4e-4)
    return extent, speed / extent


@vector_kernel
def noise(statistics: Floats) -> float:
    """A tracker's jitter: the typical log energy of the trunk's shakiest signal at 8 Hz, too fast for a trunk."""
    level = math.log(ENERGY_FLOOR)
    for e in _TRUNK:
        typical = statistics[e] - statistics[ENERGIES + e]
        level = typical if typical > level else level
    return level


@vector_kernel
def stillness(statistics: Floats) -> float:
    """From 0 to 1. In a body at rest, the rhythm and bursts that the models go by are only the tracker's."""
    energy = 0.0
    for band in range(3):
        for group in _STIRRING:
            part = math.exp(statistics[band * GROUP_COUNT + group])
            energy += 0 if math.isnan(part) else part
        if math.isnan(statistics[band * GROUP_COUNT + _STIRRING[0]]):  # with no wrists, the upper arms tell
            energy += math.exp(statistics[band * GROUP_COUNT + GROUP_OF[body.BONES]])
    return 0.0 if math.isnan(energy) else 1 / (1 + (energy / STILL**2) ** 4)


@vector_kernel
def describe(ticks: Floats, inputs: Floats) -> None:
    """Fill (N, INPUTS) `inputs` from (N, TICK) ticks."""
    for n in range(len(ticks)):
        tick, out = ticks[n], inputs[n]
        for e in range(ENERGIES):
            out[e] = tick[LOG_ENERGY + e]
        for i in range(len(_LEVELS)):
            out[ENERGIES + i] = tick[VALUE + _LEVELS[i]]
        for i in range(len(_ASIDE)):
            out[ENERGIES + len(_LEVELS) + i] = abs(tick[VALUE + _ASIDE[i]])
        for i in range(len(_MOVING)):
            out[ENERGIES + POSTURES + 2 * i] = _squash(tick[DRIFT + _MOVING[i]] / 0.02)
            out[ENERGIES + POSTURES + 2 * i + 1] = _squash(tick[VELOCITY + _MOVING[i]] / 0.04)


@vector_kernel
def _squash(x: float) -> float:
    """Linear near zero and a fourth root beyond: like arcsinh, at a fraction of the cost."""
    return x / math.sqrt(math.sqrt(1 + x * x) * math.sqrt(1 + abs(x)))


@vector_kernel
def summarise(ticks: Floats, out: Floats) -> None:
    """Fill (STATISTICS,) `out` from consecutive (N, TICK) ticks."""
    _energies(ticks, out[:_POSTURE])
    _posture(ticks, out[_POSTURE:_SPEEDS])
    _speeds(ticks, out[_SPEEDS:_TOGETHER])
    _together(ticks, out[_TOGETHER:])


@vector_kernel
def _energies(ticks: Floats, out: Floats) -> None:
    """The log of each mean energy, then two measures of how much of it comes in bursts."""
    total, logs, peak = out[:ENERGIES], out[ENERGIES : 2 * ENERGIES], out[2 * ENERGIES :]
    out[:] = 0
    for t in range(len(ticks)):
        for e in range(ENERGIES):
            total[e] += ticks[t, ENERGY + e]
            logs[e] += ticks[t, LOG_ENERGY + e]
            peak[e] = ticks[t, ENERGY + e] if ticks[t, ENERGY + e] > peak[e] else peak[e]
    for e in range(ENERGIES):
        total[e] = math.log(total[e] / np.float32(len(ticks)))
        logs[e], peak[e] = total[e] - logs[e] / len(ticks), math.log(peak[e]) - total[e]


@vector_kernel
def _posture(ticks: Floats, out: Floats) -> None:
    """Means of the postures, of how unlike the two arms are, of the elbows' straightness and of the wrists' spread."""
    out[:] = 0
    for t in range(len(ticks)):
        x = ticks[t, VALUE:]
        for i in range(len(_LEVELS)):
            out[i] += x[_LEVELS[i]]
        for i in range(len(_ASIDE)):
            out[len(_LEVELS) + i] += abs(x[_ASIDE[i]])
        for j in range(6):
            out[POSTURES + j] += abs(x[j] - x[6 + j])
        for j in range(3):
            out[POSTURES + 6] += x[j] * x[3 + j] + x[6 + j] * x[9 + j]
        out[POSTURES + 7] += x[WRISTS]
    for i in range(len(out)):
        out[i] /= len(ticks)


@vector_kernel
def _speeds(ticks: Floats, out: Floats) -> None:
    """Logs of each group's mean speed, of its peak, and of its coefficient of variation."""
    total, peak, squares = out[:GROUP_COUNT], out[GROUP_COUNT : 2 * GROUP_COUNT], out[2 * GROUP_COUNT :]
    now = np.empty(GROUP_COUNT + 1, np.float32)  # the last takes the traces of no group
    out[:] = 0
    for t in range(len(ticks)):
        now[:] = 1e-6
        for j in range(TRACES):
            now[GROUP_OF[j]] += ticks[t, VELOCITY + j] * ticks[t, VELOCITY + j]
        for g in range(GROUP_COUNT):
            total[g] += math.sqrt(now[g])
            squares[g] += now[g]
            peak[g] = now[g] if now[g] > peak[g] else peak[g]
    for g in range(GROUP_COUNT):
        mean = total[g] / len(ticks)
        total[g], peak[g] = math.log(mean), 0.5 * math.log(peak[g]) + 0 * mean  # NaN where the mean is
        squares[g] = 0.5 * math.log(abs(squares[g] / len(ticks) / (mean * mean) - 1) + 1e-4)


@vector_kernel
def _together(ticks: Floats, out: Floats) -> None:
    """Of the _JOINT traces' velocities, then of their places: each one's skewness, and each pair's correlation."""
    count, n = len(ticks), 0
    series = np.empty((2 * _N, count), np.float32)
    for i in range(_N):
        place, centre = np.float32(0), np.float32(0)
        for t in range(count):
            series[i, t] = ticks[t, VELOCITY + _JOINT[i]]
            series[_N + i, t] = place = place + series[i, t]
            centre += place
        for t in range(count):
            series[_N + i, t] -= centre / count
    for i in range(2 * _N):
        x, second, third = series[i], np.float32(1e-9), np.float32(0)
        for t in range(count):
            second += x[t] * x[t]
        for t in range(count):
            x[t] /= math.sqrt(second)
            third += x[t] * x[t] * x[t]
        out[n] = _squash(float(third) * math.sqrt(count))
        n += 1
        for other in range(i - i % _N, i):
            product = np.float32(0)
            for t in range(count):
                product += x[t] * series[other, t]
            out[n] = product
            n += 1
