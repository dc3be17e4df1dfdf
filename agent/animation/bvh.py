"""Gestures and performances as one BVH take, in centimetres."""

from collections.abc import Iterable, Iterator

import numpy as np

from agent.animation.animator import Animator
from agent.animation.handshapes import Handshapes
from agent.animation.poses import FPS
from agent.animation.strokes import hands_in_use, read_timing
from agent.animation.tracks import RETRACTION_S
from agent.arrays import Array
from agent.body import rig
from agent.body.proportions import STANDARD
from agent.messages.gestures import Gesture
from agent.messages.utterances import Performance

BLOCK_FRAMES = 600
_ROOT_PLACE = " ".join(f"{value:g}" for value in 100 * STANDARD.own_offsets[0])
_ROTATIONS = "Zrotation Xrotation Yrotation"
_UPPER_CHEST = rig.INDEX["upperChest"]  # it has no length and never turns, so the file leaves it out
_BONES = [bone for bone in rig.BONES if bone != _UPPER_CHEST]
_PARENTS = np.where(rig.PARENTS == _UPPER_CHEST, rig.INDEX["chest"], rig.PARENTS)


def to_bvh(messages: Iterable[Gesture | Performance], handshapes: Handshapes) -> Iterator[str]:
    """Each starts once the one before it has been said and its hands relax, so that they flow into each other."""
    starts, frame, last = [], 0, 0
    for message in messages:
        gestures = message.gestures if isinstance(message, Performance) else [message]
        timings = [read_timing(gesture) for gesture in gestures if hands_in_use(gesture)]
        said = [message.duration, *(move.end for move in message.head)] if isinstance(message, Performance) else []
        if timings or said:
            starts.append((frame, message))
            ends = [*(t + RETRACTION_S for t in said), *(max(t.end, t.relax + RETRACTION_S) for t in timings)]
            last = max(last, frame + int(max(ends) * FPS) + 1)
            frame += round(max([*said, *(timing.relax for timing in timings)]) * FPS)
    yield "HIERARCHY\n" + "".join(_hierarchy(0, "")) + f"MOTION\nFrames: {last + 1}\nFrame Time: {1 / FPS:.8f}\n"
    animator, written = Animator(handshapes), 0
    for frame, message in starts:
        yield from _frames(animator, written, frame)
        if isinstance(message, Performance):
            animator.perform(message, frame / FPS)
        else:
            animator.play(message, frame / FPS)
        written = frame
    yield from _frames(animator, written, last + 1)


def _hierarchy(joint: int, indent: str) -> Iterator[str]:
    name = rig.unity_name(rig.NAMES[joint])
    offset = STANDARD.own_offsets[joint] * (100 if joint else 0)  # the root's place is in its channels
    yield indent + ("End Site" if name.endswith("End") else f"JOINT {name}" if joint else f"ROOT {name}")
    yield f"\n{indent}{{\n{indent}\tOFFSET {' '.join(f'{value:z.3f}' for value in offset)}\n"
    if joint in _BONES:
        yield f"{indent}\tCHANNELS {'3' if joint else '6 Xposition Yposition Zposition'} {_ROTATIONS}\n"
    for child in np.flatnonzero(joint == _PARENTS).tolist():
        if child != _UPPER_CHEST:
            yield from _hierarchy(child, indent + "\t")
    yield f"{indent}}}\n"


def _frames(animator: Animator, start: int, stop: int) -> Iterator[str]:
    for first in range(start, stop, BLOCK_FRAMES):
        yield motion_lines(animator.poses(np.arange(first, min(first + BLOCK_FRAMES, stop)) / FPS))


def motion_lines(poses: Array) -> str:
    """A line for each pose. Most channels stand still through a gesture, and are formatted once."""
    angles = _euler(poses[:, _BONES]).reshape(len(poses), -1).round(2) + 0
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
