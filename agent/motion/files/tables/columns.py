"""What the columns of a table of points hold, and the words and cells from which that is told."""

import math
import re
from dataclasses import dataclass

from agent.motion.rigs.markers import key
from agent.tables import to_number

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


@dataclass(kw_only=True)
class Columns:
    """Indices are those of columns."""

    header_lines: int
    titles: Line  # one for each column
    points: PointColumns
    time: int | None = None
    frame: int | None = None
    person: int | None = None
    point: int | None = None  # in a table with a row for each point, where `points` has one entry
    fps: float | None = None
    unit: str | None = None

    @property
    def has_visibility(self) -> bool:
        """Only MediaPipe calls its scores that."""
        scores = (self.titles[parts["score"]] for parts in self.points.values() if "score" in parts)
        return any(re.search(r"(?<![a-z])v(is)?(?![a-z])|visib", title.casefold()) for title in scores)

    def other_titles(self) -> Line:
        """The titles, with those of the points' columns left empty."""
        used = {column for parts in self.points.values() for column in parts.values()}
        return ["" if i in used else title for i, title in enumerate(self.titles)]

    def titled(self, pattern: re.Pattern[str]) -> list[int]:
        """The columns, other than the points', whose titles fit the pattern without their punctuation."""
        return [i for i, title in enumerate(self.other_titles()) if title and pattern.fullmatch(key(title))]


def whole_points(points: PointColumns) -> PointColumns:
    return {name: parts for name, parts in points.items() if parts.keys() >= {*XYZ} and not NO_POSITION.search(name)}


def cells_of(lines: list[Line], column: int) -> list[str]:
    return [line[column] for line in lines if column < len(line)]


def trimmed(line: Line) -> Line:
    return line[: max((i + 1 for i, cell in enumerate(line) if cell), default=0)]


def is_number(cell: str) -> bool:
    return not math.isnan(to_number(cell))


def number_in(cell: str) -> float | None:
    return to_number(cell) if is_number(cell) else None
