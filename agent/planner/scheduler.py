"""The one owner of time: strokes on words, preparation, holds, flow from gesture to gesture, and collisions.

It plans a clause at a time and never revises an earlier one, so a text gets the same gestures however it is streamed.
"""

import math
from bisect import bisect
from collections.abc import Iterable
from itertools import pairwise
from operator import attrgetter
from random import Random

import msgspec

from agent.language.intents import DIRECTION_STRENGTH, Intent
from agent.messages.gestures import Expressivity, Gesture, Timing, Waypoint, later
from agent.planner.movement import Movement

# A gesture on its own, as a request asks for it.
PREPARATION_S, AFTER_STROKE_S, RETRACTION_S = 0.35, 0.2, 0.4

# A gesture in speech. In the GRW corpus, half of all depictive gestures start 0.4 to 0.88 s before their word, and
# half last 1.08 to 1.96 s.
LEAD_S, LEAD_RANGE_S = 0.15, 0.12  # a stroke starts this long before its word, give or take the second
EARLIEST_S, LATEST_S = 0.4, 0.3  # how far before and after its word's onset a stroke may start
OVERLAP_S = 0.06  # a stroke and its word share at least this long
RISE_S, QUICKEST_RISE_S, SLOWEST_RISE_S = 0.5, 0.25, 0.65  # the preparation
RISE_RANGE_S = 0.1
# GRW's people start late for "hello" and "three", and early for "circle". These are parts of the two ranges.
ANTICIPATION = {"emblem": -0.35, "deictic": -0.1, "metaphoric": 0.1, "iconic": 0.35}
ANTICIPATION_SPREAD = 0.65
SPOKEN_STROKE_S = 0.75  # in speech, a longer stroke is hurried by half of what it is over
SQUEEZE = 0.65  # the part of its time that a stroke can be squeezed into
TRAVEL_S, HURRIED_TRAVEL_S = 0.55, 0.3  # between two strokes
URGENT = 0.6  # the strength from which a gesture is hurried sooner than dropped
LATEST_DIRECTION_S = 0.9  # after its word's onset, for a direction that finds no room on the word
HOLD_S, LONGEST_HOLD_S = 0.14, 0.9
FALL_S = 0.5
FLOW_S = 1.65  # between strokes that are nearer than this, the hands stay up
FLOW_WORTH = 0.15  # a beat that carries on from another gesture is worth this much more
MAX_DEBT_S = 1.5  # how far the arms may run behind their share, or ahead of it


class Slot(msgspec.Struct, eq=False, gc=False):
    """A stroke that wants to land on a word. Times are seconds of the utterance's speech."""

    intent: Intent
    onset: float
    word_end: float
    hold_until: float
    seconds: float  # of the stroke, at ordinary speed
    anticipation: float = 0.0  # from -1 to 1: how much earlier than usual it sets off and strikes
    movement: Movement | None = None  # may come later, once the stroke has its place
    # The scheduler's answer:
    start: float = 0.0
    stroke_start: float = 0.0
    stroke_end: float = 0.0
    relax: float = 0.0
    end: float = 0.0

    @property
    def ideal_start(self) -> float:
        """When the stroke would start if no other were in its way."""
        return self.onset - LEAD_S - LEAD_RANGE_S * self.anticipation


class ClauseTime(msgspec.Struct, gc=False):
    """When a clause is said, and what limits its gestures."""

    start: float
    end: float
    resumes: float | None  # when its sentence goes on, if it does
    earliest: float  # no hand can move before this
    still: list[tuple[float, float]]  # no stroke may lie in these


def alone(movement: Movement, stroke_at: float | None) -> Gesture:
    """Time a gesture that has no words around it."""
    gesture = movement.gesture
    if movement.hands:
        manner = gesture.expressivity
        pace = 1000 / manner.speed
        start = round(PREPARATION_S * pace if stroke_at is None else stroke_at * 1000)
        stroke_end = start + round(_stroke_s(movement.seconds, manner) * 1000)
        relax = stroke_end + round(AFTER_STROKE_S * pace * manner.fluidity)
        end = relax + round(RETRACTION_S * pace * manner.fluidity)
        _stamp(movement, Timing(start / 1000, stroke_end / 1000, relax / 1000, end / 1000))
    return gesture


def timed(slot: Slot, movement: Movement, shift: float) -> Gesture:
    """The gesture of a slot, for a reply whose times are the speech's plus `shift`."""
    times = slot.stroke_start, slot.stroke_end, slot.relax, slot.end, slot.start
    _stamp(movement, Timing(*[later(time, shift) for time in times]))
    return movement.gesture


def anticipation(intent: Intent, pick: Random) -> float:
    """How much earlier than usual a gesture comes. A beat never does, since it marks its word's stress."""
    usual = ANTICIPATION.get(intent.kind)
    return 0.0 if usual is None else usual + ANTICIPATION_SPREAD * (2 * pick.random() - 1)


def flows(slot: Slot, following: Slot) -> bool:
    """Whether the hands stay up between the two."""
    return following.stroke_start - slot.stroke_end < FLOW_S


def _stamp(movement: Movement, timing: Timing) -> None:
    start, strokes = timing.stroke_start, {}
    for side, poses in movement.hands.items():
        step = (timing.stroke_end - start) / max(len(poses) - 1, 1)
        strokes[side] = [
            Waypoint(round((start + i * step) * 1000) / 1000, pose.position, pose.palm, pose.fingers, pose.handshape)
            for i, pose in enumerate(poses)
        ]
    movement.gesture.timing, movement.gesture.strokes = timing, strokes


def _stroke_s(seconds: float, manner: Expressivity) -> float:
    return seconds / manner.speed / math.sqrt(math.sqrt(manner.power))


class Scheduler:
    """The timeline of one utterance."""

    def __init__(self) -> None:
        self.last: Slot | None = None  # of the earlier clauses
        self._spoken_s = self._busy_s = 0.0

    def schedule(
        self, slots: list[Slot], optional: Iterable[Slot], clause_time: ClauseTime, manner: Expressivity, share: float
    ) -> list[Slot]:
        """The slots that fit, in order, with enough optional ones to keep the arms busy for `share` of the speech."""
        line = _Line(self.last, clause_time, manner)
        for slot in slots:
            if slot.intent.forced:
                line.force(slot)
        for slot in sorted(slots, key=lambda slot: -slot.intent.strength):
            if not slot.intent.forced:
                line.place(slot)
        self._spoken_s += clause_time.end - clause_time.start
        wanted_s = share * self._spoken_s - self._busy_s
        busy_s = line.busy_s()
        waiting = list(optional) if busy_s < wanted_s - RISE_S else []
        while waiting and busy_s < wanted_s - RISE_S:
            slot = max(waiting, key=line.worth)
            waiting.remove(slot)
            if line.fit(slot, TRAVEL_S):
                busy_s = line.busy_s()
        # What could not be made up soon is forgotten, so that a busy passage does not leave the next one still.
        self._busy_s = share * self._spoken_s + min(max(busy_s - wanted_s, -MAX_DEBT_S), MAX_DEBT_S)
        line.join()
        self.last = line.slots[-1] if line.slots else self.last
        return line.slots


class _Line:
    """The strokes of one clause, in order."""

    def __init__(self, before: Slot | None, clause_time: ClauseTime, manner: Expressivity) -> None:
        self.slots: list[Slot] = []
        self._before, self._clause_time, self._manner = before, clause_time, manner
        self._pace = 1 / math.sqrt(manner.speed)  # speech does not slow with the hands, so they give way only partly

    def place(self, slot: Slot) -> None:
        """A strong gesture is hurried sooner than dropped, and a direction is also made late."""
        placed = self.fit(slot, TRAVEL_S) or (slot.intent.strength >= URGENT and self.fit(slot, HURRIED_TRAVEL_S))
        if not placed and slot.intent.strength >= DIRECTION_STRENGTH:
            self.fit(slot, HURRIED_TRAVEL_S, LATEST_DIRECTION_S)

    def fit(self, slot: Slot, travel_s: float, late_s: float | None = None) -> bool:
        """Put the stroke as near to its word as its neighbours allow, if that is on the word or within `late_s`."""
        place = bisect(self.slots, slot.onset, key=attrgetter("onset"))
        low, high = self._free_from(place, travel_s), math.inf
        if place < len(self.slots):
            high = self.slots[place].stroke_start - travel_s
        for start, end in self._clause_time.still:
            low, high = (max(low, end), high) if start < slot.onset else (low, min(high, start))
        seconds = self._seconds(slot)
        earliest = slot.onset - min(EARLIEST_S, seconds - 2 * OVERLAP_S)  # a quick stroke must last into its word
        start = max(min(slot.ideal_start, high - seconds), earliest, low)
        end = min(start + seconds, high)
        latest = min(slot.onset + LATEST_S, slot.word_end - OVERLAP_S) if late_s is None else slot.onset + late_s
        if slot.intent.strength >= URGENT and slot.intent.kind != "beat":
            # A first word that cannot wait for the hand still gets its gesture.
            latest = max(latest, self._clause_time.earliest + QUICKEST_RISE_S)
        on_word = start <= latest and end >= slot.onset + OVERLAP_S
        if not on_word or end - start < SQUEEZE * seconds:
            return False
        if (resumes := self._clause_time.resumes) is not None:  # the next clause may need the hands at once
            end = min(end, max(resumes, start + SQUEEZE * seconds))
        slot.stroke_start, slot.stroke_end = start, end
        self.slots.insert(place, slot)
        return True

    def force(self, slot: Slot) -> None:
        """Puts the stroke after all the others, however late that is."""
        slot.stroke_start = max(slot.ideal_start, self._free_from(len(self.slots), HURRIED_TRAVEL_S))
        slot.stroke_end = slot.stroke_start + self._seconds(slot)
        self.slots.append(slot)

    def worth(self, slot: Slot) -> tuple[bool, float]:
        """A gesture with a meaning goes before a beat, and a beat that carries on from another stroke gains."""
        others = [self._before, *self.slots] if self._before else self.slots
        near = any(other.stroke_start - FLOW_S < slot.onset < other.stroke_end + FLOW_S for other in others)
        return slot.intent.kind != "beat", slot.intent.strength + FLOW_WORTH * near

    def busy_s(self) -> float:
        """For how much of the clause the hands are away from rest."""
        busy, done = 0.0, self._clause_time.start
        for i, slot in enumerate([self._before, *self.slots]):
            if slot:
                until = slot.end if slot is self._before else self._relax(slot) + FALL_S
                if i < len(self.slots) and flows(slot, self.slots[i]):
                    until = self.slots[i].stroke_start
                until = min(until, self._clause_time.end)
                busy += max(until - max(slot.stroke_start - RISE_S, done), 0)
                done = max(done, until)
        return busy

    def join(self) -> None:
        """Give each stroke its preparation, hold and retraction."""
        clause_time = self._clause_time
        for slot in self.slots:
            rise = (RISE_S + RISE_RANGE_S * slot.anticipation) * self._pace
            slot.start, slot.relax = max(slot.stroke_start - rise, clause_time.earliest), self._relax(slot)
        if (before := self._before) and self.slots:
            first = self.slots[0]
            if flows(before, first):
                setting_off = min(max(before.relax, first.stroke_start - SLOWEST_RISE_S), first.start)
                first.start = max(setting_off, before.stroke_end, clause_time.earliest)
        for slot, following in pairwise(self.slots):
            if flows(slot, following) or following.start - slot.relax < FALL_S:
                meet = min(max(slot.relax, following.stroke_start - SLOWEST_RISE_S), following.start)
                slot.relax = following.start = max(meet, slot.stroke_end)
        for slot in self.slots:
            slot.end = slot.relax + FALL_S * self._pace * self._manner.fluidity

    def _free_from(self, place: int, travel_s: float) -> float:
        free = self._clause_time.earliest + QUICKEST_RISE_S
        if place:
            return max(free, self.slots[place - 1].stroke_end + travel_s)
        return max(free, self._before.stroke_end + travel_s, self._before.relax) if self._before else free

    def _seconds(self, slot: Slot) -> float:
        seconds = _stroke_s(slot.seconds, self._manner)
        return seconds - max(seconds - SPOKEN_STROKE_S, 0) / 2

    def _relax(self, slot: Slot) -> float:
        """A hold lasts to the end of what it is about, or until its sentence goes on, if that is soon."""
        latest = slot.stroke_end + LONGEST_HOLD_S
        relax = max(slot.stroke_end + HOLD_S * self._manner.fluidity, min(slot.hold_until, latest))
        resumes = self._clause_time.resumes
        if resumes is not None and slot is self.slots[-1] and resumes - LEAD_S < latest:
            relax = max(resumes - LEAD_S, slot.stroke_end)
        return relax
