"""What the face shows of a clause: a smile, bad news, a question, and the brows on its stressed words."""

from collections.abc import Sequence
from typing import Literal, cast

from agent.language.intents import Clause
from agent.messages.utterances import FaceMove
from agent.planner.word_times import TokenTime

FaceKind = Literal["smile", "frown", "question"]

SHORTEST_S = 1.0  # of a smile or a frown
STRESSED = 0.7  # the prominence from which a word moves the brows
STRESS_GAP = 3  # words from one such move to the next, at least


def generate(clause: Clause, spans: Sequence[TokenTime]) -> list[FaceMove]:
    """In the spans' time. An expression lasts from its word to the end of the clause."""
    moves: dict[str, FaceMove] = {}
    for intent in clause.intents:
        if intent.kind == "face" and intent.name not in moves:
            first = spans[intent.word]
            end = spans[-1].end if intent.name == "question" else max(spans[-1].end, first.start + SHORTEST_S)
            kind = cast(FaceKind, intent.name)
            moves[kind] = FaceMove(kind=kind, word=first.word, start=first.start, end=end, amount=intent.strength)
    stresses = [
        FaceMove(kind="stress", word=spans[i].word, start=spans[i].start, end=spans[i].end, amount=prominence)
        for i, prominence in _stressed(clause).items()
    ]
    return sorted([*moves.values(), *stresses], key=lambda move: move.start)


def _stressed(clause: Clause) -> dict[int, float]:
    """The most prominent words, no two of them close together."""
    prominence = {i: token.prominence for i, token in enumerate(clause.tokens) if token.prominence >= STRESSED}
    chosen: dict[int, float] = {}
    for i in sorted(prominence, key=prominence.__getitem__, reverse=True):
        if chosen.keys().isdisjoint(range(i - STRESS_GAP + 1, i + STRESS_GAP)):
            chosen[i] = prominence[i]
    return chosen
