import pytest

from agent.errors import UserError
from agent.messages.wire import to_json
from agent.motion.frames import to_frames
from agent.motion.skeleton import Motion
from agent.streams.files import read_motion
from tests.motion.takes import performer

TAKE = performer(5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_as_shells_save_them(tmp_path, encoding):
    text = "".join(to_json(frame).decode() + "\r\n" for frame in to_frames(Motion("Zoë", TAKE.rows())))
    (tmp_path / "a.jsonl").write_bytes(text.encode(encoding))
    (motion,) = read_motion(tmp_path / "a.jsonl")
    assert (motion.subject, motion.warnings) == ("Zoë", ())
    assert motion.rows == pytest.approx(TAKE.rows())
    assert "--fps, --mapping and --up do not apply" in read_motion(tmp_path / "a.jsonl", fps=30)[0].warnings[0]


def test_bvh_that_was_saved_as_txt(tmp_path):
    (tmp_path / "a.txt").write_bytes(TAKE.bvh())
    assert read_motion(tmp_path / "a.txt")[0].rows == pytest.approx(TAKE.rows(), abs=1e-4)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.c3d").open("wb") as file:
        file.truncate(2 << 30)
    with pytest.raises(UserError, match=r"a\.c3d is over the limit of 1 GB"):
        read_motion(tmp_path / "a.c3d")
