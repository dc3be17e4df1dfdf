"""A thing's shape and size, and how words such as "round" and "tall" change them."""

import msgspec

from agent.messages.gestures import Referent, Symmetry, Vector

ROUND, SQUARE = "round", "square"  # outlines, which make a flat thing one shape and a solid thing another
NO_SHAPE = "none"
FLAT = 0.25  # a thing is flat when one extent is at most this fraction of the next
LONG = 1.6  # and long when one is at least this many times the next
BALL_M = 2.0  # a round thing that is larger, such as a hut, is rather a cylinder than a ball
MIN_METRES, MAX_METRES = 1e-4, 1e4

_SYMMETRY: dict[str, Symmetry] = {"round2d": "round", "round3d": "round", "cylinder": "round", "L": "none"}


class Look(msgspec.Struct, frozen=True):
    """A shape of None is unknown, or varies too much to draw."""

    shape: str | None
    extents: Vector

    def referent(self, name: str | None) -> Referent:
        symmetry = _SYMMETRY.get(self.shape or "", "mirror")
        return Referent(name=name, shape=self.shape, symmetry=symmetry, extents=self.extents)


UNKNOWN = Look(None, (0.6, 0.6, 0.6))


def resized(shape: str | None, extents: list[float]) -> Look:
    x, y, z = (min(max(size, MIN_METRES), MAX_METRES) for size in extents)
    return Look(shape, (x, y, z))


class Modifier(msgspec.Struct, frozen=True):
    shape: str | None = None
    scale: Vector = (1.0, 1.0, 1.0)
    along: float = 1.0  # a factor on the length
    across: float = 1.0  # and on the thickness

    def apply(self, look: Look) -> Look:
        if self.shape:
            look = _reshaped(look, self.shape)
        x, y, z = before = look.extents
        length = 1 if y >= LONG * max(x, z) else 0 if x >= z else 2  # a long window is wide, but a long pole is tall
        thickness = min(before)
        lies_crosswise = x > z > thickness  # a narrow table loses depth, but a narrow door width
        scale = self.scale[::-1] if self.scale[0] < 1 and lies_crosswise else self.scale
        extents = [
            size * factor * (self.along if axis == length else self.across if size <= LONG * thickness else 1)
            for axis, (size, factor) in enumerate(zip(before, scale, strict=True))
        ]
        stretched = [axis for axis in range(3) if extents[axis] > before[axis]]
        if len(stretched) == 1 and before[stretched[0]] > FLAT * max(before):
            # A tall building is taller than it is wide, whatever buildings usually are.
            others = [size for axis, size in enumerate(extents) if axis != stretched[0]]
            extents[stretched[0]] = max(extents[stretched[0]], min(LONG, max(*self.scale, self.along)) * max(others))
        return resized(look.shape, extents)


def _reshaped(look: Look, shape: str) -> Look:
    """A round table is a disc, a round tower a cylinder, and a round stone a ball."""
    extents = look.extents
    shortest, second, longest = sorted(extents)
    if shape in (ROUND, SQUARE):
        if shortest <= FLAT * second or look.shape in ("round2d", "flat") or look == UNKNOWN:
            return _flattened("round2d" if shape == ROUND else "flat", extents, even=True)
        if shape == SQUARE:
            return Look("box", extents)
        ball = longest < LONG * second and longest <= BALL_M and look.shape not in ("box", "cylinder")
        shape = "round3d" if ball or look.shape == "round3d" else "cylinder"
    if shape == NO_SHAPE:
        return Look(None, extents)
    if shape in ("round2d", "flat"):
        if shape == "flat" and look.shape not in ("round2d", "flat", None):  # a flat roof, or a flat stone
            extents = extents[0], shortest * FLAT, extents[2]
        return _flattened("round2d" if look.shape == "round2d" else shape, extents, even=shape == "round2d")
    if shape == "round3d":
        return Look(shape, (second, second, second))
    if shape == "longish" and longest < 2 * LONG * second:
        return resized(
            shape, [size if axis == extents.index(longest) else size / 6 for axis, size in enumerate(extents)]
        )
    if look == UNKNOWN and shape in ("arch", "U", "L"):  # an outline with no thing to it is drawn upright
        return _flattened(shape, extents, even=True)
    return Look(shape, extents)


def _flattened(shape: str, extents: Vector, even: bool) -> Look:
    """Thin along its shortest extent, or else its depth. With `even`, the other two become equal."""
    shortest, second, _ = sorted(extents)
    thin = 2 if extents[2] == shortest else extents.index(shortest)
    face = (second, second, second) if even else extents
    return resized(shape, [min(shortest, second / 10) if axis == thin else face[axis] for axis in range(3)])
