"""The profile and the three baselines, as squared distances between R takes. The first `known` are for training.

A method gives one or more variants. Each has a name, and an (R, known) matrix for each sigma of its kernel.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from sklearn.decomposition import PCA
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import StandardScaler

from agent.arrays import Array
from agent.sensing.arrays import Floats, Indices
from agent.sensing.salient.profile import Background, Profile
from agent.training.emotion.paper.takes import Segments, frame_labels, moments, segment_labels

Variants = Iterator[tuple[str, list[Array]]]


def profile(
    takes: Sequence[Segments], known: int, background: Background, salient: Sequence[int], summed: bool
) -> Variants:
    """Eqs. 7 and 8. `summed` adds the components' distances and squares the sum, as eq. 9 does; else squares add."""
    for most in salient:
        vectors = np.array([_profile(segments, background, most) for segments in takes], np.float64)
        terms = []
        for part in np.split(vectors, [most], 2):
            total = np.sum([euclidean_distances(x, x[:known], squared=not summed) for x in part.swapaxes(0, 1)], 0)
            terms.append(_relative(np.square(total) if summed else total))
        yield f"N = {most}", terms


def _profile(segments: Segments, background: Background, most: int) -> Floats:
    whole = Profile(background, most=most, window=len(segments), share=1)
    for segment in segments:
        whole.add(segment.frames)
    return whole.vectors()


def low_level(takes: Sequence[list[Floats]], known: int) -> Variants:
    """Section 6.1: moments of the values, velocities and accelerations."""

    def functionals(runs: list[Floats]) -> Array:
        accelerations = [np.diff(run[:, run.shape[1] // 2 :], axis=0) for run in runs]
        return np.concatenate([moments(np.concatenate(parts)) for parts in (runs, accelerations)])

    yield "moments", [_standardised(map(functionals, takes), known)]


def markov(takes: Sequence[Segments], known: int) -> Variants:
    """Section 6.2: each pattern's share of the frames, and each pair's share of the steps between segments."""

    def shares(sequences: Iterable[Iterable[object]]) -> Array:
        counts = [{"": 0, **Counter(map(str, sequence))} for sequence in sequences]  # never without a column
        table: Array = DictVectorizer(sparse=False).fit(counts[:known]).transform(counts)
        table /= [[max(1, sum(one.values()))] for one in counts]
        return table

    unigrams = shares(frame_labels(segments).tolist() for segments in takes)
    bigrams = shares(pairwise(segment_labels(segments).tolist()) for segments in takes)
    if bigrams[:known].var(0).any():
        bigrams = PCA(0.9).fit(bigrams[:known]).transform(bigrams)
    yield from _each_and_both(("unigram", _between(unigrams, known)), ("bigram", _between(bigrams, known)))


def graph(takes: Sequence[Segments], known: int) -> Variants:
    """Section 6.3: statistics of the lower and upper half of each take's graph spectrum."""

    def functionals(band: Array) -> Array:
        band = band if len(band) else np.zeros((1, band.shape[1]))
        return np.concatenate([band.mean(0), np.median(band, 0), band.max(0), band.min(0)])

    signals = [np.array([segment.frames.mean(0) for segment in segments], np.float64) for segments in takes]
    scale = np.concatenate(signals[:known]).std(0) + 1e-6
    spectra = map(spectrum, (signal / scale for signal in signals), map(segment_labels, takes))
    bands = zip(*(map(functionals, np.array_split(one, 2)) for one in spectra), strict=True)
    low, high = (_standardised(band, known) for band in bands)
    yield from _each_and_both(("low band", low), ("high band", high))


def spectrum(signal: Array, patterns: Indices) -> Array:
    """Magnitudes of an (L, D) signal's graph Fourier transform, lowest frequency first.

    An edge joins segments that follow each other or share a pattern, and weighs more the more alike they are.
    """
    order = np.arange(len(signal))
    joined = (abs(order - order[:, None]) == 1) | np.equal.outer(patterns, patterns)
    weights = joined / (1 + euclidean_distances(signal, squared=True) / signal.shape[1])
    _, basis = np.linalg.eigh(np.diag(weights.sum(1)) - weights)
    magnitudes: Array = abs(basis.T @ signal) / np.sqrt(len(signal))
    return magnitudes


def _each_and_both(first: tuple[str, Array], second: tuple[str, Array]) -> Variants:
    for name, distances in (first, second, (f"{first[0]} and {second[0]}", (first[1] + second[1]) / 2)):
        yield name, [distances]


def _standardised(vectors: Iterable[Array], known: int) -> Array:
    table = np.array(list(vectors))
    return _between(StandardScaler().fit(table[:known]).transform(table), known)


def _between(vectors: Array, known: int) -> Array:
    return _relative(euclidean_distances(vectors, vectors[:known], squared=True))


def _relative(squared: Array) -> Array:
    """Divides by the median between training takes, so that one grid of sigmas suits any features."""
    pairs = squared[np.triu_indices(squared.shape[1], 1)]
    return squared / (np.median(pairs) or 1)
