"""Finds one person's cues and measures, frame by frame."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.jit import kernel
from agent.messages.sensing import CueName, Emotion
from agent.motion import face
from agent.motion.kinematics import formula
from agent.motion.resample import SKIP
from agent.motion.skeleton import TIME
from agent.motion.timeouts import ARRIVED_S, GAP_S
from agent.sensing.arrays import Indices, Records
from agent.sensing.cues import energy, hands, head
from agent.sensing.cues.swings import SWINGS, rest
from agent.sensing.judge.faults import GARBLING
from agent.sensing.judge.judge import BROKEN, CUE, DUE, FALSE_START, FORGOTTEN, NO_FACES, Verdicts

CUES: tuple[CueName, ...] = ("wave", "hand_raised", "nod", "shake", "smile")
# The columns of what is found in a frame: when each cue that became clear there began, or NaN, and then the measures.
WAVE, HAND_RAISED, NOD, SHAKE, SMILE, ENERGY, SMILING, FACING = range(len(CUES) + 3)

PAUSE_S = 1.0  # what starts again after a pause this long is another cue
SMILE_SMOOTHING_S = 0.07
SMILE_BEGINS, SMILE_ENDS, SMILE_S = 0.6, 0.4, 0.3  # a smile is clear once it has lasted SMILE_S
WALKING_M = 0.25  # while the chest goes this far in a second, only a wave or a smile is a cue

_SWINGING = 4  # the left hand, the right hand, the head's pitch at NOD, and its yaw at SHAKE
_CUES, _SMILE_COLUMN = len(CUES), face.SMILE
_STATE = np.dtype(
    [
        ("t", np.float64),
        ("first_t", np.float64),  # when they came into view
        ("shown_t", np.float64, _CUES),  # when each cue was last going on
        ("smile", np.float64),
        ("smile_t", np.float64),  # since when, or NaN
        ("facing", np.float64),
        ("hands", hands.HAND, 2),
        ("swings", SWINGS, _SWINGING),
        ("head", head.HEAD_ANGLES),
        ("travel", energy.TRAVEL),
    ]
)


class CueDetector:
    """Follows one person. Any way of cutting the same frames into blocks gives the same cues."""

    def __init__(self) -> None:
        self._numbers = np.full(_STATE.itemsize // 8, np.nan)
        self._state = self._numbers.view(_STATE)
        self._found = np.full((1, FACING + 1), np.nan)

    def push(self, rows: Array, faces: Array | None, camera: bool, verdicts: Verdicts) -> None:
        """Looks at a block of judged frames, and adds CUE to the events of those in which a cue became clear."""
        faces = NO_FACES if faces is None else faces
        steps, events, faults, _ = verdicts
        self._found = _detect(rows, faces, camera, steps, events, faults, self._state, self._numbers)

    def cues(self, row: int) -> Iterator[tuple[CueName, float]]:
        """Gives the cues that became clear at a row of the latest block, and when each began."""
        for name, start in zip(CUES, self._found[row].tolist(), strict=False):
            if not math.isnan(start):
                yield name, start

    def add_measures(self, emotion: Emotion, row: int = -1) -> None:
        """Fills in the measures as of a row of the latest block at which a reading was due, or of its end."""
        moved, smile, facing = self._found[row, ENERGY:].tolist()
        emotion.energy = 0.0 if math.isnan(moved) else moved
        emotion.smile = None if math.isnan(smile) else smile
        emotion.facing = None if math.isnan(facing) else bool(facing)


@kernel
def _detect(
    rows: Array,
    faces: Array,
    camera: bool,
    steps: Indices,
    events: Indices,
    faults: Indices,
    states: Records,
    numbers: Array,
) -> Array:
    """Gives a row for each frame, and one more for the end. `numbers` is the state's memory."""
    state, found = states[0], np.empty((len(rows) + 1, FACING + 1))
    for i in range(len(rows) + 1):
        for column in range(FACING + 1):
            found[i, column] = math.nan
        if i < len(rows) and steps[i] != SKIP:
            if math.isnan(state.t) or events[i] & (FALSE_START | FORGOTTEN):
                _start(state, numbers)
                state.first_t = rows[i, TIME]
            smile = faces[i, _SMILE_COLUMN] if len(faces) else math.nan
            _follow(rows[i], smile, camera, bool(events[i] & BROKEN), state)
            has_arrived = state.t - state.first_t >= ARRIVED_S
            if has_arrived and _announce(state, found[i]) and faults[i] not in GARBLING:
                events[i] |= CUE
        if not math.isnan(state.t) and (i == len(rows) or events[i] & DUE):
            found[i, ENERGY] = energy.energy(state.travel)
            found[i, SMILING] = state.smile
            found[i, FACING] = state.facing
    return found


@formula
def _start(state: Any, numbers: Array) -> None:
    """Makes everything unknown, but for the counts."""
    for j in range(len(numbers)):
        numbers[j] = math.nan
    state.travel.seconds = 0.0
    for slot in range(energy.SLOTS + 1):
        for part in range(len(energy.LIVELIEST)):
            state.travel.distances[slot, part] = 0.0
    for j in range(_SWINGING):
        rest(state.swings[j], math.nan, math.nan)


@formula
def _follow(row: Array, smile: float, camera: bool, broken: bool, state: Any) -> None:
    t, gaze = row[TIME], head.gaze_of(row)
    step_s = t - state.t
    if not 0 < step_s <= GAP_S:
        _bridge_gap(step_s, state)
        step_s = 0.0
    state.t = t

    energy.follow_parts(row, gaze, 0.0 if broken else step_s, state.travel)
    for side in range(2):
        hands.follow_hand(row, step_s, side, camera, state.hands[side], state.swings[side])
    if broken or _is_walking(state):
        state.head.pitch = math.nan
        rest(state.swings[NOD], t, math.nan)
        rest(state.swings[SHAKE], t, math.nan)
    head.follow_head(t, step_s, gaze, state.head, state.swings[NOD], state.swings[SHAKE])
    state.facing = head.facing(gaze, state.facing) if camera else math.nan
    _follow_smile(smile, step_s, state)


@formula
def _bridge_gap(step_s: float, state: Any) -> None:
    """Drops what was under way, and moves the times of announced cues along with a clock that restarted."""
    if step_s < 0:
        state.first_t += step_s
        for cue in range(_CUES):
            state.shown_t[cue] += step_s
    for side in range(2):
        hand = state.hands[side]
        hand.up_t = hand.raised_t = hand.place[hands.OUT] = math.nan
        rest(state.swings[side], math.nan, math.nan)
    state.smile_t = math.nan


@formula
def _follow_smile(smile: float, step_s: float, state: Any) -> None:
    if math.isnan(state.smile):
        state.smile = smile
    state.smile += (1 - math.exp(-step_s / SMILE_SMOOTHING_S)) * (smile - state.smile)
    if not state.smile > SMILE_BEGINS:
        state.smile_t = math.nan
    elif math.isnan(state.smile_t):
        state.smile_t = state.t


@formula
def _is_walking(state: Any) -> bool:
    return energy.distance_of(state.travel, energy.CHEST) > WALKING_M


@formula
def _announce(state: Any, found: Array) -> bool:
    """Notes the cues that have just become clear, and gives whether there are any."""
    t, is_new = state.t, False
    for side in range(2):
        hand, swings = state.hands[side], state.swings[side]
        if hands.is_waving(swings) and hand.up_t == t:
            is_new |= _note(state, WAVE, swings.start_t, found)
            state.shown_t[HAND_RAISED] = t  # a hand that stays up after a wave was not raised to ask for a turn
        if hands.is_raised(t, hand) and not _is_walking(state):
            is_new |= _note(state, HAND_RAISED, hand.raised_t, found)
        _prolong(state, WAVE, swings.count >= 2)
        _prolong(state, HAND_RAISED, hand.up_t == t)
    for cue, straight in ((NOD, head.NOD_STRAIGHT), (SHAKE, head.SHAKE_STRAIGHT)):
        swings = state.swings[cue]
        if head.is_swinging(swings, straight):
            is_new |= _note(state, cue, swings.start_t, found)
    if t - state.smile_t >= SMILE_S:
        is_new |= _note(state, SMILE, state.smile_t, found)
    _prolong(state, SMILE, state.smile > SMILE_ENDS)
    return is_new


@formula
def _note(state: Any, cue: int, start_t: float, found: Array) -> bool:
    is_new = not state.t - state.shown_t[cue] < PAUSE_S
    if is_new:
        found[cue] = start_t
    state.shown_t[cue] = state.t
    return is_new


@formula
def _prolong(state: Any, cue: int, goes_on: bool) -> None:
    """Keeps an announced cue from being announced again while a weaker form of it goes on."""
    if goes_on and state.t - state.shown_t[cue] < PAUSE_S:
        state.shown_t[cue] = state.t
