"""Adds up the head's angles and the face, from the base motion, the activity, and what performances and cues ask."""

import numpy as np

from agent.animation import attending, face, head, lips
from agent.animation.base_motion import BaseMotion
from agent.animation.instructions import Instructions
from agent.animation.poses import WATCHED
from agent.arrays import Array
from agent.body.arm import WRIST

LIPS_STOP_S = 0.08
HEAD_FADE_S, EYES_FADE_S = 0.6, 0.12  # from one activity to the next: the eyes get there first
STEADYING = 0.85  # how much of its own turning the head gives up while it looks at something


def head_and_face(
    instructions: Instructions, base_motion: BaseMotion, times: Array, base_angles: Array, states: Array
) -> tuple[Array, Array]:
    """Returns the head's (T, 3) angles in the world, and the (T, FACE). The eyes glance at the hands in `states`."""
    angles, sight, expressions, blinks = _of_activities(instructions, base_motion, times)
    glance = head.glance(states[..., WRIST], states[..., WATCHED])
    sight += glance
    angles[:, :2] += head.HEAD_SHARE * glance
    angles[:, head.TURN] += STEADYING * base_angles[:, head.TURN]

    asked_angles, asked_sight, gazing = np.zeros_like(angles), np.zeros_like(sight), np.zeros_like(blinks)
    mouth = np.zeros((len(times), len(face.VISEMES)))
    for sequence in instructions.sequences:
        if sequence.start > times[-1] or sequence.end < times[0]:
            continue
        elapsed, weight = times - sequence.origin, sequence.weight(times, head.SHIFT_S)
        moved = head.moved(sequence.head, elapsed)
        asked_angles += weight * moved.angles
        asked_sight += weight * moved.sight
        gazing += weight * moved.gazing[:, None]
        expressions += weight * (face.expressed(expressions, sequence.face, elapsed) - expressions)
        if sequence.performance:
            mouth += sequence.weight(times, LIPS_STOP_S) * lips.lip_weights(sequence.performance, elapsed)
    mouth /= mouth.sum(1, keepdims=True).clip(min=1)
    mouth[:, 0] = (1 - mouth[:, 1:].sum(1)).clip(min=0)  # `sil` makes up the rest

    free = 1 - gazing.clip(max=1)  # a gaze that was asked for overrides where it would otherwise look
    angles = asked_angles + free * angles + base_angles * (1 - STEADYING, 1, 1)
    angles = angles.clip(-head.MAX_HEAD, head.MAX_HEAD)
    eyes = (asked_sight + free * sight - angles[:, :2]).clip(-head.MAX_EYES, head.MAX_EYES)
    return angles, np.hstack([mouth, blinks, expressions, eyes])


def _of_activities(instructions: Instructions, base_motion: BaseMotion, times: Array) -> list[Array]:
    """Returns the head's (T, 3) angles, the (T, 2) line of sight, the (T, EXPRESSIONS) and the (T, 1) blinks."""
    angles, sight, expressions, blinks = (np.zeros((len(times), size)) for size in (3, 2, len(face.EXPRESSIONS), 1))
    eyes_weights = instructions.activities.weights(times, EYES_FADE_S)
    for activity, weight in instructions.activities.weights(times, HEAD_FADE_S).items():
        elapsed = times - activity.began
        moved = head.moved(attending.moves(activity, elapsed), elapsed)
        angles += weight * moved.angles
        expressions += weight * face.resting(activity)
        if activity in eyes_weights:
            sight += eyes_weights[activity] * (moved.sight + attending.fixations(base_motion, activity, elapsed))
            blinks += eyes_weights[activity] * face.blinks(activity.seed, elapsed)[:, None]
    return [angles, sight, expressions, blinks]
