import json
import random
import re
import struct
from datetime import datetime, timedelta

import numpy as np
import pandas
import pytest

from agent.errors import UserError
from agent.messages.frame import Frame
from agent.motion.frames import from_frame
from agent.motion.skeleton import HIPS, LEFT_ELBOW, LEFT_SHOULDER, LEFT_WRIST, TIME, positions
from agent.streams.files import read_blocks, read_motion
from tests.memory import peak_bytes
from tests.motion import exports
from tests.motion.exports import MEDIAPIPE, lines, motive, nexus, qualisys, trc, wide, write_c3d
from tests.motion.takes import Z_UP, assert_same_motion, opened_with_t_pose, performer

TAKE = performer(40)
JOINTS, MARKERS, LANDMARKS = exports.joints(TAKE), exports.plug_in_gait(TAKE), exports.mediapipe(TAKE)
T = np.arange(40) / 60


@pytest.fixture
def read(tmp_path):
    def read(content, suffix=".csv", mapping=None, **options):
        path = tmp_path / f"take{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if mapping:
            (tmp_path / "mapping.csv").write_text(f"joint,name\n{mapping}")
        return read_motion(path, mapping=mapping and tmp_path / "mapping.csv", **options)

    return read


def assert_is_the_take(motions, head=True, take=TAKE):
    (motion,) = motions
    assert motion.subject == "take"
    assert_same_motion(motion.rows, take.rows(), head=head)
    assert motion.rows[:, TIME] == pytest.approx(T, abs=6e-4)
    upper_arm = positions(motion.rows)[0, LEFT_SHOULDER] - positions(motion.rows)[0, LEFT_ELBOW]
    assert np.linalg.norm(upper_arm) == pytest.approx(0.3, abs=1e-3)


def german(text):
    return text.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".trc", lambda: trc(MARKERS)),
        (".TRC", lambda: trc(MARKERS).replace(".", ",").replace("\n", "\t\r\n")),
        (".trc", lambda: trc(MARKERS).replace("\t", "  ").replace("\n", " \n ")),
        (".trc", lambda: trc(MARKERS, unit="m")),
        (".trc", lambda: re.sub(r"\b([A-Z7]{2,4})\t\t", r"\1_x\t\1_y\t\1_z", trc(MARKERS))),
        (".trc", lambda: trc({f"Oriol Bé:{name}": places * (-1, 1, 1) for name, places in MARKERS.items()})),
        (".csv", lambda: nexus(MARKERS)),
        (".csv", lambda: "sep=,\r" + nexus(MARKERS).replace("\n", "\r")),
        (".tsv", lambda: qualisys(MARKERS).replace("-", "\N{MINUS SIGN}")),
        (".csv", lambda: motive({"Anna": TAKE})),
        (".csv", lambda: motive({"Anna": TAKE}).upper()),
        (".csv", lambda: wide(MARKERS).replace("LELB", "\uff2cELB")),
        (".csv", lambda: german(motive({"Anna": TAKE})).encode("utf-16")),
        (".csv", lambda: "Week 2, take 1\n\n" + wide(MARKERS, "{name} {axis} (mm)") + ",,,\n"),
        (".csv", lambda: '"' + wide(MARKERS, "{axis}.{name}").replace(",", '","').replace("\n", '"\n"')[:-1]),
    ],
)
def test_markers_and_bones_as_they_are_exported(read, suffix, content):
    assert_is_the_take(read(content(), suffix))


@pytest.mark.parametrize("scale", [-1.0, 0.1])
def test_c3d_of_floats_or_integers_with_gaps(tmp_path, scale):
    write_c3d(tmp_path / "take.c3d", MARKERS, scale)
    assert_is_the_take(read_motion(tmp_path / "take.c3d"))
    write_c3d(tmp_path / "take.c3d", MARKERS | {"LWRA": np.where(T[:, None] < 0.04, np.nan, MARKERS["LWRA"])}, scale)
    unseen = np.isnan(positions(read_motion(tmp_path / "take.c3d")[0].rows)[:, :, 0])
    assert np.argwhere(unseen).tolist() == [[0, LEFT_WRIST], [1, LEFT_WRIST], [2, LEFT_WRIST]]


@pytest.mark.parametrize("processor", ["DEC", "MIPS"])
def test_c3d_of_other_processors(read, processor):
    assert_is_the_take(read(exports.other_processor(MARKERS, processor), ".c3d"))


def test_a_cropped_c3d_at_a_video_rate_with_analogue_channels(tmp_path):
    exports.write_with_ezc3d(tmp_path / "take.c3d", MARKERS, 59.94, analogue=True, first=100)
    (motion,) = read_motion(tmp_path / "take.c3d")
    assert_same_motion(motion.rows, TAKE.rows())
    assert motion.rows[-1, TIME] == pytest.approx(139 / 59.94)


@pytest.mark.parametrize("words", [0, 3, 40])
def test_a_c3ds_parameters_overrule_its_headers_count_of_analogue_samples(read, tmp_path, words):
    exports.write_with_ezc3d(tmp_path / "whole.c3d", MARKERS, analogue=True)
    data = bytearray((tmp_path / "whole.c3d").read_bytes())
    data[4:6] = words.to_bytes(2, "little")
    assert_is_the_take(read(data, ".c3d"))


@pytest.mark.parametrize(
    ("at", "stale"),
    [(8, struct.pack("<H", 20)), (12, struct.pack("<f", 1)), (16, struct.pack("<H", 2)), (20, struct.pack("<f", 120))],
    ids=["last frame", "scale", "start of the data", "rate"],
)
def test_a_c3ds_parameters_overrule_the_rest_of_its_header(read, tmp_path, at, stale):
    exports.write_c3d(tmp_path / "take.c3d", MARKERS)
    data = bytearray((tmp_path / "take.c3d").read_bytes())
    data[at : at + len(stale)] = stale
    assert_is_the_take(read(bytes(data), ".c3d"))


def test_a_c3d_whose_size_fits_only_its_header_is_read_by_that(read, tmp_path):
    exports.write_c3d(tmp_path / "take.c3d", MARKERS)
    data = bytearray((tmp_path / "take.c3d").read_bytes())
    data[data.index(b"DATA_START") + len(b"DATA_START") + 4] = 1
    assert_is_the_take(read(bytes(data), ".c3d"))


def test_c3d_longer_than_its_header_can_count(tmp_path):
    arms = {name: np.tile(MARKERS[name], (1650, 1)) for name in MARKERS if name[1:] in ("SHO", "ELB", "WRA")}
    exports.write_with_ezc3d(tmp_path / "take.c3d", {name: places[:-1] for name, places in arms.items()})
    assert len(read_motion(tmp_path / "take.c3d")[0].rows) == 65_999


def test_c3d_that_another_library_wrote(tmp_path):
    exports.write_with_ezc3d(tmp_path / "take.c3d", {f"*{i}": MARKERS["C7"] for i in range(260)} | MARKERS)
    assert_is_the_take(read_motion(tmp_path / "take.c3d"))


@pytest.mark.parametrize(
    "title", ["{name}_{axis}", "{name}.Position.{axis}", "{axis}_{name}", "{name}Pos_{axis}", "mixamorig:{name} {axis}"]
)
def test_joints_by_their_plain_names(read, title):
    assert_is_the_take(read(wide(JOINTS, title)), head=False)


def test_a_rigs_shoulder_is_its_collar_bone_where_it_has_an_arm(read):
    names = {"Shoulder": "Arm", "Collar": "Shoulder", "Elbow": "ForeArm", "Wrist": "Hand"}
    bones = {
        next((name.replace(old, new) for old, new in names.items() if old in name), name): places
        for name, places in JOINTS.items()
    }
    assert_is_the_take(read(wide(bones)), head=False)


def flat(landmarks):
    return landmarks.reshape(len(landmarks), -1).tolist()


def landmark_table(title, clock=("timestamp_ms", 1000 * T), landmarks=LANDMARKS, parts=("x", "y", "z", "visibility")):
    titles = [
        title.format(i=i, n=i + 1, name=MEDIAPIPE.get(i, f"p{i}"), part=part) for i in range(33) for part in parts
    ]
    return lines([[clock[0], *titles], *([t, *row] for t, row in zip(clock[1], flat(landmarks), strict=True))])


def in_both():
    return np.concatenate([in_picture()[:, :, :3], LANDMARKS[:, :, :3]], axis=2)


def long_table(title, name):
    rows = [[n, T[n], name(i), *point] for n, frame in enumerate(LANDMARKS) for i, point in enumerate(frame)]
    return lines([["frame", "time", title, "x", "y", "z", "visibility"], *rows])


@pytest.mark.parametrize(
    "text",
    [
        lambda: landmark_table("{name}_{part}"),
        lambda: landmark_table("PoseLandmark.{name}.{part}").upper(),
        lambda: landmark_table("landmark_{i}_{part}", ("Timestamp", 1.7e3 + T)),
        lambda: landmark_table("{part}{n}", ("time", 1e6 * T), parts="xyzv"),
        lambda: landmark_table("{part}_{i}", ("time", [f"2025-03-01T10:00:{t:09.6f}Z" for t in T])),
        lambda: landmark_table("{part}_{i}").partition("\n")[2],
        lambda: landmark_table("{part}_{i}").partition("\n")[2].replace("\n", ",wave\n"),
        lambda: pandas.DataFrame(flat(LANDMARKS), index=T).to_csv(),
        lambda: "# " + landmark_table("{name}_{part}").replace(",", " "),
        lambda: landmark_table("{name}_{part}", landmarks=in_both(), parts=["x", "y", "z", "wx", "wy", "wz"]),
        lambda: landmark_table("{name}_{part}", landmarks=in_both(), parts=["x", "y", "z", "3d_x", "3d_y", "3d_z"]),
        lambda: landmark_table("L{i}_{part}"),
        lambda: landmark_table("{i}_{name}_{part}"),
        lambda: long_table("landmark_id", str),
        lambda: long_table("landmark", lambda i: MEDIAPIPE.get(i, f"p{i}").upper()),
    ],
)
def test_mediapipe_tables_read_as_its_live_frames(read, text):
    frames = [Frame(t=t, layout="mediapipe", points=points) for t, points in zip(T, LANDMARKS.tolist(), strict=True)]
    live = np.concatenate([from_frame(frame).rows for frame in frames])
    assert read(text())[0].rows == pytest.approx(live, abs=1e-5)


def test_noisy_and_unseen_landmarks_read_as_they_do_live(read):
    landmarks = LANDMARKS + np.random.default_rng(1).normal(0, 0.005, LANDMARKS.shape)
    landmarks[:, :, 3] = np.random.default_rng(0).uniform(0.42, 1, (40, 33))
    frames = [Frame(t=t, layout="mediapipe", points=points) for t, points in zip(T, landmarks.tolist(), strict=True)]
    live = np.concatenate([from_frame(frame).rows for frame in frames])
    (motion,) = read(landmark_table("{part}{i}", landmarks=landmarks))
    assert motion.rows == pytest.approx(live, abs=1e-5, nan_ok=True)


def test_a_known_layout_that_was_converted_is_read_by_its_body(read):
    landmarks = LANDMARKS.copy()
    landmarks[:, :, :3] = 100 * Z_UP.apply(landmarks[:, :, :3].reshape(-1, 3) * (1, -1, -1)).reshape(40, 33, 3)
    landmarks[5, 15, 3] = 0.1
    (motion,) = read(landmark_table("{part}{i}", landmarks=landmarks))
    assert (motion.calibration.up, motion.calibration.unit) == ("+Z", "centimetres")
    assert np.argwhere(np.isnan(positions(motion.rows)[:, :, 0])).tolist() == [[5, LEFT_WRIST]]


def test_landmarks_in_a_depth_cameras_space_are_no_picture(read):
    (motion,) = read(landmark_table("{part}{i}", landmarks=LANDMARKS + np.array([0.5, 0.9, 2, 0])))
    assert positions(motion.rows)[0, HIPS] == pytest.approx([0.5, -0.9, -2])


def test_real_kinect_recordings(shared):
    folder = shared / "captures/kinect-v2"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        if name.endswith(".csv"):
            (motion,) = read_motion(folder / name)
            assert len(motion.rows) == expected["frames"]
            assert np.median(np.diff(motion.rows[:, TIME])) == pytest.approx(expected["median_step_ms"] / 1000)
            first = expected["frame0_x_y_z_state"]
            assert positions(motion.rows)[0, [HIPS, LEFT_WRIST]].tolist() == [
                first["SpineBase"][:3],
                first["WristLeft"][:3],
            ]


@pytest.mark.parametrize(("guessed", "seen"), [("Inferred", "Tracked"), (1, 2), (0.5, 1)])
def test_two_kinect_bodies_with_their_states(read, guessed, seen):
    names = {"Hips": "SpineBase", "Neck": "Neck", "Head": "Head"}
    names |= {side + part: part + side for side in ("Left", "Right") for part in ("Shoulder", "Elbow", "Wrist")}
    rows = [["TrackingId", *(own + part for own in names.values() for part in ("X", "Y", "Z", "TrackingState"))]]
    for n in range(40):
        for body in ("72057594037928001", "72057594037928002"):
            state = {"LeftWrist": guessed if n == 3 else seen}
            rows.append([body, *(cell for name in names for cell in (*JOINTS[name][n], state.get(name, seen)))])
    first, second = read(lines(rows))
    assert (first.subject[-2:], second.subject[-2:], second.rows[3, TIME]) == ("01", "02", 0.1)
    assert np.argwhere(np.isnan(positions(second.rows)[:, :, 0])).tolist() == [[3, LEFT_WRIST]]


def kinect_table(leading, bodies=1):
    """With a row for each body in each frame. They stand a metre apart."""
    names = {side + part: part + side for side in ("Left", "Right") for part in ("Shoulder", "Elbow", "Wrist")}
    names |= {"Hips": "SpineBase", "Head": "Head"}
    places = np.stack([JOINTS[name] for name in names], axis=1)
    points = [(frame + np.array([body, 0, 2])).ravel() for frame in places for body in range(bodies)]
    rows = [[*cells, *own] for *cells, own in zip(*leading.values(), points, strict=True)]
    return lines([[*leading, *(own + axis for own in names.values() for axis in "XYZ")], *rows])


SLOW_T = np.arange(40) / 10  # not the rate that is assumed for a Kinect


def stamps(start, form):
    return [(datetime.fromisoformat(start) + timedelta(seconds=t)).strftime(form).removesuffix("000") for t in SLOW_T]


@pytest.mark.parametrize(
    "leading",
    [
        {"Time": stamps("2025-03-01 23:59:58", "%H:%M:%S.%f")},
        {"Time": stamps("2025-03-01 12:59:58", "%m/%d/%Y %I:%M:%S.%f %p")},
        {"Time": stamps("2025-03-01 10:00:00", "%H:%M:%S:%f")},
        {"Time": stamps("2025-03-01 10:00:00", "%M:%S.%f")},
        {"Time": stamps("2025-03-01 10:00:00", "%Y-%m-%d %H:%M:%S")},
        {"time_min": SLOW_T / 60},
        {"inference_time_ms": 20 + np.sin(np.arange(40)), "timestamp": SLOW_T},
        {"frame": range(40), "fps": [10] * 40},
    ],
)
def test_clocks_as_scripts_write_them(read, leading):
    (motion,) = read(kinect_table(leading))
    assert motion.rows[:, TIME] - motion.rows[0, TIME] == pytest.approx(SLOW_T, abs=1e-4)


@pytest.mark.parametrize(
    "others",
    [
        {"distance_centimeters": 100 + 30 * SLOW_T},
        {"t": [5 if n == 3 else np.nan for n in range(40)], "frame": [n if n < 4 else np.nan for n in range(40)]},
        {"tracking": ["ok", "lost"] * 20, "fps": range(40)},
        {"sentiment": SLOW_T / 3, "reaction_time": SLOW_T * 2, "times_seen": range(40)},
        {"Timestamp": stamps("2025-03-01 10:00:00", "%Y-%m-%d %H:%M:%S"), "datetime": ["2025-03-01 10:00"] * 40},
    ],
)
def test_other_columns_do_not_become_the_clock(read, others):
    (motion,) = read(kinect_table(others | {"time": SLOW_T}))
    assert motion.rows[:, TIME] == pytest.approx(SLOW_T)


@pytest.mark.parametrize(
    ("title", "scale"),
    [
        ("Time (ms)", 1e3),
        ("t_µs", 1e6),
        ("timestampMicroseconds", 1e6),
        ("ticks", 1e7),
        ("elapsed_sec", 1),
        ("ns", 1e9),
    ],
)
def test_a_clocks_title_gives_its_unit(read, title, scale):
    assert read(kinect_table({title: SLOW_T * scale}))[0].rows[:, TIME] == pytest.approx(SLOW_T)


def test_a_rate_that_is_assumed_in_place_of_a_clock_is_said(read):
    (motion,) = read(kinect_table({"nr": range(40), "frame": range(0, 80, 2), "score": np.sin(T * 99)}))
    assert "no column `time`: took a Kinect's 30" in motion.warnings[0]


def test_times_in_the_column_of_frames_are_not_counted_as_frames(read):
    assert read(kinect_table({"frame": 1000 * SLOW_T}), fps=10)[0].rows[:, TIME] == pytest.approx(SLOW_T)


@pytest.mark.parametrize(
    "spellings",
    [
        *(("1", other) for other in ("1.0", "01", "1.000", "1.000000000000000000e+00")),
        *[("Ann Berg", "Ann\N{NO-BREAK SPACE}Berg"), ("Zo\u00eb", "Zoe\u0308"), ("p02", "P02 ")],
    ],
)
def test_one_person_however_the_name_is_spelled(read, spellings):
    (motion,) = read(kinect_table({"time": T, "person": np.repeat(spellings, 20)}))
    assert len(motion.rows) == 40


@pytest.mark.parametrize("blank", ["", "NA", "nan"])
def test_frames_that_name_nobody_are_pointed_out(read, blank):
    motions = read(kinect_table({"time": T, "person": ["1.0"] * 35 + [blank] * 5}))
    assert "read 5 frames that name nobody" in motions[0].warnings[0]


def test_names_in_an_unknown_code_page_are_pointed_out(read):
    table = kinect_table({"time": np.repeat(T, 2), "Subject name": ["Анна", "Борис"] * 40}, bodies=2)
    assert "save the file as UTF-8" in read(table.encode("cp1251"))[0].warnings[0]
    assert [(motion.subject, motion.warnings) for motion in read(table)] == [("Анна", ()), ("Борис", ())]


@pytest.mark.parametrize(
    "note", ['"sits\ndown"', '"a, ""b""\r\n\r\nc"', '"ends\n"', 'a 5" step', "a; b; c; d", "a|b|c|d|e|f|g"]
)
def test_a_note_beside_the_points_moves_none_of_them(read, note):
    (plain,) = read(kinect_table({"time": T}))
    (noted,) = read(kinect_table({"note": [""] * 7 + [note] * 2 + [""] * 31, "time": T}))
    np.testing.assert_array_equal(noted.rows, plain.rows)


def test_a_quotation_mark_that_is_never_closed_hides_no_later_line(read):
    rows = kinect_table({"time": T}).splitlines()
    (motion,) = read("".join(row + (',"wait\n' if at in (5, 9) else ",note\n") for at, row in enumerate(rows)))
    assert len(motion.rows) == 40


def test_a_file_of_another_kind_is_told_which_kinds_are_read(read):
    with pytest.raises(UserError, match=r"export one of \.bvh, \.c3d"):
        read(b"Kaydara FBX Binary  \0\x1a\0", ".fbx")


def test_bodies_are_told_apart_beside_a_column_that_names_the_participant(read):
    motions = read(kinect_table({"subject": ["P1"] * 80, "time": np.repeat(T, 2), "body_id": [4, 7] * 40}, bodies=2))
    assert [(motion.subject, len(motion.rows)) for motion in motions] == [("4", 40), ("7", 40)]


@pytest.mark.parametrize("title", ["ID", "BodyNo"])
def test_bodies_are_told_apart_by_any_plain_title(read, title):
    motions = read(kinect_table({"time": np.repeat(T, 2), title: [4, 7] * 40}, bodies=2))
    assert [(motion.subject, len(motion.rows)) for motion in motions] == [("4", 40), ("7", 40)]


@pytest.mark.parametrize("count", [2, 3])
def test_people_who_take_turns_are_refused_where_each_is_measured_from_their_own_hips(read, count):
    people = [exports.mediapipe(performer(40, seed=seed)) for seed in range(count)]
    landmarks = np.stack(people, axis=1).reshape(-1, 33, 4)
    with pytest.raises(UserError, match="several people took turns: add a column `person`"):
        read(landmark_table("{part}{i}", ("time", np.repeat(SLOW_T, count)), landmarks))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["pose_keypoints_2d", "pose_keypoints", "keypoints"])
def test_a_pose_estimators_json_is_said_to_lack_depth(read, name, indent):
    with pytest.raises(UserError, match="depth is missing"):
        read(json.dumps({"people": [{name: [310.5, 88.2, 0.9] * 25}]}, indent=indent), ".json")


def test_an_empty_place_for_a_body_is_nobody(read):
    (motion,) = read(kinect_table({"time": T, "body": [3] * 40}) + "0,4" + ",0" * 24 + "\n")
    assert (motion.subject, motion.warnings) == ("take", ())


def test_rows_of_points_with_a_time_of_their_own(read):
    rows = [[T[n] + i * 1e-6, name, *JOINTS[name][n]] for n in range(40) for i, name in enumerate(JOINTS)]
    assert_is_the_take(read(lines([["Timestamp", "Joint", *"XYZ"], *rows])), head=False)


def test_motive_before_its_rows_had_titles(read):
    assert_is_the_take(read(re.sub(",(Type|Name|ID),", ",,", motive({"Anna": TAKE}))))


def test_markers_with_no_name_in_a_trc_move_no_others(read):
    lines = trc({"": MARKERS["C7"] + 500} | MARKERS).splitlines()
    lines[9] += "\t903\t33\t23\t"
    assert_is_the_take(read("\n".join(lines), ".trc"))


@pytest.mark.parametrize(
    "names",
    [
        {"SHO": "CAJ", "ELB": "HLE", "WRA": "RSP", "WRB": "USP", "FHD": "AH", "BHD": "PH"},
        {"SHO": "_SAJ", "ELB": "_HLE", "WRA": "_RSP", "WRB": "_UHE", "FHD": "_HDF", "BHD": "_HDB"},
    ],
    ids=["Motive's Biomech", "QTM"],
)
def test_markers_named_after_the_bones_landmarks(read, names):
    markers = {name[0] + names.get(name[1:], name[1:]): places for name, places in MARKERS.items()}
    assert_is_the_take(read(trc(markers), ".trc"))


def test_a_gap_moves_no_joint(read):
    markers = MARKERS | {"C7": MARKERS["C7"].copy(), "LWRA": MARKERS["LWRA"].copy()}
    markers["C7"][3], markers["LWRA"][5] = np.nan, -9999.99
    (motion,) = read(trc(markers).replace("\t", " "), ".trc")
    assert motion.warnings == ("left out lines with too few cells (1, from line 10)",)
    assert np.argwhere(np.isnan(positions(motion.rows)[:, :, 0])).tolist() == [[4, LEFT_WRIST]]


def test_two_people_in_one_file_are_played_together(read, tmp_path):
    other = performer(40, seed=1)
    anna, ben = read(motive({"Anna": TAKE, "Ben": other}))
    assert_same_motion(anna.rows, TAKE.rows())
    assert_same_motion(ben.rows, other.rows())
    assert [block.subject for block in read_blocks(tmp_path / "take.csv")] == ["Anna", "Ben"] * 40


def test_a_marker_that_fell_off_is_passed_over(read):
    (motion,) = read(trc(MARKERS | {"LWRA": np.where(T[:, None] > 0.1, 0, MARKERS["LWRA"])}), ".trc")
    assert motion.calibration.names[LEFT_WRIST] == "LWRB"
    assert np.isfinite(motion.rows).all()


def test_hips_that_are_always_at_the_origin_are_tracked(read):
    (motion,) = read(wide({name: places - JOINTS["Hips"] for name, places in JOINTS.items() if name != "LeftHip"}))
    assert (positions(motion.rows)[:, HIPS] == 0).all()


def test_unknown_names_take_a_mapping_file(read):
    code = {name: f"M{i}" for i, name in enumerate(MARKERS)}
    text = trc({code[name]: places for name, places in MARKERS.items()})
    with pytest.raises(UserError, match=r"cannot tell which point is left_shoulder.*--mapping.*M0, M1"):
        read(text, ".trc")
    rows = {"hips": "LASI RASI LPSI RPSI", "neck": "C7 CLAV", "head": "LFHD RBHD"}
    for side in ("Left", "Right"):
        rows |= {
            f"{side} shoulder": f"{side[0]}SHO",
            f"{side}Elbow": f"{side[0]}ELB",
            f"{side}_wrist": f"{side[0]}WRA {side[0]}WRB",
        }
    mapping = "".join(f"{joint},{' + '.join(code[name] for name in names.split())}\n" for joint, names in rows.items())
    assert_is_the_take(read(text, ".trc", mapping), head=False)
    with pytest.raises(UserError, match="names 'M99', but the file has no such point"):
        read(text, ".trc", "head,M99")


def test_the_rate_and_the_up_axis_can_be_overruled(read):
    (motion,) = read(trc(MARKERS), ".trc", fps=30, up="-Z")
    assert motion.rows[:, TIME] == pytest.approx(2 * T)
    assert positions(motion.rows)[0, LEFT_SHOULDER, 1] < -1


def test_rounded_times_give_way_to_the_files_rate(read):
    assert read(trc(MARKERS), ".trc")[0].rows[:, TIME] == pytest.approx(T, abs=1e-9)


def test_an_opening_t_pose_is_not_sensed(read):
    (motion,) = read(trc(exports.plug_in_gait(opened_with_t_pose(TAKE, 30, 0))), ".trc")
    assert len(motion.opening) == 30
    assert motion.rows[0, TIME] == pytest.approx(0.5)


def test_what_is_left_out_is_said(read):
    rows = wide(JOINTS).splitlines()
    rows[3] = ",".join([*rows[3].split(",")[:2], "oops", *rows[3].split(",")[3:]])
    rows.insert(10, rows[0])
    rows.insert(12, "Total," + rows[12].partition(",")[2])
    (motion,) = read("\n".join(rows)[:-200])
    assert len(motion.rows) == 39
    assert motion.warnings == (
        "the file is truncated in its last line: left that out",
        "left out lines with no time (1, from line 13)",
        "left out coordinates that are no numbers (1, from line 4)",
    )


def in_picture():
    return LANDMARKS * (0.3, 0.4, 0.3, 1) + (0.5, 0.6, 0, 0)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (lambda: "file,subject,label\na.bvh,p,joy\n", "not a table of points.*`train emotion`"),
        (lambda: "speaker,shape,technique\nP1,box,shaping\n", "not a table of points.*`train gestures`"),
        (lambda: landmark_table("{part}{i}", landmarks=in_picture()), "pose_world_landmarks"),
        (lambda: landmark_table("{part}{i}", landmarks=in_picture() * (640, 480, 640, 1)), "pose_world_landmarks"),
        (lambda: kinect_table({"time": np.repeat(T, 2)}, bodies=2), "several people"),
        (lambda: landmark_table("{part}{i}", ("frame", range(40))), "no column of times: .* --fps"),
        (lambda: landmark_table("{part}{i}", ("time", T.round())), "no usable times in `time`"),
        (lambda: landmark_table("{part}{i}", landmarks=np.roll(LANDMARKS, 4, axis=1)), "--mapping"),
        (lambda: wide({name: places * (1, 1, 0) for name, places in JOINTS.items()}), "flat"),
        (lambda: landmark_table("{name}_{part}", landmarks=LANDMARKS[:, :, 1:], parts="xyc"), "depth is missing"),
        (lambda: "frame,name,x,y\n0,nose,1,2\n", "depth is missing"),
        (lambda: kinect_table({"Time": ["noon"] * 40}), "no usable times in `Time`.*--fps"),
        (lambda: kinect_table({"time": 1e6 * SLOW_T}), "`time_us` for 10 or `time_ticks` for 100 frames"),
        (lambda: kinect_table({"time": T, "elapsed": SLOW_T}), "0.65 s by `time` and 3.9 s by `elapsed`"),
        (lambda: landmark_table("{part}{i}", ("reaction_time", T)), "no column of times: name it `time`"),
        (lambda: wide(JOINTS).replace("RightWrist", "LeftWrist"), "two columns are named `LeftWrist_x`"),
        (lambda: wide(JOINTS | {"left_wrist_pos": JOINTS["Head"]}), "two columns are named `LeftWrist_x`"),
        (lambda: kinect_table({"time": T, "time ": SLOW_T}), "0.65 s by `time` and 3.9 s by `time`"),
        (lambda: kinect_table({"time_s": 1000 * T}), "no usable times in `time_s`"),
        (lambda: kinect_table({"time": T, "track": range(40)}), "only one frame: rename any column"),
        (lambda: kinect_table({"frame": range(40, 0, -1), "fps": [30] * 40}), "sort them by rising time"),
        (lambda: kinect_table({"time": T[::-1]}), "sort them by rising time"),
        (lambda: kinect_table({"frame": range(0, 600, 15), "fps": [240] * 40}), "rises by 15 a row.*--fps"),
        (lambda: kinect_table({"zeit": SLOW_T}), "no column of times"),
        (lambda: kinect_table({"kinect_time": np.arange(40) * 66}), "no column of times"),
        (lambda: kinect_table({"time_ms": T}), "no usable times in `time_ms`"),
        (lambda: kinect_table({"frame": range(40), "fps": 20 + T}), "no column of times"),
        (lambda: wide({name: places * (1, 1, np.nan) for name, places in JOINTS.items()}), "depth is missing"),
        (lambda: wide(JOINTS, "{name}_{axis}_m").replace("_z_m", "_z_mm"), "metres and millimetres"),
        (lambda: wide(JOINTS).replace(".", ","), "line 2 has more cells"),
        (lambda: wide(JOINTS).partition("\n")[0], "no frame of numbers follows"),
        (lambda: re.sub(r"-([\d.]+)", r"(\1)", wide(MARKERS)), r"line 2: '\(1.*\)' is no number"),
        (lambda: motive({"Anna": TAKE}, "Local"), "World Coordinates"),
        (lambda: "x," * 20_000, "limit of 10,000 columns"),
        (lambda: wide({f"p{i}": T[:1, None] * (1, 1, 1) for i in range(1900)}) + "1\n" * 500_000, "far fewer cells"),
        (lambda: "frame,name,x,y,z\n" + "".join(f"{i},p{i % 1999},1,2,3\n" for i in range(20_000)), "few rows share"),
    ],
)
def test_what_cannot_be_read_is_refused_in_little_memory(read, text, words):
    content = text()

    def refuse():
        with pytest.raises(UserError, match=rf"take\.csv: .*{words}"):
            read(content)

    assert peak_bytes(refuse) < 40 << 20


def test_memory_grows_with_the_file_and_no_faster(read):
    head, body = trc(MARKERS).split("\n\n")
    content = (head + "\n" + body * 200).encode()
    assert peak_bytes(lambda: read(content, ".trc")) < 6 * len(content)


ROUNDS = 50
SHORT = {name: places[:4] for name, places in MARKERS.items()}
STRANGE = [b"nan", b"1e999", b"1e300", b"-1", b"0", b"9" * 400, b'"', b"\n", b",", b"\t", b"", b"\xff\0", b"X", b"time"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".trc", lambda: trc(SHORT).encode()),
        (".csv", lambda: nexus(SHORT).encode()),
        (".tsv", lambda: qualisys(SHORT).encode()),
        (".csv", lambda: motive({"A": performer(4)}).encode()),
        (".csv", lambda: "\n".join(landmark_table("{part}{i}").splitlines()[:5]).encode()),
        (".csv", lambda: "\n".join(landmark_table("{part}{i}").splitlines()[1:5]).encode()),
        (".csv", lambda: "\n".join(long_table("id", str).splitlines()[:100]).encode()),
        (".c3d", lambda: exports.other_processor(SHORT, "MIPS")),
    ],
)
def test_damaged_files_give_rows_or_a_refusal(read, suffix, content):
    rng, whole, outcomes = random.Random(0), content(), set()
    for _ in range(ROUNDS):
        data = bytearray(whole)
        for _ in range(rng.choice([1, 2, 10])):
            at = int(len(data) * rng.random() ** 3)  # mostly in the header
            if suffix == ".c3d":
                data[at] = rng.randrange(256)
            else:
                data[at : at + rng.choice([0, 1, 5, 50])] = rng.choice(STRANGE)
        try:
            for motion in read(bytes(data[: rng.choice([None, None, None, rng.randrange(len(data))])]), suffix):
                assert np.isfinite(motion.rows[:, TIME]).all()
                assert not np.isinf(motion.rows).any()
            outcomes.add("read")
        except UserError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
