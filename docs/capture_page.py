"""Makes docs/page.gif from the running product: `python docs/capture_page.py`. It needs Chromium and ffmpeg.

The agent's messages are collected in real time, and then handed to the page on a stepped clock. The animation
therefore has its true speed, however slowly this computer draws.
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import zmq
from playwright.sync_api import Page, WebSocketRoute, expect, sync_playwright

from agent import loop
from agent.motion.frames import to_frames
from agent.performer import perform
from agent.streams.frame_source import play
from agent.streams.zeromq import bound_endpoint, free_endpoint, open_socket

SENTENCE = "Hello! Go past the round window, and turn left at the tall tower."
LENGTH_MS, STEP_MS, STEPS_PER_PICTURE = 6400, 40, 2
SIZE = {"width": 1000, "height": 560}
GIF = Path(__file__).with_name("page.gif")

# Without a graphics card the page leaves out shadows and smooth edges. Here there is time for them.
AS_WITH_A_GRAPHICS_CARD = """
const { getParameter } = WebGL2RenderingContext.prototype;
WebGL2RenderingContext.prototype.getParameter = function (name) {
  return name === 0x9246 ? "a graphics card" : getParameter.call(this, name);
};"""


@contextlib.contextmanager
def running_agent() -> Iterator[str]:
    """The page's address, with the synthetic performer in front of the agent."""
    tracker = open_socket(zmq.PUB, "tcp://127.0.0.1:*", bind=True)
    options = [f"--source={bound_endpoint(tracker)}", f"--publish={free_endpoint()}", f"--requests={free_endpoint()}"]
    frames = (frame for motion in perform() for frame in to_frames(motion))
    threading.Thread(target=loop.run, args=[play(frames, tracker)], daemon=True).start()
    command = [sys.executable, "-m", "agent", "run", "--dashboard=0", "--greet", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as agent:
        try:
            yield next(line.split()[-1] for line in agent.stderr if "http://" in line)
        finally:
            agent.terminate()


def photograph(page: Page, url: str, folder: Path) -> None:
    sockets: list[WebSocketRoute] = []
    held: list[tuple[float, str]] = []
    holding = threading.Event()

    def tap(socket: WebSocketRoute) -> None:
        def receive(message: str) -> None:
            if holding.is_set():
                held.append((time.monotonic(), message))
            else:
                socket.send(message)

        sockets.append(socket)
        socket.connect_to_server().on_message(receive)

    page.add_init_script(AS_WITH_A_GRAPHICS_CARD)
    page.route_web_socket("**/live", tap)
    page.clock.install(time=0)
    page.emulate_media(reduced_motion="reduce")  # which draws nothing while it waits
    page.goto(url)
    expect(page.locator("#verdict")).to_contain_text("positive", timeout=300_000)
    page.locator("#text").fill(SENTENCE)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
    page.emulate_media(reduced_motion="no-preference")
    holding.set()
    page.locator("#text").evaluate("text => { text.form.requestSubmit(); text.value = ''; text.blur(); }")
    page.wait_for_timeout(LENGTH_MS + 2000)

    start = next(moment for moment, message in held if '"animation"' in message)
    for step in range(LENGTH_MS // STEP_MS):
        while held and held[0][0] <= start + step * STEP_MS / 1000:
            sockets[-1].send(held.pop(0)[1])
        page.clock.fast_forward(STEP_MS)
        if step % STEPS_PER_PICTURE == 1:
            page.screenshot(path=folder / f"{step // STEPS_PER_PICTURE:04}.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, running_agent() as url, sync_playwright() as playwright:
        offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        flags = ["--enable-unsafe-swiftshader", *offline]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        photograph(browser.new_page(viewport=SIZE), url, Path(folder))
        pictures = ["-framerate", str(1000 / STEP_MS / STEPS_PER_PICTURE), "-i", f"{folder}/%04d.png"]
        palette = "split[a][b];[a]palettegen=max_colors=128[p];[b][p]paletteuse=dither=bayer:bayer_scale=5"
        subprocess.run(["ffmpeg", "-v", "error", "-y", *pictures, "-vf", palette, GIF], check=True)
    print(f"{GIF}: {GIF.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
