"""A study as a researcher runs it: one process, a recording, and then tables."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pytest

from agent.models import SHIPPED
from agent.performer import MOOD_S
from agent.streams.recording import describe
from tests.live.forked import Forked
from tests.live.harness import WINDOW
from tests.sensing.motions import rows_of

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def study(tmp_path_factory, cli):
    """Two participants, with stances on for the first and off for the second."""
    folder, began = tmp_path_factory.mktemp("study"), datetime.now(UTC)
    with Forked("--record", folder / "run.rec") as run:
        for subject, stances, marker in (("P01", True, "adaptive"), ("=P02", False, "=1+1")):
            run.ask({"type": "configure", "stances": stances})
            run.ask({"type": "marker", "text": marker})
            run.show(rows_of(MOOD_S), subject)
            run.ask({"type": "utterance", "id": subject, "text": "Go past the round window.", "subject": subject})
            run.ask({"type": "cancel", "id": subject} if stances else WINDOW)
            run.ask({"type": "reset"})
            run.until("reset")
        run.stop()
    cli("replay", folder / "run.rec", "--tables", folder)
    tables = {path.stem: pd.read_csv(path, parse_dates=["time"]) for path in folder.glob("*.csv")}
    return folder, tables, run.heard, (began, datetime.now(UTC))


def test_every_row_is_on_one_clock_which_is_the_walls(study):
    _, tables, _, (began, ended) = study
    rows = pd.concat([table[["time", "elapsed_s"]] for table in tables.values()])
    assert rows.time.between(began, ended).all()
    starts = rows.time - pd.to_timedelta(rows.elapsed_s, unit="s")
    assert (starts.max() - starts.min()).total_seconds() < 0.25
    second = tables["markers"].elapsed_s[1]
    assert (tables["emotions"].subject == "P01").tolist() == (tables["emotions"].elapsed_s < second).tolist()


def test_the_tables_hold_what_was_published(study):
    _, tables, heard, _ = study
    emotions = [message for message in heard if message["type"] == "emotion"]
    assert tables["emotions"].p_positive.tolist() == pytest.approx([e["probabilities"]["positive"] for e in emotions])
    gestures = tables["gestures"]
    assert len(gestures) == sum(message["type"] == "gesture" for message in heard)
    assert gestures.cancelled_s.notna().tolist() == gestures.utterance.notna().tolist()
    assert "window." in gestures.word[gestures.kind == "iconic"].tolist() or "round" in gestures.word.tolist()
    assert tables["utterances"].interrupted.tolist() == [True, True]
    assert tables["cues"].name.value_counts()["arrived"] == 2
    assert tables["settings"].stances.tolist() == [True, True, False]


def test_the_stance_that_it_would_have_taken_is_logged_while_stances_are_off(study):
    on, off = (rows for _, rows in study[1]["stances"].groupby("subject", sort=False))
    assert on.stance.tolist() == on.sensed.tolist() == off.sensed.tolist()
    assert (set(off.stance), len(set(off.sensed)) > 1) == ({"neutral"}, True)


def test_no_text_becomes_a_formula(study):
    for name in ("emotions", "gestures", "utterances", "cues", "stances", "markers"):
        text = (study[0] / f"{name}.csv").read_text(encoding="utf-8")
        assert ("=1+1" in text, ",=" in text, '"=' in text) == (True, False, False)


def test_tables_are_replaced_only_with_force(study, cli):
    recording, folder = study[0] / "run.rec", study[0]
    assert "--force" in cli("replay", recording, "--tables", folder, status=2).stderr
    before = (folder / "emotions.csv").read_bytes()
    cli("replay", recording, "--tables", folder, "--force")
    assert (folder / "emotions.csv").read_bytes() == before


def test_tables_are_refused_once_the_model_has_been_replaced_in_place(cli, tmp_path):
    stances, recording = tmp_path / "model/stances.csv", tmp_path / "run.rec"
    stances.parent.mkdir()
    stances.write_text((SHIPPED / "stances.csv").read_text())
    with Forked("--record", recording, "--model", stances.parent) as run:
        run.stop()
    assert recording.stat().st_mode & 0o077 == 0 or sys.platform == "win32"
    stances.write_text(stances.read_text().replace("0.8", "0.7"))
    assert "have changed" in cli("replay", recording, "--tables", tmp_path / "tables", status=2).stderr
    assert not (tmp_path / "tables").exists()
    assert "have changed" in cli("replay", recording, "--tables", tmp_path / "tables", "--force").stderr


def test_a_recording_is_described_and_its_tables_are_plotted(study):
    folder = study[0]
    text = "\n".join(describe(folder / "run.rec"))
    for fact in ("1200 of P01", "2 marker", "s: adaptive", f"begun {study[3][0]:%Y-%m-%d}"):
        assert fact in text
    command = [sys.executable, EXAMPLES / "plot_study.py", folder, folder / "plot.png"]
    assert "adaptive" in subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert (folder / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_lessons_are_kept_between_runs_and_over_a_reset_and_replay_exactly(tmp_path, cli):
    people, rows, name = tmp_path / "people", rows_of(20), "../P01"
    with Forked("--people", people) as run:
        run.show(rows, name)
        assert run.ask({"type": "teach", "label": "subdued", "seconds": 15})["seconds"]["subdued"] > 10
    (stored,) = people.iterdir()
    with Forked("--people", people, "--record", tmp_path / "run.rec") as run:
        for subject, taught in ((name, True), ("P02", False)):
            run.show(rows[:90], subject)
            assert (run.heard[-1]["untaught"] is not None) == taught
        run.ask({"type": "reset", "subject": name})
        run.show(rows[:90], name)
        assert run.heard[-1]["untaught"] is not None
        run.stop()
    assert stored.exists()
    stored.unlink()
    heard = [message for message in run.heard if message["type"] != "status"]
    assert list(map(json.loads, cli("replay", tmp_path / "run.rec").stdout.splitlines()))[: len(heard)] == heard
