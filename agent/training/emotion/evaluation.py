"""Leave one subject out, and the figures that come of it."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import joblib
import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.fit import fit
from agent.training.emotion.protocol import CLIP, Outcome, Reading, run_tests, stream_tests
from agent.training.progress import hidden, progress

Result = TypeVar("Result")
Figures = dict[str, Any]

BINS = 10
RESAMPLES = 2000


def each_left_out(corpus: Corpus, fold: Callable[..., Result], *arguments: object) -> list[Result]:
    """`fold(training corpus, test corpus, *arguments)` for each subject, on joblib's current backend."""
    if len(corpus.subjects) < 2:
        raise UserError("leaving a subject out needs two subjects or more: check the `subject` column")
    jobs = (joblib.delayed(_run_fold)(fold, corpus, subject, arguments) for subject in corpus.subjects)
    return list(progress(joblib.Parallel(return_as="generator")(jobs), "Subjects left out", len(corpus.subjects)))


def _run_fold(fold: Callable[..., Result], corpus: Corpus, subject: str, arguments: tuple[object, ...]) -> Result:
    try:
        with hidden():
            return fold(*corpus.split(subject), *arguments)
    except UserError as error:
        raise UserError(f"with {subject} left out, {error}") from None


def default_fold(train: Corpus, test: Corpus, shuffles: int, seed: int) -> Outcome:
    return run_tests(fit(train, seed), test, shuffles, seed)


def accuracy(readings: Sequence[Reading], classes: int) -> Figures:
    """Balanced accuracy in %, pooled, with a 95% interval from resampling the subjects, then each one's readings."""
    subjects = sorted({reading.subject for reading in readings})
    counts = np.zeros((len(subjects), classes, classes), np.int64)
    for reading in readings:
        counts[subjects.index(reading.subject), reading.truth, np.argmax(reading.probabilities)] += 1
    rng = np.random.default_rng(0)
    totals = counts.sum(2)
    shares = counts / np.maximum(totals, 1)[..., None]
    draws = rng.integers(len(subjects), size=(RESAMPLES, len(subjects)))
    resampled = np.array([rng.multinomial(totals[draw], shares[draw]).sum(0) for draw in draws])
    return {
        "balanced_accuracy": _balanced(counts.sum(0)).item(),
        "interval": np.quantile(_balanced(resampled), [0.025, 0.975]).round(1).tolist(),
        "readings": len(readings),
        "per_subject": dict(zip(subjects, _balanced(counts).tolist(), strict=True)),
        "confusion": counts.sum(0).tolist(),
    }


def _balanced(confusion: Any) -> Array:
    totals = confusion.sum(-1)
    recalls = np.diagonal(confusion, axis1=-2, axis2=-1) / np.maximum(totals, 1)
    percent: Array = (100 * recalls.sum(-1) / (totals > 0).sum(-1)).round(1)
    return percent


def trust(tests: Sequence[Sequence[Reading]]) -> Figures:
    """Calibration, and how often a label is shown and right. Each test weighs the same."""
    readings = [reading for test in tests for reading in test]
    weights = np.concatenate([np.full(len(test), 1 / len(test) / len(tests)) for test in tests])
    chances = np.array([reading.probabilities for reading in readings])
    sure, right = chances.max(1), chances.argmax(1) == [reading.truth for reading in readings]
    shown = np.array([reading.shown for reading in readings])
    bins = np.minimum((sure * BINS).astype(int), BINS - 1)
    mass, claimed, found = (np.bincount(bins, weights * values) for values in (1, sure, right))
    used = mass > 0
    return {
        "expected_calibration_error": round(float(abs(claimed - found).sum()), 3),
        "label_shown": round(100 * float(weights @ shown), 1),
        "label_right": round(100 * float(np.average(right[shown], weights=weights[shown])), 1) if shown.any() else None,
        "reliability": np.c_[claimed[used] / mass[used], found[used] / mass[used], mass[used]].round(3).tolist(),
    }


def summarise(outcomes: Sequence[Outcome], classes: Sequence[str]) -> Figures:
    tests: dict[str, list[Reading]] = {}
    for reading in (reading for outcome in outcomes for reading in outcome.readings):
        tests.setdefault(reading.test, []).append(reading)
    groups = {CLIP: [CLIP], "streams": stream_tests(eased=False), "streams, joins eased": stream_tests(eased=True)}
    figures: Figures = {
        "classes": list(classes),
        "tests": {name: accuracy(readings, len(classes)) for name, readings in tests.items()},
        "trust": {
            group: trust(present)
            for group, names in groups.items()
            if (present := [tests[name] for name in names if name in tests])
        },
    }
    if firsts := [seconds for outcome in outcomes for seconds in outcome.first_label_s]:
        found = [seconds for seconds in firsts if seconds < np.inf]
        minutes = sum(outcome.steady_s for outcome in outcomes) / 60
        figures["label"] = {
            "streams_with_a_label": round(100 * len(found) / len(firsts), 1),
            "first_after_s": round(float(np.median(found)), 1) if found else None,
            "changes_per_minute": round(sum(outcome.label_changes for outcome in outcomes) / minutes, 2),
        }
    return figures
