import json

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from agent.errors import MessageError
from agent.messages.wire import to_json
from agent.motion.frames import decode_frame, to_frames
from agent.motion.layouts import LAYOUTS
from agent.motion.skeleton import HEAD, HIPS, JOINTS, LEFT_WRIST, NECK, RIGHT_WRIST, ROTATION, Motion, positions
from agent.sensing.judge.diagnosis import problems
from tests.motion.takes import Z_UP, assert_same_motion, performer
from tests.streams.trackers import packets

TAKE = performer(20)
BUT_THE_NECK = [slot for slot in range(len(JOINTS)) if slot != NECK]


def decoded(*frames):
    return np.concatenate([decode_frame(msgpack.packb(frame)).rows for frame in frames])


def untracked(rows):
    return np.isnan(positions(rows)[0]).any(axis=1).nonzero()[0].tolist()


def test_rows_survive_the_way_to_frames_and_back():
    rows = TAKE.rows()
    positions(rows)[3, LEFT_WRIST] = rows[4, ROTATION:] = np.nan
    back = [decode_frame(to_json(frame)) for frame in to_frames(Motion("Zoë", rows))]
    assert back[0].subject == "Zoë"
    np.testing.assert_array_equal(np.concatenate([motion.rows for motion in back]), rows)


def test_a_joint_may_be_left_out_null_nan_or_partly_null():
    joints = dict.fromkeys(JOINTS[1:], (1, 2, 3)) | {"neck": None, "head": (1, None, 3), "left_knee": (0, 0, 0)}
    rows = decoded({"t": 1, "joints": joints | {"left_wrist": np.nan}, "head_rotation": [0, 0, 0, 0]})
    assert untracked(rows) == [HIPS, NECK, HEAD, LEFT_WRIST]
    assert np.isnan(rows[0, ROTATION:]).all()


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        ({}, "either `joints`, or `layout` and `points`"),
        ({"layout": "kinect2"}, "either `joints`"),
        ({"layout": "openpose", "points": []}, "openpose.*choose from mediapipe"),
        ({"layout": "mediapipe", "points": [[0, 0, 0]] * 25}, "33 points, not 25"),
        ({"layout": "coco17", "points": [[40 * i, 9 * i, 0.9] for i in range(17)]}, "2-D"),
        ({"joints": {"head": [0, 1]}}, "head"),
        ({"joints": {"head": [0, 1, 2], "left_wirst": [0, 1, 2]}}, "'left_wirst': did you mean left_wrist"),
        ({"joints": {"0": [0, 1, 2]}}, "no joint has a known name"),
        ({"joints": {"left_hand": "open"}}, "left_hand"),
        ({"joints": {"head": 1.6}}, "the number 1.6"),
    ],
)
def test_a_wrong_frame_is_refused_with_its_cause(frame, words):
    with pytest.raises(MessageError, match=words):
        decoded({"t": 0} | frame)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_tracker_points_give_the_motion_that_they_show(layout):
    rows = decoded(*packets.points(TAKE, layout))
    assert_same_motion(rows, TAKE.rows(), head=layout != "kinect2", joints=BUT_THE_NECK)
    assert np.ptp(positions(rows)[:, :, 1]) == pytest.approx(np.ptp(positions(TAKE.rows())[:, :, 1]))


@pytest.mark.parametrize("world", [np.eye(3), 1000 * Z_UP.as_matrix(), np.diag([100, 100, -100])])
def test_coco_points_may_have_any_unit_up_axis_and_handedness(world):
    frames = packets.points(TAKE, "coco17")
    for frame in frames:
        frame["points"] = (np.array(frame["points"])[:, :3] * (1, -1, -1) @ world.T).tolist()
    assert_same_motion(decoded(*frames), TAKE.rows(), joints=BUT_THE_NECK)


@pytest.mark.parametrize(
    ("layout", "wrist", "doubt"),
    [("mediapipe", 15, 0.4), ("coco17", 9, 0.2), ("kinect2", 6, 0), ("kinect2", 6, 1), ("azure-kinect", 7, 1)],
)
def test_a_doubtful_point_is_not_tracked(layout, wrist, doubt):
    frame = packets.points(TAKE, layout)[0]
    frame["points"][wrist][3] = doubt
    assert untracked(decoded(frame)) == [LEFT_WRIST]


@pytest.mark.parametrize("layout", ["kinect2", "azure-kinect"])
def test_a_kinect_frame_of_guesses_alone_is_not_tracked(layout):
    points = [[0, 1, 2, int(i % 5 > 0)] for i in range(LAYOUTS[layout].count)]
    assert len(untracked(decoded({"t": 0, "layout": layout, "points": points}))) == len(JOINTS)


def test_points_joints_and_rotations_may_be_objects():
    frame = packets.points(TAKE, "mediapipe")[0]
    frame["points"][15][3] = 0.1
    objects = [dict(zip(("x", "y", "z", "visibility"), point, strict=True), presence=1) for point in frame["points"]]
    np.testing.assert_array_equal(decoded(frame | {"points": objects}), decoded(frame))
    unity = {"joints": {"head": {"x": 1, "y": 2, "z": 3}}, "head_rotation": {"x": 0, "y": 0.6, "z": 0, "w": 0.8}}
    [row] = decoded(unity | {"t": 0, "subject": "", "layout": "", "points": []})
    assert row[np.isfinite(row)].tolist() == [0, 1, 2, 3, 0, 0.6, 0, 0.8]


@pytest.mark.parametrize(("given", "name"), [(0, "0"), (7.0, "7"), (2**64 - 1, "18446744073709551615"), ("", "user")])
def test_a_subject_may_be_a_number(given, name):
    frame = {"t": 0, "subject": given, "joints": {}}
    assert decode_frame(msgpack.packb(frame)).subject == decode_frame(json.dumps(frame).encode()).subject == name


@pytest.mark.parametrize("scale", [(1, 1, 1), (640, 480, 640), (1, 1, 0)])
def test_mediapipes_image_landmarks_are_refused_by_naming_the_right_ones(scale):
    frame = packets.points(TAKE, "mediapipe")[0]
    points = np.array(frame["points"])[:, :3]
    frame["points"] = (((points - points[23:25].mean(axis=0)) / 2 + (0.5, 0.8, 0)) * scale).tolist()
    with pytest.raises(MessageError, match="pose_world_landmarks"):
        decoded(frame)


@pytest.mark.parametrize(
    ("names", "others"),
    [
        ("hips neck head left_shoulder left_elbow left_hand right_shoulder right_elbow right_hand", "left_hip nose"),
        ("pelvis Neck HEAD leftShoulder leftElbow leftWrist rightShoulder rightElbow rightWrist", "leftEar"),
        ("hip neck head l_shoulder l_elbow l_wrist r_shoulder r_elbow r_wrist", ""),
        ("Hips Neck Head LeftArm LeftForeArm LeftHand RightArm RightForeArm RightHand", "LeftShoulder HeadTop_End"),
        (
            "SpineBase Neck Head ShoulderLeft ElbowLeft WristLeft ShoulderRight ElbowRight WristRight",
            "HandLeft HandTipRight SpineShoulder HipLeft",
        ),
    ],
)
def test_joints_may_have_other_usual_names(names, others):
    joints = dict.fromkeys(others.split(), (9, 9, 9))
    joints |= dict(zip(names.split(), positions(TAKE.rows())[0].tolist(), strict=True))
    np.testing.assert_array_equal(positions(decoded({"t": 0, "joints": joints})), positions(TAKE.rows()[:1]))


def test_a_hand_does_not_stand_in_for_a_wrist_that_is_sent_as_not_tracked():
    assert LEFT_WRIST in untracked(decoded({"t": 0, "joints": {"left_wrist": None, "left_hand": [0, 1, 2]}}))


def test_kinect_confidences_may_be_scores_and_no_points_is_nobody():
    assert untracked(decoded({"t": 0, "layout": "kinect2", "points": [[0, 1, 2, 1]] * 24 + [[0, 1, 2, 0.5]]})) == []
    assert len(untracked(decoded({"t": 0, "layout": "coco17", "points": []}))) == len(JOINTS)


@given(st.sampled_from(list(LAYOUTS)), st.data())
def test_any_numbers_give_a_row_or_a_refusal(layout, data):
    numbers = st.one_of(st.floats(), st.none(), st.just(0))
    frame = packets.points(TAKE.frames(slice(1)), layout)[0]
    for index in data.draw(st.lists(st.integers(0, 16), max_size=12)):
        frame["points"][index] = data.draw(st.none() | st.lists(numbers, min_size=3, max_size=5))
    try:
        shape = decoded(frame).shape
    except MessageError:
        return
    assert shape == TAKE.rows()[:1].shape


def test_mediapipes_own_sample_stands_with_arms_out_and_looks_to_its_right(shared):
    points = json.loads((shared / "captures/mediapipe/world_landmarks.json").read_text())
    rows = decoded({"t": 0, "layout": "mediapipe", "points": points})
    assert positions(rows)[0, [LEFT_WRIST, RIGHT_WRIST]].tolist() == [[0.64, 0.49, 0.17], [-0.63, 0.51, 0.13]]
    yaw, pitch, _ = Rotation.from_quat(rows[0, ROTATION:]).as_euler("YXZ", degrees=True)
    assert -70 < yaw < -40
    assert abs(pitch) < 10


def test_real_kinect_recordings_are_upright_and_not_mirrored(shared):
    for path in (shared / "captures/kinect-v2").glob("*.csv"):
        table = np.loadtxt(path, delimiter=",", usecols=range(101))
        rows = decoded(
            *({"t": r[0] / 1e7, "layout": "kinect2", "points": r[1:].reshape(25, 4).tolist()} for r in table)
        )
        assert positions(rows)[0, HEAD] == pytest.approx(table[0, 13:16])
        assert [problem for problem in problems(rows, None) if "not tracked" not in problem] == []
