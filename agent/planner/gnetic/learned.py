"""The `gestures` part of a model folder: speakers that were learned from a corpus or imported."""

import math
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from agent import models
from agent.messages.wire import Name
from agent.planner.gnetic.network import FLOOR, MAX_PARENTS, MAX_TABLE_CELLS, Factor, Style
from agent.planner.gnetic.vocabulary import CHOICES, FIXED_STATES

PART = "gestures"
MAX_SPEAKERS = 1000
MAX_VARIABLES = 100
MAX_STATES = 2000


class _Speaker(msgspec.Struct):
    """The layout of a speaker's numbers in the one array: the priors' logarithms, then each factor."""

    states: Annotated[
        dict[Name, Annotated[tuple[Name, ...], msgspec.Meta(min_length=1, max_length=MAX_STATES)]],
        msgspec.Meta(max_length=MAX_VARIABLES),
    ]
    factors: dict[str, Annotated[list[tuple[str, ...]], msgspec.Meta(max_length=200)]]


class SpeakersManifest(msgspec.Struct, kw_only=True):
    source: str  # where the numbers come from, with any credit
    settings: dict[str, str | int | float] = {}
    unused: list[str] = []  # the corpus's columns that taught nothing: evidence for them is passed over
    links: dict[str, dict[str, dict[str, float | None]]] = {}  # speaker -> choice -> parent -> significance level
    speakers: Annotated[dict[Name, _Speaker], msgspec.Meta(max_length=MAX_SPEAKERS)] = {}


def save_learned(folder: Path, manifest: SpeakersManifest, styles: dict[str, Style]) -> None:
    numbers, speakers = [np.zeros(0)], {}
    for name, style in styles.items():
        layout = {choice: [factor.parents for factor in factors] for choice, factors in style.factors.items()}
        speakers[name] = _Speaker(style.states, layout)
        numbers += [np.log(style.priors[v].clip(min=FLOOR)) for v in style.states if v not in CHOICES]
        numbers += [factor.weights.ravel() for factors in style.factors.values() for factor in factors]
    manifest = msgspec.structs.replace(manifest, speakers=speakers)
    models.save(folder, PART, manifest, {"log_weights": np.concatenate(numbers)})


def load_learned(folder: Path | None) -> tuple[SpeakersManifest, dict[str, Style]]:
    manifest, arrays = models.load(folder, PART, SpeakersManifest)
    numbers = arrays.get("log_weights", np.zeros(0))

    def take(speaker: _Speaker, *variables: str) -> np.typing.NDArray[np.float64]:
        nonlocal numbers
        shape = [len(speaker.states[name]) for name in variables]
        head, numbers = numbers[: math.prod(shape)], numbers[math.prod(shape) :]
        return head.reshape(shape)

    styles = {}
    try:
        if (
            numbers.ndim != 1
            or numbers.dtype != float
            or not -100 < numbers.min(initial=0) <= numbers.max(initial=0) < 100
        ):
            raise ValueError("its weights are not logarithms of odds")
        for name, speaker in manifest.speakers.items():
            priors = {v: np.exp(take(speaker, v)) for v in speaker.states if v not in CHOICES}
            factors = {
                choice: [Factor(parents, take(speaker, *parents, choice)) for parents in layout]
                for choice, layout in speaker.factors.items()
            }
            styles[name] = Style(speaker.states, priors, factors)
            if fault := find_fault(styles[name]):
                raise ValueError(f"{name}: {fault}")
    except (KeyError, ValueError) as error:
        raise models.damaged(models.find(folder, PART), error) from None
    return manifest, styles


def find_fault(style: Style) -> str | None:
    """Says why the style breaks the paper's three constraints or the limits, if it does."""
    for name in (*style.priors, *style.states.keys() & CHOICES):
        values = style.states[name]
        if len(set(values)) < len(values):
            return f"`{name}` has the same value twice"
        if name in CHOICES and not set(values) <= set(allowed := FIXED_STATES.get(name, values)):
            return f"`{name}` has the values {', '.join(values)}: choose from {', '.join(allowed)}"
    for choice, factors in style.factors.items():
        if choice not in CHOICES or choice not in style.states:
            return f"`{choice}` has parents, which only {', '.join(CHOICES)} may have"
        parents = style.parents(choice)
        if late := [name for name in parents if name in ("gesture", *CHOICES[CHOICES.index(choice) :])]:
            return f"`{choice}` depends on `{late[0]}`, but the choices are made in the order {', '.join(CHOICES)}"
        if any(len(set(factor.parents)) < len(factor.parents) for factor in factors):
            return f"`{choice}` has the same parent twice"
        if len(parents) > MAX_PARENTS or math.prod(len(style.states[v]) for v in (*parents, choice)) > MAX_TABLE_CELLS:
            return f"the table of `{choice}` is over the limit of {MAX_PARENTS} parents or {MAX_TABLE_CELLS} cells"
    return None
