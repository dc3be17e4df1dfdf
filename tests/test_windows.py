"""Every command with Windows' default event loop, its 15.6 ms clock and a cp1252 console (see windows/)."""

import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import zmq

from agent.cli.main import COMMANDS
from tests.live.harness import WINDOW, Running, agent_process, connect, frames_of, free_endpoint
from tests.motion.takes import performer
from tests.streams.trackers import packets

NAME = "太郎"
TAKE = performer(150)
WINDOWS = os.environ | {
    "PYTHONPATH": os.pathsep.join([str(Path(__file__).with_name("windows")), str(Path(__file__).parent.parent)]),
    "PYTHONIOENCODING": "cp1252",
    "PYTHONUTF8": "0",
    "PYTHONWARNDEFAULTENCODING": "1",
}
REQUEST = json.dumps(WINDOW | {"text": f"{NAME}'s round window"}, ensure_ascii=False)
# Each command line, and what its output must hold. They run in order, in one process, to spare the start-ups.
OFFLINE = [
    (f"inspect {NAME}.bvh", f"subject {NAME}"),
    (f"frames {NAME}.bvh", NAME),
    (f"sense {NAME}.bvh", NAME),
    ("plan request.json", NAME),
    ("plan request.json --format bml", "<bml"),
    (f"bake Hello. --out {NAME}-clip.bvh", ""),
    ("diagnose seen.json", "{"),
    ("schema frame", "joints"),
    ("keys keys", ""),
    ("train gestures gestures.csv --out speakers", ""),
    (f"network --model speakers --speaker {NAME} --export speaker.bif", ""),
    ("evaluate gestures gestures.csv --folds 2", "technique"),
    ("train emotion labels.csv --out emotion", ""),
    ("evaluate emotion labels.csv --shuffles 0 --jobs 1", "%"),
]
LIVE = {"run", "play", "replay", "bridge", "demo", "say"}
IN_TURN = """
import sys
from agent.cli.main import main
for line in sys.argv[1:]:
    sys.argv[1:] = line.split()
    try:
        main()
    except SystemExit as end:
        print("=== exit", end.code or 0, flush=True)
"""


def python(*arguments, **options):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=WINDOWS, capture_output=True, encoding="utf-8", timeout=280, **options)


def test_the_imitation_has_the_faults_that_it_should():
    loop = "import asyncio\nasync def main(): asyncio.get_running_loop().add_reader(0, id)\nasyncio.run(main())"
    assert "not on Windows" in python("-c", loop).stderr
    assert "UnicodeEncodeError" in python("-c", f"print({NAME!a})").stderr
    assert python("-c", "import time; print(time.monotonic() * 64 % 1)").stdout.strip() == "0.0"


def test_no_command_is_left_out():
    offline = {"_".join(line.split()[: 1 + line.startswith(("train", "evaluate"))]) for line, _ in OFFLINE}
    assert set(COMMANDS) <= offline | LIVE


def test_the_commands_on_files(tmp_path):
    labels = ["file,subject,label"]
    for n in range(8):
        fast = n % 2
        take = performer(400 if fast else 200, seed=n).frames(slice(None, None, 1 + fast))
        (tmp_path / f"{NAME}{n or ''}.bvh").write_bytes(take.bvh())
        labels.append(f"{NAME}{n or ''}.bvh,{NAME}{n // 4},{'agitated' if fast else 'subdued'}")
    gestures = ["speaker,shape,technique", *[f"{NAME},box,shaping", f"{NAME},round2d,drawing"] * 10]
    files = {"labels.csv": labels, "gestures.csv": gestures, "request.json": [REQUEST]}
    for name, lines in (files | {"seen.json": ['{"technique": "drawing"}']}).items():
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    result = python("-c", IN_TURN, *(line for line, _ in OFFLINE), cwd=tmp_path)
    outcomes = re.findall(r"(.*?)=== exit (\d+)\n", result.stdout, re.DOTALL)
    assert [status for _, status in outcomes] == ["0"] * len(OFFLINE), result.stderr
    for (line, words), (output, _) in zip(OFFLINE, outcomes, strict=True):
        assert words in output, line


def test_inspect_gives_each_frame_of_a_fast_tracker_with_no_clock_a_time_of_its_own(free_port):
    port = free_port(socket.SOCK_DGRAM)
    url, pipes = f"vmc://127.0.0.1:{port}?subject={NAME}", {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    frames = packets.vmc(TAKE, style="script")
    with agent_process("inspect", url, "--seconds", 2, env=WINDOWS, encoding="utf-8", **pipes) as process:
        assert "listening" in process.stderr.readline()
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for datagrams in frames:
                time.sleep(1 / 120)
                for datagram in datagrams:
                    sender.sendto(datagram, ("127.0.0.1", port))
        report, errors = process.communicate(timeout=90)
    assert f"subject {NAME}" in report, errors
    assert "repeat the time" not in report


def test_run_with_its_page_a_bridge_and_then_its_replay(cli, tmp_path):
    recording = tmp_path / f"{NAME}.rec"
    with (
        Running("--record", recording, "--dashboard", 0, env=WINDOWS, encoding="utf-8") as run,
        socket.socket(type=socket.SOCK_DGRAM) as engine,
    ):
        run.send(frames_of(TAKE.rows(), NAME))
        assert run.until("emotion")["subject"] == NAME
        assert run.ask(json.loads(REQUEST))["type"] == "gesture"
        assert NAME in cli("say", f"{NAME} turns left.", "--requests", run.requests, env=WINDOWS).stdout
        page = next(found[0] for line in run.process.stderr if (found := re.search(r"http://\S+", line)))
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(page, timeout=90) as response:
            assert b"<html" in response.read()
        engine.bind(("127.0.0.1", 0))
        engine.settimeout(90)
        url = f"vmc://127.0.0.1:{engine.getsockname()[1]}"
        with agent_process("bridge", url, "--publish", run.publish, env=WINDOWS) as bridge:
            try:
                assert b"/VMC/Ext" in engine.recv(65535)
            finally:
                bridge.kill()
        run.until("status", lambda status: status["sources"][0]["frames"] == 150)
    assert NAME in cli("replay", recording, env=WINDOWS).stdout
    report = cli("inspect", recording, env=WINDOWS).stdout
    assert f"150 of {NAME}" in report
    assert "nothing looks wrong" in report


def test_play(cli, tmp_path):
    path, endpoint = tmp_path / f"{NAME}.bvh", free_endpoint()
    path.write_bytes(TAKE.frames(slice(30)).bvh())
    with connect(zmq.SUB, endpoint) as subscriber:
        subscriber.subscribe("")
        cli("play", path, "--to", endpoint, env=WINDOWS)
        assert NAME.encode() in subscriber.recv_multipart()[-1]


def test_demo():
    on_any_ports = "from agent import config; config.PUBLISH = config.REQUESTS = 'tcp://127.0.0.1:*'"
    result = python("-c", on_any_ports + IN_TURN, "demo --headless --seconds 1.5")
    assert "emotion" in result.stdout, result.stderr
    assert result.stdout.endswith("=== exit 0\n")
