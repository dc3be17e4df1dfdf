"""From the channels of the animator's face to the blend shapes that an avatar or a receiver has.

`blendshapes.csv` has a row for each channel, and a column for each set of shapes. A cell lists shapes, each followed by
its gain unless that is 1. A name that ends in `*` stands for a left and a right shape.
"""

import re
from functools import cache
from pathlib import Path

import numpy as np

from agent.animation.face import EYES, FACE
from agent.animation.head import MAX_EYES
from agent.arrays import Array
from agent.body.shapes import Shapes, shape_key
from agent.tables import read_table

SETS = ("oculus", "vrm", "arkit", "basic")  # a channel uses the first that a mesh has
LOOKS = ("lookLeft", "lookDown", "lookRight", "lookUp")
CHANNELS = (*(name for name in FACE if name not in EYES), *LOOKS)  # all from 0 to 1

Gains = dict[str, float]


def channel_weights(face: Array) -> Array:
    """Turns (T, FACE) into (T, CHANNELS), by splitting each angle of the eyes into two looks."""
    is_eye = np.isin(FACE, EYES)
    eyes = face[:, is_eye] / MAX_EYES
    return np.hstack([face[:, ~is_eye], eyes, -eyes]).clip(0, 1)


def set_gains(name: str) -> dict[str, Gains]:
    """Returns how far each channel makes each shape of one set."""
    gains: dict[str, Gains] = {}
    for channel, sets in _table().items():
        for shape, gain in sets[name].items():
            gains.setdefault(shape, {})[channel] = gain
    return gains


def morph_gains(shapes: Shapes) -> dict[tuple[int, int], Gains]:
    """Returns how far each channel moves each (node, morph target) of an avatar."""
    gains: dict[tuple[int, int], Gains] = {}
    for channel, sets in _table().items():
        chosen: dict[int, str] = {}  # each node's set, since teeth or lashes may have other shapes than the head
        for name in SETS:
            for shape, gain in sets[name].items():
                for morph in shapes.get(shape_key(shape), ()):
                    if chosen.setdefault(morph.node, name) == name:
                        moving = gains.setdefault((morph.node, morph.target), {})
                        moving[channel] = moving.get(channel, 0) + gain * morph.weight
    return gains


def as_matrix(gains: list[Gains]) -> Array:
    """Returns the gains as a (CHANNELS, shapes) array."""
    return np.array([[shape.get(channel, 0.0) for shape in gains] for channel in CHANNELS])


@cache
def _table() -> dict[str, dict[str, Gains]]:
    _, rows = read_table(Path(__file__).with_suffix(".csv"), ("channel", *SETS))
    return {row.cells["channel"]: {name: _gains(row.cells[name]) for name in SETS} for row in rows}


def _gains(cell: str) -> Gains:
    return {
        shape + side: float(gain or 1)
        for shape, both, gain in re.findall(r"([A-Za-z_]+)(\*?) ?([\d.]*)", cell)
        for side in (("Left", "Right") if both else ("",))
    }
