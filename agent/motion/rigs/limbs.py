"""Finding a rig's arms and legs from its shape, with names as hints.

A cost is about minus the logarithm of a likelihood. The proportions are those of human rigs, with wide margins.
"""

import itertools
import math
from collections.abc import Container, Sequence
from dataclasses import dataclass

from agent.motion.rigs.names import Hint
from agent.motion.rigs.rig import Rig
from agent.motion.vectors import dot, unit

MAX_BRANCHES = 16  # per joint, and pairs per rig: the longest count
MAX_CHAIN = 14  # a limb's three joints are among its first so many
NO_LENGTH = 0.01  # as a share of the limb: a joint this close to its parent is in the same place


@dataclass(frozen=True)
class Kind:
    """What marks out a limb: a reward for the name of each of its three joints, and how far out it starts."""

    rewards: tuple[dict[str, float], dict[str, float], dict[str, float]]
    half_width: float  # from the body's middle to the limb's first joint, over the limb's length

    def named(self, part: str) -> bool:
        return any(part in rewards for rewards in self.rewards)


ARM = Kind(({"upper_arm": 2.5, "shoulder": 0.7, "collar": -2.5}, {"elbow": 2.5}, {"wrist": 2.5}), 0.33)
LEG = Kind(({"thigh": 1}, {"knee": 2.5}, {"ankle": 2.5}), 0.14)


@dataclass(frozen=True)
class Limb:
    chain: list[int]
    joints: tuple[int, int, int]  # shoulder, elbow, wrist; or hip, knee, ankle
    length: float
    cost: float
    rival: tuple[int, int, int] | None  # another reading that fits as well


@dataclass(frozen=True)
class Pair:
    """Two branches of one joint that are each other's mirror image, read as arms or as legs."""

    fork: int
    limbs: tuple[Limb, Limb]

    @property
    def length(self) -> float:
        return self.limbs[0].length


def twins(rig: Rig, fork: int, through: Container[int] = ()) -> list[tuple[list[int], list[int]]]:
    """The pairs of chains below a joint whose bones have like lengths."""
    chains = [rig.chain(child, through) for child in sorted(rig.children[fork], key=rig.span)[-MAX_BRANCHES:]]
    scored = []
    for a, b in itertools.combinations(sorted(chains), 2):
        bones = [(rig.lengths[i], rig.lengths[j]) for i, j in zip(a[:5], b[:5], strict=False)]
        total = sum(map(max, bones))
        if total and min(len(a), len(b)) >= min(max(len(a), len(b)), 3):
            scored.append((sum(abs(i - j) for i, j in bones) / total, a, b))
    pairs, taken = [], set[int]()
    for difference, a, b in sorted(scored):
        if difference < 0.25 and not {a[0], b[0]} & taken:
            taken |= {a[0], b[0]}
            pairs.append((a, b))
    return pairs


def arms_and_legs(rig: Rig, hints: Sequence[Hint], root: int) -> tuple[Pair | None, Pair | None]:
    forks = [j for j, below in enumerate(rig.children) if len(below) > 1 and root in rig.ancestry(j)]
    # A twist joint's branch can reach further than the hand's.
    to_ends = set(rig.needed_for(j for j, hint in enumerate(hints) if hint.part in ("wrist", "ankle")))
    found = [chains for fork in forks for chains in twins(rig, fork, to_ends) if len(chains[0]) >= 3]
    found = sorted(found, key=lambda chains: -rig.reach[chains[0][0]])[:MAX_BRANCHES]

    def read_as(kind: Kind, other: Kind) -> list[tuple[int, Pair]]:
        """The pairs that can be of this kind, each with the number of its names that say so."""
        readings = []
        for chains in found:
            votes = sum(kind.named(hints[j].part) - other.named(hints[j].part) for j in chains[0][:MAX_CHAIN])
            if votes >= 0 and (pair := _pair(rig, hints, chains, kind)):
                readings.append((min(votes, 2), pair))
        longest = max((pair.length for _, pair in readings), default=0)
        return [(votes, pair) for votes, pair in readings if votes > 1 or pair.length > 0.3 * longest]

    arms, legs = read_as(ARM, LEG), read_as(LEG, ARM)
    choices: list[tuple[float, Pair, Pair | None]] = []
    for arm_votes, arm in arms:
        alone = arm.limbs[0].cost - 3 * arm_votes
        choices.append((alone, arm, None))
        for leg_votes, leg in legs:
            if leg.limbs[0].chain[0] not in (limb.chain[0] for limb in arm.limbs):
                cost = min(leg.limbs[0].cost, 5) + _mismatch(rig, arm, leg) - 3 * leg_votes - 7
                choices.append((alone + cost, arm, leg))
    return min(choices, key=lambda choice: choice[0], default=(0, None, None))[1:]


def _mismatch(rig: Rig, arms: Pair, legs: Pair) -> float:
    """Legs are about half as long again as arms, and start nearer the waist. Long hair starts too far from it."""
    waist = rig.common_ancestor(arms.fork, legs.fork)
    up, down = (rig.distance(pair.limbs[0].joints[0], waist) / legs.length for pair in (arms, legs))
    cost = min(_misfit(legs.length / arms.length, 1.5, 0.4), 4) - 14 * max(-0.25, min(up - down, 0.25))
    return cost + min(_misfit(up + 0.01, 0.75, 0.3), 2.5)


def _pair(rig: Rig, hints: Sequence[Hint], chains: tuple[list[int], list[int]], kind: Kind) -> Pair | None:
    a, b = (_limb(rig, hints, chain, _half_widths(rig, chain, twin), kind) for chain, twin in (chains, chains[::-1]))
    return Pair(rig.parents[chains[0][0]], (a, b)) if a and b else None


def _half_widths(rig: Rig, chain: list[int], twin: list[int]) -> dict[int, float]:
    """How far each joint is from the body's middle: in the zero pose, or along the bones where that is no body."""
    whole = rig.distance(chain[-1], chain[0])
    apart = [math.dist(rig.zero_pose[a], rig.zero_pose[b]) / 2 for a, b in zip(chain[:MAX_CHAIN], twin, strict=False)]
    along = {joint: apart[0] + rig.distance(joint, chain[0]) for joint in chain}
    return along | dict(zip(chain, apart, strict=False)) if max(apart) > apart[0] + 0.08 * whole else along


def _limb(rig: Rig, hints: Sequence[Hint], chain: list[int], widths: dict[int, float], kind: Kind) -> Limb | None:
    """The three joints of a chain that look most like a limb."""
    whole = rig.distance(chain[-1], chain[0])
    # Of joints in one place, such as an arm and its roll joint, the first stands for all and takes the best name.
    groups: list[list[int]] = []
    for joint in chain:
        if groups and rig.lengths[joint] <= NO_LENGTH * whole:
            groups[-1].append(joint)
        else:
            groups.append([joint])
    del groups[MAX_CHAIN:]
    out = [rig.distance(group[0], chain[0]) for group in groups]
    places = [rig.zero_pose[group[0]] for group in groups]
    parts = [{hints[j].part for j in group} for group in groups]
    palm = next((i for i, group in enumerate(groups) if out[i] > whole / 2 and _has_thumb(rig, group)), len(groups))
    for i in range(len(parts)):
        if "shoulder" in parts[i] and {"upper_arm", "elbow"} <= set().union(*parts[i + 1 :]):
            parts[i] = {"collar"}

    def name_cost(i: int, rewards: dict[str, float]) -> float:
        fresh = parts[i] - parts[i - 1] if i else parts[i]  # "upperarm02" only continues "upperarm01"
        return -max((rewards[part] for part in fresh if part in rewards), default=-2 * (parts[i] == {"helper"}))

    names = [[name_cost(i, rewards) for i in range(len(groups))] for rewards in kind.rewards]
    scored = []
    for a, b, c in itertools.combinations(range(len(groups)), 3):
        upper, lower, length = out[b] - out[a], out[c] - out[b], out[c] - out[a]
        if min(upper, lower) > 0:
            cost = _misfit(lower / upper, 0.87, 0.3) + names[0][a] + names[1][b] + names[2][c]
            cost += min(_misfit(widths[groups[a][0]] / length + 0.01, kind.half_width, 0.4), 4)
            # Too long a hand is unlikely, but one that is named so may hold a prop.
            hand = (max((whole - out[c]) / length - 0.4, 0) / 0.15) ** 2 / 2
            cost += min(hand, 1) if names[1][b] < 0 > names[2][c] else hand
            # Joints within a bone only twist it, so they are few and lie on its line.
            bent = 2 - math.dist(places[a], places[b]) / upper - math.dist(places[b], places[c]) / lower
            cost += 0.8 * (c - a - 2) + 40 * bent
            cost += 3 * (c > palm) + 2 * (not rig.names[groups[c][0]]) - 1.5 * math.log(length / whole)
            scored.append((cost, (groups[a][0], groups[b][0], groups[c][0]), length))
    if not scored:
        return None
    (cost, joints, length), *others = sorted(scored)
    return Limb(chain, joints, length, cost, others[0][1] if others and others[0][0] - cost < 0.1 else None)


def _has_thumb(rig: Rig, group: list[int]) -> bool:
    """Branches that fan out. A twist joint is a branch too, but it lies on its bone."""
    branches = [c for j in group for c in rig.children[j][:MAX_BRANCHES] if rig.names[c] and c not in group]
    firsts = [next((j for j in rig.chain(c) if rig.lengths[j]), c) for c in branches]
    ways = [unit(rig.offsets[j]) for j in firsts if rig.lengths[j]]
    return any(dot(ways[0], way) < 0.95 for way in ways[1:])


def _misfit(value: float, usual: float, spread: float) -> float:
    return (math.log(value / usual) / spread) ** 2 / 2
