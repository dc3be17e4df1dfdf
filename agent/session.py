"""Sensing joined to planning. It has no socket, clock, thread or global random state, so inputs fix outputs."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, assert_never

import msgspec

from agent.config import Behaviour
from agent.errors import MessageError, UserError
from agent.messages.commands import Command, to_command
from agent.messages.control import Attend, Attending, Configure, Configured, Marked, Marker, Taught, Teach
from agent.messages.frame import Frame
from agent.messages.gestures import Cancel, Done, Perform, Request, Reset
from agent.messages.sensing import Strategy
from agent.messages.spelling import convert
from agent.messages.utterances import Utterance
from agent.messages.voicing import Sound
from agent.messages.wire import Error, Id, Numbering, Output, StoredLessons, Tick
from agent.motion.given import as_motion
from agent.motion.skeleton import Motion
from agent.people import People, Person
from agent.performer import rehearse
from agent.planner.base import BasePlanner
from agent.planner.floor import Floor
from agent.planner.scene import Scene
from agent.planner.stance import User
from agent.sensing.model import EmotionModel
from agent.streams.recording import Entry, Moment, Recording

log = logging.getLogger(__name__)

OPTIONS = ("emotion_rate", "speaker", "stances", "gestures", "align")
NAMES_LISTED = 5
MARKER_WAIT_S = 4.0  # for the voice at most, which is within a client's usual patience
MAX_WAITING = 10_000  # commands behind a marker


@dataclass(slots=True)
class Outcome:
    """What one entry caused."""

    published: Sequence[Output] = ()
    reply: Output | None = None  # to a command, unless it waits for the voice
    late_replies: Sequence[tuple[Command, Output]] = ()  # to earlier commands that waited
    unpublished: Sequence[Strategy] = ()  # the changes of stance that it would have made, were stances on
    newcomer: Person | None = None
    problem: str | None = None  # for `status` and the log


class Session:
    """The whole loop: frames and commands go in, and out come emotions, cues, stances and performances.

    `options` are those of `run`, such as `speaker` or `stances`. In a `voiced` session, utterances wait for the
    `Sound` of each phrase that `floor.next_phrase` asks for.
    """

    def __init__(
        self,
        model: Path | str | None = None,
        behaviour: Behaviour | None = None,
        seed: int = 0,
        scene: Scene | None = None,
        voiced: bool = False,
        **options: Any,
    ) -> None:
        if unknown := options.keys() - OPTIONS:
            raise UserError(f"there is no option {min(unknown)}: choose from {', '.join(OPTIONS)}")
        behaviour = convert(msgspec.structs.asdict(behaviour or Behaviour()) | options, Behaviour)
        self.model = EmotionModel.load(Path(model) if model else None)
        self.planner = BasePlanner(
            model, speaker=behaviour.speaker, gestures=behaviour.gestures, align=behaviour.align, seed=seed, scene=scene
        )
        self.floor = Floor(self.planner, voiced)
        choose = self.planner.stances.chooser(self.model.manifest.classes)
        self.people = People(self.model, behaviour.emotion_rate, choose, behaviour.stances)
        self.has_scene = self.narrating = scene is not None
        self.greeting = behaviour.greet
        self._waiting: deque[tuple[Command, float]] = deque()  # from a marker on, each with the time that it came
        self._numbering = Numbering()
        self._now = 0.0  # the latest that `handle` was given

    @classmethod
    def of_recording(cls, recording: Recording, model: Path | None = None) -> Self:
        """Builds the session that the recorded run began with, or the same with another `model`."""
        header = recording.header
        scene = convert(header.scene, Scene) if header.scene else None
        return cls(model or header.model, header.behaviour, header.seed, scene, header.voiced)

    def warm_up(self) -> None:
        """Loads or compiles all that sensing needs. It may run in another thread while commands are handled."""
        rehearse(self.model)

    def handle(self, entry: Entry | Frame | Mapping[str, Any] | str, now: float = 0.0) -> Outcome:
        """Takes motion, a frame or a command as a dict, or a text to say. `now` is seconds on the caller's clock.

        Every command gets one reply, now or among a later outcome's `late_replies`. What cannot be read as a command,
        and frames past the limit on subjects, raise `MessageError`.
        """
        self._now = max(self._now, now)
        return self.apply(_to_entry(entry), self._now)

    def apply(self, entry: Entry, now: float) -> Outcome:
        """As `handle`, for an entry that has been checked, on a clock that never runs backwards."""
        if isinstance(entry, Motion):
            outputs, newcomer = self.people.feed(entry)
            outcome = self._of_people(outputs)
            outcome.newcomer = newcomer
        elif isinstance(entry, StoredLessons):
            outcome = self._recall(entry)
        elif isinstance(entry, (Tick, Sound)):
            outcome = self._answer_waiting(self._pass_time(entry, now), entry, now)
        elif isinstance(entry, Teach) or not (self._waiting or isinstance(entry, Marker)):
            outcome = self._answer(entry, now)
        else:
            self._waiting.append((entry, now))
            outcome = self._answer_waiting(Outcome(), entry, now)
        return self._numbered(outcome)

    def tick(self, now: float) -> Outcome:
        """Lets time pass: utterances finish, queued ones begin, and people who are no longer seen leave."""
        return self.handle(Tick(now), now)

    def replay(self, moments: Iterable[Moment]) -> Iterator[tuple[Moment, Outcome]]:
        """Applies a recording's entries. Frames that cannot be sensed are passed over, as they were in the run."""
        for moment in moments:
            try:
                outcome = self.apply(moment.entry, moment.elapsed_s)
            except MessageError:
                continue
            except Exception:
                log.exception("the frames at %.1f s could not be sensed", moment.elapsed_s)
                continue
            yield moment, outcome

    def refuse(self, id: Id | None, error: Exception) -> Outcome:
        return self._numbered(Outcome(reply=Error.of(id, error)))

    def _pass_time(self, entry: Tick | Sound, now: float) -> Outcome:
        outcome = Outcome()
        try:
            self.floor.advance(now)
            if isinstance(entry, Sound):
                self.floor.add_sound(entry, now)
            else:
                outcome = self._of_people(self.people.tick(entry.now))
        except Exception:  # it may be the late work of some command, which must not end the agent either
            log.exception("the work that was due at %.1f s failed", now)
        return self._with_events(outcome, entry)

    def _answer_waiting(self, outcome: Outcome, entry: Entry, now: float) -> Outcome:
        """A marker keeps its place after speech that the voice is still making, and later commands keep theirs.

        A `cancel` or a `reset` cannot wait, so all that came before it is answered at once.
        """
        is_urgent = isinstance(entry, Cancel | Reset) or len(self._waiting) > MAX_WAITING
        published, late_replies = list(outcome.published), list(outcome.late_replies)
        while self._waiting:
            command, came = self._waiting[0]
            if isinstance(command, Marker) and self.floor.awaits_sound and not is_urgent and now < came + MARKER_WAIT_S:
                break
            self._waiting.popleft()
            answered = self._answer(command, now)
            published += answered.published
            late_replies += answered.late_replies
            outcome.unpublished = [*outcome.unpublished, *answered.unpublished]
            outcome.problem = answered.problem or outcome.problem
            if command is entry:
                outcome.reply = answered.reply
            elif answered.reply:
                late_replies.append((command, answered.reply))
        outcome.published, outcome.late_replies = published, late_replies
        return outcome

    def _answer(self, command: Command, now: float) -> Outcome:
        """Obeys a command. Whatever goes wrong, the client is told and the session goes on."""
        try:
            outcome = self._obey(command, now)
        except Exception as error:
            outcome = Outcome(reply=Error.of(command.id, error))
        return self._with_events(outcome, command)

    def _with_events(self, outcome: Outcome, entry: Entry) -> Outcome:
        published, replies = self.floor.take_events()
        outcome.published = [*published, *outcome.published]
        if replies:
            outcome.reply = next((reply for command, reply in replies if command is entry), outcome.reply)
            outcome.late_replies = [(command, reply) for command, reply in replies if command is not entry]
        return outcome

    def _of_people(self, outputs: list[Output], reply: Output | None = None) -> Outcome:
        """While stances are off, a `strategy` changes nothing, and so is not published."""
        if self.people.answered:
            return Outcome(outputs, reply)
        published = [output for output in outputs if not isinstance(output, Strategy)]
        return Outcome(published, reply, unpublished=[output for output in outputs if isinstance(output, Strategy)])

    def _numbered(self, outcome: Outcome) -> Outcome:
        self._numbering.stamp(outcome.published)
        if isinstance(outcome.reply, Error):
            self._numbering.stamp([outcome.reply])
        if outcome.late_replies:
            self._numbering.stamp(reply for _, reply in outcome.late_replies if isinstance(reply, Error))
        return outcome

    def _recall(self, lessons: StoredLessons) -> Outcome:
        try:
            if person := self.people.get(lessons.subject):
                person.subject.load_lessons(lessons.data)
        except UserError as error:
            return Outcome(problem=f"what {lessons.subject} taught earlier is not used: {error}")
        return Outcome()

    def _obey(self, command: Command, now: float) -> Outcome:
        match command:
            case Request():
                user, problem = self._addressee(command.subject)
                return Outcome(reply=self.floor.request(command, user, now), problem=problem)
            case Utterance():
                user, problem = self._addressee(command.subject)
                return Outcome(reply=self.floor.say(command, user, now), problem=problem)
            case Perform():
                return Outcome(reply=self.floor.perform(command, now))
            case Cancel():
                return Outcome(reply=self.floor.cancel(command.id, now))
            case Reset():
                return self._reset(command, now)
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
        """Gives whose emotion to answer, or else what is wrong with the name."""
        if person := self.people.find(name):
            return person.as_user(self.planner.align), None
        return None, f"a request got the neutral stance, because {self._not_found(name)}" if name else None

    def _reset(self, command: Reset, now: float) -> Outcome:
        found = self.people.find(command.subject) if command.subject else None
        self.floor.reset(command.conversation, found.name if found else command.subject, now)
        reply = Done(id=command.id, subject=command.subject, conversation=command.conversation)
        outputs: list[Output] = [reply]
        for person in list(self.people.values()):
            if person is found or not (command.subject or command.conversation):
                stays = command.keep_taught or command.keep_visit
                outputs += person.restart(bool(command.keep_taught)) if stays else self.people.forget(person.name)
        return self._of_people(outputs, reply)

    def _teach(self, command: Teach) -> Outcome:
        if not (person := self.people.find(command.subject)):
            raise MessageError(self._not_found(command.subject), "unknown")
        reply = Taught(id=command.id, subject=person.name, seconds=person.subject.teach(command.label, command.seconds))
        return Outcome([reply], reply)

    def _configure(self, command: Configure) -> Outcome:
        if command.narration and not self.has_scene:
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
        """Gives the settings that hold now."""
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
        known = ", ".join(names[:NAMES_LISTED]) or "nobody"
        if len(names) > NAMES_LISTED:
            known += ", ..."
        if name is None:
            return f"`subject` is needed unless exactly one person is tracked; the agent knows {known}"
        return f"nobody is called {name!r}; the agent knows {known}"


def _to_entry(given: object) -> Entry:
    """Checks and converts what an embedder gives. Of the messages that need no `type`, only a frame has a `t`."""
    if isinstance(given, (Motion, Tick, Sound, StoredLessons)):
        return given
    is_frame = isinstance(given, Mapping) and ("t" in given or given.get("type") == "frame")
    return as_motion(given) if is_frame or isinstance(given, Frame) else to_command(given)
