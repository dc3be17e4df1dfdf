"""From picture to `emotion`, with Chromium's fake camera, and "Teach it me"."""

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
        output = ["-t", "4", "-r", "10", "-s", "320x240", "-pix_fmt", "yuv420p", path]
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
    wait_for(lambda: rig.published("emotion", tracking="ok", view="head"))
    assert rig.published("skeleton")[-1]["frame"]["joints"].keys() >= {"head", "left_shoulder", "right_shoulder"}


def test_a_dark_picture_is_named(visit, film):
    film("-f", "lavfi", "-i", "color=black")
    page = visit()
    use_camera(page)
    expect(page.locator("#advice")).to_contain_text("too dark")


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
    assert rig.published("emotion", subject="signer", tracking="ok")


def test_teaching_needs_a_real_person(visit, rig):
    rig.people = {"synthetic": {}}
    page = visit()
    expect(page.locator("#name")).to_have_text("A synthetic performer")
    press(page, "Teach it me")
    expect(page.locator("#notice")).to_contain_text("Use my camera")


@pytest.mark.parametrize(("right", "finding"), [("probabilities", "it helped"), ("untaught", "it did worse")])
def test_a_lesson_teaches_each_class_and_reports_only_what_later_motion_shows(visit, rig, right, finding):
    rig.people = {"Ann": {}}
    page = visit()
    expect(page.locator("#verdict")).to_have_text(re.compile("looks|Not sure"))
    classes = list(rig.published("status")[-1]["classes"])

    def rigged(message):
        """In the test, one of the two readings is always right, and the other always gives the first class."""
        tests = len(rig.published("reset", subject="Ann"))
        if message["type"] == "emotion" and tests and message["untaught"]:
            for field in ("probabilities", "untaught"):
                best = classes[tests - 1 if field == right else 0]
                message[field] = {name: float(name == best) for name in classes}
        return message

    rig.edit = rigged
    press(page, "Teach it me")
    expect(page.locator("#lesson-ask")).to_have_text(f"Get ready to be {classes[0]}")
    expect(page.locator("#lesson-count")).to_have_text(re.compile("[123]"))
    rig.frames_per_tick = 12
    expect(page.locator("#lesson-ask")).to_have_text(f"In this test, {finding}")
    counts = (len(classes), 1) if right == "probabilities" else (1, len(classes))
    expect(page.locator("#lesson-hint")).to_contain_text(re.compile(r"got {} of .* and {} without".format(*counts)))
    lessons = [
        message["type"] for message in rig.heard if message["type"] in ("taught", "reset") and message["subject"]
    ]
    assert lessons == ["taught"] * len(classes) + ["reset"] * len(classes)  # nothing is learned from the test
    assert all(seconds > 5 for seconds in rig.published("taught")[-1]["seconds"].values())
