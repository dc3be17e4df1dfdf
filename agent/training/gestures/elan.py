"""ELAN's .eaf files as the rows of a gesture corpus, through a mapping of tiers to columns."""

from bisect import bisect_left, bisect_right
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from agent.errors import UserError
from agent.files import read_text
from agent.messages.wire import Strict
from agent.planner.datafiles import read_toml
from agent.planner.gnetic.vocabulary import CHOICES, NO_PREVIOUS
from agent.tables import Row, column_name


class _Hands(Strict):
    right: str
    left: str


class _Mapping(Strict):
    version: Literal[1] = 1
    phrases: str | None = None  # the tier of noun phrases; without it, each gesture is a row
    hands: _Hands | None = None  # the tiers that mark each hand's gestures
    columns: dict[str, str | list[str]] | None = None
    values: dict[str, dict[str, str]] | None = None  # column -> annotation -> value


class _Span(NamedTuple):
    start: int
    end: int
    text: str = ""


class _Tier(NamedTuple):
    participant: str
    spans: list[_Span]  # in order of time

    def during(self, start: int, end: int) -> list[tuple[int, str]]:
        """Each annotation that overlaps the time, with the milliseconds that it shares."""
        first = bisect_right(self.spans, start, key=lambda span: span.end)
        last = bisect_left(self.spans, end, key=lambda span: span.start)
        return [(min(end, span.end) - max(start, span.start), span.text) for span in self.spans[first:last]]


def read_elan(path: Path, tiers: Path | None) -> list[Row]:
    """`path` is one file or a folder of them."""
    files = sorted(file for file in path.rglob("*") if file.suffix.lower() == ".eaf") if path.is_dir() else [path]
    if not files:
        raise UserError(f"{path} holds no .eaf file: give a CSV table, an ELAN file or a folder of ELAN files")
    if tiers is None:
        names = ", ".join(_read_tiers(files[0]))
        raise UserError(f"ELAN files need --tiers FILE.toml, to say which tier is which column. {files[0]} has {names}")
    mapping = read_toml(tiers, _Mapping)
    if not (mapping.phrases or mapping.hands):
        raise UserError(f"{tiers} doesn't say what a row is: give `phrases`, `hands` or both")
    return [row for file in files for row in _rows(file, mapping)]


def _rows(path: Path, mapping: _Mapping) -> list[Row]:
    tiers = _read_tiers(path)

    def tier(name: str) -> _Tier:
        name = name if name in tiers else next((n for n in tiers if n.casefold() == name.casefold()), name)
        if name not in tiers:
            raise UserError(f"{path} has no tier {name!r}: choose from {', '.join(tiers)}")
        return tiers[name]

    hands = [tier(mapping.hands.right), tier(mapping.hands.left)] if mapping.hands else []
    units = [tier(mapping.phrases)] if mapping.phrases else hands
    columns = {
        column_name(column): [tier(name) for name in ([names] if isinstance(names, str) else names)]
        for column, names in (mapping.columns or {}).items()
    }
    renamed = {
        (column_name(column), old.casefold()): new
        for column, values in (mapping.values or {}).items()
        for old, new in values.items()
    }
    rows, previous = [], NO_PREVIOUS.copy()
    for start, end, _ in _merge(sorted(span for unit in units for span in unit.spans)):
        cells = {"speaker": units[0].participant or path.stem}
        if hands:
            right, left = (bool(hand.during(start, end)) for hand in hands)
            cells["handedness"] = "2h" if right and left else "rh" if right else "lh" if left else ""
        for column, sources in columns.items():
            found = [overlap for source in sources for overlap in source.during(start, end) if overlap[1]]
            text = max(found, key=lambda overlap: overlap[0], default=(0, ""))[1]
            cells[column] = renamed.get((column, text.casefold()), text)
        if mapping.phrases and "gesture" not in cells and (later := [c for c in CHOICES[1:] if c in cells]):
            cells["gesture"] = "true" if any(cells[choice] for choice in later) else "false"
        now = {f"last_{choice}": cells[choice] for choice in CHOICES if choice in cells}
        rows.append(Row(f"{path}, at {start / 1000:.3f} s", {last: previous[last] for last in now} | cells))
        previous |= {"last_gesture": "false"} if cells.get("gesture") == "false" else now
    return rows


def _merge(spans: list[_Span]) -> list[_Span]:
    """The two hands' overlapping annotations are one gesture."""
    merged: list[_Span] = []
    for span in spans:
        if merged and span.start < merged[-1].end:
            merged[-1] = _Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def _read_tiers(path: Path) -> dict[str, _Tier]:
    """A time slot with no time takes the nearest one outward. A referring annotation has the time of its parent."""
    try:
        root = ElementTree.fromstring(read_text(path))
        slots = [(slot.attrib["TIME_SLOT_ID"], slot.get("TIME_VALUE")) for slot in root.iter("TIME_SLOT")]
        starts, ends = _carry(slots), _carry(slots[::-1])
        annotations = {note.attrib["ANNOTATION_ID"]: note.attrib for note in root.iterfind("TIER/ANNOTATION/*")}

        def span(note: ElementTree.Element) -> _Span:
            aligned = note.attrib
            for _ in range(32):
                if "ANNOTATION_REF" not in aligned:
                    break
                aligned = annotations[aligned["ANNOTATION_REF"]]
            start, end = starts[aligned["TIME_SLOT_REF1"]], ends[aligned["TIME_SLOT_REF2"]]
            return _Span(start, max(start, end), (note.findtext("ANNOTATION_VALUE") or "").strip())

        return {
            tier.attrib["TIER_ID"]: _Tier(tier.get("PARTICIPANT", ""), sorted(map(span, tier.iterfind("ANNOTATION/*"))))
            for tier in root.iterfind("TIER")
        }
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise UserError(f"{path} is not an ELAN file ({error}): save it again from ELAN") from None


def _carry(slots: list[tuple[str, str | None]]) -> dict[str, int]:
    """Each slot's time, or else the last one before it in the list."""
    times, held = {}, 0
    for name, time in slots:
        times[name] = held = int(time) if time else held
    return times
