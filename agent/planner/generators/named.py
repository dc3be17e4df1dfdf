"""Emblems, actions, metaphors and paths: gestures whose form is in the repertoire."""

import msgspec

from agent.messages.gestures import Expressivity, Features, Vector, Why
from agent.planner.generators.repertoire import Variant
from agent.planner.movement import Hands, Movement, Pose
from agent.planner.vectors import rounded

LIFT_M = 0.12  # a larger gesture is also higher, by this much for each unit of extent
WIDEN = 0.5  # and further from the middle, by this part of the change in its size
CENTRE_M = 0.14  # hands that are nearer the middle than this may be meeting, and stay where they are
IN_PLACE = (0.0, 0.0, 0.0)


def generate(variant: Variant, expressivity: Expressivity, shift: Vector = IN_PLACE) -> Movement:
    """`shift` moves each hand outward, up and away."""
    form = variant.gesture
    gesture = msgspec.structs.replace(
        form,
        movement_direction=list(form.movement_direction or ()),
        expressivity=expressivity,
        referent=Features(name=form.name) if form.kind == "iconic" else None,
        why=Why({}, {}, [], {}),
    )
    unchanged = variant.fixed or (expressivity.extent == 1 and shift == IN_PLACE)
    return Movement(
        gesture, variant.hands if unchanged else _resized(variant.hands, expressivity.extent, shift), variant.seconds
    )


def _resized(hands: Hands, extent: float, shift: Vector) -> Hands:
    """Each path grows from its innermost pose, so that hands which meet still meet."""
    resized = {}
    for side, poses in hands.items():
        outward = 1 if side == "left" else -1
        x0, y0, z0 = min([pose.position for pose in poses], key=lambda position: outward * position[0])
        x1 = x0 + outward * (shift[0] + WIDEN * (extent - 1) * max(outward * x0 - CENTRE_M, 0))
        y1, z1 = y0 + shift[1] + LIFT_M * (extent - 1), z0 + shift[2]
        depth = min(extent, 1)  # an arm has no reach to spare
        resized[side] = [
            Pose(rounded((x1 + (x - x0) * extent, y1 + (y - y0) * extent, z1 + (z - z0) * depth)), palm, fingers, shape)
            for (x, y, z), palm, fingers, shape in poses
        ]
    return resized
