"""From an imagistic description tree to the features that the speaker sees (Bergmann & Kopp, section 5)."""

import math
from itertools import product

import msgspec

from agent.errors import MessageError
from agent.messages.gestures import Features, Referent, Tree, Vector, Viewpoint
from agent.motion.vectors import minus
from agent.planner.gnetic.vocabulary import Step, words

ORIGIN = (0.0, 0.0, 0.0)
DOMINANT = 1.25  # one extent stands out from another when it is this many times as long
THIN = 0.25  # an extent is negligible beside one when it is this fraction of it
SQUAT, LONG, STRIP = 1.4, 3, 6  # the ratios of extents at which a ball, a box and a flat thing become long ones
SPECK_M = 1e-6  # anything smaller has no size
SIDEWAYS = 0.15  # the tangent of the angle, 8.5 degrees, beyond which a referent lies to one side

PLANES = ("sagittal", "horizontal", "frontal")  # by the axis that is square to them
_IN_PLANE = {1: (0, 2), 2: (0, 1), 0: (1, 2)}
_RIM = [cell for cell in product((-1, 0, 1), repeat=2) if cell != (0, 0)]
_OPENINGS: dict[str, tuple[Step, ...]] = {  # of a stated profile, by the axis that is square to it
    "U": ((0, 1, 0), (0, 0, -1), (0, 1, 0)),
    "L": ((0, 1, -1), (-1, 0, -1), (-1, 1, 0)),
}

Box = tuple[Vector, Vector]  # centre and extents


def analyse(referent: Referent) -> Features:
    """Returns the stated features, completed by those that the tree or the extents imply."""
    position = referent.position
    if tree := referent.idt:
        seen = _analyse_tree(tree, referent.viewpoint or Viewpoint())
        position = position or seen.position
    elif referent.viewpoint:
        raise MessageError("`referent.viewpoint` needs an `idt`: `position` is already in the speaker's view")
    elif referent.extents:
        seen = Features(main_axis=main_axis(referent.extents))
    else:
        return Features(
            referent.name, referent.shape, referent.subparts, referent.symmetry, referent.main_axis, position
        )
    reshaped = referent.shape and referent.shape != seen.shape
    return Features(
        referent.name or seen.name,
        referent.shape or seen.shape,
        seen.subparts if referent.subparts is None else referent.subparts,
        referent.symmetry or seen.symmetry,
        referent.main_axis or seen.main_axis,
        position,
        referent.extents or seen.extents,
        None if reshaped else seen.plane,
        None if reshaped else seen.opening,
    )


def side(position: Vector | None) -> str:
    """Returns `left`, `right` or `none`."""
    if position is None or abs(position[0]) <= SIDEWAYS * abs(position[2]):
        return "none"
    return "left" if position[0] > 0 else "right"


def main_axis(extents: Vector) -> str:
    _, second, longest = sorted(extents)
    return "xyz"[extents.index(longest)] if longest > DOMINANT * second else "none"


def normal(extents: Vector) -> int:
    """Returns the axis along which the outline is best seen: the depth, unless another is clearly thinner."""
    x, y, z = extents
    return 2 if z <= DOMINANT * min(x, y) else 1 if y <= x else 0


def turn(vector: Vector, degrees: float) -> Vector:
    """Turns a vector to the left about Y."""
    x, y, z = vector
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos + z * sin, y, z * cos - x * sin


def placed_parts(whole: Tree) -> list[Tree]:
    """Returns a tree's parts, in the frame that the tree itself stands in."""
    x, y, z = whole.position or ORIGIN
    parts = []
    for part in whole.parts:
        dx, dy, dz = turn(part.position or ORIGIN, whole.heading)
        heading = (whole.heading + part.heading) % 360
        parts.append(msgspec.structs.replace(part, position=(x + dx, y + dy, z + dz), heading=heading))
    return parts


def _ungrouped(parts: list[Tree]) -> list[Tree]:
    """Replaces each node that has no extents or profile with the parts that it groups."""
    solids = []
    for part in parts:
        solids += [part] if part.extents or part.profile else _ungrouped(placed_parts(part))
    return solids


def _analyse_tree(tree: Tree, viewpoint: Viewpoint) -> Features:
    """Returns a tree's features. A gesture shows it square on, so it is turned to the nearest quarter."""
    quarters = round((tree.heading - viewpoint.heading) / 90)
    parts = _ungrouped(tree.parts)
    boxes = [_box(part) for part in parts]
    centre, extents = whole = (ORIGIN, tree.extents) if tree.extents else _around(boxes)
    if max(extents) < SPECK_M:
        raise MessageError("`idt` has no size: give it `extents` (width, height, depth) or `parts` that have them")
    shape, axis, opening = _shape(tree.profile, parts, whole, boxes)
    symmetry = tree.symmetry or _symmetry(shape, whole, boxes)
    if quarters % 2:
        extents, axis = extents[::-1], None if axis is None else 2 - axis
    for _ in range(quarters % 4):
        opening = opening and (opening[2], opening[1], -opening[0])
    position = None
    if tree.position or viewpoint.position != ORIGIN:
        x, y, z = minus(tree.position or ORIGIN, viewpoint.position)
        dx, dy, dz = turn(centre, tree.heading)
        position = turn((x + dx, y + dy, z + dz), -viewpoint.heading)
    plane = None if axis is None else PLANES[axis]
    return Features(
        tree.name,
        shape,
        bool(tree.parts),
        symmetry,
        main_axis(extents),
        position,
        extents,
        plane,
        opening and words(opening),
    )


def _box(part: Tree) -> Box:
    """Returns a part's bounds in the frame of its whole."""
    centre, extents = part.position or ORIGIN, part.extents
    if not extents:
        middle, extents = _around([_box(child) for child in part.parts])
        x, y, z = turn(middle, part.heading)
        centre = centre[0] + x, centre[1] + y, centre[2] + z
    return centre, extents[::-1] if part.heading and round(part.heading / 90) % 2 else extents


def _around(boxes: list[Box]) -> Box:
    if not boxes:
        return ORIGIN, ORIGIN
    x0, y0, z0 = map(min, zip(*[(x - w / 2, y - h / 2, z - d / 2) for (x, y, z), (w, h, d) in boxes], strict=True))
    x1, y1, z1 = map(max, zip(*[(x + w / 2, y + h / 2, z + d / 2) for (x, y, z), (w, h, d) in boxes], strict=True))
    return ((x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2), (x1 - x0, y1 - y0, z1 - z0)


def _shape(profile: str | None, parts: list[Tree], whole: Box, boxes: list[Box]) -> tuple[str, int | None, Step | None]:
    """Returns the shape and, for a U or an L, the axis that is square to it and the way that it opens."""
    extents = whole[1]
    if len(boxes) > 1 and profile in (None, "U", "L") and (found := _arrangement(whole, boxes)):
        return found
    if profile in ("U", "L"):
        return profile, normal(extents), _OPENINGS[profile][normal(extents)]
    if profile is None:  # such as a round tower under a small spire
        for part, (_, size) in zip(parts, boxes, strict=True):
            if math.prod(size) > 0.5 * math.prod(extents) and part.profile in ("round", "pointed", "arched"):
                profile = part.profile
    if profile in ("pointed", "arched"):
        return ("pointed" if profile == "pointed" else "arch"), None, None
    shortest, second, longest = sorted(extents)
    if profile == "round":
        if shortest <= THIN * second:
            return "round2d", None, None
        return ("round3d" if longest <= SQUAT * shortest else "cylinder"), None, None
    if shortest <= THIN * second and longest < STRIP * second:
        return "flat", None, None
    return ("longish" if longest >= LONG * second else "box"), None, None


def _arrangement(whole: Box, boxes: list[Box]) -> tuple[str, int, Step | None] | None:
    """Tells a U, an arch or an L by which of eight points near the outline the parts leave bare."""
    centre, extents = whole
    for axis, (a, b) in _IN_PLANE.items():
        bare = set(_RIM)
        reach_a, reach_b = 0.45 * extents[a], 0.45 * extents[b]
        for middle, size in boxes:
            across = [i for i in (-1, 0, 1) if 2 * abs(centre[a] + i * reach_a - middle[a]) <= size[a]]
            along = [j for j in (-1, 0, 1) if 2 * abs(centre[b] + j * reach_b - middle[b]) <= size[b]]
            bare.difference_update(product(across, along))
        corners = [cell for cell in bare if all(cell)]
        if len(bare) == 1 and not corners:
            shape, (i, j) = "U", bare.pop()
        elif len(corners) == 1 and bare <= set(product((corners[0][0], 0), (corners[0][1], 0))):
            shape, (i, j) = "L", corners[0]
        else:
            continue
        opening = (i, 0, j) if axis == 1 else (i, j, 0) if axis == 2 else (0, i, j)
        return ("arch", axis, None) if opening == (0, -1, 0) else (shape, axis, opening)
    return None


def _symmetry(shape: str, whole: Box, boxes: list[Box]) -> str:
    """Tests for mirror symmetry about an upright plane through the middle, to a twentieth of the object's size."""
    if shape == "L":
        return "none"
    (x0, y0, z0), cell = whole[0], max(whole[1]) / 20
    parts = {
        (round((x - x0) / cell), round((y - y0) / cell), round((z - z0) / cell), round(w / cell), round(h / cell))
        for (x, y, z), (w, h, _) in boxes
    }
    across = all((-x, y, z, w, h) in parts for x, y, z, w, h in parts)
    along = all((x, y, -z, w, h) in parts for x, y, z, w, h in parts)
    if shape in ("round2d", "round3d", "cylinder") and across and (along or shape == "round2d"):
        return "round"
    return "mirror" if across or along else "none"
