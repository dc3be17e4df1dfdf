"""How thick an avatar's trunk, head and fingers are, from the skin that each bone moves."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from agent.arrays import Array
from agent.body.geometry import crosses, lengths, units
from agent.body.proportions import STANDARD, Section

TRUNK = ("hips", "spine", "chest", "upperChest", "leftShoulder", "rightShoulder", "leftUpperLeg", "rightUpperLeg")
SECTIONS, LOWEST_M = 9, -0.7  # of the trunk, which matters as far down as the hands hang
FEWEST_POINTS = 12
OUTLIERS = 1  # the percentage of points on each side that may be a ribbon or a strap
ARMPIT_M = 0.03  # a hanging arm needs the trunk to end this far inside the shoulder joint
FINGER_RADII_M = 0.008, 0.018

_NONE = np.zeros((0, 3))


def measure_bulk(joints: dict[str, Array], skin: dict[str, Array]) -> dict[str, Any]:
    """Returns fields of a `Body`, in gesture space. A part with too little skin is as thick as the standard one."""
    trunk = np.concatenate([skin.get(name, _NONE) for name in TRUNK])
    head_centre, head_radius = _head(joints["head"], skin["head"])
    return {
        "trunk": _trunk(trunk, float(joints["leftUpperArm"][0])),
        "head_centre": head_centre,
        "head_radius": head_radius,
        "finger_radius": _finger_radius(joints, skin.get("leftIndexIntermediate", _NONE)),
    }


def _trunk(points: Array, shoulder_x: float) -> list[Section]:
    usual = STANDARD.trunk[-1]
    sections = []
    heights, step = np.linspace(LOWEST_M, usual.height, SECTIONS, retstep=True)
    for height in heights.tolist():
        level = points[np.abs(points[:, 1] - height) < step / 2]
        if len(level) >= FEWEST_POINTS:
            half_width = float(np.percentile(np.abs(level[:, 0]), 100 - OUTLIERS))
            back, front = np.percentile(level[:, 2], [OUTLIERS, 100 - OUTLIERS]).tolist()
            if height > LOWEST_M / 3:
                half_width = min(half_width, shoulder_x - ARMPIT_M)
            sections.append(Section(height, half_width, (front - back) / 2, (front + back) / 2))
    if not sections:
        return [Section(usual.height, shoulder_x - ARMPIT_M, usual.half_depth)]
    return [*sections[:-1], replace(sections[-1], height=usual.height)]


def _head(joint: Array, points: Array) -> tuple[Array, float]:
    if len(points) < FEWEST_POINTS:
        return joint + np.subtract(STANDARD.head_centre, STANDARD.joints["head"]), STANDARD.head_radius
    low, high = np.percentile(points, [OUTLIERS, 100 - OUTLIERS], axis=0)
    return (low + high) / 2, float(np.median(high - low) / 2)


def _finger_radius(joints: dict[str, Array], points: Array) -> float:
    if len(points) < FEWEST_POINTS:
        return STANDARD.finger_radius
    start, end = joints["leftIndexIntermediate"], joints["leftIndexDistal"]
    from_axis = lengths(crosses(points - start, units(end - start)))
    return float(np.clip(np.percentile(from_axis, 90), *FINGER_RADII_M))
