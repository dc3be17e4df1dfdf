"""Pointing, judged by the animated index finger."""

import numpy as np
import pytest
from msgspec.structs import replace

from agent.animation.animator import Animator
from agent.animation.handshapes import Handshapes
from agent.body.rig import INDEX

AXES = {"left": (1, 0, 0), "right": (-1, 0, 0), "up": (0, 1, 0), "down": (0, -1, 0), "ahead": (0, 0, 1)}
AXES["behind"] = (0, 0, -1)


@pytest.fixture(scope="module")
def error_degrees():
    handshapes = Handshapes()

    def measure(gesture, direction):
        animator = Animator(handshapes)
        animator.follow(replace(gesture, utterance=None, word=None), 0.0)
        joints = animator.frames(np.array([gesture.timing.relax])).positions()[0]
        fingers = np.array(
            [joints[INDEX[f"{s}IndexEnd"]] - joints[INDEX[f"{s}IndexProximal"]] for s in gesture.strokes]
        )
        cosines = fingers @ direction / np.linalg.norm(fingers, axis=1) / np.linalg.norm(direction)
        return np.degrees(np.arccos(cosines.clip(-1, 1))).max()

    return measure


@pytest.mark.parametrize("handedness", ["rh", "lh", "2h"])
def test_any_hand_points_within_ten_degrees_in_any_direction(plan, error_degrees, handedness):
    for direction in np.random.default_rng(len(handedness) + ord(handedness[0])).normal(size=(60, 3)):
        evidence = {"technique": "indexing", "handedness": handedness}
        assert error_degrees(plan({"position": direction.tolist()}, evidence=evidence), direction) < 10, direction


@pytest.mark.parametrize("name", AXES)
def test_a_place_is_pointed_at_from_a_request_and_from_a_tag(shipped, plan, error_degrees, name):
    asked = plan({"shape": "box", "position": [5 * part for part in AXES[name]]}, discourse={"goal": "position"})
    (tagged,) = shipped.say(f"[point {name}] so").gestures
    for gesture in (asked, tagged):
        assert error_degrees(gesture, AXES[name]) < 10
        assert gesture.finger_orientation == {"ahead": "away", "behind": "towards"}.get(name, name)
    assert tagged.handedness == ("lh" if name == "left" else "rh")


def test_behind_is_shown_over_the_shoulder(shipped):
    (gesture,) = shipped.say("[point behind] so").gestures
    x, y, z = gesture.strokes["right"][-1].position
    assert (-0.35 < x < -0.15, 0.05 < y < 0.2, z < 0.15) == (True, True, True)
