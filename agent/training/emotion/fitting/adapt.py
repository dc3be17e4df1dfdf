"""Fitting a model to one person: their labelled recordings are taught to it, as `teach` does live."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from agent.arrays import Array
from agent.errors import MessageError, UserError
from agent.messages.control import MAX_TEACH_S
from agent.sensing.model import EmotionModel
from agent.sensing.subject import Subject
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.evaluation.streams import new_subject, sense
from agent.training.emotion.examples.pieces import cut

log = logging.getLogger(__name__)

LEAST_S = 12  # of each class
PARTS = 3  # of each class, each of which is left out in turn to measure the gain
LESSON_PIECES = 12  # at a time, which is well within what `teach` reaches back to
SETTLED_S = 3  # readings count from then on


def in_classes_of(model: EmotionModel, corpus: Corpus) -> Corpus:
    """Gives the corpus, with its labels as places among the model's classes."""
    known, given = [name.casefold() for name in model.manifest.classes], list(corpus.classes)
    if unknown := [name for name in given if name.casefold() not in known]:
        raise UserError(f"the model has no class `{unknown[0]}`: use its classes, {', '.join(model.manifest.classes)}")
    recordings = [replace(one, label=known.index(given[one.label].casefold())) for one in corpus.recordings]
    return replace(corpus, classes=model.manifest.classes, recordings=recordings)


def adapt(model: EmotionModel, corpus: Corpus) -> EmotionModel:
    """Gives the adapted model. Its manifest's scores hold the gain on motion that was not taught."""
    corpus = in_classes_of(model, corpus)
    if len(corpus.subjects) > 1:
        raise UserError(f"--adapt fits one person, and the rows name {', '.join(corpus.subjects)}: keep one's rows")
    pieces = {}
    for label, name in enumerate(corpus.classes):
        if own := [one for one in corpus.recordings if one.label == label]:
            pieces[name] = [rows for one in own for rows in cut(one, with_faces=True)]
            if (seconds := sum(one.seconds for one in own)) < LEAST_S or len(pieces[name]) < PARTS:
                raise UserError(
                    f"{seconds:.1f} s of {name} are too few to adapt to: record {LEAST_S} s or more, and 30 if you can"
                )
    if len(pieces) < 2:
        raise UserError(f"adapting needs examples of two or more of the model's classes: {', '.join(corpus.classes)}")

    model = _starting_point(model, corpus.subjects[0])
    before, after = _gain(model, pieces)
    data = model.manifest.data | {"adapted_to": corpus.subjects, "adapted_recordings": len(corpus.recordings)}
    scores = {"unadapted_balanced_accuracy": round(before, 3), "adapted_balanced_accuracy": round(after, 3)}
    manifest = msgspec.structs.replace(model.manifest, data=data, scores=scores)
    return model.with_lessons(manifest, _taught(model, pieces).save_lessons())


def _starting_point(model: EmotionModel, person: str) -> EmotionModel:
    """One person's lessons add up, and are never mixed with another's."""
    if not model.lessons():
        return model
    earlier = ", ".join(model.manifest.data.get("adapted_to", ["someone else"]))
    if earlier.casefold() == person.casefold():
        log.warning(
            "adding to %s's earlier lessons: if they came from the same recordings, no motion is held out", person
        )
        return model
    log.warning("the model was adapted to %s: their lessons are left out of %s's", earlier, person)
    return model.without_lessons()


def _taught(model: EmotionModel, pieces: dict[str, list[Array]]) -> Subject:
    subject = new_subject(model)
    for name, own in pieces.items():
        refusal, seconds = None, 0.0
        for start in range(0, len(own), LESSON_PIECES):
            subject.restart()
            sense(subject, own[start : start + LESSON_PIECES])
            try:
                seconds = subject.teach(name, MAX_TEACH_S)[name]
            except MessageError:
                refusal = subject.problem
        if not seconds:
            cause = refusal or "they must show someone who stays in one place"
            raise UserError(f"nothing can be learned from the examples of {name}: {cause}")
    return subject


def _gain(model: EmotionModel, pieces: dict[str, list[Array]]) -> tuple[float, float]:
    """Gives the share of readings that are right, without and with the lessons of the other parts."""
    right = []
    for part in range(PARTS):
        bounds = {name: (len(own) * part // PARTS, len(own) * (part + 1) // PARTS) for name, own in pieces.items()}
        others = {name: pieces[name][:start] + pieces[name][end:] for name, (start, end) in bounds.items()}
        subject = _taught(model, others)
        for name, (start, end) in bounds.items():
            left_out = pieces[name][start:end]
            subject.restart()
            right.append([_share_right(one, left_out, name) for one in (new_subject(model), subject)])
    before, after = np.mean(right, 0).tolist()
    return before, after


def _share_right(subject: Subject, clips: Sequence[Array], truth: str) -> float:
    emotions = sense(subject, clips)
    settled = [one.probabilities for one in emotions if one.evidence_s >= min(SETTLED_S, emotions[-1].evidence_s)]
    return float(np.mean([max(chances, key=chances.__getitem__) == truth for chances in settled]))
