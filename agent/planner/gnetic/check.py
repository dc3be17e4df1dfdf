"""The post-check: what a gesture depicts, unified with the referent (Bergmann & Kopp, section 5)."""

from collections.abc import Sequence
from itertools import groupby

from agent.planner.gnetic.shapes import Image
from agent.planner.gnetic.vocabulary import Step, words


def depicted(technique: str, two_hands: bool, hand: Image, steps: Sequence[Step], curved: bool) -> Image:
    """Returns what an onlooker would take from the form alone. Indexing and placing say only where a thing is."""
    if technique in ("indexing", "placing"):
        return {}
    if technique == "posturing" or not steps:
        return hand
    whole = _outline(steps, two_hands)
    path = [step for step, _ in groupby(whole)]
    first, last = path[0], path[-1]
    seen = {"profile": "round" if curved else "straight"}
    if len(path) == 1:  # a line has no profile, but a hand that shapes it lends its own
        axes = {axis for axis, moves in zip("xyz", first, strict=True) if moves}
        profile = {"profile": hand["profile"]} if technique == "shaping" and "profile" in hand else {}
        return profile | {"outline": frozenset(["line"]), "main_axis": frozenset(axes)}
    if not any(map(sum, zip(*whole, strict=True))):
        seen["outline"] = "closed"
    elif any(sum(map(abs, step)) > 1 for step in path):
        seen["outline"] = "peak"
    else:
        seen["outline"] = "corner" if len(path) == 2 else "open"
        seen["opening"] = words((last[0] - first[0], last[1] - first[1], last[2] - first[2]))
    return {feature: frozenset([value]) for feature, value in seen.items()}


def clash(gesture: Image, referent: Image) -> str | None:
    """Says why the two images do not unify, or returns None if they do."""
    for feature, values in gesture.items():
        if values.isdisjoint(referent.get(feature, values)):
            shown, actual = " or ".join(sorted(values)), " or ".join(sorted(referent[feature]))
            return f"the gesture's {feature} would be {shown}, but the referent's is {actual}"
    return None


def _outline(steps: Sequence[Step], two_hands: bool) -> Sequence[Step]:
    """Returns the right hand's segments, joined to the left hand's where the two meet."""
    if two_hands and (sideways := [x for x, _, _ in steps if x]):
        other = [(x, -y, -z) for x, y, z in reversed(steps)]
        return [*other, *steps] if sideways[0] < 0 else [*steps, *other]
    return steps
