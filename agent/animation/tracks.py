"""The arms' movement from one handover on, with the trunk at rest: to a stroke and through it, or to a rest."""

import logging
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from agent.animation.activities import Activity
from agent.animation.base_motion import WRISTS, shipped_base_motion
from agent.animation.collisions import avoid_collisions
from agent.animation.handshapes import Handshapes
from agent.animation.poses import FINGER_ANGLES, FPS, GESTURING, SHRUG, STATE, WATCHED, Poser
from agent.animation.randomness import Stream, generator
from agent.animation.retargeting import retarget
from agent.animation.schedule import AT_REST, SETTLING_S, SHORTEST_PREPARATION_S, ClockedGesture, Handover, current
from agent.animation.strokes import Stroke, read_strokes
from agent.arrays import Array
from agent.body.arm import POSTURE, STANDARD_ARM, SWIVEL, WRIST
from agent.body.geometry import minimum_jerk, smoothstep
from agent.body.proportions import STANDARD, Body
from agent.body.rig import SIDES, Side, as_left
from agent.errors import MessageError

log = logging.getLogger(__name__)

SHORTEST_RETRACTION_S = 0.3
SHOULDERS_DROP_S = 0.5
BRAKING_S = 0.4  # however slow a move, the speed that it starts with dies away within this
# Resting postures, with the wrist measured from the shoulder.
HANGING = np.array([0.055, -0.515, 0.09, 0.3, 0.35, -0.1, 0.05])
WAITING = np.array([-0.005, -0.31, 0.225, 0.4, -0.2, -0.05, 0.1])
THINKING = np.array([-0.05, -0.3, 0.2, 0.5, 0.0, 0.05, 0.15])
WAITING_SPREAD = np.array([0.015, 0.02, 0.015, 0.08, 0.3, 0.08, 0.12])  # each wait differs by up to this
STAYING_M = np.array([0.14, 0.11, 0.14])  # between gestures, a relaxed hand stays up to this far from where it waits
ARC = np.array([0.09, -0.18, 0.45])  # how a rising or falling wrist's path bulges, for the square of its height
FULL_SHRUG = np.radians(20)
WATCHING = {"iconic": 1.0, "deictic": 0.6}  # speakers look at their hands when those show something
RETARGETED_KEYS_PER_S, MAX_RETARGETED_KEYS = 20, 100


class Track(NamedTuple):
    """Holds the arms' (T, sides, STATE), a frame apart from `begin`. They are still before and after it."""

    begin: float
    states: Array

    def at(self, times: Array) -> Array:
        place = ((times - self.begin) * FPS).clip(0, len(self.states) - 1)
        low, high = self.states[place.astype(int)], self.states[np.ceil(place).astype(int)]
        states: Array = low + (high - low) * (place % 1)[:, None, None]
        return states


class Tracks:
    """The tracks of one body. Each starts from the one before it, and is made when it is first needed."""

    def __init__(self, handshapes: Handshapes, body: Body) -> None:
        self.poser = Poser(body)
        self._handshapes = handshapes
        hanging = np.array([[self._resting(hand, HANGING) for hand in range(2)]])
        self._made = {AT_REST: Track(0.0, avoid_collisions(self.poser, hanging, np.zeros((1, 2), bool)))}

    def states(self, handovers: list[Handover], times: Array) -> Array:
        """Returns the arms' (T, sides, STATE) at these times."""
        states = np.empty((len(times), 2, STATE))
        indices = (np.searchsorted([handover.begin for handover in handovers], times, "right") - 1).clip(min=0)
        for index in np.unique(indices).tolist():
            states[indices == index] = self._track(handovers, index).at(times[indices == index])
        return states

    def catch_up(self, handovers: list[Handover], now: float) -> None:
        """Makes the track that is under way, while what led to it is still known, and drops older ones."""
        self._track(handovers, current(handovers, now))
        if len(self._made) > len(handovers):
            self._made = {handover: self._made[handover] for handover in handovers if handover in self._made}

    def _track(self, handovers: list[Handover], index: int) -> Track:
        known = next(i for i in range(index, -1, -1) if handovers[i] in self._made)
        for before, handover in pairwise(handovers[known : index + 1]):
            self._made[handover] = self._make(handover, self._made[before])
        return self._made[handovers[index]]

    def _make(self, handover: Handover, before: Track) -> Track:
        """Makes a handover's track. The hands that move set off from `before`, and the others go on with it."""
        times = handover.begin + np.arange(int((handover.end - handover.begin) * FPS) + 2) / FPS
        states = before.at(times)
        velocities = (states[1] - states[0]) * FPS
        activity = handover.activity
        rng = generator(activity.seed, Stream.HANDS, round(1000 * (handover.begin - activity.began)))
        for hand, due in handover.moving.items():
            state, velocity, owner = states[0, hand], velocities[hand], handover.owners[hand]
            if owner and (strokes := _varied_strokes(owner, rng)):
                states[:, hand] = _stroke(times, state, velocity, *self._keys(owner, hand, strokes))
            else:
                seconds = rng.uniform(*SETTLING_S)
                if due is not None and not activity.hands_raised:
                    seconds = np.clip(due - handover.begin, SHORTEST_RETRACTION_S, None)
                rest = self._rest(hand, activity, state, rng)
                states[:, hand] = _transit(times - times[0], seconds, state, velocity, rest)
        starts = [owner.stroke_start if owner else np.inf for owner in handover.owners]
        return Track(handover.begin, avoid_collisions(self.poser, states, times[:, None] >= starts))

    def _rest(self, hand: int, activity: Activity, state: Array, rng: np.random.Generator) -> Array:
        """Returns the state that a hand, which is now in `state`, goes to when it has no gesture."""
        if not activity.hands_raised:
            return self._resting(hand, HANGING)
        posture = THINKING if activity.name == "thinking" else WAITING
        rest = self._resting(hand, posture + WAITING_SPREAD * rng.uniform(-1, 1, POSTURE))
        rest[WRIST] += shipped_base_motion().posture(activity.stance)[WRISTS][:3]
        rest[WRIST] += state[GESTURING] * STAYING_M * np.tanh((state[WRIST] - rest[WRIST]) / STAYING_M)
        return rest

    def _resting(self, hand: int, posture: Array) -> Array:
        state = np.zeros(STATE)
        state[:POSTURE], state[FINGER_ANGLES] = posture, self._handshapes["rest"].angles.ravel()
        state[WRIST] += self.poser.arms[hand].shoulder
        return state

    def _keys(self, clocked: ClockedGesture, hand: int, strokes: dict[Side, Stroke]) -> tuple[Array, Array]:
        """Returns the times and the (N, STATE) that the hand's stroke passes through."""
        stroke, other = strokes[SIDES[hand]], strokes.get(SIDES[1 - hand])
        times, keys = clocked.received + stroke.t, np.zeros((len(stroke.t), STATE))
        wrist, palm, fingers = (as_left(SIDES[hand], v) for v in (stroke.position, stroke.palm, stroke.fingers))
        keys[:, :POSTURE] = STANDARD_ARM.solve(wrist, palm, fingers)
        keys[:, FINGER_ANGLES] = [self._handshapes[name].angles.ravel() for name in stroke.handshapes]
        keys[:, WATCHED] = WATCHING.get(clocked.gesture.kind, 0.0)
        keys[:, GESTURING] = 1
        if self.poser.body is not STANDARD:
            times, keys = _subdivided(times, keys)
            midline = np.full(len(keys), -np.inf)
            if other:
                across = np.interp(times, clocked.received + other.t, as_left(SIDES[hand], other.position)[:, 0])
                midline = (keys[:, 0] + across) / 2
            keys[:, :POSTURE] = retarget(self.poser, hand, keys, midline)
        if clocked.gesture.shrug > 0:  # the shoulders finish rising during the stroke
            keys[::-1, SHRUG] = FULL_SHRUG * min(clocked.gesture.shrug, 1) * np.linspace(1, 0.4, len(keys))
            arm, lift = self.poser.arms[hand], self.poser.shoulder_lift(hand, keys[:, SHRUG])
            wrist, palm, fingers = arm.hand(keys[:, :POSTURE])
            keys[:, :POSTURE] = arm.posture(wrist - lift, keys[:, SWIVEL], palm, fingers)
        return times, keys


def _varied_strokes(clocked: ClockedGesture, rng: np.random.Generator) -> dict[Side, Stroke]:
    """Returns a gesture's varied strokes, or none if it is unusable, so that the rest of its performance goes on."""
    try:
        return {side: stroke.varied(rng) for side, stroke in read_strokes(clocked.gesture).items()}
    except MessageError as error:
        log.warning("skipped a gesture: %s", error)
        return {}


def _subdivided(times: Array, keys: Array) -> tuple[Array, Array]:
    """Adds keys evenly between these, since between distant keys a hand of another size turns on another curve."""
    wanted = min((times[-1] - times[0]) * RETARGETED_KEYS_PER_S, MAX_RETARGETED_KEYS)
    parts = int(np.ceil(wanted / len(times))) or 1
    dense = np.interp(np.arange(parts * (len(times) - 1) + 1) / parts, np.arange(len(times)), times)
    return dense, _through(dense, times, keys)


def _stroke(times: Array, state: Array, velocity: Array, key_times: Array, keys: Array) -> Array:
    """Returns the (T, STATE) of the preparation from a moving state, the stroke, and then its hold."""
    preparation_s = max(key_times[0] - times[0], SHORTEST_PREPARATION_S)
    states = _transit(times - times[0], preparation_s, state, velocity, _through(times, key_times, keys))
    if not keys[:, SHRUG].any():  # both shoulders drop together, however long this hand takes
        states[:, SHRUG] *= 1 - smoothstep((times - times[0]) / SHOULDERS_DROP_S)
    return states


def _transit(t: Array, duration: float, start: Array, velocity: Array, end: Array) -> Array:
    """Returns the minimum-jerk move from a moving state to `end`, which may itself move, with the wrist on an arc."""
    progress, braking_s = minimum_jerk(t / duration)[:, None], min(duration, BRAKING_S)
    u = (t / braking_s).clip(0, 1)[:, None]
    states: Array = start + (end - start) * progress + velocity * braking_s * u * (1 - u) ** 3 * (1 + 3 * u)
    states[:, WRIST] += 4 * progress * (1 - progress) * (end[..., 1:2] - start[1]) ** 2 * ARC
    return states


def _through(t: Array, times: Array, keys: Array) -> Array:
    """Interpolates the keys with a monotone cubic that is still at both ends, so that it overshoots no corner."""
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
