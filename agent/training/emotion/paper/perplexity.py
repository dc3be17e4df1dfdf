"""Choosing the number of patterns M by the perplexity of a bigram model (Yang & Narayanan, eqs. 11-13)."""

from collections.abc import Mapping, Sequence

import numpy as np

from agent.sensing.arrays import Indices


def surprise(train: Sequence[Indices], test: Sequence[Indices], patterns: int) -> tuple[float, int]:
    """Gives the test sequences' negative log probability (eq. 12), and their length.

    Steps that training never saw back off to the labels' frequencies (Witten-Bell).
    """

    def steps(sequences: Sequence[Indices]) -> tuple[Indices, Indices]:
        return np.concatenate([np.r_[patterns, one[:-1]] for one in sequences]), np.concatenate(sequences)

    counts = np.zeros((patterns + 1, patterns))  # the last row is for a sequence's first label
    np.add.at(counts, steps(train), 1)
    counts += np.count_nonzero(counts, 1)[:, None].clip(1) * (counts.sum(0) + 1) / (counts.sum() + patterns)
    chances = (counts / counts.sum(1, keepdims=True))[steps(test)]
    return float(-np.log(chances).sum()), len(chances)


def normalised(surprises: Sequence[tuple[float, int]], patterns: int) -> float:
    total, length = np.sum(surprises, 0)
    return round(float(np.exp(total / length)) / patterns, 4)


def bend(curve: Mapping[int, float]) -> int:
    """Gives the M that lies furthest below the line between the curve's ends. The paper reads it off a plot."""
    ends = min(curve), max(curve)
    return min(curve, key=lambda m: curve[m] - np.interp(m, ends, [curve[end] for end in ends]))
