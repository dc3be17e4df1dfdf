"""What the agent says by itself, and what it says of trouble."""

import time

from tests.live.harness import WINDOW, Running, frames_of
from tests.sensing.motions import rows_of


def said(run, occasion):
    return run.until("performance", lambda performance: performance["id"].startswith(occasion))


def test_a_visitor_is_greeted_once_and_taken_leave_of():
    with Running("--greet") as run:
        for frame in frames_of(rows_of(2), "visitor"):
            run.send([frame])
            time.sleep(1 / 30)
        greeting, farewell = said(run, "greeting"), said(run, "farewell")
    assert greeting["subject"] == "visitor"
    assert [performance["gestures"][0]["name"] for performance in (greeting, farewell)] == ["wave", "wave"]
    assert [message for message in run.heard if message["type"] == "performance"] == [greeting, farewell]


def test_narration_stops_when_it_is_paused_and_gives_way_to_a_client():
    with Running("--scene", "town") as run:
        first = said(run, "narration")
        assert run.ask({"type": "configure", "narration": False})["narration"] is False
        assert run.until("cancel")["id"] == first["id"]
        run.until("status"), run.until("status", lambda status: status["narration"] is False)
        assert sum(message["type"] == "performance" for message in run.heard) == 1
        run.ask({"type": "configure", "narration": True})
        second = said(run, "narration")
        run.ask(WINDOW)
        assert run.until("cancel")["id"] == second["id"]
        assert run.until("gesture")["id"] == "w"


def test_status_and_the_log_say_why_a_label_is_withheld_and_whom_nobody_knows():
    rows = rows_of(8)
    rows[:, 3:28:3] = 0
    with Running() as run:
        run.ask(WINDOW | {"subject": "P\x1b[2J7"})
        for frame in frames_of(rows[:180], "flat"):
            run.send([frame])
            time.sleep(0.01)
        status = run.until("status", lambda status: status["subjects"] and status["subjects"][0]["problem"])
        log = run.stop()
    problem = status["subjects"][0]["problem"]
    assert (f"flat: {problem}" in status["problems"], problem in log) == (True, True)
    assert ("nobody is called" in log, "\x1b" in log) == (True, False)
