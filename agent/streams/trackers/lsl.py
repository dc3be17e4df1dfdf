"""Lab Streaming Layer streams that follow the MoCap meta-data convention, with global positions."""

import asyncio
import itertools
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from agent.errors import MessageError, UserError
from agent.motion.kinematics import Indices
from agent.motion.rigs.mapping import Choices
from agent.motion.rigs.names import hints
from agent.motion.rigs.rig import MAX_JOINTS
from agent.streams.sources import Sink, Source
from agent.streams.trackers.people import FACING_Z, People, TrackerRig
from agent.streams.trackers.settings import mapping, up_axis
from agent.streams.trackers.sockets import RETRY_S

SILENT = "Start the LSL outlet. lsl:// takes the streams of type MoCap, and lsl://NAME the stream of that name."
MAX_STREAMS = 64
LEAST_CONFIDENCE = 0.5
_POLL_S = 0.004
_TYPES = ("positionx", "positiony", "positionz", *(f"orientation{part}" for part in "abcd"), "confidence")
_AXIS_LABEL = re.compile(r"(.+?)[ _.:-]+(?:pos(?:ition)?[ _.-]*)?([xyz])", re.IGNORECASE)


@dataclass(frozen=True)
class Channels:
    """Where one person's joints are in a sample."""

    name: str  # "" where the stream has one person
    names: tuple[str, ...]
    columns: Indices  # (J, 8), in the order of _TYPES; -1 where there is none


def decode_description(xml: str) -> list[Channels]:
    """Channels belong to a `marker` or an `object`; where they name neither, labels such as Head_X say."""
    try:
        channels = ElementTree.fromstring(xml).findall("desc/channels/channel")
    except (ElementTree.ParseError, ValueError) as error:
        raise MessageError(f"the stream's description cannot be read ({error})") from None
    joints: defaultdict[str, list[int]] = defaultdict(lambda: [-1] * len(_TYPES))
    for column, channel in enumerate(channels):
        label, kind = channel.findtext("label", ""), channel.findtext("type", "").lower()
        axis = _AXIS_LABEL.fullmatch(label[:200])
        if axis and kind in ("", "position"):
            kind = f"position{axis[2].lower()}"
        if kind in _TYPES:
            name = channel.findtext("marker") or channel.findtext("object")
            joints[name or (axis[1] if axis else re.sub(r"[ _.:-][^ _.:-]*$", "", label[:200]))][_TYPES.index(kind)] = (
                column
            )
    placed = [name for name, columns in joints.items() if min(columns[:3]) >= 0]
    if not 0 < len(placed) <= MAX_JOINTS:
        raise MessageError("the stream's channels name no joints: give each a `marker` and a `type` such as PositionX")
    # Several people in one stream have their names in front, as in Anna_Head.
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for name in placed:
        groups[re.split("[:_]", name)[0]].append(name)
    people = {key: names for key, names in groups.items() if {"head", "wrist"} <= {hint.part for hint in hints(names)}}
    return [
        Channels(key, tuple(names), np.array([joints[n] for n in names]))
        for key, names in (people or {"": placed}).items()
    ]


class Receiver:
    """One stream."""

    def __init__(
        self, people: People, key: str, name: str, xml: str, up: str | None = None, choices: Choices = ()
    ) -> None:
        rig = TrackerRig((), (), False, choices, up, None, {"+Y": FACING_Z})
        self._people, self._key, self._name = people, key, name
        self._bodies = [
            (own, replace(rig, names=own.names, parents=(-1,) * len(own.names))) for own in decode_description(xml)
        ]

    def feed(self, sample: Sequence[float], t: float, now: float) -> None:
        values = np.array([*sample, np.nan])
        for own, skeleton in self._bodies:
            if own.columns.max() >= len(sample):
                raise MessageError(f"{self._name} describes more channels than it sends")
            table = values[own.columns]
            table[table[:, -1] < LEAST_CONFIDENCE] = np.nan
            pose = table[:, :3].copy(), table[:, 3:7].copy()
            self._people.show((self._key, own.name), own.name or self._name, skeleton, t, pose)


async def listen(source: Source, sink: Sink) -> None:
    source.allow("up", "mapping")
    up, choices, name = up_axis(source), mapping(source), unquote(source.url.netloc + source.url.path).strip("/")
    try:
        import pylsl
    except (ImportError, RuntimeError):
        raise UserError("lsl:// needs pylsl and its liblsl: install gesture-agent with the extra [lsl]") from None
    people, resolver = People(sink), pylsl.ContinuousResolver()
    places: dict[str, str] = {}  # by uid, of the streams that have answered

    async def read(found: Any) -> None:
        # Without recovery a lost stream raises, and is found again with its new description.
        inlet = pylsl.StreamInlet(found, max_buflen=2, recover=False)
        try:
            xml = (await asyncio.to_thread(inlet.info, 2)).as_xml()
            sink.packet(xml.encode())
            # A restarted outlet has a new uid, but takes the place that its name left free.
            keys = (f"{number} {found.name()}" for number in itertools.count())
            key = places[found.uid()] = next(key for key in keys if key not in places.values())
            receiver = Receiver(people, key, found.name(), xml, up, choices)
            while True:
                for sample, t in zip(*inlet.pull_chunk(max_samples=64), strict=True):
                    sink.packet(np.array([t, *sample], "<f8").tobytes())
                    receiver.feed(sample, t, time.perf_counter())
                await asyncio.sleep(_POLL_S)
        except MessageError as error:
            sink.reject(str(error))
        except (pylsl.util.LostError, pylsl.util.TimeoutError):
            pass
        finally:
            places.pop(found.uid(), None)

    readers: dict[str, asyncio.Task[None]] = {}  # by uid
    async with asyncio.TaskGroup() as group:
        while True:
            readers = {uid: task for uid, task in readers.items() if not task.done()}
            for found in resolver.results():
                wanted = found.name() == name if name else found.type().lower() == "mocap"
                if wanted and found.uid() not in readers and len(readers) < MAX_STREAMS:
                    if found.channel_format() == pylsl.cf_string:
                        sink.reject(f"{found.name()} sends text: stream the positions as numbers")
                    else:
                        readers[found.uid()] = group.create_task(read(found))
            await asyncio.sleep(RETRY_S)
