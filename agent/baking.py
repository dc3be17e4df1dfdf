"""What `bake` needs beside the motion: what is published and when, all of it as one performance, and its sound."""

import io
import math
import wave
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from msgspec.structs import replace

from agent.animation.animator import TOPICS
from agent.animation.strokes import is_repeat
from agent.animation.timeline import Timeline
from agent.errors import UserError
from agent.files import within
from agent.messages.commands import Command, decode_command
from agent.messages.gestures import Cancelled, Gesture
from agent.messages.utterances import FaceMove, HeadMove, Performance, Speech, Utterance, Viseme, Word
from agent.messages.voicing import SAMPLE_BYTES, Phrase, Sound
from agent.messages.wire import Error, Id, Output
from agent.session import Session
from agent.streams.recording import Moment

Span = TypeVar("Span", Word, Viseme, HeadMove, FaceMove)


def perform_script(
    session: Session, script: Iterable[tuple[str, bytes]], speak: Callable[[Phrase], Sound]
) -> list[tuple[float, Output]]:
    """Obeys each (place in a file, command) once all before it has been said and shown. Returns what is published."""
    timeline: list[tuple[float, Output]] = []
    now = 0.0

    def obey(entry: Command | Sound) -> None:
        outcome = session.handle(entry, now)
        for reply in (outcome.reply, *(reply for _, reply in outcome.late_replies)):
            if isinstance(reply, Error):
                raise UserError(reply.message)
        timeline.extend((now, message) for message in outcome.published)

    def obey_aloud(command: Command) -> None:
        obey(command)
        while phrase := session.floor.next_phrase():
            obey(speak(phrase))

    for place, payload in script:
        if not session.floor.streams:
            now = max(now, math.ceil(1000 * session.floor.busy_until) / 1000)
            session.tick(now)
        with within(place):
            obey_aloud(decode_command(payload))
    for id in session.floor.streams:
        obey_aloud(Utterance(id=id, text=""))
    return timeline


def replay_recording(session: Session, moments: Iterable[Moment]) -> tuple[list[tuple[float, Output]], float]:
    """Returns what the run published of the agent's own behaviour, and the seconds that it lasted."""
    timeline = []
    seconds = 0.0
    for moment, outcome in session.replay(moments):
        seconds = max(seconds, moment.elapsed_s)
        timeline += [(seconds, message) for message in outcome.published if message.type in (*TOPICS, "speech")]
    return timeline, seconds


def whole_performance(timeline: Timeline, seconds: float) -> Performance:
    """Joins all that was performed in the first `seconds` on the clip's clock, less what was cut off."""
    parts = []
    for time, message, stops in _with_stops(timeline):
        if isinstance(message, Gesture) and not is_repeat(message):
            message = Performance(id=message.id, text="", duration=0, words=[], gestures=[message], head=[])
        if isinstance(message, Performance) and time < seconds:
            gestures = [g for g in message.gestures if not _starts_after(g, stops.get(g.id, math.inf) - time)]
            stop = min(stops.get(message.id, math.inf), seconds)
            parts.append(_until(replace(message, gestures=gestures), stop - time).shifted(time))
    whole = parts[0] if parts else Performance(text="", duration=0, words=[], gestures=[], head=[])
    for part in parts[1:]:
        goes_on = whole.more and whole.id == part.id
        starts_line = whole.text and part.text and not goes_on
        whole = whole.joined(replace(part, text=f"\n{part.text}") if starts_line else part)
    return replace(whole, more=False)


def to_wav(timeline: Timeline, seconds: float) -> bytes:
    """Returns the voice's sound as a WAV of the clip's length. The timeline must hold some `speech`."""
    pieces = [(time, piece, stops) for time, piece, stops in _with_stops(timeline) if isinstance(piece, Speech)]
    rate_hz = pieces[0][1].rate_hz

    def place(time: float) -> int:
        return SAMPLE_BYTES * round(min(time, seconds) * rate_hz)

    sound = bytearray(place(seconds))
    for time, piece, stops in pieces:
        start = place(max(time + piece.start, 0))
        samples = piece.samples[: max(place(stops.get(piece.id, math.inf)) - start, 0)]
        sound[start : start + len(samples)] = samples
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, SAMPLE_BYTES, rate_hz, 0, "NONE", ""))
        writer.writeframes(sound)
    return file.getvalue()


def _with_stops(timeline: Timeline) -> Iterator[tuple[float, Output, dict[Id | None, float]]]:
    """Yields each message with its time, and with the time of the next `cancel` of each id that it holds."""
    next_cancel: dict[Id | None, float] = {}
    found = []
    for time, message in reversed(list(timeline)):
        if isinstance(message, Cancelled):
            next_cancel[message.id] = time
        elif isinstance(message, Performance | Gesture | Speech):
            gestures = message.gestures if isinstance(message, Performance) else []
            ids = [message.id, *(gesture.id for gesture in gestures)]
            found.append((time, message, {id: next_cancel[id] for id in ids if id in next_cancel}))
    return reversed(found)


def _starts_after(gesture: Gesture, time: float) -> bool:
    return gesture.timing is not None and gesture.timing.stroke_start >= time


def _until(performance: Performance, stop: float) -> Performance:
    if stop >= performance.duration:
        return performance

    def begun(spans: list[Span]) -> list[Span]:
        return [replace(span, end=min(span.end, stop)) for span in spans if span.start < stop]

    words = begun(performance.words)

    def is_said(word: int | None) -> bool:
        return word is None or word < len(words)

    said = " ".join(word.word for word in words)
    return replace(
        performance,
        text=said,
        spoken=said,
        duration=stop,
        words=words,
        mouth=begun(performance.mouth),
        head=[move for move in begun(performance.head) if is_said(move.word)],
        face=[move for move in begun(performance.face) if is_said(move.word)],
        gestures=[g for g in performance.gestures if is_said(g.word) and not _starts_after(g, stop)],
    )
