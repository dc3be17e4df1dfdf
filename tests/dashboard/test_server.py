import asyncio
import contextlib
import signal
import socket
from urllib.parse import urlsplit

import aiohttp
import msgpack
import psutil
import pytest

from agent.animation.export import export
from agent.dashboard.server import MAX_VIEWERS
from agent.messages.sensing import Strategy
from tests.animation.samples import make


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


async def next_of(page, kind):
    async with asyncio.timeout(30):
        while (message := await page.receive_json())["type"] != kind:
            pass
    return message


@pytest.mark.parametrize("path", ["", "live", "static/main.js", "motion"])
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
    async with http.request("POST" if path == "motion" else "GET", url + path, headers=headers) as response:
        assert response.status == 403


async def test_only_the_static_folder_is_served(http, url):
    async with http.get(url + "static/main.js") as script, http.get(url + "static/..%2Fserver.py") as source:
        assert (script.status, source.status) == (200, 404)
        assert "default-src 'self'" in script.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "stop", [lambda server: server.stdin.close(), lambda server: server.send_signal(signal.SIGINT)]
)
def test_it_listens_on_loopback_and_ends_quietly(start_server, stop):
    server, url = start_server()
    listening = [c.laddr for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"]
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


async def test_a_page_hears_only_the_subject_that_it_watches(http, url, agent):
    agent.script = [Strategy(subject=name, stance="gentle") for name in "abc"]
    async with http.ws_connect(url + "live") as page:
        await page.send_json({"type": "watch", "subject": "b"})
        assert [(await next_of(page, "strategy"))["subject"] for _ in range(3)] == ["b"] * 3


async def test_bad_orders_and_gestures_get_an_error_and_the_page_lives_on(http, url, agent):
    request = {"type": "request", "referent": {"shape": "box"}}
    async with http.ws_connect(url + "live") as page:
        await next_of(page, "status")
        for order in ("[" * 100_000, '{"type": "perform", "id": 1}', '{"type": "request", "referent": {"shape": "?"}}'):
            await page.send_str(order)
            assert (await next_of(page, "error"))["message"]
        agent.once.append(make(duration=1e6))
        assert "stroke" in (await next_of(page, "error"))["message"]
        await page.send_json(request)
        assert (await next_of(page, "animation"))["cause"]["referent"]["shape"] == "box"


async def test_pages_past_the_limit_are_refused_and_stalled_ones_hold_up_nobody(http, start_server, agent):
    _, url = start_server()
    async with contextlib.AsyncExitStack() as stack:
        pages = [await stack.enter_async_context(http.ws_connect(url + "live")) for _ in range(MAX_VIEWERS)]
        with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
            await http.ws_connect(url + "live")
        await next_of(pages[-1], "status")
        agent.once += [make(duration=20, id=i) for i in range(5)]  # megabytes that the other pages never read
        assert [(await next_of(pages[-1], "animation"))["cause"]["id"] for _ in range(5)] == [*range(5)]


async def test_a_dropped_bvh_is_played_to_the_agent(http, url, agent):
    async with http.post(url + "motion?name=junk.bvh", data=b"\0junk") as refusal:
        assert refusal.status == 400
        assert "BVH" in await refusal.text()
    async with http.post(url + "motion?name=My take.bvh", data="".join(export([make()], "bvh"))) as response:
        assert await response.json() == {"subject": "My take", "seconds": pytest.approx(2.2, abs=0.1)}
    frames = [msgpack.unpackb(agent.frames.recv_multipart()[1]) for _ in range(30) if agent.frames.poll(30_000)]
    assert {frame["subject"] for frame in frames} == {"My take"}
    assert frames[-1]["joints"]["right_wrist"][1] > frames[0]["joints"]["right_wrist"][1] + 0.3


async def test_the_page_offers_the_landmarks_of_a_labs_own_scene(http, start_server, tmp_path):
    (scene := tmp_path / "farm.json").write_text('{"landmarks": [{"name": "mill", "extents": [5, 14, 5]}]}')
    async with http.ws_connect(start_server(scene=scene)[1] + "live") as page:
        assert [landmark["text"] for landmark in (await next_of(page, "welcome"))["landmarks"]] == ["a tall mill"]
