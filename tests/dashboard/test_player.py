"""The stage's player in Chromium, fed with the server's own clips."""

from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import numpy as np
import pytest
from numpy.linalg import norm

from agent.body.vrm import parse_vrm
from agent.dashboard import clips
from agent.messages.gestures import Cancelled
from agent.messages.utterances import Viseme
from tests.animation.samples import CIRCLE, HANDSHAPES, LEFT, hand_gap, make, playing, say
from tests.body.avatars import BUILDS, vrm

STATIC = Path(clips.__file__).parent / "static"
SET_UP = """async (welcome) => {
  const { Player } = await import("/stage/player.js");
  Object.assign(window, await import("/stage/avatar.js"), await import("/vendor/three.js"));
  Object.assign(window, { welcome, player: new Player(welcome) });
}"""
JOINTS = """async ({ fitting, animation, times }) => {
  const avatar = await loadAvatar(await (await fetch("/avatar.vrm")).arrayBuffer(), welcome.rig, fitting);
  player.wear(avatar);
  player.play(animation);
  const bone = (name) => avatar.vrm.humanoid.getRawBoneNode(name);
  const node = (name) => (name.endsWith("End") ? bone(name.replace("End", "Distal"))?.children[0] : bone(name));
  const names = welcome.rig.names.filter((name) => /Hand|Thumb|Index|Middle|Ring|Little/.test(name));
  return times.map((time) => {
    player.update(time, 7 * time);
    return Object.fromEntries(names.map((name) => [name, node(name).getWorldPosition(new Vector3()).toArray()]));
  });
}"""
EXPRESSIONS = """async ({ fitting, animation }) => {
  const avatar = await loadAvatar(await (await fetch("/avatar.vrm")).arrayBuffer(), welcome.rig, fitting);
  player.wear(avatar);
  player.play(animation);
  return [[0.5, 0], [1.5, 0], [0.5, 1.3]].map(([time, now]) => {
    player.update(time, now);
    return ["aa", "blink"].map((name) => Math.round(avatar.vrm.expressionManager.getValue(name)));
  });
}"""
FACE_PIXELS = """({ animation, time, now }) => {
  player.play(animation);
  player.update(time, now);
  const { image } = player.root.getObjectByName("face").material.map;
  const { data } = image.getContext("2d").getImageData(0, 0, image.width, image.height);
  const inked = (half) => half.filter((alpha, i) => i % 4 === 3 && alpha === 255).length;
  return { eyes: inked(data.slice(0, data.length / 2)), mouth: inked(data.slice(data.length * 0.65 & ~3)) };
}"""
TRACES = """(time) => {
  player.update(time, 0);
  return player.root.children.filter((part) => part.ids && part.visible).map((trace) => trace.geometry.drawRange.count);
}"""


@pytest.fixture(scope="module")
def tab(browser):
    def serve(route):
        path = urlsplit(route.request.url).path[1:]
        route.fulfill(path=STATIC / path) if path else route.fulfill(body="<body>", content_type="text/html")

    tab = browser.new_page()
    tab.route("**/*", serve)
    tab.goto("http://127.0.0.1/")
    return tab


@pytest.fixture
def run(tab):
    def run(script, argument):
        return tab.evaluate(f"(json) => ({script})(JSON.parse(json))", msgspec.json.encode(argument).decode())

    run(SET_UP, clips.figure(playing()))
    return run


@pytest.mark.parametrize("build", ["cc0", "slight", "big-handed"])
def test_an_avatars_fingertips_are_on_the_line_and_its_hands_apart(tab, run, shared, build):
    data = vrm(**BUILDS[build]) if build in BUILDS else (shared / "data/avatar-cc0.vrm").read_bytes()
    tab.route("**/avatar.vrm", lambda route: route.fulfill(body=data))
    body = parse_vrm(data)
    gesture = make(np.add(CIRCLE[:13], (0.17, 0, 0)), LEFT, both=True, movement_type="curved")  # the hands meet
    [line, _] = clips.animate(playing(), gesture, 0)["traces"]  # as the built-in figure draws it
    animation, times = clips.animate(playing(body=body), gesture, 0), np.linspace(0.4, 1.4, 20).tolist()
    found = run(JOINTS, {"fitting": clips.fitting(body, HANDSHAPES), "animation": animation, "times": times})
    points = {name: np.array([frame[name] for frame in found]) for name in found[0]}
    assert norm(points["leftIndexEnd"] - line["points"][::5], axis=1).max() < 0.02
    assert hand_gap(points) > 0.015


@pytest.mark.parametrize("version", [0, 1])
def test_an_avatars_own_expressions_move_its_lips_and_eyelids(tab, run, version):
    tab.route("**/avatar.vrm", lambda route: route.fulfill(body=vrm(version)))
    fitting = clips.fitting(parse_vrm(vrm(version)), HANDSHAPES)
    animation = clips.animate(playing(), say(mouth=[Viseme("aa", 1, 2)]), 0)
    assert run(EXPRESSIONS, {"fitting": fitting, "animation": animation}) == [[0, 0], [1, 0], [0, 1]]


def test_the_figures_lips_open_and_its_eyes_blink(run):
    animation = clips.animate(playing(), say(mouth=[Viseme("aa", 1, 2)]), 0)
    quiet, speaking, blinking = (
        run(FACE_PIXELS, {"animation": animation, "time": time, "now": now})
        for time, now in ((0.5, 0), (1.5, 0), (0.5, 1.3))
    )
    assert speaking["mouth"] > 3 * quiet["mouth"] > 0
    assert blinking["eyes"] < quiet["eyes"] / 2


def test_a_long_performance_comes_in_pieces_and_a_cancel_stops_its_line(run):
    animator = playing()
    performance = say("word " * 200, [make(start=0.5 + 4 * i, movement_type="curved") for i in range(25)])
    animation = clips.animate(animator, performance, 100)
    assert animation["clip"]["times"][-1] < 3
    assert clips.animate(animator, performance.gestures[0], 100) is None
    run("(animation) => player.play(animation)", animation)
    [whole] = run(TRACES, 1.6)
    for now in (101, 102, 103, 104):
        run("(motion) => player.extend(motion)", clips.upcoming(animator, now))
    assert run(TRACES, 5) == [pytest.approx(whole / 2, rel=0.05)]
    run("(animation) => player.play(animation)", clips.animate(animator, Cancelled(id="u"), 105))
    assert run(TRACES, 0.6) == [pytest.approx(whole / 2, rel=0.05)]
    assert clips.upcoming(animator, 106) is None
