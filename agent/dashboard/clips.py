"""Poses in the form that the browser plays."""

from typing import Any

import numpy as np

from agent.animation import rig
from agent.animation.animator import Animator
from agent.animation.poses import SWAY_PERIOD_S, SWAYING, add_sway, positions
from agent.arrays import Array
from agent.messages.gestures import Gesture

Json = dict[str, Any]

_GESTURING = [i for i in rig.BONES if rig.NAMES[i] == "head" or any(a.start <= i < a.stop for a in rig.ARMS.values())]


def figure(animator: Animator) -> Json:
    """The rig, its pose at rest, and the loop that keeps it alive."""
    times = np.linspace(0, SWAY_PERIOD_S, 121)
    return {
        "rig": {"names": rig.NAMES, "parents": rig.PARENTS.tolist(), "offsets": rig.OFFSETS.tolist()},
        "rest": clip(animator, 0),
        "sway": _keyframes(times, add_sway(animator.poses(times), times), SWAYING),
    }


def clip(animator: Animator, now: float) -> Json:
    """All that the arms will do from `now` on."""
    times = animator.frame_times()
    times = np.append(now, times[times > now])
    return _keyframes(times - now, animator.poses(times), _GESTURING)


def traces(animator: Animator, gesture: Gesture, now: float) -> list[Json]:
    """The line that each moving hand leaves in the air with its index fingertip."""
    if not gesture.timing or not gesture.movement_type:
        return []
    times = np.linspace(gesture.timing.stroke_start, gesture.timing.stroke_end, 96)
    joints = positions(animator.poses(now + times)) + rig.BETWEEN_SHOULDERS
    return [
        {
            "start": times[0].item(),
            "end": times[-1].item(),
            "points": joints[:, rig.INDEX[f"{side}IndexEnd"]].round(4).tolist(),
        }
        for side in rig.SIDES
        if gesture.strokes.get(side)
    ]


def _keyframes(times: Array, poses: Array, joints: list[int]) -> Json:
    rotations = poses[:, joints].round(4).reshape(len(times), -1)
    return {"times": times.round(4).tolist(), "joints": joints, "rotations": rotations.tolist()}
