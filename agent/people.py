"""Decides who is here, and holds all that is known of each of them, from the name to the stance."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from agent.errors import MessageError
from agent.messages.sensing import Cue, Emotion, Strategy
from agent.messages.wire import Output
from agent.motion.skeleton import Motion
from agent.motion.subject_names import is_anonymous, name_key
from agent.motion.timeouts import ABSENT_S, LEFT_S, NOBODY_S, PAUSED_S, STALL_S
from agent.planner.stance import NEUTRAL, User
from agent.sensing.judge.judge import BAD_TIMES as BAD_TIMES
from agent.sensing.model import EmotionModel
from agent.sensing.subject import Sensed, Subject

MAX_SUBJECTS = 500
STANCE_HOLD_S = 2.0  # the least source time between two changes of stance under one label

Chooser = Callable[[Mapping[str, float]], str]


class Person:
    """Holds one tracked body under one name. `heard` and every `now` are on the ticks' clock."""

    def __init__(self, subject: Subject, visit: int, choose: Chooser, answered: bool) -> None:
        self.subject = subject
        self.name = subject.name
        self.visit = visit
        self.here = False  # true from their `arrived` until their `left`
        self.heard = 0.0  # when their latest frame came
        self.frames = 0  # since `status` last took the count
        self.emotion: Emotion | None = None
        self.sensed = NEUTRAL  # the stance that their emotion calls for
        self._choose, self._answered = choose, answered
        self._sensed_since_s = 0.0  # in seconds of evidence
        self._recorded = False  # whether their latest frame was from a video
        self._at_camera = False  # a mesh says so, but may come with only some frames

    @property
    def tracked(self) -> bool:
        return self.emotion is None or self.emotion.tracking == "ok"

    @property
    def stance(self) -> str:
        return self.sensed if self._answered else NEUTRAL

    def feed(self, motion: Motion, now: float) -> list[Output]:
        if self._at_camera and not motion.camera:
            motion = replace(motion, camera=True)
        self._at_camera = motion.camera
        refused = self.subject.refused
        outputs = self._follow(self.subject.sense(motion))
        if taken := len(motion.rows) - (self.subject.refused - refused):
            self.heard = now
            self.frames += taken
        self._recorded = motion.recorded
        return outputs

    def silent_s(self, now: float) -> float:
        """Gives for how long no frame has come. No time passes in a video while it is paused."""
        silent_s = now - self.heard
        return 0.0 if self._recorded and silent_s < PAUSED_S else silent_s

    def wait(self, now: float) -> list[Output]:
        """Gives the messages that the time since their last frame calls for."""
        outputs, silent_s = [], self.silent_s(now)
        if silent_s >= STALL_S and self.tracked:
            outputs += self._follow(self.subject.lose())
        if silent_s > NOBODY_S and self.subject.started:
            self.subject.restart()
        if silent_s > LEFT_S and self.here:
            outputs += self.leave(LEFT_S)
        return outputs

    def leave(self, unseen_s: float = 0.0) -> list[Output]:
        """Gives their `left`, if they were here."""
        seen_t = self.subject.seen_t
        return self._follow([Cue(subject=self.name, name="left", t=seen_t + unseen_s, start=seen_t)])

    def answer(self, answered: bool) -> list[Output]:
        """Switches the agent's stances towards them on or off."""
        stance, self._answered = self.stance, answered
        return [] if stance == self.stance else [self._strategy(self._reason())]

    def restart(self, keep_lessons: bool = True) -> list[Output]:
        """Drops the evidence of someone who stays here. Someone who is lost stays so."""
        if not keep_lessons:
            self.subject.forget_lessons()
        self.subject.restart()
        if self.tracked:
            self.emotion = None
        sensed, self.sensed = self.sensed, NEUTRAL
        return [] if sensed == NEUTRAL else [self._strategy("The reading starts afresh.")]

    def as_user(self, align: bool) -> User | None:
        """Gives what the planner is told of them."""
        if self.emotion is None or not self.tracked:
            return None
        return User(self.name, self.emotion.probabilities, self.stance, *(self.subject.manner() if align else ()))

    def _follow(self, messages: Iterable[Sensed]) -> list[Output]:
        """Gives the messages that are news, with a `strategy` after each emotion that changes the sensed stance."""
        outputs: list[Output] = []
        for message in messages:
            if isinstance(message, Emotion):
                outputs += (message, *self._follow_emotion(message))
            elif not isinstance(message, Cue) or self._follow_cue(message):
                outputs.append(message)
        return outputs

    def _follow_cue(self, cue: Cue) -> bool:
        """Gives whether it is news. Only someone who is here can do anything but arrive."""
        was_here = self.here
        if cue.name == "arrived":
            self.here = True
            return not was_here
        if cue.name == "left":
            self.here = False
            if is_anonymous(self.name):  # the next to arrive under this name is taken for a stranger
                self.subject.forget_lessons()
        return was_here

    def _follow_emotion(self, emotion: Emotion) -> list[Output]:
        sensed = self._stance_for(emotion)
        self.emotion = emotion
        if sensed == self.sensed:
            return []
        self.sensed, self._sensed_since_s = sensed, emotion.evidence_s
        return [self._strategy(self._reason())]

    def _stance_for(self, emotion: Emotion) -> str:
        if emotion.label is None or emotion.label.casefold() == NEUTRAL:
            return NEUTRAL
        same_label = self.emotion is not None and self.emotion.label == emotion.label
        if same_label and emotion.evidence_s < self._sensed_since_s + STANCE_HOLD_S:
            return self.sensed
        return self._choose(emotion.probabilities)

    def _reason(self) -> str:
        if not self.emotion or not self.tracked:
            return "Tracking is lost."
        if not self.emotion.label:
            return "No emotion can be read."
        return f"They look {self.emotion.label}."

    def _strategy(self, reason: str) -> Strategy:
        reason += "" if self._answered else " Stances are off."
        return Strategy(subject=self.name, stance=self.stance, sensed=self.sensed, reason=reason)


class People(Mapping[str, Person]):
    """Holds each person by name, from their first accepted frame until they are forgotten."""

    def __init__(self, model: EmotionModel, emotion_rate: float, choose: Chooser, answered: bool) -> None:
        self.refused = 0  # frames whose time was repeated, out of order or absurd
        self.answered = answered  # whether the agent takes the stances that their emotions call for
        self._known: dict[str, Person] = {}
        self._model, self._emotion_rate, self._choose = model, emotion_rate, choose
        self._now = 0.0

    def __getitem__(self, name: str) -> Person:
        return self._known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)

    def feed(self, motion: Motion) -> tuple[list[Output], Person | None]:
        """Gives the messages that the frames cause, and the person if they are new. A new body is a new person."""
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
        for person in [person for person in self._known.values() if now - person.heard >= STALL_S]:
            outputs += person.wait(now)
            if person.silent_s(now) >= ABSENT_S:
                outputs += self.forget(person.name)
        return outputs

    def answer(self, answered: bool) -> list[Output]:
        self.answered = answered
        return [output for person in self._known.values() for output in person.answer(answered)]

    def forget(self, name: str) -> list[Output]:
        person = self._known.pop(name)
        return person.restart() + person.leave()

    def finish(self, name: str) -> Emotion:
        """Gives one last reading of someone whose frames have ended, and forgets them."""
        return self._known.pop(name).subject.read()

    def find(self, name: str | None) -> Person | None:
        """Gives the one person of this name however it is spelled, or with no name, the one person who is tracked."""
        exact = self._known.get(name or "")
        if exact and exact.tracked:
            return exact
        key = None if name is None else name_key(name)
        found = [person for person in self._known.values() if key is None or name_key(person.name) == key]
        tracked = [person for person in found if person.tracked]
        if tracked or name is None:
            found = tracked
        return found[0] if len(found) == 1 else exact

    def trouble(self, person: Person) -> str | None:
        """Says why someone whose frames keep coming has no label."""
        return person.subject.problem if person.silent_s(self._now) < STALL_S else None

    def _feed(self, person: Person, motion: Motion) -> list[Output]:
        refused = person.subject.refused
        outputs = person.feed(motion, self._now)
        self.refused += person.subject.refused - refused
        return outputs

    def _make_room(self) -> list[Output]:
        """At the limit, forgets whoever has been silent for longest."""
        if len(self._known) < MAX_SUBJECTS:
            return []
        oldest = min(self._known.values(), key=lambda person: person.heard)
        if self._now - oldest.heard < STALL_S:
            raise MessageError(f"over the limit of {MAX_SUBJECTS} subjects: shard them with --subjects", "limit")
        return self.forget(oldest.name)
