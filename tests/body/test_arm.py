import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.body import arm
from tests.body.strain import strain

UP, DOWN, LEFT, RIGHT, AWAY, TOWARDS = (0, 1, 0), (0, -1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)
CHEST = (-0.15, -0.18, 0.3)


@pytest.mark.parametrize(
    ("position", "palm", "fingers"),
    [
        pytest.param(CHEST, LEFT, AWAY, id="handshake"),
        pytest.param(CHEST, DOWN, AWAY, id="patting"),
        pytest.param((-0.22, -0.25, 0.3), UP, AWAY, id="offering"),
        pytest.param((-0.2, 0, 0.3), AWAY, UP, id="stop"),
        pytest.param((-0.1, -0.1, 0.3), TOWARDS, LEFT, id="reading a palm"),
        pytest.param((-0.23, -0.53, 0.03), LEFT, DOWN, id="hanging"),
        pytest.param((-0.55, 0.1, 0.3), DOWN, (-0.8, 0.2, 0.6), id="pointing aside"),
    ],
)
def test_everyday_poses_strain_neither_arm(position, palm, fingers):
    assert strain("right", position, palm, fingers) == []
    assert strain("left", *(np.multiply(v, (-1, 1, 1)) for v in (position, palm, fingers))) == []


@pytest.mark.parametrize(
    ("position", "palm", "fingers", "limit"),
    [
        ((-0.18, 0, 0.6), DOWN, AWAY, "reach"),
        ((-0.18, 0, 0.1), AWAY, UP, "elbow flexion"),
        ((-0.2, -0.28, 0.27), RIGHT, AWAY, "forearm twist"),
        ((-0.18, -0.1, 0.5), DOWN, TOWARDS, "wrist flexion"),
        ((-0.18, -0.1, 0.5), DOWN, RIGHT, "wrist deviation"),
        ((0, -0.3, 0.08), TOWARDS, LEFT, "hand in the body"),
        ((-0.3, 0, -0.45), DOWN, TOWARDS, "shoulder extension"),
    ],
)
def test_an_impossible_pose_names_the_limit(position, palm, fingers, limit):
    assert limit in strain("right", position, palm, fingers)


def test_a_stroke_is_strained_if_any_waypoint_is():
    assert strain("right", [CHEST, (-0.18, 0, 0.6)], [DOWN] * 2, [AWAY] * 2) == ["reach"]


@given(st.floats(-0.1, 0.45), st.floats(-0.35, 0.25), st.floats(0.16, 0.28), st.floats(-0.8, 2))
def test_the_bones_meet_the_wrist_at_any_swivel(x, y, z, swivel):
    upper, forearm, hinge, _ = arm.STANDARD_ARM.bones(np.array([x, y, z]), np.array(swivel))
    assert (0.18, 0, 0) + 0.29 * upper + 0.26 * forearm == pytest.approx([x, y, z], abs=1e-9)
    assert np.linalg.norm([upper, forearm, hinge], axis=1) == pytest.approx(1)
    assert [hinge @ upper, hinge @ forearm] == pytest.approx([0, 0], abs=1e-9)
