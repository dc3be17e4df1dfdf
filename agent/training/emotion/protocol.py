"""The tests of one model on one left-out subject, all through the live stages."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle, pairwise
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.config import EMOTION_RATE
from agent.messages.sensing import Emotion
from agent.motion.kinematics import multiply, rotate
from agent.motion.skeleton import HIPS, LEFT_ELBOW, LEFT_SHOULDER, LEFT_WRIST, RIGHT_SHOULDER, ROTATION, TIME, positions
from agent.sensing.gate import GAP_S
from agent.sensing.model import EmotionModel
from agent.sensing.subject import Subject
from agent.training.emotion.adapt import adapt
from agent.training.emotion.augment import track, without
from agent.training.emotion.corpus import Corpus

COLD_S, STEADY_S, EPISODE_S = 10, 90, 30
SECONDS = (1, 2, 3, 5, COLD_S, 15, 20, 30, 45, 60, STEADY_S)
JOIN_GAP_S, EASE_S = 0.5, 1.0
ADAPTATIONS = 10  # draws of the examples to adapt to
COLD_STARTS = 4  # for each steady stream: they are short and vary most

Generator = np.random.Generator

CLIP = "one clip"
# For each number of examples: the clip and stream tests before adapting, and after.
ADAPTING = {
    count: [[f"{test}, {when} {count} examples" for test in (CLIP, f"{EPISODE_S} s")] for when in ("before", "after")]
    for count in (5, 20)
}
TRACKERS: dict[str, Callable[[Array, Generator], Array]] = {
    CLIP: lambda rows, _: rows,
    "30 fps, 5 mm jitter, no head rotation": lambda rows, rng: without(track(rows, rng, 0.005), head_rotation=True),
    "30 fps, 5 mm jitter": lambda rows, rng: track(rows, rng, 0.005),
    "30 fps, 10 mm jitter, no head rotation": lambda rows, rng: without(track(rows, rng, 0.01), head_rotation=True),
    "no head rotation": lambda rows, _: without(rows, head_rotation=True),
    "one arm untracked": lambda rows, _: without(rows, (LEFT_ELBOW, LEFT_WRIST)),
    "no hips": lambda rows, _: without(rows, (HIPS,)),
}


class Reading(NamedTuple):
    test: str
    subject: str
    truth: int
    probabilities: list[float]
    shown: bool


@dataclass
class Outcome:
    readings: list[Reading] = field(default_factory=list)
    first_label_s: list[float] = field(default_factory=list)  # in each steady stream; infinite if there was none
    label_changes: int = 0  # appearing, vanishing or switching, in the steady streams
    steady_s: float = 0.0


def after(seconds: int) -> str:
    return f"after {seconds} s"


def stream_tests(eased: bool) -> tuple[str, str, str]:
    """The names of the cold, steady and change tests."""
    suffix = ", joins eased" if eased else ""
    return after(COLD_S) + suffix, after(STEADY_S) + suffix, f"{EPISODE_S} s after a change{suffix}"


def run_tests(model: EmotionModel, test_corpus: Corpus, shuffles: int, seed: int) -> Outcome:
    outcome, rng, recordings = Outcome(), np.random.default_rng(seed), test_corpus.recordings

    def note(test: str, truth: int, emotion: Emotion) -> None:
        chances = list(emotion.probabilities.values())
        outcome.readings.append(Reading(test, recordings[0].subject, truth, chances, emotion.label is not None))

    for test, tracker in TRACKERS.items():
        for recording in recordings:
            note(test, recording.label, read_clip(model, tracker(recording.rows, rng)))

    labels = sorted({recording.label for recording in recordings})
    clips = {label: [one.rows for one in recordings if one.label == label] for label in labels}
    for count, names in ADAPTING.items():
        enough = len(labels) == len(test_corpus.classes) and min(map(len, clips.values())) > count
        for _ in range(min(shuffles, ADAPTATIONS) * enough):
            mixed = [recordings[i] for i in rng.permutation(len(recordings))]
            by_class = [[one for one in mixed if one.label == label] for label in labels]
            adapted = adapt(model, replace(test_corpus, recordings=[one for own in by_class for one in own[:count]]))
            for label, own in zip(labels, by_class, strict=True):
                others = [one.rows for one in own[count:]]
                streams = [list(_episode(others, EPISODE_S, rng)) for _ in range(COLD_STARTS)]
                for (clip, stream), version in zip(names, (model, adapted), strict=True):
                    for rows in others:
                        note(clip, label, read_clip(version, rows))
                    for episode in streams:
                        note(stream, label, _sense(version, [episode], eased=False)[-1])

    for eased in (False, True) * shuffles:
        cold, steady, change = stream_tests(eased)
        for label in labels:
            for _ in range(COLD_STARTS):
                note(cold, label, _sense(model, [_episode(clips[label], COLD_S, rng)], eased)[-1])
            emotions = _sense(model, [_episode(clips[label], STEADY_S, rng)], eased)
            note(steady, label, emotions[-1])
            if not eased:
                for seconds in set(SECONDS) - {COLD_S, STEADY_S}:
                    note(after(seconds), label, _at(emotions, seconds))
                outcome.first_label_s.append(next((one.evidence_s for one in emotions if one.label), np.inf))
                outcome.label_changes += sum(a.label != b.label for a, b in pairwise(emotions))
                outcome.steady_s += emotions[-1].evidence_s
        if len(labels) > 1:
            order = [*rng.permutation(labels).tolist()]
            order.insert(0, order[-1])
            emotions = _sense(model, [_episode(clips[label], EPISODE_S, rng) for label in order], eased)
            for n, label in enumerate(order[1:], 2):
                note(change, label, _at(emotions, n * EPISODE_S))
    return outcome


def read_clip(model: EmotionModel, rows: Array) -> Emotion:
    """What `sense` prints last."""
    subject = Subject("", model, EMOTION_RATE)
    subject.feed(rows)
    return subject.read()


def _at(emotions: list[Emotion], seconds: float) -> Emotion:
    return next((one for one in reversed(emotions) if one.evidence_s <= seconds + 0.05), emotions[0])


def _episode(clips: list[Array], seconds: float, rng: Generator) -> Iterator[Array]:
    """That much motion, from clips in random order. A long take starts anywhere."""
    for rows in cycle([clips[i] for i in rng.permutation(len(clips))]):
        steps = np.diff(rows[:, TIME], prepend=rows[0, TIME])
        motion_s = np.cumsum(steps * ((steps > 0) & (steps <= GAP_S))) + 1 / 60
        if motion_s[-1] > EPISODE_S:
            start = np.searchsorted(motion_s, rng.uniform(0, motion_s[-1] - COLD_S))
            rows, motion_s = rows[start:], motion_s[start:] - motion_s[start] + 1 / 60
        yield rows[: np.searchsorted(motion_s, seconds) + 1]
        if (seconds := seconds - motion_s[-1]) <= 0:
            return


def _sense(model: EmotionModel, episodes: Iterable[Iterable[Array]], eased: bool) -> list[Emotion]:
    subject, last = Subject("", model, EMOTION_RATE), None
    emotions: list[Emotion] = []
    for rows in (rows.copy() for episode in episodes for rows in episode):
        if last is not None:
            rows[:, TIME] += last[TIME] + (1 / 60 if eased else JOIN_GAP_S) - rows[0, TIME]
            if eased:
                _ease(last, rows)
        emotions += [message for message in subject.feed(rows) if isinstance(message, Emotion)]
        last = rows[-1]
    return [*emotions, subject.read()]


def _ease(last: Array, rows: Array) -> None:
    """Move a clip to where the last one ended, and let the difference in pose fade over its first second."""

    def placement(row: Array) -> tuple[Array, float]:
        left, right = positions(row[None])[0, [LEFT_SHOULDER, RIGHT_SHOULDER]]
        return np.nan_to_num(left + right) / 2, float(np.nan_to_num(np.arctan2(right[2] - left[2], left[0] - right[0])))

    (place, heading), (own_place, own_heading) = placement(last), placement(rows[0])
    turn = (0, np.sin((heading - own_heading) / 2), 0, np.cos((heading - own_heading) / 2))
    positions(rows)[:] = rotate(turn, positions(rows) - own_place) + place
    turns = multiply(turn, rows[:, ROTATION:])
    rows[:, ROTATION:] = turns * np.where(turns @ last[ROTATION:] < 0, -1, 1)[:, None]
    gone = ((rows[:, TIME] - rows[0, TIME]) / EASE_S).clip(0, 1)[:, None]
    rows[:, TIME + 1 :] += np.nan_to_num(last - rows[0])[TIME + 1 :] * (1 - gone**2 * (3 - 2 * gone))
