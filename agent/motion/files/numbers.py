"""Numbers in the text of a motion file, read by a kernel because such files hold millions of them."""

import numpy as np
from numpy.typing import NDArray

from agent.motion.kinematics import formula

Bytes = NDArray[np.uint8]

MAX_VALUE = 1e9  # of a coordinate or an angle
SPACE, LINE_FEED, RETURN, MINUS = b" \n\r-"

_PLUS, _POINT, _COMMA, _ZERO, _NINE, _LOWER_E, _UPPER_E = b"+.,09eE"
_MAX_EXPONENT = 308
_POWERS = 10.0 ** np.arange(_MAX_EXPONENT + 1)


@formula
def read_number(text: Bytes, at: int, end: int, separator: int) -> tuple[float, int]:
    """The number that starts at `at`, with a decimal point or comma, and where it stops. NaN if it has no digits."""
    negative = text[at] == MINUS
    if negative or text[at] == _PLUS:
        at += 1
    value, digits, whole_digits = 0.0, 0, -1
    while at < end:
        letter = text[at]
        if _ZERO <= letter <= _NINE:
            value = value * 10 + (letter - _ZERO)
            digits += 1
        elif whole_digits < 0 and (letter == _POINT or (letter == _COMMA and separator != _COMMA)):
            whole_digits = digits
        else:
            break
        at += 1
    exponent = 0
    if digits and at + 1 < end and (text[at] == _LOWER_E or text[at] == _UPPER_E):
        downwards = text[at + 1] == MINUS
        at += 2 if downwards or text[at + 1] == _PLUS else 1
        while at < end and _ZERO <= text[at] <= _NINE:
            exponent = min(exponent * 10 + (text[at] - _ZERO), 9999)
            at += 1
        exponent = -exponent if downwards else exponent
    if whole_digits >= 0:
        exponent -= digits - whole_digits
    power = _POWERS[min(abs(exponent), _MAX_EXPONENT)]
    value = value / power if exponent < 0 else value * power
    return (-value if negative else value) if digits else np.nan, at
