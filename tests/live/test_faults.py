"""What survives when a part fails."""

import asyncio
import os
import signal
import socket
import sys
import time
import urllib.request

import msgpack
import psutil
import pytest
import zmq

from agent.live import backlog as backlog_module
from agent.live import feed as feed_module
from agent.live.backlog import BLOCK, Backlog
from agent.live.feed import Feed
from agent.live.subjects import Names
from agent.motion.skeleton import Motion
from agent.streams.recording import Recording
from agent.streams.sources import Source
from tests.live.forked import Forked, ForkedProcess
from tests.live.harness import WINDOW, Running, connect, frames_of, free_endpoint, free_port
from tests.live.test_run import write_lines
from tests.sensing.motions import rows_of
from tests.streams.trackers.harness import until


def test_a_sender_and_a_subscriber_may_be_killed_and_restarted(tmp_path):
    take = write_lines(tmp_path / "take.jsonl", rows_of(20))
    with Forked(sender=False) as run:
        for _ in range(2):
            with ForkedProcess("play", take, "--to", run.source) as player:
                run.until("emotion", lambda emotion: emotion["tracking"] == "ok" and emotion["t"] > 0.6)
                player.kill()
            run.until("emotion", lambda emotion: emotion["tracking"] == "lost")
            run.subscriber.close()
            run.subscriber = connect(zmq.SUB, run.publish)
            run.subscriber.subscribe("")
            assert run.until("status")["subjects"][0]["tracking"] == "lost"


def test_a_deaf_subscriber_and_a_vanished_client_hold_up_no_one():
    with Forked() as run, zmq.Context.instance().socket(zmq.SUB) as deaf, connect(zmq.DEALER, run.requests) as busy:
        deaf.rcvhwm, deaf.rcvbuf, deaf.linger = 1, 1024, 0
        deaf.subscribe("")
        deaf.connect(run.publish)
        with connect(zmq.DEALER, run.requests) as vanishing:
            for _ in range(200):
                vanishing.send_json(WINDOW)
            vanishing.recv()
        for start in range(0, 15_000, 5000):  # more than the agent holds for one subscriber
            for n in range(start, start + 5000):
                busy.send(msgpack.packb(WINDOW | {"id": n}))
            assert [msgpack.unpackb(busy.recv())["id"] for _ in range(5000)] == list(range(start, start + 5000))
        run.stop()


def test_a_flood_is_counted_while_requests_and_a_quiet_subject_are_served():
    """Asking for an emotion at every frame of a sparse stream makes each frame many times dearer than it is to send.

    How many are shed depends on the computer, but each is either sensed or counted.
    """
    loud = rows_of(1000)
    loud[:, 0] *= 10
    loud, quiet = frames_of(loud, "loud"), frames_of(rows_of(2), "quiet")
    with Forked("--emotion-rate", 60) as run:
        for n, frame in enumerate(quiet):
            run.send([*loud[500 * n : 500 * (n + 1)], frame])
            assert run.ask(WINDOW)["gesture"]
        run.until("emotion", lambda emotion: emotion["subject"] == "loud" and emotion["t"] > 9999)
        status = run.until("status")
        served = {
            name: sum(m["type"] == "emotion" and m["subject"] == name and m["tracking"] == "ok" for m in run.heard)
            for name in ("loud", "quiet")
        }
        assert served["loud"] + status["dropped"] == pytest.approx(len(loud), rel=0.01)
        assert served["quiet"] > 0


async def test_the_backlog_serves_the_newest_and_takes_turns(monkeypatch):
    served = []
    backlog = Backlog(lambda motion, _: served.append((motion.subject, motion.rows[:, 0].tolist())))
    rows = rows_of(20)
    monkeypatch.setattr(backlog_module, "MAX_WAIT_S", -1)
    for name, row in [*(("loud", row) for row in rows), ("quiet", rows[0])]:
        backlog.add(Motion(name, row[None]), 0)
    await until(lambda: len(served) == 3)
    assert served == [("loud", [0]), ("loud", rows[-BLOCK:, 0].tolist()), ("quiet", [0])]
    assert backlog.dropped == len(rows) - BLOCK - 1


async def test_the_backlog_never_joins_the_frames_of_two_visits():
    served = []
    backlog = Backlog(lambda motion, _: served.append((motion.visit, len(motion.rows))))
    for visit, row in zip((0, 0, 0, 1, 1), rows_of(1), strict=False):
        backlog.add(Motion("user", row[None], visit=visit), time.perf_counter())
    await until(lambda: len(served) == 3)
    assert served == [(0, 1), (0, 2), (1, 2)]


async def test_a_source_that_crashes_is_started_again(monkeypatch):
    served, attempts = [], []

    async def listen(_, sink):
        attempts.append(sink.status(1).problem)
        sink.frame(Motion("user", rows_of(1)[:1]))
        raise ZeroDivisionError("a bug")

    monkeypatch.setattr(Source, "listen", listen)
    monkeypatch.setattr(feed_module, "RESTART_S", 0)
    task = asyncio.create_task(Feed(Source.parse("vmc://"), Names([]), Backlog(lambda *x: served.append(x))).run())
    await until(lambda: len(served) > 1)
    task.cancel()
    assert "a bug" in attempts[1]


@pytest.mark.parametrize("option", ["--publish", "--requests", "--source", "--dashboard"])
def test_a_port_in_use_is_named_and_leaves_no_recording(cli, option, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        options = dict.fromkeys(("--publish", "--requests", "--source")) | {
            option: {"--source": f"@tcp://127.0.0.1:{port}", "--dashboard": port}.get(option, f"tcp://127.0.0.1:{port}")
        }
        arguments = [word for name, value in options.items() for word in (name, value or free_endpoint())]
        (line,) = cli("run", *arguments, "--record", tmp_path / "run.rec", status=2).stderr.splitlines()
    assert str(port) in line
    assert not (tmp_path / "run.rec").exists()


def test_a_killed_page_comes_back_and_none_outlives_the_agent():
    def page_is_up():
        try:
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/", timeout=5).status == 200
        except OSError:
            return False

    port = free_port()
    with Forked("--dashboard", port) as run:
        run.until("status", lambda _: page_is_up())
        (page,) = psutil.Process(run.process.pid).children()
        page.kill()
        assert run.ask(WINDOW)["gesture"]
        run.until("status", lambda _: page_is_up())
        (again,) = psutil.Process(run.process.pid).children()
        run.stop()
    assert (again.pid != page.pid, again.is_running()) == (True, False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs to send Ctrl-C to another process")
def test_while_the_kernels_compile_it_speaks_says_so_and_ends_cleanly_on_ctrl_c(tmp_path, monkeypatch):
    monkeypatch.setattr(Running, "waits_for_sensing", False)
    with Running("--dashboard", 0, sender=False, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}) as run:
        (status,) = run.heard
        assert (status["ready"], "being compiled" in status["problems"][0]) == (False, True)
        assert run.ask({"type": "utterance", "text": "Turn left."})["gestures"]
        assert "ready" not in run.stop(signal.SIGINT)  # the page holds the log's pipe open too, until it has ended


needs_rlimit = pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs to limit another process")


@needs_rlimit
def test_a_full_disk_stops_the_recording_and_nothing_else(cli, tmp_path):
    resource, recording = pytest.importorskip("resource"), tmp_path / "run.rec"
    with Forked("--record", recording) as run:
        psutil.Process(run.process.pid).rlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
        run.send(frames_of(rows_of(20)))
        assert "recording" in run.until("status", lambda status: status["problems"])["problems"][0]
        assert run.ask(WINDOW)["gesture"]
        run.stop()
    assert '"emotion"' in cli("replay", recording).stdout


def test_a_recording_cut_anywhere_opens_up_to_its_last_whole_entry(tmp_path):
    recording, cut = tmp_path / "run.rec", tmp_path / "cut.rec"
    with Forked("--record", recording) as run:
        for frame in frames_of(rows_of(0.3)):
            run.send([frame])
            run.ask(WINDOW)
        run.until("emotion", lambda emotion: emotion["tracking"] == "lost")
        run.process.kill()
    whole, data = list(map(repr, Recording(recording))), recording.read_bytes()
    assert sum(entry.startswith("Request") for entry in whole) == 9
    counts = []
    for size in range(400, len(data), 37):
        cut.write_bytes(data[:size])
        entries = list(map(repr, Recording(cut)))
        assert entries == whole[: len(entries)]
        counts.append(len(entries))
    assert counts == sorted(counts)
    cut.write_bytes(data + bytes(4096))  # what a power cut leaves on some file systems
    assert list(map(repr, Recording(cut))) == whole


@needs_rlimit
def test_input_past_the_limits_is_refused_under_a_cap_on_memory():
    resource = pytest.importorskip("resource")
    deep = {"extents": [1, 1, 1]}
    for _ in range(100):
        deep = {"parts": [deep]}
    with Forked() as run:
        process = psutil.Process(run.process.pid)
        process.rlimit(resource.RLIMIT_AS, (process.memory_info().vms + (1 << 30),) * 2)
        for request in (
            WINDOW | {"text": "x" * 30_000_000},
            {"referent": {"idt": deep}},
            b"\x81\xa1x\xdd\xff\xff\xff\xff",
        ):
            assert run.ask(request)["type"] == "error"
        run.send([msgpack.packb({"t": 0, "layout": "coco17", "points": [[0, 0, 0]] * 20_000})])
        run.send(frames_of(rows_of(1)[:1], f"visitor {n}")[0] for n in range(520))
        status = run.until("status", lambda status: status["sources"][0]["frames"] == 520)
        assert (status["rejected"] >= 4, len(status["subjects"]) <= 500) == (True, True)
        assert run.ask(WINDOW)["gesture"]
