import csv
from functools import partial

import pytest

from agent.config import Behaviour
from agent.messages.gestures import Cancel, Referent, Request
from agent.messages.utterances import TimedText, Utterance
from agent.motion.skeleton import Motion
from agent.session import Session
from agent.streams.recording import Moment
from agent.study import write_tables
from tests.memory import peak_bytes
from tests.sensing.motions import rows_of

WINDOW = Request(id="w", referent=Referent(shape="round2d"))


def test_a_long_recording_takes_no_more_memory_than_a_short_one(tmp_path):
    session = Session(None, Behaviour())
    outcomes = session.handle(Motion("ada", rows_of(1))), session.handle(WINDOW)
    emotions = sum(message.type == "emotion" for message in outcomes[0].published)

    def write(seconds):
        write_tables(tmp_path, session, ((Moment(WINDOW, s, 1e9), each) for s in range(seconds) for each in outcomes))

    short, long = (peak_bytes(partial(write, seconds)) for seconds in (300, 3300))
    assert len((tmp_path / "emotions.csv").read_text().splitlines()) == 1 + 3300 * emotions > 11_000
    assert long < short + 1_000_000  # a peak varies by some 300 kB with the tests that ran before


def test_each_utterance_has_a_row_with_what_was_heard_and_each_cue_has_one(tmp_path):
    words = [TimedText(word, n, n + 0.5) for n, word in enumerate(["Go", "past", "the", "gate."])]
    entries = [
        (1.0, Motion("ada", rows_of(2))),
        (2.0, Utterance(id="a", text="Go past the gate.", words=words)),
        (3.7, Utterance(id="b", text="=It is 5. ", more=True)),
        (3.8, Utterance(id="b", text="Yes.")),
        (30.0, Utterance(id="c", text="Cut short.")),
    ]
    session = Session(None, Behaviour())
    write_tables(tmp_path, session, session.replay(Moment(entry, now, None) for now, entry in entries))
    with (tmp_path / "utterances.csv").open() as file:
        rows = [[row[name] for name in ("elapsed_s", "text", "finished_s", "heard")] for row in csv.DictReader(file)]
    assert rows == [
        ["2.0", "Go past the gate.", "3.7", "Go past"],
        ["3.7", "'=It is 5. Yes.", "30.0", "'=It is 5. Yes."],
        ["30.0", "Cut short.", "", ""],
    ]
    with (tmp_path / "cues.csv").open() as file:
        assert [(row["subject"], row["name"]) for row in csv.DictReader(file)][:1] == [("ada", "arrived")]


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


def test_an_utterance_that_is_stopped_before_its_first_word_has_no_time_for_it(tmp_path):
    entries = [(now, Utterance(text="Go.", words=[TimedText("Go", 1, 1.5)])) for now in (0.0, 0.5, 5.0)]
    session = Session(None, Behaviour())
    write_tables(tmp_path, session, session.replay(Moment(entry, now, None) for now, entry in entries))
    with (tmp_path / "utterances.csv").open() as file:
        assert [row["first_word_s"] for row in csv.DictReader(file)] == ["", "1.5", "6.0"]
