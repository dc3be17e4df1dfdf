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
from agent.motion.face import measure_face
from agent.motion.kinematics import Indices, conjugate, forward, turned
from agent.motion.rigs.calibration import Calibration, RigMotion, calibrate
from agent.motion.rigs.head import HeadAxes
from agent.motion.rigs.mapping import Anatomy, Choices, find_body
from agent.motion.rigs.rig import Pose, Rig
from agent.motion.skeleton import JOINTS, Motion, to_rows
from agent.motion.vectors import Vector, minus
from agent.streams.sources import Sink

MAX_BODIES = 512  # per source; past it, whoever was heard longest ago is forgotten
MAX_IN_PACKET = 128
GONE_S = 2.0  # after this silence a sender has gone
MAX_NAME = 100
FACING_Z: HeadAxes = ((1, 0, 0), (0, 1, 0))
_NO_BODY = np.full((len(JOINTS), 3), np.nan)
_RECHECK, _RETRY = 120, 10  # frames between calibrations, and between attempts at a first one


@dataclass(frozen=True)
class TrackerRig:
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


class TrackedBody:
    """One person's rig. It is calibrated on the first usable pose, and looked at again now and then."""

    def __init__(self, name: str, rig: TrackerRig) -> None:
        self.name, self.rig = name, rig
        self._relative = bool(rig.relative)
        self._anatomy: Anatomy | None = None
        self._calibration: Calibration | None = None
        self._problem = ""
        self._countdown = 0

    def motion(self, t: float, places: Array, turns: Array) -> RigMotion:
        """From a pose as the protocol sends it: (J, 3) and (J, 4), contiguous, with NaN where not tracked."""
        if not self._countdown:
            try:
                self._calibrate(places, turns)
            except UserError as error:
                self._anatomy, self._problem = None, f"{self.name[:MAX_NAME]}: {error}"
            self._countdown = _RECHECK if self._calibration else _RETRY
        self._countdown -= 1
        if not self._calibration:
            raise MessageError(self._problem)
        world = forward(self.rig.links[self._relative], places[None], turns[None])
        rows = self._calibration.rows(np.array((t,)), *world)
        return RigMotion(self.name[:MAX_NAME], rows, calibration=self._calibration)

    def _calibrate(self, places: Array, turns: Array) -> None:
        own = self.rig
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
        self._anatomy = self._anatomy or find_body(rig, own.choices)
        new = calibrate(rig, self._anatomy, [pose], up=own.up, mirrored=own.mirrored, usual_heads=own.usual_heads)
        if not self._calibration or relative != self._relative or _improves(new, self._calibration):
            self._calibration, self._relative = new, relative


def _is_relative(rig: TrackerRig, places: list[Vector]) -> bool:
    """A relative position is as long as its bone; a global one is that far from its parent's."""
    vote = 0
    for place, parent, offset in zip(places, rig.parents, rig.offsets, strict=True):
        if parent >= 0:
            bone = math.hypot(*offset)
            as_relative, as_global = abs(math.hypot(*place) - bone), abs(math.dist(place, places[parent]) - bone)
            vote += (as_relative < as_global) - (as_global < as_relative)
    return vote > 0


def _improves(new: Calibration, old: Calibration) -> bool:
    """Only a real change replaces a calibration, since every replacement makes the skeleton jump."""
    rescaled = not 0.6 < np.abs(new.matrix).max() / np.abs(old.matrix).max() < 1.6
    found_mirror, found_head = new.mirrored and not old.mirrored, new.knows_head and not old.knows_head
    return rescaled or new.up != old.up or found_mirror or found_head


@cache
def _load_kernels() -> None:
    """At the start, or else the first packet would hold up the event loop, and spoil the next ones' arrival times."""
    places = np.arange(3.0 * len(JOINTS)).reshape(-1, 3)
    rig = TrackerRig(JOINTS, (-1,) * len(JOINTS), False, joints_named(*JOINTS))
    TrackedBody("", rig).motion(0.0, places, np.ones((len(JOINTS), 4)))


class Bodies:
    """Keeps each tracked body's calibration, and hands their poses and faces to the sink."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._tracked: OrderedDict[Hashable, TrackedBody] = OrderedDict()  # the one heard longest ago comes first
        _load_kernels()

    def show(
        self,
        key: Hashable,
        name: str,
        rig: TrackerRig,
        t: float,
        pose: tuple[Array, Array] | None,
        face: Mapping[str, float] | None = None,
    ) -> None:
        """`key` tells people apart, and `name` is what the tracker calls this one. `face` has ARKit's weights."""
        body = self._tracked.pop(key, None)
        if not body or body.name != name or (body.rig is not rig and body.rig != rig):
            body = TrackedBody(name, rig)
        self._tracked[key], body.rig = body, rig
        if len(self._tracked) > MAX_BODIES:
            self._tracked.popitem(last=False)
        try:
            motion = body.motion(t, *pose) if pose else Motion(name[:MAX_NAME], to_rows(t, _NO_BODY))
        except MessageError as error:
            self._sink.reject(str(error))
            return
        try:
            motion.face = measure_face(None, face)[None] if face else None
        except MessageError as error:  # the body is still of use
            self._sink.reject(str(error))
        self._sink.frame(motion, key)
