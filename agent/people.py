"""Everyone whom a session knows. All that is known of one person, from the name to the stance, is in one `Person`."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from agent.errors import MessageError
from agent.messages.sensing import Cue, Emotion, Strategy
from agent.messages.wire import Output
from agent.motion.skeleton import Motion
from agent.motion.timeouts import ABSENT_S as ABSENT_S
from agent.motion.timeouts import LEFT_S, NOBODY_S, STALL_S
from agent.planner.stance import NEUTRAL, User
from agent.sensing.front.gate import BAD_TIMES as BAD_TIMES
from agent.sensing.model import EmotionModel
from agent.sensing.subject import Sensed, Subject

MAX_SUBJECTS = 500
STANCE_HOLD_S = 2.0  # the least source time between two changes of stance under one label

Chooser = Callable[[Mapping[str, float]], str]


class Person:
    """`heard` and every `now` are on the ticks' clock."""

    def __init__(self, subject: Subject, visit: int, choose: Chooser, answered: bool) -> None:
        self.subject, self.name, self.visit = subject, subject.name, visit
        self.heard = 0.0
        self.here = False  # true from their `arrived` until their `left`
        self.frames = 0  # since `status` last took the count
        self.emotion: Emotion | None = None
        self.sensed = NEUTRAL  # the stance that their emotion calls for
        self._choose, self._answered = choose, answered
        self._sensed_since_s = 0.0  # in seconds of evidence
        self._away = False
        self._latest_t = 0.0  # of their latest reading, on the sender's clock

    @property
    def tracked(self) -> bool:
        return self.emotion is None or self.emotion.tracking == "ok"

    @property
    def stance(self) -> str:
        return self.sensed if self._answered else NEUTRAL

    def feed(self, motion: Motion, now: float) -> list[Output]:
        refused = self.subject.refused
        outputs = self._follow(self.subject.sense(motion))
        if taken := len(motion.rows) - (self.subject.refused - refused):
            self.heard, self._away = now, False
            self.frames += taken
        return outputs

    def wait(self, now: float) -> list[Output]:
        """What the time since their last frame means."""
        outputs = []
        if self.tracked and now - self.heard >= STALL_S:
            outputs = self._follow(self.subject.lose(None if self.subject.started else self._latest_t))
        if now - self.heard > NOBODY_S and not self._away:
            self._away = True
            self.subject.restart()
        if now - self.heard > LEFT_S:
            outputs += self.leave(LEFT_S)
        return outputs

    def leave(self, unseen_s: float = 0.0) -> list[Output]:
        """Gives their `left`, if they were here."""
        seen_t = self.subject.seen_t
        return self._follow([Cue(subject=self.name, name="left", t=seen_t + unseen_s, start=seen_t)])

    def answer(self, answered: bool) -> list[Output]:
        """Switch the agent's stances towards them on or off."""
        stance, self._answered = self.stance, answered
        return [] if stance == self.stance else [self._strategy(self._reason())]

    def restart(self, keep_lessons: bool = True) -> list[Output]:
        """Fresh evidence, for someone who stays here. Someone who is lost stays so."""
        if not keep_lessons:
            self.subject.forget_lessons()
        self.subject.restart()
        if self.tracked:
            self.emotion = None
        sensed, self.sensed = self.sensed, NEUTRAL
        return [] if sensed == NEUTRAL else [self._strategy("The reading starts afresh.")]

    def as_user(self, align: bool) -> User | None:
        """What the planner is told of them."""
        if self.emotion is None or not self.tracked:
            return None
        return User(self.name, self.emotion.probabilities, self.stance, *(self.subject.manner() if align else ()))

    def _follow(self, messages: Iterable[Sensed]) -> list[Output]:
        """The messages, with a `strategy` after each emotion that changes the sensed stance."""
        outputs: list[Output] = []
        for message in messages:
            if isinstance(message, Cue) and message.name in ("arrived", "left"):
                if self.here == (message.name == "arrived"):
                    continue
                self.here = not self.here
            outputs.append(message)
            if isinstance(message, Emotion):
                sensed = self._stance_for(message)
                self.emotion, self._latest_t = message, message.t
                if sensed != self.sensed:
                    self.sensed, self._sensed_since_s = sensed, message.evidence_s
                    outputs.append(self._strategy(self._reason()))
        return outputs

    def _stance_for(self, emotion: Emotion) -> str:
        if emotion.label in (None, NEUTRAL):
            return NEUTRAL
        same_label = self.emotion is not None and self.emotion.label == emotion.label
        if same_label and emotion.evidence_s < self._sensed_since_s + STANCE_HOLD_S:
            return self.sensed
        return self._choose(emotion.probabilities)

    def _reason(self) -> str:
        if not self.emotion or not self.tracked:
            return "Tracking is lost."
        if not self.emotion.label:
            return "No emotion can be read from the movement."
        return f"The movement looks {self.emotion.label}."

    def _strategy(self, reason: str) -> Strategy:
        reason += "" if self._answered else " Stances are off."
        return Strategy(subject=self.name, stance=self.stance, sensed=self.sensed, reason=reason)


class People(Mapping[str, Person]):
    """By name. A person is known from their first accepted frame until they are forgotten."""

    def __init__(self, model: EmotionModel, emotion_rate: float, choose: Chooser, answered: bool) -> None:
        self.refused = 0  # frames whose time was repeated, out of order or absurd
        self._known: dict[str, Person] = {}
        self.answered = answered  # whether the agent takes the stances that their emotions call for
        self._model, self._emotion_rate, self._choose = model, emotion_rate, choose
        self._now = 0.0

    def __getitem__(self, name: str) -> Person:
        return self._known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)

    def feed(self, motion: Motion) -> tuple[list[Output], Person | None]:
        """The messages that the frames cause, and the person if they have just arrived."""
        known = self._known.get(motion.subject)
        if known and known.visit == motion.visit:
            return self._feed(known, motion), None
        outputs = self.forget(known.name) if known else self._make_room()
        subject = Subject(motion.subject, self._model, self._emotion_rate)
        newcomer = Person(subject, motion.visit, self._choose, self.answered)
        outputs += self._feed(newcomer, motion)
        if not subject.started:
            return outputs, None
        self._known[newcomer.name] = newcomer
        return outputs, newcomer

    def tick(self, now: float) -> list[Output]:
        self._now = now
        outputs = []
        for person in list(self._known.values()):
            outputs += person.wait(now)
            if now - person.heard >= ABSENT_S:
                outputs += self.forget(person.name)
        return outputs

    def answer(self, answered: bool) -> list[Output]:
        self.answered = answered
        return [output for person in self._known.values() for output in person.answer(answered)]

    def forget(self, name: str) -> list[Output]:
        person = self._known.pop(name)
        return person.restart() + person.leave()

    def find(self, name: str | None) -> Person | None:
        """The one person of this name in any letter case, or with no name, the one person who is tracked."""
        if name in self._known:
            return self._known[name]
        if name is None:
            found = (person for person in self._known.values() if person.tracked)
        else:
            found = (person for person in self._known.values() if person.name.casefold() == name.casefold())
        first = next(found, None)
        return None if next(found, None) else first

    def trouble(self, person: Person) -> str | None:
        """Why someone whose frames keep coming has no label."""
        return person.subject.problem if self._now - person.heard < STALL_S else None

    def _feed(self, person: Person, motion: Motion) -> list[Output]:
        refused = person.subject.refused
        outputs = person.feed(motion, self._now)
        self.refused += person.subject.refused - refused
        return outputs

    def _make_room(self) -> list[Output]:
        """At the limit, whoever has been gone longest gives way."""
        if len(self._known) < MAX_SUBJECTS:
            return []
        oldest = min(self._known.values(), key=lambda person: person.heard)
        if self._now - oldest.heard < STALL_S:
            raise MessageError(f"over the limit of {MAX_SUBJECTS} subjects: shard them with --subjects", "limit")
        return self.forget(oldest.name)
