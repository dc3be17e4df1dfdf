"""Numbers in the text of a motion file, read by a kernel because such files hold millions of them."""

from collections.abc import Callable
from typing import cast

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from agent.jit import Function
from agent.motion.kinematics import formula

Bytes = NDArray[np.uint8]

MAX_VALUE = 1e9  # of a coordinate or an angle
SPACE, LINE_FEED, RETURN, MINUS = b" \n\r-"

_PLUS, _POINT, _COMMA, _ZERO, _NINE, _LOWER_E, _UPPER_E = b"+.,09eE"
_MAX_EXPONENT = 308
_POWERS = 10.0 ** np.arange(_MAX_EXPONENT + 1)
_inlined = cast(Callable[[Function], Function], register_jitable(inline="always", error_model="numpy"))


@formula
def letter_at(text: Bytes, at: int) -> int:
    """Returns a byte, or a line feed past the end. The index is unsigned to spare the check for a negative one."""
    letter = int(text[np.uint64(min(at, len(text) - 1))])
    return letter if at < len(text) else LINE_FEED


@_inlined
def read_number(text: Bytes, at: int, separator: int) -> tuple[float, int, int]:
    """Returns the number at `at`, with a decimal point or comma, or NaN; where it stops; and the letter there."""
    negative = letter_at(text, at) == MINUS
    at += negative | (letter_at(text, at) == _PLUS)
    value, digits, whole_digits = 0.0, 0, -1
    while True:
        letter = letter_at(text, at)
        if _ZERO <= letter <= _NINE:
            value = value * 10 + (letter - _ZERO)
            digits += 1
        elif whole_digits < 0 and (letter == _POINT or (letter == _COMMA and separator != _COMMA)):
            whole_digits = digits
        else:
            break
        at += 1
    exponent = 0
    if digits and (letter in (_LOWER_E, _UPPER_E)):
        sign = letter_at(text, at + 1)
        at += 2 if sign in (MINUS, _PLUS) else 1
        while _ZERO <= letter_at(text, at) <= _NINE:
            exponent = min(exponent * 10 + (letter_at(text, at) - _ZERO), 9999)
            at += 1
        exponent = -exponent if sign == MINUS else exponent
    if whole_digits >= 0:
        exponent -= digits - whole_digits
    power = _POWERS[min(abs(exponent), _MAX_EXPONENT)]
    value = value / power if exponent < 0 else value * power
    # Unless `text` is last used outside every branch, numba counts references to it, which doubles the time.
    return (-value if negative else value) if digits else np.nan, at, letter_at(text, at)
