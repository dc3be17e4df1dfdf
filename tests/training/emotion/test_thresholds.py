import msgspec
import numpy as np
import pytest

from agent.sensing.evidence.label import NEVER
from agent.training.emotion.evaluation.figures import label_figures
from agent.training.emotion.fitting.table import Labels
from agent.training.emotion.fitting.thresholds import choose_thresholds
from tests.sensing.motions import shipped


def thresholds(votes_of_class):
    """Each of four people casts the same votes in every window of a class."""
    classes = {"glad": (0.6, 0.7), "cross": (0.7, -0.7), "keen": (0.5, 0.2)}
    manifest = msgspec.structs.replace(shipped().manifest, classes=classes, calm_competes=False, half_s=1e-3)
    truths, people = np.repeat(range(3), 4), np.tile(range(4), 3)
    labels = Labels(people, truths, truths, 0 * truths, people, np.ones(12))
    votes = np.log([votes_of_class[truth] for truth in truths])
    return choose_thresholds(votes, labels, manifest, True, np.random.default_rng(0)).tolist()


def test_a_threshold_lies_just_above_the_probability_that_a_class_gets_wrongly():
    votes = [[0.9, 0.05, 0.05], [0.745, 0.2, 0.055], [0.05, 0.05, 0.9]]
    assert thresholds(votes) == pytest.approx([0.75, NEVER, 0.65])


def test_classes_that_look_alike_are_never_shown_however_sure_the_model_is():
    assert thresholds([[0.98, 0.01, 0.01], [0.98, 0.01, 0.01], [0.05, 0.05, 0.9]])[:2] == [NEVER, NEVER]


def test_the_labels_figures_count_what_they_name():
    counts = np.array([[6, 1, 1, 12], [0, 2, 1, 7], [1, 0, 6, 13]])
    assert label_figures(counts, ["glad", "cross", "Neutral"]) == {
        "emotion_right": 80.0,
        "right_emotion_shown": 26.7,
        "emotion_on_neutral": 5.0,
        "neutral_right": 75.0,
    }
