"""When the probabilities are good enough to act on."""

from collections import deque
from collections.abc import Sequence

from agent.sensing.front.activity import GESTURING, MOVING
from agent.sensing.window.ticks import TICK_S

SHOW, KEEP = 0.63, 0.58  # a label appears at the first probability and stays down to the second
SETTLE_S = 1.0  # how long a class must stay above SHOW first
MOVEMENTS = 3  # a lively class needs this many: raising a cup and lowering it again are two
MOVEMENT_S = 2.5  # gesturing that goes on for longer counts as another movement
MOVEMENT_MEMORY_S = 25.0

_LIVELY = 0.25  # activation


class Label:
    """Hysteresis and a settling time, both in seconds of evidence, keep the label from flickering."""

    def __init__(self, activations: Sequence[float]) -> None:
        self._lively = [activation > _LIVELY for activation in activations]
        self._margin = max(0.0, 1 / len(activations) - 1 / 3) * 0.6  # with two classes, chance is near the thresholds
        self._movements: deque[int] = deque(maxlen=MOVEMENTS)  # the ticks at which the latest began
        self._ticks, self._gesturing_ticks = 0, 0
        self._shown: int | None = None
        self._candidate, self._since_s = -1, 0.0

    def count(self, activity: int) -> None:
        """Takes each tick's activity."""
        if activity == MOVING:
            self._movements.clear()
        if activity == GESTURING and self._gesturing_ticks % round(MOVEMENT_S / TICK_S) == 0:
            self._movements.append(self._ticks)
        self._gesturing_ticks = self._gesturing_ticks + 1 if activity == GESTURING else 0
        self._ticks += 1

    def withdraw(self) -> None:
        """Any label has to settle again."""
        self._shown, self._candidate = None, -1

    def update(self, probabilities: list[float], evidence_s: float) -> int | None:
        top = max(probabilities)
        best = probabilities.index(top)
        if best != self._shown or top < KEEP + self._margin:
            self._shown = None
        if top < SHOW + self._margin or best != self._candidate:
            self._candidate, self._since_s = best, evidence_s
        elif evidence_s - self._since_s >= SETTLE_S and (self._has_moved_enough() or not self._lively[best]):
            self._shown = best
        return self._shown

    def _has_moved_enough(self) -> bool:
        return len(self._movements) == MOVEMENTS and (self._ticks - self._movements[0]) * TICK_S < MOVEMENT_MEMORY_S
