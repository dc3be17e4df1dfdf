import itertools
import json
import os
import random
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from agent.cli import frames
from agent.errors import UserError
from agent.motion.files.bvh import parse_bvh, read_bvh
from agent.motion.skeleton import HEAD, HIPS, JOINTS, LEFT_SHOULDER, RIGHT_SHOULDER, TIME, positions
from tests.memory import peak_bytes
from tests.motion.takes import Z_UP, assert_same_motion, load, opened_with_t_pose, performer

TAKE = performer(30)
TEXT = TAKE.bvh()
ORDERS = ["".join(axes) for axes in itertools.permutations("XYZ")]


def elbow_degrees(joints, shoulder):
    upper, lower = joints[shoulder] - joints[shoulder + 1], joints[shoulder + 2] - joints[shoulder + 1]
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(upper, lower)), upper @ lower))


def check(path, expected):
    clip = read_bvh(path)
    for joint, name in zip(JOINTS, clip.calibration.names, strict=True):
        assert name in [expected["joints"][joint], *expected.get("also_ok", {}).get(joint, [])], (path.name, joint)
    assert 1 / clip.frame_s == pytest.approx(expected["fps"], abs=0.01)
    numbers = np.round(clip.rows[:, TIME] / clip.frame_s).astype(int).tolist()
    joints = positions(clip.rows)[numbers.index(expected["frame"])]
    angles = [elbow_degrees(joints, shoulder) for shoulder in (LEFT_SHOULDER, RIGHT_SHOULDER)]
    assert angles == pytest.approx([expected["left_elbow_deg"], expected["right_elbow_deg"]], abs=0.01), path.name
    assert 0.4 < np.linalg.norm(np.diff(joints[LEFT_SHOULDER:RIGHT_SHOULDER], axis=0), axis=1).sum() < 0.7
    return clip, numbers


def test_every_real_rig(shared):
    folder = shared / "bvh/rigs"
    index = {line.split(",")[0]: line for line in (folder / "index.csv").read_text().splitlines()}
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        clip, numbers = check(folder / name, expected)
        assert f",{clip.calibration.up}," in index[name]
        assert clip.calibration.mirrored == ("MIRRORED" in index[name])
        assert numbers[-1] == expected["frames"] - 1
        assert len(clip.opening) + len(numbers) >= expected["frames"] - 6
        assert numbers[0] >= ("reference pose" in index[name]) + 4 * ("eases out" in index[name])
        assert not len(clip.opening) or "reference pose" not in index[name]
        assert (positions(clip.rows)[:, HEAD, 1] > positions(clip.rows)[:, HIPS, 1]).all()


def test_every_quirk(shared):
    folder = shared / "bvh/quirks"
    clean = read_bvh(folder / "clean.bvh").rows
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        if expected["result"] != "refuse":
            clip, numbers = check(folder / name, expected)
            assert numbers == expected.get("usable_frames", list(range(24))), name
            assert expected.get("warn", "") in " ".join(clip.warnings)
            same = clean if name.startswith("tpose") else clean[numbers]
            assert_same_motion(clip.rows, same, head=name != "nan_in_leaf_joints.bvh")
    assert read_bvh(folder / "wrong_frame_time.bvh", fps=30).rows == pytest.approx(clean, abs=1e-4)
    assert len(read_bvh(folder / "single_frame.bvh").rows) == 1
    with pytest.raises(UserError, match=r"no_motion_section\.bvh: no motion data"):
        read_bvh(folder / "no_motion_section.bvh")


def test_kinematics_agree_with_pybvh(shared):
    pybvh = pytest.importorskip("pybvh")
    path = shared / "bvh/rigs/mocapbank.bvh"
    theirs, clip = pybvh.read_bvh_file(path), read_bvh(path)
    nodes = [[node.name for node in theirs.nodes].index(name) for name in clip.calibration.names]
    assert positions(clip.rows) == pytest.approx(theirs.node_positions()[:, nodes] / 100)


def random_axes(take):
    return Rotation.random(len(take.names), np.random.default_rng(0))


@pytest.mark.parametrize(
    "text",
    [
        lambda: TAKE.bvh(ORDERS),
        lambda: TAKE.bvh(positions_too=True),
        lambda: TAKE.scaled(1000).rotated(Z_UP).bvh(),
        lambda: TAKE.scaled(7).rotated(Z_UP * Z_UP).bvh(),
        lambda: TAKE.rotated(Z_UP).with_axes([Z_UP] * len(TAKE.names)).bvh(),  # Y-up rest, Z-up motion
        lambda: TAKE.rotated(Rotation.from_euler("y", 90, degrees=True)).bvh(),
        lambda: TAKE.along_bones().bvh(),
        lambda: TAKE.mirrored().bvh(),
        lambda: b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n\r\n").replace(b" ", b"\t"),
        lambda: TEXT.decode().encode("utf-16"),
        lambda: TEXT.replace(b"\n", b"\r").replace(b".", b","),
        lambda: TEXT.replace(b"\n{\n", b" { ").replace(b"\nCHANNELS", b" CHANNELS").lower(),
    ],
)
def test_the_same_motion_written_another_way(text):
    assert_same_motion(parse_bvh(text(), "s").rows, TAKE.rows())


def test_the_heads_rotation_is_given_only_where_it_can_be_known(corpus):
    real = load(next((corpus / "bvh").glob("LeSt*"))).frames(slice(40))
    tilted = [Rotation.from_euler("xy", [15, 20], degrees=True) ** (name == "Head") for name in real.names]
    assert_same_motion(parse_bvh(real.with_axes(random_axes(real)).bvh(), "s").rows, real.rows()[1:])
    assert_same_motion(parse_bvh(real.with_axes(tilted).bvh(), "s").rows, real.rows()[1:])
    no_t_pose = real.frames(slice(1, None))
    assert_same_motion(parse_bvh(no_t_pose.with_axes(random_axes(real)).bvh(), "s").rows, no_t_pose.rows(), head=False)


@pytest.mark.parametrize("degrees", [90, -105])
def test_a_person_lying_on_the_floor_does_not_change_the_up_axis(degrees):
    fall = Rotation.from_euler("x", degrees, degrees=True)
    lying = TAKE.rotated(fall).with_axes([fall] * len(TAKE.names))
    lying.places[:, :, 1] -= lying.places[0, :, 1].min()
    lying.places[:, :, 2] += 1 if degrees > 0 else 4
    assert parse_bvh(lying.bvh(), "s").calibration.up == "+Y"


def along_minus_y():
    """Facing +Z, just above z = 0, on a rig whose rest pose stands along +Z."""
    world = Rotation.from_euler("yx", [150, 180], degrees=True) * Z_UP.inv()
    take = TAKE.rotated(Z_UP).rotated(world).with_axes([world] * len(TAKE.names))
    take.places += (0.5, 0.7, 0.12) - take.places[0, 0]
    return take.bvh()


def test_someone_who_stands_before_a_camera_is_not_lying_on_a_z_up_floor():
    clip = parse_bvh(along_minus_y(), "s")
    assert clip.calibration.up == "-Y"
    assert_same_motion(clip.rows, TAKE.rows())


def test_someone_who_gets_up_from_a_z_up_floor_was_lying():
    lying, standing = along_minus_y(), TAKE.rotated(Z_UP).bvh()
    assert parse_bvh(lying + b"".join(standing.splitlines(keepends=True)[-5:]), "s").calibration.up == "+Z"


def test_the_up_axis_can_be_overruled(cli, tmp_path):
    (tmp_path / "a.bvh").write_bytes(TEXT)
    joints = json.loads(cli("frames", tmp_path / "a.bvh", "--up", "-y").stdout.splitlines()[0])["joints"]
    assert joints["head"][1] < joints["hips"][1] - 0.4


def test_a_long_file_in_shift_jis_reads_as_in_utf8(shared):
    text = (shared / "reports/bvh_mmd_utf8.bvh").read_text(encoding="utf-8")
    text += (text.splitlines()[-1] + "\n") * 5000
    for data in ((shared / "reports/bvh_mmd_shift_jis.bvh").read_bytes(), text.encode("shift_jis")):
        assert parse_bvh(data, "s").calibration.names[3:6] == ("左腕", "左ひじ", "左手首")


def test_a_head_may_keep_the_worlds_axes_where_the_other_joints_follow_their_bones():
    take = TAKE.along_bones()  # as Rokoko Studio exports
    head = take.names.index("Head")
    take.turns[head] = TAKE.turns[head]
    assert_same_motion(parse_bvh(take.bvh(), "s").rows, TAKE.rows())


@pytest.mark.parametrize(("held", "eased"), [(1, 0), (90, 0), (1, 4), (30, 40)])
def test_an_opening_t_pose_is_left_out(held, eased):
    clip = parse_bvh(opened_with_t_pose(TAKE, held, eased).bvh(), "s")
    assert held + eased <= round(clip.rows[0, TIME] * 60) <= held + eased + 12 * bool(eased)
    assert_same_motion(clip.rows, TAKE.rows()[-len(clip.rows) :])
    assert "T-pose" in clip.warnings[0]


@pytest.mark.parametrize(("held", "tremor", "first"), [(30, 0.02, 0), (30, 0, 70), (1, 0, 41)])
def test_frames_prints_a_t_pose_only_if_a_person_held_it(capsys, tmp_path, held, tremor, first):
    take = opened_with_t_pose(TAKE, held, 40, tremor)
    (tmp_path / "a.bvh").write_bytes(take.bvh())
    frames.command(tmp_path / "a.bvh")
    numbers = [round(json.loads(line)["t"] * 60) for line in capsys.readouterr().out.splitlines()]
    assert first <= numbers[0] <= first * 1.3
    assert numbers == list(range(numbers[0], len(take)))


def test_a_file_that_is_all_t_pose_is_kept():
    assert len(parse_bvh(opened_with_t_pose(TAKE, 9, 0).frames(slice(9)).bvh(), "s").rows) == 9


def test_the_corpus_loses_only_its_t_pose(corpus):
    for path in sorted((corpus / "bvh").iterdir())[::5]:
        clip = read_bvh(path)
        assert len(clip.warnings) == 1
        assert np.isfinite(clip.rows).all()
        assert clip.rows[0, TIME] == pytest.approx(1 / 60, abs=1e-5)


def test_a_file_cut_anywhere_gives_the_same_leading_rows():
    text = performer(600).bvh()
    whole = parse_bvh(text, "s").rows
    for end in [text.index(b"Time") + 1500, len(text) // 2, len(text) - 2000]:
        clip = parse_bvh(text[:end], "s")
        assert len(clip.rows) == text[text.index(b"Time") : end].count(b"\n") - 1
        np.testing.assert_array_equal(clip.rows, whole[: len(clip.rows)])
        assert "truncated" in clip.warnings[0]


def test_unusable_lines_are_counted_and_keep_their_place_in_time():
    lines = TEXT.splitlines()
    lines[-30], lines[-20], lines[-10] = b"1 2 3", b"-1.#IND00 " + lines[-20].split(maxsplit=1)[1], lines[-10] + b" 4"
    clip = parse_bvh(b"\n".join(lines), "s")
    assert clip.rows[:, TIME] * 60 == pytest.approx(np.delete(np.arange(30), [0, 10, 20]), abs=1e-4)
    assert clip.warnings == (
        f"left out 3 frames that cannot be used (line {len(lines) - 29}: 3 values where 72 are needed)",
    )


def test_numbers_are_read_in_every_spelling():
    lines = TEXT.splitlines()
    lines[-1] = b" ".join([b"+.5e1", b"25E-2-3.", *lines[-1].split()[3:]])
    assert positions(parse_bvh(b"\n".join(lines), "s").rows)[-1, HIPS].tolist() == [5, 0.25, -3]


def test_euler_angles_are_the_files_own_by_axis():
    joints = [TAKE.names.index(name) for name in ("LeftShoulder", "LeftElbow", "RightShoulder", "RightElbow", "Head")]
    z_x_y = Rotation.from_quat(TAKE.relative()[1][7, joints]).as_euler("ZXY", degrees=True)
    assert parse_bvh(TEXT, "s").euler[7] == pytest.approx(z_x_y[:, [1, 2, 0]], abs=1e-5)


JOINT = b"JOINT j\n{\nOFFSET 0 1 0\nCHANNELS 1 Xrotation\n"
MOTION = b"\nMOTION\nFrames: 1\nFrame Time: 0.1\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (lambda: b"", "not a BVH file"),
        (lambda: TEXT[: TEXT.index(b"Time") + 17], "no motion data"),
        (lambda: TEXT.replace(b"0.016666667", b"0"), "--fps"),
        (lambda: TEXT.replace(b"OFFSET 0.0000000 ", b"OFFSET ", 1), "line 4: OFFSET needs three numbers"),
        (lambda: TEXT.replace(b"MOTION", b"}"), "outside every joint"),
        (lambda: TEXT.replace(b"CHANNELS 6 Xposition", b"CHANNELS 5"), "72 values where 71 are needed"),
        (lambda: JOINT * 300 + MOTION, "more than 200 joints deep"),
        (lambda: (JOINT + b"}") * 30_000 + MOTION, "more than 2000 joints"),
        (lambda: (JOINT + b"}") * 2000 + MOTION + b"0\n" * 500_000, "1 values where 2000 are needed"),
        (lambda: JOINT + b"CHANNELS 1 Xscale\n" * 50_000 + MOTION, "more than 18000 channels"),
    ],
)
def test_what_cannot_be_read_is_refused_in_little_memory(text, words):
    data = text()

    def refuse():
        with pytest.raises(UserError, match=words):
            parse_bvh(data, "s")

    assert peak_bytes(refuse) < 30 << 20


def test_a_huge_frame_count_or_many_stray_lines_take_no_memory():
    data = TEXT.replace(b"Frames: 30", b"Frames: 999999999999") + b"0\n" * 200_000
    assert len(parse_bvh(data, "s").rows) == 30
    assert peak_bytes(lambda: parse_bvh(data, "s")) < 10 << 20


def test_a_path_may_be_a_string_and_its_name_latin_1(tmp_path):
    name = os.fsdecode(b"Jos\xe9") if sys.platform == "linux" else "Jos\u00e9"
    (tmp_path / f"{name}.bvh").write_bytes(TEXT)
    assert read_bvh(f"{tmp_path}/{name}.bvh").subject == "Jos\u00e9"


def test_damaged_files_give_rows_or_a_refusal():
    rng, words = random.Random(0), TAKE.frames(slice(3)).bvh().replace(b"\n", b" \n ").split(b" ")
    strange = [
        b"nan",
        b"1e999",
        b"0",
        b"-0.0",
        b"1e-300",
        b"9" * 400,
        b"{",
        b"}",
        b"\n",
        b"",
        b"\xff\0",
        b"End",
        b"ROOT",
    ]
    refused = 0
    for _ in range(400):
        damaged = list(words)
        for _ in range(rng.choice([1, 2, 10])):
            damaged[rng.randrange(len(words))] = rng.choice(rng.choice([strange, words]))
        try:
            assert not np.isinf(parse_bvh(b" ".join(damaged), "s").rows).any()
        except UserError:
            refused += 1
    assert 50 < refused < 350
