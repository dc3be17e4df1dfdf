"""The salient-segment profile (Yang & Narayanan, eqs. 3-8), updated as each segment closes."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.jit import vector_kernel
from agent.sensing.features import Floats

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

    @cached_property
    def terms(self) -> tuple[Array, Array, Array, Array]:
        """Each component's log peak, mean and 1 / (2 variance); the whole mixture's (2, D) mean and deviation."""
        weights, means, variances = (x.astype(np.float64) for x in (self.weights, self.means, self.variances))
        centre = weights @ means
        whole = np.stack([centre, np.sqrt(weights @ (variances + (means - centre) ** 2))])
        return np.log(weights) - 0.5 * np.log(math.tau * variances).sum(1), means, 0.5 / variances, whole


def log_spd(covariances: Array) -> Array:
    """Matrix logarithms of (..., D, D) symmetric positive definite matrices (eq. 6)."""
    values, vectors = np.linalg.eigh(covariances)
    logarithms: Array = (vectors * np.log(values)[..., None, :]) @ vectors.swapaxes(-1, -2)
    return logarithms


@cache
def _triangle(size: int) -> tuple[NDArray[np.intp], Array]:
    rows, columns = np.triu_indices(size)
    return rows * size + columns, np.where(rows == columns, 1, math.sqrt(2))


class Profile:
    """For each background component, the N segments of the window that fit it best.

    Row k of `vectors` is N log probabilities, best first and padded with the last, then the upper triangle of the
    log covariance, weighted so that Euclidean distance between triangles is eq. 5. The covariance pools the
    segments' frames, in units of the mixture's own deviations.
    """

    def __init__(
        self, background: Background, most: int = MOST_SALIENT, window: int = WINDOW, share: float = SHARE
    ) -> None:
        components, size = background.means.shape
        self.seen = 0
        self.vectors = np.zeros((components, most + size * (size + 1) // 2), np.float32)
        self._terms, self._most, self._share = background.terms, most, share
        self._fits = np.zeros((components, window))
        self._moments = np.zeros((window, size + 1, size + 1), np.float32)
        self._chosen = np.zeros((components, window), np.bool_)

    def add(self, frames: Floats) -> bool:
        """Take a segment's (L, D) frames. True if it enters the top N of the component that it fits best."""
        slot = self.seen % len(self._moments)
        self.seen += 1
        present = min(self.seen, len(self._moments))
        top = min(self._most, math.ceil(self._share * present))
        best = _measure(frames, *self._terms, self._fits[:, slot], self._moments[slot])
        covariances, source = _select(
            self._fits, self._moments, self._chosen, self.vectors, slot, present, top, self._most
        )
        if len(covariances):
            places, weights = _triangle(covariances.shape[1])
            triangles = log_spd(covariances).reshape(len(covariances), -1)[:, places] * weights
            changed = source >= 0
            self.vectors[changed, self._most :] = triangles[source[changed]]
        return bool(self._chosen[best, slot])


@vector_kernel
def _measure(
    frames: Floats, peaks: Array, means: Array, slopes: Array, whole: Array, fits: Array, moments: Floats
) -> int:
    """Fill a segment's (K,) log probabilities (eq. 3) and the moments of (frame, 1). Gives its best component."""
    length, size = frames.shape
    best, logs = 0, np.empty(length)
    for k in range(len(peaks)):
        greatest = -np.inf
        for t in range(length):
            total = peaks[k]
            for d in range(size):
                total -= slopes[k, d] * (frames[t, d] - means[k, d]) ** 2
            logs[t], greatest = total, max(greatest, total)
        total = 0.0
        for t in range(length):
            total += math.exp(max(logs[t] - greatest, -50.0))
        fits[k] = greatest + math.log(total / length)
        if fits[k] > fits[best]:
            best = k
    x = np.ones(size + 1, np.float32)
    moments[:] = 0
    for t in range(length):
        for d in range(size):
            x[d] = (frames[t, d] - whole[0, d]) / whole[1, d]
        for i in range(size + 1):
            for j in range(size + 1):
                moments[i, j] += x[i] * x[j]
    return best


@vector_kernel
def _select(
    fits: Array,
    moments: Floats,
    chosen: NDArray[np.bool_],
    vectors: Floats,
    slot: int,
    present: int,
    top: int,
    most: int,
) -> tuple[Array, NDArray[np.int64]]:
    """Choose each component's top segments. Gives the distinct new covariances (eq. 4), and each component's or -1."""
    components, size = len(fits), moments.shape[1] - 1
    covariances = np.empty((components, size, size))
    source, distinct = np.full(components, -1), 0
    order, total = np.empty(top + 1, np.int64), np.empty((size + 1, size + 1))
    for k in range(components):
        for s in range(present):
            place = min(s, top)
            while place > 0 and fits[k, order[place - 1]] < fits[k, s]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = s
        changed = chosen[k, slot]
        for n in range(top):
            changed |= not chosen[k, order[n]]
        if not changed:
            continue
        chosen[k] = False
        for n in range(most):
            chosen[k, order[min(n, top - 1)]] = True
            vectors[k, n] = fits[k, order[min(n, top - 1)]]
        for other in range(k):
            same = source[other] >= 0
            for n in range(top):
                same &= chosen[other, order[n]]
            if same:
                source[k] = source[other]
        if source[k] >= 0:
            continue
        total[:] = 0
        for n in range(top):
            for i in range(size + 1):
                for j in range(size + 1):
                    total[i, j] += moments[order[n], i, j]
        count = total[size, size]
        for i in range(size):
            for j in range(size):
                scatter = total[i, j] - total[i, size] * total[j, size] / count
                covariances[distinct, i, j] = (scatter + PRIOR_FRAMES * (i == j)) / (count - 1 + PRIOR_FRAMES)
        source[k], distinct = distinct, distinct + 1
    return covariances[:distinct], source


@dataclass
class Svm:
    """One-against-rest SVMs on eq. 9's kernel with squared distances, in a projection that has the sigmas folded in."""

    centre: Floats  # (F,) of all channels' profile vectors, joined
    projection: Floats  # (R, F)
    support: Floats  # (R, S)
    coefficients: Floats  # (C, S)
    intercepts: Floats  # (C,)

    def scores(self, vector: Floats) -> Array:
        return _decide(vector, self.centre, self.projection, self.support, self.coefficients, self.intercepts)


@vector_kernel
def _decide(
    vector: Floats, centre: Floats, projection: Floats, support: Floats, coefficients: Floats, intercepts: Floats
) -> Array:
    similarity = np.zeros(support.shape[1], np.float32)
    for r in range(len(projection)):
        point = np.float32(0)
        for f in range(len(vector)):
            point += (vector[f] - centre[f]) * projection[r, f]
        for s in range(len(similarity)):
            similarity[s] -= (point - support[r, s]) * (point - support[r, s])
    for s in range(len(similarity)):
        similarity[s] = math.exp(max(similarity[s], np.float32(-50)))
    scores = np.empty(len(intercepts))
    for c in range(len(scores)):
        total = intercepts[c]
        for s in range(len(similarity)):
            total += coefficients[c, s] * similarity[s]
        scores[c] = total
    return scores
