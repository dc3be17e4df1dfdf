"""The lines that the page is told to draw."""

import pytest

from agent.dashboard import clips
from agent.messages.gestures import Cancelled
from tests.animation.samples import make, playing


def drawing(id, **fields):
    return make(id=id, kind="iconic", movement_type="curved", **fields)


def test_each_hand_draws_a_line_through_its_stroke():
    traces = clips.traces(playing(drawing("a", both=True)), 0)
    assert [(trace["start"], trace["end"]) for trace in traces] == [(0.4, 1.4)] * 2


@pytest.mark.parametrize(("interruption", "drawn"), [(Cancelled(id="a"), []), (drawing("b"), ["b"])])
def test_a_gesture_that_is_interrupted_before_its_stroke_draws_nothing(interruption, drawn):
    animator = playing(drawing("a"))
    animator.follow(interruption, 0.1)
    assert [trace["ids"][0] for trace in clips.traces(animator, 0.1)] == drawn


def test_a_line_ends_where_the_next_gesture_takes_the_hand():
    first, second = clips.traces(playing(drawing("a"), drawing("b", start=1.5)), 0)
    assert (first["end"], second["start"]) == (1.0, 1.5)
