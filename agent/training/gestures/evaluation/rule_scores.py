"""How well the rule nodes match annotated forms, given the annotated choices (Bergmann & Kopp, Table 4)."""

import math
import re
import statistics
from collections.abc import Collection, Sequence

import msgspec
import numpy as np

from agent.messages.gestures import Features
from agent.planner.gnetic.form import Form, Formulator
from agent.planner.gnetic.vocabulary import FORM, MOVEMENTS, ORIENTATIONS, step
from agent.training.gestures.corpus.cases import SPEAKER, Corpus
from agent.training.gestures.corpus.encoding import value_of
from agent.training.gestures.corpus.odd_values import OddValues

_HOLD = ("hold", "none", "[]")
_WORDS: dict[str, Collection[str]] = {
    "palm_orientation": ORIENTATIONS,
    "finger_orientation": ORIENTATIONS,
    "movement_type": ("linear", "curved"),
    "movement_direction": MOVEMENTS,
}


class RuleScore(msgspec.Struct):
    """Degrees for an orientation, and agreement from 0 to 1 for a movement. `mean` and `sd` are over the speakers."""

    cases: int
    speakers: dict[str, float]
    mean: float
    sd: float | None


def score_rules(corpus: Corpus, formulator: Formulator) -> dict[str, RuleScore]:
    """Scores each form column that the corpus fills in beside a technique and a handedness."""
    scores: dict[str, dict[str, list[float]]] = {node: {} for node in FORM}
    odd = OddValues()
    for i, row in enumerate(corpus.table.rows()):
        if not (annotated := {node: text for node in FORM if (text := value_of(row.cells.get(node, ""), node))}):
            continue
        known = corpus.cases.known(i)
        if "technique" not in known or "handedness" not in known:
            continue
        form = _planned_form(formulator, known)
        for node, text in annotated.items():
            if (words := _words(text, node)) is None:
                odd.add(row.place, node, row.cells[node], _WORDS[node])
            else:
                scores[node].setdefault(known.get(SPEAKER, "unnamed"), []).append(_score(form, node, words))
    odd.refuse()
    return {node: _summarise(by_speaker) for node, by_speaker in scores.items() if by_speaker}


def _planned_form(formulator: Formulator, known: dict[str, str]) -> Form:
    subparts = {"true": True, "false": False}.get(known.get("subparts", ""))
    referent = Features(None, known.get("shape"), subparts, known.get("symmetry"), known.get("main_axis"))
    _, features = formulator.view(referent, known.get("position"))
    choices = known["technique"], known["handedness"], known.get("handshape", "")
    return formulator.formulate((*choices, *features)).form


def _words(text: str, node: str) -> list[str] | None:
    """Returns the text's words, which are none for a hold, or None if they are not the node's."""
    if node.startswith("movement") and text.lower() in _HOLD:
        return []
    words = re.findall(r"\w+", text.lower())
    too_many = node == "movement_type" and len(words) > 1
    return words if words and not too_many and set(words) <= set(_WORDS[node]) else None


def _score(form: Form, node: str, words: list[str]) -> float:
    if node == "movement_type":
        return float(form.movement_type == (words[0] if words else None))
    if node == "movement_direction":
        return _agreement(form.movement_direction, words)
    planned, annotated = step(form.palm if node == "palm_orientation" else form.fingers), step("/".join(words))
    lengths = math.hypot(*planned) * math.hypot(*annotated) or 1.0  # opposite words, as in `up/down`, cancel
    return math.degrees(math.acos(np.clip(np.dot(planned, annotated) / lengths, -1, 1)))


def _agreement(planned: Sequence[str], annotated: Sequence[str]) -> float:
    """Returns the share of the planned segments that run along an axis that was annotated."""
    if not planned:
        return float(not annotated)
    return statistics.fmean(any(np.dot(step(ours), step(theirs)) for theirs in annotated) for ours in planned)


def _summarise(by_speaker: dict[str, list[float]]) -> RuleScore:
    means = {speaker: round(statistics.fmean(values), 3) for speaker, values in by_speaker.items()}
    sd = round(statistics.stdev(means.values()), 3) if len(means) > 1 else None
    return RuleScore(sum(map(len, by_speaker.values())), means, round(statistics.fmean(means.values()), 3), sd)
