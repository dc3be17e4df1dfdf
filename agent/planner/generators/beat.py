"""Beats: small strokes that mark a word, no two in a row alike."""

from random import Random

from agent.planner.generators import named
from agent.planner.generators.repertoire import Named
from agent.planner.manner import Manner, scaled
from agent.planner.movement import OPPOSITE, SIDES, Movement

STROKE_S = 0.28
KEEP_FORM = 0.5  # the probability that a run of beats keeps its form for one more
DRIFT_M = (0.02, 0.045)  # how far a beat lies from its form's own place, to the other side from the last one


class Beats:
    """The beats of one utterance. A run of them stays with the hands that are already up."""

    def __init__(self, forms: list[Named]) -> None:
        self._forms = forms
        self._form: Named | None = None
        self._outward = 1

    def generate(self, manner: Manner, strength: float, raised: Movement | None, pick: Random) -> Movement:
        """`raised` is the movement that the hands come straight from."""
        habits = manner.habits
        if raised:
            sides = tuple(raised.hands)
        elif pick.random() < habits.both:
            sides = SIDES["2h"]
        else:
            sides = (OPPOSITE[habits.hand] if pick.random() < named.OTHER_HAND else habits.hand,)
        if not (self._form and raised and raised.gesture.kind == "beat" and pick.random() < KEEP_FORM):
            self._form = pick.choice([form for form in self._forms if form is not self._form] or self._forms)
        self._outward = -self._outward
        shift = self._outward * pick.uniform(*DRIFT_M), pick.uniform(-0.02, 0.03), pick.uniform(-0.015, 0.015)
        expressivity = scaled(manner.expressivity, 0.8 + 0.3 * strength + 0.3 * pick.random())
        movement = named.place(self._form["both" if len(sides) == 2 else sides[0]], expressivity, shift)
        return named.uneven(movement, habits.hand, pick)
