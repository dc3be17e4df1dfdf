"""From a rig's own axes, units and rest pose to the canonical skeleton's."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.jit import kernel
from agent.motion.kinematics import Indices, aimed, formula, turned
from agent.motion.rigs.head import HeadAxes, find_head_axes
from agent.motion.rigs.mapping import HOW_TO_MAP, Anatomy
from agent.motion.rigs.rig import Pose, Rig
from agent.motion.rigs.space import across, arm_length, facing, find_unit, find_up, nearest_axis, to_canonical, trunk
from agent.motion.skeleton import HEAD, JOINTS, LEFT_SHOULDER, POSITIONS, RIGHT_SHOULDER, ROTATION, ROW, TIME, Motion
from agent.motion.vectors import Vector, dot, minus, unit

SURE_OF_SIDES = 1.0  # of `facing`: one flat foot, or one knee bent by 30 degrees
SURE_OF_MIRROR = 2.0


@dataclass(frozen=True)
class Calibration:
    names: tuple[str | None, ...]  # the rig's name for each of JOINTS
    unit: str | None  # None: no usual unit, so the arm is taken as ARM_M long
    up: str
    mirrored: bool
    joints: Indices  # into the rig
    matrix: Array  # (3, 3): the source's world to ours
    head_axes: Array  # (2, 3) HeadAxes; NaN where unknown

    @property
    def knows_head(self) -> bool:
        return not math.isnan(self.head_axes[0, 0])

    def rows(self, t: Array, places: Array, turns: Array) -> Array:
        """Makes skeleton rows from (T,) times and the rig's world positions (T, J, 3) and rotations (T, J, 4)."""
        rows = np.empty((len(t), ROW))
        _fill_rows(rows, t, places, turns, self.joints, self.matrix, self.head_axes)
        return rows


@dataclass(slots=True, kw_only=True)
class RigMotion(Motion):
    """Motion that came from a rig or a set of markers, with how it was read."""

    calibration: Calibration


def calibrate(
    rig: Rig,
    body: Anatomy,
    poses: Iterable[Pose],
    *,
    t_pose: Pose | None = None,
    up: str | None = None,
    mirrored: bool | None = None,
    usual_heads: Mapping[str, HeadAxes] | None = None,
) -> Calibration:
    """Decides from the first of `poses`. Later ones are read only where that leaves the sides or the up axis open.

    A protocol may fix `up` and `mirrored`, and have head axes that are usual with an up axis.
    """
    later = iter(poses)
    pose = next(later)
    if not body.sided:
        mirrored = bool(mirrored)
        body = _with_sides(rig, body, itertools.chain([t_pose] if t_pose else [], [pose], later), mirrored)
    elif mirrored is None:
        mirrored = facing(body, pose.places) <= -SURE_OF_MIRROR
    arm = arm_length(body, pose.places)
    unit_name, scale = find_unit(arm)
    rest_up = _rest_up(rig, body, arm)
    up = up or find_up(body, pose.places, scale, rest_up, (each.places for each in later))
    return Calibration(
        names=tuple(None if joint < 0 else rig.names[joint] or "End Site" for joint in body.joints),
        unit=unit_name,
        up=up,
        mirrored=mirrored,
        joints=np.array(body.joints, np.int64),
        matrix=to_canonical(up, scale, mirrored),
        head_axes=np.array(find_head_axes(rig, body, pose, t_pose, bool(rest_up), (usual_heads or {}).get(up)), float),
    )


def _with_sides(rig: Rig, body: Anatomy, poses: Iterable[Pose], mirrored: bool) -> Anatomy:
    """Tells left from right by the first pose that clearly faces one way, for a rig whose names give no sides."""
    for pose in poses:
        vote = facing(body, pose.places)
        if abs(vote) >= SURE_OF_SIDES:
            faces_backwards = vote < 0
            return body if faces_backwards == mirrored else body.swapped()
    either = " or ".join(repr(rig.names[body.joints[slot]]) for slot in (LEFT_SHOULDER, RIGHT_SHOULDER))
    raise UserError(f"left_shoulder could be {either}: say which {HOW_TO_MAP}")


def _rest_up(rig: Rig, body: Anatomy, arm: float) -> str | None:
    """Returns the zero pose's up axis, if that pose is a body. In many rigs every bone runs along one axis instead."""
    places = rig.zero_pose
    spine = trunk(body, places)
    wide = math.dist(places[body.joints[LEFT_SHOULDER]], places[body.joints[RIGHT_SHOULDER]]) > 0.35 * arm
    standing = all(dot(unit(minus(places[hip], places[ankle])), spine) > 0.5 for hip, _, ankle, _ in body.legs)
    level = abs(dot(across(body, places), spine)) < 0.3
    return nearest_axis(spine) if wide and standing and level else None


@formula
def _vector(values: Array) -> Vector:
    return values[0], values[1], values[2]


@kernel
def _fill_rows(
    rows: Array, t: Array, places: Array, turns: Array, joints: Indices, matrix: Array, head_axes: Array
) -> None:
    """Fills `rows`. Vectors are tuples throughout, so that each formula is compiled for one type."""
    x, y, z = _vector(matrix[0]), _vector(matrix[1]), _vector(matrix[2])
    head = joints[HEAD]
    for i in range(len(t)):
        rows[i, TIME] = t[i]
        for slot in range(len(JOINTS)):
            place = _vector(places[i, joints[slot]]) if joints[slot] >= 0 else (np.nan, np.nan, np.nan)
            at = POSITIONS + 3 * slot
            rows[i, at], rows[i, at + 1], rows[i, at + 2] = dot(x, place), dot(y, place), dot(z, place)
        turn = (turns[i, head, 0], turns[i, head, 1], turns[i, head, 2], turns[i, head, 3])
        left, up = turned(turn, _vector(head_axes[0])), turned(turn, _vector(head_axes[1]))
        rotation = aimed((dot(x, left), dot(y, left), dot(z, left)), (dot(x, up), dot(y, up), dot(z, up)))
        for part in range(4):
            rows[i, ROTATION + part] = rotation[part]
