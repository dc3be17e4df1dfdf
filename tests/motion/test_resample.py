import numpy as np
import pytest

from agent.motion.resample import CONTINUE, RESTART, SKIP, Resampler
from agent.motion.skeleton import ROTATION, ROW, TIME


@pytest.mark.parametrize("fps", [7, 30, 60, 59.94, 240])
def test_steady_movement_is_the_same_at_any_rate(fps):
    t = 5 + np.arange(int(3 * fps)) / fps
    rows = t[:, None] * np.arange(1, ROW + 1)
    frames, before = Resampler().push(rows, np.r_[RESTART, np.full(len(t) - 1, CONTINUE)])
    assert frames[:, TIME] == pytest.approx(5 + np.arange(len(frames)) / 60)
    assert frames[:, 1] == pytest.approx(2 * frames[:, TIME], abs=2.1e-3)
    assert (frames[before[1:] - 1, TIME] <= t + 1e-3).all()
    assert t[-1] - frames[-1, TIME] < 1 / 60


def interpolated(rows):
    """The reference for one unbroken run. A grid point up to 1 ms after a row takes that row."""
    t = rows[:, TIME]
    grid = np.arange(t[0], t[-1] + 1e-3, 1 / 60)
    at = np.minimum(grid, t[np.searchsorted(t + 1e-3, grid)])
    return np.column_stack([grid, *(np.interp(at, t, column) for column in rows.T[1:])])


@pytest.mark.parametrize("fps", [12, 50, 200])
def test_it_equals_numpys_interpolation_across_skips_restarts_and_blocks(fps):
    rng = np.random.default_rng(fps)
    rows = rng.uniform(0.1, 1, (90, ROW))
    rows[:, TIME] = np.cumsum(rng.uniform(0.5, 1.5, 90)) / fps
    steps = np.full(90, CONTINUE)
    steps[[0, 50]], steps[[7, 8, 70]] = RESTART, SKIP
    runs = [run[own != SKIP] for run, own in zip(np.split(rows, [50]), np.split(steps, [50]), strict=True)]
    expected = np.concatenate([interpolated(run) for run in runs])

    rows[::3, ROTATION:] *= -1  # the same rotations
    resampler = Resampler()
    found = np.concatenate([resampler.push(rows[n : n + 8], steps[n : n + 8])[0] for n in range(0, 90, 8)])
    found[:, ROTATION:] *= np.sign(found[:, -1:])
    assert found == pytest.approx(expected)
