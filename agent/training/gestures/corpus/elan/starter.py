"""A first `tiers.toml` for ELAN documents, guessed from the names of their tiers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from agent.planner.gnetic.vocabulary import CHOICES, FIXED_STATES, spellings
from agent.tables import column_name, letters
from agent.training.gestures.corpus.elan.annotations import Document
from agent.training.gestures.corpus.elan.rows import non_gestures
from agent.training.gestures.corpus.encoding import MAX_NAME
from agent.training.gestures.corpus.mapping import PERSON, quoted
from agent.training.gestures.corpus.odd_values import counted

MAX_LISTED_VALUES = 30

_WORD = re.compile(r"[A-Z]{2,}\d*(?![a-z])|[A-Z]?[^\W_A-Z]+|[A-Z]")  # `RightHand` is two words, and `RH` is one
_PERSON_MARK = re.compile(r"[A-Z]|[A-Za-z]{0,12}\d+")
_LEFT_OF = {"right": "left", "r": "l", "rh": "lh", "rechts": "links", "rechte": "linke", "rechter": "linker"}
_LEFT_OF |= {"droite": "gauche", "derecha": "izquierda", "destra": "sinistra", "righthand": "lefthand"}
_GESTURE_HINTS = ("stroke", "phrase", "phase", "gest")  # the best first
_COLUMN_HINTS = {
    "technique": ("technique", "practice"),
    "handedness": ("handedness",),
    "handshape": ("handshape",),
    "goal": ("goal",),
    "thematization": ("thematization",),
    "information_state": ("informationstate",),
}


@dataclass
class _Summary:
    """Sums up one tier over all the documents."""

    labels: Counter[str] = field(default_factory=Counter)
    participants: set[str] = field(default_factory=set)
    parent: str = ""
    documents: int = 0


Labels = dict[str, Counter[str]]  # by the tier's name, with {person} in it where several people have that tier


def starting_mapping(documents: list[Document]) -> Iterator[str]:
    tiers: dict[str, _Summary] = {}
    for document in documents:
        for name, tier in document.tiers.items():
            summary = tiers.setdefault(name, _Summary(parent=tier.parent))
            summary.labels.update(note.label for note in tier.annotations)
            summary.participants |= {tier.participant} - {""}
            summary.documents += 1
    yield "# The tiers, and their values with how often each occurs:"
    for name, summary in tiers.items():
        yield from _listing(name, summary, len(documents))
    yield ""
    yield "# What follows is guessed from the tiers' names. Edit it, and see its rows with `inspect --tiers`."
    yield "version = 1"
    labels = _by_template(tiers)
    yield from _row_settings(labels)
    yield from _column_settings(labels)


def _listing(name: str, tier: _Summary, documents: int) -> Iterator[str]:
    facts = [f"annotations: {tier.labels.total()}", f"values: {len(tier.labels)}"]
    if tier.participants:
        facts.append(f"participant: {', '.join(map(quoted, sorted(tier.participants)))}")
    if tier.parent:
        facts.append(f"parent: {quoted(tier.parent)}")
    if tier.documents < documents:
        facts.append(f"in {tier.documents} of {documents} files")
    yield f"#   {quoted(name)} ({'; '.join(facts)})"
    if tier.labels:
        yield f"#       {counted(tier.labels, MAX_LISTED_VALUES, quoted)}"


def _by_template(tiers: dict[str, _Summary]) -> Labels:
    """Joins the tiers whose names differ only in a participant, or in a mark such as `A` or `P2`."""
    templates = {name: list(_templates(name, summary.participants)) for name, summary in tiers.items()}
    shared = Counter(template for own in templates.values() for template in own)
    labels: Labels = {}
    for name, own in templates.items():
        template = next((template for template in own if shared[template] > 1), name)
        labels.setdefault(template, Counter()).update(tiers[name].labels)
    return labels


def _templates(name: str, participants: set[str]) -> Iterator[str]:
    for participant in sorted(participants):
        if found := re.search(rf"(?<![^\W_]){re.escape(participant)}(?![^\W_])", name):
            yield _replaced(found, PERSON)
    for word in _WORD.finditer(name, 0, MAX_NAME):
        if _PERSON_MARK.fullmatch(word[0]) and word[0] not in ("R", "L"):
            yield _replaced(word, PERSON)
    if found := re.search(r"(?<=@).+", name):  # as in `gesture@Ann`
        yield _replaced(found, PERSON)


def _replaced(found: re.Match[str], text: str) -> str:
    return found.string[: found.start()] + text + found.string[found.end() :]


def _row_settings(labels: Labels) -> Iterator[str]:
    def likelihood(name: str) -> tuple[bool, ...]:
        return bool(labels[name]), *(hint in name.casefold() for hint in _GESTURE_HINTS)

    pairs = _hand_pairs(list(labels))
    if pairs:
        right, left = max(pairs, key=lambda pair: max(map(likelihood, pair)))
        marking = labels[right] + labels[left]
        yield f"hands = {{ right = {quoted(right)}, left = {quoted(left)} }}"
    else:
        name = max(labels, key=likelihood, default="")
        marking = labels.get(name, Counter())
        yield f"gestures = {quoted(name)}"
        yield '# hands = { right = "TIER", left = "TIER" }  # in its place, if each hand has a tier'
    if skipped := non_gestures(set(marking)):
        yield f"# Passed over as no gestures, unless you set `keep`: {', '.join(map(quoted, sorted(skipped)))}"
    yield '# skip = ["beat"]  # these labels are not gestures'
    yield '# keep = ["stroke"]  # only these labels are gestures'
    yield '# phrases = "TIER"  # a row for each noun phrase, with a gesture or without'
    yield '# speaker = "{file} {participant}"  # if different people have the same participant name'


def _hand_pairs(names: list[str]) -> list[tuple[str, str]]:
    """Returns the names that differ only in a word for right and for left."""
    folded = {name.casefold(): name for name in names}
    pairs = []
    for name in names:
        for word in _WORD.finditer(name, 0, MAX_NAME):
            left = _LEFT_OF.get(word[0].casefold())
            if left and (other := folded.get(_replaced(word, left).casefold())):
                pairs.append((name, other))
    return pairs


def _column_settings(labels: Labels) -> Iterator[str]:
    columns = {
        column: names
        for column, hints in _COLUMN_HINTS.items()
        if (names := [name for name in labels if any(hint in letters(name) for hint in hints)])
    }
    yield ""
    yield f"[columns]  # the choices ({', '.join(CHOICES[1:])}), and evidence under any other name"
    for column, names in columns.items():
        yield f"{column} = [{', '.join(map(quoted, names))}]"
    used = {name for names in columns.values() for name in names}
    for name in labels:
        if labels[name] and name not in used:
            yield f"# {quoted(column_name(name.replace(PERSON, '')).strip('_@'))} = {quoted(name)}"
    for column in ("technique", "handedness"):
        known = spellings(FIXED_STATES[column])
        written = dict.fromkeys(label for name in columns.get(column, ()) for label in labels[name] if label)
        if odd := [label for label in written if column_name(label) not in known]:
            yield ""
            yield f'[values.{column}]  # rename these to {", ".join(FIXED_STATES[column])}, or to "" for missing'
            yield from (f'# {quoted(label)} = ""' for label in odd[:MAX_LISTED_VALUES])
    yield ""
    yield "# [patterns.technique]  # * is any text; the first pattern that fits wins"
    yield '# "*draw*" = "drawing"'
    yield '# "*" = ""  # all other labels'
    yield ""
    yield "# [values.speaker]  # one name for a person who has several"
    yield '# "session 2" = "Ann"'
