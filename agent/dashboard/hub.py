"""Holds what all open pages share: the link to the agent, what it is performing, people's histories and the takes."""

import asyncio
import contextlib
import logging
import secrets
import shutil
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, get_args

import zmq

from agent.animation.animator import Animator
from agent.animation.handshapes import Handshapes
from agent.animation.strokes import is_repeat
from agent.body.proportions import Body
from agent.dashboard import clips
from agent.dashboard.history import History, Personal, subject_of
from agent.dashboard.pauses import Pauses
from agent.dashboard.takes import Takes
from agent.dashboard.uploads import read_avatar
from agent.errors import MessageError, UserError
from agent.messages.control import Attending, Configured
from agent.messages.gestures import Cancelled, Done, Gesture, Request
from agent.messages.sensing import Cue, Emotion, Strategy
from agent.messages.status import Status
from agent.messages.utterances import Finished, Performance, Speech, Utterance
from agent.messages.wire import MAX_OUTPUT_BYTES, Decoder, Id
from agent.planner.scene import load_scene
from agent.planner.scene import requests as landmark_requests
from agent.streams.client import SPOKEN_PER_S, AsyncClient
from agent.streams.zeromq import open_socket, read_forever

log = logging.getLogger(__name__)

ANSWER_S = 5
RELOAD_S = 5  # what is known of people outlasts the last page by this long

Performed = Performance | Gesture | Cancelled
Animated = Performed | Attending | Cue | Strategy | Done
Published = Personal | Animated | Status | Speech | Finished | Configured
Listener = Callable[[object], None]
_decode: Decoder[Published] = Decoder(Published, MAX_OUTPUT_BYTES)  # type: ignore[arg-type]


class _Ongoing(NamedTuple):
    """A message that shapes the body's motion from when it was `received` until its `end`."""

    message: Performed
    received: float
    end: float


class Hub:
    """While no page is open, it follows only the agent's attention, and holds no reading of anyone."""

    def __init__(
        self, publish: str, requests: str, frames: str, scratch: Path, model: Path | None, scene: Path | None
    ) -> None:
        self._uploads = scratch / "uploads"
        shutil.rmtree(self._uploads, ignore_errors=True)  # a server that was killed may have left a file
        self._uploads.mkdir()
        self.handshapes = Handshapes(model)
        self.landmarks = landmark_requests(load_scene(scene, model))
        self.histories: defaultdict[str, History] = defaultdict(History)
        self.attention: Attending | None = None
        self.frames_endpoint = frames
        self.sender = open_socket(zmq.PUB, frames)
        self.takes = Takes(self.sender, self.histories, self._broadcast, self._uploads)
        self.client = AsyncClient(requests=requests, timeout_s=ANSWER_S)
        self.pauses = Pauses(self.client, scratch)
        self._publish = publish
        self._pages: set[Listener] = set()
        self._subscription: asyncio.Task[None] | None = None
        self._idle_timer: asyncio.TimerHandle | None = None
        self._run_id: str | None = None
        self._ongoing: list[_Ongoing] = []
        self._unfinished: set[Id | None] = set()  # utterances, from when a page asks for one or it is performed

    async def run(self) -> None:
        """Ends the pauses that a killed server left behind. Then it follows `attend`, which is published only once."""
        await asyncio.gather(self._end_pauses(None), self._listen([Attending]))

    def join(self, page: Listener) -> None:
        self._pages.add(page)
        if self._idle_timer:
            self._idle_timer.cancel()
        kinds = [kind for kind in get_args(Published) if kind is not Attending]
        self._subscription = self._subscription or asyncio.create_task(self._listen(kinds))

    async def leave(self, page: Listener) -> None:
        self._pages.remove(page)
        if not self._pages:
            self._idle_timer = asyncio.get_running_loop().call_later(RELOAD_S, self._stop_listening)
        await self._end_pauses(page)

    def animator(self, body: Body) -> Animator:
        """Gives a new animator that has caught up, so that a new page or avatar joins in mid-sentence."""
        animator = Animator(self.handshapes, body)
        now = time.monotonic()
        animator.follow(self.attention, self._ongoing[0].received if self._ongoing else now)
        for message, received, _ in self._ongoing:
            with contextlib.suppress(MessageError):  # the pages were told when it came
                animator.follow(message, received)
        for history in self.histories.values():
            animator.follow(history.strategy, now)
        return animator

    async def say(self, command: Request | Utterance) -> None:
        """What a visitor asks for takes the place of what is playing. With a voice, the reply may take long."""
        await self.stop()
        command.id = command.id or f"page-{secrets.token_hex(4)}"
        if isinstance(command, Utterance):
            self._unfinished.add(command.id)
        try:
            await self.client.send(command, ANSWER_S + len(command.text or "") / SPOKEN_PER_S)
        except MessageError as error:
            self._unfinished.discard(command.id)
            if error.code != "cancelled":
                raise

    async def stop(self) -> None:
        """An utterance is under way until it has `finished`. A lone gesture has no such message."""
        now = time.monotonic()
        gestures = {message.id for message, _, end in self._ongoing if isinstance(message, Gesture) and end > now}
        for id in gestures | self._unfinished:
            if id is not None:
                await self.client.cancel(id)

    async def next_visitor(self) -> None:
        self.takes.dismiss_files()
        await self.stop()
        self._broadcast({"type": "afresh"})
        await self.client.reset()

    async def fit_avatar(self, content: bytes, mapping: str | None) -> clips.Json:
        """Checks an avatar's file, and measures its body. The file is not kept."""
        return await asyncio.to_thread(lambda: clips.fitting(read_avatar(content, mapping, self._uploads)))

    async def _end_pauses(self, page: Listener | None) -> None:
        with contextlib.suppress(UserError, TimeoutError):  # the agent has gone too
            await self.pauses.end(page)

    async def _listen(self, kinds: list[type[Published]]) -> None:
        subscriber = open_socket(zmq.SUB, self._publish)
        for kind in kinds:
            subscriber.subscribe(str(kind.__struct_config__.tag))
        await read_forever(subscriber, lambda _, payload: self._receive(payload))

    def _stop_listening(self) -> None:
        if self._subscription:
            self._subscription.cancel()
        self._subscription = None
        self._ongoing.clear()
        self._unfinished.clear()
        self.takes.dismiss_files()
        self.histories.clear()

    def _receive(self, payload: bytes) -> None:
        try:
            message = _decode(payload)
        except MessageError as error:
            log.warning("the page skipped a message: %s", error)
            return
        if is_repeat(message):
            return  # its performance has brought it already
        self._note(message)
        self._broadcast(message)

    def _note(self, message: Published) -> None:
        if isinstance(message, Emotion) and message.tracking == "ok" and self.takes.release(message.subject):
            self.histories.pop(message.subject, None)
        if isinstance(message, Personal):
            self.histories[subject_of(message)].add(message)
        elif isinstance(message, Status):
            same_run = self._run_id in (None, message.run_id)
            known = {person.subject for person in message.subjects} | self.takes.by_subject.keys()
            for subject in self.histories.keys() - (known if same_run else set()):
                del self.histories[subject]
            self._run_id = message.run_id
        elif isinstance(message, Done):
            if message.subject:
                self.histories.pop(message.subject, None)
            elif not message.conversation:
                self.histories.clear()
        elif isinstance(message, Finished):
            self._unfinished.discard(message.id)
        elif isinstance(message, Attending):
            self.attention = message
        elif isinstance(message, Performed):
            self._note_ongoing(message, time.monotonic())

    def _note_ongoing(self, message: Performed, now: float) -> None:
        kept = [entry for entry in self._ongoing if entry.end > now]
        match message:
            case Performance():
                end = now + message.duration
                self._unfinished.add(message.id)
            case Gesture():
                end = now + (message.timing.end if message.timing else 0)
            case Cancelled():
                end = max((entry.end for entry in kept if entry.message.id == message.id), default=now)
        self._ongoing = [*kept, _Ongoing(message, now, end)]

    def _broadcast(self, message: object) -> None:
        for page in self._pages:
            page(message)
