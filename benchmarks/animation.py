"""Poses, the engines' formats, the bridges and the client."""

import contextlib
import itertools
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import msgpack
import numpy as np
import pybvh
import zmq
from msgspec.structs import replace
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder

from agent.animation.animator import Animator
from agent.animation.bvh import motion_lines
from agent.animation.export import export
from agent.animation.handshapes import Handshapes
from agent.animation.poses import FPS
from agent.animation.vmc import VmcEncoder
from agent.body import rig
from agent.body.avatar import parse_avatar
from agent.body.proportions import STANDARD
from agent.dashboard import clips
from agent.messages.gestures import MAX_TEXT, Gesture, Request
from agent.messages.utterances import Performance
from agent.messages.wire import Output, pack, to_json
from agent.planner.planner import Planner
from agent.planner.scene import load_scene
from agent.planner.scene import requests as landmark_requests
from agent.streams.client import Client
from agent.streams.zeromq import Socket, open_socket
from benchmarks.timing import Result, python, race
from tests.animation.samples import playing
from tests.body.avatars import BUILDS, vrm

FRAME = "one frame at 60 Hz", 1 / 60
RELAY = """
import socket, sys, zmq
agent = zmq.Context().socket(zmq.SUB); agent.connect(sys.argv[2]); agent.subscribe("gesture")
engine = socket.create_connection(("127.0.0.1", int(sys.argv[1].split(":")[2].split("?")[0])))
while True: engine.sendall(agent.recv_multipart()[1].hex().encode() + b"\\n")
"""


def narration(count: int) -> tuple[list[Request], list[Gesture]]:
    landmarks, planner = itertools.islice(itertools.cycle(landmark_requests(load_scene(None))), count), Planner()
    requests = [replace(request, mode="sample", evidence={"gesture": True}) for request in landmarks]
    return requests, [planner.plan(request) for request in requests]


def longest_performance() -> Performance:
    text = "Turn left at the tall tower, and go past the round window. It is huge! No, the first door is behind you. "
    return Planner().say((text * 100)[:MAX_TEXT])


def median_s(action: Callable[[Gesture], object], gestures: list[Gesture]) -> float:
    return statistics.median(race(*(lambda gesture=gesture: action(gesture) for gesture in gestures), rounds=1))


@contextlib.contextmanager
def publisher() -> Iterator[tuple[Socket, str]]:
    with open_socket(zmq.XPUB, "tcp://127.0.0.1:*", bind=True) as agent:
        yield agent, agent.getsockopt_string(zmq.LAST_ENDPOINT)


@contextlib.contextmanager
def process(*args: str) -> Iterator["subprocess.Popen[str]"]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, *args], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    ) as child:
        try:
            yield child
        finally:
            child.kill()


def with_python_osc(pose: np.ndarray) -> bytes:
    bundle = OscBundleBuilder(IMMEDIATELY)
    for i in rig.BONES:
        message = OscMessageBuilder("/VMC/Ext/Bone/Pos")
        for argument in (rig.NAMES[i], *STANDARD.offsets[i].tolist(), *pose[i].tolist()):
            message.add_arg(argument)
        bundle.add_content(message.build())
    return bundle.build().dgram


def poses(gestures: list[Gesture]) -> Iterator[Result]:
    avatar, clock = vrm(**BUILDS["big-handed"]), itertools.count(step=10)
    for name, body in (("an avatar", parse_avatar(avatar).body), ("the standard body", STANDARD)):
        animator = Animator(Handshapes(), body)

        def animate(gesture: Gesture, animator: Animator = animator) -> None:
            now = next(clock)
            animator.follow(gesture, now)
            animator.prepare(now + 5)

        yield Result(f"Animate a gesture on {name}, median", median_s(animate, gestures[:100]), *FRAME)
    speaking, encoder = playing(longest_performance()), VmcEncoder()
    frame = speaking.frames(np.array([1.0]))
    ours, theirs = race(lambda: encoder.packets(frame, 0), lambda: with_python_osc(frame.rotations[0]), rounds=200)
    yield Result("Encode a VMC frame, while speaking", ours, "python-osc, encoding the bones only", theirs)


def performances() -> Iterator[Result]:
    performance, fresh = longest_performance(), [Animator(Handshapes()) for _ in range(10)]
    taken, shown = race(
        lambda: fresh.pop().follow(performance, 0), lambda: to_json(clips.clip(playing(performance), 0))
    )
    yield Result("Take in the longest performance", taken, *FRAME)
    yield Result("The page's first clip of the longest performance", shown, "playing that clip", clips.AHEAD_S)


def formats(gestures: list[Gesture], folder: Path) -> Iterator[Result]:
    for format in ("murml", "bml"):
        lines = list(export(gestures, format))
        ours, theirs = race(
            lambda format=format: list(export(gestures, format)),
            lambda lines=lines: [ElementTree.tostring(ElementTree.fromstring(line)) for line in lines],
        )
        yield Result(
            f"{format.upper()}, per gesture", ours / len(lines), "floor: parse and print it", theirs / len(lines)
        )
    path = folder / "take.bvh"
    [ours] = race(lambda: path.write_text("".join(export(gestures[:100], "bvh"))), rounds=3)
    take = pybvh.read_bvh_file(path)
    yield Result("Animate 100 gestures into a BVH file", ours, "playing it", take.frame_count * take.frame_time)
    path.write_text("".join(export(gestures[:1], "bvh")))
    take = pybvh.read_bvh_file(path)
    posed = playing(gestures[0]).frames(np.arange(take.frame_count) / FPS)
    ours, theirs = race(lambda: path.write_text(motion_lines(posed)), lambda: take.write(path), rounds=30)
    yield Result("Write one gesture's poses as BVH", ours, "pybvh", theirs)


def commands(requests: list[Request], folder: Path) -> Iterator[Result]:
    for some in (requests[:1], requests):
        path = folder / "requests.jsonl"
        path.write_bytes(b"\n".join(map(to_json, some)))
        names = ("json", "murml", "bml", "bvh")
        floor, *times = race(*(python("-m", "agent", "plan", path, "--format", name) for name in names), rounds=2)
        for name, ours in zip(names[1:], times, strict=True):
            yield Result(f"`plan --format {name}` of {len(some)}", ours, "floor: `--format json`", floor)
    ours, floor = race(python("-m", "agent", "schema"), python("-m", "agent", "--help"), rounds=3)
    yield Result("`schema`", ours, "floor: `--help`", floor)


def bml_delay_s(gestures: list[Gesture], *command: str) -> float:
    with publisher() as (agent, endpoint), socket.create_server(("127.0.0.1", 0)) as realizer:
        url = f"bml://127.0.0.1:{realizer.getsockname()[1]}?feedback=127.0.0.1"
        with process(*(word.format(url=url, endpoint=endpoint) for word in command)), realizer.accept()[0] as link:
            agent.recv()
            time.sleep(0.3)
            lines = link.makefile("rb")
            return median_s(lambda g: (agent.send_multipart([b"gesture", pack(g)]), lines.readline()), gestures)


def vmc_gaps_s(arriving: Callable[[int], list[Output]]) -> list[float]:
    """The time between frames, with the messages that `arriving` gives for each frame's number."""
    with publisher() as (agent, endpoint), socket.socket(type=socket.SOCK_DGRAM) as avatar:
        avatar.bind(("127.0.0.1", 0))
        with process("-m", "agent", "bridge", f"vmc://127.0.0.1:{avatar.getsockname()[1]}", "--publish", endpoint):
            arrivals: list[float] = []
            while len(arrivals) < 300:
                if b"/VMC/Ext/T" in avatar.recv(2048):
                    arrivals.append(time.perf_counter())
                    for message in arriving(len(arrivals)):
                        agent.send_multipart([message.type.encode(), pack(message)])
    return np.diff(arrivals[10:]).tolist()


def client(gesture: Gesture) -> Result:
    count, reply, referent = 500, pack(gesture), {"shape": "round2d"}
    with open_socket(zmq.REP, "tcp://127.0.0.1:*", bind=True) as agent:
        endpoint = agent.getsockopt_string(zmq.LAST_ENDPOINT)
        echo = threading.Thread(target=lambda: [agent.recv() and agent.send(reply) for _ in range(10 * count)])
        echo.start()
        with Client(requests=endpoint) as ours, open_socket(zmq.REQ, endpoint) as bare:
            times = race(
                lambda: [ours.request(referent) for _ in range(count)],
                lambda: [
                    (bare.send(msgpack.packb({"referent": referent})), msgpack.unpackb(bare.recv()))
                    for _ in range(count)
                ],
            )
        echo.join()
    return Result("`Client.request` to an echo", times[0] / count, "floor: bare pyzmq and msgpack", times[1] / count)


def measure() -> Iterator[Result]:
    requests, gestures = narration(200)
    yield from poses(gestures)
    yield from performances()
    with tempfile.TemporaryDirectory() as folder:
        yield from formats(gestures, Path(folder))
        yield from commands(requests[:100], Path(folder))
    ours = bml_delay_s(gestures, "-m", "agent", "bridge", "{url}", "--publish", "{endpoint}")
    floor = bml_delay_s(gestures, "-c", RELAY, "{url}", "{endpoint}")
    yield Result("`bridge bml://`: published to received, median", ours, "floor: a bare pyzmq to TCP relay", floor)
    gaps = vmc_gaps_s(lambda frame: [] if frame % 10 else [gestures[frame // 10]])
    yield Result("`bridge vmc://`: time between frames, p99", float(np.percentile(gaps, 99)), *FRAME)
    longest = longest_performance()
    gaps = vmc_gaps_s(lambda frame: [longest, *longest.gestures] if frame == 30 else [])
    yield Result("`bridge vmc://`: longest time between frames, in the longest performance", max(gaps), *FRAME)
    yield client(gestures[0])
