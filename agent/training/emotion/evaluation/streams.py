"""One person's clips, joined into streams and sensed as they would be live."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle

import numpy as np
from numpy.random import Generator

from agent.arrays import Array
from agent.config import EMOTION_RATE
from agent.messages.sensing import Emotion
from agent.motion.kinematics import multiply, rotate
from agent.motion.skeleton import LEFT_SHOULDER, RIGHT_SHOULDER, ROTATION, ROW, TIME, positions
from agent.motion.timeouts import GAP_S
from agent.sensing.model import EmotionModel
from agent.sensing.subject import Subject
from agent.training.emotion.examples.pieces import joined

EASE_S = 1.0
LONG_TAKE_S, LEAST_OF_A_TAKE_S = 30, 10


def new_subject(model: EmotionModel) -> Subject:
    return Subject("", model, EMOTION_RATE)


def read_clip(model: EmotionModel, rows: Array) -> Emotion:
    """Gives the reading that `sense` prints last."""
    return sense(new_subject(model), [rows])[-1]


def sense(subject: Subject, clips: Iterable[Array], eased: bool = False) -> list[Emotion]:
    """Gives every `emotion`, and one last reading. The clips are joined with gaps, or `eased` into each other.

    A clip's rows may go on with its faces, as in `Recording.with_faces`.
    """
    messages = []
    for clip in _eased(clips) if eased else joined(clips):
        faces = clip[:, ROW:] if clip.shape[1] > ROW else None
        messages += subject.feed(np.ascontiguousarray(clip[:, :ROW]), faces)
    return [*(message for message in messages if isinstance(message, Emotion)), subject.read()]


def shuffled(clips: Sequence[Array], rng: Generator) -> list[Array]:
    return [clips[i] for i in rng.permutation(len(clips))]


def episode(clips: Sequence[Array], seconds: float, rng: Generator) -> Iterator[Array]:
    """Gives that much motion, from clips in random order. A long take starts anywhere."""
    for rows in cycle(shuffled(clips, rng)):
        motion_s = seconds_so_far(rows)
        if motion_s[-1] > LONG_TAKE_S:
            start = np.searchsorted(motion_s, rng.uniform(0, motion_s[-1] - LEAST_OF_A_TAKE_S))
            rows, motion_s = rows[start:], seconds_so_far(rows[start:])
        yield rows[: np.searchsorted(motion_s, seconds) + 1]
        seconds -= motion_s[-1]
        if seconds <= 0:
            return


def seconds_so_far(rows: Array) -> Array:
    """Gives the seconds of motion up to each frame. Gaps do not count."""
    steps = np.diff(rows[:, TIME], prepend=rows[0, TIME])
    seconds: Array = np.cumsum(steps * ((steps > 0) & (steps <= GAP_S))) + 1 / 60
    return seconds


def _eased(clips: Iterable[Array]) -> Iterator[Array]:
    last = None
    for rows in map(np.copy, clips):
        if last is not None:
            rows[:, TIME] += last[TIME] + 1 / 60 - rows[0, TIME]
            _ease(last, rows[:, :ROW])
        last = rows[-1, :ROW]
        yield rows


def _ease(last: Array, rows: Array) -> None:
    """Moves a clip to where the last one ended, and lets the difference in pose fade over its first second."""

    def placement(row: Array) -> tuple[Array, float]:
        left, right = positions(row[None])[0, [LEFT_SHOULDER, RIGHT_SHOULDER]]
        return np.nan_to_num(left + right) / 2, float(np.nan_to_num(np.arctan2(right[2] - left[2], left[0] - right[0])))

    (place, heading), (own_place, own_heading) = placement(last), placement(rows[0])
    turn = (0, np.sin((heading - own_heading) / 2), 0, np.cos((heading - own_heading) / 2))
    positions(rows)[:] = rotate(turn, positions(rows) - own_place) + place
    turns = multiply(turn, rows[:, ROTATION:])
    rows[:, ROTATION:] = turns * np.where(turns @ last[ROTATION:] < 0, -1, 1)[:, None]
    gone = ((rows[:, TIME] - rows[0, TIME]) / EASE_S).clip(0, 1)[:, None]
    rows[:, TIME + 1 :] += np.nan_to_num(last - rows[0])[TIME + 1 :] * (1 - gone**2 * (3 - 2 * gone))
