"""Full tables for a given structure, by EM where cells are missing (Lauritzen 1995)."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from agent.arrays import Array
from agent.planner.gnetic.network import Factor, Style
from agent.planner.gnetic.vocabulary import CHOICES
from agent.training.gestures.corpus.cases import MISSING, SPEAKER, Cases, Codes

PRIOR_ROWS = 1.0  # a row of a table counts this many rows of the table with one parent fewer
MAX_COMPLETIONS = 4_000_000
MAX_ROUNDS, TOLERANCE = 100, 1e-5


def frequencies(cases: Cases) -> dict[str, Array]:
    """How common each value of each variable is."""
    counts = {
        name: np.bincount(codes + 1, minlength=len(cases.states[name]) + 1)[1:] + 1 / len(cases.states[name])
        for name, codes in cases.codes.items()
        if name != SPEAKER
    }
    return {name: count / count.sum() for name, count in counts.items()}


def style_of(cases: Cases, priors: Mapping[str, Array], factors: dict[str, list[Factor]]) -> Style:
    states = {name: values for name, values in cases.states.items() if name != SPEAKER}
    return Style(states, {name: priors[name] for name in cases.situation}, factors)


def fit_tables(cases: Cases, parents: Mapping[str, Sequence[str]], pooled: Mapping[str, Array]) -> Style:
    """A combination that was never seen backs off, last parent first, and in the end to the `pooled` frequencies."""
    families = {name: [name] for used in parents.values() for name in used} | {c: [*p, c] for c, p in parents.items()}
    origin, codes = _complete(cases, list(families))
    made = codes["gesture"] == cases.states["gesture"].index("true") if "gesture" in codes else True
    shapes = {name: [len(cases.states[member]) for member in family] for name, family in families.items()}
    cells = {name: np.ravel_multi_index([codes[m] for m in family], shapes[name]) for name, family in families.items()}
    tables = {name: np.broadcast_to(pooled[name], shape) for name, shape in shapes.items()}
    for _ in range(MAX_ROUNDS):
        weights = np.prod([table.ravel()[cells[name]] for name, table in tables.items()], axis=0)
        weights /= np.bincount(origin, weights)[origin]
        earlier = tables.copy()
        for name, shape in shapes.items():
            counts = np.bincount(cells[name], weights * made if name in CHOICES[1:] else weights, math.prod(shape))
            tables[name] = _smooth(counts.reshape(shape).astype(float), pooled[name])
        if (weights == 1).all() or max(np.abs(tables[name] - earlier[name]).max() for name in tables) < TOLERANCE:
            break
    factors = {choice: [Factor(tuple(parents[choice]), np.log(tables[choice]).clip(min=-50))] for choice in parents}
    return style_of(cases, {**pooled, **tables}, factors)


def _smooth(counts: Array, base: Array) -> Array:
    if counts.ndim > 1:
        base = _smooth(counts.sum(-2), base)[..., None, :]
    table: Array = (counts + PRIOR_ROWS * base) / (counts.sum(-1, keepdims=True) + PRIOR_ROWS)
    return table


def _complete(cases: Cases, names: list[str]) -> tuple[Codes, dict[str, Codes]]:
    """Every way to fill in each row, with the row that it comes from.

    Where there would be too many, the rows with the most ways, which tell the least, are left out.
    """
    codes = {name: cases.codes[name] for name in names}
    if "gesture" in codes:  # with no gesture there is nothing to fill in: any value serves, and is not counted
        silent = codes["gesture"] == cases.states["gesture"].index("false")
        codes |= {name: np.where(silent, 0, codes[name]) for name in CHOICES[1:] if name in codes}
    ways = {name: np.where(codes[name] == MISSING, len(cases.states[name]), 1) for name in names}
    total = np.prod(list(ways.values()), axis=0, dtype=float)
    order = np.argsort(total, kind="stable")
    kept = order[np.cumsum(total[order]) <= len(total) + MAX_COMPLETIONS // len(names)]
    counts = total[kept].astype(np.intp)
    origin = np.repeat(kept, counts)
    way = np.arange(len(origin)) - np.repeat(np.cumsum(counts) - counts, counts)
    for name in names:
        way, filled = np.divmod(way, ways[name][origin])
        codes[name] = codes[name][origin].clip(min=0) + filled
    return origin, codes
