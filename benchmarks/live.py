"""The live process through each transport: latency, start-up, capacity and memory."""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgpack
import numpy as np
import paho.mqtt.client as paho
import psutil
import zmq

from agent.motion.skeleton import Motion
from agent.sensing.sensor import Sensor
from agent.streams.zeromq import free_endpoint
from benchmarks.timing import Result, python, race
from tests.live.harness import Running, connect, frames_of, mosquitto
from tests.motion.takes import performer
from tests.sensing.motions import rows_of, shipped
from tests.streams.test_mqtt import peer
from tests.streams.trackers import packets

ECHO = """
import asyncio, sys, msgpack, zmq, zmq.asyncio
async def relay(source, sink):
    while True:
        *head, payload = await source.recv_multipart()
        await sink.send_multipart([*head, msgpack.packb(msgpack.unpackb(payload))])
async def main(source, publish, requests):
    sub, pub, router = map(zmq.asyncio.Context().socket, (zmq.SUB, zmq.PUB, zmq.ROUTER))
    sub.connect(source), sub.subscribe(""), pub.bind(publish), router.bind(requests)
    await asyncio.gather(relay(sub, pub), relay(router, router))
asyncio.run(main(*sys.argv[1:]))
"""
BARE = "bare asyncio pyzmq + msgpack echo"
PAUSE_S = 0.002  # between frames: both processes go idle, as they do at 60 fps
SHAPES = ("round2d", "round3d", "longish", "box", "flat", "pointed", "arch", "U", "L", "cylinder")


def measure() -> Iterator[Result]:
    yield from latency()
    yield from start_up()
    yield from capacity()
    yield from trackers()
    if program := shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin"):
        yield from mqtt(program)
        yield mqtt_capacity(program)


def timed(send: Callable[[], object], receive: Callable[[], object]) -> float:
    time.sleep(PAUSE_S)
    start = time.perf_counter()
    send()
    receive()
    return time.perf_counter() - start


def caused(rows: np.ndarray) -> list[set[str]]:
    """The types of message that each frame gives rise to."""
    sensor = Sensor(shipped())
    return [{message.type for message in sensor.feed(Motion("user", row))} for row in rows[:, None]]


def compare(what: str, ours: list[float], peer: str, theirs: list[float]) -> Iterator[Result]:
    for name, share in (("median", 0.5), ("p99", 0.99)):
        yield Result(f"{what}, {name}", np.quantile(ours, share), peer, np.quantile(theirs, share))


def latency() -> Iterator[Result]:
    rows, rng = rows_of(100, seed=7, fps=60), np.random.default_rng(0)
    source, publish, requests = free_endpoint(), free_endpoint(), free_endpoint()
    times: dict[str, list[float]] = {name: [] for name in ("emotion", "closing", "echo", "reply", "echoed")}
    with (
        Running() as run,
        subprocess.Popen([sys.executable, "-c", ECHO, source, publish, requests]) as echo,
        connect(zmq.XPUB, f"@{source}") as sender,
        connect(zmq.SUB, publish) as subscriber,
        connect(zmq.REQ, requests) as requester,
    ):
        subscriber.subscribe("")
        run.subscriber.subscribe("emotion")
        run.subscriber.unsubscribe("")
        sender.recv()
        time.sleep(0.5)
        while run.subscriber.poll(0):
            run.subscriber.recv()
        for n, (frame, types) in enumerate(zip(frames_of(rows), caused(rows), strict=True)):
            parts = [b"frame", frame]
            wait = run.subscriber.recv_multipart if "emotion" in types else tuple
            seconds = timed(lambda parts=parts: run.sender.send_multipart(parts), wait)
            if "emotion" in types:
                times["emotion"].append(seconds)
                times["closing"] += [seconds] * ("segment" in types)
                times["echo"].append(timed(lambda parts=parts: sender.send_multipart(parts), subscriber.recv_multipart))
            if n % 6 == 3:
                referent = {
                    "shape": SHAPES[rng.integers(10)],
                    "extents": rng.uniform(1, 9, 3).tolist(),
                    "position": rng.normal(0, 5, 3).tolist(),
                }
                request = msgpack.packb({"id": n, "text": f"thing {n}", "referent": referent})
                for name, asker in (("reply", run.requester), ("echoed", requester)):
                    times[name].append(timed(lambda asker=asker, request=request: asker.send(request), asker.recv))
        memory = (
            psutil.Process(run.process.pid).memory_info().rss / 1e6,
            psutil.Process(echo.pid).memory_info().rss / 1e6,
        )
        echo.kill()
    yield from compare("Frame sent to `emotion` received", times["emotion"], BARE, times["echo"])
    yield from compare(
        f"Those {len(times['closing'])} of 1,000 that also close a segment", times["closing"], BARE, times["echo"]
    )
    yield from compare("Request to reply, frames flowing", times["reply"], BARE, times["echoed"])
    yield Result("Resident memory with one person", memory[0], f"floor: {BARE}", memory[1], "MB")


def start_up() -> Iterator[Result]:
    def start() -> None:
        with Running(sender=False) as run:
            assert run.heard[0]["seq"] <= 2

    ours, theirs = race(start, python("-c", "import sklearn.svm, pgmpy.models"))
    yield Result("`run` to first `status`", ours, "importing scikit-learn's svm and pgmpy's models", theirs)


def capacity() -> Iterator[Result]:
    for people, watched in ((100, False), (250, False), (250, True)):
        with Running() as run, connect(zmq.SUB, run.publish) as page:
            page.subscribe("skeleton" if watched else "status")
            yield load(run, run.send, people, ", their skeletons published too" * watched)


def load(run: Running, send: Callable[[list[bytes]], object], people: int, how: str, seconds: int = 20) -> Result:
    """This process is the sender, so it takes its share of the cores."""
    takes = [[msgpack.unpackb(frame) for frame in frames_of(rows_of(seconds, seed, 60))] for seed in range(10)]
    moments = [
        [
            msgpack.packb(takes[p % 10][(n + 7 * p) % (60 * seconds)] | {"subject": f"p{p}", "t": n / 60})
            for p in range(people)
        ]
        for n in range(60 * seconds)
    ]
    process, start = psutil.Process(run.process.pid), time.perf_counter()
    before = sum(process.cpu_times()[:2])
    for n, frames in enumerate(moments):
        time.sleep(max(0, start + n / 60 - time.perf_counter()))
        send(frames)
    elapsed_s = time.perf_counter() - start
    share = (sum(process.cpu_times()[:2]) - before) / elapsed_s
    last = run.until("status", lambda status: any(source["state"] == "stalled" for source in status["sources"]))
    statuses = [message for message in run.heard if message["type"] == "status" and message["latency_ms"]]
    lost = people * len(moments) - sum(source["frames"] for source in last["sources"]) + last["dropped"]
    p99 = np.median([status["latency_ms"]["frame"]["p99"] for status in statuses])
    notes = f"{lost} frames dropped, p99 {p99:.0f} ms, {process.memory_info().rss / 1e6:.0f} MB"
    what = f"Load of {people} people at {len(moments) / elapsed_s:.0f} fps{how} ({notes})"
    return Result(what, 100 * share, "one core", 100, "%")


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


def mqtt_capacity(program: str) -> Result:
    port = int(free_endpoint().rpartition(":")[2])
    with (
        tempfile.TemporaryDirectory() as folder,
        mosquitto(program, Path(folder), port),
        Running("--source", f"mqtt://127.0.0.1:{port}/frames") as run,
    ):
        run.until("status")
        client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        client.connect("127.0.0.1", port)
        return load(run, lambda frames: [client.publish("frames", frame) for frame in frames], 100, " over MQTT")
