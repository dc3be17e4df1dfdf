"""A lab's own repertoire. `planned.json` has the waypoints that 0.2.0 planned from it."""

import json
from pathlib import Path

import pytest

from agent.planner.planner import Planner

FOLDER = Path(__file__).with_name("repertoire")


@pytest.mark.parametrize("name", ["sip", "wave"])
def test_its_gestures_keep_their_waypoints(name):
    [gesture] = [each for each in Planner(FOLDER).say(f"[{name}] There.").gestures if each.name == name]
    strokes = gesture.strokes.items()
    waypoints = {side: [[*w.position, *w.palm, *w.fingers, w.handshape] for w in stroke] for side, stroke in strokes}
    assert waypoints == json.loads((FOLDER / "planned.json").read_text())[name]
