"""Online Viterbi decoding of parallel left-to-right HMMs (Yang & Narayanan, section 3.2).

State q of pattern m has index q * M + m, so every state's other predecessor lies M places before it, and one frame is
a few flat loops. All patterns are entered from the best exit, so a path is a chain of segment starts, and each state
carries only the start of its current segment.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.jit import kernel
from agent.motion.kinematics import formula
from agent.sensing.arrays import Floats, Indices, Records

MAX_LAG = 60  # frames
MAX_SEGMENT = 200

_STAY, _LEAVE, _ENTER, _PEAK, _GAUSSIANS = range(5)  # rows of `Patterns.table`
_COUNTERS = np.dtype(
    [
        ("now", np.int64),  # frames taken so far
        ("committed", np.int64),  # the end of the last segment that was given out
        ("dissenter", np.int64),  # a state whose path disagreed with the best when that was last checked
        ("patterns", np.int64),
        ("max_lag", np.int64),
        ("max_segment", np.int64),
    ]
)
_LINK = np.dtype([("start", np.int64), ("pattern", np.int64)])  # of the best segment that ends at some frame


@dataclass
class Patterns:
    """M patterns of Q states, each a diagonal Gaussian in D dimensions."""

    means: Floats  # (Q, M, D)
    variances: Floats  # (Q, M, D)
    stay: Floats  # (Q, M) probability of remaining in a state
    prior: Floats  # (M,) probability of entering a pattern

    @cached_property
    def table(self) -> Floats:
        """(4 + 2 D, Q M): four rows of log probabilities, then each dimension's slope and offset."""
        states = self.stay.size
        means, variances = (x.reshape(states, -1).T.astype(np.float64) for x in (self.means, self.variances))
        table = np.zeros((_GAUSSIANS + 2 * len(means), states), np.float32)
        table[_STAY], table[_LEAVE] = np.log(self.stay).ravel(), np.log1p(-self.stay).ravel()
        table[_ENTER, : len(self.prior)] = np.log(self.prior)
        table[_PEAK] = -0.5 * np.log(variances).sum(0)
        table[_GAUSSIANS::2] = (2 * variances) ** -0.5
        table[_GAUSSIANS + 1 :: 2] = -means * (2 * variances) ** -0.5
        return table


class Span(NamedTuple):
    """Frames `start` up to `end` matched `pattern`, as became certain at frame `decided`."""

    decided: int
    pattern: int
    start: int
    end: int


class Viterbi:
    """Commits a segment once every surviving path contains it, or the best path ended it MAX_LAG frames ago.

    A forced commit prunes the paths that disagree, as does a segment reaching MAX_SEGMENT frames. So no frame waits
    longer than the sum of the two limits, and memory is proportional to that sum. `states` also keeps the way through
    each pattern's states, for training.
    """

    def __init__(self, patterns: Patterns, *, states: bool = False) -> None:
        self._length, self._count = patterns.stay.shape
        size, ring = patterns.stay.size, MAX_LAG + MAX_SEGMENT + 2
        self._counters = np.zeros(1, _COUNTERS)
        self._counters[["patterns", "max_lag", "max_segment"]] = self._count, MAX_LAG, MAX_SEGMENT
        self._now, self._committed = self._counters["now"], self._counters["committed"]
        self._scores = np.full((2, size), -np.inf, np.float32)  # of even and odd frames
        self._starts = np.zeros((2, size), np.int64)
        self._links = np.zeros(ring, _LINK)
        self._frames = np.zeros((ring, patterns.means.shape[2]), np.float32)
        self._moved = np.zeros((ring if states else 1, size), np.bool_)
        self._table = patterns.table

    def spans(self, block: Floats) -> Iterator[Span]:
        """Decodes (T, D) frames. Each segment is given while its frames and states are still held."""
        state = self._counters, self._scores, self._starts, self._links, self._frames, self._moved
        while (taken := _advance(block, self._table, *state)) >= 0:
            yield self._span(self._committed.item())
            block = block[taken:]

    def finish(self) -> list[Span]:
        """Commits the best path so far and starts afresh. Its last segment may stop short of the final state."""
        now, committed = self._now.item(), self._committed.item()
        spans = []
        if now > committed:
            best = self._best()
            spans.append(Span(now - 1, best % self._count, int(self._starts[now % 2, best]), now))
            while spans[-1].start > committed:
                spans.append(self._span(spans[-1].start))
        self._committed[0] = now
        return spans[::-1]

    def frames(self, span: Span) -> Floats:
        """Gives the (L, D) features of a segment that was just committed."""
        return self._frames.take(np.arange(span.start, span.end) % len(self._frames), 0)

    def states(self, span: Span) -> Indices:
        """Gives the (L,) state indices of a segment that was just committed."""
        is_open = span.end == self._now.item()
        last = self._best() if is_open else (self._length - 1) * self._count + span.pattern
        return _trace(self._moved, last, span.start, span.end, self._count)

    def _best(self) -> int:
        return int(self._scores[self._now.item() % 2].argmax())

    def _span(self, end: int) -> Span:
        start, pattern = self._links.item(end % len(self._links))
        return Span(self._now.item() - 1, pattern, start, end)


@kernel
def _advance(
    block: Floats,
    table: Floats,
    counters: Records,
    scores: Floats,
    starts: Indices,
    links: Records,
    frames: Floats,
    moved: NDArray[np.bool_],
) -> int:
    """Gives the number of frames taken up to a commit, or -1 when the block ran out first."""
    state = counters[0]
    for taken in range(len(block) + 1):
        now = state.now
        old, old_start, new, new_start = scores[now % 2], starts[now % 2], scores[1 - now % 2], starts[1 - now % 2]
        fresh = now == state.committed
        best = _best_state(old)
        if not fresh and _commit(old, old_start, links, state, best):
            return taken
        if taken == len(block):
            break

        entry = top = np.float32(0)
        if fresh:
            for s in range(len(old)):
                old[s] = -np.inf
        else:
            entry, top = _best_exit(old, old_start, table, links[now % len(links)], state.patterns), old[best]
        _step(old, old_start, new, new_start, moved[now % len(moved)], table, entry, state)
        for s in range(len(new)):
            new[s] += table[_PEAK, s] - top  # less the best score, so that scores stay small
        for d in range(block.shape[1]):
            x = frames[now % len(frames), d] = block[taken, d]
            slope, offset = table[_GAUSSIANS + 2 * d], table[_GAUSSIANS + 2 * d + 1]
            for s in range(len(new)):
                distance = x * slope[s] + offset[s]
                new[s] -= distance * distance
        state.now += 1
    return -1


@formula
def _best_state(scores: Floats) -> int:
    best, top = 0, scores[0]
    for s in range(len(scores)):
        if scores[s] > top:
            best, top = s, scores[s]
    return best


@formula
def _best_exit(scores: Floats, starts: Indices, table: Floats, link: Any, patterns: int) -> np.float32:
    """Gives the score of leaving the pattern that is best to leave now, which is noted in `link`."""
    exits, entry = len(scores) - patterns, np.float32(-np.inf)
    for s in range(exits, len(scores)):
        if scores[s] + table[_LEAVE, s] > entry:
            entry, link.start, link.pattern = scores[s] + table[_LEAVE, s], starts[s], s - exits
    return entry


@formula
def _step(
    old: Floats,
    old_start: Indices,
    new: Floats,
    new_start: Indices,
    moved: NDArray[np.bool_],
    table: Floats,
    entry: np.float32,
    state: Any,
) -> None:
    """Each state takes the better of arriving and staying."""
    patterns, earliest, never = state.patterns, state.now - state.max_segment, np.float32(-np.inf)
    for s in range(patterns):
        new[s], new_start[s] = entry + table[_ENTER, s], state.now
    later, later_start = new[patterns:], new_start[patterns:]
    for s in range(len(later)):
        later[s], later_start[s] = old[s] + table[_LEAVE, s], old_start[s]
    for s in range(len(new)):
        stay, stay_start, arrive, arrive_start = old[s] + table[_STAY, s], old_start[s], new[s], new_start[s]
        stay, arrive = stay if stay_start > earliest else never, arrive if arrive_start > earliest else never
        moved[s] = arrive > stay
        new[s] = arrive if arrive > stay else stay
        new_start[s] = arrive_start if arrive > stay else stay_start


@formula
def _boundary(start: int, links: Records, committed: int) -> int:
    """Gives the first segment start after `committed` on the path whose latest start is `start`, or `committed`."""
    while start > committed and links[start % len(links)].start > committed:
        start = links[start % len(links)].start
    return start


@formula
def _commit(scores: Floats, starts: Indices, links: Records, state: Any, best: int) -> bool:
    """Moves the commit point to the best path's next boundary, if all survivors share it or it is overdue."""
    boundary = _boundary(starts[best], links, state.committed)
    if boundary == state.committed:
        return False
    overdue = state.now - boundary >= state.max_lag
    for n in range(len(scores)):
        s = (state.dissenter + n) % len(scores)  # the path that disagreed last time most likely still does
        if scores[s] > -np.inf and _boundary(starts[s], links, state.committed) != boundary:
            if not overdue:
                state.dissenter = s
                return False
            scores[s] = -np.inf
    state.committed = boundary
    return True


@kernel
def _trace(moved: NDArray[np.bool_], state: int, start: int, end: int, patterns: int) -> Indices:
    path = np.empty(end - start, np.int64)
    for t in range(end - 1, start - 1, -1):
        path[t - start] = state
        state -= patterns * moved[t % len(moved), state]
    return path
