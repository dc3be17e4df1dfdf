"""The channels of the face, and its expressions. No recording of a moving face was at hand, so these are authored."""

from collections.abc import Iterable

import numpy as np

from agent.animation.activities import Activity
from agent.animation.randomness import Stream, events
from agent.arrays import Array
from agent.body.geometry import held, smoothstep
from agent.messages.utterances import FaceMove

# Oculus's visemes, which add up to 1. `sil` is the mouth at rest.
VISEMES = ("sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "I", "O", "U")
EXPRESSIONS = ("browsUp", "browsDown", "smile", "frown")  # from 0 to 1, as `blink` is
EYES = ("eyesLeft", "eyesDown")  # radians in the head, within `head.MAX_EYES` either way
FACE = (*VISEMES, "blink", *EXPRESSIONS, *EYES)

BLINK_EVERY_S, BLINK_S = 3.2, 0.11  # the second is the time to close, and again to open
SHUT = 1.3  # over 1, so that the lids stay shut for a moment
LONGEST_FADE_S = 0.7

# Rows of EXPRESSIONS. A resting face is the sum of its stance's and its activity's.
_STANCES = {"lively": (0.2, 0, 0.5, 0), "gentle": (0.25, 0.15, 0.12, 0), "calming": (0, 0, 0.08, 0)}
_NEUTRAL = (0, 0, 0.15, 0)
_ACTIVITIES = {"listening": (0.15, 0, 0.05, 0), "thinking": (-0.2, 0.45, -0.3, 0), "idle": (0, 0, -0.05, 0)}
# Where each move takes the face, with NaN for what it leaves alone, and its seconds to come and to go.
_MOVES = {
    "stress": ((0.7, np.nan, np.nan, np.nan), 0.12, 0.25),
    "question": ((0.9, 0, np.nan, np.nan), 0.2, 0.5),
    "smile": ((np.nan, 0, 1, 0), 0.35, LONGEST_FADE_S),
    "frown": ((np.nan, 0.5, -1, 0.8), 0.35, LONGEST_FADE_S),
}


def resting(activity: Activity) -> Array:
    """Returns the (EXPRESSIONS,) of a face that makes no move."""
    return np.add(_STANCES.get(activity.stance, _NEUTRAL), _ACTIVITIES.get(activity.name, 0)).clip(0, 1)


def expressed(expressions: Array, moves: Iterable[FaceMove], times: Array) -> Array:
    """Returns the (T, EXPRESSIONS) with these moves made on them."""
    first, last = float(times.min()) - LONGEST_FADE_S, float(times.max())
    for move in (move for move in moves if move.start <= last and move.end >= first):
        goal, onset_s, fade_s = _MOVES[move.kind]
        share = min(max(move.amount, 0), 1) * held(times, move.start, move.end, onset_s, fade_s)
        expressions = (expressions + share[:, None] * np.nan_to_num(goal - expressions)).clip(0, 1)
    return expressions


def blinks(seed: int, times: Array) -> Array:
    """Returns the (T,) share by which the lids are shut."""
    starts = np.array([start for start, _ in events(seed, Stream.BLINKS, times, BLINK_EVERY_S)])
    return smoothstep(SHUT * (1 - np.abs(times[:, None] - starts - BLINK_S).min(1) / BLINK_S))
