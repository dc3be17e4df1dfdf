"""Requests and utterances in, gestures and performances out, for a caller that has no use for events."""

from collections.abc import Mapping
from functools import cached_property
from types import NoneType
from typing import Any, TypeVar, overload

from agent.errors import UserError
from agent.messages.commands import to_command
from agent.messages.gestures import Cancelled, Discourse, Gesture, Perform, Referent, Request
from agent.messages.sensing import Emotion
from agent.messages.utterances import Performance, Utterance
from agent.messages.wire import Id
from agent.planner.base import BasePlanner
from agent.planner.floor import Floor
from agent.planner.stance import User

Reply = TypeVar("Reply")
Addressee = User | Emotion | None


class Planner(BasePlanner):
    """The same calls in the same order give the same results. `now` is seconds on the caller's clock.

    Utterances take turns as they do in a running agent. `user` is the latest `Emotion` of the person spoken to.
    """

    @overload
    def plan(self, request: Request, user: Addressee = None, now: float = 0.0) -> Gesture: ...
    @overload
    def plan(self, request: Utterance, user: Addressee = None, now: float = 0.0) -> Performance: ...
    @overload
    def plan(
        self, request: Mapping[str, Any] | str, user: Addressee = None, now: float = 0.0
    ) -> Gesture | Performance: ...
    def plan(
        self, request: Request | Utterance | Mapping[str, Any] | str, user: Addressee = None, now: float = 0.0
    ) -> Gesture | Performance:
        is_typed = isinstance(request, Request) and _has_typed_parts(request)
        command = request if is_typed else to_command(request)
        if isinstance(command, Request):
            return self._reply(self._floor.request(command, self._as_user(user), now))
        if isinstance(command, Utterance):
            return self._reply(self._floor.say(command, self._as_user(user), now))
        raise UserError(f"a planner takes a `request` or an `utterance`, not {type(command).__name__}")

    def say(
        self, utterance: Utterance | Mapping[str, Any] | str, user: Addressee = None, now: float = 0.0, **fields: Any
    ) -> Performance:
        """The performance of a text, or of the clauses that this piece of a streamed text makes whole.

        `fields` are those of an `utterance` message: `id`, `more`, `speaker`, `words`, ...
        """
        command = to_command(utterance, **{"type": "utterance", **fields})
        if not isinstance(command, Utterance):
            raise UserError("`say` takes an utterance: leave out `type`")
        return self._reply(self._floor.say(command, self._as_user(user), now))

    def finish(self, now: float = 0.0) -> list[Performance]:
        """End every open stream, as when its input has ended."""
        return [self.plan(Utterance(id=id, text=""), now=now) for id in self._floor.streams]

    def perform(self, id: Id, now: float = 0.0, offset_s: float | None = 0.0) -> Gesture | Performance:
        """A previewed gesture or performance, which now enters its conversation's history."""
        return self._reply(self._floor.perform(Perform(id=id, offset_s=offset_s), now))

    def is_open(self, id: Id) -> bool:
        """Whether `id` names an utterance that has more to come."""
        return id in self._floor.streams

    def cancel(self, id: Id, now: float = 0.0) -> list[Id]:
        """Drop a preview and end a stream. For an utterance, gives the ids of its gestures that have not ended."""
        self._floor.advance(now)
        self._floor.take_events()
        reply = self._floor.cancel(id, now)
        published, _ = self._floor.take_events()
        return [message.id for message in published if isinstance(message, Cancelled) and message is not reply]

    def reset(self, conversation: str | None = None) -> None:
        """Forget a conversation, its previews and its open streams, or with None, all of them."""
        self._floor.reset(conversation, None, 0.0)
        self._floor.take_events()

    @cached_property
    def _floor(self) -> Floor:
        return Floor(self)

    def _reply(self, reply: Reply | None) -> Reply:
        self._floor.take_events()
        assert reply is not None  # only a voice delays one
        return reply

    def _as_user(self, user: Addressee) -> User | None:
        """The stance is the best one for the emotion's activation and valence, or neutral if it has no label."""
        if user is None or isinstance(user, User):
            return user
        if not isinstance(user, Emotion):
            raise UserError(f"`user` is a {type(user).__name__}: give the person's latest `Emotion`")
        if not user.label:
            return User(user.subject, user.probabilities)
        choose = self.stances.chooser({user.label: (user.activation, user.valence)})
        return User(user.subject, user.probabilities, choose({user.label: 1.0}))


def _has_typed_parts(request: Request) -> bool:
    """Such a request is planned as it is, since checking it again would slow a long file of them."""
    return isinstance(request.referent, Referent) and isinstance(request.discourse, (Discourse, NoneType))
