"""Fitting the demo's synthetic performer."""

from itertools import islice
from pathlib import Path

import numpy as np

from agent import models
from agent.arrays import Array
from agent.errors import UserError
from agent.motion.kinematics import multiply, rotate
from agent.motion.skeleton import LEFT_SHOULDER, RIGHT_SHOULDER, ROTATION, positions
from agent.performer import FPS, MOOD_S, PARENTS, PART, Manifest, Mood, sample
from agent.sensing.model import EmotionModel
from agent.training.emotion.augment import track
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.protocol import read_clip

ORDER = 6
REGIMES = (0.4, 0.7, 0.9, 0.97)  # quantiles of how sudden the motion is
TRIES = 30
CLEAREST, CHOSEN = 20, 3  # each try fits a few of the recordings that show the class most clearly


def save_performer(corpus: Corpus, model: EmotionModel, folder: Path) -> None:
    """Each mood is the try that `model` recognises soonest. So the demo shows the mechanism, and no accuracy."""
    rng = np.random.default_rng(0)
    moods = [_clearest(corpus, label, model, rng) for label in range(len(corpus.classes))]
    arrays = {name: np.array([getattr(mood, name) for mood in moods], np.float32) for name in Mood._fields}
    models.save(folder, PART, Manifest(list(corpus.classes), "synthetic motion, fitted to the training corpus"), arrays)


def _clearest(corpus: Corpus, label: int, model: EmotionModel, rng: np.random.Generator) -> Mood:
    def clarity(rows: Array) -> float:
        return read_clip(model, rows).probabilities[list(corpus.classes)[label]]

    def trial(mood: Mood) -> float:
        rows = np.concatenate([motion.rows for motion in islice(sample([mood], 0), MOOD_S * FPS)])
        return clarity(rows[: 5 * FPS]) + clarity(rows)

    takes = sorted((one.rows for one in corpus.recordings if one.label == label), key=clarity)[-CLEAREST:]
    poses = [take for take in map(_poses, takes) if len(take) > FPS]
    if not poses:
        raise UserError(
            "the performer needs recordings with every joint and the head's rotation: leave out --performer"
        )
    return max((_fit([poses[i] for i in rng.integers(len(poses), size=CHOSEN)]) for _ in range(TRIES)), key=trial)


def _poses(rows: Array) -> Array:
    rows = track(rows, np.random.default_rng(0), 0, FPS)
    joints = positions(rows)
    across = np.nansum(joints[:, LEFT_SHOULDER] - joints[:, RIGHT_SHOULDER], 0)
    half = np.arctan2(across[2], across[0]) / 2
    to_front = (0, np.sin(half), 0, np.cos(half))
    bones = rotate(to_front, joints[:, 1:] - joints[:, PARENTS])
    turns = multiply(to_front, rows[:, ROTATION:])
    poses: Array = np.c_[
        (bones / np.linalg.norm(bones, axis=2, keepdims=True)).reshape(len(rows), -1),
        turns[:, :3] * np.sign(turns[:, 3:]),
    ]
    return poses.compress(np.isfinite(poses).all(1), 0)


def _fit(takes: list[Array]) -> Mood:
    """Each coordinate remembers its own past. The shocks are shared, and switch between calm and sudden."""
    lagged = np.concatenate(
        [np.lib.stride_tricks.sliding_window_view(take - take.mean(0), ORDER + 1, 0) for take in takes]
    )
    now, past = lagged[..., -1], lagged[..., -2::-1]
    memory = np.array([np.linalg.lstsq(past[:, d], now[:, d])[0] for d in range(now.shape[1])])
    errors = now - (past * memory).sum(2)
    sudden = np.convolve(np.square(errors / errors.std(0)).mean(1), np.ones(3), "same")
    regimes = np.searchsorted(np.quantile(sudden, REGIMES), sudden)
    switches = np.zeros((len(REGIMES) + 1,) * 2)
    np.add.at(switches, (regimes[:-1], regimes[1:]), 1)
    shocks = [
        np.linalg.cholesky(np.cov(errors[regimes == r].T) + 1e-12 * np.eye(now.shape[1])) for r in range(len(switches))
    ]
    rest = np.median([take.mean(0) for take in takes], 0)
    return Mood(rest, memory.T, np.array(shocks), switches / switches.sum(1, keepdims=True))
