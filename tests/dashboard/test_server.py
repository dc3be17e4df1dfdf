import asyncio
import contextlib
import json
import re
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import aiohttp
import msgpack
import psutil
import pytest
import zmq

from agent.animation.export import export
from agent.dashboard.poses import MAX_POSES_PER_S
from agent.messages.sensing import Strategy
from agent.streams.zeromq import bound_endpoint, open_socket
from tests.animation.samples import make
from tests.dashboard.rig import wait_for
from tests.live.harness import PATIENCE_S


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


async def next_of(page, kind):
    async with asyncio.timeout(PATIENCE_S):
        while (message := await page.receive_json())["type"] != kind:
            pass
    return message


async def next_animated(page, kind):
    """Gives the next message of this kind that the page is to play. Others, such as a `cancel`, may come first."""
    while (cause := (await next_of(page, "animation"))["cause"])["type"] != kind:
        pass
    return cause


@pytest.mark.parametrize("path", ["", "live", "static/main.js", "motion", "avatar"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Host": "localhost.evil.example", "Origin": "http://localhost.evil.example"},
        {"Origin": "http://evil.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
async def test_a_foreign_host_or_origin_is_refused(http, url, path, headers):
    method = "POST" if path in ("motion", "avatar") else "GET"
    async with http.request(method, url + path, headers=headers) as response:
        assert response.status == 403


async def test_only_the_static_folder_is_served(http, url):
    async with http.get(url + "static/main.js") as script, http.get(url + "static/..%2Fserver.py") as source:
        assert (script.status, source.status) == (200, 404)
        assert "default-src 'self'" in script.headers["Content-Security-Policy"]


STOPS = [lambda server: server.stdout.close()]
if sys.platform != "win32":  # where one process cannot be sent a Ctrl-C
    STOPS.append(lambda server: server.send_signal(signal.SIGINT))


@pytest.mark.parametrize("stop", STOPS)
def test_it_listens_on_loopback_and_ends_quietly(start_server, stop):
    server, url = start_server()
    launcher = psutil.Process(server.pid)  # on Windows, a virtual environment's Python starts the real one as a child
    connections = [c for process in (launcher, *launcher.children()) for c in process.net_connections()]
    listening = [c.laddr for c in connections if c.status == "LISTEN"]
    assert listening == [("127.0.0.1", urlsplit(url).port)]
    stop(server)
    server.wait(30)
    assert server.stderr.read() == ""


def test_a_port_in_use_gets_one_line(start_server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        server, _ = start_server(taken.getsockname()[1])
        assert server.wait(30) == 2
    [line] = server.stderr.read().splitlines()
    assert "choose another port" in line


def test_the_page_is_served_before_anything_slow_is_imported():
    check = "import sys, agent.dashboard.__main__; assert not {'numba', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


async def test_a_page_hears_only_the_subject_that_it_watches(http, url, rig):
    async with http.ws_connect(url + "live") as page:
        await page.send_json({"type": "watch", "subject": "b"})
        await next_of(page, "status")
        for name in "abcb":
            rig.inject(Strategy(subject=name, stance="gentle"))
        assert [(await next_of(page, "strategy"))["subject"] for _ in range(2)] == ["b", "b"]


async def test_a_persons_history_is_there_for_any_page_until_they_are_reset(http, url, rig):
    async def history(page):
        await page.send_json({"type": "watch", "subject": "Ann"})
        return [message["t"] for message in (await next_of(page, "history"))["messages"] if "t" in message]

    rig.people = {"Ann": {}}
    async with http.ws_connect(url + "live") as page:
        await history(page)
        times = [(await next_of(page, "emotion"))["t"] for _ in range(3)]
        assert set(times) <= set(await history(page))
        rig.client.reset("Ann")
        await next_of(page, "reset")
        assert not set(times) & set(await history(page))


async def test_bad_orders_and_gestures_get_an_error_and_the_page_lives_on(http, url, rig):
    bad = ["[" * 100_000, '{"type": "perform", "id": 1}', '{"type": "request", "referent": {"shape": "?"}}']
    async with http.ws_connect(url + "live") as page:
        await next_of(page, "status")
        for order in bad:
            await page.send_str(order)
            assert (await next_of(page, "error"))["message"]
        rig.inject(make(duration=1e6, id=None))
        assert "stroke" in (await next_of(page, "error"))["message"]
        await page.send_json({"type": "request", "referent": {"shape": "box"}})
        assert (await next_animated(page, "gesture"))["referent"]["shape"] == "box"


async def test_stalled_pages_hold_up_nobody(http, url, rig):
    async with contextlib.AsyncExitStack() as stack:
        pages = [await stack.enter_async_context(http.ws_connect(url + "live")) for _ in range(3)]
        for page in pages:
            await page.send_json({"type": "watch", "subject": "a"})
        await next_of(pages[-1], "status")
        for i in range(100):  # megabytes that the other pages never read
            rig.inject(Strategy(subject="a", stance=str(i), reason="x" * 200_000))
        assert [(await next_of(pages[-1], "strategy"))["stance"] for _ in range(100)] == [*map(str, range(100))]


async def test_each_page_is_its_own_subject_and_its_poses_have_limits(http, url, rig):
    pose = {"type": "pose", "t": 0, "points": []}
    async with http.ws_connect(url + "live") as page, http.ws_connect(url + "live") as other:
        await page.send_json(pose)
        assert "capture" in (await next_of(page, "error"))["message"]
        for one in (page, other):
            await one.send_json({"type": "capture"})
        assert (await next_of(page, "capturing"))["subject"] != (await next_of(other, "capturing"))["subject"]

        point = [0, 0, 0, 1]
        for change, cause in (
            ({"subject": "P01"}, "subject"),
            ({"points": [point]}, "33"),
            ({"points": [point] * 34}, "33"),
        ):
            await page.send_json(pose | change)
            assert cause in (await next_of(page, "error"))["message"]

        before = (await next_of(page, "status"))["sources"][-1]["frames"]
        for i in range(20 * MAX_POSES_PER_S):
            await page.send_json(pose | {"t": i / 30, "points": [point] * 33})
        assert f"{MAX_POSES_PER_S} poses a second" in (await next_of(page, "error"))["message"]

        def passed():
            return rig.published("status")[-1]["sources"][-1]["frames"] - before

        await page.send_json({"type": "watch", "subject": None})
        await next_of(page, "history")  # so the server has dealt with every pose
        rig.heard.clear()
        wait_for(lambda: rig.published("status")[1:] and passed() >= MAX_POSES_PER_S - 1)
        assert passed() < 10 * MAX_POSES_PER_S


async def test_a_video_is_marked_as_recorded_until_the_frame_that_ends_it(http, start_server):
    with open_socket(zmq.SUB, "tcp://127.0.0.1:*", bind=True) as frames:
        frames.subscribe(b"")
        async with http.ws_connect(start_server(frames=bound_endpoint(frames))[1] + "live") as page:
            await page.send_json({"type": "capture", "video": "a.mp4"})
            await next_of(page, "capturing")
            while not frames.poll(50):  # until the subscription has reached the server
                await page.send_json({"type": "pose", "t": 1, "points": [], "face_points": [[1, 2, 3]] * 478})
        frame = msgpack.unpackb(frames.recv_multipart()[1])
        assert (frame["recorded"], frame["face_points"][477]) == (True, [1, 2, 3])
        while frame.get("recorded"):
            assert frames.poll(1000 * PATIENCE_S)
            frame = msgpack.unpackb(frames.recv_multipart()[1])
        assert (frame["points"], frame["t"] > 1) == ([], True)


async def pause(page, wanted, setting="greet"):
    """Gives the setting as it then stands."""
    await page.send_json({"type": "pause", "setting": setting, "wanted": wanted})
    await page.send_json({"type": "configure"})
    return (await next_of(page, "reply"))["reply"][setting]


async def test_a_setting_is_paused_until_the_last_page_that_asked_for_it_has_left(http, url, rig):
    async with http.ws_connect(url + "live") as page, http.ws_connect(url + "live") as other:
        assert [await pause(page, True), await pause(page, False)] == [False, False]  # it never greeted
        rig.client.configure(greet=True, narration=True)
        assert [await pause(page, True), await pause(other, True), await pause(page, False)] == [False] * 3
        assert not await pause(page, True, "narration")
    wait_for(lambda: rig.client.configure().greet and rig.client.configure().narration)


async def test_the_server_after_a_killed_one_restores_the_greeting_and_deletes_its_upload(
    http, rig, start_server, tmp_path
):
    rig.client.configure(greet=True)
    server, url = start_server(scratch=tmp_path)
    async with http.ws_connect(url + "live") as page:
        assert not await pause(page, True)
        (left := tmp_path / "uploads" / "take.bvh").touch()
        server.kill()
        server.wait()
    start_server(scratch=tmp_path)
    wait_for(lambda: rig.client.configure().greet)
    assert not left.exists()


async def test_the_stage_views_socket_is_sent_no_reading_stance_or_reason(http, url, rig):
    rig.people = {"Ann": {}}
    async with http.ws_connect(url + "live?view=stage") as page:
        received = []

        async def until(kind):
            async with asyncio.timeout(PATIENCE_S):
                received.append(await page.receive_str())
                while not received[-1].startswith(f'{{"type":"{kind}"'):
                    received.append(await page.receive_str())

        await until("status")
        for asked in ({"type": "watch", "subject": "Ann"}, {"type": "configure"}):
            await page.send_json(asked)
            await until("error")
        rig.inject(Strategy(subject="Ann", stance="gentle", reason="Ann looks subdued."))
        rig.client.say("Go past the round window.", stance="lively")
        for kind in ("animation", "motion", "status"):
            await until(kind)
    assert {json.loads(text)["type"] for text in received} == {"welcome", "status", "motion", "animation", "error"}
    assert not re.search("Ann|stance|lively|gentle|subdued|reason|why|probabilities", "".join(received))
    async with http.get(url + "?view=stag") as mistyped:
        assert mistyped.status == 400


async def test_a_new_page_or_avatar_joins_in_mid_sentence(http, url, rig):
    async with http.ws_connect(url + "live") as page:
        await next_of(page, "status")
        rig.client.say("Go past the round window, and turn left at the tall tower. " * 30)
        await next_animated(page, "performance")
        async with http.ws_connect(url + "live") as late:
            assert (await next_of(late, "motion"))["clip"]["end"] > 10
            await late.send_json({"type": "wear", "body": None})
            await late.send_json({"type": "watch", "subject": None})
            await next_of(late, "history")
            assert (await next_of(late, "motion"))["clip"]["end"] > 10
            await late.send_json({"type": "stop"})
            assert (await next_of(page, "finished"))["interrupted"]


async def test_a_new_page_is_told_that_the_agent_is_listening_already(http, url, rig):
    attention = None
    while not attention:  # the message may still be on its way to the server
        rig.client.attend("listening")
        async with http.ws_connect(url + "live") as page:
            attention = (await next_of(page, "welcome"))["attention"]
    rig.client.attend("idle")
    assert attention["state"] == "listening"


async def test_a_dropped_bvh_is_played_to_the_agent(http, url, rig):
    async with http.ws_connect(url + "live") as page:
        await next_of(page, "status")
        async with http.post(url + "motion?name=My take.BVH", data="".join(export([make()], "bvh"))) as response:
            assert await response.json() == {"subject": "My take"}
        assert [(await next_of(page, "take"))["state"] for _ in range(2)] == ["playing", "ended"]
    heights = [message["frame"]["joints"]["right_wrist"][1] for message in rig.published("skeleton")]
    assert max(heights) > min(heights) + 0.3


async def test_a_file_over_the_limit_is_refused_before_it_is_read(url):
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    writer.write(
        f"POST /motion?name=a.bvh HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Length: {1 << 30}\r\n\r\n".encode()
    )
    assert b" 413 " in await reader.readline()
    writer.close()


async def test_the_page_offers_the_landmarks_of_a_labs_own_scene(http, start_server, tmp_path):
    (scene := tmp_path / "farm.json").write_text('{"landmarks": [{"name": "mill", "extents": [5, 14, 5]}]}')
    async with http.ws_connect(start_server(scene=scene)[1] + "live") as page:
        assert [landmark["text"] for landmark in (await next_of(page, "welcome"))["landmarks"]] == ["a tall mill"]
