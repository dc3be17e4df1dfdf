"""One open page. Each has its own queue, so a stalled browser holds up nobody else."""

import asyncio
import contextlib
import time
from typing import TYPE_CHECKING, cast

from aiohttp import WSMsgType, web

from agent.animation.animator import Animator
from agent.body.proportions import STANDARD
from agent.dashboard import clips, orders
from agent.dashboard.comparison import compare
from agent.dashboard.people import History, Personal, subject_of
from agent.dashboard.poses import PoseRelay
from agent.dashboard.takes import State
from agent.errors import UserError
from agent.messages.gestures import Cancelled, Gesture, Request
from agent.messages.utterances import Performance, Utterance
from agent.messages.wire import to_json
from agent.streams.client import Client
from agent.streams.files import SUFFIXES

if TYPE_CHECKING:
    from agent.dashboard.stand import Stand

MAX_UNSENT = 2000  # messages; a page that is further behind is hung up on, and reconnects by itself
MAX_QUESTIONS = 32  # waiting for the agent

_MORE_MOTION = object()  # queued in place of the motion, which a gesture ahead of it in the queue may still change


class Viewer:
    def __init__(self, socket: web.WebSocketResponse, stand: "Stand") -> None:
        self._socket, self._stand = socket, stand
        self._animator = Animator(stand.handshapes)
        self._subject: str | None = None
        self._relay: PoseRelay | None = None
        self._unsent: asyncio.Queue[object] = asyncio.Queue(MAX_UNSENT)
        self._questions: asyncio.Queue[orders.Question] = asyncio.Queue(MAX_QUESTIONS)
        self._stalled = asyncio.Event()

    def offer(self, message: object) -> None:
        """Queue a message for the browser, unless it is about someone whom this page does not show."""
        if isinstance(message, Personal) and subject_of(message) != self._subject:
            return
        try:
            self._unsent.put_nowait(message)
        except asyncio.QueueFull:
            self._stalled.set()

    async def serve(self) -> None:
        """Until the browser leaves."""
        stand = self._stand
        offered = {"landmarks": stand.landmarks, "suffixes": SUFFIXES, "takes": list(stand.takes.by_subject.values())}
        self.offer({"type": "welcome", "private_source": stand.frames} | offered | clips.figure(self._animator))
        jobs = self._read(), self._write(), self._ask(), self._keep_moving(), self._stalled.wait()
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            with contextlib.suppress(ConnectionError):
                done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            self._end_capture()

    async def _read(self) -> None:
        async for message in self._socket:
            if message.type == WSMsgType.TEXT:
                try:
                    self._obey(orders.decode_order(message.data.encode()))
                except UserError as error:
                    self._refuse(error)

    async def _write(self) -> None:
        while True:
            message = await self._unsent.get()
            if isinstance(message, Performance | Gesture | Cancelled):
                message = self._animate(message)
            elif message is _MORE_MOTION:
                motion = clips.upcoming(self._animator, time.monotonic())
                message = motion and {"type": "motion"} | motion
            if message:
                await self._socket.send_frame(to_json(message), WSMsgType.TEXT)

    async def _ask(self) -> None:
        """In order, and apart from `_read`, so that poses flow while the agent thinks."""
        while True:
            question = await self._questions.get()
            try:
                await self._answer(question)
            except (UserError, TimeoutError) as error:
                self._refuse(error, question)

    async def _keep_moving(self) -> None:
        while True:
            await asyncio.sleep(clips.REFRESH_S)
            self.offer(_MORE_MOTION)

    def _obey(self, order: orders.Order) -> None:
        stand = self._stand
        match order:
            case orders.Watch(subject):
                self._subject = subject
                history = stand.people.get(subject or "", History())
                self.offer({"type": "history", "subject": subject, "messages": history.messages()})
            case orders.Capture(video):
                self._end_capture()
                self._relay = PoseRelay(stand.takes.capture(video), stand.sender)
                self.offer({"type": "capturing", "subject": self._relay.take.subject})
            case orders.Pose():
                if not self._relay:
                    raise UserError("a pose came before its `capture`")
                self._relay.add(order)
            case orders.EndCapture(state, warning):
                if self._relay and warning:
                    self._relay.take.warnings = [warning]
                self._end_capture(state)
            case orders.Dismiss(subject):
                stand.takes.stop(subject, "dismissed")
            case orders.Wear(body):
                self._animator = Animator(stand.handshapes, body or STANDARD)
            case _ if self._questions.full():
                raise UserError(f"{MAX_QUESTIONS} requests are waiting for the agent already: try again in a moment")
            case _:
                self._questions.put_nowait(order)

    async def _answer(self, question: orders.Question) -> None:
        stand = self._stand
        if isinstance(question, Request | Utterance):
            await stand.say(question)
        elif isinstance(question, orders.NextVisitor):
            await stand.next_visitor(question.subject)
        elif isinstance(question, orders.Hush):
            await (stand.hush.begin(self) if question.wanted else stand.hush.end(self))
        elif isinstance(question, orders.Compare):
            self.offer(await stand.ask(lambda client: self._compare(client, question)))
        else:
            self.offer({"type": "reply", "reply": await stand.ask(lambda client: client.send(question))})

    def _compare(self, client: Client, order: orders.Compare) -> clips.Json:
        animations = []
        for choice in compare(lambda request: cast(Gesture, client.send(request)), order.request, order.speakers):
            animation = clips.animate(Animator(self._stand.handshapes), choice.gesture, 0, whole=True)
            animations.append({**(animation or {}), "probability": choice.probability, "likeliest": choice.likeliest})
        return {"type": "comparison", "animations": animations}

    def _animate(self, message: Performance | Gesture | Cancelled) -> clips.Json | None:
        try:
            animation = clips.animate(self._animator, message, time.monotonic())
        except UserError as error:
            return {"type": "error", "message": str(error)}
        return animation and {"type": "animation"} | animation

    def _end_capture(self, state: State = "interrupted") -> None:
        if self._relay:
            self._stand.takes.stop(self._relay.take.subject, state)
            self._relay = None

    def _refuse(self, error: Exception, question: orders.Question | None = None) -> None:
        about = question and question.__struct_config__.tag
        self.offer({"type": "error", "message": str(error), "about": about})
