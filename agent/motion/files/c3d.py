"""C3D files, by the format's manual at c3d.org.

The `c3d` library is not used: it refuses files with analogue channels at 59.94 frames a second, and silently ends those
that ezc3d wrote at frame 65,535.
"""

import math
import struct
from typing import Any, NamedTuple

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.files import decode
from agent.motion.files.limits import POSSIBLE_FPS, check_frames
from agent.motion.files.numbers import MAX_VALUE
from agent.motion.files.points import UNIT_NAMES, Points
from agent.tables import clean

BLOCK_BYTES = 512
LAST_IN_HEADER = 0xFFFF  # the header counts frames in 16 bits

_SIGNATURE = 0x50  # the second byte
_INTEL, _DEC, _MIPS = 84, 85, 86
_DAMAGED = "the C3D file is damaged ({}): export it again"


class _Header(NamedTuple):
    processor: int
    points: int
    analogue_words: int  # in each frame, after its points
    first: int  # frames count from 1
    last: int
    scale: float  # of integers; negative if the file has floats
    data_block: int
    fps: float

    @property
    def word(self) -> np.dtype[Any]:
        return np.dtype(_byte_order(self.processor) + ("f4" if self.scale < 0 else "i2"))

    @property
    def frame_words(self) -> int:
        return 4 * self.points + self.analogue_words


class _Parameter(NamedTuple):
    shape: bytes  # the length of each dimension
    data: bytes


def parse_c3d(data: bytes, fps: float | None = None) -> Points:
    if len(data) < 2 * BLOCK_BYTES or data[1] != _SIGNATURE:
        raise UserError("not a C3D file: export the take again")
    try:
        header = _header(data)
        parameters = _parameters(data, header)
    except (IndexError, struct.error):
        raise UserError(_DAMAGED.format("its parameters are cut short")) from None
    readings = _as_in_parameters(parameters, header), header
    header = next((reading for reading in readings if _fills(reading, data)), readings[0])
    samples = _samples(data, header)
    if not len(samples):
        raise UserError("it holds no points in any frame: export the markers' trajectories too")
    if not POSSIBLE_FPS[0] <= (rate := fps or header.fps) <= POSSIBLE_FPS[1]:
        raise UserError(f"its frame rate is {rate:g}: give the true rate with --fps")
    places = samples[:, :, :3]
    # A negative residual marks a point that was not seen.
    places[(samples[:, :, 3] < 0) | ~(np.abs(places).max(axis=2) < MAX_VALUE)] = np.nan

    # A parameter holds 255 labels, and further ones go on in LABELS2 and so on.
    labels = [label for number in ("", *range(2, 10)) for label in _texts(parameters.get(f"POINT:LABELS{number}"))]
    labels += [""] * (header.points - len(labels))
    unit = "".join(_texts(parameters.get("POINT:UNITS")))
    announced = header.last - header.first + 1
    truncated = f"the header's frame count is {announced}, but {len(samples)} follow (is the file truncated?)"
    return Points(
        names=[labels[i] or str(i) for i in range(header.points)],
        t=(max(header.first - 1, 0) + np.arange(len(samples))) / rate,
        places=places,
        unit=UNIT_NAMES.get(unit.lower()),
        warnings=(truncated,) if len(samples) < announced and header.last < LAST_IN_HEADER else (),
    )


def _byte_order(processor: int) -> str:
    return ">" if processor == _MIPS else "<"


def _floats(words: Array, processor: int) -> Array:
    """Converts the file's 32-bit words. DEC's have their halves swapped, and read four times too large."""
    with np.errstate(invalid="ignore"):
        if processor != _DEC:
            return words.astype(np.float64)
        halves = np.ascontiguousarray(words).view("<u2").reshape(*words.shape, 2)
        return np.ascontiguousarray(halves[..., ::-1]).view("<f4")[..., 0].astype(np.float64) / 4


def _header(data: bytes) -> _Header:
    processor = data[(max(data[0], 1) - 1) * BLOCK_BYTES + 3]
    if processor not in (_INTEL, _DEC, _MIPS):
        raise UserError(_DAMAGED.format(f"it names the unknown processor {processor}"))
    order = _byte_order(processor)
    points, analogue_words, first, last, scale, data_block, fps = struct.unpack_from(f"{order}2x4H2x4sH2x4s", data)
    scale, fps = _floats(np.frombuffer(scale + fps, f"{order}f4"), processor).tolist()
    return _Header(processor, points, analogue_words, first, last, scale, data_block, fps)


def _parameters(data: bytes, header: _Header) -> dict[str, _Parameter]:
    """Returns the parameters by names such as POINT:LABELS. Each entry says how far on the next one is."""
    groups, members = {}, {}
    at = (data[0] - 1) * BLOCK_BYTES + 4
    end = at + 255 * BLOCK_BYTES
    while 0 < at < min(end, len(data)) and data[at]:
        length, group = struct.unpack_from("bb", data, at)  # the length is negative if the entry is locked
        after_name = at + 2 + abs(length)
        name = data[at + 2 : after_name].decode("ascii", "replace").upper()
        (onward,) = struct.unpack_from(f"{_byte_order(header.processor)}H", data, after_name)
        if group < 0:
            groups[-group] = name
        else:
            size, dimensions = struct.unpack_from("bB", data, after_name + 2)
            start = after_name + 4 + dimensions
            shape = data[after_name + 4 : start]
            members[group, name] = _Parameter(shape, data[start : start + min(abs(size) * math.prod(shape), 1 << 16)])
        if not onward:
            break
        at = after_name + onward
    return {f"{groups.get(group)}:{name}": parameter for (group, name), parameter in members.items()}


def _as_in_parameters(parameters: dict[str, _Parameter], header: _Header) -> _Header:
    """Returns the header with the parameters' values. It only holds copies of them, which editors fail to update."""
    order = _byte_order(header.processor)

    def count(name: str) -> int | None:
        data = parameters[name].data if name in parameters else b""
        return struct.unpack(f"{order}H", data)[0] if len(data) == 2 else None

    def real(name: str) -> float:
        data = parameters[name].data if name in parameters else b""
        value = float(_floats(np.frombuffer(data, f"{order}f4"), header.processor)[0]) if len(data) == 4 else 0
        return value if math.isfinite(value) else 0

    header = header._replace(
        points=count("POINT:USED") or header.points,
        last=max(header.last, min(header.first + (count("POINT:FRAMES") or 0) - 1, LAST_IN_HEADER)),
        scale=real("POINT:SCALE") or header.scale,
        data_block=count("POINT:DATA_START") or header.data_block,
        fps=real("POINT:RATE") or header.fps,
    )
    channels, samples = count("ANALOG:USED"), real("ANALOG:RATE") / (header.fps or math.nan)
    if channels == 0 or (channels and 0.99 < samples < LAST_IN_HEADER):
        return header._replace(analogue_words=channels and channels * round(samples))
    return header


def _fills(header: _Header, data: bytes) -> bool:
    """Says whether the frames that the header describes end in the file's last block."""
    frames_bytes = (header.last - header.first + 1) * header.frame_words * header.word.itemsize
    return 0 <= len(data) - (header.data_block - 1) * BLOCK_BYTES - frames_bytes <= BLOCK_BYTES


def _texts(parameter: _Parameter | None) -> list[str]:
    """Returns a parameter's texts. Its first dimension is the length to which each text is padded."""
    if not parameter or not parameter.data:
        return []
    width = parameter.shape[0] if parameter.shape else 1
    padded = [parameter.data[at : at + width] for at in range(0, len(parameter.data), width)]
    lines = b"\n".join(b" ".join(text.replace(b"\0", b" ").splitlines()) for text in padded)
    return [clean(text) for text in decode(lines).split("\n")]


def _samples(data: bytes, header: _Header) -> Array:
    """Returns (T, N, 4) values: x, y, z and the residual."""
    if not header.points or not header.data_block:
        return np.empty((0, 0, 4))
    word, frame_words = header.word, header.frame_words
    section = memoryview(data)[(header.data_block - 1) * BLOCK_BYTES :]
    held = len(section) // (frame_words * word.itemsize)
    words = np.frombuffer(section, word, held * frame_words).reshape(held, frame_words)
    frames = header.last - header.first + 1
    if header.last == LAST_IN_HEADER or held > frames + LAST_IN_HEADER:  # a longer take than the header can count
        frames = 1 + np.flatnonzero(words.any(axis=1)).max(initial=-1)  # zeros pad the last block
    words = words[: max(frames, 0), : 4 * header.points]
    check_frames(len(words))
    with np.errstate(invalid="ignore"):
        samples = _floats(words, header.processor) if header.scale < 0 else words * header.scale
    return samples.reshape(len(words), header.points, 4)
