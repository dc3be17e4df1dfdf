"""How closely avatars keep to the planned paths: `python -m benchmarks.avatars [FILE.vrm ...]`."""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from agent.body.proportions import STANDARD, Body
from agent.body.vrm import parse_vrm, read_vrm
from agent.messages.gestures import Gesture
from agent.planner.planner import Planner
from agent.planner.scene import load_scene, requests
from tests.animation.samples import hand_gap, joints, playing
from tests.body.avatars import BUILDS, vrm

TECHNIQUES = ("drawing", "shaping", "posturing", "placing", "indexing")
POINTING = ("left", "right", "up", "down", "ahead", "behind")


def gestures() -> list[Gesture]:
    """Each of the town's landmarks in each technique, with one hand and with two, and every named gesture."""
    planner, planned = Planner(), []
    for request, technique, hands in product(requests(load_scene(None)), TECHNIQUES, ("rh", "2h")):
        evidence = {"gesture": True, "technique": technique, "handedness": hands}
        planned.append(planner.plan(replace(request, evidence=evidence)))
    tags = [*(name.replace("_", " ") for name in planner.repertoire), *(f"point {way}" for way in POINTING)]
    for i, tag in enumerate(tags):
        said = planner.say(f"[{tag}] So.", now=100.0 * i).gestures
        planned += [replace(gesture, utterance=None, word=None) for gesture in said]
    return [gesture for gesture in planned if gesture.gesture]


def perform(gesture: Gesture, body: Body) -> tuple[np.ndarray, float]:
    """The index fingertips through the stroke, and the least distance between the hands' bones at any time."""
    animator, timing = playing(gesture, body=body), gesture.timing
    stroke = joints(animator, np.linspace(timing.stroke_start, timing.stroke_end, 30))
    tips = np.array([stroke[f"{side}IndexEnd"] for side in gesture.strokes])
    return tips, hand_gap(joints(animator, np.arange(0, timing.end, 1 / 60)))


def main() -> None:
    bodies = {Path(name).name: read_vrm(Path(name)).body for name in sys.argv[1:]}
    bodies |= {name: parse_vrm(vrm(**proportions)) for name, proportions in BUILDS.items()}
    planned = gestures()
    paths = [perform(gesture, STANDARD)[0] for gesture in planned]
    for name, body in bodies.items():
        made, gaps = zip(*(perform(gesture, body) for gesture in planned), strict=True)
        errors_cm = [100 * np.linalg.norm(tips - path, axis=-1).max() for tips, path in zip(made, paths, strict=True)]
        missed = [
            f"{gesture.name or gesture.referent.name} {gesture.technique or ''} {error:.1f}"
            for gesture, error in zip(planned, errors_cm, strict=True)
            if error > 2
        ]
        print(
            f"{name}: {len(planned) - len(missed)} of {len(planned)} within 2 cm, 95th percentile "
            f"{np.percentile(errors_cm, 95):.1f} cm, hands at least {100 * min(gaps):.1f} cm apart. Missed: {missed}"
        )


if __name__ == "__main__":
    main()
