"""Values that a column doesn't allow, gathered so that one message lists them all."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from agent.errors import UserError
from agent.training.gestures.corpus.mapping import quoted

MAX_LISTED = 500  # in each column
MAX_SHOWN_LENGTH = 80


@dataclass
class _Column:
    allowed: Collection[str]
    first_place: str
    counts: Counter[str] = field(default_factory=Counter)

    def listing(self) -> str:
        listed = [f"{text[:MAX_SHOWN_LENGTH]!r} ({count})" for text, count in self.counts.most_common(MAX_LISTED)]
        more = len(self.counts) - len(listed)
        return ", ".join(listed) + (f" and {more} more" if more else "")


class OddValues:
    def __init__(self) -> None:
        self._columns: dict[str, _Column] = {}

    def add(self, place: str, column: str, text: str, allowed: Collection[str]) -> None:
        self._columns.setdefault(column, _Column(allowed, place)).counts[text] += 1

    def refuse(self) -> None:
        """Raises if there are any."""
        if not self._columns:
            return
        complaints = [
            f"{column.first_place}: `{name}` has {column.listing()}: choose from {', '.join(column.allowed)}."
            for name, column in self._columns.items()
        ]
        name, column = next(iter(self._columns.items()))
        label = quoted(next(iter(column.counts))[:MAX_SHOWN_LENGTH])
        raise UserError(
            f"{' '.join(complaints)} Rename them in the TOML file of --renames or --tiers: under `[values.{name}]`, "
            f'write a line such as `{label} = "VALUE"` for each, with "" for missing'
        )
