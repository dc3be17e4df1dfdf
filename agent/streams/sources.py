"""`--source` URLs, and the listener that serves each scheme."""

import importlib
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from types import ModuleType
from typing import Protocol
from urllib.parse import SplitResult, parse_qsl, urlsplit

from agent.errors import UserError
from agent.motion.skeleton import Motion

# Each module has `async def listen(source: Source, sink: Sink) -> None`, and is imported only when used.
# It may have `SILENT`, the advice for when nothing arrives, and `receiver(source, sink)`, to read captured bytes.
LISTENERS = {
    "tcp": "agent.streams.frame_source",
    "ipc": "agent.streams.frame_source",
    "mqtt": "agent.streams.mqtt",
    "mqtts": "agent.streams.mqtt",
    "mqtt+ws": "agent.streams.mqtt",
    "mqtt+wss": "agent.streams.mqtt",
    "vmc": "agent.streams.trackers.vmc",
    "natnet": "agent.streams.trackers.natnet",
    "xsens": "agent.streams.trackers.xsens",
    "rokoko": "agent.streams.trackers.rokoko",
    "mocopi": "agent.streams.trackers.mocopi",
    "axis": "agent.streams.trackers.axis",
    "axis+udp": "agent.streams.trackers.axis",
    "qualisys": "agent.streams.trackers.qualisys",
    "lsl": "agent.streams.trackers.lsl",
}


class Sink(Protocol):
    """Where a listener puts what arrives. Call it on the event loop's thread only."""

    def packet(self, data: bytes) -> None:
        """Raw bytes, before decoding."""

    def frame(self, motion: Motion, body: Hashable = None) -> None:
        """A decoded frame. `body` tells apart those to whom the source gives one name. The sink allots the names."""

    def reject(self, reason: str) -> None:
        """A packet that could not be used."""

    def warn(self, problem: str) -> None:
        """Trouble that is not a packet's, such as a lost connection."""

    def recover(self) -> None:
        """That trouble is over."""

    def shed(self, count: int) -> None:
        """Packets that were discarded unread, under overload."""


@dataclass(frozen=True)
class Source:
    """A parsed `--source`."""

    url: SplitResult
    options: dict[str, str]
    bind: bool  # a leading `@`

    @classmethod
    def parse(cls, text: str) -> "Source":
        try:
            url = urlsplit(text.strip().removeprefix("@"), allow_fragments=False)  # a topic may end in #
            _ = url.port
        except ValueError as error:
            raise UserError(f"--source is not a URL ({error}): write it like tcp://127.0.0.1:5555") from None
        source = cls(url, dict(parse_qsl(url.query, keep_blank_values=True)), text.strip().startswith("@"))
        if url.scheme in ("ws", "wss"):
            raise UserError(f"for MQTT over websockets, write mqtt+{url.scheme}://HOST:PORT/TOPIC?path=/mqtt")
        if url.scheme not in LISTENERS:
            raise UserError(f"unknown source {source}: start it with one of {', '.join(s + '://' for s in LISTENERS)}")
        return source

    def __str__(self) -> str:
        """The URL without any credentials, fit for logs."""
        query = f"?{self.url.query}" if self.url.query else ""
        return f"{'@' * self.bind}{self.url.scheme}://{self.url.netloc.rpartition('@')[2]}{self.url.path}{query}"

    def allow(self, *settings: str) -> None:
        """Refuses a setting in the query that is neither one of these nor `subject`."""
        for name, value in self.options.items():
            if name not in ("subject", *settings):
                known = ", ".join(("subject", *settings))
                raise UserError(f"{self.url.scheme}:// has no setting `{name}`: choose from {known}")
            if not value:
                raise UserError(f"the setting `{name}` of {self.url.scheme}:// is empty: write ?{name}=VALUE")

    def choice(self, name: str, values: Collection[str]) -> str | None:
        """A setting that is one of `values`, in any letter case; None if it is not given."""
        if name not in self.options:
            return None
        if found := [value for value in values if value.casefold() == self.options[name].strip().casefold()]:
            return found[0]
        raise UserError(f"?{name}={self.options[name]} is not understood: choose from {', '.join(values)}")

    @property
    def subject(self) -> str | None:
        """The name that `?subject=` gives to whoever this source tracks."""
        if len(name := self.options.get("subject", "")) > 128:
            raise UserError("?subject= is over the limit of 128 characters: shorten it")
        return name or None

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(LISTENERS[self.url.scheme])

    @property
    def advice(self) -> str:
        """What to check at the sender when nothing arrives."""
        usual = (
            "Start the sender, such as `gesture-agent play FILE`. One ZeroMQ end binds; a leading @ makes it this one."
        )
        return getattr(self.module, "SILENT", usual)

    async def listen(self, sink: Sink) -> None:
        """Feed `sink` until cancelled. Raises `UserError` at once for what cannot work, such as a port in use."""
        await self.module.listen(self, sink)
