"""Frames at any rate to frames at 60 per second of source time."""

import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.jit import kernel
from agent.motion.skeleton import ROTATION, ROW, TIME

FPS = 60
SKIP, CONTINUE, RESTART = range(3)  # what to do with a source frame

# A grid point this close after a source frame takes that frame, instead of waiting for the next one.
_SNAP_S = 1e-3


class Resampler:
    """Interpolates linearly between the two source frames around each grid point, and never looks further ahead."""

    def __init__(self) -> None:
        self._state = np.zeros(ROW + 2)  # the previous row, the grid's origin, and the index of its next point

    def push(self, rows: Array, steps: NDArray[np.int64]) -> tuple[Array, NDArray[np.int64]]:
        """Returns the (N, ROW) frames for (T, ROW) rows, and (T + 1,) counts of the frames that come before each row.

        `steps` says what to do with each row. RESTART lays a new grid, and CONTINUE needs a later time.
        """
        return _resample(rows, steps, self._state)


@kernel
def _resample(rows: Array, steps: NDArray[np.int64], state: Array) -> tuple[Array, NDArray[np.int64]]:
    before = np.zeros(len(rows) + 1, np.int64)
    origin, point = state[ROW], state[ROW + 1]
    for i in range(len(rows)):
        if steps[i] == RESTART:
            origin, point = rows[i, TIME], 0.0
        reached = point if steps[i] == SKIP else np.floor((rows[i, TIME] - origin + _SNAP_S) * FPS) + 1
        before[i + 1] = before[i] + int(reached - point)
        point = reached

    frames = np.empty((before[-1], ROW))
    for i in range(len(rows)):
        if steps[i] == SKIP:
            continue
        row = rows[i]
        if steps[i] == RESTART:
            state[ROW], state[ROW + 1] = row[TIME], 0.0
        alike = 0.0
        for j in range(ROTATION, ROW):
            alike += row[j] * state[j]
        for n in range(before[i], before[i + 1]):
            t = state[ROW] + state[ROW + 1] / FPS
            state[ROW + 1] += 1
            back = 0.0 if steps[i] == RESTART else max(0.0, (row[TIME] - t) / (row[TIME] - state[TIME]))
            for j in range(ROW):
                earlier = -state[j] if j >= ROTATION and alike < 0 else state[j]  # q and -q are one rotation
                frames[n, j] = row[j] + back * (earlier - row[j]) if back > 0 and np.isfinite(earlier) else row[j]
            frames[n, TIME] = t
        for j in range(ROW):
            state[j] = row[j]
    return frames, before
