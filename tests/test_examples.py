"""The examples and the embedding API, against the real agent."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import zmq
from jsonschema import Draft202012Validator

import agent
from agent.messages.schema import json_schema
from agent.messages.sensing import Strategy
from agent.messages.wire import pack, to_json
from agent.streams.zeromq import open_socket
from tests.animation.samples import make
from tests.live.forked import ForkedProcess
from tests.live.harness import free_endpoint

EXAMPLES = Path(__file__).parent.parent / "examples"


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=120).stdout


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    path = tmp_path_factory.mktemp("motion") / "visitor.bvh"
    path.write_text("".join(agent.export([make(both=True)] * 4, "bvh")))
    return path


@pytest.fixture(scope="module")
def endpoints(take):
    """Where a running agent publishes and answers, while a take plays to it."""
    source, publish, requests = free_endpoint(), free_endpoint(), free_endpoint()
    with (
        ForkedProcess("run", "--source", source, "--publish", publish, "--requests", requests),
        ForkedProcess("play", take, "--to", source, "--loop"),
    ):
        yield publish, requests


@pytest.mark.parametrize("language", ["python", "node"])
def test_a_plain_client_hears_an_emotion_and_gets_a_gesture(endpoints, program, language):
    command = [sys.executable, EXAMPLES / "pyzmq_client.py"]
    if language == "node":
        command = [program("node"), EXAMPLES / "node/client.mjs"]
        if not (EXAMPLES / "node/node_modules").is_dir():
            pytest.skip("needs `npm ci --prefix examples/node`")
    printed = output_of(*command, *endpoints)
    assert " seems " in printed
    assert "a round window: drawing rh ASL-G" in printed


def test_the_dialogue_manager_answers_a_change_of_stance(endpoints):
    """The `strategy` is scripted, since no motion is sure to change the stance."""
    script, (publish, requests) = free_endpoint(), endpoints
    with (
        open_socket(zmq.XPUB, script, bind=True) as stances,
        agent.Client("status", "performance", publish=publish) as engine,
    ):
        assert engine.receive(120)
        with subprocess.Popen([sys.executable, EXAMPLES / "dialogue_manager.py", script, requests]) as manager:
            try:
                while stances.poll(120_000) and stances.recv() != b"\x01strategy":
                    pass  # its other subscription may arrive first
                stances.send_multipart([b"strategy", pack(Strategy(subject="visitor", stance="calming"))])
                heard = (engine.receive(5) for _ in range(60))
                performance = next(message for message in heard if isinstance(message, agent.Performance))
            finally:
                manager.kill()
    assert performance.text.startswith("Take your time. Look for a tall tower")
    assert "deictic" in {gesture.kind for gesture in performance.gestures}


def test_a_language_models_stream_is_performed_with_its_tags(endpoints):
    """The server streams a fixed reply in OpenAI's format, cut inside words and tags."""
    reply = "[wave] Hello! Go straight on, and turn left at the round window."

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for first in range(0, len(reply), 4):
                chunk = {"choices": [{"index": 0, "delta": {"content": reply[first : first + 4]}}]}
                self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    asked, pieces, (publish, requests) = [], [], endpoints
    with (
        HTTPServer(("127.0.0.1", 0), Model) as server,
        agent.Client("status", "performance", publish=publish) as engine,
    ):
        assert engine.receive(120)
        threading.Thread(target=server.handle_request, daemon=True).start()
        command = [
            sys.executable,
            EXAMPLES / "language_model.py",
            f"http://127.0.0.1:{server.server_port}",
            "m",
            requests,
        ]
        subprocess.run(command, input=b"Where is it?\n", check=True, timeout=120, env=os.environ | {"no_proxy": "*"})
        while not pieces or pieces[-1].more:
            pieces += [message for message in [engine.receive(120)] if isinstance(message, agent.Performance)]
    assert asked[0]["messages"][-1]["content"] == "Where is it?\n"
    assert "".join(piece.text for piece in pieces).split() == reply.split()[1:]
    assert {"wave", "point"} <= {gesture.name for piece in pieces for gesture in piece.gestures}
    prompt = asked[0]["messages"][0]["content"]
    for tag in re.findall(r"\[[^]]+]", prompt):
        assert agent.Planner().say(agent.Utterance(text=f"{tag} So.")).text.strip() == "So."
    assert len((EXAMPLES / "language_model.py").read_text().splitlines()) < 30


def test_say_prints_each_word_with_its_gestures(endpoints, cli):
    printed = cli("say", "[wave] Hello. Turn left.", "--requests", endpoints[1]).stdout.splitlines()
    assert [line.split()[1] for line in printed] == ["Hello.", "Turn", "left."]
    assert ("emblem: wave" in printed[0], "deictic: point" in printed[2]) == (True, True)


def test_the_client_plans_ahead_and_all_that_it_hears_fits_the_schema(endpoints):
    publish, requests = endpoints
    topics, heard = ("status", "emotion", "segment", "skeleton", "gesture", "cancel"), {}
    with agent.Client(*topics, publish=publish, requests=requests, timeout_s=120) as client:
        assert client.receive(120)
        preview = client.request(agent.Referent(shape="arch"), id="a", preview=True, evidence={"gesture": True})
        assert client.perform("a").strokes == preview.strokes
        assert client.cancel("a").id == "a"
        assert client.reset(conversation="c").conversation == "c"
        for _ in range(3000):
            message = client.receive(120)
            heard[message.type] = json.loads(to_json(message))
            if len(heard) == len(topics):
                break
    for topic in topics:
        Draft202012Validator(json_schema(topic)).validate(heard[topic])


def test_embedding_needs_no_agent(take):
    emotion, bml = output_of(sys.executable, EXAMPLES / "embedded.py", take).splitlines()
    assert emotion.startswith("after ")
    assert "a round window" in bml


def test_the_api_is_whole_and_a_client_loads_no_numpy():
    assert all(callable(getattr(agent, name)) for name in agent._MODULES)
    code = "import sys; from agent import Client; print('numpy' in sys.modules)"
    assert output_of(sys.executable, "-c", code) == "False\n"
