import subprocess
import sys

import pytest
import zmq

from agent.messages.wire import pack
from agent.streams.zeromq import open_socket

PATIENCE_S = 60


class Bridge:
    """The real command, fed by a socket that stands in for the agent."""

    def __init__(self, url, endpoint, *options):
        self.endpoint = endpoint
        self.topics = {"performance", "gesture", "cancel"}
        if url.startswith("vmc"):
            self.topics |= {"attend", "cue", "strategy", "reset"}
        command = [sys.executable, "-m", "agent", "bridge", url, "--publish", endpoint, *options]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        self.start_agent()

    def start_agent(self):
        self.agent = open_socket(zmq.XPUB, self.endpoint, bind=True)
        self.agent.rcvtimeo = 1000 * PATIENCE_S
        assert {self.agent.recv()[1:].decode() for _ in self.topics} == self.topics

    def publish(self, message):
        self.agent.send_multipart([message.type.encode(), pack(message)])

    def wait_for_log(self, words):
        assert any(words in line for line in self.process.stderr)


@pytest.fixture
def start_bridge(free_port):
    started = []

    def start(url, *options):
        started.append(Bridge(url, f"tcp://127.0.0.1:{free_port()}", *options))
        return started[-1]

    yield start
    for bridge in started:
        bridge.agent.close()
        bridge.process.terminate()
        assert "Traceback" not in bridge.process.communicate(timeout=PATIENCE_S)[1]
        assert bridge.process.returncode == 0 or sys.platform == "win32"  # where no process can catch `terminate`
