import uuid

import numpy as np
import pytest

from agent.errors import MessageError
from agent.motion.skeleton import LEFT_WRIST, TIME, positions
from agent.streams.sources import Source
from agent.streams.survey import Survey
from agent.streams.trackers import lsl
from agent.streams.trackers.bodies import Bodies
from tests.motion.takes import Z_UP, assert_same_motion, performer
from tests.streams.trackers import packets
from tests.streams.trackers.harness import Keeper, listening, until

TAKE, OTHER = performer(10), performer(10, seed=1)
TYPES = [*(f"Position{axis}" for axis in "XYZ"), *(f"Orientation{part}" for part in "ABCD"), "Confidence"]
THIS_MACHINE_ONLY = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
MachineAddresses = {127.0.0.1}
Interfaces = {127.0.0.1}
[log]
level = -3
"""


def test_two_people_in_one_stream_with_labels_alone_in_z_up_millimetres():
    labels = [f"{who}:{bone}_{axis}" for who in ("Ada", "Bo") for bone in packets.NATNET_NAMES["fbx"] for axis in "XYZ"]
    channels = "".join(f"<channel><label>{label}</label></channel>" for label in labels)
    sink = Keeper()
    receiver = lsl.Receiver(Bodies(sink), "id", "room", f"<info><desc><channels>{channels}</channels></desc></info>")
    places = np.hstack([packets.classic(take.rotated(Z_UP).scaled(1000)).places for take in (TAKE, OTHER)])
    for i, sample in enumerate(places):
        receiver.feed(sample.ravel().tolist(), i / 60)
    assert_same_motion(sink.rows("Ada"), TAKE.rows(), head=False)
    assert_same_motion(sink.rows("Bo"), OTHER.rows(), head=False)


def described(names, kinds, tail=""):
    return (
        "".join(f"<channel><marker>{n}</marker><type>{kind}</type></channel>" for n in names for kind in kinds) + tail
    )


def receiving(channels):
    sink = Keeper()
    return sink, lsl.Receiver(Bodies(sink), "id", "room", f"<info><desc><channels>{channels}</channels></desc></info>")


def test_the_kinect_connectors_two_skeletons_with_the_same_names_are_two_people_or_one():
    parts = ("Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle")
    joints = {"HipCenter": "Hips", "Spine": "Chest2", "ShoulderCenter": "Neck", "Head": "Head"}
    joints |= {part + side: side + part for side in ("Left", "Right") for part in parts}
    tail = "<channel><label>SkeletonTrackingId</label><type>TrackingId</type></channel><channel/>"
    sink, receiver = receiving(2 * described(joints, [*TYPES[:3], "Confidence"], tail))
    first, second = (
        np.dstack([take.places[:, [take.names.index(name) for name in joints.values()]], np.ones((10, 16))])
        for take in (TAKE, OTHER)
    )
    second[:4], first[-1, list(joints).index("WristLeft"), 3] = 0, 0.5
    for i in range(10):
        receiver.feed([*first[i].ravel(), 0, 0, *second[i].ravel(), 0, 0], i / 60)
    assert sink.rejected == []
    assert_same_motion(sink.rows("room")[:-1], TAKE.rows()[:-1], head=False)
    assert_same_motion(sink.rows("room-2"), OTHER.rows()[4:], head=False)
    assert np.isnan(positions(sink.rows("room"))[-1, LEFT_WRIST]).all()


@pytest.mark.parametrize(("stays", "name"), [(0, "room"), (1, "room-2")])
def test_whoever_stays_keeps_their_name_when_they_are_moved_to_the_first_slot(stays, name):
    sink, receiver = receiving(2 * described(packets.NATNET_NAMES["motive"], TYPES[:3]))
    people = [packets.classic(TAKE).places, packets.classic(OTHER).places + np.array([1, 0, 0])]
    for i in range(10):
        slots = [own[i] for own in people] if i < 5 else [people[stays][i], 0 * people[stays][i]]
        receiver.feed(np.ravel(slots).tolist(), i / 60)
    assert_same_motion(sink.rows(name), (TAKE, OTHER)[stays].rows(), head=False)


@pytest.mark.parametrize("error_m", [0, 0.0008])
def test_a_mean_error_in_place_of_the_confidence_blanks_nothing(error_m):
    sink, receiver = receiving(described(packets.NATNET_NAMES["motive"], TYPES))
    for i, sample in enumerate(np.dstack([*packets.classic(TAKE).world(), np.full((10, 21), error_m)])):
        receiver.feed(sample.ravel().tolist(), i / 60)
    assert_same_motion(sink.rows(), TAKE.rows())


@pytest.mark.parametrize("xml", ["", "<info/>", "<info><desc><channels><channel/></channels></desc></info>"])
def test_a_stream_that_names_no_joints_is_refused(xml):
    with pytest.raises(MessageError, match="stream's"):
        lsl.decode_description(xml)


async def test_a_real_outlet_that_starts_late_and_restarts():
    pylsl = pytest.importorskip("pylsl")
    pylsl.set_config_content(THIS_MACHINE_ONLY)
    name, body = f"lab {uuid.uuid4().hex}", packets.classic(TAKE)
    samples = np.dstack([*body.world(), np.ones((10, 21))])
    samples[-1, 8, -1] = 0.1

    def start():
        info = pylsl.StreamInfo(name, "Mocap", 21 * 8, 60, "float32", "motive")
        channels = info.desc().append_child("channels")
        for bone in packets.NATNET_NAMES["motive"]:
            for kind in TYPES:
                channels.append_child("channel").append_child_value("object", bone).append_child_value("type", kind)
        return pylsl.StreamOutlet(info)

    async with listening(f"lsl://{name.replace(' ', '%20')}") as sink:
        for _ in range(2):
            sink.motions.clear()
            outlet = start()
            await until(outlet.have_consumers)
            for i, sample in enumerate(samples):
                outlet.push_sample(sample.ravel().tolist(), 500 + i / 60)
            await until(lambda: len(sink.motions) == 10)
            del outlet
            rows = sink.rows(name)
            assert_same_motion(rows[:-1], TAKE.rows()[:-1])
            assert rows[:, TIME] == pytest.approx(500 + np.arange(10) / 60)
            assert np.isnan(positions(rows)[-1, :, 0]).nonzero()[0].tolist() == [LEFT_WRIST]
    survey = Survey(Source.parse("lsl://"))
    survey.replay(enumerate(sink.packets))
    assert (survey.frames, survey.rejected) == (20, {})
