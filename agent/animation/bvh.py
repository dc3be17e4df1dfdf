"""The animator's frames as one BVH take, in centimetres."""

import math
import tempfile
from collections.abc import Iterable, Iterator

import numpy as np

from agent.animation.animator import Frames
from agent.animation.poses import FPS
from agent.arrays import Array
from agent.body import rig
from agent.body.proportions import STANDARD, Body

_ROTATIONS = "Zrotation Xrotation Yrotation"
_UPPER_CHEST = rig.INDEX["upperChest"]  # it never turns, so the file leaves it out
_BONES = [bone for bone in rig.BONES if bone != _UPPER_CHEST]
_ON_UPPER_CHEST = rig.PARENTS == _UPPER_CHEST
_PARENTS = np.where(_ON_UPPER_CHEST, rig.INDEX["chest"], rig.PARENTS)
_PIECE_CHARACTERS = 1 << 20


def to_bvh(blocks: Iterable[Frames], body: Body = STANDARD) -> Iterator[str]:
    """Yields the file in pieces. The header must count the frames, so they wait in a temporary file."""
    offsets = body.offsets * _centimetres(body)
    offsets[_ON_UPPER_CHEST] += offsets[_UPPER_CHEST]
    offsets[0] = 0  # the root's place is in its channels
    with tempfile.TemporaryFile("w+", encoding="utf-8") as motion:
        count = 0
        for frames in blocks:
            motion.write(motion_lines(frames, body))
            count += len(frames.hips)
        hierarchy = "".join(_hierarchy(offsets, 0, ""))
        yield f"HIERARCHY\n{hierarchy}MOTION\nFrames: {count}\nFrame Time: {1 / FPS:.8f}\n"
        motion.seek(0)
        yield from iter(lambda: motion.read(_PIECE_CHARACTERS), "")


def _centimetres(body: Body) -> float:
    """Returns the centimetres in a metre of gesture space, undoing an exporter's mistake of a factor of 100."""
    return 100 * body.scale / math.pow(100, round(math.log(body.scale, 100)))


def _hierarchy(offsets: Array, joint: int, indent: str) -> Iterator[str]:
    name = rig.unity_name(rig.NAMES[joint])
    yield indent + ("End Site" if name.endswith("End") else f"JOINT {name}" if joint else f"ROOT {name}")
    yield f"\n{indent}{{\n{indent}\tOFFSET {' '.join(f'{value:z.3f}' for value in offsets[joint])}\n"
    if joint in _BONES:
        yield f"{indent}\tCHANNELS {'3' if joint else '6 Xposition Yposition Zposition'} {_ROTATIONS}\n"
    for child in np.flatnonzero(joint == _PARENTS).tolist():
        if child != _UPPER_CHEST:
            yield from _hierarchy(offsets, child, indent + "\t")
    yield f"{indent}}}\n"


def motion_lines(frames: Frames, body: Body = STANDARD) -> str:
    """Returns a line for each frame. A channel that stands still is formatted once."""
    hips = (body.own_offsets[0] / body.scale + frames.hips) * _centimetres(body)
    angles = _euler(frames.rotations[:, _BONES]).reshape(len(hips), -1)
    channels = np.hstack([hips, angles]).round(2) + 0  # adding 0 turns -0 into 0
    moving = (channels != channels[0]).any(0)
    firsts = channels[0].tolist()
    cells = ["%.2f" if moves else f"{first:g}" for moves, first in zip(moving.tolist(), firsts, strict=True)]
    return f"{' '.join(cells)}\n" * len(hips) % tuple(channels[:, moving].ravel().tolist())


def _euler(rotations: Array) -> Array:
    """Returns degrees about Z, X and Y."""
    x, y, z, w = np.moveaxis(rotations, -1, 0)
    about_z = np.arctan2(2 * (w * z - x * y), 1 - 2 * (x * x + z * z))
    about_y = np.arctan2(2 * (w * y - x * z), 1 - 2 * (x * x + y * y))
    about_x = np.arcsin((2 * (w * x + y * z)).clip(-1, 1))
    degrees: Array = np.degrees(np.stack([about_z, about_x, about_y], -1))
    return degrees
