"""A model's stored arrays, checked as they are read, because compiled code trusts every shape and index."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from agent import models
from agent.sensing.arrays import Floats, Indices
from agent.sensing.evidence.label import LabelRule
from agent.sensing.salient.profile import Background
from agent.sensing.salient.scorer import Channel, Classifier
from agent.sensing.salient.viterbi import Patterns
from agent.sensing.window.scorer import WindowScorer

MOST_KINDS = 1024


class Scorers(NamedTuple):
    """The parts in which the formats of a model differ. Each format has one function that reads them."""

    window: WindowScorer
    classifier: Classifier | None  # of the salient profile
    label_rule: LabelRule
    skips_moving: bool  # whether whole-body movement is kept out of the evidence


class Stored:
    """Each method raises KeyError or ValueError for an array that is missing or wrong."""

    def __init__(self, arrays: models.Arrays) -> None:
        self.arrays = arrays

    def floats(self, name: str, *shape: int | range) -> Floats:
        """Each entry of `shape` is a length, or the lengths that are allowed."""
        array = self.arrays[name]
        if array.dtype.kind not in "fi" or not (abs(array) < 1e9).all():
            raise ValueError(f"{name} holds something other than ordinary numbers")
        allowed = [length if isinstance(length, range) else [length] for length in shape]
        if array.ndim != len(shape) or any(n not in lengths for n, lengths in zip(array.shape, allowed, strict=True)):
            raise ValueError(f"{name} has shape {array.shape} where {shape} is needed")
        return np.ascontiguousarray(array, np.float32)

    def kinds(self, name: str, classes: int) -> Indices:
        kinds = self.floats(name, range(1, MOST_KINDS + 1))
        if set(kinds.tolist()) != set(range(classes)):
            raise ValueError(f"{name} does not match the classes")
        return kinds.astype(np.int64)

    def levels(self, name: str, *shape: int | range) -> Floats:
        levels = self.floats(name, *shape)
        if (np.diff(levels) <= 0).any():
            raise ValueError(f"{name} does not rise")
        return levels

    def channel(self, name: str, size: int) -> Channel:
        stay = self.floats(f"{name}.patterns.stay", range(2, 51), range(1, 501))
        weights = self.floats(f"{name}.background.weights", range(1, 257))
        means, variances = (
            self.floats(f"{name}.patterns.{part}", *stay.shape, size) for part in ("means", "variances")
        )
        patterns = Patterns(means, variances, stay, self.floats(f"{name}.patterns.prior", stay.shape[1]))
        parts = (self.floats(f"{name}.background.{part}", len(weights), size) for part in ("means", "variances"))
        background = Background(weights, *parts)
        if any((x <= 1e-12).any() for x in (variances, stay, 1 - stay, patterns.prior, background.variances, weights)):
            raise ValueError("a variance or probability is out of range")
        return Channel(patterns, background)


def flatten(prefix: str, value: Any) -> models.Arrays:
    """Gives the arrays in a dataclass and in those within it, by their dotted names."""
    if isinstance(value, np.ndarray):
        return {prefix: value}
    if not dataclasses.is_dataclass(value):
        return {}
    parts = (flatten(f"{prefix}.{field.name}", getattr(value, field.name)) for field in dataclasses.fields(value))
    return {name: array for part in parts for name, array in part.items()}
