"""The lines of numbers in a BVH file, as poses."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.errors import UserError
from agent.jit import kernel
from agent.motion.files.bvh_header import ANGLE, IGNORED, MAX_VALUE, POSITION, Hierarchy, line_number
from agent.motion.kinematics import Indices, forward, from_euler
from agent.motion.rigs.rig import Rig

MAX_OPENING_LINES = 2000  # searched for a first usable frame, or for a pose that tells left from right
_POWERS = 10.0 ** np.arange(309)


class Block(NamedTuple):
    """N lines, for J joints."""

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
            values, lines = np.zeros((2, size, len(self.hierarchy.parents), 3)), np.empty((2, size), np.int64)
            n, at = _scan(text, at, self.hierarchy.channels, values, lines)
            if n:
                yield Block(values[:, :n], lines[0, :n], lines[1, :n])

    def world(self, block: Block) -> tuple[Array, Array]:
        """Every joint's position (N, J, 3) and rotation (N, J, 4)."""
        own = self.hierarchy
        return forward(own.parents, own.offsets + block.values[POSITION], from_euler(block.values[ANGLE], own.axes))

    def settled(self, at: int) -> tuple["Lines", Rig]:
        """Settles whether position channels replace OFFSET or add to it, by the first frame that turns a joint."""
        own, first = self.hierarchy, None
        for block in itertools.islice(self.blocks(at, 1), MAX_OPENING_LINES):
            if block.counts[0] == len(own.channels):
                turns = block.values[ANGLE, 0, 1:].any()
                first = block if turns else first or block
                if turns:
                    break
        if not first:
            if not (line := next(self.blocks(at, 1), None)):
                raise UserError("no motion data (no frame follows `Frame Time:`): export it with its animation")
            raise UserError(f"no usable frame ({self.fault(line.starts[0])}): export the file again")
        moves = first.values[POSITION, 0]
        moves[np.isnan(moves)] = 0
        # Channels that replace an offset lie nearer to it than to zero. The root goes its own way; the others vote.
        votes = np.sign(((2 * moves - own.offsets) * own.offsets * own.moving).sum(axis=1))
        votes[1:] = votes[1:].sum()
        offsets = np.where(own.moving & (votes > 0)[:, None], 0.0, own.offsets)
        bones = np.where(own.parents[:, None] < 0, 0, offsets + moves)
        rig = Rig(own.names, tuple(own.parents.tolist()), tuple(map(tuple, bones.tolist())))
        return Lines(self.data, replace(own, offsets=offsets)), rig

    def only(self, joints: list[int]) -> tuple["Lines", Indices]:
        """Lines that give just these joints, and each old index's new one (-1 stays -1)."""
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
        """What is wrong with the line that starts here."""
        found, needed = next(self.blocks(at, 1)).counts[0], len(self.hierarchy.channels)
        cause = "nan or not a number" if found == needed else f"{found} values where {needed} are needed"
        return f"line {line_number(self.data, at)}: {cause}"


@kernel
def _scan(text: NDArray[np.uint8], at: int, channels: Indices, values: Array, lines: Indices) -> tuple[int, int]:
    """Reads lines from `at` until `lines` is full, and returns how many and where the next starts.

    `values` (2, N, J, 3) gets each line's positions and angles, with NaN for words such as `nan` or `-1.#IND00`.
    `lines` (2, N) gets where each line starts and how many values it has. Empty lines do not count.
    """
    end, n = len(text), 0
    while n < lines.shape[1] and at < end:
        start, count = at, 0
        while at < end:
            c = text[np.uint64(at)]
            if c <= 32:
                at += 1
                if c == 10 or c == 13:
                    break
                continue
            negative = c == 45
            at += negative or c == 43
            value, digits, point, power = 0.0, 0, -1, 0
            while at < end:
                c = text[np.uint64(at)]
                if 48 <= c <= 57:
                    value = value * 10 + (c - 48)
                    digits += 1
                elif (c == 46 or c == 44) and point < 0:  # a decimal point or comma
                    point = digits
                else:
                    break
                at += 1
            if at + 1 < end and c | 32 == 101:  # an exponent
                down = text[at + 1] == 45
                at += 1 + (down or text[at + 1] == 43)
                while at < end and 48 <= text[at] <= 57:
                    power = min(power * 10 + (text[at] - 48), 9999)
                    at += 1
                power = -power if down else power
            if not digits or (at < end and text[np.uint64(at)] > 32 and text[at] != 45):  # a minus starts a new value
                value = np.nan
                while at < end and text[at] > 32:
                    at += 1
            if count < len(channels) and channels[count, 0] != IGNORED:
                power -= digits - point if point >= 0 else 0
                value = value / _POWERS[min(-power, 308)] if power < 0 else value * _POWERS[min(power, 308)]
                value = value if value < MAX_VALUE else np.nan
                values[channels[count, 0], n, channels[count, 1], channels[count, 2]] = -value if negative else value
            count += 1
        if count:
            lines[0, n], lines[1, n] = start, count
            n += 1
    return n, at
