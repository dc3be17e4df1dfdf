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
    """Rotates two perpendicular axes in their own plane, so that the first moves towards the second."""
    cos, sin = np.cos(radians)[..., None], np.sin(radians)[..., None]
    return cos * first + sin * second, cos * second - sin * first


def arc(start: Array, end: Array) -> Array:
    """Returns the (..., 4) shortest rotation from one direction to another."""
    start, end = units(start), units(end)
    rotation = np.concatenate([crosses(start, end), 1 + 1e-9 + np.vecdot(start, end)[..., None]], -1)
    rotation /= lengths(rotation)[..., None]
    return rotation


def minimum_jerk(x: Array) -> Array:
    """Rises as `smoothstep` does, and with no acceleration at either end, as people's reaches have none."""
    u = x.clip(0, 1)
    eased: Array = u**3 * (10 - 15 * u + 6 * u**2)
    return eased


def smoothstep(x: ArrayLike) -> Array:
    """Rises from 0 at 0 to 1 at 1, and is level outside."""
    u = np.minimum(np.maximum(x, 0.0), 1.0)
    eased: Array = u**2 * (3 - 2 * u)
    return eased


def held(times: Array, start: float, end: float, onset_s: float, fade_s: float) -> Array:
    """Rises to 1 after `start`, and falls to 0 after `end`."""
    return smoothstep((times - start) / onset_s) * (1 - smoothstep((times - end) / fade_s))
