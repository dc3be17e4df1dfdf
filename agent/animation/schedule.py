"""Which gesture has each hand, and from when. The times are the gestures' own, and only interruptions change them."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from agent.animation.activities import Activity, Change
from agent.animation.strokes import hands_in_use, read_timing
from agent.body.rig import SIDES
from agent.messages.gestures import Gesture

SHORTEST_PREPARATION_S = 0.2  # an earlier stroke is joined on its way, since arms cannot jump
USUAL_PREPARATION_S = 0.5  # where a gesture does not say when to set off
INTERRUPTED_RETRACTION_S = 0.5
SETTLING_S = 0.8, 1.1  # the range of times in which a hand takes up a rest, where no gesture says


@dataclass(eq=False)
class ClockedGesture:
    """A gesture with its times on the animator's clock."""

    gesture: Gesture
    hands: list[int]  # indices into SIDES
    received: float
    start: float
    stroke_start: float
    stroke_end: float
    relax: float
    end: float

    @classmethod
    def of(cls, gesture: Gesture, received: float) -> "ClockedGesture":
        timing, hands = read_timing(gesture), [SIDES.index(side) for side in hands_in_use(gesture)]
        start = max(timing.stroke_start - USUAL_PREPARATION_S, 0) if timing.start is None else timing.start
        relax = max(timing.relax, start + SHORTEST_PREPARATION_S)
        times = (received + t for t in (start, timing.stroke_start, timing.stroke_end, relax, timing.end))
        return cls(gesture, hands, received, *times)

    def stop(self, now: float) -> None:
        if now < self.relax:
            self.relax, self.end = now, now + INTERRUPTED_RETRACTION_S


@dataclass(eq=False, frozen=True)
class Handover:
    """From `begin` until the next one, each hand performs its owner's gesture. One with no owner rests."""

    begin: float
    owners: tuple[ClockedGesture | None, ...]
    activity: Activity
    moving: dict[int, float | None]  # the hands that set off, and by when each is to be at rest, if that is stated

    @property
    def end(self) -> float:
        """By when both arms are still, if no other handover follows."""
        holds = [owner.relax for owner in self.owners if owner]
        return max([self.begin + max(SETTLING_S), *holds, *filter(None, self.moving.values())])


class HandStroke(NamedTuple):
    """One hand's stroke. Its `end` is earlier than planned if the gesture is cancelled or loses the hand."""

    owner: ClockedGesture
    hand: int
    start: float
    end: float


AT_REST = Handover(-math.inf, (None, None), Activity(), {})


def current(handovers: list[Handover], time: float) -> int:
    """Returns the index of the handover that is in force."""
    return max(bisect_right(handovers, time, key=lambda handover: handover.begin) - 1, 0)


def strokes(handovers: list[Handover]) -> Iterator[HandStroke]:
    """Yields each hand's strokes. A gesture that loses the hand during its preparation has none."""
    for before, after in pairwise(handovers):
        for hand, owner in enumerate(before.owners):
            if owner and owner is not after.owners[hand]:
                end = min(owner.stroke_end, after.begin)
                if owner.stroke_start < end:
                    yield HandStroke(owner, hand, owner.stroke_start, end)


def following(last: Handover, waiting: list[ClockedGesture], changes: list[Change], now: float) -> list[Handover]:
    """Returns the handovers from `now` on, for the gestures that have not begun and the changes of activity."""
    events: list[tuple[float, Activity | ClockedGesture | None]] = [*changes]
    events += [(gesture.start, gesture) for gesture in sorted(waiting, key=lambda gesture: gesture.stroke_start)]
    events += [(gesture.relax, None) for gesture in (*last.owners, *waiting) if gesture]
    events = sorted(((max(time, now), event) for time, event in events), key=itemgetter(0))
    handovers = [last]
    for time, together in groupby(events, key=itemgetter(0)):
        handovers.append(_after(handovers[-1], time, [event for _, event in together]))
        if not handovers[-1].moving and handovers[-1].activity == handovers[-2].activity:
            handovers.pop()
    return handovers[1:]


def _after(last: Handover, time: float, events: list[Activity | ClockedGesture | None]) -> Handover:
    owners, activity = list(last.owners), last.activity
    moving: dict[int, float | None] = {}
    for hand, owner in enumerate(owners):
        if owner and owner.relax <= time:
            owners[hand], moving[hand] = None, owner.end
    for event in events:
        if isinstance(event, Activity):
            activity = event
        elif event:
            # Half of a two-handed stroke would show something else, so an interruption frees the other hand too.
            taken = [owners[hand] for hand in event.hands]
            for hand, owner in enumerate(owners):
                if hand in event.hands:
                    owners[hand], moving[hand] = event, None
                elif owner and owner in taken and owner.stroke_end > event.stroke_start:
                    owners[hand], moving[hand] = None, time + INTERRUPTED_RETRACTION_S
    if (activity.hands_raised, activity.stance) != (last.activity.hands_raised, last.activity.stance):
        moving = {hand: None for hand, owner in enumerate(owners) if not owner} | moving
    return Handover(time, tuple(owners), activity, moving)
