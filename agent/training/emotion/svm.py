"""The kernel SVM on salient profiles (Yang & Narayanan, eq. 9, with squared distances)."""

from collections.abc import Iterable, Iterator

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.utils.extmath import randomized_svd

from agent.arrays import Array
from agent.sensing.features import Floats
from agent.sensing.model import Channel
from agent.sensing.profile import MOST_SALIENT, Svm
from agent.sensing.segmenter import Segmenter, joint_profile
from agent.training.emotion.pieces import Indices, View

RANK = 64
PROBABILITY_SIGMA = 4.0  # times the covariances': the probabilities mostly tell who it is, and how they sit
MARGIN = 1.0


def profiles(stream: Iterable[View], hands: Channel, head: Channel) -> Iterator[Floats]:
    """The live profile at the last frame of each piece of a stream."""
    segmenters = Segmenter(hands), Segmenter(head)
    for piece in stream:
        for run in piece.runs:
            for segmenter, features in zip(segmenters, run, strict=True):
                segmenter.finish()
                segmenter.push(features)
        yield joint_profile(*segmenters)


def fit_projection(vectors: Floats, channels: Iterable[Channel], seed: int) -> tuple[Floats, Floats]:
    """Centre and principal directions. The sigmas follow each term's spread, so that the channels weigh the same."""
    blocks = []
    for c, channel in enumerate(channels):
        components, size = channel.background.means.shape
        blocks.append(np.tile(2 * c + (np.arange(MOST_SALIENT + size * (size + 1) // 2) >= MOST_SALIENT), components))
    block = np.concatenate(blocks)
    centre = vectors.mean(0)
    scale = (4 * np.bincount(block, vectors.var(0) + 1e-6)[block]) ** -0.5 / np.where(block % 2, 1, PROBABILITY_SIGMA)
    _, _, directions = randomized_svd((vectors - centre) * scale, min(RANK, len(vectors)), random_state=seed)
    return centre, (directions * scale).astype(np.float32)


def fit_svm(vectors: Floats, labels: Indices, weights: Array, centre: Floats, projection: Floats) -> Svm:
    points = (vectors - centre) @ projection.T
    gram, classes = rbf_kernel(points, gamma=1), labels.max() + 1
    coefficients, intercepts = np.zeros((classes, len(points)), np.float32), np.zeros(classes, np.float32)
    for label in range(classes):
        own = labels == label
        balanced = weights / np.bincount(own, weights)[own.astype(int)] * len(points) / 2
        fit = SVC(C=MARGIN, kernel="precomputed").fit(gram, own, balanced)
        coefficients[label, fit.support_], intercepts[label] = fit.dual_coef_[0], fit.intercept_[0]
    used = coefficients.any(0)
    return Svm(centre, projection, points[used].T.copy(), np.ascontiguousarray(coefficients[:, used]), intercepts)
