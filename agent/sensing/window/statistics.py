"""The statistics of a window of (N, TICK) ticks. Each fills `out`, with NaN for what needs something untracked.

Only posture that means the same on every rig enters as a level. Where a rig puts its hips and head differs, so
those signals count through their changes alone. Stored models rely on each formula: add new ones, and change none.
"""

import math

import numpy as np

from agent.motion.kinematics import formula
from agent.sensing.arrays import Floats
from agent.sensing.front import body
from agent.sensing.window.ticks import (
    ELBOWS,
    ENERGIES,
    ENERGY,
    GROUP_COUNT,
    GROUP_OF,
    HANDS,
    LEFT_HAND,
    LOG_ENERGY,
    RIGHT_HAND,
    TRACES,
    VALUE,
    VELOCITY,
)

LEVELS = np.array([*range(12), body.BACK_LEAN, body.FACE + 1, body.GAZE])
ASIDE = np.array([body.FACE, body.FACE + 2, body.SIDE_LEAN])  # which side does not matter
TORSO_AND_HEAD = [body.BACK_LEAN, body.STRETCH, body.HEAD_PLACE + 1, body.HEAD_PLACE + 2, body.GAZE]
COUPLED = np.array([HANDS, HANDS + 1, HANDS + 2, ELBOWS, *TORSO_AND_HEAD])
LEADING = np.array([*COUPLED, ELBOWS + 1, ELBOWS + 2, body.FACE + 1])
# Speeds below these, a second, are too slow to lead or follow. Each is a sixtieth of that usual in acted emotion.
LEAD_FLOORS = np.array([0.14, 0.2, 0.13, 0.14, 0.07, 0.02, 0.03, 0.03, 0.23, 0.05, 0.22, 0.21]) / 60
RESTING_SPEED = 0.05  # of a hand, in arm lengths a second

_POSTURES = len(LEVELS) + len(ASIDE)
_COUPLED, _LEADING = len(COUPLED), len(LEADING)


@formula
def squash(x: float) -> float:
    """Is linear near zero and a fourth root beyond, much like arcsinh."""
    return x / (np.sqrt(np.sqrt(1 + x * x) * np.sqrt(1 + np.abs(x))))  # type: ignore[no-any-return]


@formula
def energies(ticks: Floats, energy: Floats, bursts: Floats, peak: Floats) -> None:
    """Fills in the logs of each mean energy, of that over the geometric mean, and of the highest over the mean."""
    for e in range(ENERGIES):
        energy[e] = bursts[e] = peak[e] = 0
    for t in range(len(ticks)):
        for e in range(ENERGIES):
            now = ticks[t, ENERGY + e]
            energy[e] += now
            bursts[e] += ticks[t, LOG_ENERGY + e]
            peak[e] = now if now > peak[e] else peak[e]
    for e in range(ENERGIES):
        energy[e] = math.log(energy[e] / len(ticks))
        bursts[e], peak[e] = energy[e] - bursts[e] / len(ticks), math.log(peak[e]) - energy[e]


@formula
def posture(ticks: Floats, out: Floats) -> None:
    """Averages the postures, how unlike the two arms are, the elbows' straightness and the hands' spread."""
    for i in range(len(out)):
        out[i] = 0
    for t in range(len(ticks)):
        x = ticks[t, VALUE:]
        for i in range(len(LEVELS)):
            out[i] += x[LEVELS[i]]
        for i in range(len(ASIDE)):
            out[len(LEVELS) + i] += abs(x[ASIDE[i]])
        for j in range(6):
            out[_POSTURES + j] += abs(x[j] - x[6 + j])
        for j in range(3):
            out[_POSTURES + 6] += x[j] * x[3 + j] + x[6 + j] * x[9 + j]
        out[_POSTURES + 7] += x[HANDS]
    for i in range(len(out)):
        out[i] /= len(ticks)


@formula
def speeds(ticks: Floats, out: Floats) -> None:
    """Fills in the logs of each group's mean speed, then of its peak, then of its coefficient of variation."""
    for g in range(GROUP_COUNT):
        total = squares = peak = 0.0
        for t in range(len(ticks)):
            square = 1e-6
            for i in range(_GROUP_STARTS[g], _GROUP_STARTS[g + 1]):
                square += ticks[t, VELOCITY + _BY_GROUP[i]] ** 2
            total, squares, peak = total + math.sqrt(square), squares + square, max(peak, square)
        mean = total / len(ticks)
        out[g] = math.log(mean)
        out[GROUP_COUNT + g] = math.nan if math.isnan(mean) else 0.5 * math.log(peak)
        out[2 * GROUP_COUNT + g] = 0.5 * math.log(abs(squares / len(ticks) / (mean * mean) - 1) + 1e-4)


_BY_GROUP = np.array([trace for g in range(GROUP_COUNT) for trace in range(TRACES) if GROUP_OF[trace] == g])
_GROUP_STARTS = np.searchsorted(GROUP_OF[_BY_GROUP], np.arange(GROUP_COUNT + 1))


@formula
def _products(series: Floats, lag: int) -> Floats:
    """Gives the (D, D) sums of the products of (N, D) series with the same series `lag` ticks earlier."""
    count, size = series.shape
    products = np.zeros((size, size), np.float32)
    for t in range(lag, count):
        for i in range(size):
            for j in range(size):
                products[i, j] += series[t, i] * series[t - lag, j]
    return products


@formula
def coupling(ticks: Floats, out: Floats) -> None:
    """Fills in the skewness and correlations of the COUPLED traces' velocities, and then of their places."""
    count = len(ticks)
    velocities, places = np.empty((count, _COUPLED), np.float32), np.empty((count, _COUPLED), np.float32)
    for i in range(_COUPLED):
        place = mean = 0.0
        for t in range(count):
            velocities[t, i] = ticks[t, VELOCITY + COUPLED[i]]
            place += velocities[t, i]
            places[t, i] = place
            mean += place / count
        for t in range(count):
            places[t, i] -= mean
    n = 0
    for series in (velocities, places):
        products = _products(series, 0)
        for i in range(_COUPLED):
            length, cubes = math.sqrt(products[i, i] + 1e-9), 0.0
            for t in range(count):
                cubes += series[t, i] ** 3
            out[n] = squash(cubes / length**3 * math.sqrt(count))
            for j in range(i):
                out[n + 1 + j] = products[i, j] / (length * math.sqrt(products[j, j] + 1e-9))
            n += 1 + i


@formula
def lead(ticks: Floats, out: Floats) -> None:
    """Measures, for each pair of LEADING traces, how far one's velocity follows the other's, less the reverse.

    It tells a head that drops before the hands do from one that drops after, whatever the size of the movement.
    """
    count = len(ticks)
    series = np.empty((count, _LEADING), np.float32)
    for i in range(_LEADING):
        squares = 0.0
        for t in range(count):
            squares += ticks[t, VELOCITY + LEADING[i]] ** 2
        scale = 1 / (math.sqrt(squares / count) + LEAD_FLOORS[i])
        for t in range(count):
            series[t, i] = scale * ticks[t, VELOCITY + LEADING[i]]
    products, n = _products(series, 1), 0
    for i in range(_LEADING):
        for j in range(i):
            out[n] = (products[i, j] - products[j, i]) / count
            n += 1


@formula
def sides(ticks: Floats, out: Floats) -> None:
    """Fills in the log of the busier hand's energy over the other's, then the hands' correlation along each axis."""
    lefts = rights = RESTING_SPEED**2
    for axis in range(3):
        left_squares = right_squares = products = 0.0
        for t in range(len(ticks)):
            left, right = ticks[t, VELOCITY + LEFT_HAND + axis], ticks[t, VELOCITY + RIGHT_HAND + axis]
            left_squares, right_squares = left_squares + left * left, right_squares + right * right
            products += left * right
        out[1 + axis] = 2 * products / (left_squares + right_squares + len(ticks) * RESTING_SPEED**2)
        lefts, rights = lefts + left_squares / len(ticks), rights + right_squares / len(ticks)
    out[0] = abs(math.log(lefts / rights))
