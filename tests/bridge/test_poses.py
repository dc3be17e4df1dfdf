import json
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import norm
from pythonosc.osc_packet import OscPacket

from agent.body.avatar import read_avatar
from agent.messages.control import Attending
from agent.messages.gestures import Cancelled
from agent.messages.sensing import Cue
from agent.messages.utterances import Viseme
from tests.animation.samples import AWAY, CENTRE, LEFT, RADIUS, hand_axes, hand_gap, make, say
from tests.body.avatars import BUILDS, vrm

PATIENCE_S = 60


@pytest.fixture
def receiver():
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE_S)
        yield receiver


def frames(receiver):
    """Each frame's bones, blend shapes and time, by name."""
    frame = {}
    for _ in range(10_000):
        datagram = receiver.recv(65535)
        assert len(datagram) <= 1500
        for message in (timed.message for timed in OscPacket(datagram).messages):
            if message.address in ("/VMC/Ext/Bone/Pos", "/VMC/Ext/Blend/Val"):
                frame[message.params[0]] = message.params[1:]
            elif message.address == "/VMC/Ext/T":
                yield frame | {"T": message.params}
    pytest.fail("the frame never came")


def bones_of(frame):
    return {name: values for name, values in frame.items() if len(values) == 7}


def pose_when(receiver, wanted):
    """The frame at which the right elbow's bend, in degrees, has been `wanted` for half a second."""
    since = None
    for frame in frames(receiver):
        bend, [time] = np.degrees(2 * np.arcsin(norm(frame["RightLowerArm"][4:6]))), frame["T"]
        since = (since or time) if wanted(bend) else None
        if since and time > since + 0.5:
            return frame


def posed(program, file, frames, bones="normalised"):
    """Where three-vrm finds the avatar's joints, in gesture space."""
    command = [program("node"), Path(__file__).parent.parent / "animation/vrm_joints.mjs", file, bones]
    sent = json.dumps([bones_of(frame) for frame in frames])
    found = json.loads(subprocess.run(command, input=sent, stdout=subprocess.PIPE, text=True, check=True).stdout)
    body = read_avatar(file).body
    return {name: (np.array([frame[name] for frame in found]) - body.origin) / body.scale for name in found[0]}


def test_three_vrm_points_an_unknown_avatar_as_the_stream_says(start_bridge, receiver, shared, program):
    bridge = start_bridge(f"vmc://127.0.0.1:{receiver.getsockname()[1]}")
    bridge.publish(make([(-0.25, -0.1, 0.32)], LEFT, AWAY, handshape="ASL-G", duration=50))
    frame = pose_when(receiver, lambda bend: bend > 60)
    at = {name: places[0] for name, places in posed(program, shared / "data/avatar-cc0.vrm", [frame]).items()}
    assert at["rightHand"] - at["rightUpperArm"] == pytest.approx((-0.07, -0.1, 0.32), abs=0.06)
    assert at["leftHand"][1] < -0.3  # it hangs, or has risen a little with the other
    palm, fingers = hand_axes(at, "right")
    assert min(palm @ LEFT, fingers @ AWAY) > np.cos(np.radians(15))
    assert norm(at["rightIndexDistal"] - at["rightHand"]) > 1.5 * norm(at["rightRingDistal"] - at["rightHand"])
    assert frame["UpperChest"][:3] == [0, 0, 0]  # or a receiver that applies positions would raise the neck


@pytest.mark.parametrize(("build", "bones"), [("cc0", "normalised"), ("cc0", "original"), ("slight", "normalised")])
def test_a_named_avatar_draws_the_circle_with_its_own_fingertips(
    start_bridge, receiver, shared, program, tmp_path, build, bones
):
    file = shared / "data/avatar-cc0.vrm"
    if build in BUILDS:
        (file := tmp_path / "avatar.vrm").write_bytes(vrm(**BUILDS[build]))
    query = "" if bones == "original" else "?bones=normalised"  # the default is what EVMC4U expects
    bridge = start_bridge(f"vmc://127.0.0.1:{receiver.getsockname()[1]}{query}", "--avatar", file)
    gesture = make(palm=LEFT, both=True, handshape="ASL-G", start=0.3)
    bridge.publish(say(gestures=[gesture], mouth=[Viseme("aa", 0.3, 1.3)]))  # the lips mark the stroke's frames
    stroke = []
    for frame in frames(receiver):
        if frame["A"][0] > 0.6:
            stroke.append(frame)
        elif stroke:
            break
    at = posed(program, file, stroke, bones)
    spokes = at["rightIndexEnd"] - CENTRE - (0, 0.029, 0.174)  # the standard body's fingertip, from its wrist
    assert np.hypot(norm(spokes[:, :2], axis=1) - RADIUS, spokes[:, 2]).max() < 0.03
    assert hand_gap(at) > 0.02


def test_the_bridge_passes_on_cues_and_sends_arkits_names_on_request(start_bridge, receiver):
    bridge = start_bridge(f"vmc://127.0.0.1:{receiver.getsockname()[1]}?face=ARKit")
    resting = next(frames(receiver))
    assert "A" not in resting
    bridge.publish(Attending(state="listening", subject="P01"))
    bridge.publish(Cue(subject="P01", name="smile", t=1, start=0.5))
    assert any(frame["MouthSmileLeft"][0] > resting["MouthSmileLeft"][0] + 0.2 for frame in frames(receiver))


def test_poses_outlive_bad_gestures_obey_cancel_blink_and_follow_a_restarted_agent(start_bridge, receiver):
    bridge = start_bridge(f"vmc://localhost:{receiver.getsockname()[1]}")
    bridge.publish(make([(np.nan, 0, 0)]))
    bridge.wait_for_log("skipped a gesture")
    bridge.agent.unbind(bridge.endpoint)
    bridge.agent.close()
    pose_when(receiver, lambda bend: bend < 45)
    bridge.start_agent()
    bridge.publish(make([(-0.2, -0.1, 0.3)], duration=50))
    pose_when(receiver, lambda bend: bend > 60)
    bridge.publish(Cancelled(id="g"))
    assert len(bones_of(pose_when(receiver, lambda bend: bend < 45))) == 50
    assert any(frame["Blink"][0] > 0.5 for frame in frames(receiver))
