"""The four chance nodes, compiled to arrays, with exact inference (Bergmann & Kopp, section 4.1).

The situation's variables are independent roots. A choice depends on those and on earlier choices. The three later
choices describe a gesture that is made, so they never have `gesture` as a parent.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError
from agent.planner.gnetic.vocabulary import CHOICES, States

FLOOR = 1e-9  # nothing is impossible, so that any evidence has a posterior
MAX_PARENTS = 12
MAX_TABLE_CELLS = 1 << 18
MAX_STEP_CELLS = 1 << 24
REMEMBERED_POSTERIORS = 8192  # each for the values of the known variables that it depends on

Distribution = dict[str, float]

_ONE = np.ones(())
_ALL = slice(None)
_einsum: Callable[..., Array] = np.einsum  # NumPy's stubs lack the form with lists of labels


class Factor(NamedTuple):
    """Log weights with one axis for each parent, then one for the choice. A full table is a single factor."""

    parents: tuple[str, ...]
    weights: Array


@dataclass
class Style:
    """How one speaker chooses. A choice's table is the softmax of the sum of its factors."""

    states: States
    priors: dict[str, Array]  # of the situation's variables
    factors: dict[str, list[Factor]]

    def parents(self, choice: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(parent for factor in self.factors[choice] for parent in factor.parents))

    def table(self, choice: str) -> Array:
        """Returns P(choice | parents), with the axes in the order of `parents`."""
        parents = self.parents(choice)
        total = np.zeros([len(self.states[name]) for name in (*parents, choice)])
        for factor in self.factors[choice]:
            axes = [*map(parents.index, factor.parents), len(parents)]
            absent = [axis for axis in range(total.ndim) if axis not in axes]
            total += np.expand_dims(factor.weights.transpose(np.argsort(axes)), absent)
        table: Array = np.exp(total - total.max(-1, keepdims=True)).clip(min=FLOOR)
        table /= table.sum(-1, keepdims=True)
        return table


class _Operand(NamedTuple):
    """A table, and how to fold it into the product so far. Labels are einsum's."""

    table: Array
    family: tuple[str, ...]  # the variables of its axes
    labels: list[int]  # of its unknown variables
    kept: list[int]  # of the variables that are not summed out at this step


class Network:
    """Answers queries about one speaker's choices. It remembers posteriors, and its orders of elimination."""

    def __init__(self, style: Style) -> None:
        self.states = style.states
        choices = [name for name in CHOICES if name in style.factors]
        self.parents = {name: style.parents(name) for name in choices} | dict.fromkeys(style.priors, ())
        self.tables = {name: style.table(name) for name in choices} | style.priors
        self._index = {name: {value: i for i, value in enumerate(values)} for name, values in self.states.items()}
        self._order = lru_cache(512)(self._find_order)  # depends on which variables are known, not on their values
        self._relevant = lru_cache(512)(self._find_relevant)
        self._posterior = lru_cache(REMEMBERED_POSTERIORS)(self._infer)

    def posterior(self, variable: str, known: Mapping[str, str]) -> Distribution:
        """Returns P(variable | known), most probable first, with all else summed out."""
        if variable in known:
            return {known[variable]: 1.0} | {value: 0.0 for value in self.states[variable] if value != known[variable]}
        names = self._relevant(variable, tuple(known))
        return self._posterior(variable, names, tuple(map(known.__getitem__, names))).copy()

    def _find_relevant(self, variable: str, known: tuple[str, ...]) -> tuple[str, ...]:
        """Returns the known variables on which the posterior can depend."""
        used = {name for operand in self._order((variable,), known) for name in operand.family}
        return tuple(sorted(used.intersection(known)))

    def _infer(self, variable: str, names: tuple[str, ...], values: tuple[str, ...]) -> Distribution:
        return ranked(self.states[variable], self.joint((variable,), dict(zip(names, values, strict=True))).tolist())

    def joint(self, variables: tuple[str, ...], known: Mapping[str, str]) -> Array:
        """Returns weights in proportion to P(variables | known), with one axis for each of these unknown variables."""
        product = _ONE
        labels: list[int] = []
        for table, family, own, kept in self._order(variables, tuple(known)):
            part = table[tuple([self._index[name][known[name]] if name in known else _ALL for name in family])]
            product = part if product is _ONE and own == kept else _einsum(product, labels, part, own, kept)
            labels = kept
        return product

    def _find_order(self, variables: tuple[str, ...], known: tuple[str, ...]) -> list[_Operand]:
        """Orders the tables that matter, which are those of ancestors that unknown variables tie to `variables`."""
        ancestors = {*variables, *known}
        for choice in reversed(CHOICES):
            if choice in ancestors:
                ancestors.update(self.parents[choice])
        families = {
            node: {node, *parents}.difference(known) for node, parents in self.parents.items() if node in ancestors
        }
        unknown = set(variables)
        while more := {name for family in families.values() if family & unknown for name in family} - unknown:
            unknown |= more
        nodes = tuple(node for node, family in families.items() if family & unknown)
        return self._eliminate(variables, nodes, unknown)

    def _eliminate(self, variables: tuple[str, ...], nodes: tuple[str, ...], unknown: set[str]) -> list[_Operand]:
        """Plans variable elimination: each choice's table in turn, then the priors of what it is the last to use."""
        last_use = {name: i for i, node in enumerate(nodes) if node in CHOICES for name in self.parents[node]}
        order = sorted(nodes, key=lambda n: (nodes.index(n), 0) if n in CHOICES else (last_use.get(n, len(nodes)), 1))
        families = [(*self.parents[node], node) for node in order]
        label = sorted(unknown).index
        operands = []
        held: set[str] = set()
        for i, (node, family) in enumerate(zip(order, families, strict=True)):
            own = [name for name in family if name in unknown]
            held.update(own)
            if math.prod(len(self.states[name]) for name in held) > MAX_STEP_CELLS:
                raise MessageError(f"too much is unknown: give `evidence` for {', '.join(sorted(held))}", "too_large")
            held &= set(variables).union(*families[i + 1 :])
            kept = variables if node == order[-1] else sorted(held)
            operands.append(_Operand(self.tables[node], family, list(map(label, own)), list(map(label, kept))))
        return operands


def ranked(values: Iterable[str], weights: Collection[float]) -> Distribution:
    """Returns the weights as probabilities, most probable first."""
    total = sum(weights)
    return {value: p / total for value, p in sorted(zip(values, weights, strict=True), key=itemgetter(1), reverse=True)}
