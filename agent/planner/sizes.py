"""Keeps the gestures for things in the order of the things' sizes, whichever technique each has."""

import math
from collections import deque

import msgspec

from agent.motion.vectors import rounded
from agent.planner.movement import Hands, Movement

DISTINCT = 1.3  # one thing is clearly larger than another from this ratio
STEP = 0.85  # a smaller thing's gesture is at most this part of a larger one's
LEAST_FACTOR = 0.6  # a gesture that would have to shrink further is left out
REMEMBERED = 8  # things


class Sizes:
    """Remembers the sizes that one utterance has shown."""

    def __init__(self) -> None:
        self._shown = deque[tuple[float, float]](maxlen=REMEMBERED)  # a thing's size and its gesture's, in metres

    def keep_in_order(self, movement: Movement) -> None:
        """Shrinks one hand's path where that is enough, and otherwise takes the hands out of the movement."""
        referent = movement.gesture.referent
        if not (movement.hands and referent and referent.extents) or movement.gesture.technique == "indexing":
            return
        size, span = max(referent.extents), _span(movement.hands)
        most = min((STEP * shown for other, shown in self._shown if other >= DISTINCT * size), default=math.inf)
        least = max((shown for other, shown in self._shown if size >= DISTINCT * other), default=0.0)
        if span > most >= LEAST_FACTOR * span and len(movement.hands) == 1:
            movement.hands, span = _shrunk(movement.hands, most / span), most
        if least <= span <= most:
            self._shown.append((size, span))
        else:
            movement.hands = {}


def _span(hands: Hands) -> float:
    """The longest side of the box around the wrists' paths."""
    positions = [pose.position for poses in hands.values() for pose in poses]
    return max(max(at[axis] for at in positions) - min(at[axis] for at in positions) for axis in range(3))


def _shrunk(hands: Hands, factor: float) -> Hands:
    [(side, poses)] = hands.items()
    x0, y0, z0 = poses[0].position
    positions = [
        rounded((x0 + factor * (x - x0), y0 + factor * (y - y0), z0 + factor * (z - z0)))
        for x, y, z in (pose.position for pose in poses)
    ]
    return {side: [msgspec.structs.replace(pose, position=at) for pose, at in zip(poses, positions, strict=True)]}
