import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.linalg import norm

from agent.body.proportions import STANDARD
from agent.errors import MessageError
from agent.messages.gestures import Cancelled, Gesture, Timing
from tests.animation.onlooker import depth_in_body, gap_between_hands
from tests.animation.samples import (
    AWAY,
    CENTRE,
    CIRCLE,
    DOWN,
    DRIFT,
    LEFT,
    RADIUS,
    RIGHT,
    TOWARDS,
    UP,
    hand_axes,
    hand_gap,
    hangs,
    joints,
    make,
    playing,
)

FRAMES = np.arange(0, 4, 1 / 60)


def is_at_rest(animator, time):
    return hangs(animator, time, "left")[0] and hangs(animator, time, "right")[0]


def test_a_circle_is_drawn_round_closed_and_in_the_frontal_plane():
    wrist = joints(playing(make()), np.linspace(0.4, 1.4, 200))["rightHand"]
    assert norm(wrist - CENTRE, axis=1) == pytest.approx(RADIUS, abs=DRIFT)
    assert np.ptp(wrist[:, 2]) < 0.01
    assert norm(wrist[0] - wrist[-1]) < 0.015


def test_the_hand_rises_for_the_stroke_holds_and_returns():
    animator = playing(make([(-0.2, 0, 0.3), (-0.2, -0.2, 0.3)]))
    heights = joints(animator, [0.4, 1.4, 1.55, 1.7])["rightHand"][:, 1]
    assert heights == pytest.approx([0, -0.2, -0.2, -0.2], abs=DRIFT)
    assert [is_at_rest(animator, t) for t in (0, 0.2, 1.9, 2.25, 99)] == [True, False, False, True, True]


def test_the_free_hand_answers_a_gesture_a_little():
    alone, answering = (joints(playing(make([(-0.2, y, 0.3)])), 1)["leftHand"][0, 1] for y in (-0.35, 0.1))
    assert 0.02 < answering - alone < 0.15


@pytest.mark.parametrize(
    ("position", "palm", "fingers"),
    [
        ((-0.2, -0.15, 0.3), LEFT, AWAY),
        ((-0.2, -0.15, 0.3), DOWN, AWAY),
        ((-0.2, -0.2, 0.3), UP, AWAY),
        ((-0.2, 0, 0.3), AWAY, UP),
        ((-0.22, -0.1, 0.3), TOWARDS, LEFT),
    ],
)
def test_both_palms_face_where_the_stroke_says(position, palm, fingers):
    points = joints(playing(make([position], palm, fingers, both=True)), 1)
    for side, mirror in (("right", (1, 1, 1)), ("left", (-1, 1, 1))):
        posed_palm, posed_fingers = hand_axes(points, side)
        assert posed_palm[0] @ np.multiply(palm, mirror) > np.cos(np.radians(5))
        assert posed_fingers[0] @ np.multiply(fingers, mirror) > np.cos(np.radians(8))  # the knuckles lie off the axis


def test_an_impossible_orientation_is_not_forced_on_the_wrist():
    points = joints(playing(make([(-0.18, -0.1, 0.5)], DOWN, RIGHT)), 1)
    forearm = (points["rightHand"] - points["rightLowerArm"])[0] / 0.26
    _, fingers = hand_axes(points, "right")
    assert np.degrees(np.arccos(fingers[0] @ forearm)) < 85


def test_a_late_stroke_waits_at_rest_and_lands_on_time():
    animator = playing(make(start=100))
    assert is_at_rest(animator, 99)
    assert joints(animator, 100)["rightHand"][0] == pytest.approx(CIRCLE[0], abs=DRIFT)


def test_a_stroke_that_is_due_at_once_is_joined_without_a_jump():
    wrist = joints(playing(make(start=0)), FRAMES)["rightHand"]
    assert norm(np.diff(wrist, axis=0), axis=1).max() < 0.1
    assert norm(wrist[12:60] - CENTRE, axis=1) == pytest.approx(RADIUS, abs=DRIFT)


@pytest.mark.parametrize("interrupted_at", [0.2, 0.9, 1.5, 1.9])
def test_one_gesture_flows_into_the_next_without_a_jerk(interrupted_at):
    animator = playing(make(both=True))
    before = joints(animator, FRAMES[interrupted_at > FRAMES])
    animator.follow(make([(-0.3, 0, 0.35)], LEFT, start=0.5), interrupted_at)
    after = joints(animator, FRAMES[interrupted_at <= FRAMES])
    for name in ("rightHand", "leftHand", "rightLowerArm", "rightIndexEnd"):
        assert norm(np.diff(np.vstack([before[name], after[name]]), 2, axis=0), axis=1).max() < 0.02
    assert joints(animator, interrupted_at + 0.5)["rightHand"][0] == pytest.approx((-0.3, 0, 0.35), abs=DRIFT)


def test_a_gesture_announced_early_lets_the_one_before_finish():
    animator = playing(make())
    animator.follow(make([(-0.3, 0, 0.35)], start=3), 0.5)
    assert norm(joints(animator, np.linspace(0.5, 1.4))["rightHand"] - CENTRE, axis=1) == pytest.approx(
        RADIUS, abs=DRIFT
    )


def test_cancel_stops_only_the_gesture_that_it_names():
    animator = playing(make())
    animator.follow(Cancelled(id="another"), 0.5)
    animator.follow(Gesture(id="silent", gesture=False), 0.5)
    assert not is_at_rest(animator, 1.1)
    animator.follow(Cancelled(id="g"), 0.6)
    assert [is_at_rest(animator, t) for t in (0.65, 1.15)] == [False, True]


@settings(max_examples=30)
@given(st.floats(-0.3, 0.1), st.floats(-0.35, 0.25), st.floats(0.05, 0.35), st.sampled_from([0, 1, 2]))
def test_hands_stay_out_of_the_body_and_each_other(x, y, z, orientation):
    palm, fingers = [(LEFT, AWAY), (DOWN, LEFT), (TOWARDS, UP)][orientation]
    frames = playing(make([(x, y, z)], palm, fingers, both=True, handshape="ASL-5")).frames(FRAMES[:135])
    assert depth_in_body(frames, STANDARD).max() < 0
    assert gap_between_hands(frames.positions()).min() > 0.005


def test_a_hand_that_lands_on_the_other_rests_on_it_instead_of_sliding_off():
    gesture = make([(-0.13, -0.2, 0.3)], DOWN, (0.7, 0, 0.7), both=True)
    gesture.strokes["left"][0].position = (0.1, -0.19, 0.3)
    points = joints(playing(gesture), 1)
    assert hand_gap(points) > 0.015
    assert points["leftHand"][0] == pytest.approx((0.1, -0.19, 0.3), abs=0.02)


@pytest.mark.parametrize(
    "gesture",
    [
        make([(np.nan, 0, 0.3)]),
        make([(-20, 0, 30)]),
        make(palm=AWAY, fingers=AWAY),
        make(duration=1e9),
        make(start=1e300),
        make(timing=None),
        make(timing=Timing(1, 0.5, 2, 3)),
        make(timing=Timing(0.4, 1.4, 2, 3, start=np.nan)),
        msgspec.structs.replace(make(), strokes={"right": make().strokes["right"][::-1]}),
        make(np.zeros((1001, 3))),
    ],
)
def test_an_unusable_gesture_is_refused_and_the_one_under_way_goes_on(gesture):
    animator = playing(make())
    with pytest.raises(MessageError):
        animator.follow(gesture, 0.5)
    assert norm(joints(animator, 1)["rightHand"] - CENTRE) == pytest.approx(RADIUS, abs=DRIFT)
