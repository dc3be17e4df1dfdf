"""Passing trouble, for `status` and the log."""

import logging
import time

from agent.files import printable

log = logging.getLogger(__name__)

REMEMBERED_S = 10.0  # a problem that comes again within this time is not logged again
STATE_SHOWN_S = 0.5  # for a problem that is added again at every `status` for as long as it lasts
MOST_HELD = 16  # a flood of different problems shows its newest few, and logs its first few


class Notices:
    def __init__(self) -> None:
        self._held: dict[str, tuple[float, float]] = {}  # when each last came and until when it is shown, oldest first

    def add(self, problem: str, shown_s: float = 5.0) -> None:
        """Shows a problem for `shown_s`, and logs it unless it came lately."""
        problem, now = printable(" ".join(problem.splitlines())), time.monotonic()
        if not self._held.pop(problem, None):
            if len(self._held) < MOST_HELD:
                log.warning("%s", problem)
            else:
                del self._held[next(iter(self._held))]
        self._held[problem] = now, now + shown_s

    def current(self) -> list[str]:
        now = time.monotonic()
        self._held = {problem: times for problem, times in self._held.items() if now - times[0] <= REMEMBERED_S}
        return sorted(problem for problem, (_, until) in self._held.items() if now < until)
