"""The recordings of versions 0.1.0 and 0.2.0, and a settings file, still open whole."""

import json
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from agent.config import TOWN, Settings, load_settings
from agent.streams.recording import Recording

HERE = Path(__file__).parent


def test_a_recording_of_format_1_has_all_its_entries_and_replays_with_the_same_choices(cli):
    kinds = Counter(type(entry).__name__ for entry in Recording(HERE / "run.rec"))
    assert [kinds[kind] for kind in ("Request", "Perform", "Cancel", "Reset")] == [2, 1, 1, 1]
    assert len(cli("frames", HERE / "run.rec").stdout.splitlines()) == 60
    replayed = list(map(json.loads, cli("replay", HERE / "run.rec").stdout.splitlines()))
    forms = [(m["id"], m["speaker"], m["technique"], m["handshape"]) for m in replayed if m["type"] == "gesture"]
    assert forms == [("w", "builder", "posturing", "ASL-C"), ("p", "builder", "shaping", "ASL-C")]
    assert sum(message["type"] == "emotion" for message in replayed) == 20


def test_its_tables_invent_no_wall_clock(cli, tmp_path):
    assert "no wall clock" in cli("replay", HERE / "run.rec", "--tables", tmp_path).stderr
    emotions = pd.read_csv(tmp_path / "emotions.csv")
    assert (emotions.time.isna().all(), emotions.elapsed_s.iloc[-1] >= 1) == (True, True)


def test_a_recording_of_format_2_keeps_its_frames_and_the_times_of_a_streams_later_piece(cli, tmp_path):
    recording = HERE / "run_format_2.rec"
    assert len(cli("frames", recording).stdout.splitlines()) == 45
    replayed = list(map(json.loads, cli("replay", recording, "--replies").stdout.splitlines()))
    _, second = (message for message in replayed if message["type"] == "performance")
    assert [word["start"] for word in second["words"]] == pytest.approx([0.5, 1], abs=0.002)
    assert "error" not in {message["type"] for message in replayed}
    assert "earlier version" in cli("replay", recording, "--tables", tmp_path).stderr
    assert pd.read_csv(tmp_path / "utterances.csv")[["marker", "text", "heard"]].values.tolist() == [
        ["trial 1", "Go on. Turn left.", "Go on."]
    ]


def test_every_setting_of_format_1_is_read():
    assert load_settings(HERE / "settings.toml") == Settings(
        source=["vmc://127.0.0.1:39539?subject=visitor", "tcp://127.0.0.1:5555"],
        publish=["tcp://127.0.0.1:5566"],
        requests="tcp://127.0.0.1:5567",
        mqtt="mqtt://127.0.0.1",
        emotion_rate=5,
        speaker="builder",
        stances=False,
        align=True,
        subjects=["room1-*"],
        dashboard=8080,
        scene=TOWN,
        record=HERE / "run.rec",
        model=HERE / "our-model",
    )
