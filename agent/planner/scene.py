"""A scene of landmarks, and an agent that describes them on its own (Bergmann & Kopp, section 5.1)."""

import json
import math
import random
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from agent import models
from agent.errors import MessageError, UserError
from agent.files import read_text
from agent.messages.gestures import Discourse, Goal, Referent, Request, Tree, Vector, Viewpoint
from agent.messages.spelling import convert
from agent.messages.utterances import Utterance
from agent.messages.wire import Strict
from agent.planner.gnetic.referent import ORIGIN, analyse, placed_parts, side, turn

MAX_LANDMARKS = 1000
MAX_PARTS_TOLD = 3
TOUR = 6  # landmarks in one conversation, after which the agent starts afresh

_LOOKS = {
    "round2d": "round",
    "round3d": "ball-shaped",
    "longish": "long",
    "box": "box-shaped",
    "flat": "flat",
    "pointed": "pointed",
    "arch": "arched",
    "U": "U-shaped",
    "L": "L-shaped",
    "cylinder": "round",
}
_OPENINGS = (
    "{place}, you can see {phrase}.",
    "{place}, there is {phrase}.",
    "Take a look {place}, where you will notice {phrase}.",
    "Our next stop is {phrase}, which you will find {place}.",
)
_UNPLACED_OPENINGS = ("There is also {phrase}.", "Our next stop is {phrase}.")
_REMINDERS = ("That brings us back to the {name}.", "You will remember the {name} from earlier.")
_PARTS = (  # for the first part that is told, the second and the third
    ("It has {phrase}.", "You can recognise it by {phrase}.", "What most people notice is {phrase}."),
    ("It also has {phrase}.", "If you look closely, you can make out {phrase}."),
    ("And finally, there is {phrase}.", "It even has {phrase}."),
)


class Scene(Strict):
    """The agent speaks from the first viewpoint, or without one, from the origin."""

    landmarks: Annotated[list[Tree], msgspec.Meta(min_length=1, max_length=MAX_LANDMARKS)]
    viewpoints: Annotated[list[Viewpoint], msgspec.Meta(max_length=100)] | None = None
    version: Literal[1] = 1


def load_scene(path: Path | None, model: Path | None = None) -> Scene:
    """A scene file, or for None or `town` the town of the model folder."""
    if path is None or str(path) == "town":
        path = models.find(model, "town.json")
    try:
        scene = convert(json.loads(read_text(path)), Scene)
    except (ValueError, MessageError, RecursionError) as error:
        raise UserError(f"{path}: {error}") from None
    for i, landmark in enumerate(scene.landmarks):
        try:
            if not landmark.name:
                raise MessageError("give it a `name`")
            for tree in (landmark, *_parts(landmark)):
                analyse(Referent(idt=tree))
        except MessageError as error:
            raise UserError(f"{path}: `landmarks[{i}]`: {error}") from None
    return scene


def narrate(scene: Scene, seed: int = 0) -> Iterator[Utterance]:
    """Without end: pick a landmark, say what it looks like and where it is, and tell of some of its parts.

    The utterances are plain text. A planner that has this scene gives each landmark its tree and its place.
    """
    pick, ids, named = random.Random(seed), count(1), referents(scene)
    waiting: list[Tree] = []
    for tour in count(1):
        seen: set[str | None] = set()
        for _ in range(TOUR):
            waiting = waiting or pick.sample(scene.landmarks, len(scene.landmarks))
            landmark = waiting.pop()
            for text in _describe(landmark, named[f"{landmark.name}"], landmark.name in seen, pick):
                yield Utterance(id=f"scene-{next(ids)}", conversation=f"scene-{tour}", text=text)
            seen.add(landmark.name)


def referents(scene: Scene) -> dict[str, Referent]:
    """What a text may name: each landmark, and each part as in "church door", seen from where the agent stands."""
    viewpoint, found = scene.viewpoints[0] if scene.viewpoints else Viewpoint(), dict[str, Referent]()
    for landmark in scene.landmarks:
        for tree in (landmark, *_parts(landmark)):
            name = f"{landmark.name}" if tree is landmark else f"{landmark.name} {tree.name}"[:128]
            position = analyse(Referent(idt=tree, viewpoint=viewpoint)).position if landmark.position else None
            found.setdefault(name, Referent(name=name, idt=tree, viewpoint=viewpoint, position=position))
    return found


def requests(scene: Scene) -> list[Request]:
    """One request for each landmark and each named part, whose text is a noun phrase. They stand alone."""
    found: dict[str, Request] = {}
    for landmark in scene.landmarks:
        viewpoint = _view(scene, landmark)
        for tree in (landmark, *_parts(landmark)):
            text = _phrase(tree, viewpoint)
            goal: Goal = "description" if tree is landmark else "construct"
            discourse = Discourse(goal=goal, thematization="rheme", information_state="private")
            referent = Referent(name=tree.name, idt=tree, viewpoint=viewpoint)
            found.setdefault(text, Request(text=text, referent=referent, discourse=discourse))
    return list(found.values())


def _describe(landmark: Tree, referent: Referent, known: bool, pick: random.Random) -> list[str]:
    viewpoint, place = referent.viewpoint or Viewpoint(), _place(referent.position)
    words = {"name": landmark.name, "phrase": _phrase(landmark, viewpoint), "place": place}
    if known:
        return [pick.choice(_REMINDERS).format(**words)]
    sentences = [pick.choice(_OPENINGS if place else _UNPLACED_OPENINGS).format(**words)]
    parts = _parts(landmark)
    told = [_phrase(part, viewpoint) for part in pick.sample(parts, min(len(parts), MAX_PARTS_TOLD))]
    for forms, phrase in zip(_PARTS, told, strict=False):
        sentences.append(pick.choice(forms).format(phrase=phrase))
    return [sentence[0].upper() + sentence[1:] for sentence in sentences]


def _place(position: Vector | None) -> str | None:
    if position is None or not any(position):
        return None
    if position[2] < -abs(position[0]):
        return "behind me"
    return {"left": "on the left", "right": "on the right", "none": "straight ahead"}[side(position)]


def _phrase(tree: Tree, viewpoint: Viewpoint) -> str:
    """Such as "a tall, round tower"."""
    seen = analyse(Referent(idt=tree, viewpoint=viewpoint))
    size = {"x": "wide", "y": "tall", "z": "long"}.get(seen.main_axis or "")
    looks = [_LOOKS[seen.shape or ""]]
    if size and seen.shape in ("longish", "box"):
        looks = [size]
    elif size and seen.shape == "cylinder":
        looks.insert(0, size)
    return f"{'an' if looks[0] in ('arched', 'L-shaped') else 'a'} {', '.join(looks)} {tree.name}"


def _parts(landmark: Tree) -> list[Tree]:
    """Its named parts at any depth, one of each name, placed in the world."""
    landmark.check_size()
    found: dict[str, Tree] = {}
    wholes = [landmark]
    for whole in wholes:
        for part in placed_parts(whole):
            wholes.append(part)
            if part.name:
                found.setdefault(part.name, part)
    return list(found.values())


def _view(scene: Scene, landmark: Tree) -> Viewpoint:
    """The first viewpoint that has the landmark within 60 degrees of straight ahead, or else one facing its front."""
    for viewpoint in scene.viewpoints or ():
        x, _, z = analyse(Referent(idt=landmark, viewpoint=viewpoint)).position or ORIGIN
        if abs(x) < math.sqrt(3) * z:
            return viewpoint
    size = max(analyse(Referent(idt=landmark)).extents or ORIGIN)
    (x, y, z), (dx, _, dz) = landmark.position or ORIGIN, turn((0, 0, -2 * size), landmark.heading)
    return Viewpoint(position=(x + dx, min(y, 1.5), z + dz), heading=landmark.heading)
