"""What a session did, as flat tables on one clock."""

import codecs
import contextlib
import csv
import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from agent.files import replacing
from agent.messages.control import Configured, Marked
from agent.messages.gestures import Cancelled, Gesture
from agent.messages.sensing import Cue, Emotion, Strategy
from agent.messages.utterances import Finished, Performance
from agent.messages.wire import Id, Output
from agent.session import Outcome, Session
from agent.streams.recording import Moment
from agent.tables import csv_cell

CLOCK = ("time", "elapsed_s")
EMOTION = ("subject", "t", "tracking", "label", "activity", "view", "activation", "valence", "evidence_s")
MEASURES = ("energy", "smile", "facing")
CUE = ("subject", "name", "t", "start")
UTTERANCE = ("id", "subject", "conversation", "speaker", "stance")
SAID = ("text", "spoken", "first_word_s", "finished_s", "interrupted", "heard")
STANCE = ("subject", "stance", "sensed", "reason")
SETTINGS = ("stances", "gestures", "align", "speaker")
GESTURE = ("id", "utterance", "subject", "conversation", "speaker", "stance", "gesture", "kind", "name", "text")
FORM = ("technique", "handedness", "handshape", "movement_type")
DERIVED = ("word", "referent", "shape", "extent", "speed", "stroke_start_s", "stroke_end_s", "end_s", "cancelled_s")
NAMES = ("emotions", "cues", "utterances", "gestures", "stances", "markers", "settings")


def write_tables(folder: Path, session: Session, steps: Iterable[tuple[Moment, Outcome]]) -> None:
    """Writes row by row, so that a day needs no more memory than a minute. No table is left half written."""
    with contextlib.ExitStack() as stack:
        files = {
            name: codecs.getwriter("utf-8")(stack.enter_context(replacing(folder / f"{name}.csv"))) for name in NAMES
        }
        tables = _Tables(session, files)
        for moment, outcome in steps:
            tables.add(moment, [*outcome.published, *outcome.unpublished])
        tables.finish()


@dataclass
class _Spoken:
    """An utterance whose row is held back until it is finished."""

    start: list[object]  # its cells up to `text`
    more: bool = True
    text: str = ""
    spoken: str = ""
    first_word_s: float | None = None


class _Running(NamedTuple):
    """A gesture whose row is held back, since it may yet be cancelled."""

    id: Id | None
    end_s: float
    row: list[object]


class _Tables:
    """Every row has the clock, and all but the markers' own have the text of the latest marker."""

    def __init__(self, session: Session, files: Mapping[str, codecs.StreamWriter]) -> None:
        self._writers = {name: csv.writer(file, lineterminator="\n") for name, file in files.items()}
        chances = [f"p_{name}" for name in session.model.manifest.classes]
        self._write("emotions", *CLOCK, "marker", *EMOTION, *chances, *MEASURES)
        self._write("cues", *CLOCK, "marker", *CUE)
        self._write("utterances", *CLOCK, "marker", *UTTERANCE, *SAID)
        self._write("gestures", *CLOCK, "marker", *GESTURE, *FORM, *DERIVED)
        self._write("stances", *CLOCK, "marker", *STANCE)
        self._write("markers", *CLOCK, "id", "text")
        self._write("settings", *CLOCK, "marker", *SETTINGS)
        self._first_settings: list[Output] = [session.configured()]
        self._marker: str | None = None
        self._words: list[str] = []  # of the latest performance, whose gestures follow it
        self._running: deque[_Running] = deque()
        self._speaking: list[tuple[Id | None, _Spoken]] = []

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
                    chances = message.probabilities.values()
                    self._write("emotions", *start, *_fields(message, EMOTION), *chances, *_fields(message, MEASURES))
                case Cue():
                    self._write("cues", *start, *_fields(message, CUE))
                case Strategy():
                    self._write("stances", *start, *_fields(message, STANCE))
                case Configured():
                    self._write("settings", *start, *_fields(message, SETTINGS))
                case Marked():
                    self._marker = message.text
                    self._write("markers", *clock, message.id, message.text)
                case Performance():
                    self._words = [word.word for word in message.words]
                    self._add_part(message, start, now)
                case Finished():
                    self._write_utterance(message.id, round(now, 3), message.interrupted, message.heard)
                case Gesture():
                    end_s = now + (message.timing.end if message.timing else 0)
                    self._running.append(_Running(message.id, end_s, [*start, *self._gesture(message, now), None]))
                case Cancelled():
                    for id, end_s, row in self._running:
                        if id == message.id and now < end_s and row[-1] is None:
                            row[-1] = round(now, 3)
        self._write_gestures(ended_by=now)

    def finish(self) -> None:
        """Writes the rows of what was still under way when the recording ended."""
        self._write_gestures(ended_by=math.inf)
        while self._speaking:
            self._write_utterance(self._speaking[0][0], None, None, None)

    def _add_part(self, part: Performance, start: Sequence[object], now: float) -> None:
        spoken = next((spoken for id, spoken in self._speaking if id == part.id and spoken.more), None)
        if not spoken:
            spoken = _Spoken([*start, *_fields(part, UTTERANCE)])
            self._speaking.append((part.id, spoken))
        spoken.more = part.more
        spoken.text += part.text
        spoken.spoken = f"{spoken.spoken} {part.spoken}".strip()
        if part.words and spoken.first_word_s is None:
            spoken.first_word_s = round(now + part.words[0].start, 3)

    def _write_utterance(self, id: Id | None, finished_s: float | None, *ending: object) -> None:
        """An utterance that was stopped while it waited in the queue was never performed, and has no row."""
        for place, (its_id, spoken) in enumerate(self._speaking):
            if its_id == id:
                if (spoken.first_word_s or 0) > (finished_s or math.inf):  # it was stopped before its first word
                    spoken.first_word_s = None
                said = spoken.text.strip(), spoken.spoken, spoken.first_word_s
                self._write("utterances", *spoken.start, *said, finished_s, *ending)
                del self._speaking[place]
                return

    def _write_gestures(self, ended_by: float) -> None:
        while self._running and self._running[0].end_s <= ended_by:
            self._write("gestures", *self._running.popleft().row)

    def _gesture(self, gesture: Gesture, now: float) -> list[object]:
        """Gives its cells up to `end_s`."""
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
