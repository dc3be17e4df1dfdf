"""From the arms' states to the rotations of their bones, on one body.

A *state* describes one arm, always as if it were the left: its posture (see `agent.body.arm`), its 20 finger angles,
the angle by which its collar bone is raised, and three shares from 0 to 1: how much the speaker watches that hand, how
far it is taken up by a gesture, and how near it is to the other hand.
"""

import numpy as np

from agent.arrays import Array
from agent.body import rig
from agent.body.arm import HAND_ANGLES, POSTURE, SWIVEL, WRIST, Arm
from agent.body.geometry import arc, crosses
from agent.body.proportions import STANDARD, Body
from agent.motion import kinematics
from agent.motion.vectors import on_arrays

FPS = 60
FINGER_ANGLES = slice(POSTURE, POSTURE + 20)
SHRUG, WATCHED, GESTURING, NEAR, STATE = range(FINGER_ANGLES.stop, FINGER_ANGLES.stop + 5)

# The upper arm and forearm turn about Z, Y, X, and all other bones about X, Y, Z.
_AXES = np.array([(2, 1, 0) if "Arm" in name else (0, 1, 2) for name in rig.NAMES])
_IS_RIGHT = np.array([name.startswith("right") for name in rig.NAMES])
_MIRROR = np.where(_IS_RIGHT[:, None] & (_AXES > 0), -1, 1)


class Poser:
    """An avatar's own T-pose is seldom straight, so each bone is first turned to lie as the standard body's does."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.arms = [Arm(body, side) for side in rig.SIDES]
        self._missing = [rig.INDEX[name] for name in body.missing]
        self._straightening = straightening(body)
        self._straight_offsets = kinematics.rotate(self._straightening[rig.PARENTS], body.offsets)
        self._is_straight = np.allclose(self._straightening, kinematics.IDENTITY)

    def poses(self, states: Array) -> Array:
        """Returns the (T, joints, 4) local rotations for (T, sides, STATE). Only the arms are turned."""
        rotations = self._straight_poses(states)
        if self._is_straight:
            return rotations
        undo_parents = on_arrays(kinematics.conjugate, self._straightening[rig.PARENTS])
        return kinematics.multiply(undo_parents, kinematics.multiply(rotations, self._straightening))

    def arm_joints(self, states: Array) -> Array:
        """Returns the (T, sides, 23, 3) places of the joints of `rig.ARMS`."""
        joints = positions(self._straight_poses(states), self._straight_offsets)
        return np.stack([joints[:, rig.ARMS[side]] for side in rig.SIDES], 1)

    def shoulder_lift(self, hand: int, shrug: Array) -> Array:
        """Returns the (N, 3) by which raising the collar bone through these angles moves the whole arm."""
        side = rig.SIDES[hand]
        if f"{side}Shoulder" in self.body.missing:
            return np.zeros((len(shrug), 3))
        x, y, _ = rig.as_left(side, self.body.offsets[rig.INDEX[f"{side}UpperArm"]])
        cos, sin = np.cos(shrug), np.sin(shrug)
        return np.column_stack([x * cos - y * sin - x, x * sin + y * cos - y, np.zeros(len(shrug))])

    def _straight_poses(self, states: Array) -> Array:
        angles = np.zeros((len(states), len(rig.NAMES), 3))
        for hand, side in enumerate(rig.SIDES):
            angles[:, rig.ARMS[side]] = _arm_angles(self.arms[hand], states[:, hand])
            if f"{side}Shoulder" not in self.body.missing:
                angles[:, rig.INDEX[f"{side}Shoulder"], 2] = states[:, hand, SHRUG]
                angles[:, rig.INDEX[f"{side}UpperArm"], 0] -= states[:, hand, SHRUG]
        angles[:, self._missing] = 0
        return kinematics.from_euler(np.degrees(angles) * _MIRROR, _AXES)


def positions(poses: Array, offsets: Array) -> Array:
    """Returns the (T, joints, 3) places in gesture space, for a body with these offsets."""
    return kinematics.forward(rig.PARENTS, np.tile(offsets, (len(poses), 1, 1)), poses)[0]


def _arm_angles(arm: Arm, states: Array) -> Array:
    """Returns the (T, 23, 3) angles of the upper arm, forearm and hand, and then of four joints for each finger."""
    upper, _, hinge, elbow = arm.bones(states[:, WRIST], states[:, SWIVEL])
    twist, deviation, flexion = arm.within_limits(states[:, HAND_ANGLES]).T
    angles = np.zeros((len(states), 23, 3))
    angles[:, 0, 0] = np.arctan2(upper[:, 1], upper[:, 0])
    angles[:, 0, 1] = -np.arcsin(upper[:, 2].clip(-1, 1))
    angles[:, 0, 2] = np.arctan2(hinge[:, 2], crosses(upper, hinge)[:, 2])
    # The forearm and hand share the twist, so that neither the elbow's nor the wrist's skin is wrung.
    angles[:, 1, 1], angles[:, 1, 2] = -elbow, twist / 2
    angles[:, 2] = np.column_stack([twist / 2, -deviation, -flexion])
    digits = states[:, FINGER_ANGLES].reshape(-1, 5, 4)
    angles[:, 3, 0], angles[:, 3:6, 1] = digits[:, 0, 0], digits[:, 0, 1:]
    angles[:, 7::4, 1] = -digits[:, 1:, 0]
    for joint in range(3):
        angles[:, 7 + joint :: 4, 2] = -digits[:, 1:, 1 + joint]
    return angles


def straightening(body: Body) -> Array:
    """Returns the (joints, 4) rotations, in the world, that lay each bone of the arms as the standard body's lies."""
    turns = np.tile(kinematics.IDENTITY, (len(rig.NAMES), 1))
    for side in rig.SIDES:
        index, middle, little = (rig.INDEX[f"{side}{finger}Proximal"] for finger in ("Index", "Middle", "Little"))
        for joint in range(rig.ARMS[side].start, rig.ARMS[side].stop):
            name = rig.NAMES[joint]
            turns[joint] = turns[rig.PARENTS[joint]]
            if name.endswith("End") or name in body.missing:
                continue
            child = middle if name.endswith("Hand") else joint + 1
            turns[joint] = _align(turns[joint], body.offsets[child], STANDARD.offsets[child])
            if name.endswith("Hand"):  # then roll it about that line, until the knuckles are level
                own, usual = (crosses(at[middle], at[index] - at[little]) for at in (body.offsets, STANDARD.offsets))
                turns[joint] = _align(turns[joint], own, usual)
    return turns


def _align(rotation: Array, vector: Array, wanted: Array) -> Array:
    """Composes `rotation` with the shortest one that then makes the rotated `vector` point along `wanted`."""
    return kinematics.multiply(arc(kinematics.rotate(rotation, vector), wanted), rotation)
