"""Sensing joined to planning. It has no socket, clock, thread or global random state, so inputs fix outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from agent.config import Behaviour
from agent.errors import MessageError
from agent.messages.commands import Command
from agent.messages.gestures import Cancel, Cancelled, Done, Perform, Request
from agent.messages.sensing import Emotion, Segment, Strategy
from agent.messages.wire import Error, Numbering, Output, Tick
from agent.motion.skeleton import Motion
from agent.planner.planner import Planner
from agent.planner.stance import NEUTRAL, User
from agent.sensing.sensor import MAX_SUBJECTS, Sensor

STALL_S = 1.0  # this long without a frame is lost tracking
ABSENT_S = 30.0  # after this long without a frame, a subject is forgotten
STANCE_HOLD_S = 2.0  # the least source time between two changes of stance under one label


class Outcome(NamedTuple):
    published: Sequence[Output]
    reply: Output | None = None


@dataclass(slots=True)
class Person:
    heard: float  # on the ticks' clock
    frames: int = 0
    emotion: Emotion | None = None
    stance: str = NEUTRAL
    stance_since_s: float = 0.0  # in seconds of evidence

    @property
    def tracked(self) -> bool:
        return self.emotion is None or self.emotion.tracking == "ok"


class Session:
    def __init__(self, model: Path | None, behaviour: Behaviour, seed: int = 0) -> None:
        self.sensor = Sensor(model, behaviour.emotion_rate)
        self.planner = Planner(
            model, speaker=behaviour.speaker, gestures=behaviour.gestures, align=behaviour.align, seed=seed
        )
        self.people: dict[str, Person] = {}
        self._choose = self.planner.stances.chooser(self.sensor.model.manifest.classes)
        self._behaviour = behaviour
        self._numbering = Numbering()
        self._now = 0.0

    def handle(self, entry: Motion | Command | Tick) -> Outcome:
        """A command always gets a reply. Only frames past the limit on subjects raise `MessageError`."""
        if isinstance(entry, Motion):
            return Outcome(self._sense(entry))
        if isinstance(entry, Tick):
            return Outcome(self._tick(entry.now))
        try:
            return self._obey(entry)
        except MessageError as error:
            return Outcome((), self.refuse(entry.id, error))

    def refuse(self, id: str | int | None, error: MessageError) -> Error:
        reply = Error(id=id, code=error.code, message=str(error))
        self._numbering.stamp([reply])
        return reply

    def unusable(self) -> list[str]:
        """Those whose frames keep coming, but show no moving person."""
        return [name for name, one in self.people.items() if not one.tracked and self._now - one.heard < STALL_S]

    def _sense(self, motion: Motion) -> Sequence[Output]:
        if len(self.people) >= MAX_SUBJECTS and motion.subject not in self.people:
            self._make_room()
        refused = self.sensor.refused
        messages = self.sensor.feed(motion)
        if taken := len(motion.rows) - (self.sensor.refused - refused):
            person = self.people.get(motion.subject) or self.people.setdefault(motion.subject, Person(self._now))
            person.heard = self._now
            person.frames += taken
        return messages and self._with_strategies(messages)

    def _with_strategies(self, messages: Sequence[Segment | Emotion]) -> list[Output]:
        outputs: list[Output] = []
        for message in messages:
            outputs.append(message)
            if isinstance(message, Emotion):
                person = self.people[message.subject]
                same_label = person.emotion is not None and person.emotion.label == message.label
                person.emotion = message
                if same_label and (not message.label or message.evidence_s < person.stance_since_s + STANCE_HOLD_S):
                    continue
                stance = self._choose(message.probabilities) if message.label and self._behaviour.stances else NEUTRAL
                if stance != person.stance:
                    person.stance, person.stance_since_s = stance, message.evidence_s
                    outputs.append(self._numbered(Strategy(subject=message.subject, stance=stance)))
        return outputs

    def _tick(self, now: float) -> list[Output]:
        self._now = now
        self.planner.expire(now)
        outputs = []
        for name, person in list(self.people.items()):
            if person.tracked and now - person.heard >= STALL_S:
                outputs += self._with_strategies(self.sensor.lose(name))
            if now - person.heard >= ABSENT_S:
                outputs += self._forget(name)
        return outputs

    def _make_room(self) -> None:
        """Whoever has been gone longest gives way. Being lost, their stance is neutral already."""
        name = min(self.people, key=lambda name: self.people[name].heard)
        if self._now - self.people[name].heard >= STALL_S:
            self._forget(name)

    def _forget(self, name: str) -> list[Output]:
        del self.sensor.subjects[name]
        if self.people.pop(name).stance == NEUTRAL:
            return []
        return [self._numbered(Strategy(subject=name, stance=NEUTRAL))]

    def _obey(self, command: Command) -> Outcome:
        reply: Output
        effects: list[Output] = []
        if isinstance(command, Request):
            reply = self.planner.plan(command, self._user(command.subject), self._now)
            if command.preview:
                return Outcome((), reply)
        elif isinstance(command, Perform):
            reply = self.planner.perform(command.id, self._now)
        elif isinstance(command, Cancel):
            self.planner.cancel(command.id)
            reply = Cancelled(id=command.id)
        else:
            everything = not (command.subject or command.conversation)
            if everything or command.conversation:
                self.planner.reset(command.conversation)
            for name in [name for name in self.people if everything or name == command.subject]:
                effects += self._forget(name)
            reply = Done(id=command.id, subject=command.subject, conversation=command.conversation)
        return Outcome([self._numbered(reply), *effects], reply)

    def _user(self, name: str | None) -> User | None:
        if name is None:
            tracked = (name for name, person in self.people.items() if person.tracked)
            name = next(tracked, "")
            if next(tracked, None):
                return None
        person = self.people.get(name)
        if person is None or person.emotion is None or not person.tracked:
            return None
        manner = self.sensor.subjects[name].manner() if self._behaviour.align else ()
        return User(name, person.emotion.probabilities, person.stance, *manner)

    def _numbered(self, output: Output) -> Output:
        self._numbering.stamp((output,))
        return output
