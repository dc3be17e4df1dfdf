"""One utterance, from its first piece of text to its last: words and times, intents, generators, the scheduler."""

import math
import zlib
from collections import deque
from collections.abc import Generator, Sequence
from itertools import chain
from random import Random

import msgspec

from agent.language.intents import POINT, THING, Clause, Intent, Token
from agent.language.reader import Reader
from agent.messages.gestures import Gesture
from agent.messages.utterances import HeadMove, Word
from agent.planner import scheduler
from agent.planner.generators import beat, deictic, head, named
from agent.planner.generators.iconic import Iconic
from agent.planner.generators.repertoire import Named
from agent.planner.history import Conversation
from agent.planner.intents import selection, words
from agent.planner.intents.selection import BEAT
from agent.planner.intents.words import TokenTime
from agent.planner.manner import Manner
from agent.planner.movement import Movement
from agent.planner.scheduler import ClauseTime, Scheduler, Slot

RECENT = 3  # a named gesture is less likely while it is among this many last ones
MAX_LEAD_S = 600  # engines refuse a stroke that is further off
SLICE = 400  # characters that are read in one step


class Piece(msgspec.Struct):
    """The clauses that one piece of text made whole. Times are seconds from its receipt."""

    text: str = ""
    words: list[Word] = []
    gestures: list[Gesture] = []
    head: list[HeadMove] = []
    things: list[Gesture] = []  # GNetIc's decision on each thing, made or not


class Delivery:
    """Plans in the time of the speech, which runs on from clause to clause however late their text comes."""

    def __init__(
        self,
        reader: Reader,
        iconic: Iconic,
        repertoire: dict[str, Named],
        beats: beat.Beats,
        conversation: Conversation,
        seed: int | None,
    ) -> None:
        """With a `seed` the choices are sampled. Without, they are the most probable, and the text varies the beats."""
        self._reader, self._iconic, self._repertoire, self._conversation = reader, iconic, repertoire, conversation
        self._draw = self._pick = None if seed is None else Random(seed)
        self._beats = beats
        self._scheduler = Scheduler()
        self._recent: deque[str] = deque(maxlen=RECENT)
        self._spoken_s = 0.0  # where the next clause starts
        self._origin: float | None = None  # the caller's clock, at the speech's time 0
        self.characters = 0

    @property
    def ends(self) -> float:
        """When the words so far will have been said, on the caller's clock."""
        return -math.inf if self._origin is None else self._origin + self._spoken_s

    def go_on(
        self, text: str, given: Sequence[Word] | None, more: bool, manner: Manner, now: float
    ) -> Generator[None, None, Piece]:
        """Plan a piece, in short steps. `given` are its words, timed from `now`, which say that its text is whole."""
        clauses: list[Clause] = []
        for start in range(0, len(text) or 1, SLICE):
            clauses += self._reader.feed(
                text[start : start + SLICE], start + SLICE < len(text) or (more and given is None)
            )
            yield
        self.characters += len(text)
        tokens = [token for clause in clauses for token in clause.tokens]
        spans: list[TokenTime] = []
        earliest = -math.inf  # estimated words can wait for a hand to rise
        if given:
            self._origin = now if self._origin is None else self._origin
            earliest = now - self._origin
            for span in words.match(tokens, given):
                spans.append(TokenTime(span.start + earliest, span.end + earliest, span.word))
                yield
            self._spoken_s = given[-1].end + earliest
        matched = len(spans)
        spans += words.estimate(tokens[matched:], self._spoken_s, len(given or ()))

        piece, slots, done = Piece("".join(clause.text for clause in clauses), [*(given or ())]), list[Slot](), 0
        for clause in clauses:
            if clause.tokens:
                slots += self._plan(clause, spans[done : done + len(clause.tokens)], earliest, manner, piece)
                done += len(clause.tokens)
            elif clause.intents:  # tags with no word after them follow the last one
                after = spans[-1].end if spans else self._spoken_s
                span = TokenTime(after, after, spans[-1].word if spans else None)
                slots += self._plan(Clause("", [Token("", 0.0)], clause.intents), [span], earliest, manner, piece)
            yield
        if not given and (spans or slots or piece.head):  # the words wait for their text, and for the first hand
            origin = now - min(self._spoken_s, slots[0].start if slots else math.inf)
            self._origin = origin if self._origin is None else max(self._origin, origin)
        if spans:
            self._spoken_s = spans[-1].end + tokens[-1].pause_s

        shift = 0.0 if self._origin is None else self._origin - now
        for token, span in zip(tokens[matched:], spans[matched:], strict=True):
            piece.words.append(Word(token.text, scheduler.to_ms(span.start + shift), scheduler.to_ms(span.end + shift)))
        for slot in slots:
            if slot.movement and slot.stroke_start + shift <= MAX_LEAD_S:
                piece.gestures.append(scheduler.timed(slot, slot.movement, shift))
                yield
        for move in piece.head:
            move.start, move.end = scheduler.to_ms(move.start + shift), scheduler.to_ms(move.end + shift)
        return piece

    def _plan(
        self, clause: Clause, spans: list[TokenTime], earliest: float, manner: Manner, piece: Piece
    ) -> list[Slot]:
        """The clause's scheduled slots. Its head moves and its things join the piece."""
        pick = self._pick = self._pick or Random(zlib.crc32(clause.text.strip().encode(errors="replace")))
        meant, optional = selection.for_hands(clause, manner, self._recent, self._draw)
        wanted = [self._slot(intent, spans, manner, pick) for intent in meant]
        fillers = [self._slot(intent, spans, manner, pick) for intent in optional]
        things = [(slot, slot.movement.gesture) for slot in wanted + fillers if slot.movement]

        before, slots = self._scheduler.last, list[Slot]()
        if manner.gestures:
            share = min(manner.habits.share * math.sqrt(manner.stance_rate), 1)
            beats = (self._slot(intent, spans, manner, pick) for intent in selection.beats(clause))
            clause_time = _clause_time(clause, spans, earliest)
            slots = self._scheduler.schedule(
                _made(wanted), chain(_made(fillers), beats), clause_time, manner.expressivity, share
            )
        for slot in slots:
            intent, raised = slot.intent, before.movement if before and scheduler.flows(before, slot) else None
            slot.movement = slot.movement or self._generate(intent, manner, raised, pick)
            shown = clause.tokens[intent.word : max(intent.until or 0, intent.word) + 1]
            gesture, before = slot.movement.gesture, slot
            gesture.word, gesture.text = spans[intent.word].word, " ".join([token.text for token in shown])
            gesture.why.reason = intent.reason
            self._recent.append(intent.name)
        for slot, gesture in things:
            gesture.gesture = slot in slots
            self._conversation.note(gesture)
            piece.things.append(gesture)
        piece.head += head.generate(selection.for_head(clause, manner, pick), spans, manner.expressivity, pick)
        return slots

    def _slot(self, intent: Intent, spans: list[TokenTime], manner: Manner, pick: Random) -> Slot:
        """Only a thing needs its movement already: GNetIc decides whether there is one, and how long it takes."""
        span, movement = spans[intent.word], None
        if intent.name == BEAT:
            seconds = beat.STROKE_S
        elif intent.name == POINT:
            seconds = deictic.STROKE_S
        elif intent.name == THING:
            movement = self._iconic.generate(intent, manner, self._conversation, self._draw)
            seconds = movement.seconds
        else:
            seconds = self._repertoire[intent.name]["right"].seconds
        hold_until = spans[intent.until or intent.word].end
        return Slot(intent, span.start, span.end, hold_until, seconds, scheduler.anticipation(intent, pick), movement)

    def _generate(self, intent: Intent, manner: Manner, raised: Movement | None, pick: Random) -> Movement:
        if intent.name == BEAT:
            return self._beats.generate(manner, intent.strength, raised, pick)
        if intent.name == POINT:
            return deictic.generate(intent.direction or (0, 0, 1), manner)
        return named.generate(self._repertoire[intent.name], manner, pick)


def _clause_time(clause: Clause, spans: list[TokenTime], earliest: float) -> ClauseTime:
    end = spans[-1].end
    still = [(spans[i].start, spans[i].end) for i, token in enumerate(clause.tokens) if token.still]
    return ClauseTime(
        spans[0].start, end, None if clause.closes_sentence else end + clause.tokens[-1].pause_s, earliest, still
    )


def _made(slots: list[Slot]) -> list[Slot]:
    """Without the things for which GNetIc decided against a gesture."""
    return [slot for slot in slots if not slot.movement or slot.movement.hands]
