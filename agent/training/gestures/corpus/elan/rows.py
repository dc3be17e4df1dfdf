"""ELAN's tiers as the rows of a gesture corpus, through a mapping."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from agent.errors import UserError
from agent.planner.gnetic.speakers import listed
from agent.planner.gnetic.vocabulary import CHOICES, FIXED_STATES, NO_PREVIOUS, spellings
from agent.tables import Row, clean, column_name
from agent.training.gestures.corpus.cases import SPEAKER
from agent.training.gestures.corpus.elan.annotations import Annotation, Document, Tier
from agent.training.gestures.corpus.elan.overlaps import longest, merged, outside, overlapped
from agent.training.gestures.corpus.encoding import MAX_NAME
from agent.training.gestures.corpus.mapping import PERSON, CorpusMapping, Names, Renames, each, matching
from agent.training.gestures.corpus.odd_values import counted

log = logging.getLogger(__name__)

# Unless the mapping has `keep`, these are not gestures, and neither are the phases around a stroke.
NON_GESTURES = ("non*gesture", "no*gesture", "not*gesture", "no*movement", "none", "idle", "rest", "rest*position")
ADAPTORS = ("*adaptor", "*adapter", "self*touch*")
STROKES = ("stroke*", "* stroke")
OTHER_PHASES = ("prep*", "pre*stroke*", "post*", "*hold", "retr*", "*retraction", "recovery", "recoil", "return")

_HANDEDNESS = {(True, True): "2h", (True, False): "rh", (False, True): "lh", (False, False): ""}
_GESTURE_SPELLINGS = spellings(FIXED_STATES["gesture"])


def elan_rows(documents: Iterable[Document], mapping: CorpusMapping) -> list[Row]:
    extraction = _Extraction(mapping)
    rows = [row for document in documents for row in extraction.rows(document)]
    extraction.report()
    return rows


def non_gestures(labels: set[str]) -> set[str]:
    """Returns the labels that are passed over by default. Holds count as gestures where strokes are not marked."""
    phases = OTHER_PHASES if matching(STROKES, labels) else ()
    return matching([*NON_GESTURES, *ADAPTORS, *phases], labels)


class _PersonTiers:
    """Finds one person's tiers in one document."""

    def __init__(self, document: Document, tiers: dict[str, Tier], mark: str) -> None:
        self.document = document
        self.mark = mark  # what stands for {person} in the names of their tiers
        self._tiers = tiers  # by folded name

    def tier(self, name: str) -> Tier | None:
        name = clean(name).replace(PERSON, self.mark)
        return self.document.tiers.get(name) or self._tiers.get(name.casefold())

    def tiers(self, names: Names) -> list[Tier]:
        return [tier for name in each(names) if (tier := self.tier(name))]

    def labels(self, tier: Tier, idle: dict[str, list[Annotation]]) -> list[Annotation]:
        """Returns the tier's filled annotations, less those of non-gestures, such as a resting hand's shape.

        `idle` has the spans of the non-gestures on each tier that marks gestures.
        """
        lineage: set[str] = set()
        ancestor: Tier | None = tier
        while ancestor and ancestor.name not in lineage:
            lineage.add(ancestor.name)
            ancestor = self.document.tiers.get(ancestor.parent)
        spans = merged([span for name in lineage for span in idle.get(name, ())])
        return outside(spans, [note for note in tier.annotations if note.label])


class _Extraction:
    """Applies a mapping to one document after another, and keeps count of what is left out."""

    def __init__(self, mapping: CorpusMapping) -> None:
        self._mapping = mapping
        self._hands = [mapping.hands.right, mapping.hands.left] if mapping.hands else []
        self._row_tiers = [mapping.phrases or mapping.gestures] if mapping.phrases or mapping.gestures else self._hands
        self._rename = {name: cache(Renames(mapping, name)) for name in (*mapping.columns, SPEAKER, "handedness")}
        every = [mapping.phrases, mapping.gestures, *self._hands, *mapping.columns.values()]
        self._never_found = dict.fromkeys(name for names in every for name in each(names))
        self._tier_names: dict[str, None] = {}
        self._lacking: dict[str, list[str]] = {}  # column -> the documents that have no tier for it
        self._skipped = Counter[str]()
        self._beside_strokes = Counter[str]()
        self._instants = 0

    def rows(self, document: Document) -> Iterator[Row]:
        self._tier_names |= dict.fromkeys(document.tiers)
        for person in self._people(document):
            self._check_tiers(person)
            yield from _with_previous(self._rows_of(person))

    def report(self) -> None:
        """Says what was left out. A tier that no file has is a slip in the mapping."""
        if self._never_found:
            name = next(iter(self._never_found))
            raise UserError(f"the corpus has no tier {name!r}: choose from {listed(list(self._tier_names))}")
        for column, places in self._lacking.items():
            log.warning("`%s` is missing where there is no tier for it: %s", column, listed(places))
        if self._skipped:
            log.info("Passed over as no gestures: %s. `keep` in the mapping changes that.", counted(self._skipped))
        if self._beside_strokes:
            log.warning(
                'Counted as gestures beside the strokes: %s. `keep = ["stroke"]` in the mapping leaves them out.',
                counted(self._beside_strokes),
            )
        if self._instants:
            log.warning("%d annotations are left out, because they have no length.", self._instants)

    def _people(self, document: Document) -> list[_PersonTiers]:
        """Returns everyone who has a tier that gives rows."""
        folded = {name.casefold(): tier for name, tier in document.tiers.items()}
        templates = [name for names in self._row_tiers for name in each(names) if PERSON in name]
        marks = {} if templates else {"": ""}
        for template in templates:
            before, *after = map(re.escape, clean(template).split(PERSON))
            pattern = re.compile(before + "(.*)" + r"(?:\1)".join(after), re.IGNORECASE)
            for found in filter(None, map(pattern.fullmatch, document.tiers)):
                marks.setdefault(found[1].casefold(), found[1])
        if not marks and document.lists_empty_tiers:
            raise _no_tier(document, templates[0])
        wanted = matching(each(self._mapping.people), marks.values())
        people = [mark for mark in marks.values() if mark in wanted and not _extends_another(mark, marks)]
        return [_PersonTiers(document, folded, mark) for mark in people]

    def _check_tiers(self, person: _PersonTiers) -> None:
        """Refuses a document that lacks a tier without which its other rows would be labelled wrongly."""
        mapping, document = self._mapping, person.document
        self._never_found = {name: None for name in self._never_found if not person.tier(name)}
        if not document.lists_empty_tiers:
            return
        needed = [mapping.phrases, mapping.gestures, *self._hands]
        if not (mapping.gestures or mapping.hands):
            needed += [names for column, names in mapping.columns.items() if column in CHOICES]
        for names in needed:
            if each(names) and not person.tiers(names):
                raise _no_tier(document, each(names)[0].replace(PERSON, person.mark))
        for column, names in mapping.columns.items():
            if not person.tiers(names):
                self._lacking.setdefault(column, []).append(f"{document.place} {person.mark}".strip())

    def _rows_of(self, person: _PersonTiers) -> Iterator[Row]:
        mapping = self._mapping
        hand_labels = {note.label for names in self._hands for note in _annotations(person.tiers(names))}
        gesture_labels = {note.label for note in _annotations(person.tiers(mapping.gestures))}
        off_hands = self._not_gestures(hand_labels) | self._renamed_away(hand_labels)
        off_gestures = non_gestures(gesture_labels) if mapping.hands else self._not_gestures(gesture_labels)
        hands = [self._marked(person.tiers(names), off_hands) for names in self._hands]
        gestures = self._marked(person.tiers(mapping.gestures), off_gestures)
        self._count_beside_strokes([*hands[0], *hands[1]] if hands else gestures)
        idle = {tier.name: _spans_of(tier, off_gestures) for tier in person.tiers(mapping.gestures)}
        idle |= {tier.name: _spans_of(tier, off_hands) for names in self._hands for tier in person.tiers(names)}
        if mapping.phrases:
            spans = merged(self._marked(person.tiers(mapping.phrases), set()))
        else:
            spans = merged(gestures if mapping.gestures else [*hands[0], *hands[1]])

        columns = {SPEAKER: [self._speaker(person)] * len(spans)}
        if hands:
            right, left = (overlapped(spans, hand) for hand in hands)
            columns["handedness"] = [_HANDEDNESS[used] for used in zip(right, left, strict=True)]
        for column, names in mapping.columns.items():
            labelled = [note for tier in person.tiers(names) for note in person.labels(tier, idle)]
            columns[column] = [self._rename[column](note.label if note else "") for note in longest(spans, labelled)]
        later = [columns[choice] for choice in CHOICES[1:] if choice in columns]
        if mapping.phrases and "gesture" not in columns and (later or mapping.gestures):
            signs = zip(overlapped(spans, gestures), *later, strict=True)
            columns["gesture"] = ["true" if any(sign) else "false" for sign in signs]
        for span, *cells in zip(spans, *columns.values(), strict=True):
            place = f"{person.document.place}, {span.start_ms / 1000:.3f} to {span.end_ms / 1000:.3f} s"
            yield Row(place, dict(zip(columns, cells, strict=True)))

    def _not_gestures(self, labels: set[str]) -> set[str]:
        keep, skip = self._mapping.keep, self._mapping.skip
        not_kept = labels - matching(each(keep), labels) if keep else non_gestures(labels)
        return not_kept | matching(each(skip), labels)

    def _count_beside_strokes(self, gestures: list[Annotation]) -> None:
        """Counts the unknown labels on a tier of phases, which are more likely phases than gestures."""
        labels = Counter(note.label for note in gestures)
        if not self._mapping.keep and (strokes := matching(STROKES, labels)):
            self._beside_strokes.update({label: count for label, count in labels.items() if label not in strokes})

    def _renamed_away(self, hand_labels: set[str]) -> set[str]:
        """Returns the hands' labels that are renamed to "", which says that the hand took no part."""
        if "handedness" in self._mapping.columns:
            return set()
        return {label for label in hand_labels if label and not self._rename["handedness"](label)}

    def _marked(self, tiers: list[Tier], skipped: set[str]) -> list[Annotation]:
        marked = []
        for note in _annotations(tiers):
            if note.label in skipped:
                self._skipped[note.label] += 1
            elif note.end_ms > note.start_ms:
                marked.append(note)
            else:
                self._instants += 1
        return marked

    def _speaker(self, person: _PersonTiers) -> str:
        """Names the speaker. A mark such as `A` is one person within its file, and a participant is one everywhere."""
        tiers = [tier for names in self._row_tiers for tier in person.tiers(names)]
        participant = next((tier.participant for tier in tiers if tier.participant), "")
        fields = {"{file}": person.document.stem, "{participant}": participant, PERSON: person.mark}
        template = self._mapping.speaker or ("{participant}" if participant else "{file} {person}")
        if unknown := set(re.findall(r"\{\w*\}", template)) - set(fields):
            raise UserError(f"`speaker` in the mapping has {min(unknown)}: choose from {', '.join(fields)}")
        return self._rename[SPEAKER](clean(re.sub(r"\{\w*\}", lambda field: fields[field[0]], template)))


def _extends_another(mark: str, marks: Collection[str]) -> bool:
    """Says whether a mark holds another. `RH_shape_A` fits `RH_{person}`, but beside `RH_A` it is A's tier."""
    folded = mark.casefold()
    cuts = [separator.start() for separator in re.finditer(r"[\W_]", folded[:MAX_NAME])]
    return any(part and part in marks for cut in cuts for part in (folded[:cut], folded[cut + 1 :]))


def _no_tier(document: Document, name: str) -> UserError:
    return UserError(
        f"{document.place} has no tier {name!r}: choose from {listed(list(document.tiers))}. "
        "Where files name a tier differently, give a list of its names"
    )


def _annotations(tiers: list[Tier]) -> Iterator[Annotation]:
    return (note for tier in tiers for note in tier.annotations)


def _spans_of(tier: Tier, labels: set[str]) -> list[Annotation]:
    return [note for note in tier.annotations if note.label in labels]


def _with_previous(rows: Iterable[Row]) -> Iterator[Row]:
    """Adds the `last_` columns. `last_gesture` tells of the row before, and the others of the last gesture made."""
    previous = NO_PREVIOUS.copy()
    for row in rows:
        now = {f"last_{choice}": row.cells[choice] for choice in CHOICES if choice in row.cells}
        yield Row(row.place, {last: previous[last] for last in now} | row.cells)
        silent = "last_gesture" in now and _GESTURE_SPELLINGS.get(column_name(now["last_gesture"])) == "false"
        previous |= {"last_gesture": "false"} if silent else now
