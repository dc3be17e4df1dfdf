"""Emotion models and lessons that the releases wrote, from synthetic motion, and what those releases sensed with them.

Version 0.1.0 wrote `model`, which is adapted, and `sensed.npz`. Version 0.2.0 wrote the rest. Its lessons for the
shipped model teach the performer's moods of that version as `agitated`, `subdued` and `positive`.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from agent.errors import UserError
from agent.motion.skeleton import Motion
from agent.sensing.model import EmotionModel
from agent.sensing.subject import Subject
from agent.sensing.window.features import FEATURES
from agent.sensor import Sensor
from tests.sensing.motions import chances

FOLDER = Path(__file__).parent / "emotion"


def probabilities(sensor):
    rows = np.load(FOLDER / "sensed.npz")["rows"]
    return np.array([[*m.probabilities.values()] for m in sensor.feed(Motion("user", rows)) if m.type == "emotion"])


def test_it_gives_the_probabilities_that_it_gave():
    expected = np.load(FOLDER / "sensed.npz")["probabilities"]
    assert probabilities(Sensor(FOLDER / "model", 2)) == pytest.approx(expected, abs=0.01)


def test_it_gives_the_labels_that_it_gave():
    sensed = Sensor(FOLDER / "model", 2).feed(Motion("user", np.load(FOLDER / "sensed.npz")["rows"]))
    expected = [None] * 8 + ["positive"] * 41 + [None] * 9 + ["agitated"] * 21
    labels = [message.label for message in sensed if message.type == "emotion"]
    del labels[49], expected[49]  # this reading is nearer to the threshold than the 0.01 by which it may differ
    assert labels == expected


def emotions(model, lessons=None):
    subject = Subject("ada", EmotionModel.load(model), 2)
    if lessons:
        subject.load_lessons((FOLDER / lessons).read_bytes())
    rows = np.load(FOLDER / "sensed.npz")["rows"].astype(float)
    return [message for message in subject.feed(rows) if message.type == "emotion"]


def test_a_model_of_format_2_and_lessons_of_format_1_give_what_they_gave():
    expected = json.loads((FOLDER / "sensed-2.json").read_text())
    plain, taught = emotions(FOLDER / "model-2"), emotions(FOLDER / "model-2", "model-2.lessons")
    assert [one.label for one in plain] == expected["labels"]
    for sensed, name in ((plain, "probabilities"), (taught, "taught")):
        assert chances(sensed) == pytest.approx(np.array(expected[name]), abs=0.01)


def test_lessons_for_the_model_that_was_shipped_hold_for_the_one_that_is_shipped_now():
    subject = Subject("ada", EmotionModel.load(None), 2)
    subject.load_lessons((FOLDER / "shipped-0.2.0.lessons").read_bytes())
    for name, rows in np.load(FOLDER / "taught-moods.npz").items():
        subject.restart()
        subject.feed(rows.astype(float))
        last = subject.read()
        assert last.probabilities[name] > last.untaught[name] + 0.3
    with pytest.raises(UserError, match="another model"):
        emotions(FOLDER / "model-2", "shipped-0.2.0.lessons")


def test_it_can_be_taught_and_saved_again(tmp_path):
    sensor = Sensor(FOLDER / "model", 2)
    before = probabilities(sensor)
    sensor.teach("user", "subdued", 30)
    sensor.model.with_lessons(sensor.model.manifest, sensor.people["user"].subject.save_lessons()).save(tmp_path)
    assert probabilities(Sensor(tmp_path, 2))[-1, 2] > 1.5 * before[-1, 2]


def test_it_is_refused_if_the_filter_bands_move(monkeypatch):
    monkeypatch.setitem(FEATURES["energy"].settings, "bands_hz", [0.5, 1, 2, 4, 8])
    with pytest.raises(UserError, match="the feature `energy`"):
        EmotionModel.load(FOLDER / "model")
