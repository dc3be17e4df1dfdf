"""Plans one utterance from its first piece of text to its last, and places its clauses in time.

Clauses are planned in the time of the speech, which runs on however late their text or their sound comes. Every `now`
is in seconds since the utterance began, and is 0 until it has.
"""

import math
from collections import deque
from itertools import chain, islice

import msgspec

from agent.language.intents import Clause, Token
from agent.language.reader import Reader
from agent.messages import halves
from agent.messages.gestures import Gesture
from agent.messages.utterances import Performance, Utterance, Viseme, Word, shifted_spans
from agent.messages.voicing import Sound
from agent.planner import scheduler
from agent.planner.clause_planner import ClausePlanner
from agent.planner.manner import Manner
from agent.planner.scheduler import Slot
from agent.planner.word_times import LOOKAHEAD, PUNCTUATION, GivenTimes, TokenTime, estimate, letters

MAX_LEAD_S = 600  # engines refuse a stroke that is further off
SOUND_LEAD_S = 0.2  # from a performance to its sound, in which a hand rises and the sound reaches its player
WITHIN_WORD = tuple("-'\N{RIGHT SINGLE QUOTATION MARK}")


class Part(msgspec.Struct):
    """Some clauses of an utterance. Once it is placed, its times count from its receipt."""

    performance: Performance
    things: list[Gesture] = []  # GNetIc's decision on each thing, made or not
    slots: list[Slot] = []
    word_ends: list[tuple[float, int]] = []  # when each token ends, and where in the utterance's text
    sound_start: float = 0.0


class UtterancePlanner:
    def __init__(self, reader: Reader, clause_planner: ClausePlanner) -> None:
        self.text = ""  # of the clauses that are planned
        self.characters = 0  # in all the pieces
        self.shown = 0  # characters in the clauses that are whole
        self.said_by = 0.0  # when the last word that is planned ends
        self._reader = reader
        self._clause_planner = clause_planner
        self._times: GivenTimes | None = None  # once a piece has brought `words`
        self._unplanned: deque[Clause] = deque()
        self._mouth: list[Viseme] = []  # given, and not yet passed on
        self._half = ""  # of an emoji
        self._word_ended = self._space_added = False
        self._next_clause_s = 0.0  # in the time of the speech
        self._origin: float | None = None  # when the speech's time is 0
        self._word_ends: list[tuple[float, int]] = []

    def read(self, piece: Utterance) -> list[Clause]:
        """The clauses that a piece makes whole."""
        text, half = halves.rejoin(self._half + halves.carry(piece.text), bool(piece.more))
        clauses = self._reader.feed(text, bool(piece.more))
        self._half = half
        self.characters += len(piece.text)
        self.shown += sum(len(clause.text) for clause in clauses)
        return clauses

    def plan(self, piece: Utterance, manner: Manner, now: float) -> Part:
        """Plans a piece that the agent's voice does not say. One that is refused changes nothing."""
        if self._times or piece.words or (piece.words is not None and piece.more):
            return self._plan_timed(piece, manner, now)
        part = self.plan_estimated(self.read(piece), manner, now)
        part.performance.mouth = piece.mouth or []
        return part

    def plan_estimated(self, clauses: list[Clause], manner: Manner, now: float) -> Part:
        part, start = _empty_part(), self._next_clause_s
        for clause in clauses:
            self._add(part, clause, [], -math.inf, manner)
        self._wait_for(part, start, now)
        return self._place(part, now)

    def plan_voiced(self, clauses: list[Clause], sound: Sound, manner: Manner, now: float) -> Part:
        """`sound` has one word for each token."""
        part, start = _empty_part(), self._next_clause_s
        words = part.performance.words = shifted_spans(sound.words, start)
        part.performance.mouth = shifted_spans(sound.mouth, start)
        spans = (TokenTime(word.start, word.end, index) for index, word in enumerate(words))
        for clause in clauses:
            self._add(part, clause, list(islice(spans, len(clause.tokens))), -SOUND_LEAD_S, manner)
        self._next_clause_s = round(start + sound.seconds, 3)
        self._wait_for(part, start - SOUND_LEAD_S, now)
        part.sound_start = start
        return self._place(part, now)

    def heard(self, now: float) -> str:
        """The text up to the last word that has been said. Nothing more can be planned after this."""
        text, ends = self.text, self._word_ends
        if self._times:  # the client's own synthesiser may be in a clause that is not yet whole
            self._times.add(self._times.check([]), more=False)
            for clause in [*self._unplanned, *self._reader.feed("", False)]:
                _, spans = self._times.take(clause.tokens, (), 0, more=False) or ([], [])
                timed = zip(spans, clause.tokens, strict=False)
                ends += [(span.end + (self._origin or 0), len(text) + token.end) for span, token in timed]
                text += clause.text
        return text[: max((offset for end, offset in ends if end <= now), default=0)].strip()

    def _plan_timed(self, piece: Utterance, manner: Manner, now: float) -> Part:
        """A clause is planned once it is whole and its times have come."""
        times, more = self._times or GivenTimes(), bool(piece.more)
        checked = times.check(piece.words or ())
        self._unplanned += self._read_words(piece, times)
        times.add(checked, more)
        self._times = times
        self._mouth += piece.mouth or ()
        if self._origin is None:
            self._origin = now
        part = _empty_part()
        words = part.performance.words
        while self._unplanned:
            following = chain.from_iterable(clause.tokens for clause in islice(self._unplanned, 1, LOOKAHEAD))
            taken = times.take(self._unplanned[0].tokens, list(islice(following, LOOKAHEAD)), len(words), more)
            if taken is None:
                break
            words += taken[0]
            self._add(part, self._unplanned.popleft(), taken[1], now - self._origin, manner)
        if not more:
            words += times.take_words()
        if words or not more:
            part.performance.mouth, self._mouth = self._mouth, []
        return self._place(part, now)

    def _read_words(self, piece: Utterance, times: GivenTimes) -> list[Clause]:
        """Pieces need no space between them where one ends with its last timed word and the next starts with its first.

        Punctuation after a piece's last timed word ends the clause at once, as a space after it would.
        """
        text, entries = piece.text, piece.words or []
        by_word = not times.by_character or any(len(entry.word) > 1 for entry in entries)
        timed = [letters(word) for entry in entries for word in entry.word.split() if letters(word)]
        starts_word = timed[:1] == [letters(text.partition(" ")[0])] and not text.startswith(WITHIN_WORD)
        ends_word = timed[-1:] == [letters(text.rpartition(" ")[2])]
        ends_clause = bool(piece.more) and by_word and ends_word and text.endswith(PUNCTUATION)
        if self._space_added:
            text = text.removeprefix(" ")
        elif by_word and self._word_ended and starts_word:
            text = " " + text
        clauses = self.read(msgspec.structs.replace(piece, text=text + " " if ends_clause else text))
        if piece.text:
            self._word_ended, self._space_added = ends_word, ends_clause
        return clauses

    def _add(self, part: Part, clause: Clause, spans: list[TokenTime], earliest: float, manner: Manner) -> None:
        """Plans a clause. The times of the tokens that `spans` does not reach are estimated."""
        performance, words = part.performance, part.performance.words
        untimed = clause.tokens[len(spans) :]
        guessed = estimate(untimed, spans[-1].end if spans else self._next_clause_s, len(words))
        words += [Word(token.text, span.start, span.end) for token, span in zip(untimed, guessed, strict=True)]
        spans = spans + guessed
        part.word_ends += [
            (span.end, len(self.text) + token.end) for span, token in zip(spans, clause.tokens, strict=True)
        ]
        self.text += clause.text
        performance.text += clause.text
        if clause.tokens:
            performance.spoken = f"{performance.spoken} {clause.spoken}".strip()
            self._next_clause_s = spans[-1].end + clause.tokens[-1].pause_s
        elif clause.intents:  # tags with no word after them follow the last one
            after = words[-1].end if words else self._next_clause_s
            spans = [TokenTime(after, after, len(words) - 1 if words else None)]
            clause = Clause("", [Token("", 0.0)], clause.intents)
        else:
            return
        planned = self._clause_planner.plan(clause, spans, earliest, manner)
        part.slots += planned.slots
        part.things += planned.things
        performance.head += planned.head
        performance.face += planned.face

    def _wait_for(self, part: Part, start: float, now: float) -> None:
        """Pauses the speech until the part, which begins at `start`, has come and its first hand can rise in time."""
        performance = part.performance
        if performance.words or part.slots or performance.head or performance.face:
            origin = now - min(start, part.slots[0].start if part.slots else math.inf)
            self._origin = round(origin if self._origin is None else max(self._origin, origin), 3)

    def _place(self, part: Part, now: float) -> Part:
        """Moves the part from the time of the speech to that of its receipt."""
        performance, origin = part.performance, now if self._origin is None else self._origin
        shift = origin - now
        if shift or not self._times:  # a client's own times come back unchanged
            performance.words = shifted_spans(performance.words, shift)
            performance.mouth = shifted_spans(performance.mouth, shift)
        performance.head = shifted_spans(performance.head, shift)
        performance.face = shifted_spans(performance.face, shift)
        slots = [slot for slot in part.slots if slot.stroke_start + shift <= MAX_LEAD_S]
        performance.gestures = [scheduler.timed(slot, slot.movement, shift) for slot in slots if slot.movement]
        part.sound_start += shift
        self._word_ends += [(origin + end, offset) for end, offset in part.word_ends]

        last_word = max((word.end for word in performance.words), default=0.0)
        timings = [gesture.timing for gesture in performance.gestures if gesture.timing]
        moves = [move.end for move in performance.head]
        performance.duration = max(last_word, 0.0, *moves, *(timing.end for timing in timings))
        if not self._word_ends:  # an utterance of tags alone is over when they have been shown
            last_word = max(last_word, 0.0, *moves, *(timing.relax for timing in timings))
        if last_word:
            self.said_by = max(self.said_by, now + last_word)
        return part


def _empty_part() -> Part:
    return Part(Performance(text="", duration=0.0, words=[], gestures=[], head=[]))
