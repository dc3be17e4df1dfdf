"""Whole utterances: queued gestures, cancelling, the head and the lips."""

import numpy as np
import pytest
from numpy.linalg import norm
from scipy.spatial.transform import Rotation

from agent.animation import tracks
from agent.animation.animator import FACE
from agent.animation.life import PERIOD_S, add_life
from agent.body import rig
from agent.errors import MessageError
from agent.messages.gestures import Cancelled
from agent.messages.utterances import HeadMove, Viseme
from tests.animation.samples import CENTRE, RADIUS, UP, joints, make, playing, say

HIGH, WIDE, LOW = (-0.2, 0.05, 0.3), (-0.4, -0.1, 0.3), (-0.15, -0.2, 0.35)
REST = joints(playing(), 0)["rightHand"][0]


def hold(place, start, duration=0.6, side="right", **fields):
    gesture = make([place, place], start=start, duration=duration, both=True, **fields)
    gesture.strokes = {side: gesture.strokes[side]}
    return gesture


def three(**fields):
    return [hold(place, 0.5 + 3 * i, id=f"g{i}", **fields) for i, place in enumerate((HIGH, WIDE, LOW))]


def wrist(animator, times, side="right"):
    return joints(animator, times)[f"{side}Hand"]


def face(animator, times):
    return dict(zip(FACE, animator.frames(np.atleast_1d(times)).face.T, strict=True))


def facing(animator, times, axis=(0, 0, 1)):
    return Rotation.from_quat(animator.poses(np.atleast_1d(times))[:, rig.INDEX["head"]]).apply(axis)


@pytest.mark.parametrize("messages", [three(), three()[::-1], [say(gestures=three())]])
def test_queued_gestures_each_land_on_time(messages):
    assert wrist(playing(*messages), [0.5, 3.5, 6.5]) == pytest.approx(np.array([HIGH, WIDE, LOW]), abs=0.002)


@pytest.mark.parametrize(("gap", "drops"), [(0.3, False), (0.8, False), (1.5, False), (2.5, True)])
def test_the_hand_rests_between_gestures_only_when_there_is_time(gap, drops):
    animator = playing(say(gestures=[hold(HIGH, 0.5), hold(WIDE, 1.1 + gap)]))
    path = wrist(animator, np.arange(1.1, 1.1 + gap, 1 / 60))
    assert (path[:, 1].min() < -0.15) == drops
    assert path[0] == pytest.approx(HIGH, abs=0.002)
    assert norm(np.diff(path, 2, axis=0), axis=1).max() < 0.01


def test_a_hand_waits_until_its_gesture_says_to_set_off():
    gesture = hold(HIGH, 2)
    gesture.timing.start = 1.6
    animator = playing(say(gestures=[gesture]))
    assert wrist(animator, [1.6, 2]) == pytest.approx(np.array([REST, HIGH]), abs=0.002)


def test_one_hand_prepares_while_the_other_finishes_its_stroke():
    animator = playing(say(gestures=[make(), hold(WIDE, 1.2, side="left")]))
    assert norm(wrist(animator, np.linspace(0.4, 1.4)) - CENTRE, axis=1) == pytest.approx(RADIUS, abs=0.002)
    assert wrist(animator, 1.2, "left")[0] == pytest.approx((0.4, -0.1, 0.3), abs=0.002)


def test_interrupting_a_two_handed_stroke_frees_both_hands():
    animator = playing(make(both=True, duration=5))
    animator.play(hold(WIDE, 0.4, side="left"), 1)
    assert wrist(animator, 1.6)[0] == pytest.approx(REST, abs=0.002)


def test_the_gestures_that_follow_their_performance_are_not_performed_again():
    performance = say(gestures=three())
    animator = playing(performance)
    for gesture in performance.gestures:
        animator.follow(gesture, 1.5)
    assert wrist(animator, [2.2, 5.2]) == pytest.approx(np.array([REST, REST]), abs=0.002)


def test_the_next_piece_of_a_stream_waits_for_its_turn():
    animator = playing(say("aaa aaa", [make()], more=True))
    animator.follow(say("ooo", [hold(HIGH, 1.4)], start=1.4), 0.6)
    assert norm(wrist(animator, np.linspace(0.6, 1.4)) - CENTRE, axis=1) == pytest.approx(RADIUS, abs=0.002)
    assert wrist(animator, np.linspace(1.4, 2))[:, 1].min() > -0.1
    assert min(face(animator, 0.7)["aa"], face(animator, 2.1)["ou"]) > 0.5


@pytest.mark.parametrize("cancelled", [0, 1, 2])
@pytest.mark.parametrize("spoken", [False, True])
def test_cancel_stops_any_one_gesture_and_leaves_the_others(cancelled, spoken):
    gestures = three(duration=1.5)
    animator = playing(*([say(gestures=gestures)] if spoken else gestures))
    wrist(animator, 7)  # as the page looks ahead
    animator.follow(Cancelled(id=gestures[cancelled].id), 0.6)
    expected = [REST if i == cancelled else place for i, place in enumerate((HIGH, WIDE, LOW))]
    assert wrist(animator, [1.15, 4, 7]) == pytest.approx(np.array(expected), abs=0.002)


def test_cancel_stops_an_utterances_hands_lips_and_head_but_not_another_gesture():
    gaze = HeadMove(kind="gaze", word=0, start=0, end=9, direction=(1, 0, 0))
    animator = playing(say("aaa " * 20, three(duration=1.5), [gaze]), hold(WIDE, 9, id="other"))
    animator.cancel("u", 0.6)
    later = np.arange(1.15, 8, 0.1)
    assert norm(wrist(animator, later) - REST, axis=1).max() < 0.002
    assert face(animator, [0.6, 0.7, 1.2])["aa"] == pytest.approx([0.85, 0, 0], abs=0.1)
    assert facing(animator, later)[:, 2].min() > 0.999
    assert wrist(animator, 9)[0] == pytest.approx(WIDE, abs=0.002)


def test_a_long_performance_is_worked_out_only_as_it_is_needed(monkeypatch):
    read = []
    monkeypatch.setattr(tracks, "keep_clear", lambda poser, states, stroking: read.append(1) or states)
    animator = playing(say("word " * 800, [hold(HIGH, 0.5 + i) for i in range(400)]))
    assert wrist(animator, 2.6)[0] == pytest.approx(HIGH, abs=0.002)
    assert len(read) <= 5


def test_an_unusable_gesture_in_a_performance_is_skipped_alone(caplog):
    animator = playing(say(gestures=[hold((np.nan, 0, 0), 0.5), hold(HIGH, 3)]))
    assert wrist(animator, [0.6, 3]) == pytest.approx(np.array([REST, HIGH]), abs=0.002)
    assert "skipped a gesture" in caplog.text


@pytest.mark.parametrize(
    "performance",
    [
        say(gestures=[hold(HIGH, 0.5)], head=[HeadMove(kind="nod", word=0, start=0, end=1, amount=np.nan)]),
        say(gestures=[hold(HIGH, 0.5)] * 5000),
    ],
)
def test_a_refused_performance_changes_nothing(performance):
    animator = playing()
    with pytest.raises(MessageError):
        animator.perform(performance, 0)
    assert wrist(animator, 0.6)[0] == pytest.approx(REST)


def test_each_hand_and_waypoint_may_have_its_own_handshape():
    gesture = make([LOW, LOW], both=True, handshape="ASL-5")
    gesture.strokes["right"][-1].handshape = "ASL-S"
    points = joints(playing(gesture), [0.4, 1.4])
    left, right = (norm(points[f"{side}MiddleEnd"] - points[f"{side}Hand"], axis=1) for side in rig.SIDES)
    assert min(*left, right[0]) > 0.17 > 0.1 > right[1]


def test_a_shrug_raises_the_shoulders_and_leaves_the_hands_in_place():
    points = joints(playing(make([(-0.3, -0.25, 0.28)], UP, both=True, shrug=1)), [0, 1, 3])
    for side in rig.SIDES:
        assert points[f"{side}UpperArm"][:, 1] == pytest.approx([0, 0.05, 0], abs=0.005)
    assert points["rightHand"][1] == pytest.approx((-0.3, -0.25, 0.28), abs=0.002)


def test_a_shoulder_does_not_stay_up_while_its_hand_drifts_to_the_next_gesture():
    shrug = make([(-0.3, -0.25, 0.28)], UP, both=True, shrug=1)
    assert joints(playing(say(gestures=[shrug, hold(HIGH, 2.9)])), 2.2)["rightUpperArm"][0, 1] < 0.001


def moving(kind, **fields):
    return playing(say(head=[HeadMove(kind=kind, word=1, start=0.5, end=1.5, **fields)]))


def test_a_nod_dips_and_a_shake_turns_both_ways_while_the_eyes_stay_on_the_visitor():
    times = np.linspace(0, 2, 121)
    nod, shake = facing(moving("nod"), times), facing(moving("shake"), times)
    assert nod[:, 1].min() < -0.15 < nod[:, 1].max() < 1e-9
    assert np.abs(nod[:, 0]).max() < 1e-9
    assert shake[:, 0].min() < -0.15 < 0.15 < shake[:, 0].max()
    assert face(moving("shake"), times)["eyesLeft"] == pytest.approx(-np.arcsin(shake[:, 0]))
    assert np.vstack([nod[[30, 90]], shake[[30, 90]]])[:, 2] == pytest.approx(1)


def test_a_tilt_to_the_right_is_negative():
    left, right = (facing(moving("tilt", amount=amount), 1, axis=(0, 1, 0))[0, 0] for amount in (1, -1))
    assert left > 0.1 > -0.1 > right


def test_head_and_eyes_together_look_along_a_gaze_and_come_back():
    animator = moving("gaze", direction=(-1, 0, 1))
    sight = np.arcsin(facing(animator, [0.4, 1.2, 2])[:, 0]) + face(animator, [0.4, 1.2, 2])["eyesLeft"]
    assert np.degrees(sight) == pytest.approx([0, -45, 0], abs=1)


def test_the_speaker_watches_a_depicting_hand_but_not_a_beat():
    iconic, beat = (facing(playing(hold(WIDE, 0.5, kind=kind)), 1)[0, 0] for kind in ("iconic", "beat"))
    assert iconic < -0.2
    assert beat == pytest.approx(0)


def test_a_voices_visemes_set_the_lips():
    mouth = [Viseme("ou", 0.1, 0.3), Viseme("closed", 0.3, 0.5), Viseme("ee", 0.5, 0.7)]
    lips = face(playing(say("aaa aaa", mouth=mouth)), [0, 0.2, 0.4, 0.6, 0.8])
    assert [lips["ou"].tolist(), lips["ee"].tolist(), lips["aa"].max()] == [[0, 1, 0, 0, 0], [0, 0, 0, 1, 0], 0]


@pytest.mark.parametrize(("word", "shape"), [("map", "aa"), ("Moon!", "ou"), ("beep", "ee"), ("mob", "oh")])
def test_without_visemes_the_lips_follow_the_spelling(word, shape):
    weights = playing(say(word)).frames(np.array([0.04, 0.22, 0.6])).face[:, :5]
    assert FACE[weights[1].argmax()] == shape
    assert weights[1].max() > 0.7 > 0.05 > weights[[0, 2]].max()


@pytest.mark.parametrize(("word", "moves"), [("1984", True), ("привет", True), ("你好", True), ("—", False)])
def test_the_lips_move_for_any_word_that_can_be_said(word, moves):
    opening = playing(say(word)).frames(np.linspace(0.05, 0.4)).face[:, :5].sum(1)
    assert (np.ptp(opening) > 0.3) == moves


def test_a_listener_blinks_looks_at_the_visitor_and_is_never_frozen():
    times = np.linspace(0, PERIOD_S, 1441)
    rotations, values = add_life(playing().frames(times), times)
    spine, chest, neck = (Rotation.from_quat(rotations[:, rig.INDEX[name]]) for name in ("spine", "chest", "neck"))
    ahead = (spine * chest * neck).apply((0, 0, 1))
    assert np.degrees(np.abs(np.arcsin(ahead[:, 0]) + values[:, FACE.index("eyesLeft")])).max() < 3
    assert norm(ahead[30:] - ahead[:-30], axis=1).min() > 0.001
    assert 6 <= (np.diff(values[:, FACE.index("blink")] > 0.9)).sum() / 2 <= 10  # 15 to 25 a minute
    assert values[-1] == pytest.approx(values[0])
