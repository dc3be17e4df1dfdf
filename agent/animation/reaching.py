"""The arms are solved last, on the trunk as it has moved, so that a fingertip still goes where it was planned."""

import numpy as np

from agent.animation.base_motion import TRUNK, WRISTS, BaseMotion
from agent.animation.collisions import arm_balls, depth_in_body, outward
from agent.animation.poses import GESTURING, NEAR, WATCHED, Poser
from agent.animation.standing import StandingPose
from agent.arrays import Array
from agent.body.arm import HAND_ANGLES, POSTURE, SWIVEL, WRIST, Arm
from agent.body.geometry import lengths, smoothstep
from agent.body.rig import MIRRORS

EASY_WRIST = np.array([0.0, -0.33, 0.21])  # from the shoulder: a gesture that is made here leaves the trunk as it is
FURTHEST_M = 0.25  # the fits are not trusted further from there than the recorded wrists went
STEADYING = 0.5  # how much of its sway the trunk gives up, so that a far fingertip stays within reach
DRIFT_M = 0.005  # the most that a pinned hand strays, along each axis
FINGERTIPS_M = 0.15  # from the wrist, between those of a flat hand and a closed one
LONGEST_REACH_M, REACH_SLACK_M = 0.53, 0.012  # beyond the first, an arm straightens ever less, by the second at most
WAIST_M, NECK_M = (-0.48, -0.25), (0.03, 0.15)  # the heights between which the trunk and the neck bend
PUSHES, SOFTNESS_M = 2, 0.003  # a hand is pushed out of the body this often, and starts to give way this far off
_SWINGS = np.radians([-30, -15, 0, 15, 30])
_SWING_COST, _SWING_SOFTNESS = 0.6, 0.15  # in radians past a limit; a sharper choice makes the elbow twitch


def trunk(base_motion: BaseMotion, poser: Poser, states: Array, channels: Array) -> Array:
    """Returns the (T, TRUNK) that follows the gesturing hands. It sways less while the speaker watches a hand."""
    following = _reaches(poser, states).reshape(-1, 6) @ base_motion.trunk_follows
    watching = 1 - (1 - states[..., WATCHED]).prod(1, keepdims=True)
    moved: Array = following + (1 - STEADYING * watching) * channels[:, TRUNK]
    return moved


def reach(base_motion: BaseMotion, poser: Poser, states: Array, channels: Array, standing: StandingPose) -> Array:
    """Returns the (T, sides, STATE) on the chest of `standing`, for `states` that were made for a chest at rest."""
    wrists = standing.chest.unplaced(_wrists(base_motion, poser, states, channels, standing)) * MIRRORS
    solved = states.copy()
    for hand, arm in enumerate(poser.arms):
        state, mirror = states[:, hand], MIRRORS[hand]
        wrist = _within_reach(wrists[:, hand], state[:, WRIST], arm.shoulder)
        directions = np.stack(arm.hand(state[:, :POSTURE])[1:], 1) * mirror
        palm, fingers = (directions @ standing.chest.rotation.mT * mirror).swapaxes(0, 1)
        swivel = state[:, SWIVEL] + _pinned(state)[:, 0] * _elbow_change(arm, wrist, state[:, SWIVEL], palm, fingers)
        aimed = arm.posture(wrist, swivel, palm, fingers)
        # Where a limit keeps the hand from turning far enough, the wrist moves to bring the fingertips back.
        short = _pinned(state) * FINGERTIPS_M * (fingers - arm.hand(aimed)[2])
        wrist = _within_reach(wrist + short, wrist, arm.shoulder)
        solved[:, hand, WRIST] = wrist
        solved[:, hand, SWIVEL] = swivel
        solved[:, hand, HAND_ANGLES] += _pinned(state) * (aimed[:, HAND_ANGLES] - state[:, HAND_ANGLES])
    for _ in range(PUSHES):
        depth = depth_in_body(poser, _against_trunk(arm_balls(poser, solved), standing))
        push = SOFTNESS_M * np.logaddexp(0, depth / SOFTNESS_M)
        solved[..., WRIST] += push[..., None] * outward(solved[..., WRIST])
    return solved


def _reaches(poser: Poser, states: Array) -> Array:
    """Returns the (T, sides, 3) offset of each gesturing hand from an easy place before the waist."""
    away = states[..., WRIST] - [arm.shoulder for arm in poser.arms] - EASY_WRIST
    reaches: Array = FURTHEST_M * np.tanh(away / FURTHEST_M) * states[..., GESTURING, None]
    return reaches


def _wrists(base_motion: BaseMotion, poser: Poser, states: Array, channels: Array, standing: StandingPose) -> Array:
    """Returns the (T, sides, 3) wrists in the world. A pinned one keeps its place, and others follow the shoulder."""
    shoulders = np.array([arm.shoulder for arm in poser.arms])
    planned, gesturing = states[..., WRIST], states[..., GESTURING, None]
    recorded = channels[:, WRISTS].reshape(-1, 2, 3)
    answer = base_motion.free_hand_follows * (1 - gesturing) * _reaches(poser, states)[:, ::-1]
    carried = standing.chest.placed(shoulders * MIRRORS) + (planned - shoulders + recorded + answer) * MIRRORS
    drift = DRIFT_M * np.tanh((recorded * MIRRORS).mean(1, keepdims=True) / DRIFT_M / 2)
    wrists: Array = carried + _pinned(states) * (planned * MIRRORS + drift - carried)
    return wrists


def _pinned(states: Array) -> Array:
    """Returns the (..., 1) share by which a hand keeps its place, as it does in a gesture or near the other hand."""
    return np.maximum(states[..., GESTURING, None], states[..., NEAR, None])


def _elbow_change(arm: Arm, wrist: Array, swivel: Array, palm: Array, fingers: Array) -> Array:
    """Returns the (T,) radians by which the elbow swings where the hand could otherwise not turn far enough."""
    trial = arm.try_swivels(wrist[:, None], swivel[:, None] + _SWINGS, palm[:, None], fingers[:, None])
    weights = np.exp(-(trial.excess.sum(-1) + _SWING_COST * _SWINGS**2) / _SWING_SOFTNESS)
    change: Array = weights @ _SWINGS / weights.sum(-1)
    return change


def _within_reach(wrists: Array, planned: Array, shoulder: Array) -> Array:
    """Brings back a wrist that is further out than planned, since an elbow that is pulled straight would snap."""
    distance = lengths(wrists - shoulder)
    beyond = (distance - np.maximum(lengths(planned - shoulder), LONGEST_REACH_M)).clip(min=0)
    shortening = beyond - REACH_SLACK_M * np.tanh(beyond / REACH_SLACK_M)
    reached: Array = wrists - (wrists - shoulder) * (shortening / distance.clip(min=1e-6))[:, None]
    return reached


def _against_trunk(balls: Array, standing: StandingPose) -> Array:
    """Takes points from the chest's axes to those of the part at their own height: the pelvis, chest or head."""
    points = balls.reshape(len(balls), -1, 3)
    in_world, heights = standing.chest.placed(points), points[..., 1:2]
    for part, (there, here) in ((standing.pelvis, WAIST_M), (standing.head, NECK_M[::-1])):
        points = points + smoothstep((heights - here) / (there - here)) * (part.unplaced(in_world) - points)
    return points.reshape(balls.shape)
