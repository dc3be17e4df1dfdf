"""Named points, from any file, as skeleton rows."""

import itertools
import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.errors import UserError
from agent.jit import kernel
from agent.motion.files.opening import MIRRORED, FileMotion, Opening, t_pose_warning
from agent.motion.kinematics import aimed, rotate
from agent.motion.layouts import Layout
from agent.motion.rigs import space
from agent.motion.rigs.calibration import Calibration
from agent.motion.rigs.head import UNKNOWN
from agent.motion.rigs.mapping import Anatomy, Choices
from agent.motion.rigs.markers import LEG, SIDES, Parts, find_groups, find_parts
from agent.motion.rigs.rig import Pose
from agent.motion.skeleton import HEAD, HIPS, JOINTS, LEFT_SHOULDER, RIGHT_SHOULDER, TIME, positions, to_rows
from agent.motion.vectors import dot

MAX_POINTS = 2000
MAX_PEOPLE = 128
BODY_POINTS = 15  # fewer under one prefix are taken for a prop
SAMPLED_POSES = 50  # from the whole take, to decide its unit, up axis and handedness
SURE_OF_MIRROR = 0.6  # the median of `space.facing`, which one odd pose does not move
POSSIBLE_ARM_M = (0.25, 1.0)
UNIT_NAMES = {
    **dict.fromkeys(("m", "meter", "meters", "metre", "metres"), "metres"),
    **dict.fromkeys(("cm", "centimeters", "centimetres"), "centimetres"),
    **dict.fromkeys(("mm", "millimeters", "millimetres"), "millimetres"),
    **dict.fromkeys(("in", "inch", "inches"), "inches"),
}


@dataclass(kw_only=True)
class Points:
    """N points in T frames, in the file's own axes and unit."""

    names: list[str]
    t: Array  # (T,)
    places: Array  # (T, N, 3); see `is_seen` for the gaps
    unit: str | None = None  # a key of space.UNITS, where the file says
    layout: Layout | None = None  # of the camera tracker that they come from
    rotations: dict[int, Array] = field(default_factory=dict)  # (T, 4) of the points that are bones
    warnings: tuple[str, ...] = ()


def check_points(count: int) -> None:
    if count > MAX_POINTS:
        raise UserError(f"over the limit of {MAX_POINTS} points: export the labelled markers alone")


def to_motions(points: Points, subject: str, choices: Choices, up: str | None) -> list[FileMotion]:
    """Returns a motion for each person. If there are several, each is named by the prefix of their points."""
    check_points(len(points.names))
    # A layout's joints come from the same points as they do live, however seldom those are seen.
    shares = [1.0] * len(points.names) if points.layout else is_seen(points.places).mean(axis=0).tolist()
    people = {}
    refusals = []
    for prefix, group in sorted(find_groups(points.names).items(), key=lambda item: -len(item[1]))[:MAX_PEOPLE]:
        try:
            parts = find_parts(prefix, group, shares, choices)
            people[prefix] = _person(points, parts, prefix.strip(":_.- ")[:100] or subject, up)
        except UserError as error:
            refusals.append((prefix, len(group), error))
    if not people:
        raise refusals[0][2] if refusals else UserError("it has no points: export the markers' trajectories")
    motions = [people[prefix] for prefix in sorted(people)]
    if len(motions) == 1:
        motions[0].subject = subject
    motions[0].warnings += points.warnings + tuple(
        f"left out the points of `{name}`: {error}" for name, count, error in refusals if name and count >= BODY_POINTS
    )
    return motions


def _without_t_pose(motion: FileMotion) -> FileMotion:
    """Moves an opening T-pose, in which people stand so that their markers get labelled, to `opening`."""
    joints, t = positions(motion.rows), motion.rows[:, TIME]
    whole = np.flatnonzero(np.isfinite(joints[:, LEFT_SHOULDER:]).all(axis=(1, 2)))
    if len(whole) < 2:
        return motion
    opening = Opening(Anatomy(tuple(range(len(JOINTS)))), max(float(np.median(np.diff(t))), 1e-4))
    first = next((i for i in whole.tolist() if opening.is_over(Pose(joints[i].tolist(), ()), False)), whole[0])
    if first == whole[0]:
        return motion
    warnings = (*motion.warnings, t_pose_warning(first))
    return replace(motion, opening=motion.rows[:first], rows=motion.rows[first:], warnings=warnings)


def is_seen(places: Array) -> NDArray[np.bool_]:
    """Says which points are no gap. Exporters mark one by NaN, or by one number for x, y and z, such as 0."""
    x, y, z = np.moveaxis(places, -1, 0)
    seen: NDArray[np.bool_] = np.isfinite(x + y + z) & ((x != y) | (y != z))
    return seen


def _mean(places: Array, chosen: tuple[int, ...]) -> Array:
    """Returns the (T, 3) mean of the chosen points, with NaN where one of them is missing."""
    if not chosen:
        return np.full((len(places), 3), np.nan)
    each = [places[:, point] for point in chosen]
    mean: Array = np.mean(each, axis=0)
    mean[~np.all([is_seen(own) for own in each], axis=0)] = np.nan
    return mean


def _person(points: Points, parts: Parts, subject: str, up: str | None) -> FileMotion:
    joints = np.stack([_mean(points.places, parts.get(joint, ())) for joint in JOINTS], axis=1)
    if "hips" in parts and not points.places[:, parts["hips"]].any():
        joints[:, HIPS] = 0  # the origin moves with the hips, so their zeros are no gap
    body, poses = _sample(points, parts, joints)
    arm = float(np.median([space.arm_length(body, pose) for pose in poses]))
    warnings = []
    unit, scale = _find_unit(points, arm)
    if points.unit not in (None, unit):
        warnings.append(f"the file says {points.unit}, but an arm is {arm:.3g} long: took the unit from the arm")
    usual_trunk = np.median([space.trunk(body, pose) for pose in poses], axis=0)
    found_up = space.find_up(body, max(poses, key=lambda pose: dot(space.trunk(body, pose), usual_trunk)), scale)
    _check_depth(np.array(poses)[:, : len(JOINTS)], arm, found_up, from_camera=not points.unit)
    mirrored = bool(np.median([space.facing(body, pose) for pose in poses]) < -SURE_OF_MIRROR)
    if mirrored:
        warnings.append(MIRRORED)
    up = up or found_up
    matrix = space.to_canonical(up, scale, mirrored)
    joints = joints @ matrix.T
    calibration = Calibration(
        names=tuple(" + ".join(points.names[i] for i in dict.fromkeys(parts.get(j, ()))) or None for j in JOINTS),
        unit=unit,
        up=up,
        mirrored=mirrored,
        joints=np.arange(len(JOINTS)),
        matrix=matrix,
        head_axes=np.array(UNKNOWN),
    )
    rows = to_rows(points.t, joints, _head_rotation(points, parts, calibration, joints))
    return _without_t_pose(FileMotion(subject, rows, tuple(warnings), calibration=calibration, opening=rows[:0]))


def _find_unit(points: Points, arm: float) -> tuple[str | None, float]:
    """Returns the file's unit or the tracker's, and its metres, unless an arm would then be impossible."""
    live = points.layout and points.layout.scales and points.layout.scales[0]
    for name, metres in space.UNITS.items():
        is_stated = name == points.unit if points.unit else metres == live
        if is_stated and POSSIBLE_ARM_M[0] <= arm * metres <= POSSIBLE_ARM_M[1]:
            return name, metres
    return space.find_unit(arm)


def _sample(points: Points, parts: Parts, joints: Array) -> tuple[Anatomy, list[space.Places]]:
    """Returns poses from all over the take, of the joints and then the legs, with the Anatomy that indexes them."""
    arms = np.isfinite(joints[:, LEFT_SHOULDER:, 0])
    usable = np.flatnonzero(arms[:, 0] & arms[:, RIGHT_SHOULDER - LEFT_SHOULDER])
    if not len(usable):
        raise UserError("no frame shows both shoulders: label the markers, or name others with --mapping")
    usable = usable[arms[usable].sum(axis=1) == arms[usable].sum(axis=1).max()]
    sample = usable[:: math.ceil(len(usable) / SAMPLED_POSES)]
    legs = [parts.get(f"{side}_{part}", ()) for side, part in itertools.product(SIDES, LEG)]
    places = np.concatenate([joints[sample], np.stack([_mean(points.places[sample], leg) for leg in legs], 1)], 1)
    first = len(JOINTS)
    indices = tuple((i, i + 1, i + 2, i + 3) for i in (first, first + len(LEG)))
    has_legs = all(f"{side}_{part}" in parts for side in SIDES for part in LEG[:3])
    return Anatomy(tuple(range(len(JOINTS))), indices if has_legs else ()), places.tolist()


def _check_depth(joints: Array, arm: float, up: str, from_camera: bool) -> None:
    """Refuses positions in a picture, which would be read as some other movement."""
    arms = joints[:, LEFT_SHOULDER:].reshape(-1, 3)
    arms = arms[np.isfinite(arms[:, 0])]
    if np.ptp(arms, axis=0).min() < 0.01 * arm and np.ptp(joints[:, LEFT_SHOULDER], axis=0).max() > 0:
        raise UserError("the points are flat, as in a picture, so their depth is missing: export 3-D positions")
    x, y, z = np.median(joints[:, [LEFT_SHOULDER, RIGHT_SHOULDER]].reshape(-1, 3), axis=0)
    # A picture's origin is its top left. In a camera's own space, whatever is in view is farther ahead than below.
    if from_camera and up == "-Y" and min(x, y) > 0.1 * arm and z < y:
        raise UserError("the points are places in a picture: save MediaPipe's pose_world_landmarks instead")


def _head_rotation(points: Points, parts: Parts, calibration: Calibration, joints: Array) -> Array | None:
    """Returns (T, 4) rotations, from the head's own bone or from points around the head."""
    head = parts.get("head", ())
    if len(head) == 1 and head[0] in points.rotations and calibration.up == "+Y":
        left, up = (rotate(points.rotations[head[0]], axis) @ calibration.matrix.T for axis in space.AXES["+Y"][:2])
    elif {"left_head_side", "right_head_side", "face"} <= parts.keys():
        left_side, right_side, face, eyes = (
            _mean(points.places, parts.get(part, ())) @ calibration.matrix.T
            for part in ("left_head_side", "right_head_side", "face", "eyes")
        )
        # On an upright head, a point between the nose and the eyes is level with the ears.
        front = face + (points.layout or Layout).eye_share * np.nan_to_num(eyes - face)
        left = left_side - right_side
        up = np.cross(front - (left_side + right_side) / 2, left)
    else:
        return None
    # The head's left is mostly towards the left shoulder, and its top upwards, unless it has other axes than we think.
    shoulders = joints[:, LEFT_SHOULDER] - joints[:, RIGHT_SHOULDER]
    neck = joints[:, HEAD] - (joints[:, LEFT_SHOULDER] + joints[:, RIGHT_SHOULDER]) / 2
    for axis, direction in ((left, shoulders), (up, neck)):
        agreement = (axis * direction).sum(axis=1)
        if np.count_nonzero(agreement > 0) <= np.count_nonzero(agreement <= 0):
            return None
    return _aim(left, up)


@kernel
def _aim(left: Array, up: Array) -> Array:
    """Returns (T, 4) rotations from their axes, with NaN where those are unknown."""
    rotations = np.full((len(left), 4), np.nan)
    for i in range(len(left)):
        if dot(up[i], up[i]) > 0:
            rotation = aimed((left[i, 0], left[i, 1], left[i, 2]), (up[i, 0], up[i, 1], up[i, 2]))
            for part in range(4):
                rotations[i, part] = rotation[part]
    return rotations
