"""The motion of the whole body under its gestures: excerpts of recorded people, joined where they fit.

`agent.training.base_motion` makes the model. An excerpt is a few seconds of every channel, stored as cosine
coefficients. Channels are metres and radians away from standing at ease. Three angles are a turn to the left, a lean
forward and a tilt to the right.
"""

from functools import cache, cached_property, lru_cache

import msgspec
import numpy as np

from agent import models
from agent.animation.activities import Activity
from agent.animation.randomness import Stream, generator
from agent.arrays import Array
from agent.body.geometry import smoothstep

HIPS = slice(0, 2)  # left and forward of the feet
PELVIS = slice(2, 4)  # its turn and tilt
CHEST, HEAD = slice(4, 7), slice(7, 10)  # in the world
WRISTS = slice(10, 16)  # the left and then the right, from its shoulder: outward, up and forward
TRUNK, CHANNELS = slice(0, CHEST.stop), 16

EXCERPT_S, OVERLAP_S, COSINES = 4.0, 1.0, 32
STRIDE_S = EXCERPT_S - OVERLAP_S
RUN = 12  # excerpts that continue each other, before a run starts from a random one
CHOICE = 0.05  # a successor is drawn from about this share of the excerpts: those that fit best
BALANCING_ROUNDS = 30
STEP = 1e-4  # coefficients are stored as whole multiples of this
_FIT_WEIGHTS = np.repeat([6, 2, 2, 1, 2], [2, 2, 3, 3, 6])  # a misfit in the hips shows most


class BaseMotionManifest(msgspec.Struct):
    data: list[str]
    stances: dict[str, list[str]]  # the acted emotions that each is learned from
    postures: dict[str, list[float]]  # each stance's mean of the channels
    vigour: dict[str, float]  # how much each stance moves, as a factor around 1
    trunk_follows: list[list[float]]  # (WRISTS, TRUNK): how far the trunk moves for each metre that the wrists move
    free_hand_follows: float  # the share of the busier wrist's movement that the other makes


def cosines(elapsed: Array) -> Array:
    """Returns the (T, COSINES) basis, at these seconds into an excerpt."""
    return np.cos(np.outer(elapsed, np.arange(COSINES)) * (np.pi / EXCERPT_S))


def mirrored(channels: Array) -> Array:
    """Swaps left and right in the channels, which lie along the last axis."""
    signs = (-1, 1, -1, -1, -1, 1, -1, -1, 1, -1)
    wrists = np.roll(channels[..., WRISTS], 3, -1)
    return np.concatenate([channels[..., : WRISTS.start] * signs, wrists], -1)


class Excerpts:
    """The excerpts of one activity or stance, and their mirror images."""

    def __init__(self, coefficients: Array) -> None:
        self._coefficients = np.concatenate([coefficients, mirrored(coefficients)])
        self._run = lru_cache(16)(self._choose_run)

    def at(self, seed: int, times: Array) -> Array:
        """Returns the (T, CHANNELS) at these times. Any moment can be asked for without those before it."""
        channels = np.zeros((len(times), CHANNELS))
        for slot in np.unique(np.floor([times / STRIDE_S, (times - OVERLAP_S) / STRIDE_S])).astype(int).tolist():
            elapsed = times - slot * STRIDE_S
            inside = (elapsed > 0) & (elapsed < EXCERPT_S)
            elapsed = elapsed[inside]
            weight = smoothstep(np.minimum(elapsed, EXCERPT_S - elapsed) / OVERLAP_S)
            excerpt = self._coefficients[self._run(seed, slot // RUN)[slot % RUN]]
            channels[inside] += weight[:, None] * (cosines(elapsed) @ excerpt)
        return channels

    def _choose_run(self, seed: int, number: int) -> list[int]:
        rng, count = generator(seed, Stream.EXCERPTS, number), len(self._coefficients)
        run = [int(rng.integers(count))]
        while len(run) < RUN:
            run.append(int(rng.choice(count, p=self._successors[run[-1]])))
        return run

    @cached_property
    def _successors(self) -> Array:
        """(N, N): the probability that one excerpt is followed by another, from how well they fit where they overlap.

        Still excerpts fit each other best, and would take over. Sinkhorn's scaling makes all of them equally frequent.
        """
        overlap, count = np.linspace(0, OVERLAP_S, 3), len(self._coefficients)
        closings = (cosines(STRIDE_S + overlap) @ self._coefficients * _FIT_WEIGHTS).reshape(count, -1)
        openings = (cosines(overlap) @ self._coefficients * _FIT_WEIGHTS).reshape(count, -1)
        misfit = np.vecdot(closings, closings)[:, None] + np.vecdot(openings, openings) - 2 * closings @ openings.T
        np.fill_diagonal(misfit, np.inf)
        odds: Array = np.exp(-misfit.argsort().argsort() / (CHOICE * count))
        for _ in range(BALANCING_ROUNDS):
            odds /= odds.sum(0)
            odds /= odds.sum(1, keepdims=True)
        return odds


class BaseMotion:
    """The model: excerpts of standing people for each activity, and of talking actors for each stance."""

    def __init__(self) -> None:
        self._manifest, arrays = models.load(None, "base_motion", BaseMotionManifest)
        self._excerpts = {name: Excerpts(STEP * coefficients) for name, coefficients in arrays.items()}
        self.trunk_follows = np.array(self._manifest.trunk_follows)
        self.free_hand_follows = self._manifest.free_hand_follows

    def posture(self, stance: str) -> Array:
        """Returns the (CHANNELS,) by which the stance differs from `neutral` on average."""
        return np.array(self._manifest.postures[self._known(stance)])

    def movement(self, activity: Activity, times: Array) -> Array:
        """Returns the (T, CHANNELS) about the stance's posture, at seconds from the activity's beginning."""
        stance = self._known(activity.stance)
        channels = self._excerpts[activity.name].at(activity.seed, times)
        if activity.name == "speaking":
            channels += self._excerpts[stance].at(activity.seed, times)
        return self._manifest.vigour[stance] * channels

    def _known(self, stance: str) -> str:
        """Returns the stance to move in, which is `neutral` for one that a lab has added."""
        return stance if stance in self._manifest.stances else "neutral"


shipped_base_motion = cache(BaseMotion)
