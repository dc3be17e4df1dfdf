"""Gestures that owe nothing to the planner, and a way to watch the joints move."""

from functools import reduce
from operator import mul

import numpy as np
from scipy.spatial.transform import Rotation

from agent.animation.animator import Animator
from agent.animation.face import FACE
from agent.animation.handshapes import Handshapes
from agent.body import rig
from agent.body.proportions import STANDARD
from agent.messages.gestures import Gesture, Timing, Waypoint
from agent.messages.utterances import Performance, Word

HANDSHAPES = Handshapes()
DRIFT = 0.011  # metres along each axis, by which a living hand may stray from an exact plan

UP, DOWN, LEFT, RIGHT, AWAY, TOWARDS = (0, 1, 0), (0, -1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)

_ANGLES = np.linspace(0, 2 * np.pi, 25)
CENTRE, RADIUS = np.array([-0.2, -0.12, 0.3]), 0.12
CIRCLE = CENTRE + RADIUS * np.column_stack([-np.sin(_ANGLES), np.cos(_ANGLES), 0 * _ANGLES])


def make(path=CIRCLE, palm=DOWN, fingers=AWAY, both=False, start=0.4, duration=1.0, **fields):
    """The right hand follows `path`, and with `both` the left mirrors it."""
    times = np.linspace(start, start + duration, len(path)).tolist()
    vectors = np.stack(np.broadcast_arrays(np.array(path, float), palm, fingers), 1)
    strokes = {
        side: [Waypoint(t, *map(tuple, (v * (x, 1, 1)).tolist())) for t, v in zip(times, vectors, strict=True)]
        for side, x in ({"right": 1, "left": -1} if both else {"right": 1}).items()
    }
    timing = Timing(start, start + duration, start + duration + 0.3, start + duration + 0.8)
    return Gesture(**{"id": "g", "gesture": True, "handshape": "ASL-B", "strokes": strokes, "timing": timing} | fields)


def say(text="one two three four five six", gestures=(), head=(), id="u", start=0.0, **fields):
    """A performance whose words take half a second each. Each gesture lands on the word at its stroke's start."""
    words = [Word(word, start + i / 2, start + i / 2 + 0.45) for i, word in enumerate(text.split())]
    for i, gesture in enumerate(gestures):
        gesture.id, gesture.utterance = f"{id}.{i}", id
        gesture.word = min(int(2 * (gesture.timing.stroke_start - start)), len(words) - 1)
    parts = {"words": words, "gestures": list(gestures), "head": list(head)}
    return Performance(id=id, text=text, duration=start + len(words) / 2, **parts, **fields)


def playing(*messages, body=STANDARD, seed=0):
    animator = Animator(HANDSHAPES, body, seed)
    for message in messages:
        animator.follow(message, 0)
    return animator


def joints(animator, times):
    """Each joint's (times, 3) positions, by name."""
    places = animator.frames(np.atleast_1d(times)).positions(animator.body)
    return dict(zip(rig.NAMES, places.swapaxes(0, 1), strict=True))


def hangs(animator, times, side="right"):
    """Whether the arm is down by the side, at each time."""
    return (joints(animator, times)[f"{side}Hand"][:, 1] < -0.48).tolist()


def face(animator, times):
    """Each channel's (times,) values, by name."""
    return dict(zip(FACE, animator.frames(np.atleast_1d(times)).face.T, strict=True))


def head_degrees(animator, times):
    """The head's turn to the left, nod downward and tilt to the right, in the world: three arrays."""
    rotations = animator.frames(np.atleast_1d(times)).rotations
    bones = [Rotation.from_quat(rotations[:, rig.INDEX[name]]) for name in ("hips", "spine", "chest", "neck", "head")]
    return reduce(mul, bones).as_euler("YXZ", degrees=True).T


def sight_degrees(animator, times):
    """How far to the left the eyes look, in the world."""
    return head_degrees(animator, times)[0] + np.degrees(face(animator, times)["eyesLeft"])


def hand_gap(points):
    """The least distance between the bones of the two hands, over all times."""

    def along_bones(side):
        names = rig.NAMES[rig.ARMS[side]][3:]
        ends = np.array([[points[name], points[rig.PARENT_NAMES[name]]] for name in names])
        return np.concatenate([ends[:, 0], ends.mean(1)])

    return np.linalg.norm(along_bones("left")[:, None] - along_bones("right"), axis=-1).min()


def hand_axes(points, side):
    """The palm's and fingers' directions, from nothing but the positions of the wrist and knuckles."""
    wrist, index, ring = (np.array(points[side + name]) for name in ("Hand", "IndexProximal", "RingProximal"))
    palm = np.cross(ring - wrist, index - wrist) * (1 if side == "left" else -1)
    fingers = (index + ring) / 2 - wrist
    return (v / np.linalg.norm(v, axis=-1, keepdims=True) for v in (palm, fingers))
