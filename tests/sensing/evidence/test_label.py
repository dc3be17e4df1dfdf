import pytest

from agent.sensing.evidence.label import Label
from agent.sensing.front.activity import GESTURING, STILL
from tests.sensing.motions import emotions, sipping, standing


def test_a_label_needs_time_and_does_not_flicker_at_its_threshold():
    label = Label([0, 0, 0])
    wavering = [label.update([p, 1 - p, 0], n / 10) for n, p in enumerate([0.8] * 30 + [0.6, 0.8] * 30 + [0.5])]
    assert wavering == [None] * 10 + [0] * 80 + [None]


@pytest.mark.parametrize(
    ("bouts", "activation", "shown"),
    [([20], 0.7, None), ([15, 15], 0.7, None), ([9, 9, 9], 0.7, 0), ([60], 0.7, 0), ([], -0.6, 0)],
)
def test_a_lively_class_needs_several_movements(bouts, activation, shown):
    label = Label([activation, 0, 0])
    for ticks in bouts:
        for activity in [GESTURING] * ticks + [STILL] * 10:
            label.count(activity)
    assert [label.update([1, 0, 0], seconds) for seconds in (0, 5)][-1] == shown


@pytest.mark.parametrize("sips", [[8], [3, 13, 23, 33]])
def test_drinking_is_no_mood(sips):
    assert {message.label for message in emotions(sipping(standing(40), *sips))} <= {None, "neutral"}
