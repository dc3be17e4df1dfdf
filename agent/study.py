"""What a session did, as flat tables on one clock."""

import contextlib
import csv
import math
import tempfile
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from agent.files import naming
from agent.messages.control import Configured, Marked
from agent.messages.gestures import Cancelled, Gesture
from agent.messages.sensing import Emotion, Strategy
from agent.messages.utterances import Performance
from agent.messages.wire import Id, Output
from agent.session import Outcome, Session
from agent.streams.recording import Moment
from agent.tables import csv_cell

CLOCK = ("time", "elapsed_s")
EMOTION = ("subject", "t", "tracking", "label", "activity", "view", "activation", "valence", "evidence_s")
STANCE = ("subject", "stance", "sensed", "reason")
SETTINGS = ("stances", "gestures", "align", "speaker")
GESTURE = ("id", "utterance", "subject", "conversation", "speaker", "stance", "gesture", "kind", "name", "text")
FORM = ("technique", "handedness", "handshape", "movement_type")
DERIVED = ("word", "referent", "shape", "extent", "speed", "stroke_start_s", "stroke_end_s", "end_s", "cancelled_s")
NAMES = ("emotions", "gestures", "stances", "markers", "settings")


def write_tables(folder: Path, session: Session, steps: Iterable[tuple[Moment, Outcome]]) -> None:
    """Row by row, so that a day's recording needs no more memory than a minute's. No table is left half written."""
    with naming(folder, "write"):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
            drafts = {name: Path(scratch, f"{name}.csv") for name in NAMES}
            with contextlib.ExitStack() as stack:
                files = {
                    name: stack.enter_context(path.open("w", encoding="utf-8", newline=""))
                    for name, path in drafts.items()
                }
                tables = _Tables(session, files)
                for moment, outcome in steps:
                    tables.add(moment, [*outcome.published, *outcome.unpublished])
                tables.write_gestures(ended_by=math.inf)
            for path in drafts.values():
                path.replace(folder / path.name)


class _Running(NamedTuple):
    """A gesture whose row is held back, since it may yet be cancelled."""

    id: Id | None
    end_s: float
    row: list[object]


class _Tables:
    """Every row has the clock, and all but the markers' own have the text of the latest marker."""

    def __init__(self, session: Session, files: Mapping[str, TextIO]) -> None:
        self._writers = {name: csv.writer(file, lineterminator="\n") for name, file in files.items()}
        chances = [f"p_{name}" for name in session.model.manifest.classes]
        self._write("emotions", *CLOCK, "marker", *EMOTION, *chances)
        self._write("gestures", *CLOCK, "marker", *GESTURE, *FORM, *DERIVED)
        self._write("stances", *CLOCK, "marker", *STANCE)
        self._write("markers", *CLOCK, "id", "text")
        self._write("settings", *CLOCK, "marker", *SETTINGS)
        self._first_settings: list[Output] = [session.configured()]
        self._marker: str | None = None
        self._words: list[str] = []  # of the latest performance, whose gestures follow it
        self._running: deque[_Running] = deque()

    def add(self, moment: Moment, outputs: Sequence[Output]) -> None:
        if not (messages := [*self._first_settings, *outputs]):
            return
        self._first_settings = []
        now = moment.elapsed_s
        clock = moment.time, round(now, 3)
        for message in messages:
            start = *clock, self._marker
            match message:
                case Emotion():
                    self._write("emotions", *start, *_fields(message, EMOTION), *message.probabilities.values())
                case Strategy():
                    self._write("stances", *start, *_fields(message, STANCE))
                case Configured():
                    self._write("settings", *start, *_fields(message, SETTINGS))
                case Marked():
                    self._marker = message.text
                    self._write("markers", *clock, message.id, message.text)
                case Performance():
                    self._words = [word.word for word in message.words]
                case Gesture():
                    end_s = now + (message.timing.end if message.timing else 0)
                    self._running.append(_Running(message.id, end_s, [*start, *self._gesture(message, now), None]))
                case Cancelled():
                    for id, end_s, row in self._running:
                        if id == message.id and now < end_s and row[-1] is None:
                            row[-1] = round(now, 3)
        self.write_gestures(ended_by=now)

    def write_gestures(self, ended_by: float) -> None:
        while self._running and self._running[0].end_s <= ended_by:
            self._write("gestures", *self._running.popleft().row)

    def _gesture(self, gesture: Gesture, now: float) -> list[object]:
        """Its cells up to `end_s`."""
        referent, timing = gesture.referent, gesture.timing
        cells = _fields(gesture, GESTURE + FORM)
        cells.append(None if gesture.utterance is None or gesture.word is None else self._words[gesture.word])
        cells += (referent.name, referent.shape) if referent else (None, None)
        cells += gesture.expressivity.extent, gesture.expressivity.speed
        if not timing:
            return [*cells, None, None, None]
        return [*cells, *(round(now + t, 3) for t in (timing.stroke_start, timing.stroke_end, timing.end))]

    def _write(self, table: str, *cells: object) -> None:
        self._writers[table].writerow(map(csv_cell, cells))


def _fields(message: Output, names: tuple[str, ...]) -> list[object]:
    return [getattr(message, name) for name in names]
