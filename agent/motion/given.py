"""Takes motion in whichever form an embedding program has it."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec
import numpy as np

from agent.errors import MessageError
from agent.messages.frame import Frame
from agent.messages.wire import pack
from agent.motion.frames import decode_frame, from_frame
from agent.motion.skeleton import ROW, Motion


def as_motion(given: object) -> Motion:
    """Takes a `Motion`, or one `frame` message as a `Frame`, a dict, JSON or msgpack."""
    match given:
        case Motion():
            rows = np.ascontiguousarray(given.rows, np.float64)
            if rows.shape[1:] != (ROW,):
                raise MessageError(f"motion rows have shape {rows.shape}, where (frames, {ROW}) is needed")
            return given if rows is given.rows else replace(given, rows=rows)
        case Frame():
            return from_frame(given)
        case Mapping():
            return decode_frame(_packed(given))
        case bytes():
            return decode_frame(given)
        case str() if given.lstrip().startswith("{"):
            return decode_frame(given.encode(errors="replace"))
    raise MessageError(f"a {type(given).__name__} is no motion: give one `frame` as a dict, or what `read_bvh` returns")


def _packed(frame: Mapping[str, object]) -> bytes:
    try:
        return pack(msgspec.to_builtins(dict(frame), enc_hook=_listed))
    except (TypeError, OverflowError, RecursionError, UnicodeError) as error:
        raise MessageError(f"this is no `frame`: {error}") from None


def _listed(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise MessageError(f"a frame cannot hold a {type(value).__name__}: give numbers, lists and dicts")
