"""Fits the gates: a logistic regression of each emotion against the neutral motion that resembles it."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from agent.arrays import Array
from agent.sensing.arrays import Floats, Indices
from agent.sensing.window.features import BURSTS_AT, ENERGY_AT, PEAK_AT, SIZE, columns
from agent.sensing.window.scorer import SOFTNESS
from agent.sensing.window.ticks import ENERGIES, GROUP_COUNT
from agent.training.emotion.fitting.table import Labels, Mask

PENALTY = 0.1
RESEMBLANCE_FLOOR = 0.1  # the weight of neutral motion that does not resemble the emotion at all
CORPUS_POWER = 0.4  # a corpus weighs as this power of its share, so that a small one still counts
STEPS = 12
SHARPNESS = 3.0  # undoes the flattening that the penalty gives the log odds
# Where corpora are joined, a gate takes anything unfamiliar for the neutral corpora's, so a quiet emotion's gate
# is opened by a margin. Busy hands look agitated, and wrongly calming someone is the worst error: that gate is closed.
QUIET_MARGIN, ALARMING_MARGIN = 1.2, -0.8

# Posture tells who sits and on what rig, and the fastest band tells the frame rate. Both give a corpus away.
_FASTEST = [at + ENERGIES - GROUP_COUNT + np.arange(GROUP_COUNT) for at in (ENERGY_AT, BURSTS_AT, PEAK_AT)]
_USED = np.setdiff1d(np.arange(SIZE), np.concatenate([columns(["posture"]), *_FASTEST]))


def fit_gates(
    x: Floats, used: Indices, labels: Labels, neutral: Mask, scores: Array, places: list[tuple[float, float]]
) -> Floats:
    """Fits (F + 1, E) weights to (N, F) standardised features, which are the columns `used`, and (N, E) scores."""
    allowed = np.r_[np.isin(used, _USED), True]
    x = np.c_[x, np.ones(len(x), np.float32)][:, allowed]
    resemblance = (scores + 1 / scores.shape[1]).clip(0) ** (1 / SOFTNESS)
    resemblance = resemblance / resemblance.sum(1, keepdims=True) + RESEMBLANCE_FLOOR
    gates = np.zeros((len(allowed), scores.shape[1]), np.float32)
    for emotion in range(scores.shape[1]):
        own = ~neutral & (labels.classes == emotion)
        weights = _by_corpus(labels.weights * own, labels.corpora)
        weights += _by_corpus(labels.weights * neutral * resemblance[:, emotion], labels.corpora)
        rows = own | neutral
        gates[allowed, emotion] = logistic(x[rows], own[rows], (weights[rows] / 2).astype(np.float32))
    if len(set(labels.corpora.tolist())) > 1:
        gates[-1] += [_margin(*place) for place in places]
    return np.float32(SHARPNESS) * gates


def _margin(activation: float, valence: float) -> float:
    if activation <= 0:
        return QUIET_MARGIN
    return 0.0 if valence >= 0 else ALARMING_MARGIN


def _by_corpus(weights: Array, corpora: Indices) -> Array:
    weights = weights * (np.bincount(corpora, weights)[corpora] + 1e-12) ** (CORPUS_POWER - 1)
    shares: Array = weights / (weights.sum() + 1e-12)
    return shares


def logistic(x: Floats, truth: Mask, weights: Floats) -> Floats:
    """Uses Newton's method with the curvature fixed at its greatest, which is never unstable."""
    scaled = x * np.sqrt(weights[:, None] / 4)
    curvature = cho_factor(scaled.T @ scaled + np.float32(PENALTY) * np.eye(x.shape[1], dtype=np.float32))
    fitted = np.zeros(x.shape[1], np.float32)
    for _ in range(STEPS):
        fitted -= cho_solve(curvature, (weights * (expit(x @ fitted) - truth)) @ x + PENALTY * fitted)
    return fitted
