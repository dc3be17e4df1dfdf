"""Which gesture has each hand, and from when."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from agent.animation.strokes import hands_in_use, read_timing
from agent.body.rig import SIDES
from agent.errors import MessageError
from agent.messages.gestures import Gesture

MAX_WAITING = 4096
SHORTEST_PREPARATION_S = 0.2  # an earlier stroke is joined on its way, since arms cannot jump
EASY_PREPARATION_S = 0.4  # a hold is cut short to leave this long
USUAL_PREPARATION_S = 0.7  # where a gesture does not say
LONGEST_PREPARATION_S = 1.3  # a hand that is due again sooner than this does not drop in between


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
        start = timing.stroke_start - USUAL_PREPARATION_S if timing.start is None else timing.start
        times = (received + t for t in (start, timing.stroke_start, timing.stroke_end, timing.relax, timing.end))
        return cls(gesture, hands, received, *times)


class Turn(NamedTuple):
    """From `begin` until the next turn, each hand performs its owner's gesture. One with no owner goes to rest."""

    begin: float
    owners: tuple[ClockedGesture | None, ...]
    changed: Sequence[int]  # the hands whose owner is new


AT_REST = Turn(-math.inf, (None, None), ())


def current(turns: list[Turn], time: float) -> int:
    return max(bisect_right(turns, time, key=lambda turn: turn.begin) - 1, 0)


def revise(
    turns: list[Turn], now: float, added: list[ClockedGesture], is_cancelled: Callable[[ClockedGesture], bool]
) -> list[Turn]:
    """The turns that follow the first of `turns`, which is under way, once cues have been added and cancelled."""
    waiting = [(cue, hand) for turn in turns[1:] for hand in turn.changed if (cue := turn.owners[hand])]
    waiting = [(cue, hand) for cue, hand in waiting if not is_cancelled(cue)]
    waiting += [(cue, hand) for cue in added for hand in cue.hands]
    if len({cue for cue, _ in waiting}) > MAX_WAITING:
        raise MessageError(f"over {MAX_WAITING} gestures are waiting", "too_large")
    owners, revised = list(turns[0].owners), []
    if stopped := [hand for hand, cue in enumerate(owners) if cue and is_cancelled(cue)]:
        owners = [None if hand in stopped else cue for hand, cue in enumerate(owners)]
        revised.append(Turn(now, tuple(owners), stopped))
    for (begin, cue), handovers in groupby(_handovers(owners, waiting, now), key=lambda handover: handover[:2]):
        taken = [hand for *_, hand in handovers]
        # Half of a two-handed stroke would show something else, so an interruption frees the other hand too.
        interrupted = [owner for hand in taken if (owner := owners[hand]) and owner.stroke_end > cue.stroke_start]
        freed = [hand for hand, owner in enumerate(owners) if owner in interrupted and hand not in taken]
        owners = [cue if hand in taken else None if hand in freed else owner for hand, owner in enumerate(owners)]
        revised.append(Turn(begin, tuple(owners), taken + freed))
    return revised


def _handovers(
    owners: list[ClockedGesture | None], waiting: list[tuple[ClockedGesture, int]], now: float
) -> list[tuple[float, ClockedGesture, int]]:
    """When each waiting cue takes each of its hands, in order of time."""
    latest, earliest, handovers = list(owners), [now, now], []
    for cue, hand in sorted(waiting, key=lambda pair: pair[0].stroke_start):
        earliest[hand] = max(earliest[hand], _preparation_start(cue, latest[hand]))
        handovers.append((earliest[hand], cue, hand))
        latest[hand] = cue
    return sorted(handovers, key=lambda handover: handover[0])


def _preparation_start(cue: ClockedGesture, before: ClockedGesture | None) -> float:
    latest = cue.stroke_start - SHORTEST_PREPARATION_S
    if before is None or before.relax < cue.stroke_start - LONGEST_PREPARATION_S:
        return min(cue.start, latest)
    easy = cue.stroke_start - EASY_PREPARATION_S
    if before.stroke_end > cue.stroke_start:  # an interruption
        return easy
    return min(max(before.stroke_end, min(before.relax, easy)), latest)
