"""Utterances: whole, streamed, previewed and cancelled."""

import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import MessageError, UserError
from agent.messages.gestures import MAX_TEXT, Request
from agent.messages.sensing import Emotion
from agent.messages.utterances import Performance, Utterance, Viseme, Word
from agent.messages.wire import Decoder, pack
from agent.planner import floor as limits
from agent.planner.planner import Planner
from agent.planner.stance import User

ROUTE = (
    "Hello! Go past the round window and turn left, [nod] then climb the stairs. The results were rather surprising."
)


def shown(performance, offset=0):
    """Each gesture without its id, and with its times from its word's onset, in hundredths of a second."""
    found = []
    for gesture in performance.gestures:
        onset, timing = performance.words[gesture.word].start, gesture.timing
        times = [timing.start, timing.stroke_start, timing.stroke_end, timing.relax, timing.end]
        paths = {side: [(w.position, w.palm, w.fingers) for w in stroke] for side, stroke in gesture.strokes.items()}
        found.append((gesture.name, offset + gesture.word, paths, pytest.approx([t - onset for t in times], abs=0.002)))
    return found


def test_a_text_becomes_words_gestures_and_head_moves(shipped):
    performance = shipped.say(Utterance(id="u", text=ROUTE, conversation=None), User("ann", {"positive": 1.0}))
    words = [word.word for word in performance.words]
    assert performance.text.split() == words == ROUTE.replace("[nod]", "").split()
    landed = {words[gesture.word]: gesture for gesture in performance.gestures}
    assert (landed["Hello!"].name, landed["left,"].name, landed["left,"].handedness) == ("wave", "point", "lh")
    (window,) = [gesture for gesture in performance.gestures if gesture.referent and gesture.referent.name == "window"]
    assert (window.kind, window.referent.shape, window.technique) == ("iconic", "round2d", "drawing")
    assert ("nod", "then") in [(move.kind, words[move.word]) for move in performance.head]
    for gesture in performance.gestures:
        assert (gesture.gesture, gesture.utterance, gesture.subject) == (True, "u", "ann")
        assert gesture.why.reason
        assert gesture.timing.end <= performance.duration
    assert Decoder(Performance)(pack(performance)) == performance


def test_every_gesture_has_an_id_of_its_own_that_a_cancel_can_carry():
    planner = Planner()
    said = [planner.say(Utterance(id=id, text=ROUTE)) for id in (None, None, 1, "1", "1", "x" * 128)]
    assert said[0].id != said[1].id
    ids = [gesture.id for performance in said for gesture in performance.gestures]
    assert len(set(ids)) == len(ids) > 20
    assert max(map(len, ids)) <= 128


@pytest.mark.parametrize("mode", ["map", "sample"])
@pytest.mark.parametrize("delay_s", [0, 0.05])
def test_a_stream_gives_the_same_gestures_however_it_is_cut(shipped, replies, mode, delay_s):
    pick = random.Random(1)
    for text in [ROUTE, *replies[::3]]:
        whole = shipped.say(Utterance(text=text, mode=mode, seed=4))
        cuts = sorted({0, len(text), *pick.sample(range(len(text)), pick.choice([2, len(text) // 3]))})
        streamed, words, now = [], [], 0.0
        for start, end in pairwise(cuts):
            piece = Utterance(id="s", text=text[start:end], more=end < len(text), mode=mode, seed=4)
            reply = shipped.say(piece, now=now)
            assert not (words and reply.words) or now + reply.words[0].start >= words[-1]
            streamed += shown(reply, len(words))
            words += [now + word.end for word in reply.words]
            now += delay_s
        assert [found[:3] for found in streamed] == [found[:3] for found in shown(whole)]
        assert [found[3].expected for found in streamed] == [found[3] for found in shown(whole)]
        assert len(words) == len(whole.words)


def test_a_clause_is_answered_once_it_is_whole_and_follows_the_one_before(shipped):
    def piece(text, now, more=True):
        return shipped.say(Utterance(id="t", text=text, more=more, stance="lively" if now == 10 else None), now=now)

    assert piece("Turn le", 10).words == []
    first = piece("ft. Then it ", 10.1)
    assert ([word.word for word in first.words], first.more, first.stance) == (["Turn", "left."], True, "lively")
    second = piece("is over. ", 10.3)
    assert 0.2 < (10.3 + second.words[0].start) - (10.1 + first.words[-1].end) < 0.6
    late = piece("Turn right.", 30, more=False)
    assert 0 <= late.words[0].start < 0.7
    assert late.gestures[0].timing.start >= 0


def test_given_words_and_lips_come_back_unchanged(shipped):
    words = [Word("turn", 1.00004, 1.3), Word("left", 2.0, 2.4)]
    mouth = [Viseme("aa", 1.0, 1.1)]
    reply = shipped.say(Utterance(id="w", text="Turn left", words=words, mouth=mouth), now=5)
    (point,) = [gesture for gesture in reply.gestures if gesture.name == "point"]
    assert (reply.words, reply.mouth, point.word) == (words, mouth, 1)
    assert point.timing.stroke_start < 2.0 < point.timing.stroke_end


def test_a_first_word_that_cannot_wait_still_gets_its_gesture(shipped):
    (wave,) = shipped.say(Utterance(text="Hi!", words=[Word("Hi", 0, 0.2)])).gestures
    assert wave.name == "wave"
    assert 0.2 <= wave.timing.stroke_start - wave.timing.start <= wave.timing.stroke_start <= 0.3


def test_text_after_the_last_timed_word_is_estimated(shipped):
    reply = shipped.say(Utterance(text="Go on and turn left.", words=[Word("Go", 0, 0.18)]))
    assert [word.word for word in reply.words] == ["Go", "on", "and", "turn", "left."]
    assert all(a.end <= b.start for a, b in pairwise(reply.words))
    assert reply.gestures[-1].word == 4


@pytest.mark.parametrize(("perspective", "hand"), [("speaker", "lh"), ("listener", "rh")])
def test_left_is_the_speakers_or_the_listeners(shipped, perspective, hand):
    assert shipped.say(Utterance(text="Turn left.", perspective=perspective)).gestures[-1].handedness == hand


def test_tags_force_gestures_however_close_and_forbid_others(shipped):
    forced = shipped.say("[thumbs_up] It [draw arch] is [shrug] so. [clap]").gestures
    assert [gesture.name for gesture in forced] == ["thumbs_up", "thing", "shrug", "clap"]
    assert (forced[1].technique, forced[1].referent.shape) == ("drawing", "arch")
    assert all(a.timing.stroke_end < b.timing.stroke_start for a, b in pairwise(forced))
    (alone,) = shipped.say("[wave]").gestures
    assert (alone.name, alone.word) == ("wave", None)
    stilled = shipped.say("Draw a round window [still] slowly.")
    assert stilled.gestures
    assert all(gesture.timing.stroke_end <= stilled.words[4].start + 1e-3 for gesture in stilled.gestures)


def test_without_gestures_only_the_head_moves():
    performance = Planner(gestures=False).say(ROUTE + " [wave]")
    assert (performance.gestures, bool(performance.head)) == ([], True)


def test_a_thing_fades_in_its_conversation_but_not_by_a_preview():
    planner = Planner()

    def extent(**fields):
        gestures = planner.say(Utterance(text="It has a round window.", conversation="c", **fields)).gestures
        return next(gesture.expressivity.extent for gesture in gestures if gesture.name == "thing")

    assert extent(id="p", preview=True) == extent(id="p", preview=True) == 1
    assert planner.cancel("p") == []
    extent(id="p", preview=True)
    assert planner.perform("p").text == "It has a round window."
    assert extent() == 0.88
    planner.reset("c")
    assert extent() == 1


def test_a_previewed_stream_is_performed_as_one():
    planner = Planner()
    planner.say(Utterance(id="p", text=ROUTE[:60], more=True, preview=True), now=1)
    planner.say(Utterance(id="p", text=ROUTE[60:]), now=3)
    performed, whole = planner.perform("p", 20), Planner().say(ROUTE)
    assert (performed.words, performed.head, performed.text) == (whole.words, whole.head, whole.text)
    assert [(g.word, g.timing) for g in performed.gestures] == [(g.word, g.timing) for g in whole.gestures]
    assert len(planner.cancel("p", 20)) == len(whole.gestures)


def test_cancel_names_the_gestures_that_have_not_ended_and_ends_the_stream():
    planner = Planner()
    first, *others = planner.say(Utterance(id="u", text=ROUTE + " Turn", more=True), now=100).gestures
    assert planner.cancel("nobody", 100) == planner.cancel(first.id, 100) == []
    assert planner.cancel("u", 100 + first.timing.end + 0.01) == [gesture.id for gesture in others]
    assert planner.cancel("u", 101) == []
    with pytest.raises(MessageError, match="was cancelled"):
        planner.say(Utterance(id="u", text=" left."), now=102)
    assert planner.say(Utterance(id="u", text=" Fine."), now=102).text == " Fine."


def test_streams_are_limited_in_number_length_and_idle_time():
    planner = Planner()
    for id in range(limits.MAX_STREAMS):
        planner.say("Turn ", id=id, conversation=id, more=True)
    with pytest.raises(MessageError, match=f"limit of {limits.MAX_STREAMS} open utterances"):
        planner.say("a", id="next", more=True)
    assert planner.say("Hello.", id="whole").gestures
    for _ in range(2):
        planner.say("so. " * 900, id=0, more=True, now=50)
    with pytest.raises(MessageError, match=f"limit of {limits.MAX_STREAM_TEXT} characters"):
        planner.say("so. " * 900, id=0, more=True, now=50)
    assert planner.say("left.", id=1, now=59).text == "Turn left."
    with pytest.raises(MessageError, match="was forgotten after 60 s"):
        planner.say("left.", id=2, now=61)
    assert planner.say("So.", id=0, now=200).words[0].start > 10  # it was still speaking
    with pytest.raises(MessageError, match=str(MAX_TEXT)):
        planner.say("a" * (MAX_TEXT + 1))


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"speaker": "buidler"}, "`speaker` is 'buidler'"),
        ({"words": [Word("a", 1, 0.3)]}, r"`words\[0\]` ends before it starts"),
        ({"words": [Word("a", 1, 2), Word("b", 0, 1)]}, r"`words\[1\]` starts before"),
    ],
)
def test_a_refused_piece_leaves_its_stream_as_it_was(shipped, fields, complaint):
    shipped.say(Utterance(id="r", text="Turn ", more=True))
    with pytest.raises(MessageError, match=complaint):
        shipped.say(Utterance(id="r", text="right ", more=True, **fields))
    assert shipped.say(Utterance(id="r", text="left.")).text == "Turn left."


PARTS = [
    "left",
    "round",
    "window",
    "No",
    "[wave]",
    "[still]",
    "[nod]",
    "[beat]",
    "[draw U]",
    "🙂",
    ".",
    ",",
    " ",
    "\n",
    "$5",
]


@given(
    st.lists(st.sampled_from(PARTS) | st.text(max_size=4), max_size=25), st.none() | st.lists(st.sampled_from(PARTS))
)
def test_any_text_with_any_words_gets_a_performance_that_runs_forwards(shipped, parts, said):
    words = said and [Word(word, i / 5, i / 5 + 0.2) for i, word in enumerate(said)]
    performance = shipped.say(Utterance(text=" ".join(parts), words=words))
    for gesture in performance.gestures:
        timing = gesture.timing
        assert 0 <= timing.start < timing.stroke_start < timing.stroke_end <= timing.relax < timing.end
        assert gesture.word is None or gesture.word < len(performance.words)
    assert all(a.timing.relax <= b.timing.stroke_start for a, b in pairwise(performance.gestures))
    assert all(0 <= move.start < move.end for move in performance.head)


def test_a_stream_is_open_until_it_is_cancelled():
    planner = Planner()
    planner.say("Well", id="u", more=True)
    assert planner.is_open("u")
    planner.cancel("u")
    assert not planner.is_open("u")


def test_plain_values_are_taken_and_a_mistake_in_them_is_named():
    planner, words = Planner(), [{"word": "Turn", "start": np.float32(0.5)}, {"word": "left", "start": 1}]
    for performance in (
        planner.say("Turn left.", words=words, speaker="Builder"),
        planner.say({"text": "Turn left.", "words": words, "speaker": "builder"}),
        planner.say(Utterance(text="Turn left.", words=words), speaker="builder"),
    ):
        assert (performance.speaker, performance.words[1].start) == ("builder", 1)
    assert planner.plan({"referent": {"shape": "round2d"}}).technique == "drawing"
    assert planner.plan(Request(referent={"shape": "round2d"})).technique == "drawing"
    for mistake, named in (({"speeker": "a"}, "speeker"), ({"user": "ann"}, "Emotion"), ({"words": {1j}}, "complex")):
        with pytest.raises(UserError, match=named):
            planner.say("So.", **mistake)
    with pytest.raises(UserError, match="not int"):
        planner.say(7)


@pytest.mark.parametrize(("label", "stance"), [("agitated", "calming"), (None, "neutral")])
def test_an_emotion_that_has_a_label_sets_the_stance(shipped, label, stance):
    fields = {"subject": "ann", "t": 1, "tracking": "ok", "probabilities": {"agitated": 0.8}, "evidence_s": 20}
    performance = shipped.say("So.", Emotion(label=label, activation=0.5, valence=-0.5, **fields))
    assert (performance.subject, performance.stance) == ("ann", stance)
