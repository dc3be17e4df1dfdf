"""Which source frames show a moving person, and when an `emotion` is due."""

import math
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.jit import kernel
from agent.motion.face import FACE
from agent.motion.kinematics import formula
from agent.motion.resample import CONTINUE, FPS, RESTART, SKIP
from agent.motion.skeleton import TIME
from agent.motion.timeouts import ARRIVED_S, LEFT_S, LOST_S, NOBODY_S
from agent.motion.timeouts import GAP_S as GAP_S
from agent.sensing.arrays import Indices, Records
from agent.sensing.front.body import BONES, GAZE, HEAD_PLACE, HEADING, SIGNALS, measure

MAX_T = 1e10  # seconds: beyond Unix time for centuries, and below Unix time in milliseconds
BAD_TIMES = f"repeated, out of order, over {GAP_S} s apart or not in seconds"

# Events, as bits.
BROKEN, FORGOTTEN, DUE, LOST, ARRIVED, LEFT = 1, 2, 4, 8, 16, 32

_LATE_S = 0.5  # a frame less far behind than this came out of order; one further behind may be a restarted clock
_BUNCHED_S = 0.003  # frames this close were stamped as they came in a batch, and would look violent
_BREAK_S = GAP_S + 1e-3
# A snap is a prediction error that is larger than these two allow together.
_SNAP_PER_S, _SNAP_PER_JITTER = 1.2, 5.0
_LONGEST_STEP = 1.2  # of a signal in one frame, whatever came before: about a right angle for a bone
_FROZEN = 2e-6
_T_POSE = 0.95  # cosine: every arm bone within 18 degrees of straight out

_NO_FACES = np.empty((0, FACE))
_STATE = np.dtype(
    [
        ("clock", np.float64),  # the time of the latest frame that fitted the clock
        ("step_s", np.float64),  # how far that frame was ahead of the one before
        ("stray", np.float64),  # the time of the latest frame, if it did not fit the clock
        ("used", np.float64),  # the time of the latest frame that showed a moving person
        ("due", np.float64),  # when the next `emotion` is
        ("jitter", np.float64),  # the recent peak of the prediction error
        ("signals", np.float64, SIGNALS),
        ("previous", np.float64, SIGNALS),
        ("velocity", np.float64, SIGNALS),
        ("since", np.float64),
        ("face", np.float64),
        ("here", np.int64),
        ("refused", np.int64),
        ("lost", np.int64),
    ]
)


class Gate:
    """Follows one subject's clock. A frame that does not fit it is believed only if the next frame follows on."""

    def __init__(self, emotion_rate: float, needs_arm: bool) -> None:
        self._period_s, self._needs_arm = 1 / emotion_rate, needs_arm
        self._state = np.array([(*[math.nan] * 11, 0, 0, 0)], _STATE)
        self._clock, self._refused = self._state["clock"], self._state["refused"]

    @property
    def t(self) -> float:
        """The time of the latest frame that was not refused."""
        return float(self._clock[0])

    @property
    def refused(self) -> int:
        return int(self._refused[0])

    @property
    def seen_t(self) -> float:
        return float(self._state["used"][0])

    def push(self, rows: Array, faces: Array | None = None) -> tuple[Indices, Indices, Array]:
        """(T, ROW) rows -> each row's step for the resampler, and its events."""
        return _judge(rows, _NO_FACES if faces is None else faces, self._state, self._period_s, self._needs_arm)


@kernel
def _judge(
    rows: Array, faces: Array, states: Records, period_s: float, needs_arm: bool
) -> tuple[Indices, Indices, Array]:
    starts = np.empty(len(rows))
    state, steps, events = states[0], np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        t = rows[i, TIME]
        steps[i], events[i] = SKIP, 0
        if not _follow_clock(t, state, period_s):
            continue
        idle_s = t - state.used
        starts[i] = state.used
        if state.here and idle_s > LEFT_S:
            events[i], state.here = LEFT, False
        face = np.nansum(faces[i]) if len(faces) else 0.0
        face_moved, state.face = face != 0 and face != state.face, face
        if (measure(rows[i], state.signals) and _is_moving_person(state, needs_arm)) or face_moved:
            if idle_s > GAP_S:
                state.since = t
            if not state.here and t - state.since >= ARRIVED_S - 1e-3:
                events[i], starts[i], state.here = ARRIVED, state.since, True
            broken = _snaps(state, idle_s) or idle_s > GAP_S
            steps[i] = RESTART if broken else CONTINUE
            events[i] += BROKEN * broken + FORGOTTEN * (idle_s > NOBODY_S)
            state.used, state.lost = t, False
            if t > state.due - 1e-3:
                events[i] += DUE
                on_schedule = t - state.due < period_s
                state.due = (state.due if on_schedule else t) + period_s
        elif idle_s > LOST_S and not state.lost:
            events[i], state.lost = events[i] + LOST, True
    return steps, events, starts


@formula
def _follow_clock(t: float, state: Any, period_s: float) -> bool:
    """Whether the frame's time is usable."""
    step_s = t - state.clock
    if not abs(t) < MAX_T or -_LATE_S < step_s <= 0:
        state.refused += 1
        return False
    jumped = step_s < 0 or step_s > NOBODY_S
    follows_stray = jumped and 0 < t - state.stray <= GAP_S
    if not (follows_stray or math.isnan(state.stray)):  # only now is it clear that the stray frame was wrong
        state.refused += 1
    if jumped and not follows_stray:
        state.stray = t
        return False

    if math.isnan(step_s):
        state.used, state.due = t - _BREAK_S, t + min(period_s, 0.5)
    elif step_s < 0:  # a restarted clock counts as a short gap
        state.used += step_s - _BREAK_S
        state.due = t
    sparse = step_s > GAP_S and state.step_s > GAP_S  # frames that never join show no movement
    bunched = step_s < _BUNCHED_S and t - state.used < 4 * _BUNCHED_S
    state.clock, state.step_s, state.stray = t, step_s, math.nan
    state.refused += sparse
    return not (sparse or bunched)


@formula
def _is_moving_person(state: Any, needs_arm: bool) -> bool:
    """Not frozen, not in a T-pose, and with enough in view."""
    signals, changed, bones, sideways = state.signals, False, 0, 0
    for j in range(HEADING):
        came_or_went = math.isnan(signals[j]) != math.isnan(state.previous[j])
        changed |= came_or_went or abs(signals[j] - state.previous[j]) > _FROZEN
    for j in range(BONES, BONES + 12, 3):
        bones += not math.isnan(signals[j])
        sideways += signals[j] > _T_POSE
    t_pose = bones > 1 and sideways == bones
    has_head = not (math.isnan(signals[HEAD_PLACE]) and math.isnan(signals[GAZE]))
    return changed and not t_pose and (bones > 0 or (has_head and not needs_arm))


@formula
def _snaps(state: Any, step_s: float) -> bool:
    """Whether the tracker, and not the body, jumped."""
    error, longest = math.nan, 0.0
    for j in range(HEADING):
        step = state.signals[j] - state.previous[j]
        error, longest = np.fmax(error, abs(step - state.velocity[j] * step_s)), np.fmax(longest, abs(step))
    allowed = _SNAP_PER_S * max(step_s, 1 / FPS) + _SNAP_PER_JITTER * state.jitter
    snapped = error > allowed or longest > _LONGEST_STEP
    if step_s <= GAP_S:
        # A snap raises the jitter only so far, so that its way back is a snap too, but real haste is soon believed.
        state.jitter = np.fmax(0.9 * state.jitter, 1.5 * allowed / _SNAP_PER_JITTER if snapped else error)
    for j in range(HEADING):
        if not snapped:
            state.velocity[j] = (state.signals[j] - state.previous[j]) / step_s if step_s <= GAP_S else math.nan
        state.previous[j] = state.signals[j]
    return bool(snapped)
