"""Whole utterances: queued gestures, gesture units and cancelling."""

import numpy as np
import pytest
from numpy.linalg import norm

from agent.animation import tracks
from agent.body import rig
from agent.errors import MessageError
from agent.messages.control import Attending
from agent.messages.gestures import Cancelled
from agent.messages.utterances import FaceMove, HeadMove
from tests.animation.samples import CENTRE, DRIFT, RADIUS, UP, face, hangs, joints, make, playing, say, sight_degrees

HIGH, WIDE, LOW = (-0.2, 0.05, 0.3), (-0.4, -0.1, 0.3), (-0.15, -0.2, 0.35)


def hold(place, start, duration=0.6, side="right", **fields):
    gesture = make([place, place], start=start, duration=duration, both=True, **fields)
    gesture.strokes = {side: gesture.strokes[side]}
    return gesture


def three(**fields):
    return [hold(place, 0.5 + 3 * i, id=f"g{i}", **fields) for i, place in enumerate((HIGH, WIDE, LOW))]


def wrist(animator, times, side="right"):
    return joints(animator, times)[f"{side}Hand"]


@pytest.mark.parametrize("messages", [three(), three()[::-1], [say(gestures=three())]])
def test_queued_gestures_each_land_on_time(messages):
    assert wrist(playing(*messages), [0.5, 3.5, 6.5]) == pytest.approx(np.array([HIGH, WIDE, LOW]), abs=DRIFT)


@pytest.mark.parametrize("gap", [0.3, 0.8, 1.5, 3])
def test_between_the_gestures_of_a_turn_a_hand_goes_no_lower_than_the_waist(gap):
    animator = playing(say("word " * 14, gestures=[hold(HIGH, 0.5), hold(WIDE, 1.1 + gap)]))
    path = wrist(animator, np.arange(1.1, 1.1 + gap, 1 / 60))
    assert path[:, 1].min() > -0.4
    assert norm(np.diff(path, 2, axis=0), axis=1).max() < 0.01


def test_both_hands_wait_near_the_waist_from_the_first_gesture_to_the_end_of_the_turn():
    animator = playing(say("word " * 16, gestures=[hold(HIGH, 2)]))
    for side in rig.SIDES:
        assert hangs(animator, [1.4, 5, 7.9, animator.end], side) == [True, False, False, True]
        assert -0.42 < wrist(animator, 6, side)[0, 1] < -0.15


def test_a_short_reply_leaves_the_free_hand_down():
    assert wrist(playing(say("Hello there", [hold(HIGH, 0.5)])), np.arange(0, 3, 0.1), "left")[:, 1].max() < -0.4


@pytest.mark.parametrize("after_another", [False, True])
@pytest.mark.parametrize("start", [2.4, 2.65])
def test_a_hand_sets_off_exactly_when_its_gesture_says(start, after_another):
    def path(place):
        first, second = hold(LOW, 0.5, duration=1.5), hold(place, 3)
        first.timing.relax, second.timing.start = start, start
        return wrist(playing(say(gestures=[first, second] if after_another else [second])), times)

    times = np.array([start - 0.3, start - 0.02, start + 0.2])
    apart = norm(path(HIGH) - path(WIDE), axis=1)
    assert apart[:2].max() < 1e-9 < 0.03 < apart[2]


def test_one_plan_is_never_made_twice_alike_nor_by_both_hands_alike():
    beats = [make([HIGH, LOW], both=True, start=0.5 + i, duration=0.3, kind="beat") for i in range(2)]
    animator, times = playing(say(gestures=beats)), np.linspace(0.5, 0.8, 7)
    first, second, left = wrist(animator, times), wrist(animator, times + 1), wrist(animator, times, "left")
    assert 0.003 < norm(first - second, axis=1).max() < 0.03
    assert 0.003 < norm(first - left * (-1, 1, 1), axis=1).max() < 0.03


def test_a_hold_drifts():
    assert 0.002 < norm(np.ptp(wrist(playing(hold(HIGH, 0.5, duration=4)), np.linspace(0.6, 4.4)), axis=0)) < 0.025


def test_one_hand_prepares_while_the_other_finishes_its_stroke():
    animator = playing(say(gestures=[make(), hold(WIDE, 1.2, side="left")]))
    assert norm(wrist(animator, np.linspace(0.4, 1.4)) - CENTRE, axis=1) == pytest.approx(RADIUS, abs=DRIFT)
    assert wrist(animator, 1.2, "left")[0] == pytest.approx((0.4, -0.1, 0.3), abs=DRIFT)


def test_interrupting_a_two_handed_stroke_frees_both_hands():
    animator = playing(make(both=True, duration=5))
    animator.follow(hold(WIDE, 0.4, side="left"), 1)
    assert wrist(animator, 1.6)[0, 1] < -0.38


def test_the_gestures_that_follow_their_performance_are_not_performed_again():
    performance = say(gestures=three())
    animator = playing(performance)
    for gesture in performance.gestures:
        animator.follow(gesture, 1.5)
    assert wrist(animator, [2.2, 5.2]) == pytest.approx(wrist(playing(performance), [2.2, 5.2]))


def test_the_next_piece_of_a_stream_waits_for_its_turn():
    animator = playing(say("aaa aaa", [make()], more=True))
    animator.follow(say("ooo", [hold(HIGH, 1.4)], start=1.4), 0.6)
    assert norm(wrist(animator, np.linspace(0.6, 1.4)) - CENTRE, axis=1) == pytest.approx(RADIUS, abs=DRIFT)
    assert wrist(animator, np.linspace(1.4, 2))[:, 1].min() > -0.1
    assert min(face(animator, 0.7)["aa"], face(animator, 2.1)["U"]) > 0.5


@pytest.mark.parametrize("cancelled", [0, 1, 2])
@pytest.mark.parametrize("spoken", [False, True])
def test_cancel_stops_any_one_gesture_and_leaves_the_others(cancelled, spoken):
    gestures = three(duration=1.5)
    animator = playing(*([say(gestures=gestures)] if spoken else gestures))
    wrist(animator, 7)  # as the page looks ahead
    animator.follow(Cancelled(id=gestures[cancelled].id), 0.6)
    is_made = norm(wrist(animator, [1.5, 4, 7]) - [HIGH, WIDE, LOW], axis=1) < 0.02
    assert is_made.tolist() == [i != cancelled for i in range(3)]


def test_cancel_stops_an_utterances_hands_lips_and_head_but_not_another_gesture():
    gaze = HeadMove(kind="gaze", word=0, start=0, end=9, direction=(1, 0, 0))
    animator = playing(say("aaa " * 20, three(duration=1.5), [gaze]), hold(WIDE, 9, id="other"))
    animator.follow(Attending(state="listening"), 0)
    animator.follow(Cancelled(id="u"), 0.6)
    later = np.arange(1.8, 8, 0.1)
    assert all(hangs(animator, later))
    assert face(animator, [0.6, 0.7, 1.2])["aa"] == pytest.approx([0.85, 0, 0], abs=0.1)
    assert abs(sight_degrees(animator, later)).max() < 4
    assert wrist(animator, 9)[0] == pytest.approx(WIDE, abs=DRIFT)


def test_a_long_performance_is_worked_out_only_as_it_is_needed(monkeypatch):
    read = []
    monkeypatch.setattr(tracks, "avoid_collisions", lambda poser, states, stroking: read.append(1) or states)
    animator = playing(say("word " * 800, [hold(HIGH, 0.5 + i) for i in range(400)]))
    assert wrist(animator, 2.6)[0] == pytest.approx(HIGH, abs=DRIFT)
    assert len(read) <= 5


def test_an_unusable_gesture_in_a_performance_is_skipped_alone(caplog):
    animator = playing(say(gestures=[hold((np.nan, 0, 0), 0.5), hold(HIGH, 3)]))
    assert wrist(animator, 0.6)[0, 1] < -0.25
    assert wrist(animator, 3)[0] == pytest.approx(HIGH, abs=DRIFT)
    assert "skipped a gesture" in caplog.text


@pytest.mark.parametrize(
    "performance",
    [
        say(gestures=[hold(HIGH, 0.5)], head=[HeadMove(kind="nod", word=0, start=0, end=1, amount=np.nan)]),
        say(gestures=[hold(HIGH, 0.5)], face=[FaceMove(kind="smile", word=0, start=1, end=0)]),
        say(gestures=[hold(HIGH, 0.5)] * 5000),
    ],
)
def test_a_refused_performance_changes_nothing(performance):
    animator = playing()
    with pytest.raises(MessageError):
        animator.follow(performance, 0)
    assert wrist(animator, 0.6) == pytest.approx(wrist(playing(), 0.6))


def test_each_hand_and_waypoint_may_have_its_own_handshape():
    gesture = make([LOW, LOW], both=True, handshape="ASL-5")
    gesture.strokes["right"][-1].handshape = "ASL-S"
    points = joints(playing(gesture), [0.4, 1.4])
    left, right = (norm(points[f"{side}MiddleEnd"] - points[f"{side}Hand"], axis=1) for side in rig.SIDES)
    assert min(*left, right[0]) > 0.17 > 0.1 > right[1]


def shoulders_raised(points):
    return sum(points[f"{side}UpperArm"] - points[f"{side}Shoulder"] for side in rig.SIDES)[:, 1] / 2


def test_a_shrug_raises_the_shoulders_and_leaves_the_hands_in_place():
    points = joints(playing(make([(-0.3, -0.25, 0.28)], UP, both=True, shrug=1)), [0, 1, 3])
    assert shoulders_raised(points) == pytest.approx([0, 0.05, 0], abs=0.005)
    assert points["rightHand"][1] == pytest.approx((-0.3, -0.25, 0.28), abs=DRIFT)


def test_a_shoulder_does_not_stay_up_while_its_hand_drifts_to_the_next_gesture():
    shrug = make([(-0.3, -0.25, 0.28)], UP, both=True, shrug=1)
    assert shoulders_raised(joints(playing(say(gestures=[shrug, hold(HIGH, 2.2)])), 2.3)) < 0.012
