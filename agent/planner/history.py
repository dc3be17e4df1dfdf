"""What the planner remembers: conversations, and previews that wait to be performed."""

from collections import OrderedDict
from dataclasses import dataclass, field

from agent.errors import MessageError
from agent.messages.gestures import Gesture
from agent.messages.wire import Id
from agent.planner.gnetic.vocabulary import NO_PREVIOUS

MAX_CONVERSATIONS = 10_000
MAX_REFERENTS = 128  # in one conversation; the one that came up longest ago is forgotten
MAX_PREVIEWS = 1024
CONVERSATION_IDLE_S = 600.0
PREVIEW_S = 60.0


@dataclass(slots=True)
class Conversation:
    """`last_gesture` tells of the last noun phrase, and the rest of `previous` of the last gesture that was made."""

    previous: dict[str, str] = field(default_factory=NO_PREVIOUS.copy)
    mentions: dict[str, int] = field(default_factory=dict)
    used: float = 0.0


class History:
    """Both tables are kept oldest first, so that expiry looks only at their heads."""

    def __init__(self) -> None:
        self.conversations: OrderedDict[str, Conversation] = OrderedDict()
        self.previews: OrderedDict[Id, tuple[float, Gesture]] = OrderedDict()

    def remember(self, gesture: Gesture, now: float) -> None:
        if (name := gesture.conversation) is None:
            return
        if conversation := self.conversations.get(name):
            self.conversations.move_to_end(name)
        elif len(self.conversations) < MAX_CONVERSATIONS:
            conversation = self.conversations[name] = Conversation()
        else:
            raise MessageError(f"the limit of {MAX_CONVERSATIONS} conversations is reached: `reset` some", "limit")
        conversation.used = now
        if gesture.technique and gesture.handedness and gesture.handshape:
            conversation.previous = {
                "last_gesture": "true",
                "last_technique": gesture.technique,
                "last_handedness": gesture.handedness,
                "last_handshape": gesture.handshape,
            }
        else:
            conversation.previous["last_gesture"] = "false"
        if gesture.referent and (referent := gesture.referent.name):
            mentions = conversation.mentions
            mentions[referent] = mentions.pop(referent, 0) + 1
            if len(mentions) > MAX_REFERENTS:
                del mentions[next(iter(mentions))]

    def hold(self, id: Id, gesture: Gesture, now: float) -> None:
        self.drop(id)
        if len(self.previews) >= MAX_PREVIEWS:
            raise MessageError(f"the limit of {MAX_PREVIEWS} previews is reached: `perform` or `cancel` some", "limit")
        self.previews[id] = now, gesture

    def held(self, id: Id) -> Gesture:
        if id not in self.previews:
            raise MessageError(f"no preview has the id {id!r}: one is held for {PREVIEW_S:g} s, for one use", "unknown")
        return self.previews[id][1]

    def drop(self, id: Id) -> None:
        self.previews.pop(id, None)

    def reset(self, conversation: str | None) -> None:
        if conversation is None:
            self.conversations.clear()
        else:
            self.conversations.pop(conversation, None)
        for id, (_, gesture) in list(self.previews.items()):
            if conversation in (None, gesture.conversation):
                self.drop(id)

    def expire(self, now: float) -> None:
        while self.conversations and now - next(iter(self.conversations.values())).used > CONVERSATION_IDLE_S:
            self.conversations.popitem(last=False)
        while self.previews and now - next(iter(self.previews.values()))[0] > PREVIEW_S:
            self.previews.popitem(last=False)
