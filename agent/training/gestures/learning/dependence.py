"""How a choice depends on one variable given others: the one statistic behind all four of the paper's learners."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from agent.planner.gnetic.network import MAX_PARENTS, MAX_TABLE_CELLS
from agent.planner.gnetic.vocabulary import States
from agent.training.gestures.corpus.cases import MISSING, Cases


class Dependence(NamedTuple):
    bic_gain: float  # of adding the variable to the given parents
    p: float  # of Pearson's test of independence
    z: float  # the same statistic in standard deviations, which still ranks links once `p` has underflowed


class Family:
    """One choice's rows. Each statistic uses the rows in which all of its variables are known."""

    def __init__(self, cases: Cases, choice: str, planner_states: States) -> None:
        self.choice = choice
        self.cases = cases.take(cases.codes[choice] != MISSING)
        self.candidates = cases.candidates(choice)
        self._sizes = {name: len({*values, *planner_states.get(name, ())}) for name, values in cases.states.items()}
        self._incomplete = {name for name, codes in self.cases.codes.items() if (codes == MISSING).any()}
        self._found: dict[tuple[str, frozenset[str]], Dependence] = {}

    def fits(self, parents: Iterable[str]) -> bool:
        """Whether the planner can hold the table, once it is widened to the values that the planner knows."""
        sizes = [self._sizes[name] for name in (self.choice, *parents)]
        return len(sizes) <= MAX_PARENTS + 1 and math.prod(sizes) <= MAX_TABLE_CELLS // 2

    def within_limit(self, ranked: Iterable[str]) -> list[str]:
        """As many of the parents as fit, favouring the first."""
        parents: list[str] = []
        for name in ranked:
            if self.fits([*parents, name]):
                parents.append(name)
        return parents

    def dependence(self, variable: str, given: Iterable[str] = ()) -> Dependence:
        key = variable, frozenset(given)
        if key not in self._found:
            self._found[key] = self._measure(variable, sorted(key[1]))
        return self._found[key]

    def _measure(self, variable: str, given: list[str]) -> Dependence:
        names = [*given, variable, self.choice]
        *outer, rows, columns = (len(self.cases.states[name]) for name in names)
        codes = [self.cases.codes[name] for name in names]
        if not self._incomplete.isdisjoint(names):
            complete = np.minimum.reduce(codes) != MISSING
            codes = [column[complete] for column in codes]
        if not len(codes[0]):
            return Dependence(-math.inf, 1.0, 0.0)
        strata = count = math.prod(outer)
        stratum = np.ravel_multi_index(codes[:-2], outer) if given else 0
        if strata > len(codes[0]):  # number only the strata that occur
            occurring, stratum = np.unique(stratum, return_inverse=True)
            count = len(occurring)
        cells = (stratum * rows + codes[-2]) * columns + codes[-1]
        seen = np.bincount(cells, minlength=count * rows * columns).reshape(count, rows, columns).astype(float)
        by_row, by_column = seen.sum(2, keepdims=True), seen.sum(1, keepdims=True)
        expected = by_row * by_column / by_row.sum(1, keepdims=True).clip(min=1)
        ratio = seen / expected.clip(min=1e-12)
        penalty = 0.5 * math.log(len(cells)) * strata * (rows - 1) * (columns - 1)
        gain = float(xlogy(seen, ratio).sum()) - penalty
        freedom = int((((by_row > 0).sum(1) - 1).clip(min=0) * ((by_column > 0).sum(2) - 1)).sum())
        if not freedom:  # the data cannot show a dependence
            return Dependence(gain, 1.0, 0.0)
        chi2 = max(float((seen * ratio).sum()) - len(cells), 0.0)
        return Dependence(gain, float(chdtrc(freedom, chi2)), (chi2 - freedom) / math.sqrt(2 * freedom))
