"""From picture to `emotion`, with Chromium's fake camera."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.dashboard.looking import press
from tests.dashboard.rig import wait_for

SPY = """
  window.sent = [];
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) { sent.push(data); send.call(this, data); };"""


@pytest.fixture(scope="module")
def film(tmp_path_factory, program):
    """Puts something in front of the fake camera, from ffmpeg's input options."""
    path = tmp_path_factory.mktemp("camera") / "camera.y4m"

    def film(*source):
        output = ["-t", "4", "-r", "8", "-s", "320x240", "-pix_fmt", "yuv420p", path]
        subprocess.run([program("ffmpeg"), "-v", "error", "-y", *source, *output], check=True)
        return path

    return film


@pytest.fixture(scope="module")
def browser(launch, film):
    picture = film("-f", "lavfi", "-i", "color=black")
    return launch("--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={picture}")


def use_camera(page):
    page.context.grant_permissions(["camera"])
    press(page, "Use my camera")


def test_the_camera_is_read_and_only_landmarks_leave_the_browser(visit, rig, film, shared):
    film("-i", shared / "captures/webcam/book.mkv")
    page = visit(script=SPY)
    use_camera(page)
    expect(page.locator("#name")).to_have_text("You")
    subject = wait_for(lambda: rig.published("emotion", tracking="ok"))[0]["subject"]
    assert subject.startswith("camera-")
    expect(page.locator("#verdict")).to_have_text(re.compile("Your movement looks|Not sure yet"))
    joints = rig.published("skeleton")[-1]["frame"]["joints"]
    assert joints["head"][1] > joints["left_shoulder"][1]
    assert 0.25 < joints["left_shoulder"][0] - joints["right_shoulder"][0] < 0.45  # facing us, in metres
    assert max(map(len, page.evaluate("sent"))) < 4000

    press(page, "Stop my camera")
    expect(page.locator("#verdict")).to_have_text("Nobody here yet")
    wait_for(lambda: not page.workers or page.wait_for_timeout(50))


def test_head_and_shoulders_are_enough_and_arms_outside_the_picture_are_not_guessed(visit, rig, film, shared):
    film("-i", shared / "captures/webcam/head-pose-face-detection-male.gif")
    page = visit()
    use_camera(page)
    expect(page.locator("#advice")).to_contain_text("Step back to show your arms")
    expect(page.locator("#verdict-detail")).to_contain_text("Too few pictures a second")
    wait_for(lambda: rig.published("emotion", tracking="ok", view="head"))
    assert rig.published("skeleton")[-1]["frame"]["joints"].keys() >= {"head", "left_shoulder", "right_shoulder"}


def test_a_dark_picture_is_named(visit, film):
    film("-f", "lavfi", "-i", "color=black")
    page = visit()
    use_camera(page)
    expect(page.locator("#advice")).to_contain_text("too dark")
    expect(page.locator("#verdict")).to_have_text("It cannot see you")


def test_a_blocked_or_missing_camera_is_named(visit):
    page = visit()
    page.context.grant_permissions([])
    press(page, "Use my camera")
    expect(page.locator("#notice")).to_contain_text("The camera is blocked")
    page.evaluate("() => { navigator.mediaDevices.getUserMedia = () => Promise.reject({ name: 'NotFoundError' }) }")
    press(page, "Use my camera")
    expect(page.locator("#notice")).to_contain_text("No camera was found")


def test_a_video_is_read_at_its_own_times(visit, rig, shared, program, tmp_path):
    thinned = ["-i", shared / "captures/webcam/book.mkv", "-t", "2", "-r", "12", tmp_path / "signer.mp4"]
    subprocess.run([program("ffmpeg"), "-v", "error", *thinned], check=True)
    page = visit(script=SPY)
    page.set_input_files("#file", tmp_path / "signer.mp4")
    expect(page.locator("#verdict")).to_contain_text("Ended")
    times = page.evaluate("sent.map((text) => JSON.parse(text)).filter(({ points }) => points).map(({ t }) => t)")
    assert times == pytest.approx([i / 12 for i in range(24)], abs=0.002)
    wait_for(lambda: rig.published("emotion", subject="signer", tracking="ok"))
    expect(page.locator("#verdict-detail")).not_to_contain_text("Warning")


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".gif"])
def test_a_video_that_is_cut_short_ends_with_a_warning(visit, program, tmp_path, suffix):
    path = tmp_path / f"cut{suffix}"
    source = ["-f", "lavfi", "-i", "color=gray:s=64x48:r=4:d=2,noise=alls=100:allf=t"]
    subprocess.run([program("ffmpeg"), "-v", "error", *source, "-g", "1", "-movflags", "faststart", path], check=True)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    page = visit()
    page.set_input_files("#file", path)
    expect(page.locator("#verdict-detail")).to_contain_text(re.compile(r"Warning: .*stop after [01]\.\d s.*cut short"))
    expect(page.locator("#verdict")).to_contain_text("Ended")


def test_a_slow_camera_is_named_by_its_mean_rate_however_unevenly_its_pictures_come(visit):
    is_slow = """async (steps) => {
      const pace = new (await import("/static/camera/advice.js")).Pace();
      for (let [i, t] = [0, 0]; t < 10; t += steps[i++ % steps.length]) pace.note(t);
      return pace.isSlow;
    }"""
    page = visit()
    assert [page.evaluate(is_slow, steps) for steps in ([0.05, 0.3], [0.15], [0.03] * 20 + [0.4])] == [
        True,
        True,
        False,
    ]
