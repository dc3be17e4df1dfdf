"""The canonical skeleton, as rows of numbers.

A row is one frame: `t`, nine joint positions, and the head's world quaternion (x, y, z, w). NaN means not tracked.
Space is right-handed, Y up, in metres. A block of frames is a C-contiguous float64 array (T, ROW).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from agent.arrays import Array

JOINTS = (
    "hips",
    "neck",
    "head",
    "left_shoulder",
    "left_elbow",
    "left_wrist",
    "right_shoulder",
    "right_elbow",
    "right_wrist",
)
HIPS, NECK, HEAD, LEFT_SHOULDER, LEFT_ELBOW, LEFT_WRIST, RIGHT_SHOULDER, RIGHT_ELBOW, RIGHT_WRIST = range(len(JOINTS))

TIME = 0
POSITIONS = 1
ROTATION = POSITIONS + 3 * len(JOINTS)
ROW = ROTATION + 4

ARM_M = 0.55
DEFAULT_SUBJECT = "user"


@dataclass(slots=True)
class Motion:
    """Consecutive frames of one person: a single live frame, or a whole file."""

    subject: str
    rows: Array  # (T, ROW)
    warnings: tuple[str, ...] = ()  # what a file reader mended or left out
    visit: int = 0  # changes when the subject's name passes to another tracked body
    face: Array | None = field(default=None, kw_only=True)  # (T, FACE) as in `face.py`; NaN where a frame has none
    camera: bool = field(default=False, kw_only=True)  # whether the tracker is a camera, which then stands along +Z
    recorded: bool = field(default=False, kw_only=True)  # whether the last frame is from a video, which may pause

    def cut(self, start: int, stop: int | None = None) -> "Motion":
        """Returns some of the frames, without the warnings."""
        face = None if self.face is None else self.face[start:stop]
        return Motion(
            self.subject, self.rows[start:stop], visit=self.visit, face=face, camera=self.camera, recorded=self.recorded
        )


def joined(parts: Sequence[Motion]) -> Motion:
    """Joins one person's blocks of frames."""
    first = parts[0]
    face = None
    if widths := [part.face.shape[1] for part in parts if part.face is not None]:
        faces = [np.full((len(part.rows), widths[0]), np.nan) if part.face is None else part.face for part in parts]
        face = np.concatenate(faces)
    rows = np.concatenate([part.rows for part in parts])
    warnings = tuple(warning for part in parts for warning in part.warnings)
    camera = any(part.camera for part in parts)
    return Motion(first.subject, rows, warnings, first.visit, face=face, camera=camera, recorded=parts[-1].recorded)


def positions(rows: Array) -> Array:
    """Returns a (T, 9, 3) view of the joint positions."""
    return rows[:, POSITIONS:ROTATION].reshape(len(rows), len(JOINTS), 3)


def to_rows(t: Array | float, joints: Array, head_rotation: Array | None = None) -> Array:
    """Joins (T,) times, (T, 9, 3) positions and (T, 4) quaternions. One frame may leave out the first axis."""
    flat = joints.reshape(-1, 3 * len(JOINTS))
    rows = np.empty((len(flat), ROW))
    rows[:, TIME] = t
    rows[:, POSITIONS:ROTATION] = flat
    rows[:, ROTATION:] = np.nan if head_rotation is None else head_rotation
    return rows
