"""One-against-rest SVMs on the salient profile (Yang & Narayanan, eq. 9, with squared distances)."""

from dataclasses import dataclass

import numpy as np

from agent.arrays import Array
from agent.sensing.arrays import Floats


@dataclass
class Svm:
    """The kernel's sigmas are folded into a projection of rank R."""

    centre: Floats  # (F,) of both channels' profiles, joined
    projection: Floats  # (R, F)
    support: Floats  # (R, S)
    coefficients: Floats  # (C, S)
    intercepts: Floats  # (C,)

    def is_due(self, seen: int) -> bool:
        return True

    def scores(self, profiles: list[Floats], seen: list[int]) -> Array:
        point = self.projection @ (np.concatenate(profiles) - self.centre)
        similarities = np.exp(-np.square(self.support - point[:, None]).sum(0), dtype=np.float64)
        scores: Array = self.coefficients @ similarities + self.intercepts
        return scores
