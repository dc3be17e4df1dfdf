"""How the agent performs varied replies, beside what people do. Nothing here is a speed."""

import statistics
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from agent.animation.animator import Animator
from agent.animation.handshapes import Handshapes
from agent.body.rig import INDEX
from agent.messages.gestures import Gesture, Referent, Request
from agent.messages.utterances import Performance, Utterance
from agent.planner.planner import Planner
from benchmarks.timing import Result

TEXTS = Path(__file__).with_name("texts")
REPLIES = [
    line
    for name in ("varied_replies.txt", "replies.txt")
    for line in (TEXTS / name).read_text("utf-8").splitlines()
    if line
]
GRW_LEAD_S, GRW_LENGTH_S = (0.4, 0.68, 0.88), (1.08, 1.44, 1.96)  # quartiles of 17,340 depictive gestures
QUARTILES = ("lower quartile", "median", "upper quartile")
DIRECTIONS = 300


def performed(planner: Planner, **fields: Any) -> list[Performance]:
    return [planner.say(Utterance(text=text, **fields)) for text in REPLIES]


def depictive_timing(performances: list[Performance]) -> tuple[list[float], list[float]]:
    """How long before its word each gesture but a beat starts, and how long it lasts."""
    leads, lengths = [], []
    for performance in performances:
        for gesture in performance.gestures:
            if gesture.kind != "beat" and (timing := gesture.timing) and gesture.word is not None:
                leads.append(performance.words[gesture.word].start - (timing.start or 0))
                lengths.append(timing.end - (timing.start or 0))
    return leads, lengths


def share_with_arms(performances: list[Performance]) -> float:
    """The part of the speech that lies within a gesture."""
    within = []
    for performance in performances:
        times = np.arange(performance.words[0].start, performance.words[-1].end, 0.05)
        spans = [(g.timing.start or 0, g.timing.end) for g in performance.gestures if g.timing]
        within += [any(start <= time <= end for start, end in spans) for time in times]
    return statistics.fmean(within)


def pointing_errors(planner: Planner, handshapes: Handshapes, count: int = DIRECTIONS) -> list[float]:
    """Degrees between the animated index finger and each of `count` directions, spread evenly over the sphere."""
    steps = np.arange(count) + 0.5
    heights, turns = 1 - 2 * steps / count, steps * np.pi * (3 - np.sqrt(5))
    errors = []
    for y, turn in zip(heights.tolist(), turns.tolist(), strict=True):
        direction = np.array([np.cos(turn), 0, np.sin(turn)]) * np.sqrt(1 - y * y) + (0, y, 0)
        referent = Referent(position=tuple((5 * direction).tolist()))
        gesture = planner.plan(Request(referent=referent, evidence={"technique": "indexing"}))
        assert gesture.timing
        animator = Animator(handshapes)
        animator.follow(gesture, 0.0)
        joints = animator.frames(np.array([gesture.timing.relax])).positions()[0]
        side = next(iter(gesture.strokes))
        finger = joints[INDEX[f"{side}IndexEnd"]] - joints[INDEX[f"{side}IndexProximal"]]
        errors.append(float(np.degrees(np.arccos(min(finger @ direction / np.linalg.norm(finger), 1)))))
    return errors


def beat_differences_m(performances: list[Performance]) -> list[float]:
    """For each beat that follows another with the same hands, how far apart their paths lie at most."""

    def path(beat: Gesture) -> np.typing.NDArray[np.float64]:
        return np.array([waypoint.position for stroke in beat.strokes.values() for waypoint in stroke])

    return [
        float(np.linalg.norm(path(first) - path(second), axis=1).max())
        for performance in performances
        for first, second in pairwise(gesture for gesture in performance.gestures if gesture.kind == "beat")
        if first.handedness == second.handedness
    ]


def per_100_words(performances: list[Performance]) -> float:
    return 100 * sum(len(one.gestures) for one in performances) / sum(len(one.words) for one in performances)


def measure() -> Iterator[Result]:
    planner, handshapes = Planner(), Handshapes()
    performances = performed(planner)
    leads, lengths = depictive_timing(performances)
    for what, ours, theirs in (("Start before the word", leads, GRW_LEAD_S), ("Length", lengths, GRW_LENGTH_S)):
        for name, our, their in zip(QUARTILES, statistics.quantiles(ours), theirs, strict=True):
            yield Result(f"{what}, {name}", our, "people, in GRW", their)
        inside = statistics.fmean(theirs[0] <= value <= theirs[2] for value in ours)
        yield Result(f"{what}, within GRW's quartiles", 100 * inside, "people, in GRW", 50, "%")

    yield Result("Speech within a gesture", 100 * share_with_arms(performances), "the aim", 200 / 3, "%")
    for field, names in (("speaker", planner.speakers[1:]), ("stance", planner.stances.names[1:])):
        for name in names:
            rate = per_100_words(performed(planner, **{field: name}))
            yield Result(f"Gestures in 100 words, {name}", rate, "average, neutral", per_100_words(performances), "")

    errors = pointing_errors(planner, handshapes)
    yield Result("Pointing error, median", statistics.median(errors), "the limit", 10, "degrees")
    yield Result("Pointing error, largest", max(errors), "the limit", 10, "degrees")
    differences = beat_differences_m(performed(planner, speaker="builder") + performances)
    yield Result(f"Least difference, in {len(differences)} pairs of beats", 100 * min(differences), "alike", 0, "cm")
