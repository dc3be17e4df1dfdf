"""Values that a column doesn't allow, gathered so that one message lists them all."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection

from agent.errors import UserError
from agent.training.gestures.corpus.mapping import quoted

MAX_LISTED = 500  # in each column
MAX_SHOWN_LENGTH = 80


def counted(values: Counter[str], most: int = 40, quote: Callable[[str], str] = repr) -> str:
    """Lists the commonest values, each with how often it occurs."""
    listed = ", ".join(f"{quote(text[:MAX_SHOWN_LENGTH])} ({count})" for text, count in values.most_common(most))
    return listed + (f" and {len(values) - most} more" if len(values) > most else "")


class OddValues:
    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._firsts: dict[str, tuple[str, Collection[str]]] = {}  # each column's first place, and what it allows

    def add(self, place: str, column: str, text: str, allowed: Collection[str]) -> None:
        self._firsts.setdefault(column, (place, allowed))
        self._counts[column][text] += 1

    def refuse(self) -> None:
        """Raises a UserError that lists the odd values, if there are any."""
        complaints = [
            f"{place}: `{name}` has {counted(self._counts[name], MAX_LISTED)}: choose from {', '.join(allowed)}."
            for name, (place, allowed) in self._firsts.items()
        ]
        if complaints:
            name, counts = next(iter(self._counts.items()))
            label = quoted(next(iter(counts))[:MAX_SHOWN_LENGTH])
            raise UserError(
                f"{' '.join(complaints)} Rename them in the TOML file of --renames or --tiers: under "
                f'`[values.{name}]`, write a line such as `{label} = "VALUE"` for each, with "" for missing'
            )
