"""Random numbers that depend only on the seed and on what they are for, so that frames can be made in any order."""

from collections.abc import Iterator
from enum import IntEnum, auto

import numpy as np

from agent.arrays import Array


class Stream(IntEnum):
    EXCERPTS = auto()
    STROKES = auto()
    RESTS = auto()
    NODS = auto()
    GAZES = auto()
    FIXATIONS = auto()
    BLINKS = auto()


def draws(seed: int, stream: Stream, number: int) -> np.random.Generator:
    return np.random.default_rng([seed % 2**64, stream, number % 2**64])


def occasions(seed: int, stream: Stream, times: Array, every_s: float) -> Iterator[tuple[float, np.random.Generator]]:
    """The irregular events around `times`, in order: when each starts, and the random numbers of its form.

    One starts in the first two thirds of every `every_s` seconds. Each time gets its own span's, and the two before.
    """
    for number in np.unique(times[:, None] // every_s - np.arange(3)).astype(int).tolist():
        chance = draws(seed, stream, number)
        yield (number + chance.uniform(0, 2 / 3)) * every_s, chance
