"""The mechanics of training, on synthetic motion. Accuracy is measured by `evaluate emotion`, on real people."""

import json
import re

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from agent.cli.train_emotion import command
from agent.errors import UserError
from agent.motion.skeleton import HEAD
from agent.sensing.model import EmotionModel
from agent.sensing.salient.viterbi import Viterbi
from agent.training.emotion.corpus import read_corpus
from agent.training.emotion.evaluation.streams import read_clip
from agent.training.emotion.examples.trackers import BELOW_SHOULDERS, without
from agent.training.emotion.fitting import gates
from agent.training.emotion.fitting.adapt import adapt
from agent.training.emotion.fitting.fit import train
from agent.training.emotion.fitting.patterns import decode, fit_patterns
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
    model, again = EmotionModel.load(out), train(read_corpus(labels), 3)
    assert verdict(model, take(1.5, 98)) == "excited"
    assert read_clip(again, take(1, 97)).probabilities == pytest.approx(
        read_clip(model, take(1, 97)).probabilities, abs=1e-3
    )


def test_adapting_reports_its_gain_and_replaces_a_model_only_with_force(cli, tmp_path):
    sizes = {"agitated": 0.05, "positive": 0.4, "subdued": 2}  # the reverse of what it expects
    labels, out = labels_file(tmp_path, sizes, "aa"), tmp_path / "model"
    before, after = map(int, re.findall(r"(\d+)%", cli("train", "emotion", labels, "--adapt", "--out", out).stdout))
    assert after > before + 20
    for label in ("agitated", "subdued"):
        models = shipped(), EmotionModel.load(out)
        plain, adapted = (read_clip(model, take(sizes[label], 50)).probabilities[label] for model in models)
        assert adapted > plain + 0.2
    stored = (out / "emotion/manifest.json").read_bytes()
    for options in ({}, {"adapt": True, "model": out}):
        with pytest.raises(UserError, match="--force"):
            command(labels, out, **options)
    assert (out / "emotion/manifest.json").read_bytes() == stored
    command(labels, out, adapt=True, model=out, force=True)
    assert (out / "emotion/manifest.json").read_bytes() != stored


def test_one_persons_lessons_add_up_and_are_not_mixed_with_anothers(tmp_path):
    def adapted(model, person):
        return adapt(model, read_corpus(labels_file(tmp_path, {"agitated": 0.05, "subdued": 2}, [person])))

    ada = adapted(shipped(), "ada")
    assert adapted(ada, "Ada").lessons().seconds == [2 * seconds for seconds in ada.lessons().seconds]
    bob = adapted(ada, "bob")
    assert (bob.lessons().seconds, bob.manifest.scores) == (ada.lessons().seconds, ada.manifest.scores)


def test_a_manifest_whose_keys_were_sorted_is_refused(tmp_path):
    shipped().save(tmp_path)
    path = tmp_path / "emotion/manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))
    with pytest.raises(UserError, match="another order"):
        EmotionModel.load(tmp_path)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["a,positive,", "b,subdued,"], "one person, and the rows name a, b"),
        (["a,positive,4.5", "a,subdued,4.5"], "4.5 s of positive are too few"),
        (["a,positive,", "a,glum,"], "no class `glum`: use its classes, positive, agitated, subdued, neutral"),
        (["a,positive,"], "two or more"),
    ],
)
def test_adapting_is_refused_where_its_gain_could_not_be_measured(tmp_path, rows, cause):
    write_lines(tmp_path / "take.jsonl", take(1, 0))
    (tmp_path / "labels.csv").write_text(
        "\n".join(["file,subject,label,end_s", *(f"take.jsonl,{row}" for row in rows)])
    )
    with pytest.raises(UserError, match=cause):
        command(tmp_path / "labels.csv", tmp_path / "model", adapt=True)


@pytest.mark.parametrize("sizes", [{"Neutral": 0.05, "excited": 1.5}, {"sad": 0.4, "neutral": 0.05, "excited": 1.5}])
def test_a_labs_own_neutral_class_is_learned_wherever_it_stands(tmp_path, sizes):
    model = train(read_corpus(labels_file(tmp_path, sizes)))
    assert [verdict(model, take(size, 99)) for size in sizes.values()] == list(sizes)


@pytest.mark.parametrize("missing", [[HEAD], BELOW_SHOULDERS], ids=["no head", "no arms"])
def test_a_corpus_of_part_of_the_body_trains(tmp_path, missing):
    corpus = read_corpus(labels_file(tmp_path, {"calm": 0.1, "excited": 1.5}))
    for recording in corpus.recordings:
        recording.rows = without(recording.rows, missing, head_rotation=True)
    assert verdict(train(corpus), without(take(1.5, 99), missing, head_rotation=True)) == "excited"


def test_a_gate_is_the_logistic_regression_that_scikit_learn_fits():
    rng = np.random.default_rng(0)
    x, weights = np.float32(rng.normal(size=(300, 5))), np.float32(rng.dirichlet(np.ones(300)))
    truth = x @ (2, -1, 0, 0, 0.5) + rng.normal(size=300) > 0
    expected = LogisticRegression(C=1 / gates.PENALTY, fit_intercept=False, tol=1e-8).fit(x, truth, weights).coef_[0]
    assert gates.logistic(x, truth, weights) == pytest.approx(expected, abs=1e-3)


def test_viterbi_training_finds_the_patterns_that_made_the_data():
    rng = np.random.default_rng(0)
    shapes, truth = rng.normal(size=(4, 10, 6)) * 2, rng.integers(4, size=150)
    frames = np.float32(shapes[truth].repeat(4, 1).reshape(-1, 6) + rng.normal(0, 0.3, (6000, 6)))
    found = [span.pattern for span in decode(Viterbi(fit_patterns([frames], 4, 0)), frames)]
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
        train(read_corpus(tmp_path / "labels.csv"))


def test_a_stated_scale_overrules_the_guess(tmp_path):
    write_lines(tmp_path / "take.jsonl", take(1, 0, 3))
    path = tmp_path / "labels.csv"
    path.write_text("file,subject,label,activation,valence\ntake.jsonl,a,up,7,7\ntake.jsonl,a,down,3,5\n")
    assert read_corpus(path, scale=(1, 9)).classes == {"up": (0.5, 0.5), "down": (-0.5, 0)}
    with pytest.raises(UserError, match="run from 3 to 7"):
        read_corpus(path, scale=(1, 5))
    for lowest in (1, 3):
        path.write_text(f"file,subject,label,activation,valence\ntake.jsonl,a,up,7,7\ntake.jsonl,a,down,{lowest},5\n")
        with pytest.raises(UserError, match="as in --scale 1 9"):
            read_corpus(path)


def test_training_warns_of_a_model_that_learned_nothing(caplog, tmp_path):
    write_lines(tmp_path / "take.jsonl", take(1, 0))
    rows = [f"take.jsonl,{subject},{label}" for subject in "abc" for label in ("happy", "sad")]
    (tmp_path / "labels.csv").write_text("\n".join(["file,subject,label", *rows]))
    command(tmp_path / "labels.csv", tmp_path / "model")
    assert "near chance" in caplog.text
