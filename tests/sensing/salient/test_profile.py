import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import logm
from scipy.special import logsumexp
from scipy.stats import norm

from agent.sensing.released.svm import Svm
from agent.sensing.salient.profile import PRIOR_FRAMES, Background, Profile

SIZE, COMPONENTS, MOST, WINDOW, SHARE = 4, 3, 3, 8, 0.4


def random_background(rng):
    shape = COMPONENTS, SIZE
    parts = rng.dirichlet(np.full(COMPONENTS, 5)), rng.normal(size=shape), rng.uniform(0.3, 2, shape)
    return Background(*map(np.float32, parts))


def from_scratch(segments, background):
    """Each component's probabilities and log covariance, and whether the last segment is salient."""
    weights, means, variances = (np.float64(x) for x in (background.weights, background.means, background.variances))
    segments = segments[-WINDOW:]
    frame_logs = [np.log(weights) + norm.logpdf(s[:, None], means, np.sqrt(variances)).sum(2) for s in segments]
    fits = np.array([logsumexp(logs, 0) - np.log(len(logs)) for logs in frame_logs])  # eq. 3
    tops = np.argsort(-fits, 0)[: min(MOST, math.ceil(SHARE * len(segments)))].T
    deviations = np.sqrt(weights @ (variances + means**2) - (weights @ means) ** 2)
    logarithms = []
    for top in tops:
        frames = np.concatenate([segments[i] for i in top]) / deviations
        scatter = (len(frames) - 1) * np.cov(frames.T)  # eq. 4
        logarithms.append(logm((scatter + PRIOR_FRAMES * np.eye(SIZE)) / (len(frames) - 1 + PRIOR_FRAMES)))  # eq. 6
    padded = [np.pad(fits[top, k], (0, MOST - len(top)), "edge") for k, top in enumerate(tops)]
    return np.array(padded), np.array(logarithms), len(segments) - 1 in tops[fits[-1].argmax()]


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_the_incremental_profile_and_kernel_equal_equations_3_to_9_from_scratch(seed):
    rng = np.random.default_rng(seed)
    background, segments, snapshots = random_background(rng), [], []
    profile = Profile(background, MOST, WINDOW, SHARE)
    for _ in range(3 * WINDOW):
        segments.append(np.float32(rng.normal(rng.normal(size=SIZE), 1, (rng.integers(2, 30), SIZE))))
        salient = profile.add(segments[-1])
        fits, logarithms, expected = from_scratch(segments, background)
        assert salient == expected
        assert profile.vectors()[:, :MOST] == pytest.approx(fits, abs=1e-4)
        snapshots.append((profile.vectors().ravel().copy(), fits, logarithms))

    sigma_p, sigma_cov = 9, 5
    scale = np.tile(np.where(np.arange(profile.vectors().shape[1]) < MOST, 1 / sigma_p, 1 / sigma_cov), COMPONENTS)
    first, first_fits, first_logs = snapshots[0]
    parts = 0 * scale, np.diag(scale), (first * scale)[:, None], np.ones((1, 1)), np.zeros(1)
    one_support_vector = Svm(*map(np.float32, parts))
    for vector, fits, logarithms in snapshots:
        squares = np.square(fits - first_fits).sum(), np.square(logarithms - first_logs).sum()  # eqs. 8, and 5 and 7
        kernel = np.exp(-squares[0] / sigma_p**2 - squares[1] / sigma_cov**2)
        assert one_support_vector.scores([vector], [1])[0] == pytest.approx(kernel, abs=1e-4)


def test_a_far_or_motionless_segment_neither_underflows_nor_is_singular():
    profile = Profile(random_background(np.random.default_rng(0)))
    profile.add(np.full((10, SIZE), 60, np.float32))
    assert np.isfinite(profile.vectors()).all()
