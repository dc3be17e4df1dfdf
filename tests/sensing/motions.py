"""Motion for tests of mechanisms. It is synthetic, so it says nothing about accuracy."""

from functools import cache
from itertools import islice

import numpy as np

from agent.messages.sensing import Emotion
from agent.motion.skeleton import Motion
from agent.performer import FPS, perform
from agent.sensing.model import EmotionModel
from agent.sensing.sensor import Sensor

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
