"""Gestures as one BVH take, in centimetres."""

from collections.abc import Iterable, Iterator

import numpy as np

from agent.animation import rig
from agent.animation.animator import RETRACTION_S, Animator
from agent.animation.handshapes import Handshapes
from agent.arrays import Array
from agent.messages.gestures import Gesture

BLOCK_FRAMES = 600
_ROOT_PLACE = " ".join(f"{value:g}" for value in 100 * rig.OFFSETS[0])
_ROTATIONS = "Zrotation Xrotation Yrotation"


def to_bvh(gestures: Iterable[Gesture], handshapes: Handshapes) -> Iterator[str]:
    """Each gesture starts as the one before it relaxes, so that they flow into each other."""
    cues, frame, last = [], 0, 0
    for gesture in gestures:
        if gesture.gesture and gesture.timing:
            cues.append((frame, gesture))
            last = frame + int(max(gesture.timing.end, gesture.timing.stroke_start + RETRACTION_S) * rig.FPS) + 1
            frame += round(gesture.timing.relax * rig.FPS)
    yield "HIERARCHY\n" + "".join(_hierarchy(0, "")) + f"MOTION\nFrames: {last + 1}\nFrame Time: {1 / rig.FPS:.8f}\n"
    animator, written = Animator(handshapes), 0
    for frame, gesture in cues:
        yield from _frames(animator, written, frame)
        animator.play(gesture, frame / rig.FPS)
        written = frame
    yield from _frames(animator, written, last + 1)


def _hierarchy(joint: int, indent: str) -> Iterator[str]:
    name = rig.unity_name(rig.NAMES[joint])
    offset = rig.OFFSETS[joint] * (100 if joint else 0)  # the root's place is in its channels
    yield indent + ("End Site" if name.endswith("End") else f"JOINT {name}" if joint else f"ROOT {name}")
    yield f"\n{indent}{{\n{indent}\tOFFSET {' '.join(f'{value:z.3f}' for value in offset)}\n"
    if joint in rig.BONES:
        yield f"{indent}\tCHANNELS {'3' if joint else '6 Xposition Yposition Zposition'} {_ROTATIONS}\n"
    for child in np.flatnonzero(joint == rig.PARENTS).tolist():
        yield from _hierarchy(child, indent + "\t")
    yield f"{indent}}}\n"


def _frames(animator: Animator, start: int, stop: int) -> Iterator[str]:
    for first in range(start, stop, BLOCK_FRAMES):
        yield motion_lines(animator.poses(np.arange(first, min(first + BLOCK_FRAMES, stop)) / rig.FPS))


def motion_lines(poses: Array) -> str:
    """A line for each pose. Most channels stand still through a gesture, and are formatted once."""
    angles = _euler(poses[:, rig.BONES]).reshape(len(poses), -1).round(2) + 0
    moving = (angles != angles[0]).any(0)
    cells = [
        "%.2f" if moves else f"{first:g}" for moves, first in zip(moving.tolist(), angles[0].tolist(), strict=True)
    ]
    return f"{_ROOT_PLACE} {' '.join(cells)}\n" * len(poses) % tuple(angles[:, moving].ravel().tolist())


def _euler(rotations: Array) -> Array:
    """Degrees about Z, X and Y."""
    x, y, z, w = np.moveaxis(rotations, -1, 0)
    about_z = np.arctan2(2 * (w * z - x * y), 1 - 2 * (x * x + z * z))
    about_y = np.arctan2(2 * (w * y - x * z), 1 - 2 * (x * x + y * y))
    about_x = np.arcsin((2 * (w * x + y * z)).clip(-1, 1))
    degrees: Array = np.degrees(np.stack([about_z, about_x, about_y], -1))
    return degrees
