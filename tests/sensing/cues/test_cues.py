"""The motions here are drawn by hand, so they test the rules. `benchmarks/cues.py` measures real people."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from agent import Sensor
from agent.motion import face
from agent.motion.skeleton import HEAD, HIPS, LEFT_ELBOW, RIGHT_ELBOW, ROTATION, TIME, Motion, positions
from tests.sensing.motions import ramp, rows_of, shifted, shipped, standing, turned


def sensed(rows, **fields):
    return Sensor(shipped()).feed(Motion("ada", rows, **fields))


def cues(rows, **fields):
    return [cue for cue in sensed(rows, **fields) if cue.type == "cue" and cue.name != "arrived"]


def names(rows, **fields):
    return [cue.name for cue in cues(rows, **fields)]


def readings(rows, **fields):
    return [message for message in sensed(rows, **fields) if message.type == "emotion"]


def during(rows, *spans):
    return sum(ramp(rows, start, 0.4) - ramp(rows, end, 0.4) for start, end in spans)


def swinging(rows, hertz, start, end):
    t = rows[:, TIME]
    return np.sin(2 * np.pi * hertz * (t - start)) * ((t >= start) & (t < end))


def lifted(rows, share, upper_arm, tilt=0.0, side=1):
    """Moves an arm by `share` of the way to a pose, whose upright forearm is tilted outward by `tilt` radians."""
    rows = rows.copy()
    joints, shoulder = positions(rows), 3 + 3 * side
    mirror, tilt = np.array([1 - 2 * side, 1, 1]), tilt + np.zeros(len(rows))
    forearm = np.stack([np.sin(tilt), np.cos(tilt), np.full(len(rows), 0.2)], axis=1)
    bones = np.diff(joints[:, shoulder : shoulder + 3], axis=1)
    for index, (wanted, length) in enumerate([(np.array(upper_arm), 0.3), (forearm, 0.26)]):
        swung = np.outer(np.sin(np.pi * share), [0, 0, 1])  # through the front
        bone = np.outer(1 - share, [1, 1, 1]) * bones[:, index] / length + share[:, None] * wanted * mirror + swung
        joints[:, shoulder + index + 1] = (
            joints[:, shoulder + index] + length * bone / np.linalg.norm(bone, axis=1)[:, None]
        )
    return rows


def waving(fps=30, side=1, hertz=2, size=0.4, spans=((1, 4),)):
    rows = standing(spans[-1][1] + 2, fps)
    tilt = size * sum(swinging(rows, hertz, start + 0.3, end) for start, end in spans)
    return lifted(rows, during(rows, *spans), (0.7, -0.5, 0.4), tilt, side)


def head_turned(rows, axis, degrees):
    rows = rows.copy()
    rows[:, ROTATION:] = Rotation.from_euler(axis, (degrees + np.zeros(len(rows)))[:, None], degrees=True).as_quat()
    return rows


def smiling(rows, smile, every=1):
    faces = np.full((len(rows), face.FACE), np.nan)
    faces[::every, face.SMILE] = (smile + 0.01 * np.sin(7 * rows[:, TIME]) + 0.01)[::every]
    return faces


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(("fps", "hertz", "size"), [(15, 2, 0.4), (30, 1, 0.7), (30, 3, 0.15), (120, 2, 0.4)])
def test_a_wave_is_published_once_and_within_two_turns(side, fps, hertz, size):
    [cue] = cues(waving(fps, side, hertz, size))
    assert cue.name == "wave"
    assert 1 <= cue.start < cue.t <= 1.3 + 2 / hertz + 0.2


def test_a_wave_is_seen_from_any_side_at_any_size_and_without_elbows():
    rows = waving()
    small = rows.copy()
    positions(small)[:] *= 0.6
    close_up = rows.copy()
    positions(close_up)[:, [HIPS, LEFT_ELBOW, RIGHT_ELBOW]] = np.nan
    assert names(turned(rows, (0, 1, 0), np.full(len(rows), 2.0))) == names(small) == ["wave"]
    assert names(close_up, camera=True) == ["wave"]


def test_two_hands_make_one_wave_and_waving_again_later_makes_another():
    both = waving()
    positions(both)[:, 3:6] = positions(waving(side=0))[:, 3:6]
    assert names(both) == ["wave"]
    assert names(waving(spans=((1, 3), (6, 8)))) == ["wave", "wave"]


@pytest.mark.parametrize("upper_arm", [(0.2, 1, 0.1), (0.8, -0.2, 0.4)], ids=["overhead", "beside the head"])
def test_a_raised_hand_is_published_once_however_long_it_stays_up(upper_arm):
    rows = standing(12, 30)
    [cue] = cues(lifted(rows, during(rows, (1, 10)), upper_arm))
    assert cue.name == "hand_raised"
    assert 1.2 < cue.start < cue.t <= 1.4 + 0.5


def test_drinking_and_swinging_a_hanging_arm_are_no_cue():
    rows = standing(8, 30)
    swung = rows.copy()
    positions(swung)[:, 8, 0] += 0.1 * swinging(rows, 2, 1, 6)
    assert names(lifted(rows, during(rows, (1, 4)), (0.2, -0.6, 0.7), tilt=-0.8)) == names(swung) == []


def test_a_noisy_tracker_makes_no_wave_of_a_raised_hand():
    rows = standing(20, 30)
    rows = lifted(rows, during(rows, (1, 18)), (0.2, 1, 0.1))
    positions(rows)[:] += np.random.default_rng(0).normal(0, 0.005, positions(rows).shape)
    assert names(rows) == ["hand_raised"]


@pytest.mark.parametrize("fps", [15, 60])
@pytest.mark.parametrize(("axis", "name"), [("x", "nod"), ("y", "shake")])
def test_a_nod_and_a_shake_are_told_apart(axis, name, fps):
    rows = standing(5, fps)
    [cue] = cues(head_turned(rows, axis, 9 * swinging(rows, 2, 1, 3)))
    assert cue.name == name
    assert 0.9 < cue.start < cue.t < 2


def test_a_glance_a_tilt_a_slow_look_around_and_the_bobbing_of_a_walk_are_no_cue():
    rows = standing(8)
    walk = shifted(rows, (0, 0, 1), 1.2 * rows[:, TIME])
    assert not names(head_turned(rows, "y", 40 * during(rows, (1, 3))))
    assert not names(head_turned(rows, "z", 15 * swinging(rows, 2, 1, 5)))
    assert not names(head_turned(rows, "y", 40 * swinging(rows, 0.3, 0, 8)))
    assert not names(head_turned(walk, "x", 5 * swinging(rows, 2, 0, 8)))


@pytest.mark.parametrize("every", [1, 6])
def test_a_smile_is_measured_and_published_once_each_time(every):
    rows = standing(10, 30)
    faces = smiling(rows, 0.9 * during(rows, (1, 4), (7, 9)) - 0.35 * during(rows, (2.2, 2.8)), every)
    first, second = cues(rows, face=faces)
    assert (first.name, second.name) == ("smile", "smile")
    assert 1.2 < first.t < 2 < 7.2 < second.t < 8
    smiles = {round(reading.t, 1): reading.smile for reading in readings(rows, face=faces)}
    assert (smiles[0.5], smiles[3.9]) == pytest.approx((0, 0.9), abs=0.05)


def test_the_smile_is_null_without_a_face_and_soon_after_it_goes():
    rows = standing(4, 30)
    faces = smiling(rows, np.full(len(rows), 0.8))
    faces[60:] = np.nan
    assert {reading.smile for reading in readings(rows)} == {None}
    assert {reading.t < 2.3 for reading in readings(rows, face=faces) if reading.smile is None} == {False}
    assert readings(rows, face=faces)[26].smile is None


@pytest.mark.parametrize("body", ["none", "posed"])
def test_a_face_alone_is_a_person_who_arrives_and_smiles(body):
    rows = standing(5, 30)
    rows[:, 1:] = np.nan if body == "none" else rows[0, 1:]
    sensor = Sensor(shipped())
    messages = sensor.feed(Motion("ada", rows, face=smiling(rows, np.full(len(rows), 0.8))))
    assert [cue.name for cue in messages if cue.type == "cue"] == ["arrived", "smile"]
    assert {reading.tracking for reading in messages if reading.type == "emotion"} == {"ok"}
    assert sensor.problem("ada") is None


def test_a_face_alone_that_never_changes_is_named_as_frozen():
    rows, sensor = standing(3, 30), Sensor(shipped())
    rows[:, 1:] = np.nan
    sensor.feed(Motion("ada", rows, face=np.full((len(rows), face.FACE), 0.5)))
    assert "frozen" in sensor.problem("ada")


def test_a_mesh_in_some_frames_tells_that_all_are_from_a_camera():
    rows, sensor = standing(3, 30), Sensor(shipped())
    faces = smiling(rows, np.zeros(len(rows)), every=5)
    faces[::5, face.ROTATION] = 0, 0, 0, 1
    frames = (Motion("ada", rows[n : n + 1], face=faces[n : n + 1], camera=n % 5 == 0) for n in range(len(rows)))
    assert {each.facing for frame in frames for each in sensor.feed(frame) if each.type == "emotion"} == {True}


def test_facing_follows_the_head_at_a_camera_and_is_null_elsewhere():
    rows = standing(6, 30)
    looking = head_turned(rows, "y", 10 + 35 * during(rows, (2, 4)))
    facing = {round(reading.t, 1): reading.facing for reading in readings(looking, camera=True)}
    assert (facing[1.0], facing[3.0], facing[5.0]) == (True, False, True)
    assert {reading.facing for reading in readings(looking) + readings(rows, camera=True)} == {None}


def test_the_mesh_turns_the_head_even_when_it_comes_with_every_other_frame():
    rows = head_turned(standing(5, 30), "x", 20)
    faces = smiling(rows, np.zeros(len(rows)), every=2)
    faces[::2, face.ROTATION] = head_turned(rows, "x", 9 * swinging(rows, 2, 1, 3))[::2, ROTATION:]
    assert names(rows, face=faces, camera=True) == ["nod"]
    assert names(rows, face=faces) == []  # a suit's axes are not the camera's


def test_energy_grows_with_movement_and_is_gone_a_second_after_it_stops():
    def energies(size):
        rows = standing(7, 30)
        positions(rows)[:, [5, 8], 2] += size * swinging(rows, 1, 1, 4)[:, None]
        return {round(reading.t, 1): reading.energy for reading in readings(rows)}

    small, middling, large = map(energies, (0.05, 0.15, 0.45))
    assert small[0.9] == 0 < small[3.0] < middling[3.0] < large[3.0] == 1
    assert middling[3.0] == pytest.approx(4 * 0.15 / 1.2, abs=0.1)  # four times the size each second, of 1.2 m
    assert middling[4.0] > middling[4.3] > middling[4.7] > 0.01 > middling[5.3]


def test_noise_and_a_trackers_jump_are_no_energy():
    rows = standing(6, 30)
    positions(rows)[:] += np.random.default_rng(0).normal(0, 0.003, positions(rows).shape)
    positions(rows)[90:, [HEAD, 4, 5]] += (0.1, 0.3, 0.3)
    assert max(reading.energy for reading in readings(rows)) < 0.05


def test_two_senders_under_one_name_make_no_cue():
    rows = waving(spans=((2, 5),))
    positions(rows)[1::2] += (0.5, 0, 0)
    assert not names(rows)


@settings(max_examples=15, deadline=None)
@given(st.lists(st.integers(0, 300), max_size=20))
def test_blocks_change_nothing(cuts):
    rows = np.concatenate([waving(), rows_of(4)])
    rows[:, TIME] = np.arange(300) / 30 + 4 * (np.arange(300) > 220)
    rows = head_turned(rows, "x", 9 * swinging(rows, 2, 3, 5))
    motion = Motion("ada", rows, face=smiling(rows, during(rows, (2, 4)), every=3), camera=True)
    whole, sensor = Sensor(shipped()).feed(motion), Sensor(shipped())
    blocks = [motion.cut(*span) for span in pairwise([0, *sorted(cuts), 300] if cuts else range(301))]
    blocks = [replace(block, face=None) if np.isnan(block.face).all() else block for block in blocks]
    assert [message for block in blocks for message in sensor.feed(block)] == whole
    assert {cue.name for cue in whole if cue.type == "cue"} >= {"arrived", "wave", "nod", "smile", "left"}
