import numpy as np
import pytest

from agent.motion.skeleton import TIME
from agent.performer import FPS, MOOD_S
from agent.sensing.evidence.label import NEVER, Label, LabelRule, Support
from agent.sensing.front.activity import GESTURING, STILL
from tests.sensing.motions import emotions, rows_of, sipping, standing


def new_label(*thresholds, **needs):
    """The thresholds are those of the first class, in each view."""
    return Label(LabelRule(np.float32([[[first, 0.6, 0.6]] for first in thresholds]), [1, 1, 1], 0.03, **needs))


def settled(label, probability=1.0, **support):
    return [label.update([probability, 1 - probability, 0], Support(seconds, **support)) for seconds in (0, 5)][-1]


def test_a_label_needs_time_and_does_not_flicker_at_its_threshold():
    label, chances = new_label(0.7), [0.8] * 30 + [0.68, 0.8] * 30 + [0.6]
    wavering = [label.update([p, 1 - p, 0], Support(n / 10)) for n, p in enumerate(chances)]
    assert wavering == [None] * 10 + [0] * 80 + [None]


@pytest.mark.parametrize(
    ("support", "shown"),
    [({"view": 0}, 0), ({"view": 1}, None), ({"view": 1, "taught": [1]}, None), ({"view": 1, "taught": [0]}, 0)],
)
def test_a_class_that_cannot_be_told_in_a_view_is_shown_there_only_once_it_is_taught(support, shown):
    assert settled(new_label(0.7, NEVER), **support) == shown


@pytest.mark.parametrize(
    ("bouts", "pause_ticks", "shown"),
    [([20], 10, None), ([15, 15], 10, None), ([9, 9, 9], 10, 0), ([60], 10, 0), ([60], 60, None)],
)
@pytest.mark.parametrize("need", ["lively", "gesturing"])
def test_an_emotion_needs_several_recent_movements(bouts, pause_ticks, need, shown):
    label = new_label(0.7, **{need: [0]})
    for ticks in bouts:
        for activity in [GESTURING] * ticks + [STILL] * pause_ticks:
            label.count(activity)
    assert settled(label) == shown


def test_someone_can_teach_that_their_stillness_is_a_quiet_class_but_not_a_lively_one():
    assert settled(new_label(0.7, gesturing=[0]), taught=[0]) == 0
    assert settled(new_label(0.7, lively=[0]), taught=[0]) is None


@pytest.mark.parametrize("sips", [[8], [3, 13, 23, 33]])
def test_drinking_is_no_mood(sips):
    assert {message.label for message in emotions(sipping(standing(40), *sips))} <= {None, "neutral"}


@pytest.mark.parametrize("mood", range(3))
def test_someone_who_stops_moving_shows_no_emotion(mood):
    rows = rows_of(3 * MOOD_S)[mood * MOOD_S * FPS :][: MOOD_S * FPS]
    held = rows[-1] + 1e-4 * np.sin(np.arange(40 * FPS)[:, None] / FPS * np.linspace(0.7, 1.9, rows.shape[1]))
    held[:, TIME] = rows[-1, TIME] + np.arange(1, len(held) + 1) / FPS
    sensed = emotions(rows, held)
    assert {one.label for one in sensed if one.t < rows[-1, TIME]} - {None, "neutral"}
    assert {one.label for one in sensed if one.t > rows[-1, TIME] + 6.5} == {None, "neutral"}
