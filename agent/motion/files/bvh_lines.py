"""The lines of numbers in a BVH file, as poses."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.jit import kernel
from agent.motion.files.bvh_header import ANGLE, IGNORED, POSITION, Hierarchy, line_number
from agent.motion.files.numbers import LINE_FEED, MAX_VALUE, MINUS, RETURN, SPACE, Bytes, letter_at, read_number
from agent.motion.kinematics import Indices, forward, from_euler
from agent.motion.rigs.rig import Rig

MAX_OPENING_LINES = 2000  # searched for a first usable frame, or for a pose that tells left from right


class Block(NamedTuple):
    """Holds the values of N lines for J joints."""

    values: Array  # (2, N, J, 3): POSITION and ANGLE
    starts: Indices  # (N,): where each line is in the file
    counts: Indices  # (N,): how many values it has


@dataclass(frozen=True)
class Lines:
    data: bytes
    hierarchy: Hierarchy

    def blocks(self, at: int, size: int) -> Iterator[Block]:
        text = np.frombuffer(self.data, np.uint8)
        while at < len(text):
            values = np.zeros((2, size, len(self.hierarchy.parents), 3))
            starts, counts = np.empty(size, np.int64), np.empty(size, np.int64)
            lines, at = _scan(text, at, self.hierarchy.channels, values, starts, counts)
            if lines:
                yield Block(values[:, :lines], starts[:lines], counts[:lines])

    def world(self, block: Block) -> tuple[Array, Array]:
        """Returns every joint's position (N, J, 3) and rotation (N, J, 4)."""
        own = self.hierarchy
        return forward(own.parents, own.offsets + block.values[POSITION], from_euler(block.values[ANGLE], own.axes))

    def settled(self, at: int) -> tuple["Lines", Rig]:
        """Decides whether position channels replace OFFSET or add to it, and returns the lines and rig that follow."""
        own = self.hierarchy
        moves = self._first_posed(at).values[POSITION, 0]
        moves[np.isnan(moves)] = 0
        # Channels that replace an offset lie nearer to it than to zero. The root goes its own way; the others vote.
        votes = np.sign(((2 * moves - own.offsets) * own.offsets * own.moving).sum(axis=1))
        votes[1:] = votes[1:].sum()
        offsets = np.where(own.moving & (votes > 0)[:, None], 0.0, own.offsets)
        bones = np.where(own.parents[:, None] < 0, 0, offsets + moves)
        rig = Rig(own.names, tuple(own.parents.tolist()), tuple(map(tuple, bones.tolist())))
        return Lines(self.data, replace(own, offsets=offsets)), rig

    def _first_posed(self, at: int) -> Block:
        """Returns the first whole line that turns a joint, since a rest frame may be all zeros, or else any."""
        first_whole = None
        for block in itertools.islice(self.blocks(at, 1), MAX_OPENING_LINES):
            if block.counts[0] == len(self.hierarchy.channels):
                if block.values[ANGLE, 0, 1:].any():
                    return block
                first_whole = first_whole or block
        if first_whole:
            return first_whole
        if not (line := next(self.blocks(at, 1), None)):
            raise UserError("no motion data (no frame follows `Frame Time:`): export it with its animation")
        raise UserError(f"no usable frame ({self.fault(line.starts[0])}): export the file again")

    def only(self, joints: list[int]) -> tuple["Lines", Indices]:
        """Returns lines that give just these joints, and each old index's new one (-1 stays -1)."""
        own = self.hierarchy
        renumber = np.full(len(own.names) + 1, -1)
        renumber[joints] = np.arange(len(joints))
        channels = own.channels.copy()
        channels[:, 1] = renumber[channels[:, 1]]
        channels[channels[:, 1] < 0, 0] = IGNORED
        kept = np.array(joints)
        names = tuple(own.names[joint] for joint in joints)
        few = Hierarchy(
            names, renumber[own.parents[kept]], own.offsets[kept], own.axes[kept], own.moving[kept], channels
        )
        return Lines(self.data, few), renumber

    def fault(self, at: int) -> str:
        """Says what is wrong with the line that starts here."""
        found, needed = next(self.blocks(at, 1)).counts[0], len(self.hierarchy.channels)
        cause = "nan or not a number" if found == needed else f"{found} values where {needed} are needed"
        return f"line {line_number(self.data, at)}: {cause}"


@kernel
def _scan(text: Bytes, at: int, channels: Indices, values: Array, starts: Indices, counts: Indices) -> tuple[int, int]:
    """Fills the three arrays of a Block from `at` on, and returns how many lines it read and where the next starts.

    A word such as `nan` or `-1.#IND00` gives NaN. Empty lines do not count.
    """
    end, line = len(text), 0
    while line < len(starts) and at < end:
        start, count = at, 0
        while True:
            letter = letter_at(text, at)
            if letter in (LINE_FEED, RETURN):
                break
            if letter <= SPACE:
                at += 1
                continue
            value, stop, letter = read_number(text, at, SPACE)
            next_is_joined = stop > at and letter == MINUS  # as in "1.5-2.5"
            at = stop
            while letter > SPACE and not next_is_joined:
                value = np.nan
                at += 1
                letter = letter_at(text, at)
            if count < len(channels) and channels[count, 0] != IGNORED:
                quantity, joint, axis = channels[count, 0], channels[count, 1], channels[count, 2]
                values[quantity, line, joint, axis] = value if abs(value) < MAX_VALUE else np.nan
            count += 1
        at += 1
        if count:
            starts[line], counts[line] = start, count
            line += 1
    return line, at
