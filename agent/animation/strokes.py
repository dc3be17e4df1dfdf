"""A gesture's strokes as arrays. Gestures come from the wire, so every number is checked."""

from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.body.geometry import crosses, lengths
from agent.body.rig import SIDES, Side
from agent.errors import MessageError
from agent.messages.gestures import Gesture, Timing
from agent.messages.utterances import MAX_SECONDS
from agent.messages.wire import Output

MAX_WAYPOINTS = 1000
MAX_LEAD_S = 2 * MAX_SECONDS
MAX_DURATION_S = 60
ASIDE_M = 0.004  # how far a hand may be from its plan, along each axis
LAG_M, MAX_LAG = 0.008, 0.1  # how far it may run ahead or behind on its path, and the same as a share of the time


class Stroke(NamedTuple):
    """One hand's waypoints: (N,) rising times, (N, 3) vectors and N handshapes."""

    t: Array
    position: Array
    palm: Array
    fingers: Array
    handshapes: list[str | None]

    def varied(self, rng: np.random.Generator) -> "Stroke":
        """Returns the stroke with small errors of place and pace, so that no two hands make it alike."""
        seconds = self.t[-1] - self.t[0]
        speeds = lengths(np.diff(self.position, axis=0)) / np.diff(self.t).clip(min=1e-6)
        lag_s = rng.uniform(-1, 1) * min(LAG_M / speeds.max(initial=1e-6), MAX_LAG * seconds)
        bulge = np.sin(np.pi * (self.t - self.t[0]) / max(seconds, 1e-6))  # it still starts and ends on time
        return self._replace(t=self.t + lag_s * bulge, position=self.position + rng.uniform(-ASIDE_M, ASIDE_M, 3))


def is_repeat(message: Output | None) -> bool:
    """Says whether it is a gesture of a performance, which is published again for those who follow only gestures."""
    return isinstance(message, Gesture) and (message.utterance is not None or message.word is not None)


def hands_in_use(gesture: Gesture) -> list[Side]:
    return [side for side in SIDES if gesture.gesture and gesture.strokes.get(side)]


def read_timing(gesture: Gesture) -> Timing:
    timing = gesture.timing
    if timing is None or not (
        0 <= (timing.start or 0) <= timing.stroke_start <= timing.stroke_end <= timing.relax <= timing.end
    ):
        raise MessageError("a gesture needs a `timing` that runs forwards")
    start = timing.stroke_start if timing.start is None else timing.start
    if timing.stroke_start > MAX_LEAD_S or timing.end - start > MAX_DURATION_S:
        raise MessageError(f"a stroke must start within {MAX_LEAD_S} s and last under {MAX_DURATION_S} s", "too_large")
    return timing


def read_strokes(gesture: Gesture) -> dict[Side, Stroke]:
    """Returns the stroke of each hand in use. It is empty when there is no gesture to make."""
    return {side: _read_stroke(gesture, side) for side in hands_in_use(gesture)}


def _read_stroke(gesture: Gesture, side: Side) -> Stroke:
    timing, waypoints = read_timing(gesture), gesture.strokes[side]
    if len(waypoints) > MAX_WAYPOINTS:
        raise MessageError(f"the {side} stroke is over the limit of {MAX_WAYPOINTS} waypoints", "too_large")
    rows = np.array([(w.t, *w.position, *w.palm, *w.fingers) for w in waypoints], np.float64)
    handshapes = [w.handshape or gesture.handshape for w in waypoints]
    stroke = Stroke(rows[:, 0], rows[:, 1:4], rows[:, 4:7], rows[:, 7:], handshapes)
    if not np.abs(rows[:, 1:]).max() < 10 or lengths(crosses(stroke.palm, stroke.fingers)).min() < 0.1:
        raise MessageError(f"the {side} stroke needs positions in metres, and a `palm` perpendicular to its `fingers`")
    if not ((np.diff(stroke.t) >= 0).all() and stroke.t[0] >= 0 and stroke.t[-1] <= timing.end):
        raise MessageError(f"the times of the {side} stroke must rise, within its `timing`")
    return stroke
