"""The geometry of strokes, and whether an arm can make them."""

from itertools import product

import numpy as np
import pytest

from agent.body.proportions import STANDARD
from agent.messages.gestures import Referent, Request, Tree
from agent.planner.planner import Planner
from agent.planner.stance import User
from tests.body.strain import strain

SHAPES = ["round2d", "round3d", "longish", "box", "flat", "pointed", "arch", "U", "L", "cylinder"]
HANDS = ["rh", "lh", "2h"]
TECHNIQUES = ["placing", "shaping", "drawing", "posturing"]
HANDSHAPES = ["ASL-B", "ASL-C", "ASL-G", "ASL-O", "ASL-5"]
WORDS = {"left": (1, 0, 0), "up": (0, 1, 0), "away": (0, 0, 1), "forward": (0, 0, 1)}
WORDS |= {"right": (-1, 0, 0), "down": (0, -1, 0), "towards": (0, 0, -1), "backward": (0, 0, -1)}


def wrists(gesture, hand=None):
    return np.array([w.position for side, stroke in gesture.strokes.items() if hand in (None, side) for w in stroke])


def fingertips(gesture):
    tips = [
        STANDARD.hand_m * np.array(w.fingers)
        + STANDARD.index_aside_m * np.cross(w.palm, w.fingers) * (1 if side == "left" else -1)
        for side, stroke in gesture.strokes.items()
        for w in stroke
    ]
    return wrists(gesture) + tips


def direction(words):
    vector = np.sum([WORDS[word] for word in words.split("/")], axis=0)
    return vector / np.linalg.norm(vector)


@pytest.fixture(scope="module")
def every_gesture():
    """Each distinct gesture of all three choices for all kinds of referent, at the largest size and a small one."""
    planner = Planner(align=True)
    proportions = [*product((0.3, 30), repeat=3), (30, 20, 20), (20, 30, 1), (30, 1, 20), (1, 20, 30), (20, 20, 30)]
    kinds = [{"shape": s, "main_axis": axis} for s in [None, *SHAPES] for axis in ("none", "x", "y", "z")]
    kinds += [{"shape": s, "extents": extents} for s in [None, *SHAPES] for extents in proportions]
    for profile, extents, heading in product("UL", [(30, 30, 3), (30, 3, 20), (3, 30, 20)], (0, 90, 180, 270)):
        kinds.append({"idt": Tree(profile=profile, extents=extents, heading=heading)})
    referents = [Referent(**kind, position=(x, 2, 6)) for kind in kinds for x in (-4, 0, 4)]
    manners = [("lively", User("large", extent=2)), ("calming", User("small", extent=0.5))]
    referents += [Referent(shape=shape) for shape in SHAPES]
    gestures = {}
    for referent, *choices, (stance, user) in product(referents, TECHNIQUES, HANDS, HANDSHAPES, manners):
        evidence = dict(zip(["technique", "handedness", "handshape"], choices, strict=True))
        gesture = planner.plan(Request(referent=referent, evidence=evidence, stance=stance), user)
        assert gesture.gesture
        if gesture.technique == "indexing" and referent.position:
            continue  # pointing has its own generator
        gestures[*((side, w.position, w.fingers) for side, ws in gesture.strokes.items() for w in ws)] = gesture
    return list(gestures.values())


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_human_arm_can_make_every_reachable_combination(every_gesture, side):
    waypoints = sorted({(w.position, w.palm, w.fingers) for g in every_gesture for w in g.strokes.get(side, ())})
    assert len(waypoints) > 3000
    for batch in np.array_split(np.array(waypoints), 40):
        if strain(side, *batch.transpose(1, 0, 2)):
            pytest.fail(str(next((w.tolist(), broken) for w in batch if (broken := strain(side, *w)))))


def test_two_hands_mirror_each_other_and_never_touch(every_gesture):
    for gesture in (g for g in every_gesture if g.handedness == "2h"):
        right, left = wrists(gesture, "right"), wrists(gesture, "left")
        assert np.ptp(right[:, 0] + left[:, 0]) < 0.0025
        assert (right[:, 1:] == left[:, 1:]).all()
        r, l_ = gesture.strokes["right"][0], gesture.strokes["left"][0]
        assert (r.palm, r.fingers) == ((-l_.palm[0], *l_.palm[1:]), (-l_.fingers[0], *l_.fingers[1:]))
        assert (left[:, 0] - right[:, 0]).min() - 2 * STANDARD.hand_m * max(r.fingers[0], 0) > 0.025


def test_the_waypoints_agree_with_the_words_and_the_timing(every_gesture):
    for gesture in every_gesture:
        assert set(gesture.strokes) == {"rh": {"right"}, "lh": {"left"}, "2h": {"left", "right"}}[gesture.handedness]
        side = "left" if gesture.handedness == "lh" else "right"
        stroke, timing = gesture.strokes[side], gesture.timing
        palm, fingers = np.array(stroke[-1].palm), np.array(stroke[-1].fingers)
        assert min(palm @ direction(gesture.palm_orientation), fingers @ direction(gesture.finger_orientation)) > 0.85
        assert max(abs(palm @ palm - 1), abs(fingers @ fingers - 1), abs(palm @ fingers)) < 1e-3
        assert 0 < timing.stroke_start == stroke[0].t < timing.stroke_end < timing.relax < timing.end
        assert bool(gesture.movement_direction) == bool(gesture.movement_type) == (len(stroke) > 1)
        if gesture.movement_direction:
            assert stroke[-1].t == timing.stroke_end
            steps = np.diff(wrists(gesture, side), axis=0)
            assert np.linalg.norm(steps, axis=1).max() < 0.125
            assert steps[0] @ direction(gesture.movement_direction[0]) > 0


@pytest.mark.parametrize("handedness", ["rh", "lh", "2h"])
def test_a_drawn_round_window_is_a_circle_in_the_frontal_plane(plan, handedness):
    tips = fingertips(plan("round2d", evidence={"technique": "drawing", "handedness": handedness}))
    radii = np.linalg.norm(tips - (tips.min(0) + tips.max(0)) / 2, axis=1)
    assert np.ptp(tips[:, 2]) == 0
    assert radii.min() > 0.1
    assert np.ptp(radii) < 0.12 * radii.mean()
    gap = np.linalg.norm(tips[0] - tips[len(tips) // 2 if handedness == "2h" else -1])
    assert gap < (0.035 if handedness == "2h" else 1e-9)


@pytest.mark.parametrize("technique", ["drawing", "shaping"])
@pytest.mark.parametrize("handedness", ["rh", "lh", "2h"])
def test_strokes_follow_the_referents_proportions_and_side(plan, technique, handedness):
    def tips(extents, x=0, **tree):
        referent = {"idt": {"extents": extents, "position": [x, 0, 40], **tree}}
        return fingertips(plan(referent, evidence={"technique": technique, "handedness": handedness}))

    for profile in ("angular", "round", "pointed"):
        width, height, _ = np.ptp(tips([6, 30, 6], profile=profile), axis=0)
        assert height > 1.5 * width
    width, height, _ = np.ptp(tips([30, 8, 12]), axis=0)
    assert width > 2 * height
    assert tips([14, 22, 16], x=20)[:, 0].mean() > 0.02
    assert tips([14, 22, 16], x=-20)[:, 0].mean() < -0.02


def test_a_drawn_outline_has_the_referents_aspect_ratio(plan):
    gesture = plan({"shape": "flat", "extents": [3, 2, 0.1]}, evidence={"technique": "drawing", "handedness": "rh"})
    width, height, _ = np.ptp(wrists(gesture), axis=0)
    assert width / height == pytest.approx(1.5, rel=0.02)


@pytest.mark.parametrize(("heading", "opening"), [(0, "towards"), (90, "right"), (180, "away"), (270, "left")])
def test_a_u_is_drawn_open_where_the_speaker_sees_it_open(plan, heading, opening):
    tree = {"profile": "U", "extents": [30, 8, 20], "heading": heading}
    tips = fingertips(plan({"idt": tree}, evidence={"technique": "drawing", "handedness": "rh"}))
    assert ((tips[0] + tips[-1]) / 2 - tips.mean(0)) @ direction(opening) > 0.05


@pytest.mark.parametrize("stroke_at", [0, 0.2, 3.5])
def test_the_stroke_lands_at_stroke_at(plan, stroke_at):
    free, timed = plan("round2d"), plan("round2d", stroke_at=stroke_at)
    assert timed.timing.stroke_start == timed.strokes["right"][0].t == stroke_at
    assert timed.timing.end - stroke_at == pytest.approx(free.timing.end - free.timing.stroke_start)
