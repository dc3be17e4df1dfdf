"""The analysis of trees, and scenes."""

import pytest

from agent.errors import MessageError


def box(extents, position):
    return {"extents": extents, "position": position}


BACK, LEFT_WING, RIGHT_WING = box([30, 9, 6], [0, 0, 7]), box([6, 9, 14], [12, 0, -3]), box([6, 9, 14], [-12, 0, -3])
GATEWAY = [box([1, 4, 1], [2, 2, 0]), box([1, 4, 1], [-2, 2, 0]), box([5, 1, 1], [0, 4.5, 0])]
SHAFT, SPIRE = box([4, 20, 4], [0, 0, 0]) | {"profile": "round"}, box([4, 5, 4], [0, 12.5, 0]) | {"profile": "pointed"}


@pytest.mark.parametrize(
    ("tree", "shape", "symmetry", "main_axis"),
    [
        ({"extents": [2, 2, 0.1], "profile": "round"}, "round2d", "round", "none"),
        ({"extents": [2, 2, 2], "profile": "round"}, "round3d", "round", "none"),
        ({"extents": [2, 9, 2], "profile": "round"}, "cylinder", "round", "y"),
        ({"extents": [1, 1, 9]}, "longish", "mirror", "z"),
        ({"extents": [9, 4, 5]}, "box", "mirror", "x"),
        ({"extents": [9, 0, 5]}, "flat", "mirror", "x"),
        ({"extents": [4, 9, 4], "profile": "pointed"}, "pointed", "mirror", "y"),
        ({"extents": [4, 4, 1], "profile": "arched"}, "arch", "mirror", "none"),
        ({"parts": [BACK, LEFT_WING, RIGHT_WING]}, "U", "mirror", "x"),
        ({"parts": [BACK, LEFT_WING]}, "L", "none", "x"),
        ({"parts": [BACK, {"name": "wings", "parts": [LEFT_WING, RIGHT_WING]}]}, "U", "mirror", "x"),
        ({"parts": [{"heading": 90, "position": [5, 0, 0], "parts": [BACK, LEFT_WING]}]}, "L", "none", "z"),
        ({"parts": GATEWAY}, "arch", "mirror", "none"),
        ({"parts": [SHAFT, SPIRE]}, "cylinder", "round", "y"),
        ({"extents": [9, 6, 5], "parts": [box([1, 2, 0.1], [3, -2, -2.5])]}, "box", "none", "x"),
    ],
)
def test_a_tree_gives_its_features(plan, tree, shape, symmetry, main_axis):
    seen = plan({"idt": tree}).referent
    assert (seen.shape, seen.symmetry, seen.main_axis, seen.subparts) == (shape, symmetry, main_axis, "parts" in tree)


def test_the_features_are_those_of_the_speakers_viewpoint(plan):
    hall = {"position": [20, 0, 50], "parts": [BACK, LEFT_WING, RIGHT_WING]}
    front = plan({"idt": hall})
    assert (front.referent.main_axis, front.referent.opening, front.why.evidence["position"]) == (
        "x",
        "towards",
        "left",
    )
    beside = plan({"idt": hall, "viewpoint": {"position": [-40, 0, 30], "heading": 90}})
    assert (beside.referent.main_axis, beside.referent.opening) == ("z", "left")
    assert beside.referent.position == pytest.approx((-20, 0, 60))
    assert beside.why.evidence["position"] == "right"


def test_a_stated_feature_wins_over_the_trees_and_evidence_over_both(plan):
    referent = {"idt": {"extents": [2, 2, 2], "profile": "round"}, "shape": "box"}
    assert plan(referent).why.evidence["shape"] == "box"
    gesture = plan(referent, evidence={"Shape": "ARCH", "position": "left", "technique": "drawing"})
    assert (gesture.referent.shape, gesture.movement_type, gesture.why.evidence["position"]) == (
        "arch",
        "curved",
        "left",
    )


def test_a_tree_with_no_size_is_refused(plan):
    with pytest.raises(MessageError, match="give it `extents`"):
        plan({"idt": {"name": "ghost", "parts": [{}]}})
