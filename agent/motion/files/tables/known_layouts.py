"""Which camera tracker's layout a table's points have."""

import functools
import re
from pathlib import Path

import numpy as np

from agent.arrays import Array
from agent.motion.skeleton import JOINTS, LEFT_SHOULDER, RIGHT_SHOULDER, positions
from agent.tables import letters, read_table

BY_SIZE = {33: "mediapipe", 25: "kinect2", 20: "kinect2", 32: "azure-kinect", 17: "coco17"}

_HOLISTIC_SIZES = (75, 501, 543)  # MediaPipe's pose, followed by its hands or its face
_BY_OWN_POINT = {"leftpinky": "mediapipe", "spinebase": "kinect2", "spinenavel": "azure-kinect"}
_NUMBERED = re.compile(r"([0-9]{1,9})")
_LETTERED = re.compile(r"[jklpJKLP]_?([0-9]{1,9})")  # for joint, keypoint, landmark and point


@functools.cache
def _layout_names() -> dict[str, list[str]]:
    _, rows = read_table(Path(__file__).with_name("layout_names.csv"), ("layout", "points"))
    return {row.cells["layout"]: row.cells["points"].split() for row in rows}


def by_numbers(names: list[str], has_visibility: bool) -> tuple[str | None, list[str]]:
    """Returns the layout of points that are numbered from 0 or 1, and their names in it."""
    numbered = _LETTERED if all(map(_LETTERED.fullmatch, names)) else _NUMBERED  # a few may be markers' names
    number_of = {name: int(found[1]) for name in names if (found := numbered.fullmatch(name))}
    numbers = [number_of[name] for name in names if name in number_of]
    if not numbers:
        return None, names
    first = 1 if min(numbers) == 1 and max(numbers) in (*BY_SIZE, *_HOLISTIC_SIZES) else 0
    size = max(numbers) + 1 - first
    layout = BY_SIZE.get(size) if size == len(numbers) else None
    if not layout and (has_visibility or size in _HOLISTIC_SIZES):
        layout = "mediapipe"
    if not layout:
        return None, names
    known = {number + first: name for number, name in enumerate(_layout_names()[layout])}
    return layout, [known.get(number_of.get(name, -1), name) for name in names]


def by_names(names: list[str], has_visibility: bool) -> str | None:
    """Returns the layout that is alone in having one of these points, or MediaPipe's scores."""
    own = (_BY_OWN_POINT[name] for name in map(letters, names) if name in _BY_OWN_POINT)
    return next(own, "mediapipe" if has_visibility else None)


def is_lopsided(rows: Array) -> bool:
    """Says whether the arms' bones or the shoulders have unlikely lengths, as when the layout was another one."""
    joints = positions(rows)
    joints = joints[np.isfinite(joints[:, LEFT_SHOULDER:]).all(axis=(1, 2))]
    if not len(joints):
        return False
    bones = [(slot, slot + 1) for slot in range(LEFT_SHOULDER, len(JOINTS) - 1) if slot + 1 != RIGHT_SHOULDER]
    pairs = [*bones, (LEFT_SHOULDER, RIGHT_SHOULDER)]
    *lengths, width = (np.median(np.linalg.norm(joints[:, a] - joints[:, b], axis=1)) for a, b in pairs)
    return not (max(lengths) < 1.7 * min(lengths) and 0.8 * min(lengths) < width < 1.9 * max(lengths))
