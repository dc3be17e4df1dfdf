"""Notices a wave and a raised hand. Lengths are in arm lengths, from the hand's own shoulder."""

import math
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.motion.kinematics import formula
from agent.motion.skeleton import ARM_M, HEAD, LEFT_SHOULDER, NECK, RIGHT_SHOULDER, TIME
from agent.motion.vectors import Vector, cross, dot, minus, unit
from agent.sensing.cues.swings import add_step, follow, rest
from agent.sensing.judge.symptoms import distance, is_tracked, joint

SMOOTHING_S = 0.03  # the time constant against a tracker's noise
CAMERA_DEPTH = 0.65  # a camera puts a raised wrist too far forward, so its depths are shortened
OUT, UP, AHEAD = range(3)

# A hand is up when it passes these four tests.
UP_HEIGHT = -0.17
UP_FOREARM = 0.55  # the sine of the forearm's slope
CLEAR_OF_HEAD = 0.45  # a nearer hand drinks, eats or scratches
REACHING = 0.72  # a hand that is further ahead reaches or points
BESIDE = 0.07  # a wave, and a hand that is raised no higher than the head, are this far outside the shoulder

# A wave is a run of swings from side to side. The wider they are, the less is asked of them.
LEAST_SWING = 0.035
LEAST_SHARE = 0.2  # of the previous swing
ABOVE_NOISE = 3.0  # a swing is this many times what the arm's length changes by in a frame, which is all noise
WIDTHS = (0.15, 0.7)  # at which a swing is of the next size: small, from the elbow, or of the whole arm
SWINGS_NEEDED = (5, 4, 3)
LONGEST_SWING_S = (0.5, 0.7, 1.2)
LONGEST_DIP_S = (0.3, 0.35, 1.0)  # for which the hand may be down or hidden
SIDEWAYS = (0.8, 0.9, 0.7)  # the least ratio of the distance from side to side to that in other directions
DEPTH_WEIGHT = 0.5  # in the latter, since cameras are least sure of depth

OVERHEAD = 0.6  # a raised hand is this high, or else still and on an upright forearm
UPRIGHT_FOREARM, STILL_WITHIN = 0.78, 0.1
LIFT, LIFT_FADES_PER_S = 0.55, 0.2  # it must then also have just been lifted this far, as a talker's hands are not
HANGING = -1.0  # the height of a hand that is out of view
RAISED_S = 0.33  # for how long it must stay so

HAND = np.dtype(
    [
        ("arm_m", np.float64),
        ("latest_arm_m", np.float64),
        ("noise", np.float64),  # the usual change in the arm's length from one frame to the next
        ("place", np.float64, 3),
        ("lowest", np.float64),  # its recent least height
        ("up_t", np.float64),  # when it was last up
        ("raised_t", np.float64),  # since when it has been raised, or NaN
        ("raised_place", np.float64, 3),  # where it was then
    ]
)


@formula
def follow_hand(row: Array, step_s: float, side: int, camera: bool, hand: Any, swings: Any) -> None:
    """Takes a frame of the left (0) or right (1) hand."""
    t, shoulder = row[TIME], LEFT_SHOULDER + 3 * side
    elbow, wrist = shoulder + 1, shoulder + 2
    _measure_arm(distance(row, shoulder, row, elbow) + distance(row, elbow, row, wrist), hand)
    arm_m = ARM_M if math.isnan(hand.arm_m) else hand.arm_m
    depth = CAMERA_DEPTH if camera else 1.0
    place = _wrist_place(row, side, arm_m, depth)
    if not dot(place, place) < 4:
        hand.raised_t, hand.lowest = math.nan, HANGING
        return
    share = 1 - math.exp(-step_s / SMOOTHING_S)
    step = minus(place, (hand.place[OUT], hand.place[UP], hand.place[AHEAD]))
    for axis in range(3):
        hand.place[axis] = place[axis] if math.isnan(step[OUT]) else hand.place[axis] + share * step[axis]

    # With the elbow out of view this is NaN, which passes every test.
    forearm_rise = unit(_span(row, elbow, wrist, depth))[1]
    at_head = distance(row, wrist, row, HEAD) < CLEAR_OF_HEAD * arm_m
    is_up = hand.place[UP] > UP_HEIGHT and hand.place[AHEAD] < REACHING and not (at_head or forearm_rise < UP_FOREARM)
    if is_up:
        hand.up_t = t
    size = _size_of(swings)
    if t - hand.up_t < LONGEST_DIP_S[size]:
        least = np.fmax(max(LEAST_SWING, LEAST_SHARE * swings.width), ABOVE_NOISE * hand.noise)
        follow(swings, t, step_s, hand.place[OUT], least, LONGEST_SWING_S[size])
        if swings.count >= 2:  # the first swing may be part of lifting the arm
            add_step(swings, share * step[OUT], share * math.hypot(step[UP], DEPTH_WEIGHT * step[AHEAD]))
    else:
        rest(swings, t, hand.place[OUT])
    hand.lowest = np.fmin(hand.lowest + LIFT_FADES_PER_S * step_s, hand.place[UP])
    was_lifted = hand.place[UP] - hand.lowest > LIFT
    is_upright = was_lifted and hand.place[OUT] > BESIDE and not forearm_rise < UPRIGHT_FOREARM
    _follow_raising(t, hand, is_up and swings.count < 3 and (is_upright or hand.place[UP] > OVERHEAD))


@formula
def _measure_arm(arm_m: float, hand: Any) -> None:
    if not 0.1 < arm_m < 2:
        return
    if math.isnan(hand.arm_m):
        hand.arm_m = hand.latest_arm_m = arm_m
        hand.noise = 0.0
    hand.arm_m += 0.1 * (arm_m - hand.arm_m)
    hand.noise += 0.1 * (abs(arm_m - hand.latest_arm_m) / hand.arm_m - hand.noise)
    hand.latest_arm_m = arm_m


@formula
def _span(row: Array, start: int, end: int, depth: float) -> Vector:
    x, y, z = minus(joint(row, end), joint(row, start))
    return x, y, depth * z


@formula
def _wrist_place(row: Array, side: int, arm_m: float, depth: float) -> Vector:
    """Gives OUT, UP and AHEAD. Up is the world's, so that bending down raises no hand."""
    shoulder, other = LEFT_SHOULDER + 3 * side, RIGHT_SHOULDER - 3 * side
    x, _, z = minus(joint(row, shoulder), joint(row, other if is_tracked(row, other) else NECK))
    outward = unit((x, 0.0, z))
    forward = cross(outward, (0.0, 1.0 - 2 * side, 0.0))
    reach = _span(row, shoulder, shoulder + 2, depth)
    return dot(reach, outward) / arm_m, reach[1] / arm_m, dot(reach, forward) / arm_m


@formula
def _size_of(swings: Any) -> int:
    return int(swings.width > WIDTHS[0]) + int(swings.width > WIDTHS[1])


@formula
def _follow_raising(t: float, hand: Any, is_raised: bool) -> None:
    """The time of a raised hand starts again whenever it moves, unless it goes up or down overhead."""
    sideways = abs(hand.place[OUT] - hand.raised_place[OUT])
    forwards = DEPTH_WEIGHT * (hand.place[AHEAD] - hand.raised_place[AHEAD])
    otherwise = math.hypot(hand.place[UP] - hand.raised_place[UP], forwards)
    moved = sideways > 2 * STILL_WITHIN if hand.place[UP] > OVERHEAD else max(sideways, otherwise) > STILL_WITHIN
    if not is_raised:
        hand.raised_t = math.nan
    elif moved or math.isnan(hand.raised_t):
        hand.raised_t = t
        for axis in range(3):
            hand.raised_place[axis] = hand.place[axis]


@formula
def is_waving(swings: Any) -> bool:
    size = _size_of(swings)
    is_beside = max(swings.turned, swings.furthest) > BESIDE
    return bool(swings.count >= SWINGS_NEEDED[size] and is_beside and swings.along > SIDEWAYS[size] * swings.across)


@formula
def is_raised(t: float, hand: Any) -> bool:
    return bool(t - hand.raised_t >= RAISED_S)
