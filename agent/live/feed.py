"""Listens to one source, and keeps the counts that `status` reports of it."""

import asyncio
import logging
import math
import time
from collections.abc import Hashable
from typing import Literal

from agent.errors import MessageError, UserError
from agent.live.backlog import Backlog
from agent.live.subjects import Names
from agent.messages.status import SourceStatus
from agent.motion.skeleton import Motion
from agent.streams.sources import Source

log = logging.getLogger(__name__)

RESTART_S = 1.0
QUIET_S = 10.0  # between two log lines about one source


class Feed:
    """Names one source's frames and queues them. A listener that crashes is started again."""

    def __init__(self, source: Source, names: Names, backlog: Backlog) -> None:
        self.source = source
        self.frames = self.rejected = 0
        self._names, self._backlog = names, backlog
        self._subject = source.subject
        self._problem: str | None = None
        self._failed = False
        self._reported_frames = 0
        self._logged = self._noted = -math.inf  # when a problem last was

    async def run(self) -> None:
        while True:
            try:
                self._failed = False
                await self.source.listen(self)
            except Exception as error:
                if isinstance(error, UserError) and self._noted == -math.inf and not self.frames:
                    raise  # it never worked, so the user must mend something
                self._failed = True
                self.warn(f"failed ({type(error).__name__}: {error}); starting it again")
            await asyncio.sleep(RESTART_S)

    def packet(self, data: bytes) -> None:
        """Only `inspect` keeps raw packets."""

    def frame(self, motion: Motion, body: Hashable = None) -> None:
        now = time.perf_counter()
        try:
            holder = self._names.holder((self, motion.subject, body), self._subject or motion.subject, now)
        except MessageError as error:
            self.reject(str(error))
            return
        self.frames += 1
        if self._names.serves(holder.name):
            motion.subject, motion.visit = holder.name, holder.visit
            self._backlog.add(motion, now)

    def reject(self, reason: str) -> None:
        self.rejected += 1
        self.warn(reason)

    def recover(self) -> None:
        self._problem = None

    def shed(self, count: int) -> None:
        self._backlog.dropped += count

    def status(self, elapsed_s: float) -> SourceStatus:
        fresh, self._reported_frames = self.frames - self._reported_frames, self.frames
        if fresh and time.monotonic() - self._noted > QUIET_S:
            self._problem = None
        state: Literal["waiting", "receiving", "stalled", "failed"]
        state = "failed" if self._failed else "receiving" if fresh else "stalled" if self.frames else "waiting"
        return SourceStatus(
            url=str(self.source),
            state=state,
            rate_hz=round(fresh / elapsed_s, 1),
            frames=self.frames,
            rejected=self.rejected,
            problem=self._problem,
        )

    def warn(self, problem: str) -> None:
        self._problem = "".join(filter(str.isprintable, problem[:300]))
        self._noted = time.monotonic()
        if self._noted - self._logged > QUIET_S:
            self._logged = self._noted
            log.warning("%s: %s", self.source, self._problem)
