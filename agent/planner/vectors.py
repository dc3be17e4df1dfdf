"""Arithmetic on single vectors, for which NumPy's arrays are several times too slow."""

import math

from agent.messages.gestures import Vector


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def unit(vector: Vector) -> Vector:
    x, y, z = vector
    length = math.hypot(x, y, z) or 1.0
    return x / length, y / length, z / length


def perpendicular(vector: Vector, to: Vector) -> Vector:
    """The unit vector nearest to `vector` that is perpendicular to the unit vector `to`."""
    along = dot(vector, to)
    return unit((vector[0] - along * to[0], vector[1] - along * to[1], vector[2] - along * to[2]))


def mirrored(vector: Vector) -> Vector:
    """Left for right."""
    return 0.0 - vector[0], vector[1], vector[2]


def rounded(vector: Vector, steps: int = 1000) -> Vector:
    """To the nearest of `steps` in a unit: a position to the millimetre, by default."""
    x, y, z = vector
    return round(x * steps) / steps, round(y * steps) / steps, round(z * steps) / steps
