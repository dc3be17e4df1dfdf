"""The seconds of a table's frames, from whatever clock it has."""

import math
import re
from datetime import UTC, datetime

import numpy as np

from agent.arrays import Array
from agent.tables import to_number

LATEST_START_S = 600  # a clock that starts later is the tracker's own, and is moved to start at 0

_HALF_DAY_S = 12 * 3600
# After any date, or a count of days. Some scripts put a colon before the milliseconds, and Excel drops the hours.
_TIME_OF_DAY = re.compile(
    r"(?:.*[^\d:])?(?:(?P<h>\d{1,3}):)?(?P<m>\d\d?):(?P<s>\d\d?(?:[.,]\d+|:\d{3})?)(?: ?[AP]M)?", re.IGNORECASE
)
_UNITS_S = {
    **dict.fromkeys(("min", "minutes"), 60.0),
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "usec", "micros", "microseconds"), 1e-6),
    "ticks": 1e-7,
    **dict.fromkeys(("ns", "nanos", "nanoseconds"), 1e-9),
}
# The steps between frames that show an unnamed unit. Steps from 0.5 to 4 are the frames' own numbers.
_UNIT_BY_STEP = ((1e-4, 0.5, 1.0), (4, 500, 1e-3), (4e3, 1.5e5, 1e-6), (1.5e5, 4e6, 1e-7), (4e6, 5e8, 1e-9))


def parse_time(text: str) -> float:
    """A number, or the seconds of a date and time in ISO 8601, or else of a time of day. NaN for anything else."""
    if ":" not in text:
        return to_number(text)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return _time_of_day(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _time_of_day(text: str) -> float:
    if not (found := _TIME_OF_DAY.fullmatch(text[-60:])):
        return math.nan
    return 3600 * int(found["h"] or 0) + 60 * int(found["m"]) + to_number(found["s"].replace(":", "."))


def runs_forward(times: Array) -> bool:
    """A clock does, but for a slip or a restart. How long each frame took to process does not."""
    steps = np.diff(times)
    return bool(np.count_nonzero(steps > 0) > 4 * np.count_nonzero(steps < 0))


def from_times(times: Array, title: str, numbers: Array, own_fps: float | None) -> Array | None:
    """Seconds from the column with that `title`, or None if it gives none. `numbers` are the frames' own."""
    if len(times) > 1 and not runs_forward(times):
        return None
    times = _between_ticks(times)
    step = float(np.median(np.diff(times))) if len(times) > 1 else 1 / 30
    last_word = re.findall(r"[a-z]+", "a " + re.sub("(?<=[a-z])(?=[A-Z])", " ", title).lower())[-1]
    by_step = next((unit_s for least, most, unit_s in _UNIT_BY_STEP if least <= step < most), None)
    if not (unit_s := _UNITS_S.get(last_word, by_step)) or step <= 0:
        return None
    t = _past_midnight(times * unit_s)
    # Times are often rounded to a few digits, which would read as jitter. The frames' numbers are exact.
    exact = t[0] + (numbers - numbers[0]) / own_fps if own_fps else t
    return exact if np.abs(exact - t).max() < 0.006 else t


def _past_midnight(t: Array) -> Array:
    """Times of day start again at midnight, and on a 12-hour clock also at one."""
    back = -np.diff(t, prepend=t[0])
    half_days = np.round(back / _HALF_DAY_S)
    wrapped = (half_days > 0) & (np.abs(back - half_days * _HALF_DAY_S) < 60)
    return t + _HALF_DAY_S * np.cumsum(half_days * wrapped)


def counts_frames(times: Array) -> bool:
    steps = np.diff(times)
    return len(steps) > 0 and steps.min() >= 0 and 1 <= float(np.median(steps)) < 4


def from_numbers(numbers: Array, fps: float) -> Array:
    return (numbers - min(numbers[0], 1)) / fps


def _between_ticks(times: Array) -> Array:
    """Where most frames share their time with the one before, as with whole seconds, they are spread evenly."""
    ticks = np.flatnonzero(np.diff(times) > 0) + 1
    if not 2 <= len(ticks) < len(times) / 2:
        return times
    step = np.median(np.diff(times[ticks]) / np.diff(ticks))
    frames = np.arange(len(times))
    beyond = frames - frames.clip(ticks[0], ticks[-1])
    spread: Array = np.interp(frames, ticks, times[ticks]) + step * beyond
    return spread


def from_start(clocks: list[Array]) -> list[Array]:
    """Everyone's seconds, moved alike."""
    start = min(t[0] for t in clocks)
    return clocks if 0 <= start <= LATEST_START_S else [t - start for t in clocks]
