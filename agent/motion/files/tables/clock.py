"""The seconds of a table's frames."""

import math
import re
from datetime import UTC, datetime

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.motion.files.tables.columns import CLOCK, Columns
from agent.motion.rigs.markers import key
from agent.tables import to_number

LATEST_START_S = 600  # a clock that starts later is the tracker's own, and is moved to start at 0
ROUNDING_S = 0.006  # times that are this near to the header's rate were only rounded
AGREEING_SHARE = 0.05  # of their length, by which two clocks of one take may differ
MAX_FRAME_STEP = 10  # a column that rises faster does not count frames

_HALF_DAY_S = 12 * 3600
# It may follow a date. Some scripts put a colon before the milliseconds, and Excel shows `03:07.2` with no hours.
_TIME_OF_DAY = re.compile(
    r"(?:.*[^\d:])?(?:(?P<h>\d{1,3}):|(?=\d+:\d+[.,]))(?P<m>\d\d?):(?P<s>\d\d?(?:[.,]\d+|:\d{3})?)(?: ?[AP]M)?", re.I
)
_UNITS_S = {"s": 1, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9}
_UNITS_BY_START = {"min": 60, "mil": 1e-3, "mic": 1e-6, "μ": 1e-6, "u": 1e-6, "m": 1e-3, "n": 1e-9, "t": 1e-7, "s": 1}
# Wider ranges would overlap: a Kinect's ticks would pass for microseconds, and frames' numbers for milliseconds.
_USUAL_FPS, _USUAL_FPS_IN_SECONDS = (5, 245), (1.5, 1001)


def parse_time(text: str) -> float:
    """Returns a number, or the seconds of an ISO 8601 date and time or of a time of day. Anything else is NaN."""
    if ":" not in text:
        return to_number(text)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        if not (found := _TIME_OF_DAY.fullmatch(text[-60:])):
            return math.nan
        return 3600 * int(found["h"] or 0) + 60 * int(found["m"]) + to_number(found["s"].replace(":", "."))
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def seconds(columns: Columns, lines: Array, fps: float | None) -> Array | None:
    """Returns the times of one person's (T, C) lines, or None if nothing gives them. `fps` overrules the table."""
    numbers = _frame_numbers(columns, lines)
    if fps:
        return numbers / fps
    stated = columns.fps if columns.rate is None else float(lines[0, columns.rate])
    by_rate = numbers / stated if stated and 1 <= stated <= 10_000 else None
    clocks = {columns.titles[i]: t for i in columns.clocks if (t := _read(lines[:, i], columns.titles[i])) is not None}
    if not clocks:
        return by_rate
    lengths_s = {title: np.ptp(t) for title, t in clocks.items()}
    if min(lengths_s.values()) < (1 - AGREEING_SHARE) * max(lengths_s.values()):
        readings = " and ".join(f"{length:.3g} s by `{title}`" for title, length in lengths_s.items())
        raise UserError(f"the take lasts {readings}: rename the column that is no clock, or give the rate with --fps")
    finest = max(columns.clocks, key=lambda i: (columns.titles[i] in clocks, len(np.unique(lines[:, i]))))
    t = clocks[columns.titles[finest]]
    exact = t if by_rate is None else t[0] + by_rate - by_rate[0]
    return exact if np.abs(exact - t).max() < ROUNDING_S else t


def _frame_numbers(columns: Columns, lines: Array) -> Array:
    """Returns the frames' own numbers, less one if they count from 1, or else the lines' numbers."""
    numbers = lines[:, columns.frame] if columns.frame is not None else np.full(len(lines), np.nan)
    if len(numbers) > 1 and (np.abs(numbers) < 1e15).all() and 1 <= np.median(np.diff(numbers)) <= MAX_FRAME_STEP:
        return numbers - min(numbers[0], 1)
    return np.arange(float(len(lines)))


def _read(times: Array, title: str) -> Array | None:
    """Returns the column in seconds, or None if it is no clock, as the time that each frame took to process is not."""
    if not (np.abs(times) < 1e20).all():
        return None
    if len(times) == 1:
        return np.zeros(1)
    steps = np.diff(times)
    if np.count_nonzero(steps > 0) <= 4 * np.count_nonzero(steps < 0):  # a clock may slip or restart, but seldom
        return None
    times = _spread_repeats(times)
    step = float(np.median(np.diff(times)))
    return _past_midnight(times * unit_s) if step > 0 and (unit_s := _unit_s(title, step)) else None


def _unit_s(title: str, step: float) -> float | None:
    """Returns the unit that the title names, or else the only one in which `step` gives a usual frame rate."""
    if (found := CLOCK.fullmatch(key(title))) and found["unit"]:
        return next(unit_s for start, unit_s in _UNITS_BY_START.items() if found["unit"].startswith(start))
    rates = {}
    for name, unit_s in _UNITS_S.items():
        least, most = _USUAL_FPS_IN_SECONDS if name == "s" else _USUAL_FPS
        if least <= (fps := 1 / (step * unit_s)) * 1.001 and fps <= most:
            rates[name] = fps
    if len(rates) > 1:
        readings = " or ".join(f"`time_{name}` for {fps:.3g}" for name, fps in rates.items())
        raise UserError(f"`{title}` names no unit: call it {readings} frames a second, or give the rate with --fps")
    return next((_UNITS_S[name] for name in rates), None)


def _past_midnight(t: Array) -> Array:
    """Makes times of day run on where they start again: at midnight, and on a 12-hour clock also at one."""
    back = -np.diff(t, prepend=t[0])
    half_days = np.round(back / _HALF_DAY_S)
    wrapped = (half_days > 0) & (np.abs(back - half_days * _HALF_DAY_S) < 60)
    return t + _HALF_DAY_S * np.cumsum(half_days * wrapped)


def _spread_repeats(times: Array) -> Array:
    """Spreads the frames evenly where most share their time with the one before, as with whole seconds."""
    changes = np.flatnonzero(np.diff(times) > 0) + 1
    if not 2 <= len(changes) < len(times) / 2:
        return times
    step = np.median(np.diff(times[changes]) / np.diff(changes))
    frames = np.arange(len(times))
    beyond = frames - frames.clip(changes[0], changes[-1])
    spread: Array = np.interp(frames, changes, times[changes]) + step * beyond
    return spread


def from_start(clocks: list[Array]) -> list[Array]:
    """Moves everyone's times alike, so that a clock that starts late starts at 0."""
    start = min(t[0] for t in clocks)
    return clocks if 0 <= start <= LATEST_START_S else [t - start for t in clocks]
