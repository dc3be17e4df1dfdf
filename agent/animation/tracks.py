"""The arms' movement through one turn of the schedule: preparation, stroke, hold and retraction."""

import logging
from typing import NamedTuple

import numpy as np

from agent.animation.clearing import keep_clear
from agent.animation.handshapes import Handshapes
from agent.animation.poses import FINGER_ANGLES, FPS, SHRUG, STATE, WATCHED, Poser
from agent.animation.retargeting import retarget
from agent.animation.schedule import SHORTEST_PREPARATION_S, ClockedGesture, Turn
from agent.animation.strokes import Stroke, read_strokes
from agent.arrays import Array
from agent.body.arm import POSTURE, STANDARD_ARM, SWIVEL, WRIST
from agent.body.geometry import smoothstep
from agent.body.proportions import STANDARD, Body
from agent.body.rig import SIDES, Side, as_left
from agent.errors import MessageError

log = logging.getLogger(__name__)

RETRACTION_S = 0.5  # of an arm that is interrupted
SHORTEST_RETRACTION_S = 0.3
HANGING = np.array([0.055, -0.508, 0.115, 0.3, 0.35, -0.1, 0.05])  # a posture, with its wrist from the shoulder
ARC = np.array([0.04, -0.08, 0.2])  # how a rising or falling wrist's path bulges, per metre of height
FULL_SHRUG = np.radians(20)
WATCHING = {"iconic": 1.0, "deictic": 0.6}  # speakers look at their hands when those show something
RETARGETED_KEYS_PER_S, MAX_RETARGETED_KEYS = 20, 100


class Track(NamedTuple):
    """(T, sides, STATE), a frame apart from `begin`. The arms are still before and after it."""

    begin: float
    states: Array

    @property
    def end(self) -> float:
        return self.begin + (len(self.states) - 1) / FPS

    def at(self, times: Array) -> Array:
        place = ((times - self.begin) * FPS).clip(0, len(self.states) - 1)
        low, high = self.states[place.astype(int)], self.states[np.ceil(place).astype(int)]
        states: Array = low + (high - low) * (place % 1)[:, None, None]
        return states


class TrackMaker:
    """Makes the tracks of one body."""

    def __init__(self, handshapes: Handshapes, body: Body) -> None:
        self.poser, self._handshapes = Poser(body), handshapes
        states = np.zeros((1, 2, STATE))
        states[..., :POSTURE], states[..., FINGER_ANGLES] = HANGING, handshapes["rest"].angles.ravel()
        states[..., WRIST] += [arm.shoulder for arm in self.poser.arms]
        self.rest = Track(0.0, keep_clear(self.poser, states, np.zeros((1, 2), bool)))

    def track(self, turn: Turn, before: Track) -> Track:
        """Hands with a new owner set off from wherever `before` has them, and the others go on with it."""
        times = turn.begin + np.arange(int((end_of(turn) - turn.begin) * FPS) + 2) / FPS
        states, stroking = before.at(times), np.zeros((len(times), 2), bool)
        velocities = (states[1] - states[0]) * FPS
        for hand, cue in enumerate(turn.owners):
            if cue:
                stroking[:, hand] = (cue.stroke_start <= times) & (times <= cue.relax)
            if hand in turn.changed:
                states[:, hand] = self._move(times, states[0, hand], velocities[hand], hand, cue)
        return Track(turn.begin, keep_clear(self.poser, states, stroking))

    def _move(self, times: Array, state: Array, velocity: Array, hand: int, cue: ClockedGesture | None) -> Array:
        rest = self.rest.states[0, hand]
        if cue is None or not (strokes := _usable_strokes(cue)):
            return _transit(times - times[0], RETRACTION_S, state, velocity, rest)
        key_times, keys = self._keys(cue, hand, strokes)
        preparation_s = max(key_times[0] - times[0], SHORTEST_PREPARATION_S)
        relax = max(cue.relax, key_times[-1])
        retraction_s = max(cue.end - relax, SHORTEST_RETRACTION_S)
        states = _transit(times - relax, retraction_s, keys[-1], np.zeros(STATE), rest)
        states[times < relax] = _through(times[times < relax], key_times, keys)
        states = _transit(times - times[0], preparation_s, state, velocity, states)
        if not keys[:, SHRUG].any():  # both shoulders drop together, however long this hand takes
            states[:, SHRUG] *= 1 - smoothstep((times - times[0]) / RETRACTION_S)
        return states

    def _keys(self, cue: ClockedGesture, hand: int, strokes: dict[Side, Stroke]) -> tuple[Array, Array]:
        """The times and (N, STATE) that the hand's stroke passes through."""
        stroke, other = strokes[SIDES[hand]], strokes.get(SIDES[1 - hand])
        times, keys = cue.received + stroke.t, np.zeros((len(stroke.t), STATE))
        wrist, palm, fingers = (as_left(SIDES[hand], v) for v in (stroke.position, stroke.palm, stroke.fingers))
        keys[:, :POSTURE] = STANDARD_ARM.solve(wrist, palm, fingers)
        keys[:, FINGER_ANGLES] = [self._handshapes[name].angles.ravel() for name in stroke.handshapes]
        keys[:, WATCHED] = WATCHING.get(cue.gesture.kind, 0.0)
        if self.poser.body is not STANDARD:
            count = min(int((times[-1] - times[0]) * RETARGETED_KEYS_PER_S), MAX_RETARGETED_KEYS)
            if count > len(times):  # between two waypoints, a hand of another size would turn on another curve
                dense = np.union1d(times, np.linspace(times[0], times[-1], count)[1:-1])
                times, keys = dense, _through(dense, times, keys)
            midline = np.full(len(keys), -np.inf)
            if other:
                across = np.interp(times, cue.received + other.t, as_left(SIDES[hand], other.position)[:, 0])
                midline = (keys[:, 0] + across) / 2
            keys[:, :POSTURE] = retarget(self.poser, hand, keys, midline)
        if cue.gesture.shrug > 0:  # the shoulders finish rising during the stroke
            keys[::-1, SHRUG] = FULL_SHRUG * min(cue.gesture.shrug, 1) * np.linspace(1, 0.4, len(keys))
            arm, lift = self.poser.arms[hand], self.poser.shoulder_lift(hand, keys[:, SHRUG])
            wrist, palm, fingers = arm.hand(keys[:, :POSTURE])
            keys[:, :POSTURE] = arm.posture(wrist - lift, keys[:, SWIVEL], palm, fingers)
        return times, keys


def end_of(turn: Turn) -> float:
    """By when both arms are at rest, if no other turn follows."""
    ends = [cue.end + SHORTEST_RETRACTION_S for cue in turn.owners if cue]
    return max([turn.begin + RETRACTION_S, *ends])


def _usable_strokes(cue: ClockedGesture) -> dict[Side, Stroke]:
    try:
        return read_strokes(cue.gesture)
    except MessageError as error:
        log.warning("skipped a gesture: %s", error)
        return {}


def _transit(t: Array, duration: float, start: Array, velocity: Array, end: Array) -> Array:
    """The minimum-jerk move from a moving state to `end`, which may itself move, with the wrist on an arc."""
    u = (t / duration).clip(0, 1)[:, None]
    progress = u**3 * (10 - 15 * u + 6 * u**2)
    states: Array = start + (end - start) * progress + velocity * duration * u * (1 - u) ** 3 * (1 + 3 * u)
    states[:, WRIST] += 4 * progress * (1 - progress) * np.abs(end[..., 1:2] - start[1]) * ARC
    return states


def _through(t: Array, times: Array, keys: Array) -> Array:
    """A monotone cubic through the keys, still at both ends: smooth on curves, with no overshoot at corners."""
    spans = np.append(np.diff(times).clip(min=1e-6), 1)[:, None]
    steps = np.diff(keys, axis=0, append=keys[-1:])
    after = steps / spans
    before = np.roll(after, 1, 0)
    steepest = 3 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0)  # Fritsch & Carlson's bound
    slopes = ((before + after) / 2).clip(-steepest, steepest)
    i = (np.searchsorted(times, t, "right") - 1).clip(min=0)
    u = ((t - times[i])[:, None] / spans[i]).clip(0, 1)
    bend = (1 - u) * slopes[i] - u * np.roll(slopes, -1, 0)[i]
    states: Array = keys[i] + steps[i] * u**2 * (3 - 2 * u) + spans[i] * u * (1 - u) * bend
    return states
