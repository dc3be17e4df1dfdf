"""The file that says how a lab's tiers, columns and labels become the planner's: `tiers.toml`."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from agent.errors import UserError
from agent.messages.wire import Strict
from agent.planner.datafiles import read_toml
from agent.tables import clean, column_name

MAX_PATTERNS = 1000
PERSON = "{person}"

Names = list[str] | str  # of one tier or column, or of several

_CAPTURE = re.compile(r"\{([1-9])\}")


class Hands(Strict):
    right: Names
    left: Names


class CorpusMapping(Strict):
    version: Literal[1] = 1
    phrases: Names = ""  # the tier of noun phrases; without it, each gesture is a row
    gestures: Names = ""  # the tier that marks the gestures of either hand
    hands: Hands | None = None  # the tiers that mark each hand's gestures
    keep: Names = ""  # the labels that are gestures
    skip: Names = ""  # the labels that are not
    people: Names = "*"  # what may stand for {person} in the names of tiers
    speaker: str = ""  # how a speaker's name is made from {file}, {participant} and {person}
    columns: dict[str, Names] = msgspec.field(default_factory=dict)
    values: dict[str, dict[str, str]] = msgspec.field(default_factory=dict)  # column -> label -> value
    patterns: dict[str, dict[str, str]] = msgspec.field(default_factory=dict)  # column -> pattern -> value

    @property
    def names_rows(self) -> bool:
        """Says whether the mapping names the tiers that give an ELAN file's rows."""
        return bool(self.phrases or self.gestures or self.hands)


def read_mapping(path: Path | None) -> CorpusMapping:
    """Reads the file, and keys its columns by their `column_name`."""
    if path is None:
        return CorpusMapping()
    mapping = read_toml(path, CorpusMapping)
    mapping.columns = {column_name(column): names for column, names in mapping.columns.items()}
    mapping.values = {column_name(column): labels for column, labels in mapping.values.items()}
    mapping.patterns = {column_name(column): labels for column, labels in mapping.patterns.items()}
    patterns = [entry for labels in mapping.patterns.values() for entry in labels.items()]
    if len(patterns) + len(each(mapping.keep)) + len(each(mapping.skip)) > MAX_PATTERNS:
        raise UserError(f"{path} is over the limit of {MAX_PATTERNS} patterns: list whole labels under [values]")
    for pattern, value in patterns:
        if any(int(number) > pattern.count("*") for number in _CAPTURE.findall(value)):
            raise UserError(f"{path}: {value!r} refers to a `*` that {pattern!r} lacks: {{1}} is the first `*`")
    return mapping


def each(names: Names) -> list[str]:
    if isinstance(names, str):
        return [names] if names else []
    return names


def wildcard(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern in which `*` is any text and case doesn't matter. Each `*` but the last takes the least."""
    first, *others = map(re.escape, clean(pattern).split("*"))
    inner = "".join(f"(?>(.*?){part})" for part in others[:-1])  # atomic, so that matching never backtracks
    last = f"(.*){others[-1]}" if others else ""
    return re.compile(first + inner + last, re.IGNORECASE | re.DOTALL)


def matching(patterns: Iterable[str], labels: Iterable[str]) -> set[str]:
    wildcards = [wildcard(pattern) for pattern in patterns]
    return {label for label in labels if any(one.fullmatch(label) for one in wildcards)}


class Renames:
    """Renames a column's values: by whole label, then by the first pattern that fits, and by `*` last."""

    def __init__(self, mapping: CorpusMapping, column: str) -> None:
        self._labels = {clean(old).casefold(): clean(new) for old, new in mapping.values.get(column, {}).items()}
        patterns = sorted(mapping.patterns.get(column, {}).items(), key=lambda entry: entry[0] == "*")
        self._patterns = [(wildcard(pattern), clean(new)) for pattern, new in patterns]

    def __call__(self, label: str) -> str:
        """Renames a label. No pattern fills in an empty cell, since that would invent data. Only `"" = ...` does."""
        if (value := self._labels.get(label.casefold())) is not None:
            return value
        for pattern, value in self._patterns if label else ():
            if found := pattern.fullmatch(label):
                return _filled(value, found)
        return label


def _filled(value: str, found: re.Match[str]) -> str:
    return _CAPTURE.sub(lambda capture: found[int(capture[1])], value).strip()


def quoted(text: str) -> str:
    """Writes the text as a TOML string."""
    return msgspec.json.encode(text).decode()
