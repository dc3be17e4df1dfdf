"""Taking turns, through a session whose clock and voice are the test's."""

import random
from collections import Counter

import pytest

from agent.errors import UserError
from agent.messages.commands import decode_command, to_command
from agent.messages.utterances import Viseme, Word
from agent.messages.voicing import Sound
from agent.messages.wire import Tick, pack
from agent.planner.base import BasePlanner
from agent.planner.clause_planner import ClausePlanner
from agent.session import MARKER_WAIT_S, Session

RATE_HZ = 100
WORD_S = 0.3
ROUTE = "Go past the round window and turn left."
LONG = f"When you come out of the station, look for the church. {ROUTE} " * 4


def sound_of(phrase):
    """Every word takes the same time."""
    words = [Word(word, WORD_S * n, WORD_S * (n + 1)) for n, word in enumerate(phrase.words)]
    samples = b"\1\0" * round(RATE_HZ * WORD_S * len(words))
    return Sound(phrase.number, RATE_HZ, samples, words, [Viseme("aa", 0, WORD_S)])


def timed(text, first=0.5):
    return [{"word": word, "start": first + n / 2, "end": first + n / 2 + 0.4} for n, word in enumerate(text.split())]


class Talk:
    def __init__(self, voiced=False):
        self.session, self.now = Session(voiced=voiced), 0.0
        self.published, self.replies, self.entries = [], [], []

    def handle(self, entry):
        entry = to_command(entry) if isinstance(entry, dict) else entry
        outcome = self.session.apply(entry, self.now)
        self.entries.append((entry, self.now))
        self.published += [(self.now, message) for message in outcome.published]
        self.replies += [*outcome.late_replies, *[(entry, outcome.reply)] * bool(outcome.reply)]
        return outcome.reply

    def say(self, text, **fields):
        return self.handle({"type": "utterance", "text": text, **fields})

    def wait(self, seconds):
        for _ in range(round(seconds * 10)):
            self.now = round(self.now + 0.1, 3)
            self.handle(Tick(self.now))

    def voice(self, phrases=1000):
        while phrases and (phrase := self.session.floor.next_phrase()):
            self.handle(sound_of(phrase))
            phrases -= 1

    def of_type(self, *types):
        return [message for _, message in self.published if message.type in types]

    def finished(self):
        return [(message.id, message.interrupted, message.heard) for message in self.of_type("finished")]

    def when(self, type, id):
        return next(now for now, message in self.published if (message.type, message.id) == (type, id))


@pytest.fixture
def talk():
    return Talk()


@pytest.fixture
def voiced():
    return Talk(voiced=True)


def test_finished_comes_once_just_after_the_last_word(talk):
    talk.say("[nod] Go on now.", id="u", words=timed("Go on now."))
    talk.wait(10)
    talk.handle({"type": "cancel", "id": "u"})
    assert (talk.finished(), talk.when("finished", "u")) == ([("u", False, "Go on now.")], pytest.approx(1.9, abs=0.11))


def test_a_new_utterance_interrupts_only_its_own_conversation(talk):
    for id, conversation in (("a", None), ("b", "other"), ("c", "third")):
        talk.say(ROUTE, id=id, conversation=conversation, words=timed(ROUTE))
    talk.wait(2)
    talk.say("No.", id="d")
    talk.say("No.", id="e", conversation="other")
    assert talk.finished() == [("a", True, "Go past the"), ("b", True, "Go past the")]
    assert {"a", "b"} < {message.id for message in talk.of_type("cancel")}


def test_a_queued_utterance_is_answered_at_once_and_published_at_its_turn(talk):
    talk.say("Go on.", id="a", words=timed("Go on."))
    assert talk.say("Turn ", id="b", queue=True, more=True).type == "performance"
    talk.say("left.", id="b")
    talk.say("Stop.", id="c", queue=True)
    assert [message.id for message in talk.of_type("performance")] == ["a"]
    talk.wait(1.6)
    assert talk.when("performance", "b") == talk.when("finished", "a") == pytest.approx(1.4, abs=0.11)
    assert talk.of_type("performance")[-1].text == "Turn left."
    talk.handle({"type": "cancel", "id": "b"})
    assert talk.when("performance", "c") == talk.now


def test_an_interruption_clears_the_queue_and_says_so(talk):
    talk.say(ROUTE, id="a")
    talk.say(ROUTE, id="b", queue=True)
    talk.say("No.", id="c")
    assert talk.finished() == [("a", True, ""), ("b", True, "")]
    assert [message.id for message in talk.of_type("performance")] == ["a", "c"]


@pytest.mark.parametrize("has_voice", [False, True])
@pytest.mark.parametrize(
    "ending",
    [{"type": "utterance", "text": "Hello."}, {"type": "cancel", "id": "s"}, {"type": "reset"}, None],
)
def test_the_rest_of_a_stream_that_was_stopped_is_refused(has_voice, ending):
    talk = Talk(has_voice)
    talk.say("Do not ", id="s", more=True)
    talk.handle(ending) if ending else talk.wait(61)
    refusals = talk.say("turn ", id="s", more=True), talk.say("left.", id="s")
    talk.voice()
    assert [refusal.code for refusal in refusals] == ["cancelled"] * 2
    assert (talk.finished()[0], "s" in [cancel.id for cancel in talk.of_type("cancel")]) == (("s", True, ""), True)
    assert "left" not in "".join(message.text for message in talk.of_type("performance"))


def test_what_was_heard_of_a_clause_that_is_not_yet_whole_is_told(talk):
    for word in timed("Go past the round"):
        talk.say(word["word"] + " ", id="u", words=[word], more=True)
    talk.wait(2)
    talk.handle({"type": "cancel", "id": "u"})
    assert talk.finished() == [("u", True, "Go past the")]


def test_a_preview_that_is_performed_late_is_caught_up_with(talk):
    preview = talk.say(f"[wave] {ROUTE}", id="p", words=timed(ROUTE), preview=True)
    talk.wait(5)
    late = talk.handle({"type": "perform", "id": "p", "offset_s": 1.2})
    assert [word.start for word in late.words] == pytest.approx([0, 0, 0.3, 0.8, 1.3, 1.8, 2.3, 2.8])
    assert (preview.gestures[0].name, late.gestures[0].name != "wave") == ("wave", True)
    (_, stroke), (_, planned) = (next(iter(each.gestures[-1].strokes.items())) for each in (late, preview))
    assert stroke[0].t == late.gestures[-1].timing.stroke_start == pytest.approx(planned[0].t - 1.2)
    talk.wait(5)
    assert talk.when("finished", "p") == pytest.approx(5 + 4.4 - 1.2, abs=0.11)


def test_a_preview_can_be_performed_while_its_times_still_come(talk):
    words = timed("Go on. Turn left.")
    talk.say("Go on. Turn left.", id="p", words=[], more=True, preview=True)
    talk.say("", id="p", words=words[:2], more=True)
    assert talk.handle({"type": "perform", "id": "p", "offset_s": 0.2}).words[0].start == 0.3
    talk.wait(0.5)
    assert talk.say("", id="p", words=words[2:]).words[1].start == pytest.approx(2 - 0.7)


def test_an_emoji_that_is_cut_between_two_json_pieces_is_joined(talk):
    for piece in (rb'"Nice \ud83d", "more": true', rb'"\ude00 day."'):
        talk.handle(decode_command(b'{"type": "utterance", "id": "e", "text": %s}' % piece))
    assert "".join(message.text for message in talk.of_type("performance")) == "Nice 😀 day."
    assert all(pack(entry) for entry, _ in talk.entries)


def test_a_long_text_starts_on_its_first_clause_and_its_reply_is_the_whole(voiced):
    assert voiced.say(LONG, id="u") is None
    voiced.voice(1)
    assert [(part.text.strip(), part.more) for part in voiced.of_type("performance")] == [(LONG[:33], True)]
    voiced.wait(1)
    voiced.voice()
    ((_, reply),) = voiced.replies
    assert (reply.text, reply.more, voiced.of_type("performance")[-1].more) == (LONG, False, False)
    starts = [0.2 + WORD_S * n for n in range(len(LONG.split()))]
    assert [word.start for word in reply.words] == pytest.approx(starts, abs=0.002)
    sounds = [(now + speech.start, speech) for now, speech in voiced.published if speech.type == "speech"]
    ends = [start + len(speech.samples) / 2 / RATE_HZ for start, speech in sounds]
    assert [start for start, _ in sounds] == pytest.approx([0.2, *ends[:-1]], abs=0.002)


def test_a_clause_of_large_numbers_is_said_in_short_phrases_and_loses_nothing(voiced):
    text = "123,456,789 " * 20 + "is on your left."
    voiced.say(text, id="u1")
    while phrase := voiced.session.floor.next_phrase():
        assert len(" ".join(phrase.spoken)) < 250
        voiced.voice(1)
    [(_, reply)] = voiced.replies
    assert (reply.text, [word.word for word in reply.words]) == (text, text.split())
    assert [reply.words[gesture.word].word for gesture in reply.gestures if gesture.name == "point"] == ["left."]
    voiced.wait(reply.words[4].end + 0.1)
    voiced.handle({"type": "cancel", "id": "u1"})
    assert voiced.finished() == [("u1", True, " ".join(text.split()[:5]))]


@pytest.mark.parametrize("now", [float("inf"), float("nan"), "3"])
def test_a_time_that_is_no_number_is_refused_and_spoils_nothing(talk, now):
    with pytest.raises(UserError, match="`now`"):
        talk.session.handle(ROUTE, now)
    assert talk.session.handle(ROUTE, 1).reply.spoken == ROUTE


def test_with_a_voice_there_is_one_mouth_and_a_cancel_does_not_wait_for_it(voiced):
    voiced.say(LONG, id="a", conversation="one")
    voiced.voice(1)
    stale = sound_of(voiced.session.floor.next_phrase())
    voiced.wait(1)
    voiced.say("No.", id="b", conversation="another")
    assert (voiced.finished(), voiced.replies[0][1].code) == ([("a", True, "When you")], "cancelled")
    voiced.handle(stale)
    voiced.voice()
    assert [speech.id for speech in voiced.of_type("speech")] == ["a", "b"]


@pytest.mark.parametrize("stance", ["calming", "lively"])
def test_the_stance_sets_the_voices_pace(voiced, stance):
    voiced.say("So.", stance=stance)
    assert (voiced.session.floor.next_phrase().pace > 1) == (stance == "lively")
    assert voiced.session.floor.next_phrase().pace != 1


def test_a_marker_keeps_its_place_after_speech_unless_the_voice_hangs(voiced):
    voiced.say("So.", id="a")
    voiced.handle({"type": "marker", "text": "after"})
    voiced.handle({"type": "attend", "state": "idle"})
    voiced.voice()
    assert [message.type for message in voiced.of_type("performance", "marker", "attend")] == [
        *("performance", "marker", "attend")
    ]
    voiced.say("So.", id="b")
    voiced.handle({"type": "marker", "id": "m", "text": "late"})
    voiced.wait(MARKER_WAIT_S + 1)
    assert voiced.when("marker", "m") == MARKER_WAIT_S


def test_every_preview_keeps_its_sound_and_a_perform_waits_for_it(voiced):
    for id in range(20):
        voiced.say("Turn left.", id=id, preview=True)
    voiced.voice(19)
    assert voiced.handle({"type": "perform", "id": 0}).mouth
    assert voiced.handle({"type": "perform", "id": 19}) is None
    voiced.voice()
    assert [speech.id for speech in voiced.of_type("speech")] == [0, 19]
    assert [reply.text for _, reply in voiced.replies[-2:]] == ["Turn left."] * 2


@pytest.mark.parametrize("faulty", [(ClausePlanner, "plan"), (BasePlanner, "label")])
@pytest.mark.parametrize("has_voice", [False, True])
def test_a_fault_in_planning_is_one_clients_error_and_is_logged(has_voice, faulty, monkeypatch, caplog):
    talk = Talk(has_voice)
    talk.say("Go on. Do not ", id="s", more=True)
    talk.voice()
    with monkeypatch.context() as patch:
        patch.setattr(*faulty, lambda *_: {}["centre"])
        talk.say("turn. ", id="s", more=True)
        talk.voice()
    assert (talk.replies[-1][1].code, caplog.records[0].exc_info[0]) == ("internal", KeyError)
    assert (talk.say("left.", id="s").code, talk.finished()) == ("cancelled", [("s", True, "")])
    talk.say("Fine.")
    talk.voice()
    assert talk.replies[-1][1].text == "Fine."


def test_a_text_that_the_voice_fails_on_gets_an_error_and_is_not_taken_as_heard(voiced):
    voiced.say(LONG, id="u")
    voiced.say("Next.", id="v", queue=True)
    voiced.voice(1)
    voiced.wait(1)
    voiced.handle(Sound(voiced.session.floor.next_phrase().number, RATE_HZ))
    voiced.voice()
    assert (voiced.replies[0][1].code, voiced.finished()) == ("voice", [("u", True, "When you")])
    assert voiced.of_type("speech")[-1].id == "v"


def interleave(talk, pick):
    """Three clients send pieces of numbered words, with cancels, resets, previews, ticks and a slow voice between."""
    streams, words = {}, (f"w{''.join(chr(97 + int(digit)) for digit in str(n))}" for n in range(10_000))
    for step in range(150):
        client, luck = pick.randrange(3), pick.random()
        id = streams.get(client) or f"u{step}"
        if luck < 0.55:
            text = "".join(next(words) + pick.choice([" ", " ", ". "]) for _ in range(pick.choice([0, 1, 3, 40])))
            fields = {"conversation": pick.choice([None, "a", "b"]), "queue": luck < 0.25, "preview": luck > 0.5}
            more = pick.random() < 0.6
            streams[client] = id if more else None
            talk.say(text, id=id, more=more, **fields)
        elif luck < 0.7:
            earlier = [entry.id for entry, _ in talk.entries if getattr(entry, "text", None) and entry.id][-4:]
            talk.handle({"type": pick.choice(["cancel", "perform", "perform"]), "id": pick.choice([id, *earlier])})
        elif luck < 0.73:
            talk.handle({"type": "reset", "conversation": pick.choice([None, "a"])})
        elif luck < 0.78:
            talk.handle({"type": "marker", "text": "here"})
        elif luck < 0.9:
            talk.voice(pick.choice([1, 5]))
        else:
            talk.now += pick.choice([0.1, 1, 20, 70])
            talk.handle(Tick(talk.now))
    for _ in range(60):
        talk.voice()
        talk.now += 100
        talk.handle(Tick(talk.now))


@pytest.mark.parametrize("seed", range(12))
def test_whatever_clients_do_each_is_answered_once_and_no_words_are_lost_in_silence(seed, caplog):
    talk = Talk(voiced=seed % 2)
    interleave(talk, random.Random(seed))
    commands = [entry for entry, _ in talk.entries if not isinstance(entry, Tick | Sound)]
    assert Counter(map(id, commands)) == Counter(id(command) for command, _ in talk.replies)
    assert not caplog.records

    finished = {message.id: message for message in talk.of_type("finished")}
    assert len(finished) == len(talk.finished()) > 5
    assert {message.id for message in talk.of_type("performance")} <= finished.keys()
    reply_to = {id(command): reply for command, reply in talk.replies}
    for name in {command.id for command in commands if type(command).__name__ == "Utterance"}:
        pieces = [command for command in commands if command.id == name and hasattr(command, "more")]
        sent = "".join(piece.text for piece in pieces).strip()
        performed = "".join(part.text for part in talk.of_type("performance") if part.id == name).strip()
        assert sent.startswith(performed)
        if name in finished:
            assert performed.startswith(finished[name].heard)
            assert finished[name].interrupted or finished[name].heard == sent
        else:
            assert pieces[0].preview or any(reply_to[id(piece)].type == "error" for piece in pieces)

    again = Session(voiced=seed % 2)
    replayed = [message for entry, now in talk.entries for message in again.handle(entry, now).published]
    assert replayed == [message for _, message in talk.published]
