"""What an onlooker sees when the planner's own gestures are animated."""

import msgspec
import numpy as np
import pytest
from numpy.linalg import norm

from agent.messages.gestures import Request
from agent.planner.gnetic.vocabulary import step, unit
from agent.planner.planner import Planner
from agent.planner.scene import load_scene, requests
from tests.animation.samples import hand_axes, joints, playing

PLANNER = Planner()


def stroke_of(gesture):
    return joints(playing(gesture), np.linspace(gesture.timing.stroke_start, gesture.timing.stroke_end, 100))


def fingertips(referent, technique, handedness, **fields):
    evidence = {"technique": technique, "handedness": handedness}
    gesture = PLANNER.plan(msgspec.convert({"referent": referent, "evidence": evidence, **fields}, Request))
    points = stroke_of(gesture)
    return np.vstack([points[f"{side}IndexEnd"] for side in gesture.strokes])


@pytest.mark.parametrize("handedness", ["rh", "lh", "2h"])
def test_a_drawn_round_window_is_a_closed_circle_in_the_frontal_plane(handedness):
    tips = fingertips({"shape": "round2d"}, "drawing", handedness)
    spokes = tips - (tips.min(0) + tips.max(0)) / 2
    assert np.ptp(norm(spokes, axis=1)) < 0.15 * norm(spokes, axis=1).mean()
    assert np.ptp(tips[:, 2]) < 0.01
    angles = np.sort(np.arctan2(spokes[:, 1], spokes[:, 0]))
    assert np.degrees(np.diff(angles, append=angles[0] + 2 * np.pi).max()) < 20


@pytest.mark.parametrize("handedness", ["rh", "2h"])
def test_a_shaped_tower_is_taller_than_wide(handedness):
    width, height, _ = np.ptp(fingertips({"shape": "cylinder", "extents": [6, 30, 6]}, "shaping", handedness), axis=0)
    assert height > 3 * width


def test_the_stance_changes_the_size_of_what_is_drawn():
    stances = ("calming", "neutral", "lively")
    small, usual, large = (np.ptp(fingertips({"shape": "arch"}, "drawing", "rh", stance=s)[:, 1]) for s in stances)
    assert 1.1 * small < usual < large / 1.1


@pytest.mark.parametrize("speaker", PLANNER.speakers)
def test_palms_face_where_the_words_say_all_over_the_town(speaker):
    for request in requests(load_scene(None)):
        gesture = PLANNER.plan(msgspec.structs.replace(request, speaker=speaker, evidence={"gesture": True}))
        palm, _ = hand_axes(stroke_of(gesture), "left" if gesture.handedness == "lh" else "right")
        assert (palm @ unit(step(gesture.palm_orientation))).min() > 0.85, request.text
