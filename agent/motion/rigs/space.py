"""A source's unit, up axis and handedness, found from the body in it.

`places` is every joint's position at one moment, in the source's own world, indexed as the `Anatomy` is.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.motion.rigs.mapping import Anatomy
from agent.motion.skeleton import ARM_M, HEAD, HIPS, LEFT_SHOULDER, RIGHT_SHOULDER
from agent.motion.vectors import Vector, cross, dot, middle, minus, unit

Places = Sequence[Any]

UNITS = {"metres": 1, "decimetres": 0.1, "inches": 0.0254, "centimetres": 0.01, "millimetres": 0.001}
HUMAN_ARM_M = (0.42, 0.7)
# For each up axis, the source's directions that become X, Y and Z.
AXES: dict[str, tuple[Vector, Vector, Vector]] = {
    "+Y": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "+Z": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "-Y": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "-Z": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "+X": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    "-X": ((0, 1, 0), (-1, 0, 0), (0, 0, 1)),
}
UPRIGHT = 0.85  # the cosine of about 30 degrees

# Evidence for an up axis, where a body that is exactly along it counts 1.
_REST_POSE_ALONG, _ON_FLOOR = 0.6, 0.5
_USUAL_UP = {"+Y": 0.1, "+Z": 0, "-Y": 0}  # the last is a camera's
_UNUSUAL_UP = -0.3
# How much each sign of facing forwards counts: a knee bends only one way, but an arm can be held in many.
_KNEE, _FOOT, _ELBOW, _HAND_IN_FRONT = 2, 1.2, 0.7, 0.4


def nearest_axis(direction: Vector) -> str:
    return max(AXES, key=lambda name: dot(AXES[name][1], direction))


def to_canonical(up: str, scale: float, mirrored: bool) -> Array:
    """Returns the (3, 3) matrix from the source's world to right-handed metres with Y up."""
    matrix: Array = np.array(AXES[up]) * [[-scale if mirrored else scale], [scale], [scale]]
    return matrix


def across(body: Anatomy, places: Places) -> Vector:
    """Returns the direction from the right shoulder to the left."""
    return unit(minus(places[body.joints[LEFT_SHOULDER]], places[body.joints[RIGHT_SHOULDER]]))


def trunk(body: Anatomy, places: Places) -> Vector:
    """Returns the direction from the hips to between the shoulders, or without hips, from there to the head."""
    chest = middle(places[body.joints[LEFT_SHOULDER]], places[body.joints[RIGHT_SHOULDER]])
    hips, head = body.joints[HIPS], body.joints[HEAD]
    below = middle(places[body.legs[0][0]], places[body.legs[-1][0]]) if body.legs else places[hips]
    if (hips >= 0 or body.legs) and math.isfinite(below[0]):
        return unit(minus(chest, below))
    return unit(minus(places[head], chest)) if head >= 0 and math.isfinite(places[head][0]) else (0, 0, 0)


def facing(body: Anatomy, places: Places) -> float:
    """Returns a score that is positive where feet, knees and elbows fit these sides, and negative in a mirror."""
    left = across(body, places)
    ahead = cross(left, trunk(body, places))
    votes = []
    for hip, knee, ankle, tip in body.legs:
        thigh, shin = unit(minus(places[knee], places[hip])), unit(minus(places[ankle], places[knee]))
        foot = unit(minus(places[tip], places[ankle]))
        votes += [_KNEE * dot(cross(thigh, shin), left), _FOOT * dot(cross(foot, shin), left)]
    for start in (LEFT_SHOULDER, RIGHT_SHOULDER):
        shoulder, elbow, wrist = (places[joint] for joint in body.joints[start : start + 3])
        upper, lower = unit(minus(elbow, shoulder)), unit(minus(wrist, elbow))
        votes += [_ELBOW * dot(cross(lower, upper), left), _HAND_IN_FRONT * dot(unit(minus(wrist, shoulder)), ahead)]
    return float(sum(vote for vote in votes if math.isfinite(vote)))


def arm_length(body: Anatomy, places: Places) -> float:
    """Returns the length from shoulder to wrist. With no whole arm, it is estimated from the shoulders' width."""
    arms = [[places[joint] for joint in body.joints[start : start + 3]] for start in (LEFT_SHOULDER, RIGHT_SHOULDER)]
    lengths = [math.dist(shoulder, elbow) + math.dist(elbow, wrist) for shoulder, elbow, wrist in arms]
    lengths = [length for length in lengths if length > 0] or [1.5 * math.dist(arms[0][0], arms[1][0])]
    length = sum(lengths) / len(lengths)
    if not 1e-9 < length < 1e9:
        raise UserError("the arms have no length: export or stream a solved skeleton with its bone offsets")
    return length


def find_unit(arm: float) -> tuple[str | None, float]:
    """Returns the usual unit that makes this arm human, and its metres. With none, the arm is taken as ARM_M."""
    for name, metres in UNITS.items():
        if HUMAN_ARM_M[0] <= arm * metres <= HUMAN_ARM_M[1]:
            return name, metres
    return None, ARM_M / arm


def find_up(
    body: Anatomy, places: Places, scale: float, rest_up: str | None = None, later: Iterable[Places] = ()
) -> str:
    """Returns the axis along the body, unless the rest pose and the floor together show that the person is lying."""
    along = _along(body, places)
    points = [places[joint] for joint in (*body.joints, *(leg[3] for leg in body.legs)) if joint >= 0]

    def alignment(axis: str, direction: Vector = along) -> float:
        return float(dot(AXES[axis][1], direction))

    def evidence(axis: str) -> float:
        heights_m = [alignment(axis, point) * scale for point in points]
        on_floor = -0.1 < min(heights_m) < 0.2 and heights_m[0] > 0.05
        usual = _USUAL_UP.get(axis, _UNUSUAL_UP)
        return alignment(axis) + _REST_POSE_ALONG * (axis == rest_up) + _ON_FLOOR * on_floor + usual

    best = max((axis for axis in AXES if axis == rest_up or alignment(axis) > -0.3), key=evidence, default="+Y")
    # Converters often put Y-up or camera motion on a Z-up rig. Someone who stands just in front of the origin then
    # looks as if they lay on the floor, so they count as lying only if they get up.
    standing = nearest_axis(along)
    could_stand = standing in ("+Y", "-Y") and alignment(standing) > UPRIGHT
    if could_stand and best != standing and not any(alignment(best, _along(body, pose)) > UPRIGHT for pose in later):
        return standing
    return best


def _along(body: Anatomy, places: Places) -> Vector:
    """Returns the direction from feet to shoulders. The trunk counts more than the legs, which bend in sitting."""
    spine = trunk(body, places)
    legs = [unit(minus(places[hip], places[ankle])) for hip, _, ankle, _ in body.legs]
    legs = [leg for leg in legs if math.isfinite(leg[0])] or [spine]
    return unit([1.5 * spine[i] + sum(leg[i] for leg in legs) / len(legs) for i in range(3)])
