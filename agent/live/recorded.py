"""The session as the live process drives it: on the clock, recorded, and with its outputs delivered."""

import secrets
import time
from collections.abc import Callable, Sequence

import msgspec

from agent import models
from agent.config import Settings
from agent.live import unprompted
from agent.live.lessons import LessonKeeper
from agent.live.notices import Notices
from agent.messages.commands import Command
from agent.messages.gestures import Cancel, Perform, Request
from agent.messages.utterances import Utterance
from agent.messages.wire import Output, Tick
from agent.planner.scene import Scene, narrate
from agent.session import Outcome, Session
from agent.streams.recording import FORMAT_VERSION, Entry, Header, Recorder

Respond = Callable[[Output], None]


class RecordedSession:
    """Every input of the session goes through `handle`, so that a recording holds them all."""

    def __init__(self, settings: Settings, scene: Scene | None, notices: Notices) -> None:
        self._seed = secrets.randbits(32)
        self.session = Session(settings.model, settings.behaviour, self._seed, scene, settings.speaks)
        self.recorder: Recorder | None = None
        self.listeners: list[Callable[[Sequence[Output]], None]] = []  # each gets what every entry has published
        self._memory = unprompted.Memory(narrate(scene, self._seed) if scene else iter(()))
        self._settings = settings
        self._scene = scene
        self._notices = notices
        self._handle: Callable[[Entry], Outcome] = self._record_and_handle
        if settings.people:
            self._handle = LessonKeeper(settings.people, self.session, self._record_and_handle).handle
        self._unanswered: dict[int, Respond] = {}  # by the identity of a command, which the session holds meanwhile
        self._began = time.perf_counter()

    @property
    def now(self) -> float:
        """The session's clock."""
        return time.perf_counter() - self._began

    def begin(self) -> None:
        """Starts the clock and the recording."""
        self._began = time.perf_counter()
        if path := self._settings.record:
            folder = self._settings.model
            header = Header(
                FORMAT_VERSION,
                self._settings.behaviour,
                self._seed,
                str(folder.resolve()) if folder else None,
                models.fingerprint(folder),
                msgspec.to_builtins(self._scene),
                self._settings.speaks,
            )
            self.recorder = Recorder(path, header)
            self.handle(Tick(0.0))  # so that the recording has the wall clock from its start

    def close(self) -> None:
        if self.recorder:
            self.recorder.close()

    def ask(self, command: Command, respond: Respond) -> None:
        """Handles a client's command. `respond` gets the reply, at once or when the voice has said it."""
        if isinstance(command, (Request, Utterance, Perform)):
            for cancel in unprompted.stop(self._memory, self.session, self.now):
                self.handle(cancel)
            self._memory.note_client(self.now)
        self.handle(command, respond)

    def tick(self, running_s: float) -> None:
        """Lets time pass, and has the agent say whatever is due of its own accord."""
        self.handle(Tick(running_s))
        commands, line = unprompted.decide(self._memory, self.session, self.now)
        for command in commands:
            self.handle(command)
        if line:
            self._memory.note_line(line, self.now)

    def handle(self, entry: Entry, respond: Respond | None = None) -> Outcome:
        outcome = self._handle(entry)
        replies = [(self._unanswered.pop(id(command), None), reply) for command, reply in outcome.late_replies]
        if outcome.reply:  # replies keep the order of their commands, but a `cancel` goes before what it has stopped
            replies.insert(0 if isinstance(entry, Cancel) else len(replies), (respond, outcome.reply))
        elif respond:
            self._unanswered[id(entry)] = respond
        for send, reply in replies:
            if send:
                send(reply)
        for listener in self.listeners:
            listener(outcome.published)
        self._memory.note_published(outcome.published, self.now)
        if outcome.problem:
            self._notices.add(outcome.problem)
        return outcome

    def _record_and_handle(self, entry: Entry) -> Outcome:
        now = self.now
        if self.recorder:
            self.recorder.write(entry, now)
        return self.session.apply(entry, now)
