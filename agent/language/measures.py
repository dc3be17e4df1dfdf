"""Stated sizes, such as "two metres wide" and "a 30-foot tower"."""

import re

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
_FACTORS = {"hundred": 100, "thousand": 1000}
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
    start = unit
    while start > unit - 5 and (bare[start - 1] in _NUMBERS or bare[start - 1] in _FACTORS):
        start -= 1
    count = 0.0
    for word in bare[start:unit]:
        count = (count or 1) * _FACTORS[word] if word in _FACTORS else count + _NUMBERS[word]
    if not count:
        start -= 1
        digits = _GROUPING.sub("", bare[start]).replace(",", ".")
        if _DIGITS.fullmatch(digits):
            count = float(digits)
        elif bare[start - 3 : unit] in (["one", "and", "a", "half"], ["two", "and", "a", "half"]):
            count, start = _NUMBERS[bare[start - 3]] + 0.5, start - 3
        elif bare[start] in ("a", "an", "half"):
            count = 0.5 if "half" in bare[start - 1 : unit] else 1.0
    end = unit + 1 + (bare[unit + 1] == "in")
    named = bare[end] in _AXES or bare[end] in ("long", "length", "thick")
    metres = count * _METRES[bare[unit]]
    if not count:
        return None
    return Measure(metres, bare[end] if named else "", start, end + 1 if named else unit + 1, "long" in bare)
