"""The table of handshapes: each one's finger angles, and its name in MURML."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from agent import models
from agent.arrays import Array
from agent.body.rig import FINGERS
from agent.errors import UserError
from agent.tables import Row, read_table

log = logging.getLogger(__name__)

Vocabulary = Literal["murml", "asap"]

FILE = "fingers.csv"
VOCABULARIES: tuple[Vocabulary, ...] = ("murml", "asap")
COLUMNS = ("handshape", *VOCABULARIES, *map(str.lower, FINGERS))
MURML_NAMES = (
    *("ASLa", "ASLb", "ASLc", "ASLcsmall", "ASLclarge", "ASLg", "ASLo", "ASLy", "ASL2", "ASL5", "ASLgrasp"),
    *("BSfist", "BSflat", "BSneutral"),
)
MAX_DEGREES = 120
MAX_REPORTED = 100


@dataclass(frozen=True)
class Handshape:
    names: dict[Vocabulary, str]  # its name in MURML, and the nearest pose that AsapRealizer ships
    angles: Array  # (5 fingers, 4), in radians: the spread (the thumb's opposition), then three bends


class Handshapes:
    """The shipped `fingers.csv`, with the rows of a model folder's own in place of its rows of the same name."""

    def __init__(self, model: Path | None = None) -> None:
        self._shapes: dict[str, Handshape] = {}
        for path in dict.fromkeys([models.find(None, FILE), models.find(model, FILE)]):
            self._shapes |= _read(path)
        self._reported: set[str] = set()

    def __getitem__(self, name: str | None) -> Handshape:
        """Returns a handshape. One with no row, as a lab's corpus may name, is a relaxed hand and is logged."""
        key = (name or "rest").casefold()
        if key not in self._shapes and key not in self._reported and len(self._reported) < MAX_REPORTED:
            self._reported.add(key)
            advice = f"give it a row in a {FILE} in your model folder"
            log.warning("the handshape %.128r has no pose, so the hand stays relaxed: %s", name, advice)
        return self._shapes.get(key, self._shapes["rest"])


def read_vocabulary(text: str) -> Vocabulary:
    for vocabulary in VOCABULARIES:
        if text.casefold() == vocabulary:
            return vocabulary
    raise UserError(f"`handshapes` is {text!r}, but it names a column of {FILE}: write asap or murml")


def _read(path: Path) -> dict[str, Handshape]:
    columns, rows = read_table(path, COLUMNS)
    if missing := [column for column in COLUMNS if column not in columns]:
        raise UserError(f"{path} lacks the column `{missing[0]}`: it needs {', '.join(COLUMNS)}")
    shapes = {}
    for row in rows:
        name = row.cells["handshape"]
        if not name or name.casefold() in shapes:
            raise UserError(f"{row.place}: `handshape` is {name!r}: give each row a name of its own")
        angles = np.radians([_degrees(row, finger.lower()) for finger in FINGERS])
        shapes[name.casefold()] = Handshape({column: _symbol(row, column) for column in VOCABULARIES}, angles)
    return shapes


def _degrees(row: Row, finger: str) -> list[float]:
    angles = [Row(row.place, {finger: word}).number(finger) for word in row.cells[finger].split()]
    if len(angles) != 4 or max(map(abs, angles)) > MAX_DEGREES:
        raise UserError(
            f"{row.place}: `{finger}` is {row.cells[finger]!r}: write four angles of up to {MAX_DEGREES} degrees, "
            "such as 0 20 30 15"
        )
    return angles


def _symbol(row: Row, column: str) -> str:
    """Reads a MURML name. One that MURML lacks gets only a warning, since a lab's own realizer may have it."""
    name = row.cells[column]
    if not re.fullmatch(r"\w+", name):
        raise UserError(f"{row.place}: `{column}` is {name!r}: write one MURML name, such as ASLb")
    for known in (*MURML_NAMES, "rest"):
        if known.casefold() == name.casefold():
            return known
    advice = f"give your realizer a pose for it, or choose from {', '.join(MURML_NAMES)}"
    log.warning("%s: `%s` is %.80r, which MURML lacks: %s", row.place, column, name, advice)
    return name
