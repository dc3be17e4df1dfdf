import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket

from agent.animation.vmc import VmcEncoder
from agent.body.avatar import parse_avatar
from agent.messages.utterances import HeadMove, Viseme
from tests.animation.samples import playing, say
from tests.body.avatars import vrm
from tests.body.characters import character


def sent(address, *messages, encoder=None, **options):
    packets = (encoder or VmcEncoder()).packets(playing(*messages, **options).frames(np.ones(1)), 0)
    decoded = [timed.message for packet in packets for timed in OscPacket(packet).messages]
    return {message.params[0]: message.params[1:] for message in decoded if message.address == f"/VMC/Ext/{address}"}


def strongest(performance, among, face="vrm"):
    weights = sent("Blend/Val", performance, encoder=VmcEncoder(face=face))
    [(name, [weight])] = sorted(((name, weights[name]) for name in among), key=lambda pair: pair[1])[-1:]
    assert weight > 0.3
    return name


@pytest.mark.parametrize(("shape", "name"), [("aa", "A"), ("ih", "I"), ("ou", "U"), ("ee", "E"), ("oh", "O")])
def test_the_lips_have_their_names_in_vrm_0(shape, name):
    assert strongest(say(mouth=[Viseme(shape, 0, 2)]), "AIUEO") == name


@pytest.mark.parametrize(("shape", "name"), [("aa", "JawOpen"), ("ou", "MouthPucker"), ("FF", "MouthRollLower")])
def test_on_request_the_lips_have_arkits_names_as_godots_tracker_spells_them(shape, name):
    assert strongest(say(mouth=[Viseme(shape, 0, 2)]), ("JawOpen", "MouthPucker", "MouthRollLower"), "arkit") == name


@pytest.mark.parametrize(
    ("direction", "name"),
    [((1, 0, 1), "LookLeft"), ((-1, 0, 1), "LookRight"), ((0, 1, 1), "LookUp"), ((0, -1, 1), "LookDown")],
)
def test_the_eyes_look_the_way_of_a_gaze(direction, name):
    gaze = say("", head=[HeadMove(kind="gaze", word=None, start=0, end=2, direction=direction)])
    assert strongest(gaze, ("LookLeft", "LookRight", "LookUp", "LookDown")) == name


@pytest.mark.parametrize("version", [0, 1])
def test_an_avatar_is_sent_its_own_bone_positions_in_unitys_axes(version):
    avatar = parse_avatar(vrm(version, without=["upperChest"], upper=0.2, droop=0))
    bones = sent("Bone/Pos", encoder=VmcEncoder(avatar))
    assert "UpperChest" not in bones
    assert bones["Hips"][:3] == pytest.approx((0, 0.9, 0), abs=0.06)
    assert bones["Neck"][:3] == pytest.approx((0, 0.29, 0), abs=1e-6)
    assert bones["LeftLowerArm"][:3] == pytest.approx((-0.2, 0, 0), abs=1e-6)


def test_normalised_bones_of_a_glb_are_those_of_a_t_pose_however_its_arms_rest():
    def bones(droop):
        avatar = parse_avatar(character(droop=droop))
        return sent("Bone/Pos", encoder=VmcEncoder(avatar, original=False), body=avatar.body)

    level, lowered = bones(0), bones(50)
    assert lowered["LeftLowerArm"][1:3] == pytest.approx((0, 0), abs=1e-6)
    for name in ("LeftUpperArm", "RightLowerArm", "LeftHand", "RightIndexDistal"):
        assert lowered[name] == pytest.approx(level[name], abs=0.01)
