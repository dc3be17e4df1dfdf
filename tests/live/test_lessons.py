import pytest

from agent.config import Settings
from agent.live.journal import Journal
from agent.live.lessons import LessonFolder
from agent.live.notices import Notices
from agent.messages.control import Teach
from agent.motion.skeleton import Motion
from tests.sensing.motions import rows_of


def test_any_name_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    folder, names = LessonFolder(tmp_path / "people"), ["P01", "../P01", "P 01", "CON", "李" * 128]
    for name in names:
        folder.save(name, name.encode())
    assert [folder.load(name.lower()) for name in names] == [name.encode() for name in names]
    assert [path.name for path in tmp_path.iterdir()] == ["people"]


def test_lessons_that_were_set_aside_are_unused_but_never_lost(tmp_path):
    folder = LessonFolder(tmp_path)
    folder.save("P01", b"first")
    folder.set_aside("P01")
    assert (folder.load("P01"), LessonFolder(tmp_path).load("P01")) == (None, b"first")
    folder.save("P01", b"second")
    assert folder.load("P01") == b"second"
    assert [path.read_bytes() for path in tmp_path.glob("*.old")] == [b"first"]


@pytest.mark.parametrize("fault", ["damaged", "unreadable"])
def test_lessons_that_cannot_be_used_are_reported_and_outlive_new_ones(tmp_path, fault):
    LessonFolder(tmp_path).save("P01", b"damaged")
    (path,) = tmp_path.iterdir()
    if fault == "unreadable":
        path.unlink()
        path.mkdir()
    journal = Journal(Settings(people=tmp_path), None, notices := Notices())
    journal.handle(Motion("P01", rows_of(6)))
    assert len(notices.current()) == 1
    assert journal.handle(Teach(label="subdued", seconds=4)).reply.type == "taught"
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".lessons", ".old"]
