"""The live process: sources, the request socket and the clock, into a session, and out again."""

import asyncio
import contextlib
import gc
import logging
import time
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from agent.config import Settings
from agent.errors import MessageError
from agent.live.backlog import Backlog
from agent.live.desk import Desk
from agent.live.feed import Feed
from agent.live.health import Health
from agent.live.host import Host
from agent.live.journal import Journal
from agent.live.notices import Notices
from agent.live.outlet import Outlet
from agent.live.speaking import Speaking
from agent.live.start import Sockets
from agent.live.subjects import Names
from agent.live.turns import Turns
from agent.messages.wire import Tick
from agent.motion.skeleton import Motion
from agent.people import ABSENT_S
from agent.performer import rehearse
from agent.planner.scene import load_scene
from agent.streams.sources import Source
from agent.streams.zeromq import bound_endpoint
from agent.voice.synthesiser import Synthesiser

log = logging.getLogger(__name__)

TICKS_PER_S = 4
OPENING_S = 0.02  # in which a source that cannot open says so, before the agent claims to be ready

Job = Callable[[], Coroutine[Any, Any, None]]


class Agent:
    """Build it on the running loop, then await `run`. Building it may compile kernels, which takes seconds."""

    def __init__(self, settings: Settings, sockets: Sockets) -> None:
        self._settings, self._sockets = settings, sockets
        scene = load_scene(settings.scene_file, settings.model) if settings.scene else None
        synthesiser = Synthesiser(settings.voice_model) if settings.speaks else None
        self._notices = Notices()
        self._journal = Journal(settings, scene, self._notices)
        self.session = self._journal.session
        self._health = Health(self.session, self._notices, scene is not None, settings.speaks)
        self._names = Names(settings.subjects)
        self._backlog = Backlog(self._sense)
        self._feeds = [Feed(Source.parse(url), self._names, self._backlog) for url in settings.source]
        self._outlet = Outlet(sockets.publisher)
        rehearse(self.session.model)
        turns = Turns(self._journal)
        self._jobs: list[Job] = [turns.run, *(feed.run for feed in self._feeds)]
        obey = turns.obey
        if synthesiser:
            plays = settings.dashboard is None  # or else the page does
            voice = Speaking(synthesiser, plays, self.session, turns, self._outlet, self._notices)
            self._jobs.append(voice.run)
            obey = voice.obey
        desk = Desk(self.session, obey, self._outlet, self._health, self._names.serves)
        self._jobs.append(partial(desk.serve, sockets.router))
        self._mirror = None
        if settings.mqtt:
            from agent.streams.mqtt import Mirror

            self._mirror = Mirror(settings.mqtt, self._health.run_id, desk.answer_shared, settings.subjects)
            self._outlet.mirror = self._mirror.publish
            self._jobs.append(self._mirror.run)
        self._jobs.append(Host(desk, self.session, scene, self._journal.seed).run)

    async def run(self) -> None:
        """Until cancelled."""
        ready = False
        self._journal.begin()
        try:
            with contextlib.closing(self._journal), contextlib.closing(self._backlog):
                self._journal.handle(Tick(0.0))  # so that the recording has the wall clock from its start
                async with asyncio.TaskGroup() as tasks:
                    for job in self._jobs:
                        tasks.create_task(job())
                    await asyncio.sleep(OPENING_S)
                    gc.freeze()  # or each full collection would walk all the imported modules, and hold up a frame
                    ready = True
                    endpoints = map(bound_endpoint, self._sockets)
                    log.info("ready: publishing on %s, requests on %s", *endpoints)
                    await self._keep_time()
        finally:
            if self._settings.record and not ready:  # or the next try would be refused for overwriting it
                self._settings.record.unlink()

    def _sense(self, motion: Motion, arrived: float) -> None:
        try:
            self._outlet.publish(self._journal.handle(motion).published)
        except MessageError as error:
            self._health.rejected += len(motion.rows)
            self._notices.add(str(error))
            return
        now = time.perf_counter()
        self._health.frame_s.append(now - arrived)
        if self._outlet.skeletons_wanted:
            self._outlet.show(motion, now)

    async def _keep_time(self) -> None:
        loop, ticks = asyncio.get_running_loop(), 0
        due = loop.time()
        while True:
            # Counted, not read from the clock: if this process is held up, its subjects have not gone.
            self._outlet.publish(self._journal.handle(Tick(ticks / TICKS_PER_S)).published)
            self._outlet.follow_subscriptions()
            if ticks % TICKS_PER_S == 0:
                self._names.expire(time.perf_counter() - ABSENT_S)
                problems = [part.problem for part in (self._journal.recorder, self._mirror) if part]
                self._outlet.publish([self._health.status(self._feeds, self._backlog.dropped, problems)])
            ticks, due = ticks + 1, max(due, loop.time() - 0.1) + 1 / TICKS_PER_S
            await asyncio.sleep(due - loop.time())
