"""The shipped model on people, labs and trackers that it was not trained on. The model card has the full figures."""

import lzma
import tarfile
from collections import Counter

import numpy as np
import pytest

from agent.streams.files import read_motion
from agent.training.emotion.corpus import read_corpus
from agent.training.emotion.evaluation.streams import new_subject, sense, shuffled
from tests.sensing.motions import shipped

EMOTIONS = ("positive", "agitated", "subdued")


def unpacked(archive, folder):
    with tarfile.open(archive) as opened:
        opened.extractall(folder, filter="data")
    return folder


def shares(streams):
    labels = Counter(one.label for clips in streams for one in sense(new_subject(shipped()), clips))
    return {label: labels[label] / labels.total() for label in (*EMOTIONS, "neutral")}


@pytest.fixture(scope="module")
def other_labs(shared, tmp_path_factory):
    """Gives the streams of one corpus and class, one for each subject."""
    folder = unpacked(shared / "data/other-labs.tar.xz", tmp_path_factory.mktemp("labs"))
    corpus = read_corpus(folder / "other-labs/labels.csv")

    def streams(name, label):
        own = [one for one in corpus.recordings if (one.corpus, one.label) == (name, list(corpus.classes).index(label))]
        return [[one.rows for one in own if one.subject == subject] for subject in sorted({one.subject for one in own})]

    return streams


@pytest.mark.parametrize("corpus", ["utkinect", "bandai", "rocketbox"])
def test_everyday_motion_seldom_gets_an_emotion(other_labs, corpus):
    rng = np.random.default_rng(0)
    found = shares(shuffled(clips, rng) for clips in other_labs(corpus, "neutral") * 3)
    assert sum(found[label] for label in EMOTIONS) < 0.05


def test_waiting_is_neutral_and_standing_joy_is_still_read(other_labs):
    assert shares(other_labs("rocketbox", "neutral"))["neutral"] > 0.5
    assert shares(other_labs("rocketbox", "positive"))["positive"] > 0.1


def test_public_speakers_seldom_get_an_emotion(shared, tmp_path):
    talks = sorted(unpacked(shared / "captures/webcam/talks.tar.xz", tmp_path).rglob("*.jsonl"))
    found = shares([read_motion(path)[0].rows] * 4 for path in talks)
    assert sum(found[label] for label in EMOTIONS) < 0.08


def test_someone_at_a_laptop_gets_no_emotion(shared, tmp_path):
    path = tmp_path / "seated.jsonl"
    path.write_bytes(lzma.decompress((shared / "captures/webcam/head_and_shoulders.jsonl.xz").read_bytes()))
    emotions = sense(new_subject(shipped()), [read_motion(path)[0].rows])
    assert {(one.tracking, one.view) for one in emotions} == {("ok", "head")}
    assert {one.label for one in emotions} <= {None, "neutral"}
