"""What the agent says by itself. The session and the desk are real, and the clock is the test's."""

import time
from types import SimpleNamespace

import pytest

from agent.config import Behaviour
from agent.live.desk import Desk
from agent.live.host import LOOK_S, POLITE_S, Host
from agent.messages.wire import Tick, to_json
from agent.motion.skeleton import Motion
from agent.planner.scene import load_scene
from agent.session import Session
from tests.live.harness import WINDOW
from tests.sensing.motions import standing

LONG = "Go past the round window, and when you come to the very end of the long street, turn left at the tower. "


class Stand:
    """While `held` is a list, commands wait in it, as they do for a voice."""

    def __init__(self, monkeypatch, scene=None, greet=True):
        self.now, self.heard, self.held, self._rows = 0.0, [], None, standing(60, fps=30)
        clock = SimpleNamespace(monotonic=lambda: self.now, perf_counter=time.perf_counter)
        for module in ("host", "desk"):
            monkeypatch.setattr(f"agent.live.{module}.time", clock)
        self.session = Session(None, Behaviour(greet=greet), scene=scene)
        outlet, health = SimpleNamespace(publish=self.heard.extend), SimpleNamespace(rejected=0, request_s=[])
        self._desk = Desk(self.session, self.obey, outlet, health, lambda _: True)
        self._host = Host(self._desk, self.session, scene, 0)

    def obey(self, command, finish):
        finish(self.session.handle(command, self.now)) if self.held is None else self.held.append((command, finish))

    def ask(self, **message):
        self._desk.answer_shared(to_json(message), lambda _: None)

    def wait(self, seconds, visit=None):
        """With a `visit`, someone stands there. Gives the occasions on which the host spoke."""
        before = len(self.heard)
        for _ in range(round(seconds / LOOK_S)):
            if visit is not None:
                first = round(30 * self.now)
                self.session.handle(Motion("ada", self._rows[first : first + 3], visit=visit))
            self.now += LOOK_S
            self.session.handle(Tick(self.now), self.now)
            self._host.look()
        said = [message.id.split("-") for message in self.heard[before:] if message.type == "performance"]
        return [parts[0] for parts in said if len(parts) == 2]


@pytest.fixture
def stand(monkeypatch):
    return Stand(monkeypatch)


def test_a_visitor_is_greeted_once_and_taken_leave_of(stand):
    assert (stand.wait(6, visit=0), stand.wait(2), stand.wait(8)) == (["greeting"], [], ["farewell"])
    greeting, farewell = (message for message in stand.heard if message.type == "performance")
    assert (greeting.subject, greeting.gestures[0].name, farewell.gestures[0].name) == ("ada", "wave", "wave")


def test_a_remark_on_the_stance_comes_after_the_greeting_and_only_once(stand, monkeypatch):
    monkeypatch.setattr("agent.people.Person.stance", "gentle")
    assert stand.wait(30, visit=0) == ["greeting", "remark"]


def test_no_farewell_is_said_to_someone_who_is_still_there_under_a_new_id(stand):
    stand.wait(6, visit=0)
    assert (stand.wait(10, visit=1), stand.wait(8)) == (["greeting"], ["farewell"])


def test_a_greeting_waits_for_a_clients_stream_whose_latest_piece_had_no_whole_clause(stand):
    stand.ask(type="utterance", id="u", text=LONG, more=True)
    speaks_s = stand.heard[0].duration
    stand.ask(type="utterance", id="u", text="And", more=True)
    assert (stand.wait(speaks_s, visit=0), stand.wait(2, visit=0)) == ([], ["greeting"])


def test_a_greeting_waits_for_a_slow_streams_next_piece(stand):
    stand.ask(type="utterance", id="u", text="Well", more=True)
    assert (stand.wait(3, visit=0), stand.wait(4, visit=0)) == ([], ["greeting"])


def test_a_greeting_waits_for_what_the_voice_has_yet_to_say(stand):
    stand.held = []
    stand.ask(type="utterance", id="u", text=LONG)
    stand.wait(3, visit=0)
    assert [command.id for command, _ in stand.held] == ["u"]


def test_greeting_can_be_switched_off_and_nothing_is_made_up_for_afterwards(stand):
    assert stand.wait(2, visit=0) == ["greeting"]
    stand.ask(type="configure", greet=False)
    assert stand.wait(6) == []
    assert "greeting-1" in [message.id for message in stand.heard if message.type == "cancel"]
    stand.ask(type="configure", greet=True)
    assert (stand.wait(6), stand.wait(2, visit=0)) == ([], ["greeting"])


def test_narration_does_not_begin_a_sentence_that_a_greeting_would_cut_short(monkeypatch):
    assert Stand(monkeypatch, load_scene(None, None)).wait(7, visit=0)[:2] == ["greeting", "narration"]


def test_narration_stops_when_it_is_paused_and_gives_way_to_a_client(monkeypatch):
    def cancelled():
        return [message.id for message in stand.heard if message.type == "cancel" and "." not in message.id]

    stand = Stand(monkeypatch, load_scene(None, None), greet=False)
    assert stand.wait(1) == ["narration"]
    stand.ask(type="configure", narration=False)
    assert (stand.wait(20), cancelled()) == ([], ["narration-1"])
    stand.ask(type="configure", narration=True)
    assert stand.wait(0.5) == ["narration"]
    stand.ask(**WINDOW)
    assert (cancelled(), stand.heard[-1].id) == (["narration-1", "narration-2"], "w")
    assert (stand.wait(POLITE_S), stand.wait(4)) == ([], ["narration"])
