"""A real `run` process, and a stranger's client of it: only pyzmq and msgpack."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time

import msgpack
import msgspec
import zmq

from agent.motion.frames import to_frames
from agent.motion.skeleton import Motion
from tests.ports import free_port

PATIENCE_S = int(os.environ.get("GESTURE_AGENT_PATIENCE_S", 90))
WINDOW = {"id": "w", "text": "a round window", "referent": {"shape": "round2d"}}


def free_endpoint():
    return f"tcp://127.0.0.1:{free_port()}"


def frames_of(rows, subject="user"):
    return [msgpack.packb(msgspec.to_builtins(frame)) for frame in to_frames(Motion(subject, rows))]


def connect(kind, endpoint):
    peer = zmq.Context.instance().socket(kind)
    peer.linger, peer.rcvtimeo, peer.rcvhwm, peer.sndhwm = 0, 1000 * PATIENCE_S, 0, 0
    peer.reconnect_ivl = 10  # milliseconds: in time for the first `status`
    peer.bind(endpoint[1:]) if endpoint.startswith("@") else peer.connect(endpoint)
    return peer


def agent_process(*arguments, **options):
    return subprocess.Popen([sys.executable, "-m", "agent", *map(str, arguments)], text=True, **options)


class Running:
    """Ready once entered. `heard` keeps everything that `until` has read."""

    waits_for_sensing = True

    @staticmethod
    def launch(*arguments, **options):
        return agent_process(*arguments, stderr=subprocess.PIPE, **options)

    def __init__(self, *arguments, sender=True, **options):
        self.source, self.publish, self.requests = free_endpoint(), free_endpoint(), free_endpoint()
        endpoints = ["--source", self.source, "--publish", self.publish, "--requests", self.requests]
        self.sender = connect(zmq.XPUB, f"@{self.source}") if sender else None
        self.subscriber, self.requester = connect(zmq.SUB, self.publish), connect(zmq.REQ, self.requests)
        self.subscriber.subscribe("")
        self.process = self.launch("run", *endpoints, *arguments, **options)
        self.heard = []

    def __enter__(self):
        try:
            self.until("status", lambda status: status["ready"] or not self.waits_for_sensing)
            if self.sender:
                self.sender.recv()  # the agent's subscription
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()
        for peer in (self.sender, self.subscriber, self.requester):
            if peer:
                peer.close()

    def send(self, frames):
        for frame in frames:
            self.sender.send_multipart([b"frame", frame])

    def show(self, rows, subject="user"):
        """Frames in pieces, each once the last has been sensed, so that a busy computer drops none."""
        for first in range(0, len(rows), 60):
            piece = rows[first : first + 60]
            self.send(frames_of(piece, subject))
            self.until(
                "emotion", lambda emotion, t=piece[-1, 0]: emotion["subject"] == subject and emotion["t"] > t - 0.11
            )

    def ask(self, message, decode=msgpack.unpackb):
        self.requester.send(message if isinstance(message, bytes) else msgpack.packb(message))
        return decode(self.requester.recv())

    def until(self, kind, condition=lambda _: True):
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            if not self.subscriber.poll(200):
                assert self.process.poll() is None, self.process.communicate()[1]
                continue
            if (message := self._hear())["type"] == kind and condition(message):
                return message
        raise TimeoutError(f"no such {kind}; the last message was {self.heard[-1:]}")

    def catch_up(self):
        """Hear whatever has come, without waiting."""
        while self.subscriber.poll(0):
            self._hear()

    def _hear(self):
        topic, payload = self.subscriber.recv_multipart()
        self.heard.append(message := msgpack.unpackb(payload))
        assert (topic.decode(), message["v"]) == (message["type"], 1)
        return message

    def stop(self, number=signal.SIGTERM):
        """Checks that it exits cleanly, and gives its log."""
        if sys.platform == "win32":  # where one process can only kill another
            self.process.terminate()
            return self.process.communicate(timeout=PATIENCE_S)[1]
        self.process.send_signal(number)
        log = self.process.communicate(timeout=PATIENCE_S)[1]
        assert (self.process.returncode, "Traceback" in log) == (0, False), log
        return log


@contextlib.contextmanager
def mosquitto(program, folder, port, settings="allow_anonymous true"):
    configuration = folder / "mosquitto.conf"
    configuration.write_text(f"user root\nset_tcp_nodelay true\nlistener {port} 127.0.0.1\n{settings}\n")
    with subprocess.Popen([program, "-c", configuration], stderr=subprocess.DEVNULL) as broker:
        try:
            while broker.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            assert broker.poll() is None, "mosquitto did not start"
            yield broker
        finally:
            broker.kill()
