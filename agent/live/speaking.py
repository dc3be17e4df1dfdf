"""With `--voice`: utterances go through the synthesiser first, and reach the session with the times of their words."""

import asyncio
import contextlib
import itertools
import time
from dataclasses import dataclass

import msgspec

from agent.errors import MessageError, UserError
from agent.language.intents import Clause
from agent.live.notices import Notices
from agent.live.outlet import Outlet
from agent.live.turns import Finish, Turns
from agent.messages.commands import Command, decode_command
from agent.messages.gestures import Cancel, Perform, Reset
from agent.messages.utterances import Performance, Speech, Utterance
from agent.messages.wire import Id, Numbering, pack
from agent.session import Outcome, Session
from agent.voice.loudspeaker import Loudspeaker
from agent.voice.spelling import phrases
from agent.voice.synthesis import SAMPLE_BYTES, Spoken
from agent.voice.synthesiser import Synthesiser

LEAD_S = 0.2  # of silence before the first word, in which a hand rises
LEAST_LEAD_S = 0.05  # before a later piece of a stream, for its sound to reach the player
PIECE_S = 5  # of sound in one `speech` message
MAX_WAITING = 2000  # utterances, or pieces of them
MAX_PREVIEWS = 16  # whose sound is kept for `perform`


@dataclass
class _Job:
    command: Command
    finish: Finish
    cancelled: bool = False


@dataclass
class _Stream:
    preview: Spoken | None  # the sound so far, if it waits for `perform`
    unsaid: str = ""  # the start of a clause that is not yet whole


class Speaking:
    """The agent has one mouth: an utterance with a new id interrupts the one that is being spoken.

    It `plays` the sound on this computer, besides publishing it.
    """

    def __init__(
        self, synthesiser: Synthesiser, plays: bool, session: Session, turns: Turns, outlet: Outlet, notices: Notices
    ) -> None:
        self._session, self._turns, self._outlet, self._notices = session, turns, outlet, notices
        self._synthesiser = synthesiser
        self._jobs: list[_Job] = []  # the first is being synthesised
        self._has_jobs = asyncio.Event()
        self._streams: dict[Id | None, _Stream] = {}
        self._previews: dict[Id | None, Spoken] = {}
        self._speaking: Id | None = None
        self._silent_from = 0.0
        self._numbering = Numbering()
        self._loudspeaker = None
        self._rate_hz = synthesiser.rate_hz
        if plays:
            try:
                self._loudspeaker = Loudspeaker(self._rate_hz)
            except UserError as error:
                notices.add(str(error))

    def obey(self, command: Command, finish: Finish) -> None:
        if not (_is_to_be_spoken(command) or self._must_wait(command)):
            self._pass_on(command, finish)
        elif len(self._jobs) < MAX_WAITING:
            self._jobs.append(_Job(command, finish))
            self._has_jobs.set()
        else:
            error = MessageError(f"over the limit of {MAX_WAITING} utterances waiting for the voice", "limit")
            finish(self._session.refuse(command.id, error))

    async def run(self) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(self._synthesiser.close)
            if self._loudspeaker:
                stack.callback(self._loudspeaker.close)
            while await self._has_jobs.wait():
                while self._jobs:
                    await self._do(self._jobs[0])
                    del self._jobs[0]
                    await asyncio.sleep(0)
                self._has_jobs.clear()

    def _must_wait(self, command: Command) -> bool:
        """Whether it would have another effect if it overtook an utterance that is still to be spoken."""
        waiting = (job.command for job in self._jobs if isinstance(job.command, Utterance))
        if isinstance(command, Perform):
            return any(utterance.id == command.id for utterance in waiting)
        if isinstance(command, Reset) and (command.conversation or not command.subject):
            return any(utterance.conversation for utterance in waiting)
        return False

    def _pass_on(self, command: Command, finish: Finish) -> None:
        """A command that needs no synthesis."""

        def sound_and_finish(outcome: Outcome) -> None:
            if isinstance(outcome.reply, Performance):
                spoken = self._previews.pop(command.id, None)  # stale, if an utterance with its own times took the id
                if spoken and isinstance(command, Perform):
                    self._sound(outcome.reply, spoken, LEAD_S)
            finish(outcome)

        if isinstance(command, Cancel):
            self._drop(command.id)
        self._turns.obey(command, sound_and_finish)

    async def _do(self, job: _Job) -> None:
        if not isinstance(job.command, Utterance):
            return self._pass_on(job.command, job.finish)
        try:
            outcome = await self._speak(job.command, job)
        except MessageError as error:
            outcome = self._session.refuse(job.command.id, error)
        job.finish(outcome)

    async def _speak(self, utterance: Utterance, job: _Job) -> Outcome:
        """As in the planner, a piece that is refused changes nothing."""
        stream = self._stream_of(utterance)
        text = stream.unsaid + utterance.text
        clauses = self._session.planner.reader().feed(text, bool(utterance.more))
        spoken = await self._synthesise(clauses, job)
        if job.cancelled:
            raise MessageError("it was cancelled before it was spoken", "cancelled")
        start = self._start_of(utterance.id, stream)
        timed = msgspec.structs.replace(utterance, text="".join(clause.source for clause in clauses))
        if spoken.words:
            timed.words, timed.mouth = spoken.times_from(start)
        planned: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._turns.obey(decode_command(pack(timed)), planned.set_result)  # within the limits, so that it replays
        outcome = await asyncio.shield(planned)
        if not isinstance(performance := outcome.reply, Performance) or job.cancelled:
            return outcome
        if performance.more:
            self._streams[performance.id], stream.unsaid = stream, text[len(timed.text) :]
        if stream.preview:
            stream.preview.extend(spoken)
            self._previews[performance.id] = stream.preview
            if len(self._previews) > MAX_PREVIEWS:
                del self._previews[next(iter(self._previews))]
        elif spoken.samples:
            self._sound(performance, spoken, start)
        return outcome

    def _stream_of(self, utterance: Utterance) -> _Stream:
        """The planner knows which streams are open: a last piece, `cancel`, `reset` and idleness all end one."""
        is_open = self._session.planner.is_open
        self._streams = {id: stream for id, stream in self._streams.items() if id is not None and is_open(id)}
        opening = _Stream(Spoken(self._rate_hz) if utterance.preview else None)
        return self._streams.get(utterance.id, opening)

    def _start_of(self, id: Id | None, stream: _Stream) -> float:
        """The seconds from the performance to its first sample."""
        if stream.preview:
            return LEAD_S + stream.preview.seconds
        if id is not None and id == self._speaking:
            return max(self._silent_from - time.perf_counter(), LEAST_LEAD_S if id in self._streams else LEAD_S)
        return LEAD_S

    async def _synthesise(self, clauses: list[Clause], job: _Job) -> Spoken:
        """It has no words if the voice failed. Their times are then estimated."""
        sentences: list[list[str]] = []
        for clause in clauses:
            if clause.opens_sentence or not sentences:
                sentences.append([])
            sentences[-1] += [token.text for token in clause.tokens]
        spoken = Spoken(self._rate_hz)
        try:
            for phrase in itertools.chain.from_iterable(map(phrases, sentences)):
                if job.cancelled:
                    break
                spoken.extend(await self._synthesiser.speak(phrase))
        except UserError as error:
            self._notices.add(str(error))
            return Spoken(spoken.rate_hz)
        return spoken

    def _sound(self, performance: Performance, spoken: Spoken, start: float) -> None:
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
        self._previews.pop(id, None)
        for job in self._jobs:
            job.cancelled |= job.command.id == id
        if id == self._speaking:
            self._speaking = None
            if self._loudspeaker:
                self._loudspeaker.stop()


def _is_to_be_spoken(command: Command) -> bool:
    """Not an utterance that brings its own word times, nor a preview that could never be performed."""
    return isinstance(command, Utterance) and not command.words and not (command.preview and command.id is None)
