"""The stage's player in Chromium, fed with the server's own clips."""

from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import numpy as np
import pytest
from numpy.linalg import norm

from agent.animation.face import FACE, VISEMES
from agent.body import rig
from agent.body.avatar import parse_avatar
from agent.body.proportions import STANDARD
from agent.dashboard import clips
from agent.messages.gestures import Cancelled
from tests.animation.samples import CIRCLE, LEFT, make, playing, say
from tests.body.avatars import vrm
from tests.body.characters import VARIANTS, character

STATIC = Path(clips.__file__).parent / "static"
SET_UP = """async (rig) => {
  const { Player } = await import("/stage/player.js");
  Object.assign(window, await import("/stage/avatar.js"), await import("/vendor/three.js"));
  Object.assign(window, { rig, player: new Player(rig) });
}"""
WEAR = """async (fitting) => {
  window.avatar = await loadAvatar(await (await fetch("/avatar.glb")).arrayBuffer(), rig, fitting);
  player.wear(avatar);
}"""
PLACES = """({ motion, times, nodes }) => {
  player.add(motion);
  return times.map((time) => {
    player.update(time);
    return nodes.map((node) => avatar.nodes[node].getWorldPosition(new Vector3()).toArray());
  });
}"""
MORPHS = """(motion) => {
  player.add(motion);
  player.update(0);
  const raised = [];
  avatar.root.traverse(({ morphTargetDictionary: names = {}, morphTargetInfluences: weights }) => {
    raised.push(...Object.keys(names).filter((name) => weights[names[name]] > 0.5));
  });
  return raised;
}"""
FACE_PIXELS = """(motion) => {
  player.add(motion);
  player.update(0);
  const { image } = player.root.getObjectByName("face").material.map;
  const { data } = image.getContext("2d").getImageData(0, 0, image.width, image.height);
  return data.filter((_, i) => i % 4 === 1).join();
}"""
TRACES = """(time) => {
  player.update(time);
  return player.root.children.filter((part) => part.ids && part.visible).map((trace) => trace.geometry.drawRange.count);
}"""


def motion(animator, now=0):
    return {"clip": clips.clip(animator, now), "traces": clips.traces(animator, now)}


def making_a_face(**channels):
    """A still clip. The lips are at rest unless a viseme is given."""
    channels.setdefault("sil", float(not channels.keys() & set(VISEMES)))
    clip = clips.clip(playing(), 0, 0)
    return {"clip": clip | {"face": [[channels.get(name, 0) for name in FACE]]}, "traces": []}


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

    run(SET_UP, clips.RIG)
    return run


@pytest.fixture
def wear(tab, run):
    def wear(data):
        tab.route("**/avatar.glb", lambda route: route.fulfill(body=data))
        avatar = parse_avatar(data)
        run(WEAR, clips.fitting(avatar))
        return avatar

    return wear


@pytest.mark.parametrize("build", [0, 1, "mixamo-centimetres", "rigify", "lying-giant"])
def test_an_avatars_bones_go_where_the_animator_puts_its_joints(run, wear, build):
    avatar = wear(character(**VARIANTS[build]) if build in VARIANTS else vrm(build))
    gesture = make(np.add(CIRCLE[:13], (0.17, 0, 0)), LEFT, both=True, movement_type="curved")
    animator, times = playing(gesture, body=avatar.body), np.linspace(0, 1.4, 12)
    asked = {"motion": motion(animator), "times": times.tolist(), "nodes": list(avatar.bones.values())}
    planned = animator.frames(times).positions(avatar.body)[:, [rig.INDEX[name] for name in avatar.bones]]
    assert norm(run(PLACES, asked) - planned - STANDARD.origin, axis=-1).max() < 0.01


def test_a_glbs_own_shapes_make_its_face(run, wear):
    wear(character(shapes=["viseme_aa", "viseme_PP", "eyeBlinkLeft", "mouthSmileLeft", "eyeLookOutLeft"]))
    assert run(MORPHS, making_a_face()) == []
    assert run(MORPHS, making_a_face(PP=1, blink=1)) == ["viseme_PP", "eyeBlinkLeft"]
    assert run(MORPHS, making_a_face(aa=1, eyesLeft=0.4)) == ["viseme_aa", "eyeLookOutLeft"]


def test_the_figure_shows_every_channel_of_the_face(run):
    faces = [run(FACE_PIXELS, making_a_face(**{name: 0.3 if name.startswith("eyes") else 1})) for name in FACE]
    pixels = np.array([face.split(",") for face in faces], int)
    differing = (np.abs(pixels[:, None] - pixels) > 40).sum(-1)
    assert differing[np.triu_indices(len(FACE), 1)].min() > 20


def test_a_long_performance_comes_in_pieces_and_a_cancel_stops_its_line(run):
    animator = playing()
    animator.follow(say("word " * 200, [make(start=0.5 + 4 * i, movement_type="curved") for i in range(25)]), 100)
    run("(motion) => player.add(motion)", motion(animator, 100))
    [whole] = run(TRACES, 101.6)
    for now in (101, 102, 103, 104):
        run("(motion) => player.add(motion)", motion(animator, now))
    assert run(TRACES, 105) == [pytest.approx(whole / 2, rel=0.05)]
    run("(cause) => player.follow(cause, 105)", Cancelled(id="u"))
    assert run(TRACES, 105.6) == [pytest.approx(whole / 2, rel=0.05)]
