"""Gestures on a timeline: preparation, stroke, hold and retraction, each gesture flowing out of the one before."""

import numpy as np

from agent.animation.clearing import keep_clear
from agent.animation.handshapes import Handshapes
from agent.animation.poses import STATE, to_poses
from agent.animation.rig import FPS, SIDES
from agent.animation.strokes import Stroke, read_strokes
from agent.arrays import Array
from agent.body import arm
from agent.messages.gestures import Cancelled, Gesture, Timing
from agent.messages.wire import Id, Output

SHORTEST_PREPARATION_S = 0.2  # an earlier stroke is joined on its way, since arms cannot jump
LONGEST_PREPARATION_S = 0.7  # before a later stroke, the arms first finish what they were doing
RETRACTION_S = 0.5  # of an arm that is interrupted
REST = np.array([0.235, -0.508, 0.115, 0.3, 0.35, -0.1, 0.05])  # the posture of a hanging arm
ARC = np.array([0.04, -0.08, 0.2])  # how a rising or falling wrist's path bulges, per metre of height


class Animator:
    """Has no clock of its own: `now` and `times` are seconds on the caller's."""

    def __init__(self, handshapes: Handshapes) -> None:
        self._handshapes = handshapes
        self._rest = np.concatenate([REST, handshapes["rest"].angles.ravel()])
        self._times = np.zeros(1)
        self._states = keep_clear(np.tile(self._rest, (1, 2, 1)))  # (times, sides, STATE); constant before and after
        self._playing: Id | None = None

    def play(self, gesture: Gesture, now: float) -> None:
        """Start a gesture from wherever the arms are. Raises `MessageError`, and changes nothing, if it is unusable."""
        if not (strokes := read_strokes(gesture)) or not (timing := gesture.timing):
            return
        begin = max(timing.stroke_start - LONGEST_PREPARATION_S, 0)
        t = _frames(begin, timing.end if len(strokes) == 2 else max(timing.end, begin + RETRACTION_S))
        shape = self._handshapes[gesture.handshape].angles.ravel()
        tracks = []
        for side, state, velocity in zip(SIDES, *self._motion_at(now + begin), strict=True):
            if side in strokes:
                tracks.append(self._perform(t, state, velocity, side, strokes[side], shape, timing))
            else:
                tracks.append(_transit(t - begin, RETRACTION_S, state, velocity, self._rest))
        stroke = slice(*np.searchsorted(t, [timing.stroke_start, timing.relax]))
        self._splice(now, now + t, keep_clear(np.stack(tracks, 1), stroke))
        self._playing = gesture.id

    def cancel(self, id: Id, now: float) -> None:
        """Return to rest, if `id` names the latest gesture."""
        if id == self._playing:
            t = _frames(0, RETRACTION_S)
            motion = zip(*self._motion_at(now), strict=True)
            tracks = [_transit(t, RETRACTION_S, state, velocity, self._rest) for state, velocity in motion]
            self._splice(now, now + t, keep_clear(np.stack(tracks, 1)))
            self._playing = None

    def follow(self, message: Output | None, now: float) -> None:
        """Obey a published `gesture` or `cancel`."""
        if isinstance(message, Gesture):
            self.play(message, now)
        elif isinstance(message, Cancelled):
            self.cancel(message.id, now)

    def frame_times(self) -> Array:
        """The times of the frames still to come. Poses change linearly between them, and the last is at rest."""
        return self._times

    def poses(self, times: Array) -> Array:
        """(times, joints, 4) local rotations."""
        return to_poses(self._states_at(times))

    def _perform(
        self, t: Array, state: Array, velocity: Array, side: arm.Side, stroke: Stroke, shape: Array, timing: Timing
    ) -> Array:
        postures = arm.solve(*(arm.as_left(side, vectors) for vectors in stroke[1:]))
        keys = np.column_stack([postures, np.tile(shape, (len(postures), 1))])
        track = _through(t, stroke.t, keys)
        preparation, relax = max(stroke.t[0] - t[0], SHORTEST_PREPARATION_S), max(timing.relax, stroke.t[-1])
        track = _transit(t - t[0], preparation, state, velocity, track)
        track[t > relax] = _transit(t[t > relax] - relax, timing.end - relax, keys[-1], np.zeros(STATE), self._rest)
        return track

    def _splice(self, now: float, times: Array, states: Array) -> None:
        kept = np.concatenate([[now - 1 / FPS, now], self._times[self._times > now]])
        kept = kept[kept < times[0] - 1e-6]
        self._states = np.concatenate([self._states_at(kept), states])
        self._times = np.concatenate([kept, times])

    def _motion_at(self, time: float) -> tuple[Array, Array]:
        before, state = self._states_at(np.array([time - 1 / FPS, time]))
        return state, (state - before) * FPS

    def _states_at(self, times: Array) -> Array:
        place = np.interp(times, self._times, np.arange(len(self._times)))
        low, high = self._states[place.astype(int)], self._states[np.ceil(place).astype(int)]
        states: Array = low + (high - low) * (place % 1)[:, None, None]
        return states


def _frames(start: float, end: float) -> Array:
    """From `start` to just past `end`."""
    return start + np.arange(int((end - start) * FPS) + 2) / FPS


def _transit(t: Array, duration: float, start: Array, velocity: Array, end: Array) -> Array:
    """The minimum-jerk move from a moving state to `end`, which may be a track, with the wrist on an arc."""
    u = (t / max(duration, 1e-6)).clip(0, 1)[:, None]
    progress = u**3 * (10 - 15 * u + 6 * u**2)
    track: Array = start + (end - start) * progress + velocity * duration * u * (1 - u) ** 3 * (1 + 3 * u)
    track[:, arm.WRIST] += 4 * progress * (1 - progress) * np.abs(end[..., 1:2] - start[1]) * ARC
    return track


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
    track: Array = keys[i] + steps[i] * u**2 * (3 - 2 * u) + spans[i] * u * (1 - u) * bend
    return track
