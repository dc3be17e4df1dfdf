"""Strokes are planned for the standard body. Another body makes them with its index fingertip on the same path.

A hand's *axes* are a (..., 3, 3) array whose rows point along the fingers, out of the palm, and towards the thumb.
"""

import numpy as np

from agent.animation.poses import Poser
from agent.arrays import Array
from agent.body import rig
from agent.body.arm import LIMB_RADIUS_M, POSTURE, STANDARD_ARM, SWIVEL, Arm
from agent.body.geometry import crosses, lengths, turn
from agent.body.proportions import STANDARD

CORRECTIONS, CORRECTION_SHARE = 6, 0.7  # a whole correction overshoots, since moving the wrist also turns the hand
TOLERANCE_M = 0.001
JUDGED_KEYS = 5
SWAY_ROOM_M = 0.02  # is kept free around the trunk, which will move while the hand keeps its place

_STANDARD = Poser(STANDARD)
# The points of a hand that stand for it, as indices into an arm's joints.
_POINTS = ("Hand", "IndexEnd", "ThumbMetacarpal", "ThumbEnd", "LittleProximal", "MiddleEnd")
_JOINTS = [rig.INDEX[f"left{name}"] - rig.ARMS["left"].start for name in _POINTS]
_WRIST, _TIP = 0, 1
_STEPS = np.radians([0, -8, 8, -18, 18, -30, 30, -45, 45, -62, 62])
_TILTS = np.stack(np.meshgrid(_STEPS, _STEPS), -1).reshape(-1, 2)  # towards the thumb, and towards the palm
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9
_ELBOW_LIFTS = np.radians([0, 30])
# What a tilt costs beside its own square, in radians: a hand that is a metre astray, and a radian past a limit.
_MISS_COST, _EXCESS_COST = 80, 1


def retarget(poser: Poser, hand: int, keys: Array, midline: Array) -> Array:
    """Returns the (N, POSTURE) for `poser`'s body that match the standard body's (N, STATE).

    `midline` (N,) is the X that parts this hand from the other one, and minus infinity if that is not in use.
    """
    arm = poser.arms[hand]
    wrist, axes = _placed(STANDARD_ARM, keys)
    planned = wrist[:, None] + _hand_points(_STANDARD, hand, keys) @ axes
    path = planned[:, _TIP]
    innermost = np.minimum(planned[..., 0].min(1), midline + poser.body.finger_radius)
    points = _hand_points(poser, hand, keys)
    points -= points[:, _TIP, None]
    some = np.unique(np.linspace(0, len(keys) - 1, JUDGED_KEYS).round().astype(int))
    tilt = _easiest_tilt(arm, path[some], points[some], axes[some], keys[some, SWIVEL], innermost[some])
    axes = _tilted(axes, tilt)
    fingers, palm = axes[:, 0], axes[:, 1]
    wrist = path + (points @ axes)[:, _WRIST]
    postures = arm.posture(wrist, _smoothed(arm.solve(wrist, palm, fingers)[:, SWIVEL]), palm, fingers)
    for _ in range(CORRECTIONS):  # where a limit keeps the hand from turning far enough, the wrist makes up for it
        wrist, reached = _placed(arm, postures)
        error = path + (points @ reached)[:, _WRIST] - wrist
        if lengths(error).max() < TOLERANCE_M:
            break
        postures = arm.posture(wrist + CORRECTION_SHARE * error, postures[:, SWIVEL], palm, fingers)
    return postures


def _smoothed(swivel: Array) -> Array:
    """Smooths the swivel over neighbouring keys, since the easiest one may jump from key to key."""
    if len(swivel) < len(_SMOOTHING):
        return swivel
    smooth: Array = np.convolve(np.pad(swivel, len(_SMOOTHING) // 2, "edge"), _SMOOTHING, "valid")
    return smooth


def _placed(arm: Arm, states: Array) -> tuple[Array, Array]:
    """Returns the wrist's place and the hand's axes."""
    wrist, palm, fingers = arm.hand(states[:, :POSTURE])
    return wrist, np.stack([fingers, palm, crosses(palm, fingers)], 1)


def _hand_points(poser: Poser, hand: int, keys: Array) -> Array:
    """Returns the hand's (N, _POINTS, 3), measured from the wrist along its own axes."""
    joints = rig.as_left(rig.SIDES[hand], poser.arm_joints(np.stack([keys, keys], 1))[:, hand, _JOINTS])
    _, axes = _placed(poser.arms[hand], keys)
    points: Array = (joints - joints[:, _WRIST, None]) @ axes.mT
    return points


def _easiest_tilt(arm: Arm, path: Array, points: Array, axes: Array, swivel: Array, innermost: Array) -> Array:
    """Finds the least pivot about the fingertip that keeps a hand in reach, and off the chest and the other hand."""
    tilted = _tilted(axes, _TILTS[:, None])
    places = path[:, None] + points @ tilted  # (tilts, N, _POINTS, 3)
    wrists = places[..., _WRIST, :]
    clearance = arm.body.clearance(places) - SWAY_ROOM_M
    sunk = np.maximum(LIMB_RADIUS_M - clearance[..., _WRIST], arm.body.finger_radius - clearance.min(-1)).clip(min=0)
    distance = lengths(wrists - arm.shoulder)
    out_of_reach = np.abs(distance - distance.clip(*arm.reach_m))
    crossed = (innermost - places[..., 0].min(-1)).clip(min=0)
    swivels = swivel + _ELBOW_LIFTS[:, None, None]
    _, excess, forearm_sunk = arm.try_swivels(wrists, swivels, tilted[..., 1, :], tilted[..., 0, :])
    astray = out_of_reach + crossed + np.maximum(sunk, forearm_sunk)
    trouble = (_MISS_COST * astray + _EXCESS_COST * excess.sum(-1)).min(0)
    tilt: Array = _TILTS[((_TILTS**2).sum(-1) + trouble.max(-1)).argmin()]
    return tilt


def _tilted(axes: Array, tilt: Array) -> Array:
    fingers, thumb = turn(axes[..., 0, :], axes[..., 2, :], tilt[..., 0])
    fingers, palm = turn(fingers, axes[..., 1, :], tilt[..., 1])
    return np.stack([fingers, palm, thumb], -2)
