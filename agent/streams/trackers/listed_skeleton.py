"""A skeleton whose bones a tracker lists, with ids, before it sends their poses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.errors import MessageError, UserError
from agent.motion.rigs.rig import check_size
from agent.motion.vectors import Vector
from agent.streams.trackers.bodies import TrackerRig


class Bone(NamedTuple):
    name: str
    id: int
    parent: int  # an id that names no other bone means none
    offset: Vector = (0, 0, 0)


class ListedSkeleton:
    """Orders the bones with parents first, and puts each pose that arrives into that order."""

    def __init__(self, protocol: TrackerRig, bones: Sequence[Bone]) -> None:
        """`protocol` has what holds for all of a source's skeletons."""
        ids = {bone.id for bone in bones}
        children: dict[int | None, list[Bone]] = {}
        for bone in bones:
            children.setdefault(bone.parent if bone.parent in ids and bone.parent != bone.id else None, []).append(bone)
        ordered = children.pop(None, [])
        parents = [-1] * len(ordered)
        for place, bone in enumerate(ordered):  # it grows as it goes, parents first
            below = children.pop(bone.id, [])
            ordered += below
            parents += [place] * len(below)
        if not ordered or len(ordered) < len(bones):
            raise MessageError("the skeleton has no bones, or bones that are their own ancestors")
        try:
            check_size(parents)
        except UserError as error:
            raise MessageError(str(error)) from None
        names, offsets = tuple(bone.name or f"bone {bone.id}" for bone in ordered), tuple(b.offset for b in ordered)
        self.rig = replace(protocol, names=names, parents=tuple(parents), offsets=offsets)
        self._places = {bone.id: place for place, bone in enumerate(ordered)}

    def pose(self, ids: NDArray[Any], positions: NDArray[Any], rotations: NDArray[Any]) -> tuple[Array, Array]:
        """In the skeleton's order, with NaN for the bones that were not sent."""
        count = len(self.rig.names)
        places, turns = np.full((count + 1, 3), np.nan), np.full((count + 1, 4), np.nan)  # the last row takes strays
        rows = np.array([self._places.get(each, count) for each in ids.tolist()], np.int64)
        places[rows], turns[rows] = positions, rotations
        return places[:count], turns[:count]
