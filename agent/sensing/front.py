"""Source frames to 60 fps features, in stretches that end wherever something must happen."""

from collections.abc import Iterator
from typing import NamedTuple

from agent.arrays import Array
from agent.motion.resample import Resampler
from agent.motion.skeleton import TIME
from agent.sensing.features import Features, Floats
from agent.sensing.gate import BROKEN, FORGOTTEN, REFUSED, Gate

BREAKS = BROKEN | FORGOTTEN


class Stretch(NamedTuple):
    """Consecutive frames, and the gate's events at the source frame that follows or ends them."""

    events: int
    t: float
    body: Floats
    hands: Floats
    head: Floats


class Front:
    """The stages that need no model. Live sensing and training both start here."""

    def __init__(self, emotion_rate: float = 1e-9) -> None:
        self.gate = Gate(emotion_rate)
        self.refused = 0
        self._resampler = Resampler()
        self._features = Features()

    def push(self, rows: Array) -> Iterator[Stretch]:
        """A BROKEN stretch is the last before a break, at whose time `t` the next one starts."""
        verdicts = self.gate.push(rows)
        frames, before = self._resampler.push(rows, verdicts[0])
        done = 0
        for i, events in enumerate(verdicts[1].tolist()):
            if events == REFUSED:
                self.refused += 1
            elif events:
                t = rows.item(i, TIME)
                if events & BROKEN:
                    yield Stretch(events & BREAKS, t, *self._features.push(frames[done : (done := before.item(i))]))
                    self._features.restart()
                if events & ~BREAKS:
                    block = frames[done : (done := before.item(i + 1))]
                    yield Stretch(events & ~BREAKS, t, *self._features.push(block))
        if done < len(frames):
            yield Stretch(0, 0.0, *self._features.push(frames[done:]))
