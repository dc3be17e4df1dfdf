"""The SVM, with C and the sigmas chosen by leaving one training subject out (Yang & Narayanan, section 7)."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from agent.arrays import Array
from agent.sensing.arrays import Indices

MARGINS = (1.0, 0.1, 0.01, 0.001, 0.0001)
SIGMAS = tuple(2.0**q for q in sorted(range(-5, 6), key=abs))  # of equals, the search keeps the first
MOST_FOLDS = 15  # more training subjects than the paper's share the inner folds


class Tuned(NamedTuple):
    inner: float  # balanced accuracy on the training subjects, each left out
    sigmas: tuple[float, ...]
    margin: float
    predictions: Indices


def tune(terms: Sequence[Array], labels: Indices, subjects: Sequence[str]) -> Tuned:
    """Predicts the other rows from (R, known) squared distances, and the first `known` rows' labels and subjects.

    The search moves along one axis of the paper's grid at a time, until none gains. With nobody to leave out, it stays
    at the start.
    """
    known = len(labels)
    folds = np.unique(subjects, return_inverse=True)[1] % MOST_FOLDS
    inner = [own for fold in np.unique(folds) if len(set(labels[~(own := folds == fold)])) > 1]
    weights = 1 / np.bincount(labels)[labels] / len(set(labels))

    def gram(point: tuple[float, ...], rows: slice) -> Array:
        exponent = sum(term[rows] / sigma**2 for term, sigma in zip(terms, point, strict=False))
        return np.exp(-np.minimum(exponent, 50))

    def predict(fitted: Array, tested: Array, classes: Indices, margin: float) -> Indices:
        with config_context(assume_finite=True):
            svm = SVC(C=margin, kernel="precomputed", class_weight="balanced").fit(fitted, classes)
            predictions: Indices = svm.predict(tested)
        return predictions

    @cache
    def score(point: tuple[float, ...]) -> float:
        kernel, right = gram(point, slice(known)), np.zeros(known, np.bool_)
        for own in inner:
            columns = kernel.compress(~own, 1)
            right[own] = predict(columns[~own], columns[own], labels[~own], point[-1]) == labels[own]
        return float(weights @ right)

    axes = [*[SIGMAS] * len(terms), MARGINS]
    point, before = tuple(axis[0] for axis in axes), None
    while point != before:
        before = point
        for i, axis in enumerate(axes):
            point = max([point, *((*point[:i], value, *point[i + 1 :]) for value in axis)], key=score)
    kernel = gram(point, slice(None))
    return Tuned(score(point), point[:-1], point[-1], predict(kernel[:known], kernel[known:], labels, point[-1]))
