"""One utterance, from its first piece of text to its last: words and times, intents, generators, the scheduler."""

import math
from collections.abc import Generator, Sequence

import msgspec

from agent.language.intents import Clause, Token
from agent.language.reader import Reader
from agent.messages.gestures import Gesture
from agent.messages.utterances import HeadMove, Word
from agent.planner import scheduler
from agent.planner.clause_planner import ClausePlanner
from agent.planner.generators.beat import Beats
from agent.planner.generators.iconic import Iconic
from agent.planner.generators.repertoire import Named
from agent.planner.history import Conversation
from agent.planner.intents import words
from agent.planner.intents.words import TokenTime
from agent.planner.manner import Manner
from agent.planner.scheduler import Slot

MAX_LEAD_S = 600  # engines refuse a stroke that is further off
SLICE = 400  # characters that are read in one step


class Piece(msgspec.Struct):
    """The clauses that one piece of text made whole. Times are seconds from its receipt."""

    text: str = ""
    spoken: str = ""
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
        beats: Beats,
        conversation: Conversation,
        seed: int | None,
    ) -> None:
        self._reader = reader
        self._clause_planner = ClausePlanner(iconic, repertoire, beats, conversation, seed)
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

        spoken = " ".join(clause.spoken for clause in clauses if clause.tokens)
        piece = Piece("".join(clause.text for clause in clauses), spoken, [*(given or ())])
        slots: list[Slot] = []
        done = 0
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
        planned = self._clause_planner.plan(clause, spans, earliest, manner)
        piece.head += planned.head
        piece.things += planned.things
        return planned.slots
