"""A Take's points in the forms in which capture software and people's scripts save them."""

import struct

import c3d
import numpy as np
import pytest

from tests.motion.takes import SIDES, Z_UP

MEDIAPIPE = {0: "nose", 2: "left_eye", 5: "right_eye", 7: "left_ear", 8: "right_ear"} | {
    first + side: f"{word}_{part}"
    for first, part in {11: "shoulder", 13: "elbow", 15: "wrist", 23: "hip", 25: "knee", 27: "ankle"}.items()
    for side, word in enumerate(("left", "right"))
}


def joints(take):
    """Each named joint's (T, 3) positions."""
    return {name: take.places[:, j] for j, name in enumerate(take.names) if name}


def on_body(take, joint, offset):
    j = take.names.index(joint)
    return take.places[:, j] + take.turns[j].apply(offset)


def plug_in_gait(take):
    """In millimetres with Z up. The markers of each joint lie evenly around it, so their mean is the joint."""
    markers = {"C7": on_body(take, "Neck", (0, 0, -0.06)), "CLAV": on_body(take, "Neck", (0, 0, 0.06))}
    for side, x in SIDES.items():
        own = {
            "FHD": ("Head", (0.07 * x, 0, 0.08)),
            "BHD": ("Head", (0.07 * x, 0, -0.08)),
            "UPA": (f"{side}Shoulder", (0.15 * x, 0.04, 0)),
            "SHO": (f"{side}Shoulder", (0, 0, 0)),
            "ELB": (f"{side}Elbow", (0, 0, 0)),
            "WRA": (f"{side}Wrist", (0, 0, 0.03)),
            "WRB": (f"{side}Wrist", (0, 0, -0.03)),
            "FIN": (f"{side}Wrist", (0.08 * x, 0, 0)),
            "ASI": ("Hips", (0.1 * x, 0, 0.08)),
            "PSI": ("Hips", (0.05 * x, 0, -0.08)),
            "KNE": (f"{side}Knee", (0.05 * x, 0, 0)),
            "ANK": (f"{side}Ankle", (0.04 * x, 0, 0)),
            "TOE": (f"{side}Toe", (0, 0, 0)),
        }
        markers |= {side[0] + name: on_body(take, *where) for name, where in own.items()}
    return {name: 1000 * Z_UP.apply(places) for name, places in markers.items()}


def mediapipe(take):
    """(T, 33, 4) world landmarks: y down, z away from the camera, the hips at the origin."""
    named = joints(take) | {"Nose": on_body(take, "Head", (0, 0, 0.1))}
    for side, x in SIDES.items():
        named[f"{side}Ear"] = on_body(take, "Head", (0.07 * x, 0, 0))
        named[f"{side}Eye"] = on_body(take, "Head", (0.03 * x, 0, 0.09))
    places = np.stack([named[MEDIAPIPE.get(i, "nose").title().replace("_", "")] for i in range(33)], axis=1)
    places = (places - places[:, 23:25].mean(axis=1, keepdims=True)) * (1, -1, -1)
    return np.concatenate([places, np.full((len(take), 33, 1), 0.9)], axis=2)


def lines(rows, separator=","):
    def cell(value):
        return value if isinstance(value, str) else "" if np.isnan(value) else f"{value:.10g}"

    return "".join(separator.join(map(cell, row)) + "\n" for row in rows)


def numbered(points, fps=60, first=0):
    """Rows of a frame's number, its time and every coordinate."""
    values = np.hstack(list(points.values())).round(6).tolist()
    return [[first + i, round(i / fps, 3), *row] for i, row in enumerate(values)]


def trc(points, unit="mm", fps=60):
    count = len(next(iter(points.values())))
    header = [
        ["PathFileType", 4, "(X/Y/Z)", "take.trc"],
        [
            "DataRate",
            "CameraRate",
            "NumFrames",
            "NumMarkers",
            "Units",
            "OrigDataRate",
            "OrigDataStartFrame",
            "OrigNumFrames",
        ],
        [fps, fps, count, len(points), unit, fps, 1, count],
        ["Frame#", "Time", *(cell for name in points for cell in (name, "", ""))],
        ["", "", *(f"{axis}{i + 1}" for i in range(len(points)) for axis in "XYZ")],
        [],
    ]
    return lines(header + numbered(points, fps, 1), "\t")


def wide(points, title="{name}_{axis}"):
    titles = [title.format(name=name, axis=axis) for name in points for axis in "xyz"]
    return lines([["frame", "time", *titles], *numbered(points)])


def nexus(points):
    rows = [["Devices"], [1000], ["", "", "Force plate"], ["Frame", "Sub Frame", "Fx", "Fy", "Fz"], [1, 0, 3, 4, 5], []]
    rows += [["Trajectories"], [60], ["", "", *(cell for name in points for cell in (f"P 1:{name}", "", ""))]]
    rows += [["Frame", "Sub Frame", *"XYZ" * len(points)], ["", "", *["mm"] * 3 * len(points)]]
    rows += [[number, 0, *values] for number, _, *values in numbered(points, first=1)]
    return lines([*rows, [], ["Segments"], [60], ["Frame", "Sub Frame", "RX"], [1, 0, 7]])


def qualisys(points):
    rows = [["NO_OF_MARKERS", len(points)], ["FREQUENCY", 60], ["MARKER_NAMES", *(f"x_{name}" for name in points)]]
    return lines(rows + [row[2:] for row in numbered(points)], "\t")


def motive(takes, space="Global"):
    """Skeletons by their names, with Motive's names for the bones, and a marker that nobody labelled."""
    bones = {"Hips": "Hip", "Chest": "Ab", "Neck": "Neck", "Head": "Head"}
    parts = {"Collar": "Shoulder", "Shoulder": "UArm", "Elbow": "FArm", "Wrist": "Hand", "Hip": "Thigh", "Knee": "Shin"}
    bones |= {side + part: side[0] + own for side in SIDES for part, own in (parts | {"Ankle": "Foot"}).items()}
    columns, values = [], {}
    for person, take in takes.items():
        for joint, bone in bones.items():
            j, name = take.names.index(joint), f"{person}:{bone}"
            values[name] = np.hstack([take.turns[j].as_quat(), take.places[:, j]])
            columns += [("Bone", name, "1", "Rotation", axis) for axis in "XYZW"]
            columns += [("Bone", name, "1", "Position", axis) for axis in "XYZ"]
    values["stray"] = np.full((len(take), 3), np.nan)
    columns += [("Marker", "Unlabeled 1001", "7", "Position", axis) for axis in "XYZ"]
    leading = [("", "Type"), ("", "Name"), ("", "ID"), ("", ""), ("Frame", "Time (Seconds)")]
    settings = ["Format Version", "1.23", "Export Frame Rate", 60, "Length Units", "Meters", "Coordinate Space", space]
    header = [[*start, *row] for start, row in zip(leading, zip(*columns, strict=True), strict=True)]
    return lines([settings, [], *header, *numbered(values)])


def write_c3d(path, points, scale=-1.0):
    """With the `c3d` library, and two analogue channels between the frames. A positive scale gives integers."""
    writer = c3d.Writer(point_rate=60, analog_rate=120, point_scale=scale, point_units="mm")
    places = np.stack(list(points.values()), axis=1)
    residuals = np.where(np.isnan(places[:, :, :1]), -1, 0)
    samples = np.concatenate([np.nan_to_num(places, nan=5), residuals, 0 * residuals], axis=2).astype(np.float32)
    frames = np.empty((len(samples), 2), object)
    for i, frame in enumerate(samples):
        frames[i, 0], frames[i, 1] = frame, np.ones((2, 2))
    writer.add_frames(frames)
    writer.set_point_labels(list(points))
    writer.set_analog_labels(["a", "b"])
    with path.open("wb") as file:
        writer.write(file)


def write_with_ezc3d(path, points, fps=60, analogue=False, first=0):
    file = pytest.importorskip("ezc3d").c3d()
    file["parameters"]["POINT"]["RATE"]["value"] = [fps]
    file["parameters"]["POINT"]["LABELS"]["value"] = list(points)
    places = np.stack(list(points.values()))
    file["data"]["points"] = np.concatenate([places, np.ones_like(places[:, :, :1])], axis=2).transpose(2, 0, 1)
    file["header"]["points"]["first_frame"] = first
    if analogue:
        file["parameters"]["ANALOG"]["RATE"]["value"] = [10 * fps]
        file["parameters"]["ANALOG"]["LABELS"]["value"] = ["force"]
        file["data"]["analogs"] = np.ones((1, 1, 10 * places.shape[1]))
    file.write(str(path))


def other_processor(points, processor):
    """A least C3D file of floats, by the format's manual, as a DEC or a MIPS machine writes it."""
    order = ">" if processor == "MIPS" else "<"

    def floats(values):
        if processor == "MIPS":
            return np.asarray(values, ">f4").tobytes()
        return (4 * np.asarray(values, "<f4").ravel()).view("<u2").reshape(-1, 2)[:, ::-1].tobytes()

    def item(group, name, body):
        return (
            struct.pack("bb", len(name), group) + name.encode() + struct.pack(f"{order}h", len(body) + 3) + body + b"\0"
        )

    places = np.stack(list(points.values()), axis=1)
    header = b"\2\x50" + struct.pack(f"{order}5H", len(points), 0, 1, len(places), 0) + floats([-1])
    header += struct.pack(f"{order}2H", 4, 0) + floats([60])
    parameters = bytes([1, 0x50, 2, {"DEC": 85, "MIPS": 86}[processor]]) + item(-1, "POINT", b"")
    parameters += item(1, "USED", b"\2\0" + struct.pack(f"{order}H", len(points)))
    parameters += item(1, "SCALE", b"\4\0" + floats([-1])) + item(1, "RATE", b"\4\0" + floats([60]))
    parameters += item(1, "LABELS", bytes([255, 2, 4, len(points)]) + "".join(f"{name:4}" for name in points).encode())
    samples = np.concatenate([places, np.zeros_like(places[:, :, :1])], axis=2)
    return header.ljust(512, b"\0") + parameters.ljust(1024, b"\0") + floats(samples)
