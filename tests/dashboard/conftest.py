import subprocess
import sys
import threading

import pytest
import zmq

from agent.errors import MessageError
from agent.messages.commands import decode_command
from agent.messages.gestures import Done, Request
from agent.messages.status import SourceStatus, Status, SubjectStatus
from agent.messages.wire import Error, pack
from agent.planner.planner import Planner
from agent.streams.zeromq import open_socket


class ScriptedAgent(threading.Thread):
    """Plans for real, but senses whatever a test says. It repeats `script`, after a `status`, ten times a second."""

    def __init__(self, free_port):
        super().__init__(daemon=True)
        self.endpoints = {name: f"tcp://127.0.0.1:{free_port()}" for name in ("publish", "requests", "frames")}
        self.publisher = open_socket(zmq.PUB, self.endpoints["publish"], bind=True)
        self.requests = open_socket(zmq.REP, self.endpoints["requests"], bind=True)
        self.frames = open_socket(zmq.SUB, self.endpoints["frames"], bind=True)
        self.frames.subscribe(b"")
        self.planner, self.stopped = Planner(), threading.Event()
        self.reset()

    def reset(self):
        self.subjects, self.script, self.once, self.heard, self.silent = [], [], [], [], False

    def run(self):
        with self.publisher, self.requests, self.frames:
            while not self.stopped.is_set():
                if self.requests.poll(100):
                    self.requests.send(pack(self.answer(decode_command(self.requests.recv()))))
                once = [self.once.pop(0) for _ in range(len(self.once))]
                for message in [] if self.silent else [self.status(), *self.script, *once]:
                    self.publisher.send_multipart([message.type.encode(), pack(message)])

    def answer(self, command):
        self.heard.append(command)
        try:
            reply = self.planner.plan(command) if isinstance(command, Request) else Done()
        except MessageError as error:
            return Error(code=error.code, message=str(error))
        if isinstance(command, Request) and not command.preview:
            self.once.append(reply)
        return reply

    def status(self):
        source = SourceStatus(url="vmc://<i>rig</i>", state="stalled", rate_hz=0, frames=0, rejected=0, problem=None)
        return Status(
            run_id="test",
            uptime_s=0,
            sources=[source],
            subjects=[
                SubjectStatus(subject=s, tracking="ok", label=None, stance="gentle", rate_hz=60) for s in self.subjects
            ],
            rates={},
            dropped=7,
            rejected=0,
            latency_ms={},
            classes={"positive": (0.5, 0.6), "agitated": (0.6, -0.6)},
            speakers=list(self.planner.speakers),
            stances=list(self.planner.stances.names),
            problems=[],
        )


@pytest.fixture(scope="package")
def running_agent(free_port):
    agent = ScriptedAgent(free_port)
    agent.start()
    yield agent
    agent.stopped.set()
    agent.join()


@pytest.fixture
def agent(running_agent):
    running_agent.reset()
    return running_agent


@pytest.fixture(scope="package")
def start_server(running_agent):
    """Starts the page's process, and gives it with the line that it printed."""
    started = []

    def start(port=0, **more):
        options = [f"--{name}={value}" for name, value in {"port": port, **running_agent.endpoints, **more}.items()]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen([sys.executable, "-m", "agent.dashboard", *options], text=True, **pipes))
        return started[-1], started[-1].stdout.readline().strip()

    yield start
    for server in started:
        server.kill()
        with server:
            assert "Traceback" not in server.stderr.read()


@pytest.fixture(scope="package")
def url(start_server):
    return start_server()[1]
