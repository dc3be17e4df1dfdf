"""The mechanics of training, on synthetic motion. Accuracy is measured by `evaluate emotion`, on real people."""

import json

import numpy as np
import pytest

from agent.errors import UserError
from agent.sensing.model import EmotionModel
from agent.sensing.viterbi import Decoder
from agent.training.emotion.corpus import read_corpus
from agent.training.emotion.evaluation import accuracy
from agent.training.emotion.fit import fit
from agent.training.emotion.patterns import decode, fit_patterns
from agent.training.emotion.protocol import Reading, read_clip
from tests.live.test_run import write_lines
from tests.sensing.motions import rows_of, shipped


def take(size, seed, seconds=20):
    """The performer's opening mood, with its movements scaled."""
    rows = rows_of(seconds, seed)
    rows[:, 1:28] = rows[:, 1:28].mean(0) + size * (rows[:, 1:28] - rows[:, 1:28].mean(0))
    return rows


def labels_file(folder, sizes, subjects="ab"):
    lines = ["file,subject,label"]
    for seed, (subject, label) in enumerate((subject, label) for subject in subjects for label in sizes):
        write_lines(folder / f"{seed}.jsonl", take(sizes[label], seed))
        lines.append(f"{seed}.jsonl,{subject},{label}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder / "labels.csv"


def verdict(model, rows):
    chances = read_clip(model, rows).probabilities
    return max(chances, key=chances.get)


def test_a_labs_own_long_takes_train_a_seeded_model_that_sense_uses(cli, tmp_path):
    labels, out = labels_file(tmp_path, {"Calm": 0.1, "excited": 1.5}), tmp_path / "model"
    assert "Finding patterns" in cli("train", "emotion", labels, "--out", out, "--seed", 3).stderr
    last = json.loads(
        cli("sense", write_lines(tmp_path / "new.jsonl", take(0.1, 99)), "--model", out).stdout.splitlines()[-1]
    )
    assert (last["label"], last["activation"] < 0) == ("Calm", True)
    model, again = EmotionModel.load(out), fit(read_corpus(labels), 3)
    assert verdict(model, take(1.5, 98)) == "excited"
    assert read_clip(again, take(1, 97)).probabilities == pytest.approx(
        read_clip(model, take(1, 97)).probabilities, abs=1e-3
    )


def test_a_few_examples_teach_the_shipped_model_one_persons_ways(cli, tmp_path):
    sizes = {"agitated": 0.05, "positive": 0.4, "subdued": 2}  # the reverse of what it expects
    cli("train", "emotion", labels_file(tmp_path, sizes, "aaa"), "--adapt", "--out", tmp_path / "model")
    adapted = EmotionModel.load(tmp_path / "model")
    for label in ("agitated", "subdued"):
        before, after = (
            read_clip(model, take(sizes[label], 50)).probabilities[label] for model in (shipped(), adapted)
        )
        assert after > before + 0.2
    refused = cli(
        "train", "emotion", labels_file(tmp_path, {"a": 1, "b": 2}, "a"), "--adapt", "--out", tmp_path, status=2
    )
    assert "positive, agitated, subdued" in refused.stderr


def test_viterbi_training_finds_the_patterns_that_made_the_data():
    rng = np.random.default_rng(0)
    shapes, truth = rng.normal(size=(4, 10, 6)) * 2, rng.integers(4, size=150)
    frames = np.float32(shapes[truth].repeat(4, 1).reshape(-1, 6) + rng.normal(0, 0.3, (6000, 6)))
    found = [span.pattern for span in decode(Decoder(fit_patterns([frames], 4, 0)), frames)]
    assert len(set(zip(found, truth, strict=True))) == 4


def test_labels_in_any_case_are_one_class_and_a_row_may_name_part_of_a_take(tmp_path):
    write_lines(tmp_path / "take.jsonl", take(1, 0))
    rows = [
        "File;Subject;Label;Start s;End s;notes",
        "take.jsonl;Ada;sad;0;4,5;",
        "take.jsonl;ADA;Sad;12;;x",
        "take.jsonl;Ada;sad;;;",
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["Session one", *rows, ";;"]))
    corpus = read_corpus(tmp_path / "labels.csv")
    assert (list(corpus.classes), corpus.subjects) == (["sad"], ["Ada"])
    assert [recording.seconds for recording in corpus.recordings] == pytest.approx([4.5, 8, 20], abs=0.1)


@pytest.mark.parametrize("valence_shift", [0, -3])
def test_ratings_become_k_means_classes_at_their_centres(tmp_path, valence_shift):
    write_lines(tmp_path / "take.jsonl", take(1, 0, 1))
    ratings = [(5, 5), (4, 5), (5, 1), (4, 1), (1, 2), (2, 2)]
    (tmp_path / "labels.csv").write_text(
        "file,subject,activation,valence\n" + "".join(f"take.jsonl,a,{a},{v + valence_shift}\n" for a, v in ratings)
    )
    corpus = read_corpus(tmp_path / "labels.csv")
    assert corpus.classes == {"positive": (0.75, 1), "agitated": (0.75, -1), "subdued": (-0.75, -0.5)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\ntake.jsonl,a", "needs rows with"),
        ("file,subject,label\ntake.jsonl,,a", "line 2: `subject` is empty"),
        ("file,subject,label\ntake.jsonl,s,a\ngone.bvh,s,b", "line 3: cannot read"),
        ("file,subject,activation,valence\ntake.jsonl,s,high,1", "line 2: `activation`"),
        ("file,subject,label\ntake.jsonl,s,a\ntake.jsonl,s,a", "two labels"),
        ("file,subject,label\ntake.jsonl,s,a\ntake.jsonl,s,b", "too little motion"),
    ],
)
def test_a_bad_corpus_is_refused_by_cause(tmp_path, text, cause):
    write_lines(tmp_path / "take.jsonl", take(1, 0, 3))
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(UserError, match=cause):
        fit(read_corpus(tmp_path / "labels.csv"))


def test_a_stated_scale_overrules_the_guess(tmp_path):
    write_lines(tmp_path / "take.jsonl", take(1, 0, 3))
    path = tmp_path / "labels.csv"
    path.write_text("file,subject,label,activation,valence\ntake.jsonl,a,up,7,7\ntake.jsonl,a,down,3,5\n")
    assert read_corpus(path, scale=(1, 9)).classes == {"up": (0.5, 0.5), "down": (-0.5, 0)}
    with pytest.raises(UserError, match="run from 3 to 7"):
        read_corpus(path, scale=(1, 5))


def test_training_warns_of_a_model_that_learned_nothing(cli, tmp_path):
    write_lines(tmp_path / "take.jsonl", take(1, 0))
    rows = [f"take.jsonl,{subject},{label}" for subject in "abc" for label in ("happy", "sad")]
    (tmp_path / "labels.csv").write_text("\n".join(["file,subject,label", *rows]))
    assert "near chance" in cli("train", "emotion", tmp_path / "labels.csv", "--out", tmp_path / "model").stderr


def test_subjects_who_score_alike_still_leave_the_uncertainty_of_few_readings():
    answers = [[1, 0], [0, 1]] * 5
    readings = [
        Reading("", subject, truth, answer, False) for subject in "ab" for truth in (0, 1) for answer in answers
    ]
    assert accuracy(readings, 2)["interval"] == pytest.approx([35, 65], abs=3)  # binomial, of 40 at a half
