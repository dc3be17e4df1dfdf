"""How much each part's scores count, fitted on streams of people whom those parts never saw."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from agent.arrays import Array
from agent.sensing.evidence import Evidence, confidence
from agent.sensing.features import Floats
from agent.sensing.scorer import JOINED, PROFILE, VOTE, FrameModel, Scorer
from agent.training.emotion.pieces import Indices

# At each of `augment.JITTERS_M`. The network sees single ticks, which drown in jitter.
NETWORK_SHARES = (0.5, 0.3, 0.1, 0, 0)
SHARPNESS = 4.0  # the spread of the joined scores, before they become a vote


def weigh(samples: Iterable[Iterable[tuple[Floats, FrameModel]]]) -> Floats:
    """(L, 4) gains, from each level's pieces with a model that never saw them. The last two await `calibrate`.

    The network's share is set beforehand, since a handful of actors cannot tell its merit from the discriminant's.
    """
    gains = np.ones((len(NETWORK_SHARES), VOTE + 1), np.float32)
    for level, (sample, share) in enumerate(zip(samples, NETWORK_SHARES, strict=True)):
        scores = np.concatenate([Scorer(model).push(ticks, len(ticks)) for ticks, model in sample])
        spreads = (scores - scores.mean(2, keepdims=True)).std((0, 2)) + 1e-6
        gains[level, :PROFILE] = SHARPNESS * np.array([1 - share, share]) / spreads[:JOINED]
    return gains


def readings(stream: Iterable[Floats], model: FrameModel) -> Iterator[Array]:
    """The pooled votes after each piece's ticks."""
    scorer, evidence, latest = Scorer(model), Evidence(len(model.person)), np.zeros(len(model.person) + 1)
    for ticks in stream:
        if len(ticks):
            latest = evidence.push(scorer.push(ticks, len(ticks)), len(ticks))[-1]
        yield latest


@dataclass
class Calibration:
    vote_gains: Array  # (L,)
    profile_gain: float
    log_loss: float
    balanced_accuracy: float  # at the cleanest level


def calibrate(pooled: Array, profile: Array, labels: Indices, weights: Array) -> Calibration:
    """From (L, N, C + 1) readings and the cleanest level's (N, C) profile scores, by their log loss.

    The profile has to earn its gain, which may be zero. There is no bias: all classes start equally likely.
    """
    levels, (count, classes) = len(pooled), profile.shape
    weights = weights / np.bincount(labels, weights)[labels] / classes

    def scores(gains: Array) -> Array:
        joined: Array = gains[:-1, None, None] * pooled[..., :-1]
        joined[0] += gains[-1] * profile  # under jitter its segments follow the noise
        return joined * confidence(pooled[..., -1:])

    def loss(gains: Array) -> float:
        return float(-(log_softmax(scores(gains), 2)[:, np.arange(count), labels] @ weights).mean())

    # The penalty keeps a tiny corpus that happens to separate from claiming certainty.
    start, bounds = np.full(levels + 1, 0.3), [(0.01, None)] * levels + [(0, None)]
    best = minimize(lambda gains: loss(gains) + 0.1 * np.square(gains).mean() / count, start, bounds=bounds).x
    accuracy = float((scores(best)[0].argmax(1) == labels) @ weights)
    return Calibration(best[:-1], float(best[-1]), loss(best), accuracy)
