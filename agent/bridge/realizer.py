"""The BML bridge: a TCP connection to a realizer, and the feedback connection that AsapRealizer makes in return."""

import asyncio
import contextlib
import logging
import time

from agent.animation.bml import BmlWriter, xml_id
from agent.animation.strokes import is_repeat
from agent.bridge.blocks import SentBlocks
from agent.errors import MessageError
from agent.messages.gestures import Cancelled, Gesture
from agent.messages.utterances import Performance
from agent.messages.wire import Output
from agent.streams.client import Client

log = logging.getLogger(__name__)

CONNECT_S, RETRY_S = 5, 0.5
MAX_UNSENT_BYTES = 1 << 20


class RealizerLink:
    """Sends blocks to a realizer. One that finds it down is dropped, since it would come too late."""

    def __init__(self, writer: BmlWriter) -> None:
        self._writer = writer
        self._sent = SentBlocks(writer)
        self._engine: asyncio.WriteTransport | None = None

    async def serve(self, client: Client, engine: tuple[str, int], feedback: tuple[str, int]) -> None:
        async with contextlib.AsyncExitStack() as stack:
            try:  # AsapRealizer connects back, and hangs up on a client that does not listen
                server = await asyncio.get_running_loop().create_server(_Feedback, *feedback)
                stack.callback(server.close)
            except OSError as error:
                log.warning("no feedback (%s), which AsapRealizer needs: set ?feedback=ADDRESS:PORT", error.strerror)
            stack.callback(asyncio.create_task(self._stay_connected(engine)).cancel)
            async for message in client:
                try:
                    self._follow(message)
                except MessageError as error:
                    log.warning("skipped a gesture: %s", error)

    def _follow(self, message: Output) -> None:
        name = f"bml{time.time_ns():x}{message.type[0]}{message.seq}"  # a realizer remembers the ids of earlier runs
        if isinstance(message, Cancelled):
            if block := self._sent.cancel(message.id, name, time.monotonic()):
                self._send(block)
        elif isinstance(message, Gesture | Performance) and not is_repeat(message):
            if isinstance(message, Performance) and not (message.words or message.gestures or message.head):
                return  # a piece of streamed text that finished no clause
            name = xml_id(name, message.id)
            self._send(self._writer.block(message, name))
            self._sent.add(name, message, time.monotonic())

    def _send(self, block: str) -> None:
        if self._engine is None or self._engine.is_closing():
            raise MessageError("the realizer is not connected")
        if self._engine.get_write_buffer_size() > MAX_UNSENT_BYTES:
            self._engine.abort()
            raise MessageError("the realizer has stopped reading")
        self._engine.write(block.encode())

    async def _stay_connected(self, engine: tuple[str, int]) -> None:
        told = False
        while True:
            try:
                connecting = asyncio.get_running_loop().create_connection(_Feedback, *engine)
                self._engine, link = await asyncio.wait_for(connecting, CONNECT_S)
            except OSError:
                if not told:
                    log.info("waiting for a BML realizer at %s:%d", *engine)
                told = True
            else:
                log.info("sending BML to %s:%d", *engine)
                await link.closed.wait()
                self._sent.clear()
                log.warning("the realizer hung up; one on another machine needs ?feedback=THIS_MACHINES_ADDRESS")
                told = False
            await asyncio.sleep(RETRY_S)


class _Feedback(asyncio.Protocol):
    """Reads whatever the realizer says, and logs its warnings."""

    def __init__(self) -> None:
        self.closed = asyncio.Event()

    def data_received(self, data: bytes) -> None:
        if (start := data.find(b"<warningFeedback")) >= 0:
            log.warning("the realizer warns: %.400r", data[start:].decode(errors="replace"))

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()
