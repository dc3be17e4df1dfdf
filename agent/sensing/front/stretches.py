"""Turns source frames into signals at 60 fps, in stretches that end wherever something must happen."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.motion.resample import Resampler
from agent.sensing.arrays import Floats, Indices
from agent.sensing.front.activity import ActivityTests
from agent.sensing.front.signals import Signals
from agent.sensing.judge.judge import BEFORE_FRAME, BROKEN, FALSE_START, FORGOTTEN, FrameJudge, Verdicts


class Stretch(NamedTuple):
    """T consecutive frames, and the judge's events at the source frame that follows or ends them."""

    events: int
    row: int  # the place of that source frame in its block
    signals: Floats  # (T, 2, SIGNALS)
    activities: Indices  # (T,)
    faces: Array | None  # (T, FACE): the face that stands at each frame, or NaN


class Front:
    """Live sensing and training both start here."""

    def __init__(self, emotion_rate: float = 1e-9, needs_arm: bool = False) -> None:
        self.judge = FrameJudge(emotion_rate, needs_arm)
        self._resampler = Resampler()
        self._signals = Signals()
        self._activity = ActivityTests()

    def push(self, rows: Array, faces: Array | None = None) -> Iterator[Stretch]:
        return self.stretches(rows, faces, self.judge.push(rows, faces))

    def stretches(self, rows: Array, faces: Array | None, verdicts: Verdicts) -> Iterator[Stretch]:
        """Cuts rows that have been judged. A BROKEN stretch is the last before a break."""
        frames, frames_before = self._resampler.push(rows, verdicts.steps)
        if faces is not None:
            faces = faces.repeat(np.diff(frames_before), axis=0)
        done = 0
        for row, events in enumerate(verdicts.events.tolist()):
            if events & BEFORE_FRAME:
                end = frames_before.item(row)
                yield self._stretch(events & BEFORE_FRAME, row, frames, faces, slice(done, end))
                done = end
                self._follow_break(events)
            if events & ~BEFORE_FRAME:
                end = frames_before.item(row + 1)
                yield self._stretch(events & ~BEFORE_FRAME, row, frames, faces, slice(done, end))
                done = end
        if done < len(frames):
            yield self._stretch(0, len(rows) - 1, frames, faces, slice(done, None))

    def _stretch(self, events: int, row: int, frames: Array, faces: Array | None, part: slice) -> Stretch:
        frames = frames[part]
        signals = self._signals.push(frames)
        activities = self._activity.push(frames, signals)
        return Stretch(events, row, signals, activities, None if faces is None else faces[part])

    def _follow_break(self, events: int) -> None:
        if events & (FALSE_START | FORGOTTEN):
            self._activity = ActivityTests()
        if events & BROKEN:
            self._signals.restart()
            self._activity.restart()
