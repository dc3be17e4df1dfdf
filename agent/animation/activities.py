"""What the agent is doing at each moment: speaking or attending, in which stance, and where its free hands are."""

import math
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from agent.animation.randomness import seed_of
from agent.arrays import Array
from agent.body.geometry import minimum_jerk
from agent.messages.control import Attention
from agent.messages.wire import Id

FADE_S = 1.2  # for the body to pass from one activity to the next


class Activity(NamedTuple):
    """Its motion has its own seed and counts from `began`, so that a turn looks the same whenever it is played."""

    name: Attention | Literal["speaking"] = "idle"
    stance: str = "neutral"
    hands_raised: bool = False  # hands with no gesture wait near the waist, where they would otherwise hang
    began: float = 0.0
    seed: int = 0


class Change(NamedTuple):
    time: float
    activity: Activity


@dataclass
class Speaking:
    """The time for which one performance or lone gesture overrides the state of attention."""

    id: Id | None
    text: str
    stance: str
    start: float
    end: float
    first_gesture: float = math.inf  # from here to the end of the turn, the hands stay up


class Activities:
    """The changes of activity that are still to be seen, in order."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._changes = [Change(-math.inf, Activity(seed=seed))]

    def revise(self, now: float, attention: Attention, stance: str, speaking: list[Speaking]) -> None:
        """Plans again from `now` on. Between turns, the agent shows `attention` in `stance`."""
        changes = [change for change in self.since(now - 2 * FADE_S) if change.time < now]
        starts = {max(each.start, now): each for each in sorted(speaking, key=lambda each: each.start)}
        raises = {max(each.first_gesture, now) for each in speaking if each.first_gesture < each.end}
        opened = Counter(max(each.start, now) for each in speaking)
        opened.subtract(max(each.end, now) for each in speaking)
        under_way = 0
        for time in sorted({now, *opened, *raises}):
            under_way += opened[time]
            last = activity = changes[-1].activity
            if not under_way:
                if last.name != attention:
                    activity = Activity(attention, stance, attention == "thinking", time, seed_of(last.seed))
                activity = activity._replace(stance=stance)
            elif time in starts:
                if last.name != "speaking":
                    activity = last._replace(began=time, seed=seed_of(self._seed, starts[time].text))
                activity = activity._replace(name="speaking", stance=starts[time].stance)
            if under_way and time in raises:
                activity = activity._replace(hands_raised=True)
            if activity != last:
                changes.append(Change(time, activity))
        self._changes = changes

    def since(self, time: float) -> list[Change]:
        """Returns the change that is in force at `time`, and those after it."""
        return self._changes[bisect_right(self._changes, time, key=lambda change: change.time) - 1 :]

    def weights(self, times: Array, fade_s: float = FADE_S) -> dict[Activity, Array]:
        """Returns how much of each activity shows at each time, as (T, 1) weights that add up to 1."""
        weights: dict[Activity, Array] = {}
        remaining = np.ones((len(times), 1))
        for time, activity in reversed(self._changes):
            if time < times[-1] and remaining.any():
                share = remaining * minimum_jerk((times[:, None] - time) / fade_s)
                weights[activity] = weights.get(activity, 0) + share
                remaining = remaining - share
        return weights
