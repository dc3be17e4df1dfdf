"""Fitting the demo's synthetic performer."""

from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from agent import models
from agent.arrays import Array
from agent.errors import UserError
from agent.messages.sensing import Emotion
from agent.motion.kinematics import multiply, rotate
from agent.motion.skeleton import LEFT_SHOULDER, RIGHT_SHOULDER, ROTATION, positions
from agent.performer import FPS, MOOD_S, PARENTS, PART, Mood, PerformerManifest, sample
from agent.sensing.model import EmotionModel
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.evaluation.streams import new_subject, sense
from agent.training.emotion.examples.trackers import slowed
from agent.training.progress import progress

ORDER = 6
REGIMES = (0.4, 0.7, 0.9, 0.97)  # quantiles of how sudden the motion is
TRIES, REFINEMENTS, FINALISTS, TRIAL_S = 60, 120, 4, 40
SIZE_STEP = 0.2  # the deviation of the log of the factor by which a refinement scales each joint's movement
CLEAREST, CHOSEN = 20, 2  # each try fits a few of the recordings that show the class most clearly
SURE = 0.92  # a mood that is read far more surely than this outlasts the start of the next
SEEDS = 3


def save_performer(corpus: Corpus, model: EmotionModel, folder: Path) -> None:
    """Saves a mood for each emotion. Each is chosen because `model` recognises it, so the demo shows no accuracy."""
    rng = np.random.default_rng(0)
    names = [name for label, name in enumerate(corpus.classes) if label != model.manifest.neutral]
    finalists = [_finalists(corpus, name, model, rng) for name in progress(names, "Trying moods")]
    moods = [own[0] for own in finalists]
    for n in progress(range(len(moods)), "Rehearsing"):
        shows = ([*moods[:n], mood, *moods[n + 1 :]] for mood in finalists[n])
        moods = max(shows, key=lambda show: _worst_share(show, names, model))
    arrays = {name: np.array([getattr(mood, name) for mood in moods], np.float32) for name in Mood._fields}
    models.save(folder, PART, PerformerManifest(names, "synthetic motion, fitted to the training corpus"), arrays)


def _finalists(corpus: Corpus, name: str, model: EmotionModel, rng: np.random.Generator) -> list[Mood]:
    def clarity(rows: Array) -> float:
        emotions = sense(new_subject(model), [rows])
        return 0.0 if any(one.activity == "moving" for one in emotions) else emotions[-1].probabilities[name]

    def trial(mood: Mood) -> float:
        emotions = _watched([mood], TRIAL_S, 0, model)
        shown = np.mean([one.label == name for one in emotions])
        moved = any(one.activity == "moving" for one in emotions)
        return float(shown - moved - 4 * abs(emotions[-1].probabilities[name] - SURE))

    label = list(corpus.classes).index(name)
    takes = sorted((one.rows for one in corpus.recordings if one.label == label), key=clarity)[-CLEAREST:]
    poses = [take for take in map(_poses, takes) if len(take) > FPS]
    if not poses:
        raise UserError(
            "the performer needs recordings with every joint and the head's rotation: leave out --performer"
        )
    tries = [_fit([poses[i] for i in rng.integers(len(poses), size=CHOSEN)]) for _ in range(TRIES)]
    scored = [(trial(mood), mood) for mood in tries]
    for _ in range(REFINEMENTS):
        mood = _varied(max(scored, key=itemgetter(0))[1], tries[rng.integers(TRIES)], rng)
        scored.append((trial(mood), mood))
    return [mood for _, mood in sorted(scored, key=itemgetter(0), reverse=True)[:FINALISTS]]


def _varied(mood: Mood, other: Mood, rng: np.random.Generator) -> Mood:
    """Gives the mood with another's resting pose, or with each joint moving a little more or less."""
    if rng.random() < 0.25:
        return mood._replace(rest=other.rest)
    sizes = np.exp(rng.normal(0, SIZE_STEP, len(mood.rest) // 3)).repeat(3)
    return mood._replace(shocks=sizes[:, None] * mood.shocks)


def _worst_share(moods: list[Mood], names: list[str], model: EmotionModel) -> float:
    """Gives the least share of its time in which a mood has its label, plus the mean share to break ties."""
    shares = []
    for seed in range(SEEDS):
        labels = [one.label for one in _watched(moods, MOOD_S * len(moods), seed, model)]
        parts = np.array_split(np.array(labels), len(names))
        shares += [np.mean(part == name) for part, name in zip(parts, names, strict=True)]
    return float(np.min(shares) + np.mean(shares))


def _watched(moods: list[Mood], seconds: int, seed: int, model: EmotionModel) -> list[Emotion]:
    rows = np.concatenate([motion.rows for motion in islice(sample(moods, seed), seconds * FPS)])
    return sense(new_subject(model), [rows])


def _poses(rows: Array) -> Array:
    rows = slowed(rows, FPS)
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
    poses = poses.compress(np.isfinite(poses).all(1), 0)
    # Sampled shocks never rest, so the fastest movement would pass for a noisy tracker, from which less is shown.
    return (poses[:-2] + 2 * poses[1:-1] + poses[2:]) / 4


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
