"""Each kernel against its reference. The decoder's is in `salient/`, and the resampler's in `tests/motion`."""

import numpy as np
import pytest

from agent.motion.skeleton import TIME, positions
from agent.sensing.front.activity import ActivityTests
from agent.sensing.front.signals import Signals
from agent.sensing.salient.channels import Channels
from agent.sensing.window import ticks as tick
from agent.sensing.window.features import FEATURES, Window, columns
from agent.training.emotion.examples.trackers import BELOW_SHOULDERS, jittered, without
from tests.sensing import reference
from tests.sensing.motions import ramp, rows_of, shifted, shipped, sipping, standing, turned


def ticks_of(rows):
    return tick.FilterBank().push(Signals().push(rows), np.zeros(len(rows), np.int64))


@pytest.fixture(scope="module")
def rows():
    return rows_of(8, fps=60)


def test_signals_and_their_velocities(rows):
    spinning = turned(rows, (0, 1, 0), 2 * rows[:, TIME])  # the heading passes from pi to -pi
    assert Signals().push(spinning) == pytest.approx(reference.signals(spinning), abs=1e-4)


def test_the_filter_bank(rows):
    ticks, due = ticks_of(rows)
    *traces, energies = reference.ticks(reference.signals(rows))
    assert due == len(energies)
    for start, expected in zip((tick.VALUE, tick.VELOCITY, tick.DRIFT), traces, strict=True):
        assert ticks[:, start : start + 39] == pytest.approx(expected, abs=1e-4)
    assert ticks[:, tick.LOG_ENERGY : tick.ACTIVITY] == pytest.approx(np.log(energies).reshape(due, -1), abs=0.01)


@pytest.mark.parametrize("end", [3, 50, 51, 79])
def test_every_named_feature(rows, end):
    found = Window().push(*ticks_of(rows)).features[end - 1]
    values, velocities, _, energies = (
        part[max(0, end - 50) : end] for part in reference.ticks(reference.signals(rows))
    )
    expected = reference.features(values, velocities, energies)
    assert list(expected) == list(FEATURES)
    for name in FEATURES:
        assert found[columns([name])] == pytest.approx(expected[name], abs=0.01), name


@pytest.mark.parametrize("missing", [(), BELOW_SHOULDERS])
@pytest.mark.parametrize("jitter_m", [0, 0.003, 0.03])
def test_the_discriminant_in_each_view_and_between_levels(rows, missing, jitter_m):
    model = shipped().window
    windows = Window().push(*ticks_of(without(jittered(rows, np.random.default_rng(0), jitter_m, 60), missing)))
    expected = [reference.discriminant(model.discriminant, model.gains, one) for one in windows.features]
    assert model.discriminant.score(windows, model.gains, 0.3).outputs == pytest.approx(np.array(expected), abs=2e-3)


@pytest.mark.parametrize(
    ("kind", "slow"), [("bones", reference.bone_channels), ("movement", reference.movement_channels)]
)
def test_the_channels(rows, kind, slow):
    for found, expected in zip(Channels(kind).push(Signals().push(rows)), slow(reference.signals(rows)), strict=True):
        assert found == pytest.approx(expected, abs=1e-3)


def test_the_activity_tests():
    rows = sipping(standing(30), 1)
    rows = turned(rows, (1, 0, 0), ramp(rows, 6, 1) - ramp(rows, 9, 1))
    rows = turned(rows, (0, 1, 0), 2 * ramp(rows, 14, 1.5))
    rows = shifted(shifted(rows, (1, 0, 0), 2 * ramp(rows, 19, 3)), (0, -1, 0), 0.4 * ramp(rows, 25, 1))
    rows[:, -4:] = 0, 0, 0, 1
    arm_m = np.linalg.norm(np.diff(positions(rows)[0, 3:6], axis=0), axis=1).sum()
    found, expected = (
        ActivityTests().push(rows, reference.signals(rows).astype(np.float32)),
        reference.activities(rows, arm_m),
    )
    assert set(expected) == {0, 1, 2}
    assert (found != expected).mean() < 0.005
