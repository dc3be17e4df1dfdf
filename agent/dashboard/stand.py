"""What all open pages share: one subscription to the agent, people's histories, the takes, and the way to ask."""

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar, get_args

import zmq
from aiohttp import web

from agent.animation.handshapes import Handshapes
from agent.body.vrm import parse_vrm
from agent.dashboard import clips
from agent.dashboard.hush import Hush
from agent.dashboard.people import People, Personal
from agent.dashboard.takes import Takes
from agent.dashboard.viewer import Viewer
from agent.errors import MessageError, UserError
from agent.messages.control import Configured
from agent.messages.gestures import Cancelled, Done, Gesture, Request
from agent.messages.status import Status
from agent.messages.utterances import Performance, Speech, Utterance
from agent.messages.wire import MAX_OUTPUT_BYTES, Decoder, Id
from agent.planner.scene import load_scene, requests
from agent.streams.client import SPOKEN_PER_S, Client
from agent.streams.zeromq import open_socket, read_forever

log = logging.getLogger(__name__)

ANSWER_S = 5

Answer = TypeVar("Answer")
Heard = Personal | Status | Performance | Gesture | Speech | Cancelled | Done | Configured
_decode: Decoder[Heard] = Decoder(Heard, MAX_OUTPUT_BYTES)  # type: ignore[arg-type]


class Stand:
    """It listens to the agent only while a page is open, and holds nothing about anyone otherwise."""

    def __init__(self, publish: str, asking: str, frames: str, model: Path | None, scene: Path | None) -> None:
        self.handshapes, self.landmarks = Handshapes(model), requests(load_scene(scene, model))
        self.people, self.frames = People(), frames
        self.sender = open_socket(zmq.PUB, frames)
        self.takes = Takes(self.sender, self.people, self._tell_all)
        self.hush = Hush(lambda **settings: self.ask(lambda client: client.configure(**settings)))
        self._publish, self._asking = publish, asking
        self._viewers: set[Viewer] = set()
        self._listener: asyncio.Task[None] | None = None
        self._run_id: str | None = None
        self._conversation: str | None = None
        self._under_way: dict[Id, float] = {}  # when each ends

    async def serve(self, socket: web.WebSocketResponse) -> None:
        """Until the browser leaves."""
        self._viewers.add(viewer := Viewer(socket, self))
        self._listener = self._listener or asyncio.create_task(self._listen())
        try:
            await viewer.serve()
        finally:
            self._viewers.remove(viewer)
            if not self._viewers and self._listener:
                self._listener.cancel()
                self._listener = None
                self.takes.dismiss_files()
                self.people.clear()
            with contextlib.suppress(UserError, TimeoutError):  # the agent has gone too
                await self.hush.end(viewer)

    async def ask(self, question: Callable[[Client], Answer]) -> Answer:
        def ask() -> Answer:
            with Client(requests=self._asking, timeout_s=ANSWER_S) as client:
                return question(client)

        return await asyncio.to_thread(ask)

    async def say(self, command: Request | Utterance) -> None:
        """What a visitor asks for takes the place of what is playing."""
        await self._interrupt()
        command.id = f"page-{secrets.token_hex(4)}"
        patience_s = ANSWER_S + len(command.text or "") / SPOKEN_PER_S
        await self.ask(lambda client: client.send(command, patience_s))

    async def next_visitor(self, subject: str | None) -> None:
        self.takes.dismiss_files()
        await self._interrupt()
        conversation = self._conversation
        await self.ask(lambda client: client.reset(subject, conversation))
        self._tell_all({"type": "afresh"})

    async def fit_avatar(self, content: bytes) -> clips.Json:
        """Check a VRM file, and measure its body. The file is not kept."""
        return await asyncio.to_thread(lambda: clips.fitting(parse_vrm(content), self.handshapes))

    async def _interrupt(self) -> None:
        under_way, self._under_way = self._under_way, {}
        for id, end in under_way.items():
            if end > time.monotonic():
                with contextlib.suppress(MessageError):  # it has ended meanwhile
                    await self.ask(partial(Client.cancel, id=id))

    async def _listen(self) -> None:
        subscriber = open_socket(zmq.SUB, self._publish)
        for kind in get_args(Heard):
            subscriber.subscribe(kind.__struct_config__.tag)
        await read_forever(subscriber, lambda _, payload: self._hear(payload))

    def _hear(self, payload: bytes) -> None:
        try:
            message = _decode(payload)
        except MessageError as error:
            log.warning("the page skipped a message: %s", error)
            return
        self._note(message)
        self._tell_all(message)

    def _note(self, message: Heard) -> None:
        if isinstance(message, Personal):
            self.people.add(message)
        elif isinstance(message, Status):
            same_run = self._run_id in (None, message.run_id)
            known = {person.subject for person in message.subjects} | self.takes.by_subject.keys()
            self.people.keep_only(known if same_run else ())
            self._run_id = message.run_id
        elif isinstance(message, Done):
            if message.subject:
                self.people.pop(message.subject, None)
            elif not message.conversation:
                self.people.clear()
        elif isinstance(message, Performance):
            self._note_playing(message, message.duration)
        elif isinstance(message, Gesture) and message.utterance is None:
            self._note_playing(message, message.timing.end if message.timing else 0)

    def _note_playing(self, message: Performance | Gesture, seconds: float) -> None:
        now = time.monotonic()
        self._conversation = message.conversation or self._conversation
        self._under_way = {id: end for id, end in self._under_way.items() if end > now}
        if message.id is not None:
            self._under_way[message.id] = now + seconds

    def _tell_all(self, message: object) -> None:
        for viewer in self._viewers:
            viewer.offer(message)
