"""The counts and timings behind `status`."""

import time
import uuid
from collections.abc import Sequence

from agent.live.feed import Feed
from agent.live.notices import STATE_SHOWN_S, Notices
from agent.messages.status import Percentiles, Status, SubjectStatus
from agent.messages.wire import Numbering
from agent.people import BAD_TIMES, Person
from agent.session import Session

STATUS_S = 0.95  # between two `status` messages: a second, less the jitter of ticks


class StatusReporter:
    def __init__(self, session: Session, notices: Notices, has_voice: bool) -> None:
        self.run_id = uuid.uuid4().hex[:12]
        self.rejected = 0
        self.has_reported = False
        self.frame_s: list[float] = []
        self.request_s: list[float] = []
        self._session = session
        self._notices = notices
        self._has_voice = has_voice
        self._started = self._reported = time.perf_counter()
        self._refused = 0
        self._numbering = Numbering()

    @property
    def is_due(self) -> bool:
        return not self.has_reported or time.perf_counter() - self._reported >= STATUS_S

    def report(self, feeds: Sequence[Feed], dropped: int, problems: Sequence[str | None], ready: bool) -> Status:
        """Rates and latencies cover the time since the last call."""
        now, session = time.perf_counter(), self._session
        elapsed_s = max(now - self._reported, 1e-3)
        self._reported, self.has_reported = now, True
        if session.people.refused > self._refused:
            self._refused = session.people.refused
            self._notices.add("some frames' `t` is " + BAD_TIMES)
        sources = [feed.status(elapsed_s) for feed in feeds]
        subjects = [self._subject(person, elapsed_s) for person in session.people.values()]
        timings = {"frame": self.frame_s, "request": self.request_s}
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
            rejected=self.rejected + self._refused + sum(feed.rejected for feed in feeds),
            latency_ms={name: _percentiles(times) for name, times in timings.items() if times},
            classes=session.model.manifest.classes,
            speakers=list(session.planner.speakers),
            stances=session.planner.stances.names,
            problems=[problem for problem in (*problems, *self._notices.current()) if problem],
            narration=session.narrating if session.has_scene else None,
            voice=self._has_voice,
            ready=ready,
        )
        self._numbering.stamp([status])
        self.frame_s.clear()
        self.request_s.clear()
        return status

    def _subject(self, person: Person, elapsed_s: float) -> SubjectStatus:
        frames, person.frames = person.frames, 0
        if problem := self._session.people.trouble(person):
            self._notices.add(f"{person.name}: {problem}", shown_s=STATE_SHOWN_S)
        return SubjectStatus(
            subject=person.name,
            tracking="ok" if person.tracked else "lost",
            label=person.emotion.label if person.emotion else None,
            stance=person.stance,
            here=person.here,
            rate_hz=round(frames / elapsed_s, 1),
            problem=problem,
        )


def _percentiles(seconds: list[float]) -> Percentiles:
    seconds.sort()
    p50, p95, p99 = (round(1000 * seconds[int(share * len(seconds))], 3) for share in (0.5, 0.95, 0.99))
    return Percentiles(p50=p50, p95=p95, p99=p99)
