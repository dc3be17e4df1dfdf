"""MQTT: frames from a topic, and the mirror that publishes outputs and takes requests."""

import asyncio
import logging
import os
import socket
import ssl
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import unquote

import aiomqtt

from agent.errors import UserError
from agent.messages.wire import Error, Output, is_json, pack, to_json
from agent.streams.frame_source import deliver
from agent.streams.sources import Sink, Source

log = logging.getLogger(__name__)

PASSWORD = "GESTURE_AGENT_MQTT_PASSWORD"
PREFIX = "gesture-agent"
SILENT = "Check that the sender publishes `frame` messages to this topic, on this broker."
RETRY_S = 0.5
MAX_WAITING = 10_000  # outputs; beyond it the oldest are dropped

_QUIET = logging.Logger("mqtt", logging.CRITICAL)  # its failures reach us as exceptions


def _heed_cancellation() -> None:
    """One that coincides with an answer or an error is swallowed inside aiomqtt, by `asyncio.wait_for`."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError


class _Broker:
    def __init__(self, source: Source, *settings: str) -> None:
        url = source.url
        if url.scheme not in ("mqtt", "mqtts") or not url.hostname:
            raise UserError(f"{source} names no broker: write it like mqtt://127.0.0.1:1883")
        if url.password is not None:
            raise UserError(f"a password in a URL shows in process lists: put it in {PASSWORD} instead")
        source.allow("ca", *settings)
        tls = None
        if url.scheme == "mqtts":
            try:
                tls = ssl.create_default_context(cafile=source.options.get("ca"))
            except OSError as error:
                raise UserError(f"cannot use {source.options.get('ca')} as a CA certificate: {error}") from None
        elif "ca" in source.options:
            raise UserError("?ca= is for TLS: start the URL with mqtts://")
        if os.environ.get(PASSWORD) and not url.username:
            log.warning("%s is not used for %s, which names no user: write mqtt://USER@HOST", PASSWORD, source)
        self.topic = unquote(url.path).removeprefix("/")
        self._name = str(source)
        self._options: dict[str, Any] = {
            "hostname": url.hostname,
            "port": url.port or (8883 if tls else 1883),
            "username": url.username and unquote(url.username),
            "password": os.environ.get(PASSWORD),
            "tls_context": tls,
            "keepalive": 5,
            "timeout": 5,
            "logger": _QUIET,
            "max_queued_incoming_messages": MAX_WAITING,
            "socket_options": [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        }

    async def stay_connected(
        self,
        serve: Callable[[aiomqtt.Client], Awaitable[None]],
        report: Callable[[str], None],
        will: aiomqtt.Will | None = None,
    ) -> None:
        """`serve` subscribes afresh on each connection, so a broker may restart with no memory of us."""
        while True:
            try:
                async with aiomqtt.Client(**self._options, will=will) as client:
                    await serve(client)
            except* aiomqtt.MqttError as errors:
                report(f"no connection to {self._name} ({errors.exceptions[0]}); trying again")
            _heed_cancellation()
            await asyncio.sleep(RETRY_S)


class _Reader:
    """Takes frames straight from aiomqtt's paho client, many at a time.

    aiomqtt's own queue reads one message for each turn of the loop. Under load the frames would grow old in the broker,
    out of reach of the backlog, which serves the newest and counts the rest.
    """

    def __init__(self, client: aiomqtt.Client, sink: Sink) -> None:
        self._paho, self._sink = client._client, sink
        self._paho.on_message = self._receive
        self._count = 0

    def _receive(self, _: object, __: object, message: Any) -> None:
        if not message.retain:
            deliver(message.payload, self._sink)
        if not self._count:
            asyncio.get_running_loop().call_soon(self._read_on)
        self._count += 1

    def _read_on(self) -> None:
        for count in range(self._count, 256):
            self._paho.loop_read()
            if self._count == count:
                break
        self._count = 0


async def listen(source: Source, sink: Sink) -> None:
    broker = _Broker(source)
    try:
        topic = aiomqtt.Wildcard(broker.topic or f"{PREFIX}/frame").value
    except ValueError:
        raise UserError(f"{broker.topic!r} is not an MQTT topic: + and # each stand for whole levels") from None

    async def serve(client: aiomqtt.Client) -> None:
        _Reader(client, sink)
        await client.subscribe(topic)
        _heed_cancellation()
        async for _ in client.messages:  # none come this way: it ends when the connection does
            pass

    await broker.stay_connected(serve, sink.warn)


class Mirror:
    """Publishes outputs on PREFIX/TYPE. `answer` turns each payload on PREFIX/request into its reply, if any."""

    def __init__(self, url: str, run_id: str, answer: Callable[[bytes], Output | None]) -> None:
        source = Source.parse(url)
        self._broker = _Broker(source, "format")
        self._prefix = self._broker.topic.rstrip("/") or PREFIX
        if any(character in self._prefix for character in "+#\0"):
            raise UserError(f"the prefix {self._prefix!r} holds a wildcard: write a plain topic, such as lab/agent")
        self._json = source.choice("format", ("msgpack", "json")) == "json"
        self._run_id, self._answer = run_id, answer
        self._waiting: deque[tuple[str, bytes]] = deque(maxlen=MAX_WAITING)
        self._wake = asyncio.Event()
        self._connected = False
        self.problem: str | None = None

    def publish(self, output: Output, packed: bytes) -> None:
        """With no broker it is dropped: a gesture performed late would be worse than none."""
        self._queue(output.type, to_json(output) if self._json else packed)

    async def run(self) -> None:
        will = aiomqtt.Will(f"{self._prefix}/online", self._presence(False), qos=1, retain=True)
        await self._broker.stay_connected(self._serve, self._report, will)

    def _queue(self, topic: str, payload: bytes) -> None:
        if self._connected:
            self._waiting.append((f"{self._prefix}/{topic}", payload))
            self._wake.set()

    def _presence(self, online: bool) -> bytes:
        return (to_json if self._json else pack)({"v": 1, "type": "online", "run_id": self._run_id, "online": online})

    def _report(self, problem: str) -> None:
        if self.problem is None:
            log.warning("%s", problem)
        self.problem = problem

    async def _serve(self, client: aiomqtt.Client) -> None:
        await client.subscribe(f"{self._prefix}/request", qos=1)
        await client.publish(f"{self._prefix}/online", self._presence(True), qos=1, retain=True)
        _heed_cancellation()
        self._connected, self.problem = True, None
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._send(client))
                async for message in client.messages:
                    if not message.retain and (reply := self._answer(message.payload)):
                        payload = (to_json if is_json(message.payload) else pack)(reply)
                        self._queue("reply", payload)
                        if isinstance(reply, Error):
                            self._queue("error", payload)
        except asyncio.CancelledError:  # a clean goodbye does not trigger the will
            await client.publish(f"{self._prefix}/online", self._presence(False), qos=1, retain=True, timeout=1)
            raise
        finally:
            self._connected = False
            self._waiting.clear()

    async def _send(self, client: aiomqtt.Client) -> None:
        while await self._wake.wait():
            self._wake.clear()
            while self._waiting:
                await client.publish(*self._waiting.popleft())
                _heed_cancellation()
