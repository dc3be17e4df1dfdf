"""Keeps the hands out of the body and out of each other, by moving the wrists as little as it takes."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from agent.animation.poses import NEAR, Poser
from agent.arrays import Array
from agent.body.arm import WRIST
from agent.body.geometry import smoothstep, units
from agent.body.rig import MIRRORS

ROUNDS = 8
TOLERANCE_M = 0.001
NEAR_M = 0.02, 0.09  # hands whose gap is under the first move as one, and over the second each on its own
EASE_FRAMES = 4  # a push builds up over twice this many frames

# An arm is a set of balls. Each lies a fraction of the way between two of its joints: (from, to, fraction, radius).
# The radii are in finger radii.
_ELBOW, _WRIST, _KNUCKLES = 1, 2, range(3, 23, 4)
_LAST_BONE = (0, 1), (0.5, 0.85), (1, 0.7)
_BALLS = [
    *((_ELBOW, _WRIST, fraction, 2.75) for fraction in (0.3, 0.5, 0.7)),
    (_ELBOW, _WRIST, 0.95, 2),
    *((_WRIST, knuckle, 0.6, 1.5) for knuckle in _KNUCKLES),
    *((knuckle + j, knuckle + j + 1, part, 1) for knuckle in _KNUCKLES for j in range(2) for part in (0, 0.5)),
    *((knuckle + 2, knuckle + 3, part, radius) for knuckle in _KNUCKLES for part, radius in _LAST_BONE),
]
_NEAR_ELBOW = 2  # of them, which only the elbow's swivel can take out of the body
_BLEND = np.array([(1 - part) * np.eye(23)[start] + part * np.eye(23)[end] for start, end, part, _ in _BALLS])
_RADII = np.array([radius for *_, radius in _BALLS])
_EASE = np.hanning(2 * EASE_FRAMES + 3)[1:-1] / (EASE_FRAMES + 1)
# The ways in which the left hand may move away from the right: sideways, up, down, forward and back.
_PARTINGS = np.array([(1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)], np.float64)
_SIDEWAYS_PREFERENCE = np.array([1, 2, 2, 2, 2])  # hands that mirror each other should go on doing so


def avoid_collisions(poser: Poser, states: Array, stroking: NDArray[np.bool_]) -> Array:
    """Mends (T, sides, STATE) in place. A hand's (T, sides) `stroking` frames all move alike, to keep their shape.

    The first of several frames stays as it is, because the arms are already there.
    """
    wrists, radii = states[..., WRIST], _RADII * poser.body.finger_radius
    onset = smoothstep(np.arange(len(states)) / EASE_FRAMES)[:, None, None] if len(states) > 1 else np.ones((1, 1, 1))
    movable = onset[..., 0] > 0
    # Where only one hand is in its stroke, the other gives way.
    shares = 0.5 + (stroking[:, ::-1].astype(float) - stroking) / 2
    for _ in range(ROUNDS):
        balls = arm_balls(poser, states)
        sunk = depth_in_body(poser, balls) * movable
        parting, crossed = _parting(balls[:, 0], balls[:, 1], radii)
        crossed = crossed[:, None] * shares * movable
        if max(sunk.max(), 2 * crossed.max()) < TOLERANCE_M:
            break
        wrists += onset * _eased(sunk, stroking)[..., None] * outward(wrists)
        wrists += onset * _eased(crossed, stroking)[..., None] * np.array([parting, -parting]) * MIRRORS
    gaps = np.sqrt(_squared_distances(balls[:, 0, ::2], balls[:, 1, ::2]).min((1, 2))) - 2 * poser.body.finger_radius
    near = 1 - smoothstep((gaps - NEAR_M[0]) / (NEAR_M[1] - NEAR_M[0]))
    near = _eased(np.column_stack([near, near]), np.zeros_like(stroking))
    states[..., NEAR] += onset[..., 0] * (near - states[..., NEAR])
    return states


def arm_balls(poser: Poser, states: Array) -> Array:
    """Returns the (T, sides, balls, 3) centres of the arms' balls, with the chest at rest."""
    balls: Array = _BLEND @ poser.arm_joints(states)
    return balls


def depth_in_body(poser: Poser, balls: Array) -> Array:
    """Returns the (T, sides) depth of each hand or wrist in the trunk or the head. It is negative when clear."""
    depths = _RADII * poser.body.finger_radius - poser.body.clearance(balls)
    deepest: Array = depths[..., _NEAR_ELBOW:].max(-1)
    return deepest


def outward(wrists: Array) -> Array:
    """Returns the level direction out of the body, which is ahead for a wrist on its very axis."""
    return units(wrists * (1, 0, 1) + (0, 0, 0.05))


def _squared_distances(left: Array, right: Array) -> Array:
    squared: Array = np.vecdot(left, left)[:, :, None] + np.vecdot(right, right)[:, None] - 2 * left @ right.mT
    return squared.clip(min=0)


def _parting(left: Array, right: Array, radii: Array) -> tuple[Array, Array]:
    """Returns the direction that frees the arms soonest, and how far along it they must part in each frame."""
    needed, touching = np.zeros(len(left)), radii[:, None] + radii
    near = np.flatnonzero((left[..., 0] - radii).min(-1) < (right[..., 0] + radii).max(-1))
    left, right = left[near], right[near]
    squared = _squared_distances(left, right)
    collided = (squared < (touching - TOLERANCE_M / 2) ** 2).any((1, 2))
    if not collided.any():
        return _PARTINGS[0], needed
    left, right, slack = left[collided], right[collided], touching**2 - squared[collided]
    distances = []
    for direction in _PARTINGS:
        ahead = (left @ direction)[:, :, None] - (right @ direction)[:, None]
        room = slack + ahead**2  # positive for the balls that would meet on the way
        distances.append(np.where(room > 0, np.sqrt(room.clip(min=0)) - ahead, 0).max((1, 2)))
    best = (np.max(distances, 1) * _SIDEWAYS_PREFERENCE).argmin()
    needed[near[collided]] = distances[best]
    return _PARTINGS[best], needed


def _eased(push: Array, stroking: NDArray[np.bool_]) -> Array:
    """Returns a smooth (T, sides) push that is nowhere less than `push`, and is at its most all through a stroke."""
    push = np.where(stroking, push.max(0, where=stroking, initial=0), push.clip(min=0))
    padded = np.pad(push, ((2 * EASE_FRAMES, 2 * EASE_FRAMES), (0, 0)), "edge")
    widened = sliding_window_view(padded, len(_EASE), 0).max(-1)
    eased: Array = sliding_window_view(widened, len(_EASE), 0) @ _EASE
    return eased
