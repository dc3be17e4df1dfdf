"""`plan`, `diagnose`, `network`, `train gestures` and `evaluate gestures`."""

import json
import subprocess
import sys

import pytest

from agent.messages.gestures import Referent, Request
from agent.models import SHIPPED
from agent.planner.planner import Planner

REQUESTS = [{"id": 1, "text": "{ä", "referent": {"shape": "round2d"}}, {"id": 2, "referent": {"shape": "U"}}]


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Two speakers, no `gesture` column, and a handshape and an evidence column of the lab's own."""
    path = tmp_path_factory.mktemp("lab") / "lab.csv"
    rows = ["<b>Ann</b>,giver,LH,Fist", "<b>Ann</b>,follower,2h,b", "Bo,giver,rh,fist", "Bo,giver,rh,B"] * 15
    path.write_text("\n".join(["speaker,role,handedness,handshape", *rows]))
    return path


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + "\r\n\r\n".join(json.dumps(request, ensure_ascii=False) for request in REQUESTS),
        json.dumps(REQUESTS, indent=2),
        "".join(json.dumps(request, indent=2) for request in REQUESTS),
    ],
    ids=["lines", "list", "objects"],
)
def test_plan_prints_a_gesture_for_each_request(cli, text):
    first, second = lines(cli("plan", stdin=text))
    assert (first["v"], first["type"], first["seq"], first["id"], first["text"]) == (1, "gesture", 1, 1, "{ä")
    assert (first["technique"], second["seq"], second["referent"]["shape"]) == ("drawing", 2, "U")


def test_plan_answers_a_bad_request_in_its_place_and_loses_no_other(cli):
    good = json.dumps(REQUESTS[0])
    text = "\n".join([good, "", '{"id": "b", "referent": {"shape": "blob"}}', '{"referent": {"sha', good])
    result = cli("plan", stdin=text, status=2)
    replies = [(reply["type"], reply["id"]) for reply in lines(result)]
    assert replies == [("gesture", 1), ("error", "b"), ("error", None), ("gesture", 1)]
    (complaint,) = result.stderr.splitlines()
    assert "line 3: `referent.shape` is 'blob': choose from round2d" in complaint
    assert "1 more refused" in complaint
    assert len(cli("plan", "--format", "bml", stdin=text, status=2).stdout.splitlines()) == 2
    assert "is not JSON" in cli("plan", stdin='{"referent": ', status=2).stderr


@pytest.mark.parametrize("words", [["plan"], ["diagnose", "-"]])
def test_a_pipe_is_answered_one_message_at_a_time(words):
    command = [sys.executable, "-m", "agent", *words]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for request in REQUESTS:
            print(json.dumps(request), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == request["id"]


def test_diagnose_reads_what_plan_prints(cli):
    found = lines(cli("diagnose", stdin=cli("plan", stdin=json.dumps(REQUESTS)).stdout))
    assert [next(iter(line["posteriors"]["shape"])) for line in found] == ["round2d", "U"]


def test_trained_speakers_can_be_requested_and_the_rest_comes_from_the_shipped_average(cli, corpus, tmp_path):
    assert "depictions.csv" in cli("train", "gestures", corpus, "--out", tmp_path).stderr
    planner = Planner(tmp_path)

    def plan(speaker, **evidence):
        return planner.plan(Request(speaker=speaker, referent=Referent(shape="round2d"), evidence=evidence))

    giver = plan("<b>Ann</b>", role="Giver")
    assert (giver.technique, giver.handedness, giver.handshape) == ("drawing", "lh", "Fist")
    assert plan("<b>ann</b>", role="follower").handedness == "2h"
    assert plan("stranger") == plan("average")
    assert "no speaker 'stranger'" in cli("network", "--model", tmp_path, "--speaker", "stranger").stderr
    assert plan("Bo", role="bystander") == plan("Bo")
    assert plan("builder", role="giver").handedness == "2h"
    assert plan("Bo", technique="posturing", handshape="ASL-B").handshape != "ASL-B"
    assert "p < .001" in cli("network", "--model", tmp_path).stdout


def test_a_report_never_replaces_the_corpus(cli, corpus):
    before = corpus.read_bytes()
    assert "would replace" in cli("evaluate", "gestures", corpus, "--report", corpus, status=2).stderr
    assert corpus.read_bytes() == before


def test_evaluate_prints_json_and_writes_a_report(cli, corpus, tmp_path):
    page = tmp_path / "report.html"
    (results,) = lines(cli("evaluate", "gestures", corpus, "--json", "--report", page))
    folds, strangers = results["validations"]
    assert (folds["split"], strangers["split"]) == ("5 folds by group", "leave one speaker out")
    assert list(folds["accuracy"]) == ["pooled", "k2", "mcmc", "pc", "npc"]
    assert folds["accuracy"]["pooled"]["individual"]["handedness"] == 100
    assert strangers["accuracy"]["pooled"]["combined"]["handedness"] == 0
    assert (folds["chance"]["handedness"], folds["commonest"]["handedness"]) == (33.33, 50)
    html = page.read_text(encoding="utf-8")
    assert html.count("<img") == 3
    assert "<b>" not in html


def test_one_speaker_can_be_left_one_out(cli, tmp_path):
    path = tmp_path / "one.csv"
    path.write_text("speaker,gesture,technique\n" + "ann,yes,drawing\n" * 5 + "ann,no,\n")
    printed = cli("evaluate", "gestures", path, "--folds", "loo").stdout
    assert "leave one out" in printed
    assert "83.3" in printed
    assert "one speaker" in cli("evaluate", "gestures", path, "--folds", "speaker", status=2).stderr


def test_a_corpus_row_serves_as_evidence_and_new_values_are_pointed_out(cli, tmp_path):
    (tmp_path / "shapes.csv").write_text((SHIPPED / "shapes.csv").read_text() + "dome,round,open,,4 x 2 x 4\n")
    rows = [f"{i},,{i % 2 + 1}.0,{('Dome', 'star')[i > 30]},route,{('lh', '2h')[i % 2]}" for i in range(40)]
    (path := tmp_path / "lab.csv").write_text("\n".join(["start,notes,round,shape,goal,handedness", *rows]))
    said = cli("train", "gestures", path, "--out", tmp_path).stderr
    assert "`shape` has new values (star): add them to shapes.csv" in said
    assert "`goal` has new values (route): only `evidence`" in said
    planner = Planner(tmp_path)
    for number, hand in [(1, "lh"), (2.0, "2h"), ("1.0", "lh")]:
        request = Request(referent=Referent(shape="dome"), evidence={"start": 3, "notes": "", "round": number})
        assert next(iter(planner.plan(request).why.posteriors["handedness"])) == hand


def test_a_corpus_with_dozens_of_handshapes_gives_a_model_that_loads(cli, tmp_path):
    rows = [f"ann,shape {i % 12},hand {i % 48}" for i in range(480)]
    (path := tmp_path / "lab.csv").write_text("\n".join(["speaker,shape,handshape", *rows]))
    cli("train", "gestures", path, "--out", tmp_path)
    planner, window = Planner(tmp_path), Referent(shape="round2d")
    assert planner.plan(Request(speaker="ann", referent=window)).handshape.startswith("hand")
    assert planner.plan(Request(speaker="modeller", referent=window)).handshape == "ASL-O"
