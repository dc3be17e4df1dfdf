"""One visit's signals to probabilities: both scorers, their pooled votes, and the person's correction."""

import math
from collections.abc import Sequence
from itertools import islice

from agent.motion.resample import FPS
from agent.sensing.arrays import Floats, Indices
from agent.sensing.evidence.label import Label
from agent.sensing.evidence.lessons import EXAMPLE_S, EXAMPLE_TICKS, Correction, Example, Recent
from agent.sensing.evidence.pool import RETRACTED_TICKS, Pool, confidence
from agent.sensing.front.activity import STILL
from agent.sensing.front.body import BONES
from agent.sensing.model import EmotionModel
from agent.sensing.salient.scorer import Closed, SalientScorer
from agent.sensing.window.features import Window
from agent.sensing.window.scorer import WindowScorer
from agent.sensing.window.ticks import ACTIVITY, TICK_FRAMES, VALUE, FilterBank


class Evidence:
    """`origin_s` is the source time that the first frame would have had, had there been no gap since."""

    def __init__(self, model: EmotionModel) -> None:
        self.origin_s = 0.0
        self.activity, self.has_arms = STILL, True
        self.window = Window(model.skips_moving)
        self.scorer: WindowScorer = model.window.start()
        self.salient = SalientScorer(model.salient, model.window.discriminant.classes, model.skips_moving)
        self.label = Label([activation for activation, _ in model.manifest.classes.values()])
        self.recent = Recent()
        self._bank = FilterBank()
        self._pool = Pool(self.scorer.width, model.manifest.memory_s)
        self._memory_examples = round(model.manifest.memory_s / EXAMPLE_S)
        self._half_s = model.manifest.half_s
        self._ticks = 0
        self._corrected: tuple[Correction, int, list[float]] | None = None  # by what, at which example, and how

    @property
    def seconds(self) -> float:
        return self._bank.frames / FPS

    def push(self, signals: Floats, activities: Indices, peek: bool) -> list[Closed]:
        """With `peek`, the frames since the last tick count at once. Gives the segments that closed."""
        closed: list[Closed] = []
        # Examples hold the profile's scores of their moment, so a long block is taken an example at a time.
        period = EXAMPLE_TICKS * TICK_FRAMES
        while len(signals) > (room := (-self._bank.frames) % period + 1):
            closed += self._push(signals[:room], activities[:room], peek=False)
            signals, activities = signals[room:], activities[room:]
        return closed + self._push(signals, activities, peek)

    def probabilities(self, correction: Correction | None) -> tuple[list[float], list[float] | None]:
        """With the correction, and then without it if there is one."""
        votes, seconds = self._pool.mean()
        trust = confidence(seconds, self._half_s)
        scores = self.scorer.log_odds(self.scorer.with_salient(votes, self.salient.scores), trust)
        if correction is None:
            return _softmax(scores), None
        corrected = [
            correction.scale * score + trust * shift
            for score, shift in zip(scores, self._shifts(correction), strict=True)
        ]
        return _softmax(corrected), _softmax(scores)

    def _shifts(self, correction: Correction) -> list[float]:
        example = self._ticks // EXAMPLE_TICKS
        if not (self._corrected and self._corrected[0] is correction and self._corrected[1] == example):
            latest = islice(reversed(self.recent.examples), self._memory_examples)
            self._corrected = correction, example, correction.shifts([one for one in latest if one.age])
        return self._corrected[2]

    def _push(self, signals: Floats, activities: Indices, peek: bool) -> list[Closed]:
        closed = self.salient.push(signals, activities) if len(signals) else []
        ticks, due = self._bank.push(signals, activities, peek)
        if not len(ticks):
            return closed
        windows = self.window.push(ticks, due)
        standard, votes = self.scorer.score(windows)
        for n, age in enumerate(windows.ages.tolist()):
            self.activity = int(ticks.item(n, ACTIVITY))
            self._pool.add(votes[n], age, preview=n >= due)
            if n < due:
                self._ticks += 1
                self.label.count(self.activity)
                if self._ticks % EXAMPLE_TICKS == 0:
                    self._remember(age, standard[n], votes[n].tolist())
        self.has_arms = not math.isnan(ticks.item(-1, VALUE + BONES))
        return closed

    def _remember(self, age: int, features: Floats, votes: list[float]) -> None:
        if not age:
            for example in islice(reversed(self.recent.examples), RETRACTED_TICKS // EXAMPLE_TICKS):
                example.age = 0
        t = self.origin_s + self._ticks * TICK_FRAMES / FPS
        self.recent.examples.append(
            Example(t, age, features.copy(), self.scorer.with_salient(votes, self.salient.scores))
        )


def _softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores)
    odds = [math.exp(score - top) for score in scores]
    total = sum(odds)
    return [value / total for value in odds]
