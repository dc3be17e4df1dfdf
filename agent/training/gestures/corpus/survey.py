"""What `inspect` says of a gesture corpus."""

from collections.abc import Iterator
from pathlib import Path

from agent.errors import UserError
from agent.tables import Row
from agent.training.gestures.corpus.cases import SPEAKER
from agent.training.gestures.corpus.elan.documents import is_elan, read_documents
from agent.training.gestures.corpus.elan.starter import starting_mapping
from agent.training.gestures.corpus.encoding import encode
from agent.training.gestures.corpus.reading import read_annotations, vocabulary

__all__ = ["describe_rows", "describe_tiers", "is_elan"]

MAX_PADDED_WIDTH = 60


def describe_tiers(path: Path) -> Iterator[str]:
    """Yields a starting `tiers.toml`, whose comments list the tiers and their values."""
    return starting_mapping(list(read_documents(path)))


def describe_rows(path: Path, tiers: Path | None) -> Iterator[str]:
    """Yields the rows that would be learned. If they would be refused, they are shown as text before the refusal."""
    table = read_annotations(path, tiers)
    try:
        corpus = encode(path, table, vocabulary())
    except UserError:
        yield from _aligned(table.rows())
        raise
    cases = corpus.cases
    columns = [SPEAKER, *cases.choices, *cases.situation]
    learned = []
    for i, row in enumerate(corpus.table.rows()):
        written = {name: text for name, text in row.cells.items() if name not in columns}
        learned.append(Row(row.place, dict.fromkeys(columns, "") | cases.known(i) | written))
    yield from _aligned(learned)
    yield f"{len(cases)} rows; speakers: {', '.join(cases.states[SPEAKER]) or 'none'}"


def _aligned(rows: list[Row]) -> Iterator[str]:
    if not rows:
        return
    table = [[*rows[0].cells, "from"]]
    table += [[*(" ".join(text.split()) or "-" for text in row.cells.values()), row.place] for row in rows]
    widths = [min(max(map(len, column)), MAX_PADDED_WIDTH) for column in zip(*table, strict=True)]
    for cells in table:
        yield "  ".join(map(str.ljust, cells, widths)).rstrip()
