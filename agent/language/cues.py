"""What a tag, or a row of the phrase table, asks for: `wave`, `nod`, `point left`, `draw arch`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from agent.errors import UserError
from agent.language.intents import POINT, THING, Intent, IntentKind
from agent.language.names import Names
from agent.messages.gestures import Discourse, Referent, Vector
from agent.motion.vectors import unit
from agent.tables import Row

STILL = "still"

DIRECTIONS: dict[str, Vector] = {
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    **dict.fromkeys(("up", "upward", "upwards", "above"), (0, 1, 0)),
    **dict.fromkeys(("down", "downward", "downwards", "below"), (0, -1, 0)),
    **dict.fromkeys(("ahead", "forward", "forwards", "front", "straight", "there"), (0, 0, 1)),
    **dict.fromkeys(("behind", "back", "backward", "backwards"), (0, 0, -1)),
}
_FILLERS = frozenset(("to", "at", "the", "a", "an", "and"))
_HEAD = {"nod": "nod", "shake head": "shake", "head shake": "shake", "tilt head": "tilt", "head tilt": "tilt"}
_ASIDE: Vector = (0.45, 0.2, 0.87)  # where the eyes go while the speaker thinks
NEW_DESCRIPTION = Discourse(goal="description", thematization="rheme", information_state="private")


@dataclass(frozen=True, slots=True)
class Cue:
    """An intent that has no word yet."""

    kind: IntentKind
    name: str
    direction: Vector | None = None
    referent: Referent | None = None

    def at(self, word: int, strength: float, reason: str) -> Intent:
        intent = Intent(self.kind, self.name, word, strength=strength, direction=self.direction, reason=reason)
        if self.referent:
            intent.referent, intent.discourse = self.referent, NEW_DESCRIPTION
        return intent


def plain(name: str) -> str:
    """`Thumbs-Up` and `thumbs_up` are both "thumbs up"."""
    return " ".join(re.sub(r"[_:=-]", " ", name).lower().split())


class Cues:
    """Every name that can be asked for. `drawing` knows the shapes and nouns that can follow `draw`."""

    def __init__(self, gestures: Mapping[str, IntentKind], drawing: Callable[[str], Referent | None]) -> None:
        self._drawing = drawing
        self._named = {
            "beat": Cue("beat", "beat"),
            STILL: Cue("beat", STILL),
            "smile": Cue("face", "smile"),
            "frown": Cue("face", "frown"),
            "raise brows": Cue("face", "question"),
            "point": Cue("deictic", POINT, DIRECTIONS["ahead"]),
            **dict.fromkeys(("gaze", "look away", "gaze away"), Cue("head", "gaze", _ASIDE)),
            **{plain(name): Cue(kind, name) for name, kind in gestures.items()},
            # Alone, these mean the head to most writers. A named gesture of the same name is `shake hand`.
            **{f"{name} hand": Cue(gestures[name], name) for name in ("shake", "tilt") if name in gestures},
            "shake": Cue("head", "shake"),
            "tilt": Cue("head", "tilt"),
            **{name: Cue("head", move) for name, move in _HEAD.items()},
        }

    def find(self, text: str, landmarks: Names | None = None) -> Cue | None:
        """None if the text names nothing that the agent can do."""
        name = plain(text)
        if name in self._named:
            return self._named[name]
        verb, *rest = name.split() or [""]
        words = [word for word in rest if word not in _FILLERS]
        target = " ".join(words)
        landmark = (landmarks.get(target) or landmarks.get(" ".join(rest))) if landmarks else None
        if verb == "draw":
            referent = landmark or self._drawing(target)
            return Cue("iconic", THING, referent=referent) if referent else None
        if verb == "point" and target in ("me", "you", "here"):
            return self._named.get(target)
        if verb in ("point", "look", "gaze") and (direction := _direction(words) or place(landmark)):
            return Cue("deictic", POINT, direction) if verb == "point" else Cue("head", "gaze", direction)
        return None

    def of_row(self, row: Row, shipped: bool) -> tuple[Cue, ...]:
        """A shipped row may name a gesture that a model folder has taken out. Its words then get none."""
        found = []
        for name in row.cells["gesture"].split("+"):
            if cue := self.find(name):
                found.append(cue)
            elif plain(name) != "none" and not shipped:
                raise UserError(
                    f"{row.place}: there is no gesture {name.strip()[:80]!r}: "
                    "write a gesture's name, `none`, or a tag such as `nod`, `point left` or `draw arch`"
                )
        return tuple(found)


def place(landmark: Referent | None) -> Vector | None:
    """The direction in which a landmark lies."""
    return unit(landmark.position) if landmark and landmark.position and any(landmark.position) else None


def _direction(words: list[str]) -> Vector | None:
    """The direction that "left" names, or that several words such as "up left" name together."""
    if not words or not all(word in DIRECTIONS for word in words):
        return None
    x, y, z = map(sum, zip(*[DIRECTIONS[word] for word in words], strict=True))
    return unit((x, y, z)) if x or y or z else None
