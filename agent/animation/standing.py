"""The trunk, head and legs of one body, over feet that stay planted."""

from typing import NamedTuple

import numpy as np

from agent.animation.base_motion import CHEST, HEAD, HIPS, PELVIS
from agent.arrays import Array
from agent.body import rig
from agent.body.geometry import arc, crosses, lengths, units
from agent.body.proportions import Body
from agent.motion import kinematics
from agent.motion.kinematics import multiply, rotate
from agent.motion.vectors import on_arrays

STRAIGHTEST = 0.997  # of a leg's length: nearer to straight, a knee would snap at the least rise of the hips
FOOT_SPREAD = 1.25  # the ankles are this much further apart than the hip joints
TOES_OUT = np.radians(8)
PELVIS_LEAN = 0.4  # its share of the chest's lean
SPINE_SHARE, NECK_SHARE = 0.7, 0.45  # of the way from the pelvis's angles to the chest's, and from those to the head's
SOFTNESS_M = 0.002  # over which the weight passes from one leg to the other

_COLUMN = ("hips", "spine", "chest", "upperChest", "neck", "head")
_BONES = [rig.INDEX[name] for name in _COLUMN]
_PLACED = [_COLUMN.index(name) for name in ("hips", "upperChest", "head")]
_TURN_LEAN_TILT = np.tile((1, 0, 2), (len(_COLUMN), 1))
_LEGS = np.array([[rig.INDEX[side + name] for name in ("UpperLeg", "LowerLeg", "Foot")] for side in rig.SIDES])
_FEET = np.array([(0, sign * np.sin(TOES_OUT / 2), 0, np.cos(TOES_OUT / 2)) for sign in (1, -1)])


class Placement(NamedTuple):
    """Takes the points of a part of the body from where they are in the T-pose to where they are now."""

    rotation: Array  # (T, 3, 3), for points that are rows
    shift: Array  # (T, 1, 3)

    def placed(self, points: Array) -> Array:
        """Moves (T, N, 3) points from the T-pose to where the part now has them."""
        return points @ self.rotation + self.shift

    def unplaced(self, points: Array) -> Array:
        return (points - self.shift) @ self.rotation.mT


class StandingPose(NamedTuple):
    bones: list[int]
    rotations: Array  # (T, bones, 4), each relative to its parent
    hips: Array  # (T, 3), from their place in the T-pose
    pelvis: Placement
    chest: Placement
    head: Placement


class Standing:
    def __init__(self, body: Body) -> None:
        self._missing, self._offsets = body.missing, body.offsets[_BONES]
        self._places = self._offsets.cumsum(0)
        self._hip_joints, self._thighs, self._shins = body.offsets[_LEGS].swapaxes(0, 1)
        self._thigh_m, self._shin_m = lengths(self._thighs)[:, None], lengths(self._shins)[:, None]
        self._ankles = self._hip_joints + self._thighs + self._shins  # from the hips' place in the T-pose
        self._ankles[:, 0] = FOOT_SPREAD * self._hip_joints[:, 0]

    def pose(self, channels: Array) -> StandingPose:
        """Returns the pose that has these (T, CHANNELS) of the base motion."""
        turns = kinematics.from_euler(np.degrees(self._angles(channels)), _TURN_LEAN_TILT)
        column = np.concatenate([turns[:, :1], _relative(turns[:, :-1], turns[:, 1:])], 1)
        hips, legs = self._legs(channels[:, HIPS], turns[:, :1])
        matrices = rotate(turns[:, :, None], np.eye(3))
        places = np.concatenate(
            [(self._places[0] + hips)[:, None, None], self._offsets[1:, None] @ matrices[:, :-1]], 1
        )
        shifts = places.cumsum(1) - self._places[:, None] @ matrices
        parts = (Placement(matrices[:, bone], shifts[:, bone]) for bone in _PLACED)
        return StandingPose([*_BONES, *_LEGS.T.ravel()], np.concatenate([column, legs], 1), hips, *parts)

    def _angles(self, channels: Array) -> Array:
        """Returns the (T, _COLUMN, 3) angles in the world. A bone that the body lacks turns with the one below it."""
        chest, head = channels[:, CHEST], channels[:, HEAD]
        pelvis = np.insert(channels[:, PELVIS], 1, PELVIS_LEAN * chest[:, 1], 1)
        spine = chest if "chest" in self._missing else pelvis + SPINE_SHARE * (chest - pelvis)
        neck = chest if "neck" in self._missing else chest + NECK_SHARE * (head - chest)
        return np.stack([pelvis, spine, chest, chest, neck, head], 1)

    def _legs(self, sway: Array, pelvis: Array) -> tuple[Array, Array]:
        """Returns the hips' (T, 3) place, as high as both legs allow, and the rotations of the legs' bones."""
        hips = np.insert(sway, 1, 0, 1)
        lines = self._ankles - hips[:, None] - rotate(pelvis, self._hip_joints)
        longest = STRAIGHTEST * (self._thigh_m + self._shin_m)[:, 0]
        room = np.sqrt((longest**2 - lines[..., 0] ** 2 - lines[..., 2] ** 2).clip(min=0)) + lines[..., 1]
        hips[:, 1] = -SOFTNESS_M * np.logaddexp(*(-room.T / SOFTNESS_M))
        lines[..., 1] -= hips[:, 1:2]
        distance, along = lengths(lines)[..., None].clip(min=1e-6), units(lines)
        to_knee = (self._thigh_m**2 - self._shin_m**2 + distance**2) / (2 * distance)
        ahead = units(crosses(along, rotate(_FEET, (1, 0, 0))))  # a knee bends over its toes
        knees = to_knee * along + np.sqrt((self._thigh_m**2 - to_knee**2).clip(min=0)) * ahead
        thighs = multiply(arc(rotate(_FEET, self._thighs), knees), _FEET)
        shins = multiply(arc(rotate(thighs, self._shins), lines - knees), thighs)
        return hips, np.concatenate([_relative(pelvis, thighs), _relative(thighs, shins), _relative(shins, _FEET)], 1)


def _relative(parents: Array, rotations: Array) -> Array:
    return multiply(on_arrays(kinematics.conjugate, parents), rotations)
