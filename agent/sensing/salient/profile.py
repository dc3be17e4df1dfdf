"""The salient-segment profile (Yang & Narayanan, eqs. 3-8) of the latest segments."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from agent.arrays import Array
from agent.sensing.arrays import Floats, Indices

MOST_SALIENT = 15  # the paper's N
WINDOW = 64  # segments: about half a minute, so that an earlier mood is forgotten
SHARE = 0.5  # N is at most this share of the segments in the window, rounded up
PRIOR_FRAMES = 2.0  # a covariance is shrunk towards the identity as if by this many frames


@dataclass
class Background:
    """The universal background model: a diagonal Gaussian mixture of K components (eq. 1)."""

    weights: Floats  # (K,)
    means: Floats  # (K, D)
    variances: Floats  # (K, D)

    def measure(self, frames: Floats) -> tuple[Array, Array]:
        """Gives a segment's (K,) log probabilities (eq. 3), and the (D + 1, D + 1) moments of its frames and a 1.

        The moments are in units of the whole mixture's deviations.
        """
        centre, deviation, constants, slopes, curvatures = self._terms
        x = np.ones((len(frames), len(centre) + 1))
        x[:, :-1] = (frames - centre) / deviation
        logs = constants + x[:, :-1] @ slopes - np.square(x[:, :-1]) @ curvatures
        greatest = logs.max(0)
        return greatest + np.log(np.exp(logs - greatest).sum(0) / len(frames)), x.T @ x

    @cached_property
    def _terms(self) -> tuple[Array, Array, Array, Array, Array]:
        """The mixture's mean and deviation, then each component's log density as a quadratic in those units."""
        weights, means, variances = (x.astype(np.float64) for x in (self.weights, self.means, self.variances))
        centre = weights @ means
        offsets = means - centre
        deviation = np.sqrt(weights @ (variances + offsets**2))
        constants = np.log(weights) - 0.5 * (np.log(math.tau * variances) + offsets**2 / variances).sum(1)
        return centre, deviation, constants, (offsets * deviation / variances).T, (deviation**2 / variances / 2).T


def log_spd(covariances: Array) -> Array:
    """Gives the logarithms of (..., D, D) symmetric positive definite matrices (eq. 6)."""
    values, vectors = np.linalg.eigh(covariances)
    logarithms: Array = (vectors * np.log(values)[..., None, :]) @ vectors.swapaxes(-1, -2)
    return logarithms


@cache
def _triangle(size: int) -> tuple[Indices, Indices, Array]:
    rows, columns = np.triu_indices(size)
    return rows, columns, np.where(rows == columns, 1, math.sqrt(2))


def profile_size(background: Background) -> int:
    components, size = background.means.shape
    return int(components * (MOST_SALIENT + size * (size + 1) // 2))


def profile_of(fits: Array, moments: Array, most: int = MOST_SALIENT, share: float = SHARE) -> Floats:
    """Gives a row for each component, from S segments' (S, K) log probabilities and (S, D + 1, D + 1) moments.

    A row describes the N segments that fit the component best: their log probabilities, best first and padded with the
    last, then the upper triangle of their frames' log covariance. Euclidean distance between triangles is eq. 5.
    """
    top, size = min(most, math.ceil(share * len(fits))), moments.shape[1] - 1
    order = np.argsort(-fits, 0, kind="stable")[:top]
    best = np.take_along_axis(fits, order[np.minimum(np.arange(most), top - 1)], 0)
    totals = moments[order].sum(0)
    counts, sums = totals[:, size:, size:], totals[:, :size, size:]
    scatters = totals[:, :size, :size] - sums * sums.swapaxes(1, 2) / counts
    covariances = (scatters + PRIOR_FRAMES * np.eye(size)) / (counts - 1 + PRIOR_FRAMES)  # eq. 4
    rows, columns, weights = _triangle(size)
    return np.hstack([best.T, log_spd(covariances)[:, rows, columns] * weights], dtype=np.float32)


class Profile:
    """Holds what `profile_of` needs of the last `window` segments."""

    def __init__(
        self, background: Background, most: int = MOST_SALIENT, window: int = WINDOW, share: float = SHARE
    ) -> None:
        components, size = background.means.shape
        self.seen = 0
        self._background, self._most, self._share = background, most, share
        self._fits, self._moments = np.zeros((window, components)), np.zeros((window, size + 1, size + 1))

    def add(self, frames: Floats) -> bool:
        """Takes a segment's (L, D) frames, and says whether it enters the top N of the component that it fits best."""
        slot = self.seen % len(self._fits)
        self.seen += 1
        self._fits[slot], self._moments[slot] = self._background.measure(frames)
        fits = self._fits[: self.seen, self._fits[slot].argmax()]
        return bool(np.count_nonzero(fits > fits[slot]) < min(self._most, math.ceil(self._share * len(fits))))

    def vectors(self) -> Floats:
        """Gives the profile, which is all zeros before the first segment."""
        if not self.seen:
            size = self._moments.shape[1] - 1
            return np.zeros((self._fits.shape[1], self._most + size * (size + 1) // 2), np.float32)
        return profile_of(self._fits[: self.seen], self._moments[: self.seen], self._most, self._share)
