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
from agent.planner.datafiles import by_name, read_rows
from agent.planner.gnetic.strokes import MAX_EXTENT, MIN_EXTENT
from agent.tables import Row, column_name

NEUTRAL = "neutral"
_RANGES = {"extent": (MIN_EXTENT, MAX_EXTENT), "speed": (0.25, 4), "fluidity": (0.25, 4), "power": (0.25, 4)}


class User(msgspec.Struct, gc=False):
    """The person spoken to. `extent` and `tempo` are the size and speed of their gestures, as factors around 1."""

    subject: str
    emotion: dict[str, float] | None = None
    stance: str = NEUTRAL
    extent: float = 1.0
    tempo: float = 1.0


class Manner(NamedTuple):
    expressivity: Expressivity
    rate: float  # multiplies the odds of gesturing


class Stances:
    """`stances.csv` gives each stance's manner, and `utilities.csv` its worth at points of activation and valence."""

    def __init__(self, model: Path | None) -> None:
        path = models.find(model, "stances.csv")
        self.manners = {
            name.lower(): Manner(
                Expressivity(*(_within(row, column, *limits) for column, limits in _RANGES.items())),
                _within(row, "rate", 0.001, 1000),
            )
            for name, row in by_name(read_rows(path, ["stance", *_RANGES, "rate"]), "stance").items()
        }
        if NEUTRAL not in self.manners:
            raise UserError(f"{path} has no `{NEUTRAL}` stance: add it, for when the user's emotion is unknown")
        self.names = sorted(self.manners, key=lambda name: name != NEUTRAL)
        columns = {column_name(name): name for name in self.names}
        self._utilities = {
            (_within(row, "activation", -1, 1), _within(row, "valence", -1, 1)): {
                name: row.number(column) for column, name in columns.items() if column in row.cells
            }
            for row in read_rows(models.find(model, "utilities.csv"), ["activation", "valence", NEUTRAL], columns)
        }

    def chooser(self, classes: Mapping[str, tuple[float, float]]) -> Callable[[Mapping[str, float]], str]:
        """From the classes' probabilities to a stance. Each class takes the utilities of the row nearest to it."""
        nearest = [self._utilities[min(self._utilities, key=lambda p: math.dist(p, at))] for at in classes.values()]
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


def _within(row: Row, column: str, low: float, high: float) -> float:
    if not low <= (number := row.number(column)) <= high:
        raise UserError(f"{row.place}: `{column}` is {number:g}: give a number from {low:g} to {high:g}")
    return number
