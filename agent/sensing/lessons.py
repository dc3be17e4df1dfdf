"""What one person has taught: labelled examples of their own motion, and the correction that follows from them."""

import msgspec
import numpy as np

from agent.arrays import Array
from agent.errors import UserError

FORMAT_VERSION = 1
EXAMPLE_S = 0.5  # one example is kept for each such stretch of motion


class _Stored(msgspec.Struct):
    format_version: int
    model: str
    examples: list[list[list[float]]]


class Lessons:
    def __init__(self, classes: int, size: int) -> None:
        self._examples = [np.empty((0, size)) for _ in range(classes)]

    def __bool__(self) -> bool:
        return any(map(len, self._examples))

    @property
    def seconds(self) -> list[float]:
        return [EXAMPLE_S * len(own) for own in self._examples]

    def add(self, label: int, examples: Array) -> None:
        self._examples[label] = np.concatenate([self._examples[label], examples])

    def correction(self, example: Array) -> Array:
        """(C,) scores that favour the class whose examples lie nearest."""
        distances = np.array(
            [np.square(example - own.mean(0)).mean() if len(own) else np.nan for own in self._examples]
        )
        return np.nan_to_num(np.nanmean(distances) - distances)

    def to_bytes(self, model: str) -> bytes:
        return msgspec.msgpack.encode(_Stored(FORMAT_VERSION, model, [own.tolist() for own in self._examples]))

    def load(self, data: bytes, model: str) -> None:
        try:
            stored = msgspec.msgpack.decode(data, type=_Stored)
        except msgspec.DecodeError as error:
            raise UserError(f"the lessons are damaged ({error}): teach this person again") from None
        if (stored.format_version, stored.model) != (FORMAT_VERSION, model):
            raise UserError("the lessons were taught to another model: teach this person again")
        self._examples = [np.reshape(own, (-1, self._examples[0].shape[1])) for own in stored.examples]
