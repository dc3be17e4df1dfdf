"""The named gestures, and adding one."""

from itertools import product

import numpy as np
import pytest

from agent.animation.handshapes import Handshapes
from agent.errors import UserError
from agent.messages.gestures import Expressivity
from agent.messages.utterances import Utterance
from agent.planner.generators import named
from agent.planner.movement import MAX_EXTENT, MIN_EXTENT
from agent.planner.planner import Planner
from tests.body.strain import strain

SALUTE = """version = 1
[gestures.Salute]
kind = "emblem"
handshape = "ASL-B"
seconds = 0.5
path = [{ at = [28, 20, 16], palm = "Down", fingers = "inward / up" }, { at = [34, 18, 24], handshape = "ASL-5" }]
"""


def test_a_human_arm_can_make_every_gesture_at_every_size(shipped):
    assert len(shipped.repertoire) >= 40
    for name, variants in shipped.repertoire.items():
        shifts = product((-0.045, 0.045) if "both" in variants else (0,), (-0.02, 0.02), (0,))
        sizes = [Expressivity(MIN_EXTENT), Expressivity(MAX_EXTENT)]
        made = [named.place(variants["left"], size, shift).hands for size, shift in product(sizes, shifts)]
        for side in made[0]:
            poses = np.array([(pose.position, pose.palm, pose.fingers) for hands in made for pose in hands[side]])
            assert not strain(side, *poses.transpose(1, 0, 2)), name


def test_every_gesture_has_its_own_form_known_handshapes_and_a_tag(shipped, caplog):
    handshapes, forms = Handshapes(), set()
    for name, variants in shipped.repertoire.items():
        variant = variants["right"]
        forms.add((variant.gesture.handshape, *(pose for poses in variant.hands.values() for pose in poses)))
        for shape in (
            variant.gesture.handshape,
            *(pose.handshape for poses in variant.hands.values() for pose in poses),
        ):
            handshapes[shape]
        if variant.gesture.kind != "beat":
            (gesture,) = shipped.say("[shake hand] so" if name == "shake" else f"[{name}] so").gestures
            assert (gesture.name, gesture.referent is not None) == (name, gesture.kind == "iconic")
            assert all((gesture.technique, gesture.handedness, gesture.palm_orientation, gesture.why.reason))
    assert len(forms) == len(shipped.repertoire)
    assert not caplog.records


def test_a_labs_gesture_joins_the_shipped_ones_for_either_hand(tmp_path):
    (tmp_path / "repertoire.toml").write_text(SALUTE)
    planner = Planner(tmp_path)
    salute, wave = planner.say("[salute] Captain. [wave] Everyone.").gestures
    assert (salute.name, salute.kind, salute.handedness, wave.name) == ("salute", "emblem", "rh", "wave")
    first, last = salute.strokes["right"]
    assert np.subtract(last.position, first.position) == pytest.approx((-0.06, -0.02, 0.08), abs=0.002)
    assert (first.position[0], first.fingers) == (-0.28, pytest.approx((0.7071, 0.7071, 0)))
    assert (salute.handshape, first.handshape, last.handshape) == ("ASL-B", None, "ASL-5")
    (left,) = planner.say(Utterance(text="[salute] Captain.", speaker="modeller")).gestures
    assert left.strokes["left"][0].position[0] > 0.2


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"Down"', '"dwon"', r"Salute.*`path\[0\].palm` is 'dwon': write three numbers, or words from outward"),
        ('"Down"', '"up/inward"', r"Salute.*`path\[0\]` turns the palm the way that the fingers point"),
        ('palm = "Down", ', "", r"Salute.*`path\[0\]` needs `at`, `palm` and `fingers`"),
        ('"emblem"', '"sign"', "Salute.*`kind`.*choose from"),
        ("[28, 20, 16]", "[280, 200, 160]", r"Salute.*`path\[0\].at\[0\]`"),
        ("[28, 20, 16]", "[0.28, 0.2, 0.16]", r"Salute.*`path\[0\].at`.*centimetres"),
        ("Salute", "point", "point.*other than thing, point"),
        ("version = 1", "version = 2", "`version`"),
    ],
)
def test_a_faulty_gesture_is_refused_with_its_name_and_the_cause(tmp_path, old, new, complaint):
    (tmp_path / "repertoire.toml").write_text(SALUTE.replace(old, new))
    with pytest.raises(UserError, match=complaint):
        Planner(tmp_path)
