"""Cuts one person's signals into segments, and scores the profile of those."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from agent.arrays import Array
from agent.messages.sensing import CHANNELS, ChannelName
from agent.sensing.arrays import Floats, Indices
from agent.sensing.front.activity import MOVING
from agent.sensing.front.body import BONES
from agent.sensing.salient.channels import Channels
from agent.sensing.salient.profile import WINDOW, Background, Profile
from agent.sensing.salient.viterbi import Patterns, Span, Viterbi

RESCORE_SEGMENTS = 8  # a channel's profile is scored anew after this many
LEAST_SEGMENTS = 8  # a profile of so few says nothing. Its weight then grows until it has WINDOW of them
CLIP = 4.0  # deviations


@dataclass
class Channel:
    patterns: Patterns
    background: Background


class Classifier(Protocol):
    def scores(self, profiles: list[Floats], seen: list[int]) -> Array:
        """Gives (C,) scores from the hands' and the head's profiles, and how many segments each has had."""

    def is_due(self, seen: int) -> bool:
        """Whether to score again, now that one channel has had this many segments."""


@dataclass
class ProfileWeights:
    """A linear classifier on both channels' profiles, joined into F numbers."""

    centre: Floats  # (F,)
    scale: Floats  # (F,)
    weights: Floats  # (F, C)

    def is_due(self, seen: int) -> bool:
        return seen > LEAST_SEGMENTS and seen % RESCORE_SEGMENTS == 0

    def scores(self, profiles: list[Floats], seen: list[int]) -> Array:
        trust = np.interp(seen, (LEAST_SEGMENTS, WINDOW), (0, 1))
        standard = ((np.concatenate(profiles) - self.centre) * self.scale).clip(-CLIP, CLIP)
        scores: Array = (standard * np.repeat(trust, [len(profile) for profile in profiles])) @ self.weights
        return scores


@dataclass
class SalientModel:
    features: str  # a name in CHANNEL_FEATURES
    hands: Channel
    head: Channel
    classifier: Classifier | None  # without one, segments are found but say nothing about emotion


class Closed(NamedTuple):
    channel: ChannelName
    span: Span
    salient: bool


class SalientScorer:
    """Segments that hold whole-body movement, or hands that are out of view, stay out of the profile."""

    def __init__(self, model: SalientModel, classes: int, skips_moving: bool) -> None:
        self.scores = [0.0] * classes
        self._classifier, self._skips_moving = model.classifier, skips_moving
        self._channels = Channels(model.features)
        self._decoders = [Viterbi(channel.patterns) for channel in (model.hands, model.head)]
        self._profiles = [Profile(channel.background) for channel in (model.hands, model.head)]
        self._vectors = [profile.vectors().ravel() for profile in self._profiles]
        self._shortest = len(model.hands.patterns.stay)
        self._seen = [0, 0]  # segments, when those vectors were made
        self._frames = 0
        self._last_moving, self._last_armless = -1, -1

    def push(self, signals: Floats, activities: Indices) -> list[Closed]:
        """Gives the segments that (T, 2, SIGNALS) frames closed, in the order in which they became certain."""
        features = self._channels.push(signals)
        found = [
            (channel, span, decoder.frames(span))
            for channel, decoder in enumerate(self._decoders)
            for span in decoder.spans(features[channel])
        ]
        closed, done = [], 0
        for channel, span, frames in sorted(found, key=lambda entry: entry[1].decided):
            end = done + span.decided + 1 - self._frames
            self._note(signals[done:end], activities[done:end])
            done = end
            closed += self._close(channel, span, frames)
        self._note(signals[done:], activities[done:])
        return closed

    def finish(self) -> list[Closed]:
        """Closes the open segments at a break in the motion, and drops any that is too short to be a pattern."""
        self._channels.restart()
        return [
            closed
            for channel, decoder in enumerate(self._decoders)
            for span in decoder.finish()
            if span.end - span.start >= self._shortest
            for closed in self._close(channel, span, decoder.frames(span))
        ]

    def _note(self, signals: Floats, activities: Indices) -> None:
        for activity, bone in zip(activities.tolist(), signals[:, 0, BONES].tolist(), strict=True):
            if activity == MOVING:
                self._last_moving = self._frames
            if math.isnan(bone):
                self._last_armless = self._frames
            self._frames += 1

    def _close(self, channel: int, span: Span, frames: Floats) -> list[Closed]:
        name, profile = CHANNELS[channel], self._profiles[channel]
        if name == "hands" and self._last_armless >= span.end - 1 and self._skips_moving:
            return []
        if self._last_moving >= span.start and self._skips_moving:
            return [Closed(name, span, False)]
        salient = profile.add(frames)
        if self._classifier and self._classifier.is_due(profile.seen):
            self._vectors[channel] = profile.vectors().ravel()
            self._seen[channel] = profile.seen
            self.scores = self._classifier.scores(self._vectors, self._seen).tolist()
        return [Closed(name, span, salient)]
