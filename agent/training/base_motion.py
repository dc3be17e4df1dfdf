"""Learns `trained/base_motion/` from recordings of people who stand, and of actors who talk in a mood.

Run `python -m agent.training.base_motion STANDING ACTORS... OUT`. Each of STANDING and ACTORS is a folder of BVH files
with a `labels.csv` in or under it, and OUT is a model folder. The columns are `file`, `subject`, and either `doing`
or `emotion`.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agent import models
from agent.animation import base_motion
from agent.animation.base_motion import CHEST, HEAD, HIPS, PELVIS, TRUNK, WRISTS, BaseMotionManifest
from agent.arrays import Array
from agent.training.recordings import FPS, Take, read_takes

DATA = [
    "MPI Emotional Body Expressions Database (Volkova, de la Rosa, Bülthoff & Mohler 2014)",
    "CMU Graphics Lab Motion Capture Database (mocap.cs.cmu.edu, funded by NSF EIA-0196217)",
    "ReActIdle (Atxa Landa et al. 2025)",
    "Microsoft Rocketbox",
]
STANCES = {
    "neutral": ["neutral", "joy", "amusement", "pride", "surprise", "sadness", "shame", "anger", "disgust", "fear"],
    "calming": ["neutral"],
    "gentle": ["sadness", "shame"],
    "lively": ["joy", "pride", "surprise"],
}
# Seated actors differ between moods by a degree or two, which would not show on a figure across a room.
POSTURE_GAIN = 4.0
MOST_EXCERPTS = 96  # of each activity and stance
HOP_S = base_motion.STRIDE_S / 2  # so that an excerpt's true continuation is among the others
PLANTED_M, FACING = 0.05, np.radians(25)  # beyond these, a person steps or has turned away
HANDS_DOWN_M = 0.1  # a waiting person's wrist that strays further scratches or fidgets
MOVING_M, ON_THE_SPOT_M = 0.15, 0.35  # in a gesture, a wrist travels at least the first and a foot at most the second
GESTURING = (
    "talk",
    "present",
    "wave",
    "shrug",
    "invite",
    "laugh",
)  # the standing takes that show how the trunk follows
SIDEWAYS = [HIPS.start, PELVIS.stop - 1, CHEST.stop - 1]  # the channels that show which leg bears the weight


class Limits(NamedTuple):
    """How far each channel may stray. People turn right round, but an agent keeps its place before one person."""

    hips_cm: tuple[float, float]
    pelvis_degrees: tuple[float, float]
    chest_degrees: tuple[float, float, float]
    head_degrees: tuple[float, float, float]
    wrists_cm: float

    def applied(self, channels: Array) -> Array:
        degrees = np.radians([*self.pelvis_degrees, *self.chest_degrees, *self.head_degrees])
        limits = np.concatenate([np.divide(self.hips_cm, 100), degrees, np.full(6, self.wrists_cm / 100)])
        limited: Array = limits * np.tanh(channels / limits.clip(min=1e-9))
        return limited


# What the standing people are `doing` for each activity. While it speaks, the head and hands are the actors'.
ACTIVITIES = {
    "idle": (["idle"], Limits((5, 3), (8, 4), (12, 4, 3), (32, 10, 7), 5)),
    "listening": (["listen", "nod", "idle"], Limits((5, 2), (5, 4), (5, 3, 3), (6, 6, 7), 4)),
    "thinking": (["think", "idle"], Limits((5, 2), (5, 4), (6, 3, 3), (5, 5, 7), 4)),
    "speaking": (["talk", "talk-with-prop", "present"], Limits((4.5, 2.5), (7, 3), (6, 2, 2.5), (0, 0, 0), 0)),
}
TALK_LIMITS = Limits((0, 0), (0, 0), (6, 3, 2.5), (13, 10, 8), 1)


def train(standing: list[Take], actors: list[Take], out: Path) -> None:
    gestures = _gestures(actors)
    seated_fit = _trunk_follows(gestures)
    standing_fit = _trunk_follows(_gestures([take for take in standing if take.labels["doing"] in GESTURING]))
    excerpts = {}
    for activity, (doings, limits) in ACTIVITIES.items():
        found = [_standing(standing, doing, hands_down=activity in ("idle", "listening")) for doing in doings]
        excerpts[activity] = limits.applied(np.concatenate([each[: MOST_EXCERPTS // len(doings)] for each in found]))
    moods = {name: [take for take in actors if take.labels["emotion"] in STANCES[name]] for name in STANCES}
    for stance, takes in moods.items():
        talk = _spread_over_people([(take.labels["subject"], each) for take in takes for each in _centred(take)])
        talk[..., TRUNK] -= talk[..., WRISTS] @ seated_fit  # the agent's own gestures put this part back
        excerpts[stance] = TALK_LIMITS.applied(talk[:MOST_EXCERPTS])
    postures, speeds = _moods(actors, moods)
    manifest = BaseMotionManifest(
        data=DATA,
        stances=STANCES,
        postures={name: (POSTURE_GAIN * (postures[name] - postures["neutral"])).round(4).tolist() for name in STANCES},
        vigour={name: round(speeds[name] / speeds["neutral"], 3) for name in STANCES},
        trunk_follows=((seated_fit + standing_fit) / 2).round(4).tolist(),
        free_hand_follows=round(_free_hand_follows(gestures), 3),
    )
    to_cosines = np.linalg.pinv(base_motion.cosines(np.arange(base_motion.EXCERPT_S * FPS) / FPS)) / base_motion.STEP
    arrays = {name: (to_cosines @ each).round().astype(np.int16) for name, each in excerpts.items()}
    models.save(out, "base_motion", manifest, arrays)


def _windows(take: Take) -> Iterator[slice]:
    length = round(base_motion.EXCERPT_S * FPS)
    return (slice(start, start + length) for start in range(0, len(take.channels) - length + 1, round(HOP_S * FPS)))


def _centred(take: Take) -> Iterator[Array]:
    return (take.channels[window] - take.channels[window].mean(0) for window in _windows(take))


def _gestures(takes: list[Take]) -> Array:
    """Returns the (N, frames, CHANNELS) excerpts in which someone gestures, each about its own mean."""
    return np.array([
        excerpt
        for take in takes
        for window, excerpt in zip(_windows(take), _centred(take), strict=True)
        if np.ptp(excerpt[:, WRISTS], axis=0).max() > MOVING_M and _steps_m(take, window) < ON_THE_SPOT_M
    ])  # fmt: skip


def _steps_m(take: Take, window: slice) -> float:
    return float(np.ptp(take.ankles[window], axis=0).max())


def _standing(takes: list[Take], doing: str, hands_down: bool) -> Array:
    """Returns the excerpts in which the feet stay planted, as departures from their take's usual posture."""
    found = []
    for take in (take for take in takes if take.labels["doing"] == doing):
        usual = np.median(take.channels, 0)
        usual[SIDEWAYS] = 0  # so that someone who stands on one leg all through a take keeps doing so
        channels = take.channels - usual
        for window in _windows(take):
            excerpt = channels[window]
            stays = _steps_m(take, window) < PLANTED_M and abs(excerpt[:, PELVIS.start]).max() < FACING
            if stays and not (hands_down and abs(excerpt[:, WRISTS]).max() > HANDS_DOWN_M):
                found.append((take.labels["subject"], excerpt))
    return _spread_over_people(found)


def _spread_over_people(found: list[tuple[str, Array]]) -> Array:
    """Takes an excerpt from each person in turn, so that a long recording does not fill the front of the list."""
    shuffled = [found[i] for i in np.random.default_rng(0).permutation(len(found))]
    people = [person for person, _ in shuffled]
    rounds = [people[:i].count(person) for i, person in enumerate(people)]
    return np.array([shuffled[i][1] for i in np.argsort(rounds, kind="stable")])


def _trunk_follows(gestures: Array) -> Array:
    """Returns the (WRISTS, TRUNK) least-squares fit of the trunk to the wrists' places, the same for either hand."""
    frames = np.concatenate([gestures, base_motion.mirrored(gestures)]).reshape(-1, base_motion.CHANNELS)
    fit: Array = np.linalg.lstsq(frames[:, WRISTS], frames[:, TRUNK])[0]
    return fit


def _free_hand_follows(gestures: Array) -> float:
    """Returns the mean slope of the quieter wrist on the busier one, in gestures that are mainly one-handed."""
    left, right = np.split(gestures[..., WRISTS], 2, -1)
    quieter, busier = np.sort([(left**2).sum((1, 2)), (right**2).sum((1, 2))], 0)
    slopes = (left * right).sum((1, 2)) / busier
    return float(slopes[quieter < busier / 2].mean())


def _moods(actors: list[Take], moods: dict[str, list[Take]]) -> tuple[dict[str, Array], dict[str, float]]:
    """Returns each mood's posture and the speed of its chest and wrists, both relative to each actor's usual."""

    def described(take: Take) -> Array:
        posture = take.channels.mean(0)
        symmetric = (posture + base_motion.mirrored(posture)) / 2
        symmetric[: CHEST.start] = 0  # they sit
        symmetric[HEAD.stop - 1] = abs(posture[HEAD.stop - 1])  # a tilt to either side counts alike
        steps = abs(np.diff(take.channels, axis=0))
        return np.append(symmetric, np.log(steps[:, CHEST].mean() * steps[:, WRISTS].mean()) / 2)

    people = {take.labels["subject"] for take in actors}
    usual = {who: np.mean([described(t) for t in actors if t.labels["subject"] == who], 0) for who in people}
    means = {name: np.mean([described(t) - usual[t.labels["subject"]] for t in moods[name]], 0) for name in moods}
    return {name: means[name][:-1] for name in moods}, {name: float(np.exp(means[name][-1])) for name in moods}


if __name__ == "__main__":
    first, *others, last = map(Path, sys.argv[1:])
    train(read_takes(first), [take for folder in others for take in read_takes(folder)], last)
