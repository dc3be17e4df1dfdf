import lzma
import tarfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from agent.motion.frames import decode_frame
from agent.motion.skeleton import HIPS, LEFT_SHOULDER, NECK, ROTATION, TIME, positions, to_rows
from agent.sensing.judge.faults import FAULTS, NO_FAULT
from agent.sensing.judge.judge import FAULT_CHANGED, FrameJudge
from tests.motion.takes import performer

ROWS = performer(720).rows()
ELBOWS, WRISTS = [4, 7], [5, 8]


def changes(*blocks):
    """Each frame at which the problem changed, and to what."""
    judge = FrameJudge()
    verdicts = [judge.push(block) for block in blocks]
    events, faults = (np.concatenate([getattr(each, name) for each in verdicts]) for name in ("events", "faults"))
    changed = np.flatnonzero(events & FAULT_CHANGED)
    return [(row, None if faults[row] == NO_FAULT else FAULTS[faults[row]].problem) for row in changed]


def moved(matrix):
    return lambda rows: to_rows(rows[:, TIME], positions(rows) @ np.transpose(matrix))


def without(slots):
    def spoil(rows):
        positions(rows)[:, slots] = np.nan
        return rows

    return spoil


def noisy(metres):
    rng = np.random.default_rng(0)
    return lambda rows: to_rows(rows[:, TIME], positions(rows) + rng.normal(0, metres, positions(rows).shape))


def in_bursts(rows):
    rows[:, TIME] = np.repeat(rows[3::4, TIME], 4) + np.tile([-3e-4, -2e-4, -1e-4, 0], len(rows) // 4)
    return rows


def with_another(rows):
    rows[1::2, 1:] = performer(len(rows), seed=1).rows()[1::2, 1:]
    return rows


def scalar_first(rows):
    rows[:, ROTATION:] = np.roll(rows[:, ROTATION:], 1, axis=1)
    return rows


def frozen(rows):
    rows[:, 1:] = rows[0, 1:]
    return rows


SPOILED = {
    "flat": moved(np.diag([1, 1, 0])),
    "not upright": moved([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "+Y up": moved(np.diag([1, -1, -1])),
    "mirrored": moved(np.diag([1, 1, -1])),
    "send metres": moved(100 * np.eye(3)),
    "bursts": in_bursts,
    "shake": noisy(0.03),
    "two senders": with_another,
    "shoulders are not tracked": without([LEFT_SHOULDER, NECK]),
    "head_rotation": scalar_first,
    "skeleton is frozen": frozen,
}


@pytest.mark.parametrize("words", SPOILED)
def test_a_fault_is_noticed_within_two_seconds_and_withdrawn_when_mended(words):
    rows = ROWS.copy()
    rows[240:480] = SPOILED[words](rows[240:480].copy())
    if words == "head_rotation":  # the positions do not jump, so it must be so from the start
        rows[:240] = np.nan
    (noticed, problem), (withdrawn, mended) = changes(rows)
    assert 240 < noticed <= 360
    assert words in problem
    assert 480 <= withdrawn <= 600
    assert mended is None


def test_wrists_that_were_never_sent_are_named_but_hands_may_leave_the_view():
    [(_, problem)] = changes(without(WRISTS)(ROWS.copy()))
    assert "left_wrist" in problem
    assert changes(np.concatenate([ROWS[:10], without(WRISTS)(ROWS[10:].copy())])) == []


def test_time_in_milliseconds_is_named():
    [(_, problem)] = changes(to_rows(1000 * ROWS[:, TIME], positions(ROWS)))
    assert "in seconds" in problem


def bowing(rows):
    """Slowly down to the horizontal, where the person stays, with the arms turning as the trunk does."""
    angles = np.clip(rows[:, TIME] - 8, 0, np.pi / 2)
    joints = positions(rows) - positions(rows)[:, [HIPS]]
    return to_rows(rows[:, TIME], joints @ Rotation.from_euler("x", -angles[:, None]).as_matrix())


@pytest.mark.parametrize(
    "change",
    [
        noisy(0.008),
        without([HIPS, *ELBOWS, *WRISTS]),
        without([HIPS, *WRISTS]),
        without(slice(None)),
        without([LEFT_SHOULDER]),
        bowing,
        lambda rows: np.repeat(rows, 2, axis=0),
        lambda rows: to_rows(rows[:, TIME], np.repeat(positions(rows)[::4], 4, axis=0)),
        lambda rows: rows[np.random.default_rng(0).random(len(rows)) > 0.4],
        lambda rows: to_rows(rows[:, TIME], positions(rows) + 2 * rows[:, TIME, None, None] * (1, 0, 0))[::12],
    ],
    ids=[
        "noise",
        "head",
        "elbows",
        "nobody",
        "side",
        "bow",
        "sent twice",
        "held poses",
        "lost frames",
        "running at 5 fps",
    ],
)
def test_what_is_no_fault_raises_no_alarm(change):
    assert changes(np.ascontiguousarray(change(ROWS.copy()))) == []


@given(st.lists(st.integers(0, len(ROWS)), max_size=30))
def test_blocks_change_nothing(cuts):
    rows = np.concatenate([ROWS[:200], moved(np.diag([1, 1, -1]))(ROWS[200:400]), ROWS[400:]])
    assert changes(*np.split(rows, sorted(cuts))) == changes(rows)
    assert len(changes(rows)) == 2


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e308])
def test_useless_numbers_leave_no_trace(value):
    spoiled = np.concatenate([ROWS[:5], np.full_like(ROWS[:50], value), ROWS[:300]])
    assert not changes(spoiled)
    assert "flat" in changes(spoiled, moved(np.diag([1, 1, 0]))(ROWS[300:420]))[-1][1]


def spliced(one, other, frames):
    """As MediaPipe does with two people in view: each is centred on the hips, and they take turns."""
    rows = np.where((np.arange(len(one)) // frames % 2 == 0)[:, None], one, other)
    return to_rows(one[:, TIME], positions(rows) - positions(rows)[:, [HIPS]])


@pytest.mark.parametrize("frames", [15, 60, 200])
def test_a_tracker_that_takes_turns_between_two_bodies_is_named_at_the_second_swap(frames):
    other = performer(len(ROWS), seed=1).rows()
    positions(other)[:] *= 0.9
    [(noticed, problem)] = changes(spliced(ROWS, other, frames))
    assert "between two people" in problem
    assert noticed <= 2 * frames + 1


def test_cuts_between_takes_of_one_body_are_not_two_people():
    assert not changes(spliced(ROWS, ROWS[::-1], 90))


def test_real_people_at_real_cameras_raise_no_alarm(shared):
    takes = {path.name: lzma.decompress(path.read_bytes()) for path in shared.glob("captures/webcam/*.jsonl.xz")}
    for name in ("captures/webcam/talks.tar.xz", "data/other-labs.tar.xz"):
        with tarfile.open(shared / name) as archive:
            takes |= {each.name: archive.extractfile(each).read() for each in archive if each.name.endswith(".jsonl")}
    assert len(takes) == 250
    for name, lines in takes.items():
        assert changes(np.concatenate([decode_frame(line).rows for line in lines.splitlines()])) == [], name
