"""From a labelled corpus to an emotion model."""

from dataclasses import replace

import numpy as np

from agent.arrays import Array
from agent.sensing.features import Floats
from agent.sensing.model import Channel, EmotionModel, Manifest
from agent.sensing.profile import Svm
from agent.sensing.scorer import PROFILE, VOTE, FrameModel
from agent.sensing.window import STATISTICS, manner
from agent.training.emotion.augment import JITTERS_M, vary
from agent.training.emotion.calibration import calibrate, readings, weigh
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.discriminant import fit_discriminants
from agent.training.emotion.examples import Examples, opening_views, running_views
from agent.training.emotion.network import fit_network, join
from agent.training.emotion.patterns import PATTERNS, fit_channel
from agent.training.emotion.pieces import Indices, Pieces, view
from agent.training.emotion.svm import fit_projection, fit_svm, profiles
from agent.training.progress import progress

VIEWS = 3500  # of pieces, at each level, both opening and running
MOST_STREAMED = 1200  # pieces, for the profile and the calibration
SHUFFLES = 3  # of those into streams: with one, the few long streams decide the calibration by chance
MOST_WEIGHED = 400


def fit(corpus: Corpus, seed: int = 0) -> EmotionModel:
    rng = np.random.default_rng(seed)
    pieces = Pieces.cut(corpus)
    clean = pieces.clean
    hands, head = (
        fit_channel([getattr(run, name) for one in clean for run in one.runs], count, seed)
        for name, count in progress(PATTERNS.items(), "Finding patterns")
    )
    frame, fold_models = _fit_frame_level(pieces, rng, seed)

    sample = rng.permutation(len(pieces.rows))[:MOST_WEIGHED]
    frame.gains[:] = weigh(
        [(view(vary(pieces.rows[i], rng, jitter_m)).ticks, fold_models[pieces.folds[i]]) for i in sample]
        for jitter_m in JITTERS_M
    )
    fold_models = [replace(model, gains=frame.gains) for model in fold_models]

    streams = [stream for _ in range(SHUFFLES) for stream in pieces.streams(rng, MOST_STREAMED)]
    piece = np.concatenate(streams)
    pooled: list[Array] = []
    for jitter_m in progress(JITTERS_M, "Sensing streams"):
        for stream in streams:
            views = [view(vary(pieces.rows[i], rng, jitter_m)) if jitter_m else clean[i] for i in stream]
            pooled += readings((one.ticks for one in views), fold_models[pieces.folds[stream[0]]])
    vectors = [vector for stream in streams for vector in profiles((clean[i] for i in stream), hands, head)]
    svm, profile_scores = _fit_profile(np.array(vectors), piece, pieces, (hands, head), seed)

    weights = pieces.weights[piece] * np.concatenate([np.full(len(stream), len(stream) ** -0.5) for stream in streams])
    by_level = np.reshape(pooled, (len(JITTERS_M), len(piece), -1))
    fitted = calibrate(by_level, profile_scores, pieces.labels[piece], weights)
    frame.gains[:, VOTE], frame.gains[:, PROFILE] = fitted.vote_gains, 0
    frame.gains[0, PROFILE] = fitted.profile_gain

    extent, tempo = np.nanmedian([(1e-3, 1e-3), *(manner(one.ticks) for one in clean)], 0)
    manifest = Manifest(
        classes=corpus.classes,
        coordinates=corpus.coordinates,
        usual_extent=float(extent),
        usual_tempo=float(tempo),
        data={
            "recordings": len(corpus.recordings),
            "subjects": len(corpus.subjects),
            "seconds": round(sum(recording.seconds for recording in corpus.recordings)),
        },
        settings={"seed": seed, "jitters_m": JITTERS_M, "profile_gain": round(fitted.profile_gain, 3)},
        scores={
            "calibration_folds": "subjects" if pieces.by_subject else "parts of each class: too few subjects",
            "calibration_balanced_accuracy": round(fitted.balanced_accuracy, 3),
            "calibration_log_loss": round(fitted.log_loss, 3),
        },
    )
    return EmotionModel(manifest, hands, head, svm, frame)


def _fit_frame_level(pieces: Pieces, rng: np.random.Generator, seed: int) -> tuple[FrameModel, list[FrameModel]]:
    """The whole model, whose network joins those of the folds, and the model without each fold."""
    count = min(4, max(1, round(VIEWS / len(pieces.rows))))
    knots, scalers, discriminants = [], [], []
    for jitter_m in progress(JITTERS_M, "Simulating trackers"):
        for views in (opening_views, running_views):
            examples = Examples.gather(views(pieces, count, jitter_m, rng), rng)
            scalers.append(examples.scaler())
            examples.standardise(scalers[-1])
            discriminants.append(fit_discriminants(examples, pieces))
            if len(scalers) == 1:
                networks = [fit_network(examples, pieces, fold, seed) for fold in range(pieces.folds.max() + 1)]
                resting = [examples.resting(pieces, fold) for fold in range(len(networks) + 1)]
        scalers[-1][:, STATISTICS:] = scalers[-2][:, STATISTICS:]  # the one network serves both phases
        # Vigorous motion raises the noise estimate too, so the cleanest level reaches up to cover most of its own.
        knots.append(np.quantile(examples.noise, 0.5 if jitter_m else 0.8))

    *folds, whole = (
        FrameModel(
            (np.maximum.accumulate(knots) + 1e-3 * np.arange(len(knots))).astype(np.float32),
            np.array([scalers[::2], scalers[1::2]]),
            np.array([[level[fold] for level in discriminants[phase::2]] for phase in (0, 1)]),
            pieces.kind_classes,
            *network,
            np.zeros((pieces.labels.max() + 1, STATISTICS + 1), np.float32),
            resting[fold],
            np.ones((len(knots), VOTE + 1), np.float32),
        )
        for fold, network in enumerate([*networks, join(networks)])
    )
    return whole, folds


def _fit_profile(
    vectors: Floats, piece: Indices, pieces: Pieces, channels: tuple[Channel, Channel], seed: int
) -> tuple[Svm, Array]:
    """The SVM, and each vector's scores from one that never saw its fold."""
    labels, folds = pieces.labels[piece], pieces.folds[piece]
    projection = fit_projection(vectors, channels, seed)
    scores = np.empty((len(piece), labels.max() + 1))
    for fold in progress(range(folds.max() + 2), "Profile SVMs"):
        train = np.flatnonzero(folds != fold)
        train = train[: len(train) * 2 // SHUFFLES]
        svm = fit_svm(vectors[train], labels[train], pieces.weights[piece[train]], *projection)
        for i in np.flatnonzero(folds == fold):
            scores[i] = svm.scores(vectors[i])
    return svm, scores
