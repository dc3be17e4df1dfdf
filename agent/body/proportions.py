"""A body as a value: where its joints are, how bulky it is and how far its joints bend.

Every body is described in *gesture space*, the space of a `gesture` message's waypoints. Its origin is the point
between the shoulders, the body faces +Z, and lengths are scaled so that the arm is 0.55 m long.
"""

from functools import cached_property
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from agent.arrays import Array
from agent.body import rig
from agent.body.geometry import lengths
from agent.motion.skeleton import ARM_M

MAX_SIZE_M = 20
MIN_BONE_M = 0.001

Metres = Annotated[float, msgspec.Meta(ge=-MAX_SIZE_M, le=MAX_SIZE_M)]
Point = tuple[Metres, Metres, Metres]
Degrees = tuple[Annotated[float, msgspec.Meta(ge=-180, le=0)], Annotated[float, msgspec.Meta(gt=0, le=180)]]


class Limits(msgspec.Struct, frozen=True):
    """The lowest and highest angles in degrees. The defaults are at the generous end of a healthy adult's range."""

    forearm_twist: Degrees = (-90, 90)  # supination, pronation
    wrist_deviation: Degrees = (-40, 30)  # ulnar, radial
    wrist_flexion: Degrees = (-75, 80)  # extension, flexion
    shoulder_rotation: Degrees = (-90, 90)  # inward, outward
    shoulder_extension: Degrees = (-90, 50)  # the upper arm's angle behind the frontal plane
    shoulder_adduction: Degrees = (-90, 45)  # its angle across the sagittal plane
    elbow_flexion: Degrees = (0, 150)


class Section(msgspec.Struct, frozen=True):
    """A level cut through the trunk: a rectangle with fully rounded corners."""

    height: Metres
    half_width: Metres
    half_depth: Metres
    forward: Metres = 0.0  # of its centre


class Body(msgspec.Struct, frozen=True, kw_only=True, dict=True):
    joints: dict[str, Point]  # every joint of the rig, in the T-pose
    trunk: Annotated[tuple[Section, ...], msgspec.Meta(min_length=1, max_length=64)]  # from the lowest to the top
    head_centre: Point
    head_radius: Metres
    finger_radius: Metres
    limits: Limits = Limits()
    missing: frozenset[str] = frozenset()  # the optional bones that it lacks
    scale: float = 1.0  # its own metres for each metre of gesture space
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)  # the point between its shoulders, in its own metres

    def __post_init__(self) -> None:
        if absent := [name for name in rig.NAMES if name not in self.joints]:
            raise ValueError(f"it has no joint `{absent[0]}`")
        for side in rig.SIDES:
            for i in range(rig.ARMS[side].start + 1, rig.ARMS[side].stop):
                if not lengths(self.offsets[i]) >= MIN_BONE_M:
                    raise ValueError(f"its `{rig.NAMES[i]}` lies on its `{rig.NAMES[rig.PARENTS[i]]}`")

    @cached_property
    def offsets(self) -> Array:
        """Each joint's offset from its parent, and the hips' from the origin, as (joints, 3)."""
        places = np.array([self.joints[name] for name in rig.NAMES], np.float64)
        return np.vstack([places[0], places[1:] - places[rig.PARENTS[1:]]])

    @cached_property
    def own_offsets(self) -> Array:
        """The offsets in the body's own metres, with the hips measured from the floor."""
        offsets = self.offsets * self.scale
        offsets[0] += self.origin
        return offsets

    @property
    def hand_m(self) -> float:
        """The length from the wrist to the tip of the middle finger."""
        return round(self.joints["leftMiddleEnd"][0] - self.joints["leftHand"][0], 6)

    @property
    def index_aside_m(self) -> float:
        """How far the index finger lies from the hand's axis, towards the thumb."""
        return self.joints["leftIndexProximal"][2] - self.joints["leftHand"][2]

    def clearance(self, points: Array) -> Array:
        """Returns each point's distance from the surface of the trunk and head, which is negative inside."""
        x, y, z = points[..., 0], points[..., 1], points[..., 2]
        heights, *columns = self._sections
        half_width, half_depth, forward = (np.interp(y, heights, column) for column in columns)
        rounding = np.minimum(half_width, half_depth)
        aside = np.maximum(np.abs(x) - half_width + rounding, 0)
        ahead = np.maximum(np.abs(z - forward) - half_depth + rounding, 0)
        above = np.maximum(y - heights[-1] + rounding, 0)
        trunk = np.sqrt(aside**2 + above**2 + ahead**2) - rounding
        nearest: Array = np.minimum(trunk, lengths(points - self.head_centre) - self.head_radius)
        return nearest

    @cached_property
    def _sections(self) -> Array:
        return np.array([msgspec.structs.astuple(section) for section in self.trunk], np.float64).T


def _standard_joints() -> dict[str, Point]:
    trunk = {"hips": -0.48, "spine": -0.38, "chest": -0.22, "upperChest": -0.22, "neck": 0.05, "head": 0.15}
    joints: dict[str, Point] = {name: (0, height, 0) for name, height in (trunk | {"headEnd": 0.34}).items()}
    wrist = np.array([0.18 + ARM_M, 0, 0])
    limbs: dict[str, ArrayLike] = {
        "Shoulder": (0.03, 0, 0),
        "UpperArm": (0.18, 0, 0),
        "LowerArm": (0.47, 0, 0),
        "Hand": wrist,
    }
    limbs |= {"UpperLeg": (0.085, -0.53, 0), "LowerLeg": (0.085, -0.95, 0), "Foot": (0.085, -1.36, 0)}
    limbs |= {"FootEnd": (0.085, -1.43, 0.15)}
    # Each finger's knuckle, its direction, and the lengths of its three bones.
    fingers = {
        "Thumb": ((0.02, -0.008, 0.02), (0.7071, 0, 0.7071), (0.043, 0.032, 0.026)),
        "Index": ((0.088, 0, 0.029), (1, 0, 0), (0.04, 0.025, 0.021)),
        "Middle": ((0.09, 0, 0.009), (1, 0, 0), (0.043, 0.026, 0.021)),
        "Ring": ((0.086, 0, -0.011), (1, 0, 0), (0.04, 0.025, 0.02)),
        "Little": ((0.079, 0, -0.03), (1, 0, 0), (0.032, 0.02, 0.018)),
    }
    for side in rig.SIDES:
        places = {side + name: place for name, place in limbs.items()}
        for finger, (knuckle, direction, bones) in fingers.items():
            along = wrist + knuckle + np.outer(np.cumsum([0, *bones]), direction)
            places |= dict(zip(rig.finger_joints(side, finger), along, strict=True))
        joints |= {name: tuple(rig.as_left(side, place).tolist()) for name, place in places.items()}
    return joints


# The body that gestures are planned for, and that the page's own figure has. It is 1.77 m tall.
STANDARD = Body(
    joints=_standard_joints(),
    trunk=(Section(0.05, 0.15, 0.105),),
    head_centre=(0.0, 0.23, 0.02),
    head_radius=0.11,
    finger_radius=0.012,
    origin=(0.0, 1.43, 0.0),
)
