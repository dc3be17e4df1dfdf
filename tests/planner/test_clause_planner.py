import math

import pytest

from agent.messages.utterances import Utterance
from agent.planner.planner import Planner


@pytest.fixture(scope="module")
def planner():
    return Planner()


def things(performance):
    return [gesture for gesture in performance.gestures if gesture.name == "thing"]


def reach(gesture):
    wrists = [waypoint.position for stroke in gesture.strokes.values() for waypoint in stroke]
    return max(math.dist(one, other) for one in wrists for other in wrists)


@pytest.mark.parametrize("text", ["The bar is on your left.", "For any issues, the big round desk is on your left."])
def test_a_direction_is_shown_by_every_speaker_in_every_stance(planner, text):
    for speaker in planner.speakers:
        for stance in planner.stances.names:
            gestures = planner.say(Utterance(text=text, speaker=speaker, stance=stance)).gestures
            assert "point" in [gesture.name for gesture in gestures], (speaker, stance)


@pytest.mark.parametrize(("side", "hand"), [("left", "lh"), ("right", "rh")])
def test_a_path_stays_on_the_side_that_was_pointed_to(planner, side, hand):
    gestures = planner.say(f"Turn {side} and then walk along the river.").gestures
    assert [gesture.handedness for gesture in gestures if gesture.name == "along"] == [hand]


def test_a_thing_knows_the_gesture_before_it_in_its_clause(planner):
    found = things(planner.say("You will see a round clock and a good deal further on a tall chimney"))
    assert [gesture.why.evidence["last_gesture"] for gesture in found] == ["false", "true"]


def test_a_smaller_thing_never_gets_the_larger_gesture(planner):
    found = things(planner.say("There is an atom. It has a tiny, dense nucleus."))
    assert found[0].referent.name == "atom"
    assert all(reach(gesture) < reach(found[0]) for gesture in found[1:])
    large, small = things(planner.say("There is a huge ball over by the door. There is a tiny ball as well."))
    assert reach(small) < reach(large)
