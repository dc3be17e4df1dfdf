"""The counts and timings behind `status`."""

import time
import uuid
from collections.abc import Sequence

from agent.live.feed import Feed
from agent.messages.status import Percentiles, Status, SubjectStatus
from agent.messages.wire import Numbering
from agent.sensing.gate import BAD_TIMES
from agent.session import Session


class Health:
    def __init__(self, session: Session) -> None:
        self.run_id = uuid.uuid4().hex[:12]
        self.rejected = 0
        self.problem: str | None = None  # with frames, beyond what their source reports
        self.frame_s: list[float] = []
        self.request_s: list[float] = []
        self._session = session
        self._started = self._reported = time.monotonic()
        self._frames: dict[str, int] = {}
        self._refused = 0
        self._numbering = Numbering()

    def status(self, feeds: Sequence[Feed], dropped: int, problems: Sequence[str | None]) -> Status:
        """Rates, latencies and problems cover the time since the last call."""
        now, session = time.monotonic(), self._session
        elapsed_s, self._reported = max(now - self._reported, 1e-3), now
        if session.sensor.refused > self._refused:
            self.problem = self.problem or "some frames' `t` is " + BAD_TIMES
        sources = [feed.status(elapsed_s) for feed in feeds]
        subjects = [
            SubjectStatus(
                subject=name,
                tracking="ok" if person.tracked else "lost",
                label=person.emotion.label if person.emotion else None,
                stance=person.stance,
                rate_hz=round(max(person.frames - self._frames.get(name, 0), 0) / elapsed_s, 1),
            )
            for name, person in session.people.items()
        ]
        if unusable := session.unusable():
            self.problem = self.problem or f"{unusable[0]} is frozen, in a T-pose, or lacks the shoulders or both arms"
        status = Status(
            run_id=self.run_id,
            uptime_s=round(now - self._started, 1),
            sources=sources,
            subjects=subjects,
            rates={
                "frames": round(sum(source.rate_hz for source in sources), 1),
                "requests": round(len(self.request_s) / elapsed_s, 1),
            },
            dropped=dropped,
            rejected=self.rejected + session.sensor.refused + sum(feed.rejected for feed in feeds),
            latency_ms={
                name: _percentiles(times)
                for name, times in (("frame", self.frame_s), ("request", self.request_s))
                if times
            },
            classes=session.sensor.model.manifest.classes,
            speakers=list(session.planner.speakers),
            stances=session.planner.stances.names,
            problems=[problem for problem in (self.problem, *problems) if problem],
        )
        self._numbering.stamp([status])
        self._frames = {name: person.frames for name, person in session.people.items()}
        self._refused, self.problem = session.sensor.refused, None
        self.frame_s.clear()
        self.request_s.clear()
        return status


def _percentiles(seconds: list[float]) -> Percentiles:
    seconds.sort()
    p50, p95, p99 = (round(1000 * seconds[int(share * len(seconds))], 3) for share in (0.5, 0.95, 0.99))
    return Percentiles(p50=p50, p95=p95, p99=p99)
