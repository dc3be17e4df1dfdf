"""`train gestures`, `evaluate gestures` and `network`."""

import json
import logging
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from agent.cli.main import main
from agent.messages.gestures import Referent, Request
from agent.models import SHIPPED
from agent.planner.planner import Planner
from agent.training.gestures.corpus.reading import read_corpus

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests/released/learned_speakers"
NET = 'node handedness { states = ("rh" "lh"); } potential (handedness) { data = (%s); }'


@pytest.fixture
def run(monkeypatch, capsys, caplog):
    """Runs a command in this process, which saves importing the learners each time."""
    caplog.set_level(logging.INFO, "agent")

    def run_command(*args, status=0):
        caplog.clear()
        monkeypatch.setattr(sys, "argv", ["gesture-agent", *map(str, args)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed, errors = capsys.readouterr()
        assert (ended.value.code or 0) == status, errors
        return SimpleNamespace(printed=printed, said=caplog.text + errors)

    return run_command


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Two speakers, no `gesture` column, and a handshape and an evidence column of the lab's own."""
    path = tmp_path_factory.mktemp("lab") / "lab.csv"
    rows = ["<b>Ann</b>,giver,LH,Fist", "<b>Ann</b>,follower,2h,b", "Bo,giver,rh,fist", "Bo,giver,rh,B"] * 15
    path.write_text("\n".join(["speaker,role,handedness,handshape", *rows]))
    return path


def favourite(folder, speaker, choice="handedness"):
    return next(iter(Planner(folder).styles.network(speaker).posterior(choice, {})))


def stored(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_training_again_keeps_the_other_speakers_and_replaces_one_only_when_forced(run, tmp_path):
    def train(rows, *options, status=0):
        (tmp_path / "lab.csv").write_text("speaker,handedness,handshape\n" + rows * 20)
        return run("train", "gestures", tmp_path / "lab.csv", "--out", model, *options, status=status).said

    model = tmp_path / "model"
    train("Ann,lh,Fist\n")
    assert "Kept as they were: average, Ann" in train("Bo,2h,FIST\n")
    assert [favourite(model, name) for name in ("Ann", "Bo", "average")] == ["lh", "2h", "lh"]
    assert favourite(model, "Bo", "handshape") == "Fist"
    assert "Ann" in Planner(model).styles.manifest.links
    before = stored(model)
    assert "already has the speaker Ann" in train("ANN,rh,B\nCy,rh,B\n", status=2)
    assert "already has the speaker average" in train(",rh,B\n", status=2)
    assert stored(model) == before
    assert "Replaced: average, Ann" in train("ANN,rh,B\n", "--force")
    assert [favourite(model, name) for name in ("ANN", "Bo", "average")] == ["rh", "2h", "rh"]
    assert "Ann" not in Planner(model).styles.names


def test_an_earlier_corpuss_unused_columns_are_still_passed_over_as_evidence(run, corpus, tmp_path):
    (first := tmp_path / "first.csv").write_text("speaker,notes,handedness\n" + "Cy,,lh\n" * 20)
    for table in (first, corpus):
        run("train", "gestures", table, "--out", tmp_path / "model")
    request = Request(speaker="Cy", referent=Referent(shape="round2d"), evidence={"notes": "none"})
    assert Planner(tmp_path / "model").plan(request).handedness == "lh"


def test_an_import_needs_a_name_and_replaces_a_speaker_only_when_forced(run, tmp_path):
    def add(odds, *options, status=0):
        (tmp_path / "a.net").write_text(NET % odds)
        return run("network", "--import", tmp_path / "a.net", "--out", tmp_path / "model", *options, status=status).said

    assert "needs --speaker" in add("1 9", status=2)
    assert not (tmp_path / "model").exists()
    add("1 9", "--speaker", "P1")
    assert "--force" in add("9 1", "--speaker", "p1", status=2)
    assert favourite(tmp_path / "model", "P1") == "lh"
    add("9 1", "--speaker", "P1", "--force")
    assert favourite(tmp_path / "model", "P1") == "rh"


def test_an_export_replaces_a_file_only_when_forced(run, tmp_path):
    (path := tmp_path / "mine.net").write_text("my work")
    assert "--force" in run("network", "--export", path, status=2).said
    assert path.read_text() == "my work"
    run("network", "--export", path, "--force")
    assert "potential" in path.read_text()


def test_the_guides_mapping_learns_which_hand_each_speaker_draws_with(run, tmp_path):
    example, guide = ROOT / "examples/dyad.txt", (ROOT / "docs/how-to/learn-a-speaker.md").read_text("utf-8")
    (tiers := tmp_path / "tiers.toml").write_text(run("inspect", example).printed)
    assert "'trace-outline' (7)" in run("inspect", example, "--tiers", tiers, status=2).said
    tiers.write_text(re.findall(r"```toml(.*?)```", guide, re.DOTALL)[-1])
    assert f"`{run('inspect', example, '--tiers', tiers).printed.splitlines()[-1]}`" in guide
    run("train", "gestures", example, "--tiers", tiers, "--out", tmp_path / "lab")
    planner = Planner(tmp_path / "lab")
    for speaker, hand in [("P1", "rh"), ("P2", "lh")]:
        gesture = planner.plan(Request(speaker=speaker, referent=Referent(shape="round2d")))
        assert (gesture.technique, gesture.handedness) == ("drawing", hand)


def test_a_released_mapping_gives_the_rows_that_it_gave():
    cases = read_corpus(RELEASED / "route.eaf", RELEASED / "tiers.toml").cases
    assert [cases.known(i) for i in range(len(cases))] == json.loads((RELEASED / "expected.json").read_text())["rows"]


def test_released_speakers_choose_as_they_did_also_after_others_are_added(run, corpus, tmp_path):
    expected = json.loads((RELEASED / "expected.json").read_text())["handedness_of_a_giver"]
    known = {"role": "giver", "technique": "drawing"}
    known |= {"last_gesture": "true", "last_technique": "shaping", "last_handedness": "2h"}
    shutil.copytree(RELEASED / "model", tmp_path / "model")
    run("train", "gestures", corpus, "--out", tmp_path / "model")
    for folder in (RELEASED / "model", tmp_path / "model"):
        styles = Planner(folder).styles
        for speaker, posterior in expected.items():
            assert styles.network(speaker).posterior("handedness", known) == pytest.approx(posterior, abs=1e-6)


def test_trained_speakers_can_be_requested_and_the_rest_comes_from_the_shipped_average(run, corpus, tmp_path):
    assert (
        f"add them to {tmp_path / 'depictions.csv'} (start it as a copy"
        in run("train", "gestures", corpus, "--out", tmp_path).said
    )
    planner = Planner(tmp_path)

    def plan(speaker, **evidence):
        return planner.plan(Request(speaker=speaker, referent=Referent(shape="round2d"), evidence=evidence))

    giver = plan("<b>Ann</b>", role="Giver")
    assert (giver.technique, giver.handedness, giver.handshape) == ("drawing", "lh", "Fist")
    assert plan("<b>ann</b>", role="follower").handedness == "2h"
    assert "'stranger': choose from" in run("network", "--model", tmp_path, "--speaker", "stranger", status=2).said
    assert plan("Bo", role="bystander") == plan("Bo")
    assert plan("builder", role="giver").handedness == "2h"
    assert plan("Bo", technique="posturing", handshape="ASL-B").handshape != "ASL-B"
    assert "p < .001" in run("network", "--model", tmp_path).printed


def test_a_report_never_replaces_the_corpus(run, corpus):
    before = corpus.read_bytes()
    assert "would replace" in run("evaluate", "gestures", corpus, "--report", corpus, status=2).said
    assert corpus.read_bytes() == before


def test_evaluate_prints_json_and_writes_a_report(run, corpus, tmp_path):
    page = tmp_path / "report.html"
    results = json.loads(run("evaluate", "gestures", corpus, "--json", "--report", page).printed)
    folds, strangers = results["validations"]
    assert (folds["split"], strangers["split"]) == ("5 folds by group", "leave one speaker out")
    assert list(folds["accuracy"]) == ["pooled", "k2", "mcmc", "pc", "npc"]
    assert folds["accuracy"]["pooled"]["individual"]["handedness"] == 100
    assert strangers["accuracy"]["pooled"]["combined"]["handedness"] == 0
    assert (folds["chance"]["handedness"], folds["commonest"]["handedness"]) == (33.33, 50)
    html = page.read_text(encoding="utf-8")
    assert html.count("<img") == 3
    assert "<b>" not in html
    assert "--force" in run("evaluate", "gestures", corpus, "--learner", "k2", "--report", page, status=2).said
    assert page.read_text(encoding="utf-8") == html


def test_one_speaker_can_be_left_one_out(run, tmp_path):
    path = tmp_path / "one.csv"
    path.write_text("speaker,gesture,technique\n" + "ann,yes,drawing\n" * 5 + "ann,no,\n")
    printed = run("evaluate", "gestures", path, "--folds", "loo").printed
    assert "leave one out" in printed
    assert "83.3" in printed
    assert "one speaker" in run("evaluate", "gestures", path, "--folds", "speaker", status=2).said


def test_a_corpus_row_serves_as_evidence_and_new_values_are_pointed_out(run, tmp_path):
    (tmp_path / "shapes.csv").write_text((SHIPPED / "shapes.csv").read_text() + "dome,round,open,,4 x 2 x 4\n")
    rows = [f"{i},,{i % 2 + 1}.0,{('Dome', 'star')[i > 30]},route,{('lh', '2h')[i % 2]}" for i in range(40)]
    (path := tmp_path / "lab.csv").write_text("\n".join(["start,notes,round,shape,goal,handedness", *rows]))
    said = run("train", "gestures", path, "--out", tmp_path).said
    assert f"`shape` has new values (star): add them to {tmp_path / 'shapes.csv'} for" in said
    assert "`goal` has new values (route): only `evidence`" in said
    planner = Planner(tmp_path)
    for number, hand in [(1, "lh"), (2.0, "2h"), ("1.0", "lh")]:
        request = Request(referent=Referent(shape="dome"), evidence={"start": 3, "notes": "", "round": number})
        assert next(iter(planner.plan(request).why.posteriors["handedness"])) == hand


def test_a_corpus_with_dozens_of_handshapes_gives_a_model_that_loads(run, tmp_path):
    rows = [f"ann,shape {i % 12},hand {i % 48}" for i in range(480)]
    (path := tmp_path / "lab.csv").write_text("\n".join(["speaker,shape,handshape", *rows]))
    run("train", "gestures", path, "--out", tmp_path)
    planner, window = Planner(tmp_path), Referent(shape="round2d")
    assert planner.plan(Request(speaker="ann", referent=window)).handshape.startswith("hand")
    assert planner.plan(Request(speaker="modeller", referent=window)).handshape == "ASL-O"
