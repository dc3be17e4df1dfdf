"""Keeps what people have taught between visits and runs, in the folder of `--people`."""

import hashlib
import logging
import re
import tempfile
import unicodedata
from collections.abc import Callable
from pathlib import Path
from weakref import WeakKeyDictionary

from agent.errors import MessageError, UserError
from agent.files import naming, write_whole
from agent.messages.control import Taught, Teach
from agent.messages.gestures import Reset
from agent.messages.wire import MAX_OUTPUT_BYTES, StoredLessons
from agent.motion.subject_names import is_anonymous, name_key
from agent.people import Person
from agent.session import Outcome, Session
from agent.streams.recording import Entry

log = logging.getLogger(__name__)

MAX_LESSONS_BYTES = MAX_OUTPUT_BYTES // 2  # far more than any lessons, and little enough for a recording


class LessonFolder:
    """Holds one file for each subject, however their name is spelled."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unusable: set[Path] = set()
        self._make_folder()

    def check_writable(self) -> None:
        self._make_folder()
        with naming(self._folder, "write"), tempfile.TemporaryFile(dir=self._folder, buffering=0) as probe:
            probe.write(b"\0")

    def load(self, subject: str) -> bytes | None:
        with naming(self._folder, "read"):
            path = self._path(subject)
            if path in self._unusable or not path.exists():
                return None
        try:
            with naming(path, "read"), path.open("rb") as file:
                return file.read(MAX_LESSONS_BYTES)
        except UserError:
            self._unusable.add(path)
            raise

    def save(self, subject: str, lessons: bytes) -> None:
        """A file that was set aside is kept under another name."""
        with naming(self._folder, "write"):
            path = self._path(subject)
            if path in self._unusable and path.exists():
                path.replace(path.with_suffix(f".{path.stat().st_mtime_ns}.old"))
        write_whole(path, lessons, 0o600)
        self._unusable.discard(path)

    def set_aside(self, subject: str) -> None:
        """Marks the subject's file as one that this run neither uses nor overwrites."""
        self._unusable.add(self._path(subject))

    def _make_folder(self) -> None:
        with naming(self._folder, "write"):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _path(self, subject: str) -> Path:
        """Version 0.2.0 named the file after the accents as they were sent, so that file is used if it is there."""
        path = self._path_of(name_key(subject))
        decomposed = self._path_of(unicodedata.normalize("NFD", name_key(subject)))
        return decomposed if decomposed.exists() and not path.exists() else path

    def _path_of(self, key: str) -> Path:
        """The name is readable, and safe on every file system whatever the key."""
        digest = hashlib.sha256(key.encode()).hexdigest()[:12]
        return self._folder / f"{re.sub('[^a-z0-9]+', '_', key)[:32]}-{digest}.lessons"


class LessonKeeper:
    """Stands before a session, and keeps each named person's lessons the same as their file."""

    def __init__(self, folder: Path, session: Session, handle: Callable[[Entry], Outcome]) -> None:
        """`handle` gives an entry to the session and to its recording."""
        self._folder = LessonFolder(folder)
        self._session, self._handle = session, handle
        self._in_file: WeakKeyDictionary[Person, bytes | None] = WeakKeyDictionary()  # when it was last read or written

    def handle(self, entry: Entry) -> Outcome:
        if isinstance(entry, Teach):
            try:
                self._prepare(entry)
            except UserError as error:
                return self._session.refuse(entry.id, MessageError(f"nothing was taught: {error}", "storage"))
        outcome = self._handle(entry)
        if isinstance(outcome.reply, Taught):
            try:
                self._save(self._session.people[outcome.reply.subject])
            except UserError as error:
                problem = MessageError(f"the lesson holds for now, but is not stored: {error}", "storage")
                outcome.reply = self._session.refuse(outcome.reply.id, problem).reply
        untaught = [outcome.newcomer] if outcome.newcomer else []
        if isinstance(entry, Reset):
            untaught = [person for person in self._in_file if self._lost_lessons(person)]
        for person in untaught:
            self._in_file[person] = None
            outcome.problem = self._recall(person) or outcome.problem
        return outcome

    def _lost_lessons(self, person: Person) -> bool:
        is_known = self._session.people.get(person.name) is person
        return is_known and not (person.subject.has_lessons or is_anonymous(person.name))

    def _prepare(self, teach: Teach) -> None:
        """Someone whose file was deleted meanwhile starts untaught, so that it is not written back."""
        person = self._session.people.find(teach.subject)
        if person and not is_anonymous(person.name):
            self._folder.check_writable()
            if problem := self._recall(person):
                log.warning("%s", problem)

    def _recall(self, person: Person) -> str | None:
        """Gives the person what their file holds now, if that has changed. Says why, if it cannot be used."""
        try:
            data = self._folder.load(person.name)
        except UserError as error:
            return str(error)
        if data == self._in_file.get(person):
            return None
        lessons = self._session.model.lessons().to_bytes() if data is None else data
        problem = self._handle(StoredLessons(person.name, lessons)).problem
        if problem:
            self._folder.set_aside(person.name)
        self._in_file[person] = None if problem else data
        return problem

    def _save(self, person: Person) -> None:
        if is_anonymous(person.name):
            log.info("%s may be anyone, so their lessons are not stored: give them a name of their own", person.name)
            return
        data = person.subject.save_lessons()
        self._folder.save(person.name, data)
        self._in_file[person] = data
