import os
import unicodedata

import numpy as np
import pytest

from agent.live.lessons import LessonFolder
from agent.messages.sensing import Emotion
from agent.motion.skeleton import TIME, Motion
from agent.people import STANCE_HOLD_S, People, Person
from tests.sensing.motions import rows_of, shipped


class Scripted:
    """Stands in for sensing: each "motion" is the reading that it gives."""

    name, refused, recorded, camera = "ada", 0, False, False

    def __init__(self, label, evidence_s, positive):
        chances = {"positive": positive, "agitated": 1 - positive}
        fields = {"subject": "ada", "t": 0, "tracking": "ok", "activation": 0, "valence": 0}
        self.rows = [Emotion(label=label, probabilities=chances, evidence_s=evidence_s, **fields)]

    def sense(self, motion):
        return motion.rows


@pytest.mark.parametrize("neutral", ["neutral", "Neutral"])
def test_a_stance_holds_under_one_label_but_follows_a_change_of_label_at_once(neutral):
    person = Person(Scripted(None, 0, 0), 0, lambda chances: "lively" if chances["positive"] > 0.7 else "gentle", True)
    stances = []
    for reading in [
        ("positive", 10, 0.8),
        ("positive", 10 + STANCE_HOLD_S - 0.1, 0.6),
        ("positive", 10 + STANCE_HOLD_S, 0.6),
        (neutral, 10 + STANCE_HOLD_S + 0.1, 0.8),
    ]:
        person.feed(Scripted(*reading), now=0)
        stances.append(person.stance)
    assert stances == ["lively", "lively", "gentle", "neutral"]


@pytest.fixture
def people():
    return People(shipped(), 10, lambda _: "neutral", answered=True)


def feed(people, start_s, seconds, name="ada", seen=True, **fields):
    rows = rows_of(seconds)
    rows[:, TIME] += start_s
    rows[:, 1:] *= 1 if seen else np.nan
    return people.feed(Motion(name, rows, **fields))[0]


def comings(outputs):
    return [output.name for output in outputs if output.type == "cue" and output.name in ("arrived", "left")]


def test_someone_arrives_within_half_a_second_and_leaves_once_when_their_frames_stop(people):
    [arrived] = [output for output in feed(people, 100, 2) if comings([output])]
    assert (arrived.name, arrived.start, people["ada"].here) == ("arrived", 100, True)
    assert 100.3 < arrived.t <= 100.5
    said = {now: outputs for now in np.arange(0, 40, 0.5) if comings(outputs := people.tick(now))}
    [(when, [left])] = said.items()
    assert (when, left.name, left.start, left.t) == (3.5, "left", pytest.approx(102, abs=0.05), left.start + 3)
    assert not people


def test_a_glimpse_and_an_empty_picture_are_nobody(people):
    assert not comings(feed(people, 0, 0.3) + feed(people, 0.3, 10, seen=False) + people.tick(60))


@pytest.mark.parametrize("how", ["empty frames", "a gap in t", "ticks"])
@pytest.mark.parametrize(("away_s", "expected"), [(1.5, []), (2.6, []), (5, ["left", "arrived"])])
def test_only_an_absence_of_over_three_seconds_is_leaving(people, how, away_s, expected):
    feed(people, 0, 2)
    outputs = feed(people, 2, away_s, seen=False) if how == "empty frames" else []
    outputs += people.tick(away_s) if how == "ticks" else []
    assert comings(outputs + feed(people, 2 + away_s * (how != "ticks"), 2)) == expected


def test_a_new_body_and_forgetting_are_leaving_but_a_restart_is_not(people):
    feed(people, 0, 2)
    assert comings(people["ada"].restart(keep_lessons=False) + feed(people, 2, 2)) == []
    assert comings(feed(people, 4, 2, visit=1)) == ["left", "arrived"]
    assert comings(people["ada"].restart() + feed(people, 6, 4, seen=False, visit=1)) == ["left"]
    assert comings(feed(people, 10, 2, visit=1) + people.forget("ada")) == ["arrived", "left"]


def test_no_time_passes_while_a_video_is_paused(people):
    feed(people, 0, 2, recorded=True)
    assert not people.tick(60)
    assert not comings(feed(people, 2, 1, recorded=True))
    assert people["ada"].emotion.evidence_s > 2.5
    feed(people, 3, 1)
    assert comings(people.tick(64)) == ["left"]


@pytest.mark.parametrize("how", ["empty frames", "ticks"])
@pytest.mark.parametrize(
    ("name", "inherits"),
    [("user", False), ("user-2", False), ("camera-0a1b2c", False), ("vmc-39539", False), ("P01", True)],
)
def test_lessons_outlast_a_visit_only_under_a_name_of_ones_own(people, name, inherits, how):
    feed(people, 0, 8, name)
    people[name].subject.teach("subdued", 6)
    feed(people, 9, 2, name)
    assert people[name].emotion.untaught
    feed(people, 11, 5, name, seen=False) if how == "empty frames" else people.tick(5)
    feed(people, 16, 2, name)
    assert (people[name].emotion.untaught is not None) == inherits


def test_a_name_is_found_however_it_is_spelled_and_whoever_is_tracked_comes_first(people):
    feed(people, 0, 1, "Zoë")
    assert people.find(unicodedata.normalize("NFD", "ZOË")).name == "Zoë"
    people.tick(1.5)
    feed(people, 0, 1, "zoë")
    assert (people.find("Zoë").name, people.find(None).name, people.find("Zoe")) == ("zoë", "zoë", None)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_stored_lessons_are_private_in_a_folder_that_is_not(tmp_path):
    LessonFolder(tmp_path).save("P01", b"lessons")
    assert [path.stat().st_mode & 0o077 for path in tmp_path.iterdir()] == [0]
