"""Chooses the probability at which each label appears, for its precision on people who were left out."""

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from agent.arrays import Array
from agent.sensing.arrays import Indices
from agent.sensing.evidence.label import NEVER, with_few_classes
from agent.sensing.evidence.pool import confidence
from agent.sensing.manifest import EmotionManifest
from agent.sensing.window.scorer import class_log_odds
from agent.training.emotion.examples.pieces import PIECE_S
from agent.training.emotion.fitting.calibration import groups_of
from agent.training.emotion.fitting.table import Labels

PRECISION, STRICT_PRECISION = 0.8, 0.85
LEAST_RECALL = 0.05  # a class that is shown more seldom than this is right by luck
# A few people cannot show that lower thresholds are safe. A quiet class needs more, because someone who is quiet by
# habit looks like it all the time. So does `neutral`, because any unfamiliar motion closes the gates.
LEAST_THRESHOLD, LEAST_QUIET_THRESHOLD, LEAST_NEUTRAL_THRESHOLD = 0.65, 0.8, 0.9
STREAM_PIECES = (3, 6)
STREAMS = 2000  # of each class
EVERYDAY = -1  # in place of a class, for neutral motion that is not calm talk


def choose_thresholds(
    votes: Array, labels: Labels, manifest: EmotionManifest, is_strict: bool, rng: Generator
) -> Array:
    """Gives the (C,) lowest thresholds that are precise enough, from the (N, W) votes of left-out windows.

    A few people give a noisy estimate of one emotion's precision, so it is averaged with that of all emotions. With
    `is_strict`, each must reach a higher precision on its own. A class with no such threshold gets NEVER.
    """
    probabilities, truths = _draw_streams(votes, labels, manifest, rng)
    classes = len(manifest.classes)
    is_emotion = np.arange(classes) != manifest.neutral
    is_neutral_stream = ~np.isin(truths, np.flatnonzero(is_emotion))
    # Neutral motion weighs as much as one emotion, whether there is one sort of it or two.
    weights = np.where(is_neutral_stream, STREAMS / max(1, is_neutral_stream.sum()), 1)[:, None].repeat(classes, 1)
    if manifest.calm_competes:  # everyday motion is too easy to vouch for `neutral`
        weights[:, manifest.neutral] = truths != EVERYDAY
    if manifest.neutral is not None:
        truths[is_neutral_stream] = manifest.neutral

    candidates = np.arange(with_few_classes(LEAST_THRESHOLD, classes), 0.995, 0.01).round(2)
    shown = (probabilities >= candidates[:, None, None]) * weights  # (candidates, streams, C)
    right, claimed = (shown * np.eye(classes)[truths]).sum(1), shown.sum(1) + 1e-9
    precision = right / claimed
    if not is_strict:
        overall = right[:, is_emotion].sum(1) / claimed[:, is_emotion].sum(1)
        precision[:, is_emotion] = (precision[:, is_emotion] + overall[:, None]) / 2
    passes = (precision >= (STRICT_PRECISION if is_strict else PRECISION)) & (right >= LEAST_RECALL * STREAMS)
    is_quiet = [activation < 0 for activation, _ in manifest.classes.values()]
    least = np.select([~is_emotion, is_quiet], [LEAST_NEUTRAL_THRESHOLD, LEAST_QUIET_THRESHOLD])
    passes &= candidates[:, None] >= least
    return np.where(passes.any(0), candidates[passes.argmax(0)], NEVER)


def _draw_streams(votes: Array, labels: Labels, manifest: EmotionManifest, rng: Generator) -> tuple[Array, Indices]:
    """Gives the (S, C) probabilities of streams of one person's windows of one class, and their true classes."""
    emotions = [n for n in range(len(manifest.classes)) if n != manifest.neutral]
    gates = 0 if manifest.neutral is None else len(emotions)
    truth_of = dict(enumerate([*emotions, manifest.neutral])) | {-1: EVERYDAY}
    scores, truths = [], []
    for label in np.unique(labels.classes).tolist():
        own = np.flatnonzero(labels.classes == label)
        groups = [own[rows] for rows in groups_of(labels[own])]
        pieces = np.square([labels.weights[rows].sum() for rows in groups])  # a weight goes as the root of the count
        for length in STREAM_PIECES:
            trust = confidence(PIECE_S * length, manifest.half_s)
            counts = rng.multinomial(STREAMS // len(STREAM_PIECES), pieces / pieces.sum())
            for rows, count in zip(groups, counts, strict=True):
                means = votes[rng.choice(rows, (count, length))].mean(1).tolist()
                scores += [class_log_odds(mean, trust, gates, manifest.neutral) for mean in means]
                truths += [truth_of[label]] * count
    return softmax(scores, 1), np.array(truths)
