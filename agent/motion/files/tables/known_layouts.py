"""Tables of a camera tracker's points, read by the layout of its live frames."""

import functools
import re
from pathlib import Path

import numpy as np

from agent.arrays import Array
from agent.motion.files.points import aim, head_axes, is_seen
from agent.motion.layouts import LAYOUTS
from agent.motion.rigs.markers import key
from agent.motion.skeleton import JOINTS, LEFT_SHOULDER, RIGHT_SHOULDER, positions, to_rows
from agent.tables import read_table

KINECT_FPS = 30.0

_BY_SIZE = {33: "mediapipe", 25: "kinect2", 20: "kinect2", 32: "azure-kinect", 17: "coco17"}
_HOLISTIC_SIZES = (75, 501, 543)  # MediaPipe's pose, followed by its hands or its face
_TELLTALES = {"mediapipe": "leftpinky", "kinect2": "spinebase", "azure-kinect": "spinenavel"}
_NUMBERED = re.compile(r"([0-9]{1,9})")
_LETTERED = re.compile(r"[jklpJKLP]_?([0-9]{1,9})")  # for joint, keypoint, landmark and point
_ARMS = [f"{side}{part}" for side in ("left", "right") for part in ("shoulder", "elbow", "wrist")]


@functools.cache
def layout_names() -> dict[str, list[str]]:
    _, rows = read_table(Path(__file__).with_name("layout_names.csv"), ("layout", "points"))
    return {row.cells["layout"]: row.cells["points"].split() for row in rows}


def by_numbers(names: list[str], has_visibility: bool) -> tuple[str | None, list[str]]:
    """The layout of points that are numbered from 0 or 1, and their names in it."""
    numbered = _LETTERED if all(map(_LETTERED.fullmatch, names)) else _NUMBERED  # a few may be markers' names
    number_of = {name: int(found[1]) for name in names if (found := numbered.fullmatch(name))}
    numbers = [number_of[name] for name in names if name in number_of]
    if not numbers:
        return None, names
    first = 1 if min(numbers) == 1 and max(numbers) in (*_BY_SIZE, *_HOLISTIC_SIZES) else 0
    size = max(numbers) + 1 - first
    layout = _BY_SIZE.get(size) if size == len(numbers) else None
    if not layout and (has_visibility or size in _HOLISTIC_SIZES):
        layout = "mediapipe"
    if not layout:
        return None, names
    known = {number + first: name for number, name in enumerate(layout_names()[layout])}
    return layout, [known.get(number_of.get(name, -1), name) for name in names]


def by_names(names: list[str], has_visibility: bool) -> str | None:
    keys = set(map(key, names))
    for layout, telltale in _TELLTALES.items():
        arms = [key(name) for name in layout_names()[layout] if _side_first(key(name)) in _ARMS]
        if keys.issuperset(arms) and (telltale in keys or (layout == "mediapipe" and has_visibility)):
            return layout
    return None


def _side_first(name: str) -> str:
    return next((side + name.removesuffix(side) for side in ("left", "right") if name.endswith(side)), name)


def as_live(name: str, names: list[str], t: Array, places: Array) -> Array:
    """Skeleton rows from (T, N, 3) positions that have the axes and unit of the layout with that `name`."""
    layout, column_of = LAYOUTS[name], {key(own): i for i, own in enumerate(names)}
    order = [column_of.get(key(own), -1) for own in layout_names()[name]]

    def point(index: int) -> Array:
        own = places[:, order[index]] if order[index] >= 0 else np.full((len(t), 3), np.nan)
        return np.where(is_seen(own)[:, None], own * np.array(layout.scales), np.nan)

    joints = np.stack([*((point(a) + point(b)) / 2 for a, b in layout.middles), *map(point, layout.arms)], axis=1)
    if not layout.face:
        return to_rows(t, joints, None)
    nose, left_eye, right_eye, left_ear, right_ear = map(point, layout.face)
    front = nose + layout.eye_share * np.nan_to_num((left_eye + right_eye) / 2 - nose)
    return to_rows(t, joints, aim(*head_axes(left_ear, right_ear, front)))


def is_lopsided(rows: Array) -> bool:
    """Points of another layout with as many, taken for this one's, give arms of unlike bones or no shoulders."""
    joints = positions(rows)
    joints = joints[np.isfinite(joints[:, LEFT_SHOULDER:]).all(axis=(1, 2))]
    if not len(joints):
        return False
    bones = [(slot, slot + 1) for slot in range(LEFT_SHOULDER, len(JOINTS) - 1) if slot + 1 != RIGHT_SHOULDER]
    pairs = [*bones, (LEFT_SHOULDER, RIGHT_SHOULDER)]
    *lengths, width = (np.median(np.linalg.norm(joints[:, a] - joints[:, b], axis=1)) for a, b in pairs)
    return not (max(lengths) < 1.7 * min(lengths) and 0.8 * min(lengths) < width < 1.9 * max(lengths))
