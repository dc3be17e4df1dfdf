"""All the speakers of a model folder, authored and learned, over one vocabulary."""

import math
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from agent import models
from agent.arrays import Array
from agent.errors import MessageError, UserError
from agent.messages.gestures import EvidenceValue
from agent.planner.gnetic.learned import MAX_STATES, MAX_VARIABLES, load_learned
from agent.planner.gnetic.network import FLOOR, MAX_TABLE_CELLS, Factor, Network, Style
from agent.planner.gnetic.styles import load_styles
from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES, NO_PREVIOUS, States, spellings
from agent.tables import column_name, whole

MAX_COMPILED = 48


class Speakers:
    """Compiles each speaker's network. A choice that a learned speaker lacks comes from the authored `average`."""

    def __init__(self, model: Path | None, shapes: tuple[str, ...]) -> None:
        authored = load_styles(models.find(model, "styles.toml"), shapes)
        self.manifest, learned = load_learned(model)
        self._fallback = authored[AVERAGE]
        self._styles = authored | learned
        self._learned_variables = {name for style in learned.values() for name in style.priors}
        self.names = list(self._styles)
        self.states = _union([self._fallback, *learned.values()])
        self._spellings = {name: spellings(values) for name, values in self.states.items()}
        self._folded_names = {name.casefold(): name for name in self.names}
        self.network = lru_cache(MAX_COMPILED)(self._compile)
        if len(self.states) > 2 * MAX_VARIABLES or max(map(len, self.states.values())) > 2 * MAX_STATES:
            raise UserError(f"the speakers in {model} have too many variables or values between them")

    def resolve(self, name: str) -> str:
        """Returns the speaker's own spelling."""
        if name in self._styles:
            return name
        if name.casefold() not in self._folded_names:
            raise MessageError(f"`speaker` is {name!r}: choose from {listed(self.names)}")
        return self._folded_names[name.casefold()]

    def shape(self, text: str) -> str:
        """Returns the shape's own spelling."""
        if (shape := self._spellings["shape"].get(column_name(text))) is None:
            raise MessageError(f"`referent.shape` is {text!r}: choose from {listed(self.states['shape'])}")
        return shape

    def read(self, evidence: Mapping[str, EvidenceValue]) -> dict[str, str | None]:
        """Respells evidence as the networks do. Null, or a value that the corpus never had, is unknown."""
        read: dict[str, str | None] = {}
        for key, given in evidence.items():
            name = key if key in self.states else column_name(key)
            if name not in self.states:
                if name in self.manifest.unused:
                    continue
                raise MessageError(f"`evidence` has no variable {key!r}: choose from {listed(list(self.states))}")
            known, text = self._spellings[name], whole(str(given))
            value = None if given in (None, "") else known.get(text) or known.get(column_name(text))
            if value is None and given not in (None, "") and name not in self._learned_variables:
                raise MessageError(f"`evidence.{name}` is {given!r}: choose from {listed(self.states[name])}")
            read[name] = value
        return read

    def _compile(self, name: str) -> Network:
        own, states = self._styles[name], self.states
        priors = {v: np.full(len(values), 1 / len(values)) for v, values in states.items() if v not in CHOICES}
        priors |= {v: _widen_prior(style, v, states) for style in (self._fallback, own) for v in style.priors}
        factors = {c: [_widen_table(own if c in own.factors else self._fallback, c, states)] for c in CHOICES}
        return Network(Style(states, priors, factors))


def listed(names: list[str] | tuple[str, ...]) -> str:
    return ", ".join(names[:40]) + (f" and {len(names) - 40} more" if len(names) > 40 else "")


def _union(styles: list[Style]) -> States:
    union: dict[str, dict[str, None]] = {}
    for style in styles:
        for name, values in style.states.items():
            union.setdefault(name, {}).update(dict.fromkeys(values))
    for last in NO_PREVIOUS:
        union[last].update(union[last.removeprefix("last_")])
    return {name: tuple(values) for name, values in union.items()}


def _widen_prior(style: Style, name: str, states: States) -> Array:
    return np.append(style.priors[name] / style.priors[name].sum(), FLOOR)[_positions(style, name, states)]


def _widen_table(style: Style, choice: str, states: States) -> Factor:
    """Extends a table to more values. A parent's new value counts as unknown, and no new value is chosen.

    Where that would be over the limit, the parents that gained the most values are summed out.
    """
    table, parents = style.table(choice), list(style.parents(choice))
    while math.prod(len(states[name]) for name in (*parents, choice)) > MAX_TABLE_CELLS:
        widest = max(parents, key=lambda name: len(states[name]) / len(style.states[name]))
        table = np.average(table, parents.index(widest), style.priors.get(widest))
        parents.remove(widest)
    for axis, name in enumerate(parents):
        if style.states[name] != states[name]:
            unknown = np.average(table, axis, style.priors.get(name), keepdims=True)
            table = np.concatenate([table, unknown], axis).take(_positions(style, name, states), axis)
    table = np.concatenate([table, np.full_like(table[..., :1], FLOOR)], -1)
    return Factor(tuple(parents), np.log(table.take(_positions(style, choice, states), -1)))


def _positions(style: Style, name: str, states: States) -> list[int]:
    """Returns where the style has each of the variable's values, with -1 for one that is new to it."""
    index = {value: i for i, value in enumerate(style.states[name])}
    return [index.get(value, -1) for value in states[name]]
