"""Gives each clause of one utterance its gestures and head moves, in the time of the speech."""

import math
import zlib
from collections import deque
from itertools import chain
from random import Random
from typing import NamedTuple

from agent.language.intents import POINT, THING, Clause, Intent
from agent.messages.gestures import Gesture
from agent.messages.utterances import FaceMove, HeadMove
from agent.planner import scheduler, selection
from agent.planner.generators import beat, deictic, face, head, named
from agent.planner.generators.iconic import Iconic
from agent.planner.generators.repertoire import Named
from agent.planner.history import Conversation
from agent.planner.manner import Manner
from agent.planner.movement import Movement
from agent.planner.scheduler import ClauseTime, Scheduler, Slot
from agent.planner.selection import BEAT
from agent.planner.sizes import Sizes
from agent.planner.word_times import TokenTime

RECENT = 3  # a named gesture is less likely while it is among this many last ones


class PlannedClause(NamedTuple):
    """Times are seconds of the utterance's speech."""

    slots: list[Slot]  # in the order of their strokes, each with its movement
    head: list[HeadMove]
    face: list[FaceMove]
    things: list[Gesture]  # GNetIc's decision on each thing, made or not


class ClausePlanner:
    """With a `seed` the choices are sampled. Without, they are the most probable, and the text varies the beats."""

    def __init__(
        self,
        iconic: Iconic,
        repertoire: dict[str, Named],
        beats: beat.Beats,
        conversation: Conversation,
        seed: int | None,
    ) -> None:
        self._iconic = iconic
        self._repertoire = repertoire
        self._beats = beats
        self._conversation = conversation
        self._draw = self._pick = None if seed is None else Random(seed)
        self._scheduler = Scheduler()
        self._recent: deque[str] = deque(maxlen=RECENT)
        self._sizes = Sizes()
        self._route_side: str | None = None  # where it last pointed, so that a path does not sweep the other way

    def plan(self, clause: Clause, spans: list[TokenTime], earliest: float, manner: Manner) -> PlannedClause:
        """`spans` has the time of each token, and no hand can move before `earliest`."""
        pick = self._pick = self._pick or Random(zlib.crc32(clause.text.strip().encode(errors="replace")))
        meant, optional = selection.for_hands(clause, manner, self._recent, self._draw)
        # Each thing's gesture is decided as if those before it in the clause will be made.
        expected = self._conversation.copy()
        wanted = [self._slot(intent, spans, manner, expected, pick) for intent in meant]
        fillers = [self._slot(intent, spans, manner, expected, pick) for intent in optional]
        things = [(slot, slot.movement.gesture) for slot in wanted + fillers if slot.movement]

        before = self._scheduler.last
        slots: list[Slot] = []
        if manner.gestures:
            share = min(manner.habits.share * math.sqrt(manner.stance_rate), 1)
            beats = (self._slot(intent, spans, manner, expected, pick) for intent in selection.beats(clause))
            clause_time = _clause_time(clause, spans, earliest)
            slots = self._scheduler.schedule(
                _made(wanted), chain(_made(fillers), beats), clause_time, manner.expressivity, share
            )
        for slot in slots:
            raised = before.movement if before and scheduler.flows(before, slot) else None
            slot.movement = slot.movement or self._generate(slot.intent, manner, raised, pick)
            _label(slot.movement.gesture, slot.intent, clause, spans)
            self._recent.append(slot.intent.name)
            before = slot
        for slot, gesture in things:
            gesture.gesture = slot in slots
            self._conversation.note(gesture)
        moves = head.generate(selection.for_head(clause, manner, pick), spans, manner.expressivity, pick)
        return PlannedClause(slots, moves, face.generate(clause, spans), [gesture for _, gesture in things])

    def _slot(
        self, intent: Intent, spans: list[TokenTime], manner: Manner, expected: Conversation, pick: Random
    ) -> Slot:
        """Only a thing needs its movement already: GNetIc decides whether there is one, and how long it takes."""
        span, movement = spans[intent.word], None
        if intent.name == BEAT:
            seconds = beat.STROKE_S
        elif intent.name == POINT:
            seconds = deictic.STROKE_S
        elif intent.name == THING:
            movement = self._iconic.generate(intent, manner, expected, self._draw)
            self._sizes.keep_in_order(movement)
            expected.note(movement.gesture)
            seconds = movement.seconds
        else:
            seconds = self._repertoire[intent.name]["right"].seconds
        hold_until = spans[intent.until or intent.word].end
        return Slot(intent, span.start, span.end, hold_until, seconds, scheduler.anticipation(intent, pick), movement)

    def _generate(self, intent: Intent, manner: Manner, raised: Movement | None, pick: Random) -> Movement:
        if intent.name == BEAT:
            return self._beats.generate(manner, intent.strength, raised, pick)
        if intent.name == POINT:
            direction = intent.direction or (0, 0, 1)
            self._route_side = deictic.side_of(direction) or self._route_side
            return deictic.generate(direction, manner)
        hand = self._route_side if intent.kind == "deictic" else None
        return named.generate(self._repertoire[intent.name], manner, pick, hand)


def _label(gesture: Gesture, intent: Intent, clause: Clause, spans: list[TokenTime]) -> None:
    shown = clause.tokens[intent.word : max(intent.until or 0, intent.word) + 1]
    gesture.word = spans[intent.word].word
    gesture.text = " ".join([token.text for token in shown])
    gesture.why.reason = intent.reason


def _clause_time(clause: Clause, spans: list[TokenTime], earliest: float) -> ClauseTime:
    end = spans[-1].end
    still = [(spans[i].start, spans[i].end) for i, token in enumerate(clause.tokens) if token.still]
    return ClauseTime(
        spans[0].start, end, None if clause.closes_sentence else end + clause.tokens[-1].pause_s, earliest, still
    )


def _made(slots: list[Slot]) -> list[Slot]:
    """Leaves out the things for which GNetIc decided against a gesture."""
    return [slot for slot in slots if not slot.movement or slot.movement.hands]
