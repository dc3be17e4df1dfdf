"""Quaternions and forward kinematics.

A quaternion is (x, y, z, w), of unit length. Angles are radians. Each formula is written once, on components, so
that it serves plain tuples, numba kernels and, through the array functions below it, NumPy arrays of any shape.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba.extending import register_jitable
from numpy.typing import ArrayLike, NDArray

from agent.arrays import Array
from agent.jit import Function, kernel
from agent.motion.vectors import Vector, cross, dot, middle, minus, on_arrays, unit

Indices = NDArray[np.int64]
Quaternion = tuple[float, float, float, float]

IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)
formula = cast(Callable[[Function], Function], register_jitable(error_model="numpy"))

for _function in (dot, cross, minus, middle, unit):
    formula(_function)  # from here on kernels may call them


@formula
def product(a: Any, b: Any) -> Quaternion:
    """Returns the rotation `b`, then `a`."""
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
        a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@formula
def conjugate(q: Any) -> Quaternion:
    return -q[0], -q[1], -q[2], q[3]


@formula
def turned(q: Any, v: Any) -> Vector:
    """Returns the vector `v` rotated by `q`."""
    a = cross(q, v)
    b = cross(q, a)
    return v[0] + 2 * (q[3] * a[0] + b[0]), v[1] + 2 * (q[3] * a[1] + b[1]), v[2] + 2 * (q[3] * a[2] + b[2])


@formula
def aimed(x: Any, y: Any) -> Quaternion:
    """Returns the rotation that takes +X along `x`, and +Y as near to `y` as that allows. It takes no arrays."""
    z = unit(cross(x, y))
    x = unit(x)
    y = cross(z, x)
    # Each row is the quaternion times one of its own components (Shepperd 1978); the largest is the best conditioned.
    q = (y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2])
    if q[3] < 1:
        if x[0] >= y[1] and x[0] >= z[2]:
            q = (1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1])
        elif y[1] >= z[2]:
            q = (x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2])
        else:
            q = (z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0])
    length = (dot(q, q) + q[3] * q[3]) ** 0.5
    return q[0] / length, q[1] / length, q[2] / length, q[3] / length


def multiply(a: ArrayLike, b: ArrayLike) -> Array:
    """Composes (..., 4) quaternions: the rotation `b`, then `a`."""
    return on_arrays(product, a, b)


def rotate(q: ArrayLike, v: ArrayLike) -> Array:
    """Rotates (..., 3) vectors by (..., 4) quaternions."""
    return on_arrays(turned, q, v)


@kernel
def from_euler(degrees: Array, axes: Indices) -> Array:
    """Turns (T, J, 3) angles into (T, J, 4) quaternions. `axes` (J, 3) says which axis (0 to 2) each is about.

    They compose left to right, as BVH channels do: axes (2, 0, 1) give Rz * Rx * Ry.
    """
    out = np.empty((degrees.shape[0], degrees.shape[1], 4))
    for t in range(degrees.shape[0]):
        for j in range(degrees.shape[1]):
            q = IDENTITY
            for k in range(3):
                half, axis = degrees[t, j, k] * (np.pi / 360), axes[j, k]
                if half != 0:
                    sine = np.sin(half)
                    q = product(q, (sine * (axis == 0), sine * (axis == 1), sine * (axis == 2), np.cos(half)))
            out[t, j, 0], out[t, j, 1], out[t, j, 2], out[t, j, 3] = q
    return out


@kernel
def forward(parents: Indices, offsets: Array, rotations: Array) -> tuple[Array, Array]:
    """Returns world positions (T, J, 3) and rotations (T, J, 4), from those relative to each joint's parent.

    Parents come before their children, and a root's parent is -1. Rotations need not have unit length; one of no
    length gives NaN for what hangs from it.
    """
    places, turns = np.empty(offsets.shape), np.empty(rotations.shape)
    for t in range(len(offsets)):
        for j in range(len(parents)):
            v = (offsets[t, j, 0], offsets[t, j, 1], offsets[t, j, 2])
            q = (rotations[t, j, 0], rotations[t, j, 1], rotations[t, j, 2], rotations[t, j, 3])
            scale = 1 / np.sqrt(dot(q, q) + q[3] * q[3])
            q = (q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale)
            p = parents[j]
            if p >= 0:
                above = (turns[t, p, 0], turns[t, p, 1], turns[t, p, 2], turns[t, p, 3])
                v = turned(above, v)
                v = (places[t, p, 0] + v[0], places[t, p, 1] + v[1], places[t, p, 2] + v[2])
                q = product(above, q)
            places[t, j, 0], places[t, j, 1], places[t, j, 2] = v
            turns[t, j, 0], turns[t, j, 1], turns[t, j, 2], turns[t, j, 3] = q
    return places, turns
