"""Source frames to signals at 60 fps, in stretches that end wherever something must happen."""

from collections.abc import Iterator
from typing import NamedTuple

from agent.arrays import Array
from agent.motion.resample import Resampler
from agent.motion.skeleton import TIME
from agent.sensing.arrays import Floats, Indices
from agent.sensing.front.activity import ActivityTests
from agent.sensing.front.gate import BROKEN, FORGOTTEN, Gate
from agent.sensing.front.signals import Signals

BREAKS = BROKEN | FORGOTTEN


class Stretch(NamedTuple):
    """T consecutive frames, and the gate's events at the source frame that follows or ends them."""

    events: int
    t: float  # of that source frame
    signals: Floats  # (T, 2, SIGNALS)
    activities: Indices  # (T,)


class Front:
    """Live sensing and training both start here."""

    def __init__(self, emotion_rate: float = 1e-9, needs_arm: bool = False) -> None:
        self.gate = Gate(emotion_rate, needs_arm)
        self._resampler = Resampler()
        self._signals = Signals()
        self._activity = ActivityTests()

    def push(self, rows: Array) -> Iterator[Stretch]:
        """A BROKEN stretch is the last before a break, at whose time `t` the next one starts."""
        steps, row_events = self.gate.push(rows)
        frames, frames_before = self._resampler.push(rows, steps)
        done = 0
        for row, events in enumerate(row_events.tolist()):
            if events & BROKEN:
                end = frames_before.item(row)
                yield self._stretch(events & BREAKS, rows.item(row, TIME), frames[done:end])
                done = end
                self._break(forget=bool(events & FORGOTTEN))
            if events & ~BREAKS:
                end = frames_before.item(row + 1)
                yield self._stretch(events & ~BREAKS, rows.item(row, TIME), frames[done:end])
                done = end
        if done < len(frames):
            yield self._stretch(0, 0.0, frames[done:])

    def _stretch(self, events: int, t: float, frames: Array) -> Stretch:
        signals = self._signals.push(frames)
        return Stretch(events, t, signals, self._activity.push(frames, signals))

    def _break(self, forget: bool) -> None:
        self._signals.restart()
        self._activity.restart()
        if forget:
            self._activity = ActivityTests()
