"""Cuts recordings into pieces of a few seconds, and joins those again into streams."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.motion.skeleton import TIME
from agent.sensing.arrays import Floats
from agent.sensing.front.activity import MOVING
from agent.sensing.front.stretches import Front
from agent.sensing.judge.judge import BROKEN
from agent.sensing.salient.channels import Channels
from agent.training.emotion.corpus import Recording

PIECE_S = 4.5
JOIN_GAP_S = 0.5  # a gap, so that no velocity is taken across the join


class Run(NamedTuple):
    """Unbroken motion, as (T, D) frame features of each channel."""

    hands: Floats
    head: Floats


def cut(recording: Recording, with_faces: bool = False) -> list[Array]:
    rows = recording.with_faces if with_faces else recording.rows
    return np.array_split(rows, max(1, round(recording.seconds / PIECE_S - 0.2)))


def joined(clips: Iterable[Array]) -> Iterator[Array]:
    """Gives copies of the clips, each starting JOIN_GAP_S after the end of the one before."""
    start = 0.0
    for rows in clips:
        rows = rows.copy()
        rows[:, TIME] += start - rows[0, TIME]
        start = rows[-1, TIME] + JOIN_GAP_S
        yield rows


def unbroken(rows: Array, features: str, skips_moving: bool = False) -> list[Run]:
    """Gives the runs between the breaks in the motion, as the live stages see them."""
    channels = Channels(features)
    parts: list[list[Run]] = [[]]
    for stretch in Front().push(rows):
        if not (skips_moving and (stretch.activities == MOVING).any()):
            parts[-1].append(Run(*channels.push(stretch.signals)))
        if stretch.events & BROKEN:
            channels.restart()
            parts.append([])
    whole = (Run(*map(np.concatenate, zip(*part, strict=True))) for part in parts if part)
    return [run for run in whole if len(run.hands)]
