"""Keeps a learned speaker's choices as common as they are in the corpus.

A network takes a column that a request leaves out to have one of its known values, independently of the other columns.
That is wrong for a follow-up column, such as a reason that is filled in only where there was no gesture, since every
value then implies the choice. Columns that repeat each other skew the shares too, but less.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError
from agent.planner.gnetic.network import Factor, Network, Style
from agent.training.gestures.corpus.cases import MISSING, SPEAKER, Cases, Codes
from agent.training.gestures.learning.dependence import Family

MAX_GAP = 0.05  # between two shares of one value of a choice, for them to agree
FOLLOW_UP_LEVEL = 0.01  # the significance level at which a column's blanks count as depending on the choice
MAX_SHIFTS = 12  # of one choice's odds
LEAST_SHARE = 0.01  # keeps a shift finite where a value was never chosen

_DASHES = ("-", "--", "\N{EN DASH}", "\N{EM DASH}", "/", ".")


class Gap(NamedTuple):
    """A choice whose shares under a network, as first learned, differ from its shares of the rows."""

    choice: str
    learned: Array
    observed: Array


def find_follow_ups(cases: Cases) -> dict[str, list[str]]:
    """Returns, for each choice, the columns that are filled in mostly for some of its values."""
    given = [SPEAKER] if cases.states[SPEAKER] else []  # a column may simply be annotated for only some speakers

    def follows(column: str, choice: str) -> bool:
        filled = np.isin(cases.codes[column], _real_values(cases.states[column]))
        overall, where_filled = (_shares(cases, choice, rows) for rows in (slice(None), np.flatnonzero(filled)))
        if not where_filled.any() or np.abs(where_filled - overall).max() <= MAX_GAP:
            return False
        blanks = Cases(cases.states | {column: ("blank", "filled")}, cases.codes | {column: filled.astype(np.intp)})
        return Family(blanks, choice, {}).independence(column, given).p < FOLLOW_UP_LEVEL

    return {choice: [name for name in cases.situation if follows(name, choice)] for choice in cases.choices}


def _real_values(values: tuple[str, ...]) -> list[int]:
    """Returns the codes of the values that are not typed in place of a blank. Beside a plus, a minus is a value."""
    return [code for code, value in enumerate(values) if value not in _DASHES or "+" in values]


def close_gaps(cases: Cases, style: Style) -> list[Gap]:
    """Shifts the style's odds until its shares agree with the rows', and returns the gaps that it found at first."""
    found: dict[str, Gap] = {}
    for _ in range(MAX_SHIFTS):
        if not (gaps := list(find_gaps(cases, style))):
            break
        for gap in gaps:
            shift = np.log(gap.observed.clip(min=LEAST_SHARE) / gap.learned.clip(min=LEAST_SHARE))
            style.factors[gap.choice].append(Factor((), shift))
            found.setdefault(gap.choice, gap)
    return list(found.values())


def find_gaps(cases: Cases, style: Style) -> Iterator[Gap]:
    """Yields the choices whose shares, with nothing known, differ from the rows' by more than sampling explains."""
    network = Network(style)
    for choice in cases.choices:
        if not (rows := np.count_nonzero(cases.codes[choice] != MISSING)):
            continue
        is_later = choice != "gesture" and "gesture" in cases.states
        try:
            posterior = network.posterior(choice, {"gesture": "true"} if is_later else {})
        except MessageError:  # the network is too large to sum over, so no request can leave that much unknown either
            continue
        learned = np.array([posterior[value] for value in cases.states[choice]])
        observed = _shares(cases, choice, slice(None))
        # A speaker with few rows is rightly pulled towards the average, by up to about two standard errors.
        if np.abs(learned - observed).max() > max(MAX_GAP, 1 / math.sqrt(rows)):
            yield Gap(choice, learned, observed)


def _shares(cases: Cases, choice: str, rows: Codes | slice) -> Array:
    """Returns each value's share of those rows in which the choice is known, or zeros if there are none."""
    codes = cases.codes[choice][rows]
    counts = np.bincount(codes[codes != MISSING], minlength=len(cases.states[choice]))
    shares: Array = counts / max(counts.sum(), 1)
    return shares
