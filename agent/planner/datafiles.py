"""Reading the tables and TOML files that a lab edits."""

import tomllib
from collections.abc import Collection
from pathlib import Path

from agent.errors import MessageError, UserError
from agent.files import read_text
from agent.messages.spelling import Typed, convert
from agent.planner.gnetic.vocabulary import spellings
from agent.tables import Row, column_name, read_strict_table

MAX_ROWS = 500


def read_toml(path: Path, layout: type[Typed]) -> Typed:
    try:
        return convert(tomllib.loads(read_text(path)), layout)
    except (tomllib.TOMLDecodeError, MessageError, RecursionError) as error:
        raise UserError(f"{path}: {error}") from None


def read_rows(path: Path, required: Collection[str], optional: Collection[str] = ()) -> list[Row]:
    rows = read_strict_table(path, required, optional)
    if not 0 < len(rows) <= MAX_ROWS:
        raise UserError(f"{path} has {len(rows)} rows: it needs from 1 to {MAX_ROWS}")
    return rows


def read_values(place: str, variable: str, text: str, allowed: Collection[str]) -> frozenset[str]:
    """The values in a cell such as `drawing | shaping`."""
    known = spellings(allowed) if text else {}
    try:
        return frozenset(known[column_name(value)] for value in text.split("|") if text)
    except KeyError:
        raise UserError(f"{place}: `{variable}` is {text[:80]!r}: choose from {', '.join(allowed)}") from None


def by_name(rows: list[Row], column: str) -> dict[str, Row]:
    """The rows under their names, which must differ."""
    seen = {""}
    for row in rows:
        if (name := column_name(row.cells[column])) in seen:
            raise UserError(f"{row.place}: give this `{column}` a name of its own")
        seen.add(name)
    return {row.cells[column]: row for row in rows}


def within(row: Row, column: str, low: float, high: float) -> float:
    if not low <= (number := row.number(column)) <= high:
        raise UserError(f"{row.place}: `{column}` is {number:g}: give a number from {low:g} to {high:g}")
    return number
