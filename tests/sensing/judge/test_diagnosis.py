import numpy as np
import pytest

from agent.motion.files.bvh import read_bvh
from agent.motion.skeleton import LEFT_ELBOW, LEFT_WRIST, RIGHT_ELBOW, RIGHT_WRIST, ROTATION, TIME, positions, to_rows
from agent.sensing.judge.diagnosis import describe, problems
from tests.motion.takes import Z_UP, performer

TAKE = performer(120)
ROWS = TAKE.rows()
T, JOINTS = ROWS[:, TIME], positions(ROWS)


def changed(slots, value):
    joints = JOINTS.copy()
    joints[:, slots] = value
    return to_rows(T, joints)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (to_rows(T, JOINTS * (-1, 1, 1)), "body is mirrored"),
        (
            changed([LEFT_ELBOW, LEFT_WRIST, RIGHT_ELBOW, RIGHT_WRIST], JOINTS[:, [7, 8, 4, 5]]),
            "left and right are swapped",
        ),
        (changed([RIGHT_ELBOW, RIGHT_WRIST], JOINTS[0, 7:]), "right arm is frozen"),
        (changed(slice(None), JOINTS[0]), "whole skeleton is frozen"),
        (changed(LEFT_WRIST, np.nan), "not tracked in 100% of the frames: left_wrist"),
        (to_rows(T, JOINTS * (1, 1, 0)), "flat"),
        (to_rows(T, JOINTS + np.random.default_rng(0).normal(0, 0.03, JOINTS.shape)), "shake"),
        (to_rows(T, JOINTS, np.roll(ROWS[:, ROTATION:], 1, axis=1)), "head looks backwards"),
        (TAKE.scaled(100).rows(), "send metres (the shoulders are 36"),
        (TAKE.rotated(Z_UP).rows(), "lies along +Z"),
        (ROWS[np.r_[:50, 49:119]], "1 frames repeat"),
        (ROWS[np.r_[60:120, :60]], "goes backwards 1 times"),
        (to_rows(T + (T > 1), JOINTS), "1 gaps, the longest 1.02 s"),
        (to_rows(T * 3, JOINTS), "3 times real time"),
    ],
)
def test_each_fault_is_named_and_no_other(rows, words):
    [problem] = problems(rows, T)
    assert words in problem


def test_sound_motion_has_its_rate_and_jitter_and_no_problem():
    assert problems(ROWS, T) == []
    first = describe(ROWS, T + np.arange(120) % 2 * 0.003, None)[0]
    assert first == "120 frames over 1.98 s, at a rate of 60 fps; 59.9 arrive a second, with a jitter of 3.0 ms"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e308, 0])
def test_useless_numbers_still_give_a_report(value):
    rows = np.full_like(ROWS, value)
    assert describe(rows, T, None)
    assert problems(rows, T)


def test_real_files_raise_only_their_known_faults(shared, corpus):
    paths = [*(shared / "bvh/rigs").glob("*.bvh"), *sorted((corpus / "bvh").iterdir())[::20]]
    found = {
        (path.stem, p) for path in paths for p in problems(read_bvh(path).rows, None) if "frozen" in p or "mirror" in p
    }
    assert {(name, problem.split(":")[0]) for name, problem in found} == {
        ("axis_neuron", "the right arm is frozen"),
        ("blender_unnamed_spine", "the whole skeleton is frozen"),
    }
