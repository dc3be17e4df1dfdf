"""The live process over real sockets, as its users drive it."""

import itertools
import json
import os
import signal
import sys
import time

import msgpack
import numpy as np
import pytest
import zmq
import zmq.auth

from agent.messages.gestures import MAX_TEXT
from agent.messages.wire import to_json
from agent.motion.frames import to_frames
from agent.motion.skeleton import Motion
from tests.live.forked import Forked, ForkedProcess
from tests.live.harness import PATIENCE_S, WINDOW, connect, frames_of, free_endpoint
from tests.sensing.motions import rows_of


def write_lines(path, rows, subject="user"):
    path.write_bytes(b"\n".join(map(to_json, to_frames(Motion(subject, rows)))))
    return path


def endless(rows, subject):
    """The frames again and again, with a time that goes on."""
    while True:
        yield from frames_of(rows, subject)
        rows = rows.copy()
        rows[:, 0] += rows[-1, 0] - 2 * rows[0, 0] + rows[1, 0]


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_real_clip_gives_segments_and_emotions_while_it_plays_and_a_request_gets_a_gesture(corpus):
    clip = corpus / "bvh/AnBh_ft_nr_anger_11350-12160.bvh"
    with Forked(sender=False) as run, ForkedProcess("play", clip, "--to", run.source) as player:
        assert run.until("emotion")["t"] < 1
        assert run.until("segment")["subject"] == clip.stem
        reply = run.ask(WINDOW)
        assert player.poll() is None
        assert (reply["gesture"], reply["subject"], sum(reply["emotion"].values())) == (
            True,
            clip.stem,
            pytest.approx(1),
        )
        assert run.until("gesture") == reply
        assert run.until("emotion", lambda emotion: emotion["tracking"] == "lost")["label"] is None
        player.communicate()
    assert player.returncode == 0


def test_sense_equals_run_and_replay_equals_both(cli, tmp_path):
    rows, recording = rows_of(30), tmp_path / "run.rec"
    with Forked("--record", recording) as run:
        run.show(rows[:600])
        for conversation in "abab":
            run.ask(WINDOW | {"mode": "sample", "conversation": conversation})
        run.ask(WINDOW | {"preview": True})
        run.ask({"type": "perform", "id": "w"})
        for piece, more in (("Go past the rou", True), ("nd window, and then", True), (" turn left.", False)):
            run.ask({"type": "utterance", "id": "u", "text": piece, "more": more, "mode": "sample"})
        run.ask({"type": "cancel", "id": "u"})
        run.show(rows[600:])
        run.until("emotion", lambda emotion: emotion["tracking"] == "lost")
        run.ask({"type": "reset"})
        run.ask({"type": "marker", "text": "end"})
        run.until("marker")
        run.stop()
    *sensed, last = lines(cli("sense", write_lines(tmp_path / "take.jsonl", rows)))
    assert [message for message in run.heard if message["type"] in ("emotion", "segment", "cue")][
        : len(sensed)
    ] == sensed
    assert (last["type"], last["t"], last["tracking"]) == ("emotion", rows[-1, 0], "ok")
    assert lines(cli("replay", recording)) == [message for message in run.heard if message["type"] != "status"]
    assert lines(cli("sense", recording))[: len(sensed)] == sensed
    kept = recording.read_bytes()
    endpoints = ["--publish", free_endpoint(), "--requests", free_endpoint(), "--source", free_endpoint()]
    assert "exists" in cli("run", "--record", recording, *endpoints, status=2).stderr
    assert recording.read_bytes() == kept


def test_the_longest_utterance_is_answered_in_its_turn(cli, tmp_path):
    text = ("Go past the round window, push the big door and turn left. " * 80)[:MAX_TEXT]
    commands = [{"type": "utterance", "id": "long", "text": text, "mode": "sample"}, {"type": "cancel", "id": "long"}]
    commands += [WINDOW | {"mode": "sample"}, {"type": "utterance", "text": text + "!"}]
    with Forked("--record", tmp_path / "run.rec") as run, connect(zmq.DEALER, run.requests) as client:
        for command in commands:
            client.send_json(command)
        run.send(frames_of(rows_of(1)))
        replies = [client.recv_json() for _ in commands]
        run.until("gesture", lambda gesture: gesture["id"] == "w")
        run.stop()
    performance, *others = [reply for reply in replies if reply["type"] != "error"]
    assert (len(performance["words"]), [reply["type"] for reply in others]) == (
        len(text.split()),
        ["cancel", "gesture"],
    )
    replayed = lines(cli("replay", tmp_path / "run.rec"))
    for kind in ("performance", "gesture", "cancel"):
        assert [m for m in replayed if m["type"] == kind] == [m for m in run.heard if m["type"] == kind]


def test_bad_frames_are_counted_and_bad_requests_answered():
    junk = [
        b"",
        b"\xc1",
        b"{",
        msgpack.packb([1]),
        b"\x91" * 100_000,
        b"[" * 100_000,
        b" " * 300_000,
        b"\xdf\xff\xff\xff\xff",
    ]
    junk += [b'{"x":' * 40_000, b"\x81\xa1x" * 80_000, b'{"t": "soon"}', b'{"t": 1, "joints": {"head": [1]}}']
    with Forked() as run:
        run.send([*junk, *frames_of(rows_of(1))])
        assert run.ask(rb'{"type": "marker", "text": "To Infinity \ud83d"}', json.loads)["code"] == "malformed"
        assert {run.ask(payload)["type"] for payload in junk if payload[:1] > b"\x7f" and payload[0] < 0xE0} == {
            "error"
        }
        for payload in (b"", b"{", b" " * 300_000, b'{"x":' * 40_000):
            run.requester.send(payload)
            assert json.loads(run.requester.recv())["type"] == "error"
        error = run.ask({"id": 7, "referent": {"shape": "blob"}})
        assert (error["id"], error["code"], "round2d" in error["message"]) == (7, "invalid", True)
        run.requester.send_json(WINDOW)
        assert run.requester.recv_json()["gesture"]
        status = run.until("status", lambda status: status["sources"][0]["frames"] == 30)
        assert status["sources"][0]["rejected"] == len(junk)
        assert [subject["subject"] for subject in status["subjects"]] == ["user"]
        run.stop(signal.SIGINT)


def test_two_sources_never_merge_their_people():
    second = free_endpoint()
    with Forked("--source", f"@{second}") as run, connect(zmq.XPUB, second) as other:
        other.recv()
        for one, two in zip(frames_of(rows_of(2, 1)), frames_of(rows_of(2, 2)), strict=True):
            run.send([one])
            other.send_multipart([b"frame", two])
        status = run.until("status", lambda status: sum(source["frames"] for source in status["sources"]) == 120)
        assert sorted(subject["subject"] for subject in status["subjects"]) == ["user", "user-2"]
        assert status["rejected"] == 0


def test_skeletons_go_out_only_while_someone_asks_for_them():
    with Forked() as run:
        run.send(frames_of(rows_of(1)))
        run.until("status", lambda status: status["subjects"])
        assert "skeleton" not in {message["type"] for message in run.heard}
        run.subscriber.subscribe("skeleton")
        rows = rows_of(2)
        for frame in itertools.cycle(frames_of(rows)):  # until the agent has noticed the subscription
            run.send([frame])
            time.sleep(0.05)
            run.catch_up()
            if skeletons := [message["frame"] for message in run.heard if message["type"] == "skeleton"]:
                break
    (row,) = rows[rows[:, 0] == skeletons[0]["t"]]
    assert skeletons[0]["joints"]["head"] == pytest.approx(row[7:10])


def test_a_visitor_is_greeted_and_status_and_the_log_say_why_they_get_no_label_and_whom_nobody_knows():
    rows = rows_of(40)
    rows[:, 3:28:3] = 0
    with Forked("--greet") as run:
        run.ask(WINDOW | {"subject": "P\x1b[2J7", "preview": True})
        frames, greeted, status = endless(rows, "flat"), False, None
        while not (greeted and status):
            run.send([next(frames)])
            time.sleep(0.01)
            run.catch_up()
            greeted = any(m["type"] == "performance" and m["id"].startswith("greeting") for m in run.heard)
            troubled = (m for m in run.heard if m["type"] == "status" and any(s["problem"] for s in m["subjects"]))
            status = next(troubled, None)
        log = run.stop()
    problem = status["subjects"][0]["problem"]
    assert (f"flat: {problem}" in status["problems"], problem in log) == (True, True)
    assert ("nobody is called" in log, "\x1b" in log) == (True, False)


def test_curve_keys_admit_their_holders_and_no_one_else(cli, tmp_path):
    for name in ("ours", "theirs"):
        cli("keys", tmp_path / name)
    assert "already holds" in cli("keys", tmp_path / "ours", status=2).stderr
    publish, requests, source = free_endpoint(), free_endpoint(), free_endpoint()
    keyed = {"env": os.environ | {"GESTURE_AGENT_KEYS": str(tmp_path / "ours")}}

    def client(keys):
        peer = zmq.Context.instance().socket(zmq.DEALER)
        peer.linger = 0
        if keys:
            peer.curve_publickey, peer.curve_secretkey = zmq.auth.load_certificate(
                tmp_path / keys / "client.key_secret"
            )
            peer.curve_serverkey = zmq.auth.load_certificate(tmp_path / "ours/server.key")[0]
        peer.connect(requests)
        peer.send_json(WINDOW)
        return peer

    take = write_lines(tmp_path / "take.jsonl", rows_of(3))
    with (
        ForkedProcess("run", "--source", source, "--publish", publish, "--requests", requests, **keyed) as run,
        ForkedProcess("play", take, "--loop", "--to", source, **keyed) as player,
        client(None) as keyless,
        client("theirs") as stranger,
        client("ours") as friend,
    ):
        try:
            while friend.poll(120_000) and not friend.recv_json()["emotion"]:  # until the frames get through too
                friend.send_json(WINDOW)
            friend.send_json(WINDOW)
            assert friend.poll(10_000)
            assert not keyless.poll(300)
            assert not stranger.poll(0)
        finally:
            run.terminate()
            player.terminate()
        run.communicate(), player.communicate()
    assert (run.returncode, player.returncode) == (0, 0) or sys.platform == "win32"


@pytest.mark.skipif(sys.platform == "win32", reason="needs to send Ctrl-C to another process")
def test_the_headless_demo_shows_everything_and_says_that_it_is_synthetic():
    seen = set()
    with ForkedProcess("demo", "--headless", "--seconds", PATIENCE_S) as demo:
        while demo.poll() is None and not seen >= {"emotion", "segment", "gesture"}:
            time.sleep(0.05)
            seen = {line.partition(" ")[0] for line in demo.printed()[0].splitlines()}
        demo.send_signal(signal.SIGINT)
        printed, log = demo.communicate()
    assert all("synthetic" in line or line.startswith(("gesture", "performance")) for line in printed.splitlines())
    assert (seen >= {"emotion", "segment", "gesture"}, demo.returncode, "Traceback" in log) == (True, 0, False)


def test_the_demo_plays_a_file_and_stops_on_time(cli, tmp_path):
    take = write_lines(tmp_path / "take.jsonl", rows_of(1), "visitor")
    assert "visitor at" in cli("demo", take, "--headless", "--seconds", 1.5).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "--source", "smoke://signals"], "unknown source"),
        (["run", "--speaker", "nobody"], "average"),
        (["run", "--emotion-rate", "0"], "emotion rate"),
        (["run", "--subjects", "3/2"], "no shard"),
        (["run", "--mqtt", "mqtt://me:hunter2@127.0.0.1:1"], "GESTURE_AGENT_MQTT_PASSWORD"),
        (["run", "--voice-model", "no/such/folder"], "no name of a Piper voice"),
        (["run", "--frobnicate"], "No such option"),
        (["sense", "missing.bvh"], "missing.bvh"),
        (["replay", __file__], "not a recording"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(cli, arguments, cause):
    if arguments[0] == "run":
        arguments = [*arguments, "--publish", "tcp://127.0.0.1:*", "--requests", "tcp://127.0.0.1:*"]
    (line,) = cli(*arguments, status=2).stderr.splitlines()
    assert cause in line
    assert "hunter2" not in line


def test_sense_keeps_files_apart_skips_bad_lines_and_refuses_a_single_pose(cli, tmp_path):
    first, second = (write_lines(tmp_path / f"{n}.jsonl", rows_of(2)) for n in "ab")
    second.write_bytes(b"oops\n\n" + second.read_bytes())
    result = cli("sense", first, second)
    finals = np.array([message["evidence_s"] for message in lines(result) if message["type"] == "emotion"])
    assert finals[: len(finals) // 2].tolist() == finals[len(finals) // 2 :].tolist()
    assert "skipped 1 lines that are not frames (line 1" in result.stderr
    assert "too short" in cli("sense", write_lines(first, rows_of(1)[:1]), status=2).stderr
