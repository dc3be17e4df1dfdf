"""What a generator returns: an untimed path of hand poses, and the words that describe it."""

from itertools import groupby, pairwise

import msgspec

from agent.messages.gestures import Gesture, Vector
from agent.motion.vectors import mirrored
from agent.planner.gnetic.vocabulary import words

MIN_EXTENT, MAX_EXTENT = 0.5, 1.3  # the gesture space has room for the largest
STILL_M = 0.01  # a shorter move gets no word

HANDEDNESS = {("right",): "rh", ("left",): "lh", ("right", "left"): "2h"}
OPPOSITE = {"right": "left", "left": "right"}
SIDES = {handedness: sides for sides, handedness in HANDEDNESS.items()}


class HandPose(msgspec.Struct, frozen=True, gc=False):
    """A `Waypoint` without its time."""

    position: Vector
    palm: Vector
    fingers: Vector
    handshape: str | None = None

    def mirrored(self) -> "HandPose":
        """As the other hand makes it."""
        return HandPose(mirrored(self.position), mirrored(self.palm), mirrored(self.fingers), self.handshape)


Hands = dict[str, list[HandPose]]  # by side; a hand takes the same time from each pose to the next


class Movement(msgspec.Struct, gc=False):
    """`gesture` has its form, and lacks only what the scheduler adds: `strokes` and `timing`."""

    gesture: Gesture
    hands: Hands
    seconds: float  # of the stroke, at ordinary speed


def describe(gesture: Gesture, hands: Hands) -> None:
    """Give the gesture the words that come nearest to its path. They describe the right hand when both move."""
    poses = hands.get("right") or hands["left"]
    gesture.palm_orientation, gesture.finger_orientation = _facing(poses[-1].palm), _facing(poses[-1].fingers)
    steps = [_heading(a.position, b.position) for a, b in pairwise(poses)]
    gesture.movement_direction = [word for word, _ in groupby(filter(None, steps))]
    gesture.movement_type = "linear" if gesture.movement_direction else None


def _facing(direction: Vector) -> str:
    """One word or two: an axis counts from 37 degrees towards it."""
    least = min(0.6, max(map(abs, direction)))
    x, y, z = [(part >= least) - (part <= -least) for part in direction]
    return words((x, y, z))


def _heading(start: Vector, end: Vector) -> str | None:
    x, y, z = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    distance, word = max((x, "left"), (-x, "right"), (y, "up"), (-y, "down"), (z, "forward"), (-z, "backward"))
    return word if distance >= STILL_M else None
