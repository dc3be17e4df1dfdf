"""Random numbers that depend only on the seed and on what they are for, so that frames can be made in any order."""

import zlib
from collections.abc import Iterator
from enum import IntEnum, auto

import numpy as np

from agent.arrays import Array


class Stream(IntEnum):
    EXCERPTS = auto()
    HANDS = auto()
    NODS = auto()
    GAZES = auto()
    FIXATIONS = auto()
    BLINKS = auto()


def seed_of(*values: object) -> int:
    """Returns a seed that is the same for the same text and numbers, in any process."""
    return zlib.crc32(ascii(values).encode())


def generator(seed: int, stream: Stream, number: int) -> np.random.Generator:
    return np.random.default_rng([seed % 2**64, stream, number % 2**64])


def events(seed: int, stream: Stream, times: Array, every_s: float) -> Iterator[tuple[float, np.random.Generator]]:
    """Yields the irregular events around `times`, in order: when each starts, and a generator for its form.

    One starts in the first two thirds of every `every_s` seconds. For each time, the two spans before are included.
    """
    for number in np.unique(times[:, None] // every_s - np.arange(3)).astype(int).tolist():
        rng = generator(seed, stream, number)
        yield (number + rng.uniform(0, 2 / 3)) * every_s, rng
