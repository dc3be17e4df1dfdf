"""Reading the editable tables under `language/`, whose cells hold lists of words."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Generic, TypeVar

from agent import models
from agent.errors import UserError
from agent.language.looks import MAX_METRES
from agent.language.words import PAUSES, STOP, bare_words
from agent.messages.gestures import Vector
from agent.tables import Row, column_name, read_strict_table

SEPARATORS = re.compile(r"[|,;\n]")
MAX_SPELLINGS = 5000  # of one phrase, with all its alternatives

Classes = Mapping[str, frozenset[str]]
Entry = TypeVar("Entry")


class PhraseTable(Generic[Entry]):
    """Entries under phrases of any length."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, ...], tuple[Entry, ...]] = {}  # the beginning of a phrase is listed too
        self.first_words: set[str] = set()

    def add(self, phrase: tuple[str, ...], entry: Entry) -> None:
        self.first_words.add(phrase[0])
        self._entries[phrase] = (*self._entries.get(phrase, ()), entry)
        while (phrase := phrase[:-1]) and phrase not in self._entries:
            self._entries[phrase] = ()

    def at(self, words: list[str], start: int) -> list[tuple[int, Entry]]:
        """The entries of the phrases that start here, each with its end. Longer ones come first, then earlier ones."""
        found: list[tuple[int, Entry]] = []
        end = start + 1
        while end <= len(words) and (entries := self._entries.get(tuple(words[start:end]))) is not None:
            found[:0] = [(end, entry) for entry in entries]
            end += 1
        return found


def layers(
    model: Path | None, name: str, required: Collection[str], optional: Collection[str] = ()
) -> Iterator[tuple[Row, bool]]:
    """The rows of the model folder's table and then those of the shipped one, each with whether it is shipped."""
    shipped, own = (models.find(folder, f"language/{name}") for folder in (None, model))
    for path in dict.fromkeys((own, shipped)):
        for row in read_strict_table(path, required, optional):
            yield Row(row.place, dict.fromkeys(optional, "") | row.cells), path == shipped


def typed(row: Row, column: str) -> str:
    """A cell in lower case, and with the apostrophe that the reader looks for."""
    return row.cells[column].lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def entries(row: Row, column: str) -> list[str]:
    """The words of a cell, which spaces, commas or bars part."""
    return SEPARATORS.sub(" ", typed(row, column)).split()


def names(row: Row, column: str) -> list[str]:
    """Names of one word or more. If the cell has commas or bars, only they part it; else `_` joins a name's words."""
    text = typed(row, column)
    parts = SEPARATORS.split(text) if SEPARATORS.search(text) else text.split()
    return [name for part in parts if (name := " ".join(part.replace("_", " ").replace("-", " ").split()))]


def load_classes(model: Path | None, given: Classes) -> Classes:
    """Named sets of words, beside the `given` ones. A class may have several rows, and may include those above it."""
    classes = {"pause": PAUSES, "edge": frozenset([STOP]), **given}
    rows = list(layers(model, "classes.csv", ("class", "words")))
    own = [row for row, shipped in rows if not shipped]
    for row in [row for row, shipped in rows if shipped]:
        # A model folder's words are added at once, so that the classes that include this one have them too.
        for part in [row, *(addition for addition in own if _class_name(addition) == _class_name(row))]:
            _extend(classes, part)
    for row in own:
        _extend(classes, row)
    return classes


def _class_name(row: Row) -> str:
    return column_name(row.cells["class"].strip("<>"))


def _extend(classes: dict[str, frozenset[str]], row: Row) -> None:
    name = _class_name(row)
    classes[name] = classes.get(name, frozenset()) | word_set(row, "words", classes)


def word_set(row: Row, column: str, classes: Classes, left_out: bool = False) -> frozenset[str]:
    """The words of a cell. `!word` leaves one out, and with `left_out` it is those that are returned."""
    found: dict[bool, set[str]] = {False: set(), True: set()}
    for entry in entries(row, column):
        found[entry.startswith("!")].update(forms(entry.removeprefix("!"), row, classes))
    return frozenset(found[True] if left_out else found[False] - found[True])


def forms(entry: str, row: Row, classes: Classes) -> Collection[str]:
    """`<name>` stands for a class, and `word+` for a word with its regular endings."""
    if entry.startswith("<"):
        if entry.strip("<>") not in classes:
            raise UserError(
                f"{row.place}: there is no class `{entry}`: add it to language/classes.csv, above any row that uses it"
            )
        return classes[entry.strip("<>")]
    return _inflections(entry[:-1]) if entry.endswith("+") and len(entry) > 2 else (entry,)


def spellings(row: Row, column: str, classes: Classes) -> Iterator[tuple[tuple[str, ...], int]]:
    """The bare words of every phrase that a cell stands for, with the index of the word marked `*`, or else 0."""
    for phrase in SEPARATORS.split(typed(row, column).replace("-", " ")):
        slots = phrase.split()
        stroke = next((i for i, slot in enumerate(slots) if slot.startswith("*")), 0)
        choices = [
            [form for entry in slot.strip("*.!?").split("/") for form in forms(entry, row, classes)] for slot in slots
        ]
        if math.prod(map(len, choices)) > MAX_SPELLINGS:
            raise UserError(f"{row.place}: {phrase.strip()[:80]!r} has over {MAX_SPELLINGS} spellings: split it")
        for spelling in product(*choices):
            letters = "".join(spelling)
            words = spelling if letters.isascii() and letters.isalpha() else tuple(bare_words(" ".join(spelling)))
            if words:
                yield words, min(stroke, len(words) - 1)


def plural(word: str) -> str:
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return word + "es"
    return word[:-1] + "ies" if word.endswith("y") and word[-2:-1] not in "aeiou" else word + "s"


def _inflections(verb: str) -> list[str]:
    if verb.endswith("e"):
        return [verb, verb + "s", verb + "d", (verb if verb.endswith("ee") else verb[:-1]) + "ing"]
    if verb.endswith("y") and verb[-2] not in "aeiou":
        return [verb, plural(verb), verb[:-1] + "ied", verb + "ing"]
    short_vowel = verb[-1] not in "aeiouwxy" and verb[-2] in "aeiou" and verb[-3:-2] not in "aeiou"
    one_syllable = not any(letter in "aeiou" for letter in verb[:-2])
    stem = verb + verb[-1] if short_vowel and one_syllable else verb
    return [verb, plural(verb), stem + "ed", stem + "ing"]


def sizes(row: Row, column: str) -> Vector:
    cells = row.cells[column].lower().replace("\N{MULTIPLICATION SIGN}", "x").split("x")
    numbers = [Row(row.place, {column: cell.strip()}).number(column) for cell in cells]
    if len(numbers) != 3 or not all(0 < number <= MAX_METRES for number in numbers):
        raise UserError(f"{row.place}: write `{column}` as width x height x depth, such as 2 x 3 x 0.5")
    return numbers[0], numbers[1], numbers[2]


def probability(row: Row, column: str) -> float:
    if not 0 <= (number := row.number(column)) <= 1:
        raise UserError(f"{row.place}: `{column}` is {number:g}: write a number from 0 to 1")
    return number


def load_numbers(model: Path | None, name: str, column: str) -> dict[str, float]:
    """A learned table, in which each row gives one probability to its words."""
    numbers: dict[str, float] = {}
    for row, _ in layers(model, name, (column, "words")):
        numbers = dict.fromkeys(entries(row, "words"), probability(row, column)) | numbers
    return numbers
