"""Fits an emotion model to people's examples."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from agent.arrays import Array
from agent.errors import UserError
from agent.sensing.arrays import Floats, Indices
from agent.sensing.manifest import EmotionManifest, place_of_neutral
from agent.sensing.model import THRESHOLDS, EmotionModel
from agent.sensing.salient.channels import CHANNEL_FEATURES
from agent.sensing.stored import flatten
from agent.sensing.window.discriminant import Discriminant
from agent.sensing.window.features import FEATURES, columns, noise
from agent.sensing.window.scorer import WindowModel, limit_gates
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.examples.augment import JITTERS_M
from agent.training.emotion.examples.people import (
    STILL,
    TRAINED_CHANNELS,
    VIEWS,
    PersonExamples,
    describe,
    describe_people,
)
from agent.training.emotion.fitting.calibration import HALF_S, GainFit, calibrate
from agent.training.emotion.fitting.discriminant import class_scores, fit_discriminant
from agent.training.emotion.fitting.gates import fit_gates
from agent.training.emotion.fitting.salient import fit_channels, fit_profile
from agent.training.emotion.fitting.table import Labels, Mask, WindowTable, fit_scaler, standardise
from agent.training.emotion.fitting.thresholds import choose_thresholds
from agent.training.emotion.workers import HERE, Workers
from agent.training.progress import progress

MEMORY_S = 28.0
VARIED_WEIGHT = 0.6  # of a window of someone else on another rig, which is less true than the recording
GESTURING_SHARE = 0.8  # an emotion whose pieces hold a gesture this often is not shown for someone who is still
LEAST_MANNER = 1e-3, 1e-3  # the usual extent and tempo of a corpus in which no hand is tracked
PROFILE, VARIED = "profile", "varied"
PARTS = (*FEATURES, PROFILE, VARIED)  # that can be left out, to see what each is worth


class ConditionFit(NamedTuple):
    """The discriminant's parameters for one view and level of noise."""

    noise: float
    scaler: Floats
    weights: Floats
    calibration: GainFit
    thresholds: Array


def train(corpus: Corpus, seed: int = 0, workers: Workers = HERE) -> EmotionModel:
    return fit(corpus, describe_people(corpus, seed, workers), seed)


def fit(corpus: Corpus, described: Sequence[PersonExamples], seed: int, without: Sequence[str] = ()) -> EmotionModel:
    """Learns from the corpus's subjects alone, whoever else has been described."""
    if set(without) >= set(FEATURES):
        raise UserError("a model needs at least one feature: leave out fewer")
    if len(corpus.classes) < 2:
        raise UserError("training needs two labels or more")
    people, rng = _people_of(corpus, described, seed), np.random.default_rng(seed)
    _check_enough(corpus, people)
    manifest = _manifest(corpus, people, without)
    pieces, by_subject = Labels.of_pieces(people)
    pieces, kind_classes = _competing(pieces, manifest.neutral, _calm_talk(people, pieces, manifest.neutral))
    manifest.calm_competes = manifest.neutral is not None and bool(kind_classes.max() + 1 == len(corpus.classes))
    # A model of several corpora is meant for rigs that it has not seen, and simulated trackers overrate it there.
    joins_corpora = len(set(pieces.corpora.tolist())) > 1

    views: list[list[ConditionFit]] = [[] for _ in range(VIEWS)]
    for view, level in progress(list(product(range(VIEWS), range(len(JITTERS_M)))), "Discriminants"):
        table = WindowTable.gather(people, pieces, view, level)
        if set(table.labels.classes.tolist()) == set(pieces.classes.tolist()):
            is_strict = joins_corpora and (view, level) != (0, 0)
            views[view].append(_fit_condition(table, kind_classes, manifest, without, is_strict, rng))
        elif views[view]:  # so much noise left nothing of some class
            views[view].append(views[view][-1])
    views = [conditions for conditions in views if len(conditions) == len(JITTERS_M)]  # a corpus may have no heads
    calibration = views[0][0].calibration
    window = _join(views, manifest, kind_classes)
    hands, head = channels = fit_channels(people, pieces, seed)
    profile, profile_accuracy = None, None
    if PROFILE not in without:
        profile, profile_accuracy = fit_profile(people, pieces, channels, calibration.spread, rng)

    manifest.settings = {"seed": seed, "jitters_m": JITTERS_M}
    manifest.scores = {
        "calibration_folds": "subjects" if by_subject else "parts of each class: too few subjects",
        "calibration_balanced_accuracy": round(calibration.balanced_accuracy, 3),
        "calibration_log_loss": round(calibration.log_loss, 3),
        "profile_balanced_accuracy": profile_accuracy and round(profile_accuracy, 3),
    }
    thresholds = np.array([[one.thresholds for one in conditions] for conditions in views], np.float32)
    parts = {"hands": hands, "head": head, "window": window, "profile": profile, THRESHOLDS: thresholds}
    arrays = {name: array for key, part in parts.items() for name, array in flatten(key, part).items()}
    return EmotionModel(manifest, arrays)


def _people_of(corpus: Corpus, described: Sequence[PersonExamples], seed: int) -> list[PersonExamples]:
    """Someone who was described with more recordings than the corpus has of them is described again."""
    known, people = {person.name: person for person in described}, []
    for name in corpus.subjects:
        own = corpus.split(name)[1].recordings
        is_whole = known[name].recordings == len(own)
        people.append(known[name] if is_whole else describe(own, place_of_neutral(corpus.classes), seed))
    return people


def _manifest(corpus: Corpus, people: Sequence[PersonExamples], without: Sequence[str]) -> EmotionManifest:
    manners = [LEAST_MANNER, *(manner for person in people for manner in person.manners)]
    extent, tempo = np.nanmedian(manners, 0).tolist()
    return EmotionManifest(
        classes=corpus.classes,
        coordinates=corpus.coordinates,
        usual_extent=extent,
        usual_tempo=tempo,
        scorer="discriminant",
        memory_s=MEMORY_S,
        half_s=HALF_S,
        gesturing=_gesturing(corpus, people),
        features={name: feature.settings for name, feature in FEATURES.items() if name not in without},
        channels={TRAINED_CHANNELS: CHANNEL_FEATURES[TRAINED_CHANNELS].settings},
        data={
            "recordings": len(corpus.recordings),
            "subjects": len(corpus.subjects),
            "seconds": round(sum(recording.seconds for recording in corpus.recordings)),
        },
    )


def _check_enough(corpus: Corpus, people: Sequence[PersonExamples]) -> None:
    pieces = [person.pieces[n] for person in people for n in set(person.samples[0, 0].pieces.tolist())]
    usable = [piece.label for piece in pieces if piece.kind != STILL]
    for label, name in enumerate(corpus.classes):
        if usable.count(label) < 2:
            raise UserError(
                f"too little motion is labelled {name}: give two clips, or ten seconds, or more, in which the person "
                "stays in one place"
            )


def _gesturing(corpus: Corpus, people: Sequence[PersonExamples]) -> list[str]:
    labels, has_gesture = np.transpose([entry for person in people for entry in person.gestures])
    shares = np.bincount(labels, has_gesture) / np.bincount(labels)
    neutral = place_of_neutral(corpus.classes)
    return [name for label, name in enumerate(corpus.classes) if label != neutral and shares[label] >= GESTURING_SHARE]


def _calm_talk(people: Sequence[PersonExamples], pieces: Labels, neutral: int | None) -> Mask:
    """Finds the neutral pieces of the corpora in which most people also show emotion.

    They differ from the emotional pieces in nothing but emotion. Other neutral motion also differs in rig and task.
    """
    is_moving = np.array([one.kind != STILL for person in people for one in person.pieces])
    calm: Mask = (pieces.classes == neutral) & is_moving
    for corpus in np.unique(pieces.corpora):
        own = pieces.corpora == corpus
        emotional_people = set(pieces.subjects[own & (pieces.classes != neutral)])
        if 2 * len(emotional_people) <= len(set(pieces.subjects[own])):
            calm &= ~own
    usable = np.concatenate([np.isin(range(len(one.pieces)), one.samples[0, 0].pieces) for one in people])
    return calm if len(set(pieces.folds[calm & usable])) > 1 else np.zeros_like(calm)


def _competing(pieces: Labels, neutral: int | None, calm: Mask) -> tuple[Labels, Indices]:
    """Numbers the classes and kinds as the discriminant does, and gives each kind's class too.

    The emotions come first, and calm talk last. Other neutral pieces get -1.
    """
    competes = (pieces.classes != neutral) | calm
    classes, kinds = np.full((2, len(competes)), -1)
    calm_last = np.where(calm, pieces.classes.max() + 1, pieces.classes)
    classes[competes] = np.unique(calm_last[competes], return_inverse=True)[1]
    _, firsts, kinds[competes] = np.unique(pieces.kinds[competes], return_index=True, return_inverse=True)
    return replace(pieces, classes=classes, kinds=kinds), classes[competes][firsts]


def _fit_condition(
    table: WindowTable,
    kind_classes: Indices,
    manifest: EmotionManifest,
    without: Sequence[str],
    is_strict: bool,
    rng: Generator,
) -> ConditionFit:
    features, labels = table.features[:, columns(manifest.features)], table.labels
    scaler = fit_scaler(features)
    x = standardise(features, scaler)
    trust = np.where(table.varied, 0 if VARIED in without else VARIED_WEIGHT, 1)
    weights = _fit_weights(x, labels, trust, kind_classes, manifest)

    kinds, classes = len(kind_classes), kind_classes.max() + 1
    votes = np.empty((len(x), classes + weights.shape[1] - kinds))  # of models that never saw the window's fold
    for fold in np.unique(labels.folds):
        own = labels.folds == fold
        others = weights if own.all() else _fit_weights(x[~own], labels[~own], trust[~own], kind_classes, manifest)
        votes[own, :classes] = class_scores(x[own], others[:, :kinds], kind_classes)
        votes[own, classes:] = x[own] @ others[:-1, kinds:] + others[-1, kinds:]
    recorded = (labels.classes >= 0) & ~table.varied
    calibration = calibrate(votes[recorded, :classes], labels[recorded].balanced(), rng)
    votes[:, :classes] *= calibration.gain
    limit_gates(votes[:, classes:], table.features)
    tested = ~table.varied | is_strict
    thresholds = choose_thresholds(votes[tested], labels[tested], manifest, is_strict, rng)
    level = float(np.median([noise(window) for window in table.features[:: len(x) // 300 + 1]]))
    return ConditionFit(level, scaler, weights, calibration, thresholds)


def _fit_weights(x: Floats, labels: Labels, trust: Array, kind_classes: Indices, manifest: EmotionManifest) -> Floats:
    """Fits the (F + 1, G + E) weights of the kinds and of the gates. A window counts by its `trust` for the kinds."""
    rows = (labels.classes >= 0) & (trust > 0)
    trusted = replace(labels, weights=labels.weights * trust)[rows]
    weights = fit_discriminant(x[rows], trusted.balanced(), kind_classes)
    if manifest.neutral is None:
        return weights
    places = [place for n, place in enumerate(manifest.classes.values()) if n != manifest.neutral]
    is_emotion = kind_classes < len(places)
    scores = class_scores(x, weights[:, is_emotion], kind_classes[is_emotion])
    neutral = ~np.isin(labels.classes, range(len(places)))
    return np.hstack([weights, fit_gates(x, columns(manifest.features), labels, neutral, scores, places)])


def _join(views: list[list[ConditionFit]], manifest: EmotionManifest, kind_classes: Indices) -> WindowModel:
    conditions = [one for view in views for one in view]

    def stacked(values: list[Floats] | list[float]) -> Floats:
        return np.array(values, np.float32).reshape(len(views), len(JITTERS_M), *np.shape(values[0]))

    levels = np.maximum.accumulate(stacked([one.noise for one in conditions]), 1)
    discriminant = Discriminant(
        list(manifest.features),
        np.add(levels, np.arange(len(JITTERS_M)) / 100, dtype=np.float32),  # so that they rise strictly
        stacked([one.scaler for one in conditions])[:, None],
        stacked([one.weights for one in conditions])[:, None],
        kind_classes,
    )
    gains = stacked([one.calibration.gain for one in conditions])
    return WindowModel(discriminant, gains, manifest.neutral, discriminant.weights.shape[-1] - len(kind_classes))
