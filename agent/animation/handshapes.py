"""The table of handshapes: each one's finger angles, and its name in MURML."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from agent import models
from agent.animation.rig import FINGER_NAMES
from agent.arrays import Array
from agent.errors import UserError
from agent.tables import Row, read_table

log = logging.getLogger(__name__)

COLUMNS = ("handshape", "murml", "asap", *FINGER_NAMES)
MAX_DEGREES = 120


@dataclass(frozen=True)
class Handshape:
    murml: str
    asap: str  # the nearest pose that AsapRealizer ships
    angles: Array  # (5 fingers, 4), in radians: the spread (the thumb's opposition), then three bends


class Handshapes:
    """`fingers.csv` of a model folder, or the shipped one."""

    def __init__(self, model: Path | None = None) -> None:
        self.path = models.find(model, "fingers.csv")
        columns, rows = read_table(self.path, COLUMNS)
        if missing := [column for column in COLUMNS if column not in columns]:
            raise UserError(f"{self.path} lacks the column `{missing[0]}`: it needs {', '.join(COLUMNS)}")
        self._shapes: dict[str, Handshape] = {}
        self._unknown = ""
        for row in rows:
            name = row.cells["handshape"]
            if not name or name.casefold() in self._shapes:
                raise UserError(f"{row.place}: `handshape` is {name!r}: give each row a name of its own")
            angles = np.radians([_degrees(row, finger) for finger in FINGER_NAMES])
            self._shapes[name.casefold()] = Handshape(_symbol(row, "murml"), _symbol(row, "asap"), angles)
        if "rest" not in self._shapes:
            raise UserError(f"{self.path} has no handshape named `rest`: add that row")

    def __getitem__(self, name: str | None) -> Handshape:
        """A lab's corpus may name a shape that has no row yet. That hand stays relaxed, and the log says so."""
        key = (name or "rest").casefold()
        if key not in self._shapes and key != self._unknown:
            self._unknown = key
            log.warning("the handshape %.128r has no pose, so the hand stays relaxed: add it to %s", name, self.path)
        return self._shapes.get(key, self._shapes["rest"])


def _degrees(row: Row, finger: str) -> list[float]:
    angles = [Row(row.place, {finger: word}).number(finger) for word in row.cells[finger].split()]
    if len(angles) != 4 or max(map(abs, angles)) > MAX_DEGREES:
        raise UserError(
            f"{row.place}: `{finger}` is {row.cells[finger]!r}: write four angles of up to {MAX_DEGREES} degrees, "
            "such as 0 20 30 15"
        )
    return angles


def _symbol(row: Row, column: str) -> str:
    if not re.fullmatch(r"\w+", row.cells[column]):
        raise UserError(f"{row.place}: `{column}` is {row.cells[column]!r}: write one MURML name, such as ASLb")
    return row.cells[column]
