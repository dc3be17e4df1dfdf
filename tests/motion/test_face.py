import json
import lzma

import msgspec
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from agent.errors import MessageError
from agent.motion.face import MESH, ROTATION, SMILE, measure_face
from agent.motion.frames import decode_frame, to_frames
from agent.motion.skeleton import positions

PICTURE_AXES = np.array([1, -1, -1])


@pytest.fixture(scope="module")
def portraits(shared):
    with lzma.open(shared / "data/london-faces.jsonl.xz", "rt") as lines:
        return [json.loads(line) for line in lines]


def frame(**fields):
    return decode_frame(json.dumps({"t": 0, **fields}).encode())


def mesh():
    """Scattered points with the eyes, cheeks, nose and forehead where an upright face has them."""
    points = np.random.default_rng(0).uniform(200, 300, (468, 3))
    places = {33: (200, 230), 263: (300, 230), 234: (180, 250), 454: (320, 250), 2: (250, 280), 10: (250, 170)}
    places |= {129: (235, 275), 358: (265, 275), 109: (230, 172), 338: (270, 172)}
    for index, place in places.items():
        points[index] = (*place, 0)
    return points


@pytest.mark.parametrize("degrees", [(30, 0, 0), (0, -40, 0), (10, 20, -25)])
def test_turning_and_moving_a_head_changes_its_rotation_and_none_of_its_measures(degrees):
    turn = Rotation.from_euler("xyz", degrees, degrees=True)
    moved = 0.4 * turn.apply(mesh() * PICTURE_AXES) * PICTURE_AXES + (500, 100, 0)
    before, after = measure_face(mesh().tolist(), None), measure_face(moved.tolist(), None)
    assert after[MESH] == pytest.approx(before[MESH])
    change = Rotation.from_quat(after[ROTATION]) * Rotation.from_quat(before[ROTATION]).inv()
    assert (change * turn.inv()).magnitude() < 1e-6


def test_a_squeezed_picture_changes_no_measure_of_an_upright_face():
    before, after = (measure_face((mesh() * (1, stretch, 1)).tolist(), None) for stretch in (1, 4 / 3))
    assert after[SMILE] == pytest.approx(before[SMILE], abs=0.02)
    assert after[MESH] == pytest.approx(before[MESH], rel=0.2, abs=1)


def test_the_mesh_and_the_weights_of_real_portraits_agree_on_who_smiles(portraits):
    from_mesh = [measure_face(each["face_points"], None) for each in portraits]
    from_weights = [measure_face(None, each["face"]) for each in portraits]
    assert np.mean([(a[SMILE] > 0.5) == (b[SMILE] > 0.5) for a, b in zip(from_mesh, from_weights, strict=True)]) > 0.8
    usual = Rotation.from_quat([face[ROTATION] for face in from_mesh]).mean()
    assert np.degrees(usual.magnitude()) < 5  # they look at the camera


def test_a_frame_that_is_passed_on_keeps_the_measures_and_loses_the_mesh():
    motion = frame(face_points=mesh().tolist(), face={"jawOpen": 0.3})
    (passed_on,) = map(msgspec.json.encode, to_frames(motion))
    again = decode_frame(passed_on)
    assert (b"face_points" in passed_on, again.camera) == (False, True)
    np.testing.assert_array_equal(again.face, motion.face)
    assert np.isnan(positions(again.rows)).all()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"face_points": (mesh() / 640).tolist()}, "in pixels"),
        ({"face_points": mesh()[:68].tolist()}, "68 points"),
        ({"face": {"mouthSmileLeft": 60}}, "not percentages"),
        ({}, "needs"),
    ],
)
def test_a_face_in_another_form_is_refused_with_the_cause(fields, cause):
    with pytest.raises(MessageError, match=cause):
        frame(**fields)
