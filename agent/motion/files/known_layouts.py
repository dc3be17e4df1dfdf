"""Tables of a camera tracker's points, read as its live frames are."""

import functools
from pathlib import Path

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError, UserError
from agent.messages.frame import Frame
from agent.motion.frames import from_frame
from agent.motion.rigs.markers import key
from agent.motion.skeleton import JOINTS, LEFT_SHOULDER, RIGHT_SHOULDER, ROW, positions
from agent.tables import read_table

KINECT_FPS = 30.0

_BY_SIZE = {33: "mediapipe", 25: "kinect2", 20: "kinect2", 32: "azure-kinect", 17: "coco17"}
_HOLISTIC_SIZES = (75, 501, 543)  # MediaPipe's pose, followed by its hands or its face
_TELLTALES = {"mediapipe": "leftpinky", "kinect2": "spinebase", "azure-kinect": "spinenavel"}
_ARMS = [f"{side}{part}" for side in ("left", "right") for part in ("shoulder", "elbow", "wrist")]


@functools.cache
def layout_names() -> dict[str, list[str]]:
    _, rows = read_table(Path(__file__).with_name("layout_names.csv"), ("layout", "points"))
    return {row.cells["layout"]: row.cells["points"].split() for row in rows}


def by_numbers(names: list[str], has_visibility: bool) -> tuple[str | None, list[str]]:
    """The layout of points that are numbered from 0 or 1, and their names in it."""
    numbers = [int(name) for name in names if name.isascii() and name.isdecimal()]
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
    return layout, [known.get(int(name), name) if name.isascii() and name.isdecimal() else name for name in names]


def by_names(names: list[str], has_visibility: bool) -> str | None:
    keys = set(map(key, names))
    for layout, telltale in _TELLTALES.items():
        arms = [key(name) for name in layout_names()[layout] if _side_first(key(name)) in _ARMS]
        if keys.issuperset(arms) and (telltale in keys or (layout == "mediapipe" and has_visibility)):
            return layout
    return None


def _side_first(name: str) -> str:
    return next((side + name.removesuffix(side) for side in ("left", "right") if name.endswith(side)), name)


def as_live(layout: str, names: list[str], t: Array, points: Array) -> Array:
    """Skeleton rows from (T, N, 3) positions, or (T, N, 4) with scores."""
    index = {key(name): i for i, name in enumerate(names)}
    order = [index.get(key(name), -1) for name in layout_names()[layout]]
    absent = np.array(order) < 0
    rows = np.empty((len(t), ROW))
    for i, time in enumerate(t.tolist()):
        frame = points[i, order]
        frame[absent] = np.nan
        try:
            rows[i] = from_frame(Frame(t=time, layout=layout, points=frame.tolist())).rows[0]
        except MessageError as error:
            raise UserError(str(error)) from None
    return rows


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
