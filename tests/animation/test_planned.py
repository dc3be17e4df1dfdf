"""What an onlooker sees when the planner's own gestures are animated."""

import msgspec
import numpy as np
import pytest
from numpy.linalg import norm

from agent.body.avatar import parse_avatar
from agent.body.proportions import STANDARD
from agent.messages.gestures import Request
from agent.motion.vectors import unit
from agent.planner.gnetic.vocabulary import step
from agent.planner.planner import Planner
from agent.planner.scene import load_scene, requests
from tests.animation.onlooker import misses
from tests.animation.samples import hand_axes, hand_gap, joints, make, playing
from tests.body.avatars import BUILDS, vrm

PLANNER = Planner()


def stroke_of(gesture, body=STANDARD):
    return joints(playing(gesture, body=body), np.linspace(gesture.timing.stroke_start, gesture.timing.stroke_end, 100))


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


@pytest.fixture(params=["avatar-cc0.vrm", *BUILDS])
def avatar(request):
    if request.param in BUILDS:
        return parse_avatar(vrm(**BUILDS[request.param])).body
    return parse_avatar((request.getfixturevalue("shared") / "data" / request.param).read_bytes()).body


def test_an_avatars_fingertips_keep_to_the_path_and_its_hands_apart(avatar):
    for request in list(requests(load_scene(None)))[::2]:
        for technique in ("shaping", "drawing"):
            evidence = {"gesture": True, "handedness": "2h", "technique": technique}
            gesture = PLANNER.plan(msgspec.structs.replace(request, evidence=evidence))
            planned, made = stroke_of(gesture), stroke_of(gesture, avatar)
            for side in gesture.strokes:
                assert norm(made[f"{side}IndexEnd"] - planned[f"{side}IndexEnd"], axis=1).max() < 0.03, request.text
            assert hand_gap(joints(playing(gesture, body=avatar), np.arange(0, 2.5, 0.1))) > 0.01, request.text


def test_a_long_hand_whose_wrist_is_at_its_limit_keeps_its_fingertips_on_the_path(shared):
    body = parse_avatar((shared / "data/avatar-cc0.vrm").read_bytes()).body
    *_, roof = (request for request in requests(load_scene(None)) if request.referent.name == "roof")
    evidence = {"gesture": True, "handedness": "2h", "technique": "shaping"}
    gesture = Planner().plan(msgspec.structs.replace(roof, evidence=evidence))
    assert max(misses(playing(gesture, body=body, seed=seed), gesture)[0] for seed in range(4)) < 0.02


def test_the_quick_part_of_a_slow_stroke_keeps_to_its_time():
    across = np.interp(np.arange(16), [0, 6, 9, 15], [-0.3, -0.29, -0.1, -0.09])
    gesture = make([(x, -0.15, 0.3) for x in across])
    assert max(misses(playing(gesture, seed=seed), gesture)[0] for seed in range(6)) < 0.02


@pytest.mark.parametrize(
    ("word", "direction"),
    [("left", (1, 0, 0)), ("right", (-1, 0, 0)), ("up", (0, 1, 0)), ("down", (0, -1, 0)), ("behind", (0, 0, -1))],
)
def test_the_finger_points_where_the_text_says(word, direction):
    performance = Planner().say(f"It is [point {word}] there.")
    [gesture] = [gesture for gesture in performance.gestures if gesture.kind == "deictic"]
    [side] = gesture.strokes
    points = joints(playing(performance), gesture.timing.stroke_end)
    finger = (points[f"{side}IndexEnd"] - points[f"{side}IndexProximal"])[0]
    assert np.dot(unit(finger), direction) > np.cos(np.radians(10))


def test_two_hands_with_curled_fingers_are_planned_apart():
    evidence = {"technique": "posturing", "handedness": "2h", "handshape": "ASL-G"}
    referent = {"shape": "longish", "extents": [0.1, 8, 0.1]}
    gesture = PLANNER.plan(msgspec.convert({"referent": referent, "evidence": evidence}, Request))
    points = stroke_of(gesture)
    for side, stroke in gesture.strokes.items():  # so the animator need not move them
        assert norm(points[f"{side}Hand"][-1] - stroke[-1].position) < 0.015
