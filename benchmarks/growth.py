"""Whether cost and memory stay flat over a day's work, and grow no faster than the job."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from agent import models
from agent.config import Behaviour
from agent.messages.gestures import Referent, Request
from agent.messages.wire import Tick
from agent.motion.skeleton import Motion
from agent.performer import FPS, MOOD_S
from agent.session import Session
from agent.streams.recording import FORMAT_VERSION, Entry, Header, Recorder
from benchmarks.timing import Result, python, race
from tests.live.test_run import write_lines
from tests.motion.takes import performer
from tests.sensing.motions import rows_of


def day(seconds: int) -> Iterator[Entry]:
    """One person who stays, a new visitor and conversation every two minutes, and a request every three seconds."""
    rows = rows_of(120, fps=60)
    for second in range(seconds):
        block, visitor = rows[second % 120 * 60 :][:60].copy(), f"visitor {second // 120}"
        block[:, 0] = second + np.arange(60) / 60
        yield from (Tick(float(second)), Motion("host", block), Motion(visitor, block))
        if second % 3 == 0:
            referent = Referent(name=f"thing {second}", shape="box", extents=(1 + second % 7, 2, 1 + second / 1e4))
            yield Request(id=second, referent=referent, subject=visitor, conversation=visitor, preview=second % 2 == 0)


def measure() -> Iterator[Result]:
    session, marks = Session(None, Behaviour()), []
    for entry in day(8 * 3600 + 1):
        if isinstance(entry, Tick) and entry.now % 3600 == 0:
            marks.append((time.process_time(), psutil.Process().memory_info().rss / 1e6))
        session.handle(entry)
    costs = np.diff([seconds for seconds, _ in marks]) / (2 * 60 * 3600)
    yield Result("A session's cost per frame in its eighth hour", costs[-1], "in its second", costs[1])
    yield Result("Resident memory after eight hours", marks[-1][1], "after one", marks[1][1], "MB")

    with tempfile.TemporaryDirectory() as name:
        folder, tenfold = Path(name), "ten times that of a tenth"
        for seconds in (180, 1800):
            recorder = Recorder(
                folder / f"{seconds}.rec", Header(FORMAT_VERSION, Behaviour(), 0, None, models.fingerprint(None))
            )
            for entry in day(seconds):
                for part in (
                    [Motion(entry.subject, row) for row in entry.rows[:, None]]
                    if isinstance(entry, Motion)
                    else [entry]
                ):
                    recorder.write(part)
            recorder.close()
            (folder / f"{seconds}.bvh").write_bytes(performer(60 * seconds).scaled(100).bvh())
        for command, suffix in (("sense", "bvh"), ("replay", "rec")):
            small, large = race(
                *(python("-m", "agent", command, folder / f"{s}.{suffix}") for s in (180, 1800)), rounds=2
            )
            yield Result(f"`{command}`, 30 minutes", large, tenfold, 10 * small)

        moods = np.split(rows_of(3 * MOOD_S), 3)
        for mood, rows in enumerate(moods):
            rows = np.tile(rows, (10, 1))[: 180 * 2 * FPS]
            rows[:, 0] = np.arange(len(rows)) / (2 * FPS)
            write_lines(folder / f"{mood}.jsonl", rows)
        for n in range(3, 100):
            shutil.copy(folder / f"{n % 3}.jsonl", folder / f"{n}.jsonl")
        for takes in (10, 100):
            lines = [f"{n}.jsonl,person {n % 10},mood {n % 3}" for n in range(takes)]
            (folder / f"{takes}.csv").write_text("\n".join(["file,subject,label", *lines]))
        trainings = (
            python("-m", "agent", "train", "emotion", folder / f"{n}.csv", "--out", folder / "model") for n in (10, 100)
        )
        small, large = race(*trainings, rounds=1)
        yield Result("`train emotion`, a hundred three-minute takes at 60 fps", large, tenfold, 10 * small)
