"""Counts each frame's votes on the faults of trackers and senders, and reports a fault once its votes persist."""

import math
from typing import Any, NamedTuple

import numpy as np

from agent.arrays import Array
from agent.motion.kinematics import formula
from agent.motion.skeleton import (
    HIPS,
    LEFT_ELBOW,
    LEFT_SHOULDER,
    LEFT_WRIST,
    RIGHT_ELBOW,
    RIGHT_SHOULDER,
    RIGHT_WRIST,
    ROW,
    TIME,
)
from agent.motion.timeouts import GAP_S
from agent.sensing.arrays import Records
from agent.sensing.judge import symptoms as s
from agent.sensing.judge.symptoms import NO, UNSURE, YES


class Fault(NamedTuple):
    """What the user is told, and how long the frames must show it."""

    problem: str
    notice_s: float = 1.0  # of frames that vote YES, before it is reported
    clear_s: float = 1.0  # of frames that vote NO, before it is withdrawn
    trust_s: float = 0.0  # how much longer it takes if all has looked well, and the pose has not jumped since


AXES_TRUST_S = 10.0  # a sender's axes cannot change without a jump, so a gradual change is the person's posture

# A cause comes before the faults that it would also set off.
FAULTS = (
    Fault("two senders use this name, or frames come out of order: give each sender its own `subject`", 0.3, 1.2),
    Fault("only a few frames arrive each second: a reading needs 15, with `t` in seconds", 0.5, 0.5),
    Fault("frames are stamped in bursts: take `t` when the pose is captured, from a fine clock", 0.35, 1.2),
    Fault("the tracker keeps jumping between two people: keep one person in view, or track each apart", 1e-3, 6.0),
    Fault("the shoulders are not tracked: send left_shoulder and right_shoulder, and keep them in view", 1.5, 0.3),
    Fault("the whole skeleton is frozen: the tracker is paused, or has lost the person", 1.5, 0.05),
    Fault("the body is flat, as from a 2-D tracker: send all three coordinates", 1.0, 0.3),
    Fault("the body is not of human size: send metres"),
    Fault("the joints shake by over 15 mm: improve the light, or move nearer to the tracker"),
    Fault("the body is not upright: send positions with +Y up, or the person is lying down", 1.2, trust_s=AXES_TRUST_S),
    Fault("an elbow is nearer the other shoulder, so left and right are swapped: check the arms' names", 1.8, 0.5),
    Fault(
        "the elbows bend backwards, so the body is mirrored: turn mirroring off, or send right-handed axes",
        1.3,
        trust_s=AXES_TRUST_S,
    ),
    Fault(
        "the head looks backwards or is upside down: the axes are mirrored, or head_rotation is not x, y, z, w",
        1.5,
        trust_s=AXES_TRUST_S,
    ),
    Fault("the wrists are never tracked: send left_wrist and right_wrist, or keep the hands in view", 1.5, 0.05),
    Fault("the left arm is frozen: check its sensors or markers", 1.8, 0.05, trust_s=1.8),
    Fault("the right arm is frozen: check its sensors or markers", 1.8, 0.05, trust_s=1.8),
)
(
    TWO_SENDERS,
    SPARSE,
    BURSTS,
    TWO_BODIES,
    NO_SHOULDERS,
    FROZEN,
    FLAT,
    SIZE,
    JITTER,
    NOT_UPRIGHT,
    SWAPPED,
    MIRRORED,
    HEAD_REVERSED,
    NO_WRISTS,
    LEFT_ARM_FROZEN,
    RIGHT_ARM_FROZEN,
) = range(len(FAULTS))
NO_FAULT = -1
GARBLING = (TWO_SENDERS, SPARSE, BURSTS, TWO_BODIES, JITTER, NOT_UPRIGHT)  # these can look like gestures

NEARLY_ALL = 0.85
JUMP_M = 0.25  # of any joint in one frame: the tracker jumped, or the sender changed
WALKING_M_PER_S, RUNNING_M_PER_S = 0.3, 4.0
QUICKEST_WAVE_S = 0.15  # there and back
# Another body has taken over when the pose and the bones' lengths both change in one frame alone.
SWAP_TRAVEL_M, SWAP_JITTER_M = 0.025, 0.003
SWAP_OVER_PEAK = 2.0  # of the frames before it
SWAP_OVER_NEXT, KNOWN_SWAP_OVER_NEXT = 7.0, 2.5  # of the frame after it; the second holds once the fault is reported
SWAPS_APART_S = (0.2, 5.5)  # two that are closer together are one glitch, and two further apart are cuts in a film
PEAK_DECAY = 0.8  # per frame

_COUNT = len(FAULTS)
_NOTICE_S = np.array([fault.notice_s for fault in FAULTS])
_CLEAR_S = np.array([fault.clear_s for fault in FAULTS])
_LEAST = np.array([-fault.trust_s / fault.notice_s for fault in FAULTS])
_TALLY = np.dtype(
    [
        ("last", np.float64, ROW),  # the previous frame, whether or not it was usable
        ("last_but_one", np.float64, ROW),
        ("usual_step_s", np.float64),
        ("peak_travel_m", np.float64),  # in one of the last few frames
        ("peak_jitter_m", np.float64),
        ("leap_m", np.float64),  # how far the previous frame went, if it may have been another body
        ("swapped_t", np.float64),  # when another body last took over
        ("had_wrist", np.bool_),
        ("votes", np.int64, _COUNT),  # of the latest frame
        ("frames", np.int64),
        ("yes_votes", np.int64, _COUNT),  # of all frames so far
        ("level", np.float64, _COUNT),  # of recent votes: a fault is reported at 1, and withdrawn at 0
        ("active", np.uint8, _COUNT),
        ("ever_active", np.uint8, _COUNT),
    ],
    align=True,
)


def new_tally() -> Records:
    tally = np.zeros(1, _TALLY)
    for field in ("last", "last_but_one", "swapped_t"):
        tally[field] = math.nan
    tally["usual_step_s"] = 1 / 30
    tally["peak_travel_m"], tally["peak_jitter_m"] = SWAP_TRAVEL_M, SWAP_JITTER_M
    return tally


def faults_so_far(tally: Any) -> list[int]:
    """Gives every fault that was reported at some time, or that nearly all frames show, however few they were."""
    return [*np.flatnonzero(tally["ever_active"] | (tally["yes_votes"] > NEARLY_ALL * tally["frames"])).tolist()]


@formula
def first_fault(row: Array, state: Any, frozen: bool, has_face: bool) -> int:
    """Counts the frame's votes, and gives the first fault that is being reported."""
    step_s = row[TIME] - state.last[TIME]
    mean_m, longest_m = s.travel(row, state.last)
    sent_twice = step_s == 0 and not longest_m > 0
    if not sent_twice:
        _vote(row, state, mean_m, frozen, has_face)
        if step_s >= 0:
            state.usual_step_s += 0.05 * (min(step_s, GAP_S) - state.usual_step_s)
        # Frames are counted at their usual rate, since `t` may be the very thing that is wrong.
        _count(state, max(state.usual_step_s, 1 / 500), not longest_m < JUMP_M)
        for column in range(ROW):
            state.last_but_one[column] = state.last[column]
            state.last[column] = row[column]
    for fault in range(_COUNT):
        if state.active[fault]:
            if fault > TWO_BODIES:  # the jumps at its start and its end are not another body
                state.swapped_t = math.nan
            return fault
    return NO_FAULT


@formula
def _yes_if(shown: bool) -> int:
    return YES if shown else NO


@formula
def _vote(row: Array, state: Any, mean_m: float, frozen: bool, has_face: bool) -> None:
    """A frame that shows a cause votes NO on all that would follow from it."""
    votes, step_s = state.votes, row[TIME] - state.last[TIME]
    for fault in range(_COUNT):
        votes[fault] = NO

    too_quick_to_wave = row[TIME] - state.last_but_one[TIME] < QUICKEST_WAVE_S
    went_back = too_quick_to_wave and mean_m > 0.02 and s.travel(row, state.last_but_one)[0] < mean_m / 3
    teleported = mean_m > JUMP_M + RUNNING_M_PER_S * step_s
    width = s.distance(row, LEFT_SHOULDER, row, RIGHT_SHOULDER)
    human = s.SHOULDERS_M[0] < width < s.SHOULDERS_M[1]
    if human and mean_m > s.STILL_M and _follows_swap(row, state, mean_m, step_s):
        votes[TWO_BODIES] = _yes_if(SWAPS_APART_S[0] < row[TIME] - state.swapped_t < SWAPS_APART_S[1])
        state.swapped_t = row[TIME]
    if step_s < 0 or (human and (went_back or teleported)):
        votes[TWO_SENDERS] = YES
        return
    votes[SPARSE] = _yes_if(step_s > GAP_S)
    votes[BURSTS] = _yes_if(step_s < 0.2 * state.usual_step_s)

    if not (math.isfinite(width) or (frozen and has_face)):
        votes[NO_SHOULDERS] = _yes_if(s.lacks_shoulders(row) and not has_face)
    elif frozen:
        # A slow tracker's pose may be sent several times over, so a repeat clears nothing.
        for fault in range(FROZEN, _COUNT):
            votes[fault] = UNSURE
        votes[FROZEN] = YES
    elif s.is_flat(row):
        votes[FLAT] = YES
    elif not human:
        votes[SIZE] = YES
    else:
        _vote_on_pose(row, state, step_s, has_face)


@formula
def _follows_swap(row: Array, state: Any, mean_m: float, step_s: float) -> bool:
    """Whether the previous frame was the first of another body."""
    over_next = KNOWN_SWAP_OVER_NEXT if state.active[TWO_BODIES] else SWAP_OVER_NEXT
    swapped: bool = state.leap_m > over_next * mean_m
    jitter_m = s.jitter(row, state.last)
    jumped = mean_m > max(SWAP_TRAVEL_M, SWAP_OVER_PEAK * state.peak_travel_m)
    resized = jitter_m > max(SWAP_JITTER_M, SWAP_OVER_PEAK * state.peak_jitter_m)
    state.leap_m = mean_m if jumped and resized and 0 < step_s < 2.5 * state.usual_step_s else 0.0
    state.peak_travel_m = np.fmax(PEAK_DECAY * state.peak_travel_m, min(mean_m, JUMP_M))
    state.peak_jitter_m = np.fmax(PEAK_DECAY * state.peak_jitter_m, min(jitter_m, s.JITTER_M))
    return swapped


@formula
def _vote_on_pose(row: Array, state: Any, step_s: float, has_face: bool) -> None:
    votes, last = state.votes, state.last
    left, up = s.body_axes(row)
    votes[JITTER] = _yes_if(s.jitter(row, last) > s.JITTER_M)
    votes[NOT_UPRIGHT] = s.vote_not_upright(row, up)
    if s.is_swapped(row, LEFT_SHOULDER, RIGHT_SHOULDER) or s.is_swapped(row, RIGHT_SHOULDER, LEFT_SHOULDER):
        votes[SWAPPED] = YES
    elif votes[NOT_UPRIGHT] == NO:
        # A depth camera takes someone who walks away from it for someone who faces it, and so mirrors them.
        walking = s.distance(row, HIPS, last, HIPS) > WALKING_M_PER_S * step_s
        votes[MIRRORED] = s.vote_mirrored(row, left, up)
        if walking and votes[MIRRORED] == YES:
            votes[MIRRORED] = UNSURE
        votes[HEAD_REVERSED] = _yes_if(s.is_head_reversed(row, left, up))

    # A camera that sees the hips and both elbows sees a hand sooner or later. One that is closer may never.
    state.had_wrist |= s.is_tracked(row, LEFT_WRIST) or s.is_tracked(row, RIGHT_WRIST)
    in_view = s.is_tracked(row, HIPS) and s.is_tracked(row, LEFT_ELBOW) and s.is_tracked(row, RIGHT_ELBOW)
    votes[NO_WRISTS] = _yes_if(in_view and not state.had_wrist)
    left_frozen = s.is_arm_frozen(row, last, LEFT_SHOULDER, RIGHT_SHOULDER)
    right_frozen = s.is_arm_frozen(row, last, RIGHT_SHOULDER, LEFT_SHOULDER)
    if not (has_face and left_frozen and right_frozen):  # a tracker of faces alone leaves its avatar's arms posed
        votes[LEFT_ARM_FROZEN] = _yes_if(left_frozen)
        votes[RIGHT_ARM_FROZEN] = _yes_if(right_frozen)


@formula
def _count(state: Any, step_s: float, jumped: bool) -> None:
    state.frames += 1
    for fault in range(_COUNT):
        vote = state.votes[fault]
        change = vote * step_s / (_NOTICE_S[fault] if vote == YES else _CLEAR_S[fault])
        level = min(max(state.level[fault] + change, 0.0 if jumped else _LEAST[fault]), 1.0)
        state.level[fault] = level
        state.yes_votes[fault] += vote == YES
        state.active[fault] = level == 1 or (state.active[fault] and level > 0)
        state.ever_active[fault] |= state.active[fault]
