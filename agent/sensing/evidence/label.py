"""Decides when the probabilities are good enough to act on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agent.sensing.arrays import Floats
from agent.sensing.front.activity import GESTURING, MOVING
from agent.sensing.window.ticks import TICK_S

NEVER = 2.0  # the threshold of a class that cannot be told
USUAL_THRESHOLD = 0.63  # for a class that was taught, and in models of format 2
USUAL_SETTLE_S = 1.0  # likewise
LIVELY_ACTIVATION = 0.25
MOVEMENTS = 3  # an emotion needs this many, because raising a cup and lowering it again are two
MOVEMENT_TICKS = round(2.5 / TICK_S)  # gesturing that goes on for longer counts as another movement
PAUSE_TICKS = round(5.0 / TICK_S)  # after this long without a gesture, the movements are counted afresh


def with_few_classes(threshold: float, classes: int) -> float:
    """Raises a threshold for a model of two classes, in which chance itself would be near it."""
    return threshold + 0.6 * max(0.0, 1 / classes - 1 / 3)


@dataclass
class LabelRule:
    """What a model asks before it shows each of its C classes."""

    thresholds: Floats  # (V, L, C) the probability at which a label appears, in each view and at each level of noise
    settle_s: Sequence[float]  # (C,) how long each class must stay above its threshold first
    hysteresis: float  # a label stays until its probability is this far below its threshold
    lively: Collection[int] = ()  # these classes need MOVEMENTS, unless the face shows them
    gesturing: Collection[int] = ()  # and so do these, until the person has taught them


class Support(NamedTuple):
    """What stands behind one reading's probabilities."""

    evidence_s: float
    view: int = 0
    level: int = 0  # of noise
    smiled: Collection[int] = ()  # the classes that a held smile shows. They need no more time to settle
    taught: Collection[int] = ()  # the classes that this person has taught
    in_face: Collection[int] = ()  # those of them whose lessons their face now resembles


class Label:
    """Holds one person's label. Hysteresis and a settling time keep it from flickering."""

    def __init__(self, rule: LabelRule) -> None:
        self._rule, self._thresholds = rule, rule.thresholds.tolist()
        self._usual_threshold = with_few_classes(USUAL_THRESHOLD, rule.thresholds.shape[-1])
        self._movements = 0
        self._gesturing_ticks, self._still_ticks = 0, 0
        self._shown: int | None = None
        self._candidate, self._since_s = -1, 0.0

    def count(self, activity: int) -> None:
        """Takes each tick's activity."""
        if activity == GESTURING:
            self._movements += self._gesturing_ticks % MOVEMENT_TICKS == 0
            self._gesturing_ticks += 1
            self._still_ticks = 0
        else:
            self._gesturing_ticks = 0
            self._still_ticks += 1
        if activity == MOVING or self._still_ticks >= PAUSE_TICKS:
            self._movements = 0

    def withdraw(self) -> None:
        """Makes any label settle again."""
        self._shown, self._candidate = None, -1

    def update(self, probabilities: list[float], support: Support) -> int | None:
        """Gives the class to show, if any."""
        top = max(probabilities)
        best = probabilities.index(top)
        threshold, settle_s = self._demands(best, support)
        lacks_movement = self._movements < MOVEMENTS and self._needs_movement(best, support)
        if best != self._shown or top < threshold - self._rule.hysteresis or lacks_movement:
            self._shown = None
        if top < threshold or best != self._candidate:
            self._candidate, self._since_s = best, support.evidence_s
        if top >= threshold and support.evidence_s - self._since_s >= settle_s and not lacks_movement:
            self._shown = best
        return self._shown

    def _demands(self, label: int, support: Support) -> tuple[float, float]:
        """Gives the probability that a class must reach, and for how many seconds."""
        threshold = self._thresholds[support.view][support.level][label]
        if label in support.smiled:
            return min(threshold, self._usual_threshold), 0.0
        if label in support.taught:
            return min(threshold, self._usual_threshold), USUAL_SETTLE_S
        return threshold, self._rule.settle_s[label]

    def _needs_movement(self, label: int, support: Support) -> bool:
        if label in support.in_face or label in support.smiled:
            return False
        return label in self._rule.lively or (label in self._rule.gesturing and label not in support.taught)
