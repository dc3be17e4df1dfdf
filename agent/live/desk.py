"""Where commands arrive, from ZeroMQ, MQTT and the agent's own host, and are answered."""

import time
from collections.abc import Callable

from agent.errors import MessageError
from agent.live.health import Health
from agent.live.outlet import Outlet
from agent.live.turns import Finish
from agent.messages.commands import Command, command_id, decode_command
from agent.messages.control import Attend, Configure, Marker, Teach
from agent.messages.gestures import Cancel, Cancelled, Gesture, Perform, Request, Reset
from agent.messages.utterances import Performance, Utterance
from agent.messages.wire import Error, Id, Output, is_json, pack, to_json
from agent.motion.skeleton import DEFAULT_SUBJECT
from agent.session import Outcome, Session
from agent.streams.zeromq import Inbox, Socket

NEXT_PIECE_S = 5.0  # how long a streamed utterance holds the floor while it waits for more

Respond = Callable[[Output], None]


class Desk:
    """Every command is answered once: at once, or when its text has been planned or synthesised."""

    def __init__(
        self,
        session: Session,
        obey: Callable[[Command, Finish], None],
        outlet: Outlet,
        health: Health,
        serves: Callable[[str], bool],
    ) -> None:
        self.on_request: Callable[[], None] = lambda: None  # called before a client makes the agent gesture
        self.unanswered = 0  # clients' commands that wait for the voice or the planner
        self._performing: Id | None = None
        self._ends = self._piece_due = 0.0
        self._session, self._obey, self._outlet, self._health, self._serves = session, obey, outlet, health, serves

    @property
    def busy_until(self) -> float:
        """When the latest utterance or gesture will be over, on `time.monotonic`."""
        return max(self._ends, self._piece_due)

    async def serve(self, router: Socket) -> None:
        """Answer REQ and DEALER clients, each in its own encoding, until cancelled."""

        def answer(envelope: list[bytes], payload: bytes) -> None:
            encode = to_json if is_json(payload) else pack
            self._answer(payload, lambda reply: inbox.reply(envelope, encode(reply)), shared=False)

        inbox = Inbox(router, answer)
        await inbox.run()

    def answer_shared(self, payload: bytes, respond: Respond) -> None:
        """Every agent on an MQTT prefix hears every command, and only one that it concerns answers."""
        self._answer(payload, respond, shared=True)

    def obey(self, command: Command, respond: Respond = lambda _: None) -> None:
        self._obey(command, lambda outcome: self._finish(outcome, respond))

    def _answer(self, payload: bytes, respond: Respond, shared: bool) -> None:
        def answered(reply: Output) -> None:
            self.unanswered -= 1
            respond(reply)

        arrived = time.perf_counter()
        try:
            command = decode_command(payload)
        except MessageError as error:
            self._finish(self._session.refuse(command_id(payload), error), respond)
        else:
            if shared and not self._concerns_us(command):
                return
            if isinstance(command, Request | Utterance | Perform):
                self.on_request()
            self.unanswered += 1
            self.obey(command, answered)
        self._health.request_s.append(time.perf_counter() - arrived)

    def _finish(self, outcome: Outcome, respond: Respond) -> None:
        assert outcome.reply
        respond(outcome.reply)
        self._outlet.publish(outcome.published)
        self._health.rejected += isinstance(outcome.reply, Error)
        if outcome.published:
            self._follow(outcome.reply)

    def _follow(self, reply: Output) -> None:
        now = time.monotonic()
        if isinstance(reply, Performance):
            earlier_end = self._ends if reply.id == self._performing else 0.0  # a piece may hold no words
            self._performing, self._ends = reply.id, max(earlier_end, now + reply.duration)
            self._piece_due = now + NEXT_PIECE_S if reply.more else 0.0
        elif isinstance(reply, Gesture) and reply.timing and now + reply.timing.end > self._ends:
            self._performing, self._ends = reply.id, now + reply.timing.end
        elif isinstance(reply, Cancelled) and reply.id == self._performing:
            self._ends, self._piece_due = min(self._ends, now), 0.0

    def _concerns_us(self, command: Command) -> bool:
        match command:
            case Request() | Utterance() | Teach() | Attend():
                return self._serves(command.subject or DEFAULT_SUBJECT)
            case Perform() | Cancel():
                return self._session.planner.holds(command.id) or self._serves(DEFAULT_SUBJECT)
            case Reset() | Marker() | Configure():
                return True
