"""A speaker's links as a table."""

from collections.abc import Mapping

from agent.files import printable
from agent.training.report import Table

STRENGTHS = {0.001: "p < .001", 0.01: "p < .01", 0.05: "p < .05", None: "not significant"}


def link_table(
    speaker: str, parents: Mapping[str, tuple[str, ...]], levels: Mapping[str, Mapping[str, float | None]]
) -> Table:
    """Lists a speaker's links. Only learned ones have a significance level."""
    rows = []
    for choice, names in parents.items():
        for parent in names:
            strength = STRENGTHS.get(levels[choice].get(parent), "") if choice in levels else "not measured"
            rows.append([choice, printable(parent), strength])
    return Table(f"The links of {printable(speaker)}", ["choice", "depends on", "strength"], rows)
