"""A corpus's rows of text as codes, with each value spelled one way."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.errors import UserError
from agent.planner.gnetic.learned import MAX_SPEAKERS, MAX_STATES, MAX_VARIABLES
from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES, FIXED_STATES, FORM, States, spellings
from agent.tables import CsvTable, column_name, folded, whole
from agent.training.gestures.corpus.cases import GROUP, MISSING, SPEAKER, Cases, Codes, Corpus
from agent.training.gestures.corpus.odd_values import OddValues

log = logging.getLogger(__name__)

MAX_NAME = 128
MAX_HANDSHAPES = 100
# A column is no evidence if it has more values than this share of the rows, unless they are only a few.
RECURRING_SHARE, FEW_VALUES = 0.8, 20

_MISSING_MARKS = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan")  # as R, pandas and Excel write them
_NOT_MADE = ("none", "-")
_LATER_CHOICES = CHOICES[1:]
_TRUE, _FALSE = map(FIXED_STATES["gesture"].index, ("true", "false"))


def encode(path: Path, table: CsvTable, known: States) -> Corpus:
    """Turns a table into codes, with its values spelled as `known` spells them."""
    filled = _with_a_choice(path, table)
    columns = [name for name in filled.columns if name not in (*FORM, GROUP, SPEAKER)]
    if len(filled.columns) > MAX_VARIABLES:
        raise UserError(f"{path} is over the limit of {MAX_VARIABLES} columns: remove those that are not evidence")
    odd = OddValues()
    encoded = {}
    gesture = _encode_gesture(filled, odd)
    if "gesture" in columns:
        encoded["gesture"] = FIXED_STATES["gesture"], gesture
    for name in columns:
        if name != "gesture":
            skipped = gesture == _FALSE if name in CHOICES else None
            encoded[name] = _encode_column(filled, name, known.get(name, ()), odd, skipped)
    odd.refuse()

    cases = Cases({}, {})
    for name, (values, codes) in encoded.items():
        if name == "handshape" and len(values) > MAX_HANDSHAPES:
            raise UserError(
                f"{path} has {len(values)} handshapes: merge them into {MAX_HANDSHAPES} or fewer, "
                "under [patterns.handshape] in the file of --renames or --tiers"
            )
        if name in CHOICES:
            _check_lengths(filled, name, values, codes)
        if _teaches(name, values, codes):
            cases.states[name], cases.codes[name] = values, codes
    cases.states[SPEAKER], cases.codes[SPEAKER] = _encode_speakers(path, filled)
    names, groups = _encode_column(filled, GROUP, (), odd)
    own_groups = len(names) + np.arange(len(filled))
    return Corpus(cases, np.where(groups == MISSING, own_groups, groups), filled, len(table) - len(filled))


def value_of(text: str, column: str) -> str:
    """Returns a cell's value, which is empty if the cell is marked as missing."""
    marked_missing = text in _MISSING_MARKS and (column, text) != (SPEAKER, "NA")  # those are someone's initials
    not_made = column in _LATER_CHOICES and text.lower() in _NOT_MADE
    return "" if marked_missing or not_made else whole(text)


def _has_any(table: CsvTable, columns: Iterable[str]) -> NDArray[np.bool_]:
    """Says which rows have a value in one of these columns."""
    found = np.zeros(len(table), bool)
    for column in columns:
        if (texts := table.columns.get(column)) and not found.all():
            filled = {text for text in set(texts) if value_of(text, column)}
            found |= np.fromiter(map(filled.__contains__, texts), bool, len(texts))
    return found


def _with_a_choice(path: Path, table: CsvTable) -> CsvTable:
    filled = _has_any(table, CHOICES)
    blank = np.flatnonzero(~filled).tolist()
    if not filled.any():
        raise UserError(
            f"{path} has nothing to learn: fill in a column named {', '.join(CHOICES)}, "
            "or a column of 0 and 1 for each value, named like handedness_rh"
        )
    if blank:
        advice = ' If a blank `gesture` means no, write `"" = "no"` under `[values.gesture]` in a --renames file.'
        log.warning(
            "%d of %d rows are left out, because they have no choice filled in (the first is %s).%s",
            *(len(blank), len(table), table.places[blank[0]], advice if "gesture" in table.columns else ""),
        )
    return table.where(filled.tolist())


def _encode_gesture(table: CsvTable, odd: OddValues) -> Codes:
    """Encodes the column `gesture`. A blank is `true` where a later choice is filled in."""
    states = FIXED_STATES["gesture"]
    values, codes = _encode_column(table, "gesture", states, odd)
    codes = np.array([*map(states.index, values), MISSING])[codes]
    made = _has_any(table, _LATER_CHOICES)
    if contradicted := np.flatnonzero(made & (codes == _FALSE)).tolist():
        log.info(
            "%d rows have no gesture, so their later choices are passed over (the first is %s).",
            *(len(contradicted), table.places[contradicted[0]]),
        )
    return np.where(made & (codes == MISSING), _TRUE, codes)


def _encode_speakers(path: Path, table: CsvTable) -> tuple[tuple[str, ...], Codes]:
    names, codes = _encode_column(table, SPEAKER, (), OddValues())
    if len(names) >= MAX_SPEAKERS:
        raise UserError(f"{path} is over the limit of {MAX_SPEAKERS - 1} names in `speaker`")
    _check_lengths(table, SPEAKER, names, codes)
    if AVERAGE in map(str.casefold, names):
        raise UserError(f"{path}: a `speaker` is called `{AVERAGE}`, which stands for everyone: rename them")
    if names and (unnamed := int((codes == MISSING).sum())):
        log.info("%d rows name no speaker, so they teach only `%s`.", unnamed, AVERAGE)
    return names, codes


def _encode_column(
    table: CsvTable, column: str, known: tuple[str, ...], odd: OddValues, skipped: NDArray[np.bool_] | None = None
) -> tuple[tuple[str, ...], Codes]:
    """Returns the column's values and each row's index among them. Spellings that differ in case are one value."""
    if (texts := table.columns.get(column)) is None:
        return (), np.full(len(table), MISSING)
    if skipped is not None and skipped.any():
        texts = ["" if skip else text for text, skip in zip(texts, skipped.tolist(), strict=True)]
    closed = column in CHOICES and column in FIXED_STATES
    spelled = spellings(known)
    values: dict[str, int] = {}
    code_of = {}
    refused = set()
    for text in dict.fromkeys(texts):
        value = value_of(text, column)
        key = column_name(folded(value)) if known else folded(value)
        if value and closed and key not in spelled:
            refused.add(text)
        if not value or text in refused:
            code_of[text] = MISSING
        else:
            code_of[text] = values.setdefault(spelled.setdefault(key, value), len(values))
    if refused:
        for place, text in zip(table.places, texts, strict=True):
            if text in refused:
                odd.add(place, column, text, known)
    return tuple(values), np.fromiter(map(code_of.__getitem__, texts), np.intp, len(texts))


def _teaches(name: str, values: tuple[str, ...], codes: Codes) -> bool:
    if name not in CHOICES and len(values) > min(MAX_STATES, max(FEW_VALUES, RECURRING_SHARE * len(codes))):
        log.info("`%s` is left out: its values hardly recur, so nothing can be learned from them", name)
        return False
    if any(len(text) > MAX_NAME for text in (name, *values)):
        log.info("`%.80s` is left out as free text: its name or a value has over %d characters", name, MAX_NAME)
        return False
    return bool((codes != MISSING).any())


def _check_lengths(table: CsvTable, column: str, values: tuple[str, ...], codes: Codes) -> None:
    for code, value in enumerate(values):
        if len(value) > MAX_NAME:
            place = table.places[np.argmax(codes == code)]
            raise UserError(f"{place}: `{column}` is over the limit of {MAX_NAME} characters: shorten it")
