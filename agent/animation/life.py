"""What keeps the agent alive between gestures: breath, sway, small moves of the head and eyes, and blinks."""

from typing import NamedTuple

import numpy as np

from agent.animation.animator import FACE, Frames
from agent.animation.poses import AXES
from agent.arrays import Array
from agent.body.geometry import smoothstep
from agent.body.rig import INDEX
from agent.motion import kinematics

PERIOD_S = 24.0
SWAYING = [INDEX["spine"], INDEX["chest"], INDEX["neck"]]  # no gesture moves these
BLINKS_AT_S = np.array([1.3, 4.9, 8.2, 8.7, 12.6, 15.1, 19.4, 22.3])
BLINK_S = 0.11  # to close, and again to open

# Waves about X, Y and Z for each swaying bone. The trunk's are small, because they carry the hands off their path.
_CYCLES = np.array([[6, 2, 3], [6, 5, 3], [5, 3, 2]])
_DEGREES = np.array([[-0.3, 0.3, 0.45], [0.6, 0.2, -0.3], [1.3, -2.2, 1.8]])
# A listener's eyes wander over the speaker's face: when each fixation starts, and its degrees left and down.
_FIXATIONS = np.array([(1.2, 2, 0), (3.1, -2, 0), (4.8, 0, 2), (6.4, 2, 0), (8.1, 0, 0), (10.9, -2, 1), (12.5, 1, 2),
                       (15.0, -2, 0), (17.2, 2, 0), (19.3, -1, 2), (22.2, 0, 0)])  # fmt: skip
_SACCADE_S = 0.06


class Alive(NamedTuple):
    rotations: Array
    face: Array


def add_life(frames: Frames, times: Array) -> Alive:
    """Changes `frames` in place. What it adds repeats every `PERIOD_S`."""
    t = times % PERIOD_S
    degrees = _DEGREES * np.sin(2 * np.pi / PERIOD_S * _CYCLES * t[:, None, None])
    frames.rotations[:, SWAYING] = kinematics.from_euler(degrees, AXES[SWAYING])
    closing = 1.3 * (1 - np.abs(t[:, None] - BLINKS_AT_S).min(1) / BLINK_S)  # the lids stay shut for a moment
    frames.face[:, FACE.index("blink")] = smoothstep(closing)
    saccades = np.diff(_FIXATIONS[:, 1:], axis=0, prepend=0)
    wander = smoothstep((t[:, None] - _FIXATIONS[:, 0]) / _SACCADE_S) @ saccades
    swayed = degrees.sum(1)[:, [1, 0]]  # the eyes undo the sway, and so stay on the visitor
    frames.face[:, FACE.index("eyesLeft") :] += np.radians(wander - swayed)
    return Alive(frames.rotations, frames.face)
