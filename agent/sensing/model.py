"""The emotion model: a manifest and arrays, and the scorers that they make."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from agent import models
from agent.errors import UserError
from agent.sensing import released
from agent.sensing.evidence.label import LIVELY_ACTIVATION, USUAL_SETTLE_S, USUAL_THRESHOLD, LabelRule, with_few_classes
from agent.sensing.evidence.lessons import Lessons
from agent.sensing.manifest import EmotionManifest
from agent.sensing.salient.channels import CHANNEL_FEATURES
from agent.sensing.salient.profile import profile_size
from agent.sensing.salient.scorer import ProfileWeights, SalientModel
from agent.sensing.stored import Scorers, Stored
from agent.sensing.window.discriminant import Discriminant
from agent.sensing.window.features import FEATURES, columns
from agent.sensing.window.scorer import WindowModel

PART = "emotion"
FORMAT_VERSION = 3
LESSONS = "lessons"  # the array of an adapted model that holds them, as bytes
THRESHOLDS = "thresholds"  # the array that holds those of the label, from format 3 on
HYSTERESIS, FORMAT_2_HYSTERESIS = 0.08, 0.05
NEUTRAL_SETTLE_S = 5.0  # a still moment in any mood looks neutral. An emotion has waited for its movements already

# The model that 0.2.0 shipped. One that learned from the same data has the same units, and so takes its lessons.
_EARLIER_FINGERPRINT = "cfc2642dd148be0c"
_EARLIER_DATA = {"recordings": 1820, "subjects": 74, "seconds": 14840}


class EmotionModel:
    """Raises KeyError or ValueError unless the arrays fit the manifest."""

    def __init__(self, manifest: EmotionManifest, arrays: models.Arrays) -> None:
        _check_features(manifest)
        self.manifest, self.arrays = manifest, arrays
        stored = Stored(arrays)
        [name] = manifest.channels
        hands = stored.channel("hands", CHANNEL_FEATURES[name].hands)
        head = stored.channel("head", CHANNEL_FEATURES[name].head)
        size = profile_size(hands.background) + profile_size(head.background)
        read = released.read_scorers if manifest.scorer == "network" else _read_scorers
        self.window, classifier, self.label_rule, self.skips_moving = read(stored, manifest, size)
        self.salient = SalientModel(name, hands, head, classifier)
        self.reads_head_alone = len(self.window.discriminant.levels) > 1
        self.lessons()  # refuses damaged ones now, and not when somebody arrives

    @classmethod
    def load(cls, folder: Path | None) -> Self:
        try:
            return cls(*models.load(folder, PART, EmotionManifest, FORMAT_VERSION))
        except (KeyError, ValueError) as error:
            raise models.damaged(models.find(folder, PART), error) from None

    def save(self, folder: Path) -> None:
        models.save(folder, PART, self.manifest, self.arrays, FORMAT_VERSION)

    @cached_property
    def fingerprint(self) -> str:
        """Lessons are in the discriminant's units, so they hold only for a model with the same one."""
        return hashlib.sha256(self.window.discriminant.weights.tobytes()).hexdigest()[:16]

    def lessons(self) -> Lessons:
        """Gives those that every subject starts with: none, unless the model was adapted to someone."""
        classes, discriminant = len(self.manifest.classes), self.window.discriminant
        has_same_units = self.manifest.calm_competes and _EARLIER_DATA.items() <= self.manifest.data.items()
        earlier = _EARLIER_FINGERPRINT if has_same_units else None
        lessons = Lessons(classes, len(discriminant.columns), self.window.width, self.fingerprint, earlier)
        if LESSONS in self.arrays:
            lessons.load(self.arrays[LESSONS].tobytes())
        return lessons

    def with_lessons(self, manifest: EmotionManifest, lessons: bytes) -> Self:
        return type(self)(manifest, self.arrays | {LESSONS: np.frombuffer(lessons, np.uint8)})

    def without_lessons(self) -> Self:
        return type(self)(self.manifest, {name: array for name, array in self.arrays.items() if name != LESSONS})


def _check_features(manifest: EmotionManifest) -> None:
    for wanted, table in ((manifest.features, FEATURES), (manifest.channels, CHANNEL_FEATURES)):
        for name, settings in wanted.items():
            if name not in table or table[name].settings != settings:
                raise UserError(
                    f"the model needs the feature `{name}` as this version does not compute it: "
                    "use the version of gesture-agent that trained it, or train it again"
                )
    # A tool that sorts a JSON file's keys would otherwise pair the weights with the wrong features and classes.
    if list(manifest.features) != [name for name in FEATURES if name in manifest.features]:
        raise ValueError("the keys in its manifest have been put in another order")


def _read_scorers(stored: Stored, manifest: EmotionManifest, profile_size: int) -> Scorers:
    window = _read_window(stored, manifest)
    classifier = _read_profile_weights(stored, window.discriminant.classes, profile_size)
    return Scorers(window, classifier, _read_label_rule(stored, manifest, window.gains.shape), skips_moving=True)


def _read_window(stored: Stored, manifest: EmotionManifest) -> WindowModel:
    emotions = len(manifest.classes) - (manifest.neutral is not None)
    gates = 0 if manifest.neutral is None else emotions
    if manifest.calm_competes and not gates:
        raise ValueError("it has calm talk, but no class `neutral`")
    size = len(columns(manifest.features))
    levels = stored.levels("window.discriminant.levels", range(1, 3), range(1, 65))
    kinds = stored.kinds("window.discriminant.kinds", emotions + manifest.calm_competes)
    conditions = len(levels), 1, levels.shape[1]
    discriminant = Discriminant(
        list(manifest.features),
        levels,
        stored.floats("window.discriminant.scalers", *conditions, 2, size),
        stored.floats("window.discriminant.weights", *conditions, size + 1, len(kinds) + gates),
        kinds,
    )
    return WindowModel(discriminant, stored.floats("window.gains", *levels.shape), manifest.neutral, gates)


def _read_label_rule(stored: Stored, manifest: EmotionManifest, conditions: tuple[int, ...]) -> LabelRule:
    classes = len(manifest.classes)
    lively = [n for n, (activation, _) in enumerate(manifest.classes.values()) if activation > LIVELY_ACTIVATION]
    if THRESHOLDS not in stored.arrays:
        thresholds = np.full((*conditions, classes), with_few_classes(USUAL_THRESHOLD, classes), np.float32)
        return LabelRule(thresholds, [USUAL_SETTLE_S] * classes, FORMAT_2_HYSTERESIS, lively)
    gesturing = [n for n, name in enumerate(manifest.classes) if name in manifest.gesturing]
    settle_s = [NEUTRAL_SETTLE_S if n == manifest.neutral else 0.0 for n in range(classes)]
    return LabelRule(stored.floats(THRESHOLDS, *conditions, classes), settle_s, HYSTERESIS, lively, gesturing)


def _read_profile_weights(stored: Stored, classes: int, size: int) -> ProfileWeights | None:
    if "profile.weights" not in stored.arrays:
        return None
    centre, scale = stored.floats("profile.centre", size), stored.floats("profile.scale", size)
    return ProfileWeights(centre, scale, stored.floats("profile.weights", size, classes))
