"""The three later choices and a referent, through the rules and the post-check, to a form."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from agent.messages.gestures import Clash, Features, Vector
from agent.planner.gnetic.check import clash, depicted
from agent.planner.gnetic.figures import Figure, trace
from agent.planner.gnetic.referent import PLANES, main_axis, normal
from agent.planner.gnetic.rules import Case, Rules
from agent.planner.gnetic.shapes import Image, Shape, load_handshapes
from agent.planner.gnetic.vocabulary import FORM, States, side_of, spellings
from agent.tables import column_name

_SHAPELESS = Shape({}, {"x": (4, 1, 1), "y": (1, 4, 1), "z": (1, 1, 4), None: (2, 2, 2)})


class Form(NamedTuple):
    palm: str
    fingers: str
    movement_type: str | None
    movement_direction: tuple[str, ...]
    figure: Figure
    cupped: bool  # whether the handshape is a round one
    curled: bool  # whether only one or two fingers show the thing, with the others curled up before the palm
    depicts: Image


class Formulation(NamedTuple):
    form: Form
    rules: dict[str, str]
    clash: Clash | None


class Formulator:
    """Gives the form for the fields of a `Case`, and says whether it clashes with the referent."""

    def __init__(self, model: Path | None, shapes: dict[str, Shape], states: States) -> None:
        spelled = spellings(states["handshape"])
        self._hands = {spelled.get(column_name(name), name): hand for name, hand in load_handshapes(model).items()}
        self._shapes = shapes
        self._rules = Rules(model, states["shape"], tuple(dict.fromkeys([*states["handshape"], *self._hands])))
        self._figures = {
            (segments, curved): trace(segments, curved)
            for segments in self._rules.movements
            for curved in (False, True)
        }
        self._form = cache(self._form_of)  # the rules can give only so many

    def view(self, referent: Features, side: str | None) -> tuple[Vector, tuple[str | None, ...]]:
        """Returns the extents, which are typical ones if none are known, and a `Case`'s fields after the choices."""
        extents, axis = referent.extents, referent.main_axis
        if not (extents and any(extents)):
            typical = self._shapes.get(referent.shape or "", _SHAPELESS).extents
            extents = referent.extents = typical.get(axis) or typical[None]
        referent.plane = referent.plane or PLANES[normal(extents)]
        return extents, (
            referent.shape,
            None if referent.subparts is None else "true" if referent.subparts else "false",
            referent.symmetry,
            axis if axis in ("x", "y", "z") else main_axis(extents),
            side_of(side),
            referent.plane,
            referent.opening,
        )

    def formulate(self, fields: Iterable[str | None]) -> Formulation:
        case = Case._make(fields)
        fired = self._rules.fire(case)
        left = case.handedness == "lh"
        form = self._form(*case[:3], *[rule.values[left] for rule in fired])
        referent = self._shapes.get(case.shape or "", _SHAPELESS).image.copy()
        if case.main_axis != "none":
            referent["main_axis"] = frozenset([case.main_axis])
        if case.opening:
            referent["opening"] = frozenset([case.opening])
        reason = clash(form.depicts, referent)
        rules = dict(zip(FORM, [rule.text for rule in fired], strict=True))
        return Formulation(form, rules, Clash(*case[:3], reason) if reason else None)

    def _form_of(
        self, technique: str, handedness: str, handshape: str, palm: str, fingers: str, kind: str, path: str
    ) -> Form:
        hand = self._hands.get(handshape, {})
        figure = self._figures[path, kind == "curved"]
        depicts = depicted(technique, handedness == "2h", hand, figure.steps, kind == "curved")
        cupped = "round" in hand.get("profile", ())
        curled = "thin" in hand.get("body", ())
        return Form(palm, fingers, kind if figure.steps else None, figure.directions, figure, cupped, curled, depicts)
