"""What the agent does by itself. The session is real, and the clock is the test's."""

import pytest

from agent.config import Settings
from agent.live.notices import Notices
from agent.live.recorded import RecordedSession
from agent.live.unprompted import LISTEN_S, PERFORMER, POLITE_S, decide
from agent.messages.commands import to_command
from agent.messages.sensing import Cue
from agent.motion.skeleton import Motion
from agent.planner.scene import load_scene
from tests.live.harness import WINDOW
from tests.sensing.motions import standing

LONG = "Go past the round window, and when you come to the very end of the long street, turn left at the tower. "
STEP_S = 0.1


class Stage(RecordedSession):
    now = 0.0

    def __init__(self, scene=None, **settings):
        super().__init__(Settings(**{"greet": True, **settings}), scene, Notices())
        self.heard, self._rows = [], standing(90, fps=30)
        self.listeners.append(self.heard.extend)

    def send(self, **message):
        self.ask(to_command(message), lambda _: None)

    def wait(self, seconds, visit=None, name="ada"):
        """With a `visit`, someone stands there. Gives the occasions on which the agent spoke."""
        before = len(self.heard)
        for _ in range(round(seconds / STEP_S)):
            if visit is not None:
                first = round(30 * self.now)
                self.handle(Motion(name, self._rows[first : first + 3], visit=visit))
            self.now += STEP_S
            assert decide(self._memory, self.session, self.now) == decide(self._memory, self.session, self.now)
            self.tick(self.now)
        said = [message.id.split("-") for message in self.heard[before:] if message.type == "performance"]
        return [parts[0] for parts in said if len(parts) == 2]

    def see_wave(self):
        self._memory.note_published([Cue(subject="ada", name="wave", t=self.now, start=self.now - 1)], self.now)

    def of_type(self, type):
        return [message for message in self.heard if message.type == type]


@pytest.fixture
def stage():
    return Stage()


def test_a_visitor_is_greeted_once_listened_to_and_taken_leave_of(stage):
    assert (stage.wait(6, visit=0), stage.wait(2), stage.wait(8)) == (["greeting"], [], ["farewell"])
    greeting, farewell = stage.of_type("performance")
    assert (greeting.subject, greeting.gestures[0].name, farewell.gestures[0].name) == ("ada", "wave", "wave")
    assert [(told.state, told.subject) for told in stage.of_type("attend")] == [("listening", "ada"), ("idle", None)]


def test_a_remark_on_the_stance_comes_after_the_greeting_and_a_thought_and_only_once(stage, monkeypatch):
    monkeypatch.setattr("agent.people.Person.stance", "gentle")
    assert stage.wait(30, visit=0) == ["greeting", "remark"]
    assert [told.state for told in stage.of_type("attend")] == ["listening", "thinking", "listening"]


def test_it_waves_back_but_not_over_a_client(stage):
    stage.wait(6, visit=0)
    stage.see_wave()
    assert stage.wait(4, visit=0) == ["wave"]
    assert [gesture.name for gesture in stage.of_type("performance")[-1].gestures] == ["wave"]
    stage.send(type="utterance", id="u", text=LONG)
    stage.see_wave()
    assert stage.wait(12, visit=0) == []


def test_a_clients_attention_is_left_alone(stage):
    stage.send(type="attend", state="thinking")
    stage.wait(3, visit=0)
    assert [told.state for told in stage.of_type("attend")] == ["thinking"]


@pytest.mark.parametrize("newcomer", [{"visit": 1}, {"visit": 0, "name": "bo"}])
def test_a_newcomer_is_greeted_and_gets_no_farewell_that_was_meant_for_another(stage, newcomer):
    stage.wait(6, visit=0)
    assert (stage.wait(10, **newcomer), stage.wait(8)) == (["greeting"], ["farewell"])


@pytest.mark.parametrize(("fields", "said"), [({}, ["greeting"]), ({"keep_visit": True}, [])])
def test_a_reset_with_someone_there_brings_no_farewell(stage, fields, said):
    stage.wait(6, visit=0)
    stage.send(type="reset", subject="ada", **fields)
    assert stage.wait(8, visit=0) == said


def test_a_greeting_waits_for_the_longest_of_a_clients_utterances(stage):
    stage.send(type="utterance", id="long", conversation="a", text=LONG * 3)
    stage.send(type="utterance", id="short", conversation="b", text="Yes.")
    assert (stage.wait(stage.heard[0].duration, visit=0), stage.wait(2, visit=0)) == ([], ["greeting"])


def test_a_greeting_waits_for_a_slow_streams_next_piece(stage):
    stage.send(type="utterance", id="u", text="Well", more=True)
    assert stage.wait(12, visit=0) == []
    stage.send(type="utterance", id="u", text=".")
    assert stage.wait(4, visit=0) == ["greeting"]


def test_a_greeting_waits_for_what_the_voice_has_yet_to_say():
    stage = Stage(voice=True)
    stage.send(type="utterance", id="u", text=LONG)
    stage.wait(3, visit=0)
    assert stage.session.floor.utterances == ["u"]


def test_greeting_can_be_switched_off_and_nothing_is_made_up_for_afterwards(stage):
    assert stage.wait(2, visit=0) == ["greeting"]
    stage.send(type="configure", greet=False)
    assert stage.wait(4, visit=0) == []
    assert "greeting-1" in [message.id for message in stage.of_type("cancel")]
    stage.send(type="configure", greet=True)
    assert stage.wait(2, visit=0) == []
    stage.send(type="configure", greet=False)
    stage.wait(8)
    stage.send(type="configure", greet=True)
    assert (stage.wait(6), stage.wait(2, visit=0)) == ([], ["greeting"])


def test_narration_leaves_pauses_in_which_it_listens_to_a_visitor():
    stage = Stage(load_scene(None, None))
    assert (stage.wait(LISTEN_S + 2, visit=0), stage.wait(4, visit=0)) == (["greeting"], ["narration"])


def test_it_listens_to_the_performer_until_a_visitor_comes():
    stage = Stage(load_scene(None, None))
    assert stage.wait(LISTEN_S + 2, visit=0, name=PERFORMER)[:2] == ["greeting", "narration"]
    stage.wait(1.5, visit=0)
    assert [told.subject for told in stage.of_type("attend")] == [PERFORMER, "ada"]


def test_it_does_not_narrate_while_a_client_listens():
    stage = Stage(load_scene(None, None), greet=False)
    stage.send(type="attend", state="listening")
    assert stage.wait(POLITE_S + 2) == []
    stage.send(type="attend", state="idle")
    assert stage.wait(0.5) == ["narration"]


def test_narration_stops_when_it_is_paused_and_gives_way_to_a_client():
    def interrupted():
        return [message.id for message in stage.of_type("finished") if message.interrupted]

    stage = Stage(load_scene(None, None), greet=False)
    assert stage.wait(1.5) == ["narration"]
    stage.send(type="configure", narration=False)
    assert (stage.wait(20), interrupted()) == ([], ["narration-1"])
    stage.send(type="configure", narration=True)
    assert stage.wait(0.5) == ["narration"]
    stage.send(**WINDOW)
    assert (interrupted(), stage.heard[-1].id) == (["narration-1", "narration-2"], "w")
    assert (stage.wait(POLITE_S), stage.wait(4)) == ([], ["narration"])
