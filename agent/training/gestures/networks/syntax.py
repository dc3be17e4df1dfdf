"""What HUGIN's and BIF's text have in common: quoted strings, comments, and declarations in braces.

pgmpy's readers are not used. Its HUGIN reader stops at the comments that HUGIN writes into every table, and at values
with spaces. Its BIF reader stops at a `default` row beside other rows, and at rows whose values have no commas.
"""

import math
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.planner.gnetic.network import MAX_TABLE_CELLS
from agent.planner.gnetic.vocabulary import States
from agent.tables import clean

MAX_TOTAL_CELLS = 8 * MAX_TABLE_CELLS

_WORD = re.compile(r"[^\s,|(){};]+")
_STRING_MARK = "\0"  # followed by a number, it stands for a quoted string


class Potential(NamedTuple):
    parents: list[str]
    weights: Array  # an axis for each parent, then one for the node


@dataclass
class WrittenNetwork:
    """A network under the names that its file uses."""

    states: States = field(default_factory=dict)
    tables: dict[str, Potential] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)  # what an editor shows in place of a node's name
    _cells: int = 0

    def add_node(self, name: str, states: list[str]) -> None:
        if name in self.states or not states:
            raise ValueError(f"`{name}` must be declared once, with its values")
        self.states[name] = tuple(states)

    def reserve_table(self, node: str, parents: list[str]) -> list[int]:
        """Returns the table's shape, if it is within the limits."""
        if node in self.tables:
            raise ValueError(f"`{node}` has two tables")
        shape = []
        for name in (*parents, node):
            if name not in self.states:
                raise ValueError(f"`{name}` is not declared")
            shape.append(len(self.states[name]))
            if math.prod(shape) > MAX_TABLE_CELLS or len(shape) > 32:  # NumPy has no more axes
                raise ValueError(f"the table of `{node}` is over the limit of {MAX_TABLE_CELLS} numbers")
        self._cells += math.prod(shape)
        if self._cells > MAX_TOTAL_CELLS:
            raise ValueError(f"the tables are over the limit of {MAX_TOTAL_CELLS} numbers in all")
        return shape


class Declaration(NamedTuple):
    line: int
    keyword: str
    names: list[str]
    body: str

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise ValueError(f"line {self.line}, `{self.keyword} {self.names[0][:80]}`: {error}") from None


class NetworkText:
    """A file's text with its comments removed and its quoted strings set aside, so that neither looks like syntax."""

    def __init__(self, text: str, comment: str) -> None:
        self._strings: list[str] = []
        string_or_comment = re.compile(rf'"((?:[^"\\]++|\\.)*+)"?|{comment}', re.DOTALL)
        self._text = string_or_comment.sub(self._set_aside, text.replace(_STRING_MARK, " "))

    def _set_aside(self, found: re.Match[str]) -> str:
        line_ends = "\n" * found[0].count("\n")
        if found[1] is None:
            return " " + line_ends
        self._strings.append(clean(re.sub(r'\\(["\\])', r"\1", found[1])))
        return f" {_STRING_MARK}{len(self._strings) - 1} {line_ends}"

    def words(self, text: str) -> list[str]:
        return [self._strings[int(w[1:])] if w[0] == _STRING_MARK else clean(w) for w in _WORD.findall(text)]

    def declarations(self, keywords: Collection[str]) -> Iterator[Declaration]:
        """Finds each `KEYWORD NAMES { BODY }`, whatever is around it. A body ends at the first closing brace."""
        *blocks, rest = self._text.split("}")
        line = 1
        for block in blocks:
            *heads, _ = block.split("{")
            offset = 0
            for head in heads:
                offset += len(head) + 1
                statement = head.rpartition(";")[2].lstrip()
                keyword, *names = self.words(statement) or [""]
                if keyword.lower() in keywords and names:
                    first_line = line + block.count("\n", 0, offset) - statement.count("\n")
                    yield Declaration(first_line, keyword.lower(), names, block[offset:])
                    break
            line += block.count("\n")
        if "{" in rest:
            line += rest.count("\n", 0, rest.index("{"))
            raise ValueError(f"line {line}: the file ends before this brace is closed")


def numbers(text: str, count: int) -> Array:
    read = np.array(text.replace("(", " ").replace(")", " ").replace(",", " ").split(), float)
    if len(read) != count:
        raise ValueError(f"it has {len(read)} numbers where {count} are needed")
    if not (np.isfinite(read).all() and (read >= 0).all()):
        raise ValueError("its numbers must be finite, and not below 0")
    return read
