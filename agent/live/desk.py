"""Where commands arrive, from ZeroMQ, MQTT and the agent's own host, and are answered."""

import time
from collections.abc import Callable

from agent.errors import MessageError
from agent.live.health import Health
from agent.live.outlet import Outlet
from agent.live.turns import Finish
from agent.messages.commands import Command, command_id, decode_command
from agent.messages.control import Configure, Marker, Teach
from agent.messages.gestures import Cancel, Cancelled, Perform, Request, Reset
from agent.messages.utterances import Performance, Utterance
from agent.messages.wire import Error, Id, Output, is_json, pack, to_json
from agent.motion.skeleton import DEFAULT_SUBJECT
from agent.session import Outcome, Session
from agent.streams.zeromq import Socket, read_forever, send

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
        self.speaks_until = 0.0  # on `time.monotonic`
        self._speaking: Id | None = None
        self._session, self._obey, self._outlet, self._health, self._serves = session, obey, outlet, health, serves

    async def serve(self, router: Socket) -> None:
        """Answer REQ and DEALER clients, each in its own encoding, until cancelled."""

        def answer(envelope: list[bytes], payload: bytes) -> None:
            encode = to_json if is_json(payload) else pack
            self._answer(payload, lambda reply: send(router, envelope, encode(reply)), shared=False)

        await read_forever(router, answer)

    def answer_shared(self, payload: bytes, respond: Respond) -> None:
        """Every agent on an MQTT prefix hears every command, and only one that it concerns answers."""
        self._answer(payload, respond, shared=True)

    def obey(self, command: Command, respond: Respond = lambda _: None) -> None:
        self._obey(command, lambda outcome: self._finish(outcome, respond))

    def _answer(self, payload: bytes, respond: Respond, shared: bool) -> None:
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
            self.obey(command, respond)
        self._health.request_s.append(time.perf_counter() - arrived)

    def _finish(self, outcome: Outcome, respond: Respond) -> None:
        assert outcome.reply
        if isinstance(outcome.reply, Performance) and outcome.published:
            self._speaking, self.speaks_until = outcome.reply.id, time.monotonic() + outcome.reply.duration
        elif isinstance(outcome.reply, Cancelled) and outcome.reply.id == self._speaking:
            self.speaks_until = time.monotonic()
        respond(outcome.reply)
        self._outlet.publish(outcome.published)
        self._health.rejected += isinstance(outcome.reply, Error)

    def _concerns_us(self, command: Command) -> bool:
        match command:
            case Request() | Utterance() | Teach():
                return self._serves(command.subject or DEFAULT_SUBJECT)
            case Perform() | Cancel():
                return self._session.planner.holds(command.id) or self._serves(DEFAULT_SUBJECT)
            case Reset() | Marker() | Configure():
                return True
