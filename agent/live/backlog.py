"""Queues frames while sensing is busy, and shares its time out among the subjects."""

import asyncio
import time
from collections import OrderedDict, deque
from collections.abc import Callable

from agent.motion.skeleton import Motion, joined

MAX_WAIT_S = 1.0
MAX_WAITING = 50_000
BLOCK = 64  # frames of one subject that are sensed together
SLICE_S = 0.001  # of sensing, before the loop may serve sockets and requests


class Backlog:
    """A frame that finds nothing waiting is sensed at once. Otherwise each subject in rotation gets one block sensed.

    A subject whose oldest frame has waited MAX_WAIT_S keeps only its newest block, and the rest count as `dropped`.
    """

    def __init__(self, sense: Callable[[Motion, float], None]) -> None:
        self.dropped = 0
        self._sense = sense
        self._queues: OrderedDict[str, deque[tuple[float, Motion]]] = OrderedDict()
        self._waiting = 0
        self._next_slice: asyncio.Handle | None = None
        self._call_soon = asyncio.get_running_loop().call_soon

    def add(self, motion: Motion, arrived: float) -> None:
        if self._next_slice is None:
            self._sense(motion, arrived)
            self._next_slice = self._call_soon(self._sense_slice)
            return
        queue = self._queues.setdefault(motion.subject, deque())
        queue.append((arrived, motion))
        self._waiting += 1
        if self._waiting > MAX_WAITING:
            self._drop(queue, 1)

    def close(self) -> None:
        if self._next_slice:
            self._next_slice.cancel()

    def _drop(self, queue: deque[tuple[float, Motion]], count: int) -> None:
        for _ in range(count):
            queue.popleft()
            self._waiting -= 1
            self.dropped += 1

    def _sense_slice(self) -> None:
        self._next_slice = self._call_soon(self._sense_slice) if self._queues else None
        start = now = time.perf_counter()
        while self._queues and now - start < SLICE_S:
            subject, queue = self._queues.popitem(last=False)
            if not queue:
                continue
            if now - queue[0][0] > MAX_WAIT_S:
                self._drop(queue, len(queue) - BLOCK)
            arrived, first = queue.popleft()
            block = [first]
            while queue and len(block) < BLOCK and queue[0][1].visit == first.visit:
                block.append(queue.popleft()[1])
            self._waiting -= len(block)
            if queue:
                self._queues[subject] = queue
            self._sense(first if len(block) == 1 else joined(block), arrived)
            now = time.perf_counter()
