"""Which joint of a rig is which joint of the canonical skeleton."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agent.errors import UserError
from agent.motion.rigs.limbs import NO_LENGTH, Pair, arms_and_legs, twins
from agent.motion.rigs.names import LEFT, RIGHT, Hint, hints
from agent.motion.rigs.rig import Rig
from agent.motion.skeleton import HEAD, HIPS, JOINTS, LEFT_SHOULDER, NECK, RIGHT_SHOULDER
from agent.motion.vectors import dot, minus, unit
from agent.tables import match_columns, read_table

Choices = tuple[tuple[str, str], ...]  # canonical joint, and its name in the rig ("" for none)

HOW_TO_MAP = "in a mapping file, a CSV with the columns joint and name (--mapping FILE, or ?mapping=FILE on a source)"
_PARTS = ("hips", "neck", "head", *2 * ("upper_arm", "elbow", "wrist"))
_SIDES = (0, 0, 0, *3 * [LEFT], *3 * [RIGHT])


@dataclass(frozen=True)
class Anatomy:
    """Indices into a rig; -1 where it has no such joint."""

    joints: tuple[int, ...]  # in the order of JOINTS
    legs: tuple[tuple[int, int, int, int], ...] = ()  # hip, knee, ankle and the foot's tip
    sided: bool = True  # False: nothing but a pose can tell whether the arms are the right way round

    def swapped(self) -> "Anatomy":
        middle, left, right = (self.joints[i : i + 3] for i in (HIPS, LEFT_SHOULDER, RIGHT_SHOULDER))
        return replace(self, joints=middle + right + left)


def read_mapping(path: Path) -> Choices:
    columns, rows = read_table(path, ("joint", "name"), {"name": ("marker", "markers", "point", "bone")})
    if not {"joint", "name"} <= set(columns):
        raise UserError(f"{path} needs the columns `joint` (such as left_wrist) and `name` (the rig's name for it)")
    choices: dict[str, str] = {}
    for row in rows:
        (joint,), name = match_columns([row.cells["joint"]], JOINTS), row.cells["name"]
        if joint not in JOINTS:
            raise UserError(f"{row.place}: {row.cells['joint']!r} is no joint: write one of {', '.join(JOINTS)}")
        if choices.setdefault(joint, name) != name:
            raise UserError(f"{row.place}: {joint} is already {choices[joint]!r}: remove one of the two rows")
    return tuple(choices.items())


def find_body(rig: Rig, choices: Choices = ()) -> Anatomy:
    """Finds the joints by the rig's shape, with names as hints, or by names alone. `choices` overrule both."""
    chosen = {JOINTS.index(joint): _index(rig, name) for joint, name in choices}
    known = hints(rig.names)
    for slot, joint in chosen.items():
        if joint >= 0:
            known[joint] = Hint(_PARTS[slot], _SIDES[slot])
    roots = [list(rig.ancestry(joint))[-1] for joint in chosen.values() if joint >= 0]
    roots = roots or [joint for joint, parent in enumerate(rig.parents) if parent < 0]
    arms, legs = arms_and_legs(rig, known, max(roots, key=lambda root: len(rig.chain(root)), default=-1))
    if arms and legs and not choices and _on_all_fours(rig, arms, legs):
        raise UserError(f"the rig stands on four legs: if it is a person, name a shoulder {HOW_TO_MAP}")
    body = _by_shape(rig, known, arms, legs, chosen) if arms else body_by_names(known)
    joints = tuple(chosen.get(slot, joint) for slot, joint in enumerate(body.joints))
    if missing := [JOINTS[slot] for slot in range(LEFT_SHOULDER, len(JOINTS)) if joints[slot] < 0]:
        raise UserError(f"cannot tell which joint is {', '.join(missing)}: say so {HOW_TO_MAP}")
    for slot in range(LEFT_SHOULDER, len(JOINTS)):
        if (first := joints.index(joints[slot], LEFT_SHOULDER)) != slot:
            name = rig.names[joints[slot]]
            raise UserError(f"{name!r} would be both {JOINTS[first]} and {JOINTS[slot]}: name both {HOW_TO_MAP}")
    return replace(body, joints=joints)


def _index(rig: Rig, name: str) -> int:
    if not name:
        return -1
    found = [j for j, own in enumerate(rig.names) if own == name]
    found = found or [j for j, own in enumerate(rig.names) if own.casefold() == name.casefold()]
    if len(found) != 1:
        names = ", ".join([own for own in rig.names if own][:80])
        raise UserError(f"the mapping names {name!r}, but the rig has {len(found)} such joints: choose from {names}")
    return found[0]


def _on_all_fours(rig: Rig, arms: Pair, legs: Pair) -> bool:
    """Says whether the zero pose has the arms hanging beside the legs, across a trunk that is longer than they are."""
    (shoulder, _, wrist), (hip, _, ankle) = ([rig.zero_pose[j] for j in pair.limbs[0].joints] for pair in (arms, legs))
    down, trunk = unit(minus(ankle, hip)), minus(shoulder, hip)
    across = abs(dot(unit(trunk), down)) < 0.4 and math.hypot(*trunk) > 0.9 * legs.length
    return bool(across and dot(unit(minus(wrist, shoulder)), down) > 0.8)


def body_by_names(known: Sequence[Hint]) -> Anatomy:
    def first(side: int, *parts: str) -> int:
        return next((known.index(Hint(part, side)) for part in parts if Hint(part, side) in known), -1)

    joints = [
        first(side, part, "shoulder" if part == "upper_arm" else part)
        for part, side in zip(_PARTS, _SIDES, strict=True)
    ]
    legs = [(first(s, "thigh"), first(s, "knee"), first(s, "ankle"), first(s, "toe", "ankle")) for s in (LEFT, RIGHT)]
    return Anatomy(tuple(joints), tuple(leg for leg in legs if min(leg) >= 0))


def _by_shape(rig: Rig, known: Sequence[Hint], arms: Pair, legs: Pair | None, chosen: dict[int, int]) -> Anatomy:
    # Each name with a side votes for its arm being the left one. The mapping file outvotes them all.
    votes = [sum(known[j].side * (100 if j in chosen.values() else 1) for j in limb.chain) for limb in arms.limbs]
    left, right = arms.limbs if votes[0] >= votes[1] else arms.limbs[::-1]
    for start, limb in ((LEFT_SHOULDER, left), (RIGHT_SHOULDER, right)):
        for slot, one, other in zip(range(start, start + 3), limb.joints, limb.rival or limb.joints, strict=True):
            if one != other and slot not in chosen:
                either = " or ".join(repr(rig.names[joint] or "End Site") for joint in (one, other))
                raise UserError(f"{JOINTS[slot]} could be {either}: say which {HOW_TO_MAP}")
    neck, head = _neck_and_head(rig, known, arms)
    feet = tuple((*limb.joints, limb.chain[-1]) for limb in legs.limbs) if legs else ()
    joints = (_hips(rig, known, arms, legs), chosen.get(NECK, neck), chosen.get(HEAD, head))
    return Anatomy(joints + left.joints + right.joints, feet, sided=abs(votes[0] - votes[1]) >= 4)


def _hips(rig: Rig, known: Sequence[Hint], arms: Pair, legs: Pair | None) -> int:
    spine = list(rig.ancestry(arms.fork))
    if legs:
        waist = rig.common_ancestor(arms.fork, legs.fork)
        if rig.distance(legs.fork, waist) > 0.5 * arms.length:  # both halves hang from a point on the floor
            return legs.fork
        near = [j for j in rig.ancestry(waist) if rig.distance(waist, j) < 0.4 * arms.length]
        return next((j for j in near if known[j].part == "hips"), waist)
    # Without legs the hips are the root, unless that is a point on the floor or the chest itself.
    near = [j for j in spine[1:] if rig.distance(arms.fork, j) < 1.3 * arms.length]
    return next((j for j in spine if known[j].part == "hips"), near[-1] if near else -1)


def _neck_and_head(rig: Rig, known: Sequence[Hint], arms: Pair) -> tuple[int, int]:
    spine = list(rig.ancestry(arms.fork))
    near = [joint for joint in spine if rig.distance(arms.fork, joint) < 0.6 * arms.length]
    heads = [j for j, hint in enumerate(known) if hint == Hint("head", 0) and set(near) & set(rig.ancestry(j))]
    if heads:
        way = [j for j in rig.ancestry(heads[0]) if j not in spine][::-1] or heads[:1]
    else:
        way = _way_to_head(rig, known, arms, near)
    if not way:
        return -1, -1
    named = [j for j in (*way, arms.fork) if known[j].part == "neck"]
    apart = [j for j in way[:-1] if rig.lengths[j] > NO_LENGTH * arms.length]
    return next(iter(named + apart + way[:-1]), -1), way[-1]


def _way_to_head(rig: Rig, known: Sequence[Hint], arms: Pair, near: list[int]) -> list[int]:
    """Returns the joints up to the head, on the branch near the arms that has no twin."""
    taken = {*near, *(limb.chain[0] for limb in arms.limbs)}
    for fork in near:
        free = [j for j in rig.children[fork] if j not in taken and rig.names[j]]
        paired = {chain[0] for pair in twins(rig, fork) for chain in pair}
        if single := [j for j in free if j not in paired or known[j].part == "neck"]:
            break
    else:
        return []

    def likeness(first: int) -> tuple[bool, bool, float]:
        branches = any(len(rig.children[j]) > 1 for j in rig.chain(first))  # into eyes or hair; a tie does not
        return known[first].part == "neck", branches, -abs(rig.span(first) / arms.length - 0.7)

    way = [max(single, key=likeness)]
    while len(below := rig.children[way[-1]]) == 1 and rig.names[below[0]] and known[below[0]].part != "helper":
        way += below
    return way[:-1] if _is_crown(rig, way, arms.length) else way


def _is_crown(rig: Rig, way: list[int], arm: float) -> bool:
    """Says whether the way's last joint only marks the end of the skull."""
    bones = [rig.lengths[j] / arm for j in way if rig.lengths[j] > NO_LENGTH * arm]
    if len(bones) < 2 or len(rig.children[way[-1]]) > 1:
        return False
    long = bones[-1] > max(0.22 if len(bones) > 2 else 0.35, 1.3 * bones[-2])
    # Blender gives a joint with no child an end site as long as the bone before it.
    return long or (len(bones) > 2 and math.isclose(rig.reach[way[-1]], rig.lengths[way[-1]], rel_tol=0.005))
