"""Other names under which a `frame` may carry its joints, such as `left_hand` or `ElbowLeft`."""

import difflib
import functools

from agent.errors import MessageError
from agent.motion.rigs.names import LEFT, RIGHT, Hint, hints
from agent.motion.skeleton import JOINTS

# Where a rig has both, its "shoulder" is the collar bone and its "arm" begins at the shoulder joint.
_PARTS = {"shoulder": ("upper_arm", "shoulder")}
_SIDES = {"left": LEFT, "right": RIGHT, "": 0}


@functools.lru_cache(maxsize=64)  # a sender uses the same names in every frame
def stand_ins(sent: tuple[str, ...]) -> dict[str, str]:
    """Returns the name that means each joint which `sent` lacks. A name that only looks like one is refused."""
    unknown = {name: hint for name, hint in zip(sent, hints(sent), strict=True) if name not in JOINTS}
    found = {}
    for joint in JOINTS:
        if joint not in sent and (name := _stand_in(joint, unknown)):
            found[joint] = name
    missing = [joint for joint in JOINTS if joint not in sent and joint not in found]
    for name, hint in unknown.items():
        if not hint.part and (alike := difflib.get_close_matches(name[:50].lower(), missing, 1, 0.85)):
            raise MessageError(f"there is no joint {name[:50]!r}: did you mean {alike[0]}?")
    if sent and len(missing) == len(JOINTS):
        raise MessageError(f"no joint has a known name (the first is {sent[0][:50]!r}): use {', '.join(JOINTS)}")
    return found


def _stand_in(joint: str, unknown: dict[str, Hint]) -> str | None:
    side, _, word = joint.rpartition("_")
    for part in _PARTS.get(word, (word,)):
        if names := [name for name, hint in unknown.items() if hint == (part, _SIDES[side])]:
            # A Kinect has a wrist and a hand, and a neck and a spine shoulder: the joint's own word decides.
            return min(names, key=lambda name: (word not in name.lower(), len(name), name))
    return None
