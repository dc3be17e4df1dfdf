"""How well the rule nodes match annotated forms, given the annotated choices (Bergmann & Kopp, Table 4)."""

import math
import re
import statistics
from collections.abc import Collection, Sequence

import msgspec

from agent.errors import UserError
from agent.messages.gestures import Features
from agent.planner.datafiles import read_values
from agent.planner.gnetic.form import Form, Formulator
from agent.planner.gnetic.vocabulary import FORM, MOVEMENTS, ORIENTATIONS, dot, step, unit
from agent.tables import Row
from agent.training.gestures.corpus import SPEAKER, Corpus, cell

_HOLD = ("hold", "none", "[]")


class RuleScore(msgspec.Struct):
    """Degrees for an orientation, and agreement from 0 to 1 for a movement. `mean` and `sd` are over the speakers."""

    cases: int
    speakers: dict[str, float]
    mean: float
    sd: float | None


def score_rules(corpus: Corpus, formulator: Formulator) -> dict[str, RuleScore]:
    """For each form column that the corpus fills in beside a technique and a handedness."""
    scores: dict[str, dict[str, list[float]]] = {node: {} for node in FORM}
    for i, row in enumerate(corpus.rows):
        if not (annotated := [node for node in FORM if cell(row, node)]):
            continue
        known = corpus.cases.known(i)
        if "technique" not in known or "handedness" not in known:
            continue
        subparts = {"true": True, "false": False}.get(known.get("subparts", ""))
        referent = Features(None, known.get("shape"), subparts, known.get("symmetry"), known.get("main_axis"))
        _, features = formulator.view(referent, known.get("position"))
        form = formulator.formulate((known["technique"], known["handedness"], known.get("handshape", ""), *features))[0]
        for node in annotated:
            scores[node].setdefault(known.get(SPEAKER, "unnamed"), []).append(_score(form, row, node))
    return {node: _summarise(by_speaker) for node, by_speaker in scores.items() if by_speaker}


def _score(form: Form, row: Row, node: str) -> float:
    text = cell(row, node).lower()
    if node == "movement_type":
        (kind,) = read_values(row.place, node, text.replace("|", "/"), ("linear", "curved", *_HOLD[:2]))
        return float(form.movement_type == (None if kind in _HOLD else kind))
    if node == "movement_direction":
        return _agreement(form.movement_direction, [] if text in _HOLD else _words(row, node, MOVEMENTS))
    ours = form.palm if node == "palm_orientation" else form.fingers
    cosine = dot(unit(step(ours)), unit(step("/".join(_words(row, node, ORIENTATIONS)))))
    return math.degrees(math.acos(max(min(cosine, 1), -1)))


def _agreement(planned: Sequence[str], annotated: Sequence[str]) -> float:
    """The share of the planned segments that run along an axis that was annotated."""
    if not planned:
        return float(not annotated)
    return statistics.fmean(any(dot(step(ours), step(theirs)) for theirs in annotated) for ours in planned)


def _words(row: Row, node: str, allowed: Collection[str]) -> list[str]:
    words = re.findall(r"\w+", row.cells[node].lower())
    if not words or not set(words) <= set(allowed):
        raise UserError(f"{row.place}: `{node}` is {row.cells[node][:80]!r}: join words from {', '.join(allowed)}")
    return words


def _summarise(by_speaker: dict[str, list[float]]) -> RuleScore:
    means = {speaker: round(statistics.fmean(values), 3) for speaker, values in by_speaker.items()}
    sd = round(statistics.stdev(means.values()), 3) if len(means) > 1 else None
    return RuleScore(sum(map(len, by_speaker.values())), means, round(statistics.fmean(means.values()), 3), sd)
