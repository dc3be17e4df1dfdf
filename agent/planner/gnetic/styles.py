"""Authored speakers: `styles.toml`, in which each line multiplies the odds of some values in some situations."""

import math
import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from agent.errors import UserError
from agent.messages.wire import Name, Strict
from agent.planner.datafiles import MAX_ROWS, read_toml, read_values
from agent.planner.gnetic.learned import find_fault
from agent.planner.gnetic.network import FLOOR, MAX_TABLE_CELLS, Factor, Style
from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES, FIXED_STATES, NO_PREVIOUS, States

MAX_CELLS = 1 << 24

Odds = dict[Name, Annotated[float, msgspec.Meta(ge=0, le=1e9)]]
Lines = Annotated[dict[str, Odds], msgspec.Meta(max_length=MAX_ROWS)]


class _Speaker(Strict):
    gesture: Lines | None = None
    technique: Lines | None = None
    handedness: Lines | None = None
    handshape: Lines | None = None


class _File(Strict):
    version: Literal[1]
    handshapes: Annotated[list[Name], msgspec.Meta(min_length=1, max_length=MAX_ROWS)]
    priors: dict[str, Odds]
    speakers: Annotated[dict[Name, _Speaker], msgspec.Meta(max_length=MAX_ROWS)]


def load_styles(path: Path, shapes: tuple[str, ...]) -> dict[str, Style]:
    """Reads every speaker in the file. Each one's lines apply on top of those of `average`."""
    file = read_toml(path, _File)
    if AVERAGE not in file.speakers:
        raise UserError(f"{path} has no [speakers.{AVERAGE}]: add it, since the others build on it")
    states = FIXED_STATES | {"shape": shapes, "handshape": tuple(dict.fromkeys(file.handshapes))}
    for last, none in NO_PREVIOUS.items():
        states[last] = tuple(dict.fromkeys((none, *states[last.removeprefix("last_")])))
    situation = [name for name in states if name not in CHOICES]
    priors = {name: np.ones(len(states[name])) for name in situation}
    for name, odds in file.priors.items():
        (variable,) = read_values(f"{path}, [priors]", "variable", name.replace("|", " ") or " ", situation)
        priors[variable] = np.exp(_log_odds(f"{path}, [priors]", variable, odds, states))
    priors = {name: prior / prior.sum() for name, prior in priors.items()}

    own: dict[str, dict[str, list[Factor]]] = {name: {choice: [] for choice in CHOICES} for name in file.speakers}
    cells = 0
    for name, speaker in file.speakers.items():
        for i, choice in enumerate(CHOICES):
            for when, odds in (getattr(speaker, choice) or {}).items():
                place = f"{path}, [speakers.{name}.{choice}], {when[:80]!r}"
                own[name][choice].append(_factor(place, choice, when, odds, states, [*situation, *CHOICES[1:i]]))
                if (cells := cells + own[name][choice][-1].weights.size) > MAX_CELLS:
                    raise UserError(f"{place}: the styles are over the limit of {MAX_CELLS} numbers")
    base = own.pop(AVERAGE)
    styles = {AVERAGE: Style(states, priors, base)} | {
        name: Style(states, priors, {choice: base[choice] + factors[choice] for choice in CHOICES})
        for name, factors in own.items()
    }
    for name, style in styles.items():
        if fault := find_fault(style):
            raise UserError(f"{path}, [speakers.{name}]: {fault}")
    return styles


def _factor(place: str, choice: str, when: str, odds: Odds, states: States, allowed: list[str]) -> Factor:
    """Returns the factor of a line such as `"technique=drawing|shaping shape=U" = {2h = 3}`."""
    conditions: dict[str, list[int]] = {}
    for condition in re.sub(r"\s*([=|])\s*", r"\1", when).split() if when != "always" else ():
        variable, _, text = condition.partition("=")
        if variable not in allowed or not text:
            raise UserError(f"{place}: write `always` or variable=value, with a variable from {', '.join(allowed)}")
        conditions[variable] = [states[variable].index(v) for v in read_values(place, variable, text, states[variable])]
    shape = [len(states[name]) for name in (*conditions, choice)]
    if math.prod(shape) > MAX_TABLE_CELLS:
        raise UserError(f"{place}: the line has too many conditions: split it")
    weights = np.zeros(shape)
    weights[np.ix_(*conditions.values())] = _log_odds(place, choice, odds, states)
    return Factor(tuple(conditions), weights)


def _log_odds(place: str, variable: str, odds: Odds, states: States) -> list[float]:
    values = states[variable]
    given = {value: factor for text, factor in odds.items() for value in read_values(place, variable, text, values)}
    return [math.log(max(given.get(value, 1.0), FLOOR)) for value in values]
