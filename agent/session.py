"""Sensing joined to planning. It has no socket, clock, thread or global random state, so inputs fix outputs."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import assert_never

from agent.config import Behaviour
from agent.errors import MessageError, UserError
from agent.messages.commands import Command
from agent.messages.control import Attend, Attending, Configure, Configured, Marked, Marker, Taught, Teach
from agent.messages.gestures import Cancel, Cancelled, Done, Gesture, Perform, Request, Reset
from agent.messages.sensing import Strategy
from agent.messages.utterances import Performance, Utterance
from agent.messages.wire import Error, Id, Numbering, Output, StoredLessons, Tick
from agent.motion.skeleton import Motion
from agent.people import People, Person
from agent.planner.planner import Planner
from agent.planner.scene import Scene
from agent.planner.stance import User
from agent.sensing.model import EmotionModel
from agent.streams.recording import Entry, Moment

NAMES_LISTED = 5


@dataclass(slots=True)
class Outcome:
    published: Sequence[Output] = ()
    reply: Output | None = None
    unpublished: Sequence[Strategy] = ()  # the changes of stance that it would have made, were stances on
    newcomer: Person | None = None
    problem: str | None = None  # for `status` and the log


class Session:
    def __init__(self, model: Path | None, behaviour: Behaviour, seed: int = 0, scene: Scene | None = None) -> None:
        self.model = EmotionModel.load(model)
        self.planner = Planner(
            model, speaker=behaviour.speaker, gestures=behaviour.gestures, align=behaviour.align, seed=seed, scene=scene
        )
        choose = self.planner.stances.chooser(self.model.manifest.classes)
        self.people = People(self.model, behaviour.emotion_rate, choose, behaviour.stances)
        self.narrating, self.greeting = scene is not None, behaviour.greet
        self._has_scene = scene is not None
        self._numbering = Numbering()

    def handle(self, entry: Entry, now: float = 0.0) -> Outcome:
        """`now` is the seconds since the start, by which speech is timed. People come and go by ticks alone.

        A command always gets a reply. Only frames past the limit on subjects raise `MessageError`.
        """
        if isinstance(entry, Motion):
            return self._sensed(*self.people.feed(entry))
        if isinstance(entry, Tick):
            self.planner.expire(now)
            return self._sensed(self.people.tick(entry.now))
        if isinstance(entry, StoredLessons):
            return self._recall(entry)
        try:
            outcome = self._obey(entry, now)
        except MessageError as error:
            return self.refuse(entry.id, error)
        self._numbering.stamp(outcome.published)
        return outcome

    def saying(self, utterance: Utterance, now: float) -> Generator[None, None, Outcome]:
        """What `handle` does, in short steps. Frames and ticks may be handled between them, but no command."""
        user, problem = self._addressee(utterance.subject)
        try:
            outcome = _performed((yield from self.planner.saying(utterance, user, now)), utterance.preview, problem)
        except MessageError as error:
            return self.refuse(utterance.id, error)
        self._numbering.stamp(outcome.published)
        return outcome

    def replay(self, moments: Iterable[Moment]) -> Iterator[tuple[Moment, Outcome]]:
        for moment in moments:
            try:
                yield moment, self.handle(moment.entry, moment.elapsed_s)
            except MessageError:  # frames that the run refused too
                continue

    def refuse(self, id: Id | None, error: MessageError) -> Outcome:
        reply = Error(id=id, code=error.code, message=str(error))
        self._numbering.stamp([reply])
        return Outcome(reply=reply)

    def _sensed(self, outputs: list[Output], newcomer: Person | None = None) -> Outcome:
        outcome = self._outcome(outputs)
        outcome.newcomer = newcomer
        self._numbering.stamp(outcome.published)
        return outcome

    def _outcome(self, outputs: list[Output], reply: Output | None = None) -> Outcome:
        """While stances are off, a `strategy` changes nothing, and so is not published."""
        if self.people.answered:
            return Outcome(outputs, reply)
        published = [output for output in outputs if not isinstance(output, Strategy)]
        return Outcome(published, reply, [output for output in outputs if isinstance(output, Strategy)])

    def _recall(self, lessons: StoredLessons) -> Outcome:
        try:
            if person := self.people.get(lessons.subject):
                person.subject.load_lessons(lessons.data)
        except UserError as error:
            return Outcome(problem=f"what {lessons.subject} taught earlier is not used: {error}")
        return Outcome()

    def _obey(self, command: Command, now: float) -> Outcome:
        match command:
            case Request() | Utterance():
                user, problem = self._addressee(command.subject)
                return _performed(self.planner.plan(command, user, now), command.preview, problem)
            case Perform():
                return _performed(self.planner.perform(command.id, now))
            case Cancel():
                reply = Cancelled(id=command.id)
                return Outcome([reply, *(Cancelled(id=id) for id in self.planner.cancel(command.id, now))], reply)
            case Reset():
                return self._reset(command)
            case Attend():
                attending = Attending(id=command.id, state=command.state, subject=command.subject)
                return Outcome([attending], attending)
            case Teach():
                return self._teach(command)
            case Marker():
                marked = Marked(id=command.id, text=command.text)
                return Outcome([marked], marked)
            case Configure():
                return self._configure(command)
            case _:
                assert_never(command)

    def _addressee(self, name: str | None) -> tuple[User | None, str | None]:
        """Whose emotion to answer, or else what is wrong with the name."""
        if person := self.people.find(name):
            return person.as_user(self.planner.align), None
        return None, f"a request got the neutral stance, because {self._not_found(name)}" if name else None

    def _reset(self, command: Reset) -> Outcome:
        everything = not (command.subject or command.conversation)
        if everything or command.conversation:
            self.planner.reset(command.conversation)
        names = list(self.people) if everything else []
        if command.subject and (person := self.people.find(command.subject)):
            names = [person.name]
        reply = Done(id=command.id, subject=command.subject, conversation=command.conversation)
        outputs: list[Output] = [reply]
        for name in names:
            outputs += self.people[name].restart() if command.keep_taught else self.people.forget(name)
        return self._outcome(outputs, reply)

    def _teach(self, command: Teach) -> Outcome:
        if not (person := self.people.find(command.subject)):
            raise MessageError(self._not_found(command.subject), "unknown")
        reply = Taught(id=command.id, subject=person.name, seconds=person.subject.teach(command.label, command.seconds))
        return Outcome([reply], reply)

    def _configure(self, command: Configure) -> Outcome:
        if command.narration and not self._has_scene:
            raise MessageError("there is nothing to narrate: start the agent with --scene")
        self.planner.configure(speaker=command.speaker, gestures=command.gestures, align=command.align)
        if command.narration is not None:
            self.narrating = command.narration
        if command.greet is not None:
            self.greeting = command.greet
        strategies = [] if command.stances is None else self.people.answer(command.stances)
        reply = self.configured(command.id)
        return Outcome([reply, *strategies], reply)

    def configured(self, id: Id | None = None) -> Configured:
        """The settings that hold now."""
        return Configured(
            id=id,
            stances=self.people.answered,
            gestures=self.planner.gestures,
            align=self.planner.align,
            speaker=self.planner.speaker,
            narration=self.narrating,
            greet=self.greeting,
        )

    def _not_found(self, name: str | None) -> str:
        names = list(self.people)
        known = ", ".join(names[:NAMES_LISTED]) + ", ..." * (len(names) > NAMES_LISTED) if names else "nobody"
        if name is None:
            return f"`subject` is needed unless exactly one person is tracked; the agent knows {known}"
        return f"nobody is called {name!r}; the agent knows {known}"


def _performed(planned: Gesture | Performance, preview: bool | None = False, problem: str | None = None) -> Outcome:
    """A performance's gestures are published on their own too, for subscribers that know only `gesture`."""
    published = [planned, *planned.gestures] if isinstance(planned, Performance) else [planned]
    return Outcome(() if preview else published, planned, problem=problem)
