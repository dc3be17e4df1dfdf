"""The tables of what things look like, and of the words that change their looks."""

from dataclasses import dataclass
from pathlib import Path

from agent import models
from agent.errors import UserError
from agent.language.cues import plain
from agent.language.looks import NO_SHAPE, ROUND, SQUARE, UNKNOWN, Look, Modifier
from agent.language.measures import UNITS
from agent.language.names import Names
from agent.language.tables import Classes, layers, names, plural, sizes
from agent.messages.gestures import Referent
from agent.tables import Row, read_table

MAX_NOUN_WORDS = 3
HANDY_M = 1.3  # the largest thing that hands can hold


@dataclass(frozen=True, slots=True)
class Noun:
    name: str  # in the singular
    look: Look
    doubtful: bool  # it often means something else, so the text must show that it is an object
    own: bool  # a model folder lists it


class Lexicon:
    """Of two rows that have the same word, the first counts."""

    def __init__(self, model: Path | None) -> None:
        _, rows = read_table(models.find(model, "shapes.csv"), ["shape"])
        self._shapes = {plain(row.cells["shape"]): row.cells["shape"] for row in rows}  # those that can be drawn
        self.nouns = _load_nouns(model, self._shapes)
        self.modifiers = _load_modifiers(model, self._shapes)
        own = [(name, noun) for name, noun in self.nouns.items() if noun.own and noun.look.shape]
        self.own = Names({name: noun.look.referent(noun.name) for name, noun in own})
        self.noun_ends = frozenset(name.rpartition(" ")[2] for name in self.nouns)
        self.modifier_ends = UNITS | {name.rpartition(" ")[2] for name in self.modifiers} | {"shaped", "shape"}

    def classes(self) -> Classes:
        """The nouns that are sure to mean an object, and those of them that hands can hold."""
        sure = {name: noun for name, noun in self.nouns.items() if not noun.doubtful and " " not in name}
        handy = [name for name, noun in sure.items() if noun.look.shape and max(noun.look.extents) <= HANDY_M]
        return {"physical": frozenset(sure), "handy": frozenset(handy)}

    def shaped_like(self, name: str) -> Modifier:
        """What "pear-shaped" or "star-shaped" does to a thing."""
        noun = self.nouns.get(name)
        return self.modifiers.get(f"{name} shaped") or Modifier((noun and noun.look.shape) or NO_SHAPE)

    def drawing(self, name: str) -> Referent | None:
        """What `[draw NAME]` draws: a shape, a word for a shape, or a noun."""
        modifier = Modifier(self._shapes[name]) if name in self._shapes else self.modifiers.get(name)
        if modifier and modifier.shape and (look := modifier.apply(UNKNOWN)).shape:
            return look.referent(None)
        noun = self.nouns.get(name)
        return noun.look.referent(noun.name) if noun and noun.look.shape else None


def _load_nouns(model: Path | None, shapes: dict[str, str]) -> dict[str, Noun]:
    """The nouns under their singulars and plurals. A compound may also be one word, as "beachball" is."""
    singulars: dict[str, Noun] = {}
    plurals: dict[str, Noun] = {}
    for row, shipped in layers(model, "things.csv", ("shape", "extents", "nouns")):
        shape = _shape(row, shapes, shipped)
        look = Look(shape, sizes(row, "extents")) if shape and shape != NO_SHAPE else UNKNOWN
        for entry in names(row, "nouns"):
            name, _, irregular = entry.replace("?", "").strip().partition("/")
            if name.count(" ") >= MAX_NOUN_WORDS:
                raise UserError(f"{row.place}: {entry[:80]!r} has over {MAX_NOUN_WORDS} words: shorten it")
            if name and name not in singulars:
                singulars[name] = noun = Noun(name, look, "?" in entry, not shipped)
                plurals.setdefault(irregular or plural(name), noun)
    nouns = plurals | singulars
    return {name.replace(" ", ""): noun for name, noun in nouns.items()} | nouns


def _load_modifiers(model: Path | None, shapes: dict[str, str]) -> dict[str, Modifier]:
    modifiers: dict[str, Modifier] = {}
    for row, shipped in layers(model, "modifiers.csv", ("words",), ("shape", "scale", "along", "across")):
        along, across = (row.number(column) if row.cells[column] else 1.0 for column in ("along", "across"))
        if min(along, across) <= 0:
            raise UserError(f"{row.place}: `along` and `across` are factors: write numbers above 0")
        scale = sizes(row, "scale") if row.cells["scale"] else (1.0, 1.0, 1.0)
        modifier = Modifier(_shape(row, shapes | {ROUND: ROUND, SQUARE: SQUARE}, shipped), scale, along, across)
        for entry in names(row, "words"):
            modifiers.setdefault(entry, modifier)
    return modifiers


def _shape(row: Row, shapes: dict[str, str], shipped: bool) -> str | None:
    """A shipped row may name a shape that a model folder has taken out. Its things are then not drawn."""
    name = plain(row.cells["shape"])
    if name and name not in shapes and name != NO_SHAPE and not shipped:
        raise UserError(f"{row.place}: there is no shape {name[:80]!r}: choose from {', '.join(shapes.values())}, none")
    return shapes.get(name, NO_SHAPE) if name else None
