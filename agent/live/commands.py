"""Takes clients' commands from ZeroMQ and MQTT, and sends their replies."""

import time
from collections.abc import Callable

from agent.live.recorded import RecordedSession, Respond
from agent.live.status import StatusReporter
from agent.messages.commands import Command, command_id, decode_command
from agent.messages.control import Attend, Configure, Marker, Teach
from agent.messages.gestures import Cancel, Perform, Request, Reset
from agent.messages.utterances import Utterance
from agent.messages.wire import Error, Output, is_json, pack, to_json
from agent.motion.skeleton import DEFAULT_SUBJECT
from agent.streams.zeromq import Inbox, Socket


class CommandServer:
    """Every command is answered once. `serves` says whether a subject is this process's."""

    def __init__(self, recorded: RecordedSession, status: StatusReporter, serves: Callable[[str], bool]) -> None:
        self._recorded = recorded
        self._status = status
        self._serves = serves

    async def serve(self, router: Socket) -> None:
        """Answers REQ and DEALER clients, each in its own encoding, until cancelled."""

        def answer_peer(envelope: list[bytes], payload: bytes) -> None:
            encode = to_json if is_json(payload) else pack
            self.answer(payload, lambda reply: inbox.reply(envelope, encode(reply)), shared=False)

        inbox = Inbox(router, answer_peer)
        await inbox.run()

    def answer(self, payload: bytes, send: Respond, shared: bool = True) -> None:
        """A `shared` command is one that every agent on an MQTT prefix hears, and only one that it concerns answers."""
        arrived = time.perf_counter()
        answered = False

        def respond(reply: Output) -> None:
            nonlocal answered
            send(reply)
            answered = True
            self._status.rejected += isinstance(reply, Error)

        try:
            command = decode_command(payload)
            if shared and not self._concerns_us(command):
                return
            self._recorded.ask(command, respond)
        except Exception as error:  # a refusal, or a fault outside the session, such as in encoding a reply
            refusal = self._recorded.session.refuse(command_id(payload), error).reply
            if refusal and not answered:
                respond(refusal)
        self._status.request_s.append(time.perf_counter() - arrived)

    def _concerns_us(self, command: Command) -> bool:
        match command:
            case Request() | Utterance() | Teach() | Attend():
                return self._serves(command.subject or DEFAULT_SUBJECT)
            case Perform() | Cancel():
                is_ours = self._recorded.session.floor.holds(command.id, self._recorded.now)
                return is_ours or self._serves(DEFAULT_SUBJECT)
            case Reset() | Marker() | Configure():
                return True
