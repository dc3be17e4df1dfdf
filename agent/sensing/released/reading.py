"""Makes the scorers from the arrays as format 1 names them."""

import numpy as np

from agent.sensing.evidence.label import LabelRule, with_few_classes
from agent.sensing.manifest import EmotionManifest
from agent.sensing.released.network import INPUTS, NetworkModel
from agent.sensing.released.svm import Svm
from agent.sensing.stored import Scorers, Stored
from agent.sensing.window.discriminant import Discriminant
from agent.sensing.window.features import columns

THRESHOLD, HYSTERESIS, SETTLE_S = 0.66, 0.1, 1.5  # of the label, which asked for no movement


def read_scorers(stored: Stored, manifest: EmotionManifest, profile_size: int) -> Scorers:
    classes = len(manifest.classes)
    thresholds = np.full((1, 1, classes), with_few_classes(THRESHOLD, classes), np.float32)
    rule = LabelRule(thresholds, [SETTLE_S] * classes, HYSTERESIS)
    return Scorers(_read_network(stored, manifest), _read_svm(stored, classes, profile_size), rule, skips_moving=False)


def _read_network(stored: Stored, manifest: EmotionManifest) -> NetworkModel:
    classes, size = len(manifest.classes), len(columns(manifest.features))
    levels, kinds = stored.levels("frame.levels", range(1, 65)), stored.kinds("frame.kinds", classes)
    scalers = stored.floats("frame.scalers", 2, len(levels), 2, size + INPUTS)
    of_kinds = stored.floats("frame.discriminant", 2, len(levels), len(kinds), size + 1)
    of_person = np.broadcast_to(stored.floats("frame.person", classes, size + 1), (2, len(levels), classes, size + 1))
    weights = np.concatenate([of_kinds, of_person], 2).swapaxes(2, 3)
    hidden = stored.floats("frame.hidden", INPUTS + 1, range(1, 8193))
    return NetworkModel(
        Discriminant(
            list(manifest.features), levels[None], scalers[None, ..., :size].copy(), weights[None].copy(), kinds
        ),
        scalers[..., size:],
        hidden,
        stored.floats("frame.output", classes, 2 * hidden.shape[1] + 1),
        stored.floats("frame.resting", classes),
        stored.floats("frame.gains", len(levels), 4),
    )


def _read_svm(stored: Stored, classes: int, size: int) -> Svm:
    support = stored.floats("svm.support", range(1, 4097), range(1 << 20))
    return Svm(
        stored.floats("svm.centre", size),
        stored.floats("svm.projection", len(support), size),
        support,
        stored.floats("svm.coefficients", classes, support.shape[1]),
        stored.floats("svm.intercepts", classes),
    )
