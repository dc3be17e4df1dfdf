"""Computes the figures from the results of the tests."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.sensing.manifest import NEUTRAL, place_of_neutral
from agent.training.emotion.evaluation.protocol import CLIP, Answer, Tally, TrialResult, stream_tests

Figures = dict[str, Any]

BINS = 10
RESAMPLES = 2000


def accuracy(readings: Sequence[Answer], classes: int) -> Figures:
    """Gives the pooled balanced accuracy in %, with a 95% interval from resampling subjects and their readings."""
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


def trust(tests: Sequence[Sequence[Answer]], classes: Sequence[str]) -> Figures:
    """Gives the calibration, and how often a label is shown and right. Each test weighs the same."""
    readings = [reading for test in tests for reading in test]
    weights = np.concatenate([np.full(len(test), 1 / len(test) / len(tests)) for test in tests])
    chances = np.array([reading.probabilities for reading in readings])
    truths = np.array([reading.truth for reading in readings])
    sure, right = chances.max(1), chances.argmax(1) == truths
    shown = np.array([reading.shown for reading in readings])
    bins = np.minimum((sure * BINS).astype(int), BINS - 1)
    mass, claimed, found = (np.bincount(bins, weights * values) for values in (1, sure, right))
    used = mass > 0
    counts = np.zeros((len(classes), len(classes) + 1))
    labels = np.where(shown, chances.argmax(1), len(classes))
    np.add.at(counts, (truths, labels), weights)
    return {
        "expected_calibration_error": round(float(abs(claimed - found).sum()), 3),
        "label_shown": round(100 * float(weights @ shown), 1),
        "label_right": round(100 * float(np.average(right[shown], weights=weights[shown])), 1) if shown.any() else None,
        "reliability": np.c_[claimed[used] / mass[used], found[used] / mass[used], mass[used]].round(3).tolist(),
    } | label_figures(counts, classes)


def label_figures(counts: Array, classes: Sequence[str]) -> Figures:
    """Gives what the labels promise, in %, from how often each of C true classes got each label, or (last) none."""

    def percent(part: float, whole: float) -> float | None:
        return round(100 * float(part / whole), 1) if whole else None

    is_emotion = np.arange(len(classes)) != place_of_neutral(classes)
    labels, right = counts[:, :-1], np.diagonal(counts)
    return {
        "emotion_right": percent(right[is_emotion].sum(), labels[:, is_emotion].sum()),
        "right_emotion_shown": percent(right[is_emotion].sum(), counts[is_emotion].sum()),
        "emotion_on_neutral": percent(labels[~is_emotion][:, is_emotion].sum(), counts[~is_emotion].sum()),
        "neutral_right": percent(right[~is_emotion].sum(), labels[:, ~is_emotion].sum()),
    }


def by_corpus(tallies: Sequence[Tally], classes: Sequence[str]) -> Figures:
    """Gives the `label_figures` of each corpus's whole streams."""
    counts = {tally.corpus: np.zeros((len(classes), len(classes) + 1)) for tally in tallies}
    for tally in tallies:
        counts[tally.corpus][tally.truth] += [*tally.labels, sum(tally.likeliest) - sum(tally.labels)]
    return {corpus: label_figures(counts[corpus], classes) for corpus in sorted(counts)}


def whole_streams(tallies: Sequence[Tally], classes: Sequence[str]) -> list[Figures]:
    """Gives a row for each corpus and true class, in % of all readings."""
    rows = []
    for corpus, truth in sorted({(tally.corpus, tally.truth) for tally in tallies}):
        own = [(tally.likeliest, tally.labels) for tally in tallies if (tally.corpus, tally.truth) == (corpus, truth)]
        likeliest, labels = counts = np.sum(own, 0)
        likeliest_shares, label_shares = (100 * counts / likeliest.sum()).round(1).tolist()
        emotional = sum(count for name, count in zip(classes, labels, strict=True) if name.casefold() != NEUTRAL)
        rows.append(
            {
                "corpus": corpus,
                "truth": classes[truth],
                "readings": int(likeliest.sum()),
                "likeliest_is_right": likeliest_shares[truth],
                "labels": dict(zip(classes, label_shares, strict=True)),
                "emotion_label": round(float(100 * emotional / likeliest.sum()), 1),
            }
        )
    return rows


def summarise(results: Sequence[TrialResult], classes: Sequence[str]) -> Figures:
    tests: dict[str, list[Answer]] = {}
    for reading in (reading for result in results for reading in result.readings):
        tests.setdefault(reading.test, []).append(reading)
    groups = {CLIP: [CLIP], "streams": stream_tests(eased=False), "streams, joins eased": stream_tests(eased=True)}
    figures: Figures = {
        "classes": list(classes),
        "tests": {name: accuracy(readings, len(classes)) for name, readings in tests.items()},
        "trust": {
            group: trust(present, classes)
            for group, names in groups.items()
            if (present := [tests[name] for name in names if name in tests])
        },
    }
    if tallies := [tally for result in results for tally in result.tallies]:
        figures["whole_streams"] = whole_streams(tallies, classes)
        figures["corpora"] = by_corpus(tallies, classes)
    if firsts := [seconds for result in results for seconds in result.first_label_s]:
        found = [seconds for seconds in firsts if seconds < np.inf]
        rights = [seconds for result in results for seconds in result.first_right_label_s if seconds < np.inf]
        minutes = sum(result.steady_s for result in results) / 60
        figures["label"] = {
            "streams_with_a_label": round(100 * len(found) / len(firsts), 1),
            "first_after_s": round(float(np.median(found)), 1) if found else None,
            "streams_with_a_right_label": round(100 * len(rights) / len(firsts), 1),
            "first_right_after_s": round(float(np.median(rights)), 1) if rights else None,
            "changes_per_minute": round(sum(result.label_changes for result in results) / minutes, 2),
        }
    return figures
