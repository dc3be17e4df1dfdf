"""Puts together the head's angles and the face, from the carriage, the manner, and what performances and cues ask."""

import numpy as np

from agent.animation import attending, face, head, lips
from agent.animation.carriage import Carriage
from agent.animation.poses import WATCHED
from agent.animation.script import HeadPart, Script
from agent.arrays import Array
from agent.body.arm import WRIST
from agent.body.geometry import smoothstep

LIPS_STOP_S = 0.08
HEAD_FADE_S, EYES_FADE_S = 0.6, 0.12  # from one manner to the next: the eyes get there first
STEADYING = 0.85  # how much of its own turning the head gives up while it looks at something


def head_and_face(
    script: Script, carriage: Carriage, seed: int, times: Array, carried: Array, states: Array
) -> tuple[Array, Array]:
    """The head's (T, 3) angles in the world and (T, FACE), from the angles that it is `carried` at and the arms."""
    parts = [part for part in script.head_parts if part.start <= times[-1] and part.end >= times[0]]
    angles, sight, attention = _asked(parts, times)
    own_angles, own_sight, expressions = _unasked(script, carriage, seed, times)
    glance = head.glance(states[..., WRIST], states[..., WATCHED])
    own_angles[:, :2] += head.HEAD_SHARE * glance
    own_angles[:, head.TURN] += STEADYING * carried[:, head.TURN]
    angles += (1 - attention) * own_angles + carried * (1 - STEADYING, 1, 1)
    angles = angles.clip(-head.MAX_HEAD, head.MAX_HEAD)
    eyes = (sight + (1 - attention) * (own_sight + glance) - angles[:, :2]).clip(-head.MAX_EYES, head.MAX_EYES)
    for part in parts:
        shown = face.expressed(expressions, part.face, times - part.origin)
        expressions += _going_on(part, times, head.SHIFT_S) * (shown - expressions)
    return angles, np.column_stack([_mouth(parts, times), face.blinks(seed, times), expressions, eyes])


def _asked(parts: list[HeadPart], times: Array) -> tuple[Array, Array, Array]:
    """The head's angles, the line of sight, and (T, 1) how far a gaze has taken them over."""
    angles, sight, attention = np.zeros((len(times), 3)), np.zeros((len(times), 2)), np.zeros((len(times), 1))
    for part in parts:
        moved, going_on = head.moved(part.head, times - part.origin), _going_on(part, times, head.SHIFT_S)
        angles += going_on * moved.angles
        sight += going_on * moved.sight
        attention += going_on * moved.attention[:, None]
    return angles, sight, attention.clip(max=1)


def _unasked(script: Script, carriage: Carriage, seed: int, times: Array) -> tuple[Array, Array, Array]:
    """The head's angles, the line of sight and the expressions that come with the manner."""
    angles, sight = np.zeros((len(times), 3)), np.zeros((len(times), 2))
    expressions = np.zeros((len(times), len(face.EXPRESSIONS)))
    eyes_weights = script.manners.weights(times, EYES_FADE_S)
    for manner, weight in script.manners.weights(times, HEAD_FADE_S).items():
        moved = head.moved(attending.moves(manner, seed, times), times)
        angles += weight * moved.angles
        sight += eyes_weights.get(manner, 0) * (moved.sight + attending.fixations(carriage, manner, seed, times))
        expressions += weight * face.resting(manner)
    return angles, sight, expressions


def _mouth(parts: list[HeadPart], times: Array) -> Array:
    """(T, VISEMES)"""
    mouth = np.zeros((len(times), len(face.VISEMES)))
    for part in parts:
        if part.performance:
            mouth += _going_on(part, times, LIPS_STOP_S) * lips.lip_weights(part.performance, times - part.origin)
    mouth /= mouth.sum(1, keepdims=True).clip(min=1)
    mouth[:, 0] = (1 - mouth[:, 1:].sum(1)).clip(min=0)
    return mouth


def _going_on(part: HeadPart, times: Array, stop_s: float) -> Array:
    """(T, 1): 1 until it is cancelled, and 0 from `stop_s` later."""
    return 1 - smoothstep((times - part.cancelled) / stop_s)[:, None]
