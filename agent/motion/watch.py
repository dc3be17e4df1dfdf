"""Noticing that one person's frames are faulty, while they arrive."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.jit import kernel
from agent.motion import symptoms as s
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
from agent.motion.symptoms import FAULTS, NO, UNSURE, YES

NONE = -1
JUMP_M = 0.25  # of any joint in one frame: the tracker jumped, or the sender changed
WALKING_M_PER_S, RUNNING_M_PER_S = 0.3, 4.0
QUICKEST_WAVE_S = 0.15  # there and back

_COUNT = len(FAULTS)
_NOTICE_S = np.array([fault.notice_s for fault in FAULTS])
_CLEAR_S = np.array([fault.clear_s for fault in FAULTS])
_LEAST = np.array([-fault.trust_s / fault.notice_s for fault in FAULTS])
_STATE = np.dtype(
    [
        ("usual_step_s", np.float64),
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


class Watch:
    """Any way of cutting the same frames into blocks gives the same problems at the same frames."""

    def __init__(self) -> None:
        self.problem: str | None = None
        self._fault = NONE
        self._state = np.zeros(1, _STATE)
        self._last, self._last_but_one = np.full((2, ROW), np.nan)
        self._state["usual_step_s"] = 1 / 30

    def push(self, rows: Array) -> list[tuple[int, str | None]]:
        """Takes (T, ROW) frames as they were sent. Returns each row at which `problem` changed, and to what."""
        changes = []
        for index, fault in enumerate(_follow(rows, self._last, self._last_but_one, self._state).tolist()):
            if fault != self._fault:
                self._fault, self.problem = fault, None if fault == NONE else FAULTS[fault].problem
                changes.append((index, self.problem))
        return changes

    def faults(self) -> list[int]:
        """Every fault that was noticed at some time, or that nearly all frames show, however few they were."""
        [state] = self._state
        return [*np.flatnonzero(state["ever_active"] | (state["yes_votes"] > 0.85 * state["frames"])).tolist()]


@kernel
def _follow(rows: Array, last: Array, last_but_one: Array, states: NDArray[Any]) -> NDArray[np.int64]:
    """The first active fault after each row."""
    state, first = states[0], np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        row = rows[i]
        step_s = row[TIME] - last[TIME]
        _, longest_way = s.travel(row, last)
        sent_twice = step_s == 0 and not longest_way > 0
        if not sent_twice:
            _vote(row, last, last_but_one, state)
            if step_s >= 0:
                state.usual_step_s += 0.05 * (min(step_s, s.SPARSE_S) - state.usual_step_s)
            # Frames are counted at their usual rate, since `t` may be the very thing that is wrong.
            _count(state, max(state.usual_step_s, 1 / 500), not longest_way < JUMP_M)
            for column in range(ROW):
                last_but_one[column], last[column] = last[column], row[column]
        first[i] = NONE
        for fault in range(_COUNT - 1, -1, -1):
            if state.active[fault]:
                first[i] = fault
    return first


@formula
def _yes_if(shown: bool) -> int:
    return YES if shown else NO


@formula
def _vote(row: Array, last: Array, last_but_one: Array, state: Any) -> None:
    """A frame that shows a cause votes NO on all that would follow from it."""
    votes, step_s = state.votes, row[TIME] - last[TIME]
    mean_way, longest_way = s.travel(row, last)
    for fault in range(_COUNT):
        votes[fault] = NO

    too_quick_to_wave = row[TIME] - last_but_one[TIME] < QUICKEST_WAVE_S
    went_back = too_quick_to_wave and mean_way > 0.02 and s.travel(row, last_but_one)[0] < mean_way / 3
    teleported = mean_way > JUMP_M + RUNNING_M_PER_S * step_s
    width = s.distance(row, LEFT_SHOULDER, row, RIGHT_SHOULDER)
    human = s.SHOULDERS_M[0] < width < s.SHOULDERS_M[1]
    if step_s < 0 or (human and (went_back or teleported)):
        votes[s.TWO_SENDERS] = YES
        return
    votes[s.SPARSE] = _yes_if(step_s > s.SPARSE_S)
    votes[s.BURSTS] = _yes_if(step_s < 0.2 * state.usual_step_s)

    if not math.isfinite(width):
        votes[s.NO_SHOULDERS] = _yes_if(s.lacks_shoulders(row))
    elif longest_way < s.STILL_M:
        # A slow tracker's pose may be sent several times over, so a repeat clears nothing.
        for fault in range(s.FROZEN, _COUNT):
            votes[fault] = UNSURE
        votes[s.FROZEN] = YES
    elif s.is_flat(row):
        votes[s.FLAT] = YES
    elif not human:
        votes[s.SIZE] = YES
    else:
        _vote_on_pose(row, last, state, step_s)


@formula
def _vote_on_pose(row: Array, last: Array, state: Any, step_s: float) -> None:
    votes = state.votes
    left, up = s.body_axes(row)
    votes[s.JITTER] = _yes_if(s.jitter(row, last) > s.JITTER_M)
    votes[s.NOT_UPRIGHT] = s.vote_not_upright(row, up)
    if s.is_swapped(row, LEFT_SHOULDER, RIGHT_SHOULDER) or s.is_swapped(row, RIGHT_SHOULDER, LEFT_SHOULDER):
        votes[s.SWAPPED] = YES
    elif votes[s.NOT_UPRIGHT] == NO:
        # A depth camera takes someone who walks away from it for someone who faces it, and so mirrors them.
        walking = s.distance(row, HIPS, last, HIPS) > WALKING_M_PER_S * step_s
        votes[s.MIRRORED] = s.vote_mirrored(row, left, up)
        if walking and votes[s.MIRRORED] == YES:
            votes[s.MIRRORED] = UNSURE
        votes[s.HEAD_REVERSED] = _yes_if(s.is_head_reversed(row, left, up))

    # A camera that sees the hips and both elbows sees a hand sooner or later. One that is closer may never.
    state.had_wrist |= s.is_tracked(row, LEFT_WRIST) or s.is_tracked(row, RIGHT_WRIST)
    in_view = s.is_tracked(row, HIPS) and s.is_tracked(row, LEFT_ELBOW) and s.is_tracked(row, RIGHT_ELBOW)
    votes[s.NO_WRISTS] = _yes_if(in_view and not state.had_wrist)
    votes[s.LEFT_ARM_FROZEN] = _yes_if(s.is_arm_frozen(row, last, LEFT_SHOULDER, RIGHT_SHOULDER))
    votes[s.RIGHT_ARM_FROZEN] = _yes_if(s.is_arm_frozen(row, last, RIGHT_SHOULDER, LEFT_SHOULDER))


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
