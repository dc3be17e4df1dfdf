import msgpack
import numpy as np
import pytest

from agent.errors import MessageError, UserError
from agent.motion.skeleton import TIME, Motion
from agent.performer import FPS, MOOD_S
from agent.sensing.subject import Subject
from agent.sensor import Sensor
from tests.sensing.motions import rows_of, shifted, shipped


def mood(n, seed, seconds=20):
    return rows_of(3 * MOOD_S, seed)[(n * MOOD_S + 5) * FPS :][: seconds * FPS]


def after(subject, rows):
    subject.restart()
    subject.feed(rows)
    return subject.read()


def new():
    return Subject("ada", shipped(), 10)


@pytest.fixture(scope="module")
def contrary():
    """The lessons of someone whose moods look like each other's."""
    subject = new()
    for n, label in enumerate(("agitated", "subdued", "positive")):
        after(subject, mood(n, 0, 30))
        subject.teach(label, 30)
    return subject.save_lessons()


@pytest.mark.parametrize(("n", "label"), [(0, "agitated"), (1, "subdued"), (2, "positive")])
def test_lessons_hold_for_new_motion_and_untaught_is_what_it_would_have_been(contrary, n, label):
    taught = new()
    taught.load_lessons(contrary)
    corrected, plain = after(taught, mood(n, 1)), after(new(), mood(n, 1))
    assert corrected.probabilities[label] > plain.probabilities[label] + 0.35
    assert (corrected.untaught, plain.untaught) == (plain.probabilities, None)


@pytest.mark.parametrize("label", ["positive", "agitated", "subdued", "neutral"])
def test_one_lesson_raises_its_class_at_once_and_for_that_person_only(label):
    sensor = Sensor(shipped())
    for name in ("ada", "bo"):
        sensor.feed(Motion(name, mood(0, 0)))
    assert sensor.teach("ada", label.upper(), 12)[label] == pytest.approx(12, abs=0.5)
    ada, bo = sensor.finish("ada"), sensor.finish("bo")
    assert ada.probabilities[label] > bo.probabilities[label] == ada.untaught[label]


def test_seconds_that_are_taught_again_move_to_the_new_class():
    corrected, direct = new(), new()
    for subject in (corrected, direct):
        subject.feed(mood(0, 0))
    corrected.teach("subdued", 10)
    assert corrected.teach("agitated", 10) == direct.teach("agitated", 10)
    assert corrected.read().probabilities == pytest.approx(direct.read().probabilities)


def test_teaching_gives_the_same_bytes_however_the_frames_were_cut():
    whole, single, rows = new(), new(), mood(1, 0)
    whole.feed(rows)
    for row in rows[:, None]:
        single.feed(row)
    assert whole.teach("subdued", 15) == single.teach("subdued", 15)
    assert whole.save_lessons() == single.save_lessons()


def test_only_this_visits_seconds_in_one_place_are_taught():
    subject, rows = new(), mood(0, 0)
    rows[10 * FPS :, TIME] += 3
    subject.feed(rows)
    assert subject.teach("positive", 60)["positive"] == pytest.approx(10, abs=0.6)
    after(subject, shifted(mood(0, 0), (1, 0, 0), np.arange(20 * FPS) / FPS))
    with pytest.raises(MessageError, match="stay in one place"):
        subject.teach("positive", 15)
    with pytest.raises(MessageError, match="teach one of positive, agitated, subdued, neutral"):
        subject.teach("glum", 15)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": "other"}, "another model"),
        ({"format_version": 3}, "upgrade"),
        ({"sums": [[1.0]]}, "damaged"),
        ({"seconds": [np.nan] * 4}, "damaged"),
        ({"faces": [1.0]}, "damaged"),
        ({"seconds": "many"}, "damaged"),
    ],
)
def test_lessons_that_do_not_fit_are_refused_and_the_earlier_ones_stay(contrary, change, cause):
    subject = new()
    subject.load_lessons(contrary)
    with pytest.raises(UserError, match=cause):
        subject.load_lessons(msgpack.packb(msgpack.unpackb(contrary) | change))
    assert subject.save_lessons() == contrary
