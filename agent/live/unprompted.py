"""What the agent does by itself: it narrates a scene, and greets, listens to and takes leave of visitors.

It reads no clock and sends nothing. The same cues, floor and times give the same commands.
"""

import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

import msgspec

from agent.messages.commands import Command
from agent.messages.control import Attend, Attending, Attention
from agent.messages.gestures import Cancel, Done
from agent.messages.sensing import Cue
from agent.messages.utterances import Utterance
from agent.messages.wire import Output
from agent.performer import SUBJECT as PERFORMER
from agent.planner.scene import Scene, narrate
from agent.session import Session

FIRST_WORDS_S = 1.0
BREATH_S = 0.6  # between two sentences
POLITE_S = 8.0  # how long it does not narrate or remark after a client has spoken
LISTEN_S = 6.0  # between two sentences of narration, while there is a visitor to listen to
THINK_S = 1.2  # before a remark
REMARK_S = 20.0  # the least time between two remarks to one visitor
FRESH_S = 3.0  # a wave or a departure that is older than this gets no answer
ATTEND_ID = "unprompted"

GREETINGS = ("[wave] Hello! It is good to see you.", "[wave] Hi there, and welcome!")
FAREWELLS = ("[wave] Goodbye, and thank you for coming!", "[wave] Bye! Come back soon.")
WAVE = "[wave]"
REMARKS = {
    "lively": "You move as if you were in high spirits. [thumbs_up] Wonderful!",
    "calming": "There is no hurry at all. Let us take it slowly, together.",
    "gentle": "Take your time. I am here with you.",
}


class Occasion(StrEnum):
    narration = auto()
    greeting = auto()
    farewell = auto()
    remark = auto()
    wave = auto()


@dataclass
class _Visitor:
    greeted: bool = False
    waved: float = -math.inf
    stance: str = ""  # the one that was last remarked on
    remarked: float = -math.inf
    thinking_since: float | None = None  # about a remark


class UnpromptedSpeech:
    """It gives way to any client. What it says to a visitor interrupts its own narration."""

    def __init__(self, session: Session, scene: Scene | None, seed: int) -> None:
        self._session = session
        self._narration = narrate(scene, seed) if scene else None
        self._random = random.Random(seed)
        self._numbers = itertools.count(1)
        self._visitors: dict[str, _Visitor] = {}  # from their `arrived` to their `left`
        self._now = 0.0
        self._left = -math.inf  # when someone who is owed a farewell left
        self._client_spoke = -math.inf
        self._client_attends = False
        self._attention: tuple[Attention, str | None] = "idle", None
        self._saying: tuple[Occasion, str] | None = None  # with its id, until its hands are at rest

    def notice(self, published: Sequence[Output]) -> None:
        """Takes what one entry of the session has published."""
        is_reset = False
        for message in published:
            if isinstance(message, Cue):
                self._follow(message, is_reset)
            elif isinstance(message, Done):
                is_reset = True
            elif isinstance(message, Attending) and message.id != ATTEND_ID:
                self._client_attends = message.state != "idle"

    def commands(self, now: float) -> list[Command]:
        """What is due now."""
        self._now, floor = now, self._session.floor
        utterances, busy_until = floor.utterances, floor.busy_until
        is_quiet = not utterances and now >= busy_until + BREATH_S
        if is_quiet:
            self._saying = None
        elif not self._saying and (utterances or now < busy_until):
            self._client_spoke = now
        is_narrating = bool(self._saying and self._saying[0] is Occasion.narration)
        commands = [] if (self._session.narrating if is_narrating else self._session.greeting) else self._stop()
        if self._session.greeting and (is_quiet or is_narrating):
            commands += self._address_visitors()
        has_listener = self._session.greeting and self._listened_to()
        may_narrate = now >= max(
            FIRST_WORDS_S, self._client_spoke + POLITE_S, busy_until + LISTEN_S * bool(has_listener)
        )
        if self._narration and self._session.narrating and is_quiet and may_narrate and not self._saying:
            commands += self._say(Occasion.narration, next(self._narration))
        return self._attend() + commands

    def give_way(self, now: float) -> list[Command]:
        """A client is about to make the agent speak or gesture."""
        self._client_spoke = now
        return self._stop()

    def _follow(self, cue: Cue, is_reset: bool) -> None:
        if cue.name == "arrived":
            self._visitors[cue.subject] = _Visitor()
        elif cue.name == "wave" and cue.subject in self._visitors:
            self._visitors[cue.subject].waved = self._now
        elif cue.name == "left" and (visitor := self._visitors.pop(cue.subject, None)):
            is_owed = visitor.greeted and cue.subject != PERFORMER and not is_reset
            self._left = self._now if is_owed else self._left

    def _listened_to(self) -> str | None:
        return next((name for name in self._visitors if name != PERFORMER), None)

    def _address_visitors(self) -> list[Command]:
        """Says the first thing that is due to any of them."""
        now, people = self._now, self._session.people
        if any(person.tracked and name != PERFORMER for name, person in people.items()):
            self._left = -math.inf  # whoever is there would think that the farewell was for them
        if now < self._left + FRESH_S:
            self._left = -math.inf
            return self._say(Occasion.farewell, Utterance(text=self._random.choice(FAREWELLS)))
        for name, visitor in self._visitors.items():
            if not visitor.greeted:
                visitor.greeted = True
                if name != PERFORMER or self._session.narrating:
                    visitor.waved = -math.inf
                    return self._say(Occasion.greeting, Utterance(text=self._random.choice(GREETINGS), subject=name))
            elif name == PERFORMER:
                continue
            elif now < visitor.waved + FRESH_S:
                visitor.waved = -math.inf
                return self._say(Occasion.wave, Utterance(text=WAVE, subject=name))
            elif remark := self._remark(name, visitor):
                return remark
        return []

    def _remark(self, name: str, visitor: _Visitor) -> list[Command]:
        """On a new stance, it thinks for a moment, and then speaks."""
        now, stance = self._now, self._session.people[name].stance
        is_news = stance != visitor.stance and stance in REMARKS
        if not is_news or now < max(visitor.remarked + REMARK_S, self._client_spoke + POLITE_S):
            visitor.thinking_since = None
            return []
        if visitor.thinking_since is None:
            visitor.thinking_since = now
        if now < visitor.thinking_since + THINK_S:
            return []
        visitor.stance, visitor.remarked, visitor.thinking_since = stance, now, None
        return self._say(Occasion.remark, Utterance(text=REMARKS[stance], subject=name))

    def _attend(self) -> list[Command]:
        """Tells of a change in its attention, unless a client has taken charge of that."""
        name = self._listened_to() if self._session.greeting else None
        state: Attention = "idle"
        if name is not None:
            state = "listening" if self._visitors[name].thinking_since is None else "thinking"
        if (state, name) == self._attention or self._client_attends:
            return []
        self._attention = state, name
        return [Attend(id=ATTEND_ID, state=state, subject=name)]

    def _say(self, occasion: Occasion, utterance: Utterance) -> list[Command]:
        stop, id = self._stop(), f"{occasion}-{next(self._numbers)}"
        self._saying = occasion, id
        return [*stop, msgspec.structs.replace(utterance, id=id)]

    def _stop(self) -> list[Command]:
        saying, self._saying = self._saying, None
        return [Cancel(id=saying[1])] if saying and self._session.floor.holds(saying[1], self._now) else []
