"""What the names of a rig's joints suggest. These are hints: `Shoulder` alone is the upper arm in half of all rigs."""

import functools
import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agent.tables import read_table

LEFT, RIGHT = 1, -1
MAX_NAME = 200

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SIDE_WORD = re.compile(r"(left|左)|right|右")
_OTHER_SIDE = {"l": "r", "r": "l"}


class Hint(NamedTuple):
    part: str  # from joint_names.csv; "" where the name says nothing
    side: int  # LEFT, RIGHT or 0


def hints(names: Sequence[str]) -> list[Hint]:
    """Returns one hint for each name. An empty name, which is an end site's, gets an empty hint."""
    names = [name.rpartition(":")[2][-MAX_NAME:] for name in names]
    shared = _shared_prefix(names)
    texts = [_words(name.removeprefix(shared)) for name in names]
    known = set(texts)
    return [_hint(text, known) for text in texts]


def _shared_prefix(names: Sequence[str]) -> str:
    """Returns the performer's name, as in "Armin_LHand" or "LegendLeftHand". A root or a prop may lack it."""
    ordered = sorted(filter(None, names))
    spare = len(ordered) // 8
    usual = ordered[spare : len(ordered) - spare]
    alike = itertools.takewhile(lambda column: column[0] == column[-1], zip(*usual, strict=False))
    shared = "".join(column[0] for column in alike)
    # Among a few names, the shared word may be a part of the body, as in "HandLeft" and "HandRight".
    if spare and all(_WORD_START.match(name, len(shared)) for name in usual):
        return shared
    return re.sub(r"[^\W_]*$", "", shared)  # whole words only


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", _WORD_START.sub(" ", name))).lower()


def _hint(text: str, known: set[str]) -> Hint:
    side, mark = 0, _SIDE_WORD.search(text)
    if mark:
        side = LEFT if mark[1] else RIGHT
    else:
        # A single letter, as in "lhumerus", gives a side only where the rig also has the name with the other letter.
        letters = re.finditer(r"\b[lr]|[lr]\b", text)
        mark = next((m for m in letters if text[: m.start()] + _OTHER_SIDE[m[0]] + text[m.end() :] in known), None)
        if mark:
            side = LEFT if mark[0] == "l" else RIGHT
    if mark:
        text = " ".join(f"{text[: mark.start()]} {text[mark.end() :]}".split())
    part = next((part for part, pattern in _patterns() if pattern.search(text)), "")
    return Hint("thigh" if side and part == "hips" else part, side)


@functools.cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """Returns each part's pattern. The first that is found in a name's words, without its side, gives the part."""
    _, rows = read_table(Path(__file__).with_name("joint_names.csv"), ("part", "pattern"))
    return [(row.cells["part"], re.compile(row.cells["pattern"])) for row in rows]
