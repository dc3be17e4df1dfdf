"""A sink that keeps everything, and each protocol's receiver with its packets."""

import asyncio
import contextlib

import numpy as np

from agent.errors import MessageError
from agent.streams.names import NameRegistry
from agent.streams.sources import Source
from agent.streams.trackers import axis, mocopi, natnet, qualisys, rokoko, vmc, xsens
from agent.streams.trackers.bodies import Bodies
from tests.streams.trackers import packets

SENDER = ("127.0.0.1", 5000)


class Keeper:
    def __init__(self):
        self.packets, self.motions, self.rejected = [], [], []
        self.packet, self.reject, self._names = self.packets.append, self.rejected.append, NameRegistry()

    def frame(self, motion, body=None):
        motion.subject = self._names.holder((motion.subject, body), motion.subject, 0).name
        self.motions.append(motion)

    def recover(self):
        self.rejected.clear()

    def warn(self, problem):
        self.rejected.append(problem)

    def shed(self, count):
        self.rejected += ["shed"] * count

    @property
    def subjects(self):
        return list(dict.fromkeys(motion.subject for motion in self.motions))

    def rows(self, subject=None):
        return np.concatenate([motion.rows for motion in self.motions if subject in (None, motion.subject)])


def session(protocol, take, sink, **options):
    """A receiver that has been through the protocol's opening, and the take's frames for it."""
    if protocol == "natnet":
        receiver = natnet.Receiver(sink, lambda _: None)
        descriptions, frames = packets.natnet({"Armin": take}, **options)
        opening = [packets.natnet_server(options.get("version", (4, 1))), descriptions]
    elif protocol == "qualisys":
        receiver = qualisys.Receiver(sink, Bodies(sink), lambda _: None)
        parameters, frames = packets.qualisys({"Armin": take})
        opening = [parameters]
    else:
        module = {"vmc": vmc, "xsens": xsens, "rokoko": rokoko, "mocopi": mocopi, "axis": axis}[protocol]
        settings = {"order": options["order"]} if "order" in options else {}
        receiver, opening = module.Receiver(sink, protocol, **settings), []
        frames = getattr(packets, protocol)(take, **options)
    play(receiver, sink, [opening])
    return receiver, frames


def play(receiver, sink, frames, sender=SENDER, start=0.0, fps=60):
    """Feeds frames as if they came in real time, and returns the sink."""
    for i, datagrams in enumerate(frames):
        for datagram in datagrams:
            try:
                receiver.feed(datagram, sender, start + i / fps)
            except MessageError as error:
                sink.reject(str(error))
    if isinstance(receiver, vmc.Receiver):
        receiver.flush(start + len(frames) / fps + 0.1)
    return sink


@contextlib.asynccontextmanager
async def listening(url):
    sink = Keeper()
    task = asyncio.create_task(Source.parse(url).listen(sink))
    for _ in range(3):  # it binds within so many turns of the loop
        await asyncio.sleep(0)
    try:
        yield sink
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


async def until(condition, seconds=20):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.005)
