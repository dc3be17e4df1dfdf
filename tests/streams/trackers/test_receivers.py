"""Each protocol's packets, without sockets."""

import json
import random
import struct

import cramjam
import numpy as np
import pytest

from agent.errors import MessageError
from agent.motion.skeleton import (
    HEAD,
    LEFT_ELBOW,
    LEFT_SHOULDER,
    LEFT_WRIST,
    RIGHT_WRIST,
    ROTATION,
    TIME,
    positions,
)
from agent.streams.trackers import axis, mocopi, rokoko, vmc, xsens
from agent.streams.trackers.bodies import MAX_BODIES
from tests.memory import peak_bytes
from tests.motion.takes import assert_same_motion, load, performer
from tests.streams.trackers import packets
from tests.streams.trackers.harness import SENDER, Keeper, play, session

TAKE, OTHER = performer(20), performer(20, seed=1)
PROTOCOLS = ["vmc", "natnet", "xsens", "rokoko", "mocopi", "axis", "qualisys"]
DIALECTS = [
    *((protocol, {}) for protocol in PROTOCOLS),
    ("vmc", {"style": "reference"}),
    *(("natnet", {"version": version}) for version in [(3, 0), (3, 1), (4, 0), (4, 2), (4, 5)]),
    *(
        ("natnet", {"naming": n, "local": local, "z_up": z})
        for n, local, z in [("fbx", 1, 0), ("bvh", 0, 1), ("bvh", 1, 1)]
    ),
    *(("xsens", options) for options in [{"kind": "05"}, {"kind": "01"}, {"parts": 3}, {"z_up": False}]),
    *(("rokoko", options) for options in [{"compressed": True}, {"version": 2}]),
    *(("axis", options) for options in [{"form": "old"}, {"form": "text"}, {"reference": True}, {"order": "ZXY"}]),
    ("axis", {"studio": True}),
]


def heard(protocol, take=TAKE, **options):
    sink = Keeper()
    receiver, frames = session(protocol, take, sink, **options)
    return play(receiver, sink, frames)


@pytest.mark.parametrize(("protocol", "options"), DIALECTS, ids=str)
def test_every_dialect_gives_the_motion_that_was_sent(protocol, options):
    sink = heard(protocol, **options)
    rows = sink.rows()
    assert (sink.rejected, len(sink.subjects)) == ([], 1)
    assert_same_motion(rows, TAKE.rows(), head=options.get("kind") != "01")
    assert np.linalg.norm(np.diff(positions(rows)[0, LEFT_SHOULDER : LEFT_WRIST + 1], axis=0), axis=1) == pytest.approx(
        [0.3, 0.25], abs=1e-3
    )
    assert np.diff(rows[:, TIME]) == pytest.approx(1 / 60, abs=1e-3)


@pytest.mark.parametrize(
    ("protocol", "options"),
    [("vmc", {"style": "script"}), *(("axis", {"displacements": False, "form": form}) for form in ("new", "old"))],
    ids=str,
)
def test_rotations_alone_get_usual_bone_lengths(protocol, options):
    assert_same_motion(heard(protocol, **options).rows(), TAKE.rows(), metres=0.09)


@pytest.mark.parametrize("protocol", [protocol for protocol in PROTOCOLS if protocol != "axis"])
def test_the_senders_time_is_kept_when_frames_come_in_a_burst_twice_or_out_of_order(protocol):
    sink = Keeper()
    receiver, frames = session(protocol, TAKE, sink)
    order = [0, 1, 1, 3, 2, 4, 0]
    t = play(receiver, sink, [frames[i] for i in order], fps=100).rows()[:, TIME]
    assert (t - t[0]) * 60 == pytest.approx(order, abs=0.05)


@pytest.mark.parametrize("protocol", ["vmc", "xsens", "rokoko", "mocopi", "axis"])
def test_two_senders_are_two_people_and_a_restarted_one_is_the_same(protocol):
    sink = Keeper()
    receiver, first = session(protocol, TAKE, sink)
    _, second = session(protocol, OTHER, Keeper())
    play(receiver, sink, first[:5], ("127.0.0.1", 1))
    for i in range(5, 20):
        play(receiver, sink, [first[i]], ("127.0.0.1", 2), start=i / 60)
        play(receiver, sink, [second[i]], ("127.0.0.2", 3), start=i / 60)
    assert_same_motion(sink.rows(sink.subjects[0]), TAKE.rows())
    assert_same_motion(sink.rows(sink.subjects[1]), OTHER.rows()[5:])
    assert sink.subjects[1] == f"{sink.subjects[0]}-2"


def test_senders_that_come_and_go_leave_bounded_state():
    sink = Keeper()
    receiver, [[datagram], *_] = session("xsens", TAKE, sink)
    sink.frame = lambda *_: None
    for i in range(MAX_BODIES + 50):
        receiver.feed(datagram, (f"127.0.{i // 250}.{i % 250}", 1), i / 1000)
    held = [receiver._bodies._tracked, receiver._numbers._senders, receiver._numbers._holders]
    assert max(*map(len, held), receiver._character.cache_info().currsize) <= MAX_BODIES


def test_a_person_who_starts_lying_down_ends_up_upright():
    lying = packets.xsens(TAKE, z_up=False)[:1]
    sink = Keeper()
    play(xsens.Receiver(sink, "x"), sink, lying + packets.xsens(TAKE) * 8)
    assert_same_motion(sink.rows()[-20:], TAKE.rows())


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
@pytest.mark.parametrize(("protocol", "options"), DIALECTS, ids=str)
def test_damaged_packets_give_frames_or_a_refusal(protocol, options):
    rng, sink = random.Random(0), Keeper()
    receiver, frames = session(protocol, TAKE.frames(slice(2)), sink, **options)
    samples = [datagram for frame in frames for datagram in frame]
    if protocol == "natnet":
        samples += [packets.natnet({"A": TAKE.frames(slice(2))}, **options)[0]]
    elif protocol == "qualisys":
        samples += [packets.qualisys({"A": TAKE.frames(slice(2))})[0]]
    for i in range(250):
        data = bytearray(rng.choice(samples))
        for _ in range(rng.choice([1, 1, 3, 30])):
            at = rng.randrange(rng.choice([40, len(data)]))
            word = rng.choice(
                [b"\xff" * 4, bytes(4), b"\x7f\x80\0\0", b"\0\0\x80\x7f", rng.randbytes(1), rng.randbytes(4)]
            )
            data[at : at + len(word)] = word
        try:
            play(receiver, sink, [[bytes(data[: rng.choice([None, None, rng.randrange(len(data))])])]], start=i)
        except ConnectionError:
            receiver, _ = session(protocol, TAKE.frames(slice(2)), sink)
    assert sink.rejected
    assert all(reason and "\n" not in reason for reason in sink.rejected)
    assert all(motion.rows.shape == (1, TAKE.rows().shape[1]) for motion in sink.motions)


def test_a_compression_bomb_and_deep_nesting_are_refused_in_little_memory():
    bomb = bytes(cramjam.lz4.compress(b'{"a":"' + b"a" * 15_000_000))

    def refuse():
        for data in (bomb, b'{"a":' + b"[" * 60000):
            with pytest.raises(MessageError, match="not a Rokoko packet"):
                rokoko.decode(data)

    assert peak_bytes(refuse) < 3 * rokoko.MAX_JSON_BYTES


def test_vmc_reads_the_specifications_example_and_tolerates_other_writers():
    head = packets.osc("Bone/Pos", "Head", 0.0, 0.125, 0.0, 0.0, 0.0, 0.0, 1.0)
    loose = packets.osc("Bone/Pos", "head", 0, 0.125, 0, 0, 0, 0, 1, "surplus")
    ignored = [
        packets.osc("Bone/Pos", "Head", 1.0),
        packets.osc("Bone/Pos", "LastBone", *[0.0] * 7),
        packets.osc("T", "x"),
    ]
    expected = [(vmc.RIG.names.index("Head"), [0, 0.125, 0, 0, 0, 0, 1])]
    assert vmc.decode(head.dgram) == expected
    assert vmc.decode(packets.bundle(*ignored, packets.bundle(packets.bundle(loose))).dgram) == expected


@pytest.mark.parametrize("style", ["reference", "slimevr", "script"])
def test_vmc_hands_on_each_frame_with_its_last_datagram(style):
    sink = Keeper()
    receiver, frames = session("vmc", TAKE, sink, style=style)
    for i, datagrams in enumerate(frames):
        for datagram in datagrams:
            receiver.feed(datagram, SENDER, i / 60)
        assert len(sink.motions) == i + 1 or i == 0


def test_vmc_joined_in_mid_frame_with_datagrams_sent_twice():
    sink = Keeper()
    receiver, frames = session("vmc", TAKE, sink, style="reference")
    play(receiver, sink, [frames[0][1:]] + [[d for d in frame for _ in range(2)] for frame in frames[1:]])
    assert_same_motion(sink.rows()[-19:], TAKE.rows()[1:])


def test_vmc_bones_that_are_not_sent_are_not_tracked_and_only_a_missing_avatar_stops_the_frames():
    sink = Keeper()
    receiver, frames = session("vmc", TAKE, sink, style="script")
    few = [[d for d in frame if b"UpperArm" in d or b"RightLowerArm" in d] for frame in frames]
    rows = play(receiver, sink, few).rows()
    assert np.isnan(positions(rows)[:, :, 0]).any(axis=0).nonzero()[0].tolist() == [LEFT_WRIST]
    assert np.isnan(rows[:, ROTATION]).all()
    play(receiver, sink, [[packets.osc("OK", 1, 3, 0, 0).dgram], *few], start=0.5)  # a foot's tracker is lost
    assert len(sink.motions) == 2 * len(few)
    play(receiver, sink, [[packets.osc("OK", 0).dgram], *few], start=1)
    assert len(sink.motions) == 2 * len(few)


def test_vmc_refuses_a_bundle_whose_element_has_a_negative_size():
    with pytest.raises(MessageError, match="damaged OSC"):
        vmc.decode(b"#bundle\0" + bytes(8) + struct.pack(">i", -4))


def test_vmc_time_that_is_too_coarse_gives_way_to_arrival():
    sink = Keeper()
    play(vmc.Receiver(sink, "v"), sink, packets.vmc(TAKE, start=1.7e9))
    assert np.diff(sink.rows()[:, TIME]) == pytest.approx(1 / 60)


def test_xsens_characters_objects_names_and_several_kinds_share_a_port():
    sink = Keeper()
    meta = b"xmid:1\nname:Zo\xc3\xab\ncolor:FF\n"
    extras = [packets.xsens_packet("02", bytes(32), character=2), packets.xsens_packet("25", b"00:00:00.000")]
    streams = zip(
        packets.xsens(TAKE), packets.xsens(TAKE, "01"), packets.xsens(OTHER, character=1, parts=3), strict=True
    )
    frames = [[*best, *euler, *parts[::-1], *extras] for best, euler, parts in streams]
    play(
        xsens.Receiver(sink, "xsens"),
        sink,
        [[packets.xsens_packet("12", struct.pack(">i", len(meta)) + meta)], *frames],
    )
    assert (sink.subjects, sink.rejected) == (["Zoë", "xsens"], [])
    assert_same_motion(sink.rows("Zoë"), TAKE.rows())
    assert_same_motion(sink.rows("xsens"), OTHER.rows())


def test_rokoko_actors_are_people_even_with_one_name():
    sink = Keeper()
    play(rokoko.Receiver(sink, "r"), sink, packets.rokoko(TAKE, OTHER, names=("Ada", "Ada")))
    assert_same_motion(sink.rows("Ada-2"), OTHER.rows())


def test_axis_finds_its_frames_however_the_stream_is_cut():
    sink = Keeper()
    stream = b"noise\xff\xdd" + b"".join(frame[0] for frame in packets.axis(TAKE))
    play(axis.Receiver(sink, "a", fps=125), sink, [[stream[at : at + 37] for at in range(0, len(stream), 37)]])
    assert_same_motion(sink.rows("Char00"), TAKE.rows())
    assert np.diff(sink.rows()[:, TIME]) == pytest.approx(1 / 125)
    assert "no frame of 59 bones" in sink.rejected[0]


def test_axis_learns_its_rate_and_keeps_jitter_out_of_the_time():
    sink, rng = Keeper(), np.random.default_rng(0)
    receiver = axis.Receiver(sink, "a")
    for i, [datagram] in enumerate(packets.axis(performer(250))):
        receiver.feed(datagram, SENDER, i / 125 + rng.uniform(0, 0.007))
    assert np.diff(sink.rows()[125:, TIME]) == pytest.approx(1 / 125, rel=0.01)


def test_axis_neurons_own_export_streams_as_it_reads(shared):
    path = shared / "bvh/rigs/axis_neuron.bvh"
    take, sink = load(path), Keeper()
    offsets = take.relative()[0][:, [j for j, name in enumerate(take.names) if name]]
    angles = np.loadtxt(path.read_text().splitlines()[-len(take) :])[:, 3:].reshape(offsets.shape)
    frames = [[" ".join(map(str, values.ravel())).encode() + b"||"] for values in np.dstack([offsets, angles])]
    play(axis.Receiver(sink, "a"), sink, frames)
    own = {"Shoulder": "Collar", "ForeArm": "Elbow", "Arm": "Shoulder", "Hand": "Wrist"}
    take = take.renamed(lambda _, name: next((name.replace(a, b) for a, b in own.items() if name.endswith(a)), name))
    assert_same_motion(sink.rows(), take.scaled(0.01).rows())


def assert_t_pose(rows, head_y, wrist_x):
    [joints] = positions(rows)
    assert [joints[HEAD, 1], joints[LEFT_WRIST, 0], -joints[RIGHT_WRIST, 0]] == pytest.approx(
        [head_y, wrist_x, wrist_x], abs=1e-3
    )
    assert 0 < joints[LEFT_ELBOW, 0] < wrist_x
    assert abs(rows[0, -1]) == pytest.approx(1)


def test_the_vendors_rokoko_frame_is_an_upright_t_pose(shared):
    data, sink = (shared / "captures/rokoko/tposeStudio.json").read_bytes(), Keeper()
    absent = json.loads(data)
    absent["scene"]["actors"][0]["meta"]["hasBody"] = False
    play(rokoko.Receiver(sink, "r"), sink, [[data], [json.dumps(absent).encode()]])
    assert (sink.subjects, sink.rows()[0, TIME]) == (["DemoProfile"], 2.04233)
    assert_t_pose(sink.rows(), 1.67771, 0.818)


def test_the_sample_mocopi_packets_are_an_upright_t_pose(shared):
    sink = Keeper()
    data = [(shared / f"captures/mocopi/sample_{kind}.bin").read_bytes() for kind in ("skdf", "fram")]
    play(mocopi.Receiver(sink, "m"), sink, [data])
    assert_t_pose(sink.rows(), 1.58575, 0.6763)
