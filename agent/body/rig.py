"""The joints that every body has: VRM 1.0's bones and axes, in a T-pose in which no bone is rotated."""

from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from agent.arrays import Array

Side = Literal["left", "right"]

SIDES: tuple[Side, Side] = ("left", "right")
MIRRORS = np.array([(1, 1, 1), (-1, 1, 1)])  # `as_left` for (..., sides, 3) arrays
FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")


def as_left(side: Side, vectors: ArrayLike) -> Array:
    """Mirrors the right side's vectors onto the left, or back."""
    return np.asarray(vectors, np.float64) * (1.0 if side == "left" else (-1.0, 1.0, 1.0))


def finger_joints(side: Side, finger: str) -> list[str]:
    """Returns a finger's joints, from the knuckle to the tip."""
    parts = ("Metacarpal", "Proximal") if finger == "Thumb" else ("Proximal", "Intermediate")
    return [side + finger + part for part in (*parts, "Distal", "End")]


def _parents() -> dict[str, str]:
    """Returns each joint's parent, depth first. A name that ends in `End` is the tip of a chain, not a bone."""
    chains = [["", "hips", "spine", "chest", "upperChest", "neck", "head", "headEnd"]]
    for side in SIDES:
        chains.append(["upperChest", *(side + name for name in ("Shoulder", "UpperArm", "LowerArm", "Hand"))])
        chains += [[f"{side}Hand", *finger_joints(side, finger)] for finger in FINGERS]
    for side in SIDES:
        chains.append(["hips", *(side + name for name in ("UpperLeg", "LowerLeg", "Foot", "FootEnd"))])
    return {child: parent for chain in chains for parent, child in pairwise(chain)}


PARENT_NAMES = _parents()
NAMES = list(PARENT_NAMES)
INDEX = {name: i for i, name in enumerate(NAMES)}
PARENTS = np.array([INDEX.get(parent, -1) for parent in PARENT_NAMES.values()])
BONES = [i for i, name in enumerate(NAMES) if not name.endswith("End")]
# From the upper arm to the little finger's tip: three bones, then four joints for each finger.
ARMS = {side: slice(INDEX[f"{side}UpperArm"], INDEX[f"{side}LittleEnd"] + 1) for side in SIDES}


def unity_name(name: str) -> str:
    """Returns a bone's name in Unity's humanoid, which counts the thumb's bones as if it were a finger."""
    name = name.replace("ThumbProximal", "ThumbIntermediate").replace("ThumbMetacarpal", "ThumbProximal")
    return name[0].upper() + name[1:]
