"""Any of the five learners, behind one interface."""

from dataclasses import dataclass, replace
from functools import cache

from agent.planner.gnetic.network import Style
from agent.planner.gnetic.vocabulary import AVERAGE
from agent.training.gestures.corpus.cases import MISSING, SPEAKER, Cases
from agent.training.gestures.corpus.reading import vocabulary
from agent.training.gestures.learning import structure
from agent.training.gestures.learning.agreement import Gap, close_gaps, find_follow_ups
from agent.training.gestures.learning.dependence import Family
from agent.training.gestures.learning.em import fit_tables, frequencies, style_of

Links = dict[str, dict[str, float | None]]  # choice -> parent -> significance level

_planner_states = cache(vocabulary)


@dataclass(frozen=True)
class LearnerOptions:
    learner: str = "pooled"  # or k2, mcmc, pc, npc
    level: float = 0.01  # of PC's and NPC's tests
    seed: int = 0  # of MCMC


class Learner:
    """Learns networks for the speakers of these cases, and for `average`. A speaker with no rows gets the average."""

    def __init__(self, cases: Cases, options: LearnerOptions) -> None:
        self.follow_ups = find_follow_ups(cases)
        self._cases, self._options = replace(cases, follow_ups=self.follow_ups), options
        self.gaps: dict[str, list[Gap]] = {}
        self._frequencies = frequencies(cases)
        self.speakers = [cases.states[SPEAKER][i] for i in sorted(set(cases.codes[SPEAKER].tolist()) - {MISSING})]
        self._pooled = {}
        if options.learner == "pooled":
            from agent.training.gestures.learning.pooled import PooledTable  # its optimiser is slow to import

            self._pooled = {family.choice: PooledTable(family) for family in self._families(AVERAGE)}

    def style(self, speaker: str) -> Style:
        """Learns a speaker's network. `gaps` then has the shares that had to be corrected."""
        style = self._fit(speaker)
        self.gaps[speaker] = close_gaps(self._rows(speaker), style)
        return style

    def _fit(self, speaker: str) -> Style:
        own = speaker if speaker in self.speakers else None
        if self._pooled:
            factors = {choice: table.factors(own) for choice, table in self._pooled.items()}
            return style_of(self._cases, frequencies(self._rows(speaker), self._frequencies), factors)
        parents = {family.choice: self._search(family) for family in self._families(speaker)}
        return fit_tables(self._rows(speaker), parents, self._frequencies)

    def links(self, speaker: str, style: Style) -> Links:
        """Returns the style's links, with their strength in this speaker's rows."""
        return {f.choice: structure.strengths(f, style.parents(f.choice)) for f in self._families(speaker)}

    def _rows(self, speaker: str) -> Cases:
        return self._cases.of(speaker) if speaker in self.speakers else self._cases

    def _families(self, speaker: str) -> list[Family]:
        cases = self._rows(speaker)
        return [Family(cases, choice, _planner_states()) for choice in cases.choices]

    def _search(self, family: Family) -> list[str]:
        if self._options.learner == "k2":
            return structure.k2(family)
        if self._options.learner == "mcmc":
            return structure.mcmc(family, self._options.seed)
        return {"pc": structure.pc, "npc": structure.npc}[self._options.learner](family, self._options.level)
