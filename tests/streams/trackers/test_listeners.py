"""Each protocol over real sockets, all on the loopback interface."""

import asyncio
import socket
import struct
import sys

import numpy as np
import pytest

from agent.errors import UserError
from agent.streams.sources import Source
from agent.streams.trackers import qualisys
from tests.motion.takes import assert_same_motion, performer
from tests.streams.trackers import packets
from tests.streams.trackers.harness import Keeper, listening, until

TAKE, OTHER = performer(10), performer(10, seed=1)
HOST = "127.0.0.1"


def send(frames, port, host=HOST):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 16)  # or macOS sends no datagram over 9 KB
        for datagrams in frames:
            for datagram in datagrams:
                sender.sendto(datagram, (host, port))


@pytest.mark.parametrize("scheme", ["vmc", "xsens", "rokoko", "mocopi", "axis+udp"])
async def test_a_sender_may_start_late_send_rubbish_and_restart(scheme, free_port):
    port, frames = free_port(socket.SOCK_DGRAM), getattr(packets, scheme.removesuffix("+udp"))(TAKE)
    async with listening(f"{scheme}://:{port}") as sink:
        send([[b"rubbish||"], *frames[:5]], port)
        await until(lambda: len(sink.motions) == 5)
        send(frames[5:], port)
        await until(lambda: len(sink.motions) == 10)
    assert (len(sink.subjects), len(sink.rejected), len(sink.packets)) == (1, 1, 11)
    assert_same_motion(sink.rows(), TAKE.rows())


async def test_a_lone_vmc_frame_ends_after_a_pause(free_port):
    port = free_port(socket.SOCK_DGRAM)
    async with listening(f"vmc://localhost:{port}") as sink:
        while not sink.packets:
            send(packets.vmc(TAKE)[:1], port)
            await asyncio.sleep(0.05)
        await until(lambda: sink.motions)
    assert sink.subjects == [f"vmc-{port}"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address, which a wildcard would block")
async def test_only_the_address_in_the_url_is_bound_and_the_port_is_given_back(free_port):
    port = free_port(socket.SOCK_DGRAM)
    async with listening(f"xsens://:{port}"):
        with pytest.raises(UserError, match=f"cannot listen on {HOST}:{port} .*another port"):
            await Source.parse(f"vmc://{HOST}:{port}").listen(Keeper())
        async with listening(f"xsens://127.0.0.2:{port}") as beside:  # this fails beside a wildcard
            send(packets.xsens(TAKE), port, "127.0.0.2")
            await until(lambda: len(beside.motions) == 10)
    with socket.socket(type=socket.SOCK_DGRAM) as again:
        again.bind((HOST, port))


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("vmc://:1?subjet=a", "no setting `subjet`: choose from subject, interface"),
        ("natnet://:1?up=w", "choose from x, y, z"),
        ("axis://:1?order=XYY", "choose from XYZ"),
        ("axis://:1?fps=fast", "no frame rate"),
        ("qualisys://:1?mapping=absent.csv", "cannot read absent.csv"),
        ("lsl://?subject=", "is empty"),
    ],
)
async def test_wrong_settings_are_refused_by_name(url, words):
    with pytest.raises(UserError, match=words):
        await Source.parse(url).listen(Keeper())


class Motive(asyncio.DatagramProtocol):
    def __init__(self, version, group):
        self.info, self.group, self.heard = packets.natnet_server(version, group), group, []
        self.descriptions, self.frames = packets.natnet({"Ada": TAKE, "Bo": OTHER}, version)

    def connection_made(self, transport):
        self.transport = transport
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton(HOST))

    def datagram_received(self, data, client):
        self.heard.append(data[0])
        self.client = (".".join(map(str, self.group[0])), self.group[1]) if self.group else client
        if data[0] in (0, 4):
            self.transport.sendto(self.descriptions if data[0] else self.info, client)


async def test_natnet_follows_a_motive_that_starts_late_and_restarts_in_multicast_with_another_version(free_port):
    port, loop = free_port(socket.SOCK_DGRAM), asyncio.get_running_loop()
    async with listening(f"natnet://{HOST}:{port}?interface={HOST}") as sink:
        await asyncio.sleep(0.05)
        for version, group in [((3, 0), None), ((4, 2), ((239, 255, 42, 99), free_port(socket.SOCK_DGRAM)))]:
            transport, motive = await loop.create_datagram_endpoint(lambda: Motive(version, group), (HOST, port))  # noqa: B023
            await until(lambda heard=motive.heard: 4 in heard)
            sink.motions.clear()
            async with asyncio.timeout(20):
                while not sink.motions:  # until it has read the descriptions, and joined the group
                    transport.sendto(motive.frames[0][0], motive.client)
                    await asyncio.sleep(0.02)
            for [frame] in motive.frames[1:]:
                transport.sendto(frame, motive.client)
            await until(lambda: len(np.unique(sink.rows("Bo")[:, 1:], axis=0)) == len(OTHER))
            assert_same_motion(sink.rows("Bo")[1 - len(OTHER) :], OTHER.rows()[1:])
            transport.close()
            await asyncio.sleep(0)
    assert (sink.subjects, sink.rejected) == (["Ada", "Bo"], [])


async def test_axis_over_tcp_reconnects_after_a_cut_in_mid_frame(free_port):
    port, frames = free_port(), [frame for [frame] in packets.axis(TAKE)]
    turns = iter([b"".join(frames[:5]) + frames[5][:700], b"".join(frames[5:])])

    def serve(_, writer):
        writer.write(next(turns, b""))
        writer.close()

    async with listening(f"axis://{HOST}:{port}") as sink:
        await asyncio.sleep(0.05)
        async with await asyncio.start_server(serve, HOST, port):
            await until(lambda: len(sink.motions) == 10)
    assert (sink.subjects, sink.rejected) == (["Char00"], [])
    assert_same_motion(sink.rows(), TAKE.rows())


async def test_qualisys_asks_again_when_a_person_joins_and_reconnects_after_rubbish(free_port):
    port, commands = free_port(), []
    scenes = iter([packets.qualisys({"Ada": TAKE}), *[packets.qualisys({"Bo": OTHER, "Ada": TAKE})] * 9])

    async def serve(reader, writer):
        writer.write(packets.qtm_packet(1, b"QTM RT Interface connected\0"))
        for _ in range(5):
            size, _ = struct.unpack("<II", await reader.readexactly(8))
            commands.append((await reader.readexactly(size - 8)).decode())
            if commands[-1].startswith("version"):
                writer.write(packets.qtm_packet(1, b"Version set to 1.25\0"))
            elif commands[-1].startswith("getparameters"):
                parameters, frames = next(scenes)
                writer.write(parameters)
            else:
                writer.write(b"".join(frame for [frame] in frames) + packets.qtm_packet(6, b"\3"))
        writer.write(bytes(8))
        writer.close()

    async with await asyncio.start_server(serve, HOST, port), listening(f"qualisys://{HOST}:{port}") as sink:
        await until(lambda: len(sink.motions) == 70)
    assert commands[:3] == ["version 1.25\0", "getparameters skeleton 3d\0", "streamframes allframes skeleton:global\0"]
    assert sink.subjects == ["Ada", "Bo"]
    assert "port 22223" in sink.rejected[0]
    assert_same_motion(sink.rows("Ada")[-10:], TAKE.rows())


def test_qualisys_skeletons_are_read_as_the_vendors_sdk_reads_them():
    sdk = pytest.importorskip("qtm_rt")
    _, [_, [data], *_] = packets.qualisys({"Ada": TAKE, "Bo": OTHER})
    packet, (t, ours) = sdk.QRTPacket(data[8:]), qualisys.decode(data[8:])
    assert t == packet.timestamp / 1e6
    assert [[(s["id"], *s["position"], *s["rotation"]) for s in own] for own in ours] == [
        [(key, *position, *rotation) for key, position, rotation in own] for own in packet.get_skeletons()[1]
    ]
