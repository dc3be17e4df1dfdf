"""Gives every frame the latest face, and takes the head's rotation from its mesh.

The mesh follows the head far better than a body's landmarks do.
"""

import math

import numpy as np

from agent.arrays import Array
from agent.jit import kernel
from agent.motion import face
from agent.motion.skeleton import ROTATION, TIME
from agent.motion.timeouts import FACE_HELD_S

_FACE, _MESH_ROTATION = face.FACE, face.ROTATION.start


class MeshRotation:
    """Follows one person. Any way of cutting the same frames into blocks gives the same rows."""

    def __init__(self) -> None:
        self._latest = np.full(_FACE + 1, np.nan)  # the latest face, and then its time
        self._has_seen_face = False

    def push(self, rows: Array, faces: Array | None, camera: bool) -> tuple[Array, Array | None]:
        """Gives the rows, and the (T, FACE) face that stands at each. Only a `camera` shares the mesh's axes."""
        if faces is None:
            if not self._has_seen_face:
                return rows, None
            faces = np.full((len(rows), _FACE), np.nan)
        self._has_seen_face = True
        rows, faces = rows.copy(), np.array(faces, np.float64, order="C")
        _hold(rows, faces, self._latest, camera)
        return rows, faces


@kernel
def _hold(rows: Array, faces: Array, latest: Array, camera: bool) -> None:
    for i in range(len(rows)):
        t, has_face = rows[i, TIME], False
        for j in range(_FACE):
            has_face |= math.isfinite(faces[i, j])
        if has_face:
            latest[_FACE] = t
            for j in range(_FACE):
                latest[j] = faces[i, j] if math.isfinite(faces[i, j]) else math.nan
        if 0 <= t - latest[_FACE] <= FACE_HELD_S:
            for j in range(_FACE):
                faces[i, j] = latest[j]
            if camera and math.isfinite(latest[_MESH_ROTATION]):
                for j in range(4):
                    rows[i, ROTATION + j] = latest[_MESH_ROTATION + j]
