import msgspec
import numpy as np
import pytest

from agent.config import Behaviour
from agent.errors import MessageError, UserError
from agent.messages.control import Configure, Marker, Teach
from agent.messages.gestures import Cancel, Perform, Referent, Request, Reset
from agent.messages.utterances import Utterance
from agent.messages.wire import StoredLessons, Tick
from agent.motion.frames import to_frames
from agent.motion.skeleton import Motion
from agent.motion.timeouts import ABSENT_S, NOBODY_S, STALL_S
from agent.performer import MOOD_S
from agent.session import Session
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


def strategies(outputs):
    return [(message.stance, message.sensed) for message in outputs if message.type == "strategy"]


def test_stances_can_be_switched_off_and_on_while_running():
    session, published = convinced("positive", stances=False)
    assert not strategies(published)
    assert ask(session).reply.stance == "neutral"
    assert strategies(session.handle(Configure(stances=True)).published) == [("lively", "lively")]
    assert ask(session).reply.stance == "lively"
    assert strategies(session.handle(Configure(stances=False)).published) == [("neutral", "lively")]
    lost = session.handle(Tick(STALL_S))
    assert (strategies(lost.published), strategies(lost.unpublished)) == ([], [("neutral", "neutral")])


def test_configure_changes_only_what_it_names_and_nothing_when_it_is_refused():
    session = Session(None, Behaviour(align=True))
    reply = session.handle(Configure(speaker="builder")).reply
    assert (reply.speaker, reply.align, reply.gestures, reply.stances) == ("builder", True, True, True)
    for refused in (Configure(gestures=False, speaker="nobody"), Configure(gestures=False, narration=True)):
        assert session.handle(refused).reply.type == "error"
    gesture = ask(session, evidence={"gesture": True}).reply
    assert (gesture.speaker, gesture.gesture) == ("builder", True)
    session.handle(Configure(gestures=False))
    assert not ask(session).reply.gesture
    assert not session.handle(Utterance(text="Turn left at the round window.")).reply.gestures


def test_a_marker_is_published_as_it_came():
    outcome = Session(None, Behaviour()).handle(Marker(text="=trial 1"))
    assert [(message.type, message.text) for message in outcome.published] == [("marker", "=trial 1")]


def test_a_subject_is_found_in_any_letter_case_and_an_unknown_one_is_named():
    session, _ = convinced("positive")
    found, missed = ask(session, subject="ADA"), ask(session, subject="adda")
    assert (found.reply.stance, found.reply.subject, found.problem) == ("lively", "ada", None)
    assert (missed.reply.stance, missed.reply.type) == ("neutral", "gesture")
    assert "'adda'; the agent knows ada" in missed.problem


def test_a_new_body_under_the_same_name_inherits_nothing():
    session, _ = convinced("positive")
    session.handle(Teach(label="agitated", seconds=5))
    rows = rows_of(1)
    rows[:, 0] += session.people["ada"].emotion.t + 0.5
    strategy, left, emotion, *_ = session.handle(Motion("ada", rows, visit=1)).published
    assert left.name == "left"
    assert (strategy.stance, emotion.label, emotion.untaught) == ("neutral", None, None)
    assert emotion.evidence_s < 0.2


@pytest.mark.parametrize(("silence_s", "afresh"), [(NOBODY_S - 0.5, False), (NOBODY_S + 0.25, True)])
def test_evidence_starts_afresh_after_a_silence_that_the_senders_clock_does_not_show(silence_s, afresh):
    session, rows = Session(None, Behaviour()), rows_of(7)
    session.handle(Motion("ada", rows[:180]))
    session.handle(Tick(silence_s))
    session.handle(Motion("ada", rows[180:]))
    assert (session.people["ada"].emotion.evidence_s < 2) == afresh


def test_teaching_corrects_one_person_until_they_are_reset():
    session, rows = Session(None, Behaviour()), rows_of(31)
    for name in ("ada", "bo"):
        session.handle(Motion(name, rows[:900]))
    assert "`subject` is needed" in session.handle(Teach(label="subdued", seconds=20)).reply.message
    assert "positive" in session.handle(Teach(subject="ada", label="glum", seconds=20)).reply.message
    taught = session.handle(Teach(subject="Ada", label="subdued", seconds=20)).reply
    assert (taught.subject, taught.seconds["subdued"], taught.seconds["positive"]) == (
        "ada",
        pytest.approx(20, abs=3),
        0,
    )
    for name in ("ada", "bo"):
        session.handle(Motion(name, rows[900:]))
    ada, bo = (session.people[name].emotion for name in ("ada", "bo"))
    assert (ada.untaught, bo.untaught) == (pytest.approx(bo.probabilities), None)
    assert ada.probabilities["subdued"] > bo.probabilities["subdued"]
    for keep_taught in (True, False):
        session.handle(Reset(subject="ada", keep_taught=keep_taught))
        session.handle(Motion("ada", rows[:30]))
        emotion = session.people["ada"].emotion
        assert (emotion.evidence_s < 1.1, emotion.untaught is not None) == (True, keep_taught)


def test_an_utterance_is_published_whole_and_gesture_by_gesture_and_so_is_its_cancelling():
    session = Session(None, Behaviour())
    text = "[wave] Hello there. Go past the round window, and when you come to the very end, turn left."
    performance, *gestures = session.handle(Utterance(id="u", text=text), now=10).published
    assert len(gestures) > 2
    assert gestures == performance.gestures
    assert [gesture.seq for gesture in gestures] == list(range(1, len(gestures) + 1))
    late = 10 + gestures[0].timing.end + 0.01
    *cancels, finished = session.handle(Cancel(id="u"), now=late).published
    assert [cancel.id for cancel in cancels] == ["u", *(gesture.id for gesture in gestures[1:])]
    assert (finished.type, finished.interrupted) == ("finished", True)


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
    assert [cue.name for cue in session.handle(Tick(ABSENT_S)).published] == ["left"]
    assert not session.people


def test_with_two_people_a_request_must_say_whose_emotion_to_answer():
    session, _ = convinced("positive")
    session.handle(Motion("bo", rows_of(1)))
    assert ask(session).reply.emotion is None
    assert ask(session, subject="ada").reply.stance == "lively"


def test_reset_forgets_the_visitor():
    session, _ = convinced("positive")
    published = session.handle(Reset(subject="ada")).published
    assert [message.type for message in published] == ["reset", "strategy", "cue"]
    assert session.handle(Motion("ada", rows_of(1))).published[0].evidence_s < 0.2


def test_a_preview_is_published_only_when_performed_and_seq_shows_no_gap():
    session = Session(None, Behaviour())
    assert not ask(session, id="a", preview=True).published
    assert ask(session).reply.seq == 1
    assert [(gesture.id, gesture.seq) for gesture in session.handle(Perform(id="a")).published] == [("a", 2)]
    assert session.handle(Perform(id="a")).reply.code == "unknown"
    assert [message.type for message in session.handle(Cancel(id="a")).published] == ["cancel"]


def test_at_the_limit_a_newcomer_takes_the_place_of_someone_who_has_left(monkeypatch):
    monkeypatch.setattr("agent.people.MAX_SUBJECTS", 1)
    session = Session(None, Behaviour())
    session.handle(Motion("ada", rows_of(1)))
    with pytest.raises(MessageError, match="limit"):
        session.handle(Motion("bo", rows_of(1)))
    session.handle(Tick(STALL_S))
    session.handle(Motion("bo", rows_of(1)))
    assert list(session.people) == ["bo"]


@pytest.mark.parametrize("lost_first", [True, False])
def test_someone_who_leaves_around_a_reset_is_lost_once_at_a_real_time(lost_first):
    session, published = Session(None, Behaviour()), []
    entries = [Tick(STALL_S), Reset(keep_taught=True)]
    for entry in [Motion("ada", rows_of(3)), *entries[:: 1 if lost_first else -1], Tick(STALL_S + 0.25), Tick(5.0)]:
        published += session.handle(entry).published
    (lost,) = [message for message in published if message.type == "emotion" and message.tracking == "lost"]
    assert lost.t == pytest.approx(3, abs=0.15)
    assert "under 1 s to learn from" in session.handle(Teach(subject="ada", label="subdued", seconds=5)).reply.message


@pytest.mark.parametrize("data", [b"", b"\x80", b"PK\x03\x04" + bytes(99)])
def test_damaged_lessons_are_named_and_not_used(data):
    session = Session(None, Behaviour())
    session.handle(Motion("ada", rows_of(1)))
    assert "what ada taught earlier is not used" in session.handle(StoredLessons("ada", data)).problem
    assert session.handle(Motion("ada", rows_of(2)[30:])).published[-1].untaught is None


def test_an_embedder_may_give_texts_and_dicts():
    session = Session(speaker="builder")
    for frame in to_frames(Motion("ada", rows_of(1))):
        session.handle(msgspec.to_builtins(frame), now=frame.t)
    performance = session.handle("Turn left.", now=1).reply
    assert (performance.speaker, performance.subject) == ("builder", "ada")
    assert session.handle({"type": "marker", "text": "m"}, now=1).reply.type == "marker"
    assert "Turn left." in [getattr(message, "heard", None) for message in session.tick(4).published]
    session.handle(Utterance(text="Go.", words=[{"word": "Go", "start": 0.5, "end": 1}]))  # at the latest time
    assert ["finished" in [message.type for message in session.tick(now).published] for now in (4.9, 5.1)] == [0, 1]
    for mistake in (7, {"type": "say"}, {"type": "frame"}, Request(referent="box")):
        with pytest.raises(UserError):
            session.handle(mistake)
    with pytest.raises(UserError, match="no option greet"):
        Session(greet=True)
