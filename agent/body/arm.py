"""An arm: two-bone inverse kinematics within a body's joint limits.

The maths is written for the left arm, in gesture space; `as_left` mirrors the right one. In the T-pose that arm lies
along +X, palm down and thumb forward.

An arm's *posture* is seven numbers: the wrist's position, the elbow's swivel about the line from shoulder to wrist, and
the forearm's and wrist's three angles. Any blend of two postures keeps those angles within their limits.
"""

from typing import NamedTuple

import msgspec
import numpy as np

from agent.arrays import Array
from agent.body.geometry import crosses, lengths, turn, units
from agent.body.proportions import STANDARD, Body
from agent.body.rig import Side, as_left

WRIST, SWIVEL, HAND_ANGLES, POSTURE = slice(0, 3), 3, slice(4, 7), 7
LIMB_RADIUS_M = 0.03

_SWIVELS = np.radians(np.arange(-48.0, 121.0, 3.0))  # 0 hangs the elbow lowest; more lifts it outward
_ALONG_FOREARM = np.array([0, 0.35, 0.7])  # where it is tested against the body
_EASY_SWIVEL = np.radians(22)
# What a swivel costs, beside the effort of the wrist, which is 1 for an angle at its limit.
_SWIVEL_COST, _TROUBLE_COST, _COST_SOFTNESS = 3, 100, 0.1
# With the wrist ahead and below the shoulder, the lowest elbow is behind and below that line.
_USUAL_LINE, _LOWEST_ELBOW = np.array([0.0, -0.6, 0.8]), np.array([0.0, -0.8, -0.6])
# The shoulder's rotation is 0 when the upper arm is halfway down and the elbow bends forward.
_HALF_RAISED, _FORWARD = np.sqrt(0.5) * np.array([1.0, -1.0, 0.0]), np.array([0.0, 0.0, 1.0])


class Bones(NamedTuple):
    """Unit vectors, and the elbow's angle."""

    upper: Array
    forearm: Array
    hinge: Array  # the elbow's, which is +Y in the T-pose
    elbow: Array


class Trial(NamedTuple):
    angles: Array  # those that the limits name
    excess: Array  # radians past each limit, then how far the upper arm must swing to free the elbow from the body
    forearm_sunk_m: Array  # into the body


class Arm:
    def __init__(self, body: Body, side: Side) -> None:
        def place(name: str) -> Array:
            return as_left(side, body.joints[side + name])

        self.body = body
        self.shoulder = place("UpperArm")
        self.upper_m = float(lengths(place("LowerArm") - self.shoulder))
        self.forearm_m = float(lengths(place("Hand") - place("LowerArm")))
        self._low, self._high = np.radians(msgspec.structs.astuple(body.limits)).T
        bends = np.cos([self._high[-1], self._low[-1]])
        self.reach_m = np.sqrt(self.upper_m**2 + self.forearm_m**2 + 2 * self.upper_m * self.forearm_m * bends)

    def solve(self, wrist: Array, palm: Array, fingers: Array) -> Array:
        """Returns the easiest (N, POSTURE) for (N, 3) waypoints, or the nearest one within the limits."""
        angles, excess, sunk = self.try_swivels(wrist[:, None], _SWIVELS, palm[:, None], fingers[:, None])
        hand = angles[..., :3]
        effort = ((hand / np.where(hand < 0, self._low[:3], self._high[:3])) ** 4).clip(max=2).sum(-1)
        trouble = excess.sum(-1) + sunk / self.upper_m
        cost = effort + _SWIVEL_COST * (_SWIVELS - _EASY_SWIVEL) ** 2 + _TROUBLE_COST * trouble
        weights = np.exp((cost.min(-1, keepdims=True) - cost) / _COST_SOFTNESS)  # moves smoothly between grid points
        return self.posture(wrist, weights @ _SWIVELS / weights.sum(-1), palm, fingers)

    def posture(self, wrist: Array, swivel: Array, palm: Array, fingers: Array) -> Array:
        """Returns the (N, POSTURE) with the elbow at this swivel, and the hand turned as nearly as the limits allow."""
        angles = _hand_angles(self.bones(wrist, swivel), palm, fingers)
        return np.column_stack([wrist, swivel, self.within_limits(angles)])

    def within_limits(self, hand_angles: Array) -> Array:
        clipped: Array = hand_angles.clip(self._low[:3], self._high[:3])
        return clipped

    def bones(self, wrist: Array, swivel: Array) -> Bones:
        """Solves the two bones. A wrist that is too far or too near is met as closely as the elbow allows."""
        line = wrist - self.shoulder
        distance = lengths(line).clip(*self.reach_m)[..., None]
        along = units(line)
        down = _carry(_LOWEST_ELBOW, _USUAL_LINE, along)
        out, hinge = turn(down, crosses(along, down), swivel)
        to_elbow = (self.upper_m**2 - self.forearm_m**2 + distance**2) / (2 * distance)
        radius = np.sqrt(np.maximum(self.upper_m**2 - to_elbow**2, 0))
        upper = (to_elbow * along + radius * out) / self.upper_m
        forearm = ((distance - to_elbow) * along - radius * out) / self.forearm_m
        return Bones(upper, forearm, hinge, np.arccos(np.vecdot(upper, forearm).clip(-1, 1)))

    def hand(self, postures: Array) -> tuple[Array, Array, Array]:
        """Returns where the postures put the wrist, the palm and the fingers. It is the inverse of `solve`."""
        upper, forearm, hinge, _ = self.bones(postures[:, WRIST], postures[:, SWIVEL])
        twist, deviation, flexion = postures[:, HAND_ANGLES].T
        back, thumb = turn(hinge, crosses(forearm, hinge), twist)
        fingers, _ = turn(forearm, thumb, deviation)
        fingers, palm = turn(fingers, -back, flexion)
        return self.shoulder + self.upper_m * upper + self.forearm_m * forearm, palm, fingers

    def try_swivels(self, wrist: Array, swivel: Array, palm: Array, fingers: Array) -> Trial:
        bones = self.bones(wrist, swivel)
        upper, forearm, hinge, elbow = bones
        ahead = _carry(_FORWARD, _HALF_RAISED, upper)
        rotation = np.arctan2(np.vecdot(hinge, -ahead), np.vecdot(crosses(upper, hinge), ahead))
        extension, adduction = np.arcsin(-upper[..., 2].clip(-1, 1)), np.arcsin(-upper[..., 0].clip(-1, 1))
        arm = np.stack([rotation, extension, adduction, elbow], -1)
        angles = np.concatenate([_hand_angles(bones, palm, fingers), arm], -1)
        points = self.shoulder + self.upper_m * upper + np.multiply.outer(_ALONG_FOREARM * self.forearm_m, forearm)
        sunk = (LIMB_RADIUS_M - self.body.clearance(points)).clip(min=0)
        past_limits = np.abs(angles - angles.clip(self._low, self._high))
        return Trial(angles, np.concatenate([past_limits, sunk[0, ..., None] / self.upper_m], -1), sunk[1:].max(0))


STANDARD_ARM = Arm(STANDARD, "left")


def _hand_angles(bones: Bones, palm: Array, fingers: Array) -> Array:
    """Returns twist, deviation and flexion: the hand is the forearm turned about its X, then -Y, then -Z."""
    _, forearm, hinge, _ = bones
    fingers = units(fingers)
    thumb = units(crosses(palm, fingers))
    twist = np.arctan2(-np.vecdot(thumb, hinge), np.vecdot(thumb, crosses(forearm, hinge)))
    deviation = np.arcsin(-np.vecdot(thumb, forearm).clip(-1, 1))
    flexion = np.arctan2(np.vecdot(crosses(thumb, fingers), forearm), np.vecdot(fingers, forearm))
    return np.stack([twist, deviation, flexion], -1)


def _carry(vector: Array, start: Array, end: Array) -> Array:
    """Turns `vector`, which is perpendicular to `start`, by the shortest rotation from `start` to `end`."""
    carried: Array = vector - (start + end) * (end @ vector / (1 + 1e-12 + end @ start))[..., None]
    return carried
