"""With `--voice`: utterances go through the synthesiser first, and reach the session with the times of their words."""

import asyncio
import contextlib
import time
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from agent.config import Settings
from agent.errors import MessageError, UserError
from agent.language.intents import Clause
from agent.language.reader import Reader
from agent.live.notices import Notices
from agent.live.outlet import Outlet
from agent.live.turns import Finish, Turns
from agent.messages.commands import Command, decode_command
from agent.messages.gestures import Cancel, Perform
from agent.messages.utterances import Performance, Speech, Utterance, Viseme, Word
from agent.messages.wire import Error, Id, Numbering, pack
from agent.planner.memory import MAX_STREAMS
from agent.session import Outcome, Session
from agent.voice.loudspeaker import Loudspeaker
from agent.voice.synthesis import SAMPLE_BYTES, Spoken
from agent.voice.synthesiser import Synthesiser

LEAD_S = 0.2  # of silence before the first word, in which a hand rises
LEAST_LEAD_S = 0.05  # before a later piece of a stream, for its sound to reach the player
PIECE_S = 5  # of sound in one `speech` message
MAX_WAITING = 2000  # utterances, or pieces of them
MAX_PREVIEWS = 16  # whose sound is kept for `perform`

Kept = TypeVar("Kept")


@dataclass
class _Job:
    utterance: Utterance
    finish: Finish
    cancelled: bool = False


@dataclass
class _Stream:
    reader: Reader
    preview: Spoken | None  # the sound so far, if it waits for `perform`


class Speaking:
    """The agent has one mouth: an utterance with a new id interrupts the one that is being spoken."""

    def __init__(self, settings: Settings, session: Session, turns: Turns, outlet: Outlet, notices: Notices) -> None:
        self._session, self._turns, self._outlet, self._notices = session, turns, outlet, notices
        self._synthesiser = Synthesiser(settings.voice_model)
        self._jobs: list[_Job] = []  # the first is being synthesised
        self._has_jobs = asyncio.Event()
        self._streams: dict[Id | None, _Stream] = {}
        self._previews: dict[Id | None, Spoken] = {}
        self._speaking: Id | None = None
        self._silent_from = 0.0
        self._numbering = Numbering()
        self._loudspeaker = None
        if settings.dashboard is None:  # or else the page plays it
            try:
                self._loudspeaker = Loudspeaker(self._synthesiser.rate_hz)
            except UserError as error:
                notices.add(str(error))

    def obey(self, command: Command, finish: Finish) -> None:
        if isinstance(command, Utterance) and command.words is None and not (command.preview and command.id is None):
            if len(self._jobs) >= MAX_WAITING:
                error = MessageError(f"over the limit of {MAX_WAITING} utterances waiting for the voice", "limit")
                return finish(self._session.refuse(command.id, error))
            self._jobs.append(_Job(command, finish))
            return self._has_jobs.set()
        if isinstance(command, Cancel):
            self._drop(command.id)
        spoken = self._previews.pop(command.id, None) if isinstance(command, Perform) else None

        def sound_and_finish(outcome: Outcome) -> None:
            if spoken:
                self._sound(outcome, spoken, LEAD_S)
            finish(outcome)

        self._turns.obey(command, sound_and_finish)

    async def run(self) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(self._synthesiser.close)
            if self._loudspeaker:
                stack.callback(self._loudspeaker.close)
            while await self._has_jobs.wait():
                while self._jobs:
                    job = self._jobs[0]
                    try:
                        job.finish(await self._speak(job))
                    except MessageError as error:
                        self._streams.pop(job.utterance.id, None)
                        job.finish(self._session.refuse(job.utterance.id, error))
                    del self._jobs[0]
                    await asyncio.sleep(0)
                self._has_jobs.clear()

    async def _speak(self, job: _Job) -> Outcome:
        utterance = job.utterance
        stream = self._stream_of(utterance)
        clauses = [] if job.cancelled else stream.reader.feed(utterance.text, bool(utterance.more))
        spoken = await self._synthesise(clauses)
        if job.cancelled:
            raise MessageError("it was cancelled before it was spoken", "cancelled")
        start = LEAD_S
        if stream.preview:
            start += stream.preview.seconds
        elif utterance.id is not None and utterance.id == self._speaking:
            start = max(self._silent_from - time.perf_counter(), LEAST_LEAD_S)
        timed = msgspec.structs.replace(utterance, text="".join(clause.source for clause in clauses))
        if spoken:
            timed.words = [Word(word.word, start + word.start, start + word.end) for word in spoken.words]
            timed.mouth = [Viseme(lips.shape, start + lips.start, start + lips.end) for lips in spoken.mouth]
        planned: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._turns.obey(decode_command(pack(timed)), planned.set_result)  # within the limits, so that it replays
        outcome = await planned
        if stream.preview and not isinstance(outcome.reply, Error):
            stream.preview.samples += spoken.samples if spoken else b""
            _keep(self._previews, utterance.id, stream.preview, MAX_PREVIEWS)
        elif spoken and not job.cancelled:
            self._sound(outcome, spoken, start)
        return outcome

    def _stream_of(self, utterance: Utterance) -> _Stream:
        stream = self._streams.pop(utterance.id, None) or _Stream(
            self._session.planner.language.reader(),
            Spoken(self._synthesiser.rate_hz) if utterance.preview else None,
        )
        if utterance.more:
            _keep(self._streams, utterance.id, stream, MAX_STREAMS)
        return stream

    async def _synthesise(self, clauses: list[Clause]) -> Spoken | None:
        """None if there is nothing to say or the voice failed. The words' times are then estimated."""
        sentences: list[list[str]] = []
        for clause in clauses:
            if clause.opens_sentence or not sentences:
                sentences.append([])
            sentences[-1] += [token.text for token in clause.tokens]
        try:
            return await self._synthesiser.speak(sentences) if any(sentences) else None
        except UserError as error:
            self._notices.add(str(error))
            return None

    def _sound(self, outcome: Outcome, spoken: Spoken, start: float) -> None:
        if not isinstance(performance := outcome.reply, Performance):
            return
        now = time.perf_counter()
        if self._speaking not in (None, performance.id) and now < self._silent_from:
            self.obey(Cancel(id=self._speaking), lambda cancelled: self._outlet.publish(cancelled.published))
        self._speaking, self._silent_from = performance.id, now + start + spoken.seconds
        size = PIECE_S * spoken.rate_hz * SAMPLE_BYTES
        for number, first in enumerate(range(0, len(spoken.samples), size)):
            samples = spoken.samples[first : first + size]
            speech = Speech(id=performance.id, start=start + number * PIECE_S, rate_hz=spoken.rate_hz, samples=samples)
            self._numbering.stamp([speech])
            self._outlet.publish([speech])
            if self._loudspeaker:
                self._loudspeaker.play(speech)

    def _drop(self, id: Id) -> None:
        self._streams.pop(id, None)
        self._previews.pop(id, None)
        for job in self._jobs:
            job.cancelled |= job.utterance.id == id
        if id == self._speaking:
            self._speaking = None
            if self._loudspeaker:
                self._loudspeaker.stop()


def _keep(table: dict[Id | None, Kept], id: Id | None, value: Kept, most: int) -> None:
    """In a full table, what has lain there longest was abandoned."""
    table[id] = value
    if len(table) > most:
        del table[next(iter(table))]
