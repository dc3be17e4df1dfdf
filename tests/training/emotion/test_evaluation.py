"""The figures are only worth something if nothing that is fitted or taught has seen what it is scored on."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from agent.errors import UserError
from agent.sensing.subject import Subject
from agent.training.emotion.corpus import Corpus, Recording, read_corpus
from agent.training.emotion.evaluation import folds, live_model, protocol
from agent.training.emotion.evaluation.figures import accuracy, summarise, whole_streams
from agent.training.emotion.evaluation.protocol import CLIP, Answer, Tally, run_test
from agent.training.emotion.fitting import adapt
from agent.training.emotion.fitting.fit import train
from agent.training.emotion.workers import HERE
from tests.sensing.motions import rows_of, shipped

CLASSES = {"calm": (-0.5, 0.4), "excited": (0.6, 0.7)}


def scaled(size, seed, seconds):
    rows = rows_of(seconds, seed)
    rows[:, 1:28] = rows[:, 1:28].mean(0) + size * (rows[:, 1:28] - rows[:, 1:28].mean(0))
    return rows


def corpus_of(*people):
    """Each person is a name, a corpus and the sizes of their movements in the two classes."""
    recordings = [
        Recording(Path(), name, label, "", scaled(size, 2 * n + label, 14), corpus=corpus)
        for n, (name, corpus, sizes) in enumerate(people)
        for label, size in enumerate(sizes)
    ]
    return Corpus(CLASSES, "", recordings)


def test_a_folds_model_is_the_one_that_training_without_its_subject_gives(monkeypatch):
    corpus = corpus_of(("ann", "", (0.1, 1.5)), ("bob", "", (1.5, 0.1)))
    jobs = []
    monkeypatch.setattr(live_model, "run_test", lambda job, *rest: jobs.append(job) or run_test(job, *rest))
    plan = live_model.Plan(shuffles=1, tests=["whole"])
    figures = live_model.cross_validate(corpus, folds.by_subject(corpus, ["ann"]), plan, HERE)
    [(_, model, tested)] = jobs
    alone = train(corpus.split("ann")[0])
    assert {one.subject for one in tested} == {"ann"}
    assert all(np.array_equal(model.arrays[name], alone.arrays[name]) for name in model.arrays | alone.arrays)
    assert max(row["likeliest_is_right"] for row in figures["whole_streams"]) < 20  # she is the reverse of him


def test_whole_corpora_and_groups_of_subjects_are_left_out():
    one = Recording(Path(), "", 0, "", rows_of(1))
    recordings = [replace(one, subject=f"s{n}", corpus="AB"[n % 2]) for n in range(30)]
    corpus = Corpus(CLASSES, "", [*recordings, replace(one, subject="s0", corpus="B")])
    [fold] = folds.by_corpus(corpus, ["a"])
    assert {one.corpus for one in fold.test.recordings} == {"A"}
    assert fold.train.subjects == sorted(f"s{n}" for n in range(1, 30, 2))
    groups = folds.by_subject(corpus, corpus.subjects)
    assert sorted(name for fold in groups for name in fold.test.subjects) == corpus.subjects
    assert not any(set(fold.train.subjects) & set(fold.test.subjects) for fold in groups)
    with pytest.raises(UserError, match="name one of A, B"):
        folds.by_corpus(corpus, ["C"])


@pytest.fixture
def fed(monkeypatch):
    """For each subject that is taught: the frames that it learned from, and those that it was scored on."""
    subjects, feed, teach, restart = {}, Subject.feed, Subject.teach, Subject.restart

    def noting_feed(self, rows, *faces):
        noted = subjects.setdefault(self, {"taught": set(), "scored": set()})
        noted.setdefault("latest", set()).update(rows[:, 16].tolist())
        return feed(self, rows, *faces)

    def noting_teach(self, *arguments):
        subjects[self]["taught"] |= subjects[self].pop("latest")
        return teach(self, *arguments)

    def noting_restart(self):
        if self in subjects:
            subjects[self]["scored"] |= subjects[self].pop("latest", set())
        restart(self)

    for name, method in (("feed", noting_feed), ("teach", noting_teach), ("restart", noting_restart)):
        monkeypatch.setattr(Subject, name, method)
    return lambda: [(one["taught"], one["scored"]) for one in subjects.values() if one["taught"] and one["scored"]]


@pytest.mark.parametrize("measure", ["evaluate", "adapt"])
def test_teaching_is_never_scored_on_what_was_taught(fed, measure):
    recordings = [Recording(Path(), "ann", label, "", scaled(1, label, 50)) for label in range(4)]
    if measure == "evaluate":
        tests = {one.test for one in run_test(("teaching", shipped(), recordings), 1, 0).readings}
        assert tests == {protocol.TAUGHT, protocol.UNTAUGHT}
    else:
        adapt.adapt(shipped(), Corpus(shipped().manifest.classes, "", recordings[:2]))
    assert fed()
    assert all(len(scored) > 300 and not taught & scored for taught, scored in fed())


def test_accuracy_on_the_real_clips_of_actors_who_were_left_out(corpus):
    """A floor for the method as a whole, on a third of six actors' clips. Chance is 33."""
    whole = read_corpus(corpus / "labels.csv")
    tested = [one for one in whole.recordings if one.subject in ("AnBh", "NoVo")]
    others = [one for one in whole.recordings if one.subject not in ("AnBh", "NoVo")]
    model = train(replace(whole, recordings=others[::2]))
    readings = []
    for one in tested:
        chances = list(protocol.read_clip(model, one.rows).probabilities.values())
        readings.append(Answer(CLIP, one.subject, one.label, chances, False))
    assert accuracy(readings, 3)["balanced_accuracy"] > 45


def test_subjects_who_score_alike_still_leave_the_uncertainty_of_few_readings():
    answers = [[1, 0], [0, 1]] * 5
    readings = [Answer("", name, truth, answer, False) for name in "ab" for truth in (0, 1) for answer in answers]
    assert accuracy(readings, 2)["interval"] == pytest.approx([35, 65], abs=3)  # binomial, of 40 at a half


def test_the_label_neutral_is_no_emotion_and_only_right_labels_count_as_first_right():
    [row] = whole_streams([Tally("lab", 1, [10, 30], [4, 20]), Tally("lab", 1, [0, 60], [1, 0])], ["sad", "Neutral"])
    assert (row["likeliest_is_right"], row["emotion_label"], row["labels"]["Neutral"]) == (90, 5, 20)
    result = protocol.TrialResult(first_label_s=[2, 3, 4], first_right_label_s=[9, np.inf, 5], steady_s=60)
    label = summarise([result], ["a", "b"])["label"]
    assert (label["first_after_s"], label["first_right_after_s"], label["streams_with_a_right_label"]) == (3, 7, 66.7)
