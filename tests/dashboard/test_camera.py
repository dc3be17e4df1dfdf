"""From picture to `emotion`, with Chromium's fake camera."""

import re
import subprocess

import numpy as np
import pytest
from playwright.sync_api import expect

from agent.sensing.judge.faults import FAULTS
from tests.dashboard.films import NOSE, PICTURE_TIMES, SPY, WITHOUT_MODELS, poses_of, signer, turned
from tests.dashboard.looking import expect_to_have_shown, press, stored
from tests.dashboard.rig import clock, motion_file, wait_for


@pytest.fixture(scope="module")
def film(tmp_path_factory, program):
    """Puts something in front of the fake camera, from ffmpeg's input options."""
    path = tmp_path_factory.mktemp("camera") / "camera.y4m"

    def film(*source):
        output = ["-t", "2", "-r", "8", "-s", "320x240", "-pix_fmt", "yuv420p", path]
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
    expect(page.locator("#verdict")).to_have_text(re.compile("looks|Not sure yet"))
    joints = rig.published("skeleton")[-1]["frame"]["joints"]
    assert joints["head"][1] > joints["left_shoulder"][1]
    assert 0.25 < joints["left_shoulder"][0] - joints["right_shoulder"][0] < 0.45  # facing us, in metres
    poses = poses_of(page.evaluate("sent"))
    assert {field for pose in poses for field in pose} == {"type", "t", "points", "face_points"}
    assert 478 in {len(pose["face_points"] or []) for pose in poses}
    expect(page.locator("#smile")).to_be_visible()

    page.set_input_files("#file", {"name": "broken.mp4", "mimeType": "video/mp4", "buffer": bytes(1000)})
    expect(page.locator("#notice")).to_contain_text("Cannot use broken.mp4")
    expect(page.locator("#name")).to_have_text("You")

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

    def too_slow(message):
        if message["type"] == "status":
            message["subjects"] = [person | {"problem": problem} for person in message["subjects"]]
        return message

    [problem] = [fault.problem for fault in FAULTS if "a reading needs" in fault.problem]
    rig.edit = too_slow
    expect(page.locator("#verdict-detail")).to_have_text(re.compile("^Too few pictures a second[^`]*$"))


def test_a_blocked_or_missing_camera_is_named(visit):
    page = visit(script=WITHOUT_MODELS)
    page.context.grant_permissions([])
    press(page, "Use my camera")
    expect(page.locator("#notice")).to_contain_text("The camera is blocked")
    page.evaluate("() => { navigator.mediaDevices.getUserMedia = () => Promise.reject({ name: 'NotFoundError' }) }")
    press(page, "Use my camera")
    expect(page.locator("#notice")).to_contain_text("No camera was found")


def read_to_the_end(page, video):
    page.set_input_files("#file", video)
    page.wait_for_function("name => document.querySelector('.who').innerText.includes(name)", arg=video.stem)
    expect(page.locator("#verdict")).to_contain_text("Ended")
    return poses_of(page.evaluate("sent.splice(0)"))


def test_a_phones_rotation_tag_gives_the_same_pictures_as_an_upright_video(blank, ffmpeg, shared):
    first_picture = """async (bytes) => {
      const { videoPictures } = await import("/static/camera/video.js");
      const [{ bitmap }] = await Array.fromAsync(videoPictures(new File([Uint8Array.from(bytes)], "a.mp4")));
      const pen = new OffscreenCanvas(32, 24).getContext("2d");
      pen.drawImage(bitmap, 0, 0, 32, 24);
      return [[bitmap.width, bitmap.height], [...pen.getImageData(0, 0, 32, 24).data]];
    }"""
    upright = signer(ffmpeg, shared)
    plain, tagged = (blank.evaluate(first_picture, list(v.read_bytes())) for v in (upright, turned(ffmpeg, upright)))
    assert plain[0] == tagged[0] == [320, 240]
    assert np.abs(np.subtract(plain[1], tagged[1])).mean() < 3 < np.std(plain[1])


def test_a_stalled_tab_does_not_change_a_videos_reading(visit, rig, ffmpeg, shared):
    stall_once = """
      const passOn = WebSocket.prototype.send;
      WebSocket.prototype.send = function (data) {
        const stalls = window.mustStall && JSON.parse(data).t > 0.6;
        for (const until = performance.now() + 3300; stalls && performance.now() < until; ) window.mustStall = false;
        passOn.call(this, data);
      };"""
    page = visit(script=SPY + stall_once)
    steady = read_to_the_end(page, signer(ffmpeg, shared, name="steady.mp4"))
    assert [pose["t"] for pose in steady] == pytest.approx(PICTURE_TIMES, abs=0.002)
    assert steady[-1]["face_points"][1][:2] == pytest.approx(NOSE, abs=6)
    expect(page.locator("#verdict-detail")).not_to_contain_text("Warning")

    page.evaluate("window.mustStall = true")
    read_to_the_end(page, signer(ffmpeg, shared, name="stalled.mp4"))
    wait_for(lambda: rig.published("cue", subject="stalled", name="left"))

    def readings(subject):
        tracked = rig.published("emotion", subject=subject, tracking="ok")
        return [(emotion["t"], emotion["evidence_s"], emotion["probabilities"]) for emotion in tracked]

    assert readings("stalled") == readings("steady") != []
    assert len(rig.published("cue", subject="stalled", name="arrived")) == 1


def test_a_dark_video_is_not_read_and_the_page_says_why(visit, rig, ffmpeg, shared):
    page = visit(script=SPY)
    dimmed = signer(ffmpeg, shared, name="dark.mp4", look="colorchannelmixer=rr=0.15:gg=0.15:bb=0.15")
    assert not any(pose["points"] for pose in read_to_the_end(page, dimmed))
    expect(page.locator("#verdict")).to_have_text("Ended with no reading")
    expect(page.locator("#verdict-detail")).to_contain_text("too dark")
    page.locator("#show-reading").click()
    expect(page.locator("#probabilities")).to_contain_text("positive")
    expect(page.locator("#probabilities")).not_to_contain_text("%")


def test_a_video_stops_a_motion_file_and_starts_again_after_a_restart(visit, rig, ffmpeg):
    page = visit(script=SPY + WITHOUT_MODELS)
    page.set_input_files("#file", motion_file("first.jsonl", clock(0, 60)))
    expect(page.locator("#name")).to_have_text("first")
    page.set_input_files("#file", ffmpeg("endless.mp4", "-f", "lavfi", "-i", "color=gray:s=64x48:r=4:d=120"))
    expect(page.locator("#advice")).to_have_text("Nobody is in this part of the video")
    assert stored(page, "takes.get('first').state") == "interrupted"
    rig.edit = lambda message: message | {"run_id": "another"} if message["type"] == "status" else message
    expect_to_have_shown(page, "notice", "endless.mp4 is read again from its start")
    wait_for(lambda: [pose["t"] for pose in poses_of(page.evaluate("sent"))].count(0) == 2)


def test_a_video_that_is_cut_short_ends_with_a_warning(visit, ffmpeg):
    def cut_short(name):
        source = ["-f", "lavfi", "-i", "color=gray:s=64x48:r=4:d=2,noise=alls=100:allf=t"]
        path = ffmpeg(name, *source, "-g", "1", "-movflags", "faststart")
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
        return path

    decode = """async ([name, bytes]) => {
      const { videoPictures } = await import("/static/camera/video.js");
      const file = new File([Uint8Array.from(bytes)], name);
      return Array.fromAsync(videoPictures(file)).catch(({ message }) => message);
    }"""
    page, warning = visit(script=WITHOUT_MODELS), re.compile(r"stop after [01]\.\d s.*cut short")
    for name in ("cut.webm", "cut.gif"):
        assert warning.search(page.evaluate(decode, [name, list(cut_short(name).read_bytes())]))
    page.set_input_files("#file", cut_short("cut.mp4"))
    expect(page.locator("#verdict-detail")).to_contain_text(warning)
    expect(page.locator("#verdict")).to_contain_text("Ended")


def test_a_slow_camera_is_named_by_its_mean_rate_however_unevenly_its_pictures_come(blank):
    is_slow = """async (steps) => {
      const pace = new (await import("/static/camera/advice.js")).Pace();
      for (let [i, t] = [0, 0]; t < 10; t += steps[i++ % steps.length]) pace.note(t);
      return pace.isSlow;
    }"""
    assert blank.evaluate(is_slow, [0.05, 0.3])
    assert blank.evaluate(is_slow, [0.15])
    assert not blank.evaluate(is_slow, [0.03] * 20 + [0.4])
