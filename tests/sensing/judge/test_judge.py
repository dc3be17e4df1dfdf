import numpy as np
import pytest

from agent.motion.skeleton import TIME
from agent.sensing.judge import judge
from tests.sensing.motions import standing


def frames_with(event, rate=10):
    """At 30 fps: a gap of 0.4 s before frame 60, and nobody in frames 100-104, 130-149 and 200-299."""
    rows = standing(12, fps=30)
    rows[60:, TIME] += 0.4
    rows[np.r_[100:105, 130:150, 200:300], 1:] = np.nan
    return np.flatnonzero(judge.FrameJudge(rate).push(rows).events & event).tolist()


def test_each_event_comes_at_its_frame():
    assert frames_with(judge.BROKEN) == [0, 60, 150, 300]
    assert frames_with(judge.FORGOTTEN) == [300]
    assert frames_with(judge.ARRIVED) == [12, 312]
    assert frames_with(judge.LOST) == pytest.approx([145, 215], abs=1)
    assert frames_with(judge.LEFT) == pytest.approx([290], abs=1)


def test_readings_keep_their_schedule_through_a_short_gap_and_start_again_after_a_long_one():
    assert frames_with(judge.DUE, rate=1) == [15, 45, 63, 93, 123, 153, 183, 300, 330]
