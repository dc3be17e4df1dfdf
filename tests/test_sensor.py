import json
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from agent.errors import MessageError
from agent.messages.sensing import Segment
from agent.motion import skeleton
from agent.motion.frames import decode_frame
from agent.motion.skeleton import ROTATION, TIME, Motion, positions
from agent.sensor import Sensor
from agent.training.emotion.examples.trackers import BELOW_SHOULDERS, jittered, without
from tests.sensing.motions import chances, emotions, rows_of, sense, shipped, standing

T_POSE = [[0, 1, 0], [0, 1.5, 0], [0, 1.6, 0], *([side * x, 1.45, 0] for side in (1, -1) for x in (0.2, 0.5, 0.75))]


def eventful(fps):
    """With a gap, a frozen stretch, a repeated frame, a lost arm and a restarted clock."""
    rows = rows_of(9, fps=fps)
    rows[2 * fps :, TIME] += 0.6
    rows[3 * fps : 4 * fps, 1:] = rows[3 * fps, 1:]
    rows[5 * fps] = rows[5 * fps - 2]
    positions(rows)[6 * fps : 7 * fps, skeleton.LEFT_WRIST] = np.nan
    rows[8 * fps :, TIME] -= 100
    return rows


@settings(max_examples=25)
@given(st.sampled_from([25, 60, 144]), st.sampled_from([1, 10, 37]), st.lists(st.floats(0, 1), max_size=30))
def test_any_chunking_gives_the_same_messages(fps, rate, cuts):
    rows = eventful(fps)
    blocks = np.split(rows, sorted(int(cut * len(rows)) for cut in cuts)) if cuts else rows[:, None]
    assert sense(*blocks, rate=rate) == sense(rows, rate=rate)


@settings(max_examples=20)
@given(st.integers(1, 260))
def test_no_output_depends_on_a_later_frame(cut):
    rows = eventful(30)
    early = sense(rows[:cut])
    rows[cut:, 1:] = rows_of(9, seed=5)[cut:, 1:]
    assert sense(rows)[: len(early)] == early


@pytest.mark.parametrize(("fps", "rate"), [(24, 10), (30, 2), (60, 10), (120, 60)])
def test_emotions_come_from_the_first_second_at_the_rate_asked_and_each_is_fresh(fps, rate):
    rows = rows_of(10, fps=fps)
    messages = emotions(rows, rate=rate)
    assert messages[0].t < 1
    assert len(messages) == pytest.approx(10 * rate, abs=1)
    assert {message.t for message in messages} <= set(rows[:, TIME])
    assert [message.seq for message in messages] == list(range(1, len(messages) + 1))
    assert sum(a.probabilities == b.probabilities for a, b in pairwise(messages)) == 0
    assert chances(messages).sum(1) == pytest.approx(1)
    coordinates = chances(messages) @ list(shipped().manifest.classes.values())
    assert np.array([(message.activation, message.valence) for message in messages]) == pytest.approx(coordinates)


def test_the_rate_of_asking_does_not_change_the_answer():
    rows = rows_of(6, fps=60)
    often = {message.t: message.probabilities for message in emotions(rows, rate=60)}
    assert all(often[message.t] == message.probabilities for message in emotions(rows, rate=7))


def test_segments_of_each_channel_follow_one_another_in_source_time():
    rows = rows_of(20)
    rows[:, TIME] += 1.7e9
    for channel in ("hands", "head"):
        segments = [m for m in sense(rows) if isinstance(m, Segment) and m.channel == channel]
        assert segments[0].start == rows[0, TIME]
        assert all(a.end == b.start for a, b in pairwise(segments))
        assert 15 < segments[-1].end - rows[0, TIME] <= 20
        assert {segment.salient for segment in segments} == {True, False}


def test_place_heading_and_body_size_change_nothing():
    rows, turn = rows_of(12), Rotation.from_euler("y", 163, degrees=True)
    moved = rows.copy()
    positions(moved)[:] = 0.6 * turn.apply(positions(rows).reshape(-1, 3)).reshape(-1, 9, 3) + (40, -3, 7)
    moved[:, ROTATION:] = (turn * Rotation.from_quat(rows[:, ROTATION:])).as_quat()
    moved[::3, ROTATION:] *= -1
    assert chances(emotions(moved)) == pytest.approx(chances(emotions(rows)), abs=1e-3)


@pytest.mark.parametrize("fault", ["frozen", "t-pose", "noisy t-pose", "untracked"])
def test_what_is_not_a_moving_person_gives_one_lost_message_and_no_label(fault):
    rows = rows_of(20)
    bad = rows[300:450]
    bad[:, 1:] = np.nan if fault == "untracked" else bad[0, 1:]
    if "t-pose" in fault:
        positions(bad)[:] = T_POSE + np.random.default_rng(0).normal(0, 0.005 * ("noisy" in fault), (150, 9, 3))
    assert [(m.tracking, m.label) for m in emotions(rows) if 10.1 < m.t < 15] == [("lost", None)]
    assert [(m.tracking, m.label) for m in emotions(bad)] == [("lost", None)]
    assert emotions(rows)[-1].evidence_s == pytest.approx(5, abs=1)


@pytest.mark.parametrize("t", [np.inf, -np.inf, np.nan, 1e300, 1e9, -1e9, 3.9, 0])
def test_one_absurd_time_costs_that_frame_only(t):
    rows = rows_of(8)
    stray = rows[120:121].copy()
    stray[0, TIME] = t
    assert sense(rows[:120], stray, rows[120:]) == sense(rows)


@pytest.mark.parametrize("value", [np.inf, np.nan, 1e300, 1e5, 0])
@pytest.mark.parametrize("columns", [slice(1, None), slice(1, 4), slice(10, 13), slice(16, 17), slice(28, 32)])
def test_absurd_coordinates_do_not_poison_a_subject(value, columns):
    rows = rows_of(45)
    spoiled = rows.copy()
    spoiled[60, columns] = value
    assert np.isfinite(chances(emotions(spoiled))).all()
    assert chances(emotions(spoiled))[-1] == pytest.approx(chances(emotions(rows))[-1], abs=0.05)


@pytest.mark.parametrize(("jump_s", "evidence_s"), [(0.5, 10), (1.9, 10), (-500, 10), (2.1, 5), (60, 5)])
def test_a_short_gap_or_a_restarted_clock_keeps_the_evidence_and_a_long_gap_does_not(jump_s, evidence_s):
    rows = rows_of(10)
    rows[150:, TIME] += jump_s
    assert emotions(rows)[-1].evidence_s == pytest.approx(evidence_s, abs=0.25)


@pytest.mark.parametrize("joints", [[0], [1, 2], [4, 5], [4, 7], [0, 5, 8]])
def test_part_of_a_body_is_enough(joints):
    messages = emotions(without(rows_of(6), joints, head_rotation=True))
    assert len(messages) >= 58
    assert chances(messages).sum(1) == pytest.approx(1)
    assert messages[-1].probabilities["subdued"] < chances(messages)[-1].max()  # untracked is not still
    assert messages[-1].view == "body"


def test_what_cannot_show_movement_gives_no_evidence():
    shoulders, by_index = without(rows_of(20), [2, 4, 5, 7, 8], head_rotation=True), rows_of(20)
    by_index[:, TIME] = np.arange(len(by_index))
    assert [message.tracking for message in emotions(shoulders)] == ["lost"]
    assert all(message.evidence_s < 0.1 for message in emotions(by_index))


def test_frames_stamped_as_they_arrive_in_batches_are_not_read_as_violent():
    rows = rows_of(10)
    bunched = rows.copy()
    bunched[:, TIME] = rows[::3, TIME].repeat(3) + np.tile([0, 1e-4, 2e-4], 100)
    messages = emotions(bunched)
    assert [message.t for message in messages[-90:]] == [message.t for message in emotions(rows[::3])[-90:]]
    assert {message.label for message in messages} == {None}


def test_a_head_rotation_that_never_changes_counts_as_none():
    rows = rows_of(40)
    rows[:, ROTATION:] = 0, 0, 0, 1
    expected = emotions(without(rows, head_rotation=True))[-1].probabilities
    assert emotions(rows)[-1].probabilities == pytest.approx(expected, abs=0.03)


def test_json_may_hold_nan_as_python_writes_it():
    rows = decode_frame(json.dumps({"t": 1, "joints": {"head": [np.nan] * 3, "neck": [0, 1, 0]}}).encode()).rows
    assert np.isfinite(positions(rows)[0]).all(1).nonzero()[0].tolist() == [skeleton.NECK]


@pytest.mark.parametrize("jitter_m", [0.001, 0.003, 0.005, 0.01, 0.02])
def test_standing_still_before_a_noisy_tracker_is_no_emotion(jitter_m):
    messages = emotions(jittered(standing(30), np.random.default_rng(0), jitter_m))
    assert {message.label for message in messages} <= {None, "neutral"}


@pytest.mark.parametrize("gap_s", [0.5, 0])
def test_the_quiet_stretches_of_real_kinect_recordings_are_not_agitated(shared, gap_s):
    """With no gaps, the pose snaps from one stretch to the next, as it does when a tracker slips."""
    quiet = []
    for path in sorted(shared.glob("captures/kinect-v2/Ges*.csv")):
        table = np.loadtxt(path, delimiter=",", usecols=range(101))
        frames = (
            {"t": t / 1e7, "layout": "kinect2", "points": p.reshape(25, 4).tolist()}
            for t, p in zip(table[:, 0] - table[0, 0], table[:, 1:], strict=True)
        )
        rows = np.concatenate([decode_frame(json.dumps(frame).encode()).rows for frame in frames])
        wrists = positions(rows)[:, [skeleton.LEFT_WRIST, skeleton.RIGHT_WRIST]]
        slow = np.flatnonzero(np.nan_to_num(np.linalg.norm(wrists[3:] - wrists[:-3], axis=2)).max(1) < 0.02)  # 0.2 m/s
        quiet += [rows[3 + part] for part in np.split(slow, np.flatnonzero(np.diff(slow) > 1) + 1) if len(part) >= 12]
    stream = np.concatenate(quiet * 4)
    stream[:, TIME] = np.arange(len(stream)) / 30 + gap_s * np.repeat(range(4 * len(quiet)), [*map(len, quiet * 4)])
    messages = emotions(stream)
    assert messages[-1].evidence_s > 20
    assert "agitated" not in {message.label for message in messages}
    assert messages[-1].probabilities["agitated"] <= 1 / 4


def test_head_and_shoulders_are_read_and_the_view_follows_the_arms():
    rows = rows_of(30)
    rows[300:] = without(rows[300:], BELOW_SHOULDERS)
    messages = sense(rows)
    views = [(m.tracking, m.view, m.t > 10.5) for m in messages if m.type == "emotion" and not 10 < m.t < 10.8]
    assert set(views) == {("ok", "body", False), ("ok", "head", True)}
    assert {m.channel for m in messages if m.type == "segment" and m.start > 10} == {"head"}


@pytest.mark.parametrize("how", ["nobody for 3 s", "another id"])
def test_the_next_visitor_is_read_as_if_they_were_the_first(how):
    sensor, second = Sensor(shipped()), standing(6)
    sensor.feed(Motion("user", rows_of(20)))
    assert sensor.people["user"].subject.read().label == "positive"
    second[:, TIME] += 23 if how == "nobody for 3 s" else 20
    messages = [m for m in sensor.feed(Motion("user", second, visit=int(how == "another id"))) if m.type == "emotion"]
    assert "positive" not in {message.label for message in messages}
    assert chances(messages)[-1] == pytest.approx(chances(emotions(second))[-1], abs=0.03)
    assert sensor.people.refused == 0


@pytest.mark.parametrize("fault", ["flat", "z up", "jitter"])
def test_a_faulty_tracker_gets_no_label_but_a_cause_and_its_frames_leave_no_evidence(fault):
    sensor, rows = Sensor(shipped()), rows_of(35)
    joints = positions(rows)[:600]
    noise = np.random.default_rng(0).normal(0, 0.03, joints.shape)
    joints[:] = {"flat": joints * (1, 1, 0), "z up": joints[..., [0, 2, 1]] * (1, -1, 1), "jitter": joints + noise}[
        fault
    ]
    assert {m.label for m in sensor.feed(Motion("user", rows[:600])) if m.type == "emotion"} == {None}
    assert sensor.problem("user")
    with pytest.raises(MessageError, match="nothing can be learned"):
        sensor.teach("user", "positive", 10)
    sensor.feed(Motion("user", rows[600:]))
    assert sensor.problem("user") is None
    assert sensor.finish("user").evidence_s < 15


def test_subjects_are_independent_and_limited(monkeypatch):
    monkeypatch.setattr("agent.people.MAX_SUBJECTS", 2)
    sensor, (a, b), heard = Sensor(shipped()), (rows_of(4, seed) for seed in (1, 2)), []
    for row_a, row_b in zip(a[:, None], b[:, None], strict=True):
        sensor.feed(Motion("a", row_a))
        heard += sensor.feed(Motion("b", row_b))
    assert [m.probabilities for m in heard if m.type == "emotion"] == [m.probabilities for m in emotions(b)]
    with pytest.raises(MessageError, match="limit of 2 subjects"):
        sensor.feed(Motion("c", a))


@pytest.mark.parametrize(("t", "count"), [(40, 1), (0.2, 1), (-1 / 30, 1), (-5, 1), (40, 3)])
def test_stray_frames_before_a_take_have_no_effect(t, count):
    stray, rows = standing(1, fps=30)[:count], rows_of(6)
    stray[:, TIME] += t
    assert sense(stray, rows) == sense(rows)


@pytest.mark.parametrize("t", [-0.2, -1 / 30, 0])
def test_a_stray_frame_that_nearly_fits_the_take_is_no_movement(t):
    rows = standing(3, fps=30)
    stray = rows[:1].copy()
    stray[:, TIME] = t
    positions(stray)[:, skeleton.LEFT_WRIST, 2] += 0.05
    assert chances(emotions(np.concatenate([stray, rows])))[-1] == pytest.approx(chances(emotions(rows))[-1], abs=0.01)


def test_a_frame_may_be_a_dict_or_json_and_may_hold_arrays():
    rows = rows_of(1)
    frames = [
        {"t": row[TIME], "joints": dict(zip(skeleton.JOINTS, joints, strict=True)), "head_rotation": row[ROTATION:]}
        for row, joints in zip(rows, positions(rows), strict=True)
    ]
    for given_as in (dict, lambda frame: json.dumps(frame, default=list)):
        sensor = Sensor(shipped())
        assert [message for frame in frames for message in sensor.feed(given_as(frame))] == sense(rows)


@pytest.mark.parametrize("wrong", [None, "take.bvh", [1, 2], {}, {"t": 1}, {"t": 10**30}, {"t": object()}, {(1, 2): 3}])
def test_what_is_no_motion_is_a_user_error(wrong):
    with pytest.raises(MessageError):
        Sensor(shipped()).feed(wrong)
