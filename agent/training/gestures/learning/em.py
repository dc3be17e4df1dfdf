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
MIN_LOG = -50  # of a probability, so that the stored numbers stay in range


def frequencies(cases: Cases, usual: Mapping[str, Array] | None = None) -> dict[str, Array]:
    """Returns how common each value of each variable is, smoothed towards the `usual` shares, or else even ones."""
    shares = {}
    for name in (*cases.choices, *cases.situation):
        size = len(cases.states[name])
        counts = np.bincount(cases.codes[name] - MISSING, minlength=size + 1)[1:]
        shares[name] = _smooth(counts.astype(float), usual[name] if usual else np.full(size, 1 / size))
    return shares


def style_of(cases: Cases, priors: Mapping[str, Array], factors: dict[str, list[Factor]]) -> Style:
    states = {name: values for name, values in cases.states.items() if name != SPEAKER}
    return Style(states, {name: priors[name] for name in cases.situation}, factors)


def fit_tables(cases: Cases, parents: Mapping[str, Sequence[str]], pooled: Mapping[str, Array]) -> Style:
    """Fits the tables. An unseen combination backs off, last parent first, and in the end to the `pooled` shares."""
    families = {name: [name] for used in parents.values() for name in used}
    families |= {choice: [*used, choice] for choice, used in parents.items()}
    origin, codes = _completions(cases, list(families))
    shapes = {name: [len(cases.states[member]) for member in family] for name, family in families.items()}
    cells = {name: np.ravel_multi_index([codes[m] for m in family], shapes[name]) for name, family in families.items()}
    gesturing = codes["gesture"] == cases.states["gesture"].index("true") if "gesture" in codes else True

    def expectation(tables: Mapping[str, Array]) -> Array:
        """Returns each completion's probability among those of its row."""
        joint: Array = np.prod([table.ravel()[cells[name]] for name, table in tables.items()], axis=0)
        return joint / np.bincount(origin, joint)[origin]

    def maximisation(weights: Array) -> dict[str, Array]:
        tables = {}
        for name, shape in shapes.items():
            counted = weights * gesturing if name in CHOICES[1:] else weights
            counts = np.bincount(cells[name], counted, math.prod(shape)).astype(float)
            tables[name] = _smooth(counts.reshape(shape), pooled[name])
        return tables

    if np.bincount(origin).max(initial=0) <= 1:  # nothing is missing
        tables = maximisation(np.ones(len(origin)))
    else:
        tables = {name: np.broadcast_to(pooled[name], shape) for name, shape in shapes.items()}
        for _ in range(MAX_ROUNDS):
            earlier, tables = tables, maximisation(expectation(tables))
            if max(np.abs(tables[name] - earlier[name]).max() for name in tables) < TOLERANCE:
                break
    logs = {choice: np.log(tables[choice]).clip(min=MIN_LOG) for choice in parents}
    factors = {choice: [Factor(tuple(used), logs[choice])] for choice, used in parents.items()}
    return style_of(cases, {**pooled, **tables}, factors)


def _smooth(counts: Array, base: Array) -> Array:
    if counts.ndim > 1:
        base = _smooth(counts.sum(-2), base)[..., None, :]
    table: Array = (counts + PRIOR_ROWS * base) / (counts.sum(-1, keepdims=True) + PRIOR_ROWS)
    return table


def _completions(cases: Cases, names: list[str]) -> tuple[Codes, dict[str, Codes]]:
    """Returns every way to fill in each row, with the row that it comes from.

    Where there would be too many, the rows with the most ways, which tell the least, are left out.
    """
    codes = {name: cases.codes[name] for name in names}
    if "gesture" in codes:  # with no gesture there is nothing to fill in: any value serves, and is not counted
        silent = codes["gesture"] == cases.states["gesture"].index("false")
        codes |= {name: np.where(silent, 0, codes[name]) for name in CHOICES[1:] if name in codes}
    if all((column != MISSING).all() for column in codes.values()):
        return np.arange(len(cases)), codes
    ways = {name: np.where(codes[name] == MISSING, len(cases.states[name]), 1) for name in names}
    total = np.prod(list(ways.values()), axis=0, dtype=float)
    order = np.argsort(total, kind="stable")
    kept = order[np.cumsum(total[order]) <= len(total) + MAX_COMPLETIONS // len(names)]
    counts = total[kept].astype(np.intp)
    origin = np.repeat(kept, counts)
    way = np.arange(len(origin)) - np.repeat(np.cumsum(counts) - counts, counts)
    for name in names:  # a completion's number is read as digits, one for each missing cell
        way, filled = np.divmod(way, ways[name][origin])
        codes[name] = codes[name][origin].clip(min=0) + filled
    return origin, codes
