"""A gesture's strokes as checked arrays. Gestures come from the wire, so nothing about them is taken on trust."""

from typing import NamedTuple

import numpy as np

from agent.animation.rig import SIDES
from agent.arrays import Array
from agent.body.arm import Side, cross, norm
from agent.errors import MessageError
from agent.messages.gestures import Gesture

MAX_WAYPOINTS = 1000
MAX_LEAD_S = 600
MAX_DURATION_S = 60


class Stroke(NamedTuple):
    """One hand's waypoints: (N,) rising times, and (N, 3) vectors."""

    t: Array
    position: Array
    palm: Array
    fingers: Array


def read_strokes(gesture: Gesture) -> dict[Side, Stroke]:
    """The hands in use. Empty when there is no gesture to make."""
    used = [side for side in SIDES if gesture.gesture and gesture.strokes.get(side)]
    if not used:
        return {}
    timing = gesture.timing
    if timing is None or not (0 <= timing.stroke_start <= timing.stroke_end <= timing.relax <= timing.end):
        raise MessageError("a gesture needs a `timing` that runs forwards")
    if timing.stroke_start > MAX_LEAD_S or timing.end - timing.stroke_start > MAX_DURATION_S:
        raise MessageError(f"a stroke must start within {MAX_LEAD_S} s and last under {MAX_DURATION_S} s", "too_large")
    strokes = {}
    for side in used:
        if len(gesture.strokes[side]) > MAX_WAYPOINTS:
            raise MessageError(f"the {side} stroke is over the limit of {MAX_WAYPOINTS} waypoints", "too_large")
        rows = np.array([(w.t, *w.position, *w.palm, *w.fingers) for w in gesture.strokes[side]], np.float64)
        stroke = Stroke(rows[:, 0], rows[:, 1:4], rows[:, 4:7], rows[:, 7:])
        if not np.abs(rows[:, 1:]).max() < 10 or norm(cross(stroke.palm, stroke.fingers)).min() < 0.1:
            raise MessageError(f"the {side} stroke needs positions in metres, and a `palm` square to its `fingers`")
        if not ((np.diff(stroke.t) >= 0).all() and stroke.t[0] >= 0 and stroke.t[-1] <= timing.end):
            raise MessageError(f"the times of the {side} stroke must rise, within its `timing`")
        strokes[side] = stroke
    return strokes
