import json
from dataclasses import replace

import numpy as np
import pytest

from agent.errors import UserError
from agent.motion.files.bvh import read_bvh
from agent.motion.skeleton import HEAD, JOINTS, positions
from agent.training.emotion.corpus import read_corpus
from agent.training.emotion.evaluation.folds import by_subject, run_folds
from agent.training.emotion.examples.trackers import without
from agent.training.emotion.paper import atlas
from agent.training.emotion.paper.evaluation import PaperOptions, paper_fold, prepare, summarise_paper
from agent.training.emotion.paper.partner import apart, swap
from agent.training.emotion.paper.takes import describe
from tests.motion.takes import performer

VARIANTS = {
    "profile": PaperOptions(salient=(1, 15)),
    "as printed": PaperOptions(features="euler", kernel="eq9", channel="head"),
    "aca": PaperOptions(segmentation="aca", channel="both"),
    **{method: PaperOptions(method, patterns=(6,)) for method in ("low-level", "markov", "graph")},
}


def table(folder, text):
    (folder / "rows.csv").write_text(text)
    return read_corpus(folder / "rows.csv")


def write_frames(path, **people):
    frames = (
        {"subject": name, "t": t, "joints": dict(zip(JOINTS, joints.tolist(), strict=True))}
        for name, rows in people.items()
        for t, joints in zip(rows[:, 0].tolist(), positions(rows), strict=True)
    )
    path.write_text("\n".join(map(json.dumps, frames)))


@pytest.mark.parametrize("settings", VARIANTS.values(), ids=VARIANTS)
def test_a_method_learns_tempo_and_nothing_of_the_left_out_subject_reaches_training(labels, settings):
    train, test = prepare(read_corpus(labels), settings).split("dan")
    fold = paper_fold(train, test, settings)
    assert fold.variants[fold.chosen].predictions.tolist() == [0, 0, 1, 1]

    first = test.recordings[0]
    wild = replace(first, runs={name: [9 * run + 5 for run in runs] for name, runs in first.runs.items()})
    other = paper_fold(train, replace(test, recordings=[replace(first, label=1), *[wild] * 20]), settings)
    for name, tuned in fold.variants.items():
        assert other.variants[name][:3] == tuned[:3]
        assert other.variants[name].predictions[0] == tuned.predictions[0]


def test_the_headline_is_the_variant_chosen_on_training_subjects_not_the_best_on_the_test(labels):
    settings = PaperOptions(salient=(1, 2), patterns=(4,))
    corpus = prepare(read_corpus(labels), settings)
    folds = run_folds(by_subject(corpus, corpus.subjects), paper_fold, settings)
    for fold in folds:
        truths, tuned = np.array(fold.truths), fold.variants["N = 1"]
        fold.variants["N = 1"] = tuned._replace(inner=0.5, predictions=truths)
        fold.variants["N = 2"] = tuned._replace(inner=0.6, predictions=1 - truths)
    figures = summarise_paper(folds, ["slow", "fast"])
    assert figures["tests"]["one clip"]["balanced_accuracy"] == 0
    assert figures["variants"]["N = 1"]["balanced_accuracy"] == 100


def test_euler_features_are_the_files_angles_at_60_fps_without_jumps(tmp_path):
    header, motion = replace(performer(90), fps=30).bvh().decode().split("Frame Time: ")
    rate, *lines = motion.splitlines()
    values = np.array([line.split() for line in lines], float)
    (tmp_path / "clean.bvh").write_text(f"{header}Frame Time: {motion}")
    values[:, 3:] += 360 * np.random.default_rng(0).integers(-1, 2, values[:, 3:].shape)
    body = "".join(" ".join(map(str, row)) + "\n" for row in values.tolist())
    (tmp_path / "jumping.bvh").write_text(f"{header}Frame Time: {rate}\n{body}")

    corpus = table(tmp_path, "file,subject,label,start_s,end_s\njumping.bvh,a,x,0.99,2.01")
    runs = describe(corpus.recordings[0], euler=True).runs
    angles = np.radians(read_bvh(tmp_path / "clean.bvh").euler[30:61]).reshape(31, 15)
    for (run,), expected in ((runs["hands"], angles[:, :12]), (runs["head"], angles[:, 12:])):
        values, velocities = np.split(run, 2, 1)
        assert values[::2] == pytest.approx(expected, abs=1e-4)
        assert velocities[2::2] == pytest.approx(np.diff(expected, axis=0) * 30, abs=1e-3)


def test_motion_that_a_method_cannot_use_is_refused_by_name(tmp_path):
    rows = performer(60).rows()
    write_frames(tmp_path / "moving.jsonl", a=rows)
    rows[:, 1:] = rows[0, 1:]
    write_frames(tmp_path / "frozen.jsonl", a=rows)
    moving, frozen = table(tmp_path, "file,subject,label\nmoving.jsonl,a,x\nfrozen.jsonl,a,x").recordings
    with pytest.raises(UserError, match=r"moving\.jsonl is not BVH"):
        describe(moving, euler=True)
    with pytest.raises(UserError, match=r"frozen\.jsonl is nearly all frozen"):
        describe(frozen)


def test_an_untracked_head_gets_no_map(labels, caplog):
    corpus = read_corpus(labels)
    for recording in corpus.recordings:
        recording.rows = without(recording.rows, [HEAD], head_rotation=True)
    assert list(atlas.plots(corpus, {"head": 4}, 0)) == []
    assert "no map of the head" in caplog.text


def test_the_left_out_subject_is_not_a_training_rows_partner(labels):
    pairs = [("ann", "bob"), ("bob", "ann"), ("cat", "dan"), ("dan", "cat")]
    rows = [f"{own}0.bvh,{own},x,../{labels.parent.name}/{other}0.bvh" for own, other in pairs]

    def movers(train, test):
        return [one.path.stem for one in train.recordings], [one.path.stem for one in test.recordings]

    corpus = swap(table(labels.parent, "\n".join(["file,subject,label,partner_file", *rows])))
    assert run_folds([apart(*by_subject(corpus, ["ann"]))], movers)[0] == (["dan0", "cat0"], ["bob0"])
    with pytest.raises(UserError, match="two pairs of people"):
        apart(*by_subject(replace(corpus, recordings=corpus.recordings[:2]), ["ann"]))


def test_the_partner_is_the_other_person_over_the_same_seconds(tmp_path):
    ann, bob = performer(180, 1).rows(), performer(180, 2).rows()
    write_frames(tmp_path / "both.jsonl", ann=ann, bob=bob)
    write_frames(tmp_path / "late.jsonl", bob=bob + 100 * np.eye(bob.shape[1])[0])
    header = "file,subject,label,partner_file,start_s,end_s\n"
    (swapped,) = swap(table(tmp_path, header + "both.jsonl,Ann,x,both.jsonl,0.99,2.01")).recordings
    assert swapped.subject == "Ann"
    assert positions(swapped.rows) == pytest.approx(positions(bob[60:121]))
    for row, cause in {
        "both.jsonl,ann,x,": "needs a `partner_file`",
        "both.jsonl,ann,x,late.jsonl": "one clock",
        "late.jsonl,bob,x,late.jsonl": "one person other than bob",
        "late.jsonl,eve,x,both.jsonl": "one person other than eve",
    }.items():
        with pytest.raises(UserError, match=cause):
            swap(table(tmp_path, header + row))
