"""Nods, shakes, tilts and gaze."""

from collections.abc import Sequence
from random import Random
from typing import Literal, cast

from agent.language.intents import Intent
from agent.messages.gestures import Expressivity, Vector
from agent.messages.utterances import HeadMove
from agent.motion.vectors import rounded, unit
from agent.planner.word_times import TokenTime

HeadKind = Literal["nod", "shake", "tilt", "gaze"]

SECONDS = {"nod": 0.5, "shake": 0.8, "tilt": 1.1, "gaze": 0.9}
LONGEST_S = 1.6
LEAD_S, GAZE_LEAD_S = 0.12, 0.35  # before the word; the eyes reach a place before the hand does


def generate(intents: list[Intent], spans: Sequence[TokenTime], manner: Expressivity, pick: Random) -> list[HeadMove]:
    """In the spans' time. Of two moves at once the stronger stays, but a gaze can go with any other kind."""
    moves: list[HeadMove] = []
    for intent in sorted(intents, key=lambda intent: -intent.strength):
        kind, gazes = cast(HeadKind, intent.name), intent.name == "gaze"
        first, last = spans[intent.word], spans[max(intent.until or 0, intent.word)]
        start = first.start - (GAZE_LEAD_S if gazes else LEAD_S)
        end = max(start + SECONDS[kind] / manner.speed, min(last.end, start + LONGEST_S))
        if not intent.forced and any(
            (old.kind == "gaze") == gazes and start < old.end and old.start < end for old in moves
        ):
            continue
        move = HeadMove(kind=kind, word=first.word, start=start, end=end)
        if gazes:
            move.direction = rounded(unit(intent.direction or _aside(pick)))
        else:
            lean = pick.choice((-1, 1)) if kind == "tilt" else 1
            move.amount = round(lean * manner.extent * min(0.3 + intent.strength, 1), 2)
        moves.append(move)
    return sorted(moves, key=lambda move: move.start)


def _aside(pick: Random) -> Vector:
    """Where a speaker looks while finding words."""
    return pick.choice((-1, 1)) * pick.uniform(0.25, 0.45), pick.uniform(-0.2, 0.15), 1.0
