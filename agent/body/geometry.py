"""Geometry on arrays whose last axis is (x, y, z)."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from agent.arrays import Array
from agent.motion import vectors

crosses = partial(vectors.on_arrays, vectors.cross)
units = partial(vectors.on_arrays, vectors.unit)


def lengths(vectors: Array) -> Array:
    found: Array = np.sqrt(np.vecdot(vectors, vectors))
    return found


def turn(first: Array, second: Array, radians: ArrayLike) -> tuple[Array, Array]:
    """Two perpendicular axes, rotated in their own plane so that the first moves towards the second."""
    cos, sin = np.cos(radians)[..., None], np.sin(radians)[..., None]
    return cos * first + sin * second, cos * second - sin * first


def smoothstep(x: ArrayLike) -> Array:
    """Rises from 0 at 0 to 1 at 1, and is level outside."""
    u = np.minimum(np.maximum(x, 0.0), 1.0)
    eased: Array = u**2 * (3 - 2 * u)
    return eased
