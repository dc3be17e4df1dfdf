"""The synthetic performer: motion sampled from a switching autoregressive model of each class."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from agent import models
from agent.arrays import Array
from agent.config import EMOTION_RATE
from agent.motion.face import FACE
from agent.motion.skeleton import HIPS, JOINTS, NECK, Motion, to_rows
from agent.sensing.compiling import fill_cache
from agent.sensing.model import EmotionModel
from agent.sensing.subject import Subject

PART = "performer"
SUBJECT = "synthetic"
FPS = 30
MOOD_S = 40

# A pose is each joint's direction from its parent, then the head's rotation as the vector part of its quaternion.
PARENTS = np.array([HIPS, NECK, NECK, 3, 4, NECK, 6, 7])  # of the joints after the hips
_LENGTHS_M = np.array([0.52, 0.09, 0.19, 0.29, 0.26, 0.19, 0.29, 0.26])
_HIPS_M = 0.95


class Mood(NamedTuple):
    rest: Array  # (P,) the mean pose
    memory: Array  # (order, P) each coordinate's weights on its own past
    shocks: Array  # (regimes, P, P) Cholesky factors
    switches: Array  # (regimes, regimes)


class PerformerManifest(msgspec.Struct):
    moods: list[str]
    data: str


def perform(seed: int = 0, folder: Path | None = None) -> Iterator[Motion]:
    """Gives frames without end, one at a time. The mood changes every MOOD_S seconds."""
    arrays = models.load(folder, PART, PerformerManifest)[1]
    try:
        moods = [Mood(*parts) for parts in zip(*(arrays[name] for name in Mood._fields), strict=True)]
        next(sample(moods, seed))
    except (LookupError, TypeError, ValueError) as error:
        raise models.damaged(models.find(folder, PART), error) from None
    return sample(moods, seed)


def sample(moods: Sequence[Mood], seed: int) -> Iterator[Motion]:
    rng = np.random.default_rng(seed)
    past, centre, regime = np.zeros(moods[0].memory.shape), moods[0].rest.astype(np.float64), 0
    for frame in count():
        rest, memory, shocks, switches = moods[frame // (MOOD_S * FPS) % len(moods)]
        regime = min(int(np.searchsorted(switches[regime].cumsum(), rng.random())), len(shocks) - 1)
        newest = (memory * past).sum(0) + shocks[regime] @ rng.standard_normal(len(centre))
        past = np.vstack([newest, past[:-1]])
        centre += (rest - centre) / FPS
        yield Motion(SUBJECT, _row(frame / FPS, centre + newest))


def _row(t: float, pose: Array) -> Array:
    bones = pose[:-3].reshape(-1, 3)
    bones = bones * (_LENGTHS_M / np.linalg.norm(bones, axis=1))[:, None]
    joints = np.zeros((len(JOINTS), 3))
    joints[HIPS, 1] = _HIPS_M
    for joint, parent in enumerate(PARENTS, 1):
        joints[joint] = joints[parent] + bones[joint - 1]
    turn = np.append(pose[-3:], max(1 - float(pose[-3:] @ pose[-3:]), 0.1) ** 0.5)
    return to_rows(t, joints, turn / np.linalg.norm(turn))


def rehearse(model: EmotionModel) -> None:
    """Loads or compiles every kernel now, so that no real frame or face waits for one."""
    fill_cache()
    rows = np.concatenate([motion.rows for motion in islice(perform(), 2 * FPS)])
    Subject(SUBJECT, model, EMOTION_RATE).feed(rows, np.zeros((len(rows), FACE)))
