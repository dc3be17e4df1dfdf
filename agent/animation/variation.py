"""No two gestures are made alike, and no two hands. What a gesture shows stays as it was planned."""

from typing import NamedTuple

import numpy as np

from agent.animation.strokes import Stroke
from agent.body.geometry import lengths
from agent.body.rig import Side


class Freedom(NamedTuple):
    """How far a stroke may stray from its plan, either way."""

    size: float  # as a share, for each hand
    place_m: float  # of both hands together, along each axis
    hand_m: float  # of each hand on its own
    lag_m: float  # how far a hand runs ahead or behind, along its own path


EXACT_KINDS = ("iconic", "deictic")  # their fingertips' places in the world are what they show
_EXACT = Freedom(0.0, 0.0, 0.004, 0.012)
_FREEDOMS = {
    "beat": Freedom(0.25, 0.02, 0.015, 0.02),
    "metaphoric": Freedom(0.12, 0.02, 0.01, 0.02),
    "emblem": Freedom(0.1, 0.015, 0.008, 0.02),
}
MOST_LAG = 0.1  # of the stroke's time


def varied(strokes: dict[Side, Stroke], kind: str, chance: np.random.Generator) -> dict[Side, Stroke]:
    freedom = _FREEDOMS.get(kind, _EXACT)
    place, made = freedom.place_m * chance.uniform(-1, 1, 3), {}
    for side, stroke in strokes.items():
        size, lag, *own = chance.uniform(-1, 1, 5)
        spokes = stroke.position - stroke.position.mean(0)
        position = stroke.position + freedom.size * size * spokes + place + freedom.hand_m * np.array(own)
        path_m, seconds = lengths(np.diff(position, axis=0)).sum(), stroke.t[-1] - stroke.t[0]
        lag_s = lag * seconds * min(freedom.lag_m / max(path_m, 1e-6), MOST_LAG)
        bulge = np.sin(np.pi * (stroke.t - stroke.t[0]) / max(seconds, 1e-6))  # the stroke starts and ends on time
        made[side] = stroke._replace(t=stroke.t + lag_s * bulge, position=position)
    return made
