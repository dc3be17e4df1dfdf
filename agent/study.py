"""What a session did, as flat tables on one clock."""

from collections.abc import Iterable
from pathlib import Path

from agent.messages.control import Configured, Marked
from agent.messages.gestures import Cancelled, Gesture
from agent.messages.sensing import Emotion, Strategy
from agent.messages.utterances import Performance
from agent.messages.wire import Id, Output
from agent.session import Session
from agent.streams.recording import Moment
from agent.tables import write_table

CLOCK = ("time", "elapsed_s")
EMOTION = ("subject", "t", "tracking", "label", "activity", "view", "activation", "valence", "evidence_s")
STANCE = ("subject", "stance", "sensed", "reason")
SETTINGS = ("stances", "gestures", "align", "speaker")
GESTURE = ("id", "utterance", "subject", "conversation", "speaker", "stance", "gesture", "kind", "name", "text")
FORM = ("technique", "handedness", "handshape", "movement_type")
DERIVED = ("word", "referent", "shape", "extent", "speed", "stroke_start_s", "stroke_end_s", "end_s", "cancelled_s")
NAMES = ("emotions", "gestures", "stances", "markers", "settings")


class Tables:
    """Every row has the clock, and all but the markers' own have the text of the latest marker."""

    def __init__(self, session: Session) -> None:
        chances = [f"p_{name}" for name in session.model.manifest.classes]
        self._columns = {
            "emotions": (*CLOCK, "marker", *EMOTION, *chances),
            "gestures": (*CLOCK, "marker", *GESTURE, *FORM, *DERIVED),
            "stances": (*CLOCK, "marker", *STANCE),
            "markers": (*CLOCK, "id", "text"),
            "settings": (*CLOCK, "marker", *SETTINGS),
        }
        self._rows: dict[str, list[list[object]]] = {name: [] for name in NAMES}
        self._first_settings: list[Output] = [session.configured()]
        self._marker: str | None = None
        self._words: list[str] = []  # of the latest performance, whose gestures follow it
        self._running: dict[Id, tuple[float, list[object]]] = {}  # each gesture's end, and its row

    def add(self, moment: Moment, outputs: Iterable[Output]) -> None:
        if not (messages := [*self._first_settings, *outputs]):
            return
        self._first_settings = []
        clock = moment.time, round(moment.elapsed_s, 3)
        for message in messages:
            start = *clock, self._marker
            match message:
                case Emotion():
                    self._rows["emotions"].append([*start, *_fields(message, EMOTION), *message.probabilities.values()])
                case Strategy():
                    self._rows["stances"].append([*start, *_fields(message, STANCE)])
                case Configured():
                    self._rows["settings"].append([*start, *_fields(message, SETTINGS)])
                case Marked():
                    self._marker = message.text
                    self._rows["markers"].append([*clock, message.id, message.text])
                case Performance():
                    self._words = [word.word for word in message.words]
                case Gesture():
                    self._add_gesture(message, [*start], moment.elapsed_s)
                case Cancelled():
                    end_s, row = self._running.pop(message.id, (0.0, []))
                    if moment.elapsed_s < end_s:
                        row[-1] = clock[1]

    def write(self, folder: Path) -> None:
        for name in NAMES:
            write_table(folder / f"{name}.csv", self._columns[name], self._rows[name])

    def _add_gesture(self, gesture: Gesture, row: list[object], now: float) -> None:
        referent, timing = gesture.referent, gesture.timing
        row += _fields(gesture, GESTURE + FORM)
        row.append(None if gesture.utterance is None or gesture.word is None else self._words[gesture.word])
        row += (referent.name, referent.shape) if referent else (None, None)
        row += gesture.expressivity.extent, gesture.expressivity.speed
        row += (
            [round(now + t, 3) for t in (timing.stroke_start, timing.stroke_end, timing.end)] if timing else [None] * 3
        )
        row.append(None)
        self._rows["gestures"].append(row)
        if timing and gesture.id is not None:
            self._running[gesture.id] = now + timing.end, row


def _fields(message: Output, names: tuple[str, ...]) -> list[object]:
    return [getattr(message, name) for name in names]
