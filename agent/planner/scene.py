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
from agent.messages.gestures import Discourse, Goal, Referent, Request, Tree, Viewpoint
from agent.messages.spelling import convert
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
_PLACES = {"left": "on the left", "right": "on the right", "none": "straight ahead"}


class Scene(Strict):
    """Without viewpoints, the agent stands before each landmark in turn."""

    landmarks: Annotated[list[Tree], msgspec.Meta(min_length=1, max_length=MAX_LANDMARKS)]
    viewpoints: Annotated[list[Viewpoint], msgspec.Meta(max_length=100)] | None = None
    version: Literal[1] = 1


def load_scene(path: Path | None, model: Path | None = None) -> Scene:
    """A scene file, or with None the town of the model folder."""
    path = path or models.find(model, "town.json")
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


def narrate(scene: Scene, seed: int = 0) -> Iterator[Request]:
    """Without end: pick a landmark and a viewpoint, describe it and some parts, and say where it is."""
    pick, ids = random.Random(seed), count(1)
    waiting: list[Tree] = []
    for tour in count(1):
        seen: set[str | None] = set()
        for _ in range(TOUR):
            waiting = waiting or pick.sample(scene.landmarks, len(scene.landmarks))
            landmark = waiting.pop()
            parts = _parts(landmark)
            told = pick.sample(parts, min(len(parts), MAX_PARTS_TOLD))
            for request in _describe(landmark, told, pick.choice(_views(scene, landmark)), landmark.name in seen):
                request.id, request.conversation = f"scene-{next(ids)}", f"scene-{tour}"
                yield request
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
        viewpoint = _views(scene, landmark)[0]
        for tree in (landmark, *_parts(landmark)):
            text = _phrase(tree, viewpoint)
            found.setdefault(text, _say(text, tree, viewpoint, "description" if tree is landmark else "construct"))
    return list(found.values())


def _describe(landmark: Tree, parts: list[Tree], viewpoint: Viewpoint, known: bool) -> Iterator[Request]:
    name, place = landmark.name, _PLACES[side(analyse(Referent(idt=landmark, viewpoint=viewpoint)).position)]
    phrase = _phrase(landmark, viewpoint)
    if known:
        yield _say(f"Here is the {name} again, {place}.", landmark, viewpoint, "introduction", shared=True)
        yield _say(f"As I said, it is {phrase}.", landmark, viewpoint, "description", shared=True)
    else:
        yield _say(f"There is {phrase}.", landmark, viewpoint, "description")
    for part in parts:
        request = _say(f"It has {_phrase(part, viewpoint)}.", part, viewpoint, "construct", shared=known)
        request.referent.name = f"{name} {part.name}"[:128]  # one landmark's door is not another's
        yield request
    if not known:
        yield _say(f"You will find the {name} {place}.", landmark, viewpoint, "position")


def _say(text: str, tree: Tree, viewpoint: Viewpoint, goal: Goal, shared: bool = False) -> Request:
    discourse = Discourse(goal=goal, thematization="rheme", information_state="shared" if shared else "private")
    return Request(text=text, referent=Referent(name=tree.name, idt=tree, viewpoint=viewpoint), discourse=discourse)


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


def _views(scene: Scene, landmark: Tree) -> list[Viewpoint]:
    """The viewpoints that have the landmark within 60 degrees of straight ahead, or else one that faces its front."""
    views = []
    for viewpoint in scene.viewpoints or ():
        x, _, z = analyse(Referent(idt=landmark, viewpoint=viewpoint)).position or ORIGIN
        if abs(x) < math.sqrt(3) * z:
            views.append(viewpoint)
    if views:
        return views
    size = max(analyse(Referent(idt=landmark)).extents or ORIGIN)
    (x, y, z), (dx, _, dz) = landmark.position or ORIGIN, turn((0, 0, -2 * size), landmark.heading)
    return [Viewpoint(position=(x + dx, min(y, 1.5), z + dz), heading=landmark.heading)]
