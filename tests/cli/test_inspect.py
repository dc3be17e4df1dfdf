"""The commands `frames` and `inspect`."""

import json
import os
import socket
import threading
from pathlib import Path

import msgpack
import numpy as np
import pytest

from agent.errors import UserError
from agent.motion.frames import decode_frame
from agent.streams.capture import read_capture
from agent.streams.survey import Survey
from tests.motion.takes import Z_UP, assert_same_motion, performer
from tests.streams.trackers import packets

TAKE = performer(30)
CAPTURES = Path(__file__).parent.parent / "released/captures"


def test_frames_prints_each_usable_frame_at_the_rate_given(cli, tmp_path):
    path = tmp_path / "wave.bvh"
    path.write_bytes(TAKE.scaled(100).bvh()[:-100])
    result = cli("frames", path, "--fps", 25)
    lines = result.stdout.splitlines()
    assert {key: json.loads(lines[5])[key] for key in ("type", "subject", "t")} == {
        "type": "frame",
        "subject": "wave",
        "t": 0.2,
    }
    assert_same_motion(np.concatenate([decode_frame(line.encode()).rows for line in lines]), TAKE.rows()[:-1])
    assert "left out 1 frame" in result.stderr


def test_inspect_says_how_a_file_was_read(cli, tmp_path):
    path = tmp_path / "wave.bvh"
    path.write_bytes(TAKE.scaled(1000).rotated(Z_UP).bvh())
    report = " ".join(cli("inspect", path).stdout.split())
    for fact in ("60 fps", "millimetres (arm 0.55 m)", "up axis: +Z", "left_elbow <- LeftElbow", "nothing looks wrong"):
        assert fact in report


def test_inspect_gives_likely_reasons_for_silence(cli, free_port, tmp_path):
    port = free_port(socket.SOCK_DGRAM)
    report = cli("inspect", f"xsens://127.0.0.1:{port}", "--seconds", 0.1, "--capture", tmp_path / "none").stdout
    for words in ("nothing arrived", "Network Streamer", f"xsens://0.0.0.0:{port}", "firewall"):
        assert words in report
    assert not (tmp_path / "none").exists()


def test_inspect_reports_on_a_live_source_and_saves_its_packets(cli, free_port, tmp_path):
    port, done, capture = free_port(socket.SOCK_DGRAM), threading.Event(), tmp_path / "packets"
    datagrams = [b"rubbish", *(data for [data] in packets.rokoko(TAKE.mirrored(), names=["Ada\x1b[2J"]))]

    def send():
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            while not done.wait(0.05):
                for datagram in datagrams:
                    sender.sendto(datagram, ("127.0.0.1", port))

    threading.Thread(target=send).start()
    try:
        report = cli("inspect", f"rokoko://:{port}", "--seconds", 1, "--capture", capture).stdout
    finally:
        done.set()
    for words in ("subject Ada?[2J", "jitter", "left_elbow     <- leftLowerArm", "is mirrored", "not a Rokoko packet"):
        assert words in report
    with capture.open("rb") as file:
        header, *entries = msgpack.Unpacker(file)
    assert header["version"] == 1
    assert os.name == "nt" or capture.stat().st_mode & 0o077 == 0
    assert {data for _, data in entries} == set(datagrams)
    assert "left_elbow     <- leftLowerArm" in cli("inspect", capture).stdout
    assert "choose a new file" in cli("inspect", f"rokoko://:{port}", "--capture", capture, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["vnc://:1"], "unknown source"),
        (["a.bvh", "--capture", "b"], "give a URL"),
        (["vmc://:1", "--fps", 30], "for files"),
    ],
)
def test_inspect_refuses_what_cannot_work(cli, arguments, words):
    assert words in cli("inspect", *arguments, status=2).stderr


@pytest.mark.parametrize(("name", "head"), [("vmc", True), ("xsens", True), ("frames", False)])
def test_captures_of_the_first_release_give_the_motion_that_was_sent(name, head):
    source, captured = read_capture(CAPTURES / f"{name}.msgpack")
    survey = Survey(source)
    survey.replay(captured)
    [heard] = survey.subjects.values()
    assert (survey.packets, survey.rejected) == (6, {})
    assert_same_motion(np.concatenate([frame.rows for frame in heard.frames]), TAKE.rows()[:6], head=head)


def test_a_capture_is_read_up_to_a_cut_and_a_damaged_or_newer_one_is_refused(tmp_path):
    data, path = (CAPTURES / "xsens.msgpack").read_bytes(), tmp_path / "packets"
    path.write_bytes(data[:-9])
    assert len(list(read_capture(path)[1])) == 5
    for damaged in (data + b"\xc1", data + b"\x01", data.replace(b"version\x01", b"version\x02")):
        path.write_bytes(damaged)
        with pytest.raises(UserError, match="damaged"):
            list(read_capture(path)[1])
