"""The live process: sources, the request socket and the clock, into a session, and out again."""

import asyncio
import contextlib
import gc
import logging
import secrets
import time
from collections.abc import Callable, Coroutine, Iterator
from functools import partial
from typing import Any

import zmq

from agent import models
from agent.config import TOWN, Settings
from agent.errors import MessageError
from agent.live.backlog import Backlog
from agent.live.feed import Feed
from agent.live.health import Health
from agent.live.outlet import Outlet
from agent.live.page import keep_page
from agent.live.subjects import Names
from agent.messages.commands import Command, command_id, decode_command
from agent.messages.gestures import Gesture, Request, Reset
from agent.messages.wire import Error, Output, Tick, is_json, pack, to_json
from agent.motion.skeleton import DEFAULT_SUBJECT, Motion
from agent.performer import rehearse
from agent.planner.scene import load_scene, narrate
from agent.session import ABSENT_S, Outcome, Session
from agent.streams.recording import FORMAT_VERSION, Entry, Header, Recorder
from agent.streams.sources import Source
from agent.streams.zeromq import bound_endpoint, free_endpoint, open_socket, read_forever, send

log = logging.getLogger(__name__)

TICKS_PER_S = 4
WORD_S = 0.38  # of narration
POLITE_S = 8.0  # how long narration waits after a client's request


class Agent:
    """Build it on the running loop, then await `run`."""

    def __init__(self, settings: Settings, opened: Callable[[str], object] = str) -> None:
        """`opened` gets the dashboard's URL."""
        self._settings, self._opened = settings, opened
        self._seed = secrets.randbits(32)
        self._session = Session(settings.model, settings.behaviour, self._seed)
        self._scene_file = None if settings.scene == TOWN else settings.scene
        self._scene = settings.scene and load_scene(self._scene_file, settings.model)
        self._health = Health(self._session)
        self._names = Names(settings.subjects)
        self._backlog = Backlog(self._sense)
        self._feeds = [Feed(Source.parse(url), self._names, self._backlog) for url in settings.source]
        self._mirror = None
        if settings.mqtt:
            from agent.streams.mqtt import Mirror

            self._mirror = Mirror(settings.mqtt, self._health.run_id, self._answer_mqtt, settings.subjects)
        self._outlet = Outlet(settings.publish)
        self._outlet.mirror = self._mirror.publish if self._mirror else None
        self._router = open_socket(zmq.ROUTER, settings.requests, bind=True)
        self._recorder: Recorder | None = None
        self._asked = -POLITE_S
        self._ready = False
        self.publish, self.requests = self._outlet.endpoint, bound_endpoint(self._router)
        rehearse(self._session.sensor.model)

    async def run(self) -> None:
        """Until cancelled."""
        settings = self._settings
        jobs: list[Callable[[], Coroutine[Any, Any, None]]] = [partial(read_forever, self._router, self._reply)]
        if settings.dashboard is not None:
            uploads = free_endpoint()
            self._feeds.append(Feed(Source.parse(f"@{uploads}"), self._names, self._backlog))
            arguments = ["--publish", self.publish, "--requests", self.requests, "--frames", uploads]
            arguments += ["--model", str(settings.model)] if settings.model else []
            arguments += ["--scene", str(self._scene_file)] if self._scene_file else []
            jobs.append(partial(keep_page, settings.dashboard, arguments, self._opened))
        jobs += [self._mirror.run] if self._mirror else []
        jobs += [self._narrate] if self._scene else []
        with contextlib.closing(self._outlet), contextlib.closing(self._backlog), self._recording():
            async with asyncio.TaskGroup() as tasks:
                for job in (*(feed.run for feed in self._feeds), *jobs):
                    tasks.create_task(job())
                await self._keep_time()

    @contextlib.contextmanager
    def _recording(self) -> Iterator[None]:
        if path := self._settings.record:
            folder = self._settings.model
            name = str(folder.resolve()) if folder else None
            header = Header(FORMAT_VERSION, self._settings.behaviour, self._seed, name, models.fingerprint(folder))
            self._recorder = Recorder(path, header)
        try:
            yield
        finally:
            if path and self._recorder:
                self._recorder.close()
                if not self._ready:  # or the next try would be refused for overwriting it
                    path.unlink()

    def _handle(self, entry: Entry) -> Outcome:
        if self._recorder:
            self._recorder.write(entry)
        return self._session.handle(entry)

    def _sense(self, motion: Motion, arrived: float) -> None:
        try:
            if published := self._handle(motion).published:
                self._outlet.publish(published)
        except MessageError as error:
            self._health.rejected += len(motion.rows)
            self._health.problem = str(error)
            return
        now = time.perf_counter()
        self._health.frame_s.append(now - arrived)
        if self._outlet.skeletons_wanted:
            self._outlet.show(motion, now)

    def _obey(self, payload: bytes, mine: Callable[[Command], bool] | None = None) -> Outcome:
        self._asked = time.perf_counter()
        try:
            command = decode_command(payload)
        except MessageError as error:
            return Outcome((), self._session.refuse(command_id(payload), error))
        return self._handle(command) if mine is None or mine(command) else Outcome(())

    def _conclude(self, outcome: Outcome) -> None:
        self._outlet.publish(outcome.published)
        self._health.rejected += isinstance(outcome.reply, Error)
        self._health.request_s.append(time.perf_counter() - self._asked)

    def _reply(self, envelope: list[bytes], payload: bytes) -> None:
        outcome = self._obey(payload)
        send(self._router, envelope, (to_json if is_json(payload) else pack)(outcome.reply))
        self._conclude(outcome)

    def _answer_mqtt(self, payload: bytes, respond: Callable[[Output], None]) -> None:
        """Every agent on the prefix hears every request, and only the one that it concerns answers."""

        def mine(command: Command) -> bool:
            if isinstance(command, Request):
                return self._names.serves(command.subject or DEFAULT_SUBJECT)
            if isinstance(command, Reset) or self._session.planner.holds(command.id):
                return True
            return self._names.serves(DEFAULT_SUBJECT)

        self._conclude(outcome := self._obey(payload, mine))
        if outcome.reply:
            respond(outcome.reply)

    async def _keep_time(self) -> None:
        await asyncio.sleep(0.02)  # a source that cannot open says so before we claim to be ready
        gc.freeze()  # or each full collection would walk all the imported modules, and hold up a frame
        self._ready = True
        log.info("ready: publishing on %s, requests on %s", self.publish, self.requests)
        loop, ticks = asyncio.get_running_loop(), 0
        due = loop.time()
        while True:
            # Counted, not read from the clock: if this process is held up, its subjects have not gone.
            self._outlet.publish(self._handle(Tick(ticks / TICKS_PER_S)).published)
            self._outlet.follow_subscriptions()
            if ticks % TICKS_PER_S == 0:
                self._names.expire(time.perf_counter() - ABSENT_S)
                problems = [part.problem for part in (self._recorder, self._mirror) if part]
                self._outlet.publish([self._health.status(self._feeds, self._backlog.dropped, problems)])
            ticks, due = ticks + 1, max(due, loop.time() - 0.1) + 1 / TICKS_PER_S
            await asyncio.sleep(due - loop.time())

    async def _narrate(self) -> None:
        assert self._scene
        await asyncio.sleep(1)
        for request in narrate(self._scene, self._seed):
            while (wait_s := self._asked + POLITE_S - time.perf_counter()) > 0:
                await asyncio.sleep(wait_s)
            published, reply = self._handle(request)
            self._outlet.publish(published)
            gesture_s = reply.timing.end if isinstance(reply, Gesture) and reply.timing else 0
            await asyncio.sleep(max(gesture_s, WORD_S * len((request.text or "").split())) + 0.5)
