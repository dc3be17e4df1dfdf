"""C3D files. The `c3d` library reads the parameters; the frames are one array, which NumPy reads far sooner."""

import io
import warnings
from typing import Any

import c3d
import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.motion.files.limits import check_frames
from agent.motion.files.numbers import MAX_VALUE
from agent.motion.files.points import UNIT_NAMES, Points
from agent.tables import clean

BLOCK_BYTES = 512
_SIGNATURE = 0x50  # the second byte


def parse_c3d(data: bytes, fps: float | None = None) -> Points:
    if len(data) < 2 * BLOCK_BYTES or data[1] != _SIGNATURE:
        raise UserError("not a C3D file: export the take again")
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):  # about its analogue channels
            reader = c3d.Reader(io.BytesIO(data))
            count, announced = int(reader.point_used), int(reader.frame_count)
            first, rate = int(reader.first_frame), fps or float(reader.point_rate)
            names = _labels(reader) if count else []
            unit = parameter.string_value if (parameter := reader.get("POINT:UNITS")) else ""
            samples = _samples(reader, data) if count else np.empty((0, 0, 4))
    except Exception as error:  # the library lets through whatever a damaged file causes
        raise UserError(f"the C3D file is damaged ({clean(str(error))[:200]}): export it again") from None
    if not count or not len(samples):
        raise UserError("it holds no points in any frame: export the markers' trajectories too")
    if not 1 <= rate <= 10_000:
        raise UserError(f"its frame rate is {rate:g}: give the true rate with --fps")
    check_frames(len(samples))
    places = samples[:, :, :3]
    # A negative residual marks a point that was not seen.
    places[(samples[:, :, 3] < 0) | ~(np.abs(places).max(axis=2) < MAX_VALUE)] = np.nan
    truncated = f"the header's frame count is {announced}, but {len(samples)} follow (is the file truncated?)"
    return Points(
        names=[names[i] if i < len(names) and names[i] else str(i) for i in range(count)],
        t=(max(first - 1, 0) + np.arange(len(samples))) / rate,
        places=places,
        unit=UNIT_NAMES.get(unit.strip(" \0").lower()),
        warnings=(truncated,) if len(samples) < announced else (),
    )


def _labels(reader: Any) -> list[str]:
    """A parameter holds 255 labels, and further ones go on in LABELS2 and so on."""
    parameters = [reader.get(f"POINT:LABELS{number}") for number in ("", *range(2, 10))]
    return [clean(str(label).strip("\0")) for parameter in parameters if parameter for label in parameter.string_array]


def _samples(reader: Any, data: bytes) -> Array:
    """(T, N, 4): x, y, z and the residual. In the file, each frame's analogue samples follow its points."""
    is_float = reader.point_scale < 0
    word = np.dtype((">" if reader.proc_type == "MIPS" else "<") + ("f4" if is_float else "i2"))
    point_words = 4 * int(reader.point_used)
    frame_words = point_words + int(reader.header.analog_count)
    section = memoryview(data)[(int(reader.header.data_block) - 1) * BLOCK_BYTES :]
    frames = max(min(int(reader.frame_count), len(section) // (frame_words * word.itemsize)), 0)
    words = np.frombuffer(section, word, frames * frame_words).reshape(frames, frame_words)[:, :point_words]
    scale = 1.0 if is_float else float(reader.point_scale)
    if is_float and reader.proc_type == "DEC":  # its floats have their halves swapped, and read four times too large
        halves = np.ascontiguousarray(words).view("<u2").reshape(frames, point_words, 2)
        words, scale = np.ascontiguousarray(halves[:, :, ::-1]).view(word), 0.25
    samples: Array = np.multiply(words.reshape(frames, point_words // 4, 4), scale, dtype=np.float64)
    return samples
