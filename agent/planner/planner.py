"""From a request to a gesture: GNetIc's formulation process (Bergmann & Kopp, section 5)."""

import random
from pathlib import Path

import msgspec

from agent.errors import MessageError
from agent.messages.gestures import Expressivity, Features, Gesture, Referent, Request, Why
from agent.messages.wire import Id
from agent.planner.gnetic.decision import Decision
from agent.planner.gnetic.form import Formulator
from agent.planner.gnetic.referent import analyse, side
from agent.planner.gnetic.shapes import load_shapes
from agent.planner.gnetic.speakers import Speakers, listed
from agent.planner.gnetic.strokes import MAX_EXTENT, MIN_EXTENT
from agent.planner.gnetic.vocabulary import AVERAGE
from agent.planner.history import Conversation, History
from agent.planner.stance import NEUTRAL, Stances, User

SHRINK, SMALLEST = 0.88, 0.65  # a gesture's size, for each earlier mention of its referent
ALIGNMENT = 0.5  # the agent goes this part of the way to the user's size and tempo, on a log scale
_STRANGER = Conversation()


class Planner:
    """The same calls in the same order give the same results. `now` is seconds on the caller's clock.

    `gestures=False` turns gesturing off, and `align` follows the user's size and tempo. `seed` serves the sampled
    requests that bring none of their own.
    """

    def __init__(
        self,
        model: Path | None = None,
        *,
        speaker: str = AVERAGE,
        gestures: bool = True,
        align: bool = False,
        seed: int = 0,
    ) -> None:
        shapes = load_shapes(model)
        self.styles = Speakers(model, tuple(shapes))
        self.formulator = Formulator(model, shapes, self.styles.states)
        self._shapes = frozenset(self.styles.states["shape"])
        self._history = History()
        self._random = random.Random(seed)
        self._gestures, self._align = gestures, align
        self.stances = Stances(model)
        self.speakers = self.styles.names
        self._speaker = self.styles.choose(speaker)

    def plan(self, request: Request, user: User | None = None, now: float = 0.0) -> Gesture:
        speaker = self.styles.resolve(request.speaker) if request.speaker else self._speaker
        stance = request.stance.lower() if request.stance else user.stance if user else NEUTRAL
        if stance not in self.stances.manners:
            raise MessageError(f"`stance` is {stance!r}: choose from {listed(self.stances.names)}")
        expressivity, rate = self.stances.manners[stance]
        referent = self._analyse(request.referent)
        conversation = _STRANGER
        if request.conversation:
            self._history.expire(now)
            conversation = self._history.conversations.get(request.conversation, _STRANGER)
        mentions = conversation.mentions.get(referent.name, 0) if referent.name else 0
        if mentions or (self._align and user):
            expressivity = _adapt(expressivity, mentions, user if self._align else None)

        known = self._evidence(request, referent, conversation)
        extents, features = self.formulator.view(referent, known.get("position"))
        why = Why({}, {}, [], known.copy())
        draw = None
        if request.mode == "sample":
            draw = self._random if request.seed is None else random.Random(request.seed)
        decision = Decision(self.styles.network(speaker), self.formulator, known, features, mentions, draw, why)
        form = decision.decide(rate, self._gestures)

        gesture = Gesture(
            id=request.id,
            speaker=speaker,
            subject=user.subject if user else request.subject,
            conversation=request.conversation,
            text=request.text,
            gesture=form is not None,
            expressivity=expressivity,
            stance=stance,
            emotion=user.emotion if user else None,
            referent=referent,
            why=why,
        )
        if form:
            gesture.technique, gesture.handedness = known["technique"], known["handedness"]
            gesture.handshape = known["handshape"]
            gesture.palm_orientation, gesture.finger_orientation = form.palm, form.fingers
            gesture.movement_type, gesture.movement_direction = form.movement_type, list(form.movement_direction)
            gesture.strokes, gesture.timing = form.stroke.perform(
                extents, referent.position, expressivity, request.stroke_at
            )
        if not request.preview:
            self._history.remember(gesture, now)
        elif request.id is not None:
            self._history.expire(now)
            self._history.hold(request.id, gesture, now)
        return gesture

    def perform(self, id: Id, now: float = 0.0) -> Gesture:
        """A previewed gesture, which now enters its conversation's history."""
        self._history.expire(now)
        gesture = self._history.held(id)
        self._history.remember(gesture, now)
        self._history.drop(id)
        return gesture

    def holds(self, id: Id) -> bool:
        """Whether a previewed gesture with this `id` awaits `perform`."""
        return id in self._history.previews

    def cancel(self, id: Id) -> None:
        self._history.drop(id)

    def reset(self, conversation: str | None) -> None:
        """Forget a conversation and its previews, or with None, all of them."""
        self._history.reset(conversation)

    def expire(self, now: float) -> None:
        """Forget idle conversations and old previews."""
        self._history.expire(now)

    def _analyse(self, stated: Referent) -> Features:
        """With the shape, stated or derived, spelled as the model spells it."""
        if stated.shape and stated.shape not in self._shapes:
            stated = msgspec.structs.replace(stated, shape=self.styles.shape(stated.shape))
        referent = analyse(stated)
        if referent.shape and referent.shape not in self._shapes:
            referent.shape = self.styles.shape(referent.shape)
        return referent

    def _evidence(self, request: Request, referent: Features, conversation: Conversation) -> dict[str, str]:
        """The variables whose values are known. What `evidence` says of the referent changes `referent` too."""
        known = conversation.previous.copy()
        known["position"] = side(referent.position)
        if referent.shape:
            known["shape"] = referent.shape
        if referent.subparts is not None:
            known["subparts"] = "true" if referent.subparts else "false"
        if referent.symmetry:
            known["symmetry"] = referent.symmetry
        if referent.main_axis:
            known["main_axis"] = referent.main_axis
        if discourse := request.discourse:
            if discourse.goal:
                known["goal"] = discourse.goal
            if discourse.thematization:
                known["thematization"] = discourse.thematization
            if discourse.information_state:
                known["information_state"] = discourse.information_state
        if request.evidence:
            for name, value in self.styles.read(request.evidence).items():
                if value is None:
                    known.pop(name, None)
                    continue
                if name == "shape" and value != referent.shape:
                    referent.plane = referent.opening = None
                if name in ("shape", "symmetry", "main_axis", "subparts"):
                    setattr(referent, name, value == "true" if name == "subparts" else value)
                elif name == "position" and value != known[name]:
                    referent.position = None
                known[name] = value
        return known


def _adapt(manner: Expressivity, mentions: int, user: User | None) -> Expressivity:
    extent, speed = manner.extent * max(SHRINK**mentions, SMALLEST), manner.speed
    if user:
        extent *= min(max(user.extent, 0.5), 2) ** ALIGNMENT
        speed *= min(max(user.tempo, 0.5), 2) ** ALIGNMENT
    extent = min(max(extent, MIN_EXTENT), MAX_EXTENT)
    return Expressivity(round(extent * 1000) / 1000, round(speed * 1000) / 1000, manner.fluidity, manner.power)
