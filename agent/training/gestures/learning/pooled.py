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
HYPER_VARIANCE, HYPER_WEIGHT = 0.05, 0.2  # a weak prior on each term's variance


class PooledTable:
    """One choice's weights for all the speakers. A term sits out the rows in which one of its cells is missing."""

    def __init__(self, family: Family) -> None:
        cases, choice = family.cases, family.choice
        self._speakers = cases.states[SPEAKER]
        several = len(np.unique(cases.codes[SPEAKER])) > 1
        self.parents = _parents(family, several)
        terms = [(), *combinations(self.parents, 1), *combinations(self.parents, 2)]
        terms += [(SPEAKER, *term) for term in terms if len(term) < 2 and several]
        self._shapes = {term: [len(cases.states[name]) for name in term] for term in terms}
        situations = np.ravel_multi_index(
            [cases.codes[name] + 1 for name in (SPEAKER, *self.parents)],
            [len(cases.states[name]) + 1 for name in (SPEAKER, *self.parents)],
        )
        _, first, situation = np.unique(situations, return_index=True, return_inverse=True)
        wanted = np.zeros((len(first), len(cases.states[choice])))  # how often each value is chosen in each situation
        np.add.at(wanted, (situation, cases.codes[choice]), 1)
        design, self._cells = _design(cases.take(first), self._shapes)
        sizes = [len(cells) for cells in self._cells.values()]
        weights = _fit(design, wanted, np.repeat(np.arange(len(terms)), sizes))
        self._weights = dict(zip(terms, np.split(weights, np.cumsum(sizes)[:-1]), strict=True))

    def factors(self, speaker: str | None) -> list[Factor]:
        """None is the average, which is also what a speaker with no rows gets."""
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
    """Every variable that varies, or if the table would be too big, those that matter most overall or by speaker."""

    def strength(name: str) -> float:
        return max(family.dependence(name, given).z for given in ([(), (SPEAKER,)] if several else [()]))

    varying = [name for name in family.candidates if len(family.cases.states[name]) > 1]
    return family.within_limit(sorted(varying, key=strength, reverse=True))


def _design(
    cases: Cases, shapes: dict[tuple[str, ...], list[int]]
) -> tuple[sparse.csr_array, dict[tuple[str, ...], Codes]]:
    """A column of ones and zeros for each cell of each term that occurs, and which cells those are."""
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


def _fit(design: sparse.csr_array, wanted: Array, term: Codes) -> Array:
    """Alternate between the most probable weights and the prior variances that best explain them."""
    weights, free = np.zeros((len(term), wanted.shape[1])), wanted.shape[1] - 1
    if not (free and len(wanted)):
        return weights
    variance, transposed = np.full(len(term), FIRST_VARIANCE), design.T.tocsr()
    for _ in range(ROUNDS):
        weights = _most_probable(design, transposed, wanted, variance, weights, STEPS)
        p = special.softmax(design @ weights, axis=1)
        information = transposed @ (wanted.sum(1) * (p * (1 - p)).sum(1)) / free * variance
        determined = free * information / (information + 1)  # how many of a row's weights the data fix
        squares = (weights * weights).sum(1)
        scale = (np.bincount(term, squares) + HYPER_WEIGHT * HYPER_VARIANCE) / (
            np.bincount(term, determined) + HYPER_WEIGHT
        )
        variance = (TAILS * scale[term] + squares) / (TAILS + determined)
    return _most_probable(design, transposed, wanted, variance, weights, LAST_STEPS)


def _most_probable(
    design: sparse.csr_array, transposed: sparse.csr_array, wanted: Array, variance: Array, start: Array, steps: int
) -> Array:
    """Multinomial logistic regression, in units that make the curvature about the same for every weight."""
    rows = wanted.sum(1)
    unit = 1 / np.sqrt(0.2 * (transposed @ rows) + 1 / variance)[:, None]
    precision, wanted = 1 / variance[:, None], np.ascontiguousarray(wanted.T)

    def loss(scaled: Array) -> tuple[float, Array]:
        weights = scaled.reshape(start.shape) * unit
        scores = np.ascontiguousarray((design @ weights).T)
        scores -= scores.max(0)
        odds = np.exp(scores)
        total, pull = odds.sum(0), weights * precision
        value = np.log(total) @ rows - np.vdot(scores, wanted) + 0.5 * np.vdot(weights, pull)
        return value, ((transposed @ (odds * (rows / total) - wanted).T + pull) * unit).ravel()

    options = {"maxiter": steps, "ftol": 1e-7}
    found = optimize.minimize(loss, (start / unit).ravel(), jac=True, method="L-BFGS-B", options=options)
    weights: Array = found.x.reshape(start.shape) * unit
    return weights
