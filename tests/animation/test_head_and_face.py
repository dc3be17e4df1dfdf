"""The head, eyes, brows and lips."""

import numpy as np
import pytest

from agent.animation.face import VISEMES
from agent.messages.control import Attending
from agent.messages.utterances import FaceMove, HeadMove, Viseme
from tests.animation.samples import face, head_degrees, make, playing, say, sight_degrees

TIMES = np.linspace(0, 2, 121)


def moving(kind, **fields):
    return playing(say(head=[HeadMove(kind=kind, word=1, start=0.5, end=1.5, **fields)]))


def showing(kind, stance="neutral", amount=1.0):
    return playing(say(face=[FaceMove(kind=kind, word=1, start=0.5, end=1.0, amount=amount)], stance=stance))


def added_degrees(animator, times=TIMES):
    """What the head does beyond its movement in plain speech."""
    return head_degrees(animator, times) - head_degrees(playing(say()), times)


def test_a_nod_dips_and_comes_back():
    turn, nod, _ = added_degrees(moving("nod"))
    assert nod.max() > 9
    assert [abs(turn).max(), nod.min(), nod[30], nod[90]] == pytest.approx([0, 0, 0, 0], abs=0.01)


def test_a_shake_turns_both_ways_while_the_eyes_stay_on_the_visitor():
    turn, _, _ = added_degrees(moving("shake"))
    assert turn.min() < -9 < 9 < turn.max()
    assert abs(sight_degrees(moving("shake"), TIMES[30:])).max() < 4


def test_a_tilt_to_the_right_is_negative():
    left, right = (added_degrees(moving("tilt", amount=amount), 1)[2, 0] for amount in (1, -1))
    assert left < -6 < 6 < right


def test_a_gaze_is_led_by_the_eyes_and_comes_back():
    animator = moving("gaze", direction=(-1, 0, 2))
    assert sight_degrees(animator, [0.4, 1.2, 2]) == pytest.approx([0, -26.6, 0], abs=3)
    before, early, late = head_degrees(animator, [0.5, 0.6, 1.2])[0]
    assert sight_degrees(animator, 0.6)[0] < -15
    assert late == pytest.approx(-16, abs=2)
    assert abs(early - before) < 5


def test_the_speaker_watches_a_depicting_hand_but_not_a_beat():
    iconic, beat = (sight_degrees(playing(make([(-0.4, -0.1, 0.3)], kind=kind)), 1)[0] for kind in ("iconic", "beat"))
    assert iconic < -20
    assert abs(beat) < 4


def test_a_stress_raises_the_brows_and_dips_the_head():
    before, on, after = face(showing("stress"), [0.4, 0.7, 1.4])["browsUp"]
    assert on > 0.5 > 0.05 > max(before, after)
    assert 2 < added_degrees(showing("stress"))[1].max() < 6


def test_a_question_raises_the_brows():
    assert face(showing("question"), 0.9)["browsUp"] > 0.8


def test_the_smile_suits_the_stance_and_the_words():
    lively, gentle = (face(playing(say(stance=stance)), 1)["smile"][0] for stance in ("lively", "gentle"))
    assert lively > gentle + 0.3
    assert face(showing("smile", "gentle"), 1)["smile"] > 0.8
    bad_news = face(showing("frown", "lively", amount=0.5), 1)
    assert bad_news["smile"] < 0.05 < 0.3 < bad_news["frown"]


def test_a_voices_visemes_set_the_lips():
    shapes = {"ou": "U", "closed": "PP", "FF": "FF", "ih": "I", "TH": "TH"}
    mouth = [Viseme(shape, 0.1 + 0.2 * i, 0.3 + 0.2 * i) for i, shape in enumerate(shapes)]
    weights = playing(say("aaa aaa", mouth=mouth)).frames(0.2 * np.arange(7)).face[:, : len(VISEMES)]
    assert [VISEMES[i] for i in weights.argmax(1)] == ["sil", *shapes.values(), "sil"]
    assert weights.max(1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("word", "shapes"),
    [("map", "PP aa PP"), ("Moon!", "PP U nn"), ("thief", "TH I FF"), ("shot", "CH O DD"), ("knife", "nn I FF")],
)
def test_without_visemes_the_lips_follow_the_spelling(word, shapes):
    weights = playing(say(word)).frames(np.array([0.05, 0.22, 0.4, 0.6])).face[:, : len(VISEMES)]
    assert [VISEMES[i] for i in weights.argmax(1)] == [*shapes.split(), "sil"]
    assert weights.sum(1) == pytest.approx(1)


@pytest.mark.parametrize(("word", "moves"), [("1984", True), ("привет", True), ("你好", True), ("—", False)])
def test_the_lips_move_for_any_word_that_can_be_said(word, moves):
    assert (face(playing(say(word)), np.linspace(0.05, 0.4))["sil"].min() < 0.5) == moves


def test_it_blinks_15_to_25_times_a_minute_and_not_like_a_clock():
    shut = face(playing(Attending(state="listening")), np.arange(0, 60, 1 / 30))["blink"] > 0.8
    starts = np.flatnonzero(np.diff(shut.astype(int)) > 0) / 30
    assert 15 <= len(starts) <= 25
    assert np.diff(starts).std() > 0.4
