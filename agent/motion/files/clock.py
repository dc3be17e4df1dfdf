"""The seconds of a table's frames, from whatever clock it has."""

import re
from datetime import UTC, datetime

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.tables import parse_clock, to_number

LATEST_START_S = 600  # a clock that starts later is the tracker's own, and is moved to start at 0

_UNITS_S = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "usec", "micros", "microseconds"), 1e-6),
    "ticks": 1e-7,
    **dict.fromkeys(("ns", "nanos", "nanoseconds"), 1e-9),
}
# The steps between frames that show an unnamed unit. Steps from 0.5 to 4 are the frames' own numbers.
_UNIT_BY_STEP = ((1e-4, 0.5, 1.0), (4, 500, 1e-3), (4e3, 1.5e5, 1e-6), (1.5e5, 4e6, 1e-7), (4e6, 5e8, 1e-9))


def parse_time(text: str) -> float:
    """A number, or the seconds of a time of day or of a date and time in ISO 8601. NaN for anything else."""
    if ":" not in text:
        return to_number(text)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return parse_clock(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def seconds(
    times: Array | None,
    title: str,
    numbers: Array,
    *,
    fps: float | None,
    own_fps: float | None,
    usual_fps: float | None,
) -> Array:
    """One person's, from a column of `times` with that `title`, or else from the frames' `numbers` and a rate.

    `fps` is the user's, which overrules all else. `own_fps` is the file's, and `usual_fps` that of its kind of tracker.
    """
    if own_fps is not None and not 1 <= own_fps <= 10_000:
        own_fps = None
    if times is not None and not fps:
        steps = np.diff(times)
        step = float(np.median(steps)) if len(steps) else 1 / 30
        named = _UNITS_S.get(re.findall(r"[a-z]+", "a " + re.sub("(?<=[a-z])(?=[A-Z])", " ", title).lower())[-1])
        unit_s = named or next((unit_s for least, most, unit_s in _UNIT_BY_STEP if least <= step < most), None)
        if unit_s and step > 0:
            t = times * unit_s
            # Times are often rounded to a few digits, which would read as jitter. The frames' numbers are exact.
            exact = t[0] + (numbers - numbers[0]) / own_fps if own_fps else t
            return exact if np.abs(exact - t).max() < 0.006 else t
        if step >= 1 and steps.min() >= 0 and step < 4:
            numbers = times
    if not (rate := fps or own_fps or usual_fps):
        cause = f"has no usable times in `{title}`" if title else "has no column of times"
        raise UserError(f"the table {cause}: give its frame rate with --fps")
    return (numbers - min(numbers[0], 1)) / rate


def from_start(clocks: list[Array]) -> list[Array]:
    """Everyone's seconds, moved alike."""
    start = min(t[0] for t in clocks)
    return clocks if 0 <= start <= LATEST_START_S else [t - start for t in clocks]
