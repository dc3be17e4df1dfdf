"""The four choices, made in the paper's order, and made again when the post-check finds a clash."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from agent.messages.gestures import Clash, Why
from agent.planner.gnetic.form import Form, Formulator
from agent.planner.gnetic.network import Distribution, Network, ranked

# A referent's n-th mention multiplies the odds of these values by n to this power. -1.5 follows a published fall in
# gesture rate over six rounds (85, 69, 50, 43, 34 and 30%); the others, which simplify the gesture, are authored.
FADING: dict[str, dict[str, float]] = {
    "gesture": {"true": -1.5},
    "technique": {"drawing": -1.2, "shaping": -1.2},
    "handedness": {"2h": -0.6},
    "handshape": {},
}
_NEXT = {"technique": "handedness", "handedness": "handshape", "handshape": None}


class Choices(NamedTuple):
    technique: str
    handedness: str
    handshape: str
    form: Form


@dataclass(slots=True)
class Decision:
    """Makes one referent's choices. With `draw` they are sampled, and without it they are the most probable."""

    network: Network
    formulator: Formulator
    evidence: dict[str, str]
    features: tuple[str | None, ...]  # the fields of a `Case` after the three choices
    unfit: Mapping[str, str]  # the techniques that would mislead whatever their form, and why
    mentions: int  # how often the referent was mentioned before
    draw: Random | None
    why: Why = field(init=False)
    _known: dict[str, str] = field(init=False)  # the evidence, and the choices so far

    def decide(self, rate: float, enabled: bool) -> Choices | None:
        """Returns the choices, or None for no gesture. `why` then still tells what the gesture would have been."""
        self.why = Why({}, {}, [], self.evidence)
        known = self._known = self.evidence.copy()
        if "technique" in known or "handedness" in known or "handshape" in known:
            known.setdefault("gesture", "true")
        made = self._rank("gesture", rate)[0] == "true" and enabled
        known["gesture"] = "true"
        if not made:
            for choice in _NEXT:
                known[choice] = self._rank(choice)[0]
            return None
        # A gesture never depicts the wrong thing, so evidence that forces a clash gives way, in this order.
        forced = [choice for choice in ("handshape", "technique", "handedness") if choice in known]
        while not (form := self._search("technique")) and forced:
            del known[forced.pop(0)]
        return Choices(known["technique"], known["handedness"], known["handshape"], form) if form else None

    def _search(self, choice: str) -> Form | None:
        """Tries each value of `choice` in turn, and under it those of the later choices, until a form passes."""
        known = self._known
        following = _NEXT[choice]
        forced = choice in known
        for value in self._rank(choice):
            known[choice] = value
            if choice == "technique" and value in self.unfit and not forced:
                self.why.replanned.append(Clash(value, "any", "any", self.unfit[value]))
            elif form := self._search(following) if following else self._formulate():
                return form
        if not forced:
            del known[choice]
        return None

    def _formulate(self) -> Form | None:
        known = self._known
        form, rules, clash = self.formulator.formulate(
            (known["technique"], known["handedness"], known["handshape"], *self.features)
        )
        if not clash:
            self.why.rules = rules
            return form
        if clash not in self.why.replanned:
            self.why.replanned.append(clash)
        return None

    def _rank(self, choice: str, rate: float = 1.0) -> list[str]:
        """Returns a choice's values in the order in which to try them."""
        posterior = self.network.posterior(choice, self._known)
        if self.mentions or rate != 1.0:
            posterior = self._reweigh(posterior, FADING[choice], rate)
        self.why.posteriors[choice] = posterior
        if choice in self._known:
            return [self._known[choice]]
        if draw := self.draw:  # the winner of an exponential race is a sample, and so is the best of any that remain
            return sorted(self.network.states[choice], key=lambda value: draw.expovariate(posterior[value]))
        return list(posterior)

    def _reweigh(self, posterior: Distribution, powers: dict[str, float], rate: float) -> Distribution:
        weights = posterior.copy()
        for value, power in powers.items():
            weights[value] *= rate * (self.mentions + 1) ** power
        return ranked(weights, weights.values())
