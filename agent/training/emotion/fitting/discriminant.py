"""Linear discriminant analysis over the kinds of example, heavily shrunk."""

import numpy as np
from scipy.linalg import solve
from scipy.special import softmax

from agent.arrays import Array
from agent.sensing.arrays import Floats, Indices
from agent.sensing.window.scorer import SOFTNESS
from agent.training.emotion.fitting.table import Labels

SHRINKAGE = 4.0  # of the covariance, towards its diagonal: a few actors support no more detail
PERSONAL = 3.0  # how much more a feature is shrunk for differing between people than within one
SHARPNESS = 2.5  # undoes part of the flattening that shrinkage gives the kinds' posteriors
LEAST_PER_CLASS = 20  # windows, for a subject's own means to be known


def fit_discriminant(x: Floats, labels: Labels, kind_classes: Indices) -> Floats:
    """Fits (F + 1, G) weights of the kinds, the biases last, to (N, F) standardised features."""
    weights = (labels.weights / labels.weights.sum()).astype(np.float32)
    x, offsets, personal = _without_subjects(x, labels, int(kind_classes.max()) + 1)
    member = (labels.kinds == np.arange(len(kind_classes))[:, None]) * weights
    mass = member.sum(1) + 1e-6
    means = member @ x / mass[:, None]
    residuals = (x - means[labels.kinds]) * np.sqrt(weights[:, None])
    within = residuals.T @ residuals
    spread = within + offsets.T @ offsets / len(offsets)
    spread += np.diag(SHRINKAGE * (np.diag(within) + PERSONAL * personal + 0.05))
    centre = weights @ x
    directions = SHARPNESS * solve(spread, (means - centre).T, assume_a="pos", check_finite=False)
    priors = mass / np.bincount(kind_classes, mass)[kind_classes]
    biases = np.log(priors) - 0.5 * ((means + centre) * directions.T).sum(1)
    return np.vstack([directions, biases], dtype=np.float32)


def _without_subjects(x: Floats, labels: Labels, classes: int) -> tuple[Floats, Floats, Floats]:
    """Takes out what sets each person apart, which is no evidence about the classes.

    Gives the features without the offsets of those subjects who show every class, those (S, F) offsets, and how much
    each feature's class means differ between them.
    """
    counts = np.zeros((labels.subjects.max() + 1, classes))
    np.add.at(counts, (labels.subjects, labels.classes), 1)
    subjects = np.flatnonzero(counts.min(1) >= LEAST_PER_CLASS)
    if len(subjects) < 3:
        return x, np.zeros((1, x.shape[1]), np.float32), np.zeros(x.shape[1], np.float32)
    means = np.array(
        [[x[(labels.subjects == one) & (labels.classes == c)].mean(0) for c in range(classes)] for one in subjects]
    )
    offsets = np.zeros((len(counts), x.shape[1]), np.float32)
    offsets[subjects] = means.mean(1) - means.mean((0, 1))
    return x - offsets[labels.subjects], offsets[subjects], means.var(0).mean(0)


def class_scores(x: Floats, weights: Floats, kind_classes: Indices) -> Array:
    """Gives (N, C) scores, as `Discriminant.score` gives them before its gain."""
    kinds = softmax(x @ weights[:-1] + weights[-1], 1)
    classes = int(kind_classes.max()) + 1
    shares = (kinds @ np.eye(classes)[kind_classes]) ** SOFTNESS
    centred: Array = shares / shares.sum(1, keepdims=True) - 1 / classes
    return centred
