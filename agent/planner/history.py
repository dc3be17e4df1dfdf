"""What the planner remembers of a conversation, and the limited tables that it remembers in."""

from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from agent.errors import MessageError
from agent.messages.gestures import Gesture
from agent.planner.gnetic.vocabulary import NO_PREVIOUS

MAX_REFERENTS = 128  # in one conversation; the one that came up longest ago is forgotten

Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass(slots=True)
class Conversation:
    """`last_gesture` tells of the last noun phrase, and the rest of `previous` of the last gesture that was made."""

    previous: dict[str, str] = field(default_factory=NO_PREVIOUS.copy)
    mentions: dict[str, int] = field(default_factory=dict)

    def note(self, gesture: Gesture) -> None:
        """A thing was mentioned, with this gesture or with none."""
        if gesture.gesture and gesture.technique and gesture.handedness and gesture.handshape:
            self.previous = {
                "last_gesture": "true",
                "last_technique": gesture.technique,
                "last_handedness": gesture.handedness,
                "last_handshape": gesture.handshape,
            }
        else:
            self.previous["last_gesture"] = "false"
        if gesture.referent and (referent := gesture.referent.name):
            self.mentions[referent] = self.mentions.pop(referent, 0) + 1
            if len(self.mentions) > MAX_REFERENTS:
                del self.mentions[next(iter(self.mentions))]

    def copy(self) -> "Conversation":
        return Conversation(self.previous.copy(), self.mentions.copy())


class Expiring(Generic[Key, Value]):
    """A table of limited size, whose entries last `lifetime_s` from the time that they were last put in with.

    Entries expire in the order that they were put in, so one may outlast its time behind another.
    """

    def __init__(self, limit: int, lifetime_s: float, what: str, remedy: str) -> None:
        self._limit, self._lifetime_s = limit, lifetime_s
        self._refusal = f"the limit of {limit} {what} is reached: {remedy}"
        self._entries: OrderedDict[Key, tuple[float, Value]] = OrderedDict()  # oldest first

    def get(self, key: Key) -> Value | None:
        return entry[1] if (entry := self._entries.get(key)) else None

    def check_room(self, key: Key) -> None:
        if key not in self._entries and len(self._entries) >= self._limit:
            raise MessageError(self._refusal, "limit")

    def put(self, key: Key, value: Value, now: float) -> None:
        self.check_room(key)
        self._entries[key] = now, value
        self._entries.move_to_end(key)

    def drop(self, key: Key) -> None:
        self._entries.pop(key, None)

    def items(self) -> list[tuple[Key, Value]]:
        return [(key, value) for key, (_, value) in self._entries.items()]

    def expire(self, now: float) -> None:
        while self._entries and now - next(iter(self._entries.values()))[0] > self._lifetime_s:
            self._entries.popitem(last=False)
