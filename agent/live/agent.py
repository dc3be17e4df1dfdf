"""The live process: sources, the request socket and the clock, into a session, and out again."""

import asyncio
import contextlib
import gc
import itertools
import logging
import time

from numba.core import event

from agent.config import Settings
from agent.errors import MessageError
from agent.live.backlog import Backlog
from agent.live.commands import CommandServer
from agent.live.feed import Feed
from agent.live.notices import Notices
from agent.live.publisher import Publisher
from agent.live.recorded import RecordedSession
from agent.live.status import StatusReporter
from agent.live.subjects import Names
from agent.live.voice import Voice
from agent.loop import exiting_on_signal
from agent.motion.skeleton import Motion
from agent.motion.timeouts import ABSENT_S
from agent.planner.scene import load_scene
from agent.streams.sources import Source
from agent.streams.zeromq import Socket, bound_endpoint
from agent.voice.synthesiser import Synthesiser

log = logging.getLogger(__name__)

TICKS_PER_S = 10  # so `finished` comes within a tenth of a second
OPENING_S = 0.02  # in which a source that cannot open says so, before the agent claims to be ready
COMPILING = "sensing is being compiled, as after every install: commands are answered, but no frames are read yet"


class Agent:
    """Build it on the running loop, then await `run`. It answers commands at once, and reads frames when `ready`."""

    def __init__(self, settings: Settings, publisher: Socket, router: Socket) -> None:
        self.ready = asyncio.Event()
        self._settings = settings
        self._router = router
        self._endpoints = bound_endpoint(publisher), bound_endpoint(router)
        self._notices = Notices()
        scene = load_scene(settings.scene_file, settings.model) if settings.scene else None
        self._recorded = RecordedSession(settings, scene, self._notices)
        self.session = self._recorded.session
        self._compiled = event.RecordingListener()  # numba tells it of each kernel that was not in the cache
        self._status = StatusReporter(self.session, self._notices, settings.speaks)
        self._names = Names(settings.subjects)
        self._backlog = Backlog(self._sense)
        self._feeds = [Feed(Source.parse(url), self._names, self._backlog) for url in settings.source]
        self._publisher = Publisher(publisher)
        self._recorded.listeners.append(self._publisher.publish)
        self._commands = CommandServer(self._recorded, self._status, self._names.serves)
        self._mirror = None
        if settings.mqtt:
            from agent.streams.mqtt import Mirror

            self._mirror = Mirror(settings.mqtt, self._status.run_id, self._commands.answer, settings.subjects)
            self._publisher.mirror = self._mirror.publish
        self._voice = None
        if settings.speaks:
            synthesiser = Synthesiser(settings.voice_model, self._notices.add)
            plays = settings.dashboard is None  # or else the page does
            self._voice = Voice(synthesiser, plays, self._recorded, self._notices)
            self._recorded.listeners.append(self._voice.follow)

    async def run(self) -> None:
        """Serves until it is cancelled."""
        self._recorded.begin()
        try:
            with contextlib.closing(self._recorded), contextlib.closing(self._backlog):
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._commands.serve(self._router))
                    tasks.create_task(self._keep_time())
                    for part in (self._mirror, self._voice):
                        if part:
                            tasks.create_task(part.run())
                    tasks.create_task(self._get_ready(tasks))
        except Exception:
            if self._settings.record and not self.ready.is_set():
                self._settings.record.unlink()  # or the next try would be refused for overwriting it
            raise

    async def _get_ready(self, tasks: asyncio.TaskGroup) -> None:
        with exiting_on_signal(), event.install_listener("numba:compile", self._compiled):
            await asyncio.to_thread(self.session.warm_up)
        self._compiled.buffer.clear()
        if self._voice:
            await self._voice.loaded.wait()
        for feed in self._feeds:
            tasks.create_task(feed.run())
        await asyncio.sleep(OPENING_S)
        gc.freeze()  # or each full collection would walk all the imported modules, and hold up a frame
        self.ready.set()
        log.info("ready: publishing on %s, requests on %s", *self._endpoints)
        self._report()

    def _sense(self, motion: Motion, arrived: float) -> None:
        try:
            self._recorded.handle(motion)
        except MessageError as error:
            self._status.rejected += len(motion.rows)
            self._notices.add(str(error))
            return
        now = time.perf_counter()
        self._status.frame_s.append(now - arrived)
        if self._publisher.skeletons_wanted:
            self._publisher.show(motion, now)

    async def _keep_time(self) -> None:
        loop = asyncio.get_running_loop()
        due = loop.time()
        for ticks in itertools.count(1):
            due = max(due, loop.time() - 1 / TICKS_PER_S) + 1 / TICKS_PER_S
            await asyncio.sleep(due - loop.time())
            # Counted, not read from the clock: if this process is held up, its subjects have not gone.
            self._recorded.tick(ticks / TICKS_PER_S)
            self._publisher.follow_subscriptions()
            if self._compiled.buffer and not self._status.has_reported:
                log.info("compiling the numerical kernels, once")
            if self._status.is_due and (self.ready.is_set() or self._compiled.buffer):
                self._report()

    def _report(self) -> None:
        self._names.expire(time.perf_counter() - ABSENT_S)
        problems = [part.problem for part in (self._recorded.recorder, self._mirror) if part]
        if self._compiled.buffer:
            problems.append(COMPILING)
        status = self._status.report(self._feeds, self._backlog.dropped, problems, self.ready.is_set())
        self._publisher.publish([status])
