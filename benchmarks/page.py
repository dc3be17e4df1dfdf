"""The page's process, and the page in Chromium if that is installed."""

import asyncio
import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import aiohttp
import psutil
import zmq
from playwright.sync_api import sync_playwright

from agent.animation.export import export
from agent.dashboard.connection import MIN_REFRESH_S
from agent.messages.gestures import Cancelled
from agent.messages.sensing import Emotion
from agent.messages.wire import Output, pack
from agent.motion.files.bvh import parse_bvh
from agent.planner.planner import Planner
from agent.planner.scene import load_scene, requests
from agent.streams.zeromq import Socket, bound_endpoint, free_endpoint, open_socket
from benchmarks import faces
from benchmarks.animation import FRAME, process, publisher
from benchmarks.timing import Result, python, race

CROWD, EMOTION_HZ = 250, 10
MESH = [[123.45] * 3] * 478
SENTENCE = "Hello! Go past the round window, and turn left at the tall tower."

CHROMIUM_FLAGS = [*faces.CHROMIUM_FLAGS, "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
# The page takes its path for a graphics card, and draws nothing, so only its own thread's work is left.
IDEAL_GRAPHICS_CARD = """
const gl = WebGL2RenderingContext.prototype, { getParameter } = gl;
gl.getParameter = function (name) { return name === 0x9246 ? "a graphics card" : getParameter.call(this, name); };
gl.drawElements = gl.drawArrays = gl.clear = () => {};"""
WATCH_FRAMES = """async (ms) => {
  const [tasks, intervals] = [[], []], frame = () => new Promise(requestAnimationFrame);
  const observer = new PerformanceObserver((list) => tasks.push(...list.getEntries()));
  observer.observe({ type: "longtask" });
  for (let last = await frame(), end = last + ms; last < end; last += intervals.at(-1)) {
    intervals.push((await frame()) - last);
  }
  observer.disconnect();
  return [intervals.map((ms) => ms / 1000), tasks.length];
}"""
WATCH_S = 5
# The mesh is read by the pictures' own times, so a clock that runs a thousand times slower leaves it out.
TIME_PICTURES = """async (slowdown) => {
  const { LandmarkFinder } = await import("/camera/landmarks.js");
  const { videoPictures } = await import("/camera/video.js");
  const [finder, seconds] = [new LandmarkFinder(), []];
  for await (const { bitmap, t } of videoPictures(document.querySelector("input").files[0])) {
    const began = performance.now();
    await finder.find({ bitmap, t: t / slowdown });
    seconds.push((performance.now() - began) / 1000);
  }
  finder.close();
  return seconds.slice(5);
}"""


class Served(NamedTuple):
    url: str
    publisher: Socket
    frames: Socket
    process: psutil.Process


def emotion(subject: str) -> Emotion:
    shares = {"positive": 0.2, "agitated": 0.7, "subdued": 0.1}
    return Emotion(
        subject=subject, t=1, tracking="ok", label=None, probabilities=shares, activation=0, valence=0, evidence_s=1
    )


@contextlib.contextmanager
def server() -> Iterator[Served]:
    with publisher() as (agent, endpoint), open_socket(zmq.SUB, "tcp://127.0.0.1:*", bind=True) as frames:
        frames.subscribe(b"")
        options = f"--publish={endpoint}", "--requests=inproc://unused", f"--frames={bound_endpoint(frames)}"
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        with scratch, process("-m", "agent.dashboard", *options, f"--scratch={scratch.name}") as child:
            assert child.stdout
            yield Served(child.stdout.readline().strip(), agent, frames, psutil.Process(child.pid))


async def until(page: aiohttp.ClientWebSocketResponse, kind: str) -> None:
    while not (await page.receive_str()).startswith(f'{{"type":"{kind}"'):
        pass


async def over_the_socket(served: Served) -> list[Result]:
    planner = Planner()
    gestures = [planner.plan(request) for request in requests(load_scene(None))]
    async with aiohttp.ClientSession() as http, http.ws_connect(served.url + "live") as page:

        async def delay_s(kind: str, *messages: Output) -> float:
            """Until the last one arrives; the page does not watch the others."""
            if kind == "animation":
                await asyncio.sleep(2 * MIN_REFRESH_S)  # or the clip waits for its turn
            start = time.perf_counter()
            for message in messages:
                served.publisher.send_multipart([message.type.encode(), pack(message)])
            await until(page, kind)
            if kind == "animation":
                await until(page, "motion")
            return time.perf_counter() - start

        async def sentence_delay_s() -> float:
            performance = Planner().say(SENTENCE)
            seconds = await delay_s("animation", performance)
            await delay_s("animation", Cancelled(id=performance.id))  # or the sentences would pile up
            return seconds

        async def pose_delay_s(t: float) -> float:
            await asyncio.sleep(FRAME[1])
            start = time.perf_counter()
            await page.send_json({"type": "pose", "t": t, "points": [[0.123456789] * 4] * 33, "face_points": MESH})
            served.frames.recv_multipart()
            return time.perf_counter() - start

        async def idle_share() -> float:
            before = sum(served.process.cpu_times()[:2])
            for _ in range(WATCH_S):
                await until(page, "motion")
            return 100 * (sum(served.process.cpu_times()[:2]) - before) / WATCH_S

        await page.send_json({"type": "watch", "subject": "0"})
        await page.send_json({"type": "capture"})
        await until(page, "capturing")
        for _ in range(5):  # the sockets' subscriptions settle
            served.frames.poll(100)
        idle = await idle_share()
        crowd = [emotion(str(i)) for i in reversed(range(CROWD))]
        one = statistics.median([await delay_s("emotion", crowd[-1]) for _ in range(500)])
        many = statistics.median([await delay_s("emotion", *crowd) for _ in range(20)])
        clip = statistics.median([await delay_s("animation", gesture) for gesture in gestures])
        said = statistics.median([await sentence_delay_s() for _ in range(20)])
        pose = statistics.median([await pose_delay_s(i / 60) for i in range(100)])
        results = [
            Result("The server's work for one page while the agent waits", idle, "one core", 100, "%"),
            Result("`emotion` published to the browser's socket, median", one, *FRAME),
            Result(f"The same from each of {CROWD} people", many, "the time until their next", 1 / EMOTION_HZ),
            Result("`gesture` published to its poses at that socket, median", clip, *FRAME),
            Result("A sentence's `performance` published to its first poses there, median", said, *FRAME),
            Result("A camera's pose and mesh sent by the browser to its frame at the agent, median", pose, *FRAME),
        ]
        for some in (gestures[:2], 10 * gestures):
            data, times = "".join(export(some, "bvh")).encode(), []
            for _ in range(3):
                start = time.perf_counter()
                (await http.post(served.url + "motion?name=take.bvh", data=data, raise_for_status=True)).release()
                times.append(time.perf_counter() - start)
            [floor] = race(lambda data=data: parse_bvh(data, "take"))
            results.append(Result(f"Drop a BVH of {len(data) / 1e6:.1f} MB", min(times), "floor: reading it", floor))
    return results


def in_chromium(url: str, chromium: str) -> Result:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")

        def load() -> None:
            page.goto(url)
            page.wait_for_selector(".booth")
            page.screenshot()

        ours, floor = race(load, lambda: (page.goto("about:blank"), page.screenshot()), rounds=3)
    return Result("Open the page and capture the figure", ours, "floor: a blank page", floor)


@contextlib.contextmanager
def narrating_agent() -> Iterator[str]:
    """The address of its page."""
    options = f"--source=@{free_endpoint()}", f"--publish={free_endpoint()}", f"--requests={free_endpoint()}"
    command = [sys.executable, "-m", "agent", "run", "--dashboard=0", "--scene=town", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as agent:
        try:
            yield next(line.split()[-1] for line in agent.stderr or () if "http://" in line)
        finally:
            agent.terminate()


def smoothness(chromium: str) -> list[Result]:
    """The stage while the agent narrates, and MediaPipe searches Chromium's test pattern for a person."""
    with narrating_agent() as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 640, "height": 400})  # small, since software composes it
        page.add_init_script(IDEAL_GRAPHICS_CARD)
        page.goto(url)
        page.wait_for_selector(".word.said")
        off, long_off = page.evaluate(WATCH_FRAMES, 1000 * WATCH_S)
        page.click("#camera")
        page.wait_for_selector("#name:text-is('You')")
        on, long_on = page.evaluate(WATCH_FRAMES, 1000 * WATCH_S)
    peer = "with the camera off"
    p95_on, p95_off = (statistics.quantiles(intervals, n=20)[-1] for intervals in (on, off))
    return [
        Result(
            "The stage's frame interval with the camera on, median", statistics.median(on), peer, statistics.median(off)
        ),
        Result("The same, p95", p95_on, peer, p95_off),
        Result(f"The same, longest ({long_on} tasks over 50 ms)", max(on), f"{peer} ({long_off})", max(off)),
    ]


def reading_pictures(video: Path) -> Result:
    with faces.bare_page() as page:
        page.set_input_files("input", video)
        both, pose = (statistics.mean(page.evaluate(TIME_PICTURES, slowdown)) for slowdown in (1, 1000))
    return Result("Find the pose in a picture and the mesh in every second one, mean", both, "the pose alone", pose)


def measure() -> Iterator[Result]:
    def start() -> None:
        with server():
            pass

    ours, floor = race(start, python("-c", "import aiohttp.web"), rounds=3)
    yield Result("Start to serving the page", ours, "floor: importing aiohttp", floor)
    with server() as served:
        if chromium := shutil.which("chromium"):
            yield in_chromium(served.url, chromium)
        before = served.process.memory_info().rss / 1e6
        yield from asyncio.run(over_the_socket(served))
        after = served.process.memory_info().rss / 1e6
        yield Result("Resident memory after all of this", after, "before the messages", before, "MB")
    if chromium:
        yield from smoothness(chromium)
        if (video := Path(os.environ.get("GESTURE_AGENT_SHARED", "../shared"), "captures/webcam/book.mkv")).exists():
            yield reading_pictures(video)
