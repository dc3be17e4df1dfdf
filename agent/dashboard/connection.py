"""Serves the socket of one open page. Each has its own queue, so a stalled browser holds up nobody else."""

import asyncio
import contextlib
import time

from aiohttp import WSMsgType, web

from agent.animation.animator import Animator
from agent.body.proportions import STANDARD
from agent.dashboard import clips, page_messages
from agent.dashboard.comparison import Choice, compare
from agent.dashboard.history import History, Personal, subject_of
from agent.dashboard.hub import Animated, Hub, Performed
from agent.dashboard.poses import PoseRelay
from agent.dashboard.takes import State
from agent.errors import UserError
from agent.messages.control import Configure
from agent.messages.gestures import Request
from agent.messages.status import Status
from agent.messages.utterances import Speech, Utterance
from agent.messages.wire import to_json
from agent.streams.files import SUFFIXES

MAX_UNSENT = 2000  # messages; a page that is further behind is hung up on, and reconnects by itself
MAX_COMMANDS = 32  # waiting for the agent
MAX_WAIT_S = 0.3  # an utterance that waits longer for the voice no longer holds up the next command
MIN_REFRESH_S = 0.05  # between two clips, however many cues a crowd gives


class Connection:
    """With `stage_only`, the page gets the agent's motion and sound and nothing else, and can ask for nothing."""

    def __init__(self, socket: web.WebSocketResponse, hub: Hub, stage_only: bool) -> None:
        self._socket = socket
        self._hub = hub
        self._stage_only = stage_only
        self._animator = hub.animator(STANDARD)
        self._subject: str | None = None
        self._relay: PoseRelay | None = None
        self._unsent: asyncio.Queue[object] = asyncio.Queue(MAX_UNSENT)
        self._commands: asyncio.Queue[page_messages.AgentCommand] = asyncio.Queue(MAX_COMMANDS)
        self._stalled, self._motion_changed = asyncio.Event(), asyncio.Event()

    async def serve(self) -> None:
        """Runs until the browser leaves."""
        hub = self._hub
        welcome: clips.Json = {"type": "welcome", "rig": clips.RIG}
        if not self._stage_only:
            welcome |= {"landmarks": hub.landmarks, "suffixes": SUFFIXES, "private_source": hub.frames_endpoint}
            welcome |= {"takes": list(hub.takes.by_subject.values()), "attention": hub.attention}
        self._queue(welcome)
        hub.join(self._receive)
        jobs = self._read(), self._write(), self._send_commands(), self._send_clips(), self._stalled.wait()
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            with contextlib.suppress(ConnectionError):
                done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            self._end_capture()
            await hub.leave(self._receive)

    def _receive(self, message: object) -> None:
        now = time.monotonic()
        if isinstance(message, Animated):
            try:
                self._animator.follow(message, now)
            except UserError as error:
                self._refuse(error)
                return
            self._motion_changed.set()
        if self._stage_only:
            message = _for_stage_view(message, now)
        elif isinstance(message, Performed):
            message = {"type": "animation", "cause": message, "now": now}
        elif isinstance(message, Personal) and subject_of(message) != self._subject:
            return
        if message:
            self._queue(message)

    def _queue(self, message: object) -> None:
        try:
            self._unsent.put_nowait(message)
        except asyncio.QueueFull:
            self._stalled.set()

    async def _read(self) -> None:
        async for message in self._socket:
            if message.type == WSMsgType.TEXT:
                try:
                    self._handle(page_messages.decode(message.data.encode()))
                except UserError as error:
                    self._refuse(error)

    async def _write(self) -> None:
        while True:
            await self._socket.send_frame(to_json(await self._unsent.get()), WSMsgType.TEXT)
            self._unsent.task_done()

    async def _send_commands(self) -> None:
        """Sends the page's commands to the agent in order. It is apart from `_read`, so that poses flow meanwhile."""

        async def attempt(command: page_messages.AgentCommand) -> None:
            try:
                await self._carry_out(command)
            except (UserError, TimeoutError) as error:
                self._refuse(error, command)

        async with asyncio.TaskGroup() as pending:
            while True:
                command = await self._commands.get()
                timeout_s = MAX_WAIT_S if isinstance(command, Utterance) else None
                await asyncio.wait([pending.create_task(attempt(command))], timeout=timeout_s)

    async def _send_clips(self) -> None:
        while True:
            await self._unsent.join()  # no clips pile up for a page that has stalled
            self._motion_changed.clear()
            now = time.monotonic()
            traces = [] if self._stage_only else clips.traces(self._animator, now)
            self._queue({"type": "motion", "clip": clips.clip(self._animator, now), "traces": traces})
            await asyncio.sleep(MIN_REFRESH_S)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._motion_changed.wait(), clips.REFRESH_S - MIN_REFRESH_S)

    def _handle(self, message: page_messages.PageMessage) -> None:
        hub = self._hub
        match message:
            case page_messages.Wear(body):
                self._animator = hub.animator(body or STANDARD)
                self._motion_changed.set()
            case _ if self._stage_only:
                raise UserError("this view only shows the agent")
            case page_messages.Watch(subject):
                self._subject = subject
                history = hub.histories.get(subject or "", History())
                self._queue({"type": "history", "subject": subject, "messages": history.messages()})
            case page_messages.Capture(video, replaces):
                self._end_capture()
                if replaces:
                    hub.takes.stop(replaces, "interrupted")
                self._relay = PoseRelay(hub.takes.capture(video), hub.sender)
                self._queue({"type": "capturing", "subject": self._relay.take.subject})
            case page_messages.Pose():
                if not self._relay:
                    raise UserError("a pose came before its `capture`")
                self._relay.add(message)
            case page_messages.EndCapture(state, warning):
                if self._relay and warning:
                    self._relay.take.warnings = [warning]
                self._end_capture(state)
            case page_messages.Dismiss(subject):
                hub.takes.stop(subject, "dismissed")
            case _ if self._commands.full():
                raise UserError(f"{MAX_COMMANDS} requests are waiting for the agent already: try again in a moment")
            case _:
                self._commands.put_nowait(message)

    async def _carry_out(self, command: page_messages.AgentCommand) -> None:
        hub = self._hub
        match command:
            case Request() | Utterance():
                await hub.say(command)
            case page_messages.Stop():
                await hub.stop()
            case page_messages.NextVisitor():
                await hub.next_visitor()
            case page_messages.Pause(setting, wanted):
                await (hub.pauses.begin(setting, self._receive) if wanted else hub.pauses.end(self._receive, setting))
            case page_messages.Compare(request, speakers):
                choices = await compare(hub.client, request, speakers)
                animations = [await asyncio.to_thread(self._comparison_clip, choice) for choice in choices]
                self._queue({"type": "comparison", "animations": animations})
            case _:
                if isinstance(command, Configure) and command.narration is not None:
                    hub.pauses.forget("narration")
                self._queue({"type": "reply", "reply": await hub.client.send(command)})

    def _comparison_clip(self, choice: Choice) -> clips.Json:
        animator = Animator(self._hub.handshapes)
        animator.follow(choice.gesture, 0)
        seconds = max(animator.end, 0)
        motion = {"clip": clips.clip(animator, 0, seconds), "traces": clips.traces(animator, 0, seconds)}
        return {"cause": choice.gesture, "probability": choice.probability, "likeliest": choice.likeliest} | motion

    def _end_capture(self, state: State = "interrupted") -> None:
        if self._relay:
            self._relay.close()
            self._hub.takes.stop(self._relay.take.subject, state)
            self._relay = None

    def _refuse(self, error: Exception, command: page_messages.AgentCommand | None = None) -> None:
        about = command and command.__struct_config__.tag
        self._queue({"type": "error", "message": str(error), "about": about})


def _for_stage_view(message: object, now: float) -> object:
    """Gives the part of a message that the stage view may get, which never holds a reading, a stance or a reason."""
    if isinstance(message, Performed):
        return {"type": "animation", "cause": {"type": message.type, "id": message.id}, "now": now}
    if isinstance(message, Status):
        return {"type": "status", "voice": message.voice}
    return message if isinstance(message, Speech) else None
