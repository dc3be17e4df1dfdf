"""The seconds of a table's frames."""

import math
import re
from datetime import UTC, datetime

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.motion.files.limits import POSSIBLE_FPS
from agent.motion.files.tables.columns import CLOCK, Columns
from agent.tables import letters, to_number

LATEST_START_S = 600  # a clock that starts later is the tracker's own, and is moved to start at 0
ROUNDING_S = 0.006  # times that are this near to the header's rate were only rounded
AGREEING_SHARE = 0.05  # of their length, by which two clocks of one take may differ
LEAST_RISES_PER_FALL = 4  # a clock may slip or restart, but seldom
MAX_FRAME_STEP = 10  # a column that rises faster does not count frames

_HALF_DAY_S = 12 * 3600
# It may follow a date. Some scripts put a colon before the milliseconds, and Excel shows `03:07.2` with no hours.
_TIME_OF_DAY = re.compile(
    r"(?:.*[^\d:])?(?:(?P<h>\d{1,3}):|(?=\d+:\d+[.,]))(?P<m>\d\d?):(?P<s>\d\d?(?:[.,]\d+|:\d{3})?)(?: ?[AP]M)?", re.I
)
_UNITS_S = {"s": 1, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9}
_UNITS_BY_START = {"min": 60, "mil": 1e-3, "mic": 1e-6, "μ": 1e-6, "u": 1e-6, "m": 1e-3, "n": 1e-9, "t": 1e-7, "s": 1}
# Wider ranges would overlap: a Kinect's ticks would pass for microseconds, and frames' numbers for milliseconds.
_USUAL_FPS = (5, 245)
_USUAL_FPS_IN_SECONDS = (1.5, 1001)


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


def seconds(columns: Columns, lines: Array, fps: float | None) -> Array:
    """Returns the times of one person's (T, C) lines. `fps` overrules the table."""
    steps = np.diff(lines[:, columns.frames + columns.clocks], axis=0)
    if (steps < 0).sum() > LEAST_RISES_PER_FALL * (steps > 0).sum():
        raise UserError("the rows run from the last frame to the first: sort them by rising time")
    numbers = _frame_numbers(columns, lines)
    if fps:
        return numbers / fps
    rate = _stated_rate(columns, lines)
    clocks = {i: t for i in columns.clocks if (t := _read(lines[:, i], columns.titles[i])) is not None}
    if not clocks and rate:
        if columns.frames and len(steps) and (step := np.median(steps[:, 0])) > MAX_FRAME_STEP:
            title = columns.titles[columns.frames[0]]
            raise UserError(f"`{title}` rises by {step:g} a row at {rate:g} fps: give the rows' own rate with --fps")
        return numbers / rate
    if not clocks and columns.clocks:
        title = columns.titles[columns.clocks[0]]
        raise UserError(f"no usable times in `{title}`: name their true unit, as in `time_ms`, or give --fps")
    if not clocks:
        raise UserError("the table has no column of times: name it `time` or `time_ms`, or give the rate with --fps")
    lengths_s = {i: np.ptp(t) for i, t in clocks.items()}
    if min(lengths_s.values()) < (1 - AGREEING_SHARE) * max(lengths_s.values()):
        readings = " and ".join(f"{length:.3g} s by `{columns.titles[i]}`" for i, length in lengths_s.items())
        raise UserError(f"the take lasts {readings}: rename the column that is no clock, or give the rate with --fps")
    finest = clocks[max(clocks, key=lambda i: len(np.unique(lines[:, i])))]
    exact = finest[0] + (numbers - numbers[0]) / rate if rate else finest
    return exact if np.abs(exact - finest).max() < ROUNDING_S else finest


def is_absent(columns: Columns, lines: Array) -> bool:
    """Says whether nothing can be a rate or a clock. A column of any name may be one if it rises, except by ones."""
    steps = np.diff(lines[:, columns.others], axis=0)
    rising = (steps >= 0).all(axis=0) & ~np.isin(steps, (0, 1)).all(axis=0)
    rising &= ~np.isin(columns.others, columns.frames + columns.people)
    return not (columns.fps or columns.clocks or columns.rate is not None or rising.any())


def _stated_rate(columns: Columns, lines: Array) -> float | None:
    """Returns the header's or the column's frame rate. A column that varies is a script's speed, and gives none."""
    rates = {columns.fps} if columns.rate is None else set(lines[:, columns.rate].tolist())
    stated = [rate for rate in rates if rate and not math.isnan(rate)]
    return stated[0] if len(stated) == 1 and _is_within(stated[0], POSSIBLE_FPS) else None


def _frame_numbers(columns: Columns, lines: Array) -> Array:
    """Returns the frames' own numbers, less one if they count from 1, or else the lines' numbers."""
    for numbers in lines[:, columns.frames].T if len(lines) > 1 else ():
        if (np.abs(numbers) < 1e15).all() and 1 <= np.median(np.diff(numbers)) <= MAX_FRAME_STEP:
            return np.asarray(numbers - min(numbers[0], 1))
    return np.arange(float(len(lines)))


def _read(times: Array, title: str) -> Array | None:
    """Returns the column in seconds, or None if it is no clock, as the time that each frame took to process is not."""
    if not (np.abs(times) < 1e20).all():
        return None
    if len(times) == 1:
        return np.zeros(1)
    steps = np.diff(times)
    if np.count_nonzero(steps > 0) <= LEAST_RISES_PER_FALL * np.count_nonzero(steps < 0):
        return None
    times = _spread_repeats(times)
    step = float(np.median(np.diff(times)))
    return _past_midnight(times * unit_s) if step > 0 and (unit_s := _unit_s(title, step)) else None


def _unit_s(title: str, step: float) -> float | None:
    """Returns the unit in which `step` gives a believable frame rate. If the title names a unit, only that counts."""
    if (found := CLOCK.fullmatch(letters(title))) and found["unit"]:
        unit_s = next(unit_s for start, unit_s in _UNITS_BY_START.items() if found["unit"].startswith(start))
        return unit_s if _is_within(1 / (step * unit_s), POSSIBLE_FPS) else None
    rates = {name: 1 / (step * unit_s) for name, unit_s in _UNITS_S.items()}
    fitting = [name for name in rates if _is_within(rates[name], _USUAL_FPS_IN_SECONDS if name == "s" else _USUAL_FPS)]
    if len(fitting) > 1:
        readings = " or ".join(f"`time_{name}` for {rates[name]:.3g}" for name in fitting)
        raise UserError(f"`{title}` names no unit: call it {readings} frames a second, or give the rate with --fps")
    return _UNITS_S[fitting[0]] if fitting else None


def _is_within(fps: float, limits: tuple[float, float]) -> bool:
    return limits[0] <= round(fps, 1) <= limits[1]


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
