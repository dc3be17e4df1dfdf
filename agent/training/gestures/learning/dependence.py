"""How a choice depends on one variable given others: the BIC behind K2 and MCMC, and the test behind PC and NPC.

They are computed here because pgmpy's test can't skip missing cells, and gives NaN at zero degrees of freedom.
"""

import math
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from agent.planner.gnetic.network import MAX_PARENTS, MAX_TABLE_CELLS
from agent.planner.gnetic.vocabulary import States
from agent.training.gestures.corpus.cases import MISSING, Cases, Codes

KEPT_STRATIFICATIONS = 32  # each takes as much memory as a column


class Independence(NamedTuple):
    """Holds the result of Pearson's test."""

    p: float
    z: float  # its statistic in standard deviations, which still ranks links once `p` has underflowed


class _Strata(NamedTuple):
    """The rows, grouped by the values of the given variables. Stratum 0 has those in which one is missing."""

    cells: Codes  # each row's place in a table of (choice, stratum)
    size: int  # the number of strata


class Family:
    """Scores the possible parents of one choice. Each statistic uses the rows in which its variables are known."""

    def __init__(self, cases: Cases, choice: str, planner_states: States) -> None:
        known = cases.codes[choice] != MISSING
        self.choice = choice
        self.cases = cases if known.all() else cases.take(known)
        self.candidates = cases.candidates(choice)
        self._sizes = {name: len(values) for name, values in cases.states.items()}
        self._widened_sizes = {
            name: len({*values, *planner_states.get(name, ())}) for name, values in cases.states.items()
        }
        self._strata = lru_cache(KEPT_STRATIFICATIONS)(self._stratify)
        self._tested = cache(self._test)  # NPC repeats PC's tests, at each of three levels

    def fits(self, parents: Iterable[str]) -> bool:
        """Says whether the planner can hold the table, once it is widened to the values that the planner knows."""
        sizes = [self._widened_sizes[name] for name in (self.choice, *parents)]
        return len(sizes) <= MAX_PARENTS + 1 and math.prod(sizes) <= MAX_TABLE_CELLS // 2

    def within_limit(self, ranked: Iterable[str]) -> list[str]:
        """Returns as many of the parents as fit, favouring the first."""
        parents: list[str] = []
        for name in ranked:
            if self.fits([*parents, name]):
                parents.append(name)
        return parents

    def bic_gain(self, variable: str, parents: Iterable[str]) -> float:
        """Returns the log likelihood that the variable adds to these parents, less log(rows) / 2 a new parameter."""
        given = frozenset(parents)
        counts = self._counts(variable, given)
        by_choice, by_value = counts.sum(0), counts.sum(1)
        by_stratum = by_value.sum(0)
        if not (rows := int(by_stratum.sum())):
            return -math.inf
        likelihood = _n_log_n(counts) - _n_log_n(by_value) - _n_log_n(by_choice) + _n_log_n(by_stratum)
        tables = math.prod(self._sizes[name] for name in given)
        parameters = tables * (self._sizes[variable] - 1) * (self._sizes[self.choice] - 1)
        if not parameters:  # a variable or choice with one value gains nothing, whatever the rounding says
            return 0.0
        return likelihood - 0.5 * math.log(rows) * parameters

    def independence(self, variable: str, given: Iterable[str] = ()) -> Independence:
        return self._tested(variable, frozenset(given))

    def _test(self, variable: str, given: frozenset[str]) -> Independence:
        counts = self._counts(variable, given)
        by_choice, by_value = counts.sum(0), counts.sum(1)
        by_stratum = by_value.sum(0)
        values_seen, choices_seen = np.count_nonzero(by_value, axis=0), np.count_nonzero(by_choice, axis=0)
        freedom = int(((values_seen - 1) * (choices_seen - 1))[by_stratum > 0].sum())
        if not freedom:  # the data cannot show a dependence
            return Independence(1.0, 0.0)
        expected = by_value[:, None] * (by_choice / np.maximum(by_stratum, 1))
        chi2 = float(((counts - expected) ** 2 / np.maximum(expected, 1e-12)).sum())
        return Independence(float(chdtrc(freedom, chi2)), (chi2 - freedom) / math.sqrt(2 * freedom))

    def _counts(self, variable: str, given: frozenset[str]) -> Codes:
        """Counts the rows with nothing missing by (value of the variable, value of the choice, stratum)."""
        strata = self._strata(given)
        shape = self._sizes[variable] + 1, self._sizes[self.choice], strata.size
        cells = (self.cases.codes[variable] - MISSING) * (shape[1] * shape[2]) + strata.cells
        return np.bincount(cells, minlength=math.prod(shape)).reshape(shape)[1:, :, 1:]

    def _stratify(self, given: frozenset[str]) -> _Strata:
        rows = len(self.cases)
        stratum, count, complete = np.zeros(rows, np.intp), 1, np.ones(rows, bool)
        for name in sorted(given):
            stratum = stratum * self._sizes[name] + self.cases.codes[name]
            count *= self._sizes[name]
            complete &= self.cases.codes[name] != MISSING
        if count > rows:  # number only the strata that occur
            occurring, stratum = np.unique(stratum, return_inverse=True)
            count = len(occurring)
        return _Strata(self.cases.codes[self.choice] * (count + 1) + (stratum + 1) * complete, count + 1)


def _n_log_n(counts: Codes) -> float:
    return float(xlogy(counts, counts).sum())
