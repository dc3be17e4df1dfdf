"""A performer that 0.1.0 wrote, and the speakers, the folder of people and the further settings of 0.2.0."""

import json
from itertools import islice
from pathlib import Path

import pytest

from agent.config import Settings, load_settings
from agent.live.lessons import LessonFolder
from agent.performer import perform
from agent.planner.planner import Planner

HERE = Path(__file__).parent


def test_a_performer_moves_as_it_did():
    *_, last = islice(perform(0, HERE / "performer/model"), 30)
    assert last.rows[0] == pytest.approx(json.loads((HERE / "performer/frame_29.json").read_text()), abs=1e-3)


def test_pooled_speakers_choose_as_they_did_and_keep_their_links_and_unused_columns():
    styles = Planner(HERE / "learned_speakers/model_0.2.0").styles
    for speaker, posterior in json.loads((HERE / "learned_speakers/expected_0.2.0.json").read_text()).items():
        assert styles.network(speaker).posterior("handedness", {"role": "follower"}) == pytest.approx(
            posterior, abs=1e-6
        )
    assert styles.manifest.links["Ann"]["handedness"] == {"role": 0.001}
    assert styles.manifest.unused == ["note"]


@pytest.mark.parametrize("name", ["P02", "p02", "Zo\u00eb", "Zoe\u0308"])
def test_people_are_found_under_the_names_that_their_files_were_given(name):
    assert LessonFolder(HERE / "people").load(name) == (HERE / "emotion/model-2.lessons").read_bytes()


def test_the_further_settings_are_read():
    assert load_settings(HERE / "settings_0.2.0.toml") == Settings(
        gestures=False, greet=True, people=HERE / "people", voice=True, voice_model="en_US-amy-low"
    )
