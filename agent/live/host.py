"""What the agent says by itself: it narrates a scene, and greets, answers and takes leave of visitors."""

import asyncio
import itertools
import math
import random
import time
from dataclasses import dataclass

import msgspec

from agent.live.desk import Desk
from agent.messages.gestures import Cancel
from agent.messages.utterances import Utterance
from agent.messages.wire import Output
from agent.performer import SUBJECT as PERFORMER
from agent.planner.scene import Scene, narrate
from agent.session import Session

LOOK_S = 0.1  # between two looks at who is there
FIRST_WORDS_S = 1.0
BREATH_S = 0.6  # between two sentences
POLITE_S = 8.0  # how long it keeps quiet after a client has spoken
ARRIVED_S = 0.7  # someone who is seen for less is passing by
GONE_S = 3.0  # someone who is lost for less has not left
REMARK_S = 20.0  # the least time between two remarks to one visitor

GREETINGS = ("[wave] Hello! It is good to see you.", "[wave] Hi there, and welcome!")
FAREWELLS = ("[wave] Goodbye, and thank you for coming!", "[wave] Bye! Come back soon.")
REMARKS = {
    "lively": "You move as if you were in high spirits. [thumbs_up] Wonderful!",
    "calming": "There is no hurry at all. Let us take it slowly, together.",
    "gentle": "Take your time. I am here with you.",
}


@dataclass
class _Visitor:
    arrived: float
    seen: float
    greeted: bool = False
    stance: str = ""  # the one that was last remarked on
    remarked: float = -math.inf


class Host:
    """It gives way to any client. A greeting or a farewell interrupts its own narration."""

    def __init__(self, desk: Desk, session: Session, scene: Scene | None, seed: int) -> None:
        self._desk, self._session = desk, session
        self._narration = narrate(scene, seed) if scene else None
        self._visitors: dict[tuple[str, int], _Visitor] = {}
        self._random = random.Random(seed)
        self._numbers = itertools.count(1)
        self._saying: str | None = None  # the id of its own utterance, from the asking to its end
        self._awaiting_reply = False
        self._client_spoke = -math.inf
        desk.on_request = self._give_way

    async def run(self) -> None:
        await asyncio.sleep(FIRST_WORDS_S)
        while True:
            self.look()
            await asyncio.sleep(LOOK_S)

    def look(self) -> None:
        """See who is there and who speaks, and say whatever is due."""
        now = time.monotonic()
        about_to_speak = self._awaiting_reply or self._desk.unanswered
        silent = not about_to_speak and now >= self._desk.busy_until + BREATH_S
        if silent:
            self._saying = None
        elif not self._saying and now < self._desk.busy_until:
            self._client_spoke = now
        narrating = (self._saying or "").startswith("narration")
        if not (self._session.narrating if narrating else self._session.greeting):
            self._stop()
        if not self._session.greeting:  # whoever leaves meanwhile gets no farewell afterwards
            self._visitors = {key: visitor for key, visitor in self._visitors.items() if self._is_here(key[0])}
        elif silent or narrating:
            self._attend(now)
        is_free = silent and not self._saying and now >= self._client_spoke + POLITE_S
        about_to_greet = self._session.greeting and not all(visitor.greeted for visitor in self._visitors.values())
        if self._narration and self._session.narrating and is_free and not about_to_greet:
            self._say("narration", next(self._narration))

    def _is_here(self, name: str) -> bool:
        person = self._session.people.get(name)
        return person is not None and person.tracked

    def _attend(self, now: float) -> None:
        """Say the first thing that is due to any visitor."""
        for person in self._session.people.values():
            if person.tracked and person.emotion:
                self._visitors.setdefault((person.name, person.visit), _Visitor(now, now)).seen = now
        for (name, visit), visitor in list(self._visitors.items()):
            if now - visitor.seen > GONE_S:
                del self._visitors[name, visit]
                # A tracker that gives someone a new id makes a new visit of them, but nobody has left.
                is_replaced = any(other == name for other, _ in self._visitors)
                if visitor.greeted and name != PERFORMER and not is_replaced:
                    return self._say_one_of("farewell", FAREWELLS, None)
            elif not visitor.greeted and visitor.seen - visitor.arrived >= ARRIVED_S:
                visitor.greeted = True
                if name != PERFORMER or self._session.narrating:
                    return self._say_one_of("greeting", GREETINGS, name)
            elif visitor.greeted and name != PERFORMER and (present := self._session.people.get(name)):
                is_news = present.stance != visitor.stance and present.stance in REMARKS
                if is_news and now >= max(visitor.remarked + REMARK_S, self._client_spoke + POLITE_S):
                    visitor.stance, visitor.remarked = present.stance, now
                    return self._say_one_of("remark", (REMARKS[present.stance],), name)

    def _say_one_of(self, occasion: str, texts: tuple[str, ...], subject: str | None) -> None:
        self._say(occasion, Utterance(text=self._random.choice(texts), subject=subject))

    def _say(self, occasion: str, utterance: Utterance) -> None:
        id = f"{occasion}-{next(self._numbers)}"

        def answered(_: Output) -> None:
            if self._saying == id:
                self._awaiting_reply = False

        self._stop()
        self._saying, self._awaiting_reply = id, True
        self._desk.obey(msgspec.structs.replace(utterance, id=id), answered)

    def _give_way(self) -> None:
        self._client_spoke = time.monotonic()
        self._stop()

    def _stop(self) -> None:
        if id := self._saying:
            self._saying, self._awaiting_reply = None, False
            self._desk.obey(Cancel(id=id))
