"""The rules for subjects' names, wherever they are compared."""

import re
import unicodedata

from agent.motion.skeleton import DEFAULT_SUBJECT

# The names that the page and the trackers' sources make up, with or without the number that a second body gets.
_CAMERA = "camera-[0-9a-f]{6}"
_TRACKER = r"(axis|mocopi|natnet|rokoko|vmc|xsens)-\d+|qualisys"
_VENDOR = r"char\d+|skeleton[ _]?\d*|kinectmocap\d*"  # what Axis, Motive and LSL's Kinect connector call anyone
_ANONYMOUS = re.compile(rf"({DEFAULT_SUBJECT}|{_CAMERA}|{_TRACKER}|{_VENDOR})(-\d+)?")


def name_key(name: str) -> str:
    """Is equal for two names that differ only in letter case, or in how Unicode composes their accents."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def is_anonymous(name: str) -> bool:
    """Whether the name stands for whoever is in front of a tracker, and not for one person."""
    return _ANONYMOUS.fullmatch(name_key(name)) is not None
