"""Any skeleton, as a file or a tracker describes it."""

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from agent.errors import UserError
from agent.motion.vectors import Vector

MAX_JOINTS = 2000
MAX_DEPTH = 200


class Pose(NamedTuple):
    """Every joint of a rig at one moment, in the source's own world."""

    places: Sequence[Any]  # (J, 3)
    turns: Sequence[Any]  # (J, 4)


@dataclass(frozen=True)
class Rig:
    """Parents come before their children, and a root's parent is -1. An end site is a joint with an empty name."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    offsets: tuple[Vector, ...]  # from the parent, in the parent's axes

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.names]
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                children[parent].append(joint)
        return children

    @cached_property
    def lengths(self) -> list[float]:
        """Gives the length of the bone that ends at each joint."""
        return [math.hypot(*offset) for offset in self.offsets]

    @cached_property
    def reach(self) -> list[float]:
        """Gives the length of the longest way down from each joint."""
        reach = [0.0] * len(self.names)
        for joint in reversed(range(len(reach))):
            if (parent := self.parents[joint]) >= 0:
                reach[parent] = max(reach[parent], reach[joint] + self.lengths[joint])
        return reach

    def span(self, joint: int) -> float:
        """Returns the longest way down from a joint's parent through the joint."""
        return self.lengths[joint] + self.reach[joint]

    def chain(self, joint: int, through: Container[int] = ()) -> list[int]:
        """Returns the joints on the longest way down, starting with `joint`. It keeps to `through` where it can."""
        chain = [joint]
        while below := self.children[chain[-1]]:
            chain.append(max(below, key=lambda child: (child in through, self.span(child))))
        return chain

    def ancestry(self, joint: int) -> Iterator[int]:
        """Yields `joint`, its parent, and so on to its root."""
        while joint >= 0:
            yield joint
            joint = self.parents[joint]

    def common_ancestor(self, a: int, b: int) -> int:
        above = set(self.ancestry(a))
        return next((joint for joint in self.ancestry(b) if joint in above), -1)

    def distance(self, joint: int, ancestor: int) -> float:
        """Returns the length of the bones between a joint and one of its ancestors."""
        return sum(self.lengths[j] for j in self.ancestry(joint) if j > ancestor)

    @cached_property
    def zero_pose(self) -> list[Vector]:
        """Gives where each joint lies when no joint is turned."""
        places: list[Vector] = []
        for parent, (x, y, z) in zip(self.parents, self.offsets, strict=True):
            above = places[parent] if parent >= 0 else (0, 0, 0)
            places.append((above[0] + x, above[1] + y, above[2] + z))
        return places

    def needed_for(self, joints: Iterable[int]) -> list[int]:
        """Returns the joints whose motion moves any of `joints`, in order."""
        return sorted({above for joint in joints for above in self.ancestry(joint)})


def check_size(parents: Sequence[int]) -> None:
    if len(parents) > MAX_JOINTS:
        raise UserError(f"the skeleton has more than {MAX_JOINTS} joints: export the body alone")
    depths = {-1: 0}
    for joint, parent in enumerate(parents):
        depths[joint] = depths[parent] + 1
    if max(depths.values()) > MAX_DEPTH:
        raise UserError(f"the skeleton is more than {MAX_DEPTH} joints deep: export the body alone")
