import json
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import zmq
from lxml import etree
from numpy.linalg import norm
from pythonosc.osc_packet import OscPacket

from agent.messages.gestures import Cancelled
from agent.messages.wire import pack
from agent.streams.zeromq import open_socket
from tests.animation.samples import AWAY, LEFT, hand_axes, make

PATIENCE_S = 60


class Bridge:
    """The real command, fed by a socket that stands in for the agent."""

    def __init__(self, url, endpoint):
        self.endpoint = endpoint
        command = [sys.executable, "-m", "agent", "bridge", url, "--publish", endpoint]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        self.start_agent()

    def start_agent(self):
        self.agent = open_socket(zmq.XPUB, self.endpoint, bind=True)
        self.agent.rcvtimeo = 1000 * PATIENCE_S
        assert {self.agent.recv()[1:] for _ in range(3)} == {b"performance", b"gesture", b"cancel"}

    def publish(self, message):
        self.agent.send_multipart([message.type.encode(), pack(message)])

    def wait_for_log(self, words):
        assert any(words in line for line in self.process.stderr)


@pytest.fixture
def start_bridge(free_port):
    started = []

    def start(url):
        started.append(Bridge(url, f"tcp://127.0.0.1:{free_port()}"))
        return started[-1]

    yield start
    for bridge in started:
        bridge.agent.close()
        bridge.process.terminate()
        assert "Traceback" not in bridge.process.communicate(timeout=PATIENCE_S)[1]
        assert bridge.process.returncode == 0


@pytest.fixture
def avatar():
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE_S)
        yield receiver


def pose_when(receiver, wanted):
    """The bones' rotations in the first whole frame whose right elbow's bend, in degrees, is `wanted`."""
    bones, previous = {}, None
    for _ in range(5000):
        datagram = receiver.recv(65535)
        assert len(datagram) <= 1500
        for message in (timed.message for timed in OscPacket(datagram).messages):
            if message.address == "/VMC/Ext/Bone/Pos":
                bones[message.params[0]] = message.params[4:]
            elif message.address == "/VMC/Ext/T":
                still = bones["RightUpperArm"] == previous and bones["RightLowerArm"]
                if still and wanted(np.degrees(2 * np.arcsin(norm(still[1:3])))):
                    return bones
                previous = bones["RightUpperArm"]
    pytest.fail("the pose never came")


def test_three_vrm_points_an_avatar_as_the_vmc_stream_says(start_bridge, avatar, shared, program):
    bridge = start_bridge(f"vmc://127.0.0.1:{avatar.getsockname()[1]}")
    bridge.publish(make([(-0.25, -0.1, 0.32)], LEFT, AWAY, handshape="ASL-G", duration=50))
    bones = pose_when(avatar, lambda bend: bend > 60)
    script = Path(__file__).parent.parent / "animation/vrm_joints.mjs"
    command = [program("node"), script, shared / "data/avatar-cc0.vrm"]
    printed = subprocess.run(command, input=json.dumps(bones), stdout=subprocess.PIPE, text=True, check=True).stdout
    at = {name: np.array(place) for name, place in json.loads(printed).items()}

    arm_m = norm(at["rightUpperArm"] - at["rightLowerArm"]) + norm(at["rightLowerArm"] - at["rightHand"])
    assert (at["rightHand"] - at["rightUpperArm"]) * 0.55 / arm_m == pytest.approx((-0.07, -0.1, 0.32), abs=0.06)
    assert at["leftUpperArm"][1] - at["leftHand"][1] > 0.9 * arm_m
    palm, fingers = hand_axes(at, "right")
    assert min(palm @ LEFT, fingers @ AWAY) > np.cos(np.radians(15))
    assert norm(at["rightIndexDistal"] - at["rightHand"]) > 1.5 * norm(at["rightRingDistal"] - at["rightHand"])


def test_poses_outlive_bad_gestures_obey_cancel_and_follow_a_restarted_agent(start_bridge, avatar):
    bridge = start_bridge(f"vmc://localhost:{avatar.getsockname()[1]}")
    bridge.publish(make([(np.nan, 0, 0)]))
    bridge.wait_for_log("skipped a gesture")
    bridge.agent.unbind(bridge.endpoint)
    bridge.agent.close()
    pose_when(avatar, lambda bend: bend < 45)
    bridge.start_agent()
    bridge.publish(make([(-0.2, -0.1, 0.3)], duration=50))
    pose_when(avatar, lambda bend: bend > 60)
    bridge.publish(Cancelled(id="g"))
    assert len(pose_when(avatar, lambda bend: bend < 45)) == 50


def test_bml_reaches_a_realizer_that_starts_late_calls_back_and_restarts(start_bridge, free_port):
    port, feedback_port, names = free_port(), free_port(), set()
    bridge = start_bridge(f"bml://127.0.0.1:{port}?feedback=127.0.0.1:{feedback_port}")
    bridge.publish(make(text="too late"))
    bridge.wait_for_log("not connected")
    with socket.create_server(("127.0.0.1", port)) as realizer:
        realizer.settimeout(PATIENCE_S)
        for text in ("a round window", "ein größeres Fenster"):
            link, _ = realizer.accept()
            with link, link.makefile("rb") as lines, socket.create_connection(("127.0.0.1", feedback_port)) as feedback:
                bridge.wait_for_log("sending BML")
                bridge.publish(make(text=text, handshape="ASL-C"))
                bridge.publish(Cancelled(id="g"))
                block, stop = (etree.fromstring(lines.readline()) for _ in range(2))
                feedback.sendall(b'<warningFeedback id="bml1" type="NO_POSE"/>\n')
                bridge.wait_for_log("NO_POSE")
            assert "".join(block.itertext()) == text
            assert block.find(".//*[@slot='HandShape']").get("value") == "ASL5"  # a pose that AsapRealizer ships
            assert stop.get("composition") == "REPLACE"
            names |= {block.get("id"), stop.get("id")}
    assert len(names) == 4


def test_a_realizer_that_never_reads_is_dropped(start_bridge, free_port):
    with socket.create_server(("127.0.0.1", 0)) as realizer:
        bridge = start_bridge(f"bml://127.0.0.1:{realizer.getsockname()[1]}?feedback=127.0.0.1:{free_port()}")
        bridge.wait_for_log("sending BML")
        for _ in range(100):
            bridge.publish(make(text="long " * 40_000))
        bridge.wait_for_log("stopped reading")


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("unity", "vmc://127.0.0.1:39539"),
        ("vmc://127.0.0.1:port", "write it like"),
        ("bml://127.0.0.1:1?hands=asap", "feedback, handshapes"),
    ],
)
def test_a_bad_url_gets_one_line(cli, url, complaint):
    [line] = cli("bridge", url, status=2).stderr.splitlines()
    assert complaint in line
