"""No two hands make a stroke alike. The planner varies a gesture's size and place, and this stays close to its plan."""

import numpy as np

from agent.animation.strokes import Stroke
from agent.body.geometry import lengths

ASIDE_M = 0.004  # how far a hand may be from its plan, along each axis
LAG_M, MOST_LAG = 0.008, 0.1  # how far it may run ahead or behind on its path, and the same as a share of the time


def varied(stroke: Stroke, chance: np.random.Generator) -> Stroke:
    path_m, seconds = lengths(np.diff(stroke.position, axis=0)).sum(), stroke.t[-1] - stroke.t[0]
    lag_s = chance.uniform(-1, 1) * seconds * min(LAG_M / max(path_m, 1e-6), MOST_LAG)
    bulge = np.sin(np.pi * (stroke.t - stroke.t[0]) / max(seconds, 1e-6))  # the stroke starts and ends on time
    return stroke._replace(t=stroke.t + lag_s * bulge, position=stroke.position + chance.uniform(-ASIDE_M, ASIDE_M, 3))
