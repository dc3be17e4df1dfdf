"""Takes the head's rotation from the face mesh, which follows it far better than a body's landmarks do."""

import math

from agent.arrays import Array
from agent.motion import face
from agent.motion.skeleton import ROTATION, TIME, Motion

HOLD_S = 0.5  # a mesh may come with only some frames, so its rotation stands for this long


class MeshRotation:
    """Follows one person. Any way of cutting the same frames into blocks gives the same rows."""

    def __init__(self) -> None:
        self._rotation: list[float] = []
        self._seen_s = -math.inf

    def rows(self, motion: Motion) -> Array:
        """The motion's rows, with the mesh's rotation wherever there is one in the same axes as the body."""
        if not motion.camera or (motion.face is None and not self._rotation):
            return motion.rows
        rows = motion.rows.copy()
        for index, t in enumerate(rows[:, TIME].tolist()):
            if motion.face is not None and math.isfinite(motion.face[index, face.ROTATION.start]):
                self._rotation, self._seen_s = motion.face[index, face.ROTATION].tolist(), t
            if 0 <= t - self._seen_s <= HOLD_S:
                rows[index, ROTATION:] = self._rotation
        return rows
