"""From a rig's own axes, units and rest pose to the canonical skeleton's."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.jit import kernel
from agent.motion.kinematics import Indices, Vector, aimed, conjugate, cross, dot, middle, minus, turned, unit
from agent.motion.rigs.mapping import HOW_TO_MAP, Body
from agent.motion.rigs.rig import Pose, Rig
from agent.motion.skeleton import (
    ARM_M,
    HEAD,
    HIPS,
    JOINTS,
    LEFT_SHOULDER,
    LEFT_WRIST,
    POSITIONS,
    RIGHT_SHOULDER,
    RIGHT_WRIST,
    ROTATION,
    ROW,
    TIME,
    Motion,
)

UNITS = {"metres": 1, "decimetres": 0.1, "inches": 0.0254, "centimetres": 0.01, "millimetres": 0.001}
HUMAN_ARM_M = (0.42, 0.7)
# For each up axis, the source's directions that become X, Y and Z.
AXES: dict[str, tuple[Vector, Vector, Vector]] = {
    "+Y": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "+Z": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "-Y": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "-Z": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "+X": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    "-X": ((0, 1, 0), (-1, 0, 0), (0, 0, 1)),
}
SURE_OF_SIDES = 1.0  # of `facing`: one flat foot, or one knee bent by 30 degrees
SURE_OF_MIRROR = 2.0
HeadAxes = tuple[Vector, Vector]  # the head's left and up, in the head joint's own axes
_USUAL_UP = {"+Y": 0.1, "+Z": 0, "-Y": 0}  # the last is a camera's; hardly any world has another axis up
_UNKNOWN = ((math.nan,) * 3,) * 2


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
        """Skeleton rows from (T,) times and the rig's world positions (T, J, 3) and rotations (T, J, 4)."""
        return _rows(t, places, turns, self.joints, self.matrix, self.head_axes)


@dataclass(slots=True, kw_only=True)
class RigMotion(Motion):
    """Motion that came from a rig, with how the rig was read."""

    calibration: Calibration


def calibrate(
    rig: Rig,
    body: Body,
    poses: Iterable[Pose],
    *,
    t_pose: Pose | None = None,
    up: str | None = None,
    mirrored: bool | None = None,
    usual_heads: Mapping[str, HeadAxes] | None = None,
) -> Calibration:
    """Decides from the first of `poses`. Later ones are read only until they tell the sides of a nameless rig.

    A protocol may fix `up` and `mirrored`, and have head axes that are usual with an up axis.
    """
    later = iter(poses)
    pose = next(later)
    if not body.sided:
        opening = itertools.chain([t_pose] if t_pose else [], [pose], later)
        votes = (facing(body, each.places) for each in opening)
        vote = next((vote for vote in votes if abs(vote) >= SURE_OF_SIDES), 0)
        if not vote:
            either = " or ".join(repr(rig.names[body.joints[slot]]) for slot in (LEFT_SHOULDER, RIGHT_SHOULDER))
            raise UserError(f"left_shoulder could be {either}: say which {HOW_TO_MAP}")
        body, mirrored = body.swapped() if (vote < 0) != bool(mirrored) else body, bool(mirrored)
    if mirrored is None:
        mirrored = facing(body, pose.places) <= -SURE_OF_MIRROR
    arm = _arm_length(body, pose.places)
    name = next((name for name, metres in UNITS.items() if HUMAN_ARM_M[0] <= arm * metres <= HUMAN_ARM_M[1]), None)
    scale = UNITS[name] if name else ARM_M / arm
    rest_up = _rest_up(rig, body, arm)
    up = up or _up(body, pose.places, scale, rest_up)
    matrix = np.array(AXES[up]) * [[-scale if mirrored else scale], [scale], [scale]]
    names = tuple(None if joint < 0 else rig.names[joint] or "End Site" for joint in body.joints)
    head_axes = np.array(_head_axes(rig, body, pose, t_pose, bool(rest_up), (usual_heads or {}).get(up)), np.float64)
    return Calibration(names, name, up, mirrored, np.array(body.joints, np.int64), matrix, head_axes)


def facing(body: Body, places: Sequence[Any]) -> float:
    """Positive where feet point and knees and elbows bend as they should with these sides; negative in a mirror."""
    left, trunk = _across(body, places), _trunk(body, places)
    votes = []
    for hip, knee, ankle, tip in body.legs:
        thigh, shin = unit(minus(places[knee], places[hip])), unit(minus(places[ankle], places[knee]))
        foot = unit(minus(places[tip], places[ankle]))
        votes += [2 * dot(cross(thigh, shin), left), 1.2 * dot(cross(foot, shin), left)]
    for start in (LEFT_SHOULDER, RIGHT_SHOULDER):
        shoulder, elbow, wrist = (places[joint] for joint in body.joints[start : start + 3])
        upper, lower = unit(minus(elbow, shoulder)), unit(minus(wrist, elbow))
        votes += [0.7 * dot(cross(lower, upper), left), 0.4 * dot(unit(minus(wrist, shoulder)), cross(left, trunk))]
    return float(sum(vote for vote in votes if math.isfinite(vote)))


def nearest_axis(direction: Vector) -> str:
    return max(AXES, key=lambda name: dot(AXES[name][1], direction))


def _across(body: Body, places: Any) -> Vector:
    return unit(minus(places[body.joints[LEFT_SHOULDER]], places[body.joints[RIGHT_SHOULDER]]))


def _trunk(body: Body, places: Any) -> Vector:
    """From the hips to between the shoulders; without hips, from there to the head."""
    chest = middle(places[body.joints[LEFT_SHOULDER]], places[body.joints[RIGHT_SHOULDER]])
    hips, head = body.joints[HIPS], body.joints[HEAD]
    below = middle(places[body.legs[0][0]], places[body.legs[-1][0]]) if body.legs else places[hips]
    if (hips >= 0 or body.legs) and math.isfinite(below[0]):
        return unit(minus(chest, below))
    return unit(minus(places[head], chest)) if head >= 0 and math.isfinite(places[head][0]) else (0, 0, 0)


def _arm_length(body: Body, places: Sequence[Any]) -> float:
    arms = [[places[joint] for joint in body.joints[start : start + 3]] for start in (LEFT_SHOULDER, RIGHT_SHOULDER)]
    lengths = [math.dist(shoulder, elbow) + math.dist(elbow, wrist) for shoulder, elbow, wrist in arms]
    lengths = [length for length in lengths if length > 0] or [1.5 * math.dist(arms[0][0], arms[1][0])]
    if not 1e-9 < (length := sum(lengths) / len(lengths)) < 1e9:
        raise UserError("the arms have no length: export or stream a solved skeleton with its bone offsets")
    return length


def _rest_up(rig: Rig, body: Body, arm: float) -> str | None:
    """The up axis of the zero pose, where that is a body. In many rigs every bone runs along one axis instead."""
    wanted = (*body.joints, *itertools.chain(*body.legs))
    places = {joint: rig.at_zero(joint) if joint >= 0 else (0, 0, 0) for joint in wanted}
    trunk = _trunk(body, places)
    wide = math.dist(places[body.joints[LEFT_SHOULDER]], places[body.joints[RIGHT_SHOULDER]]) > 0.35 * arm
    standing = all(dot(unit(minus(places[hip], places[ankle])), trunk) > 0.5 for hip, _, ankle, _ in body.legs)
    return nearest_axis(trunk) if wide and standing and abs(dot(_across(body, places), trunk)) < 0.3 else None


def _up(body: Body, places: Sequence[Any], scale: float, rest_up: str | None) -> str:
    """The body's length shows it, unless the person is lying: then the rest pose and the floor together outvote it."""
    trunk = _trunk(body, places)
    legs = [unit(minus(places[hip], places[ankle])) for hip, _, ankle, _ in body.legs]
    legs = [leg for leg in legs if math.isfinite(leg[0])] or [trunk]
    along = unit([1.5 * own + sum(leg[i] for leg in legs) / len(legs) for i, own in enumerate(trunk)])
    points = [places[joint] for joint in (*body.joints, *(leg[3] for leg in body.legs)) if joint >= 0]

    def score(name: str) -> float:
        heights = [dot(AXES[name][1], point) * scale for point in points]
        on_floor = -0.1 < min(heights) < 0.2 and heights[0] > 0.05
        return float(dot(AXES[name][1], along) + 0.6 * (name == rest_up) + 0.5 * on_floor + _USUAL_UP.get(name, -0.3))

    return max((name for name in AXES if name == rest_up or dot(AXES[name][1], along) > -0.3), key=score, default="+Y")


def _head_axes(
    rig: Rig, body: Body, pose: Pose, t_pose: Pose | None, rest_is_body: bool, usual: HeadAxes | None
) -> tuple[Any, Any]:
    """From the zero pose where that is square, else from an opening T-pose, else the usual ones if they can be so."""
    head, shown = body.joints[HEAD], t_pose or pose
    if head < 0:
        return _UNKNOWN
    back = conjugate(shown.turns[head])
    torso = turned(back, _across(body, shown.places)), turned(back, _trunk(body, shown.places))
    square = _square_axes(rig, body)
    if square and (rest_is_body or all(dot(a, b) > 0.5 for a, b in zip(square, torso, strict=True))):
        left, up = square
        wrists = unit(minus(shown.places[body.joints[LEFT_WRIST]], shown.places[body.joints[RIGHT_WRIST]]))
        if t_pose and dot(turned(back, wrists), torso[0]) > math.cos(math.radians(0.3)):
            left = torso[0]  # no person is so symmetric: the exporter made this pose, and it looks straight ahead
    elif t_pose:
        left, up = torso
    elif square and torso[0][0] > 0.8 < torso[1][1]:  # Rokoko Studio gives the head alone the world's axes
        left, up = AXES["+Y"][:2]
    else:
        return usual if usual and not any(dot(a, b) < 0.2 for a, b in zip(usual, torso, strict=True)) else _UNKNOWN
    # The bone to the crown turns with the rest pose, so it gives the same answer in all of them.
    tips = rig.children[head]
    crown = unit(rig.offsets[tips[0]]) if len(tips) == 1 and not rig.names[tips[0]] else up
    return left, crown if dot(crown, up) > math.cos(math.radians(35)) else up


def _square_axes(rig: Rig, body: Body) -> HeadAxes | None:
    """The chest's left and up in the zero pose, if they lie along axes. Bones may all run along one axis."""
    ways = [list(rig.ancestry(body.joints[slot]))[::-1] for slot in (LEFT_SHOULDER, RIGHT_SHOULDER)]
    chest = rig.common_ancestor(body.joints[HEAD], ways[0][-1])
    if chest < 0:
        return None
    gaps = [minus(rig.at_zero(a), rig.at_zero(b)) for a, b in zip(*ways, strict=False) if a != b]
    gap = next((unit(gap) for gap in gaps if math.hypot(*gap) > 0.01 * rig.reach[ways[0][-1]]), (0, 0, 0))
    spine = minus(rig.at_zero(body.joints[HEAD]), rig.at_zero(max(rig.parents[chest], 0)))
    left, up = AXES[nearest_axis(gap)][1], AXES[nearest_axis(spine)][1]
    return (left, up) if dot(gap, left) > math.cos(math.radians(6)) and not dot(left, up) else None


@kernel
def _rows(t: Array, places: Array, turns: Array, joints: Indices, matrix: Array, head_axes: Array) -> Array:
    rows = np.empty((len(t), ROW))
    x, y, z = matrix[0], matrix[1], matrix[2]
    for i in range(len(t)):
        rows[i, TIME] = t[i]
        for slot in range(len(JOINTS)):
            j, at = joints[slot], POSITIONS + 3 * slot
            v = (places[i, j, 0], places[i, j, 1], places[i, j, 2]) if j >= 0 else (np.nan, np.nan, np.nan)
            rows[i, at], rows[i, at + 1], rows[i, at + 2] = dot(x, v), dot(y, v), dot(z, v)
        j = joints[HEAD]
        q = (turns[i, j, 0], turns[i, j, 1], turns[i, j, 2], turns[i, j, 3])
        a = turned(q, (head_axes[0, 0], head_axes[0, 1], head_axes[0, 2]))
        b = turned(q, (head_axes[1, 0], head_axes[1, 1], head_axes[1, 2]))
        q = aimed((dot(x, a), dot(y, a), dot(z, a)), (dot(x, b), dot(y, b), dot(z, b)))
        rows[i, ROTATION], rows[i, ROTATION + 1], rows[i, ROTATION + 2], rows[i, ROTATION + 3] = q
    return rows
