"""Lab Streaming Layer streams that follow the MoCap meta-data convention, with global positions."""

import asyncio
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from agent.arrays import Array
from agent.errors import MessageError, UserError
from agent.motion.kinematics import Indices
from agent.motion.rigs.mapping import Choices
from agent.motion.rigs.names import hints
from agent.motion.rigs.rig import MAX_JOINTS
from agent.streams.sources import Sink, Source
from agent.streams.trackers.bodies import FACING_Z, Bodies, TrackerRig
from agent.streams.trackers.settings import mapping, up_axis
from agent.streams.trackers.sockets import RETRY_S, Address, refusing

SILENT = "Start the LSL outlet. lsl:// takes the streams of type MoCap, and lsl://NAME the stream of that name."
MAX_STREAMS = 64
GUESSED = 0.5  # the confidence that LSL's Kinect connector gives to an inferred joint
LARGEST_ERROR_M = 0.1
_POLL_S = 0.004
_TYPES = ("positionx", "positiony", "positionz", *(f"orientation{part}" for part in "abcd"), "confidence")
_AXIS_LABEL = re.compile(r"(.+?)[ _.:-]+(?:pos(?:ition)?[ _.-]*)?([xyz])", re.IGNORECASE)


@dataclass(frozen=True)
class Channels:
    """Where one person's joints are in a sample."""

    name: str  # "" where the stream does not name its people
    names: tuple[str, ...]
    columns: Indices  # (J, 8), in the order of _TYPES; -1 where there is none


def decode_description(xml: str) -> list[Channels]:
    """A stream may describe the same joints several times over, once for each person that it has room for."""
    try:
        channels = ElementTree.fromstring(xml).findall("desc/channels/channel")
    except (ElementTree.ParseError, ValueError) as error:
        raise MessageError(f"the stream's description cannot be read ({error})") from None
    slots: defaultdict[int, dict[str, list[int]]] = defaultdict(dict)
    repeats = Counter[tuple[str, str]]()
    for column, channel in enumerate(channels):
        joint, kind = _meaning(channel)
        if kind in _TYPES:
            slots[repeats[joint, kind]].setdefault(joint, [-1] * len(_TYPES))[_TYPES.index(kind)] = column
            repeats[joint, kind] += 1
    people = [person for joints in slots.values() for person in _people(joints)]
    if not people or sum(len(person.names) for person in people) > MAX_JOINTS:
        raise MessageError("the stream's channels name no joints: give each a `marker` and a `type` such as PositionX")
    if len(slots) > 1:  # a repeated marker, such as a nameless one, is not a second person
        people = [person for person in people if _is_person(person.names)] or people[:1]
    return people


def _meaning(channel: ElementTree.Element) -> tuple[str, str]:
    """A channel's joint and type. Where it has no `marker` or `object`, a label such as Head_X says."""
    label, kind = channel.findtext("label", "")[:200], channel.findtext("type", "").lower()
    axis = _AXIS_LABEL.fullmatch(label)
    if axis and kind in ("", "position"):
        kind = f"position{axis[2].lower()}"
    stem = axis[1] if axis else re.sub(r"[ _.:-][^ _.:-]*$", "", label)
    return channel.findtext("marker") or channel.findtext("object") or stem, kind


def _people(joints: dict[str, list[int]]) -> list[Channels]:
    """Several people may have their names in front, as in Anna_Head."""
    placed = [name for name, columns in joints.items() if min(columns[:3]) >= 0]
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for name in placed:
        groups[re.split("[:_]", name)[0]].append(name)
    people = {key: names for key, names in groups.items() if _is_person(names)} or {"": placed}
    return [Channels(key, tuple(names), np.array([joints[n] for n in names])) for key, names in people.items() if names]


def _is_person(names: Sequence[str]) -> bool:
    return {"head", "wrist"} <= {hint.part for hint in hints(names)}


class Receiver:
    """One stream."""

    def __init__(
        self, bodies: Bodies, key: str, name: str, xml: str, up: str | None = None, choices: Choices = ()
    ) -> None:
        rig = TrackerRig((), (), False, choices, up, None, {"+Y": FACING_Z})
        self._bodies, self._key, self._name = bodies, key, name
        self._slots = [
            (own, replace(rig, names=own.names, parents=(-1,) * len(own.names))) for own in decode_description(xml)
        ]
        self._ids = itertools.count()
        self._people = [(next(self._ids), np.zeros((len(own.names), 3))) for own, _ in self._slots]  # with last places
        self._has_scores = False  # LSL's OptiTrack connector sends its mean error, in metres, as the confidence

    def feed(self, sample: Sequence[float], t: float) -> None:
        if any(own.columns.max() >= len(sample) for own, _ in self._slots):
            raise MessageError(f"{self._name} describes more channels than it sends")
        values = np.array([*sample, np.nan])
        tables = [values[own.columns] for own, _ in self._slots]
        self._follow([table[:, :3].copy() for table in tables])
        for (own, rig), (person, _), table in zip(self._slots, self._people, tables, strict=True):
            if not table[:, :3].any():  # room for someone who is not there
                continue
            confidences = table[:, -1]
            self._has_scores = self._has_scores or bool((confidences > LARGEST_ERROR_M).any())
            if self._has_scores:
                table[confidences <= GUESSED] = np.nan
            pose = table[:, :3].copy(), table[:, 3:7].copy()
            self._bodies.show((self._key, person), own.name or self._name, rig, t, pose)

    def _follow(self, places: list[Array]) -> None:
        """Keeps track of who is in each slot. When the first person leaves, the Kinect connector moves the next up."""
        for slot, ((own, _), (later, _)) in enumerate(itertools.pairwise(self._slots)):
            (_, here), (_, there) = self._people[slot : slot + 2]
            is_vacated = there.any() and not places[slot + 1].any() and own.names == later.names
            if is_vacated and np.nansum(np.abs(places[slot] - there)) < np.nansum(np.abs(places[slot] - here)):
                self._people[slot : slot + 2] = self._people[slot + 1], (next(self._ids), there)
        self._people = [(person, now) for (person, _), now in zip(self._people, places, strict=True)]


class _Captured:
    """What `listen` hands the sink as packets: a stream's description, then each sample with its time in front."""

    def __init__(self, source: Source, sink: Sink) -> None:
        self._bodies, self._settings = Bodies(sink), (up_axis(source), mapping(source))
        self._stream: Receiver | None = None

    def feed(self, data: bytes, sender: Address, now: float) -> None:
        if data.startswith(b"<?xml"):
            self._stream = Receiver(self._bodies, "", "lsl", data.decode(errors="replace"), *self._settings)
        elif self._stream:
            with refusing("LSL sample"):
                t, *sample = np.frombuffer(data, "<f8").tolist()
            self._stream.feed(sample, t)


def receiver(source: Source, sink: Sink) -> _Captured:
    return _Captured(source, sink)


async def listen(source: Source, sink: Sink) -> None:
    source.allow("up", "mapping")
    up, choices, name = up_axis(source), mapping(source), unquote(source.url.netloc + source.url.path).strip("/")
    try:
        import pylsl
    except (ImportError, RuntimeError):
        raise UserError('lsl:// needs the extra `lsl`, and liblsl: in the clone, run pip install ".[lsl]"') from None
    bodies, resolver = Bodies(sink), pylsl.ContinuousResolver()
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
            stream = Receiver(bodies, key, found.name(), xml, up, choices)
            while True:
                for sample, t in zip(*inlet.pull_chunk(max_samples=64), strict=True):
                    sink.packet(np.array([t, *sample], "<f8").tobytes())
                    stream.feed(sample, t)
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
