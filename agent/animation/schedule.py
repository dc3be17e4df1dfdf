"""Which gesture has each hand, and from when. The times are the gestures' own, and only interruptions change them."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from agent.animation.manners import Change, Manner
from agent.animation.strokes import hands_in_use, read_timing
from agent.body.rig import SIDES
from agent.messages.gestures import Gesture

SHORTEST_PREPARATION_S = 0.2  # an earlier stroke is joined on its way, since arms cannot jump
USUAL_PREPARATION_S = 0.5  # where a gesture does not say when to set off
INTERRUPTED_RETRACTION_S = 0.5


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
    manner: Manner
    moving: dict[int, float | None]  # the hands that set off, and by when each is to be at rest, if that is stated


AT_REST = Handover(-math.inf, (None, None), Manner(), {})


def current(handovers: list[Handover], time: float) -> int:
    return max(bisect_right(handovers, time, key=lambda handover: handover.begin) - 1, 0)


def following(last: Handover, waiting: list[ClockedGesture], changes: list[Change], now: float) -> list[Handover]:
    """The handovers from `now` on, for the gestures that have not begun and the changes of manner."""
    events: list[tuple[float, Manner | ClockedGesture | None]] = [*changes]
    events += [(gesture.start, gesture) for gesture in sorted(waiting, key=lambda gesture: gesture.stroke_start)]
    events += [(gesture.relax, None) for gesture in (*last.owners, *waiting) if gesture]
    events = sorted(((max(time, now), event) for time, event in events), key=itemgetter(0))
    handovers = [last]
    for time, together in groupby(events, key=itemgetter(0)):
        handovers.append(_after(handovers[-1], time, [event for _, event in together]))
        if not handovers[-1].moving and handovers[-1].manner == handovers[-2].manner:
            handovers.pop()
    return handovers[1:]


def _after(last: Handover, time: float, events: list[Manner | ClockedGesture | None]) -> Handover:
    owners, manner = list(last.owners), last.manner
    moving: dict[int, float | None] = {}
    for hand, owner in enumerate(owners):
        if owner and owner.relax <= time:
            owners[hand], moving[hand] = None, owner.end
    for event in events:
        if isinstance(event, Manner):
            manner = event
        elif event:
            # Half of a two-handed stroke would show something else, so an interruption frees the other hand too.
            taken = [owners[hand] for hand in event.hands]
            for hand, owner in enumerate(owners):
                if hand in event.hands:
                    owners[hand], moving[hand] = event, None
                elif owner and owner in taken and owner.stroke_end > event.stroke_start:
                    owners[hand], moving[hand] = None, time + INTERRUPTED_RETRACTION_S
    if (manner.hands_raised, manner.stance) != (last.manner.hands_raised, last.manner.stance):
        moving = {hand: None for hand, owner in enumerate(owners) if not owner} | moving
    return Handover(time, tuple(owners), manner, moving)
