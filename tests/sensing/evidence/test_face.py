"""What a face does to the label. The faces are made up, so these tests say nothing about accuracy."""

import msgpack
import msgspec
import numpy as np
import pytest

from agent.motion.face import FACE, MESH, SMILE, WEIGHTS
from agent.motion.skeleton import TIME
from agent.performer import FPS, MOOD_S
from agent.sensing.model import EmotionModel
from agent.sensing.subject import Subject
from tests.sensing.motions import rows_of, shipped, standing


def faces(rows, smile=0.0, brows=0.0, source=MESH, seed=0):
    made = np.full((len(rows), FACE), np.nan)
    made[:, SMILE] = smile
    made[:, source] = np.random.default_rng(seed).normal(0, 0.3, made[:, source].shape)
    made[:, source.start + 7 : source.start + 10] += brows
    return made


def read(rows, face, subject=None):
    subject = subject or Subject("ada", shipped(), 10)
    subject.restart()
    return [message for message in subject.feed(rows, face) if message.type == "emotion"]


def no_joints(seconds):
    rows = standing(seconds, 30)
    rows[:, TIME + 1 :] = np.nan
    return rows


def with_classes(**places):
    manifest = msgspec.structs.replace(shipped().manifest, classes=places | {"neutral": (0, 0)}, gesturing=[])
    return Subject("ada", EmotionModel(manifest, shipped().arrays), 10)


@pytest.mark.parametrize("rows", [standing(30, 30), no_joints(30)], ids=["holding still", "only a face"])
@pytest.mark.parametrize(("smile", "within_s"), [(0.95, 1.5), (0.6, 2.7)], ids=["broad", "moderate"])
def test_a_held_smile_is_positive_within_seconds_and_ends_with_the_smile(rows, smile, within_s):
    t = rows[:, TIME]
    positive = [one.t for one in read(rows, faces(rows, smile * ((t > 20) & (t < 26)))) if one.label == "positive"]
    assert 21 < positive[0] < 20 + within_s
    assert 25.9 < positive[-1] < 27
    assert np.diff(positive).max() < 0.15


@pytest.mark.parametrize(("smile", "label"), [(0.95, "positive"), (0.75, None)], ids=["broad", "a grimace"])
def test_only_a_broad_smile_may_come_and_go_with_the_words(smile, label):
    rows = standing(10, 30)
    assert read(rows, faces(rows, smile * (rows[:, TIME] % 1 < 0.75)))[-1].label == label


def test_a_smile_that_wavers_at_its_threshold_does_not_make_the_label_flicker():
    rows = standing(20, 30)
    sensed = read(rows, faces(rows, 0.55 + 0.02 * np.cos(rows[:, TIME] / 2)))
    assert {one.label for one in sensed if one.t > 3} == {"positive"}


@pytest.mark.parametrize(("smile", "seconds"), [(1.0, 1.0), (0.35, 6)], ids=["brief", "faint"])
def test_a_brief_or_faint_smile_is_no_mood(smile, seconds):
    rows = standing(12, 30)
    face = faces(rows, smile * (abs(rows[:, TIME] - 8) < seconds / 2))
    assert {one.label for one in read(rows, face)} <= {None, "neutral"}


@pytest.mark.parametrize(("mood", "name"), [(1, "agitated"), (2, "subdued")])
def test_a_smile_speaks_against_the_unpleasant_classes_and_a_plain_face_changes_nothing(mood, name):
    rows = rows_of(3 * MOOD_S)[mood * MOOD_S * FPS :][: MOOD_S * FPS]
    suit = read(rows, None)
    assert name in {one.label for one in suit}
    assert [(one.label, one.probabilities) for one in read(rows, faces(rows))] == [
        (one.label, one.probabilities) for one in suit
    ]
    assert name not in {one.label for one in read(rows, faces(rows, 0.42))}


@pytest.mark.parametrize(
    ("places", "label"),
    [
        ({"Ärger": (0.7, -0.7), "Ruhe": (-0.5, 0.4), "Freude": (0.5, 0.9)}, "Freude"),
        ({"positive": (0.7, -0.7), "content": (-0.5, 0.4), "sad": (-0.6, -0.6)}, "content"),
        ({"angry": (0.7, -0.7), "afraid": (0.8, -0.6), "sad": (-0.6, -0.6)}, "neutral"),
    ],
)
def test_a_smile_means_whichever_of_a_labs_classes_is_pleasant(places, label):
    rows = standing(10, 30)
    assert read(rows, faces(rows, 0.9), with_classes(**places))[-1].label == label


def taught(lessons, source=MESH):
    subject, rows = Subject("ada", shipped(), 10), standing(8, 30)
    for label, face in lessons.items():
        read(rows, faces(rows, source=source, **face), subject)
        subject.teach(label, 8)
    return subject


BROWS = {"agitated": {"brows": -2}, "subdued": {"brows": 2}, "neutral": {"brows": 0}}


@pytest.mark.parametrize("source", [MESH, WEIGHTS])
@pytest.mark.parametrize("label", BROWS)
def test_teaching_learns_classes_that_differ_only_in_the_face(source, label):
    again, rows = Subject("ada", shipped(), 10), standing(8, 30)
    again.load_lessons(taught(BROWS, source).save_lessons())
    assert read(rows, faces(rows, source=source, seed=1, **BROWS[label]), again)[-1].label == label


def test_lessons_of_a_face_give_no_emotion_to_someone_who_has_none_in_view():
    assert read(standing(30, 30), None, taught(BROWS))[-1].label in (None, "neutral")


def test_a_face_that_smiles_at_rest_can_be_taught_as_neutral():
    subject, rows = taught({"neutral": {"smile": 0.6}}), standing(10, 30)
    assert read(rows, faces(rows, 0.6))[-1].label == "positive"
    assert read(rows, faces(rows, 0.6), subject)[-1].label == "neutral"


def test_a_face_is_taught_alike_however_the_frames_were_cut_and_only_as_sums():
    rows = standing(4, 30)
    face, whole, single = faces(rows, 0.3), Subject("ada", shipped(), 10), Subject("ada", shipped(), 10)
    whole.feed(rows, face)
    for row, one in zip(rows[:, None], face[:, None], strict=True):
        single.feed(row, one)
    assert whole.teach("subdued", 4) == single.teach("subdued", 4)
    assert whole.save_lessons() == single.save_lessons()
    assert len(msgpack.unpackb(whole.save_lessons())["faces"]) == 4 * 3 * 25
