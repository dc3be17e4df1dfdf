"""Numbers in English words. The names of whole numbers come from Unicode's rules, through `unicode-rbnf`."""

import re
from functools import cache

from unicode_rbnf import FormatPurpose, RbnfEngine

MAX_DIGITS = 15  # a longer number is said digit by digit
MIN_CODE_DIGITS = 6  # so is one this long that has no commas and is not round
YEARS = range(1100, 2100)
NUMBER = r"(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
_PARTS = {2: ("half", "halves"), 4: ("quarter", "quarters")}
_engine = cache(RbnfEngine.for_language)  # it is loaded at the first number


def _named(number: int, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> str:
    return _engine("en").format_number(number, purpose).text.replace("oh-", "oh ")


def digits(written: str) -> str:
    """ "020" is "zero two zero"."""
    return " ".join(_named(int(digit)) for digit in written if digit.isdecimal())


def cardinal(written: str) -> str:
    """The words for anything that NUMBER matches."""
    whole, _, decimals = written.replace(",", "").partition(".")
    is_code = (whole.startswith("0") and whole != "0") or len(whole) > MAX_DIGITS
    said = digits(whole) if is_code or not whole else _named(int(whole))
    return f"{said} point {digits(decimals)}".strip() if decimals else said


def unexplained(written: str) -> str:
    """A number with no unit or sign, which may be a year or a code."""
    if len(written) == 4 and written.isdecimal() and int(written) in YEARS:
        return _named(int(written), FormatPurpose.YEAR)
    is_code = len(written) >= MIN_CODE_DIGITS and written.isdecimal() and not written.endswith("000")
    return digits(written) if is_code else cardinal(written)


def ordinal(written: str) -> str:
    return _named(int(written), FormatPurpose.ORDINAL)


def fraction(above: str, below: str) -> str:
    count, parts = int(above), int(below)
    if (count, parts) in ((24, 7), (50, 50), (20, 20), (9, 11)):
        return f"{cardinal(above)} {cardinal(below)}"
    if parts in (10, 100) and 1 < count <= parts:  # usually a score
        return f"{cardinal(above)} out of {cardinal(below)}"
    if not 0 < count < parts <= 16:
        return f"{cardinal(above)} over {cardinal(below)}"
    one, many = _PARTS.get(parts) or (ordinal(below), f"{ordinal(below)}s")
    return f"{cardinal(above)} {one if count == 1 else many}"


def clock(hours: str, minutes: str | None, half_day: str | None) -> str:
    """`half_day` is the "a" or the "p" of "a.m." or "p.m."."""
    said = [_named(int(hours))]
    if minutes and int(minutes):
        said.append(f"oh {digits(minutes[1])}" if minutes[0] == "0" else cardinal(minutes))
    elif not half_day:
        said.append("o'clock" if 0 < int(hours) <= 12 else "hundred")
    return " ".join([*said, f"{half_day.upper()}-M"] if half_day else said)


def plural(written: str) -> str:
    """ "1990" is "nineteen nineties", and "6" is "sixes"."""
    return re.sub("x$", "xe", re.sub("y$", "ie", unexplained(written))) + "s"


def roman(numeral: str) -> str:
    """The value of a Roman numeral, in digits."""
    values = [{"I": 1, "V": 5, "X": 10, "L": 50}[letter] for letter in numeral]
    following = [*values[1:], 0]
    return str(sum(-value if value < after else value for value, after in zip(values, following, strict=True)))
