"""The tests of one model on one left-out subject, all through the live stages."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator

from agent.arrays import Array
from agent.errors import MessageError
from agent.messages.control import MAX_TEACH_S
from agent.messages.sensing import Emotion
from agent.motion.skeleton import HIPS, LEFT_ELBOW, LEFT_WRIST, ROW
from agent.sensing.model import EmotionModel
from agent.training.emotion.corpus import Recording
from agent.training.emotion.evaluation.streams import episode, new_subject, read_clip, seconds_so_far, sense, shuffled
from agent.training.emotion.examples.pieces import cut
from agent.training.emotion.examples.trackers import BELOW_SHOULDERS, filmed, jittered, without

COLD_S, STEADY_S, EPISODE_S = 10, 90, 30
SECONDS = (1, 2, 3, 5, COLD_S, 15, 20, 30, 45, 60, STEADY_S)
COLD_STARTS = 4  # for each steady stream: they are short and vary most
TAUGHT_S, LEAST_UNTAUGHT_S = 30, 15  # of each class: to teach, and left over to test on
MOST_LESSONS, TESTS_PER_LESSON = 10, 2
WHOLE_ORDERS = 3

CLIP, NOISY = "one clip", "30 fps, 5 mm jitter, no head rotation"
NOISY_STEADY = f"after {STEADY_S} s, {NOISY}"
UNTAUGHT, TAUGHT = f"{EPISODE_S} s, untaught", f"{EPISODE_S} s, taught {TAUGHT_S} s of each class"
TRACKERS: dict[str, Callable[[Array, Generator], Array]] = {
    CLIP: lambda rows, _: rows,
    NOISY: lambda rows, rng: without(jittered(rows, rng, 0.005), head_rotation=True),
    "30 fps, 5 mm jitter": lambda rows, rng: jittered(rows, rng, 0.005),
    "30 fps, 10 mm jitter, no head rotation": lambda rows, rng: without(jittered(rows, rng, 0.01), head_rotation=True),
    "no head rotation": lambda rows, _: without(rows, head_rotation=True),
    "one arm untracked": lambda rows, _: without(rows, (LEFT_ELBOW, LEFT_WRIST)),
    "no hips": lambda rows, _: without(rows, (HIPS,)),
    "head and shoulders only": lambda rows, _: without(rows, BELOW_SHOULDERS),
    "simulated webcam": filmed,
    "simulated webcam, head and shoulders only": lambda rows, rng: without(filmed(rows, rng, 0.5), BELOW_SHOULDERS),
}


class Answer(NamedTuple):
    test: str
    subject: str
    truth: int
    probabilities: list[float]
    shown: bool


class Tally(NamedTuple):
    """Every reading of a stream of all of one subject's recordings of one class."""

    corpus: str
    truth: int
    likeliest: list[int]  # how often each class was
    labels: list[int]  # how often each class was shown


@dataclass
class TrialResult:
    readings: list[Answer] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)
    first_label_s: list[float] = field(default_factory=list)  # in each steady stream; infinite if there was none
    first_right_label_s: list[float] = field(default_factory=list)
    label_changes: int = 0  # appearing, vanishing or switching, in the steady streams
    steady_s: float = 0.0


def after(seconds: int) -> str:
    return f"after {seconds} s"


def stream_tests(eased: bool) -> tuple[str, str, str]:
    """Gives the names of the cold, steady and change tests."""
    suffix = ", joins eased" if eased else ""
    return after(COLD_S) + suffix, after(STEADY_S) + suffix, f"{EPISODE_S} s after a change{suffix}"


class Trial:
    """Tests a model on one subject's recordings, whose labels are places among the model's classes."""

    def __init__(self, model: EmotionModel, recordings: list[Recording], shuffles: int, seed: int) -> None:
        self._model, self._recordings, self._shuffles = model, recordings, shuffles
        self._subject, self._classes = recordings[0].subject, list(model.manifest.classes)
        self._labels = sorted({recording.label for recording in recordings})
        self._clips = {label: [one.with_faces for one in recordings if one.label == label] for label in self._labels}
        self._rng = np.random.default_rng([seed, zlib.crc32(self._subject.encode())])
        self.result = TrialResult()

    def clips(self) -> None:
        for test, tracker in TRACKERS.items():
            for recording in self._recordings:
                rows = recording.with_faces if test == CLIP else tracker(recording.rows, self._rng)
                self._note(test, recording.label, read_clip(self._model, rows))

    def whole_streams(self) -> None:
        for corpus, label in dict.fromkeys((one.corpus, one.label) for one in self._recordings):
            clips = [one.with_faces for one in self._recordings if (one.corpus, one.label) == (corpus, label)]
            for _ in range(min(WHOLE_ORDERS, max(1, self._shuffles))):
                emotions = sense(new_subject(self._model), shuffled(clips, self._rng))
                likeliest = [int(np.argmax(list(one.probabilities.values()))) for one in emotions]
                labels = [one.label for one in emotions]
                counts = [likeliest.count(n) for n in range(len(self._classes))], [*map(labels.count, self._classes)]
                self.result.tallies.append(Tally(corpus, label, *counts))

    def streams(self) -> None:
        for _ in range(self._shuffles):
            self._streams(eased=False)

    def eased_streams(self) -> None:
        for _ in range(self._shuffles):
            self._streams(eased=True)

    def noisy_streams(self) -> None:
        for label in self._labels * self._shuffles:
            recorded = episode(self._clips[label], STEADY_S, self._rng)
            clips = (TRACKERS[NOISY](rows[:, :ROW], self._rng) for rows in recorded)
            self._note(NOISY_STEADY, label, sense(new_subject(self._model), clips)[-1])

    def teaching(self) -> None:
        """Tests nothing unless the subject has enough of every class."""
        pieces = [
            [rows for one in self._recordings if one.label == n for rows in cut(one, with_faces=True)]
            for n in self._labels
        ]
        seconds = [sum(seconds_so_far(rows)[-1] for rows in own) for own in pieces]
        if len(pieces) < len(self._classes) or min(seconds) < TAUGHT_S + LEAST_UNTAUGHT_S:
            return
        for _ in range(min(self._shuffles, MOST_LESSONS)):
            subject, untaught = new_subject(self._model), []
            for name, own in zip(self._classes, (shuffled(own, self._rng) for own in pieces), strict=True):
                count = np.searchsorted(np.cumsum([seconds_so_far(rows)[-1] for rows in own]), TAUGHT_S) + 1
                subject.restart()
                sense(subject, episode(own[:count], TAUGHT_S, self._rng))
                with suppress(MessageError):  # they never stayed in one place
                    subject.teach(name, MAX_TEACH_S)
                untaught.append(own[count:])
            for label, own in list(enumerate(untaught)) * TESTS_PER_LESSON:
                subject.restart()
                last = sense(subject, episode(own, EPISODE_S, self._rng))[-1]
                self._note(TAUGHT, label, last)
                self._note(UNTAUGHT, label, replace(last, probabilities=last.untaught or last.probabilities))

    def _streams(self, eased: bool) -> None:
        cold, steady, change = stream_tests(eased)

        def stream(labels: list[int], seconds: float) -> list[Emotion]:
            clips = [rows for label in labels for rows in episode(self._clips[label], seconds, self._rng)]
            return sense(new_subject(self._model), clips, eased)

        for label in self._labels:
            for _ in range(COLD_STARTS):
                self._note(cold, label, stream([label], COLD_S)[-1])
            emotions = stream([label], STEADY_S)
            self._note(steady, label, emotions[-1])
            if not eased:
                self._follow(label, emotions)
        if len(self._labels) > 1:
            order = self._rng.permutation(self._labels).tolist()
            emotions = stream([order[-1], *order], EPISODE_S)
            for n, label in enumerate(order, 2):
                self._note(change, label, _at(emotions, n * EPISODE_S))

    def _follow(self, label: int, emotions: list[Emotion]) -> None:
        """Notes how the answer and the label develop in a steady stream."""
        for seconds in sorted(set(SECONDS) - {COLD_S, STEADY_S}):
            self._note(after(seconds), label, _at(emotions, seconds))
        right = (one.evidence_s for one in emotions if one.label == self._classes[label])
        self.result.first_right_label_s.append(next(right, np.inf))
        self.result.first_label_s.append(next((one.evidence_s for one in emotions if one.label), np.inf))
        self.result.label_changes += sum(a.label != b.label for a, b in pairwise(emotions))
        self.result.steady_s += emotions[-1].evidence_s

    def _note(self, test: str, truth: int, emotion: Emotion) -> None:
        chances = list(emotion.probabilities.values())
        self.result.readings.append(Answer(test, self._subject, truth, chances, emotion.label is not None))


TESTS = {
    "clips": Trial.clips,
    "whole": Trial.whole_streams,
    "streams": Trial.streams,
    "eased": Trial.eased_streams,
    "noisy": Trial.noisy_streams,
    "teaching": Trial.teaching,
}


def run_test(job: tuple[str, EmotionModel, list[Recording]], shuffles: int, seed: int) -> TrialResult:
    test, model, recordings = job
    trial = Trial(model, recordings, shuffles, seed)
    TESTS[test](trial)
    return trial.result


def _at(emotions: list[Emotion], seconds: float) -> Emotion:
    return next((one for one in reversed(emotions) if one.evidence_s <= seconds + 0.05), emotions[0])
