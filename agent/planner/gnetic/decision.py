"""The four choices, made in the paper's order, and made again when the post-check finds a clash."""

from dataclasses import dataclass
from random import Random

from agent.messages.gestures import Why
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


@dataclass(slots=True)
class Decision:
    """One request's choices, which end up in `known`. With `draw` they are sampled; without, the most probable."""

    network: Network
    formulator: Formulator
    known: dict[str, str]
    features: tuple[str | None, ...]  # the fields of a `Case` after the three choices
    mentions: int  # earlier ones
    draw: Random | None
    why: Why

    def decide(self, rate: float, enabled: bool) -> Form | None:
        """None is no gesture. The later posteriors then tell what the gesture would have been."""
        known = self.known
        if "technique" in known or "handedness" in known or "handshape" in known:
            known.setdefault("gesture", "true")
        made = self._rank("gesture", rate)[0] == "true" and enabled
        known["gesture"] = "true"
        if made:
            form = self._search("technique")
            # A gesture never depicts the wrong thing, so evidence that forces a clash gives way.
            for choice in () if form else ("handshape", "technique", "handedness"):
                if known.pop(choice, None) and (form := self._search("technique")):
                    break
            return form
        for choice in _NEXT:
            known[choice] = self._rank(choice)[0]
        return None

    def _search(self, choice: str) -> Form | None:
        """Try each value of `choice` in turn, and under it those of the later choices, until a form passes."""
        known, following = self.known, _NEXT[choice]
        forced = choice in known
        for value in self._rank(choice):
            known[choice] = value
            if following:
                if form := self._search(following):
                    return form
                continue
            form, rules, clash = self.formulator.formulate(
                (known["technique"], known["handedness"], value, *self.features)
            )
            if not clash:
                self.why.rules = rules.copy()
                return form
            if clash not in self.why.replanned:
                self.why.replanned.append(clash)
        if not forced:
            del known[choice]
        return None

    def _rank(self, choice: str, rate: float = 1.0) -> list[str]:
        """The values in the order to try them."""
        posterior = self.network.posterior(choice, self.known)
        if self.mentions or rate != 1.0:
            posterior = self._reweigh(posterior, FADING[choice], rate)
        self.why.posteriors[choice] = posterior.copy()
        if choice in self.known:
            return [self.known[choice]]
        if draw := self.draw:  # the winner of an exponential race is a sample, and so is the best of any that remain
            return sorted(self.network.states[choice], key=lambda value: draw.expovariate(posterior[value]))
        return list(posterior)

    def _reweigh(self, posterior: Distribution, powers: dict[str, float], rate: float) -> Distribution:
        weights = posterior.copy()
        for value, power in powers.items():
            weights[value] *= rate * (self.mentions + 1) ** power
        return ranked(weights, weights.values())
