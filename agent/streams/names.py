"""Gives tracked bodies their subject names. `People` decides what it means when a name passes on."""

import itertools
from collections.abc import Hashable
from dataclasses import dataclass

from agent.errors import MessageError
from agent.motion.subject_names import name_key
from agent.motion.timeouts import NAME_HELD_S

MAX_NAMES = 20_000
_MAX_STEM = 120  # so that a numbered name keeps within the 128 characters of any name


@dataclass(slots=True)
class Holder:
    """One tracked body, and the name that it holds."""

    name: str
    visit: int  # 0 for a name's first holder
    arrived: float
    heard: float
    predecessor: "Holder | None" = None  # who held the wanted name at this one's arrival, if they have not spoken since


class NameRegistry:
    """Two bodies that want one name become NAME and NAME-2. A name passes on once its holder is silent."""

    def __init__(self) -> None:
        self._holders: dict[Hashable, Holder] = {}
        self._keys: dict[str, Hashable] = {}  # by `name_key`
        self._visits = itertools.count(1)

    def holder(self, key: Hashable, wanted: str, now: float) -> Holder:
        """`key` tells bodies apart, across all sources."""
        holder = self._holders.get(key) or self._admit(key, wanted, now)
        if predecessor := holder.predecessor:
            if predecessor.heard > holder.arrived:  # both are there, so they are two people
                holder.predecessor = None
            elif now - predecessor.heard > NAME_HELD_S:  # the tracker has replaced one id with another
                holder = self._promote(key, wanted, now)
        holder.heard = now
        return holder

    def expire(self, before: float) -> None:
        """Forgets those who were last heard before this time."""
        for key in [key for key, holder in self._holders.items() if holder.heard < before]:
            self._release(key)

    def _release(self, key: Hashable) -> None:
        del self._keys[name_key(self._holders.pop(key).name)]

    def _promote(self, key: Hashable, wanted: str, now: float) -> Holder:
        """The numbered name stays registered, silent, so that its next holder is a new visit."""
        former = self._holders.pop(key)
        former.predecessor, former.heard = None, now - 2 * NAME_HELD_S
        self._keys[name_key(former.name)] = stand_in = object()
        self._holders[stand_in] = former
        return self._admit(key, wanted, now)

    def _admit(self, key: Hashable, wanted: str, now: float) -> Holder:
        if len(self._holders) >= MAX_NAMES:
            raise MessageError(f"over the limit of {MAX_NAMES} subject names at once", "limit")
        name, numbers = wanted, itertools.count(2)
        while (present := self._holder_of(name)) and now - present.heard <= NAME_HELD_S:
            name = f"{wanted[:_MAX_STEM]}-{next(numbers)}"
        if present:
            self._release(self._keys[name_key(name)])
        holder = Holder(name, next(self._visits) if present else 0, now, now, self._holder_of(wanted))
        self._holders[key] = holder
        self._keys[name_key(name)] = key
        return holder

    def _holder_of(self, name: str) -> Holder | None:
        key = self._keys.get(name_key(name))
        return None if key is None else self._holders[key]
