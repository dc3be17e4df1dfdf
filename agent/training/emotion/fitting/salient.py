"""Fitting the patterns, and a linear classifier on the salient profiles of streams."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve

from agent.arrays import Array
from agent.errors import UserError
from agent.messages.sensing import CHANNELS
from agent.sensing.arrays import Floats
from agent.sensing.salient.profile import WINDOW, profile_of
from agent.sensing.salient.scorer import CLIP, Channel, ProfileWeights
from agent.sensing.salient.viterbi import Viterbi
from agent.training.emotion.examples.people import PersonExamples
from agent.training.emotion.examples.pieces import Run
from agent.training.emotion.fitting.calibration import groups_of
from agent.training.emotion.fitting.patterns import STATES, decode, fit_channel
from agent.training.emotion.fitting.table import Labels
from agent.training.progress import progress

PATTERNS = 30  # for each channel
PATTERN_FRAMES = 150_000
STREAM_PIECES = 12
STREAMS = 600  # at each level of noise
PENALTY = 0.02  # for each stream
OWN_SHARE = 0.7  # of a subject's mean profile, that is taken out of theirs
SHARE = 0.2  # the spread of the profile's scores, over that of the discriminant's
LEAST_GAIN = 0.05  # in accuracy over chance on left-out subjects, for the profile to count at all

Measured = tuple[Array, Floats]  # some segments' (S, K) log probabilities and (S, D + 1, D + 1) moments


def fit_channels(people: Sequence[PersonExamples], pieces: Labels, seed: int) -> list[Channel]:
    """Finds the patterns in the pieces whose class is not -1, at every level of noise."""
    runs = [
        run
        for level in range(len(people[0].runs))
        for piece in compress((piece for person in people for piece in person.runs[level]), pieces.classes >= 0)
        for run in piece
    ]
    if sum(len(run.hands) for run in runs) < 10 * STATES:
        raise UserError("nearly all the emotional motion is of walking, turning or bending: add some in one place")
    names = progress(CHANNELS, "Finding patterns")
    return [fit_channel([getattr(run, name) for run in runs], PATTERNS, seed, PATTERN_FRAMES) for name in names]


def fit_profile(
    people: Sequence[PersonExamples], pieces: Labels, channels: list[Channel], spread: float, rng: Generator
) -> tuple[ProfileWeights | None, float]:
    """Gives the classifier, unless it is no better than chance, and its balanced accuracy on left-out streams.

    `pieces` labels the people's pieces, with a class of -1 for those to leave out. `spread` is the discriminant's.
    """
    vectors, firsts = [], []
    for level in progress(range(len(people[0].runs)), "Profiling streams"):
        measured = [_measure(runs, channels) for person in people for runs in person.runs[level]]
        usable = np.flatnonzero(
            (pieces.classes >= 0) & np.array([all(len(fits) for fits, _ in one) for one in measured])
        )
        for rows in (usable[group] for group in groups_of(pieces[usable])) if len(usable) else ():
            share = pieces.weights[rows].sum() / pieces.weights[usable].sum()
            for _ in range(round(min(STREAMS * share, 3 * len(rows))) * (len(rows) >= STREAM_PIECES // 2)):
                stream = [measured[n] for n in rng.permutation(rows)[:STREAM_PIECES]]
                vectors.append(np.concatenate([_profile(parts) for parts in zip(*stream, strict=True)]))
                firsts.append(rows[0])
    labels, classes = pieces[np.array(firsts, np.int64)], int(pieces.classes.max()) + 1
    if classes < 2 or any(len(set(labels.folds[labels.classes == label])) < 2 for label in range(classes)):
        return None, 1 / classes

    centre, scale = np.mean(vectors, 0), 1 / (np.std(vectors, 0) + 1e-3)
    x = ((np.array(vectors) - centre) * scale).clip(-CLIP, CLIP)
    centred = _without_subjects(x, labels, classes)
    gram, scores = centred @ centred.T / x.shape[1], np.empty((len(x), classes))
    for fold in np.unique(labels.folds):
        scores[labels.folds == fold] = x[labels.folds == fold] @ _ridge(centred, gram, labels, labels.folds != fold)
    accuracy = float(np.mean([(scores.argmax(1)[labels.classes == label] == label).mean() for label in range(classes)]))
    if accuracy < 1 / classes + LEAST_GAIN:
        return None, accuracy
    weights = _ridge(centred, gram, labels, np.ones(len(x), np.bool_)) * (SHARE * spread / scores.std())
    return ProfileWeights(centre, scale, weights.astype(np.float32)), accuracy


def _measure(runs: list[Run], channels: list[Channel]) -> list[Measured]:
    """Measures one piece's segments, in each channel."""
    found = []
    for name, channel in zip(CHANNELS, channels, strict=True):
        decoder = Viterbi(channel.patterns)
        spans = (span for run in runs for span in decode(decoder, getattr(run, name)))
        measures = [channel.background.measure(decoder.frames(one)) for one in spans if one.end - one.start >= STATES]
        found.append((np.array([fits for fits, _ in measures]), np.array([one for _, one in measures], np.float32)))
    return found


def _profile(parts: Sequence[Measured]) -> Floats:
    fits, moments = (np.concatenate(arrays)[-WINDOW:] for arrays in zip(*parts, strict=True))
    return profile_of(fits, moments).ravel()


def _without_subjects(x: Floats, labels: Labels, classes: int) -> Floats:
    x = x.copy()
    for subject in np.unique(labels.subjects):
        own = labels.subjects == subject
        if len(set(labels.classes[own])) == classes:
            x[own] -= OWN_SHARE * np.mean([x[own & (labels.classes == label)].mean(0) for label in range(classes)], 0)
    return x


def _ridge(x: Floats, gram: Floats, labels: Labels, rows: np.ndarray) -> Floats:
    """Fits (F, C) weights to those rows, through their Gram matrix, since F is larger than their number."""
    classes = int(labels.classes.max()) + 1
    targets = np.eye(classes, dtype=np.float32)[labels.classes[rows]] - np.float32(1 / classes)
    kernel = gram[np.ix_(rows, rows)] + np.float32(PENALTY * rows.sum()) * np.eye(rows.sum(), dtype=np.float32)
    weights: Floats = x[rows].T @ solve(kernel, targets, assume_a="pos", check_finite=False) / x.shape[1]
    return weights
