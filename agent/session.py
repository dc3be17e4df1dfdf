"""Sensing joined to planning. It has no socket, clock, thread or global random state, so inputs fix outputs."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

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
from agent.planner.floor import Floor, check_time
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

    entry: Entry | None = None
    published: list[Output] = field(default_factory=list)
    reply: Output | None = None  # to a command, unless it waits for the voice
    late_replies: list[tuple[Command, Output]] = field(default_factory=list)  # to earlier commands that waited
    unpublished: list[Output] = field(default_factory=list)  # the changes of stance while stances are off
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
        self._outcome = Outcome()  # of the entry that is being applied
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
        check_time(now)
        self._now = max(self._now, now)
        return self.apply(_to_entry(entry), self._now)

    def apply(self, entry: Entry, now: float) -> Outcome:
        """As `handle`, for an entry that has been checked, on a clock that never runs backwards."""
        outcome = self._outcome = Outcome(entry)
        if isinstance(entry, Motion):
            outputs, outcome.newcomer = self.people.feed(entry)
            self._publish_sensed(outputs)
        elif isinstance(entry, StoredLessons):
            self._recall(entry)
        elif isinstance(entry, Teach):  # it is about the last seconds, so it cannot wait
            self._answer(entry, now)
        else:
            if isinstance(entry, (Tick, Sound)):
                self._pass_time(entry, now)
            else:
                self._waiting.append((entry, now))
            self._answer_waiting(entry, now)
        self._numbering.stamp(outcome.published)
        return outcome

    def tick(self, now: float) -> Outcome:
        """Lets time pass: utterances finish, queued ones begin, and people who are no longer seen leave."""
        return self.handle(Tick(now), now)

    def replay(self, moments: Iterable[Moment]) -> Iterator[tuple[Moment, Outcome]]:
        """Applies a recording's entries. Frames that cannot be sensed are passed over, as they were in the run."""
        for moment in moments:
            try:
                yield moment, self.apply(moment.entry, moment.elapsed_s)
            except MessageError:
                continue
            except Exception:
                log.exception("the frames at %.1f s could not be sensed", moment.elapsed_s)

    def refuse(self, id: Id | None, error: Exception) -> Outcome:
        self._numbering.stamp([reply := Error.of(id, error)])
        return Outcome(reply=reply)

    def _pass_time(self, entry: Tick | Sound, now: float) -> None:
        try:
            self.floor.advance(now)
            if isinstance(entry, Sound):
                self.floor.add_sound(entry, now)
            else:
                self._publish_sensed(self.people.tick(entry.now))
        except Exception:  # it may be the late work of some command, which must not end the agent either
            log.exception("the work that was due at %.1f s failed", now)
        self._take_events()

    def _answer_waiting(self, entry: Entry, now: float) -> None:
        """Answers commands in order. A marker, and all behind it, waits for speech that the voice is still making.

        A `cancel` or a `reset` cannot wait, so all that came before it is answered at once.
        """
        is_urgent = isinstance(entry, (Cancel, Reset)) or len(self._waiting) > MAX_WAITING
        while self._waiting:
            command, came = self._waiting[0]
            if isinstance(command, Marker) and self.floor.awaits_sound and not is_urgent and now < came + MARKER_WAIT_S:
                break
            self._waiting.popleft()
            self._answer(command, now)

    def _answer(self, command: Command, now: float) -> None:
        """Obeys a command. Whatever goes wrong, the client is told and the session goes on."""
        try:
            reply = self._obey(command, now)
        except Exception as error:
            reply = Error.of(command.id, error)
        self._take_events()
        if reply:
            self._reply(command, reply)

    def _take_events(self) -> None:
        published, replies = self.floor.take_events()
        self._outcome.published += published
        for command, reply in replies:
            self._reply(command, reply)

    def _reply(self, command: Command, reply: Output) -> None:
        if isinstance(reply, Error):
            self._numbering.stamp([reply])
        if command is self._outcome.entry:
            self._outcome.reply = reply
        else:
            self._outcome.late_replies.append((command, reply))

    def _publish(self, reply: Output) -> Output:
        self._take_events()
        self._outcome.published.append(reply)
        return reply

    def _publish_sensed(self, outputs: list[Output]) -> None:
        """Withholds each `strategy` while stances are off, since it then changes nothing."""
        for output in outputs:
            is_withheld = not self.people.answered and isinstance(output, Strategy)
            (self._outcome.unpublished if is_withheld else self._outcome.published).append(output)

    def _recall(self, lessons: StoredLessons) -> None:
        try:
            if person := self.people.get(lessons.subject):
                person.subject.load_lessons(lessons.data)
        except UserError as error:
            self._outcome.problem = f"what {lessons.subject} taught earlier is not used: {error}"

    def _obey(self, command: Command, now: float) -> Output | None:
        match command:
            case Request():
                return self.floor.request(command, self._addressee(command.subject), now)
            case Utterance():
                return self.floor.say(command, self._addressee(command.subject), now)
            case Perform():
                return self.floor.perform(command, now)
            case Cancel():
                return self.floor.cancel(command.id, now)
            case Reset():
                return self._reset(command, now)
            case Attend():
                return self._publish(Attending(id=command.id, state=command.state, subject=command.subject))
            case Teach():
                return self._publish(self._teach(command))
            case Marker():
                return self._publish(Marked(id=command.id, text=command.text))
            case Configure():
                return self._configure(command)

    def _addressee(self, name: str | None) -> User | None:
        """Gives whose emotion to answer, and notes a name that nobody has."""
        if person := self.people.find(name):
            return person.as_user(self.planner.align)
        if name:
            self._outcome.problem = f"a request got the neutral stance, because {self._not_found(name)}"
        return None

    def _reset(self, command: Reset, now: float) -> Output:
        found = self.people.find(command.subject) if command.subject else None
        self.floor.reset(command.conversation, found.name if found else command.subject, now)
        reply = self._publish(Done(id=command.id, subject=command.subject, conversation=command.conversation))
        for person in list(self.people.values()):
            if person is found or not (command.subject or command.conversation):
                stays = command.keep_taught or command.keep_visit
                outputs = person.restart(bool(command.keep_taught)) if stays else self.people.forget(person.name)
                self._publish_sensed(outputs)
        return reply

    def _teach(self, command: Teach) -> Taught:
        if not (person := self.people.find(command.subject)):
            raise MessageError(self._not_found(command.subject), "unknown")
        return Taught(id=command.id, subject=person.name, seconds=person.subject.teach(command.label, command.seconds))

    def _configure(self, command: Configure) -> Output:
        if command.narration and not self.has_scene:
            raise MessageError("there is nothing to narrate: start the agent with --scene")
        self.planner.configure(speaker=command.speaker, gestures=command.gestures, align=command.align)
        if command.narration is not None:
            self.narrating = command.narration
        if command.greet is not None:
            self.greeting = command.greet
        strategies = [] if command.stances is None else self.people.answer(command.stances)
        reply = self._publish(self.configured(command.id))
        self._outcome.published += strategies
        return reply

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
