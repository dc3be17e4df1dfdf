"""`emotion/` holds a small adapted model that commit 3ef32dc trained on synthetic motion, and what it sensed."""

from pathlib import Path

import numpy as np
import pytest

from agent.errors import UserError
from agent.motion.skeleton import Motion
from agent.sensing.model import EmotionModel
from agent.sensing.sensor import Sensor
from agent.sensing.window.features import FEATURES

FOLDER = Path(__file__).parent / "emotion"


def probabilities(sensor):
    rows = np.load(FOLDER / "sensed.npz")["rows"]
    return np.array([[*m.probabilities.values()] for m in sensor.feed(Motion("user", rows)) if m.type == "emotion"])


def test_it_gives_the_probabilities_that_it_gave():
    expected = np.load(FOLDER / "sensed.npz")["probabilities"]
    assert probabilities(Sensor(FOLDER / "model", 2)) == pytest.approx(expected, abs=0.01)


def test_it_can_be_taught_and_saved_again(tmp_path):
    sensor = Sensor(FOLDER / "model", 2)
    before = probabilities(sensor)
    sensor.teach("user", "subdued", 30)
    sensor.model.with_lessons(sensor.model.manifest, sensor.subjects["user"].save_lessons()).save(tmp_path)
    assert probabilities(Sensor(tmp_path, 2))[-1, 2] > 1.5 * before[-1, 2]


def test_it_is_refused_if_the_filter_bands_move(monkeypatch):
    monkeypatch.setitem(FEATURES["energy"].settings, "bands_hz", [0.5, 1, 2, 4, 8])
    with pytest.raises(UserError, match="the feature `energy`"):
        EmotionModel.load(FOLDER / "model")
