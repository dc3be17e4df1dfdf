"""Judges one person's frames: their timing, freezing and jumps, the faults that they show, and who is seen."""

import math
from typing import Any, NamedTuple

import numpy as np

from agent.arrays import Array
from agent.jit import kernel
from agent.motion.face import FACE
from agent.motion.kinematics import formula
from agent.motion.resample import CONTINUE, FPS, RESTART, SKIP
from agent.motion.skeleton import ROW, TIME
from agent.motion.timeouts import ARRIVED_S, GAP_S, LEFT_S, LOST_S, NOBODY_S
from agent.sensing.arrays import Indices, Records
from agent.sensing.front.body import BONES, GAZE, HEAD_PLACE, HEADING, SIGNALS, measure
from agent.sensing.judge.faults import NO_FAULT, faults_so_far, first_fault, new_tally
from agent.sensing.judge.symptoms import is_frozen

MAX_T = 1e10  # seconds: beyond Unix time for centuries, and below Unix time in milliseconds
BAD_TIMES = f"repeated, out of order, over {GAP_S} s apart or not in seconds"
NO_FACES = np.empty((0, FACE))

# Events, as bits. These come before their frame.
FALSE_START = 1  # the few frames so far were strays
BROKEN = 2  # the motion broke off, and starts again here
FORGOTTEN = 4  # the break was so long that someone else may be here
LEFT = 8
FAULT_CHANGED = 16
BEFORE_FRAME = FALSE_START | BROKEN | FORGOTTEN | LEFT | FAULT_CHANGED
# These come after it.
ARRIVED = 32
CUE = 64  # set by the cue detector
DUE = 128  # it is time for an `emotion`
LOST = 256

_LATE_S = 0.5  # a frame less far behind than this came out of order; one further behind may be a restarted clock
_BUNCHED_S = 0.003  # frames this close were stamped as they came in a batch, and would look violent
_BREAK_S = GAP_S + 1e-3
_FIRST_READING_S = 0.5  # at the latest, however low the rate
_OPENING_FRAMES = 5  # a break among these shows that the earlier ones did not belong to the take
_OPENING_STEP = 0.3  # of a signal in one of those frames, which counts as a break
_ODD_STEP, _ODD_OVER_NEXT = 0.04, 4.0  # so does a smaller step, if it is this many times the next one
# A jump is a prediction error that is larger than these two allow together.
_JUMP_PER_S, _JUMP_PER_JITTER = 1.2, 5.0
_LONGEST_STEP = 1.2  # of a signal in one frame, whatever came before: about a right angle for a bone
_T_POSE = 0.95  # cosine: every arm bone within 18 degrees of straight out

_STATE = np.dtype(
    [
        ("clock", np.float64),  # the time of the latest frame that fitted the clock
        ("step_s", np.float64),  # how far that frame was ahead of the one before
        ("stray", np.float64),  # the time of the latest frame, if it did not fit the clock
        ("seen", np.float64),  # the time of the latest frame that showed a moving person
        ("seen_since", np.float64),  # when they came into view after the latest gap
        ("due", np.float64),  # when the next `emotion` is
        ("jitter", np.float64),  # the recent peak of the prediction error
        ("opening_step", np.float64),  # of the latest frame, among the first few
        ("row", np.float64, ROW),  # the latest frame whose time was usable
        ("face_sum", np.float64),  # of that frame's face, which tells whether it changed
        ("signals", np.float64, SIGNALS),
        ("previous", np.float64, SIGNALS),
        ("velocity", np.float64, SIGNALS),
        ("frames", np.int64),
        ("refused", np.int64),
        ("fault", np.int64),
        ("announced", np.int64),  # the bits of ARRIVED, LOST and LEFT that have been given, and still hold
    ]
)


class Verdicts(NamedTuple):
    """Each has one entry for each of T frames."""

    steps: Indices  # what the resampler does with it
    events: Indices
    faults: Indices  # the place in `FAULTS` of what is wrong, or NO_FAULT
    starts: Array  # with ARRIVED, when the person came into view; with LEFT, when they were last seen


class FrameJudge:
    """Follows one person. Any way of cutting the same frames into blocks gives the same verdicts."""

    def __init__(self, emotion_rate: float = 1e-9, needs_arm: bool = False) -> None:
        self._period_s, self._needs_arm = 1 / emotion_rate, needs_arm
        self._tally = new_tally()
        self._state = np.zeros(1, _STATE)
        for field in ("clock", "step_s", "stray", "seen", "row", "previous"):
            self._state[field] = math.nan
        self._state["fault"] = NO_FAULT
        self._clock, self._refused = self._state["clock"], self._state["refused"]

    @property
    def t(self) -> float:
        """The time of the latest frame that was not refused, or NaN."""
        return float(self._clock.item())

    @property
    def seen_t(self) -> float:
        """The time of the latest frame that showed a moving person, or NaN before any frame."""
        return float(self._state["seen"][0])

    @property
    def refused(self) -> int:
        """How many frames have been refused for their time."""
        return int(self._refused.item())

    def push(self, rows: Array, faces: Array | None = None) -> Verdicts:
        """Takes (T, ROW) rows, and the (T, FACE) face that stands at each."""
        faces = NO_FACES if faces is None else faces
        return Verdicts(*_judge(rows, faces, self._state, self._tally, self._period_s, self._needs_arm))

    def faults(self) -> list[int]:
        """Gives the places in `FAULTS` of all that has been wrong so far."""
        return faults_so_far(self._tally[0])


@kernel
def _judge(
    rows: Array, faces: Array, states: Records, tallies: Records, period_s: float, needs_arm: bool
) -> tuple[Indices, Indices, Indices, Array]:
    state, count = states[0], len(rows)
    steps, events, faults = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
    starts = np.empty(count)
    for i in range(count):
        row, t = rows[i], rows[i, TIME]
        face_sum = 0.0
        for j in range(FACE if len(faces) else 0):
            face_sum += 0.0 if math.isnan(faces[i, j]) else faces[i, j]
        has_body = measure(row, state.signals) and _is_person(state.signals, needs_arm)
        events[i] = FALSE_START if _drop_false_start(t, state) else 0
        body_moved = not is_frozen(row, state.row)
        face_moved = face_sum != 0 and face_sum != state.face_sum

        faults[i] = first_fault(row, tallies[0], not (body_moved or face_moved), face_sum != 0)
        events[i] |= FAULT_CHANGED if faults[i] != state.fault else 0
        state.fault = faults[i]

        steps[i] = SKIP
        if _follow_clock(t, state, period_s):
            for j in range(ROW):
                state.row[j] = row[j]
            state.face_sum = face_sum
            last_seen = state.seen
            events[i] |= _absence(t, state)
            if (has_body and body_moved) or face_moved:
                events[i] = (events[i] & ~LOST) | _sighting(t, state, period_s)
                steps[i] = RESTART if events[i] & BROKEN else CONTINUE
            starts[i] = last_seen if events[i] & LEFT else state.seen_since
    return steps, events, faults, starts


@formula
def _drop_false_start(t: float, state: Any) -> bool:
    """Starts afresh if this frame does not follow on from the first few, such as one that was left in a queue."""
    state.frames += 1
    if state.frames > _OPENING_FRAMES or math.isnan(state.clock) or not abs(t) < MAX_T:
        return False
    time_follows = 0 <= t - state.clock <= GAP_S
    step = _longest_step(state)
    follows_odd_step = step > 0 and state.opening_step > max(_ODD_STEP, _ODD_OVER_NEXT * step)
    if time_follows and not (step > _OPENING_STEP or follows_odd_step):
        state.opening_step = step
        return False
    state.opening_step = 0.0
    state.refused += not time_follows
    state.clock = math.nan
    for j in range(ROW):
        state.row[j] = math.nan
    for j in range(SIGNALS):
        state.previous[j] = math.nan
    return True


@formula
def _follow_clock(t: float, state: Any, period_s: float) -> bool:
    """Whether the frame's time is usable. A time that does not fit is believed only if the next frame follows on."""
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
        state.seen = t - _BREAK_S
        state.due = t + min(period_s, _FIRST_READING_S)
        state.jitter = math.nan
    elif step_s < 0:  # a restarted clock counts as a short gap
        state.seen += step_s - _BREAK_S
        state.due = t
    sparse = step_s > GAP_S and state.step_s > GAP_S  # frames that never join show no movement
    bunched = step_s < _BUNCHED_S and t - state.seen < 4 * _BUNCHED_S
    state.clock, state.step_s, state.stray = t, step_s, math.nan
    state.refused += sparse
    return not (sparse or bunched)


@formula
def _absence(t: float, state: Any) -> int:
    """Gives LOST and LEFT, each of them once, when the person has been unseen for long enough."""
    unseen_s = t - state.seen
    events: int = (LOST * (unseen_s > LOST_S) | LEFT * (unseen_s > LEFT_S)) & ~state.announced
    state.announced |= events
    return events


@formula
def _sighting(t: float, state: Any, period_s: float) -> int:
    """Gives the events of a frame that shows a moving person."""
    unseen_s = t - state.seen
    events = BROKEN if _jumps(state, unseen_s) or unseen_s > GAP_S else 0
    if unseen_s > NOBODY_S:
        events |= FORGOTTEN
    if unseen_s > GAP_S:
        state.seen_since = t
    state.seen = t
    state.announced &= 0 if state.announced & LEFT else ARRIVED
    if t - state.seen_since > ARRIVED_S - 1e-3 and not state.announced:
        events |= ARRIVED
        state.announced = ARRIVED
    if t > state.due - 1e-3:
        events |= DUE
        on_schedule = t - state.due < period_s
        state.due = (state.due if on_schedule else t) + period_s
    return events


@formula
def _is_person(signals: Array, needs_arm: bool) -> bool:
    """Whether enough is in view, and not in the T-pose of a rig that tracks nobody."""
    bones, sideways = 0, 0
    for j in range(BONES, BONES + 12, 3):
        bones += not math.isnan(signals[j])
        sideways += signals[j] > _T_POSE
    t_pose = bones > 1 and sideways == bones
    has_head = not (math.isnan(signals[HEAD_PLACE]) and math.isnan(signals[GAZE]))
    return not t_pose and (bones > 0 or (has_head and not needs_arm))


@formula
def _longest_step(state: Any) -> float:
    longest = 0.0
    for j in range(HEADING):
        longest = np.fmax(longest, abs(state.signals[j] - state.previous[j]))
    return longest


@formula
def _jumps(state: Any, step_s: float) -> bool:
    """Whether the tracker, and not the body, jumped."""
    error = math.nan
    for j in range(HEADING):
        error = np.fmax(error, abs(state.signals[j] - state.previous[j] - state.velocity[j] * step_s))
    allowed = _JUMP_PER_S * max(step_s, 1 / FPS) + _JUMP_PER_JITTER * state.jitter
    jumped = error > allowed or _longest_step(state) > _LONGEST_STEP
    if step_s <= GAP_S:
        # Caps the jitter estimate after a jump, so that the jump back is detected too.
        state.jitter = np.fmax(0.9 * state.jitter, 1.5 * allowed / _JUMP_PER_JITTER if jumped else error)
    for j in range(HEADING):
        if not jumped:
            state.velocity[j] = (state.signals[j] - state.previous[j]) / step_s if step_s <= GAP_S else math.nan
        state.previous[j] = state.signals[j]
    return bool(jumped)
