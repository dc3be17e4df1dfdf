"""BVH files, of any rig, as skeleton rows. Past the opening few frames, no row depends on a later one."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.files import as_utf8, within
from agent.motion.files.bvh_header import ANGLE, Header, read_header
from agent.motion.files.bvh_lines import MAX_OPENING_LINES, Block, Lines
from agent.motion.files.limits import check_frames, read_bytes
from agent.motion.files.opening import MIRRORED, FileMotion, Opening, frames_text, t_pose_warning
from agent.motion.rigs.calibration import Calibration, calibrate
from agent.motion.rigs.mapping import Anatomy, Choices, find_body, read_mapping
from agent.motion.rigs.rig import Pose, Rig
from agent.motion.skeleton import HEAD, LEFT_ELBOW, LEFT_SHOULDER, POSITIONS, RIGHT_ELBOW, RIGHT_SHOULDER
from agent.tables import clean

EULER_JOINTS = [LEFT_SHOULDER, LEFT_ELBOW, RIGHT_SHOULDER, RIGHT_ELBOW, HEAD]
_BLOCK = 512  # frames at a time, so that they stay in the processor's cache


@dataclass(slots=True, kw_only=True)
class Clip(FileMotion):
    """A BVH file. `euler` is the file's own angles of EULER_JOINTS about x, y and z: (T, 5, 3), in degrees."""

    frame_s: float
    euler: Array


def read_bvh(
    path: Path | str, *, fps: float | None = None, mapping: Path | str | None = None, up: str | None = None
) -> Clip:
    """Reads a file. `fps` overrules its header, `up`, such as "+Z", its up axis, and `mapping` its joints' names."""
    choices = read_mapping(Path(mapping)) if mapping else ()
    path = Path(path)
    data = read_bytes(path)
    with within(path):
        return parse_bvh(data, clean(path.stem), fps=fps, choices=choices, up=up)


def parse_bvh(
    data: bytes, subject: str, *, fps: float | None = None, choices: Choices = (), up: str | None = None
) -> Clip:
    """Reads the contents of a BVH file."""
    data = as_utf8(data)
    header = read_header(data)
    frame_s = 1 / fps if fps else header.frame_s
    if not 1e-4 <= frame_s <= 1:
        raise UserError(f"`Frame Time` is {frame_s:g}, not the seconds between frames: give the true rate with --fps")
    lines, rig = Lines(data, header.hierarchy).settled(header.end)
    start = _find_start(lines, rig, find_body(rig, choices), header.end, frame_s, up)
    warnings = []
    if start.calibration.mirrored:
        warnings.append(MIRRORED)
    if (roots := rig.parents.count(-1)) > 1:
        warnings.append(f"the file has {roots} skeletons: read one; a mapping file can name the joints of another")
    rows, euler = _read_movement(lines, rig, header, start, frame_s, warnings)
    held = start.posed if start.measured else 0
    if held:
        warnings.append(t_pose_warning(held))
    elif start.posed:
        warnings.append(f"left out {frames_text(start.posed)} of an opening T-pose or rest pose")
    opening, rows, euler = rows[:held], rows[held:], euler[held:]
    return Clip(
        subject, rows, tuple(warnings), calibration=start.calibration, frame_s=frame_s, euler=euler, opening=opening
    )


class _Start(NamedTuple):
    """The first frame to read, and what came before it."""

    calibration: Calibration
    frame: int
    at: int  # in the file
    posed: int  # frames of the opening pose
    measured: bool  # they are a person's, and are read too
    faulty: list[int]  # where the unusable lines are


def _find_start(lines: Lines, rig: Rig, body: Anatomy, at: int, frame_s: float, up: str | None) -> _Start:
    faulty: list[int] = []

    def usable(at: int, faulty: list[int]) -> Iterator[tuple[Block, Pose]]:
        for block in lines.blocks(at, 1):
            pose = Pose(*(part[0].tolist() for part in lines.world(block)))
            tracked = math.isfinite(sum(sum(pose.places[joint]) for joint in body.joints if joint >= 0))
            if tracked and block.counts[0] == len(lines.hierarchy.channels):
                yield block, pose
            elif len(faulty) < MAX_OPENING_LINES:
                faulty.append(block.starts[0])
            else:
                return

    frames = usable(at, faulty)
    opening = Opening(body, frame_s)
    posed = 0
    if not (first := next(frames, None)):
        raise UserError(f"no usable frame ({lines.fault(faulty[0])}): export the file again")
    for block, pose in itertools.chain([first], frames):
        at_rest = not block.values[ANGLE, 0, 1:].any() and np.array_equal(block.values, first[0].values)
        if opening.is_over(pose, at_rest):
            break
        posed += 1
    else:  # nothing follows the pose, so it is what the file is about
        (block, pose), posed = first, 0
    start = int(block.starts[0])
    later = (each for _, each in itertools.islice(usable(start, []), 1, MAX_OPENING_LINES))
    calibration = calibrate(rig, body, itertools.chain([pose], later), t_pose=opening.t_pose, up=up)
    if opening.measured:
        return _Start(calibration, 0, at, posed, True, [])
    faulty = [line for line in faulty if line < start]
    return _Start(calibration, posed + len(faulty), start, posed, False, faulty)


def _read_movement(
    lines: Lines, rig: Rig, header: Header, start: _Start, frame_s: float, warnings: list[str]
) -> tuple[Array, Array]:
    """Returns the rows and the Euler angles. Only the joints that move the canonical ones are worked out."""
    lines, renumber = lines.only(rig.needed_for(start.calibration.joints.tolist()))
    calibration = replace(start.calibration, joints=renumber[start.calibration.joints])
    turning = calibration.joints[EULER_JOINTS]
    by_axis = np.argsort(lines.hierarchy.axes[turning])
    columns = POSITIONS + 3 * np.flatnonzero(calibration.joints >= 0)
    parts = []
    read = start.frame
    faulty = [np.array(start.faulty, np.int64)]
    for block in lines.blocks(start.at, _BLOCK):
        t = np.arange(read, read + len(block.counts), dtype=np.float64) * frame_s
        read += len(t)
        check_frames(read)
        rows = calibration.rows(t, *lines.world(block))
        angles = block.values[ANGLE][:, turning[:, None], by_axis]
        keep = (block.counts == len(lines.hierarchy.channels)) & np.isfinite(rows[:, columns].sum(axis=1))
        parts.append((rows[keep], angles[keep]))
        faulty.append(block.starts[~keep])
    rows, euler = map(np.concatenate, zip(*parts, strict=True))
    euler[:, turning < 0] = np.nan

    unusable = np.concatenate(faulty)
    too_few = read < (header.frames or 0)
    # Without its line end, the last line of a file that is too short may have lost digits.
    if block.counts[-1] < len(lines.hierarchy.channels) or (too_few and not lines.data[-1:].isspace()):
        warnings.append(f"the file is truncated in frame {read - 1}: left out 1 frame")
        if keep[-1]:
            rows, euler = rows[:-1], euler[:-1]
        else:
            unusable = unusable[:-1]
    elif header.frames not in (None, read):
        cause = " (is the file truncated?)" if too_few else ""
        warnings.append(f"the header's frame count is {header.frames}, but {read} follow{cause}: used those")
    if len(unusable):
        warnings.append(f"left out {frames_text(len(unusable))} that cannot be used ({lines.fault(unusable[0])})")
    if calibration.joints[HEAD] >= 0 and (unknown := int(np.isnan(euler[:, -1].sum(axis=1)).sum())):
        warnings.append(f"the head's rotation is nan in {frames_text(unknown)}: kept their positions")
    return rows, euler
