"""What the planner keeps from one message to the next: conversations, previews, open streams and what is playing."""

from typing import NamedTuple

from agent.errors import MessageError
from agent.messages.gestures import Gesture
from agent.messages.utterances import Performance, Utterance
from agent.messages.wire import Id
from agent.planner.delivery import Delivery
from agent.planner.history import Conversation, Expiring

MAX_CONVERSATIONS, CONVERSATION_IDLE_S = 10_000, 600.0
MAX_PREVIEWS, PREVIEW_S = 1024, 60.0
MAX_STREAMS, STREAM_IDLE_S = 256, 60.0
MAX_PLAYING, PLAYING_S = 256, 660.0  # utterances that can still be cancelled, and for how long at most
MAX_UNFINISHED = 4096  # gestures under one id, which a client may use again and again

_STRANGER = Conversation()


class Planned(NamedTuple):
    reply: Gesture | Performance
    things: list[Gesture]  # which enter the conversation when it is performed


class OpenUtterance(NamedTuple):
    """An utterance that has more to come. What a later piece leaves out, it takes from the opening one."""

    opening: Utterance
    delivery: Delivery


class Memory:
    def __init__(self) -> None:
        self.conversations = Expiring[str, Conversation](
            MAX_CONVERSATIONS, CONVERSATION_IDLE_S, "conversations", "`reset` some"
        )
        self.previews = Expiring[Id, Planned](MAX_PREVIEWS, PREVIEW_S, "previews", "`perform` or `cancel` some")
        self.streams = Expiring[Id, OpenUtterance](
            MAX_STREAMS, STREAM_IDLE_S, "open utterances", "end some with a piece that has no `more`"
        )
        # Under an utterance's id, those of its gestures, each with the time at which it ends.
        self._playing = Expiring[Id, list[tuple[Id, float]]](MAX_PLAYING, PLAYING_S, "utterances", "wait")

    def recall(self, name: str | None) -> Conversation:
        """To read only."""
        return (self.conversations.get(name) if name else None) or _STRANGER

    def begin(self, planned: Planned, now: float) -> None:
        """It is performed now. Its things enter its conversation, and an utterance's gestures can be cancelled."""
        reply = planned.reply
        if reply.conversation:
            conversation = self.conversations.get(reply.conversation) or Conversation()
            self.conversations.put(reply.conversation, conversation, now)
            for gesture in planned.things:
                conversation.note(gesture)
        if isinstance(reply, Performance) and reply.gestures and (id := reply.id) is not None:
            new = [(g.id, now + g.timing.end) for g in reply.gestures if g.id and g.timing]
            if not self._playing.has_room(id):
                self._playing.drop_oldest()
            self._playing.put(id, (self._unfinished(id, now) + new)[-MAX_UNFINISHED:], now)

    def perform(self, id: Id, now: float) -> Gesture | Performance:
        if not (preview := self.previews.get(id)):
            raise MessageError(f"no preview has the id {id!r}: one is held for {PREVIEW_S:g} s, for one use", "unknown")
        if isinstance(preview.reply, Performance) and preview.reply.more:
            raise MessageError(f"the preview {id!r} has `more` to come: send its last piece first")
        self.begin(preview, now)
        self.previews.drop(id)
        return preview.reply

    def holds(self, id: Id) -> bool:
        if self.previews.get(id) or self.streams.get(id) or self._playing.get(id):
            return True
        return any(id == gesture for _, gestures in self._playing.items() for gesture, _ in gestures)

    def cancel(self, id: Id, now: float) -> list[Id]:
        unfinished = self._unfinished(id, now)
        for table in (self.previews, self.streams, self._playing):
            table.drop(id)
        return [gesture for gesture, _ in unfinished]

    def reset(self, conversation: str | None) -> None:
        for name in [conversation] if conversation else [name for name, _ in self.conversations.items()]:
            self.conversations.drop(name)
        for id, preview in self.previews.items():
            if conversation in (None, preview.reply.conversation):
                self.previews.drop(id)
        for id, stream in self.streams.items():
            if conversation in (None, stream.opening.conversation):
                self.streams.drop(id)

    def expire(self, now: float) -> None:
        for table in (self.conversations, self.previews, self.streams, self._playing):
            table.expire(now)

    def _unfinished(self, id: Id, now: float) -> list[tuple[Id, float]]:
        return [(gesture, end) for gesture, end in self._playing.get(id) or () if end > now]
