"""Settings that several trackers take in their URL's query."""

from pathlib import Path

from agent.motion.rigs.mapping import Choices, read_mapping
from agent.streams.sources import Source


def up_axis(source: Source) -> str | None:
    """`?up=z`, for when the poses mislead."""
    axis = source.choice("up", ("x", "y", "z", "-x", "-y", "-z"))
    return axis and axis.upper().rjust(2, "+")


def mapping(source: Source) -> Choices:
    """`?mapping=FILE`."""
    return read_mapping(Path(source.options["mapping"])) if "mapping" in source.options else ()
