"""Emblems, actions, metaphors and paths: gestures whose form is in the repertoire."""

from random import Random

import msgspec

from agent.messages.gestures import Expressivity, Features, Vector, Why
from agent.motion.vectors import rounded
from agent.planner.generators.repertoire import Named, Variant
from agent.planner.manner import Manner, scaled
from agent.planner.movement import OPPOSITE, HandPose, Hands, Movement

LIFT_M = 0.12  # a larger gesture is also higher, by this much for each unit of extent
WIDEN = 0.5  # and further from the middle, by this part of the change in its size
MEETING_M = 0.11  # wrists that come nearer the middle than this bring the hands together
CENTRE_M = 0.14  # hands that are nearer the middle than this may be meeting, and stay where they are
SIZES = 0.9, 1.15  # the range of factors on the size of a metaphoric gesture
LESSER_HAND = 0.7, 0.9  # the range of factors on the path of the hand that does not lead
DRIFT_M = 0.02  # how far a gesture may lie above or below its own place
OTHER_HAND = 0.4  # the probability that the hand which the speaker does not prefer takes a turn


def generate(named: Named, manner: Manner, pick: Random, hand: str | None = None) -> Movement:
    """The gesture, in a place that varies a little. A metaphoric one also varies in its size and its hands."""
    hand = hand or manner.habits.hand
    is_metaphoric = named[hand].gesture.kind == "metaphoric"
    if is_metaphoric and pick.random() < OTHER_HAND:
        hand = OPPOSITE[hand]
    variant = named["both" if "both" in named and pick.random() < manner.habits.both else hand]
    shift = 0.0, pick.uniform(-DRIFT_M, DRIFT_M), 0.0
    if not is_metaphoric:
        return place(variant, manner.expressivity, shift)
    return uneven(place(variant, scaled(manner.expressivity, pick.uniform(*SIZES)), shift), hand, pick)


def uneven(movement: Movement, leading: str, pick: Random) -> Movement:
    """Of two hands that start apart, the one that does not lead goes less far."""
    lesser = OPPOSITE[leading]
    if len(movement.hands) < 2 or min(abs(pose.position[0]) for pose in movement.hands[lesser]) < MEETING_M:
        return movement
    share, (x0, y0, z0) = pick.uniform(*LESSER_HAND), movement.hands[lesser][0].position
    path = []
    for pose in movement.hands[lesser]:
        x, y, z = pose.position
        position = rounded((x0 + share * (x - x0), y0 + share * (y - y0), z0 + share * (z - z0)))
        path.append(HandPose(position, pose.palm, pose.fingers, pose.handshape))
    return Movement(movement.gesture, movement.hands | {lesser: path}, movement.seconds)


def place(variant: Variant, expressivity: Expressivity, shift: Vector) -> Movement:
    """`shift` moves each hand outward, up and away."""
    form = variant.gesture
    gesture = msgspec.structs.replace(
        form,
        movement_direction=list(form.movement_direction or ()),
        expressivity=expressivity,
        referent=Features(name=form.name) if form.kind == "iconic" else None,
        why=Why({}, {}, [], {}),
    )
    hands = variant.hands if variant.fixed else _resized(variant.hands, expressivity.extent, shift)
    return Movement(gesture, hands, variant.seconds)


def _resized(hands: Hands, extent: float, shift: Vector) -> Hands:
    """Each path grows from its innermost pose, so that hands which meet still meet."""
    resized: Hands = {}
    for side, poses in hands.items():
        outward = 1 if side == "left" else -1
        x0, y0, z0 = min(poses, key=lambda pose: outward * pose.position[0]).position
        x1 = x0 + outward * (shift[0] + WIDEN * (extent - 1) * max(outward * x0 - CENTRE_M, 0))
        y1, z1 = y0 + shift[1] + LIFT_M * (extent - 1), z0 + shift[2]
        depth = min(extent, 1)  # an arm has no reach to spare
        path = resized[side] = []
        for pose in poses:
            x, y, z = pose.position
            position = rounded((x1 + (x - x0) * extent, y1 + (y - y0) * extent, z1 + (z - z0) * depth))
            path.append(HandPose(position, pose.palm, pose.fingers, pose.handshape))
    return resized
