"""The training examples: recordings cut into pieces of a few seconds, as trackers of each level of jitter give them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.errors import UserError
from agent.sensing.dynamics import TICK, TICK_FRAMES, Dynamics
from agent.sensing.features import Floats
from agent.sensing.front import Front
from agent.sensing.gate import BROKEN
from agent.training.emotion.corpus import Corpus

Indices = NDArray[np.int64]

PIECE_S = 4.5
MOST_FOLDS = 6
LEAST_PER_KIND = 15


class Run(NamedTuple):
    """Unbroken motion, as the live stages describe it."""

    hands: Floats
    head: Floats


class View(NamedTuple):
    """One piece, through the live stages that need no model."""

    ticks: Floats
    runs: list[Run]


def view(rows: Array, dynamics: Dynamics | None = None) -> View:
    """With `dynamics`, the piece follows on from earlier ones."""
    dynamics, ticks = dynamics or Dynamics(), [np.empty((0, TICK), np.float32)]
    runs: list[list[Run]] = [[]]
    for stretch in Front().push(rows):
        ticks.append(dynamics.push(stretch.body)[0])
        runs[-1].append(Run(stretch.hands, stretch.head))
        if stretch.events & BROKEN:
            runs.append([])
    joined = (Run(*map(np.concatenate, zip(*parts, strict=True))) for parts in runs if parts)
    return View(np.concatenate(ticks), [run for run in joined if len(run.hands)])


@dataclass
class Pieces:
    """P pieces. A fold is a subject where there are enough of them, and else a part of each class."""

    rows: list[Array]
    clean: list[View]  # of each as it is
    subjects: Indices  # (P,)
    labels: Indices  # (P,)
    kinds: Indices  # (P,)
    folds: Indices  # (P,)
    weights: Array  # (P,): equal for each class in all, and shared among subjects as the root of their counts
    by_subject: bool

    @classmethod
    def cut(cls, corpus: Corpus) -> "Pieces":
        parts = [
            (rows, clean, recording)
            for recording in corpus.recordings
            for rows in np.array_split(recording.rows, max(1, round(recording.seconds / PIECE_S - 0.2)))
            if len((clean := view(rows)).ticks) * TICK_FRAMES >= 24
        ]
        labels = np.array([recording.label for *_, recording in parts], np.int64)
        if len(corpus.classes) < 2:
            raise UserError("training needs two labels or more")
        for label, name in enumerate(corpus.classes):
            if (labels == label).sum() < 2:
                raise UserError(f"too little motion is labelled {name}: give two clips, or ten seconds, or more")
        subjects = _numbered([recording.subject for *_, recording in parts])
        kinds = _numbered([f"{recording.label} {recording.kind}" for *_, recording in parts])
        kinds = _numbered(np.where(np.bincount(kinds)[kinds] < LEAST_PER_KIND, -1 - labels, kinds))

        folds = subjects % MOST_FOLDS
        by_subject = all(len(set(folds[labels == label])) > 2 for label in set(labels))
        if not by_subject:
            for label in set(labels):
                count = (labels == label).sum()
                folds[labels == label] = np.arange(count) * min(count, 4) // count
        pairs = _numbered(subjects * len(corpus.classes) + labels)
        weights = np.bincount(pairs)[pairs] ** -0.5
        weights /= np.bincount(labels, weights)[labels]
        motions, views = [part[0] for part in parts], [part[1] for part in parts]
        return cls(motions, views, subjects, labels, kinds, folds, weights / weights.mean(), by_subject)

    @property
    def kind_classes(self) -> Indices:
        classes: Indices = self.labels[np.unique(self.kinds, return_index=True)[1]]
        return classes

    def streams(self, rng: np.random.Generator, most: int) -> Iterator[Indices]:
        """About `most` pieces, joined in streams of one subject and class, from one clip to over a minute long."""
        groups = _numbered((self.subjects * MOST_FOLDS + self.folds) * (self.labels.max() + 1) + self.labels)
        for group in range(groups.max() + 1):
            left = rng.permutation(np.flatnonzero(groups == group))
            left = left[: max(2, len(left) * most // len(groups))]
            while len(left):
                length = rng.choice([1, 2, 3, 8, 16], p=[0.4, 0.2, 0.2, 0.12, 0.08])
                yield left[:length]
                left = left[length:]


def _numbered(values: list[str] | Indices) -> Indices:
    return np.unique(values, return_inverse=True)[1].astype(np.int64)
