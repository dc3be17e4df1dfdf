"""A connection to an MQTT broker: paho's client, driven by the event loop."""

import asyncio
import contextlib
import logging
import os
import secrets
import socket
import ssl
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple
from urllib.parse import unquote

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from agent.errors import UserError
from agent.streams.sources import Source

log = logging.getLogger(__name__)

PASSWORD = "GESTURE_AGENT_MQTT_PASSWORD"
PORTS = {"mqtt": 1883, "mqtts": 8883, "mqtt+ws": 80, "mqtt+wss": 443}
RETRY_S = 0.5
TIMEOUT_S = 5  # for an answer from the broker
MAX_WAITING = 10_000  # messages to send; beyond it the oldest are dropped
_READS_AT_ONCE = 256  # messages read before the event loop does other work
_MAX_PACKET_BYTES = 1 << 28  # the protocol's own limit
_PUBLISH_OVERHEAD_BYTES = 10  # at most, for a packet's type, its length, the topic's length and an id
# A broker says its limits only once it has accepted a connection, which it refuses if the will is beyond them.
_PLAINER_WILL: dict[str, dict[str, Any]] = {"Retain not supported": {"retain": False}, "QoS not supported": {"qos": 0}}


class Packet(NamedTuple):
    """Holds the arguments of paho's `publish`."""

    topic: str
    payload: bytes
    qos: int = 0
    retain: bool = False
    properties: Properties | None = None


class BrokerConnection:
    """A connection lasts from `open` until it is lost or closed. Nothing is kept for the next."""

    def __init__(self, client: paho.Client, receive: Callable[[paho.MQTTMessage], None]) -> None:
        self._client, self._receive = client, receive
        self._loop = asyncio.get_running_loop()
        self._waiting: deque[Packet] = deque(maxlen=MAX_WAITING)
        self._descriptor: int | None = None
        self._limits: Properties | None = None  # of an MQTT 5 broker's CONNACK
        self._received: deque[paho.MQTTMessage] = deque()
        self._subscribed = self._loop.create_future()
        self._failure: asyncio.Future[Exception] = self._loop.create_future()

    async def open(self, host: str, port: int, topic: str, qos: int) -> None:
        """Returns once the broker has accepted the subscription."""
        client = self._client

        def connected(_: object, __: object, ___: object, reason: ReasonCode, limits: Properties | None) -> None:
            if reason.is_failure:
                self._fail(ConnectionError(str(reason)))
            else:
                self._limits = limits
                client.subscribe(topic, qos)

        def subscribed(_: object, __: object, ___: object, reasons: list[ReasonCode], ____: object) -> None:
            if any(reason.is_failure for reason in reasons):
                self._fail(ConnectionError(f"the broker does not let this user subscribe to {topic}"))
            elif not self._subscribed.done():
                self._subscribed.set_result(None)

        client.on_socket_open = _send_without_delay
        await asyncio.to_thread(client.connect, host, port, TIMEOUT_S)  # the look-up and handshakes block
        if not (opened := client.socket()):
            raise ConnectionError("the broker hung up")
        client.on_connect, client.on_subscribe = connected, subscribed
        # They are handled outside paho's callback, in which a reply that failed to go out would deadlock it.
        client.on_message = lambda _, __, message: self._received.append(message)
        client.on_socket_close = lambda *_: self._unwatch()
        client.on_disconnect = lambda *_: self._fail(ConnectionError("the broker hung up, or does not answer"))
        self._descriptor = opened.fileno()
        self._loop.add_reader(self._descriptor, self._read)
        either = (self._subscribed, self._failure)
        await asyncio.wait(either, timeout=TIMEOUT_S, return_when=asyncio.FIRST_COMPLETED)
        if not self._subscribed.done():
            raise self._failure.result() if self._failure.done() else ConnectionError("the broker does not answer")

    @property
    def max_packet_bytes(self) -> int:
        return getattr(self._limits, "MaximumPacketSize", _MAX_PACKET_BYTES)

    def fits(self, packet: Packet) -> bool:
        """Says whether the broker takes a message of this size. It would hang up on a larger one."""
        properties = packet.properties.pack() if packet.properties else b""  # type: ignore[no-untyped-call]
        size = _PUBLISH_OVERHEAD_BYTES + len(packet.topic.encode()) + len(properties) + len(packet.payload)
        return size <= self.max_packet_bytes

    def send(self, packet: Packet) -> None:
        """Queues a message that `fits`, with no higher QoS and no more retention than the broker offers."""
        qos = min(packet.qos, getattr(self._limits, "MaximumQoS", packet.qos))
        retain = packet.retain and bool(getattr(self._limits, "RetainAvailable", True))
        self._waiting.append(packet._replace(qos=qos, retain=retain))
        self._write()

    async def keep_alive(self) -> None:
        """Runs until the connection is lost, and then raises an `OSError`."""
        while not self._failure.done():
            await asyncio.wait([self._failure], timeout=1)
            self._client.loop_misc()
            self._write()
        raise self._failure.result()

    def close(self) -> None:
        """Closes the socket with no DISCONNECT, so that the broker sends the last will."""
        was_open = self._descriptor is not None
        self._client.on_socket_close = None
        self._unwatch()
        if was_open and (opened := self._client.socket()):
            opened.close()

    def _fail(self, error: Exception) -> None:
        if not self._failure.done():
            self._failure.set_result(error)

    def _unwatch(self) -> None:
        if self._descriptor is not None:
            self._loop.remove_reader(self._descriptor)
            self._loop.remove_writer(self._descriptor)
            self._descriptor = None

    def _read(self) -> None:
        """Reads many messages at once. Otherwise frames would grow old in the broker, where we cannot shed them."""
        try:
            for _ in range(_READS_AT_ONCE):
                self._client.loop_read()
                if not self._received:
                    break
                while self._received:
                    if not (message := self._received.popleft()).retain:  # a retained frame or request is stale
                        self._receive(message)
        except Exception as error:
            self._fail(error)
            return
        self._write()
        opened: Any = self._client.socket()
        if self._descriptor is not None and hasattr(opened, "pending") and opened.pending():
            self._loop.call_soon(self._read)  # TLS holds bytes that the descriptor no longer shows

    def _write(self) -> None:
        if self._descriptor is None:
            return
        self._client.loop_write()
        while self._waiting and not self._client.want_write():
            self._client.publish(*self._waiting.popleft())
        if self._descriptor is None:  # the writing found it lost
            return
        if self._client.want_write():
            self._loop.add_writer(self._descriptor, self._write)
        else:
            self._loop.remove_writer(self._descriptor)


def _send_without_delay(_: object, __: object, opened: Any) -> None:
    """Turns off Nagle's algorithm. It goes by the descriptor, since paho's websockets have no `setsockopt`."""
    borrowed = socket.socket(fileno=opened.fileno())
    with contextlib.suppress(OSError):
        borrowed.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    borrowed.detach()


class Broker:
    """Takes a broker's address and login from a URL. `options` names what else its query may hold."""

    def __init__(self, source: Source, *options: str) -> None:
        url = source.url
        if url.scheme not in PORTS or not url.hostname:
            raise UserError(f"{source} names no broker: write it like mqtt://127.0.0.1:1883")
        if url.password is not None:
            raise UserError(f"a password in a URL shows in process lists: put it in {PASSWORD} instead")
        self._over_websockets = "+ws" in url.scheme
        source.allow("ca", *(["path"] if self._over_websockets else []), *options)
        self._tls = None
        if url.scheme in ("mqtts", "mqtt+wss"):
            try:
                self._tls = ssl.create_default_context(cafile=source.options.get("ca"))
            except OSError as error:
                raise UserError(f"cannot use {source.options.get('ca')} as a CA certificate: {error}") from None
            if "ca" in source.options:  # Python 3.13 wants a key usage, which Mosquitto's recipe for a CA leaves out
                self._tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        elif "ca" in source.options:
            raise UserError("?ca= is for TLS: start the URL with mqtts:// or mqtt+wss://")
        if os.environ.get(PASSWORD) and not url.username:
            log.warning("%s is not used for %s, which names no user: write mqtt://USER@HOST", PASSWORD, source)
        self.topic = unquote(url.path).removeprefix("/")
        # With one id throughout, a new connection replaces a dead one, whose last will would otherwise come late.
        self._client_id = f"gesture{secrets.token_hex(8)}"
        self._source = source
        self._address = (url.hostname, url.port or PORTS[url.scheme])

    async def stay_connected(
        self,
        topic: str,
        receive: Callable[[paho.MQTTMessage], None],
        serve: Callable[[BrokerConnection], Awaitable[None]],
        report: Callable[[str], None],
        *,
        versions: tuple[MQTTProtocolVersion, ...] = (paho.MQTTv311,),
        qos: int = 0,
        will: Packet | None = None,
    ) -> None:
        """Subscribes afresh on each connection, so a broker may restart with no memory of us.

        Older brokers refuse a newer version in many ways, so any failure to connect moves on to the next of `versions`.
        """
        while True:
            for version in versions:
                with contextlib.closing(BrokerConnection(self._client(version, will), receive)) as connection:
                    try:
                        await connection.open(*self._address, topic, qos)
                    except (OSError, UnicodeError) as error:
                        cause = str(error)
                        if isinstance(error, ConnectionRefusedError):  # nobody listens, whatever the version
                            break
                        if will and cause in _PLAINER_WILL:
                            will = will._replace(**_PLAINER_WILL[cause])
                            break
                        continue
                    try:
                        await serve(connection)
                    except OSError as error:
                        cause = str(error)
                    break
            report(f"no connection to {self._source} ({cause}); trying again")
            await asyncio.sleep(RETRY_S)

    def _client(self, version: MQTTProtocolVersion, will: Packet | None) -> paho.Client:
        client = paho.Client(
            CallbackAPIVersion.VERSION2,
            self._client_id,
            protocol=version,
            transport="websockets" if self._over_websockets else "tcp",
            reconnect_on_failure=False,
        )
        if self._over_websockets:
            client.ws_set_options("/" + self._source.options.get("path", "mqtt").lstrip("/"))
        if self._tls:
            client.tls_set_context(self._tls)
        if user := self._source.url.username:
            client.username_pw_set(unquote(user), os.environ.get(PASSWORD))
        if will:
            client.will_set(*will)
        return client
