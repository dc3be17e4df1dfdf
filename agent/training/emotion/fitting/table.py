"""Everyone's windows in one view and at one level of noise, as one table."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.sensing.arrays import Floats, Indices
from agent.sensing.window.discriminant import CLIP
from agent.training.emotion.examples.people import PersonExamples

Mask = NDArray[np.bool_]

MOST_FOLDS = 6
LEAST_PER_KIND = 15  # pieces


@dataclass
class Labels:
    """Labels N pieces or windows. A fold is a group of subjects if there are enough, or else a part of each class."""

    subjects: Indices  # (N,)
    classes: Indices
    kinds: Indices  # each within one class
    corpora: Indices
    folds: Indices
    weights: Array  # equal for each class in all, and shared among subjects as the root of their counts

    @classmethod
    def of_pieces(cls, people: Sequence[PersonExamples]) -> tuple[Self, bool]:
        """Labels the people's pieces in order, and says whether the folds are subjects."""
        pieces = [piece for person in people for piece in person.pieces]
        subjects = np.repeat(np.arange(len(people)), [len(person.pieces) for person in people])
        classes = np.array([piece.label for piece in pieces])
        kinds = _numbered([f"{piece.label} {piece.kind}" for piece in pieces])
        kinds = _numbered(np.where(np.bincount(kinds)[kinds] < LEAST_PER_KIND, -1 - classes, kinds))

        variety = np.array([len({piece.label for piece in person.pieces}) for person in people])
        folds = np.argsort(np.argsort(-variety, kind="stable"))[subjects] % MOST_FOLDS
        by_subject = all(len(set(folds[classes == label])) > 2 for label in set(classes))
        if not by_subject:
            for label in set(classes):
                count = (classes == label).sum()
                folds[classes == label] = np.arange(count) * min(count, 4) // count
        pairs = _numbered(subjects * (classes.max() + 1) + classes)
        weights = np.power(np.bincount(pairs)[pairs], -0.5, dtype=np.float64)
        weights /= np.bincount(classes, weights)[classes]
        return cls(subjects, classes, kinds, _numbered([piece.corpus for piece in pieces]), folds, weights), by_subject

    def balanced(self) -> Self:
        """Gives a copy in which every class weighs the same."""
        return replace(self, weights=self.weights / np.bincount(self.classes, self.weights)[self.classes])

    def __getitem__(self, rows: Indices | Mask) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass
class WindowTable:
    features: Floats  # (N, SIZE), NaN where untracked
    varied: Mask  # (N,)
    labels: Labels

    @classmethod
    def gather(cls, people: Sequence[PersonExamples], pieces: Labels, view: int, level: int) -> Self:
        samples = [person.samples[view, level] for person in people]
        firsts = np.cumsum([0, *(len(person.pieces) for person in people)])
        places = np.concatenate([first + sample.pieces for first, sample in zip(firsts, samples, strict=False)])
        labels = pieces[places]
        labels.weights /= np.bincount(places)[places]
        features = np.concatenate([sample.features for sample in samples], dtype=np.float32)
        return cls(features, np.concatenate([sample.varied for sample in samples]), labels)


def fit_scaler(features: Floats) -> Floats:
    """Gives the (2, F) means and reciprocal deviations. What was never tracked gets zeros, and so is ignored."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        mean, deviation = np.nanmean(features, 0), np.nanstd(features, 0)
    scaler: Floats = np.nan_to_num(np.stack([mean, 1 / np.maximum(deviation, 0.02)]))
    return scaler


def standardise(features: Floats, scaler: Floats) -> Floats:
    standard: Floats = np.nan_to_num((features - scaler[0]) * scaler[1]).clip(-CLIP, CLIP)
    return standard


def _numbered(values: list[str] | Indices) -> Indices:
    return np.unique(values, return_inverse=True)[1].astype(np.int64)
