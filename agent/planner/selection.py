"""Which of a clause's intents this speaker, in this stance, acts on."""

from collections.abc import Iterable, Iterator
from random import Random

from agent.language.intents import NOT_HANDS, POINT, THING, Clause, Intent
from agent.planner.manner import Manner

BEAT = "beat"
THRESHOLD = 0.5  # the strength from which the average speaker, in the neutral stance, makes a gesture
FILLER = 0.35  # the same, for the one gesture of a clause that has no other
JUST_MADE, RECENTLY_MADE = 0.05, 0.3  # multiply the odds of a named gesture that would come again
PROMINENT = 0.7  # the prominence from which a word may take a beat
SERIAL = (THING, POINT, "list", BEAT)  # these may come in a row
MEANT = 0.15  # a word whose own gesture was passed over is this much more worth a beat


def for_hands(
    clause: Clause, manner: Manner, made: Iterable[str], draw: Random | None
) -> tuple[list[Intent], list[Intent]]:
    """The intents to perform, and at most one more for arms that would be idle.

    `made` names the latest gestures, oldest first. GNetIc still decides on each thing, by the speaker's own network.
    """
    chosen, fillers, recent = [], [], list(made)
    for intent in clause.intents:
        if intent.kind in NOT_HANDS:
            continue
        rate = manner.stance_rate * (1 if intent.name == THING else manner.habits.rate)
        if intent.name in recent and intent.name not in SERIAL:
            rate *= JUST_MADE if intent.name == recent[-1] else RECENTLY_MADE
        probability = _reweighed(intent.strength, rate)
        if intent.forced or probability >= (draw.random() if draw and intent.name != THING else THRESHOLD):
            chosen.append(intent)
            recent.append(intent.name)
        elif probability >= FILLER and not draw:
            fillers.append(intent)
    return chosen, [] if chosen else sorted(fillers, key=lambda intent: intent.strength)[-1:]


def for_head(clause: Clause, manner: Manner, pick: Random) -> list[Intent]:
    """The weak ones come only now and then, since a head that nods at every full stop looks mechanical."""
    rate = manner.stance_rate * manner.habits.rate
    return [
        intent
        for intent in clause.intents
        if intent.kind == "head" and (intent.strength >= THRESHOLD or pick.random() < _reweighed(intent.strength, rate))
    ]


def _reweighed(probability: float, odds: float) -> float:
    return odds * probability / (odds * probability + 1 - probability)


def beats(clause: Clause) -> Iterator[Intent]:
    """One for each word that may take a beat. Its strength is how much the word is worth one."""
    meant = {intent.word for intent in clause.intents}
    for i, token in enumerate(clause.tokens):
        if token.prominence >= PROMINENT and not token.still:
            worth = min(token.prominence + MEANT * (i in meant), 1)
            yield Intent("beat", BEAT, i, strength=worth, reason="A beat marks this prominent word.")
