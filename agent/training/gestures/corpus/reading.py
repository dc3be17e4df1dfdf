"""A gesture corpus, from a CSV table or from ELAN."""

import logging
import re
from itertools import compress
from pathlib import Path

from agent.errors import UserError
from agent.planner.gnetic.shapes import load_handshapes, load_shapes
from agent.planner.gnetic.speakers import listed
from agent.planner.gnetic.vocabulary import CHOICES, FIXED_STATES, FORM, NO_PREVIOUS, States, spellings
from agent.tables import CsvTable, column_name, map_distinct, match_columns, near_misses, read_columns
from agent.training.gestures.corpus.cases import GROUP, SPEAKER, Corpus
from agent.training.gestures.corpus.elan.documents import is_elan, read_documents
from agent.training.gestures.corpus.elan.export import tier_columns
from agent.training.gestures.corpus.elan.rows import elan_rows
from agent.training.gestures.corpus.encoding import encode
from agent.training.gestures.corpus.mapping import CorpusMapping, Renames, each, read_mapping

log = logging.getLogger(__name__)

COLUMNS = tuple(dict.fromkeys([*CHOICES, SPEAKER, GROUP, "shape", *FIXED_STATES, *NO_PREVIOUS, *FORM]))
ALIASES = {
    SPEAKER: ("participant", "subject", "person", "speaker_id", "participant_id", "subject_id", "speaker_name"),
    "technique": ("practice", "representation_technique"),
    "handedness": ("hand", "hands"),
}

_MARKED = ("1", "1.0", "true", "yes", "x")
_UNMARKED = ("0", "0.0", "false", "no", "", "na")
_BOTH_HANDS = ({"left", "right"}, {"lh", "rh"}, {"l", "r"})


def vocabulary(model: Path | None = None) -> States:
    """Returns the values that the planner knows already."""
    states = FIXED_STATES | {"shape": tuple(load_shapes(model)), "handshape": tuple(load_handshapes(model))}
    return states | {last: (none, *states[last.removeprefix("last_")]) for last, none in NO_PREVIOUS.items()}


def read_corpus(path: Path, tiers: Path | None = None, known: States | None = None) -> Corpus:
    """Reads a CSV table, an ELAN file or export, or a folder of those. Values are spelled as in `known`."""
    return encode(path, read_annotations(path, tiers), known or vocabulary())


def read_annotations(path: Path, tiers: Path | None) -> CsvTable:
    """Returns the rows as text, with the mapping's columns and renames."""
    mapping = read_mapping(tiers)
    _respell_columns(mapping)
    if not path.exists():
        raise UserError(f"{path} doesn't exist: give a CSV table, an ELAN file or a folder of ELAN files")
    if _is_table(path, mapping):
        if mapping.names_rows:
            raise UserError(
                f"{tiers} names tiers, but {path} is not an .eaf file, a folder or an export of ELAN, which has "
                "a tier, a begin and an end on each line, or columns such as `Begin Time - msec` and `End Time - msec`"
            )
        table = _read_renamed(path, mapping)
    elif mapping.names_rows:
        table = CsvTable.of(elan_rows(read_documents(path), mapping))
    elif tiers:
        raise UserError(f"{tiers} doesn't say what a row is: give `hands`, `gestures` or `phrases`")
    else:
        raise UserError(
            f"{path} is from ELAN, so it needs --tiers FILE.toml to say which tier is which column: "
            f"`gesture-agent inspect {path}` lists its tiers and prints such a file"
        )
    for column in (*mapping.values, *mapping.patterns):
        if table and column not in table.columns:
            log.warning("%s renames values of `%s`, but the columns are %s", tiers, column, ", ".join(table.columns))
    return table


def _is_table(path: Path, mapping: CorpusMapping) -> bool:
    """Says whether the file is a table. An export whose tiers are named as the choices are is one too."""
    if not is_elan(path):
        return True
    if mapping.names_rows or not (tiers := tier_columns(path)):
        return False
    return not set(CHOICES).isdisjoint([*match_columns(tiers, CHOICES), *mapping.columns])


def _respell_columns(mapping: CorpusMapping) -> None:
    """Folds the names that a mapping gives to columns, as those in a table's header are folded."""

    def respelled(names: list[str]) -> list[str]:
        return match_columns(names, COLUMNS, ALIASES)

    mapping.columns = dict(zip(respelled([*mapping.columns]), mapping.columns.values(), strict=True))
    mapping.values = dict(zip(respelled([*mapping.values]), mapping.values.values(), strict=True))
    mapping.patterns = dict(zip(respelled([*mapping.patterns]), mapping.patterns.values(), strict=True))
    for name, wanted in near_misses(mapping.columns, COLUMNS).items():
        log.warning("the column `%s` looks like `%s`: rename it to have it read as that", name, wanted)


def _read_renamed(path: Path, mapping: CorpusMapping) -> CsvTable:
    sources = {column: [column_name(name) for name in each(names)] for column, names in mapping.columns.items()}
    taken = {name for names in sources.values() for name in names}
    table = read_columns(path, [*(name for name in COLUMNS if name not in sources), *sorted(taken)], ALIASES)
    columns = table.columns
    if absent := taken.difference(columns):
        raise UserError(f"{path} has no column `{min(absent)}`: choose from {', '.join(columns)}")
    moved = {
        column: [next(filter(None, cells), "") for cells in zip(*map(columns.__getitem__, names), strict=True)]
        for column, names in sources.items()
        if names
    }
    for name in taken:  # or it would be evidence for its own copy
        del columns[name]
    columns.update(moved)
    _join_indicators(columns)
    renames = {column: Renames(mapping, column) for column in (*mapping.values, *mapping.patterns)}
    renames = {f"last_{column}": rename for column, rename in renames.items()} | renames
    for column in renames.keys() & columns:
        columns[column] = map_distinct(renames[column], columns[column])
    return table


def _join_indicators(columns: dict[str, list[str]]) -> None:
    """Makes one column of those that hold 0 or 1 for each of its values, such as `handedness_rh`."""
    indicators = [name for name, cells in columns.items() if set(map(str.lower, set(cells))) <= {*_MARKED, *_UNMARKED}]
    for column in COLUMNS:
        starts = (column, *ALIASES.get(column, ())) if column in CHOICES else (column,)
        pattern = rf"(?:{'|'.join(starts)})[\W_]+(.+?)\)?"
        if column in ("technique", "handedness"):  # their values are known, so `is_drawing` and `left_hand` are clear
            pattern += rf"|(?:is_|{column})?({'|'.join(spellings(FIXED_STATES[column]))})(?:_hand|_hands|_handed)?"
        values = {name: found[1] or found[2] for name in indicators if (found := re.fullmatch(pattern, name))}
        if column in columns or len(values) < 2:
            continue
        rows = zip(*map(columns.__getitem__, values), strict=True)
        marked = [[*compress(values.values(), (cell.lower() in _MARKED for cell in row))] for row in rows]
        if column not in CHOICES and max(map(len, marked), default=0) > 1:  # as in `speaker_male`, `speaker_native`
            continue
        both_hands = _BOTH_HANDS if column == "handedness" else ()
        columns[column] = ["2h" if set(own) in both_hands else "+".join(own) for own in marked]
        for name in values:
            del columns[name]
        log.info("Reading the columns %s as `%s`.", listed(list(values)), column)
