import errno
import hashlib
import shutil
import unicodedata

import pytest

from agent.config import Settings
from agent.live.lessons import LessonFolder
from agent.live.notices import Notices
from agent.live.recorded import RecordedSession
from agent.messages.control import Teach
from agent.messages.gestures import Reset
from agent.messages.wire import Tick
from agent.motion.skeleton import TIME, Motion
from agent.session import Session
from agent.streams.recording import Recording
from tests.sensing.motions import rows_of


class Run:
    def __init__(self, folder, **settings):
        self.notices, self.published, self._t = Notices(), [], 0
        self.live = RecordedSession(Settings(people=folder, **settings), None, self.notices)
        self.live.listeners.append(self.published.extend)
        self.live.begin()

    def is_taught(self, name="P01"):
        """Shows six more seconds of them, in two blocks since lessons are loaded after the first."""
        rows = rows_of(6)
        rows[:, TIME] += self._t
        self._t += 6
        for block in (rows[:1], rows[1:]):
            self.live.handle(Motion(name, block))
        return self.live.session.people[name].emotion.untaught is not None

    def teach(self, label="subdued"):
        return self.live.handle(Teach(label=label, seconds=4)).reply


def taught(folder, name="P01", **settings):
    run = Run(folder, **settings)
    assert not run.is_taught(name)
    assert run.teach().type == "taught"
    return run


def test_any_name_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    folder, names = LessonFolder(tmp_path / "people"), ["P01", "../P01", "P 01", "CON", "李" * 128]
    for name in names:
        folder.save(name, name.encode())
    assert [folder.load(name.lower()) for name in names] == [name.encode() for name in names]
    assert [path.name for path in tmp_path.iterdir()] == ["people"]


def test_lessons_are_found_in_the_next_run_however_the_name_is_spelled(tmp_path):
    taught(tmp_path, "Zoë")
    assert Run(tmp_path).is_taught(unicodedata.normalize("NFD", "ZOË"))
    assert not Run(tmp_path).is_taught("Zoe")


def test_a_file_that_the_last_release_named_after_decomposed_accents_is_found(tmp_path):
    digest = hashlib.sha256("zoe\u0308".encode()).hexdigest()[:12]
    (tmp_path / f"zoe_-{digest}.lessons").write_bytes(b"earlier")
    assert LessonFolder(tmp_path).load("Zo\u00eb") == b"earlier"


@pytest.mark.parametrize("reset", [Reset(), Reset(subject="p01"), Reset(subject="P01", keep_visit=True)])
def test_a_participant_stays_taught_through_a_reset(tmp_path, reset):
    run = taught(tmp_path)
    run.live.handle(reset)
    assert run.is_taught()
    assert run.teach("positive").seconds["subdued"] > 3
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("name", ["user", "camera-12ab34"])
def test_an_anonymous_visitor_is_taught_but_leaves_nothing_on_disk_or_to_the_next(tmp_path, name):
    run = taught(tmp_path, name)
    assert run.is_taught(name)
    assert not list(tmp_path.iterdir())
    run.live.handle(Tick(5.0))
    assert not run.is_taught(name)


@pytest.mark.parametrize("erased", ["file", "folder"])
def test_someone_who_was_erased_stays_erased_and_the_replay_agrees(tmp_path, erased):
    folder = tmp_path / "people"
    run = taught(folder, record=tmp_path / "run.rec")
    next(folder.iterdir()).unlink() if erased == "file" else shutil.rmtree(folder)
    run.is_taught()
    assert run.teach("positive").seconds["subdued"] == 0
    run.is_taught()
    run.live.close()
    later = Run(folder)
    assert later.is_taught()
    assert later.teach("positive").seconds["subdued"] == 0
    recording = Recording(tmp_path / "run.rec")
    steps = Session.of_recording(recording).replay(recording.moments())
    assert [message for _, outcome in steps for message in outcome.published] == run.published


def test_nothing_is_taught_while_the_folder_cannot_be_written(tmp_path):
    run = Run(tmp_path / "people")
    run.is_taught()
    (tmp_path / "people").rmdir()
    (tmp_path / "people").touch()
    reply = run.teach()
    assert (reply.type, reply.code) == ("error", "storage")
    assert "people" in reply.message
    assert not run.is_taught()


def test_a_lesson_that_does_not_fit_on_the_disk_is_an_error(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run = Run(tmp_path)
    run.is_taught()
    monkeypatch.setattr("os.fsync", fail)
    assert "not stored" in run.teach().message


@pytest.mark.parametrize("fault", ["damaged", "unreadable"])
def test_lessons_that_cannot_be_used_are_reported_and_outlive_new_ones(tmp_path, fault):
    LessonFolder(tmp_path).save("P01", b"damaged")
    (path,) = tmp_path.iterdir()
    if fault == "unreadable":
        path.unlink()
        path.mkdir()
    run = taught(tmp_path)
    assert len(run.notices.current()) == 1
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".lessons", ".old"]
