"""The page's process, and the page in Chromium if that is installed."""

import asyncio
import contextlib
import shutil
import statistics
import time
from collections.abc import Iterator

import aiohttp
import psutil
import zmq
from playwright.sync_api import sync_playwright

from agent.animation.export import export
from agent.messages.sensing import Emotion
from agent.messages.wire import Output, pack
from agent.motion.files.bvh import parse_bvh
from agent.streams.zeromq import Socket, open_socket
from benchmarks.animation import FRAME, narration, process, publisher
from benchmarks.timing import Result, python, race

CROWD, EMOTION_HZ = 250, 10


def emotion(subject: str) -> Emotion:
    shares = {"positive": 0.2, "agitated": 0.7, "subdued": 0.1}
    return Emotion(
        subject=subject, t=1, tracking="ok", label=None, probabilities=shares, activation=0, valence=0, evidence_s=1
    )


@contextlib.contextmanager
def server() -> Iterator[tuple[Socket, str, psutil.Process]]:
    with publisher() as (agent, endpoint), open_socket(zmq.ROUTER, "tcp://127.0.0.1:*", bind=True) as requests:
        unread = requests.getsockopt_string(zmq.LAST_ENDPOINT)
        options = f"--publish={endpoint}", f"--requests={unread}", f"--frames={unread}"
        with process("-m", "agent.dashboard", *options) as child:
            assert child.stdout
            yield agent, child.stdout.readline().strip(), psutil.Process(child.pid)


async def over_the_socket(agent: Socket, url: str) -> list[Result]:
    gestures = narration(200)[1]
    async with aiohttp.ClientSession() as http, http.ws_connect(url + "live") as page:

        async def delay_s(*messages: Output) -> float:
            """Until the last one arrives; the page does not watch the others."""
            start = time.perf_counter()
            for message in messages:
                agent.send_multipart([message.type.encode(), pack(message)])
            await page.receive()
            return time.perf_counter() - start

        await page.receive()
        await page.send_json({"type": "watch", "subject": "0"})
        await asyncio.sleep(0.5)
        crowd = [emotion(str(i)) for i in reversed(range(CROWD))]
        one = statistics.median([await delay_s(crowd[-1]) for _ in range(500)])
        many = statistics.median([await delay_s(*crowd) for _ in range(20)])
        clip = statistics.median([await delay_s(gesture) for gesture in gestures])
        results = [
            Result("`emotion` published to the browser's socket, median", one, *FRAME),
            Result(f"The same from each of {CROWD} people", many, "the time until their next", 1 / EMOTION_HZ),
            Result("`gesture` published to its poses at that socket, median", clip, *FRAME),
        ]
        for some in (gestures[:2], gestures):
            data, times = "".join(export(some, "bvh")).encode(), []
            for _ in range(3):
                start = time.perf_counter()
                (await http.post(url + "motion?name=take.bvh", data=data, raise_for_status=True)).release()
                times.append(time.perf_counter() - start)
            [floor] = race(lambda data=data: parse_bvh(data, "take"))
            results.append(Result(f"Drop a BVH of {len(data) / 1e6:.1f} MB", min(times), "floor: reading it", floor))
    return results


def in_chromium(url: str, chromium: str) -> Result:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])
        page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")

        def load() -> None:
            page.goto(url)
            page.wait_for_selector(".booth")
            page.screenshot()

        ours, floor = race(load, lambda: (page.goto("about:blank"), page.screenshot()), rounds=3)
    return Result("Open the page and capture the figure", ours, "floor: a blank page", floor)


def measure() -> Iterator[Result]:
    def start() -> None:
        with server():
            pass

    ours, floor = race(start, python("-c", "import aiohttp.web, numba, zmq"), rounds=3)
    yield Result("Start to listening", ours, "floor: importing aiohttp, numba and pyzmq", floor)
    with server() as (agent, url, child):
        before = child.memory_info().rss / 1e6
        if chromium := shutil.which("chromium"):
            yield in_chromium(url, chromium)
        yield from asyncio.run(over_the_socket(agent, url))
        yield Result("Resident memory after all of this", child.memory_info().rss / 1e6, "at its start", before, "MB")
