import json
import wave
from itertools import pairwise

import numpy as np
import pybvh
import pytest

from agent import models
from agent.baking import to_wav, whole_performance
from agent.config import Behaviour
from agent.messages.gestures import Cancelled
from agent.messages.utterances import Speech, Utterance
from agent.messages.wire import Tick
from agent.streams.recording import FORMAT_VERSION, Header, Recorder
from tests.animation.samples import make, say
from tests.body.characters import Player, character

TEXT = "The exit is on your left."
VOWELS = ["viseme_aa", "viseme_E", "viseme_I", "viseme_O", "viseme_U"]


@pytest.fixture
def guide(tmp_path):
    (tmp_path / "guide.glb").write_bytes(character(shapes=VOWELS))
    return tmp_path / "guide.glb"


def clip(path):
    return Player(path.read_bytes()), json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))


def opening(player, times):
    return sum(player.weights(len(player.nodes) - 1, np.asarray(times)).values())


def points_on_time(player, gesture):
    [(side, path)] = gesture["strokes"].items()
    [wrist] = player.places(player.node(f"{side}Hand"), np.array([path[-1]["t"]]))
    return np.linalg.norm((wrist - (0, 1.39, 0)) * 0.55 / 0.53 - path[-1]["position"]) < 0.05


def test_text_becomes_a_character_that_plays_its_performance_and_always_the_same_bytes(cli, guide, tmp_path):
    for name in ("clip", "again"):
        cli("bake", TEXT, "--avatar", guide, "--out", tmp_path / f"{name}.glb")
    for suffix in ("glb", "json"):
        assert (tmp_path / f"clip.{suffix}").read_bytes() == (tmp_path / f"again.{suffix}").read_bytes()
    player, performance = clip(tmp_path / "clip.glb")
    assert (performance["type"], performance["text"]) == ("performance", TEXT)
    assert points_on_time(player, next(g for g in performance["gestures"] if g["kind"] == "deictic"))
    left = performance["words"][-1]
    assert opening(player, np.linspace(left["start"], left["end"], 20)).max() > 0.4
    assert opening(player, [player.seconds]) < 0.01
    assert performance["duration"] <= player.seconds < performance["duration"] + 3
    assert not (tmp_path / "clip.wav").exists()


def test_the_utterances_of_a_file_follow_each_other_on_one_clock(cli, guide, tmp_path):
    messages = [{"text": "Go past the ", "id": "a", "more": True}, {"text": "tower.", "id": "a"}, {"text": TEXT}]
    (tmp_path / "talk.jsonl").write_text("\n".join(json.dumps({"type": "utterance"} | m) for m in messages))
    cli("bake", tmp_path / "talk.jsonl", "--avatar", guide, "--out", tmp_path / "clip.glb")
    player, performance = clip(tmp_path / "clip.glb")
    words, point = performance["words"], [g for g in performance["gestures"] if g["kind"] == "deictic"][-1]
    assert " ".join(word["word"] for word in words) == f"Go past the tower. {TEXT}"
    assert all(first["end"] <= second["start"] for first, second in pairwise(words))
    assert words[point["word"]]["word"] == "left."
    assert points_on_time(player, point)


def test_plain_lines_give_a_bvh_of_the_length_asked_for(cli, tmp_path):
    (tmp_path / "talk.txt").write_text("[wave] Hello.\r\n\r\nGoodbye.\r\n", encoding="utf-16")
    (tmp_path / "clip.wav").touch()
    said = cli("bake", tmp_path / "talk.txt", "--out", tmp_path / "clip.bvh", "--seconds", 12).stderr
    assert "clip.wav was there before" in said
    assert len(pybvh.read_bvh_file(tmp_path / "clip.bvh").joint_positions()) == 12 * 60 + 1
    assert json.loads((tmp_path / "clip.json").read_text())["text"].split() == ["Hello.", "Goodbye."]


def test_a_recording_keeps_its_times_and_its_interruptions(cli, guide, tmp_path):
    header = Header(FORMAT_VERSION, Behaviour(), 0, None, models.fingerprint(None))
    recorder = Recorder(tmp_path / "run.rec", header)
    recorder.write(Utterance(text="One, two, three, four, five, six, seven, eight, nine."), 3.0)
    recorder.write(Utterance(text=TEXT), 5.0)
    recorder.write(Tick(12.0), 12.0)
    recorder.close()
    cli("bake", tmp_path / "run.rec", "--avatar", guide, "--out", tmp_path / "clip.glb")
    player, performance = clip(tmp_path / "clip.glb")
    words = {word["word"]: word["start"] for word in performance["words"]}
    assert 3 <= words["One,"] < 5 <= words["The"] < 6
    assert "nine." not in words
    assert player.seconds == pytest.approx(12)
    assert opening(player, np.arange(0, 2.8, 0.05)).max() < 0.01
    assert points_on_time(player, [g for g in performance["gestures"] if g["kind"] == "deictic"][-1])
    assert "no sound" in cli("bake", tmp_path / "run.rec", "--voice", "--out", tmp_path / "a.bvh", status=2).stderr


def test_the_lips_open_with_the_sound_of_the_voice(cli, voice, guide, tmp_path):
    (tmp_path / "talk.txt").write_text("My mother may buy a map.\nPapa, mop the top.")
    cli("bake", tmp_path / "talk.txt", "--avatar", guide, "--out", tmp_path / "clip.glb", "--voice")
    with wave.open(str(tmp_path / "clip.wav")) as file:
        rate_hz, samples = file.getframerate(), np.frombuffer(file.readframes(file.getnframes()), "<i2")
    player, _ = clip(tmp_path / "clip.glb")
    assert len(samples) / rate_hz == pytest.approx(player.seconds, abs=0.02)
    edges = np.arange(0, len(samples), rate_hz // 100)
    loudness = np.sqrt(np.add.reduceat(samples.astype(float) ** 2, edges))
    lags = np.arange(-0.3, 0.3, 0.01)
    fits = [np.corrcoef(loudness, opening(player, edges / rate_hz + 0.005 + lag))[0, 1] for lag in lags]
    assert abs(lags[np.argmax(fits)]) <= 0.05
    assert max(fits) > 0.5


def test_a_cancel_cuts_the_sound_and_the_words_of_only_what_came_before_it(tmp_path):
    def sound(level):
        return Speech(id="u", start=0.5, rate_hz=10, samples=np.full(20, level, "<i2").tobytes())

    first, second = say("a b c d", [make(start=1.6)]), say("e")
    timeline = [(1, sound(1)), (1, first), (2, Cancelled(id="u")), (2, sound(2)), (2, second)]
    (tmp_path / "clip.wav").write_bytes(to_wav(timeline, 5))
    with wave.open(str(tmp_path / "clip.wav")) as file:
        assert (
            np.frombuffer(file.readframes(99), "<i2").tolist() == np.repeat([0, 1, 0, 2, 0], [15, 5, 5, 20, 5]).tolist()
        )
    whole = whole_performance(timeline, 5)
    assert [(word.word, word.start) for word in whole.words] == [("a", 1), ("b", 1.5), ("e", 2)]
    assert not whole.gestures


def test_a_gesture_without_words_adds_no_line_to_the_text():
    assert whole_performance([(0, make()), (2, say("a")), (4, make()), (6, say("b"))], 9).text == "a\nb"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("Hi. --out clip.fbx", "ends in .glb or .bvh"),
        ("Hi. --out clip.glb", "add --avatar"),
        ("Hi. --avatar guide.glb --out guide.glb --force", "is an input"),
        ("bad.json --out bad.bvh --force", "is an input"),
        ("Hi. --out bad.bvh", "bad.json exists"),
        ("guide.glb --out clip.bvh", "goes after --avatar"),
        ("tlak.jsonl --out clip.bvh", "cannot read tlak.jsonl"),
        ("bad.json --out clip.bvh", "bad.json, line 2"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(cli, guide, tmp_path, arguments, cause):
    (tmp_path / "bad.json").write_text('{"type": "utterance", "text": "Hi."}\n{"type": "utterance"}\n')
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in cli("bake", *arguments.split(), status=2, cwd=tmp_path).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
