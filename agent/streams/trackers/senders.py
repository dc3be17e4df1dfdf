"""Tells senders apart, and times their frames, for protocols that do neither."""

import itertools
import math
from dataclasses import dataclass

from agent.streams.trackers.bodies import GONE_S, MAX_BODIES
from agent.streams.trackers.sockets import Address

COARSE_FLOAT32_S = 32768  # from here on a 32-bit time moves in steps of 4 ms or more
SAME_MOMENT_S = 0.005
_STUCK_S = 0.1


@dataclass(slots=True)
class _Sender:
    number: int
    joined: int
    heard: float


class SenderNumbers:
    """Numbers the senders from 0. A program that restarts comes back on another port, and keeps its number.

    So a new port on a known host takes over the number, and gets one of its own only if the old port speaks again.
    """

    def __init__(self) -> None:
        self._senders: dict[Address, _Sender] = {}
        self._holders: dict[int, _Sender] = {}
        self._arrivals = itertools.count()

    def of(self, address: Address, now: float) -> int:
        sender = self._senders.get(address)
        if not sender or now - sender.heard > GONE_S:
            sender = self._join(address, now)
        elif (holder := self._holders[sender.number]) is not sender:
            older, younger = sorted((holder, sender), key=lambda each: each.joined)
            younger.number = self._free_number(now)
            self._holders |= {older.number: older, younger.number: younger}
        sender.heard = now
        return sender.number

    def _join(self, address: Address, now: float) -> _Sender:
        known = self._senders.pop(address, None)
        self._senders = {
            key: each
            for key, each in self._senders.items()
            if self._holders[each.number] is each or now - each.heard <= GONE_S
        }
        if len(self._senders) >= MAX_BODIES:
            del self._senders[min(self._senders, key=lambda key: self._senders[key].heard)]
        if known and self._holders[known.number] is known:
            number = known.number
        else:
            on_host = [each for key, each in self._senders.items() if key[0] == address[0]]
            holders = [each for each in on_host if self._holders[each.number] is each]
            number = min(holders, key=lambda each: each.heard).number if holders else self._free_number(now)
        sender = self._senders[address] = self._holders[number] = _Sender(number, next(self._arrivals), now)
        return sender

    def _free_number(self, now: float) -> int:
        taken = {number for number, holder in self._holders.items() if now - holder.heard <= GONE_S}
        return next((number for number in range(MAX_BODIES) if number not in taken), MAX_BODIES - 1)


class Clock:
    """Follows a sender's time. Where its stamps are missing, sparse or stuck, arrival time carries on from the last."""

    def __init__(self) -> None:
        self._stamp = self._since = 0.0
        self._stamped = -math.inf

    def set(self, stamp: float, now: float) -> None:
        if stamp == self._stamp and self._stamped > -math.inf:
            if now - self._since < _STUCK_S:  # a frame sent twice keeps its time
                self._stamped = now
        elif math.isfinite(stamp):
            self._stamp, self._since, self._stamped = stamp, now, now

    def read(self, now: float) -> float:
        return self._stamp if now - self._stamped <= SAME_MOMENT_S else self._stamp + now - self._since

    def time(self, stamp: float, now: float) -> float:
        self.set(stamp, now)
        return self.read(now)


class CounterClock:
    """Turns a frame counter, whose rate is not sent, into time. Arrival gives the rate, without its jitter."""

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
