"""Compares a person's face with the faces that they taught.

The measures of one person's face differ little within a class and much between classes, though they do not carry
over to anyone else. So this is a discriminant with a diagonal covariance, fitted to one person.
"""

import numpy as np

from agent.arrays import Array
from agent.motion.face import MEASURES, SMILE

COLUMNS = MEASURES.stop  # the smile, then the measures
MOMENTS_SHAPE = 3, COLUMNS  # the count, sum and sum of squares of each column

CONTRAST = 4.0  # log odds for each unit of mean squared distance
FAR = 2.0  # a face that is this far from a class's lessons is no evidence for that class
LEAST_DEVIATION = 0.2  # of a measure, so that one which hardly moved during the lessons does not decide alone
HALF_TICKS = 10  # this many faces count for half


def face_moments(faces: Array) -> Array:
    """Sums up (T, COLUMNS) faces, in which NaN is a measure that was not seen."""
    seen = ~np.isnan(faces)
    values = np.where(seen, faces, 0)
    return np.array([seen.sum(0), values.sum(0), np.square(values).sum(0)])


class TaughtFaces:
    """Is made from the (C, 3, COLUMNS) moments of the faces in each class's lessons."""

    def __init__(self, moments: Array) -> None:
        counts, sums, squares = moments.swapaxes(0, 1)
        self._counts, self._means = counts, sums / np.maximum(counts, 1)
        scatter = (squares - sums * self._means).sum(0).clip(0)
        self._variances = scatter / np.maximum(counts.sum(0), 1) + LEAST_DEVIATION**2
        self._smiles: list[float] = self._means[:, SMILE].tolist()  # 0 for a class that was taught with no face

    def resting_smile(self, pleasant: list[int]) -> float:
        """Gives the most that this face smiled in the lessons of any class that is not pleasant."""
        return max((smile for label, smile in enumerate(self._smiles) if label not in pleasant), default=0.0)

    def shifts(self, recent: Array) -> dict[int, float]:
        """Gives the shift in log odds of each class that can be compared with the moments of the `recent` faces."""
        counts, sums, _ = recent
        shared = ((self._counts > 0) & (counts > 0))[:, MEASURES]
        classes = np.flatnonzero(shared.any(1))
        if not len(classes):
            return {}
        squares = np.square(self._means - sums / np.maximum(counts, 1)) / self._variances
        distances = (squares[:, MEASURES] * shared).sum(1)[classes] / shared.sum(1)[classes]
        ticks = np.minimum(self._counts[classes].max(1), counts.max())
        shifts = CONTRAST * ticks / (ticks + HALF_TICKS) * (min(distances.mean(), FAR) - distances)
        return dict(zip(classes.tolist(), shifts.tolist(), strict=True))
