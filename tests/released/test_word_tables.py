"""Word tables, habits and a repertoire of version 1. `planned.json` has the gestures that 0.2.0 made with them."""

import json
from pathlib import Path

from agent.planner.planner import Planner

FOLDER = Path(__file__).with_name("word_tables")


def planned(planner, text):
    return [
        [g.name, g.handedness, g.expressivity.extent, g.referent and g.referent.extents and list(g.referent.extents)]
        for g in planner.say(text).gestures
    ]


def test_each_text_gets_the_same_gestures():
    planner = Planner(FOLDER / "model")
    expected = json.loads((FOLDER / "planned.json").read_text())
    assert {text: planned(planner, text) for text in expected} == expected
