"""What the frame-level models learn from, at one level of jitter."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from agent.sensing.dynamics import TICK, Dynamics
from agent.sensing.features import Floats
from agent.sensing.scorer import CLIP
from agent.sensing.window import INPUTS, STATISTICS, WINDOW_TICKS, describe, noise, stillness, summarise
from agent.training.emotion.augment import vary
from agent.training.emotion.pieces import Indices, Pieces, view

SAMPLED_TICKS = 22

Views = Iterator[tuple[int, Floats]]  # piece numbers and ticks


def opening_views(pieces: Pieces, count: int, jitter_m: float, rng: np.random.Generator) -> Views:
    """Each piece `count` times, as the first seconds of a new subject. One clean view is the piece as it is."""
    for n in range(count):
        for i, rows in enumerate(pieces.rows):
            yield i, (view(vary(rows, rng, jitter_m)) if jitter_m or n else pieces.clean[i]).ticks


def running_views(pieces: Pieces, count: int, jitter_m: float, rng: np.random.Generator) -> Views:
    """Each piece `count` times, as a full window in the midst of more of its subject, fold and kind."""
    groups = np.unique(np.c_[pieces.subjects, pieces.folds, pieces.kinds], axis=0, return_inverse=True)[1].ravel()
    for n, group in product(range(count), range(groups.max() + 1)):
        order = rng.permutation(np.flatnonzero(groups == group)).tolist()
        dynamics, earlier = Dynamics(), np.empty((0, TICK), np.float32)
        for place, i in enumerate([order[-1], *order]):
            if place % 4 == 0:
                seed = rng.integers(2**32)  # the same body and tracker for a while
            rows = vary(pieces.rows[i], np.random.default_rng(seed), jitter_m) if jitter_m or n else pieces.rows[i]
            ticks = view(rows, dynamics).ticks
            if place:
                yield i, np.r_[earlier, ticks[: round(len(ticks) * rng.uniform(0.6, 1))]][-WINDOW_TICKS:]
            earlier = ticks


@dataclass
class Examples:
    """N views of pieces. Each gives the statistics of the whole and of a random part, and ticks spread over it."""

    pieces: Indices  # (N,)
    statistics: Floats  # (N, 2, STATISTICS)
    inputs: NDArray[np.float16]  # (N, SAMPLED_TICKS, INPUTS)
    noise: Floats  # (N,)
    stillness: Floats  # (N,)

    @classmethod
    def gather(cls, views: Iterable[tuple[int, Floats]], rng: np.random.Generator) -> "Examples":
        """From each view's piece number and ticks."""
        pieces, statistics, inputs = [], [], []
        for piece, ticks in views:
            if len(ticks) < 3:
                continue
            both, sampled = np.empty((2, STATISTICS), np.float32), np.empty((SAMPLED_TICKS, INPUTS), np.float32)
            for out, length in zip(both, (WINDOW_TICKS, int(rng.integers(12, 40))), strict=True):
                start = rng.integers(max(1, len(ticks) - length + 1))
                summarise(ticks[start : start + length], out)
            places = (np.arange(SAMPLED_TICKS) + rng.random()) * len(ticks) / SAMPLED_TICKS
            describe(ticks[places.astype(int)], sampled)
            pieces.append(piece)
            statistics.append(both)
            inputs.append(sampled.astype(np.float16))
        levels, still = (np.array([f(both[0]) for both in statistics], np.float32) for f in (noise, stillness))
        return cls(np.array(pieces), np.array(statistics), np.array(inputs), levels, still)

    def resting(self, pieces: Pieces, left_out: int) -> Floats:
        """(C,) scores from the classes' shares of the stillest examples, about as sharp as the models'."""
        weights = self.stillness**2 * (pieces.weights * (pieces.folds != left_out))[self.pieces]
        shares = np.bincount(pieces.labels[self.pieces], weights) + 3
        return np.array(2 * np.log(shares / shares.sum()), np.float32)

    def scaler(self) -> Floats:
        """(2, STATISTICS + INPUTS): mean and 1 / deviation. What was never tracked gets zeros, and so is ignored."""
        parts = self.statistics.reshape(-1, STATISTICS), self.inputs[:, ::4].reshape(-1, INPUTS).astype(np.float32)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            mean, deviation = (np.concatenate([f(part, axis=0) for part in parts]) for f in (np.nanmean, np.nanstd))
        scaler: Floats = np.nan_to_num(np.stack([mean, 1 / np.maximum(deviation, 0.02)]))
        return scaler

    def standardise(self, scaler: Floats) -> None:
        for values, columns in ((self.statistics, slice(STATISTICS)), (self.inputs, slice(STATISTICS, None))):
            values[:] = np.nan_to_num((values - scaler[0, columns]) * scaler[1, columns]).clip(-CLIP, CLIP)
