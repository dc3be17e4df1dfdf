"""The arms are solved last, on the trunk as it has moved, so that a fingertip still goes where it was planned."""

import numpy as np

from agent.animation.carriage import CHEST, WRISTS, Carriage
from agent.animation.clearing import arm_balls, depth_in_body, outward
from agent.animation.poses import GESTURING, PINNED, Poser
from agent.animation.standing import Stand
from agent.arrays import Array
from agent.body.arm import HAND_ANGLES, POSTURE, SWIVEL, WRIST
from agent.body.geometry import lengths, smoothstep, turn
from agent.body.rig import MIRRORS

EASY_WRIST = np.array([0.0, -0.33, 0.21])  # from the shoulder: a gesture that is made here leaves the chest as it is
DRIFT_M = 0.006  # the most that a pinned hand strays, along each axis
LONGEST_REACH_M, REACH_SLACK_M = 0.53, 0.012  # beyond the first, an arm straightens ever less, by the second at most
PELVIS_BELOW_M, CHEST_ABOVE_M = -0.48, -0.25  # between these heights the trunk bends
PUSHES, SOFTNESS_M = 2, 0.003


def chest_following(carriage: Carriage, poser: Poser, states: Array) -> Array:
    """(T, 3): the angles by which the chest goes with the hands that gesture."""
    reaches = states[..., WRIST] - [arm.shoulder for arm in poser.arms] - EASY_WRIST
    angles: Array = (reaches * states[..., GESTURING, None]).reshape(-1, 6) @ carriage.chest_follows
    return angles


def reach(carriage: Carriage, poser: Poser, states: Array, channels: Array, stand: Stand) -> Array:
    """The (T, sides, STATE) on the chest of `stand`, for `states` that were made for a chest at rest."""
    wrists = stand.chest.unplaced(_wrists(carriage, poser, states, channels, stand)) * MIRRORS
    solved = states.copy()
    for hand, arm in enumerate(poser.arms):
        state, mirror = states[:, hand], MIRRORS[hand]
        wrist = _within_reach(wrists[:, hand], state[:, WRIST], arm.shoulder)
        directions = np.stack(arm.hand(state[:, :POSTURE])[1:], 1) * mirror
        palm, fingers = (directions @ stand.chest.rotation.mT * mirror).swapaxes(0, 1)
        aimed = arm.posture(wrist, state[:, SWIVEL], palm, fingers)[:, HAND_ANGLES]
        solved[:, hand, WRIST] = wrist
        solved[:, hand, HAND_ANGLES] += state[:, PINNED, None] * (aimed - state[:, HAND_ANGLES])
    for _ in range(PUSHES):
        depth = depth_in_body(poser, _against_trunk(arm_balls(poser, solved), stand))
        push = SOFTNESS_M * np.logaddexp(0, depth / SOFTNESS_M)
        solved[..., WRIST] += push[..., None] * outward(solved[..., WRIST])
    return solved


def _wrists(carriage: Carriage, poser: Poser, states: Array, channels: Array, stand: Stand) -> Array:
    """(T, sides, 3), in the world. A pinned wrist keeps its place. Another goes with its shoulder."""
    shoulders = np.array([arm.shoulder for arm in poser.arms])
    planned, gesturing = states[..., WRIST], states[..., GESTURING, None]
    recorded = channels[:, WRISTS].reshape(-1, 2, 3)
    answer = carriage.free_hand_follows * (1 - gesturing) * gesturing[:, ::-1] * (planned[:, ::-1] - planned)
    hung = (planned - shoulders + recorded + answer) * MIRRORS
    ahead, aside = turn(np.array([0, 0, 1]), np.array([1, 0, 0]), channels[:, None, CHEST.start])
    hung = hung[..., :1] * aside + hung * (0, 1, 0) + hung[..., 2:] * ahead
    carried = stand.chest.placed(shoulders * MIRRORS) + hung
    drift = DRIFT_M * np.tanh((recorded * MIRRORS).mean(1, keepdims=True) / DRIFT_M / 2)
    wrists: Array = carried + states[..., PINNED, None] * (planned * MIRRORS + drift - carried)
    return wrists


def _within_reach(wrists: Array, planned: Array, shoulder: Array) -> Array:
    """An elbow that is pulled straight would snap."""
    distance = lengths(wrists - shoulder)
    beyond = (distance - np.maximum(lengths(planned - shoulder), LONGEST_REACH_M)).clip(min=0)
    shortening = beyond - REACH_SLACK_M * np.tanh(beyond / REACH_SLACK_M)
    reached: Array = wrists - (wrists - shoulder) * (shortening / distance.clip(min=1e-6))[:, None]
    return reached


def _against_trunk(balls: Array, stand: Stand) -> Array:
    """Points on the chest, as the part of the trunk at their own height has them: lower down, that is the pelvis."""
    on_chest = balls.reshape(len(balls), -1, 3)
    on_pelvis = stand.pelvis.unplaced(stand.chest.placed(on_chest))
    upper = smoothstep((on_chest[..., 1:2] - PELVIS_BELOW_M) / (CHEST_ABOVE_M - PELVIS_BELOW_M))
    against: Array = (on_pelvis + upper * (on_chest - on_pelvis)).reshape(balls.shape)
    return against
