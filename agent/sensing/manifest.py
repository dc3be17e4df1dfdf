"""What an emotion model says about itself. A field's default is what a model in format 1 means by leaving it out."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

import msgspec

from agent.messages.wire import Name

MAX_CLASSES = 32
NEUTRAL = "neutral"

Positive = Annotated[float, msgspec.Meta(gt=0, lt=1e6)]
Coordinate = Annotated[float, msgspec.Meta(ge=-1, le=1)]
FeatureSettings = dict[str, Any]


def _released_features() -> dict[str, FeatureSettings]:
    """Gives the features of format 1, written out so that a change to the table of features is noticed."""
    window = {"window_s": 5.0, "smoothing_s": [0.07, 0.12, 1.5]}
    groups = "23 0+1+2+6+7+8 3+4+5+9+10+11 24+27 25+28 26+29 30+31+32 12 14 15 16 17 18 19 20 21 22"
    banded = window | {"bands_hz": [0.4, 0.9, 2.05, 4.2, 8.5], "traces": groups}
    return {
        **dict.fromkeys(("energy", "bursts", "peak"), banded),
        "posture": window | {"traces": "0 1 2 3 4 5 6 7 8 9 10 11 20 13 15 12 14 19"},
        "speed": window | {"traces": groups},
        "coupling": window | {"traces": "33 34 35 36 20 21 17 18 15"},
    }


class EmotionManifest(msgspec.Struct, kw_only=True):
    classes: Annotated[dict[Name, tuple[Coordinate, Coordinate]], msgspec.Meta(min_length=2, max_length=MAX_CLASSES)]
    coordinates: str  # where the classes' activation and valence come from
    usual_extent: Positive  # see `Recogniser.manner`
    usual_tempo: Positive
    scorer: Literal["discriminant", "network"] = "network"
    memory_s: Annotated[float, msgspec.Meta(ge=2, le=120)] = 25.0
    half_s: Positive = 6.0  # see `confidence`
    calm_competes: bool = False  # whether calm talk is a class of the discriminant, after the emotions
    gesturing: list[str] = []  # the emotions whose examples nearly all hold a gesture
    features: Annotated[dict[str, FeatureSettings], msgspec.Meta(min_length=1)] = msgspec.field(
        default_factory=_released_features
    )
    channels: Annotated[dict[str, FeatureSettings], msgspec.Meta(min_length=1, max_length=1)] = msgspec.field(
        default_factory=lambda: {"bones": {"smoothing": 0.3}}
    )
    data: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    scores: dict[str, Any] = {}

    @property
    def neutral(self) -> int | None:
        return place_of_neutral(self.classes)


def place_of_neutral(classes: Iterable[str]) -> int | None:
    names = [name.casefold() for name in classes]
    return names.index(NEUTRAL) if NEUTRAL in names else None
