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
LOWER_OVER_UPPER = 0.87  # the usual forearm over the upper arm, and shin over thigh
LONGEST_HAND, HAND_SPREAD = 0.4, 0.15  # or foot, as a share of the limb
TWINS_DIFFER = 0.25  # at most, as a share of their bones' length
HELPER_COST = 2  # of a joint whose name says that it is a twist joint, a finger or the like
NAMED_PAIR_REWARD = 3  # for each of up to two names that say what a pair of limbs is
LEGS_REWARD = 7  # for a reading that finds legs as well as arms
MAX_LEG_COST = 5  # odd legs are still better evidence than none
TIED_COST = 0.1  # two readings this close are ambiguous
# Joints within a bone only twist it, so they are few and lie on its line.
SKIPPED_JOINT_COST = 0.8
BENT_BONE_COST = 40  # for each share of a bone by which its two ends are nearer than the way along it
IN_FINGER_COST = 3  # of a wrist that lies past the palm
IN_END_SITE_COST = 2  # of a wrist that is no joint of its own
SHORTNESS_COST = 1.5  # for each factor of e by which a limb is shorter than its chain


@dataclass(frozen=True)
class LimbModel:
    """What marks out a limb: a reward for the name of each of its three joints, and how far out it starts."""

    rewards: tuple[dict[str, float], dict[str, float], dict[str, float]]
    half_width: float  # from the body's middle to the limb's first joint, over the limb's length

    def named(self, part: str) -> bool:
        return any(part in rewards for rewards in self.rewards)


ARM = LimbModel(({"upper_arm": 2.5, "shoulder": 0.7, "collar": -2.5}, {"elbow": 2.5}, {"wrist": 2.5}), 0.33)
LEG = LimbModel(({"thigh": 1}, {"knee": 2.5}, {"ankle": 2.5}), 0.14)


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
    """Returns the pairs of chains below a joint whose bones have like lengths."""
    chains = [rig.chain(child, through) for child in sorted(rig.children[fork], key=rig.span)[-MAX_BRANCHES:]]
    scored = []
    for a, b in itertools.combinations(sorted(chains), 2):
        bones = [(rig.lengths[i], rig.lengths[j]) for i, j in zip(a[:5], b[:5], strict=False)]
        total = sum(map(max, bones))
        if total and min(len(a), len(b)) >= min(max(len(a), len(b)), 3):
            scored.append((sum(abs(i - j) for i, j in bones) / total, a, b))
    pairs, taken = [], set[int]()
    for difference, a, b in sorted(scored):
        if difference < TWINS_DIFFER and not {a[0], b[0]} & taken:
            taken |= {a[0], b[0]}
            pairs.append((a, b))
    return pairs


def arms_and_legs(rig: Rig, hints: Sequence[Hint], root: int) -> tuple[Pair | None, Pair | None]:
    forks = [j for j, below in enumerate(rig.children) if len(below) > 1 and root in rig.ancestry(j)]
    # A twist joint's branch can reach further than the hand's.
    to_ends = set(rig.needed_for(j for j, hint in enumerate(hints) if hint.part in ("wrist", "ankle")))
    found = [chains for fork in forks for chains in twins(rig, fork, to_ends) if len(chains[0]) >= 3]
    found = sorted(found, key=lambda chains: -rig.reach[chains[0][0]])[:MAX_BRANCHES]

    def read_as(model: LimbModel, other: LimbModel) -> list[tuple[int, Pair]]:
        """Returns the pairs that can be this sort of limb, each with the number of its names that say so."""
        readings = []
        for chains in found:
            votes = sum(model.named(hints[j].part) - other.named(hints[j].part) for j in chains[0][:MAX_CHAIN])
            if votes >= 0 and (pair := _pair(rig, hints, chains, model)):
                readings.append((min(votes, 2), pair))
        longest = max((pair.length for _, pair in readings), default=0)
        return [(votes, pair) for votes, pair in readings if votes > 1 or pair.length > 0.3 * longest]

    arms, legs = read_as(ARM, LEG), read_as(LEG, ARM)
    choices: list[tuple[float, Pair, Pair | None]] = []
    for arm_votes, arm in arms:
        alone = arm.limbs[0].cost - NAMED_PAIR_REWARD * arm_votes
        choices.append((alone, arm, None))
        for leg_votes, leg in legs:
            if leg.limbs[0].chain[0] not in (limb.chain[0] for limb in arm.limbs):
                cost = min(leg.limbs[0].cost, MAX_LEG_COST) + _mismatch(rig, arm, leg)
                reward = LEGS_REWARD + NAMED_PAIR_REWARD * leg_votes
                choices.append((alone + cost - reward, arm, leg))
    return min(choices, key=lambda choice: choice[0], default=(0, None, None))[1:]


def _mismatch(rig: Rig, arms: Pair, legs: Pair) -> float:
    """Returns the cost of these arms with these legs, which should be longer and start nearer the waist."""
    waist = rig.common_ancestor(arms.fork, legs.fork)
    up, down = (rig.distance(pair.limbs[0].joints[0], waist) / legs.length for pair in (arms, legs))
    lengths = _misfit(legs.length / arms.length, usual=1.5, spread=0.4, most=4)
    legs_start_nearer = 14 * max(-0.25, min(up - down, 0.25))
    trunk = _misfit(up + 0.01, usual=0.75, spread=0.3, most=2.5)
    return lengths - legs_start_nearer + trunk


def _pair(rig: Rig, hints: Sequence[Hint], chains: tuple[list[int], list[int]], model: LimbModel) -> Pair | None:
    a, b = (_limb(rig, hints, chain, _half_widths(rig, chain, twin), model) for chain, twin in (chains, chains[::-1]))
    return Pair(rig.parents[chains[0][0]], (a, b)) if a and b else None


def _half_widths(rig: Rig, chain: list[int], twin: list[int]) -> dict[int, float]:
    """Returns how far each joint is from the body's middle: in the zero pose if that is a body, or along the bones."""
    whole = rig.distance(chain[-1], chain[0])
    apart = [math.dist(rig.zero_pose[a], rig.zero_pose[b]) / 2 for a, b in zip(chain[:MAX_CHAIN], twin, strict=False)]
    along = {joint: apart[0] + rig.distance(joint, chain[0]) for joint in chain}
    spreads_out = max(apart) > apart[0] + 0.08 * whole
    return along | dict(zip(chain, apart, strict=False)) if spreads_out else along


def _limb(rig: Rig, hints: Sequence[Hint], chain: list[int], widths: dict[int, float], model: LimbModel) -> Limb | None:
    """Returns the three joints of a chain that look most like a limb."""
    whole = rig.distance(chain[-1], chain[0])
    groups = _by_place(rig, chain, whole)
    out = [rig.distance(group[0], chain[0]) for group in groups]  # along the bones
    places = [rig.zero_pose[group[0]] for group in groups]
    parts = [{hints[j].part for j in group} for group in groups]
    palm = next((i for i, group in enumerate(groups) if out[i] > whole / 2 and _has_thumb(rig, group)), len(groups))
    for i in range(len(parts)):
        if "shoulder" in parts[i] and {"upper_arm", "elbow"} <= set().union(*parts[i + 1 :]):
            parts[i] = {"collar"}

    def name_cost(i: int, rewards: dict[str, float]) -> float:
        fresh = parts[i] - parts[i - 1] if i else parts[i]  # "upperarm02" only continues "upperarm01"
        unnamed = -HELPER_COST if parts[i] == {"helper"} else 0
        return -max((rewards[part] for part in fresh if part in rewards), default=unnamed)

    name_costs = [[name_cost(i, rewards) for i in range(len(groups))] for rewards in model.rewards]

    def shape_cost(first: int, middle: int, last: int) -> float:
        """Weighs the proportions of the two bones, of the body's width and of the hand."""
        upper, lower = out[middle] - out[first], out[last] - out[middle]
        length = upper + lower
        bones = _misfit(lower / upper, LOWER_OVER_UPPER, spread=0.3)
        width = _misfit(widths[groups[first][0]] / length + 0.01, model.half_width, spread=0.4, most=4)
        hand_excess = max((whole - out[last]) / length - LONGEST_HAND, 0)
        hand = (hand_excess / HAND_SPREAD) ** 2 / 2
        if name_costs[1][middle] < 0 and name_costs[2][last] < 0:
            hand = min(hand, 1)  # a hand that is named so may hold a prop
        return bones + width + hand - SHORTNESS_COST * math.log(length / whole)

    def bone_cost(start: int, end: int) -> float:
        straightness = math.dist(places[start], places[end]) / (out[end] - out[start])
        return SKIPPED_JOINT_COST * (end - start - 1) + BENT_BONE_COST * (1 - straightness)

    def total_cost(first: int, middle: int, last: int) -> float:
        """Returns the cost of taking these three for the shoulder, elbow and wrist, or the hip, knee and ankle."""
        names = name_costs[0][first] + name_costs[1][middle] + name_costs[2][last]
        bones = bone_cost(first, middle) + bone_cost(middle, last)
        ending = IN_FINGER_COST * (last > palm) + IN_END_SITE_COST * (not rig.names[groups[last][0]])
        return names + shape_cost(first, middle, last) + bones + ending

    scored = sorted(
        (total_cost(a, b, c), (groups[a][0], groups[b][0], groups[c][0]), out[c] - out[a])
        for a, b, c in itertools.combinations(range(len(groups)), 3)
        if out[a] < out[b] < out[c]
    )
    if not scored:
        return None
    (cost, joints, length), *others = scored
    return Limb(chain, joints, length, cost, others[0][1] if others and others[0][0] - cost < TIED_COST else None)


def _by_place(rig: Rig, chain: list[int], whole: float) -> list[list[int]]:
    """Groups the joints that are in one place, such as an arm and its roll joint."""
    groups: list[list[int]] = []
    for joint in chain:
        if groups and rig.lengths[joint] <= NO_LENGTH * whole:
            groups[-1].append(joint)
        else:
            groups.append([joint])
    return groups[:MAX_CHAIN]


def _has_thumb(rig: Rig, group: list[int]) -> bool:
    """Says whether branches fan out here. A twist joint is a branch too, but it lies on its bone."""
    branches = [c for j in group for c in rig.children[j][:MAX_BRANCHES] if rig.names[c] and c not in group]
    firsts = [next((j for j in rig.chain(c) if rig.lengths[j]), c) for c in branches]
    ways = [unit(rig.offsets[j]) for j in firsts if rig.lengths[j]]
    return any(dot(ways[0], way) < 0.95 for way in ways[1:])


def _misfit(value: float, usual: float, spread: float, most: float = math.inf) -> float:
    """Returns the cost of a ratio under a log-normal distribution, up to `most`."""
    return min((math.log(value / usual) / spread) ** 2 / 2, most)
