"""Chooses one gesture for each speaker, so that their styles can be told apart."""

import math
from collections.abc import Sequence
from typing import NamedTuple, cast

from msgspec.structs import replace

from agent.messages.gestures import Gesture, Request
from agent.streams.client import AsyncClient

SAMPLES = 24  # for each speaker


class Choice(NamedTuple):
    gesture: Gesture
    probability: float  # of its form, for this speaker
    likeliest: bool  # it is what the speaker does by default


async def compare(client: AsyncClient, request: Request, speakers: Sequence[str]) -> list[Choice]:
    """Speakers often share their likeliest form. It goes to whoever favours it most, and the others take their next."""
    options = [(speaker, option) for speaker in speakers for option in await _options(client, request, speaker)]
    options.sort(key=lambda pair: (pair[1].likeliest, pair[1].probability), reverse=True)
    chosen: dict[str, Choice] = {}
    for speaker, option in options:
        if all(_look(option.gesture) != _look(other.gesture) for other in chosen.values()):
            chosen.setdefault(speaker, option)
    for speaker, option in options:  # a speaker whose every form is taken
        chosen.setdefault(speaker, option)
    return [chosen[speaker] for speaker in speakers]


async def _options(client: AsyncClient, request: Request, speaker: str) -> list[Choice]:
    asked = replace(request, speaker=speaker, preview=True)
    samples = [replace(asked, mode="sample", seed=seed) for seed in range(SAMPLES)]
    gestures = [cast(Gesture, await client.send(variant)) for variant in (asked, *samples)]
    return [Choice(gesture, _probability(gesture), gesture is gestures[0]) for gesture in gestures]


def _look(gesture: Gesture) -> tuple[str | None, str | None]:
    """Gives what tells two gestures apart from across a room."""
    return gesture.technique, gesture.handedness


def _probability(gesture: Gesture) -> float:
    chosen = {"gesture": str(gesture.gesture).lower(), "technique": gesture.technique, "handedness": gesture.handedness}
    posteriors = gesture.why.posteriors
    return math.prod(posteriors[node].get(value, 0) for node, value in chosen.items() if value and node in posteriors)
