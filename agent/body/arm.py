"""The agent's arm: two-bone inverse kinematics within human joint limits.

Positions are metres from the point between the shoulders of a body that faces +Z. The maths is written for the left
arm; `as_left` mirrors the right one. In the T-pose that arm lies along +X, palm down and thumb forward.

An arm's *posture* is seven numbers: the wrist's position, the elbow's swivel about the line from shoulder to wrist, and
the forearm's and wrist's three angles. Any blend of two postures keeps those angles within their limits.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from agent.arrays import Array
from agent.motion.skeleton import ARM_M

Side = Literal["left", "right"]

SHOULDER = np.array([0.18, 0.0, 0.0])
UPPER_ARM_M = 0.29
FOREARM_M = ARM_M - UPPER_ARM_M
HAND_M = 0.18  # wrist to the tip of the middle finger
INDEX_ASIDE_M = 0.029  # the index finger, from the hand's axis towards the thumb
LIMB_RADIUS_M = 0.03

# The body that an arm must stay out of: a rounded column for the trunk and legs, and a ball for the head.
TRUNK_HALF_WIDTH_M, TRUNK_HALF_DEPTH_M, TRUNK_TOP_M = 0.15, 0.105, 0.05
HEAD_CENTRE, HEAD_RADIUS_M = np.array([0.0, 0.23, 0.02]), 0.11

# Degrees, lowest and highest, at the generous end of a healthy adult's range.
LIMITS = {
    "forearm twist": (-90, 90),  # supination, pronation
    "wrist deviation": (-40, 30),  # ulnar, radial
    "wrist flexion": (-75, 80),  # extension, flexion
    "shoulder rotation": (-90, 90),  # inward, outward
    "shoulder extension": (-90, 50),  # the upper arm's angle behind the frontal plane
    "shoulder adduction": (-90, 45),  # its angle across the sagittal plane
    "elbow flexion": (0, 150),
}
_LOW, _HIGH = np.radians(list(LIMITS.values())).T
_REACH_M = np.sqrt(UPPER_ARM_M**2 + FOREARM_M**2 + 2 * UPPER_ARM_M * FOREARM_M * np.cos([_HIGH[-1], _LOW[-1]]))
_SWIVELS = np.radians(np.arange(-48.0, 121.0, 3.0))  # 0 hangs the elbow lowest; more lifts it outward
_EASY_SWIVEL = np.radians(22)

WRIST, SWIVEL, HAND_ANGLES, POSTURE = slice(0, 3), 3, slice(4, 7), 7


def as_left(side: Side, vectors: ArrayLike) -> Array:
    """Mirror the right arm's vectors onto the left, or back."""
    return np.asarray(vectors, np.float64) * (1.0 if side == "left" else (-1.0, 1.0, 1.0))


def strain(side: Side, position: ArrayLike, palm: ArrayLike, fingers: ArrayLike) -> list[str]:
    """The limits that a stroke waypoint breaks wherever the elbow goes. Empty if a human arm can make it.

    Takes one waypoint, or (N, 3) arrays for a whole stroke, which costs little more.
    """
    wrist, palm, fingers = (as_left(side, v).reshape(-1, 3) for v in (position, palm, fingers))
    excess = _excess(*_try_swivels(wrist, palm, fingers))
    least = excess[np.arange(len(excess)), excess.sum(-1).argmin(-1)]
    distance = norm(wrist - SHOULDER)
    broken = dict(zip([*LIMITS, "elbow in the body"], least.max(0) > 1e-9, strict=True))
    broken["elbow flexion"] = distance.min() < _REACH_M[0]
    broken["reach"] = distance.max() > ARM_M
    broken["hand in the body"] = (
        clearance(wrist).min() < LIMB_RADIUS_M or clearance(wrist + HAND_M * unit(fingers)).min() < 0
    )
    return [name for name, is_broken in broken.items() if is_broken]


def solve(wrist: Array, palm: Array, fingers: Array) -> Array:
    """The left arm's easiest (N, POSTURE) for (N, 3) waypoints, or the nearest one within the limits."""
    angles, elbows = _try_swivels(wrist, palm, fingers)
    effort = ((angles[..., :3] / np.where(angles[..., :3] < 0, _LOW[:3], _HIGH[:3])) ** 4).clip(max=2).sum(-1)
    cost = effort + 3 * (_SWIVELS - _EASY_SWIVEL) ** 2 + 100 * _excess(angles, elbows).sum(-1)
    weights = np.exp((cost.min(-1, keepdims=True) - cost) / 0.1)  # a soft minimum moves smoothly between grid points
    swivel = weights @ _SWIVELS / weights.sum(-1)
    _, forearm, hinge, _ = bones(wrist, swivel)
    return np.column_stack([wrist, swivel, within_limits(_hand_angles(forearm, hinge, palm, fingers))])


def within_limits(hand_angles: Array) -> Array:
    clipped: Array = hand_angles.clip(_LOW[:3], _HIGH[:3])
    return clipped


def bones(wrist: Array, swivel: Array) -> tuple[Array, Array, Array, Array]:
    """Unit vectors along the upper arm, the forearm and the elbow's hinge (+Y in the T-pose), and the elbow's angle.

    A wrist that is too far or too near is met as closely as the elbow allows.
    """
    line = wrist - SHOULDER
    distance = norm(line).clip(*_REACH_M)[..., None]
    along = unit(line)
    down = _carry(np.array([0.0, -0.8, -0.6]), np.array([0.0, -0.6, 0.8]), along)
    out = np.cos(swivel)[..., None] * down + np.sin(swivel)[..., None] * cross(along, down)
    to_elbow = (UPPER_ARM_M**2 - FOREARM_M**2 + distance**2) / (2 * distance)
    radius = np.sqrt(np.maximum(UPPER_ARM_M**2 - to_elbow**2, 0))
    upper = (to_elbow * along + radius * out) / UPPER_ARM_M
    forearm = ((distance - to_elbow) * along - radius * out) / FOREARM_M
    return upper, forearm, cross(along, out), np.arccos(np.vecdot(upper, forearm).clip(-1, 1))


def clearance(points: Array) -> Array:
    """Each point's distance from the body's surface; negative inside."""
    core = np.array([TRUNK_HALF_WIDTH_M, TRUNK_TOP_M, TRUNK_HALF_DEPTH_M]) - TRUNK_HALF_DEPTH_M
    trunk = norm(points - points.clip((-core[0], -np.inf, 0), core)) - TRUNK_HALF_DEPTH_M
    return np.minimum(trunk, norm(points - HEAD_CENTRE) - HEAD_RADIUS_M)


def _try_swivels(wrist: Array, palm: Array, fingers: Array) -> tuple[Array, Array]:
    """The (N, swivels, LIMITS) angles and (N, swivels, 3) elbow positions that reach each waypoint."""
    upper, forearm, hinge, elbow = bones(wrist[:, None], _SWIVELS)
    ahead = _carry(np.array([0.0, 0.0, 1.0]), np.sqrt(0.5) * np.array([1.0, -1.0, 0.0]), upper)
    rotation = np.arctan2(np.vecdot(hinge, -ahead), np.vecdot(cross(upper, hinge), ahead))
    extension, adduction = np.arcsin(-upper[..., 2].clip(-1, 1)), np.arcsin(-upper[..., 0].clip(-1, 1))
    hand = _hand_angles(forearm, hinge, palm[:, None], fingers[:, None])
    arm = np.stack([rotation, extension, adduction, elbow], -1)
    return np.concatenate([hand, arm], -1), SHOULDER + UPPER_ARM_M * upper


def _hand_angles(forearm: Array, hinge: Array, palm: Array, fingers: Array) -> Array:
    """Twist, deviation and flexion: the hand is the forearm turned about its X, then -Y, then -Z."""
    fingers = unit(fingers)
    thumb = unit(cross(palm, fingers))
    twist = np.arctan2(-np.vecdot(thumb, hinge), np.vecdot(thumb, cross(forearm, hinge)))
    deviation = np.arcsin(-np.vecdot(thumb, forearm).clip(-1, 1))
    return np.stack(
        [twist, deviation, np.arctan2(np.vecdot(cross(thumb, fingers), forearm), np.vecdot(fingers, forearm))], -1
    )


def _excess(angles: Array, elbows: Array) -> Array:
    """Radians past each limit, then how far the upper arm would have to swing to free the elbow."""
    sunk = (LIMB_RADIUS_M - clearance(elbows)).clip(min=0) / UPPER_ARM_M
    return np.concatenate([np.abs(angles - angles.clip(_LOW, _HIGH)), sunk[..., None]], -1)


def _carry(vector: Array, start: Array, end: Array) -> Array:
    """Turn `vector`, which is square to `start`, by the shortest rotation from `start` to `end`."""
    carried: Array = vector - (start + end) * (end @ vector / (1 + 1e-12 + end @ start))[..., None]
    return carried


def cross(a: Array, b: Array) -> Array:
    """`np.cross` is slow on arrays this small, and `kinematics.cross` would make the planner import numba."""
    (ax, ay, az), (bx, by, bz) = (a[..., 0], a[..., 1], a[..., 2]), (b[..., 0], b[..., 1], b[..., 2])
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], -1)


def norm(vectors: Array) -> Array:
    lengths: Array = np.sqrt(np.vecdot(vectors, vectors))
    return lengths


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(norm(vectors), 1e-12)[..., None]
