"""ELAN's own format, .eaf (versions 2 and 3), with a time for every annotation."""

import math
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from agent.errors import UserError
from agent.files import read_text
from agent.tables import clean
from agent.training.gestures.corpus.elan.annotations import MAX_TIERS, Annotation, Document, Tier

Spans = dict[str, tuple[float, float]]  # annotation id -> start and end in ms


def read_eaf(path: Path) -> Document:
    text = read_text(path)
    if "<!ENTITY" in text:  # they can unfold to many times the file's size
        raise UserError(f"{path} declares XML entities, which ELAN never does: save it again from ELAN")
    try:
        root = ElementTree.fromstring(text.lstrip())
        if root.tag != "ANNOTATION_DOCUMENT":
            raise ValueError(f"it holds <{root.tag[:80]}>, not <ANNOTATION_DOCUMENT>")
        if len(root.findall("TIER")) > MAX_TIERS:
            raise UserError(f"{path} is over the limit of {MAX_TIERS} tiers")
        return Document(str(path), clean(path.stem), _tiers(root))
    except KeyError as error:
        cause = f"{str(error)[:80]} is missing"
    except CycleError:
        cause = "a tier is its own parent"
    except (ElementTree.ParseError, ValueError) as error:
        cause = str(error)
    raise UserError(f"{path} is not a whole ELAN file ({cause}): save it again from ELAN")


def _tiers(root: Element) -> dict[str, Tier]:
    tiers = {tier.attrib["TIER_ID"]: tier for tier in root.iterfind("TIER")}
    if len(tiers) < len(root.findall("TIER")):
        raise ValueError("two tiers have the same name")
    parents = {name: [tier.attrib["PARENT_REF"]] if tier.get("PARENT_REF") else [] for name, tier in tiers.items()}
    parents_first = [tiers[name] for name in TopologicalSorter(parents).static_order() if name in tiers]
    spans = _aligned_spans(root, parents_first)
    _add_referring_spans(spans, parents_first)

    read = {}
    for name, tier in tiers.items():
        notes = [note for wrapper in tier for note in wrapper]
        written = [note.findtext("ANNOTATION_VALUE") or "" for note in notes]
        cleaned = {text: clean(text) for text in set(written)}
        annotations = []
        for note, text in zip(notes, written, strict=True):
            if (span := spans.get(note.attrib["ANNOTATION_ID"])) is None:
                raise ValueError(f"the annotation {note.attrib['ANNOTATION_ID'][:80]!r} refers to none with a time")
            annotations.append(Annotation(*span, cleaned[text]))
        participant, parent = clean(tier.get("PARTICIPANT", "")), clean(tier.get("PARENT_REF", ""))
        read[clean(name)] = Tier(clean(name), participant, sorted(annotations), parent)
    return read


def _aligned_spans(root: Element, parents_first: list[Element]) -> Spans:
    """Times the annotations that have slots. A parent's slots get their times first, since its parts share them."""
    slots = {slot.attrib["TIME_SLOT_ID"]: slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    times = {name: _milliseconds(text) for name, text in slots.items() if text}
    by_order = _interpolated(list(slots), times)
    spans, count = {}, 0
    for tier in parents_first:
        notes = [note.attrib for note in tier.iter("ALIGNABLE_ANNOTATION")]
        links = [(note["TIME_SLOT_REF1"], note["TIME_SLOT_REF2"]) for note in notes]
        _spread_unaligned(links, times)
        for note, (first, last) in zip(notes, links, strict=True):
            start, end = times.setdefault(first, by_order[first]), times.setdefault(last, by_order[last])
            spans[note["ANNOTATION_ID"]] = start, max(start, end)
        count += len(notes)
    if len(spans) < count:
        raise ValueError("two annotations have the same id")
    return spans


def _milliseconds(text: str) -> float:
    """Reads a time. ELAN writes whole numbers, but scripts that write its files often don't round."""
    if not math.isfinite(time := float(text)):
        raise ValueError(f"{text[:80]!r} is not a time")
    return time


def _interpolated(slots: list[str], times: dict[str, float]) -> dict[str, float]:
    """Returns each slot's time, going only by its place in the file's list of slots."""
    places = [i for i, name in enumerate(slots) if name in times]
    guessed = np.interp(range(len(slots)), places or [0], list(times.values()) or [0.0])
    return dict(zip(slots, guessed.tolist(), strict=True))


def _spread_unaligned(links: list[tuple[str, str]], times: dict[str, float]) -> None:
    """Shares an interval evenly among a run of annotations that has times only at its ends, as ELAN shows them."""
    following = dict(links)
    for first, slot in links:
        if first not in times or slot in times:
            continue
        unaligned = []
        while slot not in times and slot in following:
            unaligned.append(slot)
            slot = following.pop(slot)
        if slot in times:
            inner_bounds = _even_bounds(times[first], times[slot], len(unaligned) + 1)[1:-1]
            times.update(zip(unaligned, inner_bounds, strict=True))


def _add_referring_spans(spans: Spans, tiers: list[Element]) -> None:
    """Shares each parent's interval evenly among the annotations of a tier that refer to it."""
    families: dict[str, list[list[dict[str, str]]]] = defaultdict(list)  # parent -> its children on each tier
    for tier in tiers:
        children = defaultdict(list)
        for note in tier.iter("REF_ANNOTATION"):
            children[note.attrib["ANNOTATION_REF"]].append(note.attrib)
        for parent, siblings in children.items():
            families[parent].append(siblings)
    timed = list(spans)
    while timed:
        parent = timed.pop()
        for siblings in families.pop(parent, ()):
            bounds = _even_bounds(*spans[parent], len(siblings))
            for i, child in enumerate(_in_order(siblings)):
                if child in spans:
                    raise ValueError("two annotations have the same id")
                spans[child] = bounds[i], bounds[i + 1]
                timed.append(child)


def _in_order(siblings: list[dict[str, str]]) -> list[str]:
    """Returns their ids. Each names the one before it, and where those names make no chain, the file's order holds."""
    after = {note.get("PREVIOUS_ANNOTATION", ""): note["ANNOTATION_ID"] for note in siblings}
    chain = [""]
    while chain[-1] in after:
        chain.append(after.pop(chain[-1]))
    return chain[1:] if len(chain) > len(siblings) else [note["ANNOTATION_ID"] for note in siblings]


def _even_bounds(start: float, end: float, parts: int) -> list[float]:
    return [*(start + (end - start) * (i / parts) for i in range(parts)), end]
