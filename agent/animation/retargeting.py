"""Strokes are planned for the standard body. Another body makes them with its index fingertip on the same path."""

import numpy as np

from agent.animation.poses import INDEX_ANGLES, Poser
from agent.arrays import Array
from agent.body.arm import LIMB_RADIUS_M, POSTURE, STANDARD_ARM, SWIVEL, Arm
from agent.body.geometry import crosses, lengths, turn
from agent.body.proportions import STANDARD

CORRECTIONS, CORRECTION_SHARE = 6, 0.7  # a whole correction overshoots, since moving the wrist also turns the hand
JUDGED_KEYS = 8

_STANDARD = Poser(STANDARD)
_STEPS = np.radians([0, -7, 7, -15, 15, -25, 25, -38, 38, -52, 52])
_TILTS = np.stack(np.meshgrid(_STEPS, _STEPS), -1).reshape(-1, 2)  # towards the thumb, and towards the palm
# What a tilt costs beside its own square, in radians: a wrist that is a metre astray, and a radian past a limit.
_MISS_COST, _EXCESS_COST = 40, 1


def retarget(poser: Poser, hand: int, keys: Array) -> Array:
    """The (N, POSTURE) for `poser`'s body that match the standard body's (N, STATE)."""
    wrist, palm, fingers = STANDARD_ARM.hand(keys[:, :POSTURE])
    path = wrist + _from_wrist(_STANDARD.fingertip(hand, keys[:, INDEX_ANGLES]), palm, fingers)
    arm, tip = poser.arms[hand], poser.fingertip(hand, keys[:, INDEX_ANGLES])
    some = np.unique(np.linspace(0, len(keys) - 1, JUDGED_KEYS).round().astype(int))
    tilt = _easiest_tilt(arm, path[some], tip[some], palm[some], fingers[some], keys[some, SWIVEL])
    palm, fingers = _tilted(palm, fingers, tilt)
    postures = arm.solve(path - _from_wrist(tip, palm, fingers), palm, fingers)
    for _ in range(CORRECTIONS):  # where a limit keeps the hand from turning far enough, the wrist makes up for it
        wrist, *axes = arm.hand(postures)
        error = path - wrist - _from_wrist(tip, *axes)
        if lengths(error).max() < 0.001:
            break
        postures = arm.posture(wrist + CORRECTION_SHARE * error, postures[:, SWIVEL], palm, fingers)
    return postures


def _easiest_tilt(arm: Arm, path: Array, tip: Array, palm: Array, fingers: Array, swivel: Array) -> Array:
    """A longer hand may put its wrist in the chest, and a shorter one out of reach. It then pivots on its fingertip."""
    palms, directions = _tilted(palm, fingers, _TILTS[:, None])
    wrists = path - _from_wrist(tip, palms, directions)
    distance = lengths(wrists - arm.shoulder)
    out_of_reach = np.abs(distance - distance.clip(*arm.reach_m))
    mid_forearm = wrists - arm.forearm_m / 2 * arm.bones(wrists, swivel).forearm
    sunk = (LIMB_RADIUS_M - np.minimum(arm.body.clearance(wrists), arm.body.clearance(mid_forearm))).clip(min=0)
    _, excess = arm.try_swivels(wrists, swivel, palms, directions)
    cost = (_TILTS**2).sum(-1) + _MISS_COST * (out_of_reach + sunk).max(-1) + _EXCESS_COST * excess.sum(-1).mean(-1)
    tilt: Array = _TILTS[cost.argmin()]
    return tilt


def _tilted(palm: Array, fingers: Array, tilt: Array) -> tuple[Array, Array]:
    fingers, _ = turn(fingers, crosses(palm, fingers), tilt[..., 0])
    fingers, palm = turn(fingers, palm, tilt[..., 1])
    return palm, fingers


def _from_wrist(tip: Array, palm: Array, fingers: Array) -> Array:
    """`Poser.fingertip` in gesture space."""
    return tip[:, :1] * fingers + tip[:, 1:2] * palm + tip[:, 2:] * crosses(palm, fingers)
