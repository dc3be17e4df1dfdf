"""The agent's stance towards the user: which one has the best expected utility, and what it does to a gesture."""

import math
from collections.abc import Callable, Mapping
from operator import mul
from pathlib import Path
from typing import NamedTuple

import msgspec

from agent import models
from agent.errors import UserError
from agent.messages.gestures import Expressivity
from agent.planner.datafiles import by_name, read_rows, within
from agent.planner.movement import MAX_EXTENT, MIN_EXTENT
from agent.tables import column_name

NEUTRAL = "neutral"
RANGES = {"extent": (MIN_EXTENT, MAX_EXTENT), "speed": (0.25, 4), "fluidity": (0.25, 4), "power": (0.25, 4)}
PACE_RANGE = 0.5, 2


class User(msgspec.Struct, gc=False):
    """The person spoken to. `extent` and `tempo` are the size and speed of their gestures, as factors around 1."""

    subject: str
    emotion: dict[str, float] | None = None
    stance: str = NEUTRAL
    extent: float = 1.0
    tempo: float = 1.0


class Stance(NamedTuple):
    expressivity: Expressivity
    rate: float  # multiplies the odds of gesturing
    pace: float  # multiplies the speed of the voice


class Stances:
    """`stances.csv` gives each stance's manner, and `utilities.csv` its worth at points of activation and valence."""

    def __init__(self, model: Path | None) -> None:
        path = models.find(model, "stances.csv")
        self.by_name = {
            name.lower(): Stance(
                Expressivity(*(within(row, column, *limits) for column, limits in RANGES.items())),
                within(row, "rate", 0.001, 1000),
                within(row, "pace", *PACE_RANGE) if row.cells.get("pace") else 1.0,
            )
            for name, row in by_name(read_rows(path, ["stance", *RANGES, "rate"], ["pace"]), "stance").items()
        }
        if NEUTRAL not in self.by_name:
            raise UserError(f"{path} has no `{NEUTRAL}` stance: add it, for when the user's emotion is unknown")
        self.names = sorted(self.by_name, key=lambda name: name != NEUTRAL)
        columns = {column_name(name): name for name in self.names}
        self._utilities = {
            (within(row, "activation", -1, 1), within(row, "valence", -1, 1)): {
                name: row.number(column) for column, name in columns.items() if column in row.cells
            }
            for row in read_rows(models.find(model, "utilities.csv"), ["activation", "valence", NEUTRAL], columns)
        }
        self._unmoved = {name: 0 if name == NEUTRAL else -1.1 for name in next(iter(self._utilities.values()))}

    def chooser(self, classes: Mapping[str, tuple[float, float]]) -> Callable[[Mapping[str, float]], str]:
        """From the classes' probabilities to a stance. Each class takes the utilities of the row nearest to it."""
        nearest = [self._row(name, point) for name, point in classes.items()]
        rows = [(stance, [utilities[stance] for utilities in nearest]) for stance in nearest[0]]
        names = list(classes)

        def choose(probabilities: Mapping[str, float]) -> str:
            weights = [probabilities[name] for name in names]
            best, most = NEUTRAL, -math.inf
            for stance, utilities in rows:
                if (expected := sum(map(mul, utilities, weights))) > most:
                    best, most = stance, expected
            return best

        return choose

    def _row(self, label: str, point: tuple[float, float]) -> dict[str, float]:
        """The class `neutral` calls for no stance, unless the table has a row at its very point."""
        if label.casefold() == NEUTRAL:
            return self._utilities.get((point[0], point[1]), self._unmoved)
        return self._utilities[min(self._utilities, key=lambda at: math.dist(at, point))]
