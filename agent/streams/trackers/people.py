"""The people that one source tracks, and the one path from their rigs' poses to skeleton rows."""

import math
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError, UserError
from agent.motion.kinematics import Indices, Vector, conjugate, forward, minus, turned
from agent.motion.rigs.calibration import Calibration, HeadAxes, RigMotion, calibrate
from agent.motion.rigs.mapping import Body, Choices, find_body
from agent.motion.rigs.rig import Pose, Rig
from agent.motion.skeleton import JOINTS
from agent.streams.sources import Sink

MAX_PEOPLE = 512  # per source; past it, whoever was heard longest ago is forgotten
MAX_IN_PACKET = 128
GONE_S = 2.0  # after this silence a name is free for someone else
MAX_NAME = 100
FACING_Z: HeadAxes = ((1, 0, 0), (0, 1, 0))
_RECHECK, _RETRY = 120, 10  # frames between calibrations, and between attempts at a first one


@dataclass(frozen=True)
class Skeleton:
    """What a protocol fixes or announces about a rig. What is None is worked out from the poses."""

    names: tuple[str, ...]
    parents: tuple[int, ...]  # before their children; -1 for none
    relative: bool | None  # poses are relative to the parent; `offsets` decide where that is None
    choices: Choices = ()
    up: str | None = None
    mirrored: bool | None = False  # left-handed axes
    usual_heads: Mapping[str, HeadAxes] = field(default_factory=dict)
    offsets: tuple[Vector, ...] = ()

    @cached_property
    def links(self) -> dict[bool, Indices]:
        """The parents to run kinematics with, for relative poses and for global ones."""
        return {True: np.array(self.parents, np.int64), False: np.full(len(self.parents), -1, np.int64)}


def joints_named(*names: str) -> Choices:
    """A protocol's names for JOINTS, in that order."""
    return tuple(zip(JOINTS, names, strict=True))


class Figure:
    """One person's rig. It is calibrated on the first usable pose, and looked at again now and then."""

    def __init__(self, subject: str, name: str, skeleton: Skeleton) -> None:
        self.subject, self.name, self.skeleton = subject, name, skeleton
        self.heard = 0.0
        self._relative = bool(skeleton.relative)
        self._body: Body | None = None
        self._calibration: Calibration | None = None
        self._problem = ""
        self._countdown = 0

    def motion(self, t: float, places: Array, turns: Array) -> RigMotion:
        """From a pose as the protocol sends it: (J, 3) and (J, 4), contiguous, with NaN where not tracked."""
        if not self._countdown:
            try:
                self._calibrate(places, turns)
            except UserError as error:
                self._body, self._problem = None, f"{self.subject}: {error}"
            self._countdown = _RECHECK if self._calibration else _RETRY
        self._countdown -= 1
        if not self._calibration:
            raise MessageError(self._problem)
        world = forward(self.skeleton.links[self._relative], places[None], turns[None])
        return RigMotion(self.subject, self._calibration.rows(np.array((t,)), *world), calibration=self._calibration)

    def _calibrate(self, places: Array, turns: Array) -> None:
        own = self.skeleton
        sent = places.tolist()
        relative = _is_relative(own, sent) if own.relative is None else own.relative
        pose = Pose(*(part[0].tolist() for part in forward(own.links[relative], places[None], turns[None])))
        offsets: list[Any] = []
        for joint, parent in enumerate(own.parents):
            offset = (0, 0, 0) if parent < 0 else sent[joint]
            if parent >= 0 and not relative:
                offset = turned(conjugate(pose.turns[parent]), minus(offset, sent[parent]))
            announced = own.offsets[joint] if own.offsets else (0, 0, 0)
            offsets.append(tuple(offset) if math.hypot(*offset) < 1e9 else announced)
        rig = Rig(own.names, own.parents, tuple(offsets))
        self._body = self._body or find_body(rig, own.choices)
        new = calibrate(rig, self._body, [pose], up=own.up, mirrored=own.mirrored, usual_heads=own.usual_heads)
        if not self._calibration or relative != self._relative or _improves(new, self._calibration):
            self._calibration, self._relative = new, relative


def _is_relative(skeleton: Skeleton, places: list[Vector]) -> bool:
    """A relative position is as long as its bone; a global one is that far from its parent's."""
    vote = 0
    for place, parent, offset in zip(places, skeleton.parents, skeleton.offsets, strict=True):
        if parent >= 0:
            bone = math.hypot(*offset)
            as_relative, as_global = abs(math.hypot(*place) - bone), abs(math.dist(place, places[parent]) - bone)
            vote += (as_relative < as_global) - (as_global < as_relative)
    return vote > 0


def _improves(new: Calibration, old: Calibration) -> bool:
    """Only a real change replaces a calibration, since every replacement makes the skeleton jump."""
    rescaled = not 0.6 < np.abs(new.matrix).max() / np.abs(old.matrix).max() < 1.6
    return rescaled or new.up != old.up or new.mirrored > old.mirrored or new.knows_head > old.knows_head


@cache
def _load_kernels() -> None:
    """At the start, or else the first packet would hold up the event loop, and spoil the next ones' arrival times."""
    places = np.arange(3.0 * len(JOINTS)).reshape(-1, 3)
    skeleton = Skeleton(JOINTS, (-1,) * len(JOINTS), False, joints_named(*JOINTS))
    Figure("", "", skeleton).motion(0.0, places, np.ones((len(JOINTS), 4)))


class People:
    """Gives each person a subject name of their own, and hands their poses to the sink."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._figures: OrderedDict[Hashable, Figure] = OrderedDict()  # the one heard longest ago comes first
        _load_kernels()

    def show(
        self, key: Hashable, name: str, skeleton: Skeleton, now: float, t: float, pose: tuple[Array, Array]
    ) -> None:
        """`key` tells people apart. `name` is the subject, with a number added if someone else has it."""
        figure = self._figures.get(key)
        if not figure or figure.name != name:
            figure = self._figures[key] = Figure(self._free_name(key, name, now), name, skeleton)
        elif figure.skeleton is not skeleton:
            if figure.skeleton != skeleton:
                figure = self._figures[key] = Figure(figure.subject, name, skeleton)
            figure.skeleton = skeleton
        figure.heard = now
        self._figures.move_to_end(key)
        try:
            motion = figure.motion(t, *pose)
        except MessageError as error:
            self._sink.reject(str(error))
        else:
            self._sink.frame(motion)

    def _free_name(self, key: Hashable, name: str, now: float) -> str:
        self._figures.pop(key, None)
        if len(self._figures) >= MAX_PEOPLE:
            self._figures.popitem(last=False)
        holders = {figure.subject: other for other, figure in self._figures.items()}
        subject = name = name[:MAX_NAME]
        for number in range(2, MAX_PEOPLE + 2):
            if subject not in holders or now - self._figures[holders[subject]].heard > GONE_S:
                break
            subject = f"{name}-{number}"
        if subject in holders:
            del self._figures[holders[subject]]
        return subject
