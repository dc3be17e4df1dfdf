import csv
import tracemalloc

import pytest

from agent.config import Behaviour
from agent.messages.gestures import Cancel, Referent, Request
from agent.motion.skeleton import Motion
from agent.session import Session
from agent.streams.recording import Moment
from agent.study import write_tables
from tests.sensing.motions import rows_of

WINDOW = Request(id="w", referent=Referent(shape="round2d"))


def test_a_long_recording_takes_no_more_memory_than_a_short_one(tmp_path):
    session = Session(None, Behaviour())
    outcomes = session.handle(Motion("ada", rows_of(1))), session.handle(WINDOW)
    emotions, peaks = sum(message.type == "emotion" for message in outcomes[0].published), []
    for seconds in (20, 200):
        tracemalloc.start()
        write_tables(tmp_path, session, ((Moment(WINDOW, s, 1e9), each) for s in range(seconds) for each in outcomes))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert len((tmp_path / "emotions.csv").read_text().splitlines()) == 1 + 200 * emotions > 1000
    assert peaks[1] < 1.2 * peaks[0]


def test_a_cancel_marks_only_the_gesture_of_that_id_that_is_still_running(tmp_path):
    session = Session(None, Behaviour())
    moments = [Moment(WINDOW, 0.0, None), Moment(WINDOW, 60.0, None), Moment(Cancel(id="w"), 60.25, None)]
    write_tables(tmp_path, session, session.replay(moments))
    with (tmp_path / "gestures.csv").open() as file:
        assert [row["cancelled_s"] for row in csv.DictReader(file)] == ["", "60.25"]


def test_tables_that_are_interrupted_leave_the_earlier_ones(tmp_path):
    def interrupted():
        yield Moment(WINDOW, 0.0, None)
        raise KeyboardInterrupt

    session = Session(None, Behaviour())
    (tmp_path / "gestures.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_tables(tmp_path, session, session.replay(interrupted()))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
