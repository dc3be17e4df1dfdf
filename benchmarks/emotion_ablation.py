"""What each part of the discriminant is worth: python -m benchmarks.emotion_ablation LABELS.csv

It gives quickly what `evaluate emotion --without PART` gives slowly. The windows are computed once, for clean motion,
and only the discriminant is fitted again. There is no salient profile, and a stream's answer is its mean vote.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from agent.arrays import Array
from agent.sensing.arrays import Floats
from agent.sensing.front.stretches import Front
from agent.sensing.window.features import FEATURES, Window, columns
from agent.sensing.window.ticks import FilterBank
from agent.training.emotion.corpus import Corpus, read_corpus
from agent.training.emotion.evaluation.streams import episode
from agent.training.emotion.examples.people import PersonExamples, describe_people
from agent.training.emotion.examples.pieces import joined
from agent.training.emotion.fitting.discriminant import class_scores, fit_discriminant
from agent.training.emotion.fitting.fit import VARIED, VARIED_WEIGHT
from agent.training.emotion.fitting.table import Labels, WindowTable, fit_scaler, standardise

STREAM_S, SPANS_S = 900, (30, 90)
KINDS = "kinds"


def each_second(clips: Iterable[Array]) -> Floats:
    """The features of the windows at each second, counted back from the end."""
    bank, window = FilterBank(), Window()
    stretches = Front().push(np.concatenate(list(joined(clips))))
    features = np.concatenate([window.push(*bank.push(one.signals, one.activities)).features for one in stretches])
    return features[::-10]


def ablate(corpus: Corpus, people: Sequence[PersonExamples]) -> Iterator[tuple[str, Array]]:
    """For each part that is left out: the balanced accuracy on a clip's last window, and on streams."""
    rng, tests = np.random.default_rng(0), {}
    for subject, person in enumerate(people):
        for label in range(len(corpus.classes)):
            clips = [one.rows for one in corpus.recordings if (one.subject, one.label) == (person.name, label)]
            ends = np.array([each_second([rows])[0] for rows in clips])
            tests[subject, label] = ends, each_second(episode(clips, STREAM_S, rng))
    table = WindowTable.gather(people, Labels.of_pieces(people)[0], view=0, level=0)
    table.labels.weights *= np.where(table.varied, VARIED_WEIGHT, 1)

    for part in ("nothing", *FEATURES, VARIED, KINDS):
        used = columns(name for name in FEATURES if name != part)
        right, counts = np.zeros((2, len(corpus.classes), 1 + len(SPANS_S)))
        for subject in range(len(people)):
            rows = (table.labels.subjects != subject) & ~(table.varied & (part == VARIED))
            features, labels = table.features[rows][:, used], table.labels[rows]
            labels.kinds = labels.classes if part == KINDS else labels.kinds
            kind_classes = labels.classes[np.unique(labels.kinds, return_index=True)[1]]
            scaler = fit_scaler(features)
            weights = fit_discriminant(standardise(features, scaler), labels, kind_classes)
            for label in range(len(corpus.classes)):
                ends, stream = (
                    class_scores(standardise(x[:, used], scaler), weights, kind_classes) for x in tests[subject, label]
                )
                sums = stream.cumsum(0)
                for test, scores in enumerate([ends, *(sums[span:] - sums[:-span] for span in SPANS_S)]):
                    right[label, test] += (scores.argmax(1) == label).sum()
                    counts[label, test] += len(scores)
        yield part, 100 * (right / counts).mean(0)


if __name__ == "__main__":
    labelled = read_corpus(Path(sys.argv[1]))
    print("| Without | One clip | 30 s | 90 s |\n|---|---|---|---|")
    for name, accuracies in ablate(labelled, describe_people(labelled, seed=0)):
        print(f"| {name} | {' | '.join(f'{value:.1f}' for value in accuracies)} |")
