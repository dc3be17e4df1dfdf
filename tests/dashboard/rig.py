"""A real agent and the page's real server, with a tap between them, and people who move in front of it."""

import json
import math
import queue
import subprocess
import sys
import threading
import time
from collections import deque

import msgpack
import zmq

from agent.messages.wire import pack
from agent.motion.timeouts import LEFT_S
from agent.streams.client import Client
from agent.streams.zeromq import bound_endpoint, free_endpoint, open_socket
from tests.live.harness import PATIENCE_S

FPS = 30
# Its narration need not wait politely for the test before, nor a new page a whole second for its first `status`.
AGENT = """
from agent.cli.main import main
from agent.live import status, unprompted
status.STATUS_S, unprompted.POLITE_S = 0.15, 0.2
main()"""


def frame(subject, t, vigour=1.0, aside=0.0, **changed):
    """Someone who talks with both hands. A joint that is given replaces the usual one."""
    joints = {"hips": (0, 1, 0), "neck": (0, 1.5, 0), "head": (0.02 * math.sin(2 * t), 1.62, 0.02 * math.sin(3 * t))}
    for side, x in (("left", 1), ("right", -1)):
        lift = 0.5 * vigour * math.sin((1 + 4 * vigour) * t + x) - 0.8 * (1 - vigour)
        joints[f"{side}_shoulder"] = (0.18 * x, 1.45, 0)
        joints[f"{side}_elbow"] = (0.23 * x, 1.17, 0.02)
        joints[f"{side}_wrist"] = (0.23 * x, 1.17 + 0.26 * math.sin(lift), 0.02 + 0.26 * math.cos(lift))
    joints = {name: (point[0] + aside, *point[1:]) for name, point in (joints | changed).items() if point}
    return {"type": "frame", "subject": subject, "t": t, "joints": joints}


def motion_file(name, times, **manner):
    """A file of frames, as the browser's file picker takes it."""
    lines = "".join(json.dumps(frame("user", t, **manner)) + "\n" for t in times)
    return {"name": name, "mimeType": "text/plain", "buffer": lines.encode()}


def clock(start, end):
    return [i / FPS for i in range(round(start * FPS), round(end * FPS))]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Rig(threading.Thread):
    """`people` holds `frame`'s options for each subject that is moving now. `heard` has all that the agent published.

    `edit` may change or drop (by giving None) each message on its way to the page, and `inject` adds one.
    """

    def __init__(self):
        super().__init__(daemon=True)
        self._tap = open_socket(zmq.PUB, "tcp://127.0.0.1:*", bind=True)
        self._tracker = open_socket(zmq.PUB, "tcp://127.0.0.1:*", bind=True)
        publish, requests, frames = free_endpoint(), free_endpoint(), free_endpoint()
        self.endpoints = {"publish": bound_endpoint(self._tap), "requests": requests, "frames": frames}
        sources = [f"--source={bound_endpoint(self._tracker)}", f"--source=@{frames}"]
        options = [*sources, f"--publish={publish}", f"--requests={requests}", "--scene=town"]
        self._agent = subprocess.Popen([sys.executable, "-c", AGENT, "run", *options], stderr=subprocess.DEVNULL)
        self._subscriber = open_socket(zmq.SUB, publish)
        self._subscriber.subscribe("")
        self._subscriber.subscribe("skeleton")
        self.client = Client(requests=requests, timeout_s=300)
        self._injected, self._stopped = queue.SimpleQueue(), threading.Event()
        self._skips = queue.SimpleQueue()
        self.people, self.heard, self.edit, self.t = {}, [], lambda message: message, 0.0

    def await_agent(self):
        wait_for(lambda: self.published("status", ready=True))

    def rest(self):
        self.people, self.edit = {}, lambda message: message
        self.heard = deque(maxlen=0)  # this thread runs on beside tests that measure memory

    def afresh(self):
        self.client.configure(narration=False, greet=False)
        self.heard = []
        self.client.reset()
        self.client.marker("afresh")
        wait_for(lambda: self.published("marker"))  # and so has all that the reset caused
        self.heard = []

    def skip(self, seconds):
        """Send this much of the people's motion at once."""
        self._skips.put(seconds)

    def leave(self, subject):
        """Send frames that show nobody at once, until the subject has left."""
        self.people[subject] = dict.fromkeys(frame(subject, 0)["joints"])
        self.skip(LEFT_S + 1)
        wait_for(lambda: self.published("cue", subject=subject, name="left"))
        del self.people[subject]

    def inject(self, message):
        self._injected.put(message)

    def published(self, kind, **fields):
        return [message for message in self.heard if message.items() >= {"type": kind, **fields}.items()]

    def close(self):
        self._stopped.set()
        self.join()
        self.client.close()
        self._agent.kill()
        self._agent.wait()

    def run(self):
        due = time.monotonic()
        with self._tap, self._tracker, self._subscriber:
            while not self._stopped.is_set():
                if self._subscriber.poll(1000 * max(0, due - time.monotonic())):
                    self._hear(msgpack.unpackb(self._subscriber.recv_multipart()[1]))
                while not self._injected.empty():
                    message = self._injected.get()
                    self._tap.send_multipart([message.type.encode(), pack(message)])
                while not self._skips.empty():
                    self._move(round(FPS * self._skips.get()))
                if time.monotonic() > due:
                    due = max(due + 1 / FPS, time.monotonic() - 0.5)
                    self._move(1)

    def _move(self, frames):
        for _ in range(frames):
            self.t += 1 / FPS
            for subject, manner in list(self.people.items()):
                self._tracker.send_multipart([b"frame", msgpack.packb(frame(subject, self.t, **manner))])

    def _hear(self, message):
        self.heard.append(message)
        if edited := self.edit(dict(message)):
            self._tap.send_multipart([edited["type"].encode(), msgpack.packb(edited)])
