"""Recorded people as the channels of `agent.animation.base_motion`, which depend on no rig, size or heading."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from agent.arrays import Array
from agent.body.geometry import lengths
from agent.body.rig import MIRRORS
from agent.motion.files.bvh_header import read_header
from agent.motion.files.bvh_lines import Lines
from agent.motion.skeleton import ARM_M
from agent.tables import read_table

FPS = 30
# The shoulder, elbow, wrist, hip and ankle, as Mixamo, Unity and Xsens name them.
_LIMBS = [
    ("Arm", "ForeArm", "Hand", "UpLeg", "Foot"),
    ("UpperArm", "LowerArm", "Hand", "UpperLeg", "Foot"),
    ("Shoulder", "Elbow", "Wrist", "Hip", "Ankle"),
]


class Take(NamedTuple):
    labels: dict[str, str]  # its row of labels.csv
    channels: Array  # (T, CHANNELS)
    ankles: Array  # (T, sides, 3)


def read_takes(folder: Path) -> list[Take]:
    """Every BVH file that a `labels.csv` in or under the folder names."""
    tables = sorted(folder.rglob("labels.csv"))
    rows = [(table.parent, row.cells) for table in tables for row in read_table(table, ["file"])[1]]
    return [Take(labels, *_measure(*_read_joints(parent / labels["file"]))) for parent, labels in rows]


def _read_joints(path: Path) -> tuple[Array, Array, Rotation]:
    """At `FPS`: the limbs' (T, 5, sides, 3) joints, the neck's place and the head's rotation, for the standard arm."""
    data = path.read_bytes()
    header = read_header(data)
    lines, rig = Lines(data, header.hierarchy).settled(header.end)
    worlds = [lines.world(block) for block in lines.blocks(header.end, 512)]
    places, turns = (np.concatenate(parts)[1:] for parts in zip(*worlds, strict=True))  # frame 0 may be a T-pose
    names = list(rig.names)
    limb = next(limb for limb in _LIMBS if f"Left{limb[0]}" in names)
    limbs = places[:, [[names.index(side + joint) for side in ("Left", "Right")] for joint in limb]]
    tracked = np.isfinite(places).all((1, 2)) & np.isfinite(turns).all((1, 2))
    places, turns, limbs = places[tracked], turns[tracked], limbs[tracked]
    scale = ARM_M / lengths(np.diff(limbs[0, :3, 0], axis=0)).sum()
    recorded = (np.flatnonzero(tracked) - tracked.argmax()) * header.frame_s
    times = np.arange(0, recorded[-1], 1 / FPS)
    head = Rotation.from_quat(turns[:, names.index("Head")]).as_matrix()
    limbs, neck, head = (CubicSpline(recorded, x)(times) for x in (limbs, places[:, names.index("Neck")], head))
    return scale * limbs, scale * neck, Rotation.from_matrix(head)


def _measure(limbs: Array, neck: Array, head: Rotation) -> tuple[Array, Array]:
    """The channels and the ankles, turned so that the person faces +Z on average."""
    across = (limbs[:, 0, 0] - limbs[:, 0, 1]).mean(0)
    to_front = Rotation.from_euler("y", np.arctan2(across[2], across[0]))
    shoulders, _, wrists, hips, ankles = (limbs @ to_front.as_matrix().T).swapaxes(0, 1)
    neck, pelvis = to_front.apply(neck), hips.mean(1)
    aside, up, ahead = (neck - pelvis).T
    turn, _ = _turn_and_tilt(shoulders)
    facing = Rotation.from_euler("y", turn[:, None]).as_matrix()
    channels = [
        (pelvis - ankles.mean(1))[:, [0, 2]],
        *_turn_and_tilt(hips),
        *(turn, np.arctan2(ahead, up), np.arctan2(-aside, up)),
        (to_front * head).as_euler("YXZ"),
        ((wrists - shoulders) @ facing * MIRRORS).reshape(-1, 6),
    ]
    return np.column_stack(channels), ankles


def _turn_and_tilt(sides: Array) -> tuple[Array, Array]:
    """Of the line between a (T, sides, 3) pair of joints."""
    x, y, z = (sides[:, 0] - sides[:, 1]).T
    return np.arctan2(-z, x), np.arctan2(y, np.hypot(x, z))
