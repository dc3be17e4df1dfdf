"""No two gestures are made alike, and no two hands. What a gesture shows stays as it was planned."""

from typing import NamedTuple

import numpy as np

from agent.animation.strokes import Stroke
from agent.arrays import Array
from agent.body.geometry import lengths
from agent.body.rig import SIDES, Side


class Freedom(NamedTuple):
    """How far a stroke may stray from its plan."""

    sizes: tuple[float, float]  # the range of factors on the length of each hand's path
    nearer_m: float  # towards where the hands already are, so that gestures join into a unit
    place_m: float  # of both hands together, along each axis
    hand_m: float  # of each hand on its own
    lag_m: float  # how far a hand runs ahead or behind, along its own path


EXACT_KINDS = ("iconic", "deictic")  # their fingertips' places in the world are what they show
_EXACT = Freedom((1, 1), 0.0, 0.0, 0.003, 0.008)
_FREEDOMS = {
    "beat": Freedom((1.2, 1.8), 0.08, 0.015, 0.012, 0.02),
    "metaphoric": Freedom((1.05, 1.4), 0.05, 0.015, 0.01, 0.02),
    "emblem": Freedom((0.95, 1.25), 0.0, 0.012, 0.008, 0.02),
}
MOST_LAG = 0.1  # of the stroke's time


def varied(strokes: dict[Side, Stroke], kind: str, wrists: Array, chance: np.random.Generator) -> dict[Side, Stroke]:
    """`wrists` (sides, 3) are where the hands set off from."""
    freedom = _FREEDOMS.get(kind, _EXACT)
    away = np.mean([wrists[SIDES.index(side)] - stroke.position[0] for side, stroke in strokes.items()], 0)
    away[0] = 0  # a move to the side may be part of what it means
    place = away * freedom.nearer_m / np.hypot(lengths(away), freedom.nearer_m + 1e-9)
    place += freedom.place_m * chance.uniform(-1, 1, 3)
    made = {}
    for side, stroke in strokes.items():
        lag, *own = chance.uniform(-1, 1, 4)
        growth = chance.uniform(*freedom.sizes) - 1
        spokes = stroke.position - stroke.position.mean(0)
        position = stroke.position + growth * spokes + place + freedom.hand_m * np.array(own)
        path_m, seconds = lengths(np.diff(position, axis=0)).sum(), stroke.t[-1] - stroke.t[0]
        lag_s = lag * seconds * min(freedom.lag_m / max(path_m, 1e-6), MOST_LAG)
        bulge = np.sin(np.pi * (stroke.t - stroke.t[0]) / max(seconds, 1e-6))  # the stroke starts and ends on time
        made[side] = stroke._replace(t=stroke.t + lag_s * bulge, position=position)
    return made
