"""Keeps the gestures for things in the order of the things' sizes, whichever technique each has."""

from collections import deque

from agent.planner.movement import Hands, Movement

DISTINCT = 1.3  # one thing is clearly larger than another from this ratio
STEP = 0.85  # a smaller thing's gesture is at most this part of a larger one's
REMEMBERED = 8  # things


class Sizes:
    """Remembers the sizes that one utterance has shown."""

    def __init__(self) -> None:
        self._shown = deque[tuple[float, float]](maxlen=REMEMBERED)  # a thing's size and its gesture's, in metres

    def keep_in_order(self, movement: Movement) -> None:
        """Takes the hands out of a movement whose size would contradict an earlier one."""
        referent = movement.gesture.referent
        if not (movement.hands and referent and referent.extents) or movement.gesture.technique == "indexing":
            return
        size, span = max(referent.extents), _span(movement.hands)
        too_large = any(other >= DISTINCT * size and span > STEP * shown for other, shown in self._shown)
        too_small = any(size >= DISTINCT * other and span < shown for other, shown in self._shown)
        if too_large or too_small:
            movement.hands = {}
        else:
            self._shown.append((size, span))


def _span(hands: Hands) -> float:
    """The longest side of the box around the wrists' paths."""
    positions = [pose.position for poses in hands.values() for pose in poses]
    return max(max(at[axis] for at in positions) - min(at[axis] for at in positions) for axis in range(3))
