"""The variables of the decision network and their values (Bergmann & Kopp, Table 2)."""

from collections.abc import Iterable
from typing import get_args

from agent.messages.gestures import Goal, InformationState, MainAxis, Symmetry, Thematization
from agent.motion.vectors import dot
from agent.tables import column_name

CHOICES = ("gesture", "technique", "handedness", "handshape")  # the chance nodes, in the order decided
FORM = ("palm_orientation", "finger_orientation", "movement_type", "movement_direction")  # the rule nodes
AVERAGE = "average"

States = dict[str, tuple[str, ...]]

# `shape` and `handshape` are not here: data files and corpora add to them.
FIXED_STATES: States = {
    "gesture": ("true", "false"),
    "technique": ("indexing", "placing", "shaping", "drawing", "posturing"),
    "handedness": ("rh", "lh", "2h"),
    "subparts": ("false", "true"),
    "symmetry": get_args(Symmetry),
    "main_axis": get_args(MainAxis),
    "position": ("none", "left", "right"),
    "goal": get_args(Goal),
    "thematization": get_args(Thematization),
    "information_state": get_args(InformationState),
}
NO_PREVIOUS = {"last_gesture": "false", "last_technique": "none", "last_handedness": "none", "last_handshape": "none"}

Step = tuple[int, int, int]
_ACROSS: dict[str, Step] = {"up": (0, 1, 0), "down": (0, -1, 0), "left": (1, 0, 0), "right": (-1, 0, 0)}
ORIENTATIONS = _ACROSS | {"away": (0, 0, 1), "towards": (0, 0, -1)}
MOVEMENTS = _ACROSS | {"forward": (0, 0, 1), "backward": (0, 0, -1)}
_STEPS = ORIENTATIONS | MOVEMENTS

_SYNONYMS = {
    "true": ("yes", "y", "1"),
    "false": ("no", "n", "0", "none"),
    "rh": ("right", "r"),
    "lh": ("left", "l"),
    "2h": ("both", "bh"),
    "posturing": ("modelling", "modeling"),
}


def spellings(values: Iterable[str]) -> dict[str, str]:
    """Maps each way to write a value, as `column_name` folds it, to the value: `ASL-B` is also `asl b` and `B`."""
    values = list(values)
    short = {column_name(value.removeprefix("ASL-")): value for value in values}
    synonyms = {synonym: value for value in values for synonym in _SYNONYMS.get(value, ())}
    return short | synonyms | {column_name(value): value for value in values} | {value: value for value in values}


def side_of(position: str | None) -> str:
    """Returns `left`, `right` or `none`. A corpus may add other positions, such as `centre`, which are on no side."""
    return position if position in ("left", "right") else "none"


def step(words: str) -> Step:
    """Turns words into a step: `up/left` is (1, 1, 0)."""
    x = y = z = 0
    for word in words.split("/"):
        dx, dy, dz = _STEPS[word]
        x, y, z = x + dx, y + dy, z + dz
    return x, y, z


def words(direction: Step) -> str:
    """Returns the orientation words of a step: (1, 1, 0) is `up/left`."""
    return "/".join(word for word, axis in ORIENTATIONS.items() if dot(axis, direction) > 0)
