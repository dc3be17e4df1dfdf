"""The rule tables and the post-check."""

from itertools import product

import pytest

from agent.errors import UserError
from agent.planner.planner import Planner


def test_the_papers_first_rule_draws_a_circle_right_down_left_up(plan):
    gesture = plan("round2d", evidence={"handedness": "rh", "handshape": "ASL-G", "technique": "drawing"})
    assert (gesture.movement_direction, gesture.movement_type) == (["right", "down", "left", "up"], "curved")
    assert gesture.why.rules["movement_direction"].startswith("movement_direction.csv, line ")


@pytest.mark.parametrize("handshape", ["ASL-C", "ASL-G", "ASL-5"])
def test_the_papers_second_rule_turns_the_left_palm_to_the_right(plan, handshape):
    referent = {"shape": "longish", "subparts": False, "main_axis": "z"}
    gesture = plan(referent, evidence={"handedness": "lh", "handshape": handshape, "technique": "shaping"})
    assert (gesture.palm_orientation, gesture.handshape) == ("right", handshape)
    assert ", line 2:" in gesture.why.rules["palm_orientation"]


@pytest.mark.parametrize("flat", ["ASL-B", "ASL-5"])
def test_a_flat_hand_never_postures_a_round_window(plan, shipped, flat):
    for speaker, seed in product(shipped.speakers, range(30)):
        gesture = plan("round2d", speaker=speaker, mode="sample", seed=seed, evidence={"technique": "posturing"})
        assert gesture.technique == "posturing"
        assert gesture.handshape != flat


def test_a_clash_keeps_the_evidence_if_another_choice_can_give_way(plan):
    gesture = plan("round2d", speaker="modeller", evidence={"handshape": "ASL-B", "handedness": "2h"})
    assert gesture.handshape == "ASL-B"
    assert gesture.technique != "posturing"
    assert [(clash.technique, clash.handshape) for clash in gesture.why.replanned] == [("posturing", "ASL-B")]


def test_evidence_that_forces_a_clash_loses_its_handshape_and_why_says_so(plan):
    gesture = plan("round2d", evidence={"technique": "posturing", "handshape": "ASL-B", "handedness": "2h"})
    assert (gesture.technique, gesture.handedness, gesture.handshape) == ("posturing", "2h", "ASL-C")
    (clash,) = gesture.why.replanned
    assert clash.handshape == "ASL-B"
    assert "straight" in clash.reason
    assert "round" in clash.reason


def test_mirrored_hands_give_way_to_one_for_a_shape_that_they_cannot_show(plan):
    sideways = {"idt": {"profile": "U", "extents": [30, 8, 20], "heading": 90}}
    gesture = plan(sideways, speaker="sketcher")
    assert (gesture.technique, gesture.handedness) == ("drawing", "rh")
    assert "opening" in gesture.why.replanned[0].reason


def test_an_edited_rule_changes_the_stroke_and_is_still_checked(edited, request_for):
    circle = request_for("round2d", evidence={"technique": "drawing", "handedness": "rh", "handshape": "ASL-G"})
    model = edited("rules/movement_direction.csv", "right > down > left > up", "Left>Down>Right>Up")
    first, second, *_ = Planner(model).plan(circle).strokes["right"]
    assert second.position[0] > first.position[0]
    edited("rules/movement_direction.csv", "Left>Down>Right>Up", "left > down")
    assert "corner" in Planner(model).plan(circle).why.replanned[0].reason


def test_a_lab_can_add_a_shape(edited, request_for):
    model = edited("shapes.csv", "cylinder,", "beam,straight,line,thin,9 x 1 x 1\ncylinder,")
    gesture = Planner(model).plan(request_for("beam", evidence={"technique": "drawing", "handedness": "rh"}))
    assert gesture.movement_direction == ["right"]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("rules/palm_orientation.csv", "shaping,lh", "shapping,lh", r"line 2: `technique` is 'shapping'.*drawing"),
        ("rules/palm_orientation.csv", "z,,,right", "z,,,east", r"line 2: `palm_orientation` is 'east'.*towards"),
        ("rules/palm_orientation.csv", "z,,,right", "z,,,left/right", r"line 2.*different axes"),
        ("rules/palm_orientation.csv", "z,,,right", "z,,,away", r"line 2 turns the palm away where .*finger_orient"),
        ("rules/palm_orientation.csv", "subparts", "subpart", r"unknown column `subpart`.*subparts"),
        ("rules/movement_type.csv", "\n,,,linear,", "", r"without an answer"),
        ("rules/movement_type.csv", "note\n", "note\n,,,linear,\n", r"line 3 can never fire.*line 2"),
        ("rules/movement_type.csv", ",,,none", ",,,linear", r"line 2 gives linear.*a hold is `none`"),
        ("rules/movement_direction.csv", ",,,hold", ",,,up >", r"line 2.*segments parted by"),
        ("shapes.csv", "1.5 x 1.5 x 0.1", "1.5 x 1.5", r"line 2: write `extents` as width x height x depth"),
        ("depictions.csv", "ASL-5", "ASL-B", r"line 3: give this `handshape` a name of its own"),
    ],
)
def test_a_bad_table_is_refused_on_loading_with_its_line(edited, name, old, new, message):
    with pytest.raises(UserError, match=message):
        Planner(edited(name, old, new))


def test_a_name_in_another_case_is_the_same_handshape_or_shape(edited, request_for):
    edited("depictions.csv", "ASL-B,", "asl-b,")
    planner = Planner(edited("shapes.csv", "round2d,", "Round2D,"))
    window = {"idt": {"extents": [2, 2, 0.1], "profile": "round"}}
    gesture = planner.plan(request_for(window, evidence={"technique": "posturing", "handshape": "ASL-B"}))
    assert (gesture.handshape, gesture.why.replanned[0].handshape) == ("ASL-C", "ASL-B")
