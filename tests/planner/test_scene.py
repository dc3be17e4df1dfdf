"""Scenes: their landmarks in a text, and their narration."""

import json
from itertools import islice

import numpy as np
import pytest

from agent.errors import UserError
from agent.messages.commands import decode_command
from agent.messages.gestures import Tree
from agent.messages.wire import pack
from agent.planner.planner import Planner
from agent.planner.scene import Scene, load_scene, narrate, requests


def test_the_town_has_every_shape(shipped):
    assert len({shipped.plan(request).referent.shape for request in requests(load_scene(None))}) == 10


def test_the_narration_is_seeded_and_its_words_agree_with_the_places():
    town = load_scene(None)
    planner, told = Planner(scene=town), list(islice(narrate(town, 1), 120))
    assert told == list(islice(narrate(town, 1), 120)) != list(islice(narrate(town, 2), 120))
    assert len({utterance.id for utterance in told}) == 120
    assert any("a U-shaped town hall" in utterance.text for utterance in told)
    sides = []
    for utterance in told:
        for gesture in planner.say(decode_command(pack(utterance))).gestures:
            if gesture.referent and gesture.referent.position:
                said = [side for side in ("left", "right") if f"on the {side}" in utterance.text.lower()]
                sides += [(side, gesture.why.evidence["position"]) for side in said]
    assert set(sides) == {("left", "left"), ("right", "right")}


def test_a_landmark_brings_its_tree_and_its_place_from_the_first_viewpoint(tmp_path):
    hut = {"name": "Zorb hut", "profile": "pointed", "extents": [3, 5, 3], "position": [10, 1.5, 0]}
    path = tmp_path / "scene.json"
    path.write_text(json.dumps({"landmarks": [hut], "viewpoints": [{"position": [0, 1.5, -10]}, {"heading": 90}]}))
    gestures = Planner(scene=load_scene(path)).say("We built the zorb hut.").gestures
    (referent,) = [gesture.referent for gesture in gestures if gesture.name == "thing"]
    assert (referent.shape, referent.extents) == ("pointed", (3, 5, 3))
    assert np.allclose(referent.position, (10, 0, 10))


def test_a_landmark_that_comes_up_again_is_only_recalled(tmp_path):
    path = tmp_path / "scene.json"
    path.write_text(json.dumps({"landmarks": [{"name": "shed", "extents": [3, 2, 2], "position": [0, 0, -9]}]}))
    first, again = islice(narrate(load_scene(path), 0), 2)
    assert "a wide shed" in first.text
    assert "behind me" in first.text.lower()
    assert "the shed" in again.text


@pytest.mark.parametrize(
    ("landmark", "complaint"),
    [({"extents": [1, 1, 1]}, "`name`"), ({"name": "x"}, "no size"), ({"name": "x", "size": 1}, "`size`.*extents")],
)
def test_a_bad_scene_names_the_landmark(tmp_path, landmark, complaint):
    path = tmp_path / "scene.json"
    path.write_text(json.dumps({"landmarks": [landmark]}))
    with pytest.raises(UserError, match=rf"landmarks\[0\].*{complaint}"):
        load_scene(path)


def test_a_planner_takes_a_scene_by_its_name_and_refuses_one_that_is_missing(tmp_path):
    [gesture] = [gesture for gesture in Planner(scene="town").say("See the church.").gestures if gesture.referent]
    assert gesture.referent.position
    with pytest.raises(UserError, match=r"nowhere\.json"):
        Planner(scene=tmp_path / "nowhere.json")


def test_a_landmark_is_found_under_any_punctuation():
    said = {"bell_tower": "the Bell Tower", "St. Anne": "Saint Anne's", "Queen's Gate": "Queens Gate", "M&S": "M and S"}
    planner = Planner(scene=Scene(landmarks=[Tree(name=name, extents=(6, 30, 6)) for name in said]))
    for name, words in said.items():
        assert [g.referent.name for g in planner.say(f"Go to {words}.").gestures if g.referent] == [name]
