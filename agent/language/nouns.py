"""The tables of what things look like, and of the words that change their looks."""

from dataclasses import dataclass
from pathlib import Path

from agent import models
from agent.errors import UserError
from agent.language.cues import plain
from agent.language.tables import MAX_METRES, entries, layers, plural, sizes
from agent.messages.gestures import Referent, Symmetry, Vector
from agent.tables import Row, read_table

ROUND, SQUARE = "round", "square"  # outlines, which make a flat thing one shape and a solid thing another
FLAT = 0.25  # a thing is flat when one extent is at most this fraction of the next
LONG = 1.6  # and long when one is at least this many times the next
UNKNOWN_EXTENTS: Vector = (0.6, 0.6, 0.6)

_SYMMETRY: dict[str, Symmetry] = {"round2d": "round", "round3d": "round", "cylinder": "round", "L": "none"}


@dataclass(frozen=True, slots=True)
class Look:
    """A shape of None is unknown, or varies too much to draw."""

    shape: str | None
    extents: Vector

    def referent(self, name: str | None) -> Referent:
        symmetry = _SYMMETRY.get(self.shape or "", "mirror")
        return Referent(name=name, shape=self.shape, symmetry=symmetry, extents=self.extents)


@dataclass(frozen=True, slots=True)
class Noun:
    name: str  # in the singular
    look: Look
    doubtful: bool  # it often means something else, so the text must show that it is an object


@dataclass(frozen=True, slots=True)
class Modifier:
    shape: str | None = None
    scale: Vector = (1.0, 1.0, 1.0)
    along: float = 1.0  # a factor on the longest extent
    across: float = 1.0  # and on the others

    def apply(self, look: Look) -> Look:
        longest = look.extents.index(max(look.extents))
        x, y, z = (
            min(size * factor * (self.along if axis == longest else self.across), MAX_METRES)
            for axis, (size, factor) in enumerate(zip(look.extents, self.scale, strict=True))
        )
        return _reshape(Look(look.shape, (x, y, z)), self.shape) if self.shape else Look(look.shape, (x, y, z))


def _reshape(look: Look, shape: str) -> Look:
    """A round table is a disc, a round tower a cylinder, and a round stone a ball."""
    x, y, z = look.extents
    shortest, second, longest = sorted(look.extents)
    flat = shortest <= FLAT * second or look.shape in ("round2d", "flat") or look.extents == UNKNOWN_EXTENTS
    if (shape in (ROUND, SQUARE) and flat) or shape in ("round2d", "flat"):
        thin = 2 if z == shortest else look.extents.index(shortest)
        across = second if shape in (ROUND, SQUARE, "round2d") else None
        x, y, z = (min(size, 0.1 * second) if i == thin else across or size for i, size in enumerate(look.extents))
        return Look({ROUND: "round2d", SQUARE: "flat"}.get(shape, shape), (x, y, z))
    if shape == SQUARE:
        return Look("box", look.extents)
    if shape == ROUND:
        if look.shape in ("cylinder", "round3d"):
            return look
        shape = "cylinder" if longest >= LONG * second or longest > 2 or look.shape == "box" else "round3d"
    if shape == "round3d":
        return Look(shape, (second, second, second))
    if shape == "longish" and longest < 2 * LONG * second:
        x, y, z = (size if i == look.extents.index(longest) else longest / 6 for i, size in enumerate(look.extents))
    return Look(shape, (x, y, z))


def load_shapes(model: Path | None) -> dict[str, str]:
    """The shapes that the planner can draw, under their plain names."""
    _, rows = read_table(models.find(model, "shapes.csv"), ["shape"])
    return {plain(row.cells["shape"]): row.cells["shape"] for row in rows}


def load_nouns(model: Path | None, shapes: dict[str, str]) -> dict[str, Noun]:
    """Under their singulars and plurals. The first row that has a noun counts."""
    singulars: dict[str, Noun] = {}
    plurals: dict[str, Noun] = {}
    for row, shipped in layers(model, "things.csv", ("shape", "extents", "nouns")):
        shape = _shape(row, shapes, shipped)
        look = Look(shape, sizes(row, "extents") if shape or row.cells["extents"] else UNKNOWN_EXTENTS)
        for entry in entries(row, "nouns"):
            name, _, irregular = entry.rstrip("?").replace("_", " ").replace("-", " ").partition("/")
            if name and name not in singulars:
                singulars[name] = noun = Noun(name, look, entry.endswith("?"))
                plurals.setdefault(irregular or plural(name), noun)
    return plurals | singulars


def load_modifiers(model: Path | None, shapes: dict[str, str]) -> dict[str, Modifier]:
    modifiers: dict[str, Modifier] = {}
    for row, shipped in layers(model, "modifiers.csv", ("words",), ("shape", "scale", "along", "across")):
        along, across = (row.number(column) if row.cells[column] else 1.0 for column in ("along", "across"))
        if min(along, across) <= 0:
            raise UserError(f"{row.place}: `along` and `across` are factors: write numbers above 0")
        scale = sizes(row, "scale") if row.cells["scale"] else (1.0, 1.0, 1.0)
        modifier = Modifier(_shape(row, shapes | {ROUND: ROUND, SQUARE: SQUARE}, shipped), scale, along, across)
        for entry in entries(row, "words"):
            modifiers.setdefault(plain(entry), modifier)
    return modifiers


def _shape(row: Row, shapes: dict[str, str], shipped: bool) -> str | None:
    """A shipped row may name a shape that a model folder has taken out. Its things are then not drawn."""
    name = plain(row.cells["shape"])
    if name not in shapes and name not in ("", "none") and not shipped:
        raise UserError(f"{row.place}: there is no shape {name[:80]!r}: choose from {', '.join(shapes.values())}, none")
    return shapes.get(name)
