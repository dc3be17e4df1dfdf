"""`run --voice` with the real Piper and a real voice."""

import json
import shutil
import time

import msgpack
import numpy as np
import psutil
import pytest
import zmq

from agent.messages.voicing import Phrase
from agent.messages.wire import pack
from agent.session import Session
from agent.streams.recording import Recording
from agent.voice.synthesis import speak
from tests.live.harness import Running, connect

TEXT = "Dr. Lee paid $25.50 on the 2nd. Then, at last, turn left."


@pytest.fixture(scope="module")
def run(tmp_path_factory, voice):
    recording = tmp_path_factory.mktemp("voice") / "run.rec"
    with Running("--voice", "--record", recording, "--scene", "town") as running:
        running.recording = recording
        running.ask({"type": "configure", "narration": False})
        yield running


def say(run, text, **fields):
    return run.ask({"type": "utterance", "text": text, **fields})


def sound_of(run, id):
    """The rate, and the samples on the performance's own clock."""
    run.until("performance", lambda performance: performance["id"] == id)
    pieces = [message for message in run.heard if message["type"] == "speech" and message["id"] == id]
    rate, samples = pieces[0]["rate_hz"], np.zeros(0)
    for piece in pieces:
        gap = np.zeros(round(piece["start"] * rate) - len(samples))
        samples = np.concatenate([samples, gap, np.frombuffer(piece["samples"], "<i2") / 32768])
    return rate, samples


def test_words_are_timed_by_the_sound_that_is_published(run):
    performance = say(run, TEXT, id="a")
    rate, samples = sound_of(run, "a")
    words = {word["word"]: (word["start"], word["end"]) for word in performance["words"]}
    assert list(words) == TEXT.split()

    def loudness(start, end):
        return samples[int(start * rate) : int(end * rate)].std()

    assert min(loudness(*span) for span in words.values()) > 0.02
    assert loudness(words["2nd."][1] + 0.05, words["Then,"][0] - 0.05) < 0.02
    assert loudness(words["left."][1] + 0.05, 99) < 0.02
    assert np.diff(words["$25.50"]) > 5 * np.diff(words["the"]) > 0
    (point,) = [gesture for gesture in performance["gestures"] if gesture["name"] == "point"]
    assert point["timing"]["stroke_start"] < words["left."][1]
    assert point["timing"]["relax"] > words["left."][0]
    assert {"aa", "closed"} <= {shape["shape"] for shape in performance["mouth"]}


def test_a_stream_is_spoken_clause_by_clause_and_a_new_utterance_interrupts_it(run):
    began = time.monotonic()
    replies = [say(run, piece, id="b", more=True) for piece in ("Go past the ro", "und window. And th", "en go on. So")]
    waited_s = time.monotonic() - began
    assert [len(reply["words"]) for reply in replies] == [0, 5, 4]
    assert replies[2]["words"][0]["start"] + waited_s > replies[1]["words"][-1]["end"]
    say(run, "No.", id="c")
    run.until("cancel", lambda cancel: cancel["id"] == "b")


def test_a_preview_is_silent_until_it_is_performed(run):
    preview = say(run, "Turn left.", id="d", preview=True)
    run.ask({"type": "marker", "text": "previewed"})
    run.until("marker")
    assert not [message for message in run.heard if message.get("id") == "d"]
    assert run.ask({"type": "perform", "id": "d"})["words"] == preview["words"]
    rate, samples = sound_of(run, "d")
    assert len(samples) / rate == pytest.approx(preview["words"][-1]["end"], abs=0.8)


def test_what_is_cancelled_while_it_waits_is_answered_and_never_spoken(run):
    with connect(zmq.DEALER, run.requests) as client:
        client.send_json({"type": "utterance", "id": "e", "text": TEXT})
        client.send_json({"type": "cancel", "id": "e"})
        assert [client.recv_json().get("code") for _ in range(2)] == [None, "cancelled"]


def test_a_long_text_that_is_cancelled_does_not_hold_up_the_next(run):
    """Whole, these digits would take the voice minutes."""
    with connect(zmq.DEALER, run.requests) as client:
        client.send_json({"type": "utterance", "id": "long", "text": ("1234567890 " * 400)[:4096]})
        run.ask({"type": "marker", "text": "it has begun"})
        client.send_json({"type": "cancel", "id": "long"})
        client.send_json({"type": "utterance", "id": "next", "text": "So."})
        assert [client.recv_json()["type"] for _ in range(3)] == ["cancel", "error", "performance"]


def test_perform_marker_and_reset_do_not_overtake_the_utterances_before_them(run):
    with connect(zmq.DEALER, run.requests) as client:
        client.send_json({"type": "utterance", "id": "p", "text": "So.", "preview": True})
        client.send_json({"type": "perform", "id": "p"})
        client.send_json({"type": "marker", "text": "performed"})
        assert [client.recv_json()["type"] for _ in range(3)] == ["performance", "performance", "marker"]
        assert sound_of(run, "p")[1].any()
        client.send_json({"type": "utterance", "id": "q", "text": TEXT * 50})
        client.send_json({"type": "reset"})
        assert [client.recv_json()["type"] for _ in range(2)] == ["error", "reset"]


def test_a_text_gets_the_same_sound_each_time_and_the_stance_sets_its_pace(run):
    for id, stance in enumerate(["calming", "calming", "lively"]):
        say(run, "Go past the gate.", id=id, stance=stance)
    first, second, lively = (sound_of(run, id)[1] for id in range(3))
    assert (first.tolist() == second.tolist(), len(lively) < 0.95 * len(first)) == (True, True)


def test_a_voice_that_lacks_a_phoneme_says_the_rest(voice, tmp_path):
    config = json.loads(voice.with_suffix(".onnx.json").read_text(encoding="utf-8"))
    del config["phoneme_id_map"]["\N{COMBINING VERTICAL LINE BELOW}"]  # as in "button"; the older voices have none
    (tmp_path / "voice.onnx.json").write_text(json.dumps(config))
    shutil.copy(voice, tmp_path / "voice.onnx")
    words = ["Press", "the", "button."]
    sound = speak(str(tmp_path), Phrase(1, words, words))
    assert all(0.03 < word.end - word.start < word.end <= sound.seconds for word in sound.words[1:])
    assert [word.word for word in sound.words] == words


def test_a_stream_goes_on_past_a_piece_that_was_refused(run):
    say(run, "Go ", id="r", more=True)
    assert say(run, "away. And ", id="r", more=True, speaker="nobody")["type"] == "error"
    assert say(run, "on.", id="r")["text"] == "Go on."


def test_a_tag_that_names_a_landmark_is_not_said_and_an_empty_list_is_no_word_times(run):
    performance = say(run, "[point church] Go.", id="t", words=[])
    run.until("performance", lambda performance: performance["id"] == "t")
    (word,) = performance["words"]
    assert word["start"] <= performance["mouth"][0]["start"] < performance["mouth"][-1]["end"] <= word["end"] + 0.001
    assert word["end"] - word["start"] < 0.8


@pytest.mark.parametrize("text", ["", " \n", "[wave]", "...", "🙂 **"])
def test_a_text_with_nothing_to_say_is_performed_in_silence(run, text):
    performance = say(run, text)
    assert (performance["type"], performance["mouth"]) == ("performance", [])


@pytest.mark.parametrize(("fault", "told"), [("kill", "stopped"), ("suspend", "froze")])
def test_a_voice_that_dies_or_freezes_comes_back_and_status_says_so(run, fault, told):
    (voice,) = [child for child in psutil.Process(run.process.pid).children() if "spawn_main" in str(child.cmdline())]
    getattr(voice, fault)()
    if fault == "kill":  # while it is idle
        run.until("status", lambda status: told in str(status["problems"]))
    assert say(run, "Hello.")["mouth"]
    if fault == "suspend":  # while it is needed
        run.until("status", lambda status: told in str(status["problems"]))


def test_the_run_replays_without_the_voice_and_its_recording_holds_the_sound(run):
    say(run, "[wave] Hello. " + TEXT * 3, id="last")
    run.ask({"type": "cancel", "id": "last"})
    run.until("finished", lambda finished: finished["id"] == "last")
    recording = Recording(run.recording)
    steps = Session.of_recording(recording).replay(recording.moments())
    replayed = [msgpack.unpackb(pack(message)) for _, outcome in steps for message in outcome.published]
    heard = [message for message in run.heard if message["type"] != "status"]
    assert replayed[len(replayed) - len(heard) :] == heard
