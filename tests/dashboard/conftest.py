"""One agent, one server and one browser serve all these tests."""

import asyncio
import contextlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.looking import NOTE_TEXTS
from tests.dashboard.rig import Rig
from tests.live.harness import PATIENCE_S

expect.set_options(timeout=1000 * PATIENCE_S)

OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]  # or Chromium phones home
FLAGS = ["--disable-quic", "--disable-background-networking", "--enable-unsafe-swiftshader", *OFFLINE]
FLAGS += ["--process-per-site", "--disable-gpu-compositing"]  # which spare the CPU
WITHOUT_STAGE = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...more) {
  return kind === "2d" ? getContext.call(this, kind, ...more) : null;
};"""
# What this server remembers must not depend on how long a reload takes, or the pause between two tests.
PATIENT_SERVER = "from agent.dashboard import __main__, hub; hub.RELOAD_S = 3600; __main__.main()"


@pytest.fixture(scope="session")
def running_rig():
    with contextlib.closing(Rig()) as rig:
        rig.start()
        yield rig


async def press_next_visitor(url):
    async with aiohttp.ClientSession() as http, http.ws_connect(url + "live") as page:
        await page.send_json({"type": "pause", "setting": "greet", "wanted": False})  # waits for a page that is leaving
        await page.send_json({"type": "next_visitor"})
        await page.send_json({"type": "configure"})
        while (await page.receive_json(timeout=PATIENCE_S))["type"] != "reply":
            pass


@pytest.fixture
def rig(running_rig, url):
    """The agent and the server keep nothing of the test before: no person, file, utterance or paused setting."""
    with ThreadPoolExecutor() as thread:  # Playwright's event loop may be running in this one
        thread.submit(asyncio.run, press_next_visitor(url)).result()
    running_rig.afresh()
    yield running_rig
    running_rig.rest()


@pytest.fixture(scope="session")
def start_server(running_rig, tmp_path_factory):
    """Starts the page's process, and gives it with the line that it printed."""
    started = []

    def start(port=0, entry=("-m", "agent.dashboard"), **more):
        values = {"port": port, "scratch": tmp_path_factory.mktemp("page"), **running_rig.endpoints, **more}
        options = [f"--{name}={value}" for name, value in values.items()]
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen([sys.executable, *entry, *options], text=True, **pipes))
        return started[-1], started[-1].stdout.readline().strip()

    yield start
    for server in started:
        server.kill()
        with server:
            assert "Traceback" not in server.stderr.read()


@pytest.fixture(scope="session")
def url(start_server, running_rig):
    _, url = start_server(entry=("-c", PATIENT_SERVER))
    running_rig.await_agent()
    return url


@pytest.fixture
def ffmpeg(program, tmp_path):
    """Makes a file of this name, with these options."""

    def make(name, *options):
        subprocess.run([program("ffmpeg"), "-v", "error", "-y", *options, tmp_path / name], check=True)
        return tmp_path / name

    return make


@pytest.fixture(scope="module")
def launch(program):
    """For a module at a time, since Playwright's event loop would be in the way of the tests that use asyncio."""
    with sync_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(executable_path=program("chromium"), args=[*FLAGS, *flags])


@pytest.fixture(scope="module")
def browser(launch):
    return launch()


@pytest.fixture(scope="module")
def context(browser, url):
    context = browser.new_context(reduced_motion="reduce")
    context.set_default_timeout(1000 * PATIENCE_S)
    context.new_page().goto(url + "static/package.json")  # so that the pages' process outlives each of them
    return context


@pytest.fixture
def blank(context):
    """A tab in which the page's modules can be imported one by one."""
    return context.pages[0]


@pytest.fixture
def visit(context, rig, url):
    """Opens a page. With reduced motion, and no WebGL unless the test looks at the `stage`, it spares the CPU."""
    faults = []

    def visit(address=url, size=(1000, 600), stage=False, script="", until="Live"):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        page.add_init_script(NOTE_TEXTS + ("" if stage else WITHOUT_STAGE) + script)
        page.goto(address)
        expect(page.locator("#link")).to_have_text(until) if until else page.wait_for_selector(".booth")
        page.locator("#notice").dispatch_event("click")
        return page

    yield visit
    for page in context.pages[1:]:
        page.close()
    context.clear_permissions()
    assert not faults  # which includes any attempt to load something from elsewhere
