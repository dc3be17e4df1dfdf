"""From people's examples to an emotion model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from agent.errors import UserError
from agent.sensing.arrays import Floats, Indices
from agent.sensing.manifest import Manifest, place_of_neutral
from agent.sensing.model import EmotionModel
from agent.sensing.salient.channels import KINDS
from agent.sensing.stored import flatten
from agent.sensing.window.discriminant import Discriminant
from agent.sensing.window.features import FEATURES, columns, noise
from agent.sensing.window.scorer import WindowModel
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.examples.augment import JITTERS_M
from agent.training.emotion.examples.people import CHANNEL_KIND, STILL, VIEWS, Person, describe, describe_people
from agent.training.emotion.fitting.calibration import HALF_S, Calibration, calibrate
from agent.training.emotion.fitting.discriminant import class_scores, fit_discriminant
from agent.training.emotion.fitting.gates import fit_gates
from agent.training.emotion.fitting.salient import fit_channels, fit_profile
from agent.training.emotion.fitting.table import Labels, Table, fit_scaler, standardise
from agent.training.emotion.workers import HERE, Workers
from agent.training.progress import progress

MEMORY_S = 28.0
VARIED_WEIGHT = 0.6  # of a window of someone else on another rig, which is less true than the recording
PROFILE, VARIED = "profile", "varied"
PARTS = (*FEATURES, PROFILE, VARIED)  # that can be left out, to see what each is worth


class Expert(NamedTuple):
    """The discriminant's parameters for one view and level of noise."""

    noise: float
    scaler: Floats
    weights: Floats
    calibration: Calibration


def train(corpus: Corpus, seed: int = 0, workers: Workers = HERE) -> EmotionModel:
    return fit(corpus, describe_people(corpus, seed, workers), seed)


def fit(corpus: Corpus, described: Sequence[Person], seed: int, without: Sequence[str] = ()) -> EmotionModel:
    """Learns from the corpus's subjects alone, whoever else has been described."""
    if set(without) >= set(FEATURES):
        raise UserError("a model needs at least one feature: leave out fewer")
    if len(corpus.classes) < 2:
        raise UserError("training needs two labels or more")
    people, rng = _people_of(corpus, described, seed), np.random.default_rng(seed)
    _check_enough(corpus, people)
    manifest = _manifest(corpus, people, without)
    pieces, by_subject = Labels.of_pieces(people)
    pieces, kind_classes = _emotions_only(pieces, manifest.neutral)

    used = columns(manifest.features)
    views: list[list[Expert]] = [[] for _ in range(VIEWS)]
    for view, level in progress(list(product(range(VIEWS), range(len(JITTERS_M)))), "Discriminants"):
        table = Table.gather(people, pieces, view, level)
        if len(set(table.labels.classes.tolist())) == len(corpus.classes):
            views[view].append(_fit_expert(table, used, kind_classes, manifest, without, rng))
        elif views[view]:  # so much noise left nothing of some class
            views[view].append(views[view][-1])
    views = [experts for experts in views if len(experts) == len(JITTERS_M)]  # a corpus may have no heads
    calibration = views[0][0].calibration
    window = _join(views, manifest, kind_classes)
    hands, head = channels = fit_channels(people, seed)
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
    parts = {"hands": hands, "head": head, "window": window, "profile": profile}
    return EmotionModel(
        manifest, {name: array for key, part in parts.items() for name, array in flatten(key, part).items()}
    )


def _people_of(corpus: Corpus, described: Sequence[Person], seed: int) -> list[Person]:
    """Someone who was described with more recordings than the corpus has of them is described again."""
    known, people = {person.name: person for person in described}, []
    for name in corpus.subjects:
        own = corpus.split(name)[1].recordings
        is_whole = known[name].recordings == len(own)
        people.append(known[name] if is_whole else describe(own, place_of_neutral(corpus.classes), seed))
    return people


def _manifest(corpus: Corpus, people: Sequence[Person], without: Sequence[str]) -> Manifest:
    manners = [(1e-3, 1e-3), *(manner for person in people for manner in person.manners)]
    extent, tempo = np.nanmedian(manners, 0).tolist()
    return Manifest(
        classes=corpus.classes,
        coordinates=corpus.coordinates,
        usual_extent=extent,
        usual_tempo=tempo,
        scorer="discriminant",
        memory_s=MEMORY_S,
        half_s=HALF_S,
        features={name: feature.settings for name, feature in FEATURES.items() if name not in without},
        channels={CHANNEL_KIND: KINDS[CHANNEL_KIND].settings},
        data={
            "recordings": len(corpus.recordings),
            "subjects": len(corpus.subjects),
            "seconds": round(sum(recording.seconds for recording in corpus.recordings)),
        },
    )


def _check_enough(corpus: Corpus, people: Sequence[Person]) -> None:
    pieces = [person.pieces[n] for person in people for n in set(person.samples[0, 0].pieces.tolist())]
    usable = [piece.label for piece in pieces if piece.kind != STILL]
    for label, name in enumerate(corpus.classes):
        if usable.count(label) < 2:
            raise UserError(
                f"too little motion is labelled {name}: give two clips, or ten seconds, or more, in which the person "
                "stays in one place"
            )


def _emotions_only(pieces: Labels, neutral: int | None) -> tuple[Labels, Indices]:
    """Classes and kinds are numbered among the emotions, and are -1 for neutral pieces. Gives each kind's class too."""
    emotional = pieces.classes != neutral
    classes, kinds = np.full((2, len(emotional)), -1)
    classes[emotional] = np.unique(pieces.classes[emotional], return_inverse=True)[1]
    _, firsts, kinds[emotional] = np.unique(pieces.kinds[emotional], return_index=True, return_inverse=True)
    return replace(pieces, classes=classes, kinds=kinds), classes[emotional][firsts]


def _fit_expert(
    table: Table, used: Indices, kind_classes: Indices, manifest: Manifest, without: Sequence[str], rng: Generator
) -> Expert:
    emotional = table.labels.classes >= 0
    scaler = fit_scaler(table.features[:, used])
    everything = standardise(table.features[:, used], scaler)
    rows = emotional & ~(table.varied & (VARIED in without))
    x, labels = everything[rows], table.labels[rows]
    labels.weights *= np.where(table.varied[rows], VARIED_WEIGHT, 1)
    weights = fit_discriminant(x, labels, kind_classes)
    left_out = np.empty((len(x), kind_classes.max() + 1))
    for fold in np.unique(labels.folds):
        own = labels.folds == fold
        others = fit_discriminant(x[~own], labels[~own], kind_classes) if not own.all() else weights
        left_out[own] = class_scores(x[own], others, kind_classes)
    recorded = ~table.varied[rows]
    calibration = calibrate(left_out[recorded], labels[recorded], rng)
    if manifest.neutral is not None:
        places = [place for n, place in enumerate(manifest.classes.values()) if n != manifest.neutral]
        scores = class_scores(everything, weights, kind_classes)
        weights = np.c_[weights, fit_gates(everything, used, table.labels, ~emotional, scores, places)]
    level = float(np.median([noise(features) for features in table.features[:: len(table.features) // 300 + 1]]))
    return Expert(level, scaler, weights, calibration)


def _join(views: list[list[Expert]], manifest: Manifest, kind_classes: Indices) -> WindowModel:
    experts = [expert for view in views for expert in view]

    def stacked(values: list[Floats] | list[float]) -> Floats:
        return np.array(values, np.float32).reshape(len(views), len(JITTERS_M), *np.shape(values[0]))

    levels = np.maximum.accumulate(stacked([expert.noise for expert in experts]), 1)
    discriminant = Discriminant(
        list(manifest.features),
        np.add(levels, np.arange(len(JITTERS_M)) / 100, dtype=np.float32),  # so that they rise strictly
        stacked([expert.scaler for expert in experts])[:, None],
        stacked([expert.weights for expert in experts])[:, None],
        kind_classes,
    )
    return WindowModel(discriminant, stacked([expert.calibration.gain for expert in experts]), manifest.neutral)
