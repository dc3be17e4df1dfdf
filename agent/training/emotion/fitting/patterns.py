"""Fitting a channel's background model and its parallel HMMs, without labels (Yang & Narayanan, sections 3.1-3.2)."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from agent.sensing.arrays import Floats
from agent.sensing.salient.profile import Background
from agent.sensing.salient.scorer import Channel
from agent.sensing.salient.viterbi import Patterns, Span, Viterbi

STATES = 10
PATTERNS = {"hands": 50, "head": 40}
COMPONENTS = 8
ROUNDS = 4
MOST_FRAMES = 400_000  # beyond this, a random part of the corpus is enough to find its patterns

_SEED_FRAMES = 4 * STATES  # the length of the pieces that k-means starts the patterns from
_VARIANCE_FLOOR = 0.05  # of the corpus's variance


def fit_channel(runs: Sequence[Floats], patterns: int, seed: int, most_frames: int = MOST_FRAMES) -> Channel:
    """`runs` are (T, D) stretches of unbroken motion."""
    rng = np.random.default_rng(seed)
    pieces = [run[start : start + 1200] for run in runs for start in range(0, len(run), 1200)]
    pieces = [pieces[i] for i in rng.permutation(len(pieces))]
    pieces = pieces[: np.searchsorted(np.cumsum([len(piece) for piece in pieces]), most_frames) + 1]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a small corpus has fewer distinct points than clusters
        return Channel(fit_patterns(pieces, patterns, seed), fit_background(np.concatenate(pieces), seed))


def fit_background(frames: Floats, seed: int) -> Background:
    centre, scale = frames.mean(0), frames.std(0) + 1e-3
    sample = (frames[:: len(frames) // 20_000 + 1] - centre) / scale
    fit = GaussianMixture(COMPONENTS, covariance_type="diag", reg_covar=_VARIANCE_FLOOR, random_state=seed)
    fit.fit(sample.astype(np.float64))
    parts = fit.weights_.clip(1e-6), centre + scale * fit.means_, scale**2 * fit.covariances_
    return Background(*(part.astype(np.float32) for part in parts))


def fit_patterns(runs: Sequence[Floats], count: int, seed: int) -> Patterns:
    """Viterbi training (eq. 2) through the live decoder, from k-means on pieces of equal length."""
    frames = np.concatenate(runs)
    pieces = frames[: len(frames) // _SEED_FRAMES * _SEED_FRAMES].reshape(
        -1, STATES, _SEED_FRAMES // STATES, frames.shape[1]
    )
    shapes = (pieces.mean(2) / (frames.std(0) + 1e-3)).reshape(len(pieces), -1)
    count = min(count, len(pieces))
    clusters = KMeans(count, n_init=1, max_iter=20, random_state=seed).fit_predict(shapes)
    states = (np.arange(STATES) * count + clusters[:, None]).repeat(_SEED_FRAMES // STATES)
    patterns = _estimate(frames[: len(states)], states, count)
    for _ in range(ROUNDS):
        decoder = Viterbi(patterns, states=True)
        states = np.concatenate([decoder.states(span) for run in runs for span in decode(decoder, run)])
        patterns = _estimate(frames, states, count)
    return patterns


def decode(decoder: Viterbi, run: Floats) -> Iterator[Span]:
    """All of a run's segments, each given while the decoder still holds its frames and states."""
    yield from decoder.spans(run)
    yield from decoder.finish()


def _estimate(frames: Floats, states: NDArray[np.int64], count: int) -> Patterns:
    size = STATES * count
    x = frames.astype(np.float64)
    member = csr_array((np.ones(len(x)), (states, np.arange(len(x)))), (size, len(x)))
    # Each state also gets one frame of the whole corpus's mean and variance, so that none is ever empty.
    totals = member.sum(1)[:, None] + 1
    means = (member @ x + x.mean(0)) / totals
    variances = (member @ x**2 + (x**2).mean(0)) / totals - means**2
    visits = np.bincount(states[np.diff(states, prepend=-1) != 0], minlength=size)
    stay = (totals[:, 0] - visits) / (totals[:, 0] + 1)
    parts = (
        means.reshape(STATES, count, -1),
        np.maximum(variances, _VARIANCE_FLOOR * x.var(0) + 1e-6).reshape(STATES, count, -1),
        stay.reshape(STATES, count),
        (visits[:count] + 1) / (visits[:count] + 1).sum(),
    )
    return Patterns(*(part.astype(np.float32) for part in parts))
