"""The camera and a video in Firefox, whose `VideoFrame` has other times than Chromium's."""

import base64
import os
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from tests.dashboard.films import NOSE, PICTURE_TIMES, SPY, WITHOUT_MODELS, poses_of, signer, turned
from tests.dashboard.rig import wait_for

PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "media.autoplay.default": 0,
    "ui.prefersReducedMotion": 1,
    "webgl.force-enabled": True,
    # It must not phone home.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
# Firefox's fake camera shows only plain colours, so a person comes from a canvas.
FILMED_CAMERA = """
const [jpeg] = arguments;
navigator.mediaDevices.getUserMedia = async () => {
  const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${jpeg}` });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  setInterval(() => canvas.getContext("2d").drawImage(image, 10 * Math.sin(performance.now() / 300), 0), 60);
  canvas.getContext("2d");
  return canvas.captureStream();
};"""


@pytest.fixture(scope="module")
def display(program):
    """Firefox has no WebGL without a screen."""
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        yield ":" + screen.stdout.readline().strip()
        screen.terminate()


@pytest.fixture(scope="module")
def driver(program, display):
    options = webdriver.FirefoxOptions()
    for name, value in PREFERENCES.items():
        options.set_preference(name, value)
    program("firefox")
    environment = os.environ | {"DISPLAY": display, "MOZ_ENABLE_WAYLAND": "0"}
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"), env=environment)) as driver:
        driver.set_window_size(800, 500)
        yield driver


@pytest.fixture
def firefox(driver, rig, url):
    driver.get(url)
    driver.execute_script(SPY)
    wait_for(lambda: text(driver, "link") == "Live")
    yield driver
    driver.get("about:blank")


def text(driver, id):
    return driver.find_element(By.ID, id).text


def poses(driver):
    return poses_of(driver.execute_script("return window.sent"))


def test_the_cameras_pictures_have_rising_times(firefox):
    firefox.execute_script(WITHOUT_MODELS)
    firefox.find_element(By.ID, "camera").click()
    wait_for(lambda: len(poses(firefox)) >= 8 or text(firefox, "notice"))
    assert text(firefox, "notice") == ""
    times = [pose["t"] for pose in poses(firefox)]
    assert times == sorted(set(times))


def test_a_person_in_front_of_the_camera_arrives_with_a_face(firefox, rig, ffmpeg, shared):
    still = ffmpeg("still.jpg", "-i", shared / "captures/webcam/book.mkv", "-frames:v", "1", "-s", "320x240")
    firefox.execute_script(FILMED_CAMERA, base64.b64encode(still.read_bytes()).decode())
    firefox.find_element(By.ID, "camera").click()
    wait_for(lambda: [pose for pose in poses(firefox) if pose["points"] and pose["face_points"]])
    wait_for(lambda: text(firefox, "name") == "You")
    wait_for(lambda: rig.published("skeleton"))


def test_a_video_from_a_phone_is_read_upright_at_its_own_times(firefox, rig, ffmpeg, shared):
    firefox.find_element(By.ID, "file").send_keys(str(turned(ffmpeg, signer(ffmpeg, shared))))
    wait_for(lambda: text(firefox, "verdict").startswith("Ended") or text(firefox, "notice"))
    assert text(firefox, "notice") == ""
    found = poses(firefox)
    assert [pose["t"] for pose in found] == pytest.approx(PICTURE_TIMES, abs=0.002)
    nose, forehead, chin = (found[-1]["face_points"][i] for i in (1, 10, 152))
    assert nose[:2] == pytest.approx(NOSE, abs=6)
    assert chin[1] - forehead[1] > 3 * abs(chin[0] - forehead[0])
    assert rig.published("emotion", tracking="ok")
