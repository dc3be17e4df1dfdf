"""A gesture corpus, from a CSV table or ELAN files, as columns of codes."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.errors import UserError
from agent.planner.gnetic.learned import MAX_SPEAKERS, MAX_STATES, MAX_VARIABLES
from agent.planner.gnetic.shapes import load_handshapes, load_shapes
from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES, FIXED_STATES, FORM, NO_PREVIOUS, States, spellings, whole
from agent.tables import Row, column_name, read_table
from agent.training.gestures.elan import read_elan

log = logging.getLogger(__name__)

SPEAKER, GROUP = "speaker", "group"
MISSING = -1
MAX_NAME = 128
MAX_HANDSHAPES = 100
_NOT_MADE = ("none", "-")

Codes = NDArray[np.intp]


@dataclass
class Cases:
    """Each variable's value in each row, as an index into its states. `speaker` is among them."""

    states: States
    codes: dict[str, Codes]

    def __len__(self) -> int:
        return len(self.codes[SPEAKER])

    @property
    def choices(self) -> list[str]:
        return [name for name in CHOICES if name in self.states]

    @property
    def situation(self) -> list[str]:
        return [name for name in self.states if name not in (*CHOICES, SPEAKER)]

    def candidates(self, choice: str) -> list[str]:
        """The parents that the paper's three constraints allow."""
        return [*(name for name in self.choices[: self.choices.index(choice)] if name != "gesture"), *self.situation]

    def take(self, rows: NDArray[np.bool_] | Codes) -> "Cases":
        return Cases(self.states, {name: codes[rows] for name, codes in self.codes.items()})

    def of(self, speaker: str) -> "Cases":
        return self.take(self.codes[SPEAKER] == self.states[SPEAKER].index(speaker))

    def known(self, row: int) -> dict[str, str]:
        return {name: self.states[name][codes[row]] for name, codes in self.codes.items() if codes[row] != MISSING}


@dataclass
class Corpus:
    cases: Cases
    groups: Codes  # a row with no `group` is a group of its own
    rows: list[Row]  # as they were written, for their form columns

    @property
    def unused(self) -> list[str]:
        return [name for name in self.rows[0].cells if name not in (*self.cases.states, *FORM)]


def vocabulary(model: Path | None = None) -> States:
    """The values that the planner knows already."""
    states = FIXED_STATES | {"shape": tuple(load_shapes(model)), "handshape": tuple(load_handshapes(model))}
    return states | {last: (none, *states[last.removeprefix("last_")]) for last, none in NO_PREVIOUS.items()}


def read_corpus(path: Path, tiers: Path | None = None, model: Path | None = None) -> Corpus:
    """`path` is a CSV table, an ELAN file, or a folder of ELAN files. Values are spelled as `model` spells them."""
    if tiers or path.is_dir() or path.suffix.lower() == ".eaf":
        rows = read_elan(path, tiers)
    else:
        _, rows = read_table(path, [*CHOICES, SPEAKER, GROUP])
    if not (rows := [row for row in rows if any(cell(row, choice) for choice in CHOICES)]):
        raise UserError(f"{path} has nothing to learn: fill in a column named {', '.join(CHOICES)}")
    if len(rows[0].cells) > MAX_VARIABLES:
        raise UserError(f"{path} is over the limit of {MAX_VARIABLES} columns: remove those that are not evidence")
    known, columns = vocabulary(model), [name for name in rows[0].cells if name not in (*FORM, GROUP, SPEAKER)]
    cases = Cases({}, {})
    silent = np.zeros(len(rows), bool)  # rows with no gesture, whose later choices don't apply
    for name in sorted(columns, key=lambda name: name != "gesture"):
        values, codes = _encode(rows, name, known.get(name, ()), silent if name in CHOICES else None)
        if name == "gesture":
            made = np.array([any(cell(row, choice) for choice in CHOICES[1:]) for row in rows])
            values, codes = known[name], np.array([*map(known[name].index, values), MISSING])[codes]
            silent = codes == values.index("false")
            codes[made & (codes == MISSING)] = values.index("true")
        if name == "handshape" and len(values) > MAX_HANDSHAPES:
            raise UserError(f"{path} has {len(values)} handshapes: merge them into {MAX_HANDSHAPES} or fewer")
        if (codes == MISSING).all():
            continue
        if name not in CHOICES and len(values) > min(MAX_STATES, max(20, 0.8 * len(rows))):
            log.info("`%s` is left out: its values hardly recur, so nothing can be learned from them", name)
            continue
        if too_long := next((text for text in (name, *values) if len(text) > MAX_NAME), None):
            raise UserError(f"{path}: {too_long[:40]!r}... is over the limit of {MAX_NAME} characters: shorten it")
        cases.states[name], cases.codes[name] = values, codes
    speakers, cases.codes[SPEAKER] = _encode(rows, SPEAKER, ())
    cases.states[SPEAKER] = speakers
    if len(speakers) >= MAX_SPEAKERS or any(len(name) > MAX_NAME or name.casefold() == AVERAGE for name in speakers):
        raise UserError(
            f"{path}: `speaker` needs under {MAX_SPEAKERS} names, each within {MAX_NAME} characters and not `{AVERAGE}`"
        )
    names, groups = _encode(rows, GROUP, ())
    return Corpus(cases, np.where(groups == MISSING, len(names) + np.arange(len(rows)), groups), rows)


def cell(row: Row, column: str) -> str:
    """Empty if it is missing. R and pandas write NA and NaN for that, and a choice that was not made is `none`."""
    text = row.cells.get(column, "")
    blank = text in ("NA", "N/A", "n/a", "#N/A", "NaN", "nan") or (column in CHOICES[1:] and text.lower() in _NOT_MADE)
    return "" if blank else whole(text)


def _encode(
    rows: list[Row], column: str, known: tuple[str, ...], skipped: NDArray[np.bool_] | None = None
) -> tuple[tuple[str, ...], Codes]:
    """The column's values and each row's index among them. Spellings that differ only in case are one value."""
    spelled, values, seen = spellings(known), dict[str, int](), {"": MISSING}
    texts = [cell(row, column) for row in rows]
    if skipped is not None:
        texts = ["" if skip else text for text, skip in zip(texts, skipped.tolist(), strict=True)]
    for row, text in zip(rows, texts, strict=True):
        if text not in seen:
            folded = column_name(text) if known else re.sub(r"\s+", " ", text.casefold())
            if folded not in spelled and column in CHOICES and column in FIXED_STATES:
                raise UserError(f"{row.place}: `{column}` is {text[:80]!r}: choose from {', '.join(known)}")
            seen[text] = values.setdefault(spelled.setdefault(folded, text), len(values))
    return tuple(values), np.array([seen[text] for text in texts], np.intp)
