import json

import numpy as np

from agent.config import Settings
from agent.live.notices import Notices
from agent.live.recorded import RecordedSession
from agent.messages.control import Teach
from agent.messages.gestures import Reset
from agent.messages.wire import Tick, to_json
from agent.motion.frames import to_frames
from agent.motion.skeleton import TIME, Motion, positions
from tests.sensing.motions import rows_of


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_recording_is_sensed_as_it_is_replayed(cli, tmp_path):
    """It has a lesson, a new body under the same name, a pause that `t` does not show, and a reset."""
    run = RecordedSession(Settings(record=tmp_path / "run.rec", emotion_rate=2), None, Notices())
    first, *others = (Motion("ada", rows, visit=min(n, 1)) for n, rows in enumerate(np.split(rows_of(24), 4)))
    run.begin()
    for entry in (first, Teach(label="subdued", seconds=4), others[0], Tick(5.0), others[1], Reset(), others[2]):
        run.handle(entry)
    run.close()
    *sensed, last = lines(cli("sense", tmp_path / "run.rec"))
    replayed = lines(cli("replay", tmp_path / "run.rec"))
    assert sensed == [message for message in replayed if message["type"] in ("cue", "segment", "emotion")]
    assert [message["name"] for message in sensed if message["type"] == "cue"].count("arrived") == 4
    assert last["evidence_s"] < 6.1


def test_a_passing_fault_is_named_on_one_log_line_whatever_the_subject_is_called(cli, tmp_path):
    rows = rows_of(8)
    positions(rows)[rows[:, TIME] < 4, :, 2] = 0
    path = tmp_path / "take.jsonl"
    path.write_bytes(b"\n".join(map(to_json, to_frames(Motion("ada\nready", rows)))))
    [warning] = cli("sense", path).stderr.splitlines()
    assert "ada\\nready gets no label: the body is flat" in warning
