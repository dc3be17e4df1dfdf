"""Each person's training examples. They need no model and no other person, so all folds can share them."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from agent.arrays import Array
from agent.motion.skeleton import TIME
from agent.sensing.arrays import Floats, Indices
from agent.sensing.front.activity import GESTURING
from agent.sensing.front.stretches import Front
from agent.sensing.manifest import place_of_neutral
from agent.sensing.window.features import SIZE, Window
from agent.sensing.window.ticks import ACTIVITY, FilterBank
from agent.training.emotion.corpus import Corpus, Recording
from agent.training.emotion.examples.augment import JITTERS_M, by_someone_else, mirrored, stilled, tracked
from agent.training.emotion.examples.pieces import JOIN_GAP_S, Run, cut, unbroken
from agent.training.emotion.examples.trackers import BELOW_SHOULDERS, without
from agent.training.emotion.workers import HERE, Workers

TRAINED_CHANNELS = "movement"
VIEWS = 2  # the whole body, and head and shoulders
SEGMENTED_LEVELS = (0, 1, 2)  # of JITTERS_M, at which the salient profile is trained
SHORTEST_TICKS = 5  # of a window that starts with its piece
SETTLED_TICKS = 20  # of one that starts after whole-body movement
ENOUGH_PIECES, MOST_REPEATS = 40, 3  # a person with fewer pieces is varied several times over
SAME_BODY_PIECES = 4
STILL, STILLED_EVERY = "held still", 12


class Piece(NamedTuple):
    label: int
    kind: str
    corpus: str


class Sample(NamedTuple):
    """N windows, each at the end of a piece, in one view and at one level of noise."""

    features: NDArray[np.float16]  # (N, SIZE)
    pieces: Indices  # (N,) places in `PersonExamples.pieces`
    varied: NDArray[np.bool_]  # (N,) whether the body and the rig were changed, or only the tracker


@dataclass
class PersonExamples:
    name: str
    recordings: int
    pieces: list[Piece]
    samples: dict[tuple[int, int], Sample]  # by view and level
    runs: list[list[list[Run]]]  # for each of SEGMENTED_LEVELS and each piece, if the person shows any emotion
    manners: Array  # (P, 2) each piece's extent and tempo
    gestures: list[tuple[int, bool]]  # each of those pieces' label, and whether it holds a gesture


def describe_people(corpus: Corpus, seed: int, workers: Workers = HERE) -> list[PersonExamples]:
    each = [corpus.split(name)[1].recordings for name in corpus.subjects]
    return workers.map("Simulating trackers", describe, each, place_of_neutral(corpus.classes), seed)


def describe(recordings: Sequence[Recording], neutral: int | None, seed: int) -> PersonExamples:
    name = recordings[0].subject
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    cuts = [(Piece(one.label, one.kind, one.corpus), rows) for one in recordings for rows in cut(one)]
    if neutral is not None:  # whoever holds a pose shows no emotion, whatever the pose and the corpus
        cuts += [(Piece(neutral, STILL, piece.corpus), stilled(rows, rng)) for piece, rows in cuts[::STILLED_EVERY]]
    pieces, motions = [piece for piece, _ in cuts], [rows for _, rows in cuts]
    samples = {}
    for level in range(len(JITTERS_M)):
        found = list(_windows(pieces, motions, level, rng))
        for view in range(VIEWS):
            own = [entry[1:] for entry in found if entry[0] == view]
            features, places, varied = zip(*own, strict=True) if own else ((), (), ())
            samples[view, level] = Sample(
                np.array(features, np.float16).reshape(-1, SIZE), np.array(places, np.int64), np.array(varied, np.bool_)
            )
    shows_emotion = any(piece.label != neutral for piece in pieces)
    runs = [
        [_runs(rows, level, rng) if shows_emotion and piece.kind != STILL else [] for piece, rows in cuts]
        for level in SEGMENTED_LEVELS
    ]
    recorded = [(piece.label, _Stream().push(rows)) for piece, rows in cuts if piece.kind != STILL]
    manners = np.array([stream.manner() for _, stream in recorded])
    gestures = [(label, stream.has_gesture) for label, stream in recorded]
    return PersonExamples(name, len(recordings), pieces, samples, runs, manners, gestures)


def _runs(rows: Array, level: int, rng: Generator) -> list[Run]:
    rows = mirrored(rows) if rng.random() < 0.5 else rows
    rows = by_someone_else(rows, rng) if rng.random() < 0.5 else rows
    return unbroken(tracked(rows, rng, level), TRAINED_CHANNELS, skips_moving=True)


def _windows(
    pieces: list[Piece], motions: list[Array], level: int, rng: Generator
) -> Iterator[tuple[int, Floats, int, bool]]:
    """Senses each piece four times: as it is and varied, and each of those alone and among more of its kind.

    Windows that end where a piece ends teach more than windows at random places, even for a sliding window.
    """
    repeats = min(MOST_REPEATS, max(1, round(ENOUGH_PIECES / len(pieces))))
    for _, kind, varied, running in product(range(repeats), dict.fromkeys(pieces), (False, True), (False, True)):
        order = rng.permutation([n for n, piece in enumerate(pieces) if piece == kind]).tolist()
        for place, n in enumerate(order):
            if not (running and place):
                streams = [_Stream() for _ in range(VIEWS)]
            if not running or place % SAME_BODY_PIECES == 0:
                body, tracker = rng.integers(2**32, size=2)
            rows = mirrored(motions[n]) if varied != running else motions[n]
            rows = by_someone_else(rows, np.random.default_rng(body)) if varied else rows
            rows = tracked(rows, np.random.default_rng(tracker), level)
            for view, stream in enumerate(streams):
                if stream.push(without(rows, BELOW_SHOULDERS) if view else rows).is_usable:
                    yield view, stream.features, n, varied


class _Stream:
    """Runs pieces, one after another, through the live stages that need no model."""

    def __init__(self) -> None:
        self._front, self._bank, self._window = Front(), FilterBank(), Window()
        self._start_s = 0.0
        self.features = np.empty(0, np.float32)
        self.is_usable = self.has_gesture = False
        self.manner = self._window.manner

    def push(self, rows: Array) -> "_Stream":
        rows = rows.copy()
        rows[:, TIME] += self._start_s - rows[0, TIME]
        self._start_s = rows[-1, TIME] + JOIN_GAP_S
        ticks = [self._bank.push(one.signals, one.activities)[0] for one in self._front.push(rows)]
        count = sum(map(len, ticks))
        self.is_usable = False
        if count:
            whole = np.concatenate(ticks)
            self.features, age = self._window.last(whole)
            self.has_gesture = bool((whole[:, ACTIVITY] == GESTURING).any())
            self.is_usable = age >= max(SHORTEST_TICKS, min(count, SETTLED_TICKS))
        return self
