"""Puts motion into the form that the browser plays. Its times are seconds from `now`, which each clip states."""

from typing import Any

import msgspec
import numpy as np

from agent.animation.animator import Animator
from agent.animation.face import FACE
from agent.animation.head import MAX_EYES
from agent.animation.nodes import binding
from agent.animation.schedule import HandStroke
from agent.body import rig
from agent.body.avatar import Avatar
from agent.body.proportions import STANDARD
from agent.messages.gestures import Gesture

Json = dict[str, Any]

REFRESH_S = 1.0  # how often a page gets the next clip
AHEAD_S = 2.0
FPS = 30
TRACE_POINTS = 96
TRACE_LINGERS_S = 0.5  # within an utterance, after the hands relax

RIG = {
    "names": rig.NAMES,
    "parents": rig.PARENTS.tolist(),
    "offsets": STANDARD.own_offsets.tolist(),
    "bones": rig.BONES,
    "face": FACE,
}


def fitting(avatar: Avatar) -> Json:
    """Says how to place an avatar so that its gesture space is the stage's, and which of its parts to move."""
    body = avatar.body
    offsets = body.offsets.copy()
    offsets[0] += STANDARD.origin
    return {
        "body": msgspec.to_builtins(body),
        "offsets": offsets.tolist(),
        "scale": 1 / body.scale,
        "position": np.subtract(STANDARD.origin, np.divide(body.origin, body.scale)).tolist(),
        "maxEyes": MAX_EYES.tolist(),
        "binding": binding(avatar),
    }


def clip(animator: Animator, now: float, seconds: float = AHEAD_S) -> Json:
    """Gives the next seconds of the whole body and the face. Speech and gestures are over at `end`."""
    times = np.arange(round(seconds * FPS) + 1) / FPS
    frames = animator.frames(now + times)
    return {
        "now": now,
        "end": max(animator.end - now, 0),
        "fps": FPS,
        "rotations": frames.rotations[:, rig.BONES].round(4).reshape(len(times), -1).tolist(),
        "hips": frames.hips.round(4).tolist(),
        "face": frames.face.round(3).tolist(),
    }


def traces(animator: Animator, now: float, seconds: float = AHEAD_S) -> list[Json]:
    """Gives the lines that the fingertips begin to draw in the next seconds."""
    due = [stroke for stroke in animator.strokes() if now <= stroke.start < now + seconds]
    return [_trace(animator, stroke, now) for stroke in due if _draws(stroke.owner.gesture)]


def _draws(gesture: Gesture) -> bool:
    return gesture.kind == "iconic" and bool(gesture.movement_type)


def _trace(animator: Animator, stroke: HandStroke, now: float) -> Json:
    """Gives the line that a hand leaves in the air with its index fingertip."""
    times = np.linspace(stroke.start, stroke.end, TRACE_POINTS)
    joints = animator.frames(times).positions(animator.body) + STANDARD.origin
    gesture = stroke.owner.gesture
    return {
        "ids": [gesture.id, gesture.utterance],
        "start": stroke.start - now,
        "end": stroke.end - now,
        "until": None if gesture.utterance is None else stroke.owner.relax + TRACE_LINGERS_S - now,
        "points": joints[:, rig.INDEX[f"{rig.SIDES[stroke.hand]}IndexEnd"]].round(4).tolist(),
    }
