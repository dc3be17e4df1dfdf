import numpy as np
import pytest

from agent.config import Behaviour
from agent.errors import MessageError
from agent.messages.gestures import Cancel, Perform, Referent, Request, Reset
from agent.messages.wire import Tick
from agent.motion.skeleton import Motion
from agent.performer import MOOD_S
from agent.session import ABSENT_S, STALL_S, Session
from tests.sensing.motions import rows_of

STANCES = {None: "neutral", "positive": "lively", "agitated": "calming", "subdued": "gentle"}


def ask(session, **fields):
    return session.handle(Request(referent=Referent(shape="round2d"), **fields))


def convinced(label, **behaviour):
    """A session that has watched the synthetic performer up to the moment that it shows `label`."""
    session = Session(None, Behaviour(**behaviour))
    for block in np.split(rows_of(3 * MOOD_S), 240):
        published = session.handle(Motion("ada", block)).published
        if session.people["ada"].emotion.label == label:
            return session, published
    raise AssertionError(f"never {label}")


@pytest.mark.parametrize("label", ["positive", "agitated", "subdued"])
def test_the_sensed_emotion_changes_a_gestures_manner_and_not_its_meaning(label):
    session, published = convinced(label)
    assert [message.stance for message in published if message.type == "strategy"] == [STANCES[label]]
    sensed, plain = ask(session).reply, ask(session, subject="nobody").reply
    assert (sensed.subject, sensed.stance, plain.stance, plain.emotion) == ("ada", STANCES[label], "neutral", None)
    assert max(sensed.emotion, key=sensed.emotion.get) == label
    assert sensed.strokes != plain.strokes
    for field in ("technique", "handedness", "handshape", "movement_direction", "palm_orientation"):
        assert getattr(sensed, field) == getattr(plain, field)


def test_stances_can_be_switched_off():
    session, published = convinced("positive", stances=False)
    assert "strategy" not in {message.type for message in published}
    assert ask(session).reply.stance == "neutral"


def test_alignment_follows_the_size_of_the_users_movements():
    extents = []
    for size in (0.2, 2):
        session, rows = Session(None, Behaviour(align=True, stances=False)), rows_of(6)
        rows[:, 1:28] = rows[:, 1:28].mean(0) + size * (rows[:, 1:28] - rows[:, 1:28].mean(0))
        session.handle(Motion("ada", rows))
        extents.append(ask(session).reply.expressivity.extent)
    assert extents[0] < extents[1]


def test_frames_that_stop_give_one_lost_message_and_then_the_subject_goes():
    session, _ = convinced("positive")
    assert not session.handle(Tick(STALL_S / 2)).published
    lost, strategy = session.handle(Tick(STALL_S)).published
    assert (lost.tracking, lost.label, strategy.stance) == ("lost", None, "neutral")
    assert ask(session).reply.emotion is None
    assert not session.handle(Tick(ABSENT_S)).published
    assert not session.people
    assert not session.sensor.subjects


def test_with_two_people_a_request_must_say_whose_emotion_to_answer():
    session, _ = convinced("positive")
    session.handle(Motion("bo", rows_of(1)))
    assert ask(session).reply.emotion is None
    assert ask(session, subject="ada").reply.stance == "lively"


def test_reset_forgets_the_visitor():
    session, _ = convinced("positive")
    assert [message.type for message in session.handle(Reset(subject="ada")).published] == ["reset", "strategy"]
    assert session.handle(Motion("ada", rows_of(1))).published[0].evidence_s < 0.2


def test_a_preview_is_published_only_when_performed_and_seq_shows_no_gap():
    session = Session(None, Behaviour())
    assert not ask(session, id="a", preview=True).published
    assert ask(session).reply.seq == 1
    assert [(gesture.id, gesture.seq) for gesture in session.handle(Perform(id="a")).published] == [("a", 2)]
    assert session.handle(Perform(id="a")).reply.code == "unknown"
    assert [message.type for message in session.handle(Cancel(id="a")).published] == ["cancel"]


def test_at_the_limit_a_newcomer_takes_the_place_of_someone_who_has_left(monkeypatch):
    for module in ("agent.session", "agent.sensing.sensor"):
        monkeypatch.setattr(f"{module}.MAX_SUBJECTS", 1)
    session = Session(None, Behaviour())
    session.handle(Motion("ada", rows_of(1)))
    with pytest.raises(MessageError, match="limit"):
        session.handle(Motion("bo", rows_of(1)))
    session.handle(Tick(STALL_S))
    session.handle(Motion("bo", rows_of(1)))
    assert list(session.people) == ["bo"]
