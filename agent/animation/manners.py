"""What the agent is doing at each moment: speaking or attending, in which stance, and where its free hands are."""

import math
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from agent.arrays import Array
from agent.body.geometry import minimum_jerk
from agent.messages.control import Attention
from agent.messages.wire import Id

Activity = Attention | Literal["speaking"]

SETTLING_S = 1.2  # for the body to pass from one manner to the next


class Manner(NamedTuple):
    activity: Activity = "idle"
    stance: str = "neutral"
    hands_raised: bool = False  # hands with no gesture wait near the waist, where they would otherwise hang


class Change(NamedTuple):
    time: float
    manner: Manner


@dataclass
class Speaking:
    """The time for which one performance or lone gesture overrides the state of attention."""

    id: Id | None
    stance: str
    start: float
    end: float
    first_gesture: float = math.inf  # from here to the end of the turn, the hands stay up


class Manners:
    """The changes of manner that are still to be seen, in order."""

    def __init__(self) -> None:
        self.changes = [Change(-math.inf, Manner())]

    def revise(self, now: float, attention: Attention, stance: str, speaking: list[Speaking]) -> None:
        """Plans again from `now` on. Between turns, the agent shows `attention` in `stance`."""
        changes = [change for change in self.since(now - 2 * SETTLING_S) if change.time < now]
        starts = {max(each.start, now): each.stance for each in sorted(speaking, key=lambda each: each.start)}
        gestures = {max(each.first_gesture, now) for each in speaking if each.first_gesture < each.end}
        opened = Counter(max(each.start, now) for each in speaking)
        opened.subtract(max(each.end, now) for each in speaking)
        under_way = 0
        for time in sorted({now, *opened, *gestures}):
            under_way += opened[time]
            last = changes[-1].manner
            if under_way > 0:
                manner = Manner("speaking", starts.get(time, last.stance), last.hands_raised or time in gestures)
            else:
                manner = Manner(attention, stance, hands_raised=attention == "thinking")
            if manner != last:
                changes.append(Change(time, manner))
        self.changes = changes

    def since(self, time: float) -> list[Change]:
        """The manner at `time`, and the changes after it."""
        return self.changes[bisect_right(self.changes, time, key=lambda change: change.time) - 1 :]

    def weights(self, times: Array, fade_s: float = SETTLING_S) -> dict[Manner, Array]:
        """How much of each manner shows at each time, as (T, 1) weights that add up to 1."""
        weights: dict[Manner, Array] = {}
        left, last = np.ones((len(times), 1)), float(times.max())
        for time, manner in reversed(self.changes):
            if time < last and left.any():
                share = left * minimum_jerk((times[:, None] - time) / fade_s)
                weights[manner] = weights.get(manner, 0) + share
                left = left - share
        return weights
