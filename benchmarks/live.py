"""The live process through each transport: latency, start-up, capacity and memory."""

import importlib.util
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import msgpack
import numpy as np
import paho.mqtt.client as paho
import psutil
import zmq

from agent.messages.gestures import MAX_TEXT
from agent.motion.skeleton import Motion
from agent.sensor import Sensor
from agent.streams.zeromq import free_endpoint
from benchmarks.timing import Result, python, race
from tests.live.harness import Running, connect, frames_of, mosquitto
from tests.motion.takes import performer
from tests.sensing.motions import rows_of
from tests.streams.test_mqtt import peer
from tests.streams.trackers import packets

# The fastest plain way to serve two sockets in Python. Like the agent, it reads every frame and answers one in six.
ECHO = """
import sys, msgpack, zmq
source, publish, requests = sys.argv[1:]
sub, pub, router = map(zmq.Context().socket, (zmq.SUB, zmq.PUB, zmq.ROUTER))
sub.connect(source), sub.subscribe(""), pub.bind(publish), router.bind(requests)
poller = zmq.Poller()
poller.register(sub, zmq.POLLIN), poller.register(router, zmq.POLLIN)
while True:
    for ready, _ in poller.poll():
        *head, payload = ready.recv_multipart()
        message = msgpack.unpackb(payload)
        if head[0] != b"frame":
            (pub if ready is sub else router).send_multipart([*head, msgpack.packb(message)])
"""
BARE = "blocking pyzmq + msgpack echo"
FPS = 60
PAUSE_S = 0.002  # between messages over MQTT, in which both processes go idle
SHAPES = ("round2d", "round3d", "longish", "box", "flat", "pointed", "arch", "U", "L", "cylinder")
CLAUSES = (
    *("Go past the round window,", "then turn left at the church.", "It has a tall tower,", "and a huge wooden door."),
    *("I would not push it,", "because it opens outwards.", "There are three steps,", "so mind how you go up."),
)


def measure() -> Iterator[Result]:
    yield from latency()
    yield from clauses()
    yield longest_utterance()
    yield from turns()
    yield from start_up()
    yield from capacity()
    yield from trackers()
    if program := shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin"):
        yield from mqtt(program)
        yield from mqtt_capacity(program)


def timed(send: Callable[[], object], receive: Callable[[], object], pause_s: float = PAUSE_S) -> float:
    time.sleep(pause_s)
    start = time.perf_counter()
    send()
    receive()
    return time.perf_counter() - start


def caused(rows: np.ndarray) -> list[set[str]]:
    """The types of message that each frame gives rise to."""
    sensor = Sensor()
    return [{message.type for message in sensor.feed(Motion("user", row))} for row in rows[:, None]]


def compare(what: str, ours: list[float], peer: str, theirs: list[float]) -> Iterator[Result]:
    for name, share in (("median", 0.5), ("p99", 0.99)):
        yield Result(f"{what}, {name}", np.quantile(ours, share), peer, np.quantile(theirs, share))


def hear_only(run: Running, topic: str) -> None:
    run.subscriber.subscribe(topic)
    run.subscriber.unsubscribe("")
    time.sleep(0.5)
    while run.subscriber.poll(0):
        run.subscriber.recv()


def latency(seconds: int = 60) -> Iterator[Result]:
    """The agent and the echo each get 60 frames a second and a new request every 50 ms, in turn."""
    rows, rng = rows_of(seconds, seed=7, fps=FPS), np.random.default_rng(0)
    source, publish, requests = free_endpoint(), free_endpoint(), free_endpoint()
    times: dict[str, list[float]] = defaultdict(list)
    with (
        Running() as run,
        subprocess.Popen([sys.executable, "-c", ECHO, source, publish, requests]) as echo,
        connect(zmq.XPUB, f"@{source}") as sender,
        connect(zmq.SUB, publish) as subscriber,
        connect(zmq.REQ, requests) as requester,
    ):
        subscriber.subscribe("")
        sender.recv()
        hear_only(run, "emotion")
        rivals = {"ours": (run.sender, run.subscriber, run.requester), "echo": (sender, subscriber, requester)}
        for n, (frame, types) in enumerate(zip(frames_of(rows), caused(rows), strict=True)):
            due, pause_s = "emotion" in types, 1 / FPS / 4
            parts = [b"due" if due else b"frame", frame]
            referent = {
                "shape": SHAPES[rng.integers(10)],
                "extents": rng.uniform(1, 9, 3).tolist(),
                "position": rng.normal(0, 5, 3).tolist(),
            }
            request = msgpack.packb({"id": n, "text": f"thing {n}", "referent": referent})
            for name, (frames, emotions, asker) in rivals.items():
                waited = timed(
                    partial(frames.send_multipart, parts), emotions.recv_multipart if due else tuple, pause_s
                )
                times[f"frame {name}"] += [waited] * due
                if n % 3:
                    time.sleep(pause_s)
                else:
                    times[f"request {name}"].append(timed(partial(asker.send, request), asker.recv, pause_s))
        ours_mb, echo_mb = (psutil.Process(process.pid).memory_info().rss / 1e6 for process in (run.process, echo))
        echo.kill()
    yield from compare("Frame sent to `emotion` received", times["frame ours"], BARE, times["frame echo"])
    yield from compare("Request to reply, frames flowing", times["request ours"], BARE, times["request echo"])
    yield Result("Resident memory with one person", ours_mb, f"floor: {BARE}", echo_mb, "MB")


def clauses() -> Iterator[Result]:
    """From sending the piece of a stream that completes a clause, and the first letters of the next."""
    for options, topic, what, budget_s in (
        ((), "gesture", "Streamed clause to its first `gesture`, median", 0.005),
        (("--voice",), "speech", "Streamed clause to its first sound, with the silence before it, median", 0.5),
    ):
        if options and not importlib.util.find_spec("piper"):
            continue
        with Running(*options) as run:
            hear_only(run, topic)
            times = []
            for n, clause in enumerate(3 * CLAUSES):
                time.sleep(0.05)
                start = time.perf_counter()
                run.requester.send(
                    msgpack.packb({"type": "utterance", "id": n, "text": f"{clause} And ", "more": True})
                )
                if run.subscriber.poll(2000 if options else 200):
                    first = msgpack.unpackb(run.subscriber.recv_multipart()[1])
                    times.append(time.perf_counter() - start + first.get("start", 0))
                run.requester.recv()
                run.ask({"type": "cancel", "id": n})
                while run.subscriber.poll(20):
                    run.subscriber.recv()
        yield Result(what, np.median(times), "budget", budget_s)


def turns() -> Iterator[Result]:
    """With the voice, on texts whose first clause is the same."""
    if not importlib.util.find_spec("piper"):
        return
    long = " ".join(100 * CLAUSES)[:4000]
    times: dict[str, list[float]] = defaultdict(list)
    with Running("--voice") as run, connect(zmq.DEALER, run.requests) as client:
        for n in range(9):
            for name, text in (("short", CLAUSES[0]), ("long", long)):
                id, began = f"{name}-{n}", time.perf_counter()
                client.send_json({"type": "utterance", "id": id, "text": text})
                speech = run.until("speech", lambda speech, id=id: speech["id"] == id)
                times[name].append(time.perf_counter() - began + speech["start"])
                performance = run.until("performance")
                last_word = time.perf_counter() + performance["words"][-1]["end"]
                if name == "long":
                    time.sleep(0.1)
                    run.catch_up()
                    began = time.perf_counter()
                    client.send_json({"type": "cancel", "id": id})
                run.until("finished", lambda finished, id=id: finished["id"] == id)
                times["cancel" if name == "long" else "finished"].append(
                    time.perf_counter() - (began if name == "long" else last_word)
                )
                time.sleep(0.5)
    yield Result("`cancel` to `finished` while the voice synthesises, worst of 9", max(times["cancel"]), "budget", 0.02)
    yield Result("The last word to `finished`, worst of 9", max(times["finished"]), "budget", 0.3)
    first_sounds = np.median(times["long"]), "a text of one clause", np.median(times["short"])
    yield Result("First sound of 4,000 characters, with the silence before it, median", *first_sounds)


def longest_utterance() -> Result:
    """Frames that each cause an `emotion` go back to back, from the sending of the text until it is all published."""
    frames, waits = iter(frames_of(rows_of(600, fps=10))), []
    with Running() as run:
        hear_only(run, "emotion")
        for seed in range(9):
            text = " ".join(np.random.default_rng(seed).choice(CLAUSES, 200))[:MAX_TEXT]
            run.requester.send(msgpack.packb({"type": "utterance", "text": text}))
            times, after = [], 5
            while after := after - bool(run.requester.poll(0)):
                times.append(timed(lambda: run.send([next(frames)]), run.subscriber.recv_multipart, 0.0005))
            run.requester.recv()
            waits.append(max(times))
    return Result(
        "The longest wait of a frame during the longest utterance, median of 9", np.median(waits), "a frame", 1 / 30
    )


def start_up() -> Iterator[Result]:
    def start() -> None:
        with Running(sender=False) as run:
            assert run.heard[0]["seq"] <= 2

    ours, theirs = race(start, python("-c", "import sklearn.svm, pgmpy.models"))
    yield Result(
        "`run` to first `status`, kernels cached", ours, "importing scikit-learn's svm and pgmpy's models", theirs
    )

    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        run = Running(env=os.environ | {"NUMBA_CACHE_DIR": cache})
        try:
            run.ask({"type": "utterance", "text": CLAUSES[0]})
            yield Result(
                "First start, with no cached kernels, to a `performance`", time.perf_counter() - began, "aim", 2
            )
            run.sender.recv()
            run.show(rows_of(0.5))
            yield Result("First start, with no cached kernels, to an `emotion`", time.perf_counter() - began, "aim", 8)
        finally:
            run.__exit__()


def capacity() -> Iterator[Result]:
    for people in (100, 250, 400):
        with Running() as run:
            yield from load(run, run.send, people, "")


def load(
    run: Running, send: Callable[[list[bytes]], object], people: int, how: str, seconds: int = 20
) -> Iterator[Result]:
    """All people's frames are sent in one burst, by this process, which takes its share of the cores.

    The p99 is of every `emotion` of the run, from the start of its frame's burst to its receipt.
    """
    count = FPS * seconds
    takes = [[msgpack.unpackb(frame) for frame in frames_of(rows_of(seconds + 5, seed, FPS))] for seed in range(10)]
    bursts = [
        [
            msgpack.packb(takes[p % 10][n + 7 * (p // 10)] | {"subject": f"p{p}", "t": n / FPS})
            for p in range(people)
            if n >= p % FPS  # they arrive over the first second
        ]
        for n in range(count)
    ]
    hear_only(run, "emotion")
    process, start = psutil.Process(run.process.pid), time.perf_counter()
    before = sum(process.cpu_times()[:2])
    sent, received = [], []
    for n, frames in enumerate(bursts):
        sent.append(time.perf_counter())
        send(frames)
        while (left_s := start + (n + 1) / FPS - time.perf_counter()) > 0 or run.subscriber.poll(0):
            if run.subscriber.poll(max(1000 * left_s, 1)):
                received.append((run.subscriber.recv_multipart()[1], time.perf_counter()))
    elapsed_s = time.perf_counter() - start
    share = (sum(process.cpu_times()[:2]) - before) / elapsed_s
    run.subscriber.subscribe("status")
    last = run.until("status", lambda status: any(source["state"] == "stalled" for source in status["sources"]))
    lost = sum(map(len, bursts)) - sum(source["frames"] for source in last["sources"]) + last["dropped"]
    waits = [at - sent[round(FPS * msgpack.unpackb(payload)["t"])] for payload, at in received]
    what = f"{people} people at {count / elapsed_s:.0f} fps{how}"
    notes = f"{lost} frames dropped, {100 * share:.0f}% of a core, {process.memory_info().rss / 1e6:.0f} MB"
    yield Result(f"{what}, p99 from frame to `emotion` ({notes})", np.quantile(waits, 0.99), "budget", 0.03)


def trackers() -> Iterator[Result]:
    """The protocols that need no handshake. benchmarks/trackers.py times every decoder on its own."""
    take = performer(1200)
    for protocol, scheme in (
        ("xsens", "xsens"),
        ("rokoko", "rokoko"),
        ("mocopi", "mocopi"),
        ("vmc", "vmc"),
        ("axis", "axis+udp"),
    ):
        address = ("127.0.0.1", int(free_endpoint().rpartition(":")[2]))
        with (
            Running("--source", f"{scheme}://{address[0]}:{address[1]}") as run,
            socket.socket(type=socket.SOCK_DGRAM) as sender,
        ):
            times, start = [], time.perf_counter()
            for n, datagrams in enumerate(getattr(packets, protocol)(take)[:300]):
                time.sleep(max(0, start + n / 60 - time.perf_counter()))
                sent = time.perf_counter()
                for datagram in datagrams:
                    sender.sendto(datagram, address)
                while run.subscriber.poll(12):
                    if run.subscriber.recv_multipart()[0] == b"emotion":
                        times.append(time.perf_counter() - sent)
                        break
            yield Result(
                f"`{scheme}://` packet to `emotion`, median", np.median(times), "the time between frames", 1 / 60
            )


def mqtt(program: str) -> Iterator[Result]:
    port, rows = int(free_endpoint().rpartition(":")[2]), rows_of(30, fps=60)
    url = f"mqtt://127.0.0.1:{port}"
    with (
        tempfile.TemporaryDirectory() as folder,
        mosquitto(program, Path(folder), port),
        Running("--source", f"{url}/frames", "--mqtt", url) as run,
        peer(port) as client,
    ):
        run.until("status")
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def round_trip(topic: str, payload: bytes, answer: str) -> float:
            topics = iter(lambda: client.inbox.get(timeout=10).topic, answer)
            return timed(lambda: client.publish(topic, payload), lambda: list(topics))

        times: dict[str, list[float]] = {"emotion": [], "reply": [], "echo": []}
        for frame, types in zip(frames_of(rows), caused(rows), strict=True):
            if "emotion" in types:
                times["emotion"].append(round_trip("frames", frame, "gesture-agent/emotion"))
                times["reply"].append(
                    round_trip("gesture-agent/request", b'{"referent": {"shape": "box"}}', "gesture-agent/reply")
                )
                times["echo"].append(round_trip("echo", frame, "echo"))
            else:
                round_trip("frames", frame, "frames")
    floor = "floor: twice through the broker"
    for what, name in (("frame to `emotion`", "emotion"), ("request to reply", "reply")):
        yield Result(f"MQTT, {what}, median", np.median(times[name]), floor, 2 * np.median(times["echo"]))


def mqtt_capacity(program: str) -> Iterator[Result]:
    port = int(free_endpoint().rpartition(":")[2])
    with (
        tempfile.TemporaryDirectory() as folder,
        mosquitto(program, Path(folder), port),
        Running("--source", f"mqtt://127.0.0.1:{port}/frames") as run,
    ):
        run.until("status")
        client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        client.connect("127.0.0.1", port)
        yield from load(run, lambda frames: [client.publish("frames", frame) for frame in frames], 100, " over MQTT")
