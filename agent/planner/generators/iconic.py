"""The gesture for a thing, which GNetIc decides from its referent (Bergmann & Kopp, section 5)."""

import math
from collections.abc import Mapping
from pathlib import Path
from random import Random

import msgspec

from agent.language.intents import THING, Intent
from agent.messages.gestures import Discourse, EvidenceValue, Features, Gesture, Referent, Vector
from agent.motion.vectors import unit
from agent.planner.generators import deictic
from agent.planner.gnetic.decision import Decision
from agent.planner.gnetic.form import Formulator
from agent.planner.gnetic.layout import lay_out
from agent.planner.gnetic.referent import analyse, side
from agent.planner.gnetic.shapes import load_shapes
from agent.planner.gnetic.speakers import Speakers
from agent.planner.gnetic.vocabulary import side_of
from agent.planner.history import Conversation
from agent.planner.manner import Manner, scaled
from agent.planner.movement import Movement, describe

SHRINK, SMALLEST = 0.88, 0.65  # a gesture's size, for each earlier mention of its referent
HOLD_S, SEGMENT_S = 0.45, 0.2  # a stroke of one segment or none, and each further segment
PLACING_CONE = math.cos(math.radians(35))  # a hand can set a thing down only this near to straight ahead

_DEPICTING = ("shaping", "drawing", "posturing")
_SHAPELESS = dict.fromkeys(_DEPICTING, "the gesture would show a shape, but the referent's is unknown")
_ONLY_A_PLACE = dict.fromkeys(
    ("placing", *_DEPICTING), "the gesture should show where the referent is, which takes pointing"
)


class Iconic:
    def __init__(self, model: Path | None) -> None:
        shapes = load_shapes(model)
        self.styles = Speakers(model, tuple(shapes))
        self.formulator = Formulator(model, shapes, self.styles.states)
        self._shapes = frozenset(self.styles.states["shape"])

    def generate(
        self,
        intent: Intent,
        manner: Manner,
        conversation: Conversation,
        draw: Random | None,
        evidence: Mapping[str, EvidenceValue] | None = None,
    ) -> Movement:
        """Where the decision is against a gesture, the movement has no hands."""
        referent = self._analyse(intent.referent or Referent())
        mentions = conversation.mentions.get(referent.name, 0) if referent.name else 0
        expressivity = scaled(manner.expressivity, max(SHRINK**mentions, SMALLEST)) if mentions else manner.expressivity
        known = conversation.previous | _features(referent) | _discourse(intent.discourse)
        if evidence:
            referent, known = self._overruled(referent, known, evidence)
        if intent.forced:  # by the tag `draw`
            known["technique"] = "drawing"

        # With evidence, a learned speaker may know the referent by the columns of its own corpus.
        shapeless = not (referent.shape or referent.extents or referent.main_axis or evidence)
        position = referent.position if referent.position and any(referent.position) else None
        unfit = _unfit(shapeless, position, known.get("goal"))
        extents, features = self.formulator.view(referent, known.get("position"))
        decision = Decision(
            self.styles.network(manner.speaker), self.formulator, known, features, unfit, mentions, draw
        )
        chosen = decision.decide(manner.stance_rate, manner.gestures and not (shapeless and position is None))

        gesture = Gesture(
            gesture=bool(chosen), name=THING, expressivity=expressivity, referent=referent, why=decision.why
        )
        if not chosen:
            return Movement(gesture, {}, 0.0)
        technique, handedness, handshape, form = chosen
        gesture.technique, gesture.handedness, gesture.handshape = technique, handedness, handshape
        gesture.palm_orientation, gesture.finger_orientation = form.palm, form.fingers
        gesture.movement_type, gesture.movement_direction = form.movement_type, list(form.movement_direction)
        if technique == "indexing" and position:
            hands = deictic.aim(position, handedness, expressivity.extent)
            describe(gesture, hands)
        else:
            hands = lay_out(form, technique, handedness, side_of(known.get("position")), extents, expressivity.extent)
        return Movement(gesture, hands, HOLD_S + SEGMENT_S * max(len(form.figure.steps) - 1, 0))

    def _analyse(self, stated: Referent) -> Features:
        """With the shape, stated or derived, spelled as the model spells it."""
        if stated.shape and stated.shape not in self._shapes:
            stated = msgspec.structs.replace(stated, shape=self.styles.shape(stated.shape))
        referent = analyse(stated)
        if referent.shape and referent.shape not in self._shapes:
            referent.shape = self.styles.shape(referent.shape)
        return referent

    def _overruled(
        self, referent: Features, known: dict[str, str], evidence: Mapping[str, EvidenceValue]
    ) -> tuple[Features, dict[str, str]]:
        """The referent and the known values, as a request's `evidence` changes them."""
        referent, known = msgspec.structs.replace(referent), known.copy()
        for name, value in self.styles.read(evidence).items():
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
        return referent, known


def _features(referent: Features) -> dict[str, str]:
    known = {"position": side(referent.position)}
    if referent.shape:
        known["shape"] = referent.shape
    if referent.subparts is not None:
        known["subparts"] = "true" if referent.subparts else "false"
    if referent.symmetry:
        known["symmetry"] = referent.symmetry
    if referent.main_axis:
        known["main_axis"] = referent.main_axis
    return known


def _discourse(discourse: Discourse | None) -> dict[str, str]:
    return {name: value for name, value in msgspec.structs.asdict(discourse).items() if value} if discourse else {}


def _unfit(shapeless: bool, position: Vector | None, goal: str | None) -> dict[str, str]:
    """The techniques that would mislead an onlooker, whatever the hands and their shape."""
    if position and (goal == "position" or (shapeless and unit(position)[2] < PLACING_CONE)):
        return _ONLY_A_PLACE
    return _SHAPELESS if shapeless else {}
