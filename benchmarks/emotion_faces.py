"""Measures the labels on videos of faces, before and after teaching: python -m benchmarks.emotion_faces LABELS.csv

LABELS.csv names each video's frames, as `python -m benchmarks.faces` writes them. Each video is sensed on its own.
"""

import sys
from pathlib import Path

import numpy as np

from agent.arrays import Array
from agent.messages.control import MAX_TEACH_S
from agent.sensing.model import EmotionModel
from agent.training.emotion.corpus import Recording, read_corpus
from agent.training.emotion.evaluation.figures import label_figures
from agent.training.emotion.evaluation.streams import new_subject, sense
from agent.training.emotion.fitting.adapt import in_classes_of

TAUGHT_CLIPS, SPLITS = 2, 10
SOON_S = 5.0


def untaught(model: EmotionModel, recordings: list[Recording]) -> None:
    classes = [*model.manifest.classes, None]
    counts = np.zeros((len(classes) - 1, len(classes)))
    firsts: dict[str, list[float]] = {}
    for recording in recordings:
        emotions = sense(new_subject(model), [recording.with_faces])
        for emotion in emotions:
            counts[recording.label, classes.index(emotion.label)] += 1
        if classes[recording.label] == "positive":
            first = next((emotion.t for emotion in emotions if emotion.label == "positive"), np.inf)
            firsts.setdefault(recording.subject, []).append(round(first, 1))
    print("untaught:", label_figures(counts, list(model.manifest.classes)), f"{counts[:, :-1].sum():.0f} labels")
    print("seconds until `positive` in each happy video:", firsts)
    soon = sum(min(seconds) <= SOON_S for seconds in firsts.values())
    print(f"happy people who are `positive` within {SOON_S:g} s in some video: {soon} of {len(firsts)}")


def taught(model: EmotionModel, recordings: list[Recording], rng: np.random.Generator) -> tuple[Array, Array]:
    """Teaches one person. Gives how often each class was likeliest, and each label shown, after their other videos."""
    classes = [*model.manifest.classes, None]
    likeliest, labels = np.zeros((2, len(classes) - 1, len(classes)))
    subject, others = new_subject(model), []
    for label, name in enumerate(model.manifest.classes):
        own = [recordings[n] for n in rng.permutation(len(recordings)) if recordings[n].label == label]
        for recording in own[:TAUGHT_CLIPS]:
            subject.restart()
            sense(subject, [recording.with_faces])
            subject.teach(name, MAX_TEACH_S)
        others += own[TAUGHT_CLIPS:]
    for recording in others:
        subject.restart()
        last = sense(subject, [recording.with_faces])[-1]
        likeliest[recording.label, np.argmax(list(last.probabilities.values()))] += 1
        labels[recording.label, classes.index(last.label)] += 1
    return likeliest, labels


def main(labels: Path) -> None:
    model, rng = EmotionModel.load(None), np.random.default_rng(0)
    corpus = in_classes_of(model, read_corpus(labels))
    untaught(model, corpus.recordings)
    people = [corpus.split(name)[1].recordings for name in corpus.subjects]
    likeliest, shown = np.sum([taught(model, own, rng) for own in people for _ in range(SPLITS)], 0)
    recalls = 100 * np.diagonal(likeliest) / likeliest.sum(1)
    print(f"taught, the likeliest class is right: {recalls.mean():.1f}% balanced, by class {recalls.round()}")
    print("taught:", label_figures(shown, list(model.manifest.classes)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
