"""Which of a file's named points make which joint, for points that have no hierarchy.

marker_names.csv lists, for each part of the body, the points that can give it, best first. `a + b` is their mean, and
`*` stands for the part's side, or for both sides in a part that has none.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from agent.errors import UserError
from agent.motion.rigs.mapping import HOW_TO_MAP, Choices, body_by_names
from agent.motion.rigs.names import hints
from agent.motion.skeleton import JOINTS, LEFT_SHOULDER
from agent.tables import letters, read_table

Group = dict[str, int]  # one person's points: the name without the person's prefix, and the index in the file
Parts = dict[str, tuple[int, ...]]  # a part of the body, and the points whose mean it is

SIDES = ("left", "right")
LEG = ("hip", "knee", "ankle", "toe")
ARMS = JOINTS[LEFT_SHOULDER:]
WELL_SEEN = 0.8  # better points are passed over if they are seen in under this share of the frames that others are

_SIDED = ("shoulder", "elbow", "wrist", *LEG, "head_side")
_FOREARMS = ("*forearm", "*farm", "*lowerarm")  # the bone that starts at the elbow


def find_groups(names: Sequence[str]) -> dict[str, Group]:
    """Returns the points by their prefix, such as `Anna:` or `Anna_`, which names a person or a prop."""
    elbows = [*_FOREARMS, *(marker for recipe in _recipes()["elbow"] for marker in recipe)]
    elbow_names = {spelling for marker in elbows for spelling in _spellings(marker, "left")}
    prefixes = {name[: name.rfind(":") + 1] for name in names}
    for name in names:
        starts = [0, *(gap.end() for gap in re.finditer(r"[\W_]+", name))]
        prefixes.add(name[: next((start for start in starts if letters(name[start:]) in elbow_names), 0)])
    longest_first = sorted(prefixes, key=len, reverse=True)
    groups: dict[str, Group] = defaultdict(dict)
    for index, name in enumerate(names):
        prefix = next(prefix for prefix in longest_first if name.startswith(prefix))
        groups[prefix].setdefault(name.removeprefix(prefix), index)
    return groups


def find_parts(prefix: str, group: Group, seen: Sequence[float], choices: Choices) -> Parts:
    """Finds JOINTS, and what there is of the legs and the face. `seen` is each point's share of the frames."""
    by_letters = {letters(name): index for name, index in reversed(group.items())}
    parts: Parts = {}
    for part, recipes in _recipes().items():
        for name, sides in [(f"{side}_{part}", [side]) for side in SIDES] if part in _SIDED else [(part, SIDES)]:
            if points := _best([_points(recipe, sides, by_letters) for recipe in recipes], seen):
                parts[name] = points
    if "left_elbow" not in parts:  # the points are a rig's bones, where `Shoulder` is often the collar bone
        parts = _bones(prefix, group) | {part: parts[part] for part in ("hips", "head") if part in parts}
    for joint, written in choices:
        parts[joint] = _chosen(written, prefix, group, by_letters)
    if missing := [joint for joint in ARMS if not parts.get(joint)]:
        raise UserError(f"cannot tell which point is {', '.join(missing)}: say so {HOW_TO_MAP}. {_listed(group)}")
    for joint in ARMS:
        if (first := next(other for other in ARMS if parts[other] == parts[joint])) != joint:
            raise UserError(f"one point would be both {first} and {joint}: name both {HOW_TO_MAP}")
    return {part: points for part, points in parts.items() if points}


@functools.cache
def _recipes() -> dict[str, list[list[str]]]:
    _, rows = read_table(Path(__file__).with_name("marker_names.csv"), ("part", "markers"))
    return {row.cells["part"]: [recipe.split(" + ") for recipe in row.cells["markers"].split(" | ")] for row in rows}


def _spellings(marker: str, side: str) -> list[str]:
    """Returns a marker's names, with the side as a letter or a word. One that comes first may also come last."""
    forms = [marker, f"{marker[1:]}*"] if marker.startswith("*") else [marker]
    return [form.replace("*", word) for form in forms for word in (side[0], side)]


def _points(recipe: list[str], sides: Sequence[str], by_letters: dict[str, int]) -> tuple[int, ...]:
    """Returns the recipe's points if the file has them all. A marker with no side counts once for each side."""
    points = []
    for marker in recipe:
        for side in sides:
            found = [by_letters[spelling] for spelling in _spellings(marker, side) if spelling in by_letters]
            if not found:
                return ()
            points.append(found[0])
    return tuple(points[:1] if len(set(points)) == 1 else points)


def _best(candidates: list[tuple[int, ...]], seen: Sequence[float]) -> tuple[int, ...]:
    """Chooses the points once for the whole file, since a joint would jump if they changed from frame to frame."""
    shares = {points: min(seen[point] for point in points) for points in candidates if points}
    return next((points for points, share in shares.items() if share >= WELL_SEEN * max(shares.values())), ())


def _bones(prefix: str, group: Group) -> Parts:
    indices = list(group.values())
    body = body_by_names(hints(list(group)))
    parts: Parts = {joint: (indices[at],) for joint, at in zip(JOINTS, body.joints, strict=True) if at >= 0}
    if len(body.legs) == len(SIDES):
        for side, leg in zip(SIDES, body.legs, strict=True):
            parts |= {f"{side}_{part}": (indices[at],) for part, at in zip(LEG, leg, strict=True)}
    if prefix[:-1] in group:  # Motive names the root bone after its skeleton
        parts.setdefault("hips", (group[prefix[:-1]],))
    return parts


def _chosen(written: str, prefix: str, group: Group, by_letters: dict[str, int]) -> tuple[int, ...]:
    """Returns the points that a row of a mapping file names, with or without the person's prefix."""
    points = []
    for name in [written] if written in group else filter(None, map(str.strip, written.split("+"))):
        short = name if name in group else name.removeprefix(prefix)
        if (point := group.get(short, by_letters.get(letters(short)))) is None:
            raise UserError(f"the mapping names {name!r}, but the file has no such point. {_listed(group)}")
        points.append(point)
    return tuple(points)


def _listed(group: Group) -> str:
    return f"Its points are {', '.join(list(group)[:80])}{' and more' if len(group) > 80 else ''}"
