"""One utterance, from its first piece until it is over: what is planned of it, what is published, and what waits."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, chain
from typing import NamedTuple, Self

import msgspec

from agent.language.intents import Clause
from agent.messages.gestures import Gesture, Perform
from agent.messages.utterances import Performance, Speech, Utterance
from agent.messages.voicing import SAMPLE_BYTES, Phrase, Sound
from agent.messages.wire import Id, Output
from agent.planner.manner import Manner
from agent.planner.stance import User
from agent.planner.utterance_planner import UtterancePlanner

SPEECH_S = 5  # of sound in one `speech` message
SHORT_TEXT = 160  # characters that the voice says at once; a longer piece starts with its first clause
LONG_CLAUSE = 220  # characters that are said; few clauses of ordinary words have as many


class Context(NamedTuple):
    """How a piece is said, and to whom."""

    source: Utterance  # the piece, with what it takes from the opening one
    manner: Manner
    user: User | None


class Unsaid(NamedTuple):
    """Clauses that are planned once the voice has said their phrase."""

    phrase: Phrase
    clauses: list[Clause]
    context: Context

    @classmethod
    def of(cls, number: int, clauses: list[Clause], context: Context) -> Self:
        tokens = [token for clause in clauses for token in clause.tokens]
        written, spoken = [token.text for token in tokens], [token.spoken for token in tokens]
        return cls(Phrase(number, written, spoken, context.manner.pace), clauses, context)


@dataclass(slots=True)
class Unanswered:
    """A command that waits for the voice. Its reply will hold the turn's parts from `first_part` on."""

    command: Utterance | Perform
    unsaid: deque[Unsaid]
    first_part: int | None = None


class Turn:
    """Holds the state of one utterance. `began`, `active` and every `now` are on the floor's clock."""

    def __init__(self, id: Id, opening: Utterance, planner: UtterancePlanner, voiced: bool) -> None:
        self.id = id
        self.opening = opening
        self.planner = planner
        self.voiced = voiced
        self.conversation = opening.conversation
        self.subject = opening.subject
        self.is_preview = bool(opening.preview)
        self.began: float | None = None  # None while it is a preview, or waits in the queue
        self.active = 0.0  # when its latest piece or sound came
        self.moves_until = 0.0
        self.parts: list[tuple[float, Performance]] = []  # each with the seconds since `began` from which it counts
        self.latest: Performance | None = None  # of those that were published
        self.things: list[Gesture] = []  # that have yet to enter its conversation
        self.unanswered: deque[Unanswered] = deque()
        self._published = 0  # parts
        self._speech: list[Speech] = []  # not yet published

    @property
    def said_by(self) -> float:
        """When the last word that is planned will have been said, if it has begun."""
        return 0.0 if self.began is None else self.began + self.planner.said_by

    @property
    def next_phrase(self) -> Phrase:
        """The phrase that it waits for. It must have `unanswered` commands."""
        return self.unanswered[0].unsaid[0].phrase

    def elapsed(self, now: float) -> float:
        return 0.0 if self.began is None else round(now - self.began, 3)

    def continued(self, piece: Utterance) -> Utterance:
        """Fills in what a later piece leaves out from the opening one."""
        opening = self.opening
        return msgspec.structs.replace(
            piece,
            speaker=piece.speaker or opening.speaker,
            stance=piece.stance or opening.stance,
            subject=piece.subject or opening.subject,
            conversation=opening.conversation,
        )

    def add_sound(self, sound: Sound, start: float) -> None:
        size = SPEECH_S * sound.rate_hz * SAMPLE_BYTES
        for number, first in enumerate(range(0, len(sound.samples), size)):
            at, samples = round(start + number * SPEECH_S, 3), sound.samples[first : first + size]
            self._speech.append(Speech(id=self.id, start=at, rate_hz=sound.rate_hz, samples=samples))

    def joined(self, first: int) -> Performance:
        """Joins its parts from the `first` on into one performance whose times count from that part."""
        origin = self.parts[first][0]
        return reduce(Performance.joined, (part.shifted(at - origin) for at, part in self.parts[first:]))

    def publish(self, now: float) -> list[Output]:
        """Gives the messages that are due. Each gesture also goes alone, for subscribers that know only `gesture`."""
        if self.began is None or self._published == len(self.parts):
            return []
        performance = self.joined(self._published).shifted(self.parts[self._published][0] - self.elapsed(now))
        self.latest = performance
        self._published = len(self.parts)
        self.moves_until = max(self.moves_until, now + performance.duration)
        speech, self._speech = self._speech, []
        return [*speech, performance, *performance.gestures]

    def unfinished_gestures(self, now: float) -> Iterator[Id]:
        for at, part in self.parts[: self._published]:
            for gesture in part.gestures:
                if gesture.id is not None and gesture.timing and at + gesture.timing.end > self.elapsed(now):
                    yield gesture.id


def cut_phrases(clauses: list[Clause]) -> list[list[Clause]]:
    """Keeps a short text whole. A long one is cut after its first clause, to start soon, and then by sentences."""
    if sum(len(clause.spoken) for clause in clauses) <= SHORT_TEXT:
        return [clauses]
    phrases: list[list[Clause]] = [[]]
    length = 0
    for clause in chain.from_iterable(map(_short_parts, clauses)):
        is_full = len(phrases) == 1 or clause.opens_sentence or length + len(clause.spoken) > SHORT_TEXT
        if length and clause.tokens and is_full:
            phrases.append([])
            length = 0
        phrases[-1].append(clause)
        length += len(clause.spoken)
    return phrases


def _short_parts(clause: Clause) -> Iterator[Clause]:
    """Cuts up a clause that takes long to say, as one of large numbers does. Synthesis cannot be stopped midway."""
    while len(clause.spoken) > LONG_CLAUSE and len(clause.tokens) > 1:
        fitting = sum(end <= SHORT_TEXT for end in accumulate(len(token.spoken) + 1 for token in clause.tokens))
        part, clause = clause.split(max(fitting, 1))
        yield part
    yield clause
