"""A model folder with edited tables, and a scene, as 0.1.0 read them. `planned.jsonl` has that version's gestures."""

import json
from pathlib import Path

import pytest

from agent.messages.commands import decode_command
from agent.messages.utterances import Utterance
from agent.planner.planner import Planner
from agent.planner.scene import load_scene, narrate

FOLDER = Path(__file__).with_name("edited_tables")


def test_requests_get_the_same_gestures():
    planner = Planner(FOLDER / "model")
    for case in map(json.loads, (FOLDER / "planned.jsonl").read_text().splitlines()):
        g = planner.plan(decode_command(json.dumps(case["request"]).encode()))
        form = [g.technique, g.handedness, g.handshape, g.palm_orientation, g.finger_orientation, g.movement_direction]
        waypoints = [waypoint for stroke in g.strokes.values() for waypoint in (stroke[len(stroke) // 3], stroke[-1])]
        numbers = [number for waypoint in waypoints for number in (waypoint.t, *waypoint.position)]
        assert form == case["form"]
        assert numbers + ([g.timing.end] if g.timing else []) == pytest.approx(case["numbers"], abs=0.0011)


def test_its_speaker_stance_and_scene_serve_utterances():
    scene = load_scene(FOLDER / "scene.json")
    planner = Planner(FOLDER / "model", scene=scene)
    (wave,) = planner.say(Utterance(text="Hello!", speaker="leftie", stance="playful")).gestures
    assert (wave.handedness, wave.expressivity.speed) == ("lh", 1.5)
    things = [gesture.referent for gesture in planner.say(next(narrate(scene))).gestures if gesture.name == "thing"]
    assert [(thing.name, thing.shape) for thing in things] == [("tower", "cylinder")]
