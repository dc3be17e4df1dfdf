"""One agent, one server and one browser serve all these tests."""

import contextlib
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.looking import NOTE_TEXTS
from tests.dashboard.rig import Rig
from tests.live.harness import PATIENCE_S

expect.set_options(timeout=1000 * PATIENCE_S)

OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]  # or Chromium phones home
FLAGS = ["--disable-quic", "--disable-background-networking", "--enable-unsafe-swiftshader", *OFFLINE]
WITHOUT_STAGE = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...more) {
  return kind === "2d" ? getContext.call(this, kind, ...more) : null;
};"""
DISMISS_ALL = """async () => {
  const [{ send }, { state }] = await Promise.all(["link", "store"].map((name) => import(`/static/state/${name}.js`)));
  for (const subject of state.takes.keys()) send({ type: "dismiss", subject });
}"""


@pytest.fixture(scope="session")
def running_rig():
    with contextlib.closing(Rig()) as rig:
        rig.start()
        yield rig


@pytest.fixture
def rig(running_rig):
    running_rig.afresh()
    return running_rig


@pytest.fixture(scope="session")
def start_server(running_rig, tmp_path_factory):
    """Starts the page's process, and gives it with the line that it printed."""
    started = []

    def start(port=0, **more):
        values = {"port": port, "scratch": tmp_path_factory.mktemp("page"), **running_rig.endpoints, **more}
        options = [f"--{name}={value}" for name, value in values.items()]
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen([sys.executable, "-m", "agent.dashboard", *options], text=True, **pipes))
        return started[-1], started[-1].stdout.readline().strip()

    yield start
    for server in started:
        server.kill()
        with server:
            assert "Traceback" not in server.stderr.read()


@pytest.fixture(scope="session")
def url(start_server):
    return start_server()[1]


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
def context(browser):
    context = browser.new_context(reduced_motion="reduce")
    context.set_default_timeout(1000 * PATIENCE_S)
    return context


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
        page.on("websocket", lambda socket: socket.once("framereceived", lambda _: rig.repeat_status()))
        page.goto(address)
        expect(page.locator("#link")).to_have_text(until) if until else page.wait_for_selector(".booth")
        page.locator("#notice").dispatch_event("click")
        return page

    yield visit
    for page in context.pages:
        if page.url.startswith(url) and page.locator("#dismiss").count():
            page.evaluate(DISMISS_ALL)  # the server keeps files for a while, in case of a reload
        page.close()
    context.clear_permissions()
    assert not faults  # which includes any attempt to load something from elsewhere
