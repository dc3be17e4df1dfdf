"""The paper's four ways to learn a structure (Bergmann & Kopp, section 6).

The order of the choices is given, links run from the situation to the choices, and the situation's variables have no
links among themselves. So learning the graph is choosing each choice's parents.
"""

import math
import random
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations

from agent.training.gestures.learning.dependence import Family

LEVELS = (0.001, 0.01, 0.05)
MAX_GIVEN = 3  # variables that an independence test is conditioned on
CHAINS, BURN_IN, SAMPLES = 5, 5, 30  # the last two for each variable


def k2(family: Family) -> list[str]:
    """Adds the parent that raises the BIC most, until none does."""
    parents: list[str] = []
    while True:
        others = [name for name in family.candidates if name not in parents and family.fits([*parents, name])]
        gains = {name: family.bic_gain(name, parents) for name in others}
        if max(gains.values(), default=0) <= 0:
            return parents
        parents.append(max(gains, key=gains.__getitem__))


def mcmc(family: Family, seed: int) -> list[str]:
    """Runs Metropolis chains from the empty graph, under the BIC. The set of parents that they visit most wins."""
    draw = random.Random(seed)
    names = family.candidates

    @cache  # a chain mostly proposes moves that it has weighed before
    def gain(name: str, parents: frozenset[str]) -> float:
        if name in parents:
            return -gain(name, parents - {name})
        return family.bic_gain(name, parents) if family.fits([*parents, name]) else -math.inf

    visited = []
    for _ in range(CHAINS):
        parents = frozenset[str]()
        chain = []
        for name in draw.choices(names, k=(BURN_IN + SAMPLES) * len(names)):
            if gain(name, parents) > math.log(1 - draw.random()):
                parents ^= {name}
            chain.append(parents)
        visited += chain[BURN_IN * len(names) :]
    return _strongest_first(family, sorted(Counter(visited or [frozenset[str]()]).most_common(1)[0][0]))


def pc(family: Family, level: float) -> list[str]:
    """Starts from all the links, and removes those that more and more of the others explain away, in any order."""
    parents = _strongest_first(family, family.candidates)
    for size in range(MAX_GIVEN + 1):
        parents = [name for name in parents if not _separated(family, name, parents, size, level)]
    return family.within_limit(parents)


def npc(family: Family, level: float) -> list[str]:
    """Runs PC under the necessary path condition (Steck & Tresp): only links that are present explain one away.

    PC may remove a link on the strength of another that it then removes too. Such links return, strongest first.
    """
    parents = pc(family, level)
    for name in _strongest_first(family, family.candidates):
        sizes = range(MAX_GIVEN + 1)
        if name not in parents and not any(_separated(family, name, parents, size, level) for size in sizes):
            parents.append(name)
    return family.within_limit(parents)


def strengths(family: Family, parents: Sequence[str]) -> dict[str, float | None]:
    """Returns each link's strictest significance level at which NPC finds it, or None if it doesn't."""
    found = {level: npc(family, level) for level in LEVELS}
    return {name: next((level for level in LEVELS if name in found[level]), None) for name in parents}


def _separated(family: Family, name: str, parents: list[str], size: int, level: float) -> bool:
    others = [other for other in parents if other != name]
    return any(family.independence(name, given).p > level for given in combinations(others, size))


def _strongest_first(family: Family, names: Sequence[str]) -> list[str]:
    return sorted(names, key=lambda name: -family.independence(name).z)
