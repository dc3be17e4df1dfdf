"""Diagnostic inference: from a gesture's form to its referent's likely features (Bergmann & Kopp, section 4.1)."""

import math
from functools import lru_cache
from itertools import product
from typing import Annotated, Literal

import msgspec
import numpy as np

from agent.errors import MessageError
from agent.messages.gestures import EvidenceValue, Features
from agent.messages.wire import Id, Name
from agent.planner.gnetic.form import Formulator
from agent.planner.gnetic.network import FLOOR, Distribution, ranked
from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES, FORM, NO_PREVIOUS
from agent.planner.planner import Planner

OFF_RULE = 0.05  # the odds that a palm, finger or movement word differs from the rules' for a typical referent
MAX_CASES = 100_000
_DEPICTING = ("shape", "main_axis", "position", *CHOICES[1:])
_formulate = lru_cache(16384)(Formulator.formulate)  # every diagnosis tries the same thousands of cases


class Observation(msgspec.Struct, kw_only=True):
    """What was seen of a gesture. A `gesture` message is one: its other fields are passed over."""

    id: Id | None = None
    speaker: Name | None = None
    gesture: bool = True
    technique: Name | None = None
    handedness: Name | None = None
    handshape: Name | None = None
    palm_orientation: Name | None = None
    finger_orientation: Name | None = None
    movement_type: Literal["linear", "curved"] | None = None
    movement_direction: list[Literal["up", "down", "left", "right", "forward", "backward"]] | None = None
    evidence: Annotated[dict[Name, EvidenceValue], msgspec.Meta(max_length=128)] | None = None


class Diagnosis(msgspec.Struct, kw_only=True):
    """The posterior of each feature of the referent and its context that was not given."""

    id: Id | None
    speaker: str
    posteriors: dict[str, Distribution]


def diagnose(planner: Planner, seen: Observation) -> Diagnosis:
    """Returns the posteriors given the choices, weighed by what the rules and the post-check say of the form."""
    if seen.gesture and not (seen.evidence or any(getattr(seen, name) for name in (*CHOICES[1:], *FORM))):
        raise MessageError(f"nothing is said of the gesture: give some of {', '.join((*CHOICES[1:], *FORM))}")
    speaker = planner.styles.resolve(seen.speaker or AVERAGE)
    network = planner.styles.network(speaker)
    choices = {name: value for name in CHOICES if (value := getattr(seen, name)) is not None}
    known = {name: value for name, value in planner.styles.read(choices | (seen.evidence or {})).items() if value}
    hidden = tuple(name for name in _DEPICTING if name not in known) if seen.gesture else ()
    shape = [len(network.states[name]) for name in hidden]
    if math.prod(shape) > MAX_CASES:
        raise MessageError(f"too much is unknown: give some of {', '.join(hidden)}", "too_large")
    fits = np.reshape(_fits(planner, seen, known, hidden) if seen.gesture else 1.0, shape)
    weights, posteriors = network.joint(hidden, known) * fits if hidden else fits, {}
    for name, values in network.states.items():
        if name in (*known, *CHOICES, *NO_PREVIOUS):
            continue
        if name in hidden:
            marginal = weights.sum(tuple(axis for axis, other in enumerate(hidden) if other != name))
        else:
            marginal = fits.ravel() @ network.joint((*hidden, name), known).reshape(fits.size, -1)
        posteriors[name] = ranked(values, marginal.tolist())
    return Diagnosis(id=seen.id, speaker=speaker, posteriors=posteriors)


def _fits(planner: Planner, seen: Observation, known: dict[str, str], hidden: tuple[str, ...]) -> list[float]:
    """Returns how well the seen form fits a typical referent's, for each case of what is hidden."""
    values = [planner.styles.states[name] if name in hidden else [known[name]] for name in _DEPICTING]
    directions = seen.movement_direction
    form = seen.palm_orientation, seen.finger_orientation, seen.movement_type
    given = [(i, v) for i, v in enumerate((*form, None if directions is None else tuple(directions))) if v is not None]
    fits = []
    for shape, axis, position in product(*values[:3]):
        _, features = planner.formulator.view(Features(shape=shape, main_axis=axis), position)
        for choices in product(*values[3:]):
            planned, _, clash = _formulate(planner.formulator, choices + features)
            fits.append(FLOOR if clash else OFF_RULE ** sum([planned[i] != value for i, value in given]))
    return fits
