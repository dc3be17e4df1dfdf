"""A gesture corpus as columns of codes."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from agent.planner.gnetic.vocabulary import CHOICES, FORM, States
from agent.tables import CsvTable

SPEAKER, GROUP = "speaker", "group"
MISSING = -1

Codes = NDArray[np.intp]


@dataclass
class Cases:
    """Each variable's value in each row, as an index into its states. `speaker` is among the variables."""

    states: States
    codes: dict[str, Codes]
    follow_ups: dict[str, list[str]] = field(default_factory=dict)  # choice -> the columns that are no evidence for it

    def __len__(self) -> int:
        return len(self.codes[SPEAKER])

    @property
    def choices(self) -> list[str]:
        return [name for name in CHOICES if name in self.states]

    @property
    def situation(self) -> list[str]:
        return [name for name in self.states if name not in (*CHOICES, SPEAKER)]

    def candidates(self, choice: str) -> list[str]:
        """Returns the parents that the paper's three constraints allow, less the choice's follow-up columns."""
        earlier = [name for name in self.choices[: self.choices.index(choice)] if name != "gesture"]
        return earlier + [name for name in self.situation if name not in self.follow_ups.get(choice, ())]

    def take(self, rows: NDArray[np.bool_] | Codes) -> "Cases":
        return replace(self, codes={name: codes[rows] for name, codes in self.codes.items()})

    def of(self, speaker: str) -> "Cases":
        return self.take(self.codes[SPEAKER] == self.states[SPEAKER].index(speaker))

    def known(self, row: int) -> dict[str, str]:
        return {name: self.states[name][codes[row]] for name, codes in self.codes.items() if codes[row] != MISSING}


@dataclass
class Corpus:
    cases: Cases
    groups: Codes  # a row with no `group` is a group of its own
    table: CsvTable  # the rows as text, for their form columns and their places
    blank_rows: int  # how many were left out because they have no choice filled in

    @property
    def unused(self) -> list[str]:
        return [name for name in self.table.columns if name not in (*self.cases.states, *FORM)]
