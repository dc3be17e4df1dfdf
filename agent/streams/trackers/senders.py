"""Telling senders apart, and the time of their frames, for protocols that help with neither."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from agent.streams.trackers.bodies import GONE_S, MAX_BODIES
from agent.streams.trackers.sockets import Address

COARSE_FLOAT32_S = 32768  # from here on a 32-bit time moves in steps of 4 ms or more
SAME_MOMENT_S = 0.005
_STUCK_S = 0.1

Key = TypeVar("Key")
State = TypeVar("State")


@dataclass(slots=True)
class _Sender:
    seat: int
    joined: int
    heard: float


class Seats:
    """Numbers the senders from 0. A program that restarts comes back on another port, and keeps its number.

    So a new port on a known host takes over the seat, and moves to one of its own only if the old port speaks again.
    """

    def __init__(self) -> None:
        self._senders: dict[Address, _Sender] = {}
        self._holders: dict[int, _Sender] = {}
        self._arrivals = itertools.count()

    def of(self, address: Address, now: float) -> int:
        sender = self._senders.get(address)
        if not sender or now - sender.heard > GONE_S:
            sender = self._join(address, now)
        elif (holder := self._holders[sender.seat]) is not sender:
            older, younger = sorted((holder, sender), key=lambda each: each.joined)
            younger.seat = self._free_seat(now)
            self._holders |= {older.seat: older, younger.seat: younger}
        sender.heard = now
        return sender.seat

    def _join(self, address: Address, now: float) -> _Sender:
        known = self._senders.pop(address, None)
        self._senders = {
            key: each
            for key, each in self._senders.items()
            if self._holders[each.seat] is each or now - each.heard <= GONE_S
        }
        if len(self._senders) >= MAX_BODIES:
            del self._senders[min(self._senders, key=lambda key: self._senders[key].heard)]
        if known and self._holders[known.seat] is known:
            seat = known.seat
        else:
            seated = [each for key, each in self._senders.items() if key[0] == address[0]]
            seated = [each for each in seated if self._holders[each.seat] is each]
            seat = min(seated, key=lambda each: each.heard).seat if seated else self._free_seat(now)
        sender = self._senders[address] = self._holders[seat] = _Sender(seat, next(self._arrivals), now)
        return sender

    def _free_seat(self, now: float) -> int:
        free = (
            seat for seat in range(MAX_BODIES) if seat not in self._holders or now - self._holders[seat].heard > GONE_S
        )
        return next(free, MAX_BODIES - 1)


class Recent(Generic[Key, State]):
    """State per key, made on first use. Past MAX_BODIES keys, the one used longest ago is forgotten."""

    def __init__(self, make: Callable[[], State]) -> None:
        self._make = make
        self._states: dict[Key, State] = {}

    def __getitem__(self, key: Key) -> State:
        state = self._states.pop(key) if key in self._states else self._make()
        self._states[key] = state  # now the newest
        if len(self._states) > MAX_BODIES:
            del self._states[next(iter(self._states))]
        return state


class Clock:
    """A sender's own time. Where its stamps are missing, sparse or stuck, arrival time carries on from the last."""

    def __init__(self) -> None:
        self._stamp = self._since = 0.0
        self._said = -math.inf

    def set(self, stamp: float, now: float) -> None:
        if stamp == self._stamp and self._said > -math.inf:
            if now - self._since < _STUCK_S:  # a frame sent twice keeps its time
                self._said = now
        elif math.isfinite(stamp):
            self._stamp, self._since, self._said = stamp, now, now

    def read(self, now: float) -> float:
        return self._stamp if now - self._said <= SAME_MOMENT_S else self._stamp + now - self._since

    def time(self, stamp: float, now: float) -> float:
        self.set(stamp, now)
        return self.read(now)


class Pace:
    """Time from a frame counter whose rate is not sent. Arrival gives the rate, without its jitter."""

    def __init__(self, fps: float | None) -> None:
        self._fixed, self._period = bool(fps), 1 / (fps or 60)
        self._index = self._first_index = 0
        self._t = self._start = self._heard = -math.inf

    def read(self, index: int | None, now: float) -> float:
        """`index` is None where frames are not counted."""
        step = 1 if index is None else index - self._index
        silence, self._heard = now - self._heard, now
        if silence > 0.5 or not -10 <= step <= 1000:  # a pause, or a restart
            self._t = now if math.isinf(silence) else self._t + max(silence, self._period)
            self._index = self._first_index = index or 0
            self._start = now
        elif step <= 0:  # sent twice, or overtaken
            return self._t + step * self._period
        else:
            self._index += step
            if not self._fixed and now - self._start > 0.1:
                self._period = (now - self._start) / (self._index - self._first_index)
            self._t += step * self._period
        return self._t
