"""Evaluates one of the paper's methods, with each subject left out of every fitted part and all tuning."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import cast

import numpy as np

from agent.errors import UserError
from agent.sensing.arrays import Floats
from agent.sensing.salient.profile import MOST_SALIENT
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.evaluation.figures import Figures, accuracy
from agent.training.emotion.evaluation.protocol import CLIP, Answer
from agent.training.emotion.fitting.patterns import PATTERNS, fit_channel
from agent.training.emotion.paper import aca, methods, perplexity
from agent.training.emotion.paper.takes import PaperRecording, Segments, describe, frame_labels, segment_labels
from agent.training.emotion.paper.tuning import Tuned, tune
from agent.training.emotion.workers import HERE, Workers
from agent.training.progress import progress


@dataclass(frozen=True)
class PaperOptions:
    """The command's options, by their names."""

    method: str = "profile"
    channel: str = "hands"
    features: str = "bones"
    kernel: str = "squared"
    segmentation: str = "hmm"
    salient: Sequence[int] = (MOST_SALIENT,)
    patterns: Sequence[int] = ()  # none: each channel's usual number
    seed: int = 0

    @property
    def channels(self) -> list[str]:
        return list(PATTERNS) if self.channel == "both" else [self.channel]

    @property
    def sizes(self) -> list[dict[str, int]]:
        """Each choice of M, by channel."""
        return [{name: count or PATTERNS[name] for name in self.channels} for count in self.patterns or [0]]


@dataclass
class FoldResult:
    subject: str
    truths: list[int]
    variants: dict[str, Tuned] = field(default_factory=dict)
    surprises: dict[tuple[str, str, int], tuple[float, int]] = field(default_factory=dict)  # by channel, unit and M

    @property
    def chosen(self) -> str:
        return max(self.variants, key=lambda name: self.variants[name].inner)

    def readings(self, variant: str, classes: int) -> list[Answer]:
        votes = np.eye(classes)[self.variants[variant].predictions].tolist()
        return [Answer(variant, self.subject, *pair, False) for pair in zip(self.truths, votes, strict=True)]


def prepare(
    corpus: Corpus,
    settings: PaperOptions,
    fps: float | None = None,
    mapping: Path | None = None,
    up: str | None = None,
    workers: Workers = HERE,
) -> Corpus:
    """Computes what depends on one recording alone, and so is the same in every fold: its features, and ACA."""
    euler = settings.features == "euler"
    takes = [describe(recording, euler, fps, mapping, up) for recording in progress(corpus.recordings, "Features")]
    if settings.segmentation == "aca":
        work = list(product(takes, (pair for size in settings.sizes for pair in size.items())))
        done = workers.map("Aligning", _align, [(take.runs[channel], count) for take, (channel, count) in work])
        for (take, key), segments in zip(work, done, strict=True):
            take.aligned[key] = segments
    return replace(corpus, recordings=[*takes])


def _align(job: tuple[list[Floats], int]) -> Segments:
    return aca.segment(*job)


def paper_fold(train: Corpus, test: Corpus, settings: PaperOptions) -> FoldResult:
    """Tunes and tests one fold of a prepared corpus."""
    labels = np.array([recording.label for recording in train.recordings])
    if len(set(labels)) < 2:
        raise UserError("training needs two labels or more")
    subjects = [recording.subject for recording in train.recordings]
    takes = cast(list[PaperRecording], train.recordings + test.recordings)
    fold = FoldResult(test.subjects[0], [recording.label for recording in test.recordings])
    for size in settings.sizes:
        channels = [_variants(takes, len(labels), *pair, settings, fold) for pair in size.items()]
        prefix = f"M = {max(size.values())}, " if len(settings.sizes) > 1 else ""
        for variant in zip(*channels, strict=True):
            names, terms = zip(*variant, strict=True)
            fold.variants[prefix + names[0]] = tune(np.mean(terms, 0), labels, subjects)
    return fold


def _variants(
    takes: list[PaperRecording], known: int, channel: str, count: int, settings: PaperOptions, fold: FoldResult
) -> methods.Variants:
    if settings.method == "low-level":
        return methods.low_level([take.runs[channel] for take in takes], known)
    runs = [run for take in takes[:known] for run in take.runs[channel]]
    if settings.segmentation == "aca":
        fitted = fit_channel(runs, 1, settings.seed)  # for its background alone
        segmented = [take.aligned[channel, count] for take in takes]
    else:
        fitted = fit_channel(runs, count, settings.seed)
        segmented = [take.segments(channel, fitted.patterns) for take in takes]
    if settings.segmentation == "hmm" and len(settings.sizes) > 1:
        for unit, labelled in (("frames", frame_labels), ("segments", segment_labels)):
            sequences = list(map(labelled, segmented))
            fold.surprises[channel, unit, count] = perplexity.surprise(sequences[:known], sequences[known:], count)
    if settings.method == "profile":
        return methods.profile(segmented, known, fitted.background, settings.salient, settings.kernel == "eq9")
    return (methods.markov if settings.method == "markov" else methods.graph)(segmented, known)


def summarise_paper(folds: Sequence[FoldResult], classes: Sequence[str]) -> Figures:
    """The test's figure is of the variant that each fold chose on its training subjects."""

    def pooled(name: str | None) -> Figures:
        readings = [reading for fold in folds for reading in fold.readings(name or fold.chosen, len(classes))]
        return accuracy(readings, len(classes))

    figures: Figures = {"classes": list(classes), "tests": {CLIP: pooled(None)}}
    figures["tuned"] = {
        fold.subject: {"variant": fold.chosen, "c": tuned.margin, "sigmas": tuned.sigmas}
        for fold in folds
        for tuned in [fold.variants[fold.chosen]]
    }
    if len(folds[0].variants) > 1:
        figures["variants"] = {name: pooled(name) for name in folds[0].variants}
    for channel, unit, count in folds[0].surprises:
        curves = figures.setdefault("perplexity", {}).setdefault(channel, {})
        surprises = [fold.surprises[channel, unit, count] for fold in folds]
        curves.setdefault(unit, {})[count] = perplexity.normalised(surprises, count)
        curves["bend"] = perplexity.bend(curves["frames"]) if len(curves["frames"]) > 2 else None
    return figures
