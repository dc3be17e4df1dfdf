"""Vector algebra, written on components so that it serves tuples, numba kernels and arrays. It imports no numba."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from agent.arrays import Array

Vector = tuple[float, float, float]


def dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Any, b: Any) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def minus(a: Any, b: Any) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def middle(a: Any, b: Any) -> Vector:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2


def unit(v: Any) -> Vector:
    """Returns the direction of `v`; zero where it has none."""
    length = dot(v, v) ** 0.5 + 1e-300
    return v[0] / length, v[1] / length, v[2] / length


def perpendicular(v: Vector, to: Vector) -> Vector:
    """Returns the unit vector nearest to `v` that is perpendicular to the unit vector `to`."""
    along = dot(v, to)
    return unit((v[0] - along * to[0], v[1] - along * to[1], v[2] - along * to[2]))


def mirrored(v: Vector) -> Vector:
    """Swaps left and right."""
    return 0.0 - v[0], v[1], v[2]


def rounded(v: Vector, steps: int = 1000) -> Vector:
    """Rounds to the nearest of `steps` in a unit, which by default is a position to the millimetre."""
    x, y, z = v
    return round(x * steps) / steps, round(y * steps) / steps, round(z * steps) / steps


def on_arrays(function: Callable[..., Any], *arguments: ArrayLike) -> Array:
    """Applies a function of vectors or quaternions, which returns one, along the last axis of its arguments."""
    arrays = [np.asarray(argument, np.float64) for argument in arguments]
    parts = function(*(array.transpose(-1, *range(array.ndim - 1)) for array in arrays))
    return np.stack(parts, axis=-1)
