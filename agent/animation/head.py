"""The head and eyes: nods, shakes, tilts, gaze shifts, and glances at the hands.

Angles are radians: a turn to the left, a nod downward, and a tilt to the right.
"""

import math
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.body.geometry import held, smoothstep
from agent.errors import MessageError
from agent.messages.utterances import FaceMove, HeadMove

TURN, NOD, TILT = range(3)
NOD_SIZE, SHAKE_SIZE, TILT_SIZE = np.radians([11, 12, 9])
NOD_S, SHAKE_S = 0.45, 0.5  # one cycle
STRESS_NOD, STRESS_LEAD_S = 0.3, 0.08  # a share of a nod, and how long before its word it starts
SHIFT_S = 0.4  # for the head to take up a gaze or a tilt, or to leave it
SACCADE_S = 0.07  # for the eyes, which get there first
HEAD_SHARE = 0.6  # of a gaze's angle
GLANCE_HEIGHTS_M = -0.48, -0.18  # a wrist draws the eyes ever more as it rises from the first to the second
GLANCE_SHARES = 0.8, 0.35  # of the turn and the nod that would face the hand
EYES_HEIGHT_M, HANDS_AHEAD_M = 0.2, 0.5
MAX_AMOUNT = 3
MAX_HEAD, MAX_EYES = np.radians([42, 24, 25]), np.radians([25, 18])


class Moved(NamedTuple):
    angles: Array  # (T, 3), of the head
    sight: Array  # (T, 2): the turn and nod of the line of sight
    gazing: Array  # (T,): how far a gaze has taken over, from 0 to 1


def check(move: HeadMove | FaceMove) -> None:
    direction = move.direction if isinstance(move, HeadMove) else None
    if not (math.isfinite(move.start + move.end + move.amount + sum(direction or ())) and move.start <= move.end):
        raise MessageError("a move of the head or face needs finite numbers, and an `end` after its `start`")


def on_stress(stress: FaceMove) -> HeadMove:
    """Returns the small dip of the head into a stressed word."""
    start = stress.start - STRESS_LEAD_S
    return HeadMove(kind="nod", word=stress.word, start=start, end=start + NOD_S, amount=STRESS_NOD * stress.amount)


def cycles(move: HeadMove) -> int:
    """Returns how often a nod or a shake repeats."""
    return max(round((move.end - move.start) / (NOD_S if move.kind == "nod" else SHAKE_S)), 1)


def gaze_angles(move: HeadMove) -> tuple[float, float]:
    """Returns the turn and nod of a gaze's line of sight."""
    x, y, z = move.direction or (0.0, 0.0, 1.0)
    return math.atan2(x, z), math.atan2(-y, math.hypot(x, z))


def moved(moves: list[HeadMove], times: Array) -> Moved:
    """Adds up the moves at each time."""
    head, sight, gazing = np.zeros((len(times), 3)), np.zeros((len(times), 2)), np.zeros(len(times))
    first, last = float(times.min()) - SHIFT_S, float(times.max())
    for move in (move for move in moves if move.start <= last and move.end >= first):
        amount = min(max(move.amount, -MAX_AMOUNT), MAX_AMOUNT)
        phase = ((times - move.start) / max(move.end - move.start, 1e-3)).clip(0, 1)
        taken_up = held(times, move.start, move.end, SHIFT_S, SHIFT_S)
        if move.kind == "nod":  # each dip is smaller than the one before
            head[:, NOD] += amount * NOD_SIZE * np.sin(np.pi * cycles(move) * phase) ** 2 * (1.2 - 0.6 * phase)
        elif move.kind == "shake":
            swell = smoothstep(4 * np.minimum(phase, 1 - phase) * cycles(move))
            head[:, TURN] += amount * SHAKE_SIZE * np.sin(2 * np.pi * cycles(move) * phase) * swell
        elif move.kind == "tilt":
            head[:, TILT] -= amount * TILT_SIZE * taken_up
        else:
            angles = np.clip(gaze_angles(move), -np.pi / 2, np.pi / 2)
            head[:, :2] += HEAD_SHARE * np.outer(taken_up, angles)
            sight += np.outer(held(times, move.start, move.end, SACCADE_S, SACCADE_S), angles)
            gazing += taken_up
    return Moved(head, sight, gazing)


def glance(wrists: Array, watched: Array) -> Array:
    """Returns the (T, 2) line of sight of a speaker who looks part of the way towards their raised hands."""
    x, y = wrists[..., 0] * (1, -1), wrists[..., 1]
    low, high = GLANCE_HEIGHTS_M
    raised = smoothstep((y - low) / (high - low)) * watched.clip(0, 1)
    weights = raised / np.maximum(raised.sum(-1, keepdims=True), 1)
    sight: Array = (weights * np.arctan2([x, EYES_HEIGHT_M - y], HANDS_AHEAD_M)).sum(-1).T * GLANCE_SHARES
    return sight
