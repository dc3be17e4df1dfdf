"""Online Viterbi decoding of parallel left-to-right HMMs (Yang & Narayanan, section 3.2).

State q of pattern m has index q * M + m, so every state's other predecessor lies M places before it, and one frame is
a few flat vector loops. All patterns are entered from the best exit, so a path is a chain of segment starts, and each
state carries only the start of its current segment.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.jit import kernel, vector_kernel
from agent.sensing.features import Floats

MAX_LAG = 60  # frames
MAX_SEGMENT = 200

_NOW, _COMMITTED, _WITNESS, _PATTERNS, _MAX_LAG, _MAX_SEGMENT, _LINKS = range(7)
_UNROLL = 6


@dataclass
class Patterns:
    """M patterns of Q states, each a diagonal Gaussian in D dimensions."""

    means: Floats  # (Q, M, D)
    variances: Floats  # (Q, M, D)
    stay: Floats  # (Q, M) probability of remaining in a state
    prior: Floats  # (M,) probability of entering a pattern

    @cached_property
    def table(self) -> Floats:
        """(4 + 2 D, Q M): log stay, log leave, log prior, log normaliser, then a slope and offset per dimension."""
        states, dimensions = self.stay.size, self.means.shape[2]
        means, variances = (np.float64(1) * x.reshape(states, -1).T for x in (self.means, self.variances))
        table = np.zeros((4 + 2 * _UNROLL * math.ceil(dimensions / _UNROLL), states), np.float32)
        table[0], table[1] = np.log(self.stay).ravel(), np.log1p(-self.stay).ravel()
        table[2, : len(self.prior)] = np.log(self.prior)
        peaks = -0.5 * np.log(variances).sum(0)
        table[3] = peaks - peaks.max() - 1  # a shared constant changes no path, and keeps every score negative
        table[4 : 4 + 2 * dimensions : 2] = (2 * variances) ** -0.5
        table[5 : 5 + 2 * dimensions : 2] = -means * (2 * variances) ** -0.5
        return table


class Span(NamedTuple):
    """Frames `start` up to `end` matched `pattern`, as became certain at frame `decided`."""

    decided: int
    pattern: int
    start: int
    end: int


class Decoder:
    """Commits a segment once every surviving path contains it, or the best path ended it `max_lag` frames ago.

    A forced commit prunes the paths that disagree, as does a segment reaching `max_segment` frames. So no frame waits
    longer than the sum of the two limits, and memory is proportional to that sum. `states` also keeps
    the way through each pattern's states, for training.
    """

    def __init__(
        self, patterns: Patterns, max_lag: int = MAX_LAG, max_segment: int = MAX_SEGMENT, *, states: bool = False
    ) -> None:
        self._table = patterns.table
        self._length, self._count = patterns.stay.shape
        self._ring = 1 << (max_lag + max_segment + 1).bit_length()
        size = patterns.stay.size
        self._scores = np.full((3, size), -np.inf, np.float32)  # two frames, in turn, and the emissions
        self._starts = np.zeros((2, size), np.int32)
        self._moved = np.zeros((self._ring if states else 1, size), np.bool_)
        # Counters; then, for a segment starting at each recent frame, the start and pattern of the one before it.
        self._book = np.zeros(_LINKS + 2 * self._ring, np.int64)
        self._book[_PATTERNS:_LINKS] = self._count, max_lag, max_segment
        self._features = np.zeros((self._ring, len(self._table) // 2 - 2), np.float32)
        self._dimensions = patterns.means.shape[2]
        self._arrays = self._table, self._scores, self._starts, self._moved, self._book, self._features

    def push(self, block: Floats) -> tuple[Span | None, int]:
        """Decode (T, D) frames up to the next commit. Gives that segment, if any, and how many frames it took.

        After a segment, push the rest of the block, even if that is empty: another may be ready.
        """
        taken = _advance(block, *self._arrays)
        if taken < 0:
            return None, len(block)
        end = int(self._book[_COMMITTED])
        return self._span(end, *self._link(end)), taken

    def spans(self, block: Floats) -> Iterator[Span]:
        """Decode a whole block. Each segment is given while its frames and states are still held."""
        span, taken = self.push(block)
        while span:
            yield span
            block = block[taken:]
            span, taken = self.push(block)

    def finish(self) -> list[Span]:
        """Commit the best path so far and start afresh. Its last segment may stop short of the final state."""
        now, committed = self._book[:_WITNESS].tolist()
        spans = []
        if now > committed:
            best = self._best()
            end, start, pattern = now, now - (now - int(self._starts[now & 1, best])) % 2**32, best % self._count
            spans.append(self._span(end, start, pattern))
            while start > committed:
                end, (start, pattern) = start, self._link(start)
                spans.append(self._span(end, start, pattern))
        self._book[_COMMITTED] = now
        return spans[::-1]

    def frames(self, span: Span) -> Floats:
        """The (L, D) features of a segment that was just committed."""
        return self._features.take(np.arange(span.start, span.end), 0, mode="wrap")[:, : self._dimensions]

    def states(self, span: Span) -> NDArray[np.int64]:
        """The (L,) state indices of a segment that was just committed."""
        is_open = span.end == self._book[_NOW]
        last = self._best() if is_open else (self._length - 1) * self._count + span.pattern
        return _trace(self._moved, last, span.start, span.end, self._count)

    def _best(self) -> int:
        return int(self._scores[self._book[_NOW] & 1].argmax())

    def _link(self, frame: int) -> list[int]:
        place = _LINKS + 2 * (frame % self._ring)
        return self._book[place : place + 2].tolist()  # type: ignore[no-any-return]

    def _span(self, end: int, start: int, pattern: int) -> Span:
        return Span(int(self._book[_NOW]) - 1, pattern, start, end)


@vector_kernel
def _emit(x: Floats, table: Floats, out: Floats) -> None:
    for s in range(len(out)):
        out[s] = table[3, s]
    for d in range(0, len(x), _UNROLL):
        x0, x1, x2, x3, x4, x5 = x[d], x[d + 1], x[d + 2], x[d + 3], x[d + 4], x[d + 5]
        t = table[4 + 2 * d :]
        for s in range(len(out)):
            a, b, c = x0 * t[0, s] + t[1, s], x1 * t[2, s] + t[3, s], x2 * t[4, s] + t[5, s]
            e, f, g = x3 * t[6, s] + t[7, s], x4 * t[8, s] + t[9, s], x5 * t[10, s] + t[11, s]
            out[s] -= a * a + b * b + c * c + e * e + f * f + g * g


@kernel
def _boundary(book: NDArray[np.int64], start: int) -> int:
    """The first segment start after the commit point on the path whose latest start is `start`; else that point."""
    mask = (len(book) - _LINKS) // 2 - 1
    frame = book[_NOW] - np.int32(book[_NOW] - start)  # starts are kept modulo 2**32
    while frame > book[_COMMITTED] and book[_LINKS + 2 * (frame & mask)] > book[_COMMITTED]:
        frame = book[_LINKS + 2 * (frame & mask)]
    return int(frame)


@kernel
def _commit(score: Floats, start: NDArray[np.int32], book: NDArray[np.int64], best: int) -> bool:
    """Move the commit point to the best path's next boundary, if all survivors share it or it is overdue."""
    boundary = _boundary(book, start[best])
    if boundary == book[_COMMITTED]:
        return False
    overdue = book[_NOW] - boundary >= book[_MAX_LAG]
    s = book[_WITNESS]  # the path that disagreed last time most likely still does
    for _ in range(len(score)):
        if score[s] > -np.inf and _boundary(book, start[s]) != boundary:
            if not overdue:
                book[_WITNESS] = s
                return False
            score[s] = -np.inf
        s = s + 1 if s + 1 < len(score) else 0
    book[_COMMITTED] = boundary
    return True


@kernel
def _argmax(score: Floats) -> int:
    """Of scores that are all negative. Their bits then sort in reverse, and an integer minimum vectorises."""
    bits = score.view(np.uint32)
    least = np.uint64(2**63)
    for s in range(len(bits)):
        least = min(least, (np.uint64(bits[s]) << np.uint64(24)) | np.uint64(s))
    return int(np.int64(least & np.uint64(2**24 - 1)))


@kernel
def _advance(
    block: Floats,
    table: Floats,
    scores: Floats,
    starts: NDArray[np.int32],
    moved: NDArray[np.bool_],
    book: NDArray[np.int64],
    features: Floats,
) -> int:
    """Frames taken up to a commit, or -1 when the block ran out first."""
    count, mask, emission = book[_PATTERNS], len(features) - 1, scores[2]
    exits = len(emission) - count
    for taken in range(len(block) + 1):
        now = book[_NOW]
        old, old_start = scores[now & 1], starts[now & 1]
        fresh = now == book[_COMMITTED]
        best = 0 if fresh else _argmax(old)
        if not fresh and _commit(old, old_start, book, best):
            return taken
        if taken == len(block):
            break

        x = features[now & mask]
        for d in range(min(len(x), block.shape[1])):
            x[d] = block[taken, d]
        _emit(x, table, emission)
        entry, shift = np.float32(0), np.float32(0)
        if fresh:
            old[:] = -np.inf
        else:
            last = 0
            entry, shift = np.float32(-np.inf), old[best]
            for s in range(exits, len(old)):
                if old[s] + table[1, s] > entry:
                    entry, last = old[s] + table[1, s], s
            book[_LINKS + 2 * (now & mask)] = now - np.int32(now - old_start[last])
            book[_LINKS + 2 * (now & mask) + 1] = last - exits

        new, new_start, row = scores[~now & 1], starts[~now & 1], moved[now & (len(moved) - 1)]
        frame, limit = np.int32(now), np.int32(book[_MAX_SEGMENT])
        for s in range(count):
            new[s], new_start[s] = entry + table[2, s], frame
        tail, tail_start = new[count:], new_start[count:]
        for s in range(exits):
            tail[s], tail_start[s] = old[s] + table[1, s], old_start[s]
        for s in range(len(new)):
            stay, arrive, kept, taken_over = old[s] + table[0, s], new[s], old_start[s], new_start[s]
            stay = stay if np.int32(frame - kept) < limit else np.float32(-np.inf)
            arrive = arrive if np.int32(frame - taken_over) < limit else np.float32(-np.inf)
            row[s] = arrive > stay
            new[s] = (arrive if arrive > stay else stay) - shift + emission[s]
            new_start[s] = taken_over if arrive > stay else kept
        book[_NOW] = now + 1
    return -1


@kernel
def _trace(moved: NDArray[np.bool_], state: int, start: int, end: int, count: int) -> NDArray[np.int64]:
    path = np.empty(end - start, np.int64)
    for t in range(end - 1, start - 1, -1):
        path[t - start] = state
        state -= count * moved[t & (len(moved) - 1), state]
    return path
