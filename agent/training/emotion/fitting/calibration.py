"""Fits how much the discriminant's scores count, on people whom it never saw."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from agent.arrays import Array
from agent.sensing.arrays import Indices
from agent.sensing.evidence.pool import confidence
from agent.sensing.window.scorer import SOFTNESS
from agent.training.emotion.examples.pieces import PIECE_S
from agent.training.emotion.fitting.table import Labels

HALF_S = 5.0
STREAM_PIECES = (1, 2, 4, 7)
DRAWS = 100  # for each subject, class and length


class GainFit(NamedTuple):
    gain: float
    log_loss: float
    balanced_accuracy: float
    spread: float  # of the longest streams' scores, after the gain


def groups_of(labels: Labels) -> Iterator[Indices]:
    """Gives the rows of each subject and class within each fold."""
    keys = np.unique(np.c_[labels.subjects, labels.classes, labels.folds], axis=0, return_inverse=True)[1].ravel()
    return (np.flatnonzero(keys == key) for key in range(keys.max() + 1))


def calibrate(scores: Array, labels: Labels, rng: Generator) -> GainFit:
    """Fits one gain, and no bias, to streams drawn from the (N, C) scores of left-out windows."""
    streams, truths, weights = [], [], []
    for rows in groups_of(labels):
        streams.append([scores[rng.choice(rows, (DRAWS, length))].mean(1) for length in STREAM_PIECES])
        truths.append(labels.classes[rows[0]])
        weights.append(labels.weights[rows].sum())
    means, shares = np.array(streams), np.array(weights) / np.sum(weights)  # (groups, lengths, DRAWS, C)
    pooled = means * confidence(PIECE_S * np.array(STREAM_PIECES), HALF_S)[:, None, None]

    def loss(gain: float) -> float:
        return float(-shares @ log_softmax(gain * pooled, 3)[np.arange(len(truths)), ..., truths].mean((1, 2)))

    # The penalty keeps a tiny corpus that happens to separate from claiming certainty.
    gain = float(
        minimize_scalar(lambda gain: loss(gain) + (gain * SOFTNESS) ** 2 / 10 / len(scores), bounds=(0.01, 60)).x
    )
    right = means.argmax(3) == np.array(truths)[:, None, None]
    return GainFit(gain, loss(gain), float(shares @ right.mean((1, 2))), gain * float(means[:, -1].std()))
