import itertools

import numpy as np
import pytest

from agent.messages.frame import Frame
from agent.motion.skeleton import Motion, to_rows
from agent.streams.frame_source import in_order, schedule


def due(*frames):
    return [seconds for seconds, _ in schedule(Frame(subject=subject, t=t) for subject, t in frames)]


def test_someone_who_returns_is_played_in_real_time():
    frames = sorted([*(("a", t) for t in range(30)), *(("b", t) for t in (0, 1, 21, 22, 23))], key=lambda f: f[1])
    assert due(*frames) == [t for _, t in frames]


def test_a_clock_that_stood_still_while_its_subject_was_away_catches_up():
    assert due(("b", 500), ("a", 0), ("a", 20), ("b", 500.5), ("b", 501.5)) == [0, 0, 20, 20, 21]


def test_a_long_pause_is_shortened_once_for_everyone():
    assert due(("a", 0), ("b", 0), ("a", 1000), ("b", 1000), ("a", 1001)) == [0, 0, 60, 60, 61]


def test_a_clock_that_is_set_makes_no_pause():
    assert due(("a", 5), ("a", 6), ("a", 0), ("a", 1), ("a", 1.7e9), ("a", 1.7e9 + 1)) == [0, 1, 1, 2, 2, 3]


def test_every_subjects_time_keeps_rising_on_a_loop():
    blocks = [Motion(name, to_rows(np.arange(count), np.zeros((count, 9, 3)))) for name, count in (("a", 2), ("b", 5))]
    times = [frame.t for frame in itertools.islice(in_order(blocks, loop=True), 14) if frame.subject == "b"]
    assert np.diff(times) == pytest.approx([1, 1, 1, 1, 0.5, 1, 1, 1, 1])
