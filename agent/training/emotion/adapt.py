"""Fitting a model to one person from a few labelled examples."""

from dataclasses import replace

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from agent.arrays import Array
from agent.errors import UserError
from agent.sensing.model import EmotionModel
from agent.sensing.scorer import JOINED, Scorer
from agent.sensing.window import STATISTICS
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.pieces import PIECE_S, view

WEIGHT_DEVIATION, BIAS_DEVIATION = 0.4, 4.0  # the prior on how far this person is from the model
SOFTENING = 0.15  # turns one window's sharp scores into about calibrated ones
FIRST_TICK, EVERY = 10, 5


def adapt(model: EmotionModel, corpus: Corpus) -> EmotionModel:
    """Adds a logistic correction on the window's statistics, shrunk towards none. Everything else stays as it is."""
    classes = [name.casefold() for name in model.manifest.classes]
    given = [name.casefold() for name in corpus.classes]
    if sorted(given) != sorted(classes):
        raise UserError(f"adapting needs examples of exactly the model's classes: {', '.join(model.manifest.classes)}")
    inputs, offsets, labels = [], [], []
    for recording in corpus.recordings:
        scorer, ticks = Scorer(model.frame), view(recording.rows).ticks
        for block in np.split(ticks, range(FIRST_TICK, len(ticks), EVERY)) if len(ticks) else ():
            offsets.append(scorer.push(block, len(block))[-1, JOINED])
            inputs.append(np.append(scorer.statistics[:STATISTICS], 1))
            labels.append(classes.index(given[recording.label]))
    if len(set(labels)) < len(classes):
        raise UserError("one class's examples hold no movement: record it again")

    x, truth = np.array(inputs), np.eye(len(classes))[labels]
    # Windows overlap, so a piece's worth of them counts as one observation. Classes weigh the same.
    weights = truth @ (len(x) * EVERY / (10 * PIECE_S) / len(classes) / truth.sum(0))
    precision = np.r_[np.full(STATISTICS, WEIGHT_DEVIATION), BIAS_DEVIATION] ** -2

    def loss(flat: Array) -> tuple[float, Array]:
        change = flat.reshape(len(classes), -1)
        logs = log_softmax(SOFTENING * (offsets + x @ change.T), 1)
        gradient = SOFTENING * ((np.exp(logs) - truth) * weights[:, None]).T @ x + precision * change
        return -weights @ (logs * truth).sum(1) + (precision * change**2).sum() / 2, gradient.ravel()

    change = minimize(loss, np.zeros(model.frame.person.size), jac=True, method="L-BFGS-B").x
    person = (model.frame.person + change.reshape(len(classes), -1)).astype(np.float32)
    data = model.manifest.data | {"adapted_to": corpus.subjects, "adapted_recordings": len(corpus.recordings)}
    manifest = msgspec.structs.replace(model.manifest, data=data, scores={})
    return replace(model, manifest=manifest, frame=replace(model.frame, person=person))
