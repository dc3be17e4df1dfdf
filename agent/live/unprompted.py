"""What the agent does by itself: it narrates a scene, and greets, listens to and takes leave of visitors.

`decide` is a pure function of the session's people and floor, the time, and a `Memory` of what has happened.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

import msgspec

from agent.messages.commands import Command
from agent.messages.control import Attend, Attending
from agent.messages.gestures import Cancel, Done
from agent.messages.sensing import Cue
from agent.messages.utterances import Utterance
from agent.messages.wire import Output
from agent.people import People
from agent.performer import SUBJECT as PERFORMER
from agent.session import Session

SENTENCE_GAP_S = 0.6
POLITE_S = 8.0  # how long it does not narrate or remark after a client has spoken
LISTEN_S = 6.0  # between two sentences of narration, while there is a visitor to listen to
LISTEN_TO_PERFORMER_S = 3.0
THINK_S = 1.2  # before a remark
REMARK_S = 20.0  # the least time between two remarks to one visitor
FRESH_S = 3.0  # a wave or a departure that is older than this gets no answer
ATTEND_ID = "unprompted"

GREETINGS = ("[wave] Hello! It is good to see you.", "[wave] Hi there, and welcome!")
FAREWELLS = ("[wave] Goodbye, and thank you for coming!", "[wave] Bye! Come back soon.")
WAVE = "[wave]"
REMARKS = {
    "lively": "You seem to be in high spirits. [thumbs_up] Wonderful!",
    "calming": "There is no hurry at all. Let us take it slowly, together.",
    "gentle": "Take your time. I am here with you.",
}


class Occasion(StrEnum):
    narration = auto()
    greeting = auto()
    farewell = auto()
    remark = auto()
    wave = auto()


class Line(NamedTuple):
    """Something that the agent says by itself."""

    occasion: Occasion
    utterance: Utterance


@dataclass
class Visitor:
    greeted: bool = False
    waved: float = -math.inf  # when they did, if that has had no answer
    remarked: float = -math.inf
    remarked_stance: str | None = None


class Memory:
    """Keeps what `decide` needs of the past. Its times are on the session's clock."""

    def __init__(self, narration: Iterator[Utterance]) -> None:
        self.visitors: dict[str, Visitor] = {}  # from their `arrived` to their `left`
        self.left = -math.inf  # when someone who is owed a farewell left
        self.line: Line | None = None  # the latest, unless a client has spoken since
        self.lines_said = 0
        self.next_sentence = next(narration, None)
        self.client_spoke: float | None = None  # unless the agent has spoken by itself since
        self.attention = Attending(id=ATTEND_ID, state="idle")
        self.attention_since = 0.0
        self._narration = narration

    @property
    def client_attends(self) -> bool:
        return self.attention.id != ATTEND_ID and self.attention.state != "idle"

    def note_published(self, published: Sequence[Output], now: float) -> None:
        is_reset = False
        for message in published:
            if isinstance(message, Cue):
                self._note_cue(message, is_reset, now)
            elif isinstance(message, Done):
                is_reset = True
            elif isinstance(message, Attending):
                self.attention, self.attention_since = message, now

    def note_client(self, now: float) -> None:
        self.client_spoke, self.line = now, None

    def note_line(self, line: Line, now: float) -> None:
        self.client_spoke, self.line = None, line
        self.lines_said += 1
        if line.occasion is Occasion.narration:
            self.next_sentence = next(self._narration)
        elif line.occasion is Occasion.farewell:
            self.left = -math.inf
        elif visitor := self.visitors.get(line.utterance.subject or ""):
            visitor.greeted, visitor.waved = True, -math.inf
            if line.occasion is Occasion.remark:
                visitor.remarked, visitor.remarked_stance = now, line.utterance.stance

    def _note_cue(self, cue: Cue, is_reset: bool, now: float) -> None:
        if cue.name == "arrived":
            self.visitors[cue.subject] = Visitor()
        elif cue.subject != PERFORMER and (visitor := self.visitors.get(cue.subject)):
            if cue.name == "wave":
                visitor.waved = now
            elif cue.name == "left" and visitor.greeted and not is_reset:
                self.left = now
        if cue.name == "left":
            self.visitors.pop(cue.subject, None)


def decide(memory: Memory, session: Session, now: float) -> tuple[list[Command], Line | None]:
    """Gives the commands that are due, and the line that they start. Only its own narration is ever interrupted."""
    floor = session.floor
    is_narrating = memory.line is not None and memory.line.occasion is Occasion.narration
    is_quiet = not floor.utterances and now >= floor.busy_until + SENTENCE_GAP_S
    may_address = session.greeting and (is_quiet or is_narrating)
    remark = _due_remark(memory, session, now) if may_address else None
    line = _to_visitors(memory, session, now) if may_address else None
    if not line and remark and memory.attention.state == "thinking" and now >= memory.attention_since + THINK_S:
        line = remark
    elif not line and not remark and is_quiet:
        line = _due_narration(memory, session, now)

    commands = _attend(memory, session, None if line else remark)
    is_switched_off = not (session.narrating if is_narrating else session.greeting)
    if line or is_switched_off:
        commands += stop(memory, session, now)
    if not line:
        return commands, None
    utterance = msgspec.structs.replace(line.utterance, id=f"{line.occasion}-{memory.lines_said + 1}")
    return [*commands, utterance], Line(line.occasion, utterance)


def stop(memory: Memory, session: Session, now: float) -> list[Command]:
    """Cancels what the agent is saying by itself, if anything."""
    id = memory.line.utterance.id if memory.line else None
    return [Cancel(id=id)] if id and session.floor.holds(id, now) else []


def has_visitor(people: People) -> bool:
    """Whether anyone but the synthetic performer is tracked."""
    return any(person.tracked and name != PERFORMER for name, person in people.items())


def _to_visitors(memory: Memory, session: Session, now: float) -> Line | None:
    """Gives a farewell, a greeting or a wave. There is no farewell while someone else could think it was for them."""
    if now < memory.left + FRESH_S and not has_visitor(session.people):
        return Line(Occasion.farewell, Utterance(text=FAREWELLS[memory.lines_said % len(FAREWELLS)]))
    for name, visitor in memory.visitors.items():
        if not visitor.greeted and (name != PERFORMER or session.narrating):
            return Line(Occasion.greeting, Utterance(text=GREETINGS[memory.lines_said % len(GREETINGS)], subject=name))
        if now < visitor.waved + FRESH_S:
            return Line(Occasion.wave, Utterance(text=WAVE, subject=name))
    return None


def _due_remark(memory: Memory, session: Session, now: float) -> Line | None:
    """Gives a remark on a visitor's new stance."""
    if _defers_to_client(memory, session, now):
        return None
    for name, visitor in memory.visitors.items():
        stance = session.people[name].stance
        is_news = name != PERFORMER and stance in REMARKS and stance != visitor.remarked_stance
        if is_news and now >= visitor.remarked + REMARK_S:
            return Line(Occasion.remark, Utterance(text=REMARKS[stance], subject=name, stance=stance))
    return None


def _due_narration(memory: Memory, session: Session, now: float) -> Line | None:
    if not (session.narrating and memory.next_sentence) or _defers_to_client(memory, session, now):
        return None
    if name := _listened_to(memory, session):
        pause_s = LISTEN_TO_PERFORMER_S if name == PERFORMER else LISTEN_S
        if now < session.floor.busy_until + pause_s:
            return None
    return Line(Occasion.narration, memory.next_sentence)


def _defers_to_client(memory: Memory, session: Session, now: float) -> bool:
    if memory.client_attends:
        return True
    return memory.client_spoke is not None and now < max(memory.client_spoke, session.floor.busy_until) + POLITE_S


def _listened_to(memory: Memory, session: Session) -> str | None:
    """Gives the first visitor, or else the synthetic performer."""
    return min(memory.visitors, key=lambda name: name == PERFORMER, default=None) if session.greeting else None


def _attend(memory: Memory, session: Session, remark: Line | None) -> list[Command]:
    """Tells of a change in its attention, unless a client has taken charge of that. It thinks before a `remark`."""
    if remark:
        attend = Attend(id=ATTEND_ID, state="thinking", subject=remark.utterance.subject)
    else:
        name = _listened_to(memory, session)
        attend = Attend(id=ATTEND_ID, state="listening" if name else "idle", subject=name)
    is_news = (attend.state, attend.subject) != (memory.attention.state, memory.attention.subject)
    return [attend] if is_news and not memory.client_attends else []
