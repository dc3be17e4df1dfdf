"""`plan` and `diagnose`."""

import json
import subprocess
import sys

import pytest

REQUESTS = [{"id": 1, "text": "{ä", "referent": {"shape": "round2d"}}, {"id": 2, "referent": {"shape": "U"}}]


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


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


def test_plan_performs_utterances_and_ends_a_stream_that_its_input_leaves_open(cli):
    messages = [
        {"type": "configure", "speaker": "builder"},
        {"type": "marker", "text": "trial 1"},
        {"type": "utterance", "id": "u", "text": "Turn left. Then you see the ch", "more": True},
        {"type": "utterance", "id": "u", "text": "urch", "more": True},
    ]
    replies = lines(cli("plan", "--scene", "town", stdin="\n".join(map(json.dumps, messages))))
    assert [(reply["type"], reply["seq"], reply["speaker"]) for reply in replies] == [
        ("performance", seq, "builder") for seq in (1, 2, 3)
    ]
    assert "".join(reply["text"] for reply in replies) == "Turn left. Then you see the church"
    assert replies[2]["gestures"][-1]["referent"]["extents"] == [14, 22, 16]
    (block,) = cli("plan", "--format", "bml", "--character", "ada", stdin=json.dumps(messages)).stdout.splitlines()
    assert (block.count("<speech"), 'characterId="ada"' in block) == (1, True)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_plan_reads_files_as_windows_saves_them(cli, tmp_path, encoding):
    text = "The café has a façade that the visitors’ guide calls “naïve”."  # noqa: RUF001
    path = tmp_path / "say.jsonl"
    path.write_text(2 * (json.dumps({"type": "utterance", "text": text}, ensure_ascii=False) + "\n"), encoding)
    assert [reply["text"] for reply in lines(cli("plan", path))] == [text, text]
