"""Passing trouble, for `status` and the log."""

import logging
import time

from agent.files import printable

log = logging.getLogger(__name__)

REMEMBERED_S = 10.0  # a problem that comes again within this time is not logged again
MOST_HELD = 16  # a flood of different problems shows its newest few, and logs its first few


class Notices:
    def __init__(self) -> None:
        self._latest: dict[str, float] = {}
        self._shown_until: dict[str, float] = {}

    def add(self, problem: str, shown_s: float = 5.0) -> None:
        """A state that is reported for as long as it lasts needs less time on show than an event."""
        problem = printable(" ".join(problem.splitlines()))
        if problem not in self._latest:
            if len(self._latest) < MOST_HELD:
                log.warning("%s", problem)
            else:
                oldest = min(self._latest, key=self._latest.__getitem__)
                del self._latest[oldest], self._shown_until[oldest]
        self._latest[problem] = now = time.monotonic()
        self._shown_until[problem] = now + shown_s

    def current(self) -> list[str]:
        now = time.monotonic()
        for problem in [problem for problem, latest in self._latest.items() if now - latest > REMEMBERED_S]:
            del self._latest[problem], self._shown_until[problem]
        return [problem for problem, until in self._shown_until.items() if now < until]
