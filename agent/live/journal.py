"""The session as the live process drives it: on the clock, recorded, and with people's lessons kept."""

import secrets
import time
from collections.abc import Generator

import msgspec

from agent import models
from agent.config import Settings
from agent.errors import UserError
from agent.live.lessons import LessonFolder
from agent.live.notices import Notices
from agent.messages.control import Taught
from agent.messages.gestures import Reset
from agent.messages.utterances import Utterance
from agent.messages.wire import StoredLessons
from agent.planner.scene import Scene
from agent.session import Outcome, Session
from agent.streams.recording import FORMAT_VERSION, Entry, Header, Recorder


class Journal:
    """Every input of the session goes through here, so that a recording holds them all."""

    def __init__(self, settings: Settings, scene: Scene | None, notices: Notices) -> None:
        self.seed = secrets.randbits(32)
        self.session = Session(settings.model, settings.behaviour, self.seed, scene)
        self.recorder: Recorder | None = None
        self._settings, self._scene, self._notices = settings, scene, notices
        self._lessons = LessonFolder(settings.people) if settings.people else None
        self._began = time.perf_counter()

    def begin(self) -> None:
        """Start the clock and the recording."""
        self._began = time.perf_counter()
        if path := self._settings.record:
            folder = self._settings.model
            header = Header(
                FORMAT_VERSION,
                self._settings.behaviour,
                self.seed,
                str(folder.resolve()) if folder else None,
                models.fingerprint(folder),
                msgspec.to_builtins(self._scene),
            )
            self.recorder = Recorder(path, header)

    def close(self) -> None:
        if self.recorder:
            self.recorder.close()

    def handle(self, entry: Entry) -> Outcome:
        elapsed_s = self._record(entry)
        if self._lessons and isinstance(entry, Reset) and not entry.keep_taught:
            if entry.subject:
                self._lessons.set_aside(entry.subject)
            elif not entry.conversation:
                for name in self.session.people:
                    self._lessons.set_aside(name)
        outcome = self.session.handle(entry, elapsed_s)
        if outcome.problem:
            self._notices.add(outcome.problem)
        if self._lessons:
            try:
                self._keep_lessons(self._lessons, outcome)
            except UserError as error:
                self._notices.add(str(error))
        return outcome

    def saying(self, utterance: Utterance) -> Generator[None, None, Outcome]:
        outcome = yield from self.session.saying(utterance, self._record(utterance))
        if outcome.problem:
            self._notices.add(outcome.problem)
        return outcome

    def _record(self, entry: Entry) -> float:
        """Gives the entry's time."""
        elapsed_s = time.perf_counter() - self._began
        if self.recorder:
            self.recorder.write(entry, elapsed_s)
        return elapsed_s

    def _keep_lessons(self, folder: LessonFolder, outcome: Outcome) -> None:
        if isinstance(outcome.reply, Taught):
            name = outcome.reply.subject
            folder.save(name, self.session.people[name].subject.save_lessons())
        elif outcome.newcomer:
            name = outcome.newcomer.name
            data = folder.load(name)
            if data is not None and self.handle(StoredLessons(name, data)).problem:
                folder.set_aside(name)
