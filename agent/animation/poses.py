"""From the arms' states to the rotation of every bone.

A *state* is one arm's posture (see `agent.body.arm`) and then its 20 finger angles, always as if it were the left.
"""

import numpy as np

from agent.animation.rig import ARMS, BETWEEN_SHOULDERS, INDEX, NAMES, OFFSETS, PARENTS, SIDES
from agent.arrays import Array
from agent.body import arm
from agent.motion import kinematics

STATE = arm.POSTURE + 20
SWAY_PERIOD_S = 12.0
SWAYING = [INDEX["spine"], INDEX["chest"], INDEX["neck"]]

# Every bone turns about X, Y, Z in that order, but for the upper arm and forearm: Z, Y, X.
_AXES = np.array([(2, 1, 0) if name.endswith("Arm") else (0, 1, 2) for name in NAMES])
_MIRROR = np.array([np.where(_AXES[i] > 0, -1, 1) if "right" in name else (1, 1, 1) for i, name in enumerate(NAMES)])
_BASE_OFFSETS = np.vstack([OFFSETS[0] - BETWEEN_SHOULDERS, OFFSETS[1:]])


def to_poses(states: Array) -> Array:
    """(T, joints, 4) local rotations from (T, sides, STATE)."""
    angles = np.zeros((len(states), len(NAMES), 3))
    arms = _arm_angles(states)
    for i, side in enumerate(SIDES):
        angles[:, ARMS[side]] = arms[:, i]
    angles[:, INDEX["head"], :2] = _glance(states[..., arm.WRIST])
    return kinematics.from_euler(np.degrees(angles) * _MIRROR, _AXES)


def positions(poses: Array) -> Array:
    """(T, joints, 3), from the point between the shoulders."""
    return kinematics.forward(PARENTS, np.tile(_BASE_OFFSETS, (len(poses), 1, 1)), poses)[0]


def add_sway(poses: Array, times: Array) -> Array:
    """Breathing and a slight sway, on bones that no gesture moves. It repeats every `SWAY_PERIOD_S`."""
    cycles = np.array([[3, 1, 1], [3, 2, 1], [2, 1, 2]])
    degrees = np.array([[-0.3, 0.6, 0.4], [0.6, 0.3, -0.4], [0.9, -1.6, 0.8]])
    angles = degrees * np.sin(2 * np.pi / SWAY_PERIOD_S * cycles * times[:, None, None])
    poses[:, SWAYING] = kinematics.from_euler(angles, _AXES[SWAYING])
    return poses


def _arm_angles(states: Array) -> Array:
    """(T, sides, 23, 3): the upper arm, forearm and hand, then four joints for each finger."""
    upper, _, hinge, elbow = arm.bones(states[..., arm.WRIST], states[..., arm.SWIVEL])
    twist, deviation, flexion = np.moveaxis(arm.within_limits(states[..., arm.HAND_ANGLES]), -1, 0)
    angles = np.zeros((*elbow.shape, 23, 3))
    angles[..., 0, 0] = np.arctan2(upper[..., 1], upper[..., 0])
    angles[..., 0, 1] = -np.arcsin(upper[..., 2].clip(-1, 1))
    angles[..., 0, 2] = np.arctan2(hinge[..., 2], arm.cross(upper, hinge)[..., 2])
    # The forearm and hand share the twist, so that neither the elbow's nor the wrist's skin is wrung.
    angles[..., 1, 1], angles[..., 1, 2] = -elbow, twist / 2
    angles[..., 2, :] = np.stack([twist / 2, -deviation, -flexion], -1)
    thumb, fingers = states[..., arm.POSTURE : arm.POSTURE + 4], states[..., arm.POSTURE + 4 :]
    angles[..., 3, 0], angles[..., 3:6, 1] = thumb[..., 0], thumb[..., 1:]
    angles[..., 7::4, 1] = -fingers[..., 0::4]
    for joint in range(3):
        angles[..., 7 + joint :: 4, 2] = -fingers[..., 1 + joint :: 4]
    return angles


def _glance(wrists: Array) -> Array:
    """The head's (T, 2) nod and turn: speakers look part of the way towards their raised hands."""
    height = ((wrists[..., 1] + 0.48) / 0.3).clip(0, 1)
    raised = height**2 * (3 - 2 * height)
    weights = raised / np.maximum(raised.sum(-1, keepdims=True), 1)
    nod = 0.25 * np.arctan2(0.2 - wrists[..., 1], 0.5)
    turn = 0.55 * np.arctan2(wrists[..., 0] * (1, -1), 0.5)
    return np.stack([(weights * nod).sum(-1), (weights * turn).sum(-1)], -1)
