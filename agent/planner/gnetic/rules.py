"""The four rule nodes: ordered tables in which the first row that matches gives the value."""

from itertools import product
from pathlib import Path
from typing import NamedTuple

from agent import models
from agent.errors import UserError
from agent.motion.vectors import dot, unit
from agent.planner.datafiles import read_rows, read_values
from agent.planner.gnetic.referent import PLANES
from agent.planner.gnetic.vocabulary import FIXED_STATES, FORM, MOVEMENTS, ORIENTATIONS, States, step, words
from agent.tables import Row

MAX_SEGMENTS = 8
MAX_CASES = 200_000
MAX_COSINE = 0.6  # between the palm's and the fingers' directions, which must be roughly square
OPENINGS = tuple(words((x, y, z)) for x, y, z in product((-1, 0, 1), repeat=3) if 1 <= x * x + y * y + z * z <= 2)


class Case(NamedTuple):
    """What a rule can test. An unknown feature, None, matches only an empty cell."""

    technique: str
    handedness: str
    handshape: str
    shape: str | None
    subparts: str | None
    symmetry: str | None
    main_axis: str
    position: str
    plane: str
    opening: str | None


class Rule(NamedTuple):
    place: str
    conditions: dict[str, frozenset[str]]
    values: tuple[str, str]  # for the right hand and for the left
    text: str  # for `why`


class Rules:
    """Sets of rules are the bits of an integer, so a case is matched against all four tables at once."""

    def __init__(self, model: Path | None, shapes: tuple[str, ...], handshapes: tuple[str, ...]) -> None:
        states = FIXED_STATES | {"shape": shapes, "handshape": handshapes, "plane": PLANES, "opening": OPENINGS}
        self._rules: list[Rule] = []
        self._tables = []
        for node in FORM:
            table = _read(models.find(model, f"rules/{node}.csv"), node, states)
            self._tables.append(((1 << len(table)) - 1) << len(self._rules))
            self._rules += table
        self.movements = {segments for rule in table for segments in rule.values}  # the last table's answers
        self._matching = [
            {
                value: sum(1 << i for i, rule in enumerate(self._rules) if value in rule.conditions.get(name, (value,)))
                for value in {None}.union(*(rule.conditions.get(name, ()) for rule in self._rules))
            }
            for name in Case._fields
        ]
        self._check_together()

    def fire(self, case: Case) -> list[Rule]:
        """Returns the rule that decides each node, in the order of FORM."""
        matched = -1
        for matching, value in zip(self._matching, case, strict=True):
            matched &= matching.get(value, matching[None])
        return self._first(matched)

    def _first(self, matched: int) -> list[Rule]:
        matches = [matched & table for table in self._tables]
        return [self._rules[(bits & -bits).bit_length() - 1] for bits in matches]  # the lowest bit is the first rule

    def _check_together(self) -> None:
        """Checks that the rules that fire together describe a possible hand and a possible path, in every case."""
        cases = {-1}
        for name, matching in zip(Case._fields, self._matching, strict=True):
            values = FIXED_STATES[name] if name in ("technique", "handedness") else matching
            options = {matching.get(value, matching[None]) for value in values}
            if len(cases) * len(options) > MAX_CASES:
                raise UserError(f"{self._rules[0].place}: the rules tell over {MAX_CASES} cases apart: simplify them")
            cases = {case & option for case in cases for option in options}
        left = self._matching[1].get("lh", self._matching[1][None])
        checked = set()
        for case in sorted(cases):
            palm, fingers, kind, direction = self._first(case)
            hand = case & left == case
            if (pair := (palm.values[hand], fingers.values[hand])) not in checked:
                checked.add(pair)
                if abs(dot(*(unit(step(value)) for value in pair))) > MAX_COSINE:
                    raise UserError(
                        f"{palm.place} turns the palm {pair[0]} where {fingers.place} points the fingers {pair[1]}: "
                        "make them square to each other"
                    )
            segments = len(direction.values[0].split())
            if kind.values[0] not in (("none",), ("linear",), ("linear", "curved"))[min(segments, 2)]:
                raise UserError(
                    f"{kind.place} gives {kind.values[0]} where {direction.place} has {segments} segments: "
                    "a hold is `none`, and `curved` needs two or more"
                )


def _read(path: Path, node: str, states: States) -> list[Rule]:
    rules: list[Rule] = []
    for row in read_rows(path, [node], Case._fields):
        conditions = {
            name: read_values(row.place, name, row.cells[name], states[name])
            for name in Case._fields
            if row.cells.get(name)
        }
        for earlier in rules:
            if all(name in conditions and conditions[name] <= values for name, values in earlier.conditions.items()):
                raise UserError(f"{row.place} can never fire: move it above {earlier.place}, which covers it")
        tests = " and ".join(f"{name} is {' or '.join(sorted(values))}" for name, values in conditions.items())
        text = f"{row.place.replace(str(path), path.name)}: {f'if {tests}' if tests else 'otherwise'}"
        rules.append(Rule(row.place, conditions, _values(row, node), f"{text}, {row.cells[node]}"))
    if rules[-1].conditions:
        raise UserError(f"{path} leaves some cases without an answer: end it with a row that has only `{node}`")
    return rules


def _values(row: Row, node: str) -> tuple[str, str]:
    """Returns the row's answer for each hand. A movement is its segments, parted by spaces; a hold is empty."""
    text = "".join(row.cells[node].lower().split())
    if node == "movement_type":
        if text not in ("linear", "curved", "none"):
            raise UserError(f"{row.place}: `{node}` is {text[:80]!r}: choose from linear, curved, none")
        return text, text
    moves = node == "movement_direction"
    if moves and text == "hold":
        return "", ""
    allowed = [*(MOVEMENTS if moves else ORIENTATIONS), "inward", "outward"]
    segments = [segment.split("/") for segment in (text.split(">") if moves else [text])]
    right, left = (
        [[{"inward": inward, "outward": outward}.get(word, word) for word in segment] for segment in segments]
        for inward, outward in (("left", "right"), ("right", "left"))
    )
    if len(segments) > MAX_SEGMENTS or not all(
        len(segment) <= 2 and set(segment) <= set(allowed) and sum(map(bool, step("/".join(segment)))) == len(segment)
        for segment in right
    ):
        how = f"`hold`, or up to {MAX_SEGMENTS} segments parted by `>`, each " if moves else ""
        raise UserError(
            f"{row.place}: `{node}` is {text[:80]!r}: write {how}one of {', '.join(allowed)}, "
            "or two on different axes joined by `/`"
        )
    return " ".join(map("/".join, right)), " ".join(map("/".join, left))
