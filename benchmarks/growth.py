"""Whether cost and memory stay flat over an hour's work, and grow no faster than the job."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from agent.config import Behaviour
from agent.messages.gestures import Referent, Request
from agent.messages.wire import Tick
from agent.motion.skeleton import Motion
from agent.performer import MOOD_S
from agent.session import Session
from agent.streams.recording import Entry
from agent.training.emotion.corpus import Corpus, Recording
from agent.training.emotion.fitting.fit import train
from agent.training.progress import hidden
from benchmarks.timing import Result
from tests.sensing.motions import rows_of

QUARTER_S = 900


def visits(seconds: int) -> Iterator[Entry]:
    """One person who stays, a new visitor and conversation every two minutes, and a request every three seconds."""
    rows = rows_of(120, fps=60)
    for second in range(seconds):
        block, visitor = rows[second % 120 * 60 :][:60].copy(), f"visitor {second // 120}"
        block[:, 0] = second + np.arange(60) / 60
        yield from (Tick(float(second)), Motion("host", block), Motion(visitor, block))
        if second % 3 == 0:
            referent = Referent(name=f"thing {second}", shape="box", extents=(1 + second % 7, 2, 1 + second / 1e4))
            yield Request(id=second, referent=referent, subject=visitor, conversation=visitor, preview=second % 2 == 0)


def training_s(people: int) -> float:
    """The CPU time of training on two minutes of each person's motion."""
    moods = np.split(rows_of(3 * MOOD_S), 3)
    recordings = [
        Recording(Path(), f"p{n}", label, "", rows) for n in range(people) for label, rows in enumerate(moods)
    ]
    start = time.process_time()
    with hidden():
        train(Corpus(dict.fromkeys("abc", (0.0, 0.0)), "", recordings))
    return time.process_time() - start


def measure() -> Iterator[Result]:
    session, marks = Session(None, Behaviour()), []
    for entry in visits(4 * QUARTER_S + 1):
        if isinstance(entry, Tick) and entry.now % QUARTER_S == 0:
            marks.append((time.process_time(), psutil.Process().memory_info().rss / 1e6))
        session.handle(entry)
    costs = np.diff([seconds for seconds, _ in marks]) / (2 * 60 * QUARTER_S)
    yield Result("A session's cost per frame in its fourth quarter of an hour", costs[-1], "in its second", costs[1])
    yield Result("Resident memory after an hour", marks[-1][1], "after a quarter of it", marks[1][1], "MB")

    _, few, more, most = map(training_s, (1, 2, 6, 12))  # the first loads the kernels
    what = "`train emotion`, each further person from 6 to 12"
    yield Result(what, (most - more) / 6, "each from 2 to 6", (more - few) / 4)
