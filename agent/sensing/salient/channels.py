"""The frame features of the hands and of the head, in which segments are found. A model names those that it uses."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from agent.jit import kernel
from agent.motion.kinematics import formula
from agent.motion.resample import FPS
from agent.sensing.arrays import Floats
from agent.sensing.front.body import (
    BACK_LEAN,
    BONES,
    FACE,
    GAZE,
    HEAD_PLACE,
    SHOULDER_TILT,
    STRETCH,
    wrist,
)
from agent.sensing.window.statistics import squash

BONE_SMOOTHING = 0.3  # of velocities, per frame: a tracker's jitter would otherwise swamp them
MOVEMENT_SMOOTHING = 0.36  # per frame, applied twice: it passes movement up to about 3 Hz
RETURN_S = 0.75  # how soon a displacement fades
# Half the usual speed in acted emotion: of the hands' mean, the upper arms' mean, the hands' difference, and the head.
HAND_SPEEDS = np.array([0.07, 0.1, 0.065, 0.07, 0.025, 0.11, 0.075, 0.07, 0.06])
HEAD_SIGNALS = np.array([GAZE, HEAD_PLACE + 2, BACK_LEAN, STRETCH, FACE, SHOULDER_TILT])
HEAD_SPEEDS = np.array([0.115, 0.015, 0.035, 0.01, 0.145, 0.015])
USUAL_DISPLACEMENT_S = 0.35  # the usual displacement over the usual speed

_FILTERS = 3


class ChannelFeatures(NamedTuple):
    hands: int  # dimensions
    head: int
    settings: dict[str, Any]
    fill: Callable[[Floats, Floats, Floats, Floats], None]


class Channels:
    def __init__(self, name: str) -> None:
        self._features = CHANNEL_FEATURES[name]
        self.restart()

    def restart(self) -> None:
        """Forgets the frames so far, because the motion has broken off."""
        self._filters = np.full((self._features.hands + self._features.head, _FILTERS), np.nan, np.float32)

    def push(self, signals: Floats) -> tuple[Floats, Floats]:
        """Turns (T, 2, SIGNALS) signals into (T, D) features of the hands and of the head, which are never NaN."""
        hands = np.empty((len(signals), self._features.hands), np.float32)
        head = np.empty((len(signals), self._features.head), np.float32)
        self._features.fill(signals, self._filters, hands, head)
        return hands, head


@kernel
def _bones(signals: Floats, filters: Floats, hands: Floats, head: Floats) -> None:
    """Fills in where each bone points and then its velocity, as in the paper."""
    for n in range(len(signals)):
        value, velocity = signals[n, 0], signals[n, 1]
        for j in range(12):
            hanging = -1.0 if j % 3 == 1 else 0.0
            hands[n, j] = hanging if math.isnan(value[BONES + j]) else value[BONES + j]
            hands[n, 12 + j] = _smoothed(filters[j], velocity[BONES + j])
        for j in range(3):
            signal, gain = FACE + j, 1.0
            if math.isnan(value[FACE]):  # with no rotation, the head's place stands in for its nod and tilt
                signal, gain = HEAD_PLACE + 2 * (j == 1), -2.0 * (j > 0)
            head[n, j] = 0.0 if math.isnan(value[signal]) else gain * value[signal]
            head[n, 3 + j] = _smoothed(filters[12 + j], gain * velocity[signal])


@formula
def _smoothed(earlier: Floats, velocity: float) -> float:
    earlier[0] = 0.0 if math.isnan(earlier[0] + velocity) else earlier[0] + BONE_SMOOTHING * (velocity - earlier[0])
    return earlier[0]  # type: ignore[no-any-return]


@kernel
def _movement(signals: Floats, filters: Floats, hands: Floats, head: Floats) -> None:
    """Fills in recent displacements and velocities below 3 Hz, so that neither posture nor jitter decides segments."""
    for n in range(len(signals)):
        velocity = signals[n, 1]
        for axis in range(3):
            left, right = wrist(velocity, 0, axis), wrist(velocity, 1, axis)
            elbows = (velocity[BONES + axis] + velocity[BONES + 6 + axis]) / 2
            speeds = (left + right) / 2, elbows, left - right
            for part in range(3):
                j = 3 * part + axis
                hands[n, j], hands[n, 9 + j] = _band_limited(filters[j], speeds[part] / HAND_SPEEDS[j])
        for j in range(6):
            head[n, j], head[n, 6 + j] = _band_limited(filters[9 + j], velocity[HEAD_SIGNALS[j]] / HEAD_SPEEDS[j])


@formula
def _band_limited(earlier: Floats, velocity: float) -> tuple[float, float]:
    once, twice, displacement = earlier[0], earlier[1], earlier[2]
    if math.isnan(once):
        once = twice = displacement = 0.0
    once += MOVEMENT_SMOOTHING * ((0.0 if math.isnan(velocity) else velocity) - once)
    twice += MOVEMENT_SMOOTHING * (once - twice)
    displacement += (twice - displacement / RETURN_S) / FPS
    earlier[0], earlier[1], earlier[2] = once, twice, displacement
    return squash(displacement / USUAL_DISPLACEMENT_S), squash(twice)


CHANNEL_FEATURES = {
    "bones": ChannelFeatures(24, 6, {"smoothing": BONE_SMOOTHING}, _bones),
    "movement": ChannelFeatures(
        18,
        12,
        {
            "smoothing": MOVEMENT_SMOOTHING,
            "return_s": RETURN_S,
            "scales": " ".join(map(str, [*HAND_SPEEDS, *HEAD_SPEEDS, USUAL_DISPLACEMENT_S])),
        },
        _movement,
    ),
}
