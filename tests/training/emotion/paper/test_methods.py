import math

import numpy as np
import pytest
from scipy import fft, linalg, stats
from scipy.special import logsumexp
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.svm import SVC

from agent.sensing.salient.profile import PRIOR_FRAMES, Background
from agent.training.emotion.paper import methods, perplexity
from agent.training.emotion.paper.takes import SegmentFrames, moments
from agent.training.emotion.paper.tuning import MARGINS, SIGMAS, tune


@pytest.mark.parametrize("summed", [False, True])
def test_profile_distances_follow_the_papers_equations_over_the_whole_take(summed):
    rng = np.random.default_rng(0)
    means = np.array([[0.6, 0.6], [-0.6, -0.6]], np.float32)  # with these variances, the mixture's deviation is 1
    background = Background(np.full(2, 0.5, np.float32), means, np.full((2, 2), 0.64, np.float32))
    takes = [
        [SegmentFrames(0, rng.normal(rng.normal(size=2), 1, (12, 2)).astype("f")) for _ in range(90)] for _ in range(3)
    ]

    def describe(segments, mean):
        fits = [logsumexp(stats.norm(mean, 0.8).logpdf(one.frames).sum(1), b=0.5 / 12) for one in segments]
        top = np.argsort(fits)[::-1][:30]
        frames = np.concatenate([segments[i].frames for i in top])
        scatter = np.cov(frames.T) * (len(frames) - 1) + PRIOR_FRAMES * np.eye(2)
        return np.take(fits, top), linalg.logm(scatter / (len(frames) - 1 + PRIOR_FRAMES))

    described = [[describe(segments, mean) for mean in means] for segments in takes]
    ((name, terms),) = methods.profile(takes, 2, background, [30], summed)
    assert name == "N = 30"
    for part, term in enumerate(terms):
        each = np.array([[np.linalg.norm(one[k][part] - described[0][k][part]) for k in (0, 1)] for one in described])
        squared = each.sum(1) ** 2 if summed else np.square(each).sum(1)
        assert term[:, 0] == pytest.approx(squared / squared[1], rel=1e-3, abs=1e-6)


def test_moments_equal_scipys_and_a_still_column_is_harmless():
    x = np.c_[np.random.default_rng(0).gamma(2, size=200), np.ones(200)].astype(np.float32)
    moving, still = moments(x).reshape(4, 2).T
    x = x[:, 0]
    assert moving == pytest.approx([x.mean(), x.std(), stats.skew(x), stats.kurtosis(x, fisher=False)], rel=1e-4)
    assert still.tolist() == [1, 0, 0, 0]


def test_only_the_bigram_sees_the_order_of_patterns():
    def take(*patterns):
        return [SegmentFrames(pattern, np.zeros((10, 2), np.float32)) for pattern in patterns]

    variants = dict(methods.markov([take(0, 1, 2), take(2, 1, 0), take(3, 3, 0), take(1), take(0, 1, 2)], 4))
    assert variants["unigram"][0][[1, 4], 0] == pytest.approx([0, 0], abs=1e-9)
    assert variants["bigram"][0][4, 0] == pytest.approx(0, abs=1e-9)
    assert variants["bigram"][0][1, 0] > 0.5
    assert np.isfinite(dict(methods.markov([take(0), take(0), take(1)], 2))["unigram and bigram"]).all()


def test_the_spectrum_of_an_even_chain_is_the_cosine_transform():
    signal = np.random.default_rng(0).choice([-1.0, 1.0], (8, 3)).cumsum(0)  # equal steps, so equal weights
    expected = abs(fft.dct(signal, axis=0, norm="ortho")) / math.sqrt(8)
    assert methods.spectrum(signal, np.arange(8)) == pytest.approx(expected, abs=1e-9)


def test_tuning_ends_where_no_single_change_helps_scikit_learns_own_validation():
    rng = np.random.default_rng(0)
    labels, subjects = rng.choice(3, 90, p=[0.5, 0.3, 0.2]), list("abc") * 30
    useful, noise = np.r_[labels, 0, 2] + np.r_[rng.normal(0, 0.5, 90), 0, 0], rng.normal(0, 5, 92)
    terms = [np.square(x[:, None] - x[:90]) for x in (useful, noise)]

    def score(first, second, margin):
        gram = np.exp(-terms[0][:90] / first**2 - terms[1][:90] / second**2)
        svm = SVC(C=margin, kernel="precomputed", class_weight="balanced")
        answers = cross_val_predict(svm, gram, labels, groups=subjects, cv=LeaveOneGroupOut())
        return balanced_accuracy_score(labels, answers)

    tuned = tune(terms, labels, subjects)
    a, b = tuned.sigmas
    rivals = [(s, b, tuned.margin) for s in SIGMAS] + [(a, s, tuned.margin) for s in SIGMAS]
    assert tuned.inner == pytest.approx(max(score(*point) for point in rivals + [(a, b, c) for c in MARGINS]))
    assert tuned.inner > score(1, 1, 1) + 0.05
    assert tuned.predictions.tolist() == [0, 2]


def test_with_one_training_subject_nothing_is_tuned():
    x = np.array([0.0, 0.1, 3, 3.1, 2.9])
    tuned = tune([np.square(x[:, None] - x[:4])], np.array([0, 0, 1, 1]), ["a"] * 4)
    assert (tuned.sigmas, tuned.margin, tuned.predictions.tolist()) == ((1,), 1, [1])


def test_normalised_perplexity_runs_from_one_over_m_for_a_cycle_to_one_for_noise():
    cycle, noise = np.arange(4000) % 5, np.random.default_rng(0).integers(5, size=4000)
    for sequence, expected in ((cycle, 0.2), (noise, 1)):
        surprise = perplexity.surprise([sequence[:3000]], [sequence[3000:]], 5)
        assert perplexity.normalised([surprise], 5) == pytest.approx(expected, rel=0.02)
    assert math.isfinite(perplexity.surprise([np.zeros(9, int)], [np.array([3, 4])], 5)[0])
    assert perplexity.bend({10: 1.0, 20: 0.3, 30: 0.15, 40: 0.1}) == 20
