"""Tests one frame for the faults of trackers and senders.

One frame proves nothing, so each only votes: YES, NO, or UNSURE where its pose could be either. `faults.py` counts the
votes. The limits here lie between what real recordings show and what faulty copies of them do.
"""

import math

from agent.arrays import Array
from agent.motion.kinematics import Quaternion, formula, turned
from agent.motion.skeleton import (
    HEAD,
    HIPS,
    JOINTS,
    LEFT_ELBOW,
    LEFT_SHOULDER,
    LEFT_WRIST,
    NECK,
    POSITIONS,
    RIGHT_ELBOW,
    RIGHT_SHOULDER,
    RIGHT_WRIST,
    ROTATION,
    ROW,
)
from agent.motion.vectors import Vector, cross, dot, middle, minus, unit

YES, UNSURE, NO = 1, 0, -1

STILL_M = 1e-6  # no living person holds a joint this still, even from one frame to the next
SHOULDERS_M = (0.1, 0.9)
JITTER_M = 0.015
SWAPPED_M = 0.08
BENT = 0.25  # the sine of an elbow's bend from which its direction is believed
_JOINTS = len(JOINTS)


@formula
def joint(row: Array, slot: int) -> Vector:
    at = POSITIONS + 3 * slot
    return row[at], row[at + 1], row[at + 2]


@formula
def head_rotation(row: Array) -> Quaternion:
    x, y, z, w = row[ROTATION], row[ROTATION + 1], row[ROTATION + 2], row[ROTATION + 3]
    length = math.sqrt(x * x + y * y + z * z + w * w)
    return x / length, y / length, z / length, w / length


@formula
def distance(row: Array, a: int, other: Array, b: int) -> float:
    """Gives the distance from joint `a` of `row` to joint `b` of `other`. It is NaN unless both are tracked."""
    step = minus(joint(row, a), joint(other, b))
    return math.sqrt(dot(step, step))


@formula
def is_tracked(row: Array, slot: int) -> bool:
    x, y, z = joint(row, slot)
    return math.isfinite(x + y + z)


@formula
def travel(row: Array, before: Array) -> tuple[float, float]:
    """Gives the mean and the longest distance that the tracked joints went."""
    total, longest, count = 0.0, 0.0, 0
    for slot in range(_JOINTS):
        moved = distance(row, slot, before, slot)
        if math.isfinite(moved):
            total += moved
            count += 1
            longest = max(longest, moved)
    return (total / count, longest) if count else (math.nan, math.nan)


@formula
def is_frozen(row: Array, before: Array) -> bool:
    """Whether no joint moved, came or went, and the head did not turn."""
    frozen = True
    for j in range(POSITIONS, ROW):
        frozen &= abs(row[j] - before[j]) < STILL_M or not (math.isfinite(row[j]) or math.isfinite(before[j]))
    return frozen


@formula
def jitter(row: Array, before: Array) -> float:
    """Estimates the noise of a coordinate, in metres, from how the bones' lengths change. Movement changes none."""
    total, count = 0.0, 0
    for a, b in (
        (LEFT_SHOULDER, RIGHT_SHOULDER),
        (LEFT_SHOULDER, HEAD),
        (RIGHT_SHOULDER, HEAD),
        (LEFT_SHOULDER, LEFT_ELBOW),
        (LEFT_ELBOW, LEFT_WRIST),
        (RIGHT_SHOULDER, RIGHT_ELBOW),
        (RIGHT_ELBOW, RIGHT_WRIST),
    ):
        change = abs(distance(row, a, row, b) - distance(before, a, before, b))
        if math.isfinite(change):
            total, count = total + change, count + 1
    # Four noisy coordinates go into a change, so its deviation is twice theirs, and its mean size 0.8 of that.
    return total / count / 1.6 if count else math.nan


@formula
def lacks_shoulders(row: Array) -> bool:
    """The neck can stand in for one shoulder. With no joint at all, nobody is there, which is no fault."""
    somebody = False
    for slot in range(_JOINTS):
        somebody |= is_tracked(row, slot)
    return somebody and is_tracked(row, LEFT_SHOULDER) + is_tracked(row, NECK) + is_tracked(row, RIGHT_SHOULDER) < 2


@formula
def is_flat(row: Array) -> bool:
    """Whether the head, shoulders and arms all have one coordinate in common."""
    x = y = z = 0.0
    for slot in range(HEAD, _JOINTS):
        if is_tracked(row, slot):
            step = minus(joint(row, slot), joint(row, LEFT_SHOULDER))
            x, y, z = x + abs(step[0]), y + abs(step[1]), z + abs(step[2])
    return min(x, y, z) < STILL_M and (is_tracked(row, HEAD) or is_tracked(row, LEFT_ELBOW))


@formula
def is_arm_frozen(row: Array, before: Array, shoulder: int, other: int) -> bool:
    """Whether the hand stays exactly where it is, or the whole arm is rigid on the chest."""
    elbow, wrist = shoulder + 1, shoulder + 2
    change = abs(distance(row, shoulder, row, wrist) - distance(before, shoulder, before, wrist))
    change += abs(distance(row, other, row, elbow) - distance(before, other, before, elbow))
    change += abs(distance(row, other, row, wrist) - distance(before, other, before, wrist))
    return change < STILL_M or distance(row, wrist, before, wrist) < STILL_M


@formula
def is_swapped(row: Array, shoulder: int, other: int) -> bool:
    return distance(row, shoulder + 1, row, shoulder) - distance(row, shoulder + 1, row, other) > SWAPPED_M


@formula
def body_axes(row: Array) -> tuple[Vector, Vector]:
    """Gives the body's left, and its up: from the hips to between the shoulders, or from there to the head."""
    left, right = joint(row, LEFT_SHOULDER), joint(row, RIGHT_SHOULDER)
    chest = middle(left, right)
    trunk = minus(chest, joint(row, HIPS)) if is_tracked(row, HIPS) else minus(joint(row, HEAD), chest)
    return unit(minus(left, right)), unit(trunk)


@formula
def arm_bones(row: Array, shoulder: int) -> tuple[Vector, Vector]:
    """Gives the directions of the upper arm and the forearm."""
    elbow = joint(row, shoulder + 1)
    return unit(minus(elbow, joint(row, shoulder))), unit(minus(joint(row, shoulder + 2), elbow))


@formula
def vote_not_upright(row: Array, up: Vector) -> int:
    """Someone who bends down is not upright either, but their arms hang towards the floor, away from the trunk."""
    if not up[1] < 0.5:
        return NO
    arms = middle(arm_bones(row, LEFT_SHOULDER)[0], arm_bones(row, RIGHT_SHOULDER)[0])
    bending = arms[1] < -0.45 and dot(arms, up) > -0.6
    return UNSURE if bending else YES


@formula
def vote_mirrored(row: Array, left: Vector, up: Vector) -> int:
    """Elbows bend one way only, and forearms are mostly held to the front. In a mirror, both are reversed."""
    front = cross(left, up)
    bend, reach, arms = 0.0, 0.0, 0
    for shoulder in (LEFT_SHOULDER, RIGHT_SHOULDER):
        upper, lower = arm_bones(row, shoulder)
        if math.isfinite(dot(upper, lower)):
            bend, reach, arms = bend + dot(cross(lower, upper), left), reach + dot(lower, front), arms + 1
    if max(bend, reach) < -BENT * arms:
        return YES
    return UNSURE if arms and min(bend, reach) < 0.1 * arms else NO


@formula
def is_head_reversed(row: Array, left: Vector, up: Vector) -> bool:
    turn = head_rotation(row)
    backwards: bool = dot(turned(turn, (1.0, 0.0, 0.0)), left) < -0.2
    upside_down: bool = dot(turned(turn, (0.0, 1.0, 0.0)), up) < -0.5
    return backwards or upside_down
