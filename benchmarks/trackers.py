"""Each decoder, from a frame's bytes to a skeleton row, beside a library that only parses the same bytes."""

import json
import struct
from collections.abc import Callable, Iterator

import cramjam
import msgpack
import natnet
import qtm_rt
from natnet.packet_buffer import PacketBuffer
from pythonosc.osc_packet import OscPacket

from agent.messages.wire import pack
from agent.motion.frames import decode_frame, to_frames
from agent.motion.layouts import LAYOUTS
from agent.motion.skeleton import Motion
from agent.sensing.judge.judge import FrameJudge
from benchmarks.timing import Result, race
from tests.motion.takes import performer
from tests.streams.trackers import packets
from tests.streams.trackers.harness import Keeper, play, session

FRAMES = 240
FLOOR = "floor: `struct.unpack` of as many floats"


def floats(data: bytes) -> object:
    return struct.unpack_from(f"{len(data) // 4}f", data)


def their_natnet(data: bytes, version: natnet.Version = natnet.Version(4, 1)) -> object:  # noqa: B008
    return natnet.DataFrame.read_from_buffer(PacketBuffer(data[4:]), version)


CASES: list[tuple[str, str, dict[str, object], str, Callable[[bytes], object]]] = [
    ("VMC, SlimeVR's one bundle", "vmc", {}, "python-osc", OscPacket),
    ("VMC, five datagrams", "vmc", {"style": "reference"}, "python-osc", OscPacket),
    ("VMC, 14 bare messages", "vmc", {"style": "script"}, "python-osc", OscPacket),
    ("NatNet 4.1", "natnet", {}, "natnet", their_natnet),
    ("Qualisys", "qualisys", {}, "qtm-rt", lambda data: qtm_rt.QRTPacket(data[8:]).get_skeletons()),
    ("Rokoko", "rokoko", {}, "json", json.loads),
    (
        "Rokoko, LZ4",
        "rokoko",
        {"compressed": True},
        "LZ4 and json",
        lambda d: json.loads(bytes(cramjam.lz4.decompress(d))),
    ),
    ("Xsens", "xsens", {}, FLOOR, floats),
    ("mocopi", "mocopi", {}, FLOOR, floats),
    ("Axis, binary", "axis", {}, FLOOR, floats),
    ("Axis, text", "axis", {"form": "text"}, "floor: `float` of each word", lambda d: [*map(float, d.split()[2:-1])]),
]


def measure() -> Iterator[Result]:
    take = performer(FRAMES)
    for what, protocol, options, peer, parse in CASES:
        sink = Keeper()
        receiver, frames = session(protocol, take, sink, **options)
        ours, theirs = race(
            lambda receiver=receiver, sink=sink, frames=frames: play(receiver, sink, frames),
            lambda parse=parse, frames=frames: [parse(datagram) for frame in frames for datagram in frame],
        )
        assert len(sink.motions) == 5 * FRAMES
        yield Result(f"{what}, per frame", ours / FRAMES, peer, theirs / FRAMES)

    frames, judge = list(take.rows()[:, None]), FrameJudge()
    ours, theirs = race(lambda: [*map(judge.push, frames)], lambda: [frame.sum() for frame in frames])
    yield Result("Judging a frame", ours / FRAMES, "floor: NumPy's sum of it", theirs / FRAMES)

    messages = {"`joints`": [pack(frame) for frame in to_frames(Motion("user", take.rows()))]}
    messages |= {f"`{name}` points": [pack(frame) for frame in packets.points(take, name)] for name in LAYOUTS}
    for what, payloads in messages.items():
        ours, theirs = race(
            lambda payloads=payloads: [*map(decode_frame, payloads)],
            lambda payloads=payloads: [*map(msgpack.unpackb, payloads)],
        )
        yield Result(f"A `frame` message of {what}", ours / FRAMES, "`msgpack.unpackb`", theirs / FRAMES)
