"""One utterance, from its first piece of text to its last: words and times, intents, generators, the scheduler."""

import math
import zlib
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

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
from agent.planner.intents.words import Span
from agent.planner.manner import Manner
from agent.planner.movement import Movement
from agent.planner.scheduler import Cue, Scheduler, Stretch

RECENT = 3  # a named gesture is less likely while it is among this many last ones
MAX_LEAD_S = 600  # engines refuse a stroke that is further off
BEAT_REASON = "A beat marks this prominent word."


@dataclass(slots=True)
class Piece:
    """The clauses that one piece of text made whole. Times are seconds from its receipt."""

    text: str = ""
    words: list[Word] = field(default_factory=list)
    gestures: list[Gesture] = field(default_factory=list)
    head: list[HeadMove] = field(default_factory=list)
    things: list[Gesture] = field(default_factory=list)  # GNetIc's decision on each thing, made or not


class Speech:
    """Plans in the time of the speech, which runs on from clause to clause however late their text comes."""

    def __init__(
        self, reader: Reader, iconic: Iconic, repertoire: dict[str, Named], conversation: Conversation, seed: int | None
    ) -> None:
        """With a `seed` the choices are sampled. Without, they are the most probable, and the text varies the beats."""
        self._reader, self._iconic, self._repertoire, self._conversation = reader, iconic, repertoire, conversation
        self._draw = None if seed is None else Random(seed)
        self._pick = self._draw
        self._beats = beat.Beats([forms for forms in repertoire.values() if "both" in forms])
        self._scheduler = Scheduler()
        self._recent: deque[str] = deque(maxlen=RECENT)
        self._spoken_s = 0.0  # where the next clause starts
        self._origin = -math.inf  # the caller's clock, at the speech's time 0
        self.characters = 0

    def go_on(self, text: str, given: Sequence[Word] | None, more: bool, manner: Manner, now: float) -> Piece:
        """`given` are this piece's words, timed from `now`. They say that its text is whole."""
        self.characters += len(text)
        clauses = self._reader.feed(text, more and given is None)
        tokens = [token for clause in clauses for token in clause.tokens]
        if given:
            self._origin = self._origin if self._origin > -math.inf else now
            shift = self._origin - now
            spans = [Span(start - shift, end - shift, word) for start, end, word in words.match(tokens, given)]
            timed, earliest = len(spans), -shift
            spans += words.estimate(tokens[timed:], given[-1].end - shift, len(given))
        else:
            spans, timed, earliest = words.estimate(tokens, self._spoken_s), 0, -math.inf

        piece, cues, first = Piece("".join(clause.text for clause in clauses)), list[Cue](), 0
        for clause in clauses:
            if clause.tokens:
                cues += self._plan(clause, spans[first : first + len(clause.tokens)], earliest, manner, piece)
                first += len(clause.tokens)
            elif clause.intents:  # tags with no word after them follow the last one
                after = max(spans[-1].end if spans else self._spoken_s, earliest)
                span = Span(after, after, spans[-1].word if spans else None)
                cues += self._plan(Clause("", [Token("", 0.0)], clause.intents), [span], earliest, manner, piece)
        if (spans or cues or piece.head) and not given:  # the words wait, if they must, for their text and for a hand
            begins = min(self._spoken_s, cues[0].start if cues else math.inf)
            self._origin = max(self._origin, now - begins)
        if spans:
            self._spoken_s = spans[-1].end + tokens[-1].pause_s
        shift = self._origin - now

        piece.words = [*(given or ())]
        for token, (start, end, _) in zip(tokens[timed:], spans[timed:], strict=True):
            piece.words.append(
                Word(token.text, round((start + shift) * 1000) / 1000, round((end + shift) * 1000) / 1000)
            )
        for cue in cues:
            if cue.movement and cue.stroke_start + shift <= MAX_LEAD_S:
                piece.gestures.append(scheduler.timed(cue, cue.movement, shift))
        for move in piece.head:
            move.start, move.end = round(max(move.start + shift, 0), 3), round(move.end + shift, 3)
        return piece

    def _plan(self, clause: Clause, spans: list[Span], earliest: float, manner: Manner, piece: Piece) -> list[Cue]:
        """The clause's scheduled cues. Its head moves and its things join the piece."""
        pick = self._pick = self._pick or Random(zlib.crc32(clause.text.strip().encode(errors="replace")))
        wanted = self._generate(
            selection.for_hands(clause, manner, self._recent, self._draw), clause, spans, manner, pick
        )
        sites = selection.beat_sites(clause) if manner.gestures else {}
        beats = [Cue(i, spans[i].start, spans[i].end, spans[i].end, beat.STROKE_S, worth) for i, worth in sites.items()]
        stretch = Stretch(
            spans[0].start,
            spans[-1].end,
            None if clause.closes_sentence else spans[-1].end + clause.tokens[-1].pause_s,
            earliest,
            [(span.start, span.end) for span, token in zip(spans, clause.tokens, strict=True) if token.still],
        )
        before, share = self._scheduler.last, min(manner.habits.share * math.sqrt(manner.stance_rate), 1)
        made = [cue for _, cue in wanted if manner.gestures and (not cue.movement or cue.movement.hands)]
        cues = self._scheduler.schedule(made, beats, stretch, manner.expressivity, share)

        for cue in cues:
            if cue.movement is None:
                flows = before and before.movement and cue.stroke_start - before.stroke_end < scheduler.FLOW_S
                raised = before.movement.gesture if before and before.movement and flows else None
                cue.movement = self._beats.generate(manner, clause.tokens[cue.token].prominence, raised, pick)
                cue.movement.gesture.why.reason = BEAT_REASON
            gesture, before = cue.movement.gesture, cue
            gesture.word, gesture.text = spans[cue.token].word, gesture.text or clause.tokens[cue.token].text
            self._recent.append(gesture.name or "")
        shown = {id(cue) for cue in cues}
        for intent, cue in wanted:
            if intent.name == THING and cue.movement:
                cue.movement.gesture.gesture = id(cue) in shown
                self._conversation.note(cue.movement.gesture)
                piece.things.append(cue.movement.gesture)
        piece.head += head.generate(selection.for_head(clause, manner, pick), spans, manner.expressivity, pick)
        return cues

    def _generate(
        self, intents: list[Intent], clause: Clause, spans: list[Span], manner: Manner, pick: Random
    ) -> list[tuple[Intent, Cue]]:
        cues = []
        for intent in intents:
            last = max(intent.until or 0, intent.word)
            (onset, word_end, _), until = spans[intent.word], spans[last].end
            cue = Cue(intent.word, onset, word_end, until, beat.STROKE_S, intent.strength, intent.forced)
            if movement := self._movement(intent, manner, pick):
                movement.gesture.text = " ".join(token.text for token in clause.tokens[intent.word : last + 1])
                movement.gesture.why.reason = intent.reason
                cue.movement, cue.seconds = movement, movement.seconds
            cues.append((intent, cue))
        return cues

    def _movement(self, intent: Intent, manner: Manner, pick: Random) -> Movement | None:
        if intent.name == THING:
            return self._iconic.generate(intent, manner, self._conversation, self._draw)
        if intent.name == POINT:
            return deictic.generate(intent.direction or (0, 0, 1), manner)
        if intent.name == "beat":
            return None
        return named.generate(self._repertoire[intent.name], manner, pick)
