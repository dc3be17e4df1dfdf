"""Which way the head faces in its joint's own axes, which every rig chooses differently."""

import math

from agent.motion.kinematics import conjugate, turned
from agent.motion.rigs.mapping import Anatomy
from agent.motion.rigs.rig import Pose, Rig
from agent.motion.rigs.space import AXES, across, nearest_axis, trunk
from agent.motion.skeleton import HEAD, LEFT_SHOULDER, LEFT_WRIST, RIGHT_SHOULDER, RIGHT_WRIST
from agent.motion.vectors import Vector, dot, minus, unit

HeadAxes = tuple[Vector, Vector]  # the head's left and up

UNKNOWN: HeadAxes = ((math.nan,) * 3,) * 2
_WORLD: HeadAxes = ((1, 0, 0), (0, 1, 0))
MAX_TURN_DEG = 60  # of the head from the torso, in the first pose
NEAR_WORLD_DEG = 37  # between the torso and the world's axes, as the head sees them
CROWN_DEG = 35  # between the head's up and a bone that leads to its crown
SQUARE_DEG = 6  # between a zero pose's shoulders and an axis
SYMMETRIC_DEG = 0.3  # no person's arms are so alike


def find_head_axes(
    rig: Rig, body: Anatomy, pose: Pose, t_pose: Pose | None, rest_is_body: bool, usual: HeadAxes | None
) -> HeadAxes:
    """Takes the axes from a square zero pose, or else from an opening T-pose, or else takes `usual` if it fits."""
    head, shown = body.joints[HEAD], t_pose or pose
    if head < 0:
        return UNKNOWN
    to_head = conjugate(shown.turns[head])
    torso = turned(to_head, across(body, shown.places)), turned(to_head, trunk(body, shown.places))
    square = _square_axes(rig, body)
    if square and (rest_is_body or _both_within(square, torso, MAX_TURN_DEG)):
        left, up = square
        wrists = unit(minus(shown.places[body.joints[LEFT_WRIST]], shown.places[body.joints[RIGHT_WRIST]]))
        if t_pose and _within(turned(to_head, wrists), torso[0], SYMMETRIC_DEG):
            left = torso[0]  # the exporter made this pose, and it looks straight ahead
    elif t_pose:
        left, up = torso
    elif square and _both_within(_WORLD, torso, NEAR_WORLD_DEG):  # Rokoko Studio gives the head alone the world's axes
        left, up = _WORLD
    else:
        contradicted = usual is None or any(dot(own, seen) < 0.2 for own, seen in zip(usual, torso, strict=True))
        return usual if usual and not contradicted else UNKNOWN
    # The bone to the crown turns with the rest pose, so it gives the same answer in all of them.
    tips = rig.children[head]
    crown = unit(rig.offsets[tips[0]]) if len(tips) == 1 and not rig.names[tips[0]] else up
    return left, crown if _within(crown, up, CROWN_DEG) else up


def _square_axes(rig: Rig, body: Anatomy) -> HeadAxes | None:
    """Returns the chest's left and up in the zero pose, if they lie along axes. Bones may all run along one axis."""
    to_left, to_right = (list(rig.ancestry(body.joints[slot]))[::-1] for slot in (LEFT_SHOULDER, RIGHT_SHOULDER))
    chest = rig.common_ancestor(body.joints[HEAD], to_left[-1])
    if chest < 0:
        return None
    gaps = [minus(rig.zero_pose[a], rig.zero_pose[b]) for a, b in zip(to_left, to_right, strict=False) if a != b]
    gap = next((unit(gap) for gap in gaps if math.hypot(*gap) > 0.01 * rig.reach[to_left[-1]]), (0, 0, 0))
    spine = minus(rig.zero_pose[body.joints[HEAD]], rig.zero_pose[max(rig.parents[chest], 0)])
    left, up = AXES[nearest_axis(gap)][1], AXES[nearest_axis(spine)][1]
    return (left, up) if _within(gap, left, SQUARE_DEG) and dot(left, up) == 0 else None


def _within(a: Vector, b: Vector, degrees: float) -> bool:
    return bool(dot(a, b) > math.cos(math.radians(degrees)))


def _both_within(a: HeadAxes, b: HeadAxes, degrees: float) -> bool:
    return _within(a[0], b[0], degrees) and _within(a[1], b[1], degrees)
