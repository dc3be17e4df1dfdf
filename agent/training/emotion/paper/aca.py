"""Aligned cluster analysis (Zhou, De la Torre & Hodgins): kernel k-means over the segments of one sequence.

Segments are compared by the dynamic time alignment kernel. The clusters mean nothing outside their own sequence.
"""

from itertools import pairwise

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics.pairwise import euclidean_distances

from agent.jit import kernel
from agent.sensing.arrays import Floats, Indices
from agent.sensing.salient.viterbi import MAX_SEGMENT
from agent.training.emotion.fitting.patterns import STATES
from agent.training.emotion.paper.takes import SegmentFrames, Segments

BLOCK = 5  # frames, averaged into one: time and memory grow with the square of the length
SHORTEST, FIRST, LONGEST = STATES // BLOCK, 8, MAX_SEGMENT // BLOCK  # a segment's blocks
MOST_FRAMES = 15_000  # a longer run is cut into parts
NEIGHBOURS = 0.1  # the share of nearest blocks whose mean distance is the kernel's width
ROUNDS = 10


def segment(runs: list[Floats], clusters: int) -> Segments:
    parts = (part for run in runs for part in np.array_split(run, len(run) // MOST_FRAMES + 1))
    return [one for part in parts for one in _segment(part, clusters)]


def _segment(run: Floats, clusters: int) -> Segments:
    count = len(run) // BLOCK
    blocks = (run[: count * BLOCK] - run.mean(0)).reshape(count, BLOCK, -1).mean(1) / (run.std(0) + 1e-3)
    distances = euclidean_distances(blocks)
    width = np.sort(distances)[:, 1 : 2 + int(NEIGHBOURS * count)].mean() + 1e-6
    similarity = np.exp(-np.minimum(0.5 * np.square(distances / width), 50)).astype(np.float32)

    bounds = np.linspace(0, count, max(1, count // FIRST) + 1).astype(np.int64)
    labels = np.zeros(len(bounds) - 1, np.int64)
    # A segment alone in its cluster is at no distance from it, and would never move.
    if (clusters := min(clusters, len(labels) // 3)) > 1:
        labels = AgglomerativeClustering(clusters).fit_predict([blocks[a:b].mean(0) for a, b in pairwise(bounds)])
    for _ in range(ROUNDS):
        before, (bounds, labels) = (bounds, labels), improve(similarity, bounds, labels)
        if all(map(np.array_equal, before, (bounds, labels))):
            break
    return list(map(SegmentFrames, labels.tolist(), np.split(run, BLOCK * bounds[1:-1])))


def improve(similarity: Floats, bounds: Indices, labels: Indices) -> tuple[Indices, Indices]:
    """The segments and clusters with the least summed distance to the present clusters' means."""
    count, starts, lengths = len(similarity), bounds[:-1], np.diff(bounds)
    distances = []
    for label in np.unique(labels):
        own = np.flatnonzero(labels == label)
        cross = np.mean([alignments(similarity[bounds[s] : bounds[s + 1]], LONGEST) for s in own], 0)
        distances.append(1 - 2 * cross + cross[lengths[own], starts[own]].mean())
    nearest, costs = np.argmin(distances, 0), np.min(distances, 0)

    totals, steps = np.r_[0, np.full(count, np.inf)], np.zeros(count + 1, np.int64)
    for end in range(SHORTEST, count + 1):
        tried = np.arange(SHORTEST, min(LONGEST, end) + 1)
        options = totals[end - tried] + costs[tried, end - tried]
        totals[end], steps[end] = options.min(), tried[options.argmin()]
    ends = [count]
    while ends[-1]:
        ends.append(ends[-1] - steps[ends[-1]])
    bounds = np.array(ends[::-1])
    return bounds, nearest[np.diff(bounds), bounds[:-1]]


@kernel
def alignments(similarity: Floats, longest: int) -> Floats:
    """From one segment's (L, T) similarities to every block: its alignment kernel with each [length, start] stretch.

    A warping path collects each similarity once for each of the two sides that it advances.
    """
    size, count = similarity.shape
    old = np.full((longest + 1, count), -np.inf, np.float32)
    new = old.copy()
    old[0] = 0
    for j in range(size):
        for n in range(1, min(longest, count) + 1):
            gains, neither, theirs, ours, out = similarity[j, n - 1 :], old[n - 1], old[n], new[n - 1], new[n]
            for i in range(len(gains)):
                both, one = neither[i] + gains[i], theirs[i] if theirs[i] > ours[i] else ours[i]
                out[i] = gains[i] + (both if both > one else one)
        old[0] = -np.inf
        old, new = new, old
    for n in range(longest + 1):
        for i in range(count):
            old[n, i] /= size + n
    return old
