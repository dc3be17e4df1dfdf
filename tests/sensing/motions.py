"""Motion for tests of mechanisms. It is synthetic, so it says nothing about accuracy."""

from functools import cache
from itertools import islice

import numpy as np
from scipy.spatial.transform import Rotation

from agent.messages.sensing import Emotion
from agent.motion.skeleton import Motion, positions, to_rows
from agent.performer import FPS, perform
from agent.sensing.model import EmotionModel
from agent.sensor import Sensor

shipped = cache(lambda: EmotionModel.load(None))


@cache
def _performance(seconds, seed):
    return np.concatenate([motion.rows for motion in islice(perform(seed), int(seconds * FPS))])


def rows_of(seconds, seed=0, fps=FPS):
    """At another rate it is the same frames, sooner or later."""
    rows = _performance(seconds * fps / FPS, seed).copy()
    rows[:, 0] *= FPS / fps
    return rows


def sense(*blocks, rate=10):
    sensor = Sensor(shipped(), rate)
    return [message for rows in blocks for message in sensor.feed(Motion("user", rows))]


def emotions(*blocks, rate=10):
    return [message for message in sense(*blocks, rate=rate) if isinstance(message, Emotion)]


def chances(messages):
    return np.array([list(message.probabilities.values()) for message in messages])


def standing(seconds, fps=60):
    """Someone who stands with hanging arms, and sways by a few millimetres."""
    t = np.arange(int(seconds * fps)) / fps
    arms = [
        [side * x, y, z] for side in (1, -1) for x, y, z in ((0.19, 1.45, 0), (0.23, 1.15, -0.02), (0.24, 0.9, 0.04))
    ]
    pose = np.array([[0, 1, 0], [0, 1.5, 0], [0, 1.62, 0.02], *arms])
    sway = 0.002 * np.sin(t[:, None, None] * np.linspace(0.7, 1.9, 27).reshape(9, 3))
    return to_rows(t, pose + sway)


def ramp(rows, start_s, seconds):
    """From 0 to 1, smoothly, for each frame."""
    return (1 - np.cos(np.pi * ((rows[:, 0] - start_s) / seconds).clip(0, 1))) / 2


def turned(rows, axis, angles):
    """About the hips."""
    rows = rows.copy()
    joints, turns = positions(rows), Rotation.from_rotvec(np.outer(angles, axis))
    joints[:] = joints[:, :1] + (joints - joints[:, :1]) @ turns.as_matrix().swapaxes(1, 2)
    return rows


def shifted(rows, direction, metres):
    rows = rows.copy()
    positions(rows)[:] += np.outer(metres, direction)[:, None]
    return rows


def sipping(rows, *starts_s):
    """The right forearm rises to the mouth in a second, stays for one, and falls."""
    rows = rows.copy()
    joints, angles = positions(rows), -2.4 * sum(ramp(rows, s, 1) - ramp(rows, s + 2, 1) for s in starts_s)
    joints[:, 8] = joints[:, 7] + Rotation.from_rotvec(np.outer(angles, (1, 0, 0))).apply(joints[:, 8] - joints[:, 7])
    return rows
