"""Which source frames are a moving person, and when an `emotion` is due."""

import math

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.jit import kernel
from agent.motion.resample import CONTINUE, FPS, RESTART, SKIP
from agent.motion.skeleton import TIME
from agent.sensing.body import BONES, HEADING, SIGNALS, measure

GAP_S = 0.35  # frames further apart than this are not interpolated
LOST_S = 0.5  # this long without a usable frame is lost tracking
FORGET_S = 10.0  # after this long without a usable frame, the evidence starts afresh
MAX_T = 1e10  # seconds: beyond Unix time for centuries, and below Unix time in milliseconds
BAD_TIMES = f"repeated, out of order, over {GAP_S} s apart or not in seconds"

# Events, as bits.
REFUSED, BROKEN, FORGOTTEN, DUE, LOST = 1, 2, 4, 8, 16

_LATE_S = 0.5  # a frame less far behind than this came out of order; one further behind may be a restarted clock
_BUNCHED_S = 0.003  # frames this close were stamped as they came in a batch, and would look violent
_BREAK_S = GAP_S + 1e-3
# A snap is a change of pose that its velocity does not foretell, by more than these allow together.
_SNAP_PER_S, _SNAP_PER_SHAKE = 1.2, 5.0
_LONGEST_STEP = 1.2  # of a signal in one frame, whatever came before: about a right angle for a bone
_FROZEN = 2e-6
_T_POSE = 0.95  # cosine: every arm bone within 18 degrees of straight out

_CLOCK, _STRAY, _USED, _NEXT, _IS_LOST, _SHAKE, _AHEAD, _PREVIOUS = range(8)


class Gate:
    """Follows one subject's clock. A frame that does not fit it is believed only if the next frame follows on."""

    def __init__(self, emotion_rate: float) -> None:
        self._period_s = 1 / emotion_rate
        self._state = np.full(_PREVIOUS + 3 * SIGNALS, np.nan)

    @property
    def t(self) -> float:
        """The time of the latest frame that was not refused."""
        return float(self._state[_CLOCK])

    def push(self, rows: Array) -> NDArray[np.int64]:
        """(T, ROW) rows -> (2, T): each row's step for the resampler, and its events."""
        return _judge(rows, self._state, self._period_s)


@kernel
def _judge(rows: Array, state: Array, period_s: float) -> NDArray[np.int64]:
    verdicts = np.full((2, len(rows)), SKIP, np.int64)
    signals, previous, velocity = state[_PREVIOUS:].reshape(3, SIGNALS)
    for i in range(len(rows)):
        t = rows[i, TIME]
        ahead = t - state[_CLOCK]
        if not abs(t) < MAX_T or -_LATE_S < ahead <= 0:
            verdicts[1, i] = REFUSED
            continue
        if (ahead < 0 or ahead > FORGET_S) and not 0 < t - state[_STRAY] <= GAP_S:
            state[_STRAY] = t
            verdicts[1, i] = REFUSED
            continue
        if math.isnan(ahead):
            state[_USED], state[_NEXT], state[_IS_LOST] = t - _BREAK_S, t + min(period_s, 0.5), 0
        elif ahead < 0:  # a restarted clock counts as a short gap
            state[_USED] += ahead - _BREAK_S
            state[_NEXT] = t
        sparse = ahead > GAP_S and state[_AHEAD] > GAP_S  # frames that never join show no movement
        state[_CLOCK], state[_STRAY], state[_AHEAD] = t, math.nan, ahead
        if sparse or (ahead < _BUNCHED_S and t - state[_USED] < 4 * _BUNCHED_S):
            verdicts[1, i] = REFUSED * sparse
            continue

        idle_s = t - state[_USED]
        if measure(rows[i], signals) and _is_moving_person(signals, previous):
            broken = _snaps(signals, previous, velocity, idle_s, state) or idle_s > GAP_S
            verdicts[0, i] = RESTART if broken else CONTINUE
            verdicts[1, i] = BROKEN * broken + FORGOTTEN * (idle_s > FORGET_S)
            state[_USED], state[_IS_LOST] = t, 0
            if t > state[_NEXT] - 1e-3:
                verdicts[1, i] += DUE
                state[_NEXT] = (state[_NEXT] if t - state[_NEXT] < period_s else t) + period_s
        elif idle_s > LOST_S and not state[_IS_LOST]:
            verdicts[1, i], state[_IS_LOST] = LOST, 1
    return verdicts


@kernel
def _is_moving_person(signals: Array, previous: Array) -> bool:
    """Not frozen, not in a T-pose, and with an arm in view."""
    changed, seen, sideways = False, 0, 0
    for j in range(HEADING):
        changed |= abs(signals[j] - previous[j]) > _FROZEN or math.isnan(signals[j]) != math.isnan(previous[j])
    for j in range(BONES, BONES + 12, 3):
        seen += not math.isnan(signals[j])
        sideways += signals[j] > _T_POSE
    return changed and not sideways == seen > 1 and seen > 0


@kernel
def _snaps(signals: Array, previous: Array, velocity: Array, step_s: float, state: Array) -> bool:
    """Whether the tracker, and not the body, jumped. The shake is the recent peak of what was not foretold."""
    surprise, longest = math.nan, 0.0
    for j in range(HEADING):
        surprise = np.fmax(surprise, abs(signals[j] - previous[j] - velocity[j] * step_s))
        longest = np.fmax(longest, abs(signals[j] - previous[j]))
    allowed = _SNAP_PER_S * max(step_s, 1 / FPS) + _SNAP_PER_SHAKE * state[_SHAKE]
    snapped = surprise > allowed or longest > _LONGEST_STEP
    if step_s <= GAP_S:
        # A snap raises the shake only so far, so that its way back is a snap too, but real haste is soon believed.
        state[_SHAKE] = np.fmax(0.9 * state[_SHAKE], 1.5 * allowed / _SNAP_PER_SHAKE if snapped else surprise)
    for j in range(HEADING):
        if not snapped:
            velocity[j] = (signals[j] - previous[j]) / step_s if step_s <= GAP_S else math.nan
        previous[j] = signals[j]
    return snapped
