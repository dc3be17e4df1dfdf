"""Source frames to signals at 60 fps, in stretches that end wherever something must happen."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.motion.resample import Resampler
from agent.motion.skeleton import TIME
from agent.sensing.arrays import Floats, Indices
from agent.sensing.front.activity import ActivityTests
from agent.sensing.front.gate import BROKEN, FORGOTTEN, LEFT, Gate
from agent.sensing.front.signals import Signals

BREAKS = BROKEN | FORGOTTEN | LEFT


class Stretch(NamedTuple):
    """T consecutive frames, and the gate's events at the source frame that follows or ends them."""

    events: int
    t: float  # of that source frame
    signals: Floats  # (T, 2, SIGNALS)
    activities: Indices  # (T,)
    faces: Array | None  # (T, FACE): the face that stands at each frame, or NaN
    start: float  # when an arrival began, or when someone who left was last seen


class Front:
    """Live sensing and training both start here."""

    def __init__(self, emotion_rate: float = 1e-9, needs_arm: bool = False) -> None:
        self.gate = Gate(emotion_rate, needs_arm)
        self._resampler = Resampler()
        self._signals = Signals()
        self._activity = ActivityTests()

    def push(self, rows: Array, faces: Array | None = None) -> Iterator[Stretch]:
        """A BROKEN stretch is the last before a break, at whose time `t` the next one starts."""
        steps, row_events, starts = self.gate.push(rows, faces)
        frames, frames_before = self._resampler.push(rows, steps)
        if faces is not None:
            faces = faces.repeat(np.diff(frames_before), axis=0)

        def stretch(events: int, row: int, start: int, end: int) -> Stretch:
            signals = self._signals.push(frames[start:end])
            activities = self._activity.push(frames[start:end], signals)
            shown = None if faces is None else faces[start:end]
            return Stretch(events, rows.item(row, TIME), signals, activities, shown, starts.item(row))

        done = 0
        for row, events in enumerate(row_events.tolist()):
            if events & BREAKS:
                end = frames_before.item(row)
                yield stretch(events & BREAKS, row, done, end)
                done = end
                self._break(forget=bool(events & FORGOTTEN))
            if events & ~BREAKS:
                end = frames_before.item(row + 1)
                yield stretch(events & ~BREAKS, row, done, end)
                done = end
        if done < len(frames):
            yield stretch(0, -1, done, len(frames))

    def _break(self, forget: bool) -> None:
        self._signals.restart()
        self._activity.restart()
        if forget:
            self._activity = ActivityTests()
