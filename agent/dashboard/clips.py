"""Motion in the form that the browser plays. Its times are seconds from `now`, which each clip states."""

from typing import Any

import msgspec
import numpy as np

from agent.animation import life
from agent.animation.animator import FACE, Animator, Frames
from agent.animation.handshapes import Handshapes
from agent.animation.poses import FPS, positions
from agent.animation.schedule import ClockedGesture
from agent.animation.strokes import MAX_DURATION_S, is_repeat
from agent.arrays import Array
from agent.body import rig
from agent.body.proportions import STANDARD, Body
from agent.messages.wire import Output

Json = dict[str, Any]

REFRESH_S = 1.0  # how often `upcoming` must be called
AHEAD_S = 2.5
LIFE_FPS = 25
TRACE_POINTS = 96
TRACE_LINGERS_S = 0.5  # within an utterance, after the hands relax

_LIMBS = [range(rig.INDEX[f"{side}Shoulder"], rig.ARMS[side].stop) for side in rig.SIDES]
_GESTURING = [bone for bone in rig.BONES if rig.NAMES[bone] == "head" or any(bone in limb for limb in _LIMBS)]


def figure(animator: Animator) -> Json:
    """The standard rig, its pose at rest, and the loop that keeps it alive."""
    times = np.linspace(0, life.PERIOD_S, round(life.PERIOD_S * LIFE_FPS) + 1)
    offsets = STANDARD.own_offsets.tolist()
    return {
        "rig": {"names": rig.NAMES, "parents": rig.PARENTS.tolist(), "offsets": offsets, "face": FACE},
        "rest": _clip(animator, 0, 0),
        "sway": _keyframes(0, times, life.add_life(animator.frames(times), times), life.SWAYING),
    }


def fitting(body: Body, handshapes: Handshapes) -> Json:
    """How to place an avatar so that its gesture space is the stage's, and its pose at rest."""
    return {
        "body": msgspec.to_builtins(body),
        "scale": 1 / body.scale,
        "position": np.subtract(STANDARD.origin, np.divide(body.origin, body.scale)).tolist(),
        "rest": _clip(Animator(handshapes, body), 0, 0),
    }


def animate(animator: Animator, message: Output, now: float, whole: bool = False) -> Json | None:
    """Obeys a published message, and gives the motion of the next seconds, or with `whole` of up to a minute."""
    if is_repeat(message):
        return None
    animator.follow(message, now)
    return {"cause": message} | _motion(animator, now, MAX_DURATION_S if whole else AHEAD_S)


def upcoming(animator: Animator, now: float) -> Json | None:
    """The motion of the next seconds, unless the agent is at rest."""
    return _motion(animator, now, AHEAD_S) if animator.end > now else None


def _motion(animator: Animator, now: float, seconds: float) -> Json:
    drawn = [cue for cue in animator.cues() if now <= cue.stroke_start < now + seconds and _draws(cue)]
    return {
        "clip": _clip(animator, now, seconds),
        "traces": [trace for cue in drawn for trace in _traces(animator, cue, now)],
    }


def _clip(animator: Animator, now: float, seconds: float) -> Json:
    times = np.arange(0, min(max(animator.end - now, 0), seconds) + 1 / FPS, 1 / FPS)
    return _keyframes(now, times, animator.frames(now + times), _GESTURING)


def _keyframes(now: float, times: Array, frames: Frames, joints: list[int]) -> Json:
    rotations = frames.rotations[:, joints].round(4).reshape(len(times), -1)
    return {
        "now": now,
        "times": times.round(4).tolist(),
        "joints": joints,
        "rotations": rotations.tolist(),
        "face": frames.face.round(3).tolist(),
    }


def _draws(cue: ClockedGesture) -> bool:
    return cue.gesture.kind == "iconic" and bool(cue.gesture.movement_type) and cue.stroke_end > cue.stroke_start


def _traces(animator: Animator, cue: ClockedGesture, now: float) -> list[Json]:
    """The line that each hand leaves in the air with its index fingertip."""
    times = np.linspace(cue.stroke_start, cue.stroke_end, TRACE_POINTS)
    joints = positions(animator.poses(times), animator.body) + STANDARD.origin
    gesture = cue.gesture
    return [
        {
            "ids": [gesture.id, gesture.utterance],
            "start": cue.stroke_start - now,
            "end": cue.stroke_end - now,
            "until": None if gesture.utterance is None else cue.relax + TRACE_LINGERS_S - now,
            "points": joints[:, rig.INDEX[f"{rig.SIDES[hand]}IndexEnd"]].round(4).tolist(),
        }
        for hand in cue.hands
    ]
