"""The header of a BVH file."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.errors import UserError
from agent.motion.files.numbers import MAX_VALUE
from agent.motion.kinematics import Indices
from agent.motion.rigs.rig import MAX_JOINTS, check_size
from agent.tables import clean, to_number

MAX_HEADER_BYTES = 2 << 20
MAX_CHANNELS = 9 * MAX_JOINTS
POSITION, ANGLE, IGNORED = 0, 1, -1

_FRAME_TIME = re.compile(rb"[\r\n][ \t]{0,80}Frame[ \t]{0,80}Time[ \t:]*(\S*)", re.IGNORECASE)
_FRAME_COUNT = re.compile(rb"Frames[ \t:]*(\d{1,15})\s*\Z", re.IGNORECASE)
_ITEM = re.compile(
    r"(?P<joint>ROOT|JOINT)\b(?P<name>[^\r\n{]*)|(?P<site>End)\b[^\r\n{]*|OFFSET(?P<offset>[^\r\n{}C]*)"
    r"|CHANNELS\s+\d+(?P<channels>(?:\s+[XYZ]\w+){0,12}+)|(?P<brace>[{}])|\w+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Hierarchy:
    """Describes J joints, end sites included, and C channels."""

    names: tuple[str, ...]
    parents: Indices  # (J,)
    offsets: Array  # (J, 3)
    axes: Indices  # (J, 3): what each of a joint's angles turns about
    moving: NDArray[np.bool_]  # (J, 3): has a position channel
    channels: Indices  # (C, 3): POSITION, ANGLE or IGNORED; the joint; which of its three values


@dataclass(frozen=True)
class Header:
    hierarchy: Hierarchy
    frames: int | None
    frame_s: float  # NaN where it is no number
    end: int  # where the numbers start


def read_header(data: bytes) -> Header:
    """Reads the header of a file that is in UTF-8."""
    time = _FRAME_TIME.search(data, 0, MAX_HEADER_BYTES)
    if not time:
        if re.search(rb"\b(ROOT|JOINT)\s", data[:4096], re.IGNORECASE):
            raise UserError("no motion data (no `Frame Time:` after the skeleton): export it with its animation")
        raise UserError("not a BVH file (no `ROOT` joint): export the motion as BVH text")
    count = _FRAME_COUNT.search(data, max(time.start() - 100, 0), time.start())
    hierarchy = _hierarchy(data[: (count or time).start()])
    frame_s = to_number(time[1].decode(errors="replace"))
    return Header(hierarchy, int(count[1]) if count else None, frame_s, time.end())


def _hierarchy(data: bytes) -> Hierarchy:
    text = data.decode()
    names: list[str] = []
    parents: list[int] = []
    offsets: list[list[float]] = []
    axes: list[list[int]] = []
    channels: list[tuple[int, int, int]] = []
    inside = [-1]

    def refusal(cause: str) -> UserError:
        return UserError(f"line {line_number(text.encode(), len(text[: item.start()].encode()))}: {cause}")

    for item in _ITEM.finditer(text, max(text.find("HIERARCHY"), 0)):
        joint = inside[-1]
        if item["joint"] or item["site"]:
            names.append("" if item["site"] else clean(item["name"]) or f"joint {len(names)}")
            parents.append(joint)
            offsets.append([0, 0, 0])
            axes.append([])
            if len(names) > MAX_JOINTS:
                break
        elif len(channels) > MAX_CHANNELS:
            raise UserError(f"the skeleton has more than {MAX_CHANNELS} channels: export the body alone")
        elif item["brace"] == "{":
            if len(names) - 1 == joint:
                raise refusal("this `{` follows no ROOT, JOINT or End Site: remove it")
            inside.append(len(names) - 1)
        elif item.lastgroup and joint < 0:
            raise refusal(f"`{item[0].split()[0]}` is outside every joint: check the braces above it")
        elif item["brace"]:
            inside.pop()
        elif item["offset"] is not None:
            offsets[joint] = [to_number(word) for word in item["offset"].split(maxsplit=3)]
            if len(offsets[joint]) != 3 or not all(abs(value) < MAX_VALUE for value in offsets[joint]):
                raise refusal("OFFSET needs three numbers: correct it")
        elif item["channels"]:
            for word in item["channels"].lower().split():
                axis = "xyz".index(word[0])
                if word[1:4] == "rot" and len(axes[joint]) < 3:
                    channels.append((ANGLE, joint, len(axes[joint])))
                    axes[joint].append(axis)
                else:
                    channels.append((POSITION if word[1:4] in ("pos", "tra") else IGNORED, joint, axis))
    check_size(parents)
    if not channels:
        raise UserError("the skeleton has no CHANNELS: export it with its animation")
    padded = [own + [axis for axis in range(3) if axis not in own][: 3 - len(own)] for own in axes]
    moving = np.zeros((len(names), 3), bool)
    for quantity, joint, axis in channels:
        if quantity == POSITION:
            moving[joint, axis] = True
    return Hierarchy(
        tuple(names), np.array(parents), np.array(offsets, float), np.array(padded), moving, np.array(channels)
    )


def line_number(data: bytes, at: int) -> int:
    return 1 + max(data.count(b"\n", 0, at), data.count(b"\r", 0, at))
