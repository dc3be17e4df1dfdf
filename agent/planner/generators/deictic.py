"""Pointing, in any direction and with either hand."""

import math

from agent.language.intents import POINT
from agent.messages.gestures import Gesture, Vector
from agent.planner.manner import Manner
from agent.planner.movement import HANDEDNESS, SIDES, Hands, Movement, Pose, describe
from agent.planner.vectors import dot, mirrored, perpendicular, rounded, unit

STROKE_S = 0.3
THRUST_M = 0.07  # the stroke moves this far along the finger
SIDEWAYS = 0.2  # beyond this much to one side, that side's hand points
BLEND = 7.0  # how sharply the nearest of the postures below outweighs the others

# Postures of the left arm in which its joints are at ease: the direction, then the wrist and the palm.
_POSTURES: list[tuple[Vector, Vector, Vector]] = [
    ((0, 0, 1), (0.17, -0.06, 0.43), (-0.8, -0.6, 0)),
    ((1, 0, 0), (0.58, -0.06, 0.08), (0, -0.5, 0.8)),
    ((-1, 0, 0), (-0.03, -0.05, 0.26), (0, -0.6, -0.8)),
    ((0, 1, 0), (0.25, 0.24, 0.2), (-0.8, 0, 0.5)),
    ((0, -1, 0), (0.2, -0.22, 0.36), (0, 0, -1)),
    ((0, 0, -1), (0.27, 0.16, 0.15), (0, -1, 0)),
]


def generate(direction: Vector, manner: Manner) -> Movement:
    sideways = unit(direction)[0]
    side = manner.habits.hand if abs(sideways) < SIDEWAYS else "left" if sideways > 0 else "right"
    handedness = HANDEDNESS[side,]
    hands = aim(direction, handedness, manner.expressivity.extent)
    gesture = Gesture(
        gesture=True,
        kind="deictic",
        name=POINT,
        technique="indexing",
        handedness=handedness,
        handshape="ASL-G",
        expressivity=manner.expressivity,
    )
    describe(gesture, hands)
    return Movement(gesture, hands, STROKE_S)


def aim(direction: Vector, handedness: str, extent: float) -> Hands:
    """A thrust whose fingers point exactly along `direction`."""
    hands = {}
    for side in SIDES[handedness]:
        poses = _aim_left(unit(direction if side == "left" else mirrored(direction)), extent)
        hands[side] = poses if side == "left" else [Pose(*map(mirrored, pose[:3])) for pose in poses]
    return hands


def _aim_left(direction: Vector, extent: float) -> list[Pose]:
    weights = [math.exp(BLEND * dot(direction, towards)) for towards, _, _ in _POSTURES]
    total = sum(weights)
    x = y = z = u = v = w = 0.0
    for weight, (_, wrist, palm) in zip(weights, _POSTURES, strict=True):
        weight /= total
        x, y, z = x + weight * wrist[0], y + weight * wrist[1], z + weight * wrist[2]
        u, v, w = u + weight * palm[0], v + weight * palm[1], w + weight * palm[2]
    facing = rounded(perpendicular((u, v, w), direction), 10_000), rounded(direction, 10_000)
    (dx, dy, dz), thrust = direction, THRUST_M * extent
    return [
        Pose(rounded((x - thrust * dx, y - thrust * dy, z - thrust * dz)), *facing),
        Pose(rounded((x, y, z)), *facing),
    ]
