"""MQTT: frames from a topic, and the mirror that publishes outputs and takes requests."""

import logging
import re
from collections.abc import Callable, Sequence
from functools import partial
from urllib.parse import quote

from msgspec.structs import replace
from paho.mqtt.client import MQTTMessage, MQTTv5, MQTTv311
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from agent.errors import UserError
from agent.messages.utterances import Speech
from agent.messages.voicing import SAMPLE_BYTES
from agent.messages.wire import Error, Output, is_json, pack, to_json
from agent.streams.broker import Broker, BrokerConnection, Packet
from agent.streams.frame_source import deliver
from agent.streams.sources import Sink, Source

log = logging.getLogger(__name__)

PREFIX = "gesture-agent"
SILENT = "Check that the sender publishes `frame` messages to this topic, on this broker."
MIN_SOUND_BYTES = 1024  # sound is cut no finer than this

Respond = Callable[[Output], None]

_FILTER = re.compile(r"((\+|[^+#/\0]*)/)*(\+|#|[^+#/\0]*)")
_PLAIN_TOPIC = re.compile(r"[^+#\0]+")


async def listen(source: Source, sink: Sink) -> None:
    broker = Broker(source)
    topic = broker.topic or f"{PREFIX}/frame"
    if not _FILTER.fullmatch(topic):
        raise UserError(f"{topic!r} is not an MQTT topic: + and # each stand for whole levels")

    def receive(message: MQTTMessage) -> None:
        deliver(bytes(message.payload), sink, message.topic)

    async def serve(connection: BrokerConnection) -> None:
        sink.recover()
        await connection.keep_alive()

    await broker.stay_connected(topic, receive, serve, sink.warn)


class Mirror:
    """Publishes outputs on PREFIX/TYPE, and hands each payload on PREFIX/request to `answer`.

    `answer` calls its second argument with the reply: at once, later, or never if another process serves the request.
    `subjects` are the patterns of `--subjects`, which give this process a presence of its own.
    """

    def __init__(
        self, url: str, run_id: str, answer: Callable[[bytes, Respond], None], subjects: Sequence[str] = ()
    ) -> None:
        source = Source.parse(url)
        self._broker = Broker(source, "format")
        self._prefix = self._broker.topic.rstrip("/") or PREFIX
        if not _PLAIN_TOPIC.fullmatch(self._prefix):
            raise UserError(f"the prefix {self._prefix!r} holds a wildcard: write a plain topic, such as lab/agent")
        self._json = source.choice("format", ("msgpack", "json")) == "json"
        self._run_id = run_id
        self._answer = answer
        self._requests = f"{self._prefix}/request"
        self._online = f"{self._prefix}/online"
        if subjects:
            self._online += "/" + quote(",".join(subjects), safe="/,*?")
        self._connection: BrokerConnection | None = None
        self.problem: str | None = None

    def publish(self, output: Output, packed: bytes) -> None:
        """Publishes an output. Sound that is too large for the broker goes in several pieces, under one `seq`."""
        packet = Packet(f"{self._prefix}/{output.type}", to_json(output) if self._json else packed)
        if isinstance(output, Speech) and len(output.samples) > MIN_SOUND_BYTES and not self._fits(packet):
            for half in _halves(output):
                self.publish(half, pack(half))
        else:
            self._send(packet)

    async def run(self) -> None:
        """Stays connected. However this process ends, its last will tells subscribers that it is gone."""
        await self._broker.stay_connected(
            self._requests,
            lambda request: self._answer(bytes(request.payload), partial(self._reply, request)),
            self._serve,
            self._report,
            versions=(MQTTv5, MQTTv311),
            qos=1,
            will=self._presence(False),
        )

    def _fits(self, packet: Packet) -> bool:
        return not self._connection or self._connection.fits(packet)

    def _send(self, packet: Packet) -> None:
        """Drops the message if there is no broker, since a gesture performed late would be worse than none."""
        if not self._connection:
            return
        if self._connection.fits(packet):
            self._connection.send(packet)
        else:
            self._report(
                f"dropped a message of {len(packet.payload)} bytes on {packet.topic}: "
                f"raise the broker's limit of {self._connection.max_packet_bytes} bytes a packet"
            )

    def _presence(self, online: bool) -> Packet:
        presence = {"v": 1, "type": "online", "run_id": self._run_id, "online": online}
        return Packet(self._online, (to_json if self._json else pack)(presence), qos=1, retain=True)

    def _report(self, problem: str) -> None:
        if self.problem is None:
            log.warning("%s", problem)
        self.problem = problem

    async def _serve(self, connection: BrokerConnection) -> None:
        if self.problem:
            log.info("connected to the broker")
        self._connection, self.problem = connection, None
        try:
            self._send(self._presence(True))
            await connection.keep_alive()
        finally:
            self._connection = None

    def _reply(self, request: MQTTMessage, reply: Output) -> None:
        payload = (to_json if is_json(bytes(request.payload)) else pack)(reply)
        packets = [Packet(f"{self._prefix}/reply", payload)]
        if isinstance(reply, Error):
            packets.append(Packet(f"{self._prefix}/error", payload))
        wanted = getattr(request.properties, "ResponseTopic", "")
        if _PLAIN_TOPIC.fullmatch(wanted) and wanted != self._requests and not wanted.startswith("$"):
            properties = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
            if (correlation := getattr(request.properties, "CorrelationData", None)) is not None:
                properties.CorrelationData = correlation
            packets = [packet for packet in packets if packet.topic != wanted] + [
                Packet(wanted, payload, properties=properties)
            ]
        if not isinstance(reply, Error) and not all(map(self._fits, packets)):
            cause = f"the reply has {len(payload)} bytes, which is too large for the broker: raise its packet limit"
            self._reply(request, Error(id=getattr(reply, "id", None), code="too_large", message=cause))
            return
        for packet in packets:
            self._send(packet)


def _halves(sound: Speech) -> tuple[Speech, Speech]:
    samples = len(sound.samples) // SAMPLE_BYTES // 2
    cut = SAMPLE_BYTES * samples
    later = replace(sound, start=sound.start + samples / sound.rate_hz, samples=sound.samples[cut:])
    return replace(sound, samples=sound.samples[:cut]), later
