"""The humanoid that poses are written for: VRM 1.0's bones and axes, in a T-pose in which no bone is rotated."""

import numpy as np

from agent.body import arm

FPS = 60
SIDES: tuple[arm.Side, arm.Side] = ("left", "right")
FINGER_NAMES = ("thumb", "index", "middle", "ring", "little")
BETWEEN_SHOULDERS = np.array([0.0, 1.43, 0.0])

Offset = tuple[float, float, float]

_TRUNK: dict[str, tuple[str, Offset]] = {
    "hips": ("", (0, 0.95, 0)),
    "spine": ("hips", (0, 0.1, 0)),
    "chest": ("spine", (0, 0.16, 0)),
    "neck": ("chest", (0, 0.27, 0)),
    "head": ("neck", (0, 0.1, 0)),
}
_ARM: dict[str, Offset] = {
    "Shoulder": (0.03, 0.22, 0),
    "UpperArm": (float(arm.SHOULDER[0]) - 0.03, 0, 0),
    "LowerArm": (arm.UPPER_ARM_M, 0, 0),
    "Hand": (arm.FOREARM_M, 0, 0),
}
_LEG: dict[str, Offset] = {"UpperLeg": (0.085, -0.05, 0), "LowerLeg": (0, -0.42, 0), "Foot": (0, -0.41, 0)}
# Each finger's knuckle, its direction, and the lengths of its three bones.
_FINGERS = {
    "Thumb": ((0.02, -0.008, 0.02), (0.7071, 0, 0.7071), (0.043, 0.032, 0.026)),
    "Index": ((0.088, 0, arm.INDEX_ASIDE_M), (1, 0, 0), (0.04, 0.025, 0.021)),
    "Middle": ((0.09, 0, 0.009), (1, 0, 0), (0.043, 0.026, 0.021)),
    "Ring": ((0.086, 0, -0.011), (1, 0, 0), (0.04, 0.025, 0.02)),
    "Little": ((0.079, 0, -0.03), (1, 0, 0), (0.032, 0.02, 0.018)),
}


def _joints() -> dict[str, tuple[str, Offset]]:
    """Each joint's parent and offset, depth first. A name that ends in `End` is the tip of a chain, not a bone."""
    joints = _TRUNK | {"headEnd": ("head", (0, 0.19, 0))}

    def chain(side: arm.Side, parent: str, links: dict[str, Offset]) -> None:
        for name, offset in links.items():
            joints[side + name] = parent, tuple(arm.as_left(side, offset) + 0)
            parent = side + name

    for side in SIDES:
        chain(side, "chest", _ARM)
        for finger, (knuckle, direction, lengths) in _FINGERS.items():
            parts = ("Metacarpal", "Proximal") if finger == "Thumb" else ("Proximal", "Intermediate")
            names = [finger + part for part in (*parts, "Distal", "End")]
            chain(side, f"{side}Hand", dict(zip(names, [knuckle, *np.outer(lengths, direction)], strict=True)))
    for side in SIDES:
        chain(side, "hips", _LEG | {"FootEnd": (0, -0.07, 0.15)})
    return joints


_JOINTS = _joints()
NAMES = list(_JOINTS)
INDEX = {name: i for i, name in enumerate(NAMES)}
PARENTS = np.array([INDEX.get(parent, -1) for parent, _ in _JOINTS.values()])
OFFSETS = np.array([offset for _, offset in _JOINTS.values()], np.float64)
BONES = [i for i, name in enumerate(NAMES) if not name.endswith("End")]
# From the upper arm to the little finger's tip: three bones, then four joints for each finger.
ARMS = {side: slice(INDEX[f"{side}UpperArm"], INDEX[f"{side}LittleEnd"] + 1) for side in SIDES}


def unity_name(name: str) -> str:
    """A bone's name in Unity's humanoid, which counts the thumb's bones as if it were a finger."""
    name = name.replace("ThumbProximal", "ThumbIntermediate").replace("ThumbMetacarpal", "ThumbProximal")
    return name[0].upper() + name[1:]
