"""The default learner: structured tables, with each speaker pooled towards the average.

A choice's log odds are a sum of terms: one for each parent, each pair of parents, the speaker, and the speaker with
each parent. Every row of weights has a Student's t prior, whose scale each term learns from the training rows by
MacKay's evidence updates. So a term that explains nothing shrinks away, and the few strong habits in a term survive.
"""

import math
from itertools import combinations

import numpy as np
from scipy import optimize, sparse, special

from agent.arrays import Array
from agent.planner.gnetic.network import Factor
from agent.training.gestures.corpus.cases import MISSING, SPEAKER, Cases, Codes
from agent.training.gestures.learning.dependence import Family

ROUNDS, STEPS, LAST_STEPS = 10, 25, 200
TAILS = 2.0  # the prior's degrees of freedom
FIRST_VARIANCE = 0.1
TYPICAL_CURVATURE = 0.2  # p (1 - p), for one row
HYPER_VARIANCE, HYPER_WEIGHT = 0.05, 0.2  # a weak prior on each term's variance


class PooledTable:
    """Fits one choice's weights for all the speakers. A term is left out of the rows that lack one of its cells."""

    def __init__(self, family: Family) -> None:
        cases, choice = family.cases, family.choice
        self._speakers = cases.states[SPEAKER]
        several = len(np.unique(cases.codes[SPEAKER])) > 1
        self.parents = _parents(family, several)
        terms = [(), *combinations(self.parents, 1), *combinations(self.parents, 2)]
        if several:
            terms += [(SPEAKER,), *((SPEAKER, parent) for parent in self.parents)]
        self._shapes = {term: [len(cases.states[name]) for name in term] for term in terms}
        situations, chosen = _tally(cases, [SPEAKER, *self.parents], choice)
        design, self._cells = _design(situations, self._shapes)
        sizes = [len(cells) for cells in self._cells.values()]
        weights = _fit(design, chosen, np.repeat(np.arange(len(terms)), sizes))
        self._weights = dict(zip(terms, np.split(weights, np.cumsum(sizes)[:-1]), strict=True))

    def factors(self, speaker: str | None) -> list[Factor]:
        """Returns a speaker's factors. None is the average, which is also what a speaker with no rows gets."""
        summed: dict[tuple[str, ...], Array] = {}
        for term, weights in self._weights.items():
            shape, cells = self._shapes[term], self._cells[term]
            if term[:1] == (SPEAKER,):
                if speaker is None:
                    continue
                owner, cells = np.divmod(cells, math.prod(shape[1:]))
                own = owner == self._speakers.index(speaker)
                term, shape, cells, weights = term[1:], shape[1:], cells[own], weights[own]
            table = summed.setdefault(term, np.zeros([*shape, weights.shape[1]]))
            table.reshape(-1, weights.shape[1])[cells] += weights
        return [Factor(term, table) for term, table in summed.items()]


def _parents(family: Family, several: bool) -> list[str]:
    """Returns every variable that varies, or if the table would be too big, those that matter most."""

    def strength(name: str) -> float:
        return max(family.independence(name, given).z for given in ([(), (SPEAKER,)] if several else [()]))

    varying = [name for name in family.candidates if len(family.cases.states[name]) > 1]
    return family.within_limit(sorted(varying, key=strength, reverse=True))


def _tally(cases: Cases, variables: list[str], choice: str) -> tuple[Cases, Array]:
    """Returns the different situations, and how often each value was chosen in each: (situations, values)."""
    keys = np.ravel_multi_index(
        [cases.codes[name] - MISSING for name in variables], [len(cases.states[name]) + 1 for name in variables]
    )
    _, first_rows, situation = np.unique(keys, return_index=True, return_inverse=True)
    chosen = np.zeros((len(first_rows), len(cases.states[choice])))
    np.add.at(chosen, (situation, cases.codes[choice]), 1)
    return cases.take(first_rows), chosen


def _design(
    cases: Cases, shapes: dict[tuple[str, ...], list[int]]
) -> tuple[sparse.csr_array, dict[tuple[str, ...], Codes]]:
    """Returns a column of ones and zeros for each cell of each term that occurs, and which cells those are."""
    rows, columns, occurring, width = [], [], {}, 0
    for term, shape in shapes.items():
        codes = np.array([np.zeros(len(cases), np.intp), *(cases.codes[name] for name in term)])
        rows.append(np.flatnonzero(codes.min(0) != MISSING))
        cells = np.ravel_multi_index(tuple(codes[:, rows[-1]]), [1, *shape])
        occurring[term], column = np.unique(cells, return_inverse=True)
        columns.append(width + column)
        width += len(occurring[term])
    row, column = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.ones(len(row)), (row, column)), shape=(len(cases), width)), occurring


def _fit(design: sparse.csr_array, chosen: Array, term: Codes) -> Array:
    """Alternates between the most probable weights and the prior variances that best explain them.

    `design` is (situations, cells), and `term` has each cell's term. The weights are (cells, values of the choice).
    """
    weights, free = np.zeros((len(term), chosen.shape[1])), chosen.shape[1] - 1
    if not (free and len(chosen)):
        return weights
    variance, transposed = np.full(len(term), FIRST_VARIANCE), design.T.tocsr()
    for _ in range(ROUNDS):
        weights = _most_probable(design, transposed, chosen, variance, weights, STEPS)
        p = special.softmax(design @ weights, axis=1)
        information = transposed @ (chosen.sum(1) * (p * (1 - p)).sum(1)) / free * variance
        determined = free * information / (information + 1)  # how many of a row's weights the data fix
        squares = (weights * weights).sum(1)
        term_squares, term_determined = np.bincount(term, squares), np.bincount(term, determined)
        scale = (term_squares + HYPER_WEIGHT * HYPER_VARIANCE) / (term_determined + HYPER_WEIGHT)
        variance = (TAILS * scale[term] + squares) / (TAILS + determined)
    return _most_probable(design, transposed, chosen, variance, weights, LAST_STEPS)


def _most_probable(
    design: sparse.csr_array, transposed: sparse.csr_array, chosen: Array, variance: Array, start: Array, steps: int
) -> Array:
    """Fits a multinomial logistic regression, in units that make the curvature about the same for every weight."""
    rows = chosen.sum(1)
    unit = 1 / np.sqrt(TYPICAL_CURVATURE * (transposed @ rows) + 1 / variance)[:, None]
    precision = 1 / variance[:, None]
    chosen = np.ascontiguousarray(chosen.T)  # (values, situations), like the scores: NumPy sums long rows faster

    def loss(scaled: Array) -> tuple[float, Array]:
        weights = scaled.reshape(start.shape) * unit
        scores = np.ascontiguousarray((design @ weights).T)
        scores -= scores.max(0)
        odds = np.exp(scores)
        total = odds.sum(0)
        log_likelihood = np.vdot(scores, chosen) - np.log(total) @ rows
        prior_gradient = weights * precision
        residuals = odds * (rows / total) - chosen
        gradient = transposed @ residuals.T + prior_gradient
        return 0.5 * np.vdot(weights, prior_gradient) - log_likelihood, (gradient * unit).ravel()

    options = {"maxiter": steps, "ftol": 1e-7}
    found = optimize.minimize(loss, (start / unit).ravel(), jac=True, method="L-BFGS-B", options=options)
    weights: Array = found.x.reshape(start.shape) * unit
    return weights
