"""Pointing, in any direction and with either hand."""

from agent.language.intents import POINT
from agent.messages.gestures import Gesture, Vector
from agent.motion.vectors import mirrored, perpendicular, rounded, unit
from agent.planner.manner import Manner
from agent.planner.movement import HANDEDNESS, SIDES, HandPose, Hands, Movement, describe

STROKE_S = 0.3
THRUST_M, BACKWARD_THRUST_M = 0.07, 0.04  # the stroke moves this far along the finger; a folded arm has less room
SIDEWAYS = 0.2  # beyond this much to one side, that side's hand points
FOLLOW_M = 0.2  # how far the wrist follows, for each radian that a direction lies from its posture's

# The left arm's wrist and palm, for 32 directions. Each was searched for so that the joints are at ease over all the
# directions that are nearest to it. Level with the shoulder or higher, the hand points behind over the shoulder.
_POSTURES: dict[Vector, tuple[Vector, Vector]] = {
    (1, 1, 1): ((0.46, 0.19, 0.25), (-0.5, -0.3, 0.8)),
    (1, 1, 0): ((0.5, 0.24, 0.23), (-0.43, 0.43, 0.79)),
    (1, 0, 1): ((0.46, -0.09, 0.3), (-0.71, -0.04, 0.71)),
    (1, 0, 0): ((0.57, -0.1, 0.13), (0, -0.17, 0.99)),
    (1, -1, 1): ((0.46, -0.24, 0.28), (-0.27, -0.8, -0.53)),
    (1, -1, 0): ((0.56, -0.23, 0.26), (-0.14, -0.14, -0.98)),
    (0, 1, 1): ((0.21, 0.24, 0.33), (-0.95, -0.2, 0.2)),
    (0, 1, 0): ((0.19, 0.24, 0.23), (-1, 0, -0.07)),
    (0, 0, 1): ((0.2, -0.07, 0.44), (-0.8, -0.6, 0)),
    (0, -1, 1): ((0.22, -0.26, 0.31), (-0.11, -0.7, -0.7)),
    (0, -1, 0): ((0.25, -0.37, 0.25), (0.2, 0, -0.98)),
    (-1, 1, 1): ((0.06, 0.18, 0.31), (-0.8, -0.5, -0.3)),
    (-1, 1, 0): ((0.05, 0.24, 0.28), (-0.71, -0.71, -0.04)),
    (-1, 0, 1): ((-0.01, -0.07, 0.32), (-0.31, -0.9, -0.31)),
    (-1, 0, 0): ((-0.02, -0.06, 0.28), (0, -0.9, -0.43)),
    (-1, -1, 1): ((-0.01, -0.25, 0.3), (-0.05, -0.68, -0.73)),
    (-1, -1, 0): ((-0.03, -0.24, 0.29), (0.48, -0.48, -0.74)),
    (1, 1, -1): ((0.41, 0.25, 0.1), (-0.77, 0.61, -0.16)),
    (1, 0, -1): ((0.31, 0.14, 0.07), (-0.57, 0.59, -0.57)),
    (1, -1, -1): ((0.41, -0.37, -0.11), (0.34, -0.48, 0.81)),
    (0, 1, -1): ((0.28, 0.18, 0.12), (-0.98, -0.13, -0.13)),
    (0, 0, -1): ((0.25, 0.16, 0.08), (-0.8, -0.59, 0)),
    (0, -1, -1): ((0.33, -0.36, -0.1), (0.71, 0.5, -0.5)),
    (-1, 1, -1): ((-0.01, 0.08, 0.28), (0, -0.71, -0.71)),
    (-1, 0, -1): ((-0.01, 0, 0.26), (0.5, -0.7, -0.5)),
    (-1, -1, -1): ((-0.05, -0.2, 0.26), (0.81, -0.3, -0.51)),
    (1, -1, -3): ((0.28, 0.16, 0.05), (-0.28, 0.88, -0.39)),
    (2, -1, -2): ((0.5, -0.26, -0.21), (0.53, -0.42, 0.74)),
    (2, 0, -1): ((0.61, -0.09, -0.13), (0.43, -0.26, 0.86)),
    (-1, 0, -2): ((0.22, 0.16, 0.08), (-0.58, -0.76, 0.29)),
    (1, 1, -3): ((0.27, 0.17, 0.07), (-0.79, 0.61, -0.06)),
    (-1, -1, -3): ((0.2, 0.17, 0.04), (-0.65, -0.63, 0.43)),
}
_DIRECTIONS = {unit(step): posture for step, posture in _POSTURES.items()}


def side_of(direction: Vector) -> str | None:
    """None for a direction that is nearly straight ahead, up or down."""
    sideways = unit(direction)[0]
    return None if abs(sideways) < SIDEWAYS else "left" if sideways > 0 else "right"


def generate(direction: Vector, manner: Manner) -> Movement:
    side = side_of(direction) or manner.habits.hand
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
        hands[side] = poses if side == "left" else [pose.mirrored() for pose in poses]
    return hands


def _aim_left(direction: Vector, extent: float) -> list[HandPose]:
    dx, dy, dz = direction
    nearest = max(_DIRECTIONS, key=lambda usual: usual[0] * dx + usual[1] * dy + usual[2] * dz)
    wrist, palm = _DIRECTIONS[nearest]
    x, y, z = [at + FOLLOW_M * (wanted - usual) for at, wanted, usual in zip(wrist, direction, nearest, strict=True)]
    facing = rounded(perpendicular(palm, direction), 10_000), rounded(direction, 10_000)
    thrust = (THRUST_M if nearest[2] >= 0 else BACKWARD_THRUST_M) * extent
    return [
        HandPose(rounded((x - thrust * dx, y - thrust * dy, z - thrust * dz)), *facing),
        HandPose(rounded((x, y, z)), *facing),
    ]
