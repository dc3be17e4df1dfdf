"""Stated sizes, such as "two metres wide" and "a 30-foot tower"."""

import re
import unicodedata

import msgspec

from agent.language.looks import Look, resized

_METRES = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("cm", "centimetre", "centimetres", "centimeter", "centimeters"), 0.01),
    **dict.fromkeys(("mm", "millimetre", "millimetres", "millimeter", "millimeters"), 0.001),
    **dict.fromkeys(("km", "kilometre", "kilometres", "kilometer", "kilometers"), 1000.0),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **dict.fromkeys(("inch", "inches"), 0.0254),
    **dict.fromkeys(("yard", "yards"), 0.9144),
    **dict.fromkeys(("mile", "miles"), 1609.0),
    **dict.fromkeys(("storey", "storeys", "story", "stories"), 3.0),
}
UNITS = frozenset(_METRES)
_AXES = {"wide": 0, "across": 0, "tall": 1, "high": 1, "deep": 2, "width": 0, "diameter": 0, "height": 1, "depth": 2}
_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {
    **{word: i for i, word in enumerate([*_SMALL.split(), "eighteen", "nineteen"], 1)},
    **{word: 10 * i for i, word in enumerate(_TENS.split(), 2)},
}
_FACTORS = ("hundred", "thousand")
_PARTS = {"half": 1 / 2, "thirds": 1 / 3, "quarter": 1 / 4, "quarters": 1 / 4}
_FRACTION = re.compile("([0-9]{1,2})[/\N{FRACTION SLASH}]([1-9][0-9]?)")
_AND_A_HALF = ["and", "a", "half"]
_DIGITS = re.compile(r"[0-9]{1,6}(\.[0-9]{1,6})?")
_GROUPING = re.compile(r",(?=[0-9]{3})")


class Measure(msgspec.Struct, frozen=True):
    metres: float
    dimension: str  # such as "wide"; empty if the text names none
    start: int  # its bare words
    end: int
    beside_length: bool  # the text gives a length too, so a width is the shorter way across

    def apply(self, look: Look) -> Look:
        """The other extents keep their proportion if the thing is round, or if no dimension is named."""
        extents = look.extents
        axis = extents.index(min(extents) if self.dimension == "thick" else max(extents))
        axis = _AXES.get(self.dimension, axis)
        if self.dimension in ("wide", "width") and (self.beside_length or look.shape in ("longish", "cylinder")):
            axis = 0 if extents[0] <= extents[2] else 2
        together = look.shape == "round3d" or not self.dimension
        paired = look.shape in ("round2d", "cylinder")
        follows = [i == axis or together or (paired and size == extents[axis]) for i, size in enumerate(extents)]
        factor = self.metres / extents[axis]
        return resized(look.shape, [size * factor if follows[i] else size for i, size in enumerate(extents)])


def measure_at(bare: list[str], unit: int) -> Measure | None:
    """The size whose unit is at this place, if a number comes before it."""
    start, count = _count_before(bare, unit)
    if not count:
        return None
    end = unit + 1
    if bare[end : end + 3] == _AND_A_HALF:  # "a metre and a half"
        count, end = count + 0.5, end + 3
    axis = end + (bare[end] == "in")
    named = bare[axis] in _AXES or bare[axis] in ("long", "length", "thick")
    metres = count * _METRES[bare[unit]]
    return Measure(metres, bare[axis] if named else "", start, axis + 1 if named else end, "long" in bare)


def _count_before(bare: list[str], end: int) -> tuple[int, float]:
    """Where the number that ends just before `end` starts, and its value, which is 0 if there is none."""
    last = bare[end - 1]
    if last in ("a", "an"):
        part = end - 1 - (bare[end - 2] == "of")  # "half a metre", "a quarter of a metre"
        return _count_before(bare, part) if bare[part - 1] in _PARTS else (end - 1, 1.0)
    if share := _PARTS.get(last):
        times = _NUMBERS.get(bare[end - 2], 1)
        start, whole = _count_before(bare, end - 3) if bare[end - 3] == "and" else (end, 0.0)  # "two and a half"
        return start if whole else end - 1 - (bare[end - 2] in _NUMBERS), whole + times * share
    if written := _FRACTION.fullmatch(unicodedata.normalize("NFKC", last)):
        has_whole = bool(_DIGITS.fullmatch(bare[end - 2]))
        return end - 1 - has_whole, int(written[1]) / int(written[2]) + (float(bare[end - 2]) if has_whole else 0)
    if _DIGITS.fullmatch(digits := _GROUPING.sub("", last).replace(",", ".")):
        return end - 1, float(digits)
    start = end
    while start > 1 and _is_in_number(bare, start - 1):
        start -= 1
    if bare[start - 1] == "point" and end - start == 1:  # "one point five"
        start, whole = _count_before(bare, start - 1)
        return start, whole + _NUMBERS.get(last, 0) / 10
    thousands = rest = 0
    for word in bare[start:end]:
        if word == "thousand":
            thousands, rest = 1000 * (rest or 1), 0
        else:
            rest = 100 * (rest or 1) if word == "hundred" else rest + _NUMBERS.get(word, 0)
    return start, thousands + rest


def _is_in_number(bare: list[str], i: int) -> bool:
    return bare[i] in _NUMBERS or bare[i] in _FACTORS or (bare[i] == "and" and bare[i - 1] in _FACTORS)
