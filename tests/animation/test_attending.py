"""Between its turns the agent listens, thinks or waits, in a stance, and answers the person's cues."""

import numpy as np
import pytest
from numpy.linalg import norm
from scipy.signal import find_peaks

from agent.messages.control import Attending
from agent.messages.gestures import Done
from agent.messages.sensing import Cue, Strategy
from tests.animation.samples import face, head_degrees, joints, make, playing, say, sight_degrees

MINUTE, SOON = np.arange(1, 61, 1 / 30), np.arange(0, 1.5, 1 / 30)
LISTENING = Attending(state="listening", subject="P01")


def cue(name, subject="P01"):
    return Cue(subject=subject, name=name, t=5, start=4)


def nods(animator):
    return len(find_peaks(head_degrees(animator, MINUTE)[1], prominence=4, width=(0, 12))[0])


def chin_down(*messages):
    return head_degrees(playing(*messages), MINUTE[:90])[1].mean()


@pytest.mark.parametrize("seed", range(2))
def test_a_listener_faces_the_person_and_nods_now_and_then(seed):
    animator = playing(LISTENING, seed=seed)
    assert abs(sight_degrees(animator, MINUTE)).max() < 4
    assert abs(head_degrees(animator, MINUTE)[0]).max() < 8
    assert 8 <= nods(animator) <= 45


def test_a_thinker_looks_away_and_does_not_nod():
    animator = playing(Attending(state="thinking"))
    assert abs(sight_degrees(animator, MINUTE)).min() > 12
    assert nods(animator) <= 3


def test_an_idle_agent_looks_about_and_never_repeats_itself():
    animator = playing()
    assert np.ptp(sight_degrees(animator, MINUTE)) > 20
    hips = joints(animator, MINUTE[::3])["hips"]
    assert min(norm(hips[lag:] - hips[:-lag], axis=1).max() for lag in range(20, 400)) > 0.005


def test_speaking_overrides_a_state_while_it_lasts():
    looks_away = abs(sight_degrees(playing(Attending(state="thinking"), say()), [1.5, 5])) > 10
    assert looks_away.tolist() == [False, True]


@pytest.mark.parametrize("state", ["listening", "thinking", "idle"])
def test_a_nod_gets_a_nod(state):
    attend = Attending(state=state)
    nodding, smiling = (head_degrees(playing(attend, cue(name)), SOON)[1] for name in ("nod", "smile"))
    assert (nodding - smiling).max() > 8


def test_a_smile_gets_a_smile_that_fades():
    smile = face(playing(LISTENING, cue("smile")), [0, 1, 5])["smile"]
    assert smile[1] > 0.7 > 0.3 > max(smile[0], smile[2])


def test_a_cue_draws_the_eyes_of_a_thinker():
    assert abs(sight_degrees(playing(Attending(state="thinking"), cue("wave")), 1)) < 4


def test_the_cues_of_someone_else_and_a_burst_of_the_same_cue_add_nothing():
    def nod(*cues):
        return head_degrees(playing(LISTENING, *cues), SOON)[1]

    assert nod(cue("nod", "P02")) == pytest.approx(nod())
    assert nod(cue("nod"), cue("nod"), cue("nod")) == pytest.approx(nod(cue("nod")))


def test_once_the_person_has_left_it_answers_the_next():
    assert face(playing(LISTENING, cue("left"), cue("smile", "P02")), 1)["smile"] > 0.7


def test_a_gentle_speaker_lowers_the_head_and_hands_and_a_lively_one_lifts_and_opens_them():
    def speaking(stance):
        return say("word " * 60, [make(duration=0.3)], stance=stance)

    gentle, lively = (joints(playing(speaking(stance)), np.arange(3, 29, 0.1)) for stance in ("gentle", "lively"))
    outward, up, _ = (lively["leftHand"] - gentle["leftHand"]).mean(0)
    assert min(outward, up) > 0.05
    assert chin_down(speaking("gentle")) > chin_down(speaking("lively")) + 10


def test_it_listens_in_its_stance_towards_that_person_until_they_are_forgotten():
    gentle, other = Strategy(subject="P01", stance="gentle"), Strategy(subject="P02", stance="lively")
    plain = chin_down(LISTENING)
    assert chin_down(gentle, other, LISTENING) > plain + 5
    assert chin_down(LISTENING, gentle, Done(conversation="c")) > plain + 5
    assert chin_down(LISTENING, gentle, Done(subject="P01")) == pytest.approx(plain)


def test_a_stance_of_a_labs_own_is_carried_as_neutral():
    assert chin_down(say(stance="stern")) == pytest.approx(chin_down(say()))
