"""What ELAN's files hold, whichever way they were saved."""

from typing import NamedTuple

MAX_TIERS = 1000


class Annotation(NamedTuple):
    start_ms: float
    end_ms: float
    label: str = ""


class Tier(NamedTuple):
    name: str
    participant: str
    annotations: list[Annotation]  # in order of time
    parent: str = ""


class Document(NamedTuple):
    """A document holds the annotations of one recording."""

    place: str  # for messages
    stem: str  # the name of its .eaf file, without the ending
    tiers: dict[str, Tier]
    lists_empty_tiers: bool = True  # the export with a line for each annotation doesn't
