"""What each column of a table of points holds."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

from agent.tables import letters, to_number

XYZ = ("x", "y", "z")

Line = list[str]
PointColumns = dict[str, dict[str, int]]  # a point's name, then x, y, z, score or qx to qw, then the column

SCORE = r"visibility|vis|v|score|confidence[\W_]?level|confidence|conf|c|likelihood|tracking[\W_]?state|state|status"
AS_A_WORD = "(?:(?<![a-zA-Z])|(?<=[a-z])(?=[A-Z]))(?i:{})(?:(?![a-zA-Z])|(?<=[a-z])(?=[A-Z]))"  # also in camelCase
NO_POSITION = re.compile(
    AS_A_WORD.format(
        "unlabell?ed|rot|rotation|ori|orientation|quat|vel|velocity|acc|angles?|force|moment|power|colou?r|depth"
    )
)

# Each of these must match a whole title, as `letters` folds it.
CLOCK = re.compile(
    r"(?:(?:elapsed|relative|unix|epoch|system|device|capture|video|frame|date|utc)?time(?:stamps?|elapsed)?|ts?|elapsed)?"
    r"(?:in)?(?P<unit>min(?:ute)?s?|(?:m|u|μ|n|milli|micro|nano)?(?:s|secs?|seconds)|ticks)?"
)
_FRAME = re.compile(r"frames?(number|num|no|nr|id|index|idx|count)?")
_RATE = re.compile(r"fps|framerate")
_PERSON = re.compile(
    r"(body|person|user|track|skeleton|subject|participant|player|actor|performer)(name|{0})?"
    r"|(pose|tracking)({0})|id".format("id|index|idx|no|nr|num|number")
)
_POINT_WORD = "(landmark|lm|joint|keypoint|marker|point|bodypart)"
_POINT = [re.compile(title) for title in (f"{_POINT_WORD}?name", f"{_POINT_WORD}(type|id|index|idx)?", "id|index")]


@dataclass(kw_only=True)
class Columns:
    """A table's header. Every index is that of a column."""

    header_lines: int
    titles: Line  # one for each column
    points: PointColumns  # in a table with a row for each point, the one entry has no name
    fps: float | None = None
    unit: str | None = None
    has_unnamed_markers: bool = False  # lines may go on past the titles

    @cached_property
    def clocks(self) -> list[int]:
        return self._titled(CLOCK)

    @cached_property
    def frames(self) -> list[int]:
        return self._titled(_FRAME)

    @cached_property
    def rate(self) -> int | None:
        return next(iter(self._titled(_RATE)), None)

    @cached_property
    def point(self) -> int | None:
        """Gives the column that says which point a row is, and prefers one of names to one of numbers."""
        named = (column for title in _POINT for column in self._titled(title))
        return next(named, None) if "" in self.points else None

    @cached_property
    def people(self) -> list[int]:
        return [column for column in self._titled(_PERSON) if column != self.point]

    @property
    def has_visibility(self) -> bool:
        """Says whether the points' scores have the name that only MediaPipe gives them."""
        scores = (self.titles[parts["score"]] for parts in self.points.values() if "score" in parts)
        return any(re.search(r"(?<![a-z])v(is)?(?![a-z])|visib", title.casefold()) for title in scores)

    @cached_property
    def others(self) -> list[int]:
        """Gives the columns that belong to no point."""
        used = {column for parts in self.points.values() for column in parts.values()}
        return [i for i in range(len(self.titles)) if i not in used]

    def _titled(self, pattern: re.Pattern[str]) -> list[int]:
        return [i for i in self.others if (title := letters(self.titles[i])) and pattern.fullmatch(title)]


def whole_points(points: PointColumns) -> PointColumns:
    return {name: parts for name, parts in points.items() if parts.keys() >= {*XYZ} and not NO_POSITION.search(name)}


def trimmed(line: Line) -> Line:
    return line[: max((i + 1 for i, cell in enumerate(line) if cell), default=0)]


def is_number(cell: str) -> bool:
    return not math.isnan(to_number(cell))
