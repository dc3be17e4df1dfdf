import numpy as np
import pytest

from agent.motion.skeleton import TIME
from agent.training.emotion.examples.trackers import BELOW_SHOULDERS, filmed, without
from tests.sensing.motions import chances, emotions, ramp, rows_of, shifted, sipping, standing, turned

ROWS = standing(8)
GOING = ramp(ROWS, 2, 1.5)


def seen(rows):
    return {message.activity for message in emotions(rows)}


@pytest.mark.parametrize(
    "rows",
    [
        shifted(ROWS, (0, 0, 1), 0.5 * ROWS[:, TIME]),
        without(shifted(ROWS, (1, 0, 0), ROWS[:, TIME]), BELOW_SHOULDERS),
        shifted(ROWS, (0, -1, 0), 0.4 * GOING),
        turned(ROWS, (0, 1, 0), np.pi * GOING),
        turned(ROWS, (1, 0, 0), 1.1 * GOING),
    ],
    ids=["walking slowly", "a head passing", "sitting down", "turning round", "bending"],
)
def test_whole_body_movement(rows):
    assert "moving" in seen(rows)


@pytest.mark.parametrize(
    "rows",
    [
        shifted(ROWS, (1, 0, 0), 0.2 * np.sin(2 * ROWS[:, TIME])),
        shifted(ROWS, (0, 0, 1), 0.45 * GOING),
        turned(ROWS, (0, 1, 0), 0.4 * np.sin(2 * ROWS[:, TIME])),
        np.r_[ROWS[:200], turned(shifted(ROWS, (1, 0, 0), np.full(480, 3)), (0, 1, 0), np.full(480, 2))[230:]],
    ],
    ids=["shifting weight", "one step", "turning to listeners", "somewhere else after a gap"],
)
def test_what_a_lively_talker_does_is_not(rows):
    assert "moving" not in seen(rows)


def test_gesturing_is_told_from_a_webcams_error():
    rng = np.random.default_rng(0)
    assert np.mean([message.activity == "still" for message in emotions(filmed(standing(30), rng, 0.5))]) > 0.9
    activities = {round(one.t, 1): one.activity for one in emotions(sipping(standing(9), 3))}
    assert [activities[t] for t in (1, 4, 8)] == ["still", "gesturing", "still"]


def test_motion_while_walking_is_no_evidence_and_has_no_label():
    rows = rows_of(25)
    assert emotions(rows)[-1].label == "positive"
    walking = emotions(shifted(rows, (0, 0, 1), rows[:, TIME]))
    assert {message.label for message in walking} == {None}
    assert chances(walking)[20:] == pytest.approx(0.25, abs=1e-6)
    leaving = emotions(shifted(rows, (0, 0, 1), (rows[:, TIME] - 22).clip(0)))[-1]
    assert (leaving.activity, leaving.label, leaving.probabilities["positive"] > 0.6) == ("moving", None, True)
