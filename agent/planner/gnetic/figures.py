"""The figure that a rule's segments trace, before it has a size or a place."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from agent.messages.gestures import Vector
from agent.planner.gnetic.vocabulary import Step, step

Moves = tuple[bool, bool, bool]  # whether a figure moves along each axis


class Figure(NamedTuple):
    steps: tuple[Step, ...]
    directions: tuple[str, ...]  # each segment's first word
    moves: Moves
    points: list[Vector]


def trace(segments: str, curved: bool) -> Figure:
    """Returns the figure of `segments`, which are words parted by spaces, such as "up/left down/left"."""
    steps = tuple(map(step, segments.split()))
    x, y, z = (any(step[axis] for step in steps) for axis in range(3))
    directions = tuple(segment.partition("/")[0] for segment in segments.split())
    return Figure(steps, directions, (x, y, z), _points(steps, curved and len(steps) > 1))


def _points(steps: Sequence[Step], curved: bool) -> list[Vector]:
    """Returns points that fill -0.5..0.5 on each axis that moves. A curve turns its corners on quarter ellipses."""
    corners: list[Vector] = [(0.0, 0.0, 0.0)]
    if not steps:
        return corners
    for dx, dy, dz in steps:
        x, y, z = corners[-1]
        corners.append((x + dx, y + dy, z + dz))
    axes = [(min(axis), max(axis)) for axis in zip(*corners, strict=True)]
    (x0, wide), (y0, high), (z0, deep) = [((low + top) / 2, max(top - low, 1)) for low, top in axes]
    corners = [((x - x0) / wide, (y - y0) / high, (z - z0) / deep) for x, y, z in corners]
    count = 8 if len(steps) - curved < 3 else 5 if len(steps) == 3 else 4  # points to a segment
    fractions = [(i + 1) / count for i in range(count)]
    if not curved:
        path = corners[:1]
        for (ax, ay, az), (bx, by, bz) in pairwise(corners):
            path += [(ax + (bx - ax) * u, ay + (by - ay) * u, az + (bz - az) * u) for u in fractions]
        return path
    joints = [((ax + bx) / 2, (ay + by) / 2, (az + bz) / 2) for (ax, ay, az), (bx, by, bz) in pairwise(corners)]
    if corners[0] == corners[-1]:
        joints.append(joints[0])
    else:
        joints[0], joints[-1] = corners[0], corners[-1]
    arc = [(math.sin(u * math.pi / 2), 1 - math.cos(u * math.pi / 2)) for u in fractions]
    path = joints[:1]
    for (ax, ay, az), (bx, by, bz), (cx, cy, cz) in zip(joints, corners[1:], joints[1:], strict=False):
        path += [
            (ax + (bx - ax) * s + (cx - bx) * v, ay + (by - ay) * s + (cy - by) * v, az + (bz - az) * s + (cz - bz) * v)
            for s, v in arc
        ]
    return path
