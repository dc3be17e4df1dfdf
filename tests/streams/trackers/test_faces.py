"""The faces that VMC and Rokoko carry."""

import json

import numpy as np
import pytest

from agent.motion.face import SMILE
from agent.motion.skeleton import joined, positions
from agent.streams.trackers import rokoko, vmc
from tests.motion.takes import assert_same_motion, performer
from tests.streams.trackers import packets
from tests.streams.trackers.harness import Keeper, play

TAKE = performer(60)


def vmc_face(weight, names=("MouthSmileLeft", "MouthSmileRight")):
    values = [packets.osc("Blend/Val", name, weight) for name in (*names, "Joy", "mouthSmileOfMyOwn")]
    return packets.bundle(*values, packets.osc("Blend/Apply")).dgram


def heard(module, frames):
    sink = Keeper()
    return play(module.Receiver(sink, "tracker"), sink, frames)


@pytest.mark.parametrize("names", [("MouthSmileLeft", "MouthSmileRight"), ("mouthSmile_L", "mouthSmile_R")])
def test_a_vmc_face_goes_with_its_body_until_it_is_no_longer_sent(names):
    frames = packets.vmc(TAKE, "reference")
    for frame in frames[:10]:
        frame.insert(3, vmc_face(0.35, names))
    sink = heard(vmc, frames)
    motion = joined(sink.motions)
    assert_same_motion(motion.rows, TAKE.rows())
    assert motion.face[:35, SMILE] == pytest.approx(0.5)
    assert np.isnan(motion.face[45:]).all()


def test_an_avatars_own_expressions_are_no_face():
    assert joined(heard(vmc, packets.vmc(TAKE, "reference")).motions).face is None


def test_a_vmc_sender_may_have_only_a_face():
    motion = joined(heard(vmc, [[vmc_face(0.0)], [vmc_face(0.7)], [vmc_face(0.7)]]).motions)
    assert motion.face[:, SMILE] == pytest.approx([0, 1, 1])
    assert np.isnan(positions(motion.rows)).all()


def test_percentages_in_vmc_are_reported_and_the_body_is_kept():
    sink = heard(vmc, [[*frame[:3], vmc_face(70.0), *frame[3:]] for frame in packets.vmc(TAKE, "reference")])
    assert_same_motion(sink.rows(), TAKE.rows())
    assert "not percentages" in sink.rejected[0]


@pytest.mark.parametrize(("has_body", "has_face"), [(True, True), (False, True), (True, False)])
def test_a_rokoko_face_is_in_percent_and_counts_only_where_the_actor_has_one(has_body, has_face):
    packet = json.loads(packets.rokoko(TAKE)[0][0])
    actor = packet["scene"]["actors"][0]
    actor["meta"] = {"hasBody": has_body, "hasFace": has_face}
    actor["face"] = {"faceId": "phone", "mouthSmileLeft": 28, "mouthSmileRight": 42.0, "tongueOut": 0.0}
    (motion,) = heard(rokoko, [[json.dumps(packet).encode()]]).motions
    assert (motion.subject, np.isfinite(positions(motion.rows)).all()) == ("Ada", has_body)
    assert motion.face[0, SMILE] == pytest.approx(0.5) if has_face else motion.face is None
