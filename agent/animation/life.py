"""The former idle loop's names, for callers that have yet to drop them. The animator's frames are alive already."""

from typing import NamedTuple

from agent.animation.animator import Frames
from agent.arrays import Array

PERIOD_S = 24.0
SWAYING = [1, 2, 4]


class Alive(NamedTuple):
    rotations: Array
    face: Array


def add_life(frames: Frames, times: Array) -> Alive:
    return Alive(frames.rotations, frames.face)
