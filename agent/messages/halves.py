"""Emoji that were cut in two between the pieces of a stream, as JavaScript and C# can cut their UTF-16 strings.

Half of a surrogate pair cannot be encoded. So each half travels as a private-use character, until it meets the other.
"""

import re

_SHIFT = 0x10F000 - 0xD800
_SURROGATE = re.compile("[\ud800-\udfff]")
_CARRIED = re.compile("[\U0010f000-\U0010f7ff]+")
_FIRST_HALF_AT_END = re.compile("[\U0010f000-\U0010f3ff]\\Z")


def carry(text: str) -> str:
    """Gives the text in a form that can be encoded."""
    return _SURROGATE.sub(lambda half: chr(ord(half[0]) + _SHIFT), text)


def rejoin(text: str, more: bool) -> tuple[str, str]:
    """Joins the pairs of a carried text and drops stray halves. Also gives a last half that waits for `more`."""
    waiting = text[-1] if more and _FIRST_HALF_AT_END.match(text[-1:]) else ""
    return _CARRIED.sub(_joined, text), waiting


def _joined(halves: re.Match[str]) -> str:
    surrogates = "".join(chr(ord(half) - _SHIFT) for half in halves[0])
    return surrogates.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
